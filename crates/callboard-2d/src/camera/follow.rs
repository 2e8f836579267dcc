//! Where a following camera looks. Its settings are state, and how far it has got is a view.

use callboard_core::{Actor, Controller, Describe, FieldHint, Inspect, RenderCx, Result};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{
    Camera, Rect, Render2d, SharedStr, Space, Transform, Viewport, math, render::Frames,
    shared_screen::is_for_this_host, transform::pose_of,
};

/// Has its node's [`Camera`] follow actors smoothly, and keep inside the [`CameraRoom`] that they are in.
///
/// Only the picture moves: the node stays where it is, and gameplay cannot tell where the view is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CameraFollow {
    /// Whom it follows. While none of them is alive, the view stays where it was.
    pub target: CameraTarget,
    /// The size of a box within which the targets can move without moving the view.
    pub dead_zone: Vec2,
    /// For each axis, the seconds in which the view goes half of the way that is left; 0 keeps up exactly.
    pub smoothing: Vec2,
    /// With several targets, it zooms out to keep this much room around them.
    pub margin: Vec2,
    /// It zooms out no further than this.
    pub min_zoom: f32,
    /// The seconds in which it goes half of the way to another zoom, be it for the targets or the camera's own.
    pub zoom_smoothing: f32,
    /// Whether it shows only the inside of a room. The default is true.
    pub keeps_to_rooms: bool,
}

/// Whom a [`CameraFollow`] follows. Of several, it follows the middle of the box around them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CameraTarget {
    /// The camera's own node, which suits a camera on the hero.
    #[default]
    Node,
    /// These actors.
    Actors(Vec<Actor>),
    /// All that have this tag.
    Tagged(SharedStr),
    /// What the players at this machine possess. A spectator follows all players.
    LocalPlayer,
    /// What any player possesses.
    Players,
}

/// An area that a following camera does not look out of while its targets are in it. Of several, the smallest counts.
///
/// Each level from LDtk or Tiled has one. A room that is smaller than the view is shown in its middle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CameraRoom {
    /// Measured from its node's position, along the world's axes. With no [`Transform`] to place it, that is the origin.
    pub area: Rect,
}

impl CameraRoom {
    /// A room of this area.
    pub fn new(area: Rect) -> Self {
        Self { area }
    }
}

impl Controller for CameraRoom {
    fn describe(this: &mut Describe<Self>) {
        this.hint("area", FieldHint::Area);
    }
}

impl Default for CameraFollow {
    fn default() -> Self {
        Self::new(CameraTarget::Node)
    }
}

impl Controller for CameraFollow {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Camera>();
    }
}

/// The view of a following camera, as the last frame left it.
#[derive(Clone, Copy)]
struct Following {
    frame: u64,
    /// The middle of the targets.
    focus: Vec2,
    /// The middle of the dead zone.
    anchor: Vec2,
    center: Vec2,
    zoom: f32,
    room: Option<Actor>,
    /// Whether it is still on its way into that room. Once it is inside, it never looks out.
    is_entering: bool,
    /// The only target, and its count of teleports.
    sole_target: Option<(Actor, u8)>,
}

impl CameraFollow {
    /// It follows with a little smoothing, and no dead zone.
    pub fn new(target: CameraTarget) -> Self {
        let (smoothing, margin) = (Vec2::splat(0.08), Vec2::splat(48.0));
        Self {
            target,
            dead_zone: Vec2::ZERO,
            smoothing,
            margin,
            min_zoom: 0.5,
            zoom_smoothing: 0.15,
            keeps_to_rooms: true,
        }
    }

    /// The same, with a dead zone of this size.
    #[must_use]
    pub fn dead_zone(self, size: Vec2) -> Self {
        Self { dead_zone: size, ..self }
    }

    /// The same, with this half-life in seconds along both axes and for the zoom.
    #[must_use]
    pub fn smoothing(self, seconds: f32) -> Self {
        Self { smoothing: Vec2::splat(seconds), zoom_smoothing: seconds, ..self }
    }

    fn targets(&self, cx: &mut RenderCx) -> Vec<Actor> {
        let mut targets: Vec<_> = match (&self.target, cx.local_player()) {
            (CameraTarget::Node, _) => vec![cx.me()],
            (CameraTarget::Actors(actors), _) => actors.clone(),
            (CameraTarget::Tagged(tag), _) => cx.tagged(tag).collect(),
            (CameraTarget::LocalPlayer, Some(_)) => {
                let mut players: Vec<_> = cx.players().collect();
                players.retain(|&player| is_for_this_host(Some(player), cx));
                players.into_iter().flat_map(|player| cx.possessed(player)).collect()
            }
            (CameraTarget::LocalPlayer | CameraTarget::Players, _) => {
                cx.players().flat_map(|player| cx.possessed(player)).collect()
            }
        };
        targets.retain(|&target| cx.is_alive(target));
        targets
    }

