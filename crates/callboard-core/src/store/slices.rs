//! Neighbouring rows of one table, borrowed as slices: by one system's function, or by several threads at once.

use super::Store;
use super::access::Access;
use super::gates::Walk;
use super::reader::{Reader, failed};
use super::table::Frozen;
use super::written::Class;
use crate::base::{Actor, LookupError, Missing, TypeIndex};
use std::any::TypeId;
use std::ops::Range;

/// Some rows of one table. There is at least one.
#[derive(Clone)]
pub(crate) struct Run {
    table: usize,
    rows: Range<usize>,
}

/// The kinds of up to six columns. The rest are [`TypeIndex::NONE`].
pub(crate) type Kinds = [TypeIndex; 6];

/// The sole right to write to some columns of a run, and the right to read its others.
pub(crate) struct RunColumns<'a> {
    frozen: &'a Frozen,
    run: Run,
    written: Kinds,
    /// Those that have been borrowed.
    taken: Kinds,
}

impl Run {
    #[inline]
    fn nodes<'a>(&self, frozen: &'a Frozen) -> impl ExactSizeIterator<Item = Actor> + use<'a> {
        frozen.tables[self.table].owners[self.rows.clone()].iter().map(|&slot| frozen.handle(slot))
    }
}

impl<'a> RunColumns<'a> {
    #[inline]
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Actor> + use<'a> {
        self.run.nodes(self.frozen)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.run.rows.len()
    }

    /// The address of the first `T`. A type is given once, and for writing exactly if it is among the `written`.
    #[inline(always)]
    fn take<T: 'static>(&mut self, writes: bool) -> Result<*mut T, LookupError> {
        let (kind, mut nodes) = (self.frozen.types.column_of(TypeId::of::<T>()), self.nodes());
        let base = self.frozen.base(self.run.table, kind).cast::<T>();
        let why = match self.taken.iter_mut().find(|taken| [kind, TypeIndex::NONE].contains(taken)) {
            _ if kind == TypeIndex::NONE => Missing::Unregistered,
            _ if base.is_null() => Missing::NoController,
            Some(free @ &mut TypeIndex::NONE) if self.written.contains(&kind) == writes => {
                *free = kind;
                return Ok(base.wrapping_add(self.run.rows.start));
            }
            _ => Missing::Running,
        };
        Err(failed::<T>(nodes.next().unwrap_or(Actor::NOBODY))(why))
    }

    /// Inlined, it shows that all slices have one length, so that a loop over them needs no bounds checks.
    #[inline(always)]
    pub fn read<T: 'static>(&mut self) -> Result<&'a [T], LookupError> {
        // SAFETY: the column holds `T` (3, 4) and has these rows, which `nodes` checked (1). It is not among the
        // `written`, and nothing else writes while the store is lent.
        self.take(false).map(|start| unsafe { std::slice::from_raw_parts(start, self.len()) })
    }

    #[inline(always)]
    pub fn write<T: 'static>(&mut self) -> Result<&'a mut [T], LookupError> {
        // SAFETY: the rows exist as in `read`. No other run has them, no look-up reaches this kind, and this is the
        // first borrow of it. Controllers are `Send`.
        self.take(true).map(|start| unsafe { std::slice::from_raw_parts_mut(start, self.len()) })
    }
}

impl<'a> Access<'a> {
    /// The nodes of a run. Rows stay where they are while an access exists, so this borrows nothing from it.
    #[inline]
    pub fn owners(&self, run: &Run) -> impl ExactSizeIterator<Item = Actor> + use<'a> {
        run.nodes(self.frozen)
    }

    /// Lends a run's columns, while no controller is running. The `written` ones count as written to.
    #[inline]
    pub fn lend_run(&mut self, run: &Run, written: Kinds) -> RunColumns<'_> {
        self.mark_run(run, written);
        RunColumns { frozen: self.frozen, run: run.clone(), written, taken: Kinds::default() }
    }

    #[inline]
    fn mark_run(&mut self, &Run { table, ref rows }: &Run, written: Kinds) {
        assert!(self.running == TypeIndex::NONE && self.mutable.callers.is_empty(), "no controller is running");
        for kind in written.into_iter().filter(|&kind| !self.frozen.base(table, kind).is_null()) {
            self.mutable.writes.mark_rows(table, self.frozen.column(table, kind), rows.clone(), Class::Unknown);
            if self.frozen.types[kind].watchers.systems {
                for row in rows.clone() {
                    self.mutable.log_row(self.frozen, table, row, kind);
                }
            }
        }
    }
}

/// Runs that ascend by table and row, so that none overlaps another. Each has the number of rows in those before it.
#[derive(Default)]
pub(crate) struct Runs(Vec<(usize, Run)>);

impl Runs {
    pub fn push(&mut self, run: Run) {
        let last_end = self.0.last().map(|(_, last)| (last.table, last.rows.end));
        assert!(last_end <= Some((run.table, run.rows.start)), "runs ascend");
        self.0.push((self.rows(), run));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// How many rows they have together.
    pub fn rows(&self) -> usize {
        self.0.last().map_or(0, |(before, last)| before + last.rows.len())
    }
}

impl Store {
    /// The next rows of a walk that lie side by side. The walk moves past them.
    #[inline]
    pub fn take_run(&self, walk: &mut Walk) -> Option<Run> {
        let gates = &self.mutable.gates[walk.table as usize];
        walk.row = gates.next_open(walk);
        let rows = walk.row..gates.next_closed(walk);
        walk.row = rows.end;
        (!rows.is_empty()).then_some(Run { table: walk.table as usize, rows })
    }

    /// Gives `work` the sole right to write to the `written` columns of some runs. They count as written to, and
    /// meanwhile no look-up reaches those kinds, in any row.
    pub fn share(&mut self, runs: &Runs, written: Kinds, work: impl FnOnce(Share)) {
        for (_, run) in &runs.0 {
            self.access(None).mark_run(run, written);
        }
        let mut store = scopeguard::guard(self, |store| store.mutable.shared_out.clear());
        store.mutable.shared_out.extend(written.into_iter().filter(|&kind| kind != TypeIndex::NONE));
        work(Share { reader: store.reader(), runs: &runs.0, written, places: 0..runs.rows() });
    }
}

/// Some of the rows of a [`Store::share`], which no other share has. It yields them run by run.
pub(crate) struct Share<'a> {
    reader: Reader<'a>,
    runs: &'a [(usize, Run)],
    written: Kinds,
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
    type Item = (usize, RunColumns<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let Range { start, end } = self.places;
        let nth = (start < end).then(|| self.runs.partition_point(|(before, _)| *before <= start) - 1)?;
        let (before, Run { table, rows }) = &self.runs[nth];
        self.places.start = end.min(before + rows.len());
        let [first, last] = [start, self.places.start].map(|place| rows.start + (place - before));
        let run = Run { table: *table, rows: first..last };
        Some((nth, RunColumns { frozen: self.reader.frozen, run, written: self.written, taken: Kinds::default() }))
    }
}
