//! The numbers that a designer would tune.

use callboard::prelude::*;

/// The service that the systems for difficulty and score are built from.
#[derive(Clone, Debug, Serialize)]
pub struct Rules {
    /// How fast a race begins, in pixels a second.
    pub first_speed: f32,
    /// How fast it gets.
    pub top_speed: f32,
    /// How long that takes.
    pub time_to_top: Time,
    /// A metre is worth one.
    pub points_per_coin: u32,
}

impl Default for Rules {
    fn default() -> Self {
        Self { first_speed: 160.0, top_speed: 300.0, time_to_top: secs(150.0), points_per_coin: 10 }
    }
}
