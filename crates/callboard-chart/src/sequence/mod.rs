//! Sequences as data.

mod amount;
mod numbers;
mod track;
mod tween;

pub(crate) use amount::{Amount, Amounts};
pub(crate) use numbers::{Numbers, numbers_of};
pub(crate) use track::{BufferPool, SequenceHost, Track, Trigger};
pub(crate) use tween::Tween;

use std::{borrow::Cow, sync::Arc};

use callboard_core::tools::{NameKind, saved_name, saved_type_path};
use callboard_core::{Data, Message, Time};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{
    diagnostic::{Diagnostic, quoted},
    ease::Ease,
    limits,
};

/// "Do, wait, do" as data. Any hook can [`play`](crate::Play::play) one. Cloning it is cheap.
///
/// ```
/// # use callboard_chart::{Ease, Sequence, Signal};
/// # use callboard_core::secs;
/// let blink = Sequence::new().tween("glow", 1.0, secs(0.1), Ease::Linear).tween("glow", 0.0, secs(0.1), Ease::Linear);
/// let rise = Sequence::new().tween_by("Transform.position.y", -40.0, secs(0.6), Ease::BackOut);
/// let entrance = Sequence::new()
///     .wait_for("door.open")
///     .together([rise, Sequence::new().repeat(3, blink)])
///     .wait(secs(0.5))
///     .send(Signal::new("fight"));
/// ```
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
#[must_use]
pub struct Sequence(pub(crate) Arc<Vec<Step>>);

impl<'de> Deserialize<'de> for Sequence {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut steps = Vec::deserialize(deserializer)?;
        follow_renames(&mut steps);
        Ok(Self(Arc::new(steps)))
    }
}

