//! From a trigger's source, through its operators, to the system's function.

use super::code::{Reaction, Subjects, Target};
use super::state::{Delay, Held, HeldValue};
use super::table::TriggerId;
use super::trigger::{Cause, Op};
use crate::actor::Owner;
use crate::base::{Actor, AnyData, Stage, Time, TypeIndex, Var, Wait};
use crate::dispatcher::Dispatcher;
use crate::event::Event;
use crate::report::Site;
use crate::store::Gates;
use crate::timer::TimerAction;
use std::any::Any;

/// It is given the value that comes out of a trigger's operators.
type Then<'a, D> = &'a mut dyn FnMut(&mut D, &dyn Any);

/// What a source gives.
#[derive(Clone, Copy)]
pub(crate) enum Signal<'a> {
    Nothing,
    Data(&'a dyn AnyData),
    Var(&'a Option<Var>),
}

impl<'a> Signal<'a> {
    fn value(self) -> &'a dyn Any {
        match self {
            Self::Nothing => &(),
            Self::Data(value) => value,
            Self::Var(value) => value,
        }
    }

    fn hold(self) -> HeldValue {
        match self {
            Self::Nothing => HeldValue::Nothing,
            Self::Data(value) => HeldValue::Data(value.boxed()),
            Self::Var(value) => HeldValue::Var(value.clone()),
        }
    }
}

/// A signal on its way.
#[derive(Clone, Copy)]
pub(crate) struct Firing<'a> {
    pub trigger_id: TriggerId,
    /// The member, if each has a trigger of its own.
    pub member: Option<Actor>,
    pub signal: Signal<'a>,
    /// The debounce at which it has waited. It has been through every delay up to that one.
    pub waited_at: Option<u16>,
}

impl<'a> Firing<'a> {
    pub fn new(trigger_id: TriggerId, member: Option<Actor>, signal: Signal<'a>) -> Self {
        Self { trigger_id, member, signal, waited_at: None }
    }
}

/// Which members a reaction runs on, and with what time.
#[derive(Clone, Copy)]
pub(crate) struct Occasion {
    pub unless: Gates,
    pub ticks: u32,
}

impl Occasion {
    /// Events and changes are not held up by a pause, and reach what began play in this tick.
    pub const SETTLING: Self = Self { unless: Gates::FOR_REACTIONS, ticks: 1 };
}

