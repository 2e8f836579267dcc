//! Rigid bodies and joints. Add [`PhysicsPlugin`] to an app to use them.
//!
//! The controllers hold all that matters. In each tick the solver's copy of them is brought up to date and stepped, and
//! what has moved is written back.

mod contact_rules;
mod joint;
mod joints;
mod model;
mod overlay;
mod rigid_body;
mod shapes;
mod shove;
mod simulation;
mod state;
mod step;
mod write_back;

use std::sync::Arc;

use callboard_core::{App, AppBuilder, BuildError, Plugin};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Collider, Overlay, Plugin2d, TileMap, Transform};
pub use joint::{Joint, JointBroken, JointKind, Motor};
pub use rigid_body::{RigidBody, RigidKind};
pub(crate) use shove::shove;
pub(crate) use state::{impulse_on, is_solved, solved_pairs};

/// Adds [`RigidBody`], [`Joint`] and the resource [`Gravity`], with [`Plugin2d`].
#[derive(Clone, Copy, Debug, Serialize)]
#[must_use]
pub struct PhysicsPlugin {
    gravity: Vec2,
    units_per_meter: f32,
}

/// The resource that pulls on dynamic bodies, in units a second squared. Writing another value wakes them all.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gravity(pub Vec2);

impl PhysicsPlugin {
    /// With the first value of [`Gravity`]. A game that is seen from above has none.
    pub fn new(gravity: Vec2) -> Self {
        Self { gravity, units_per_meter: 32.0 }
    }

    /// About how tall a person is in the game; 32 unless set. The solver's tolerances and its top speed follow it.
    pub fn units_per_meter(self, units_per_meter: f32) -> Self {
        Self { units_per_meter, ..self }
    }
}

impl Plugin for PhysicsPlugin {
    fn repeated(&self, app: &mut AppBuilder) {
        app.refuse(BuildError::Duplicate("`PhysicsPlugin` is added twice; give all of its settings to one".into()));
    }

    fn starting(&self, app: &mut AppBuilder) {
        app.plugin(Plugin2d)
            .service(*self)
            .content("physics settings", self)
            .controller::<RigidBody>("RigidBody")
            .controller::<Joint>("Joint")
            .optional_event::<JointBroken>("JointBroken")
            .resource("Gravity", Gravity(self.gravity))
            .resource("callboard.Physics", state::Physics::default())
            .system("callboard.StepPhysics", step::StepPhysics)
            .on_merge(state::rebuild_after_patch)
            .on_merge(joints::follow_anchors)
            .bind_many(|_| Ok(Arc::new(Overlay { name: "Physics", draw: overlay::draw })))
            .cache::<step::Watcher>(|watch| {
                watch.controller::<Transform>().controller::<Collider>().controller::<TileMap>();
                watch.controller::<RigidBody>();
            });
    }

    fn check(&self, _: &App) -> Result<(), BuildError> {
        let Self { gravity, units_per_meter } = *self;
        if !(is_in_range(gravity) && (1e-3..=1e4).contains(&units_per_meter)) {
            return Err(BuildError::Invalid(format!(
                "physics needs a finite gravity and from 0.001 to 10000 units per meter, not {gravity} and {units_per_meter}"
            )));
        }
        Ok(())
    }
}

/// The largest size of any number that the solver is given, so that its products stay finite.
const MAX_NUMBER: f32 = 1e12;

/// False for NaN too.
fn is_in_range(vector: Vec2) -> bool {
    vector.abs().cmple(Vec2::splat(MAX_NUMBER)).all()
}

/// Names the first of some fields that is not from `least` to [`MAX_NUMBER`].
fn check_range<const N: usize>(least: f32, fields: [(&str, f32); N]) -> Result<(), String> {
    match fields.into_iter().find(|(_, value)| !(least..=MAX_NUMBER).contains(value)) {
        Some((name, value)) => Err(format!("its {name} is {value}, and must be from {least:?} to {MAX_NUMBER:e}")),
        None => Ok(()),
    }
}
