//! What an actor keeps of the entity that placed it.

use callboard_2d::{Flip, Rect, SharedStr};
use callboard_core::{Controller, Describe, FieldHint};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// How the designer drew an entity. Every actor that an import places for one has it.
///
/// Its measures are in the actor's own coordinates: from its position, and before its rotation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Footprint {
    /// The name of its layer.
    pub layer: SharedStr,
    /// Its box. A point's has no size.
    pub area: Rect,
    /// The points of a polygon or a polyline, such as a path to patrol.
    pub points: Vec<Vec2>,
    /// How a tile object was mirrored.
    pub flip: Flip,
    /// Whether it or its layer was hidden in the editor.
    pub hidden: bool,
}

impl Controller for Footprint {
    fn describe(this: &mut Describe<Self>) {
        this.hint("points", FieldHint::Path);
    }
}
