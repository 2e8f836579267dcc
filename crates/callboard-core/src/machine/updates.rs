//! The loop over the machines of one table that are in one state, compiled once for each state.

use super::{Machine, State, StateTable};
use crate::base::Result;
use crate::cx::{Cx, Delta, WorldCx};
use crate::records::{Body, Catalog, Letter, Records};
use crate::store::{Cursor, Downcast, Store, Walk};

/// The most words of rows that are picked ahead.
const REACH: usize = 32;

/// Updates each row that the walk comes to. It returns early as [`Store::pass`] does, and also once a hook has written
/// to a machine, which may then be in another state.
///
/// This is the only place that calls `update`, which makes LLVM all the readier to inline it.
pub(super) fn update<S: State>(
    store: &mut Store,
    walk: &mut Walk,
    records: &mut Records,
    catalog: &Catalog,
    table: &StateTable,
    delta: Delta,
) -> Result {
    let (machine, class) = (catalog[table.kind].state_of, catalog[table.kind].state_number);
    let (checks, watched) = (table.has_conditions(), catalog.types[machine].watchers.observed());
    store.visit(
        walk.table,
        walk,
        records,
        #[inline(always)]
        move |visit, walk, records| {
            let (mut machines, mut states) = (visit.lending::<Machine<S::Machine>>(), Downcast::<S>::new());
            // Once it has seen one, the loop need not ask whether it has.
            assert!(states.is(&*machines.get(walk.row).state), "a walk begins at a machine in its state");
            let (mut ahead, mut words, stirred) = (*walk, [0; REACH], &mut false);
            let mut cursor = Cursor(walk.row, &mut walk.row);
            // It starts short, or hooks that each close a gate would pay for rows that they never reach.
            let mut reach = 1;
            loop {
                let until = machines.pick_class(&ahead, class, &mut words[..reach]);
                if until <= ahead.row {
                    return Ok(());
                }
                for (mut rows, word) in words.iter().copied().zip(ahead.row / 64..until.div_ceil(64)) {
                    while rows != 0 {
                        let row = word * 64 + rows.trailing_zeros() as usize;
                        (rows, cursor.0) = (rows & (rows - 1), row + 1);
                        let (item, access) = machines.lend(row, stirred);
                        let state = states.known_mut(|| &mut *item.state).expect("a machine is in its state's class");
                        let result = state.update(&mut Cx(WorldCx::new(access, records, catalog, delta)));
                        if checks | watched {
                            if checks {
                                let to = Some(machines.reader().owner(ahead.table, row));
                                records.queue(catalog, Letter { to, body: Body::Check(machine) });
                            }
                            if watched {
                                machines.tell_watchers(row);
                            }
                        }
                        result?;
                        if *stirred || machines.reader().has_unclassified_writes() {
                            return Ok(());
                        }
                    }
                }
                (ahead.row, cursor.0, reach) = (until, until, (reach * 2).min(REACH));
            }
        },
    )
}