/// While a save is read, takes the names in some steps to what this build calls them.
fn follow_renames(steps: &mut [Step]) {
    for step in steps {
        match step {
            Step::Call(action) => match saved_name(NameKind::Action, "", action) {
                Some(Cow::Borrowed(_)) => {}
                Some(Cow::Owned(renamed)) => *action = renamed,
                // A playing sequence knows its place by number, so a step that does nothing stands in.
                None => *step = Step::Repeat(Some(0), Vec::new()),
            },
            Step::WaitFor(path) | Step::Tween(Tween { target: path, .. }) => {
                *path = saved_type_path(std::mem::take(path))
            }
            Step::Repeat(_, body) => follow_renames(body),
            Step::Together(branches) | Step::Race(branches) => {
                for steps in branches {
                    follow_renames(steps);
                }
            }
            Step::Send(_) | Step::Effect(_) | Step::Wait(_) => {}
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Step {
    Send(Message),
    Effect(Message),
    Call(String),
    Wait(Time),
    WaitFor(String),
    Tween(Tween),
    /// Repeats its steps. With no count, it repeats for ever.
    Repeat(Option<u32>, Vec<Step>),
    Together(Vec<Vec<Step>>),
    Race(Vec<Vec<Step>>),
}

/// Whether any of these steps, at any depth, waits for an event.
pub(crate) fn waits_for(steps: &[Step], event: &str) -> bool {
    steps.iter().any(|step| match step {
        Step::WaitFor(descriptor) => crate::events::matches(descriptor, event),
        Step::Repeat(_, steps) => waits_for(steps, event),
        Step::Together(branches) | Step::Race(branches) => branches.iter().any(|steps| waits_for(steps, event)),
        _ => false,
    })
}

impl Sequence {
    /// A sequence with no steps.
    pub fn new() -> Self {
        Self::default()
    }

    fn step(mut self, step: Step) -> Self {
        Arc::make_mut(&mut self.0).push(step);
        self
    }

    fn into_steps(self) -> Vec<Step> {
        Arc::unwrap_or_clone(self.0)
    }

    /// Sends an event to the actor.
    pub fn send<E: Data>(self, event: E) -> Self {
        self.step(Step::Send(Message::new(event)))
    }

    /// Raises an effect, such as a sound.
    pub fn effect<E: Data>(self, effect: E) -> Self {
        self.step(Step::Effect(Message::new(effect)))
    }

    /// Runs an [action that the game registered](crate::AddCharts::chart_action).
    pub fn call(self, action: &str) -> Self {
        self.step(Step::Call(action.to_owned()))
    }

    /// Waits, in the actor's time. What is left of the tick goes to the next step, so a run of waits does not drift.
    pub fn wait(self, time: Time) -> Self {
        self.step(Step::Wait(time))
    }

    /// Waits until the actor hears a [`Signal`](crate::Signal) of this name, or an event registered under it. As in a
    /// chart, `hit` also matches `hit.head`.
    pub fn wait_for(self, event: &str) -> Self {
        self.step(Step::WaitFor(event.to_owned()))
    }

    /// Moves a value from what it is when the step begins to `to`.
    ///
    /// The target is a variable of the actor, such as `glow`, or a controller's registered name and a field, such as
    /// `Transform.position.x`. It holds a number, several (a vector), or a colour written as `#rrggbbaa`. Where
    /// an easing overshoots what the field's type can hold, the value stays at the edge of that range.
    pub fn tween(self, target: &str, to: impl Serialize, over: Time, ease: Ease) -> Self {
        self.step(Step::Tween(Tween::new(target, &to, over, ease)))
    }

    /// Like [`tween`](Self::tween), to the starting value plus `by`.
    pub fn tween_by(self, target: &str, by: impl Serialize, over: Time, ease: Ease) -> Self {
        self.step(Step::Tween(Tween { relative: true, ..Tween::new(target, &by, over, ease) }))
    }

    /// Runs `body` this many times.
    pub fn repeat(self, times: u32, body: Self) -> Self {
        self.step(Step::Repeat(Some(times), body.into_steps()))
    }

    /// Runs `body` again and again, until the sequence is stopped.
    pub fn forever(self, body: Self) -> Self {
        self.step(Step::Repeat(None, body.into_steps()))
    }

    /// Runs several side by side, and goes on when all have ended.
    pub fn together(self, branches: impl IntoIterator<Item = Self>) -> Self {
        self.step(Step::Together(branches.into_iter().map(Self::into_steps).collect()))
    }

    /// Runs several side by side, and goes on when one has ended, dropping the rest. That gives a wait a time-out.
    /// Of two that would end in the same tick, the first listed wins.
    pub fn race(self, branches: impl IntoIterator<Item = Self>) -> Self {
        self.step(Step::Race(branches.into_iter().map(Self::into_steps).collect()))
    }
}

/// What a sequence may name.
pub(crate) struct KnownNames<'a> {
    pub action: &'a dyn Fn(&str) -> Result<(), Diagnostic>,
    /// The app's controllers. Without them, a tween's target is checked when the tween begins.
    pub controllers: Option<&'a [&'a str]>,
}

/// Which of the controllers a tween's target starts with. Registered names may have dots of their own.
pub(crate) fn controller_of<'a>(target: &str, controllers: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let leads = |name: &&str| target.strip_prefix(*name).is_some_and(|rest| rest.starts_with('.'));
    controllers.filter(leads).max_by_key(|name| name.len())
}

impl Step {
    /// Checks this step, and those inside it.
    pub fn check(&self, depth: usize, known: &KnownNames) -> Result<(), Diagnostic> {
        let diagnostic = |message: String| Err(Diagnostic::new(None, "", message));
        let branches = match self {
            Self::Call(name) => return (known.action)(name),
            Self::WaitFor(event) if event.is_empty() || event.contains(char::is_whitespace) => {
                return diagnostic(format!("{} is not an event's name, which is one word", quoted(event)));
            }
            Self::Tween(tween) => return tween.check(known),
            Self::Race(branches) if branches.is_empty() => {
                return diagnostic("a race needs at least one branch".into());
            }
            Self::Repeat(None, body) if !body.iter().any(Self::waits) => {
                return diagnostic("this endless loop never waits; give it a wait or a tween".into());
            }
            Self::Repeat(_, body) => std::slice::from_ref(body),
            Self::Together(branches) | Self::Race(branches) => branches,
            _ => return Ok(()),
        };
        if depth == limits::SEQUENCE_NESTING {
            return diagnostic(format!("steps are nested past the limit of {} levels", limits::SEQUENCE_NESTING));
        }
        branches.iter().flatten().try_for_each(|step| step.check(depth + 1, known))
    }

    fn waits(&self) -> bool {
        match self {
            Self::Send(_) | Self::Effect(_) | Self::Call(_) => false,
            Self::Wait(_) | Self::WaitFor(_) | Self::Tween(_) => true,
            Self::Repeat(_, body) => body.iter().any(Self::waits),
            Self::Together(branches) | Self::Race(branches) => branches.iter().flatten().any(Self::waits),
        }
    }
}