impl Dispatcher<'_> {
    /// A system's turn in a phase.
    pub fn tick_system(&mut self, trigger_id: TriggerId, unless: Gates) {
        let (system, reaction) = self.hook_table.systems.trigger(trigger_id);
        let Cause::Tick { every, .. } = reaction.sources[usize::from(trigger_id.source)].cause else { return };
        if !self.records.state.clock.tick.is_multiple_of(every.into()) {
            return;
        }
        let occasion = Occasion { unless, ticks: every };
        let is_paused = unless.intersects(Gates::PAUSED) && !system.code.while_paused;
        if reaction.target.is_per_member() {
            for node in self.read().members(system.kind) {
                if self.read().may_run(node, system.kind, unless) {
                    self.fire(Firing::new(trigger_id, Some(node), Signal::Nothing), occasion);
                }
            }
        } else if !is_paused || !reaction.target.takes_value() {
            // A pass over the group fires in a pause too, for the members that run then.
            self.fire(Firing::new(trigger_id, None, Signal::Nothing), occasion);
        }
    }

    /// Tells the systems of an event that was sent to the world. Members' triggers hear it unless they have `skip`.
    pub fn tell_systems(&mut self, event: Event, skip: Gates) {
        for &trigger_id in &self.hook_table.audiences[event.kind.index()].systems {
            let (system, reaction) = self.hook_table.systems.trigger(trigger_id);
            if !reaction.target.is_per_member() {
                self.hear(trigger_id, None, event);
                continue;
            }
            for node in self.read().members(system.kind) {
                if self.read().may_run(node, system.kind, skip) {
                    self.hear(trigger_id, Some(node), event);
                }
            }
        }
    }

    /// Tells one system of its own timer's event, or of one that it subscribed to, perhaps on behalf of a member.
    pub fn tell_system(&mut self, listener: Owner, event: Event) {
        let systems = &self.hook_table.systems;
        let all = self.hook_table.audiences[event.kind.index()].systems.iter().copied();
        let own = all.filter(|&trigger_id| systems.trigger(trigger_id).0.kind == listener.kind);
        let is_per_member = |trigger_id| systems.trigger(trigger_id).1.target.is_per_member();
        let member =
            listener.node.filter(|&node| self.read().is_member(listener.kind, node) && own.clone().any(is_per_member));
        for trigger_id in own.filter(|&trigger_id| is_per_member(trigger_id) == member.is_some()) {
            self.hear(trigger_id, member, event);
        }
    }

    /// Tells the triggers of an actor and its parts of an event that was sent to it.
    #[inline]
    pub fn tell_member_triggers(&mut self, root: Actor, event: Event) {
        if self.catalog[event.kind].heard_by_members.is_empty() {
            return;
        }
        let scope = self.read().scope(root);
        for &trigger_id in &self.hook_table.audiences[event.kind.index()].systems {
            if self.hook_table.systems.trigger(trigger_id).1.target.is_per_member() {
                for &node in scope.as_slice() {
                    self.hear(trigger_id, Some(node), event);
                }
            }
        }
    }

    fn hear(&mut self, trigger_id: TriggerId, member: Option<Actor>, event: Event) {
        if member.is_none_or(|node| self.read().stage(node) == Stage::Playing) {
            self.fire(Firing::new(trigger_id, member, Signal::Data(event.value)), Occasion::SETTLING);
        }
    }

    /// Lets the value that a debounce has waited with go on.
    pub fn end_wait(&mut self, owner: Owner, Delay { reaction, stage }: Delay, held: &Held) {
        let (systems, source) = (&self.hook_table.systems.all, held.source);
        let Some(system) = systems.iter().position(|system| system.kind == owner.kind) else { return };
        // A later build may have declared the system's reactions differently.
        let declared = systems[system].code.reactions.get(usize::from(reaction));
        let fits =
            |it: &Reaction| usize::from(source) < it.sources.len() && it.target.is_per_member() == owner.node.is_some();
        if declared.is_some_and(fits) {
            let signal = match &held.value {
                HeldValue::Nothing => Signal::Nothing,
                HeldValue::Data(value) => Signal::Data(&**value),
                HeldValue::Var(value) => Signal::Var(value),
            };
            let firing = Firing::new(TriggerId { system, reaction, source }, owner.node, signal);
            self.fire(Firing { waited_at: Some(stage), ..firing }, Occasion::SETTLING);
        }
    }

    /// Whether a system runs, and the node, if one is given, is a living member of its group.
    #[inline]
    pub fn is_listening(&self, system: TypeIndex, member: Option<Actor>) -> bool {
        self.records.state.systems.get(&system).is_some_and(|system| {
            let present = |node: Actor| system.has_member(node.slot) && self.read().is_alive(node);
            system.on && system.started && member.is_none_or(present)
        })
    }

    fn fire(&mut self, firing: Firing, occasion: Occasion) {
        let kind = self.hook_table.systems.trigger(firing.trigger_id).0.kind;
        if self.is_listening(kind, firing.member) {
            self.with_system(kind, |this, system| {
                this.apply_operators(firing, &mut |this, value| {
                    this.run_reaction(firing.trigger_id, system, firing.member, value, occasion)
                });
            });
        }
    }

    /// Passes a signal through its operators, and gives `then` the value that comes out, if one does.
    #[inline]
    pub fn apply_operators(&mut self, firing: Firing, then: Then<Self>) {
        let (system, reaction) = self.hook_table.systems.trigger(firing.trigger_id);
        let ops = &reaction.sources[usize::from(firing.trigger_id.source)].ops;
        if ops.is_empty() {
            return then(self, firing.signal.value());
        }
        self.set_site(system.kind, "trigger");
        self.guarded((firing.member, system.kind), |this| {
            this.apply_from(firing, ops, firing.signal.value(), then);
            Ok(())
        });
    }

    fn apply_from(&mut self, mut firing: Firing, ops: &[Op], value: &dyn Any, then: Then<Self>) {
        match ops.split_first() {
            None => then(self, value),
            Some((Op::Convert(convert), rest)) => {
                convert(value, &mut |value| self.apply_from(firing, rest, value, then))
            }
            Some((&Op::Delay { stage, wait, debounce }, rest)) => {
                if firing.waited_at.is_some() {
                    firing.waited_at.take_if(|waited| *waited == stage);
                } else if !self.delay(firing, stage, wait, debounce) {
                    return;
                }
                self.apply_from(firing, rest, value, then);
            }
        }
    }

    /// Sets the timer of a throttle or a debounce, and says whether the value may go on now.
    fn delay(&mut self, firing: Firing, stage: u16, wait: Wait, debounce: bool) -> bool {
        let owner = Owner { node: firing.member, kind: self.hook_table.systems.trigger(firing.trigger_id).0.kind };
        let (delay, state) = (Delay { reaction: firing.trigger_id.reaction, stage }, &self.records.state);
        let running = state.timers.of(owner.node, &state.nodes).find(|(_, timer)| {
            timer.owner == owner && matches!(timer.action, TimerAction::Delay(other, _) if other == delay)
        });
        // One that is due in this very tick has done its waiting, and is left to go off.
        match running.filter(|(_, timer)| timer.left(&state.clock) > Time::ZERO) {
            Some(_) if !debounce => return false,
            Some((timer, _)) => _ = self.cx().cancel(timer),
            None => {}
        }
        let held = debounce.then(|| Box::new(Held { source: firing.trigger_id.source, value: firing.signal.hold() }));
        self.cx().start_timer(owner, TimerAction::Delay(delay, held), wait, false);
        !debounce
    }

    /// Calls what a trigger has set off.
    #[inline]
    pub fn run_reaction(
        &mut self,
        trigger_id: TriggerId,
        system: &mut dyn AnyData,
        member: Option<Actor>,
        value: &dyn Any,
        occasion: Occasion,
    ) {
        let (built, reaction) = self.hook_table.systems.trigger(trigger_id);
        let site = |hook, event| Site { kind: built.kind, hook, event };
        let subjects = Subjects { nodes: member.as_slice(), values: value, ticks: occasion.ticks };
        match &reaction.target {
            Target::World(job) => {
                let site = match reaction.sources[usize::from(trigger_id.source)].cause {
                    Cause::Tick { phase, .. } => site(phase.hook().name(), TypeIndex::NONE),
                    Cause::Event(event) => site("on", self.catalog.types.kind_of(event.id)),
                    Cause::Changed(..) | Cause::Var(_) => site("react", TypeIndex::NONE),
                };
                self.run_for_system(site, None, occasion.ticks, |cx| job(system, value, cx));
            }
            Target::Group(pass) => self.run_group(built, system, pass, occasion),
            Target::Actor(batch) => {
                self.run_batch(built.kind, "actor", system, batch, Subjects { values: &(), ..subjects })
            }
            Target::Data(batch) => self.run_batch(built.kind, "data", system, batch, subjects),
        }
    }
}
