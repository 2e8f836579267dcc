//! The log of writes to watched controller types. It is empty at rest, so it is not state.

use super::{Access, Column, Frozen, Loose, Reader, Store, column_of};
use crate::base::{Actor, Data, Kind, SlotSet, Types, Watchers};

/// Reads a type's log with [`Store::take_changes`].
pub(crate) type TakeChanges = fn(&mut Store, bool, &mut Written);

/// What was found in the log of one type.
#[derive(Default)]
pub(crate) struct Written {
    /// The nodes that were written to, and perhaps some handles to nothing.
    pub all: Vec<Actor>,
    /// Those whose value is now another, in the order of the log.
    pub changed: Vec<Actor>,
    /// Beside those, copies of their values.
    pub values: Option<Box<dyn Column>>,
}

#[derive(Default)]
struct Log {
    watchers: Watchers,
    for_caches: SlotSet,
    for_classes: SlotSet,
    /// Each first write since systems last looked. An entry counts if it is the last for its slot, and that is marked.
    for_systems: Vec<Actor>,
    marks: Marks,
    /// Beside `for_systems`, the values from before those writes, if a system compares them.
    before: Option<Box<dyn Column>>,
}

/// A bit for each slot. It keeps no count, which would be much of the cost of a write.
#[derive(Default)]
struct Marks(Vec<u64>);

impl Marks {
    /// A slot's word, and its bit in that.
    #[inline(always)]
    fn place(&mut self, slot: u32) -> (&mut u64, u64) {
        #[cold]
        #[inline(never)]
        fn grow(words: &mut Vec<u64>, word: usize) -> &mut u64 {
            words.resize(word + 1, 0);
            &mut words[word]
        }
        let word = slot as usize / 64;
        (if word < self.0.len() { &mut self.0[word] } else { grow(&mut self.0, word) }, 1 << (slot % 64))
    }

    /// Says whether the slot was marked.
    #[inline(always)]
    fn remove(&mut self, slot: u32) -> bool {
        let (word, bit) = self.place(slot);
        std::mem::replace(word, *word & !bit) & bit != 0
    }
}

pub(super) struct Writes {
    logs: Vec<Log>,
    /// Whether systems have anything to look at.
    unseen: bool,
    /// Whether a type that has classes was written to since any was classified.
    unclassified: bool,
}

impl Writes {
    pub fn new(types: &Types, blanks: &[Box<dyn Column>]) -> Self {
        let logs = blanks.iter().zip(0..).map(|(blank, kind)| {
            let watchers = types[Kind(kind)].watchers;
            Log { watchers, before: watchers.comparing.then(|| blank.blank()), ..Log::default() }
        });
        Self { logs: logs.collect(), unseen: false, unclassified: false }
    }

    pub fn clear(&mut self) {
        // Only a world at rest is overwritten, and there systems have seen everything.
        // The rows that a copy leaves alone keep their classes, and so that log stands.
        self.logs.iter_mut().for_each(|log| log.for_caches.clear());
    }

    pub fn take_for_classes(&mut self, kind: Kind) -> SlotSet {
        self.unclassified = false;
        std::mem::take(&mut self.logs[kind.index()].for_classes)
    }

    pub fn give_back_for_classes(&mut self, kind: Kind, emptied: SlotSet) {
        self.logs[kind.index()].for_classes = emptied;
    }

    /// [`note`](Self::note), without a call through the column.
    ///
    /// # Safety
    /// `kind` must be `T`'s.
    #[inline(never)]
    pub unsafe fn note_typed<T: Data>(&mut self, node: Actor, kind: Kind, value: &T) {
        self.note(node, kind, |before| {
            // SAFETY: `before` was made from the blank of this kind, which is a `Vec<T>` (4).
            unsafe { &mut *std::ptr::from_mut(before).cast::<Vec<T>>() }.push(value.clone());
        });
    }

    /// Called before the write. `keep` adds a clone of the value to a column.
    #[inline(always)]
    pub fn note(&mut self, node: Actor, kind: Kind, keep: impl FnOnce(&mut dyn Column)) {
        if self.note_for_caches_and_classes(node, kind) {
            self.note_for_systems(node, kind, keep);
        }
    }

    /// Says whether systems are still to be told. The shorter a write is, the more of a loop's misses of the cache overlap.
    #[inline(always)]
    fn note_for_caches_and_classes(&mut self, node: Actor, kind: Kind) -> bool {
        #[inline(never)]
        fn insert(log: &mut Log, unclassified: &mut bool, node: Actor) {
            if log.watchers.classes {
                log.for_classes.insert(node);
                *unclassified = true;
            }
            if log.watchers.caches {
                log.for_caches.insert(node);
            }
        }
        let log = &mut self.logs[kind.index()];
        if log.watchers.caches | log.watchers.classes {
            insert(log, &mut self.unclassified, node);
        }
        log.watchers.systems
    }

    #[inline(always)]
    fn note_for_systems(&mut self, node: Actor, kind: Kind, keep: impl FnOnce(&mut dyn Column)) {
        let Log { for_systems, marks, before, .. } = &mut self.logs[kind.index()];
        let (word, bit) = marks.place(node.slot);
        if *word & bit == 0 {
            // The clone may panic, so it comes first.
            if let Some(before) = before {
                keep(&mut **before);
            }
            for_systems.push(node);
            *word |= bit;
            self.unseen = true;
        }
    }
}

