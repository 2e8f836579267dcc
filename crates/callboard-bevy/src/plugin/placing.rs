//! Where each node is drawn in a frame. This runs inside the world's rendering, where a rollback can be seen.

use std::sync::Arc;

use callboard_core::{Actor, Controller, FrameCx, Inspect, Result};

use super::bevy_math::{Quat, Vec3, ops};
use super::bevy_transform::components::Transform;

/// A node that was not drawn for more ticks than this is not blended.
const LONGEST_GAP: u64 = 16;
/// In this many seconds, half of a correction is shown, as in two dimensions.
const HALF_LIFE: f32 = 0.05;
/// What is left of a correction is dropped below this, so that a node at rest stops changing.
const UNSEEN: f32 = 1e-4;

/// Where a node is, relative to its parent. A [`Transform`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    transform: Transform,
    teleports: u32,
}

impl Placement {
    /// With a number that the game changes whenever the node jumps. It is then not drawn at the places between.
    pub fn with_teleports(transform: Transform, teleports: u32) -> Self {
        Self { transform, teleports }
    }
}

impl From<Transform> for Placement {
    fn from(transform: Transform) -> Self {
        Self::with_teleports(transform, 0)
    }
}

/// Lists the nodes to mirror, with their places in the world.
pub(super) type Placer = Arc<dyn Fn(&mut FrameCx, &mut Vec<(Actor, Transform)>) -> Result + Send + Sync>;

#[cfg(feature = "2d")]
pub(super) fn in_2d() -> Placer {
    use callboard_2d::Render2d;
    Arc::new(|cx, placed| {
        for node in cx.actors::<callboard_2d::Transform>() {
            let pose = cx.drawn_pose(node)?;
            // Bevy's y points up.
            let transform = Transform::from_xyz(pose.position.x, -pose.position.y, 0.0)
                .with_rotation(Quat::from_rotation_z(-pose.rotation))
                .with_scale(Vec3::new(pose.scale.x, pose.scale.y, 1.0));
            placed.push((node, transform));
        }
        Ok(())
    })
}

pub(super) fn by<T: Controller>(place: impl Fn(&T) -> Placement + Send + Sync + 'static) -> Placer {
    Arc::new(move |cx, placed| {
        let kept = ops::powf(0.5, cx.dt() / HALF_LIFE);
        // Each node is blended relative to its parent, so that it keeps to it even in the tick that it appears.
        for node in cx.actors::<T>() {
            let (now, uncorrected) = (place(cx.of(node)?), cx.uncorrected(node).map(&place));
            let ((tick, alpha), parent) = (cx.moment_of(node), cx.parent(node));
            let Some(view) = cx.view_of::<Option<Trail>>(node) else { continue };
            let earlier = view.take().filter(|trail| trail.leads_to(tick, parent, now.teleports));
            let mut trail = earlier.unwrap_or_else(|| Trail::new(tick, parent, now));
            trail.fade(kept);
            if let Some(wrong) = uncorrected.filter(|wrong| earlier.is_some() && wrong.teleports == now.teleports) {
                trail.correct(&wrong.transform, &now.transform);
            }
            trail.advance(tick, now.transform, alpha);
            *view = Some(trail);
        }
        for node in cx.actors::<T>() {
            let (mut transform, mut next) = (Transform::IDENTITY, Some(node));
            while let Some(above) = next {
                next = cx.parent(above);
                if cx.has::<T>(above)
                    && let Some(Some(trail)) = cx.find_view::<Option<Trail>>(above)
                {
                    transform = trail.drawn.mul_transform(transform);
                }
            }
            placed.push((node, transform));
        }
        Ok(())
    })
}

/// A node's last motion. It is a view, so it costs the simulation and its snapshots nothing.
#[derive(Clone, Copy)]
struct Trail {
    tick: u64,
    parent: Option<Actor>,
    teleports: u32,
    /// At the tick before `tick`, and at `tick`.
    ends: [Transform; 2],
    /// How far from its true place it is still drawn, after rollbacks.
    shift: Vec3,
    turn: Quat,
    drawn: Transform,
}

impl Trail {
    fn new(tick: u64, parent: Option<Actor>, Placement { transform, teleports }: Placement) -> Self {
        Self {
            tick,
            parent,
            teleports,
            ends: [transform; 2],
            shift: Vec3::ZERO,
            turn: Quat::IDENTITY,
            drawn: transform,
        }
    }

    fn leads_to(&self, tick: u64, parent: Option<Actor>, teleports: u32) -> bool {
        (self.parent, self.teleports) == (parent, teleports)
            && (self.tick..=self.tick + LONGEST_GAP).contains(&tick)
            && self.drawn.is_finite()
    }

    fn fade(&mut self, kept: f32) {
        let visible = self.shift.length() > UNSEEN || self.turn.xyz().length() > UNSEEN;
        (self.shift, self.turn) = if visible {
            (self.shift * kept, Quat::IDENTITY.lerp(self.turn, kept))
        } else {
            (Vec3::ZERO, Quat::IDENTITY)
        };
    }

    /// Moves the trail onto the corrected path, and keeps the difference to fade, so that nothing jumps.
    fn correct(&mut self, wrong: &Transform, right: &Transform) {
        let (shift, turn) = (wrong.translation - right.translation, wrong.rotation * right.rotation.inverse());
        if wrong != right && shift.is_finite() && turn.is_finite() {
            for end in &mut self.ends {
                (end.translation, end.rotation) = (end.translation - shift, turn.inverse() * end.rotation);
            }
            (self.shift, self.turn) = (self.shift + shift, (self.turn * turn).normalize());
        }
    }

    fn advance(&mut self, tick: u64, now: Transform, alpha: f32) {
        let [before, last] = self.ends;
        let before = match tick - self.tick {
            0 if last == now => before,
            // An edit or a rollback has changed this tick. The motion into it is taken to be the same.
            0 => now.with_translation(now.translation + before.translation - last.translation),
            // Where a frame ran several ticks, the motion is taken to be spread evenly over them.
            ticks => blend(&last, &now, 1.0 - 1.0 / ticks as f32),
        };
        let Transform { translation, rotation, scale } = blend(&before, &now, alpha);
        (self.tick, self.ends) = (tick, [before, now]);
        self.drawn = Transform { translation: translation + self.shift, rotation: self.turn * rotation, scale };
    }
}

/// A change of mirroring happens at once, and what does not change stays exactly as it is.
fn blend(from: &Transform, to: &Transform, fraction: f32) -> Transform {
    let part = |from: Vec3, to: Vec3| to + (from - to) * (1.0 - fraction);
    Transform {
        translation: part(from.translation, to.translation),
        rotation: if from.rotation == to.rotation { to.rotation } else { from.rotation.slerp(to.rotation, fraction) },
        scale: Vec3::select((from.scale * to.scale).cmplt(Vec3::ZERO), to.scale, part(from.scale, to.scale)),
    }
}
