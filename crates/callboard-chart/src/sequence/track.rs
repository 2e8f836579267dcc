//! How far a sequence has got, and how it goes on.

use callboard_core::{Message, Time};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

use super::{Amount, Amounts, Step, Tween};
use crate::{events, limits};

/// What the steps of a sequence act on.
pub(crate) trait SequenceHost {
    /// Whether the sequence is still wanted. An action may have stopped it, or destroyed its actor.
    fn is_wanted(&self) -> bool;
    fn tick(&self) -> u64;
    fn send(&mut self, event: &Message);
    fn effect(&mut self, effect: &Message);
    fn call(&mut self, action: &str) -> Result<(), String>;
    fn read(&mut self, target: &str) -> Result<Amounts, String>;
    fn write(&mut self, target: &str, numbers: &[Amount]) -> Result<(), String>;
}

/// What makes a sequence advance.
#[derive(Clone, Copy)]
pub(crate) enum Trigger<'a> {
    Start,
    Elapsed(Time),
    Event(&'a str),
}

/// A place in a list of steps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Track {
    step: usize,
    progress: Progress,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
enum Progress {
    #[default]
    Fresh,
    Listening,
    /// As with a timer, the tick in which a wait or a tween begins does not count towards it.
    Timed {
        begun: u64,
        elapsed: Time,
        #[serde(serialize_with = "write_amounts", deserialize_with = "read_amounts")]
        from: Amounts,
    },
    Repeating {
        rounds: u32,
        track: Box<Track>,
    },
    /// A branch that has ended is `None`.
    Branching(Vec<Option<Track>>),
}

fn write_amounts<S: Serializer>(amounts: &Amounts, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(amounts)
}

fn read_amounts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Amounts, D::Error> {
    Vec::deserialize(deserializer).map(Amounts::from_vec)
}

/// The buffers of loops and branches that have ended, for those to come. They are not state, and a clone has none.
#[derive(Default)]
pub(crate) struct BufferPool {
    loops: SmallVec<[Box<Track>; 2]>,
    branches: SmallVec<[Vec<Option<Track>>; 2]>,
}

impl Clone for BufferPool {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl BufferPool {
    /// Takes the buffers of a track, and leaves it at its beginning.
    pub fn recycle(&mut self, track: &mut Track) {
        match std::mem::take(track).progress {
            Progress::Repeating { mut track, .. } => {
                self.recycle(&mut track);
                self.loops.push(track);
            }
            Progress::Branching(mut tracks) => {
                for mut track in tracks.drain(..).flatten() {
                    self.recycle(&mut track);
                }
                self.branches.push(tracks);
            }
            _ => {}
        }
    }
}

/// The result of advancing a step. It is `Some` once the step is over, with the part of this tick's time that it did
/// not need.
type Advance = Result<Option<Time>, String>;

struct Stepper<'a, S> {
    host: &'a mut S,
    pool: &'a mut BufferPool,
    trigger: Trigger<'a>,
    rounds: u32,
}

impl Track {
    /// Goes as far as the trigger allows, and says whether that is the end.
    pub fn advance(
        &mut self,
        steps: &[Step],
        trigger: Trigger,
        host: &mut impl SequenceHost,
        pool: &mut BufferPool,
    ) -> Result<bool, String> {
        Ok(Stepper { host, pool, trigger, rounds: 0 }.track(self, steps, Time::ZERO)?.is_some())
    }

    /// Adds `by` to where each tween of a point ends, and to where those that are under way began.
    pub fn shift(&mut self, steps: &mut [Step], point: &str, by: [f32; 2]) {
        for (at, step) in steps.iter_mut().enumerate() {
            let progress = if at == self.step { &mut self.progress } else { &mut Progress::Fresh };
            match (step, progress) {
                (Step::Tween(tween), Progress::Timed { from, .. }) => tween.shift(from, point, by),
                (Step::Tween(tween), _) => tween.shift(&mut [], point, by),
                (Step::Repeat(_, steps), Progress::Repeating { track, .. }) => track.shift(steps, point, by),
                (Step::Repeat(_, steps), _) => Self::default().shift(steps, point, by),
                (Step::Together(branches) | Step::Race(branches), progress) => {
                    let tracks = if let Progress::Branching(tracks) = progress { &mut tracks[..] } else { &mut [] };
                    for (at, steps) in branches.iter_mut().enumerate() {
                        let track = tracks.get_mut(at).and_then(Option::as_mut);
                        track.unwrap_or(&mut Self::default()).shift(steps, point, by);
                    }
                }
                _ => {}
            }
        }
    }

