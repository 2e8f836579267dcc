//! Deciding which effects to play when ticks run more than once.

use crate::base::Checksum;
use crate::inspect::Inspect;
use crate::records::Effect;
use crate::world::World;
use std::collections::BTreeMap;

/// What a host should do about an effect.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Cue {
    /// It is new.
    Play(Effect),
    /// It was played, and a correction has undone it. Stop it if it still runs.
    Cancel(Effect),
}

/// Turns the effects of ticks that may run many times into [`Cue`]s that each come once.
///
/// Effects are the same when their tick, type and value are. One that each run of its tick raises is played once, as
/// is one that only a correction raises. One that a correction no longer raises is cancelled. A confirmed-only
/// effect waits until its tick is confirmed.
#[derive(Debug, Default)]
pub struct Cues {
    /// The ticks that may run again.
    open: BTreeMap<u64, Tick>,
    confirmed: Option<u64>,
    ready: Vec<Cue>,
}

/// An effect, and the digest of its type and value.
type Keyed = (u64, Effect);

#[derive(Debug, Default)]
struct Tick {
    played: Vec<Keyed>,
    /// What its last run raised.
    raised: Vec<Keyed>,
    /// Whether it has run since the two were compared.
    stale: bool,
}

impl Cues {
    /// With no tick confirmed.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the effects of the tick that has just run, in place of those from any earlier run of it. Call it after
    /// each step, of whichever copy of the world. A tick that is confirmed already adds nothing.
    pub fn collect(&mut self, world: &mut World) {
        let (tick, app) = (world.tick(), world.app().clone());
        let mut raised = Vec::new();
        for effect in world.take_effects() {
            if effect.tick == tick {
                raised.push((app.with_types(|| Checksum::of(&effect.value)).to_bits(), effect));
            } else {
                // It came from the start of the world or from an edit, which run only once.
                self.ready.push(Cue::Play(effect));
            }
        }
        if Some(tick) > self.confirmed && (!raised.is_empty() || self.open.contains_key(&tick)) {
            let entry = self.open.entry(tick).or_default();
            (entry.raised, entry.stale) = (raised, true);
        }
    }

    /// No tick up to this one will run differently again.
    pub fn confirm(&mut self, tick: u64) {
        self.confirmed = self.confirmed.max(Some(tick));
        while let Some(entry) = self.open.first_entry().filter(|entry| *entry.key() <= tick) {
            entry.remove().settle(true, &mut self.ready);
        }
    }

    /// Takes what is due, by tick. Call it once per frame, after all of that frame's steps, so that an effect which
    /// came and went among them is never heard of.
    pub fn take(&mut self) -> impl ExactSizeIterator<Item = Cue> {
        self.open.values_mut().filter(|tick| tick.stale).for_each(|tick| tick.settle(false, &mut self.ready));
        self.ready.drain(..)
    }
}

impl Tick {
    fn settle(&mut self, confirmed: bool, cues: &mut Vec<Cue>) {
        let mut unmatched: BTreeMap<u64, usize> = BTreeMap::new();
        self.played.iter().for_each(|(key, _)| *unmatched.entry(*key).or_default() += 1);
        let mut consume = |key: &u64| unmatched.get_mut(key).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
        let due = || self.raised.iter().filter(|(_, effect)| confirmed || !effect.confirmed_only);
        let new: Vec<_> = due().filter(|(key, _)| !consume(key)).map(|(_, effect)| Cue::Play(effect.clone())).collect();
        cues.extend(self.played.drain(..).filter(|(key, _)| consume(key)).map(|(_, effect)| Cue::Cancel(effect)));
        cues.extend(new);
        self.played.extend(due().filter(|_| !confirmed).cloned());
        self.stale = false;
    }
}
