//! What starts and teardowns need to know about each table, worked out once.

use super::step::Step;
use crate::actor::{ControllerId, Nodes};
use crate::base::{Actor, TypeIndex};
use crate::catalog::{Catalog, Traits};
use crate::hook::Hook;
use crate::hook_table::HookTable;
use crate::store::Reader;
use crate::system::BuiltSystem;
use crate::world_ref::WorldRef;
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
    /// Controllers go by ascending rank. Within a rank they go as they are listed, or in the reverse of that.
    fn rank(self, &Traits { machine, script, .. }: &Traits) -> u8 {
        match self {
            Self::Starting | Self::Clearing => u8::from(!script),
            Self::Beginning => 2 * u8::from(machine) + u8::from(script),
            Self::Ending => 2 * u8::from(!machine) + u8::from(!script),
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
    /// A bit for each hook that any of its controllers may have written.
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
    #[cold]
    fn new(table: u32, from: PlanInputs) -> Self {
        let (catalog, layout) = (from.catalog, from.store.layout(table));
        let fits = |system: &BuiltSystem| system.required.iter().all(|kind| layout.contains(kind));
        Self {
            learned: catalog.learned.load(Relaxed),
            hooks: layout.iter().fold(0, |hooks, &kind| hooks | catalog[kind].written()),
            grouped: from.hook_table.systems.grouped.iter().any(fits),
            keeps: layout.iter().any(|&kind| catalog[kind].script || catalog[kind].kept),
        }
    }
}

/// One controller's turn in a step of a start or a teardown.
#[derive(Clone, Copy)]
pub(super) struct Call {
    /// Its node's place in [`Plans::scope`].
    pub node: usize,
    pub kind: TypeIndex,
    /// The step that it has reached once its turn begins.
    pub step: Step,
    /// `None` if it has no code to run.
    pub hook: Option<Hook>,
    /// Whether its tick interval starts here.
    pub starts_interval: bool,
}

/// All that the calls of an actor follow from, if it has no part and no controller with flags of its own.
#[derive(Clone, Copy, PartialEq)]
struct Shape {
    table: u32,
    /// See `NodeDetails::hooks`; 0 without details.
    hooks: u32,
    from: Step,
    to: Step,
}

/// The plans, and the calls of the actor whose turn it is. Actors come in runs of one shape, which share their calls.
#[derive(Default)]
pub(crate) struct Plans {
    by_table: Vec<Option<Plan>>,
    /// The store's numbering of tables, which a restore may change.
    numbering: u64,
    /// What each of `calls` was listed for. A teardown uses the first.
    shapes: [Option<Shape>; 3],
    /// The actor and the parts that take a step together, parents first.
    pub(super) scope: Vec<Actor>,
    /// A start has a list for each step in a line of its sequence, and a teardown has one for each of its hooks.
    pub(super) calls: [Vec<Call>; 3],
    /// For a teardown: [`Plan::grouped`] and [`Plan::keeps`], of any node in the scope.
    pub(super) grouped: bool,
    pub(super) keeps: bool,
    /// A buffer for [`list`](Self::list): each controller's rank, the place of its node, and its kind.
    controllers: Vec<(u8, usize, TypeIndex)>,
}

impl Plans {
    /// Takes the plans for a batch, at whose end the caller puts them back.
    #[inline]
    pub(super) fn take(&mut self, numbering: u64) -> Self {
        let plans = std::mem::take(self);
        if plans.numbering == numbering {
            Self { shapes: [None; 3], ..plans }
        } else {
            Self { numbering, ..Self::default() }
        }
    }

    /// The plan of a node that has data. The store must be flushed, since an added controller changes the table.
    #[inline(always)]
    pub(super) fn of(&mut self, node: Actor, from: PlanInputs) -> &Plan {
        let table = from.store.table(node).unwrap_or(0) as usize;
        if !matches!(self.by_table.get(table), Some(Some(plan)) if plan.learned == from.catalog.learned.load(Relaxed)) {
            self.by_table.resize_with(self.by_table.len().max(table + 1), || None);
            self.by_table[table] = Some(Plan::new(table as u32, from));
        }
        self.by_table[table].as_ref().expect("the plan was just made")
    }

    /// Makes an actor and its parts the scope of a step. It returns true if the calls that are listed fit them too.
    #[inline(always)]
    pub(super) fn select_actor(&mut self, list: usize, root: Actor, to: Step, world: WorldRef) -> bool {
        let nodes = world.nodes();
        let (has_shape, hooks) = match nodes.own_details(root) {
            Some(details) => (details.parts.first.is_none() && details.flags.is_empty(), details.hooks()),
            None => (true, 0),
        };
        let shape = Shape { table: world.store.table(root).unwrap_or(0), hooks, from: nodes[root].step, to };
        if has_shape && self.shapes[list] == Some(shape) {
            self.scope.clear();
            self.scope.push(root);
            return true;
        }
        self.shapes[list] = has_shape.then_some(shape);
        self.list_scope(root, nodes);
        false
    }

    #[inline(never)]
    fn list_scope(&mut self, root: Actor, nodes: &Nodes) {
        self.scope.clear();
        self.scope.extend(nodes.scope(root));
    }

    /// Whether the scope has a [`Shape`]: it is one actor, and none of its controllers has flags of its own.
    #[inline(always)]
    pub(super) fn has_shape(&self, list: usize) -> bool {
        self.shapes[list].is_some()
    }

    /// Overwrites one list of calls. `add` is given each controller of the scope in order, with its node's place.
    pub(super) fn list(
        &mut self,
        list: usize,
        order: Order,
        from: PlanInputs,
        mut add: impl FnMut(&mut Vec<Call>, usize, ControllerId),
    ) {
        self.order_controllers(order, from);
        self.calls[list].clear();
        for &(_, nth, kind) in &self.controllers {
            add(&mut self.calls[list], nth, (self.scope[nth], kind));
        }
    }

    fn order_controllers(&mut self, order: Order, PlanInputs { store, catalog, .. }: PlanInputs) {
        self.controllers.clear();
        for (nth, &node) in self.scope.iter().enumerate() {
            let kinds = store.layout(store.table(node).unwrap_or(0));
            self.controllers.extend(kinds.iter().map(|&kind| (order.rank(&catalog[kind]), nth, kind)));
        }
        if matches!(order, Order::Ending | Order::Clearing) {
            self.controllers.reverse();
        }
        if !self.controllers.is_sorted_by_key(|&(rank, ..)| rank) {
            self.controllers.sort_by_key(|&(rank, ..)| rank);
        }
    }
}
