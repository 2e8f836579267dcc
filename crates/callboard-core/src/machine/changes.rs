//! Asking for changes of state, and the loop that carries them out, compiled once for each state that is left.

use super::running::{Changing, StateTable};
use super::{Machine, MachineKind, State, StateChange};
use crate::actor::Owner;
use crate::base::{Actor, Boxed, LookupError, Missing, Refusal, Result, Role, Stage, TypeIndex};
use crate::catalog::Catalog;
use crate::cx::{Cx, WorldCx};
use crate::event::{EventBody, QueuedEvent};
use crate::hook::Hook;
use crate::lifecycle::Step;
use crate::report::Site;
use crate::state::{Records, RunningState};
use crate::store::{Class, Downcast, Gates, Reader, Store, prefetch};
use crate::world_ref::WorldRef;

impl WorldRef<'_> {
    /// The kind of a machine's state, and whether its `exit` is running.
    #[inline]
    pub fn state_kind<M: MachineKind>(self, node: Actor) -> Option<RunningState> {
        let machine = Some(self.catalog.types.find::<Machine<M>>()).filter(|&kind| kind != TypeIndex::NONE)?;
        self.running_state(node, machine).or_else(|| self.resting_state::<M>(node))
    }

    /// The state of a machine whose hook is running, which a look-up cannot reach.
    #[inline]
    fn running_state(self, node: Actor, machine: TypeIndex) -> Option<RunningState> {
        let running = self.records.pending.running_state;
        let is_it = self.store.outermost() == (node.slot, machine) && self.store.handle(node.slot) == node;
        (is_it && running.kind != TypeIndex::NONE).then_some(running)
    }

    #[inline(never)]
    fn resting_state<M: MachineKind>(self, node: Actor) -> Option<RunningState> {
        let id = self.store.of::<Machine<M>>(node).ok()?.state.id();
        Some(RunningState { kind: self.catalog.types.kind_of(id), exiting: false })
    }

    /// Refuses a living node whose machine is missing or disabled.
    #[cold]
    fn check_machine(self, node: Actor, machine: TypeIndex) -> Result<(), Refusal> {
        if !self.has(node, machine) {
            let type_name = self.catalog.types[machine].rust_name;
            Err(LookupError { actor: node, type_name, why: Missing::NoController }.into())
        } else if self.nodes().flags(node, machine).disabled {
            Err(Refusal::Disabled(node, self.catalog.name(machine)))
        } else {
            Ok(())
        }
    }
}

/// It takes the parts of a context that it needs, so that a hook's own need not leave its registers.
#[inline(never)]
pub(super) fn request<S: State>(
    store: Reader,
    records: &mut Records,
    catalog: &Catalog,
    node: Actor,
    state: S,
    again: bool,
) -> Result<StateChange, Refusal> {
    let (into, world) = (catalog.types.of::<S>(Role::State)?, WorldRef { store, records, catalog });
    let machine = catalog[into].state_of;
    if !world.is_alive(node) {
        return Ok(StateChange::Ended);
    }
    let current = world.running_state(node, machine).or_else(|| world.resting_state::<S::Machine>(node));
    if current.is_none() || !world.nodes().details(node).flags.is_empty() {
        world.check_machine(node, machine)?;
    }
    if !again && current == Some(RunningState { kind: into, exiting: false }) {
        return Ok(StateChange::AlreadyThere);
    }
    let body = EventBody::Change { state: Boxed::new(state), into, slot: node.slot, again };
    records.queue(catalog, QueuedEvent { to: Some(node), body });
    Ok(StateChange::Queued)
}

/// [`request`], for the node whose hook is running.
///
/// An update that has closed no gate is of an active machine, so nothing need be looked up about the node: not even
/// its handle, as each look-up would stall the loop on a miss of the cache. [`address_requests`] fills that in.
#[inline(never)]
pub(super) fn request_own<S: State>(
    store: Reader,
    undisturbed: bool,
    records: &mut Records,
    catalog: &Catalog,
    state: S,
) -> Result<StateChange, Refusal> {
    let ((slot, running), into, pending) = (store.running(), catalog.types.find::<S>(), &records.pending);
    if !(undisturbed && pending.updating && catalog[into].state_of == running) {
        return request(store, records, catalog, store.handle(slot), state, false);
    }
    if into == pending.running_state.kind {
        return Ok(StateChange::AlreadyThere);
    }
    let body = EventBody::Change { state: Boxed::new(state), into, slot, again: false };
    records.queue(catalog, QueuedEvent { to: None, body });
    Ok(StateChange::Queued)
}

/// Must follow updates, for the events from the `first` that they queued.
pub(crate) fn address_requests(store: Reader, records: &mut Records, first: usize) {
    for queued in records.pending.events.range_mut(first..) {
        if let QueuedEvent { to: to @ None, body: EventBody::Change { slot, .. } } = queued {
            *to = Some(store.handle(*slot));
        }
    }
}

