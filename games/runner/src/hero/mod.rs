//! The fox that a player steers.
//!
//! [`Hero`] turns keys and physics into events, and the states of the [`Moves`] machine decide what those mean. Each
//! state declares the ways into itself, so [`DoubleJump`], [`FastFall`] and [`Invincible`] each take one file and a
//! line in this module's plugin, and no other state knows of them.

mod double_jump;
mod fast_fall;
mod invincible;
mod moves;

use callboard::{Animator, prelude::*};

pub use double_jump::DoubleJump;
pub use fast_fall::FastFall;
pub use invincible::{Invincible, Luck, Mortal};
pub use moves::{Dead, Fall, Finished, Jump, Moves, Ready, Run, Slide};

use crate::{
    JUMP, SLIDE,
    course::GROUND,
    cue::{Moment, cue},
    race::Race,
};

/// The hero's size on its feet, in pixels.
pub(crate) const STANDING: Vec2 = vec2(12.0, 26.0);
/// Its size in a slide.
pub(crate) const SLIDING: Vec2 = vec2(12.0, 12.0);
/// A jump that is pressed this long before landing still counts.
const JUMP_MEMORY: Time = secs(0.14);

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.controller::<Hero>("Hero")
        .event::<JumpPressed>("JumpPressed")
        .event::<SlidePressed>("SlidePressed")
        .event::<Landed>("Landed")
        .machine::<Moves>("Moves")
        .state::<Dead>("Dead")
        .state::<Finished>("Finished")
        .state::<Ready>("Ready")
        .state::<Run>("Run")
        .state::<Jump>("Jump")
        .state::<Fall>("Fall")
        .state::<Slide>("Slide")
        .state::<DoubleJump>("DoubleJump")
        .state::<FastFall>("FastFall")
        .machine::<Luck>("Luck")
        .state::<Mortal>("Mortal")
        .state::<Invincible>("Invincible");
}

#[derive(Clone, Serialize, Deserialize)]
struct JumpPressed;

#[derive(Clone, Serialize, Deserialize)]
struct SlidePressed;

#[derive(Clone, Serialize, Deserialize)]
struct Landed;

/// What all of a hero's states share. Its position is that of its feet.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Hero {
    status: Status,
    airborne: bool,
    /// When jump was last pressed, unless that press has been used.
    jump_pressed: Option<Time>,
}

/// A hero's part in the race.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// At the start.
    #[default]
    Waiting,
    /// On the way.
    Running,
    /// Dead or finished, since this time.
    Out(Time),
}

impl Controller for Hero {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Body>().requires::<Animator>().requires::<Machine<Moves>>();
    }

    fn input(&mut self, input: &mut Input, cx: &mut Cx) -> Result {
        if input.pressed(JUMP) {
            self.jump_pressed = Some(cx.time());
        }
        // A press is offered until a state uses it. Just above the ground it is held back, as it means a fresh jump.
        if self.jump_pressed.is_some_and(|pressed| cx.time() - pressed <= JUMP_MEMORY) && !is_about_to_land(cx)? {
            cx.send(cx.me(), JumpPressed);
        }
        if input.pressed(SLIDE) {
            cx.send(cx.me(), SlidePressed);
        }
        Ok(())
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let (speed, braking) = (cx.resource::<Race>()?.speed, 400.0 * cx.dt());
        let forward = &mut cx.get_mut::<Body>()?.velocity.x;
        *forward = if self.is_running() { speed } else { math::approach(*forward, 0.0, braking) };
        Ok(())
    }

    fn after_simulate(&mut self, cx: &mut Cx) -> Result {
        let was_airborne = std::mem::replace(&mut self.airborne, !cx.get::<Body>()?.on_ground());
        if was_airborne && !self.airborne && self.is_running() {
            cx.send(cx.me(), Landed);
            cue(Moment::Land, cx)?;
        }
        Ok(())
    }
}

impl Hero {
    /// Its part in the race.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether it has set off, and is neither dead nor finished.
    pub fn is_running(&self) -> bool {
        self.status == Status::Running
    }

    /// How long it has been dead or finished, if it is.
    pub fn time_out(&self, now: Time) -> Option<Time> {
        if let Status::Out(since) = self.status { Some(now - since) } else { None }
    }
}

/// A player's hero, unless they only watch.
pub fn hero_of(cx: &impl Inspect, player: Player) -> Option<Actor> {
    cx.possessed(player).find(|&actor| cx.has::<Hero>(actor))
}

/// The heroes that are running, and where they are.
pub fn runners(cx: &impl Inspect) -> impl Iterator<Item = (Actor, Vec2)> {
    let running = cx.actors::<Hero>().filter(|&hero| cx.of::<Hero>(hero).is_ok_and(Hero::is_running));
    running.filter_map(|hero| Some((hero, cx.world_position(hero).ok()?)))
}

/// The running hero that is furthest ahead, and where it is.
pub fn leader(cx: &impl Inspect) -> Option<(Actor, Vec2)> {
    runners(cx).max_by(|(_, a), (_, b)| a.x.total_cmp(&b.x))
}

/// How far a falling hero gets well within the time that a press of jump is remembered.
pub(crate) fn landing_path(velocity: Vec2, gravity: f32) -> Vec2 {
    let seconds = JUMP_MEMORY.as_secs_f32() * 0.8;
    (velocity + Vec2::Y * (gravity * seconds / 2.0)) * seconds
}

fn is_about_to_land(cx: &mut Cx) -> Result<bool> {
    let (&Body { velocity, gravity, .. }, &collider) = (cx.get::<Body>()?, cx.get::<Collider>()?);
    if velocity.y <= 0.0 {
        return Ok(false);
    }
    let from = cx.world_position(cx.me())? + collider.offset;
    let hit = cx.cast_shape(collider.shape, from, landing_path(velocity, gravity), Filter::from(GROUND).solid());
    Ok(hit.is_some_and(|floor| floor.normal.y < 0.0))
}

/// Gives the hero a size, and a clip of `content/images/hero.clips.ron`.
fn pose(size: Vec2, clip: &'static str, cx: &mut Cx) -> Result {
    let collider = cx.get_mut::<Collider>()?;
    (collider.shape, collider.offset) = (Shape::Box(size), vec2(0.0, -size.y / 2.0));
    cx.get_mut::<Animator>()?.play(clip);
    Ok(())
}

/// Throws the hero upwards, which uses up the press.
fn leap(speed: f32, cx: &mut Cx) -> Result {
    let hero = cx.get_mut::<Hero>()?;
    (hero.airborne, hero.jump_pressed) = (true, None);
    cx.get_mut::<Body>()?.velocity.y = -speed;
    Ok(())
}
