//! What runs a callboard game on a player's machine.

#[cfg(feature = "reload")]
mod reload;

#[cfg(feature = "reload")]
pub use reload::LiveReload;