    /// Whether time can move it on. If not, it is waiting for events alone.
    pub fn is_timed(&self) -> bool {
        match &self.progress {
            Progress::Listening => false,
            Progress::Fresh | Progress::Timed { .. } => true,
            Progress::Repeating { track, .. } => track.is_timed(),
            Progress::Branching(tracks) => tracks.iter().flatten().any(Self::is_timed),
        }
    }
}

impl<S: SequenceHost> Stepper<'_, S> {
    /// `spare` is the time that a step begun now starts with, so that a run of waits does not drift.
    fn track(&mut self, track: &mut Track, steps: &[Step], mut spare: Time) -> Advance {
        while let Some(step) = steps.get(track.step) {
            if !self.host.is_wanted() {
                return Ok(None);
            }
            let Some(left) = self.step(step, &mut track.progress, spare)? else { return Ok(None) };
            let next = track.step + 1;
            self.pool.recycle(track);
            (track.step, spare) = (next, left);
        }
        Ok(Some(spare))
    }

    fn step(&mut self, step: &Step, progress: &mut Progress, spare: Time) -> Advance {
        match step {
            Step::Send(event) => {
                self.host.send(event);
                Ok(Some(spare))
            }
            Step::Effect(effect) => {
                self.host.effect(effect);
                Ok(Some(spare))
            }
            Step::Call(action) => self.host.call(action).map(|()| Some(spare)),
            Step::Wait(time) => self.timed(*time, None, progress, spare),
            Step::Tween(tween) => self.timed(tween.over, Some(tween), progress, spare),
            Step::WaitFor(wanted) => Ok(match (std::mem::replace(progress, Progress::Listening), self.trigger) {
                (Progress::Listening, Trigger::Event(name)) if events::matches(wanted, name) => Some(Time::ZERO),
                _ => None,
            }),
            Step::Repeat(times, steps) => self.repeat(*times, steps, progress, spare),
            Step::Together(branches) => self.branch(branches, false, progress, spare),
            Step::Race(branches) => self.branch(branches, true, progress, spare),
        }
    }

    fn timed(&mut self, length: Time, tween: Option<&Tween>, progress: &mut Progress, spare: Time) -> Advance {
        let now = self.host.tick();
        match (&mut *progress, self.trigger) {
            (Progress::Timed { begun, elapsed, .. }, Trigger::Elapsed(time)) if *begun != now => *elapsed += time,
            (Progress::Timed { .. }, _) => return Ok(None),
            _ => {
                let from = tween.map(|tween| self.host.read(&tween.target)).transpose()?.unwrap_or_default();
                *progress = Progress::Timed { begun: now, elapsed: spare, from };
            }
        }
        let Progress::Timed { elapsed, from, .. } = progress else { return Ok(None) };
        let over = *elapsed >= length;
        if let Some(tween) = tween {
            let share = if over { 1.0 } else { elapsed.as_secs_f64() / length.as_secs_f64() };
            tween.apply(from, share, self.host)?;
        }
        Ok(over.then(|| *elapsed - length))
    }

    fn repeat(&mut self, times: Option<u32>, steps: &[Step], progress: &mut Progress, mut spare: Time) -> Advance {
        let (mut rounds, mut track) = match std::mem::take(progress) {
            Progress::Repeating { rounds, track } => (rounds, track),
            _ => (0, self.pool.loops.pop().unwrap_or_default()),
        };
        while times.is_none_or(|times| rounds < times) {
            let Some(left) = self.track(&mut track, steps, spare)? else {
                *progress = Progress::Repeating { rounds, track };
                return Ok(None);
            };
            self.rounds += 1;
            if self.rounds > limits::STEPS {
                return Err(format!(
                    "it repeated past the limit of {} rounds at once; give the loop a wait",
                    limits::STEPS
                ));
            }
            (rounds, *track, spare) = (rounds.saturating_add(1), Track::default(), left);
        }
        *progress = Progress::Repeating { rounds, track };
        Ok(Some(spare))
    }

    fn branch(&mut self, branches: &[Vec<Step>], race: bool, progress: &mut Progress, spare: Time) -> Advance {
        if !matches!(progress, Progress::Branching(tracks) if tracks.len() == branches.len()) {
            let mut tracks = self.pool.branches.pop().unwrap_or_default();
            tracks.resize(branches.len(), Some(Track::default()));
            *progress = Progress::Branching(tracks);
        }
        let Progress::Branching(tracks) = progress else { return Ok(None) };
        let mut least_left = None;
        for (slot, steps) in tracks.iter_mut().zip(branches) {
            let Some(track) = slot else { continue };
            let Some(left) = self.track(track, steps, spare)? else { continue };
            if race {
                return Ok(Some(left));
            }
            (*slot, least_left) = (None, Some(left.min(least_left.unwrap_or(left))));
        }
        Ok(tracks.iter().all(Option::is_none).then(|| least_left.unwrap_or(spare)))
    }
}
