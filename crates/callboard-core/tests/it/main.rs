//! The core's promises, each as a small scenario.

mod support;

mod advice;
mod cascades;
mod content;
mod controllers;
mod costs;
mod crowds;
mod ending;
mod events;
mod faults;
mod gates;
mod hierarchy;
mod hints;
mod host;
mod host_adapters;
mod imports;
mod input_edges;

mod levels;
mod life_spans;
mod limits;
mod machine_crowds;
mod machines;
mod pairs;
mod panics;
mod patches;
mod players;
mod pools;
mod queries;
mod random;
mod reload;
mod ron_syntax;
mod saves;
mod slowdowns;
mod starting;
mod state_types;
mod store_model;
mod systems;
mod tick;
mod timers;
mod tools;
