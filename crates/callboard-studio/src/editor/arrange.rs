//! Moves the selection: to given positions, into line, or to equal distances.

use callboard_2d::{Rect, Spatial, Transform, Vec2};
use callboard_core::{Actor, Inspect};

use super::{change::Change, state::EditorState};

/// Each has an axis: 0 for x, and 1 for y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Arrangement {
    /// Lines up the same place of each box, from 0 for its start to 1 for its end, with that of the box around all.
    Align(usize, f32),
    /// Makes the gaps between the boxes equal. The outermost two stay.
    Distribute(usize),
}

impl Arrangement {
    pub const ALL: [(Self, &str); 8] = [
        (Self::Align(0, 0.0), "Align left edges"),
        (Self::Align(0, 0.5), "Align centres in a column"),
        (Self::Align(0, 1.0), "Align right edges"),
        (Self::Align(1, 0.0), "Align top edges"),
        (Self::Align(1, 0.5), "Align centres in a row"),
        (Self::Align(1, 1.0), "Align bottom edges"),
        (Self::Distribute(0), "Distribute horizontally"),
        (Self::Distribute(1), "Distribute vertically"),
    ];

    /// How far each of these boxes is to move.
    pub fn shifts(self, boxes: &[Rect]) -> Vec<Vec2> {
        let mut shifts = vec![Vec2::ZERO; boxes.len()];
        match self {
            Self::Align(axis, part) => {
                let all = boxes.iter().copied().reduce(|a, b| a.union(&b)).unwrap_or_default();
                for (shift, own) in shifts.iter_mut().zip(boxes) {
                    shift[axis] = all.min.lerp(all.max, part)[axis] - own.min.lerp(own.max, part)[axis];
                }
            }
            Self::Distribute(axis) => {
                let mut order: Vec<_> = (0..boxes.len()).collect();
                order.sort_by(|&a, &b| boxes[a].center()[axis].total_cmp(&boxes[b].center()[axis]));
                let &[first, ref between @ .., last] = &order[..] else { return shifts };
                let taken: f32 = between.iter().map(|&at| boxes[at].size()[axis]).sum();
                let mut edge = boxes[first].max[axis];
                let gap = (boxes[last].min[axis] - edge - taken) / (between.len() + 1) as f32;
                for &at in between {
                    shifts[at][axis] = edge + gap - boxes[at].min[axis];
                    edge += gap + boxes[at].size()[axis];
                }
            }
        }
        shifts
    }
}

/// Rounds away the last digits that turning and scaling leave, which would only make a file hard to read.
pub(crate) fn tidy(vector: Vec2) -> Vec2 {
    vector.map(|number| ((f64::from(number) * 1000.0).round() / 1000.0) as f32 + 0.0)
}

/// The selected nodes that can be moved, and where they are.
pub(crate) fn positions(state: &EditorState) -> Vec<(Actor, Vec2)> {
    let (world, is_within_reach) = (state.world(), state.is_within_reach());
    let movable = state.topmost_selected().into_iter().filter(|&it| world.has::<Transform>(it) && is_within_reach(it));
    movable.filter_map(|node| Some((node, world.world_position(node).ok()?))).collect()
}

/// The changes that bring nodes to these positions in the world.
pub(crate) fn moves(state: &EditorState, goals: impl IntoIterator<Item = (Actor, Vec2)>) -> Vec<Change> {
    let world = state.world();
    let change = |(node, goal): (Actor, Vec2)| {
        let parent = world.parent(node).and_then(|parent| world.world_pose(parent).ok());
        let local = |at| parent.map_or(at, |parent| parent.to_local(at));
        let (old, new) = (world.of::<Transform>(node).ok()?.position, local(goal));
        // The way to world space and back rounds, which must not change a coordinate that has not moved.
        let new = Vec2::select(new.cmpeq(local(world.world_position(node).ok()?)), old, tidy(new));
        (new != old).then(|| Change::position(node, new))
    };
    goals.into_iter().filter_map(change).collect()
}

pub(crate) fn bounding_box(points: impl IntoIterator<Item = Vec2>) -> Option<Rect> {
    points.into_iter().map(|point| Rect { min: point, max: point }).reduce(|a, b| a.union(&b))
}
