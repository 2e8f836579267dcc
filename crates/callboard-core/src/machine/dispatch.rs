//! Updating machines, and changing their states.

use super::changes::address_requests;
use super::running::{Changing, Exit, StateHook, StateTable, run_state};
use crate::actor::ControllerId;
use crate::base::{Actor, Boxed, Delta, TypeIndex, catch};
use crate::cx::Cx;
use crate::dispatcher::Dispatcher;
use crate::event::Event;
use crate::hook::{Hook, Phase};
use crate::state::RunningState;
use crate::store::{Gates, Reader, Walk};

impl<'a> Dispatcher<'a> {
    /// A machine's turn in the `simulate` phase. In each table, the nodes that are in one state update together.
    pub fn update_states(&mut self, machine: TypeIndex, unless: Gates) {
        let Some(access) = self.hook_table.controller(machine).machine else { return };
        let (catalog, states) = (self.catalog, StateTable::all(self.catalog, machine));
        // The last class is for a state that is not registered, and for a machine that is overwritten before its turn.
        let class_of = move |store: Reader, node| {
            let state = (access.id)(store, node).map(|id| &catalog[catalog.types.kind_of(id)]);
            state.filter(|state| state.state_of == machine).map_or(states.len(), |state| state.state_number)
        };
        let classes = (machine, states.len() + 1);
        self.store.classify(classes, None, &class_of);

        let shows = self.records.is_tracing() || catalog.types[machine].watchers.systems;
        let matters = |state: &&StateTable| catalog[state.kind].has(Hook::Simulate) || shows || state.has_conditions();
        let (mut nth, blank) = (0, self.walk_for(machine, unless));
        while let Some(table) = self.store.reader().table_with(machine, nth) {
            nth += 1;
            let end = self.store.reader().rows(table);
            for class in (0..=states.len()).filter(|&class| states.get(class).as_ref().is_none_or(matters)) {
                self.each_stretch(Walk { table, end, class: Some(class), ..blank }, |this, walk, delta| {
                    if let Some(state) = states.get(class) {
                        this.update_rows(state, walk, delta);
                    } else {
                        let node = this.store.reader().owner(table, walk.row);
                        let found = class_of(this.store.reader(), node);
                        this.store.change_class(walk, class, found);
                        let one = &mut Walk { end: walk.row + 1, class: None, ..*walk };
                        match states.get(found) {
                            Some(state) => this.update_rows(state, one, delta),
                            None => this.run_hooks(Phase::Simulate, one, delta),
                        }
                        walk.row += 1;
                    }
                    if this.store.reader().has_unclassified_writes() {
                        this.store.classify(classes, Some((walk, class)), &class_of);
                    }
                });
            }
        }
        self.store.finish_walks();
    }

    /// Updates some rows of one state.
    fn update_rows(&mut self, state: &StateTable, walk: &mut Walk, delta: Delta) {
        self.set_site(walk.kind, "update");
        self.records.local.reports.site.kind = state.kind;
        self.records.pending.running_state = RunningState { kind: state.kind, exiting: false };
        self.records.pending.updating = true;
        let first_event = self.records.pending.events.len();
        self.run_walk(walk, true, |this, walk| {
            (state.update)(this.store, walk, this.records, this.catalog, state, delta)
        });
        (self.records.pending.running_state, self.records.pending.updating) = (RunningState::default(), false);
        address_requests(self.store.reader(), self.records, first_event);
    }

    fn may_change(&self, (node, machine): ControllerId) -> bool {
        self.read().may_run(node, machine, Gates::FOR_EVENTS)
    }

    /// The current state of a machine that may change.
    fn current(&self, (node, machine): ControllerId) -> Option<&'a StateTable> {
        let id = (self.hook_table.controller(machine).machine?.id)(self.store.reader(), node)?;
        StateTable::of(self.catalog, self.catalog.types.kind_of(id)).filter(|_| self.may_change((node, machine)))
    }

    fn with_state(&mut self, controller: ControllerId, code: impl FnOnce(&mut Boxed, &mut Cx) -> crate::base::Result) {
        let Some(access) = self.hook_table.controller(controller.1).machine else { return };
        self.lend(controller, |machine, cx| {
            (access.get_mut)(machine.into_dyn()).map_or(Ok(()), |state| code(state, cx))
        });
    }

    pub fn tell_state(&mut self, controller: ControllerId, event: Event) {
        let Some(table) = self.current(controller) else { return };
        for (_, handler) in table.handlers.iter().filter(|(kind, _)| *kind == event.kind) {
            if self.may_change(controller) {
                self.with_state(controller, |state, cx| {
                    run_state(state, StateHook::Event(event.kind, event.value, handler), cx)
                });
            }
        }
    }

    /// Takes the first declared transition that is `offered` and holds.
    pub fn offer(&mut self, controller: ControllerId, event: Option<Event>, offered: impl Fn(&Exit) -> bool) {
        let Some(table) = self.current(controller) else { return };
        for exit in table.exits.iter().filter(|exit| offered(exit)) {
            self.set_site(exit.into, "guard");
            let state = self.on_node(controller, |cx| Ok((exit.guard)(event.map(|event| event.value), cx))).flatten();
            if state.is_some_and(|state| self.change(controller, state, &mut 0)) || !self.may_change(controller) {
                return;
            }
        }
    }

    pub fn request_change(&mut self, node: Actor, state: Boxed, again: bool, more: &mut usize) {
        let into = self.event(&state).kind;
        let controller = (node, self.catalog[into].state_of);
        if self.current(controller).is_some_and(|from| again || from.kind != into) {
            self.change(controller, state, more);
        }
    }

    /// Carries out a change, and up to `more` that follow it in the queue. Says whether the states agreed to the last.
    fn change(&mut self, (node, machine): ControllerId, state: Boxed, more: &mut usize) -> bool {
        let Some(old) = self.current((node, machine)) else { return false };
        let mut job = Changing { node, into: self.event(&state).kind, state: Some(state), agreed: false, more: *more };
        self.store.flush();
        self.set_site(machine, "transition");
        let outcome = catch(|| (old.leave)(self.store, &mut job, self.records, self.catalog, old));
        self.records.pending.running_state = RunningState::default();
        *more = job.more;
        let failed = self.report(Some(job.node), machine, outcome).is_none();

        // An exit that failed counts as having run.
        if let Some(state) = job.state.filter(|_| failed && job.agreed)
            && self.cx().finish_exit(job.node, machine)
        {
            self.with_state((job.node, machine), |current, cx| {
                *current = state;
                run_state(current, StateHook::Enter, cx)
            });
        }
        job.agreed
    }
}
