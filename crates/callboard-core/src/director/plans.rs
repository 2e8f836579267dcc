//! What the lifecycle needs to know about a table, worked out once.
//!
//! Most nodes are plain: they have no part, and no controller that differs from its siblings. For those, the order of
//! hooks and the steps that can be skipped follow from the table alone.

use super::Director;
use crate::base::{Actor, Kind};
use crate::records::{Catalog, Hook, Traits};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The orders in which a node's controllers get their hooks.
#[derive(Clone, Copy)]
pub(super) enum Order {
    /// The script, then the rest.
    Starting,
    /// Controllers, the script, then machines.
    Beginning,
    /// Machines, the script, then controllers in reverse.
    Ending,
    /// The script, then the rest in reverse.
    Clearing,
}

impl Order {
    const ALL: [Self; 4] = [Self::Starting, Self::Beginning, Self::Ending, Self::Clearing];

    /// Arranges a list that is in the order of registration.
    pub fn arrange<T>(self, list: &mut [T], catalog: &Catalog, kind: impl Fn(&T) -> Kind) {
        if matches!(self, Self::Ending | Self::Clearing) {
            list.reverse();
        }
        list.sort_by_key(|item| {
            let &Traits { machine, script, .. } = &catalog[kind(item)];
            match self {
                Self::Starting | Self::Clearing => (false, !script),
                Self::Beginning => (machine, script),
                Self::Ending => (!machine, !script),
            }
        });
    }
}

pub(super) struct Plan {
    /// A table's number may come to mean another layout after a restore.
    layout: Arc<[Kind]>,
    orders: [Vec<Kind>; 4],
    /// The hooks that any of the controllers may have written. It lags behind the catalog, which only costs time.
    written: AtomicU32,
    /// Whether its nodes can be in any system's group.
    pub grouped: bool,
    /// Whether any of the controllers ticks on an interval.
    pub paced: bool,
}

impl Plan {
    #[inline]
    pub fn order(&self, order: Order) -> &[Kind] {
        &self.orders[order as usize]
    }

    #[inline]
    pub fn written(&self) -> u32 {
        self.written.load(Relaxed)
    }

    #[inline]
    pub fn has(&self, hook: Hook) -> bool {
        self.written() & hook.bit() != 0
    }

    /// Catches up on the hooks that have turned out to be unwritten.
    #[inline]
    pub fn learn(&self, catalog: &Catalog) {
        self.written.store(self.layout.iter().fold(0, |hooks, &kind| hooks | catalog[kind].written()), Relaxed);
    }
}

/// By table.
#[derive(Default)]
pub(super) struct Plans(Vec<Option<Plan>>);

impl Plans {
    /// The plan of a node that has data, if it is plain.
    #[inline]
    pub fn of(&mut self, node: Actor, director: &Director) -> Option<&Plan> {
        let store = director.store.reader();
        let table = store.table(node).filter(|_| director.is_plain(node))?;
        let (layout, table) = (store.shared_layout(table), table as usize);
        if self.0.get(table).and_then(Option::as_ref).is_none_or(|plan| !Arc::ptr_eq(&plan.layout, layout)) {
            self.make(table, layout, director);
        }
        self.0[table].as_ref()
    }

    #[cold]
    fn make(&mut self, table: usize, layout: &Arc<[Kind]>, &Director { catalog, cast, .. }: &Director) {
        let orders = Order::ALL.map(|order| {
            let mut kinds = layout.to_vec();
            order.arrange(&mut kinds, catalog, |&kind| kind);
            kinds
        });
        let grouped = cast.systems.grouped.iter().any(|&system| cast.systems.all[system].admits(layout));
        let paced = layout.iter().any(|&kind| catalog[kind].interval > 1);
        let plan = Plan { layout: layout.clone(), orders, written: AtomicU32::new(0), grouped, paced };
        plan.learn(catalog);
        self.0.resize_with(self.0.len().max(table + 1), || None);
        self.0[table] = Some(plan);
    }
}

impl Director<'_> {
    #[inline]
    pub(super) fn is_plain(&self, node: Actor) -> bool {
        let extra = self.records.state.nodes.extra(node);
        !extra.has_parts && extra.odd.is_empty()
    }
}
