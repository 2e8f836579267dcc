//! What starts and teardowns need to know about each table, worked out once.

use crate::actor::ControllerId;
use crate::base::{Actor, TypeIndex};
use crate::catalog::{Catalog, Traits};
use crate::hook_table::HookTable;
use crate::store::Reader;
use std::sync::atomic::Ordering::Relaxed;

/// The orders in which an actor's controllers get their hooks.
#[derive(Clone, Copy)]
pub(crate) enum Order {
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

/// What plans are made from.
#[derive(Clone, Copy)]
pub(crate) struct PlanInputs<'a> {
    pub store: Reader<'a>,
    pub catalog: &'a Catalog,
    pub hook_table: &'a HookTable,
}

/// One table's plan.
pub(crate) struct Plan {
    /// Its controllers in each [`Order`].
    orders: [Vec<TypeIndex>; 4],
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
    fn new(table: u32, from: PlanInputs) -> Self {
        let (catalog, systems) = (from.catalog, &from.hook_table.systems);
        let layout = from.store.layout(table);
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
    pub fn controllers(&self, order: Order) -> &[TypeIndex] {
        &self.orders[order as usize]
    }

    fn is_current(&self, catalog: &Catalog) -> bool {
        self.learned == catalog.learned.load(Relaxed)
    }
}

/// The plans, and the buffers that a batch of starts or teardowns reuses from one actor to the next.
#[derive(Default)]
pub(crate) struct Plans {
    pub by_table: Vec<Option<Plan>>,
    /// The store's numbering of tables, which a restore may change.
    pub numbering: u64,
    /// The actor and the parts that are taking a step together, parents first.
    pub scope: Vec<Actor>,
    /// Their controllers, in the order of that step.
    pub calls: Vec<ControllerId>,
}

impl Plans {
    /// The plan of a node that has data. The store must be flushed, since an added controller changes the table.
    #[inline(always)]
    pub fn of(&mut self, node: Actor, from: PlanInputs) -> &Plan {
        plan_of(&mut self.by_table, node, from)
    }

    /// Fills [`calls`](Self::calls) from [`scope`](Self::scope).
    #[inline(always)]
    pub fn list_calls(&mut self, order: Order, from: PlanInputs) {
        let Self { by_table, scope, calls, .. } = self;
        calls.clear();
        for nth in 0..scope.len() {
            let node = scope[if order.is_reversed() { scope.len() - 1 - nth } else { nth }];
            calls.extend(plan_of(by_table, node, from).controllers(order).iter().map(|&kind| (node, kind)));
        }
        if scope.len() > 1 {
            calls.sort_by_key(|&(_, kind)| order.rank(&from.catalog[kind]));
        }
    }
}

#[inline(always)]
fn plan_of<'p>(plans: &'p mut Vec<Option<Plan>>, node: Actor, from: PlanInputs) -> &'p Plan {
    #[cold]
    fn renew(plans: &mut Vec<Option<Plan>>, table: usize, from: PlanInputs) {
        plans.resize_with(plans.len().max(table + 1), || None);
        plans[table] = Some(Plan::new(table as u32, from));
    }
    let table = from.store.table(node).unwrap_or(0) as usize;
    if !matches!(plans.get(table), Some(Some(plan)) if plan.is_current(from.catalog)) {
        renew(plans, table, from);
    }
    plans[table].as_ref().expect("the plan was just made")
}
