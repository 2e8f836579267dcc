//! Asking for a way at once, from any hook.

use callboard_core::{Actor, Cx, WorldCx};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{
    cells::{MAX_SIDE, MAX_SPAN},
    ground::{Ground, Unfit},
    search::{MAX_STEPS, SearchKey},
    steering::next_on_field,
};
use crate::{Layer, Mask, collision::Class};

/// Whom a way is for. A number converts to one of that radius, which every solid stops that meets layer 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Walker {
    pub(super) radius: f32,
    pub(super) class: Class,
    /// A solid that is no wall to it, since that is where it is going.
    pub(super) target: Option<Actor>,
}

impl Walker {
    /// One that fits in a circle, or an upright square, that reaches this far from its middle.
    pub fn new(radius: f32) -> Self {
        Self { radius, class: Class::new(Layer::default(), Mask::ALL), target: None }
    }

    /// The same, stopped by what would stop a collider on this layer with this mask.
    pub fn colliding(self, layer: Layer, mask: impl Into<Mask>) -> Self {
        Self { class: Class::new(layer, mask.into()), ..self }
    }
}

impl From<f32> for Walker {
    fn from(radius: f32) -> Self {
        Self::new(radius)
    }
}

/// The cheapest way between two points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Path {
    /// The start, each corner, and the goal; or in its place the nearest spot at which the walker fits.
    pub points: Vec<Vec2>,
    /// The way on the grid, before it was straightened: where the walker stands at each step.
    pub steps: Vec<Vec2>,
}

impl Path {
    /// The length of the line through its points.
    pub fn length(&self) -> f32 {
        self.points.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
    }
}

/// Why there is no way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum PathError {
    /// Walls part the two, or all gaps are too narrow.
    #[error("there is no way to the goal that is wide enough")]
    NoWay,
    /// The start is on no tile map and in no room, or is not a finite point.
    #[error("the start is outside the map")]
    StartOffMap,
    /// So is the goal.
    #[error("the goal is outside the map")]
    GoalOffMap,
    /// The walker fits nowhere near the start.
    #[error("the walker fits nowhere near the start")]
    StartBlocked,
    /// The walker fits nowhere near the goal.
    #[error("the walker fits nowhere near the goal")]
    GoalBlocked,
    /// The search has reached its limit.
    #[error("no way was found within {MAX_STEPS} cells")]
    TooFar,
    /// The world has nothing to make a map of.
    #[error("there is no map; give the level a `TileMap` or a `CameraRoom`")]
    NoMap,
    /// The box around the map is past its limit.
    #[error("the map is more than {MAX_SIDE} cells across, or a million from the origin; use larger cells")]
    MapTooLarge,
    /// The walker's size is past its limit.
    #[error("a walker's radius must be from 0 to {} cells", MAX_SPAN / 2)]
    BadRadius,
    /// The app lacks the plugin.
    #[error("finding a way needs `.plugin(NavigationPlugin::new(..))`")]
    NoPlugin,
}

/// Finding ways. Answers reflect every write so far.
///
/// These search at once, however long that takes. An [`Agent`](super::Agent) shares a budget for each tick instead.
pub trait Navigate: crate::Sealed {
    /// The cheapest way between two points.
    fn find_path(&mut self, from: Vec2, to: Vec2, walker: impl Into<Walker>) -> Result<Path, PathError>;

    /// The unit direction in which to walk for a goal, or zero at it. All who ask for one goal share a flow field, so
    /// each but the first costs next to nothing.
    fn flow_direction(&mut self, from: Vec2, to: Vec2, walker: impl Into<Walker>) -> Result<Vec2, PathError>;
}

impl Navigate for WorldCx<'_> {
    fn find_path(&mut self, from: Vec2, to: Vec2, walker: impl Into<Walker>) -> Result<Path, PathError> {
        with_ground(self, |ground| ground.path(from, to, &walker.into()))
    }

    fn flow_direction(&mut self, from: Vec2, to: Vec2, walker: impl Into<Walker>) -> Result<Vec2, PathError> {
        with_ground(self, |ground| {
            let walker = walker.into();
            let key = ground.key(from, to, &walker)?;
            let (search, mut grid) = ground.search(SearchKey { start: None, ..key }, walker.radius)?;
            let start = key.start.unwrap_or(key.goal);
            grid.ask(search, start, MAX_STEPS).way.unwrap_or(Err(PathError::TooFar))?;
            Ok((next_on_field(search, &mut grid, from, start).unwrap_or(to) - from).normalize_or_zero())
        })
    }
}

impl Navigate for Cx<'_> {
    fn find_path(&mut self, from: Vec2, to: Vec2, walker: impl Into<Walker>) -> Result<Path, PathError> {
        (**self).find_path(from, to, walker)
    }

    fn flow_direction(&mut self, from: Vec2, to: Vec2, walker: impl Into<Walker>) -> Result<Vec2, PathError> {
        (**self).flow_direction(from, to, walker)
    }
}

fn with_ground<R>(cx: &mut WorldCx, work: impl FnOnce(&mut Ground) -> Result<R, PathError>) -> Result<R, PathError> {
    /// Past this many searches, the fields that hooks have asked for are no longer kept.
    const MOST_KEPT: usize = 256;
    let answer = Ground::with(cx, |ground, _| {
        ground.limit_fields(MOST_KEPT);
        work(ground)
    });
    answer.map_err(|_| PathError::NoPlugin)?
}

impl Ground {
    pub(super) fn path(&mut self, from: Vec2, to: Vec2, walker: &Walker) -> Result<Path, PathError> {
        let key = self.key(from, to, walker)?;
        let ((search, mut grid), start) = (self.search(key, walker.radius)?, key.start.unwrap_or(key.goal));
        grid.ask(search, start, MAX_STEPS).way.unwrap_or(Err(PathError::TooFar))?;
        let way: Vec<_> = search.way_from(start).collect();
        let points = [from].into_iter().chain(grid.straightened(search, from, &way, to)).collect();
        Ok(Path { points, steps: way.into_iter().map(|node| grid.position(node)).collect() })
    }

    /// Names the search for a path.
    pub(super) fn key(&mut self, from: Vec2, to: Vec2, walker: &Walker) -> Result<SearchKey, PathError> {
        let mut grid = self.grid(walker)?;
        let goal = grid.node_at(to).map_err(Unfit::as_goal)?;
        Ok(SearchKey { footprint: grid.footprint(), goal, start: Some(grid.node_at(from).map_err(Unfit::as_start)?) })
    }
}
