use std::collections::BTreeSet;

use callboard_core::{Actor, DescribeSystem, FrameCx, Inspect, LookupError, Missing, Result, System};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{
    Argument, AssetWarnings, Draw, DrawList, Fonts, Language, LanguageName, Playlist, Pointer, Pose, SharedStr,
    TextMetrics, Transform, Translations, Viewport, camera::ActiveCamera, math, text::Typesetter,
};

/// After more ticks than this out of sight, nothing is known of how a node was last moving.
const LONGEST_GAP: u64 = 16;
/// In this many seconds, half of the distance by which a rollback has moved a node is shown.
const CORRECTION_HALF_LIFE: f32 = 0.05;
/// What is left of a correction is dropped once it is this small.
const UNSEEN: f32 = 1e-4;

/// What a render hook can do in two dimensions.
pub trait Render2d: crate::Sealed {
    /// Adds an item to this frame's [`DrawList`].
    fn draw(&mut self, item: Draw);

    /// The window, and the active camera's view through it.
    fn viewport(&mut self) -> Viewport;

    /// The mouse or finger.
    fn pointer(&mut self) -> Pointer;

    /// Where to draw a node in this frame: between where it was at the last two ticks, gliding to where a rollback has
    /// put it. It fails if the node is gone.
    fn drawn_pose(&mut self, node: Actor) -> Result<Pose, LookupError>;

    /// How much room a text item will take, in its font and with its wrapping. Any other item takes none.
    fn measure(&mut self, text: &Draw) -> TextMetrics;

    /// A message in the player's [`Language`], or else in the game's fallback language, or else its id. What is missing
    /// is reported once. An attribute's id is `message.attribute`.
    fn translate(&mut self, id: &str, arguments: &[(&str, Argument)]) -> String;

    /// A message in the language that is shown, if that has it. It is for text that has built-in words to fall back on,
    /// and reports no missing message.
    fn try_translate(&mut self, id: &str, arguments: &[(&str, Argument)]) -> Option<String>;

    /// The languages that the game has, each with its own name.
    fn languages(&mut self) -> Vec<LanguageName>;

    /// The tag of the one of those that is shown. It is `None` in a game that has no translations.
    fn language(&mut self) -> Option<SharedStr>;
}

impl Render2d for FrameCx<'_> {
    fn draw(&mut self, item: Draw) {
        self.local::<DrawList>().push(item);
    }

    fn viewport(&mut self) -> Viewport {
        *self.local()
    }

    fn pointer(&mut self) -> Pointer {
        *self.local()
    }

    fn drawn_pose(&mut self, node: Actor) -> Result<Pose, LookupError> {
        let (clock, fade) = (self.clock(), self.dt() / CORRECTION_HALF_LIFE);
        let (mut below, mut next) = (Pose::IDENTITY, Some(node));
        // Each local pose is blended by itself, so that a child keeps to its parent even in the tick that it appears.
        while let Some(node) = next {
            next = self.parent(node);
            let transform = match self.of::<Transform>(node) {
                Ok(&transform) => transform,
                Err(error) if error.why() == Missing::NoController => continue,
                Err(error) => return Err(error),
            };
            let ((tick, alpha), uncorrected) = (self.moment_of(node), self.uncorrected::<Transform>(node));
            let Some(trail) = self.view_of::<Option<Trail>>(node) else { continue };
            // A pose is asked for many times in a frame, but is corrected once.
            if let Some(trail) = trail.as_mut().filter(|trail| trail.clock != clock) {
                trail.fade(fade);
                if let Some(uncorrected) = uncorrected {
                    trail.correct(uncorrected, &transform);
                }
            }
            let trail = trail.insert(Trail::after(*trail, (tick, clock), &transform, next));
            below = trail.error.added_to(trail.previous.lerp(&trail.current, alpha), 1.0).of_child(&below);
        }
        Ok(below)
    }

    fn measure(&mut self, text: &Draw) -> TextMetrics {
        self.local::<DrawList>().measure(text)
    }

    fn translate(&mut self, id: &str, arguments: &[(&str, Argument)]) -> String {
        translate(self, id, arguments, true).unwrap_or_else(|| id.into())
    }

    fn try_translate(&mut self, id: &str, arguments: &[(&str, Argument)]) -> Option<String> {
        translate(self, id, arguments, false)
    }

    fn languages(&mut self) -> Vec<LanguageName> {
        self.service::<Translations>().map(|translations| translations.languages().collect()).unwrap_or_default()
    }

    fn language(&mut self) -> Option<SharedStr> {
        let chosen = self.local::<Language>().clone();
        self.service::<Translations>().ok()?.shown_for(&chosen).map(SharedStr::new)
    }
}

fn translate(cx: &mut FrameCx, id: &str, arguments: &[(&str, Argument)], is_needed: bool) -> Option<String> {
    let language = cx.local::<Language>().clone();
    let (translations, warnings) =
        (cx.service::<Translations>().ok()?.clone(), cx.service::<AssetWarnings>().ok()?.clone());
    let translated = translations.translate(&language, id, arguments, is_needed);
    for problem in translated.problems {
        warnings.warn(problem);
    }
    // Finding the nearest id is too slow to repeat in every frame.
    if is_needed && translated.text.is_none() && cx.local::<MissingMessages>().is_new(id) {
        warnings.warn(translations.missing(id));
    }
    translated.text
}

