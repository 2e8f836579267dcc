//! Deciding which effects to play when ticks run more than once.

use crate::base::Checksum;
use crate::inspect::Inspect;
use crate::report::Effect;
use crate::world::World;
use std::collections::BTreeMap;

/// What a host should do about an effect.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Cue {
    /// The effect is new.
    Play(Effect),
    /// The effect was played, and a correction has undone it. Stop it if it still runs.
    Cancel(Effect),
}

/// Turns the effects of ticks that may run many times into [`Cue`]s that each come once.
///
/// Effects are the same when their tick, type and value are. One that each run of its tick raises is played once, as
/// is one that only a correction raises. One that a correction no longer raises is cancelled. A confirmed-only
/// effect waits until its tick is confirmed.
#[derive(Debug, Default)]
pub struct Cues {
    /// The effects of the ticks that may run again.
    unconfirmed: BTreeMap<u64, TickEffects>,
    /// The last tick that was confirmed.
    confirmed: Option<u64>,
    ready: Vec<Cue>,
}

/// The digest of an effect's type and value, and the effect.
type KeyedEffect = (u64, Effect);

#[derive(Debug, Default)]
struct TickEffects {
    /// The effects that the host has been told to play.
    played: Vec<KeyedEffect>,
    /// The effects that the tick's last run raised.
    raised: Vec<KeyedEffect>,
    /// Whether the tick has run since `played` and `raised` were last compared.
    changed: bool,
}

impl Cues {
    /// Starts with no tick confirmed.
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
                // The effect came from the start of the world or from an edit, which run only once.
                self.ready.push(Cue::Play(effect));
            }
        }
        if Some(tick) > self.confirmed && (!raised.is_empty() || self.unconfirmed.contains_key(&tick)) {
            let entry = self.unconfirmed.entry(tick).or_default();
            (entry.raised, entry.changed) = (raised, true);
        }
    }

    /// Declares that no tick up to this one will run differently again.
    pub fn confirm(&mut self, tick: u64) {
        self.confirmed = self.confirmed.max(Some(tick));
        while let Some(entry) = self.unconfirmed.first_entry().filter(|entry| *entry.key() <= tick) {
            entry.remove().reconcile(true, &mut self.ready);
        }
    }

    /// Takes the cues that are due, in the order of their ticks. Call it once per frame, after all of that frame's
    /// steps, so that an effect which one of them raised and another undid is never played.
    pub fn take(&mut self) -> impl ExactSizeIterator<Item = Cue> {
        for tick in self.unconfirmed.values_mut().filter(|tick| tick.changed) {
            tick.reconcile(false, &mut self.ready);
        }
        self.ready.drain(..)
    }
}

impl TickEffects {
    /// Cancels the effects that were played and are no longer raised, and then plays those that are new.
    fn reconcile(&mut self, confirmed: bool, cues: &mut Vec<Cue>) {
        // A tick may raise equal effects several times, so they are matched by count.
        let mut unmatched: BTreeMap<u64, usize> = BTreeMap::new();
        for (key, _) in &self.played {
            *unmatched.entry(*key).or_default() += 1;
        }
        let mut take_match = |key: &u64| match unmatched.get_mut(key) {
            Some(count) if *count > 0 => {
                *count -= 1;
                true
            }
            _ => false,
        };
        let due = self.raised.iter().filter(|(_, effect)| confirmed || !effect.confirmed_only);
        let new: Vec<_> = due.clone().filter(|(key, _)| !take_match(key)).collect();
        cues.extend(self.played.drain(..).filter(|(key, _)| take_match(key)).map(|(_, effect)| Cue::Cancel(effect)));
        cues.extend(new.into_iter().map(|(_, effect)| Cue::Play(effect.clone())));
        if !confirmed {
            self.played.extend(due.cloned());
        }
        self.changed = false;
    }
}
