//! Points for distance and coins, and the high score.

use std::collections::BTreeMap;

use callboard::prelude::*;

use crate::{
    course::GotCoin,
    cue::{Moment, cue},
    hero::Hero,
};

const PIXELS_PER_METRE: f32 = 16.0;
pub(crate) const POINTS_PER_COIN: u32 = 10;
/// The high score's name in the profile.
const BEST: &str = "best";

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.controller::<Score>("Score")
        .resource("HighScores", HighScores::default())
        .system("ReadHighScores", ReadHighScores);
}

/// What one hero has earned.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Score {
    /// How far it has run.
    pub metres: u32,
    /// How many coins it has taken.
    pub coins: u32,
    /// Whether this run has ended, above its player's high score.
    pub is_record: bool,
    from: f32,
}

impl Score {
    /// A point for each metre, and ten for each coin.
    pub fn points(&self) -> u32 {
        self.metres.saturating_add(self.coins.saturating_mul(POINTS_PER_COIN))
    }

    fn got_coin(&mut self, _: &GotCoin, cx: &mut Cx) -> Result {
        self.coins = self.coins.saturating_add(1);
        cue(Moment::Coin, cx)
    }

    fn bank(&mut self, cx: &mut Cx) -> Result {
        let Some(player) = cx.authority(cx.me()) else { return Ok(()) };
        if self.points() > cx.resource::<HighScores>()?.of(player) {
            self.is_record = true;
            cx.resource_mut::<HighScores>()?.0.insert(player, self.points());
            // Every host gets every effect, so in a race each would store the others' scores as its own.
            if cx.players().count() == 1 {
                cx.effect(SaveToProfile::new(BEST, self.points()));
            }
        }
        Ok(())
    }
}

impl Controller for Score {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Hero>().on(Self::got_coin);
    }

    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        self.from = cx.world_position(cx.me())?.x;
        Ok(())
    }

    fn after_simulate(&mut self, cx: &mut Cx) -> Result {
        if cx.get::<Hero>()?.is_running() {
            self.metres = ((cx.world_position(cx.me())?.x - self.from) / PIXELS_PER_METRE) as u32;
            Ok(())
        } else {
            self.bank(cx)
        }
    }

    /// A run that is cut short, as by closing the window, counts too.
    fn end_play(&mut self, _: EndReason, cx: &mut Cx) -> Result {
        self.bank(cx)
    }
}

/// Each player's best points.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HighScores(BTreeMap<Player, u32>);

impl HighScores {
    /// One player's; 0 before their first run.
    pub fn of(&self, player: Player) -> u32 {
        self.0.get(&player).copied().unwrap_or(0)
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct ReadHighScores;

impl System for ReadHighScores {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.react_to_event(|_, profile: &Command<Profile>, cx| {
            let stored = profile.value.get(BEST)?.unwrap_or(0);
            let best = cx.resource_mut::<HighScores>()?.0.entry(profile.player).or_default();
            *best = stored.max(*best);
            Ok(())
        });
    }
}
