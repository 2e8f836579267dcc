//! The rules around the running: who gets a hero and where, starting, pausing, and retrying.

use callboard::prelude::*;

use crate::{
    JUMP, PAUSE, RETRY, SLIDE,
    course::{CourseOpened, GotStar, Section, terrain},
    hero::{Hero, hero_of, leader},
    view::camera,
};

/// Players in later seats only watch.
pub const SEATS: u8 = 8;
/// The room between two heroes at the start, in pixels.
const SPACING: f32 = 14.0;

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.level_resource("Race", Race::default())
        .command::<Retry>("Retry")
        .command::<Resume>("Resume")
        .bind_system("Referee", |_| Ok(Referee::default()));
}

/// The race on the course that is open.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Race {
    /// Where the heroes line up; `None` if the level is not a course.
    pub start: Option<Vec2>,
    /// The lowest that the course reaches.
    pub bottom: f32,
    /// Whether the heroes have set off. Until then, the title shows.
    pub begun: bool,
    /// How long ago they did.
    pub elapsed: Time,
    /// How fast they run, in pixels a second.
    pub speed: f32,
}

/// The command of a click on "Retry". It counts from a player who is out, and in a pause.
///
/// While others still run, the player gets a new hero near the leader. Otherwise the race begins again for all.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Retry;

/// The command that ends a pause.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Resume;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Referee {
    /// Set while the course is about to open again.
    reopening: Option<Opening>,
}

/// How a race begins.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Opening {
    WithTitle,
    AtOnce,
}

impl System for Referee {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.while_paused()
            .in_phase(Phase::BeforeSimulate, Self::watch_keys)
            .react_to_event(Self::line_up)
            .react_to_event(Self::joined)
            .react_to_event(Self::left)
            .react_to_event(|referee, retry: &Command<Retry>, cx| referee.retry(retry.player, cx))
            .react_to_event(|_, _: &Command<Resume>, cx| Self::pause(false, cx))
            .react_to_event(
                |_, focus: &Command<FocusChanged>, cx| if focus.value.focused { Ok(()) } else { Self::pause(true, cx) },
            );
    }
}

impl Referee {
    fn line_up(&mut self, &CourseOpened { start }: &CourseOpened, cx: &mut WorldCx) -> Result {
        let everywhere = Rect::centered(start, Vec2::splat(1e9));
        let bottom = terrain(cx, everywhere)?.iter().map(|(_, bounds)| bounds.max.y).fold(start.y, math::max);
        let begun = self.reopening.take() == Some(Opening::AtOnce);
        *cx.resource_mut()? = Race { start: Some(start), bottom, begun, ..Race::default() };
        cx.set_paused(false);
        camera::spawn_for_spectators(cx)?;
        for player in seated(cx) {
            spawn_hero(player, start, cx)?;
        }
        Ok(())
    }

    fn watch_keys(&mut self, cx: &mut WorldCx) -> Result {
        for player in seated(cx) {
            let [jump, slide, pause, retry] = [JUMP, SLIDE, PAUSE, RETRY].map(|key| cx.input_of(player).pressed(key));
            if jump || slide {
                cx.resource_mut::<Race>()?.begun = true;
            }
            if pause {
                Self::pause(!cx.is_paused(), cx)?;
            }
            if retry {
                self.retry(player, cx)?;
            }
        }
        Ok(())
    }

    /// One player cannot stop a race for the others.
    fn pause(paused: bool, cx: &mut WorldCx) -> Result {
        let may_pause = cx.players().count() == 1 && leader(cx).is_some() && cx.resource::<Race>()?.begun;
        cx.set_paused(paused && may_pause);
        Ok(())
    }

    fn joined(&mut self, joined: &PlayerJoined, cx: &mut WorldCx) -> Result {
        cx.set_paused(false);
        if joined.player.seat() < SEATS { self.admit(joined.player, Opening::WithTitle, cx) } else { Ok(()) }
    }

    fn left(&mut self, left: &PlayerLeft, cx: &mut WorldCx) -> Result {
        if let Some(hero) = hero_of(cx, left.player) {
            cx.destroy(hero);
        }
        Ok(())
    }

    fn retry(&mut self, player: Player, cx: &mut WorldCx) -> Result {
        let Some(hero) = hero_of(cx, player) else { return Ok(()) };
        if cx.is_paused() || cx.of::<Hero>(hero)?.time_out(cx.time()).is_some() {
            cx.destroy(hero);
            self.admit(player, Opening::AtOnce, cx)?;
        }
        Ok(())
    }

    /// Gets a player who has no hero into the race, or if that is over, into the next.
    fn admit(&mut self, player: Player, opening: Opening, cx: &mut WorldCx) -> Result {
        let &Race { start: Some(start), begun, elapsed, .. } = cx.resource()? else { return Ok(()) };
        if let Some((_, front)) = leader(cx) {
            let sections = cx.actors::<Section>().filter_map(|section| cx.world_position(section).ok());
            let latest = sections.filter(|at| at.x <= front.x).max_by(|a, b| a.x.total_cmp(&b.x));
            let hero = spawn_hero(player, latest.unwrap_or(start), cx)?;
            // They come in at full speed, with no time to see what is ahead.
            cx.send(hero, GotStar);
        } else if !begun || elapsed == Time::ZERO {
            spawn_hero(player, start, cx)?;
        } else if self.reopening.replace(opening).is_none() {
            let course = cx.levels().next().ok_or_else(|| Error::msg("no level is open"))?.1.to_owned();
            cx.open_level(&course)?;
        }
        Ok(())
    }
}

/// The players who have a seat. It borrows nothing, so the world can be changed on the way.
fn seated(cx: &WorldCx) -> impl Iterator<Item = Player> + use<> {
    let mut players = cx.players().filter(|player| player.seat() < SEATS);
    [(); SEATS as usize].map(|()| players.next()).into_iter().flatten()
}

fn spawn_hero(player: Player, line: Vec2, cx: &mut WorldCx) -> Result<Actor> {
    let at = line + Vec2::X * (SPACING * f32::from(player.seat()));
    let hero = cx.spawn(Spawn::prefab("hero").with(Transform::at(at)).named("hero"))?;
    cx.possess(player, hero)?;
    camera::spawn_for_hero(hero, cx)?;
    Ok(hero)
}
