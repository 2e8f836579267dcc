//! Servers and clients on a network in memory, on virtual time.

mod access;
mod arena;
mod checking;
mod clock;
mod inputs;
mod joining;
mod link;
mod prediction;
mod rig;
mod rooms;
mod soak;
