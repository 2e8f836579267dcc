use callboard::prelude::*;

use super::{Fall, Jump, JumpPressed, Moves, STANDING, leap, pose};
use crate::cue::{Moment, cue};

/// A second jump, in the air. There is no third, as this state does not lead to itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DoubleJump;

impl DoubleJump {
    pub(crate) const SPEED: f32 = 380.0;
}

impl State for DoubleJump {
    type Machine = Moves;

    fn describe(this: &mut DescribeState<Self>) {
        this.from::<Jump>().or::<Fall>().on(|_: &JumpPressed, _| Some(DoubleJump));
    }

    fn enter(&mut self, cx: &mut Cx) -> Result {
        leap(Self::SPEED, cx)?;
        pose(STANDING, "spin", cx)?;
        cue(Moment::DoubleJump, cx)
    }
}
