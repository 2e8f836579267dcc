use callboard_core::{Actor, Controller, Describe, FieldHint, Inspect, LookupError, Missing, Refusal, WorldCx};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Collider, ColliderKind, Contact, Pose, Rect, Scan, TileMap, collision::Contacts};

/// Where a node is, relative to its parent. A node without one sits exactly where its parent does.
///
/// World positions are not stored but worked out when asked for, by [`Spatial`], so they are never stale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Transform {
    /// Its offset from the parent. Changing it counts as motion; see [`Self::teleport`].
    pub position: Vec2,
    /// In radians, clockwise on screen.
    pub rotation: f32,
    /// A negative factor mirrors.
    pub scale: Vec2,
    /// Changes at each teleport.
    pub(crate) teleports: u8,
}

impl Transform {
    /// At a position, unturned and unscaled.
    pub const fn at(position: Vec2) -> Self {
        Self { position, rotation: 0.0, scale: Vec2::ONE, teleports: 0 }
    }

    /// The same, turned to an angle.
    #[must_use]
    pub const fn rotation(self, rotation: f32) -> Self {
        Self { rotation, ..self }
    }

    /// The same, at a scale.
    #[must_use]
    pub const fn scale(self, scale: Vec2) -> Self {
        Self { scale, ..self }
    }

    /// Goes to a position without passing through those between: nothing is drawn there, and no sweep meets them.
    pub fn teleport(&mut self, position: Vec2) {
        self.position = position;
        self.teleports = self.teleports.wrapping_add(1);
    }

    #[inline]
    pub(crate) fn pose(&self) -> Pose {
        Pose { position: self.position, rotation: self.rotation, scale: self.scale }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::at(Vec2::ZERO)
    }
}

impl Controller for Transform {
    fn describe(this: &mut Describe<Self>) {
        this.hint("rotation", FieldHint::Angle).hint("teleports", FieldHint::Internal);
    }
}

/// Reading world positions and contacts, from any hook or from the host.
pub trait Spatial: Inspect {
    /// A node's position, rotation and scale in the world.
    ///
    /// It fails if the node is gone, or if neither it nor any ancestor has a [`Transform`].
    #[inline]
    fn world_pose(&self, node: Actor) -> Result<Pose, LookupError> {
        match self.of::<Transform>(node) {
            Err(error) if !self_and_ancestors(self, node).any(|above| self.has::<Transform>(above)) => Err(error),
            Err(error) if error.why() != Missing::NoController => Err(error),
            _ => Ok(pose_of(self, node)),
        }
    }

    /// The position of [`world_pose`](Self::world_pose).
    #[inline]
    fn world_position(&self, node: Actor) -> Result<Vec2, LookupError> {
        self.world_pose(node).map(|pose| pose.position)
    }

    /// Which of some nodes is nearest to `node`, and the way from `node` to it. Of two that are as near, it is the
    /// first. Those that have no position are passed over.
    fn nearest(&self, node: Actor, among: impl IntoIterator<Item = Actor>) -> Option<(Actor, Vec2)> {
        let from = self.world_position(node).ok()?;
        let ways = among.into_iter().filter_map(|other| Some((other, self.world_position(other).ok()? - from)));
        ways.filter(|(_, way)| way.is_finite()).min_by(|a, b| a.1.length_squared().total_cmp(&b.1.length_squared()))
    }

    /// The world box around a node's collider, enabled or not.
    fn collider_bounds(&self, node: Actor) -> Result<Rect, LookupError> {
        let collider = self.of::<Collider>(node)?;
        Ok(collider.shape.primitive(collider.offset, &pose_of(self, node)).bounds())
    }

    /// The world boxes around those shapes of a node's tile map that reach into `area` of the world.
    ///
    /// This is for overlays, autopilots and others that can only read. Gameplay has [`Collide`](crate::Collide).
    fn tile_bounds(&self, node: Actor, area: Rect) -> callboard_core::Result<Vec<(ColliderKind, Rect)>> {
        let (tiles, mut found) = (self.of::<TileMap>(node)?.content(self)?, Vec::new());
        tiles.primitives_near(&pose_of(self, node), area, |kind, primitive| found.push((kind, primitive.bounds())));
        found.retain(|(_, bounds)| bounds.intersects(&area));
        Ok(found)
    }

