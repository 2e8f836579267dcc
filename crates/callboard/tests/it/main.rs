//! The `callboard` tool, run as a user runs it.
#![cfg(feature = "cli")]

#[cfg(feature = "chart")]
mod chart;
#[cfg(feature = "import")]
mod level;
mod new;
mod saves;
