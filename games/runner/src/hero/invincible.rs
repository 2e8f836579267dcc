//! Invincibility goes on through every move, so it is a machine of its own.

use callboard::prelude::*;

use crate::{
    course::{ENEMIES, GotStar, HEROES},
    cue::{Moment, cue},
};

/// The machine of whether enemies can touch a hero.
pub struct Luck;

impl MachineKind for Luck {}

/// Enemies kill.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mortal;

impl State for Mortal {
    type Machine = Luck;

    fn describe(this: &mut DescribeState<Self>) {
        this.from::<Invincible>().when(|cx| {
            let left = cx.state::<Invincible>(cx.me()).ok()?.left(cx.time());
            (left == Time::ZERO).then_some(Mortal)
        });
    }

    fn enter(&mut self, cx: &mut Cx) -> Result {
        cx.get_mut::<Collider>()?.mask = Mask::except(&[HEROES]);
        Ok(())
    }
}

/// Passes through enemies, for a while after taking a star. Pits and walls are as deadly as ever.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Invincible {
    until: Time,
}

impl Invincible {
    /// How long a star lasts.
    pub const TIME: Time = secs(6.0);

    /// How much of it is left.
    pub fn left(&self, now: Time) -> Time {
        self.until - now
    }

    fn another_star(&mut self, _: &GotStar, cx: &mut Cx) -> Result {
        self.until = cx.time() + Self::TIME;
        cue(Moment::Star, cx)
    }
}

impl State for Invincible {
    type Machine = Luck;

    fn describe(this: &mut DescribeState<Self>) {
        this.from::<Mortal>().on(|_: &GotStar, cx| Some(Invincible { until: cx.time() + Self::TIME }));
        this.on(Self::another_star);
    }

    fn enter(&mut self, cx: &mut Cx) -> Result {
        cx.get_mut::<Collider>()?.mask = Mask::except(&[HEROES, ENEMIES]);
        cue(Moment::Star, cx)
    }
}
