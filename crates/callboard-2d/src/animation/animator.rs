use std::sync::Arc;

use callboard_core::{Actor, ContentCheck, Controller, Cx, Describe, Error, FieldHint, Inspect, Result, Time, secs};
use serde::{Deserialize, Serialize};

use super::sheet::{Clip, SpriteSheet, SpriteSheets};
use crate::{Draw, Rect, SharedStr, Sprite};

/// A tick passes at most this many frames, and drops the rest of its time.
const MOST_STEPS_IN_A_TICK: u32 = 1000;

/// Plays a named clip of the [`SpriteSheet`] that its node's [`Sprite`] has for its `image`.
///
/// It is state: it moves on in `simulate`, by its node's time, and is saved and rolled back. Its actor hears a
/// [`ClipEvent`] for each event of a frame that it enters, and [`ClipEnded`] at the end of a clip that does not repeat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Animator {
    /// The clip's name; empty for all of the sheet's frames. Another one starts from its first frame.
    pub clip: SharedStr,
    /// What its time is multiplied by, from 0 to 1,000.
    pub speed: f32,
    /// Whether it ends after one round, even if the clip would repeat.
    pub once: bool,
    /// It is `None` until the clip's first frame has been entered.
    progress: Option<Progress>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Progress {
    clip: SharedStr,
    /// How many steps came before this one. In a clip that repeats for ever, only those of this round count.
    step: u32,
    /// How long this step has lasted.
    time: Time,
    has_ended: bool,
}

/// An [`Animator`] has entered a frame that names an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClipEvent {
    /// The animator's node: the actor, or one of its parts.
    pub node: Actor,
    /// The clip.
    pub clip: SharedStr,
    /// The event's name.
    pub name: SharedStr,
}

/// An [`Animator`] has shown the last frame of a clip for its whole time, and now holds that frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClipEnded {
    /// The animator's node: the actor, or one of its parts.
    pub node: Actor,
    /// The clip.
    pub clip: SharedStr,
}

impl Default for Animator {
    fn default() -> Self {
        Self::new("")
    }
}

impl Animator {
    /// Its order in `simulate`: after the hooks that choose clips and after bodies, and before contacts are found.
    pub const ORDER: i32 = crate::Body::ORDER + 100;

    /// An animator that plays a clip from its start.
    pub fn new(clip: impl Into<SharedStr>) -> Self {
        Self { clip: clip.into(), speed: 1.0, once: false, progress: None }
    }

    /// Goes over to a clip, which repeats as its sheet says. If that is playing already, it plays on.
    pub fn play(&mut self, clip: impl Into<SharedStr>) {
        let clip = clip.into();
        if clip != self.clip || self.once {
            (self.clip, self.once, self.progress) = (clip, false, None);
        }
    }

    /// Plays one round of a clip from its start, even if that clip is playing.
    pub fn play_once(&mut self, clip: impl Into<SharedStr>) {
        (self.clip, self.once, self.progress) = (clip.into(), true, None);
    }

    /// Whether its clip has ended, and holds its last frame.
    pub fn has_ended(&self) -> bool {
        self.progress().is_some_and(|progress| progress.has_ended)
    }

    /// How many frames of the clip came before the present one. One that repeats for ever counts from 0 in each round.
    pub fn step(&self) -> u32 {
        self.progress().map_or(0, |progress| progress.step)
    }

    fn progress(&self) -> Option<&Progress> {
        self.progress.as_ref().filter(|progress| progress.clip == self.clip)
    }

    /// The number of the sheet's frame that it shows. A patch may have changed the clip's length since its last tick.
    pub(crate) fn frame_in(&self, sheet: &SpriteSheet) -> Result<u32> {
        let clip = sheet.clip(&self.clip).map_err(Error::msg)?;
        let step = match self.length_of(clip) {
            Some(length) if self.has_ended() || self.step() >= length => length - 1,
            _ => self.step(),
        };
        Ok(clip.steps[step as usize % clip.steps.len()].frame)
    }

    fn length_of(&self, clip: &Clip) -> Option<u32> {
        let round = clip.steps.len() as u32;
        if self.once { Some(clip.length.map_or(round, |length| length.min(round))) } else { clip.length }
    }

    fn send_events(&self, clip: &Clip, step: u32, cx: &mut Cx) {
        for name in &clip.steps[step as usize % clip.steps.len()].events {
            cx.send(cx.actor(), ClipEvent { node: cx.me(), clip: self.clip.clone(), name: name.clone() });
        }
    }

