//! Network play for callboard: the same game, online, with no netcode in its gameplay.
//!
//! A [`Server`] decides which inputs and commands each tick had, runs a world for each room, and sends those inputs
//! on. A [`Client`] follows in a confirmed world of its own, and shows a predicted copy. So traffic does not grow
//! with the number of actors, and every client can see the whole world.
//!
//! Both take their time from the caller and their datagrams from a [`Socket`]: [`Udp`] for real play, a
//! [`MemoryNetwork`] for tests on virtual time, and a [`SimulatedLink`] around either to make it worse.
//!
//! Games usually reach all this through the `serve`, `host` and `join` commands of `callboard::main`.

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::return_self_not_must_use)]

// Lowest first.
mod error;
pub mod limits;
mod reason;

mod access;
mod socket;

mod wire;

mod input_rules;

mod client;
mod server;

#[cfg(test)]
mod fuzz;

pub use access::{Access, Key, Pass, Secret, Token};
pub use client::{Client, ClientSettings, Desync, Notice, Prediction, Stats, Status};
pub use error::NetError;
pub use reason::Reason;
pub use server::{Event, Histogram, Lag, Member, Metrics, Outcome, Seated, Server, ServerSettings};
#[cfg(all(feature = "web", not(target_family = "wasm")))]
pub use socket::web::{Certificate, CrossPlay, WebSettings};
pub use socket::{Conditions, MemoryNetwork, MemorySocket, Sender, SimulatedLink, Socket, Udp};

fn tick_duration(app: &callboard_core::App) -> std::time::Duration {
    std::time::Duration::from_secs_f64(app.timestep().as_secs_f64())
}

/// No game code runs under any of this crate's locks, so a poisoned one holds nothing that is half changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
