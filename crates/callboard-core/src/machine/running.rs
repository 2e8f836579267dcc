//! Calling a state's hooks without knowing its type.

use super::describe::Guard;
use super::{Cause, State};
use crate::base::{AnyData, Boxed, Kind, Result, Role};
use crate::controller::Handler;
use crate::cx::Cx;
use crate::records::{Alarm, Body, Catalog, Input, Letter, Site};

pub(crate) enum StateHook<'a, 'b> {
    Enter,
    Input(&'a mut Input<'b>),
    Update,
    Event(Kind, &'a dyn AnyData, &'a Handler),
    Exit,
}

/// A declared transition, as seen from a state that it leads out of.
pub(crate) struct Exit {
    pub into: Kind,
    /// Its number among the transitions that `into` declares.
    pub nth: u32,
    pub cause: Cause<Kind>,
    pub guard: Guard,
}

/// All that is known about one state.
pub(crate) struct StateTable {
    call: fn(&mut dyn AnyData, StateHook, &mut Cx) -> Result,
    pub can_enter: fn(&dyn AnyData, &Cx) -> bool,
    pub can_exit: fn(&dyn AnyData, &Cx) -> bool,
    pub handlers: Vec<(Kind, Handler)>,
    /// In the order in which they are tried.
    pub exits: Vec<Exit>,
}

impl StateTable {
    pub fn new<S: State>() -> Self {
        Self {
            call: |state, hook, cx| match (state.get_mut::<S>(), hook) {
                (Some(state), StateHook::Enter) => state.enter(cx),
                (Some(state), StateHook::Input(input)) => state.input(input, cx),
                (Some(state), StateHook::Update) => state.update(cx),
                (Some(state), StateHook::Event(_, event, handle)) => handle(state, event, cx),
                (Some(state), StateHook::Exit) => state.exit(cx),
                (None, _) => Ok(()),
            },
            can_enter: |state, cx| state.get::<S>().is_some_and(|state| state.can_enter(cx)),
            can_exit: |state, cx| state.get::<S>().is_some_and(|state| state.can_exit(cx)),
            handlers: Vec::new(),
            exits: Vec::new(),
        }
    }

    #[inline]
    pub fn of(catalog: &Catalog, state: Kind) -> Option<&Self> {
        catalog[state].behaviour.as_ref()?.downcast_ref()
    }
}

/// Runs a hook of the state of the machine that `cx` is running, and leaves the site naming that state.
pub(crate) fn run_state(state: &mut Boxed, hook: StateHook, cx: &mut Cx) -> Result {
    let (catalog, me) = (cx.catalog, cx.me());
    let kind = catalog.types.of_value_in(&**state, Role::State)?;
    let Some(table) = StateTable::of(catalog, kind) else { return Ok(()) };
    let (name, event) = match hook {
        StateHook::Enter => ("enter", Kind::NONE),
        StateHook::Input(_) => ("input", Kind::NONE),
        StateHook::Update => ("update", Kind::NONE),
        StateHook::Event(event, ..) => ("on", event),
        StateHook::Exit => ("exit", Kind::NONE),
    };
    cx.records.local.reports.site = Site { kind, hook: name, event };
    for exit in table.exits.iter().filter(|_| matches!(hook, StateHook::Enter)) {
        if let Cause::TimeOut(time) = exit.cause {
            let (owner, alarm) = (cx.owner(), Alarm::TimeOut { into: exit.into, nth: exit.nth });
            cx.start_timer(owner, alarm, time.into(), false);
        }
    }
    let (updating, exiting) = (matches!(hook, StateHook::Update), matches!(hook, StateHook::Exit));
    cx.records.trace(catalog, Some(me), || None);
    cx.records.pending.running_states.push((me, kind, exiting));
    let result = (table.call)(&mut **state, hook, cx);
    cx.records.pending.running_states.pop();
    if updating && table.exits.iter().any(|exit| exit.cause == Cause::Condition) {
        cx.queue(Letter { to: Some(me), body: Body::Check(catalog[kind].state_of) });
    }
    result
}
