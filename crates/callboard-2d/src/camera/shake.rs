use callboard_core::{DescribeSystem, FrameCx, Player, Result, System};
use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};

use super::ActiveCamera;
use crate::{Camera, Viewport, math, shared_screen::is_for_this_host};

/// Shakes the view of whichever camera is active. Gameplay raises it as an effect: `cx.effect(Shake::new(4.0, 0.3))`.
///
/// It follows the host's clock, so it goes on through a hit-stop. Of several at once, the strongest is felt.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[must_use = "raise it as an effect"]
pub struct Shake {
    /// How far the view moves at first along each axis, in the world's units.
    pub strength: f32,
    /// The seconds over which it dies away.
    pub seconds: f32,
    /// If set, only this player's view shakes.
    pub player: Option<Player>,
}

impl Default for Shake {
    fn default() -> Self {
        Self::new(4.0, 0.3)
    }
}

impl Shake {
    /// A shake for all who watch.
    pub fn new(strength: f32, seconds: f32) -> Self {
        Self { strength, seconds, player: None }
    }

    /// The same, for one player's host only.
    pub fn player(self, player: Player) -> Self {
        Self { player: Some(player), ..self }
    }
}

/// The shakes that this host shows, each with the seconds that it has lasted.
#[derive(Default)]
struct Shaking(Vec<(Shake, f32)>);

/// The system that moves the view.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ShakeView;

impl System for ShakeView {
    fn describe(this: &mut DescribeSystem<Self>) {
        // It comes after the hooks that frame the view, which would undo it at the edge of a room.
        this.order(Camera::ORDER + 100).render(Self::run);
    }
}

impl ShakeView {
    fn run(&self, cx: &mut FrameCx) -> Result {
        let (dt, clock) = (cx.dt(), cx.clock());
        for (_, age) in &mut cx.local::<Shaking>().0 {
            *age += dt;
        }
        for &shake in cx.effects::<Shake>() {
            if shake.strength.is_finite() && is_for_this_host(shake.player, cx) {
                cx.local::<Shaking>().0.push((shake, 0.0));
            }
        }
        let Shaking(shakes) = cx.local();
        shakes.retain(|&(shake, age)| age < math::min(shake.seconds, 60.0));
        let strengths =
            shakes.iter().map(|&(shake, age)| shake.strength.abs() * math::pow(1.0 - age / shake.seconds, 2.0));
        let Some(strength) = strengths.reduce(math::max) else { return Ok(()) };
        // With no camera nothing sets the view afresh, and the shake would add up.
        if cx.local::<ActiveCamera>().0.is_some() && !cx.local::<Viewport>().pinned {
            cx.local::<Viewport>().view.center += wobble(clock) * strength;
        }
        Ok(())
    }
}

/// A path within one unit along each axis. Its waves have unrelated rates, so that it shows no pattern.
fn wobble(clock: f64) -> Vec2 {
    let wave = |hertz: f64| math::sin((clock * hertz).fract() as f32 * std::f32::consts::TAU);
    vec2(0.7 * wave(13.1) + 0.3 * wave(23.7), 0.7 * wave(17.3) + 0.3 * wave(7.9))
}
