//! What the simulation tells those who watch and listen.

use callboard::prelude::*;

/// The effect of something that happened to a hero. Rollbacks neither repeat nor lose it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cue {
    /// What happened.
    pub moment: Moment,
    /// Where the hero's feet were.
    pub at: Vec2,
    /// Whose hero it was.
    pub player: Option<Player>,
}

/// What a [`Cue`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Moment {
    Jump,
    DoubleJump,
    Slide,
    Land,
    Coin,
    Star,
    Death,
    Finish,
}

/// Raises a cue for the hero whose hook is running.
pub(crate) fn cue(moment: Moment, cx: &mut Cx) -> Result {
    let cue = Cue { moment, at: cx.world_position(cx.me())?, player: cx.authority(cx.me()) };
    cx.effect(cue);
    Ok(())
}
