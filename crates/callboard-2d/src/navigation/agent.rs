//! The controller that walks to a goal, and its events.

use callboard_core::{Actor, Controller, Describe, FieldHint};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::PathError;
use crate::Body;

/// Where an [`Agent`] is to go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Goal {
    /// Nowhere.
    #[default]
    None,
    /// To a point of the world, by a path of its own.
    Point(Vec2),
    /// After a node, wherever that goes. All agents of one size that are after it share a flow field.
    Actor(Actor),
}

/// How an [`Agent`] is getting on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AgentStatus {
    /// It has no goal.
    #[default]
    Idle,
    /// It waits for a way to be found.
    Planning,
    /// It is on its way.
    Walking,
    /// It has come to its point, or is within reach of its actor.
    Arrived,
    /// It cannot get on. It goes on by itself once it can.
    Stuck(Stuck),
}

/// Why an [`Agent`] cannot get on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stuck {
    /// The map has no way.
    NoPath(PathError),
    /// It has a way, but has made no headway on it for its `patience`.
    Blocked,
    /// The actor that it was after has ended.
    TargetGone,
}

/// Sent to an agent's actor when it arrives. One that is after an actor hears it each time that it catches up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AgentArrived {
    /// Where it was going.
    pub goal: Goal,
}

/// Sent to an agent's actor when it becomes stuck, or is so for another reason.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AgentStuck {
    /// Where it was going.
    pub goal: Goal,
    /// What keeps it.
    pub why: Stuck,
}

/// Steers its node's [`Body`] to a goal, round walls and other agents, in a game that is seen from above.
///
/// Its size, and the solids that it goes round, are those of its collider. Every field may be written at any time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Agent {
    /// Where it is to go.
    pub goal: Goal,
    /// In world units a second; 60 unless set.
    pub speed: f32,
    /// How near it must come: its middle to a point, or its collider to an actor's.
    pub reach: f32,
    /// For how many seconds it may make no headway before it is stuck; 2 unless set.
    pub patience: f32,
    /// Whether it and other agents keep clear of each other; they do unless set.
    pub avoids: bool,
    pub(super) progress: Progress,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Progress {
    /// The goal that the rest is about.
    pub goal: Goal,
    pub status: AgentStatus,
    /// The corners ahead, with the next one last.
    pub corners: Vec<Vec2>,
    /// The point that those lead to.
    pub planned_for: Option<Vec2>,
    /// The tick of the last plan, and the digest of the ground then.
    pub planned_at: u64,
    pub ground: u64,
    /// The tick since which it has waited for a path.
    pub waits_since: Option<u64>,
    /// Where it was a tick ago, and the direction that it wanted then.
    pub position: Vec2,
    pub heading: Vec2,
    /// How far it has come in the directions that it wanted, and in how many seconds. Both start again as it gets on.
    pub headway: f32,
    pub seconds: f32,
    /// Whether it has set its body in motion, and so must stop it.
    pub is_steering: bool,
}

impl Default for Agent {
    fn default() -> Self {
        Self::new(60.0)
    }
}

impl Agent {
    /// Its order within `simulate`, which is before that of a [`Body`].
    pub const ORDER: i32 = Body::ORDER - 2;

    /// One with this speed and no goal.
    pub fn new(speed: f32) -> Self {
        Self { goal: Goal::None, speed, reach: 0.0, patience: 2.0, avoids: true, progress: Progress::default() }
    }

    /// The same, with a goal.
    #[must_use]
    pub fn goal(self, goal: Goal) -> Self {
        Self { goal, ..self }
    }

    /// The same, with a reach.
    #[must_use]
    pub fn reach(self, reach: f32) -> Self {
        Self { reach, ..self }
    }

    /// How it is getting on with the goal that it has now.
    pub fn status(&self) -> AgentStatus {
        match self.goal {
            goal if goal == self.progress.goal => self.progress.status,
            Goal::None => AgentStatus::Idle,
            _ => AgentStatus::Planning,
        }
    }

    /// The corners that its middle is yet to pass. One that is after an actor knows only the next.
    pub fn corners(&self) -> impl Iterator<Item = Vec2> {
        self.progress.corners.iter().rev().copied()
    }

    /// Says why it cannot walk.
    pub(super) fn check(&self) -> Result<(), String> {
        let fields = [("speed", self.speed), ("reach", self.reach), ("patience", self.patience)];
        match (fields.into_iter().find(|(_, value)| !(0.0..=1e12).contains(value)), self.goal) {
            (Some((name, value)), _) => Err(format!("its {name} is {value}, and must be from 0 to 1e12")),
            (_, Goal::Point(point)) if !point.is_finite() => Err(format!("its goal is {point}")),
            _ => Ok(()),
        }
    }
}

impl Controller for Agent {
    fn describe(this: &mut Describe<Self>) {
        this.hint("goal.Point", FieldHint::WorldPoint).hint("progress", FieldHint::Internal);
        this.requires::<Body>();
    }
}
