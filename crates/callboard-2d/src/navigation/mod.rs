//! Paths, flow fields and agents, on the solids and tiles that a level has. Add [`NavigationPlugin`] to an app to use them.
//!
//! The grid and the searches on it are a cache. The state says only how many steps each search has been given, and a
//! search is asked what it knew after that many. So a copy with an empty cache catches up, and gives the same answers.

mod agent;
mod cells;
mod crowd;
mod features;
mod ground;
mod lines;
mod overlay;
pub(crate) mod patch;
mod plans;
mod search;
mod steering;
mod verbs;

use std::sync::Arc;

use callboard_core::{App, AppBuilder, BuildError, Controller, Describe, FieldHint, Plugin};
use serde::{Deserialize, Serialize};

use crate::{CameraRoom, Collider, Overlay, Plugin2d, Rect, TileMap, Transform};
pub use agent::{Agent, AgentArrived, AgentStatus, AgentStuck, Goal, Stuck};
pub use verbs::{Navigate, Path, PathError, Walker};

/// Adds [`Agent`], [`Terrain`] and the verbs of [`Navigate`], with [`Plugin2d`].
#[derive(Clone, Debug, Serialize)]
#[must_use]
pub struct NavigationPlugin {
    cell_size: f32,
    steps_per_tick: u32,
    tile_costs: Vec<TileCost>,
}

#[derive(Clone, Debug, Serialize)]
struct TileCost {
    layer: String,
    value: u32,
    cost: u8,
}

impl NavigationPlugin {
    /// With square cells of this size, one of which has its corner at the world's origin. The size of a tile suits.
    pub fn new(cell_size: f32) -> Self {
        Self { cell_size, steps_per_tick: 8000, tile_costs: Vec::new() }
    }

    /// How many cells all agents' searches may visit in one tick; 8,000 unless set.
    pub fn steps_per_tick(self, steps_per_tick: u32) -> Self {
        Self { steps_per_tick, ..self }
    }

    /// Makes the tiles with this [value](crate::Tile::value) in a layer count `cost` times as much as plain ground.
    pub fn tile_cost(mut self, layer: impl Into<String>, value: u32, cost: u8) -> Self {
        self.tile_costs.push(TileCost { layer: layer.into(), value, cost });
        self
    }
}

impl Plugin for NavigationPlugin {
    fn repeated(&self, app: &mut AppBuilder) {
        app.refuse(BuildError::Duplicate("`NavigationPlugin` is added twice; give all of its settings to one".into()));
    }

    fn starting(&self, app: &mut AppBuilder) {
        app.plugin(Plugin2d)
            .service(self.clone())
            .content("navigation settings", self)
            .controller::<Agent>("Agent")
            .controller::<Terrain>("Terrain")
            .optional_event::<AgentArrived>("AgentArrived")
            .optional_event::<AgentStuck>("AgentStuck")
            .system("callboard.SteerAgents", steering::SteerAgents::default())
            .on_merge(steering::plan_again_after_patch)
            .bind_many(|_| Ok(Arc::new(Overlay { name: "Navigation", draw: overlay::draw })))
            .cache::<steering::Buffers>(|_| {})
            .cache::<ground::GroundCache>(|watch| {
                watch.controller::<Transform>().controller::<Collider>().controller::<TileMap>();
                watch.controller::<CameraRoom>().controller::<Terrain>();
            });
    }

    fn check(&self, app: &App) -> Result<(), BuildError> {
        let mistake = if !(1e-3..=1e6).contains(&self.cell_size) {
            format!("navigation needs a cell size from 0.001 to 1000000, not {}", self.cell_size)
        } else if self.steps_per_tick == 0 {
            "navigation needs at least one step per tick".into()
        } else if let Some(free) = self.tile_costs.iter().find(|it| it.cost == 0) {
            format!(
                "the tiles of value {} in `{}` cost 0; plain ground costs 1, which is the least",
                free.value, free.layer
            )
        } else if let Some(lost) = self.tile_costs.iter().find(|it| crate::tiles::lacks_layer(app, &it.layer)) {
            format!("a tile cost names the layer `{}`, which no tile map has", lost.layer)
        } else {
            return Ok(());
        };
        Err(BuildError::Invalid(mistake))
    }
}

/// Ground that paths go round if they can, such as mud. Where several overlap, the highest cost counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Terrain {
    /// Measured from its node's position, along the world's axes. It has the cells whose centres are in it.
    pub area: Rect,
    /// How many times as much as plain ground it counts.
    pub cost: u8,
}

impl Terrain {
    /// An area with a cost.
    pub fn new(area: Rect, cost: u8) -> Self {
        Self { area, cost }
    }
}

impl Default for Terrain {
    fn default() -> Self {
        Self::new(Rect::new(-16.0, -16.0, 32.0, 32.0), 4)
    }
}

impl Controller for Terrain {
    fn describe(this: &mut Describe<Self>) {
        this.hint("area", FieldHint::Area);
    }
}
