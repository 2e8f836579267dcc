//! Transforms, colliders, tile maps and the draw list for callboard.
