//! Servers and clients on a network in memory, on virtual time, and browsers on loopback.

mod access;
mod arena;
mod checking;
mod clock;
mod inputs;
mod joining;
mod link;
mod loading;
mod local_players;
mod prediction;
mod rig;
mod rooms;
mod soak;
mod threads;
mod udp;
mod web;
