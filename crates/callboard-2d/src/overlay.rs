//! What a plugin has the editor draw over a world.

use callboard_core::{Actor, World};
use glam::Vec2;

use crate::{Color, Rect};

/// A diagram that the editor offers under its name. Bind each with `bind_many`.
#[derive(Clone, Copy, Debug)]
pub struct Overlay {
    /// The label of its switch.
    pub name: &'static str,
    /// Lists the marks for an area of the world, given the selected nodes.
    pub draw: fn(&World, Rect, &[Actor]) -> Vec<Mark>,
}

/// A piece of an [`Overlay`], in the world's units.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::exhaustive_enums, reason = "the editor must draw every kind")]
pub enum Mark {
    /// A thin line through some points.
    Line(Vec<Vec2>, Color),
    /// A filled box.
    Fill(Rect, Color),
    /// A dot, which has the same size at any zoom.
    Dot(Vec2, Color),
}