impl Loose {
    /// Logs a row's controller, which must not be running, before it is lent out for writing.
    #[inline(never)]
    pub fn log_row(&mut self, frozen: &Frozen, table: usize, row: usize, kind: Kind) {
        let (slot, base) = (frozen.tables[table].owners[row], frozen.base(table, kind));
        assert!(!base.is_null(), "a row is logged for a kind that it has");
        let node = Actor { slot, generation: frozen.slots[slot as usize].generation };
        self.writes.note(node, kind, |before| {
            let element = &frozen.elements[kind.index()];
            // SAFETY: the column has the row (1) and is of this element (3, 4). `&mut self` rules out any borrow of a
            // value that is not running.
            before.push_clone(unsafe { &*(element.erase)(base.add(element.size * row)) });
        });
    }
}

impl Reader<'_> {
    /// Whether a value may be in another class than the sets say. See [`Store::reclassify`].
    #[inline(always)]
    pub fn has_unclassified_writes(self) -> bool {
        self.loose.writes.unclassified
    }
}

impl Access<'_> {
    /// For caches: hands over the nodes whose controller of this kind was written to, and forgets them.
    #[inline]
    pub fn take_written(&mut self, kind: Kind, read: impl FnOnce(&mut SlotSet)) {
        let ((slot, running), frozen) = (self.reader().outermost(), self.frozen);
        let nodes = &mut self.loose.writes.logs[kind.index()].for_caches;
        if !nodes.members().is_empty() {
            read(nodes);
            nodes.clear();
            // The controller whose hook is running may yet write to itself.
            if running == kind {
                nodes.insert(Actor { slot, generation: frozen.slots[slot as usize].generation });
            }
        }
    }
}

impl Store {
    /// Whether a type that systems watch was written to since [`see_writes`](Self::see_writes).
    #[inline]
    pub fn has_unseen_writes(&self) -> bool {
        self.loose.writes.unseen
    }

    /// Says that the log of every type that systems watch is about to be taken.
    pub fn see_writes(&mut self) {
        self.loose.writes.unseen = false;
    }

    /// Whether systems have yet to look at a write to this kind.
    #[inline]
    pub fn is_written(&self, kind: Kind) -> bool {
        !self.loose.writes.logs[kind.index()].for_systems.is_empty()
    }

    /// The nodes whose writes to this kind systems have yet to look at.
    pub fn written_nodes(&self, kind: Kind) -> &[Actor] {
        &self.loose.writes.logs[kind.index()].for_systems
    }

    /// Keeps the writes to one controller so far from systems.
    #[inline]
    pub fn forget_writes(&mut self, node: Actor, kind: Kind) {
        self.loose.writes.logs[kind.index()].marks.remove(node.slot);
    }

    /// How long systems' log of a kind is, for [`unlog`](Self::unlog).
    #[inline]
    pub fn logged(&self, kind: Kind) -> usize {
        self.loose.writes.logs[kind.index()].for_systems.len()
    }

    /// Takes back the writes that were logged since the log was this long.
    pub fn unlog(&mut self, kind: Kind, length: usize) {
        let Log { for_systems, marks, before, .. } = &mut self.loose.writes.logs[kind.index()];
        while let Some(node) = (for_systems.len() > length).then(|| for_systems.pop()).flatten() {
            marks.remove(node.slot);
            before.iter_mut().for_each(|before| _ = before.discard(for_systems.len()));
        }
    }

    /// Empties the log of a kind whose values nobody compares.
    pub fn take_writes(&mut self, kind: Kind, found: &mut Written) {
        let Log { for_systems, marks, .. } = &mut self.loose.writes.logs[kind.index()];
        found.all.extend(for_systems.drain(..).rev().filter(|node| marks.remove(node.slot)));
    }

    /// Empties the log of `T`, and compares each value with the one from before. `copies` asks for the new ones.
    pub fn take_changes<T: Data + PartialEq>(&mut self, copies: bool, found: &mut Written) {
        let (frozen, kind) = (&self.frozen, self.frozen.types.find::<T>());
        let Log { for_systems, marks, before: Some(before), .. } = &mut self.loose.writes.logs[kind.index()] else {
            return;
        };
        let Written { all, changed, values } = found;
        let values = values.get_or_insert_with(column_of::<T>).typed::<T>();
        values.clear();
        // The marks go first, so that the log is empty even if a comparison panics.
        std::mem::swap(for_systems, all);
        all.iter_mut().rev().filter(|node| !marks.remove(node.slot)).for_each(|node| *node = Actor::NOBODY);
        for (&node, before) in all.iter().zip(before.typed::<T>().drain(..)) {
            // SAFETY: the kind is `T`'s, and `&mut self` means that no controller is borrowed.
            let now = frozen.cell::<T>(node, kind).map(|cell| unsafe { &*cell });
            if let Some(now) = now.filter(|&now| *now != before) {
                if copies {
                    values.push(now.clone());
                }
                changed.push(node);
            }
        }
    }
}