#[derive(Default)]
struct MissingMessages(BTreeSet<String>);

impl MissingMessages {
    fn is_new(&mut self, id: &str) -> bool {
        self.0.len() <= AssetWarnings::MOST && !self.0.contains(id) && self.0.insert(id.into())
    }
}

/// The view from which a node is interpolated. Being a view, it costs the simulation and its snapshots nothing.
#[derive(Clone, Copy)]
struct Trail {
    tick: u64,
    previous: Pose,
    current: Pose,
    /// Its parent and its count of teleports. Two poses are not blended if these differ.
    continuity: (Option<Actor>, u8),
    /// The render clock of the frame that last drew it.
    clock: f64,
    /// How far from its true pose it is still drawn, after rollbacks.
    error: Offset,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Offset {
    position: Vec2,
    rotation: f32,
}

impl Offset {
    fn added_to(self, pose: Pose, times: f32) -> Pose {
        Pose {
            position: pose.position + self.position * times,
            rotation: pose.rotation + self.rotation * times,
            ..pose
        }
    }
}

impl Trail {
    fn fade(&mut self, half_lives: f32) {
        if self.error != Offset::default() {
            let Offset { position, rotation } = self.error;
            let kept = math::pow(0.5, half_lives);
            let visible = position.abs().max_element() > UNSEEN || rotation.abs() > UNSEEN;
            self.error = if visible {
                Offset { position: position * kept, rotation: rotation * kept }
            } else {
                Offset::default()
            };
        }
    }

    /// Moves the trail onto the corrected path, and keeps the difference as an error, so that nothing jumps.
    fn correct(&mut self, wrong: &Transform, right: &Transform) {
        let (position, rotation) = (wrong.position - right.position, math::wrap_angle(wrong.rotation - right.rotation));
        if wrong.teleports == right.teleports && position.is_finite() && rotation.is_finite() {
            let miss = Offset { position, rotation };
            (self.previous, self.current) = (miss.added_to(self.previous, -1.0), miss.added_to(self.current, -1.0));
            self.error = Offset { position: self.error.position + position, rotation: self.error.rotation + rotation };
        }
    }

    fn after(earlier: Option<Self>, (tick, clock): (u64, f64), transform: &Transform, parent: Option<Actor>) -> Self {
        let (current, continuity) = (transform.pose(), (parent, transform.teleports));
        let earlier = earlier.filter(|earlier| earlier.continuity == continuity);
        let previous = match earlier.and_then(|earlier| Some((earlier, tick.checked_sub(earlier.tick)?))) {
            Some((earlier, 0)) if earlier.current == current => earlier.previous,
            // An edit or a rollback has changed this tick. The motion into it is taken to be the same.
            Some((earlier, 0)) => {
                Pose { position: current.position + (earlier.previous.position - earlier.current.position), ..current }
            }
            // Where a frame ran several ticks, the motion is taken to be spread evenly over them.
            Some((earlier, ticks @ 1..=LONGEST_GAP)) => earlier.current.lerp(&current, 1.0 - 1.0 / ticks as f32),
            _ => current,
        };
        let recent = earlier.filter(|earlier| tick.abs_diff(earlier.tick) <= LONGEST_GAP);
        Self {
            tick,
            previous,
            current,
            continuity,
            clock,
            error: recent.map(|earlier| earlier.error).unwrap_or_default(),
        }
    }
}

/// The frames that this host has drawn, by which a view can tell that it has missed some.
#[derive(Clone, Copy, Default)]
pub(crate) struct Frames {
    /// Counts them.
    pub number: u64,
    tick: u64,
    /// The tick of the frame before this one, and that of the first if this is not it.
    pub last_tick: u64,
    pub first_tick: Option<u64>,
}

/// The system that starts each frame afresh.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BeginFrame;

impl System for BeginFrame {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.order(i32::MIN).render(Self::render);
    }
}

impl BeginFrame {
    fn render(&self, cx: &mut FrameCx) -> Result {
        cx.local::<DrawList>().begin_frame();
        choose_fonts(cx)?;
        cx.local::<Playlist>().begin_frame();
        *cx.local() = ActiveCamera::default();
        let Frames { number, tick: last_tick, first_tick, .. } = *cx.local();
        let first_tick = first_tick.or((number > 0).then_some(last_tick));
        *cx.local() = Frames { number: number + 1, tick: cx.tick(), last_tick, first_tick };
        Ok(())
    }
}

/// Text is set anew when the player has chosen another language, or a font has been reloaded.
fn choose_fonts(cx: &mut FrameCx) -> Result {
    let language = cx.language().or_else(|| cx.local::<Language>().tag().map(SharedStr::new)).unwrap_or_default();
    let (fonts, warnings) = (cx.service::<Fonts>()?.clone(), AssetWarnings::clone(cx.service()?));
    let mut typesetter = cx.local::<DrawList>().typesetter();
    if !typesetter.is_for(&fonts, &language) {
        *typesetter = Typesetter::new(fonts, language, warnings);
    }
    Ok(())
}

/// The system that lists the tiles in sight, once the hooks have settled on a view.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CullTiles;

impl System for CullTiles {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.order(i32::MAX).after_render(Self::run);
    }
}

impl CullTiles {
    fn run(&self, cx: &mut FrameCx) -> Result {
        let viewport = cx.viewport();
        cx.local::<DrawList>().cull_for(&viewport);
        Ok(())
    }
}
