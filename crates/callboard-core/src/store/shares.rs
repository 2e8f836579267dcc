//! Runs of rows shared out among threads. Each writes to some columns of its own rows, and all read the other columns.

use super::Store;
use super::reader::Reader;
use super::slices::Run;
use crate::base::{Actor, TypeIndex};
use std::any::TypeId;
use std::ops::Range;

/// Runs that ascend by table and row, so that none overlaps another.
#[derive(Default)]
pub(crate) struct Runs {
    /// Each with the number of rows in those before it.
    list: Vec<(usize, Run)>,
    rows: usize,
}

impl Runs {
    pub fn push(&mut self, run: Run) {
        let last_end = self.list.last().map(|(_, last)| (last.table, last.rows.end));
        assert!(last_end <= Some((run.table, run.rows.start)), "runs ascend");
        self.rows += run.len();
        self.list.push((self.rows - run.len(), run));
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.rows = 0;
    }

    /// How many rows they have together.
    pub fn rows(&self) -> usize {
        self.rows
    }
}

impl Store {
    /// Gives `work` the sole right to write to the `written` columns of some runs. They count as written to, and
    /// meanwhile no look-up reaches those kinds, in any row.
    pub fn share(&mut self, runs: &Runs, written: impl Iterator<Item = TypeIndex> + Clone, work: impl FnOnce(Share)) {
        struct Loan<'a>(&'a mut Store);
        impl Drop for Loan<'_> {
            fn drop(&mut self) {
                self.0.mutable.shared_out.clear();
            }
        }
        let mut access = self.access(None);
        for kind in written.clone() {
            runs.list.iter().for_each(|(_, run)| access.note_run(run, kind));
        }
        let loan = Loan(self);
        loan.0.mutable.shared_out.extend(written);
        work(Share { reader: loan.0.reader(), runs: &runs.list, places: 0..runs.rows });
    }
}

/// Some of the rows of a [`Store::share`], which no other share has. It yields them run by run.
pub(crate) struct Share<'a> {
    reader: Reader<'a>,
    runs: &'a [(usize, Run)],
    /// Counted through all the runs.
    places: Range<usize>,
}

impl<'a> Share<'a> {
    #[inline]
    pub fn reader(&self) -> Reader<'a> {
        self.reader
    }

    /// Cuts it in two, the first with so many parts out of a whole.
    #[cfg(feature = "parallel")]
    pub fn split(self, parts: usize, whole: usize) -> (Self, Self) {
        let Range { start, end } = self.places;
        let cut = end.min(start + (end - start) / whole * parts);
        (Self { places: start..cut, ..self }, Self { places: cut..end, ..self })
    }
}

impl<'a> Iterator for Share<'a> {
    /// With the number of the run that the rows are from.
    type Item = (usize, SharedRun<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let Range { start, end } = self.places;
        let nth = (start < end).then(|| self.runs.partition_point(|(before, _)| *before <= start) - 1)?;
        let (before, run) = &self.runs[nth];
        self.places.start = end.min(before + run.len());
        let [first, last] = [start, self.places.start].map(|place| run.rows.start + (place - before));
        let owners = &self.reader.frozen.tables[run.table as usize].owners[first..last];
        Some((nth, SharedRun { reader: self.reader, table: run.table as usize, first, owners, taken: 0 }))
    }
}

/// Neighbouring rows of a [`Share`].
pub(crate) struct SharedRun<'a> {
    reader: Reader<'a>,
    table: usize,
    first: usize,
    /// The table has these rows.
    owners: &'a [u32],
    /// A bit for each column that has been borrowed for writing, by its place among those that are shared out.
    taken: u8,
}

impl<'a> SharedRun<'a> {
    #[inline]
    pub fn nodes(&self) -> impl Iterator<Item = Actor> + use<'a> {
        let reader = self.reader;
        self.owners.iter().map(move |&slot| reader.handle(slot))
    }

    /// The address of the first `T`, and the column's place among those that are shared out.
    #[inline]
    fn start<T: 'static>(&self) -> Option<(*mut T, Option<usize>)> {
        let kind = self.reader.frozen.types.index.find(TypeId::of::<T>()).column;
        let base = self.reader.frozen.base(self.table, kind).cast::<T>();
        let place = self.reader.mutable.shared_out.iter().position(|&other| other == kind);
        (!base.is_null()).then(|| (base.wrapping_add(self.first), place))
    }

    /// A column that is not shared out.
    #[inline]
    pub fn read<T: 'static>(&self) -> Option<&'a [T]> {
        let (start, _) = self.start().filter(|(_, place)| place.is_none())?;
        // SAFETY: the column holds `T` (3, 4) and has these rows (1), and nothing writes to it while the store is lent.
        Some(unsafe { std::slice::from_raw_parts(start, self.owners.len()) })
    }

    /// A column that is shared out, once.
    #[inline]
    pub fn write<T: 'static>(&mut self) -> Option<&'a mut [T]> {
        let (start, place) = self.start()?;
        let bit = 1_u8.checked_shl(place? as u32).filter(|bit| self.taken & bit == 0)?;
        self.taken |= bit;
        // SAFETY: the rows exist as in `read`. No other run has them, no reader reaches this kind, and this is the
        // first borrow of it. Controllers are `Send`.
        Some(unsafe { std::slice::from_raw_parts_mut(start, self.owners.len()) })
    }
}
