//! The core of callboard: actors with controllers, one strict lifecycle, a fixed-step tick, state machines and
//! reactive systems, in a [`World`] that is a value.
//!
//! It has no geometry, window or socket. Games usually depend on the `callboard` crate, which re-exports this one.
//!
//! Register a game's types in an [`App`], make a [`World`], and [`step`](World::step) it or hand it to a
//! [`LocalRunner`]. Gameplay is written as [`Controller`]s, [`State`]s and [`System`]s, which change the world
//! through [`Cx`] and [`WorldCx`] and read it through [`Inspect`].

// Lowest first.
mod base;

mod store;

mod records;

mod cx;

mod controller;
mod machine;

mod content;
mod forward;
mod inspect;
mod system;

mod director;

mod app;
mod world;

mod replay;
mod tools;

pub mod testing;

pub use app::{
    App, AppBuilder, Autopilot, BuildError, Container, Fingerprint, Plugin, Profile, Quit, SaveChanges, SaveToProfile,
    Watch,
};
pub use base::{
    Actor, Checksum, ContentError, Data, EndReason, Error, Field, FromVar, LevelId, Limits, Link, LookupError, Message,
    Missing, Name, Player, Refusal, Result, Rng, SaveError, Source, Stage, Time, Value, ValueError, Var, VarError,
    Wait, Whereabouts, nearest, printable, secs,
};
pub use content::{Level, Prefab};
pub use controller::{Bundle, Controller, Describe, Script, Several, Spawn, Spawnable};
pub use cx::{Actors, Changes, Cx, Frame, FrameCx, RenderCx, WorldCx};
pub use director::{Command, Inputs};
pub use inspect::Inspect;
pub use machine::{Change, DescribeState, Machine, MachineKind, State, Transition};
pub use records::{
    Action, AnyEnded, AnySpawned, AtCap, Axis, Button, Controls, Cull, Culled, Effect, Ended, Fault, Input,
    PlayerJoined, PlayerLeft, Pool, Resumed, Spawned, Timer, Timing, Trace, VarChanged,
};
pub use replay::{Cue, Cues, Divergence, History, Recording, Replay, Verifier};
pub use system::{Columns, DescribeSystem, Group, Members, Phase, Reads, Rows, System, Trigger};
pub use tools::{DeclaredTransition, PrefabNode, RunningTimer, Schema};
pub use world::{Difference, LocalRunner, Pad, SavedWorld, Snapshot, World, WorldBuilder};
