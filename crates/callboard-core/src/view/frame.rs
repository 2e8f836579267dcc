//! What the host knows about one frame.

use crate::base::{Player, debug};
use crate::report::Effect;
use crate::world_ref::WorldRef;

/// What the host knows about one frame, for [`World::render`](crate::World::render).
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pub(super) clock: f64,
    pub(super) dt: f32,
    pub(super) alpha: f32,
    pub(super) player: Option<Player>,
    pub(super) effects: &'a [Effect],
    pub(super) cancelled: &'a [Effect],
    pub(super) proxies_at: Option<(u64, f32)>,
    pub(crate) uncorrected: Option<Uncorrected<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Uncorrected<'a>(pub WorldRef<'a>);

debug! { Uncorrected<'_> {} }

impl<'a> Frame<'a> {
    /// A frame that lasts `dt` seconds and ends when the render clock reads `clock` seconds. It shows the last tick
    /// exactly, to [`Player::FIRST`].
    pub fn new(clock: f64, dt: f32) -> Self {
        Self {
            clock,
            dt,
            alpha: 1.0,
            player: Some(Player::FIRST),
            effects: &[],
            cancelled: &[],
            proxies_at: None,
            uncorrected: None,
        }
    }

    /// How far to draw things from the tick before the last (0) to the last (1).
    #[must_use]
    pub fn alpha(self, alpha: f32) -> Self {
        Self { alpha, ..self }
    }

    /// Who is watching; `None` for a spectator.
    #[must_use]
    pub fn player(self, player: Option<Player>) -> Self {
        Self { player, ..self }
    }

    /// The effects that came since the last frame, for render hooks to show.
    #[must_use]
    pub fn effects(self, effects: &'a [Effect]) -> Self {
        Self { effects, ..self }
    }

    /// The effects of earlier frames that a rollback has undone since the last one.
    #[must_use]
    pub fn cancelled(self, cancelled: &'a [Effect]) -> Self {
        Self { cancelled, ..self }
    }

    /// Proxies stand at this tick, not at the world's, and are drawn at this fraction of the way to it.
    #[must_use]
    #[doc(hidden)]
    pub fn proxies_at(self, tick: u64, alpha: f32) -> Self {
        Self { proxies_at: Some((tick, alpha)), ..self }
    }
}
