//! Points for distance and coins, and the high score.

use std::{cmp::Reverse, collections::BTreeMap};

use callboard::prelude::*;

use crate::{
    course::GotCoin,
    cue::{Moment, cue},
    hero::Hero,
    race::SEATS,
    rules::Rules,
};

const PIXELS_PER_METRE: f32 = 16.0;
/// The high score's name in the profile.
const BEST: &str = "best";

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.controller::<Score>("Score")
        .resource("HighScores", HighScores::default())
        .computed("Standings", Group::of::<Score>(), Standings::of)
        .bind_system("Scoring", |container| Ok(Scoring { points_per_coin: container.one::<Rules>()?.points_per_coin }))
        .bind_system("Records", |_| Ok(Records));
}

/// What one hero has earned.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Score {
    /// How far it has run.
    pub metres: u32,
    /// How many coins it has taken.
    pub coins: u32,
    /// Whether this run has ended, above its player's high score.
    pub is_record: bool,
    /// What the coins were worth.
    bonus: u32,
    /// Where it set off.
    from: f32,
}

impl Controller for Score {}

impl Score {
    /// A point for each metre, and more for coins.
    pub fn points(&self) -> u32 {
        self.metres.saturating_add(self.bonus)
    }
}

/// The heroes, from the most points to the fewest. It changes with each metre, so it keeps off the heap.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standings(pub [Option<Actor>; SEATS as usize]);

impl Standings {
    fn of(mut scores: Members<Score>) -> Self {
        let mut ranked = std::array::from_fn(|_| scores.next().map(|(hero, score)| (score.points(), Reverse(hero))));
        ranked.sort_unstable_by_key(|&place| Reverse(place));
        Self(ranked.map(|place| place.map(|(_, Reverse(hero))| hero)))
    }
}

fn running_heroes() -> Group {
    Group::of::<Score>().when(Hero::is_running)
}

/// Counts while a hero runs.
#[derive(Clone, Serialize, Deserialize)]
struct Scoring {
    points_per_coin: u32,
}

impl System for Scoring {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(running_heroes())
            .setup(Self::set_off)
            .react_to_group(Trigger::each_tick(Phase::AfterSimulate), Self::measure)
            .react_to_actor(Trigger::event::<GotCoin>(), Self::count_coin);
    }
}

impl Scoring {
    fn set_off(&mut self, cx: &mut Cx) -> Result {
        cx.get_mut::<Score>()?.from = cx.world_position(cx.me())?.x;
        Ok(())
    }

    fn measure(&mut self, cx: &mut Cx) -> Result {
        let x = cx.world_position(cx.me())?.x;
        let score = cx.get_mut::<Score>()?;
        score.metres = ((x - score.from) / PIXELS_PER_METRE) as u32;
        Ok(())
    }

    fn count_coin(&mut self, cx: &mut Cx) -> Result {
        let score = cx.get_mut::<Score>()?;
        (score.coins, score.bonus) = (score.coins.saturating_add(1), score.bonus.saturating_add(self.points_per_coin));
        cue(Moment::Coin, cx)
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

/// Keeps the high scores, in the world and in the profile.
#[derive(Clone, Serialize, Deserialize)]
struct Records;

impl System for Records {
    fn describe(this: &mut DescribeSystem<Self>) {
        // A hero leaves the group however its run ends: by dying, finishing, a retry, or the window closing.
        this.group(running_heroes()).teardown(Self::store).react_to_event(Self::read);
    }
}

impl Records {
    fn read(&mut self, profile: &Command<Profile>, cx: &mut WorldCx) -> Result {
        let stored = profile.value.get(BEST)?.unwrap_or(0);
        let best = cx.resource_mut::<HighScores>()?.0.entry(profile.player).or_default();
        *best = stored.max(*best);
        Ok(())
    }

    fn store(&mut self, cx: &mut Cx) -> Result {
        let Some(player) = cx.authority(cx.me()) else { return Ok(()) };
        let points = cx.get::<Score>()?.points();
        if points > cx.resource::<HighScores>()?.of(player) {
            cx.get_mut::<Score>()?.is_record = true;
            cx.resource_mut::<HighScores>()?.0.insert(player, points);
            // Every host gets every effect, so in a race each would store the others' scores as its own.
            if cx.players().count() == 1 {
                cx.effect(SaveToProfile::new(BEST, points));
            }
        }
        Ok(())
    }
}
