//! Putting a save's timers and life spans back.

use super::{Rebuild, Rebuilt, renamed_var};
use crate::actor::Owner;
use crate::base::wire::Flaw;
use crate::base::{Actor, Role, Stage, Time, holds};
use crate::save::schema;
use crate::system::{Delay, Held, HeldValue};
use crate::timer::{ClockKind, Countdown, Rate, Span, Timer, TimerAction, TimerEntry, Timers};

impl Rebuild<'_> {
    pub(super) fn timers(&mut self) -> Rebuilt {
        let saved = &self.save.world;
        let owned = saved.actors.iter().map(|details| (Some(details.handle), &details.timers));
        let lists: Vec<_> = owned.filter(|(_, timers)| !timers.is_empty()).chain([(None, &saved.timers)]).collect();
        let used = lists.iter().flat_map(|(_, timers)| *timers).map(|timer| timer.index);
        self.state.timers = Timers::vacant(used, &saved.free_timers, saved.timers_set)?;
        for (node, timers) in lists {
            for timer in timers.iter().rev() {
                holds((1..=saved.timers_set).contains(&timer.order), "a timer was counted", node)?;
                holds(timer.period != Some(Time::ZERO), "a timer's period takes time", node)?;
                let (handle, entry) = (Timer { serial: timer.order, index: timer.index }, self.timer(node, timer)?);
                self.state.timers.put_back(handle, entry, &mut self.state.nodes);
            }
        }
        for details in &saved.actors {
            let (node, Some(span)) = (details.handle, &details.life_span) else { continue };
            let begun = self.state.nodes[node].stage == Stage::Playing;
            holds(span.order <= saved.timers_set && begun == (span.order != 0), "a life span runs in play", node)?;
            let time = self.state.nodes.details(node).effective;
            let clock_kind = Rate::new(time, false, false).running_on().filter(|_| begun);
            let countdown = Countdown::from(span.due).moved_to(clock_kind, &self.state.clock);
            self.state.timers.put_span(node, Span { serial: span.order, countdown });
        }
        Ok(())
    }

    /// `None` if a type that it needs was removed.
    fn timer(&self, node: Option<Actor>, saved: &schema::Timer) -> Result<Option<TimerEntry>, Flaw> {
        let values = self.values;
        let action = match &saved.does {
            &schema::Alarm::Send(event) => values.get(event, Some(Role::Event))?.map(TimerAction::Send),
            &schema::Alarm::TimeOut { to, transition } => {
                values.kind(to, Some(Role::State))?.map(|into| TimerAction::TimeOut { into, nth: transition })
            }
            schema::Alarm::Delay { reaction, operator, debounced } => {
                let delay = Delay { reaction: *reaction, stage: *operator };
                match debounced {
                    None => Some(TimerAction::Delay(delay, None)),
                    Some((source, value)) => (self.debounced(value)?)
                        .map(|value| TimerAction::Delay(delay, Some(Box::new(Held { source: *source, value })))),
                }
            }
        };
        let owner = match saved.does {
            schema::Alarm::TimeOut { .. } => values.kind(saved.owner, Some(Role::Controller))?,
            _ => values.owner(saved.owner)?,
        };
        let Some((kind, action)) = owner.zip(action) else { return Ok(None) };
        let (owner, nodes) = (Owner { node, kind }, &self.state.nodes);
        let mut entry = TimerEntry::new(owner, action, saved.period, owner.rate(saved.unscaled, values.catalog, nodes));
        entry.paused = saved.paused;
        entry.countdown = saved.due.map(|due| Countdown::from(due).moved_to(entry.running_on(), &self.state.clock));
        Ok(Some(entry))
    }

    fn debounced(&self, saved: &schema::Debounced) -> Result<Option<HeldValue>, Flaw> {
        Ok(match saved {
            schema::Debounced::Nothing => Some(HeldValue::Nothing),
            &schema::Debounced::Value(value) => self.values.get(value, None)?.map(HeldValue::Data),
            schema::Debounced::Var(var) => Some(HeldValue::Var(var.as_deref().map(renamed_var))),
        })
    }
}

impl From<schema::Due> for Countdown {
    fn from(due: schema::Due) -> Self {
        let running = |due: Time, unscaled, while_paused| Self::Running(ClockKind { unscaled, while_paused }, due.0);
        match due {
            schema::Due::Time(due) => running(due, false, false),
            schema::Due::UnscaledTime(due) => running(due, true, false),
            schema::Due::TimeWithPauses(due) => running(due, false, true),
            schema::Due::UnscaledTimeWithPauses(due) => running(due, true, true),
            schema::Due::Held(left) => Self::Held(left),
        }
    }
}
