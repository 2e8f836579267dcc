//! A sound for each cue. The files come from `art/sounds.py`.

use callboard::{Playlist, Sound, prelude::*};

use crate::cue::{Cue, Moment};

/// How loud the heroes of other players are.
const OTHERS: f32 = 0.3;

#[derive(Clone, Serialize, Deserialize)]
pub struct Foley;

impl System for Foley {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.render(Self::play);
    }
}

impl Foley {
    fn play(&self, cx: &mut FrameCx) -> Result {
        for cue in cx.effects::<Cue>() {
            let sound = match cue.moment {
                Moment::Jump => Sound::new("jump"),
                Moment::DoubleJump => Sound::new("jump").speed(1.35),
                Moment::Slide => Sound::new("slide"),
                Moment::Land => Sound::new("land"),
                Moment::Coin => Sound::new("coin"),
                Moment::Star => Sound::new("star"),
                Moment::Death => Sound::new("death"),
                Moment::Finish => Sound::new("finish"),
            };
            let volume = if cue.player == cx.local_player() { 1.0 } else { OTHERS };
            cx.local::<Playlist>().push(sound.volume(volume));
        }
        Ok(())
    }
}
