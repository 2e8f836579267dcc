use callboard_core::{Controller, Cx, Describe, EndReason, FieldHint, Result};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Class, contacts, sweeps::SweepStart};
use crate::{ColliderKind, Layer, Mask, Shape};

/// A shape that makes contacts, is found by queries and may stop bodies. It moves, turns and scales with its node.
///
/// Two colliders meet if each one's mask has the other's layer and they belong to different actors. Every field may be
/// written at any time. For several on one actor, put them on parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Collider {
    /// Its outline; a box of 16 by 16 unless set.
    pub shape: Shape,
    /// Where the shape's origin is on the node.
    pub offset: Vec2,
    /// The layer that it is on.
    pub layer: Layer,
    /// The layers that it can meet.
    pub mask: Mask,
    /// Whether it stops bodies.
    pub kind: ColliderKind,
    /// Whether it also meets whatever lay on the straight way from where it was a tick ago, as a fast bullet should.
    pub swept: bool,
    /// Whether its actor gets [`ContactStay`](crate::ContactStay).
    pub stay: bool,
    pub(super) swept_from: Option<SweepStart>,
}

impl Collider {
    /// A trigger on layer 0 that meets every layer.
    pub fn new(shape: Shape) -> Self {
        Self { shape, ..Self::default() }
    }

    /// The same, with its shape moved off the node's origin.
    #[must_use]
    pub fn offset(self, offset: Vec2) -> Self {
        Self { offset, ..self }
    }

    /// The same, on a layer.
    #[must_use]
    pub fn layer(self, layer: Layer) -> Self {
        Self { layer, ..self }
    }

    /// The same, meeting only some layers.
    #[must_use]
    pub fn mask(self, mask: impl Into<Mask>) -> Self {
        Self { mask: mask.into(), ..self }
    }

    /// The same, stopping bodies from every side.
    #[must_use]
    pub fn solid(self) -> Self {
        Self { kind: ColliderKind::Solid, ..self }
    }

    /// The same, stopping bodies that land on it.
    #[must_use]
    pub fn one_way(self) -> Self {
        Self { kind: ColliderKind::OneWay, ..self }
    }

    /// The same, swept.
    #[must_use]
    pub fn swept(self) -> Self {
        Self { swept: true, ..self }
    }

    /// The same, with stay events.
    #[must_use]
    pub fn stay(self) -> Self {
        Self { stay: true, ..self }
    }

    pub(crate) fn class(&self) -> Class {
        Class::new(self.layer, self.mask)
    }
}

impl Controller for Collider {
    fn describe(this: &mut Describe<Self>) {
        this.hint("layer", FieldHint::Layer).hint("mask", FieldHint::Mask).hint("swept_from", FieldHint::Internal);
    }

    fn end_play(&mut self, _: EndReason, cx: &mut Cx) -> Result {
        let me = cx.me();
        contacts::end_all(cx, me)
    }
}
