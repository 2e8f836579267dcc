//! The `callboard` tool, run as a user runs it, and the files that users keep.
#![cfg(feature = "cli")]

#[cfg(feature = "chart")]
mod chart;
#[cfg(all(feature = "chart", feature = "import"))]
mod formats;
#[cfg(feature = "import")]
mod level;
#[cfg(all(feature = "csv", feature = "window"))]
mod media;
mod new;
#[cfg(feature = "import")]
mod packages;
#[cfg(all(feature = "chart", feature = "import"))]
mod patched;
#[cfg(all(feature = "net", feature = "physics"))]
mod pile;
mod plugins;
mod saves;
#[cfg(feature = "csv")]
mod tables;
