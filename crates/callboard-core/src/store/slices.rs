//! Neighbouring rows of one table, borrowed as slices.

use super::Store;
use super::access::Access;
use super::gates::Walk;
use super::reader::failed;
use super::written::Class;
use crate::base::{Actor, LookupError, Missing, TypeIndex};
use std::any::TypeId;
use std::ops::Range;

/// Some rows of one table. There is at least one.
#[derive(Clone)]
pub(crate) struct Run {
    pub(super) table: u32,
    pub(super) rows: Range<usize>,
}

impl Run {
    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len()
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
        (!rows.is_empty()).then_some(Run { table: walk.table, rows })
    }
}

impl<'a> Access<'a> {
    /// The nodes of a run. Rows stay where they are while an access exists, so this borrows nothing from it.
    #[inline]
    pub fn owners(&self, run: &Run) -> impl ExactSizeIterator<Item = Actor> + use<'a> {
        let frozen = self.frozen;
        let owners = &frozen.tables[run.table as usize].owners[run.rows.clone()];
        owners.iter().map(|&slot| Actor { slot, generation: frozen.slots[slot as usize].generation })
    }

    /// Notes that a run's controllers of one kind, none of which is running, are about to be written to.
    #[inline]
    pub(super) fn note_run(&mut self, run: &Run, kind: TypeIndex) {
        let column = self.frozen.column(run.table as usize, kind);
        assert!(!self.frozen.base(run.table as usize, kind).is_null(), "a run has the kinds that are written to");
        self.mutable.writes.mark_rows(run.table as usize, column, run.rows.clone(), Class::Unknown);
        if self.frozen.types[kind].watchers.systems {
            run.rows.clone().for_each(|row| self.mutable.log_row(self.frozen, run.table as usize, row, kind));
        }
    }

    /// The address of a run's first `T`. `taken` are the types that the same call has borrowed already.
    #[inline]
    fn slice_start<T: 'static>(&mut self, run: &Run, writes: bool, taken: &[TypeId]) -> Result<*mut T, LookupError> {
        let (found, mut owners) = (self.frozen.types.index.find(TypeId::of::<T>()), self.owners(run));
        let base = self.frozen.base(run.table as usize, found.column);
        let busy =
            self.running != TypeIndex::NONE || !self.mutable.callers.is_empty() || taken.contains(&TypeId::of::<T>());
        let why = match found.column {
            TypeIndex::NONE => Missing::Unregistered,
            _ if base.is_null() => Missing::NoController,
            _ if busy => Missing::Running,
            kind => {
                if writes {
                    self.note_run(run, kind);
                }
                return Ok(base.cast::<T>().wrapping_add(run.rows.start));
            }
        };
        Err(failed::<T>(owners.next().unwrap_or(Actor::NOBODY))(why))
    }
}

/// A tuple of controller types whose columns can be borrowed together.
pub(crate) trait Sliced<const N: usize> {
    type Slices<'a>;
    /// Only the columns that `writes` picks are logged as written to, so the caller must not write to the others.
    fn slices<'a>(access: &'a mut Access, run: &Run, writes: [bool; N]) -> Result<Self::Slices<'a>, LookupError>;
}

macro_rules! sliced {
    ($count:literal: $($type:ident $at:tt),*) => {
        impl<$($type: 'static),*> Sliced<$count> for ($($type,)*) {
            type Slices<'a> = ($(&'a mut [$type],)*);
            #[inline]
            fn slices<'a>(
                access: &'a mut Access,
                run: &Run,
                writes: [bool; $count],
            ) -> Result<Self::Slices<'a>, LookupError> {
                let ids = [$(TypeId::of::<$type>()),*];
                let starts = ($(access.slice_start::<$type>(run, writes[$at], &ids[..$at])?,)*);
                // SAFETY: each start is in a column of its type (3, 4) that has the run's rows, which `owners` checked
                // (1). The columns differ, no controller is running, and every other borrow is tied to `access`.
                Ok(unsafe { ($(std::slice::from_raw_parts_mut(starts.$at, run.len()),)*) })
            }
        }
    };
}

sliced!(1: A 0);
sliced!(2: A 0, B 1);
sliced!(3: A 0, B 1, C 2);
sliced!(4: A 0, B 1, C 2, D 3);
sliced!(5: A 0, B 1, C 2, D 3, E 4);
sliced!(6: A 0, B 1, C 2, D 3, E 4, F 5);
