use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use callboard_core::{Inspect, World};
use glam::Vec2;

use super::{
    decode::Recording,
    playlist::Held,
    voice::{Voice, volume_of},
    voices::{FOLLOW, MOST_ALIKE, Voices},
};
use crate::{AssetWarnings, Playlist, SharedStr, Sound, Sounds, Space, Viewport, Volumes, math};

/// How much quieter the far ear hears a sound at the edge of the view.
const PAN: f32 = 0.75;

/// Plays what a world's frames ask for. It needs no window and no device, only the feature `mixer`.
///
/// Call [`update`](Self::update) after each frame, and have a device or a test pull samples from its
/// [`output`](Self::output). It outlasts worlds, so music plays on through a load.
pub struct Mixer {
    voices: Arc<Mutex<Voices>>,
    max_voices: usize,
    sounds: Option<Arc<Sounds>>,
    /// A sound that is missing or broken has been reported, and is `None`.
    recordings: BTreeMap<SharedStr, Option<Recording>>,
    warnings: AssetWarnings,
}

/// The end of a [`Mixer`] that gives samples. It can be sent to a device's thread.
#[derive(Clone)]
pub struct MixerOutput(Arc<Mutex<Voices>>);

impl MixerOutput {
    /// Overwrites `samples` with what comes next, as left and right from -1 to 1, at this many samples a second.
    pub fn render(&self, samples: &mut [[f32; 2]], rate: u32) {
        lock(&self.0).render(samples, rate.max(1));
    }
}

fn lock(voices: &Mutex<Voices>) -> MutexGuard<'_, Voices> {
    voices.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How one frame's player hears the world.
struct Listener {
    viewport: Viewport,
    volumes: Volumes,
}

impl Listener {
    /// What the left and the right of a sound are multiplied by, beside its own volume.
    fn sides(&self, sound: &Sound) -> [f32; 2] {
        let own = if *sound.group == *Volumes::MASTER { 1.0 } else { self.volumes.get(&sound.group) };
        let level = self.volumes.get(Volumes::MASTER) * own;
        let Some(position) = sound.at else { return [level; 2] };
        let area = self.viewport.area();
        let half = (area.size() / 2.0).max(Vec2::ONE);
        let from_middle = self.viewport.to_window(Space::World, position) - area.center();
        if !from_middle.is_finite() {
            return [0.0; 2];
        }
        let beyond = (from_middle.abs() - half).max(Vec2::ZERO).length() / (2.0 * half.x);
        let (level, pan) = (level * math::max(0.0, 1.0 - beyond), (from_middle.x / half.x).clamp(-1.0, 1.0) * PAN);
        [level * math::min(1.0, 1.0 - pan), level * math::min(1.0, 1.0 + pan)]
    }

    fn loudness(&self, sound: &Sound) -> f32 {
        let [left, right] = self.sides(sound);
        volume_of(sound.volume) * math::max(left, right)
    }
}

impl Mixer {
    /// A silent mixer, with 32 voices.
    pub fn new() -> Self {
        let (voices, warnings) = (Arc::new(Mutex::new(Voices::new())), AssetWarnings::default());
        Self { voices, max_voices: 32, sounds: None, recordings: BTreeMap::new(), warnings }
    }

    /// Sets how many sounds may play at once, from 4 to 256.
    ///
    /// The loudest loops take up to half of them, and music one. Past the cap, or with eight of one sound, the oldest that
    /// plays once through makes room.
    pub fn set_max_voices(&mut self, count: usize) {
        self.max_voices = count.clamp(4, 256);
    }

    /// Where its samples come out.
    pub fn output(&self) -> MixerOutput {
        MixerOutput(self.voices.clone())
    }

    /// The names of the sounds that are playing and not fading out, oldest first.
    pub fn playing(&self) -> Vec<SharedStr> {
        lock(&self.voices).playing().map(|voice| voice.sound.name.clone()).collect()
    }

    /// Ends every sound, as when an editor stops playing.
    pub fn stop(&mut self) {
        for voice in &mut lock(&self.voices).all {
            voice.stop(0.0);
        }
    }

