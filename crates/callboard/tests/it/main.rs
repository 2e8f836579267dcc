//! The `callboard` tool, run as a user runs it, and the files that users keep.
#![cfg(feature = "cli")]

#[cfg(feature = "chart")]
mod chart;
#[cfg(all(feature = "chart", feature = "import"))]
mod formats;
#[cfg(feature = "import")]
mod level;
mod new;
#[cfg(feature = "import")]
mod packages;
#[cfg(all(feature = "chart", feature = "import"))]
mod patched;
mod saves;
