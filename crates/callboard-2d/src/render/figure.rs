use callboard_core::{Controller, Describe, RenderCx, Result};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Anchor, Color, Draw, Shape};

/// A shape in one colour, drawn at its node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Figure {
    /// What to draw.
    pub shape: Shape,
    /// Moves it off the node's origin.
    pub offset: Vec2,
    /// Its colour.
    pub color: Color,
    /// If set, only its outline is drawn, at this width.
    pub outline: Option<f32>,
    /// If set, its node's position is measured from this point of the screen.
    pub screen: Option<Anchor>,
    /// Its layer in the draw list.
    pub layer: i32,
}

impl Figure {
    /// A filled shape.
    pub fn new(shape: Shape, color: Color) -> Self {
        Self { shape, color, ..Self::default() }
    }

    /// The same, moved off the node's origin.
    #[must_use]
    pub fn offset(self, offset: Vec2) -> Self {
        Self { offset, ..self }
    }

    /// The same, drawn only as an outline of this width.
    #[must_use]
    pub fn outline(self, width: f32) -> Self {
        Self { outline: Some(width), ..self }
    }

    /// The same, with its node's position measured from a point of the screen.
    #[must_use]
    pub fn screen(self, anchor: Anchor) -> Self {
        Self { screen: Some(anchor), ..self }
    }

    /// The same, on a draw layer.
    #[must_use]
    pub fn layer(self, layer: i32) -> Self {
        Self { layer, ..self }
    }

    /// How far from its node it may draw, before it is scaled; `None` if that depends on the view.
    pub(super) fn reach(&self) -> Option<f32> {
        let extent = match self.shape {
            Shape::Box(size) => size.length() / 2.0,
            Shape::Circle(radius) => radius.abs(),
            Shape::Triangle(a, b, c) => a.abs().max(b.abs()).max(c.abs()).length(),
        };
        self.screen.is_none().then(|| self.offset.length() + extent + self.outline.unwrap_or(0.0).abs())
    }
}

impl Controller for Figure {
    fn describe(this: &mut Describe<Self>) {
        super::sight::render_in_sight(this);
    }

    fn render(&self, cx: &mut RenderCx) -> Result {
        let item = match self.shape {
            Shape::Box(size) => Draw::rect(size),
            Shape::Circle(radius) => Draw::circle(radius),
            Shape::Triangle(a, b, c) => Draw::polygon([a, b, c]),
        };
        let item = Draw { outline: self.outline, ..item.color(self.color).layer(self.layer) };
        super::draw_on_node(cx, item, self.offset, self.screen)
    }
}
