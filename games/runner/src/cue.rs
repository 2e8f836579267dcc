//! What the simulation tells those who watch and listen.

use callboard::{Shake, Sound, prelude::*};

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

/// Raises a cue and its sound for the hero whose hook is running.
pub(crate) fn cue(moment: Moment, cx: &mut Cx) -> Result {
    let cue = Cue { moment, at: cx.world_position(cx.me())?, player: cx.authority(cx.me()) };
    cx.effect(cue);
    let sound = match moment {
        Moment::Jump => Sound::new("jump"),
        Moment::DoubleJump => Sound::new("jump").speed(1.35),
        Moment::Slide => Sound::new("slide"),
        Moment::Land => Sound::new("land"),
        Moment::Coin => Sound::new("coin"),
        Moment::Star => Sound::new("star"),
        Moment::Death => Sound::new("death"),
        Moment::Finish => Sound::new("finish"),
    };
    // In a race each hero is quieter, and is heard from its side of the screen.
    let crowd = cx.players().count() as f32;
    cx.effect(if crowd > 1.0 { sound.at(cue.at).volume(1.0 / crowd.sqrt()) } else { sound });
    if let (Moment::Death, Some(player)) = (moment, cue.player) {
        cx.effect(Shake::new(3.0, 0.3).player(player));
    }
    Ok(())
}