/// Exit, swap, enter, unless either state refuses. It goes on with the next request for as long as that too is to leave
/// an `S`, as the requests of one state's updates are.
pub(super) fn leave<S: State>(
    store: &mut Store,
    job: &mut Changing,
    records: &mut Records,
    catalog: &Catalog,
    old: &StateTable,
) -> Result {
    let (from, machine, class) = (old.kind, catalog[old.kind].state_of, catalog[old.kind].state_number);
    let (tables, mut states) = (StateTable::all(catalog, machine), Downcast::<S>::new());
    let site = |kind, hook| Site::new(kind, hook);
    let mut node = job.node;
    loop {
        let mut access = store.access(Some(node));
        let world = WorldRef { store: access.reader(), records, catalog };
        let delta = world.delta_of(node);
        if job.state.is_none() {
            let is_in_state = access.get::<Machine<S::Machine>>().is_ok_and(|item| states.is(&*item.state));
            let fits = is_in_state && world.may_run(node, machine, Gates::FOR_EVENTS);
            let Some(QueuedEvent { body: EventBody::Change { state, into, .. }, .. }) =
                records.pending.events.pop_front_if(|_| fits)
            else {
                return Ok(());
            };
            (job.node, job.into, job.agreed, job.more) = (node, into, false, job.more - 1);
            job.state.get_or_insert(state);
        }
        let into = &catalog[job.into];
        let new = &tables[into.state_number];

        records.local.reports.site = site(from, "can_exit");
        let cx = Cx(WorldCx::new(access.reborrow(), records, catalog, delta));
        let current = cx.store.get::<Machine<S::Machine>>().map(|item| states.get(&*item.state));
        job.agreed = matches!(current, Ok(Some(current)) if current.can_exit(&cx));
        if job.agreed && into.has(Hook::CanEnter) {
            job.agreed = false;
            records.local.reports.site = site(new.kind, "can_enter");
            let cx = Cx(WorldCx::new(access.reborrow(), records, catalog, delta));
            job.agreed = job.state.as_deref().is_some_and(|state| (new.can_enter)(state, &cx));
        }

        if job.agreed
            && let Ok((item, access)) = access.lend(machine, Class::Kept)
            && let Some(item) = item.into_typed::<Machine<S::Machine>>()
        {
            if records.is_tracing() {
                trace_exit(records, catalog, node, from, new.kind);
            }
            records.local.reports.site = site(from, "exit");
            records.pending.running_state = RunningState { kind: from, exiting: true };
            let mut cx = Cx(WorldCx::new(access, records, catalog, delta));
            if let Some(current) = states.known_mut(|| &mut *item.state) {
                current.exit(&mut cx)?;
            }
            if cx.finish_exit(node, machine)
                && let Some(state) = job.state.take()
            {
                cx.records.pending.running_state = RunningState { kind: new.kind, exiting: false };
                cx.store.change_class(class, into.state_number);
                item.state = state;
                // The exit may have changed the node's time scale.
                let (delta, WorldCx { store, records, .. }) = (cx.read().delta_of(node), cx.0);
                new.enter(&mut *item.state, &mut Cx(WorldCx::new(store, records, catalog, delta)))?;
            }
        }
        if job.more == 0 || job.state.is_some() {
            return Ok(());
        }
        let Some(next) = next_request(store, records, catalog, from) else { return Ok(()) };
        node = next;
    }
}

/// The node that the first queued event is for, if that is a request to leave the state `from`.
#[inline(always)]
fn next_request(store: &mut Store, records: &Records, catalog: &Catalog, from: TypeIndex) -> Option<Actor> {
    /// How many requests ahead a machine is fetched from memory. Those that change are few and far apart.
    const AHEAD: usize = 8;
    let (events, machine) = (&records.pending.events, catalog[from].state_of);
    let &QueuedEvent { to: Some(node), body: EventBody::Change { into, again, .. } } = events.front()? else {
        return None;
    };
    store.flush();
    if let Some(&QueuedEvent { to: Some(later), .. }) = events.get(2 * AHEAD) {
        store.prefetch_slot(later);
    }
    if let Some(&QueuedEvent { to: Some(coming), .. }) = events.get(AHEAD) {
        store.prefetch(coming, machine);
        prefetch(records.state.nodes.all().as_ptr().wrapping_add(coming.slot as usize));
    }
    let fits = catalog[into].state_of == machine && (again || into != from) && records.pending.overflowed.is_none();
    (fits && store.reader().has_data(node)).then_some(node)
}

#[cold]
fn trace_exit(records: &mut Records, catalog: &Catalog, node: Actor, from: TypeIndex, into: TypeIndex) {
    records.local.reports.site = Site::new(catalog[from].state_of, "transition");
    records.trace(catalog, Some(node), || Some(format!("{} -> {}", catalog.name(from), catalog.name(into))));
    records.local.reports.site = Site::new(from, "exit");
    records.trace(catalog, Some(node), || None);
}

impl WorldCx<'_> {
    /// Ends the timers and subscriptions of the state that a machine has left, and says whether it may enter the next.
    #[inline(always)]
    pub(crate) fn finish_exit(&mut self, node: Actor, machine: TypeIndex) -> bool {
        let (nodes, words) = (&self.records.state.nodes, &self.records.pending.ended_notices);
        let owns = nodes[node].details != 0 && (nodes.details(node).first_timer != 0 || nodes.details(node).subscribed);
        !owns && words.is_empty() && nodes[node].stage == Stage::Playing || self.reborrow().forget_state(node, machine)
    }

    #[inline(never)]
    fn forget_state(&mut self, node: Actor, machine: TypeIndex) -> bool {
        self.forget_owner(Owner { node: Some(node), kind: machine });
        let alive = self.read().is_alive(node);
        if !alive {
            // The exit ended the actor. No state is entered, so its teardown has none to leave.
            self.records.state.nodes.change_flags(node, machine, |flags| flags.step = Some(Step::Announced));
        }
        alive
    }
}
