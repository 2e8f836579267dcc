//! The random moves. They draw on the world's own numbers, so that a copy makes the same ones.

use super::cast::{Fuel, LEVELS, PREFABS, Pose, Probe, Stance, Star, Usher};
use crate::support::{
    Actor, Bundle, Cull, Cx, Ended, Error, Inspect, Machine, Ping, Player, Pong, Refusal, Result, Spawn, WorldCx,
};

pub const ON_PURPOSE: &str = "on purpose";
const CROWD: usize = 40;

/// What any hook does: mostly nothing, and otherwise a few moves, after which it may fail or panic.
pub fn improvise(cx: &mut Cx) -> Result {
    if cx.resource::<Fuel>()?.0 == 0 || !cx.rng().chance(0.15) {
        return Ok(());
    }
    cx.resource_mut::<Fuel>()?.0 -= 1;
    // Moves that aim at one node meet the most corners.
    let node = if cx.rng().chance(0.5) { cx.me() } else { pick(cx).unwrap_or(cx.me()) };
    for _ in 0..=cx.rng().below(3) {
        match cx.rng().below(12) {
            0 => cx.emit(Ping),
            _ => _ = make(cx, node),
        }
    }
    match cx.rng().below(30) {
        0 => Err(Error::msg(ON_PURPOSE)),
        1 => std::panic::resume_unwind(Box::new(ON_PURPOSE)),
        _ => Ok(()),
    }
}

/// The host's move, which keeps a world from staying empty.
pub fn make_one(cx: &mut WorldCx) {
    _ = match pick(cx) {
        Some(node) if cx.rng().chance(0.7) => make(cx, node),
        _ => cx.spawn(Spawn::prefab("tower")).map(drop),
    };
}

/// Any node, often a new one, and now and then one that is ending or gone.
fn pick(cx: &mut WorldCx) -> Option<Actor> {
    if cx.rng().chance(0.1) {
        return Actor::from_bits(u64::from(cx.rng().below(8)) << 32 | u64::from(cx.rng().below(CROWD as u32)));
    }
    let mut nodes: Vec<Actor> = cx.actors::<()>().collect();
    if cx.rng().chance(0.3) {
        nodes.retain(|&node| !cx.is_initialized(node));
    }
    cx.rng().pick(&nodes).copied()
}

fn spawn(cx: &mut WorldCx, spawn: Spawn<impl Bundle>, parent: Actor) -> Result<(), Refusal> {
    let spawn = match cx.rng().below(4) {
        0 => spawn.parent(parent),
        1 => spawn.part_of(parent),
        _ => spawn,
    };
    let spawn = if cx.rng().chance(0.15) { spawn.deferred() } else { spawn };
    cx.spawn(spawn).map(drop)
}

/// One move. A refusal is as good as a success.
fn make(cx: &mut WorldCx, node: Actor) -> Result<(), Refusal> {
    let (other, serial) = (pick(cx).unwrap_or(node), cx.rng().u32());
    let (flag, rarely, few) = (cx.rng().chance(0.5), cx.rng().chance(0.2), cx.rng().below(4));
    let loaded: Vec<_> = cx.levels().map(|(level, _)| level).collect();
    let (level, level_name) = (cx.rng().pick(&loaded).copied(), LEVELS[serial as usize % LEVELS.len()]);
    let (wait, cull) = (cx.ticks(few + 1), if flag { Cull::Everything } else { Cull::Simulation });
    match cx.rng().below(44) {
        0..=6 if cx.actors::<()>().len() >= CROWD => _ = cx.destroy(node),
        0..=3 => spawn(cx, Spawn::prefab(PREFABS[serial as usize % PREFABS.len()]), node)?,
        4 => spawn(cx, Spawn::new((Probe::<0>(0), Star)), node)?,
        5 => spawn(cx, Spawn::new((Probe::<3>(0), Probe::<2>(0))), node)?,
        6 => spawn(cx, Spawn::new(Probe::<0>(0)), node)?,
        7 | 8 => _ = cx.destroy(node),
        9 | 10 => _ = cx.init(if flag { node } else { other }),
        11 | 12 => cx.set_parent(node, (!rarely).then_some(other))?,
        13 => cx.set_parent(other, node)?,
        14 => _ = cx.add(node, Probe::<0>(serial))?,
        15 => _ = cx.add(node, Probe::<1>(serial))?,
        16 if flag => _ = cx.add(node, Probe::<2>(serial))?,
        16 => _ = cx.add(node, Probe::<3>(serial))?,
        17 => _ = cx.add(node, Machine::new(Pose::<0>))?,
        18 | 19 => _ = cx.remove_controller(node, ["Plain", "Needy", "Kept", "Restless"][few as usize])?,
        20 => _ = cx.remove::<Machine<Stance>>(node)?,
        21 => _ = cx.remove::<Probe<0>>(node).and_then(|_| cx.add(node, Probe::<0>(serial)))?,
        22 => cx.send(node, Ping),
        23 => cx.send(node, Pong),
        24 if rarely => cx.broadcast(Ping),
        25 => cx.subscribe::<Ping>(other)?,
        26 => cx.subscribe::<Ended>(if flag { node } else { other })?,
        27 => _ = cx.unsubscribe::<Ping>(other),
        28 if flag => _ = cx.after(wait.unscaled(), Ping)?,
        28 => _ = cx.as_actor(node, |cx| cx.every(wait, Pong))??,
        29 => cx.call(node, |_: &mut Probe<0>, cx| make(cx, other))??,
        30 => cx.set_life_span_of(node, (!rarely).then_some(wait)),
        31 => cx.set_culled(node, cull, rarely)?,
        32 => cx.set_inherits_culling(node, cull, !rarely)?,
        33 => cx.set_paused(rarely),
        34 if flag => cx.set_runs_while_paused(node, rarely)?,
        34 => cx.set_time_scale(node, few as f32 / 2.0)?,
        35 if flag => cx.set_enabled::<Probe<0>>(node, !rarely)?,
        35 => cx.set_interval::<Probe<2>>(node, few)?,
        36 if rarely => _ = cx.unpossess(node),
        36 => cx.possess(Player::new(flag.into()), node)?,
        37 if flag => _ = cx.change_state(node, Pose::<1>)?,
        37 => _ = cx.reenter_state(node, Pose::<0>)?,
        38 => cx.set_persistent(node, flag)?,
        39 if flag => _ = cx.add_level(level_name)?,
        39 => _ = cx.add_level_under(level_name, node)?,
        40 => level.map_or(Ok(()), |level| cx.remove_level(level))?,
        41 if rarely && flag => _ = cx.open_level(level_name)?,
        41 if rarely => level.map_or(Ok(()), |level| cx.restart_level(level))?,
        42 => cx.set_system_on::<Usher>(!rarely)?,
        _ => cx.set_name(node, LEVELS[serial as usize % LEVELS.len()])?,
    }
    Ok(())
}
