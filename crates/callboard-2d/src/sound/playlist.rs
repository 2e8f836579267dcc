use std::sync::atomic::{AtomicU64, Ordering};

use callboard_core::{Actor, Player};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Music, SharedStr, Volumes};

/// One playing of a sound. Gameplay raises it as an effect, `cx.effect(Sound::new("coin"))`, and it then plays once
/// however often a rollback runs that tick. A render hook adds it to the [`Playlist`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[must_use = "raise it as an effect, or push it to the playlist"]
pub struct Sound {
    /// Its name in [`Sounds`](crate::Sounds).
    pub name: SharedStr,
    /// What its samples are multiplied by. A host plays up to 4.
    pub volume: f32,
    /// Above 1 it is faster and higher. A host plays from 1/16 to 16.
    pub speed: f32,
    /// Its group in [`Volumes`].
    pub group: SharedStr,
    /// Where it is in the world. It is then panned, and fades out over one view's width beyond the edge of the view.
    pub at: Option<Vec2>,
    /// If set, only this player hears the effect.
    pub player: Option<Player>,
}

impl Default for Sound {
    fn default() -> Self {
        Self::new("")
    }
}

impl Sound {
    /// The sound as it is in its file.
    pub fn new(name: impl Into<SharedStr>) -> Self {
        Self { name: name.into(), volume: 1.0, speed: 1.0, group: Volumes::EFFECTS.into(), at: None, player: None }
    }

    /// The same, louder or softer.
    pub fn volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// The same, higher or lower.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// The same, in another group of [`Volumes`].
    pub fn group(self, group: impl Into<SharedStr>) -> Self {
        Self { group: group.into(), ..self }
    }

    /// The same, from a position in the world.
    pub fn at(self, position: Vec2) -> Self {
        Self { at: Some(position), ..self }
    }

    /// The same, for one player's host only.
    pub fn player(self, player: Player) -> Self {
        Self { player: Some(player), ..self }
    }
}

/// Names a sound that a render hook has started. It is not state. Once the sound has ended, the handle does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SoundHandle(u64);

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "mixer"), expect(dead_code, reason = "only the mixer reads it"))]
pub(super) enum Change {
    /// It fades out over these seconds.
    Stop(f32),
    Volume {
        to: f32,
        seconds: f32,
    },
    Speed(f32),
}

/// A sound that plays for as long as each frame lists it.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "mixer"), expect(dead_code, reason = "only the mixer reads it"))]
pub(super) struct Held {
    pub sound: Sound,
    /// The node that it ends with. Music has none, so that it plays on when another node asks for the same track.
    pub owner: Option<Actor>,
    /// If it repeats, the second of the file that it goes back to.
    pub loop_start: Option<f32>,
    /// The seconds over which it comes in and goes out.
    pub fade: f32,
    pub is_paused: bool,
    pub is_music: bool,
}

/// What this frame asks its host to play. It is a local, and is emptied before the render hooks run.
///
/// Push a sound for an effect, and it plays once however often a rollback runs that effect's tick.
#[derive(Clone, Debug, Default)]
pub struct Playlist {
    pub(super) started: Vec<(Sound, Option<SoundHandle>)>,
    pub(super) cancelled: Vec<Sound>,
    pub(super) changes: Vec<(SoundHandle, Change)>,
    pub(super) held: Vec<Held>,
    music: Option<Music>,
}

impl Playlist {
    /// Plays a sound once through.
    pub fn push(&mut self, sound: Sound) {
        self.started.push((sound, None));
    }

    /// Plays a sound once through, and gives a handle to change it by in this frame or a later one.
    pub fn start(&mut self, sound: Sound) -> SoundHandle {
        // The count is the process's, since a mixer outlasts the worlds that it plays.
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let handle = SoundHandle(NEXT.fetch_add(1, Ordering::Relaxed));
        self.started.push((sound, Some(handle)));
        handle
    }

    /// Fades a sound out over these seconds, and ends it.
    pub fn stop(&mut self, sound: SoundHandle, seconds: f32) {
        self.changes.push((sound, Change::Stop(seconds)));
    }

    /// Takes a sound to another volume over these seconds.
    pub fn fade(&mut self, sound: SoundHandle, volume: f32, seconds: f32) {
        self.changes.push((sound, Change::Volume { to: volume, seconds }));
    }

    /// Changes a sound's speed, and with it its pitch.
    pub fn set_speed(&mut self, sound: SoundHandle, speed: f32) {
        self.changes.push((sound, Change::Speed(speed)));
    }

    /// Takes back a sound that was pushed for an effect which a rollback has [cancelled](callboard_core::FrameCx::cancelled_effects).
    ///
    /// If this frame also pushes a sound of that name, the correction has only moved it, and it plays on.
    pub fn cancel(&mut self, sound: Sound) {
        self.cancelled.push(sound);
    }

    /// Loops a sound for as long as this is called in every frame. Its volume, speed and position may change meanwhile.
    pub fn keep_playing(&mut self, sound: Sound) {
        self.held.push(Held {
            sound,
            owner: None,
            loop_start: Some(0.0),
            fade: 0.0,
            is_paused: false,
            is_music: false,
        });
    }

    /// Offers music for this frame, as a [`Music`] controller does. A menu can call it with a high priority.
    pub fn offer_music(&mut self, music: &Music) {
        if self.music.as_ref().is_none_or(|chosen| chosen.priority <= music.priority) {
            self.music = Some(music.clone());
        }
    }

    /// The music that this frame has chosen so far.
    pub fn music(&self) -> Option<&Music> {
        self.music.as_ref()
    }

    /// The sounds other than music that play for as long as they are listed, and that are not paused.
    pub fn lasting(&self) -> impl Iterator<Item = &Sound> {
        self.held.iter().filter(|held| !held.is_paused).map(|held| &held.sound)
    }

    /// Takes out the sounds that begin in this frame and play once, in the order in which they were added.
    pub fn take(&mut self) -> impl ExactSizeIterator<Item = Sound> {
        self.started.drain(..).map(|(sound, _)| sound)
    }

    pub(crate) fn begin_frame(&mut self) {
        self.started.clear();
        self.cancelled.clear();
        self.changes.clear();
        self.held.clear();
        self.music = None;
    }
}