    fn check(&self, content: &mut ContentCheck) {
        // The sprite's own check reports a sheet that is missing.
        let sheet =
            content.sibling::<Sprite>().and_then(|sprite| SpriteSheets::get(content.service(), &sprite.image).ok());
        if let Some(sheet) = sheet {
            content.field("clip", sheet.clip(&self.clip));
        }
    }
}

impl Controller for Animator {
    fn describe(this: &mut Describe<Self>) {
        this.hint("clip", FieldHint::Clip).hint("progress", FieldHint::Internal);
        this.requires::<Sprite>().order(Self::ORDER).check(Self::check);
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let sheet = sheet_of(cx, cx.me())?.clone();
        let clip = sheet.clip(&self.clip).map_err(Error::msg)?;
        let Some(mut progress) = self.progress().cloned() else {
            self.progress = Some(Progress { clip: self.clip.clone(), step: 0, time: Time::ZERO, has_ended: false });
            self.send_events(clip, 0, cx);
            return Ok(());
        };
        if progress.has_ended {
            return Ok(());
        }
        let speed = f64::from(self.speed.clamp(0.0, 1000.0));
        progress.time += if speed == 1.0 { cx.delta() } else { secs(cx.delta().as_secs_f64() * speed) };
        let (round, length) = (clip.steps.len() as u32, self.length_of(clip));
        for passed in 0.. {
            let duration = clip.steps[(progress.step % round) as usize].duration;
            if progress.time < duration {
                break;
            }
            let next = progress.step.saturating_add(1);
            progress.has_ended = length.is_some_and(|length| next >= length);
            if progress.has_ended || passed == MOST_STEPS_IN_A_TICK {
                progress.time = Time::ZERO;
                break;
            }
            (progress.step, progress.time) =
                (if length.is_some() { next } else { next % round }, progress.time - duration);
            self.send_events(clip, progress.step, cx);
        }
        if progress.has_ended {
            cx.send(cx.actor(), ClipEnded { node: cx.me(), clip: self.clip.clone() });
        }
        self.progress = Some(progress);
        Ok(())
    }
}

pub(super) fn sheet_of(cx: &(impl Inspect + ?Sized), node: Actor) -> Result<&Arc<SpriteSheet>> {
    SpriteSheets::of(cx, &cx.of::<Sprite>(node)?.image).map_err(Error::msg)
}

/// What any hook or host can ask about a node that has an [`Animator`].
pub trait Animate: Inspect {
    /// The sheet that the node's sprite names.
    fn sprite_sheet(&self, node: Actor) -> Result<&SpriteSheet> {
        sheet_of(self, node).map(|sheet| &**sheet)
    }

    /// The number of the sheet's frame that the node shows.
    fn sprite_frame(&self, node: Actor) -> Result<u32> {
        self.of::<Animator>(node)?.frame_in(sheet_of(self, node)?)
    }

    /// A slice of that frame in the node's space, with the sprite's pivot, offset, size and flip. It is `None` in a
    /// frame where the slice is absent, and an error if the sheet has no such slice.
    fn sprite_slice(&self, node: Actor, name: &str) -> Result<Option<Rect>> {
        let (sprite, sheet, frame) = (self.of::<Sprite>(node)?, sheet_of(self, node)?, self.sprite_frame(node)?);
        sheet.check_slice(name).map_err(Error::msg)?;
        let size = sheet.frames[frame as usize].size;
        Ok(sheet.slice(name, frame).map(|slice| sprite.to_node(slice.bounds, size).translated(sprite.offset)))
    }

    /// The box of the frame that the node's sprite shows, in the node's own coordinates.
    #[doc(hidden)]
    fn sprite_box(&self, node: Actor) -> Result<Rect> {
        let (sprite, sheet, frame) = (self.of::<Sprite>(node)?, sheet_of(self, node)?, self.sprite_frame(node)?);
        let size = sheet.frames[frame as usize].size;
        Ok(sprite.to_node(Rect::new(0.0, 0.0, size.x, size.y), size).translated(sprite.offset))
    }

    /// The node's sprite as it now is, with its pivot at the origin, to draw again as a ghost, a shadow or a portrait.
    fn sprite_item(&self, node: Actor) -> Result<Draw> {
        let (sprite, sheet) = (self.of::<Sprite>(node)?, sheet_of(self, node)?);
        Ok(sprite.item_of_frame(sheet, self.sprite_frame(node)?))
    }
}

impl<T: Inspect + ?Sized> Animate for T {}
