//! What a field means, where its type does not say.

use super::probe::{Asked, Prober};
use super::suggest::unknown;

/// Tells the editor how to show a controller's field. Give it with [`Describe::hint`](crate::Describe::hint).
///
/// A hint on an option, a list or a tuple holds for all that is in it. It changes nothing in a game or in its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FieldHint {
    /// The game keeps it for itself, so it is not offered for editing.
    Internal,
    /// Radians, which are shown as degrees.
    Angle,
    /// A `Vec2` that moves, turns and scales with its node.
    Point,
    /// A `Vec2` in the world.
    WorldPoint,
    /// A list of [`Point`](Self::Point)s that are joined in their order.
    Path,
    /// A list of [`WorldPoint`](Self::WorldPoint)s that are joined in their order.
    WorldPath,
    /// A `Rect` that is measured from its node's position, along the world's axes.
    Area,
    /// A distance from its node's position, in the world's units.
    Radius,
    /// How far its node reaches to the right of its position.
    Width,
    /// How far its node reaches below its position.
    Height,
    /// The name of an image or a sprite sheet.
    Image,
    /// The name of a clip of the animated sprite at or above its node.
    Clip,
    /// The name of a slice of that sprite's sheet.
    Slice,
    /// The name of a sound.
    Sound,
    /// The name of a font.
    Font,
    /// The name of a prefab.
    Prefab,
    /// The name of a level.
    Level,
    /// A collision `Layer`.
    Layer,
    /// A `Mask` of collision layers.
    Mask,
}

/// Checks that a type has the field at a hint's path. What is inside a type that does not show its fields passes.
pub(crate) fn check_hint_path(prober: Prober, path: &str) -> Result<(), String> {
    let mut way = Vec::new();
    for name in path.split('.').filter(|_| !path.is_empty()) {
        let names = loop {
            match prober.probe(&way).map(|finding| finding.asked) {
                Some(Asked::Struct(names) | Asked::Enum(names)) => break names,
                Some(Asked::Option | Asked::List | Asked::Tuple(1)) if way.len() < 32 => way.push(0),
                _ => return Ok(()),
            }
        };
        let at = names.iter().position(|known| *known == name);
        way.push(at.ok_or_else(|| unknown("field", name, names.iter().copied()))?);
    }
    Ok(())
}
