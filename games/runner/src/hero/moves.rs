//! The basic moves. Where two transitions hold at once, the state that was registered first wins.

use callboard::prelude::*;

use super::{Hero, JumpPressed, Landed, SLIDING, STANDING, SlidePressed, Status, leap, pose};
use crate::{
    SLIDE,
    course::{Enemy, Finish},
    cue::{Moment, cue},
    race::Race,
};

/// The machine of what a hero is doing.
pub struct Moves;

impl MachineKind for Moves {}

/// Waits for the race to begin.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ready;

impl State for Ready {
    type Machine = Moves;

    fn enter(&mut self, cx: &mut Cx) -> Result {
        pose(STANDING, "idle", cx)
    }
}

/// On its feet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run;

impl State for Run {
    type Machine = Moves;

    fn describe(this: &mut DescribeState<Self>) {
        this.from::<Ready>().when(|cx| cx.resource::<Race>().ok()?.begun.then_some(Run));
        this.from::<Slide>().when(|cx| (!cx.input().held(SLIDE)).then_some(Run));
        this.from_any().on(|_: &Landed, _| Some(Run));
    }

    fn enter(&mut self, cx: &mut Cx) -> Result {
        cx.get_mut::<Hero>()?.status = Status::Running;
        pose(STANDING, "run", cx)
    }
}

/// In the air after a jump.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Jump;

impl Jump {
    pub(crate) const SPEED: f32 = 420.0;
}

impl State for Jump {
    type Machine = Moves;

    fn describe(this: &mut DescribeState<Self>) {
        this.from::<Run>().or::<Slide>().on(|_: &JumpPressed, _| Some(Jump));
        this.from::<Fall>().on(|_: &JumpPressed, cx| {
            let fall = cx.state::<Fall>(cx.me()).ok()?;
            (cx.time() - fall.since <= Fall::GRACE).then_some(Jump)
        });
    }

    fn enter(&mut self, cx: &mut Cx) -> Result {
        leap(Self::SPEED, cx)?;
        cue(Moment::Jump, cx)
    }

    fn update(&mut self, cx: &mut Cx) -> Result {
        let rising = cx.get::<Body>()?.velocity.y < 0.0;
        pose(STANDING, if rising { "rise" } else { "fall" }, cx)
    }
}

/// In the air after running off a ledge.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fall {
    since: Time,
}

impl Fall {
    /// For this long, a jump still counts as one from the ledge.
    const GRACE: Time = secs(0.1);
}

impl State for Fall {
    type Machine = Moves;

    fn describe(this: &mut DescribeState<Self>) {
        this.from::<Run>().or::<Slide>().when(|cx| {
            let on_ground = cx.get::<Body>().ok()?.on_ground();
            (!on_ground).then(|| Fall { since: cx.time() })
        });
    }

    fn enter(&mut self, cx: &mut Cx) -> Result {
        pose(STANDING, "fall", cx)
    }
}

/// Low enough to pass under a wasp.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slide;

impl State for Slide {
    type Machine = Moves;

    fn describe(this: &mut DescribeState<Self>) {
        this.from::<Run>().on(|_: &SlidePressed, _| Some(Slide));
        // The key may have gone down in the air.
        this.from::<Run>().when(|cx| cx.input().held(SLIDE).then_some(Slide));
    }

    fn enter(&mut self, cx: &mut Cx) -> Result {
        pose(SLIDING, "slide", cx)?;
        cue(Moment::Slide, cx)
    }
}

/// Touched an enemy, ran into a wall or fell off the course. Only a retry, with a new hero, gets past this.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dead;

impl State for Dead {
    type Machine = Moves;

    fn describe(this: &mut DescribeState<Self>) {
        this.from_any().on(|touch: &ContactEnter, cx| cx.has::<Enemy>(touch.other).then_some(Dead));
        this.from_any().when(|cx| {
            let body = cx.get::<Body>().ok()?;
            (body.on_ground() && body.on_wall() || is_lost(cx)).then_some(Dead)
        });
    }

    fn enter(&mut self, cx: &mut Cx) -> Result {
        retire(cx)?;
        cx.get_mut::<Body>()?.velocity = vec2(-140.0, -220.0);
        cue(Moment::Death, cx)
    }

    fn update(&mut self, cx: &mut Cx) -> Result {
        let lying = cx.get::<Body>()?.on_ground();
        pose(SLIDING, if lying { "lie" } else { "tumble" }, cx)?;
        rest_if_lost(cx)
    }

    fn can_exit(&self, _: &Cx) -> bool {
        false
    }
}

/// Past the flag of a course that has one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finished;

impl State for Finished {
    type Machine = Moves;

    fn describe(this: &mut DescribeState<Self>) {
        this.from_any().on(|touch: &ContactEnter, cx| cx.has::<Finish>(touch.other).then_some(Finished));
    }

    fn enter(&mut self, cx: &mut Cx) -> Result {
        retire(cx)?;
        pose(STANDING, "idle", cx)?;
        cue(Moment::Finish, cx)
    }

    fn update(&mut self, cx: &mut Cx) -> Result {
        rest_if_lost(cx)
    }

    fn can_exit(&self, _: &Cx) -> bool {
        false
    }
}

fn retire(cx: &mut Cx) -> Result {
    cx.get_mut::<Hero>()?.status = Status::Out(cx.time());
    Ok(())
}

/// Whether the hero has dropped out of sight, below the whole course.
fn is_lost(cx: &Cx) -> bool {
    let both = cx.resource::<Race>().ok().zip(cx.world_position(cx.me()).ok());
    both.is_some_and(|(race, feet)| feet.y > race.bottom + STANDING.y)
}

/// Keeps a hero that is out from falling for ever.
fn rest_if_lost(cx: &mut Cx) -> Result {
    if is_lost(cx) {
        cx.set_ticking::<Body>(cx.me(), false)?;
    }
    Ok(())
}
