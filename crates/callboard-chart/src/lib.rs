//! Statecharts and sequences: behaviour as data, which designers can write and which survives a save.
//!
//! A [`Chart`] is written in RON, built in code or read from W3C SCXML. It is compiled once, when the app is built. An
//! actor runs it by having a [`Statechart`], and talks to it with [`Signal`]s and variables.
//! A [`Sequence`] is "do, wait, do"; any hook can [`play`](Play::play) one.
//!
//! ```
//! use callboard_chart::{AddCharts, Chart, ChartState, Signal, Statechart, Transition};
//! use callboard_core::{App, Inspect, secs, testing::TestWorld};
//!
//! let door = Chart::new()
//!     .state(ChartState::new("shut").transition(Transition::on("knock").to("open")))
//!     .state(ChartState::new("open").transition(Transition::after(secs(1.0)).to("shut")));
//! let mut world = TestWorld::new(&App::builder().chart("door", door).build()?);
//! let door = world.edit(|cx| cx.spawn(Statechart::new("door")))?;
//!
//! world.edit(|cx| cx.send(door, Signal::new("knock")));
//! assert!(world.of::<Statechart>(door)?.is_in("open"));
//! assert!(world.run(60).of::<Statechart>(door)?.is_in("shut"));
//! # Ok::<(), callboard_core::Error>(())
//! ```

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::return_self_not_must_use)]

// Lowest first.
mod diagnostic;
mod duration;
mod ease;
mod events;
mod limits;
mod state_set;

mod expr;
mod model;
mod sequence;

mod ron;
mod scxml;

mod compile;
mod interpreter;
mod program;

mod library;
mod outline;

mod playing;
mod plugin;
mod statechart;

pub use duration::parse_duration;
pub use ease::Ease;
pub use events::Signal;
pub use library::Charts;
pub use model::{Action, Chart, ChartState, Transition};
pub use outline::{Outline, StateKind, StateOutline, TransitionOutline};
pub use playing::{Play, Playback};
pub use plugin::{AddCharts, ChartPlugin};
pub use sequence::Sequence;
pub use statechart::Statechart;
