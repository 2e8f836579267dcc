use callboard_core::{Controller, RenderCx, Result};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Anchor, Color, Draw, SharedStr};

/// Text, drawn at its node in the host's font.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Text {
    /// What it says.
    pub text: SharedStr,
    /// The height of a line; 16 unless set.
    pub height: f32,
    /// Its colour.
    pub color: Color,
    /// The width and colour of an edge around the letters.
    pub halo: Option<(f32, Color)>,
    /// Which point of it lies on the node.
    pub align: Anchor,
    /// Moves it off the node's origin.
    pub offset: Vec2,
    /// If set, its node's position is measured from this point of the screen.
    pub screen: Option<Anchor>,
    /// Its layer in the draw list.
    pub layer: i32,
}

impl Default for Text {
    fn default() -> Self {
        Self::new("", 16.0)
    }
}

impl Text {
    /// White text, centred on its node.
    pub fn new(text: impl Into<SharedStr>, height: f32) -> Self {
        let (color, align, offset) = (Color::WHITE, Anchor::Center, Vec2::ZERO);
        Self { text: text.into(), height, color, halo: None, align, offset, screen: None, layer: 0 }
    }

    /// The same, in a colour.
    #[must_use]
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// The same, with an edge around the letters.
    #[must_use]
    pub fn halo(self, width: f32, color: Color) -> Self {
        Self { halo: Some((width, color)), ..self }
    }

    /// The same, with another of its points on the node.
    #[must_use]
    pub fn align(self, align: Anchor) -> Self {
        Self { align, ..self }
    }

    /// The same, moved off the node's origin.
    #[must_use]
    pub fn offset(self, offset: Vec2) -> Self {
        Self { offset, ..self }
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
}

impl Controller for Text {
    fn render(&self, cx: &mut RenderCx) -> Result {
        let item = Draw::text(&self.text, self.height).color(self.color).align(self.align).layer(self.layer);
        super::draw_on_node(cx, Draw { halo: self.halo, ..item }, self.offset, self.screen)
    }
}
