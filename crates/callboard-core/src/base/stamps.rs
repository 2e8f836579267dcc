//! Knowing which parts of two lists are the same, so that a snapshot or a restore copies only the rest.
//!
//! A list is cut into chunks of up to 256 bytes, and 64 chunks make a page. A write sets its chunk's bit. Before
//! a list is copied to or from, each chunk with a bit gets a stamp that was never issued before, and so does its page.
//! So two chunks with the same place and stamp hold the same items, whichever way they came by them.
//!
//! ```text
//!   bits     0000 0100 ..                   list      [page 0][page 1][page 2]
//!   chunks   3 3 3 3  3 8 3 3 ..            snapshot     |    [page 1]   |       it copies the page that differs,
//!   pages    8 3 5                          the last  [page 0][page 1][page 2]   and shares the others
//! ```
//!
//! Stamps decide only what is copied, and are not state.

use super::stored::{Original, Stored};
use std::any::{Any, TypeId};
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A number that no other call in this process returns. It is never 0, which is the stamp of what has had no item.
pub(crate) fn unique() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Relaxed) + 1
}

const CHUNKS_PER_PAGE: usize = 64;

/// The stamps of one page's chunks.
type Chunks = [u64; CHUNKS_PER_PAGE];

/// A chunk has two to this power of items of this size: as many as fit in 256 bytes, but from 1 to 64.
pub(crate) const fn chunk_shift(size: usize) -> u32 {
    match size {
        0..=4 => 6,
        5..=256 => (256 / size).ilog2(),
        _ => 0,
    }
}

/// The stamps of a list. Its owner marks each chunk in which it writes, adds or takes away an item.
#[derive(Default)]
pub(crate) struct Stamps {
    /// By page. Being copied from clears them, through a shared borrow.
    bits: Vec<AtomicU64>,
    /// Boxed for its atomic. With one inline, LLVM must assume that a borrowed store changes under a hook's loop.
    sealed: Box<Mutex<Sealed>>,
}

#[derive(Default)]
struct Sealed {
    pages: Vec<u64>,
    chunks: Vec<Chunks>,
    /// Pages that snapshots of this list have given up, so that a steady game allocates none.
    spare: Spare,
}

type Spare = Vec<Arc<Page<Items>>>;

impl Stamps {
    #[inline(always)]
    pub fn mark(&mut self, chunk: usize) {
        match self.bits.get_mut(chunk / CHUNKS_PER_PAGE) {
            Some(bits) => *bits.get_mut() |= 1 << (chunk % CHUNKS_PER_PAGE),
            None => self.mark_new(chunk),
        }
    }

    #[cold]
    fn mark_new(&mut self, chunk: usize) {
        self.mark_all(chunk..chunk + 1, 0);
    }

    /// Marks the chunks of some items.
    pub fn mark_all(&mut self, items: Range<usize>, shift: u32) {
        if items.is_empty() {
            return;
        }
        let (first, last) = (items.start >> shift, (items.end - 1) >> shift);
        if self.bits.len() <= last / CHUNKS_PER_PAGE {
            self.bits.resize_with(last / CHUNKS_PER_PAGE + 1, AtomicU64::default);
        }
        let mut wanted = u64::MAX << (first % CHUNKS_PER_PAGE);
        for bits in &mut self.bits[first / CHUNKS_PER_PAGE..last / CHUNKS_PER_PAGE] {
            *bits.get_mut() |= std::mem::replace(&mut wanted, u64::MAX);
        }
        *self.bits[last / CHUNKS_PER_PAGE].get_mut() |= wanted & u64::MAX >> (63 - last % CHUNKS_PER_PAGE);
    }

