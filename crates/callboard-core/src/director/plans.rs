//! What the lifecycle needs to know about a table, worked out once.
//!
//! Most nodes are plain: they have no part, and no controller that differs from its siblings. For those, the order of
//! hooks and the steps that can be skipped follow from the table alone.

use super::Director;
use crate::base::{Actor, Kind};
use crate::records::{Catalog, Hook, Traits};
use std::sync::atomic::Ordering::Relaxed;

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

    #[inline]
    pub fn of(hook: Hook) -> Self {
        match hook {
            Hook::BeginPlay => Self::Beginning,
            Hook::EndPlay => Self::Ending,
            Hook::PoolDespawned | Hook::Clear => Self::Clearing,
            _ => Self::Starting,
        }
    }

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
    pub table: u32,
    orders: [Vec<Kind>; 4],
    /// By hook, in order, the controllers that may have written it.
    writers: [Vec<Kind>; Hook::ALL.len()],
    /// The hooks that have any.
    pub written: u32,
    /// The hooks that have one whose type is watched.
    pub watched: u32,
    /// The [`Catalog::learned`] that those go by. To lag behind only costs time.
    learned: u32,
    /// Whether its nodes can be in any system's group.
    pub grouped: bool,
    /// Whether any of the controllers ticks on an interval.
    pub paced: bool,
    /// Whether any of the controllers may outlast its node's teardown.
    pub keeps: bool,
}

impl Plan {
    fn new(table: u32, director: &Director) -> Self {
        let (catalog, cast, layout) = (director.catalog, director.cast, director.store.reader().layout(table));
        let orders = Order::ALL.map(|order| {
            let mut kinds = layout.to_vec();
            order.arrange(&mut kinds, catalog, |&kind| kind);
            kinds
        });
        let writers = Hook::ALL.map(|hook| {
            orders[Order::of(hook) as usize].iter().copied().filter(|&kind| catalog[kind].has(hook)).collect()
        });
        Self {
            table,
            orders,
            writers,
            written: u32::MAX,
            watched: u32::MAX,
            learned: 0,
            grouped: cast.systems.grouped.iter().any(|&system| cast.systems.all[system].admits(layout)),
            paced: layout.iter().any(|&kind| catalog[kind].interval > 1),
            keeps: layout.iter().any(|&kind| catalog[kind].script || catalog[kind].kept),
        }
    }

    /// All the controllers, in the order in which they get this hook.
    #[inline]
    pub fn all(&self, hook: Hook) -> &[Kind] {
        &self.orders[Order::of(hook) as usize]
    }

    /// The controllers that need a visit for this hook. For `init` and `clear`, a hook can ask whether a sibling has
    /// had its turn, so then all do.
    #[inline]
    pub fn visits(&self, hook: Hook) -> &[Kind] {
        match hook {
            Hook::Init | Hook::Clear if self.written & hook.bit() != 0 => self.all(hook),
            _ => &self.writers[hook as usize],
        }
    }

    /// Catches up on the hooks that have turned out to be unwritten.
    fn learn(&mut self, catalog: &Catalog) {
        (self.learned, self.written, self.watched) = (catalog.learned.load(Relaxed), 0, 0);
        for (hook, writers) in Hook::ALL.into_iter().zip(&mut self.writers) {
            writers.retain(|&kind| catalog[kind].has(hook));
            self.written |= if writers.is_empty() { 0 } else { hook.bit() };
            self.watched |= if writers.iter().any(|&kind| catalog.types[kind].watchers.any()) { hook.bit() } else { 0 };
        }
    }
}

#[derive(Default)]
pub(super) struct Plans {
    by_table: Vec<Option<Box<Plan>>>,
    /// That of the store, which a restore may change.
    numbering: u64,
}

impl Plans {
    /// The plan of a node that has data, if it is plain.
    #[inline(always)]
    pub fn of(&mut self, node: Actor, director: &Director) -> Option<&Plan> {
        let table = director.store.reader().table(node).filter(|_| director.is_plain(node))? as usize;
        let learned = director.catalog.learned.load(Relaxed);
        if !matches!(self.by_table.get(table), Some(Some(plan)) if plan.learned == learned) {
            self.refresh(table, director);
        }
        self.by_table[table].as_deref()
    }

    #[cold]
    fn refresh(&mut self, table: usize, director: &Director) {
        self.by_table.resize_with(self.by_table.len().max(table + 1), || None);
        let new = || Box::new(Plan::new(table as u32, director));
        self.by_table[table].get_or_insert_with(new).learn(director.catalog);
    }
}

impl Director<'_> {
    /// Put them back in the scratch when the batch is done.
    #[inline]
    pub(super) fn take_plans(&mut self) -> Plans {
        let (plans, numbering) = (std::mem::take(&mut self.scratch.plans), self.store.reader().numbering());
        if plans.numbering == numbering { plans } else { Plans { by_table: Vec::new(), numbering } }
    }

    #[inline(always)]
    pub(super) fn is_plain(&self, node: Actor) -> bool {
        let nodes = &self.records.state.nodes;
        nodes[node].extra == 0 || nodes.extra(node).parts == 0 && nodes.extra(node).odd.is_empty()
    }
}
