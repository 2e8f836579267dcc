//! What starts and teardowns need to know about each table, worked out once.

use super::{Cell, Director};
use crate::base::{Actor, Kind};
use crate::records::{Catalog, Traits};
use std::sync::atomic::Ordering::Relaxed;

/// The orders in which an actor's controllers get their hooks.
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
    fn is_reversed(self) -> bool {
        matches!(self, Self::Ending | Self::Clearing)
    }

    /// Controllers go by ascending rank. Within a rank they go as they are listed, or in the reverse of that.
    fn rank(self, &Traits { machine, script, .. }: &Traits) -> (bool, bool) {
        match self {
            Self::Starting | Self::Clearing => (false, !script),
            Self::Beginning => (machine, script),
            Self::Ending => (!machine, !script),
        }
    }
}

/// One table's plan.
pub(super) struct Plan {
    /// Its controllers in each [`Order`].
    orders: [Vec<Kind>; 4],
    /// A bit for each hook that any of them may have written.
    pub hooks: u32,
    /// The [`Catalog::learned`] at which `hooks` was worked out. An older one only costs time.
    learned: u32,
    /// Whether it has all that any system's group requires. A member stays one for a while after it gains a controller
    /// that its group excludes.
    pub grouped: bool,
    /// Whether any of the controllers may outlast its node's teardown.
    pub keeps: bool,
}

impl Plan {
    fn new(table: u32, director: &Director) -> Self {
        let (catalog, systems) = (director.catalog, &director.cast.systems);
        let layout = director.store.reader().layout(table);
        let orders = Order::ALL.map(|order| {
            let mut kinds = layout.to_vec();
            if order.is_reversed() {
                kinds.reverse();
            }
            kinds.sort_by_key(|&kind| order.rank(&catalog[kind]));
            kinds
        });
        Self {
            orders,
            learned: catalog.learned.load(Relaxed),
            hooks: layout.iter().fold(0, |hooks, &kind| hooks | catalog[kind].written()),
            grouped: systems
                .grouped
                .iter()
                .any(|&system| systems.all[system].required.iter().all(|kind| layout.contains(kind))),
            keeps: layout.iter().any(|&kind| catalog[kind].script || catalog[kind].kept),
        }
    }

    /// Its controllers in this order.
    #[inline]
    pub fn controllers(&self, order: Order) -> &[Kind] {
        &self.orders[order as usize]
    }

    fn is_current(&self, catalog: &Catalog) -> bool {
        self.learned == catalog.learned.load(Relaxed)
    }
}

/// The plans, and the buffers that a batch of starts or teardowns reuses from one actor to the next.
#[derive(Default)]
pub(super) struct Plans {
    by_table: Vec<Option<Plan>>,
    /// The store's numbering of tables, which a restore may change.
    numbering: u64,
    /// The actor and the parts that are taking a step together, parents first.
    pub scope: Vec<Actor>,
    /// Their controllers, in the order of that step.
    pub calls: Vec<Cell>,
}

impl Plans {
    /// The plan of a node that has data. The store must be flushed, since an added controller changes the table.
    #[inline(always)]
    pub fn of(&mut self, node: Actor, director: &Director) -> &Plan {
        plan_of(&mut self.by_table, node, director)
    }

    /// Fills [`calls`](Self::calls) from [`scope`](Self::scope).
    #[inline(always)]
    pub fn list_calls(&mut self, order: Order, director: &Director) {
        let Self { by_table, scope, calls, .. } = self;
        calls.clear();
        for nth in 0..scope.len() {
            let node = scope[if order.is_reversed() { scope.len() - 1 - nth } else { nth }];
            calls.extend(plan_of(by_table, node, director).controllers(order).iter().map(|&kind| (node, kind)));
        }
        if scope.len() > 1 {
            calls.sort_by_key(|&(_, kind)| order.rank(&director.catalog[kind]));
        }
    }
}

#[inline(always)]
fn plan_of<'p>(plans: &'p mut Vec<Option<Plan>>, node: Actor, director: &Director) -> &'p Plan {
    #[cold]
    fn renew(plans: &mut Vec<Option<Plan>>, table: usize, director: &Director) {
        plans.resize_with(plans.len().max(table + 1), || None);
        plans[table] = Some(Plan::new(table as u32, director));
    }
    let table = director.store.reader().table(node).unwrap_or(0) as usize;
    if !matches!(plans.get(table), Some(Some(plan)) if plan.is_current(director.catalog)) {
        renew(plans, table, director);
    }
    plans[table].as_ref().expect("the plan was just made")
}

impl Director<'_> {
    /// Takes the plans out of the scratch, to which the caller returns them when its batch is done.
    #[inline]
    pub(super) fn take_plans(&mut self) -> Plans {
        let (plans, numbering) = (std::mem::take(&mut self.scratch.plans), self.store.reader().numbering());
        if plans.numbering == numbering { plans } else { Plans { by_table: Vec::new(), numbering, ..plans } }
    }
}
