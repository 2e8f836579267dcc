use std::time::Duration;

use crate::{NetError, error::check_range};

/// What a client runs ahead of the server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prediction {
    /// The player's own actors. All others are proxies, drawn between confirmed ticks: never wrong, but a round trip
    /// behind. It suits a large world whose players seldom touch.
    OwnActors,
    /// The whole world, with other players holding what they last held. All is drawn at one moment, and others are
    /// corrected when they turn out to have done something else. It suits a versus game.
    #[default]
    Everything,
}

/// How a [`Client`](crate::Client) plays. Start from the default, and change fields.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ClientSettings {
    /// What it predicts.
    pub prediction: Prediction,
    /// Ticks between a press and its showing: 0, and at most 60. Each one makes rollbacks a tick shorter.
    pub input_delay: u32,
    /// How many ticks it runs past the confirmed world before it stands still: 60, and at most 180.
    pub longest_prediction: u32,
    /// How long the server may be silent: 10 seconds.
    pub timeout: Duration,
}

impl Default for ClientSettings {
    fn default() -> Self {
        Self {
            prediction: Prediction::default(),
            input_delay: 0,
            longest_prediction: 60,
            timeout: Duration::from_secs(10),
        }
    }
}

impl ClientSettings {
    pub(super) fn check(&self) -> Result<(), NetError> {
        // The sum of the first two limits stays below `limits::TICKS_AHEAD`.
        check_range("the input delay", self.input_delay, 0, 60)?;
        check_range("the longest prediction", self.longest_prediction, 1, 180)?;
        check_range("the timeout", self.timeout, Duration::from_millis(500), Duration::MAX)
    }
}
