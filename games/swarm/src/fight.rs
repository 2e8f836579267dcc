//! The rules around the shooting: who gets a ship, starting, hit-stop, winning, losing and trying again.

use callboard::{Shake, Sound, prelude::*};

use crate::{
    FIRE, PAUSE, RETRY,
    ship::{Ship, flying, ship_of},
};

/// Further players watch until a ship is free.
pub const SHIPS: usize = 2;
/// How long the world stands still for an [`Impact`] of force 1, in seconds.
const HIT_STOP: f32 = 0.1;

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.level_resource("Fight", Fight::Title)
        .controller::<Referee>("Referee")
        .command::<Request>("Request")
        .event::<Impact>("Impact")
        .effect::<Explosion>("Explosion");
    // Until version 2, the referee ended a hit-stop with a timer of its own.
    app.save_version(2, |changes| {
        changes.removed_type("Thaw").removed_field("Referee", "thaw").edit(|cx| Ok(cx.set_world_time_scale(1.0)?))
    });
}

/// How far the fight has got. The boss's chart hears of each change as a signal: `start`, `won` or `lost`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fight {
    /// Nobody has fired yet.
    Title,
    /// It is being fought.
    On {
        /// The game time at which it began.
        since: Time,
    },
    /// The core is broken, or every ship is.
    Over {
        /// Whether the players won.
        won: bool,
        /// How long it lasted.
        took: Time,
    },
}

impl Fight {
    pub(crate) fn end(won: bool, cx: &mut Cx) -> Result {
        if let &Self::On { since } = cx.resource()? {
            *cx.resource_mut()? = Self::Over { won, took: cx.time() - since };
            cx.broadcast(Signal::new(if won { "won" } else { "lost" }));
        }
        Ok(())
    }
}

/// Broadcast when something breaks. The world stands still for a moment, so that the blow is felt.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Impact {
    /// Where it was.
    pub at: Vec2,
    /// 1 for a turret, and more for what matters more.
    pub force: f32,
}

/// The effect of an [`Impact`]. Rollbacks neither repeat nor lose it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explosion(pub Impact);

/// What a player asks for in the menu. The two of a fight are on one side, so either may.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Stops a fight.
    Pause,
    /// Lets it go on.
    Resume,
    /// Goes from a pause back to the title.
    GiveUp,
}

#[derive(Clone, Serialize, Deserialize)]
struct Referee;

impl Controller for Referee {
    fn describe(this: &mut Describe<Self>) {
        this.while_paused().on(Self::freeze).on(Self::left);
        this.on(
            |_, request: &Command<Request>, cx| {
                if ship_of(cx, request.player).is_some() { Self::grant(request.value, cx) } else { Ok(()) }
            },
        );
        this.on(
            |_, focus: &Command<FocusChanged>, cx| {
                if focus.value.focused { Ok(()) } else { Self::grant(Request::Pause, cx) }
            },
        );
    }

    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        // The last fight may have been left in a pause.
        cx.set_paused(false);
        Ok(())
    }

    /// Gives the free ships to players who have none.
    fn before_simulate(&mut self, cx: &mut Cx) -> Result {
        while cx.actors::<Ship>().len() < SHIPS {
            let Some(player) = cx.players().find(|&player| ship_of(cx, player).is_none()) else { break };
            let side = if player.seat().is_multiple_of(2) { -1.0 } else { 1.0 };
            let ship = cx.spawn(Spawn::prefab("ship").with(Transform::at(vec2(420.0 * side, 120.0))))?;
            cx.possess(player, ship)?;
            cx.set_paused(false);
        }
        Ok(())
    }

    fn after_simulate(&mut self, cx: &mut Cx) -> Result {
        let pressed =
            |button| cx.players().any(|player| ship_of(cx, player).is_some() && cx.input_of(player).pressed(button));
        let [fire, pause, retry] = [FIRE, PAUSE, RETRY].map(pressed);
        let fight = *cx.resource::<Fight>()?;
        if retry && (cx.is_paused() || matches!(fight, Fight::Over { .. })) {
            Self::restart(cx)?;
        } else if fire && fight == Fight::Title {
            *cx.resource_mut()? = Fight::On { since: cx.time() };
            cx.broadcast(Signal::new("start"));
        } else if cx.actors::<Ship>().len() > 0 && flying(cx).next().is_none() {
            Fight::end(false, cx)?;
        } else if pause && matches!(fight, Fight::On { .. }) && cx.players().count() == 1 {
            // One player cannot stop the fight for another.
            cx.set_paused(!cx.is_paused());
        }
        Ok(())
    }
}

impl Referee {
    fn grant(request: Request, cx: &mut Cx) -> Result {
        match request {
            Request::GiveUp if cx.is_paused() => Self::restart(cx)?,
            _ => cx.set_paused(request == Request::Pause && matches!(cx.resource()?, Fight::On { .. })),
        }
        Ok(())
    }

    fn restart(cx: &mut Cx) -> Result {
        Ok(cx.restart_level(cx.level_of(cx.me()).ok_or_else(|| Error::msg("the referee is in no level"))?)?)
    }

    fn freeze(&mut self, &impact: &Impact, cx: &mut Cx) -> Result {
        cx.effect(Explosion(impact));
        cx.effect(Shake::new(5.0 * impact.force, 0.8));
        cx.effect(Sound::new("explosion").at(impact.at).speed(1.3 / impact.force.sqrt()));
        Ok(cx.slow_time(0.0, secs((HIT_STOP * impact.force).into()))?)
    }

    fn left(&mut self, left: &PlayerLeft, cx: &mut Cx) -> Result {
        if let Some(ship) = ship_of(cx, left.player) {
            cx.destroy(ship);
        }
        Ok(())
    }
}