    /// Takes the [`Playlist`] of the frame that has just been rendered, and follows its [`Volumes`] and its view.
    pub fn update(&mut self, world: &mut World) {
        self.follow_app(world);
        let listener = Listener { viewport: *world.local(), volumes: world.local::<Volumes>().clone() };
        let playlist = world.local::<Playlist>();
        let mut started = std::mem::take(&mut playlist.started);
        let held = self.choose_held(playlist, &listener);

        let mut voices = lock(&self.voices);
        for sound in playlist.cancelled.drain(..) {
            let moved = started.iter().position(|(other, handle)| other.name == sound.name && handle.is_none());
            voices.cancel(&sound, moved.map(|at| started.remove(at).0));
        }
        let (new_held, failures) = (voices.keep(held), std::mem::take(&mut voices.failures));
        // Files are opened and decoded while the device can still take samples.
        drop(voices);
        for (name, cause) in failures {
            self.warn(&name, &cause);
        }
        let mut new = Vec::new();
        for held in new_held {
            let sides = if held.is_paused { [0.0; 2] } else { listener.sides(&held.sound) };
            if let Some(mut voice) = self.voice(held.sound.clone(), held.loop_start, sides) {
                voice.held = Some(held);
                new.push(voice);
            }
        }
        // A sound that cannot be heard takes no voice, unless a handle could yet fade it in.
        started.retain(|(sound, handle)| sound.speed > 0.0 && (handle.is_some() || listener.loudness(sound) > 0.0));
        started.sort_by(|(a, _), (b, _)| listener.loudness(b).total_cmp(&listener.loudness(a)));
        let mut counts = BTreeMap::new();
        started.retain(|(sound, _)| {
            *counts.entry(sound.name.clone()).and_modify(|count| *count += 1).or_insert(1) <= MOST_ALIKE
        });
        // The loudest come last, and so are the last to lose their voices.
        for (sound, handle) in started.into_iter().take(self.max_voices).rev() {
            let sides = listener.sides(&sound);
            if let Some(mut voice) = self.voice(sound, None, sides) {
                voice.handle = handle;
                new.push(voice);
            }
        }

        let mut voices = lock(&self.voices);
        for voice in new {
            voices.add(voice, self.max_voices);
        }
        for (handle, change) in playlist.changes.drain(..) {
            voices.change(handle, change);
        }
        for voice in &mut voices.all {
            let is_paused = voice.held.as_ref().is_some_and(|held| held.is_paused);
            let sides = if is_paused { [0.0; 2] } else { listener.sides(&voice.sound) };
            for (ramp, level) in voice.sides.iter_mut().zip(sides) {
                ramp.go_to(level, FOLLOW);
            }
        }
    }

    /// The music, and the loudest of the other sounds that last.
    fn choose_held(&self, playlist: &Playlist, listener: &Listener) -> Vec<Held> {
        let mut ranked: Vec<_> = playlist.held.iter().map(|held| (listener.loudness(&held.sound), held)).collect();
        if ranked.len() > self.max_voices / 2 {
            // One that has a voice is favoured, so that two of about one loudness do not take turns.
            let voices = lock(&self.voices);
            let owners: Vec<_> = voices.playing().filter_map(|voice| voice.held.as_ref()?.owner).collect();
            drop(voices);
            let rank = |&(loudness, held): &(f32, &Held)| {
                if held.owner.is_some_and(|owner| owners.contains(&owner)) { 1.25 * loudness + 1e-6 } else { loudness }
            };
            ranked.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        }
        let loudest = ranked.into_iter().take(self.max_voices / 2).map(|(_, held)| held.clone());
        playlist.music().map(|music| music.held()).into_iter().chain(loudest).collect()
    }

    /// After a live reload, a sound whose file has changed is decoded again. If it lasts, it starts over.
    fn follow_app(&mut self, world: &World) {
        self.warnings = world.service::<AssetWarnings>().map_or(&self.warnings, |warnings| warnings).clone();
        let sounds = world.service::<Sounds>().ok();
        if sounds.map(Arc::as_ptr) == self.sounds.as_ref().map(Arc::as_ptr) {
            return;
        }
        let is_current =
            |name: &str, file| sounds.and_then(|sounds| sounds.0.get(name)).is_some_and(|now| now.is(&file));
        self.recordings
            .retain(|name, recording| recording.as_ref().is_some_and(|it| is_current(name, it.file.clone())));
        for voice in &mut lock(&self.voices).all {
            if !is_current(&voice.sound.name, voice.file.clone()) && voice.held.take().is_some() {
                voice.stop(0.0);
            }
        }
        self.sounds = sounds.cloned();
    }

    fn voice(&mut self, sound: Sound, loop_start: Option<f32>, sides: [f32; 2]) -> Option<Voice> {
        let name = sound.name.clone();
        if name.is_empty() {
            return None;
        }
        if !self.recordings.contains_key(&name) {
            if let Err(error) = Sounds::check_name(self.sounds.as_deref(), &name) {
                self.warnings.warn(error);
            }
            let file = self.sounds.as_ref().and_then(|sounds| sounds.0.get(&name));
            let recording = file.and_then(|file| Recording::new(file).map_err(|cause| self.warn(&name, &cause)).ok());
            self.recordings.insert(name.clone(), recording);
        }
        let voice = Voice::new(sound, self.recordings[&name].as_ref()?, loop_start, sides);
        voice.map_err(|cause| self.warn(&name, &cause)).ok()
    }

    fn warn(&self, name: &str, cause: &str) {
        self.warnings.warn(format_args!("the sound {name:?} cannot be played: {cause}"));
    }
}

impl Default for Mixer {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Mixer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Mixer").field("playing", &self.playing()).finish_non_exhaustive()
    }
}

impl fmt::Debug for MixerOutput {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("MixerOutput").finish_non_exhaustive()
    }
}
