//! A machine's states as tables of code, to call without knowing their types.

use super::{Machine, MachineKind};
use crate::base::{Actor, AnyData, Boxed, Delta, Result, Role, TypeIndex};
use crate::catalog::Catalog;
use crate::controller::Handler;
use crate::cx::Cx;
use crate::input::Input;
use crate::report::Site;
use crate::state::{Records, RunningState};
use crate::store::{Reader, Store, Walk};
use crate::timer::TimerAction;
use std::any::TypeId;

use super::describe::{Cause, Guard};

pub(crate) enum StateHook<'a, 'b> {
    Enter,
    Input(&'a mut Input<'b>),
    Event(TypeIndex, &'a dyn AnyData, &'a Handler),
    Exit,
}

/// A declared transition, as seen from a state that it leads out of.
pub(crate) struct Exit {
    pub into: TypeIndex,
    /// Its number among the transitions that `into` declares.
    pub nth: u32,
    pub cause: Cause<TypeIndex>,
    pub guard: Guard,
}

/// Reaches the state inside a machine.
#[derive(Clone, Copy)]
pub(crate) struct StateAccess {
    /// The type of a node's state, unless its machine is missing or running.
    pub id: fn(Reader, Actor) -> Option<TypeId>,
    pub get_mut: fn(&mut dyn AnyData) -> Option<&mut Boxed>,
}

impl StateAccess {
    pub fn of<M: MachineKind>() -> Self {
        Self {
            id: |store, node| store.of::<Machine<M>>(node).ok().map(|machine| machine.state.id()),
            get_mut: |machine| machine.get_mut::<Machine<M>>().map(|machine| &mut machine.state),
        }
    }
}

type Update = fn(&mut Store, &mut Walk, &mut Records, &Catalog, &StateTable, Delta) -> Result;
type Leave = fn(&mut Store, &mut Changing, &mut Records, &Catalog, &StateTable) -> Result;

/// All that is known about one state.
pub(crate) struct StateTable {
    pub kind: TypeIndex,
    /// The loop that updates the machines which are in this state.
    pub update: Update,
    /// The loop that takes machines from this state into others.
    pub leave: Leave,
    pub(super) can_enter: fn(&dyn AnyData, &Cx) -> bool,
    pub(super) enter: fn(&mut dyn AnyData, &mut Cx) -> Result,
    pub(super) input: fn(&mut dyn AnyData, &mut Input, &mut Cx) -> Result,
    pub(super) exit: fn(&mut dyn AnyData, &mut Cx) -> Result,
    pub handlers: Vec<(TypeIndex, Handler)>,
    /// In the order in which they are tried.
    pub exits: Vec<Exit>,
}

impl StateTable {
    /// Those of a machine, by [`state_number`](crate::records::Traits::state_number).
    #[inline]
    pub fn all(catalog: &Catalog, machine: TypeIndex) -> &[Self] {
        catalog[machine].states.as_ref().and_then(|all| all.downcast_ref::<Vec<Self>>()).map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub fn of(catalog: &Catalog, state: TypeIndex) -> Option<&Self> {
        Self::all(catalog, catalog[state].state_of).get(catalog[state].state_number)
    }

    pub fn has_conditions(&self) -> bool {
        self.exits.iter().any(|exit| exit.cause == Cause::Condition)
    }

    /// Starts this state's time-outs and runs its `enter`. The caller has noted it as the running state.
    #[inline(always)]
    pub(super) fn enter(&self, state: &mut dyn AnyData, cx: &mut Cx) -> Result {
        cx.records.local.reports.site = Site::new(self.kind, "enter");
        if !self.exits.is_empty() || cx.records.is_tracing() {
            self.prepare(cx);
        }
        (self.enter)(state, cx)
    }

    #[inline(never)]
    fn prepare(&self, cx: &mut Cx) {
        for exit in &self.exits {
            if let Cause::TimeOut(time) = exit.cause {
                let (owner, action) = (cx.owner(), TimerAction::TimeOut { into: exit.into, nth: exit.nth });
                cx.start_timer(owner, action, time.into(), false);
            }
        }
        trace(cx);
    }
}

#[inline]
fn trace(cx: &mut Cx) {
    let (catalog, me) = (cx.catalog, cx.me());
    cx.records.trace(catalog, Some(me), || None);
}

/// Runs a hook of the state of the machine that `cx` is running, and leaves the site naming that state.
pub(crate) fn run_state(state: &mut Boxed, hook: StateHook, cx: &mut Cx) -> Result {
    let (catalog, state) = (cx.catalog, &mut **state);
    let kind = catalog.types.of_value_in(state, Role::State)?;
    let Some(table) = StateTable::of(catalog, kind) else { return Ok(()) };
    let outer = cx.records.pending.running_state;
    if cx.store.depth() == 0 {
        cx.records.pending.running_state = RunningState { kind, exiting: matches!(hook, StateHook::Exit) };
    }
    let begin = |hook, event, cx: &mut Cx| {
        cx.records.local.reports.site = Site { kind, hook, event };
        trace(cx);
    };
    let result = match hook {
        StateHook::Enter => table.enter(state, cx),
        StateHook::Input(input) => {
            begin("input", TypeIndex::NONE, cx);
            (table.input)(state, input, cx)
        }
        StateHook::Event(event, value, handle) => {
            begin("on", event, cx);
            handle(state, value, cx)
        }
        StateHook::Exit => {
            begin("exit", TypeIndex::NONE, cx);
            (table.exit)(state, cx)
        }
    };
    cx.records.pending.running_state = outer;
    result
}

/// How far some changes of state have come. After an error or a panic, it describes the one that failed.
pub(crate) struct Changing {
    /// Its machine is active, and not staged.
    pub node: Actor,
    pub into: TypeIndex,
    /// The new state, until it is swapped in.
    pub state: Option<Boxed>,
    /// Whether neither state has refused.
    pub agreed: bool,
    /// How many more requests may be taken from the front of the queue.
    pub more: usize,
}