    /// All that collides at this moment, for overlaps and casts from a guard, a render hook or the host.
    fn scan(&self) -> Scan {
        Scan::of(self)
    }

    /// What a node's collider or tile map has entered and not left, by handle, without what is no longer alive.
    fn contacts(&self, node: Actor) -> impl Iterator<Item = Contact> {
        let contacts = self.resource::<Contacts>().ok().filter(|_| self.is_alive(node));
        contacts.into_iter().flat_map(move |all| all.of(node)).filter(|contact| self.is_alive(contact.other_part))
    }
}

impl<T: Inspect + ?Sized> Spatial for T {}

/// The node and its ancestors, nearest first.
#[inline]
pub(crate) fn self_and_ancestors(cx: &(impl Inspect + ?Sized), node: Actor) -> impl Iterator<Item = Actor> {
    std::iter::successors(Some(node), |&node| cx.parent(node))
}

/// The world pose of a node, which is the origin if nothing places it.
#[inline]
pub(crate) fn pose_of(cx: &(impl Inspect + ?Sized), node: Actor) -> Pose {
    let local = |node| cx.of::<Transform>(node).ok().map(Transform::pose);
    let (mut pose, mut next) = (local(node), cx.parent(node));
    while let Some(above) = next {
        pose = match (local(above), pose) {
            (Some(above), Some(below)) => Some(above.of_child(&below)),
            (above, below) => above.or(below),
        };
        next = cx.parent(above);
    }
    pose.unwrap_or_default()
}

/// A number that changes when the node or an ancestor is teleported or reparented.
pub(crate) fn continuity_hash(cx: &impl Inspect, node: Actor) -> u32 {
    self_and_ancestors(cx, node).fold(0, |continuity: u32, node| {
        let teleports = cx.of::<Transform>(node).map_or(0, |transform| transform.teleports);
        (continuity ^ (node.index() << 8) ^ u32::from(teleports)).wrapping_mul(0x9e37_79b1)
    })
}

/// Writing world positions.
pub trait Place: crate::Sealed {
    /// Sets a node's [`Transform`] so that it is at a position in the world.
    fn set_world_position(&mut self, node: Actor, position: Vec2) -> Result<(), LookupError>;

    /// Reparents a node and leaves it where it is in the world, whereas `set_parent` keeps its local transform.
    fn attach_in_place(&mut self, node: Actor, parent: impl Into<Option<Actor>>) -> Result<(), Refusal>;
}

impl Place for WorldCx<'_> {
    fn set_world_position(&mut self, node: Actor, position: Vec2) -> Result<(), LookupError> {
        let local = to_parent_space(self, self.parent(node), position.into());
        self.of_mut::<Transform>(node)?.position = local.position;
        Ok(())
    }

    fn attach_in_place(&mut self, node: Actor, parent: impl Into<Option<Actor>>) -> Result<(), Refusal> {
        let (parent, &transform) = (parent.into(), self.of::<Transform>(node)?);
        let Pose { position, rotation, scale } = to_parent_space(self, parent, pose_of(self, node));
        self.set_parent(node, parent)?;
        *self.of_mut::<Transform>(node)? = Transform { position, rotation, scale, ..transform };
        Ok(())
    }
}

/// Gives an actor that is about to lose its parent the transform that keeps it where it is.
pub(crate) fn make_absolute(cx: &mut WorldCx, actor: Actor) -> callboard_core::Result {
    if let Ok(Pose { position, rotation, scale }) = cx.world_pose(actor) {
        let transform = cx.add(actor, Transform::default())?;
        *transform = Transform { position, rotation, scale, ..*transform };
    }
    Ok(())
}

/// Converts a world pose to a child of `parent`. It undoes each ancestor in turn from the root, which stays exact where
/// a stretched parent shears its children.
pub(crate) fn to_parent_space(cx: &WorldCx, parent: Option<Actor>, world: Pose) -> Pose {
    let Some(parent) = parent else { return world };
    let outer = to_parent_space(cx, cx.parent(parent), world);
    cx.of::<Transform>(parent).map_or(outer, |transform| transform.pose().child_at(&outer))
}