    /// Turns the bits into stamps.
    fn seal(&self) -> MutexGuard<'_, Sealed> {
        let mut guard = self.sealed.lock().unwrap_or_else(PoisonError::into_inner);
        let (Sealed { pages, chunks, .. }, mut stamp) = (&mut *guard, None);
        pages.resize(self.bits.len(), 0);
        chunks.resize(self.bits.len(), [0; CHUNKS_PER_PAGE]);
        for (page, bits) in self.bits.iter().enumerate() {
            let written = bits.load(Relaxed);
            if written != 0 {
                bits.store(0, Relaxed);
                pages[page] = *stamp.get_or_insert_with(unique);
                for run in runs(written) {
                    chunks[page][run].fill(pages[page]);
                }
            }
        }
        guard
    }

    /// Takes the stamps of another list's pages, and tells `copy` of each page with a bit for each of its chunks that differs.
    fn adopt<'a>(&mut self, theirs: &[u64], chunks_of: &dyn Fn(usize) -> &'a Chunks, copy: &mut dyn FnMut(usize, u64)) {
        self.bits.resize_with(theirs.len(), AtomicU64::default);
        let Sealed { pages, chunks, .. } = &mut *self.seal();
        for (page, (ours, &theirs)) in pages.iter_mut().zip(theirs).enumerate() {
            if std::mem::replace(ours, theirs) != theirs {
                copy(page, adopt_chunks(&mut chunks[page], chunks_of(page)));
            }
        }
    }

    /// Saves the list that has these stamps, as [`Versioned::save`](super::Versioned::save) does.
    pub fn save<T: Clone + Send + Sync + 'static>(&self, items: &[T], into: &mut Stored, last: &Stored) {
        let (Sealed { pages, chunks, spare }, size) = (&mut *self.seal(), page_size::<T>());
        let stamps = &pages[..items.len().div_ceil(size)];
        let into = into.reuse(Pages::default);
        // After a restore, a table's number may stand for other columns.
        if into.item != Some(TypeId::of::<T>()) {
            *into = Pages { item: Some(TypeId::of::<T>()), ..Pages::default() };
        }
        into.len = items.len();
        into.share(stamps, last.get(), spare);
        into.fill(
            stamps,
            chunks,
            spare,
            &|| Arc::new(Page { chunks: [0; _], items: Vec::<T>::new() }),
            &|page, to, chunks| {
                let from = &items[page * size..items.len().min((page + 1) * size)];
                let to: &mut Vec<T> = to.downcast_mut().expect("a list has pages of one type");
                to.truncate(from.len());
                copy_chunks(to, 0, from, chunks);
            },
        );
    }

    /// Makes the list that has these stamps a copy of another, and tells `copied` of the items that it overwrites or adds.
    pub fn restore<T: Clone + 'static>(
        &mut self,
        items: &mut Vec<T>,
        from: Original<(&[T], &Stamps)>,
        copied: &mut dyn FnMut(Range<usize>),
    ) {
        items.truncate(match from {
            Original::Live((from, _)) => from.len(),
            Original::Stored(stored) => Pages::of(stored).len,
        });
        self.restore_with(from, &mut |start, from, chunks| {
            copy_chunks(items, start, from, chunks);
            for run in runs(chunks).map(|run| items_of::<T>(run, from.len())) {
                copied(start + run.start..start + run.end);
            }
        });
    }

    /// Takes the stamps of another list. `copy` gets each page that differs: where it begins, its items, and a bit for each chunk that does.
    pub fn restore_with<T: 'static>(
        &mut self,
        from: Original<(&[T], &Stamps)>,
        copy: &mut dyn FnMut(usize, &[T], u64),
    ) {
        let size = page_size::<T>();
        match from {
            Original::Live((from, stamps)) => {
                let sealed = stamps.seal();
                let pages = &sealed.pages[..from.len().div_ceil(size)];
                self.adopt(pages, &|page| &sealed.chunks[page], &mut |page, chunks| {
                    copy(page * size, &from[page * size..], chunks)
                });
            }
            Original::Stored(stored) => {
                let from = Pages::of(stored);
                self.adopt(&from.stamps, &|page| &from.page(page).chunks, &mut |page, chunks| {
                    let from: &Vec<T> = from.page(page).items.downcast_ref().expect("a list has pages of one type");
                    copy(page * size, from, chunks);
                });
            }
        }
    }
}

const fn page_size<T>() -> usize {
    CHUNKS_PER_PAGE << chunk_shift(size_of::<T>())
}

/// Takes the stamps of another page's chunks, and returns a bit for each that differs.
fn adopt_chunks(ours: &mut Chunks, theirs: &Chunks) -> u64 {
    // A bit for each chunk, since a branch for each would be mispredicted wherever writes are scattered.
    let differs = |ours: &[u64; 8], theirs: &[u64; 8]| {
        (0..8).fold(0, |bits, nth| bits | u8::from(ours[nth] != theirs[nth]) << nth)
    };
    let bits = std::array::from_fn(|nth| differs(&ours.as_chunks().0[nth], &theirs.as_chunks().0[nth]));
    *ours = *theirs;
    u64::from_le_bytes(bits)
}

