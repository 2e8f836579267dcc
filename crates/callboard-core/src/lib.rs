//! The core of callboard: actors with controllers, one strict lifecycle, a fixed-step tick, state machines and
//! reactive systems, in a [`World`] that is a value.
//!
//! It has no geometry, window or socket. Games usually depend on the `callboard` crate, which re-exports this one.
//!
//! Register a game's types in an [`App`], make a [`World`], and [`step`](World::step) it or hand it to a
//! [`LocalRunner`]. Gameplay is written as [`Controller`]s, [`State`]s and [`System`]s, which change the world
//! through [`Cx`] and [`WorldCx`] and read it through [`Inspect`].

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::return_self_not_must_use)]

// docs/architecture.md says what each of these holds.
mod base;
mod store;

mod catalog;
mod hook;
mod hook_table;
mod services;
mod state;

mod cx;
mod dispatcher;
mod forward;
mod inspect;
mod scratch;
mod world_ref;

mod actor;
mod cache;
mod content;
mod controller;
mod event;
mod input;
mod level;
mod lifecycle;
mod machine;
mod report;
mod spawn;
mod system;
mod timer;
mod view;

mod phase;
mod tick;

mod accumulator;
mod app;
mod debug;
mod patch;
mod replay;
mod runner;
mod save;
pub mod testing;
pub mod tools;
mod world;

pub use accumulator::Accumulator;
pub use actor::{Actors, Cull};
pub use app::{
    App, AppBuilder, Autopilot, BuildError, CacheWatch, Container, Fingerprint, FocusChanged, Plugin, Profile, Quit,
    RemovePlayer, SaveChanges, SaveToProfile,
};
pub use base::{
    Actor, Checksum, ContentError, Data, EndReason, Error, FieldHint, FromVar, LevelId, Limits, Link, LookupError,
    Message, Missing, Player, Refusal, Result, Rng, SaveError, Source, Stage, Time, UnknownName, Value, ValueError,
    Var, VarError, Wait, secs,
};
pub use cache::{CacheChanges, Written, WrittenRun};
pub use content::{Level, Prefab};
pub use controller::{Controller, Describe, Script, Several};
pub use cx::{Cx, WorldCx};
pub use event::{AnyEnded, AnySpawned, Culled, Ended, PlayerJoined, PlayerLeft, Resumed, Spawned, VarChanged};
pub use hook::Phase;
pub use input::{Actions, Axis, Button, Command, Controls, Input, Inputs, KeyBinding};
pub use inspect::Inspect;
pub use machine::{DescribeState, DescribeTransition, Machine, MachineKind, State, StateChange};
pub use patch::PatchReport;
pub use replay::{Cue, Cues, Divergence, History, Recording, Replay, Verifier};
pub use report::{Effect, Fault, Trace};
pub use runner::LocalRunner;
pub use services::ContentCheck;
pub use spawn::{AtCap, Bundle, Pool, Spawn, Spawnable};
pub use system::{Columns, DescribeSystem, Group, Members, ParallelCx, Reads, Rows, System, Trigger};
pub use timer::Timer;
pub use view::{Frame, FrameCx, LateRendering, RenderCx};
pub use world::{Control, Difference, Pad, SavedWorld, Snapshot, World, WorldBuilder};
