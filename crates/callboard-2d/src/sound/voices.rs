//! All that is playing, and the rules by which a frame's playlist changes it.

use super::{
    decode::Sample,
    playlist::{Change, Held},
    voice::{Ramp, Voice, volume_of},
};
use crate::{Sound, SoundHandle, math};

/// Voices are mixed in blocks of this many samples, across which their levels are straight lines.
const BLOCK: usize = 64;
/// After a peak, the limiter takes this many seconds to come back from silence to the full level.
const LIMITER_RELEASE: f32 = 0.5;
/// The seconds over which a cancelled sound goes out.
const CANCEL_FADE: f32 = 0.03;
/// The seconds over which a held sound follows a change of its volume, which is about one frame.
pub(super) const FOLLOW: f32 = 0.02;
/// The most voices that play one sound once through. More would only be louder.
pub(super) const MOST_ALIKE: usize = 8;

pub(super) struct Voices {
    /// Oldest first.
    pub all: Vec<Voice>,
    /// What the mix is multiplied by, to keep it from clipping.
    limiter: f32,
    /// The streams that have broken off since the last frame: the sound's name, and why.
    pub failures: Vec<(String, String)>,
}

impl Voices {
    pub fn new() -> Self {
        Self { all: Vec::new(), limiter: 1.0, failures: Vec::new() }
    }

    pub fn render(&mut self, output: &mut [Sample], rate: u32) {
        output.fill([0.0; 2]);
        let recovery = 1.0 / (LIMITER_RELEASE * rate as f32);
        for block in output.chunks_mut(BLOCK) {
            for voice in &mut self.all {
                let had_ended = voice.has_played_through();
                voice.mix_into(block, rate);
                if let Some(error) = voice.playback.error().filter(|_| !had_ended && voice.has_played_through()) {
                    self.failures.push((voice.sound.name.to_string(), error.into()));
                }
            }
            self.all.retain(|voice| !voice.is_over());
            for sample in block {
                let peak = math::max(sample[0].abs(), sample[1].abs());
                self.limiter = math::min(self.limiter + recovery, 1.0 / math::max(1.0, peak));
                *sample = sample.map(|level| (level * self.limiter).clamp(-1.0, 1.0));
            }
        }
    }

    /// The voices that count towards the cap.
    pub fn playing(&self) -> impl Iterator<Item = &Voice> {
        self.all.iter().filter(|voice| !voice.is_stopping() && !voice.has_played_through())
    }

    /// Deals with a cancelled sound. `moved_to` is the one that has come in its place, which its voice then stands for.
    pub fn cancel(&mut self, sound: &Sound, moved_to: Option<Sound>) {
        let is_it = |voice: &&mut Voice| voice.held.is_none() && !voice.is_stopping() && voice.sound == *sound;
        match (self.all.iter_mut().rfind(is_it), moved_to) {
            (Some(voice), Some(sound)) => {
                voice.volume.go_to(volume_of(sound.volume), FOLLOW);
                voice.sound = sound;
            }
            (Some(voice), None) => voice.stop(CANCEL_FADE),
            (None, _) => {}
        }
    }

    pub fn change(&mut self, handle: SoundHandle, change: Change) {
        let Some(voice) = self.all.iter_mut().find(|voice| voice.handle == Some(handle)) else { return };
        match change {
            Change::Stop(seconds) => voice.stop(seconds),
            Change::Volume { to, seconds } => voice.volume.go_to(volume_of(to), seconds),
            Change::Speed(speed) => voice.sound.speed = speed,
        }
    }

    /// Gives each listed sound the voice that it had, and fades out the voices that are left. It returns the sounds that
    /// need a new one.
    pub fn keep(&mut self, listed: Vec<Held>) -> Vec<Held> {
        let music_fade = listed.iter().find(|held| held.is_music).map(|held| held.fade);
        let mut free: Vec<&mut Voice> = self.all.iter_mut().filter(|voice| voice.held.is_some()).collect();
        let mut left = listed;
        // A rollback or a load can give the same actor another handle, or leave it out for a frame. So a loop that has no
        // voice of its own takes up any that is left of its sound, even one that is fading out.
        for needs_same_owner in [true, false] {
            left.retain(|held| {
                let fits = |voice: &&mut Voice| {
                    let Some(was) = &voice.held else { return false };
                    let is_alike = (&was.sound.name, was.loop_start, was.is_music)
                        == (&held.sound.name, held.loop_start, held.is_music);
                    let is_own = was.owner == held.owner && !voice.is_stopping();
                    is_alike && if needs_same_owner { is_own } else { held.loop_start.is_some() }
                };
                let Some(voice) = free.iter().position(fits).map(|at| free.remove(at)) else { return true };
                voice.volume.go_to(volume_of(held.sound.volume), FOLLOW);
                voice.presence.go_to(1.0, held.fade);
                (voice.sound, voice.held) = (held.sound.clone(), Some(held.clone()));
                false
            });
        }
        for voice in free {
            if let Some(held) = &voice.held {
                voice.stop(music_fade.filter(|_| held.is_music).unwrap_or(held.fade));
            }
        }
        left
    }

    /// Adds a voice. At a cap, the oldest sound that plays once through makes room for it.
    pub fn add(&mut self, mut voice: Voice, cap: usize) {
        if let Some(held) = voice.held.as_ref().filter(|held| held.fade > 0.0) {
            voice.presence = Ramp::at(0.0);
            voice.presence.go_to(1.0, held.fade);
        }
        let is_once = |other: &Voice| other.held.is_none() && !other.is_stopping();
        let is_alike = |other: &Voice| is_once(other) && other.sound.name == voice.sound.name;
        if self.all.iter().filter(|other| is_alike(other)).count() >= MOST_ALIKE {
            self.stop_first(is_alike);
        } else if self.playing().count() >= cap && !self.stop_first(is_once) && voice.held.is_none() {
            return;
        }
        self.all.push(voice);
        // Voices that are fading out must not pile up, as they would with long fades or a device that has stalled.
        if self.all.iter().filter(|voice| voice.is_stopping()).count() > cap {
            let is_effect = |voice: &Voice| voice.held.as_ref().is_none_or(|held| !held.is_music);
            let oldest = self.all.iter().position(|voice| voice.is_stopping() && is_effect(voice));
            if let Some(oldest) = oldest.or_else(|| self.all.iter().position(Voice::is_stopping)) {
                self.all.remove(oldest);
            }
        }
    }

    fn stop_first(&mut self, fits: impl Fn(&Voice) -> bool) -> bool {
        self.all.iter_mut().find(|voice| fits(voice)).map(|voice| voice.stop(0.0)).is_some()
    }
}
