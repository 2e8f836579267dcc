//! Points of the world that controllers hold besides their transforms.

use callboard_core::{Actor, Result, WorldCx, tools::Merge};
use glam::Vec2;

/// Moves them, for an importer whose levels a patch has moved. `shift` says how far a point has moved that a node holds.
#[cfg_attr(not(feature = "navigation"), expect(unused_variables, reason = "only agents hold such points"))]
pub fn move_held_points(cx: &mut WorldCx, merge: &Merge, shift: impl Fn(&WorldCx, Actor, Vec2) -> Vec2) -> Result {
    #[cfg(feature = "navigation")]
    crate::navigation::patch::move_goals(cx, merge, shift)?;
    Ok(())
}