/// The runs of set bits in a word, in ascending order.
fn runs(mut bits: u64) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let first = (bits != 0).then_some(bits.trailing_zeros())?;
        let end = first + (bits >> first).trailing_ones();
        bits &= u64::MAX.unbounded_shl(end);
        Some(first as usize..end as usize)
    })
}

/// The items of some chunks, in a list of this length.
fn items_of<T>(chunks: Range<usize>, len: usize) -> Range<usize> {
    let shift = chunk_shift(size_of::<T>());
    len.min(chunks.start << shift)..len.min(chunks.end << shift)
}

/// Copies at least some chunks of the page at the start of `from`, to a list in which that page begins at `start`.
fn copy_chunks<T: Clone>(to: &mut Vec<T>, start: usize, from: &[T], mut chunks: u64) {
    /// A page of plain data is copied whole in the time of this many short runs.
    const MANY_RUNS: u32 = 6;
    if !std::mem::needs_drop::<T>() && (chunks & !(chunks << 1)).count_ones() >= MANY_RUNS {
        chunks = u64::MAX;
    }
    for Range { start: first, end } in runs(chunks).map(|run| items_of::<T>(run, from.len())) {
        let held = end.min(to.len() - start);
        to[start + first..start + held].clone_from_slice(&from[first..held]);
        if held < end {
            to.extend_from_slice(&from[held..end]);
        }
    }
}

struct Page<V: ?Sized> {
    chunks: Chunks,
    /// A `Vec` of the list's items.
    items: V,
}

type Items = dyn Any + Send + Sync;

/// A list in a snapshot.
#[derive(Default)]
struct Pages {
    /// The type of its items.
    item: Option<TypeId>,
    len: usize,
    /// Beside `pages`.
    stamps: Vec<u64>,
    /// A page is missing only while the list is being saved.
    pages: Vec<Option<Arc<Page<Items>>>>,
}

impl Pages {
    fn of(stored: &Stored) -> &Self {
        stored.get().expect("a snapshot is restored as it was saved")
    }

    fn page(&self, nth: usize) -> &Page<Items> {
        self.pages[nth].as_ref().expect("a list that was saved has all its pages")
    }

    /// Takes from `last` the pages that have the stamps which are wanted.
    fn share(&mut self, wanted: &[u64], last: Option<&Self>, spare: &mut Spare) {
        let is_unshared = |page: &Arc<_>| Arc::strong_count(page) == 1;
        spare.extend(self.pages.drain(wanted.len().min(self.pages.len())..).flatten().filter(is_unshared));
        self.pages.resize(wanted.len(), None);
        self.stamps.resize(wanted.len(), 0);
        let Some(last) = last else { return };
        for (nth, (&wanted, &theirs)) in wanted.iter().zip(&last.stamps).enumerate() {
            if self.stamps[nth] != wanted && theirs == wanted {
                self.stamps[nth] = wanted;
                spare.extend(std::mem::replace(&mut self.pages[nth], last.pages[nth].clone()).filter(is_unshared));
            }
        }
    }

    /// Has `copy` write the chunks that still differ, in pages that no other snapshot has.
    fn fill(
        &mut self,
        wanted: &[u64],
        chunks: &[Chunks],
        spare: &mut Spare,
        new: &dyn Fn() -> Arc<Page<Items>>,
        copy: &dyn Fn(usize, &mut Items, u64),
    ) {
        let mut written = 0_usize;
        for (nth, (ours, &wanted)) in self.stamps.iter_mut().zip(wanted).enumerate() {
            if std::mem::replace(ours, wanted) == wanted {
                continue;
            }
            let own = self.pages[nth].take().filter(|page| Arc::strong_count(page) == 1);
            let is_own = own.is_some();
            let page = self.pages[nth].insert(own.or_else(|| spare.pop()).unwrap_or_else(new));
            let page = Arc::get_mut(page).expect("the page is not shared");
            if !is_own {
                page.chunks = [u64::MAX; CHUNKS_PER_PAGE];
            }
            copy(nth, &mut page.items, adopt_chunks(&mut page.chunks, &chunks[nth]));
            written += 1;
        }
        // This is enough for a burst of writes to pass through the ring of snapshots that a rollback keeps.
        spare.truncate(8 * written.max(1));
    }
}
