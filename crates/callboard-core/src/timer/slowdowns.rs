//! Hit-stops and slow motion, which end by themselves.

use crate::base::{Actor, Scale, Time};
use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Slowdown {
    /// `None` for the whole world.
    pub actor: Option<Actor>,
    pub scale: Scale,
    /// In unscaled time, so that it runs out even while time stands still.
    pub left: Time,
}

/// The scale that some overlapping slowdowns come to. The slowest wins, so two blows at once feel like one.
pub(crate) fn slowest(slowdowns: &[Slowdown]) -> Scale {
    let running = slowdowns.iter().filter(|slowdown| slowdown.left > Time::ZERO);
    running.map(|slowdown| slowdown.scale).min().unwrap_or(Scale::ONE)
}
