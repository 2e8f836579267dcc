//! The core's promises, each as a small scenario.

mod support;

mod advice;
mod controllers;
mod ending;
mod events;
mod faults;
mod gates;
mod hierarchy;
mod host;
mod levels;
mod limits;
mod machines;
mod pools;
mod queries;
mod reload;
mod saves;
mod starting;
mod systems;
mod tick;
mod timers;
