//! Changes of state.

use super::delivery::Event;
use super::{Cell, Director};
use crate::base::{Actor, Boxed, Kind};
use crate::cx::Cx;
use crate::machine::{Exit, StateHook, StateTable, run_state};
use crate::records::{Owner, Step};

impl<'a> Director<'a> {
    /// The current state of a machine that may change, and its table.
    fn current(&self, (node, machine): Cell) -> Option<(Kind, &'a StateTable)> {
        let value = self.store.reader().erased(node, machine).ok().filter(|_| self.look().is_active(node, machine))?;
        let kind = self.event((self.cast.member(machine).machine?.get)(value)?).kind;
        Some((kind, StateTable::of(self.catalog, kind)?))
    }

    fn with_state(&mut self, cell: Cell, code: impl FnOnce(&mut Boxed, &mut Cx) -> crate::base::Result) {
        let Some(access) = self.cast.member(cell.1).machine else { return };
        self.lend(cell, |machine, cx| (access.get_mut)(machine).map_or(Ok(()), |state| code(state, cx)));
    }

    pub(super) fn tell_state(&mut self, cell: Cell, event: Event) {
        let Some((_, table)) = self.current(cell) else { return };
        for (_, handler) in table.handlers.iter().filter(|(kind, _)| *kind == event.kind) {
            if self.look().is_active(cell.0, cell.1) {
                self.with_state(cell, |state, cx| {
                    run_state(state, StateHook::Event(event.kind, event.value, handler), cx)
                });
            }
        }
    }

    /// Takes the first declared transition that is `offered` and holds.
    pub(super) fn offer(&mut self, cell: Cell, event: Option<Event>, offered: impl Fn(&Exit) -> bool) {
        let Some((_, table)) = self.current(cell) else { return };
        for exit in table.exits.iter().filter(|exit| offered(exit)) {
            self.set_site(exit.into, "guard");
            let state = self.on_node(cell, |cx| Ok((exit.guard)(event.map(|event| event.value), cx))).flatten();
            if state.is_some_and(|state| self.change(cell, state)) || !self.look().is_active(cell.0, cell.1) {
                return;
            }
        }
    }

    pub(super) fn request_change(&mut self, node: Actor, state: Boxed, again: bool) {
        let into = self.event(&state).kind;
        let cell = (node, self.catalog[into].state_of);
        if self.current(cell).is_some_and(|(from, _)| again || from != into) {
            self.change(cell, state);
        }
    }

    /// Exit, swap, enter; unless either state refuses.
    fn change(&mut self, cell: Cell, state: Boxed) -> bool {
        let (node, machine, into) = (cell.0, cell.1, self.event(&state).kind);
        let (Some((from, old)), Some(new)) = (self.current(cell), StateTable::of(self.catalog, into)) else {
            return false;
        };
        let Some(access) = self.cast.member(machine).machine else { return false };
        self.set_site(from, "can_exit");
        let may_exit = self.on_node(cell, |cx| {
            let current = cx.store.reader().erased(node, machine).ok().and_then(access.get);
            Ok(current.is_some_and(|current| (old.can_exit)(&**current, cx)))
        });
        self.set_site(into, "can_enter");
        if may_exit != Some(true) || self.on_node(cell, |cx| Ok((new.can_enter)(&*state, cx))) != Some(true) {
            return false;
        }

        let catalog = self.catalog;
        self.set_site(machine, "transition");
        self.records.trace(catalog, Some(node), || Some(format!("{} -> {}", catalog.name(from), catalog.name(into))));
        self.with_state(cell, |current, cx| run_state(current, StateHook::Exit, cx));
        self.cx().forget_owner(Owner { node: Some(node), kind: machine });
        if self.look().is_alive(node) {
            self.with_state(cell, |current, cx| {
                *current = state;
                run_state(current, StateHook::Enter, cx)
            });
        } else {
            // The exit ended the actor. No state is entered, so its teardown has none to leave.
            self.records.state.nodes.change_odd(node, machine, |odd| odd.step = Some(Step::Announced));
        }
        true
    }
}
