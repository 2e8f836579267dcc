//! The sounds that are state.

use callboard_core::{
    Actor, Controller, Describe, DescribeSystem, FieldHint, FrameCx, Inspect, Player, Result, Stage, System,
};
use serde::{Deserialize, Serialize};

use super::playlist::Held;
use crate::{Playlist, Render2d, SharedStr, Sound, Sounds, Volumes, shared_screen::is_for_this_host};

/// Plays a sound for as long as its node lives and it is enabled: an engine, a fire, a charging beam.
///
/// Gameplay changes the sound by writing to the fields. It waits while the game is paused, unless its node runs then.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SoundSource {
    /// Its name in [`Sounds`]; empty for silence.
    pub sound: SharedStr,
    /// What its samples are multiplied by.
    pub volume: f32,
    /// Above 1 it is faster and higher.
    pub speed: f32,
    /// Its group in [`Volumes`].
    pub group: SharedStr,
    /// Whether it repeats, as it does unless set.
    pub looping: bool,
    /// Whether it comes from its node's position, as it does unless set.
    pub positional: bool,
    /// The seconds over which it comes in and goes out.
    pub fade: f32,
}

impl Default for SoundSource {
    fn default() -> Self {
        Self::new("")
    }
}

impl SoundSource {
    /// A loop at its node.
    pub fn new(sound: impl Into<SharedStr>) -> Self {
        let (sound, group) = (sound.into(), Volumes::EFFECTS.into());
        Self { sound, volume: 1.0, speed: 1.0, group, looping: true, positional: true, fade: 0.0 }
    }

    /// The same, louder or softer.
    #[must_use]
    pub fn volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// The same, played once.
    #[must_use]
    pub fn once(self) -> Self {
        Self { looping: false, ..self }
    }
}

impl Controller for SoundSource {
    fn describe(this: &mut Describe<Self>) {
        this.hint("sound", FieldHint::Sound);
        this.check(|source, content| _ = content.field("sound", Sounds::check_name(content.service(), &source.sound)));
    }
}

/// Asks for a track while its node lives and it is enabled. When another track is chosen, the two cross-fade.
///
/// Put one in each level. Being state, it is right after a load or a rollback. A track plays on unbroken when the next
/// level asks for the same one, and through the game's pause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Music {
    /// Its name in [`Sounds`]; empty for silence.
    pub track: SharedStr,
    /// What its samples are multiplied by.
    pub volume: f32,
    /// Of several, the one with the highest is played.
    pub priority: i32,
    /// The seconds over which it comes in and the track before it goes out; 1 unless set.
    pub fade: f32,
    /// Whether it repeats, as it does unless set.
    pub looping: bool,
    /// The second of the file that it goes back to. What comes before that is its introduction.
    pub loop_start: f32,
    /// If set, only this player's host plays it.
    pub player: Option<Player>,
}

impl Default for Music {
    fn default() -> Self {
        Self::new("")
    }
}

impl Music {
    /// A track that repeats from its start.
    pub fn new(track: impl Into<SharedStr>) -> Self {
        Self { track: track.into(), volume: 1.0, priority: 0, fade: 1.0, looping: true, loop_start: 0.0, player: None }
    }

    /// The same, with a priority over other music.
    #[must_use]
    pub fn priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// The same, with another length of cross-fade.
    #[must_use]
    pub fn fade(self, seconds: f32) -> Self {
        Self { fade: seconds, ..self }
    }

    #[cfg(feature = "mixer")]
    pub(super) fn held(&self) -> Held {
        let sound = Sound::new(&self.track).volume(self.volume).group(Volumes::MUSIC);
        let loop_start = self.looping.then_some(self.loop_start);
        Held { sound, owner: None, loop_start, fade: self.fade, is_paused: false, is_music: true }
    }
}

impl Controller for Music {
    fn describe(this: &mut Describe<Self>) {
        this.hint("track", FieldHint::Sound);
        this.check(|music, content| _ = content.field("track", Sounds::check_name(content.service(), &music.track)));
    }
}

/// The system that lists what is to be heard. These are not render hooks, since what a host has culled is still heard.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ListSounds;

impl System for ListSounds {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.order(i32::MIN + 1).render(Self::effects).render(Self::sources).render(Self::music);
    }
}

impl ListSounds {
    fn effects(&self, cx: &mut FrameCx) -> Result {
        for sound in cx.cancelled_effects::<Sound>() {
            if is_for_this_host(sound.player, cx) {
                cx.local::<Playlist>().cancel(sound.clone());
            }
        }
        for sound in cx.effects::<Sound>() {
            if is_for_this_host(sound.player, cx) {
                cx.local::<Playlist>().push(sound.clone());
            }
        }
        Ok(())
    }

    fn sources(&self, cx: &mut FrameCx) -> Result {
        for node in cx.actors::<SoundSource>() {
            let source = cx.of::<SoundSource>(node)?;
            if source.sound.is_empty() || !is_on::<SoundSource>(cx, node) {
                continue;
            }
            let mut sound = Sound::new(&source.sound).volume(source.volume).speed(source.speed).group(&source.group);
            if source.positional {
                sound.at = Some(cx.drawn_pose(node)?.position);
            }
            let is_paused = cx.is_paused() && !cx.runs_while_paused(node);
            let (owner, loop_start, fade) = (Some(node), source.looping.then_some(0.0), source.fade);
            cx.local::<Playlist>().held.push(Held { sound, owner, loop_start, fade, is_paused, is_music: false });
        }
        Ok(())
    }

    fn music(&self, cx: &mut FrameCx) -> Result {
        let mut chosen: Option<(Actor, &Music)> = None;
        for node in cx.actors::<Music>() {
            let music = cx.of::<Music>(node)?;
            // The handle settles a tie, so that the choice does not change when rows move.
            let is_better = chosen.is_none_or(|(other, best)| (best.priority, other) < (music.priority, node));
            if is_better && is_on::<Music>(cx, node) && is_for_this_host(music.player, cx) {
                chosen = Some((node, music));
            }
        }
        if let Some((_, music)) = chosen {
            cx.local::<Playlist>().offer_music(music);
        }
        Ok(())
    }
}

fn is_on<T: Controller>(cx: &FrameCx, node: Actor) -> bool {
    cx.stage(node) == Stage::Playing && cx.is_enabled::<T>(node)
}
