//! Moving what is in an imported level when a patch has moved that level.

use callboard_2d::{Rect, Transform, move_held_points};
use callboard_core::{Actor, Controller, Inspect, LevelId, Result, Stage, Value, WorldCx, tools::Merge};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Area, Atlas, StreamLevels};

pub(crate) const ROOM: &str = "callboard.import.Room";

/// On the actor that stands for a level: where the level lay when its actors were last put in their places.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Room {
    pub origin: Vec2,
    pub bounds: Rect,
}

impl Controller for Room {}

/// A loaded level, before the patch and after it.
struct Move<'a> {
    level: LevelId,
    actor: Actor,
    /// What its placements are under.
    anchor: Option<Actor>,
    was: Room,
    is: &'a Area,
    /// How far what is in it has moved.
    shift: Vec2,
}

/// How far what is in a level has moved. An edge that is dragged moves the origin, and leaves the rest in place.
///
/// Once a level has another size, its edges cannot tell a drag from a move, so its entities are asked.
fn shift_of(level: LevelId, was: Room, is: &Area, merge: &Merge) -> Vec2 {
    let (by_origin, by_far_corner) = (is.origin - was.origin, is.bounds.max - was.bounds.max);
    if is.bounds.size() == was.bounds.size() {
        return by_origin;
    }
    let position = |transform: &Value| transform.to::<Transform>().ok().map(|it| it.position);
    let entities = merge.placed_values(level, "Transform", "Footprint").into_iter();
    let shifts: Vec<Vec2> = entities.filter_map(|[was, is]| Some((position(is)? - position(was)?).round())).collect();
    let votes = |shift: Vec2| shifts.iter().filter(|&&it| it == shift).count();

    // An entity that has kept its place in the level or in the world settles it. Of equals, the last wins.
    let by_edges = Vec2::select(by_far_corner.cmpeq(Vec2::ZERO), Vec2::ZERO, by_origin);
    let plain = [by_origin, Vec2::ZERO, by_edges].into_iter().max_by_key(|&it| votes(it));
    // Otherwise most must agree, since a designer moves single ones too. This is Boyer and Moore's majority vote.
    let (leader, _) = shifts.iter().fold((by_edges, 0), |(leader, lead), &it| match lead {
        0 => (it, 1),
        _ => (leader, if it == leader { lead + 1 } else { lead - 1 }),
    });
    let is_between_edges = ((leader - by_origin) * (leader - by_far_corner)).cmple(Vec2::ZERO).all();
    let is_agreed = votes(leader) > (shifts.len() / 2).max(1) && is_between_edges;
    plain.filter(|&it| votes(it) > 0).unwrap_or(if is_agreed { leader } else { by_edges })
}

/// Moves each actor with the level that it stands in, unless it follows its own placement.
pub(crate) fn move_rooms(cx: &mut WorldCx, merge: &mut Merge) -> Result {
    let Ok(atlas) = cx.service::<Atlas>().cloned() else { return Ok(()) };
    let moves: Vec<Move> =
        cx.actors::<(Room, Transform)>().filter_map(|actor| move_of(actor, &atlas, cx, merge)).collect();
    for it in &moves {
        *cx.of_mut::<Room>(it.actor)? = Room { origin: it.is.origin, bounds: it.is.bounds };
    }
    if moves.iter().all(|it| it.was.origin == it.is.origin && it.shift == Vec2::ZERO) {
        return Ok(());
    }
    for node in cx.actors::<Transform>() {
        let has_followed = merge.follows_level(cx, node, "Transform", "position");
        let shift = match moves.iter().find(|it| it.actor == node) {
            Some(own) => own.is.origin - own.was.origin,
            None => room_of(node, has_followed, &moves, cx).map_or(Vec2::ZERO, |room| room.shift),
        };
        if shift == Vec2::ZERO || merge.is_added(node) {
            continue;
        }
        merge.shift(cx, node, "Transform.position", shift.into());
        if !has_followed {
            let transform = cx.of_mut::<Transform>(node)?;
            transform.teleport(transform.position + shift);
            merge.note(cx, node, format_args!("moved by ({}, {}) with its level", shift.x, shift.y));
        }
    }
    move_held_points(cx, merge, |cx, node, point| {
        let around = moves.iter().filter(|it| it.anchor.is_none() && it.was.bounds.contains(point));
        around.max_by_key(|it| Some(it.level) == cx.level_of(node)).map_or(Vec2::ZERO, |room| room.shift)
    })
}

fn move_of<'a>(actor: Actor, atlas: &'a Atlas, cx: &WorldCx, merge: &Merge) -> Option<Move<'a>> {
    let (level, name) = cx.levels().find(|&(id, _)| Some(id) == cx.level_of(actor))?;
    let (is, mut was) = (atlas.area(name)?, *cx.of::<Room>(actor).ok()?);
    // A save of format 1 has only just been given the controller. It tells where the level lay, but not how large it was.
    if cx.stage(actor) == Stage::Playing && !cx.is_controller_initialized::<Room>(actor) && !merge.is_added(actor) {
        let origin = cx.of::<Transform>(actor).ok()?.position;
        was = Room { origin, bounds: is.bounds.translated(origin - is.origin) };
    }
    Some(Move { level, actor, anchor: cx.parent(actor), was, is, shift: shift_of(level, was, is, merge) })
}

/// The level that a node moves with. One whose position is relative to another node moves with that instead.
fn room_of<'a, 'b>(node: Actor, is_as_placed: bool, moves: &'a [Move<'b>], cx: &WorldCx) -> Option<&'a Move<'b>> {
    let own = moves.iter().find(|it| Some(it.level) == cx.level_of(node));
    let mut above = std::iter::successors(cx.parent(node), |&above| cx.parent(above));
    if let Some(base) =
        above.find(|&above| cx.has::<Transform>(above) || own.is_some_and(|it| it.anchor == Some(above)))
    {
        return own.filter(|own| own.anchor == Some(base));
    }
    if is_as_placed {
        return own;
    }
    let position = cx.of::<Transform>(node).ok()?.position;
    let told = cx.of::<StreamLevels>(node).ok().and_then(StreamLevels::inside);
    let told = moves.iter().find(|it| Some(it.is.name()) == told);
    // Levels may overlap, as floors do. Then what the actor was told decides, and then the level that it belongs to.
    let around = moves.iter().filter(|it| it.anchor.is_none() && it.was.bounds.contains(position));
    let is = |room: &Move, other: Option<&Move>| other.is_some_and(|other| other.level == room.level);
    let around = around.max_by_key(|room| (is(room, told), is(room, own)));
    around.or(told).or(own).filter(|room| room.anchor.is_none())
}
