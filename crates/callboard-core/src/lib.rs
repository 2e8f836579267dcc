//! The core of callboard: actors with controllers, one strict lifecycle, a fixed-step tick, state machines and
//! reactive systems, in a [`World`] that is a value.
//!
//! It has no geometry, window or socket. Games usually depend on the `callboard` crate, which re-exports this one.
//!
//! Register a game's types in an [`App`], make a [`World`], and [`step`](World::step) it or hand it to a
//! [`LocalRunner`]. Gameplay is written as [`Controller`]s, [`State`]s and [`System`]s, which change the world
//! through [`Cx`] and [`WorldCx`] and read it through [`Inspect`].

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::return_self_not_must_use)]

// Lowest first: each imports only from those before it, which tests/it/layers.rs checks.
mod base;

mod store;

mod records;

mod cx;

mod controller;
mod machine;

mod content;
mod system;

mod forward;
mod inspect;

mod director;

mod app;
mod save;
mod world;

mod debug;
mod replay;
mod runner;

pub mod testing;
pub mod tools;

pub use app::{
    App, AppBuilder, Autopilot, BuildError, CacheWatch, Container, Fingerprint, Plugin, Profile, Quit, SaveChanges,
    SaveToProfile,
};
pub use base::{
    Actor, Checksum, ContentError, Data, EndReason, Error, FromVar, LevelId, Limits, Link, LookupError, Message,
    Missing, Player, Refusal, Result, Rng, SaveError, Source, Stage, Time, Value, ValueError, Var, VarError, Wait,
    secs,
};
pub use content::{Level, Prefab};
pub use controller::{Bundle, Controller, Describe, Script, Several, Spawn, Spawnable};
pub use cx::{Actors, CacheChanges, Cx, Frame, FrameCx, ParallelCx, RenderCx, WorldCx};
pub use director::{Command, Inputs};
pub use inspect::Inspect;
pub use machine::{DescribeState, DescribeTransition, Machine, MachineKind, State, StateChange};
pub use records::{
    AnyEnded, AnySpawned, AtCap, Axis, Button, Controls, Cull, Culled, Effect, Ended, Fault, Input, KeyBinding,
    PlayerJoined, PlayerLeft, Pool, Resumed, Spawned, Timer, Trace, VarChanged,
};
pub use replay::{Cue, Cues, Divergence, History, Recording, Replay, Verifier};
pub use runner::LocalRunner;
pub use system::{Columns, DescribeSystem, Group, Members, Phase, Reads, Rows, System, Trigger};
pub use world::{Difference, Pad, SavedWorld, Snapshot, World, WorldBuilder};
