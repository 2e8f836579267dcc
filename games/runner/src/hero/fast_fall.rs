use callboard::prelude::*;

use super::{DoubleJump, Fall, Jump, Moves, STANDING, SlidePressed, pose};

/// A dive for the ground.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FastFall;

impl FastFall {
    pub(crate) const SPEED: f32 = 520.0;
}

impl State for FastFall {
    type Machine = Moves;

    fn describe(this: &mut DescribeState<Self>) {
        this.from::<Jump>().or::<DoubleJump>().or::<Fall>().on(|_: &SlidePressed, _| Some(FastFall));
    }

    fn enter(&mut self, cx: &mut Cx) -> Result {
        let down = &mut cx.get_mut::<Body>()?.velocity.y;
        *down = math::max(*down, Self::SPEED);
        pose(STANDING, "dive", cx)
    }
}
