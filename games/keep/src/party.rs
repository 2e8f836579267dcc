//! The party: who has a hero, which room they are all in, and how a game begins, is lost and is won.

use callboard::{
    SaveGame, Sound,
    import::{Remembered, StreamLevels},
    prelude::*,
};

use crate::{
    FIRST_ROOM,
    fight::{Foe, Health},
    hero::{Hero, standing},
    items::Bag,
};

/// Further players watch until a hero is free.
pub const HEROES: usize = 4;
/// A hero who is this far into another room takes the party along.
const THRESHOLD: f32 = 12.0;
/// How long a fallen hero lies while another stands, and how long when none does.
const REVIVAL: [Time; 2] = [secs(6.0), secs(2.0)];

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.resource("Quest", Quest::Title)
        .controller::<Party>("Party")
        .command::<Request>("Request")
        .event::<RoomChanged>("RoomChanged")
        .chart_action("win", win);
}

/// How far the game has got. Times are the game's own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Quest {
    /// It has not begun.
    Title,
    /// It began at this time.
    Begun(Time),
    /// It took the first of these times, and ended at the second.
    Won(Time, Time),
}

/// What a player asks for in a menu. The party is on one side, so any of them may.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Leaves the title.
    Begin,
    /// Goes from the ending or from a pause back to the title, and forgets everything.
    StartOver,
}

/// Broadcast when the party has gone into another room.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RoomChanged;

/// It stands where the party came into its room, which is where a hero comes back after a fall. Being an actor, it
/// moves along when a patch moves that room.
#[derive(Clone, Serialize, Deserialize)]
pub struct Party;

impl Controller for Party {
    fn describe(this: &mut Describe<Self>) {
        // It moves before the levels are streamed, so that an autosave is of the new room.
        this.requires::<StreamLevels>().order(-1).while_paused().on(Self::grant).on(Self::left);
    }

    fn before_simulate(&mut self, cx: &mut Cx) -> Result {
        while cx.actors::<Hero>().len() < HEROES {
            let Some(player) = cx.players().find(|&player| cx.possessed(player).next().is_none()) else { break };
            let hero = cx.spawn(Spawn::prefab("hero"))?;
            cx.of_mut::<Sprite>(hero)?.image = format!("hero{}", usize::from(player.seat()) % HEROES + 1).into();
            cx.possess(player, hero)?;
            send_back(hero, cx)?;
        }
        let room = cx.get::<StreamLevels>()?.level(cx);
        for foe in cx.actors::<Foe>() {
            cx.set_culled(foe, Cull::Simulation, cx.level_of(foe) != room)?;
        }
        Ok(())
    }

    fn after_simulate(&mut self, cx: &mut Cx) -> Result {
        let Some(room) = cx.get::<StreamLevels>()?.area(cx).map(|area| area.bounds()) else { return Ok(()) };
        for hero in cx.actors::<Hero>() {
            let (at, health) = (cx.world_position(hero)?, cx.of::<Health>(hero)?);
            let is_beaten = standing(cx).next().is_none();
            if !room.grown(Vec2::splat(THRESHOLD)).contains(at) {
                return Self::enter(hero, cx);
            } else if health.left() == 0 && is_beaten && cx.time() > health.hit_at + REVIVAL[1] {
                return Self::try_again(cx);
            } else if health.left() == 0 && cx.time() > health.hit_at + REVIVAL[0] {
                let now = cx.time();
                let health = cx.of_mut::<Health>(hero)?;
                (health.lost, health.hit_at) = (health.most / 2, now);
            }
        }
        Ok(())
    }
}

impl Party {
    fn enter(leader: Actor, cx: &mut Cx) -> Result {
        cx.set_world_position(cx.me(), cx.world_position(leader)?)?;
        for hero in cx.actors::<Hero>().filter(|&hero| hero != leader) {
            send_back(hero, cx)?;
        }
        cx.broadcast(RoomChanged);
        cx.effect(SaveGame::new("auto"));
        Ok(())
    }

    /// The foes that are left are placed afresh. Those that were slain stay so.
    fn try_again(cx: &mut Cx) -> Result {
        for hero in cx.actors::<Hero>() {
            cx.of_mut::<Health>(hero)?.lost = 0;
            send_back(hero, cx)?;
        }
        let room = cx.get::<StreamLevels>()?.level(cx).ok_or_else(|| Error::msg("the party is in no room"))?;
        Ok(cx.restart_level(room)?)
    }

    fn grant(&mut self, request: &Command<Request>, cx: &mut Cx) -> Result {
        match (request.value, *cx.resource()?) {
            (Request::Begin, Quest::Title) => *cx.resource_mut()? = Quest::Begun(cx.time()),
            (Request::StartOver, quest) if cx.is_paused() || matches!(quest, Quest::Won(..)) => {
                (*cx.resource_mut()?, *cx.resource_mut()?) = (Quest::Title, Bag::default());
                for actor in cx.actors::<Hero>().chain([cx.me()]) {
                    cx.destroy(actor);
                }
                Remembered::forget_all(cx)?;
                cx.open_level(FIRST_ROOM)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn left(&mut self, left: &PlayerLeft, cx: &mut Cx) -> Result {
        for hero in cx.possessed(left.player) {
            cx.destroy(hero);
        }
        Ok(())
    }
}

fn win(cx: &mut Cx) -> Result {
    if let Quest::Begun(since) = *cx.resource()? {
        *cx.resource_mut()? = Quest::Won(cx.time() - since, cx.time());
        cx.effect(Sound::new("fanfare"));
    }
    Ok(())
}

/// Takes a hero to where the party came into the room.
pub(crate) fn send_back(hero: Actor, cx: &mut Cx) -> Result {
    let entrance = cx.world_position(cx.find("party")?)?;
    // Each has a place of its own, so that none is hidden behind another.
    let seat = cx.authority(hero).map_or(0, |player| player.seat());
    let place = math::rotate(Vec2::splat(4.0), f32::from(seat) * std::f32::consts::FRAC_PI_2);
    cx.of_mut::<Transform>(hero)?.teleport(entrance + place);
    Ok(())
}

pub(crate) fn whereabouts(cx: &impl Inspect) -> Option<&StreamLevels> {
    cx.of(cx.find("party").ok()?).ok()
}

/// What the party's room is called in LDtk.
pub fn room_name(cx: &impl Inspect) -> &str {
    whereabouts(cx).and_then(StreamLevels::inside).unwrap_or(FIRST_ROOM)
}

/// The actors of the party's room that have a tag. The rooms around that are loaded too.
pub fn here(cx: &impl Inspect, tag: &str) -> impl Iterator<Item = Actor> {
    let room = whereabouts(cx).and_then(|party| party.level(cx));
    cx.tagged(tag).filter(move |&actor| cx.level_of(actor) == room)
}
