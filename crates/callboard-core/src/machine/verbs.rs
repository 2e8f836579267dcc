//! A machine as a controller, and the verbs that ask it for a change of state.

use super::changes::{leave, request, request_own};
use super::running::{StateHook, StateTable, run_state};
use super::updates::update;
use super::{Machine, MachineKind, State, StateChange};
use crate::base::{Actor, EndReason, Refusal, Result, Role, TypeIndex};
use crate::controller::{Controller, Describe};
use crate::cx::{Cx, WorldCx};
use crate::input::Input;

impl<M: MachineKind> Controller for Machine<M> {
    fn describe(this: &mut Describe<Self>) {
        M::describe(this);
    }
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        run_state(&mut self.state, StateHook::Enter, cx)
    }
    fn input(&mut self, input: &mut Input, cx: &mut Cx) -> Result {
        run_state(&mut self.state, StateHook::Input(input), cx)
    }
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        // Each registered state has a loop of its own, so this is left with a machine that was overwritten with another.
        Ok(cx.catalog.types.of_value_in(&*self.state, Role::State).map(drop)?)
    }
    fn end_play(&mut self, _: EndReason, cx: &mut Cx) -> Result {
        run_state(&mut self.state, StateHook::Exit, cx)
    }
}

impl WorldCx<'_> {
    /// Asks a node's machine for a change of state: exit, swap, enter.
    #[inline(always)]
    pub fn change_state<S: State>(&mut self, node: Actor, state: S) -> Result<StateChange, Refusal> {
        request(self.store.reader(), self.records, self.catalog, node, state, false)
    }

    /// Like [`change_state`](Self::change_state), but it exits and enters even if the machine is in that type of state.
    #[inline(always)]
    pub fn reenter_state<S: State>(&mut self, node: Actor, state: S) -> Result<StateChange, Refusal> {
        request(self.store.reader(), self.records, self.catalog, node, state, true)
    }
}

impl Cx<'_> {
    /// [`change_state`](WorldCx::change_state) on this node.
    #[inline(always)]
    pub fn go<S: State>(&mut self, state: S) -> Result<StateChange, Refusal> {
        request_own(self.0.store.reader(), self.store.is_undisturbed(), self.0.records, self.0.catalog, state)
    }
}

impl StateTable {
    pub fn new<S: State>(kind: TypeIndex) -> Self {
        Self {
            kind,
            update: update::<S>,
            leave: leave::<S>,
            can_enter: |state, cx| state.get::<S>().is_some_and(|state| state.can_enter(cx)),
            enter: |state, cx| state.get_mut::<S>().map_or(Ok(()), |state| state.enter(cx)),
            input: |state, input, cx| state.get_mut::<S>().map_or(Ok(()), |state| state.input(input, cx)),
            exit: |state, cx| state.get_mut::<S>().map_or(Ok(()), |state| state.exit(cx)),
            handlers: Vec::new(),
            exits: Vec::new(),
        }
    }
}