    /// The middle and the zoom of this frame's view. `viewport` has the camera's size and fit, and a zoom of 1.
    pub(super) fn advance(&self, camera: &Camera, viewport: &Viewport, cx: &mut RenderCx) -> Result<(Vec2, f32)> {
        let (frame, dt, targets) = (cx.local::<Frames>().number, cx.dt(), self.targets(cx));
        let last = cx.view::<Option<Following>>().filter(|last| last.frame + 1 == frame);
        let mut around: Option<Rect> = None;
        for &target in &targets {
            let at = cx.drawn_pose(target)?.position;
            if at.is_finite() {
                around =
                    Some(around.map_or(Rect { min: at, max: at }, |around| around.union(&Rect { min: at, max: at })));
            }
        }
        let focus = match (around, last) {
            (Some(around), _) => around.center(),
            (None, Some(last)) => last.focus,
            (None, None) => cx.drawn_pose(cx.me())?.position,
        };
        let sight = viewport.visible(Space::World).size();
        let sole_target = if let [target] = targets[..] { Some((target, teleports(cx, target))) } else { None };
        // A cut is better than a long glide after a teleport, a load or a rewind.
        let last = last.filter(|last| match (last.sole_target, sole_target) {
            (Some((was, before)), Some((is, now))) if was == is => {
                before == now && (focus - last.focus).abs().cmplt(sight / last.zoom).all()
            }
            _ => true,
        });

        let mut zoom = camera.zoom;
        if let Some(around) = around.filter(|_| targets.len() > 1) {
            let fitting = (sight / (around.size() + 2.0 * self.margin + self.dead_zone)).min_element();
            zoom = math::min(zoom, math::max(self.min_zoom, fitting));
        }
        if let Some(last) = last.filter(|last| last.zoom > 0.0 && zoom > 0.0) {
            zoom *= math::pow(last.zoom / zoom, left_after(dt, self.zoom_smoothing));
        }

        let slack = (self.dead_zone / 2.0).max(Vec2::ZERO);
        let anchor = last.map_or(focus, |last| last.anchor.max(focus - slack).min(focus + slack));
        let room = self.room_at(focus, last.and_then(|last| last.room), cx);
        let inside = |center: Vec2| {
            let Some((_, area)) = room else { return center };
            let Rect { min, max } = area.grown(-sight / zoom / 2.0);
            Vec2::select(min.cmple(max), center.max(min).min(max), area.center())
        };
        let (room, mut center, mut is_entering) = (room.map(|(node, _)| node), inside(anchor + camera.offset), false);
        if let Some(last) = last.filter(|last| last.center.is_finite()) {
            center += (last.center - center) * self.smoothing.map(|half_life| left_after(dt, half_life));
            is_entering = (last.is_entering || last.room != room) && center.distance(inside(center)) > 0.25;
            center = if is_entering { center } else { inside(center) };
        }
        *cx.view() = Some(Following { frame, focus, anchor, center, zoom, room, is_entering, sole_target });
        Ok((center, zoom))
    }

    /// The smallest room that holds the point. Outside all of them, as in a jump above the top, it is the last one.
    fn room_at(&self, point: Vec2, last: Option<Actor>, cx: &RenderCx) -> Option<(Actor, Rect)> {
        let room = |node| {
            let area = cx.of::<CameraRoom>(node).ok()?.area.translated(pose_of(cx, node).position);
            (self.keeps_to_rooms && cx.is_alive(node) && cx.is_enabled::<CameraRoom>(node)).then_some((node, area))
        };
        let holding = cx.actors::<CameraRoom>().filter_map(room).filter(|(_, area)| area.contains(point));
        let size = |area: &Rect| area.size().element_product();
        holding
            .min_by(|(a, first), (b, second)| size(first).total_cmp(&size(second)).then(a.cmp(b)))
            .or_else(|| room(last?))
    }
}

/// The part of a distance that is left after this time. Frames of any length add up to the same.
fn left_after(seconds: f32, half_life: f32) -> f32 {
    if half_life > 0.0 { math::pow(0.5, seconds / half_life) } else { 0.0 }
}

fn teleports(cx: &RenderCx, node: Actor) -> u8 {
    let transforms = crate::transform::self_and_ancestors(cx, node).filter_map(|node| cx.of::<Transform>(node).ok());
    transforms.fold(0, |sum, transform| sum.wrapping_add(transform.teleports))
}
