//! Plays through ordinary input. It remembers nothing, so it goes on alike after a save, a rewind or a rollback.

use std::f32::consts::TAU;

use callboard::prelude::*;

use crate::{
    BOMB, FIRE, MOVE_X, MOVE_Y, RETRY,
    bullet::Bullet,
    fight::Fight,
    ship::{SPEED, ship_of, within_reach},
};

/// It keeps to each course for this many ticks.
const TICKS_PER_MOVE: u64 = 4;
/// How far ahead it looks, in seconds.
const FORESIGHT: f32 = 0.3;
/// It minds bullets that would come this near, in pixels.
const MARGIN: f32 = 22.0;
/// How far from the boss it likes to be.
const RANGE: f32 = 400.0;
/// It bombs when even the best course is this dangerous.
const PANIC: f32 = 6.0;
/// After a fight it retries at a multiple of this many ticks.
const REST: u64 = 300;

pub fn fly(world: &World, player: Player, pad: &mut Pad) -> Result {
    let Some(ship) = ship_of(world, player) else { return Ok(()) };
    let input = world.input_of(player);
    let mut course = vec2(input.axis(MOVE_X), input.axis(MOVE_Y));
    match world.resource()? {
        Fight::Title => pad.set(FIRE, !input.held(FIRE))?,
        Fight::On { .. } => pad.set(FIRE, true)?,
        Fight::Over { .. } => pad.set(RETRY, world.tick().is_multiple_of(REST))?,
    }
    if world.tick().is_multiple_of(TICKS_PER_MOVE) {
        let danger;
        (course, danger) = safest_course(world, world.world_position(ship)?)?;
        pad.set(BOMB, danger > PANIC)?;
    }
    pad.set_axis(MOVE_X, course.x)?;
    Ok(pad.set_axis(MOVE_Y, course.y)?)
}

/// Tries standing still and eight directions at two speeds, and gives the best with its danger.
fn safest_course(world: &World, from: Vec2) -> Result<(Vec2, f32)> {
    let mut courses: [_; 17] = std::array::from_fn(|number| {
        let course = math::direction(TAU * number as f32 / 8.0) * (number.div_ceil(8) as f32 / 2.0);
        (course, within_reach(from + course * SPEED * FORESIGHT), 0.0)
    });
    for bullet in world.actors::<Bullet>() {
        let offset = world.of::<Transform>(bullet)?.position - from;
        if offset.length() > 2.0 * SPEED * FORESIGHT {
            continue;
        }
        let flight = world.of::<Bullet>(bullet)?.velocity * FORESIGHT;
        for (_, to, danger) in &mut courses {
            let closing = flight - (*to - from);
            let when = (-offset.dot(closing) / (closing.length_squared() + 1.0)).clamp(0.1, 1.0);
            let nearness = math::max(1.0 - (offset + closing * when).length() / MARGIN, 0.0);
            *danger += nearness * nearness * nearness * (1.5 - when);
        }
    }
    let cost = |&(course, to, danger): &(Vec2, Vec2, f32)| {
        danger + (to.length() - RANGE).abs() * 1e-5 + course.length() * 1e-4
    };
    let best = courses.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b)));
    Ok(best.map_or((Vec2::ZERO, 0.0), |(course, _, danger)| (course, danger)))
}
