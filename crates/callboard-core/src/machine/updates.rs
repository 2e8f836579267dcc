//! Updating the machines of one table that are in one state. The loop is compiled once for each state.

use super::running::StateTable;
use super::{Machine, State};
use crate::base::{Delta, Result};
use crate::catalog::Catalog;
use crate::cx::{Cx, WorldCx};
use crate::event::{EventBody, QueuedEvent};
use crate::state::Records;
use crate::store::{Downcast, Observer, Store, Walk};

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
    let (machine, has_conditions) = (walk.kind, table.has_conditions());
    let trace = |records: &mut Records, node| records.trace(catalog, Some(node), || None);
    store.pass::<true, _, _, _, _>(
        walk,
        if records.is_tracing() { Observer::Before(&trace) } else { Observer::None },
        &mut Downcast::<S>::new(),
        records,
        #[inline(always)]
        move |item: &mut Machine<S::Machine>, states, access, records| {
            let state = states.known_mut(|| &mut *item.state).expect("a machine is in its state's class");
            let cx = &mut Cx(WorldCx::new(access, records, catalog, delta));

            let result = state.update(cx);
            if has_conditions {
                let to = Some(cx.me());
                cx.records.queue(catalog, QueuedEvent { to, body: EventBody::Check(machine) });
            }
            cx.store.stop_if_unclassified();
            result
        },
    )
}
