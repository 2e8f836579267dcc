//! Plays through ordinary input. It remembers nothing, so it goes on alike after a save, a rewind or a rollback.

mod plan;

use callboard::prelude::*;

use crate::{
    JUMP, RETRY, SLIDE,
    course::{Enemy, Pickup, terrain},
    hero::{Fall, FastFall, Hero, Jump, Status, hero_of},
    race::Race,
};
use plan::{MOVES, Model, Move, Scene, TICKS_PER_MOVE, best_move};

/// How long it looks at its score before it tries again.
const REST: Time = secs(2.0);

pub fn fly(world: &World, player: Player, pad: &mut Pad) -> Result {
    let Some(hero) = hero_of(world, player) else { return Ok(()) };
    let sliding = world.input_of(player).held(SLIDE);
    if !world.tick().is_multiple_of(TICKS_PER_MOVE) {
        return Ok(pad.set(SLIDE, sliding)?);
    }
    match world.of::<Hero>(hero)?.status() {
        Status::Waiting => pad.set(JUMP, true)?,
        Status::Out(since) => pad.set(RETRY, world.time() - since > REST)?,
        Status::Running => {
            let model = model(world, hero)?;
            // A dive takes a fresh press, which a key that is still down cannot give.
            let stale = sliding && !model.grounded && !world.is_in::<FastFall>(hero);
            match best_move(&survey(world, player, hero)?, model) {
                Some(Move::Jump) => pad.set(JUMP, true)?,
                Some(Move::Slide) => pad.set(SLIDE, !stale)?,
                Some(Move::Wait) | None => {}
            }
        }
    }
    Ok(())
}

fn model(world: &World, hero: Actor) -> Result<Model> {
    let body = world.of::<Body>(hero)?;
    let can_double_jump = world.is_in::<Jump>(hero) || world.is_in::<Fall>(hero);
    let grounded = body.on_ground() && !can_double_jump;
    Ok(Model {
        feet: world.world_position(hero)?,
        velocity: vec2(world.resource::<Race>()?.speed, body.velocity.y),
        grounded,
        can_double_jump: can_double_jump || grounded,
    })
}

/// What the hero could reach within one plan.
fn survey(world: &World, player: Player, hero: Actor) -> Result<Scene> {
    let (race, dt) = (world.resource::<Race>()?, world.ticks(1).as_secs_f32());
    let reach = race.speed * dt * (MOVES * TICKS_PER_MOVE as u32) as f32;
    let area = Rect::new(0.0, 0.0, reach, 0.0).translated(world.world_position(hero)?).grown(vec2(32.0, 320.0));
    let nearby = |actor| world.collider_bounds(actor).ok().filter(|bounds| bounds.intersects(&area));
    let wanted = |&actor: &Actor| world.of::<Pickup>(actor).is_ok_and(|pickup| !pickup.is_taken_by(player));

    let floors = terrain(world, area)?;
    Ok(Scene {
        dt,
        gravity: world.of::<Body>(hero)?.gravity,
        pit: race.bottom,
        solids: floors.iter().filter(|(kind, _)| *kind == ColliderKind::Solid).map(|&(_, bounds)| bounds).collect(),
        floors: floors.into_iter().map(|(_, bounds)| bounds).collect(),
        enemies: world.actors::<Enemy>().filter_map(nearby).collect(),
        pickups: world.actors::<Pickup>().filter(wanted).filter_map(nearby).collect(),
    })
}
