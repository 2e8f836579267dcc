//! Plays with the pointer and the buttons, from what is in the room. The rooms' `Way` entities show it their exits.

use callboard::prelude::*;

use crate::{
    BOMB, FOLLOW, MOVE_X, MOVE_Y, SWORD,
    hero::standing,
    items::Bag,
    party::{Quest, Request, here, whereabouts},
    talk::{self, Answer},
};

/// In ticks.
const BETWEEN_ANSWERS: u64 = 40;
const BETWEEN_BOMBS: u64 = 100;

/// What a hero does in one tick.
#[derive(Default)]
struct Plan {
    /// From the hero to where it points.
    goal: Option<Vec2>,
    stick: Vec2,
    swings: bool,
    throws: bool,
}

pub(crate) fn play(world: &World, player: Player, pad: &mut Pad) -> Result {
    let Some(hero) = world.possessed(player).next() else { return Ok(()) };
    let leader = standing(world).min_by_key(|&hero| world.authority(hero)).unwrap_or(hero);
    if hero == leader && world.tick().is_multiple_of(BETWEEN_ANSWERS) {
        match *world.resource()? {
            Quest::Title => pad.command(Request::Begin),
            Quest::Won(_, at) if world.time() > at + secs(6.0) => pad.command(Request::StartOver),
            _ if talk::line(world).is_some() => pad.command(Answer(0)),
            _ => {}
        }
    }
    let (plan, at) = (plan(world, hero, leader)?, world.world_position(hero)?);
    pad.point(plan.goal.map(|way| (at + way).into()))?;
    pad.set(FOLLOW, plan.goal.is_some())?;
    pad.set_axis(MOVE_X, plan.stick.x)?;
    pad.set_axis(MOVE_Y, plan.stick.y)?;
    pad.set(SWORD, plan.swings && world.tick() % 6 < 3)?;
    Ok(pad.set(BOMB, plan.throws && world.tick() % BETWEEN_BOMBS < 3)?)
}

fn plan(world: &World, hero: Actor, leader: Actor) -> Result<Plan> {
    let (bag, find) = (world.resource::<Bag>()?, |tag| world.nearest(hero, here(world, tag)));
    let go = |way| Plan { goal: Some(way), ..Plan::default() };
    let is_new = |&talker: &Actor| world.var(talker, "met") == Ok(false);
    let is_about_to_strike = |foe| world.of::<Statechart>(foe).is_ok_and(|chart| chart.is_in("striking"));
    Ok(if let Some((foe, way)) = find("foe") {
        let reach = 20.0 + world.collider_bounds(foe)?.size().x / 2.0;
        match way.length() {
            distance if is_about_to_strike(foe) && distance < reach + 30.0 => go(-way.normalize_or_zero() * 12.0),
            distance => Plan { swings: distance < reach + 4.0, ..go(way) },
        }
    } else if hero != leader {
        let way = world.nearest(hero, [leader]).map(|(_, way)| way);
        Plan { goal: way.filter(|way| way.length() > 24.0 && find("crate").is_none()), ..Plan::default() }
    } else if let Some(plan) = here(world, "crate").min().and_then(|it| push(world, hero, it)) {
        plan
    } else if let Some((_, way)) = find("brittle").filter(|_| bag.has("bombs")) {
        // It stops beside a crack, and at the shore before what is across the water.
        let throws = world.of::<Body>(hero)?.velocity == Vec2::ZERO;
        Plan { goal: Some(way).filter(|way| way.length() > 22.0), throws, ..Plan::default() }
    } else if let Some((_, way)) = find("loot") {
        go(way)
    } else if let Some((_, way)) = world.nearest(hero, here(world, "talker").filter(is_new)) {
        Plan { swings: way.length() < talk::EARSHOT - 4.0, ..go(way) }
    } else {
        Plan { goal: way_out(world, hero, bag), ..Plan::default() }
    })
}

/// Pushes a crate to the nearest socket, first across and then up or down.
fn push(world: &World, hero: Actor, it: Actor) -> Option<Plan> {
    let (_, to_socket) = world.nearest(it, here(world, "socket"))?;
    let (_, to_crate) = world.nearest(hero, [it])?;
    let way = to_socket.signum() * if to_socket.x.abs() > 5.0 { Vec2::X } else { Vec2::Y };
    let aside = to_crate.reject_from(way);
    Some(match to_crate.dot(way) {
        8.0..34.0 if aside.length() < 8.0 => Plan { stick: (way + aside / 8.0).normalize(), ..Plan::default() },
        _ => Plan { goal: Some(to_crate - 22.0 * way), ..Plan::default() },
    })
}

/// A way whose variable `until` names an item is taken until the party has that. Then one that names none is.
fn way_out(world: &World, hero: Actor, bag: &Bag) -> Option<Vec2> {
    let ways = here(world, "way").filter_map(|way| Some((world.var::<String>(way, "until").ok()?, way)));
    let door = world.world_position(ways.filter(|(until, _)| !bag.has(until)).max()?.1).ok()?;
    let room = whereabouts(world)?.area(world)?.bounds();
    let outwards = ((door - room.center()) / room.size() * 2.0).round();
    Some(door + 32.0 * outwards - world.world_position(hero).ok()?)
}
