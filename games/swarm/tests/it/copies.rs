//! All of the game is in the world.

use callboard::{LocalRunner, Verifier, prelude::*};
use swarm::{boss::Hull, fight::Fight};

use crate::support::*;

/// This is what the `verify` command does. The hulls are weak, so that it sees a whole fight with its hit-stops.
#[test]
fn each_tick_of_a_fight_goes_the_same_way_in_a_restored_copy_and_in_a_loaded_one() -> Result {
    let mut world = fighting(0.01).clone();
    world.edit(|cx| {
        turrets(cx).into_iter().skip(3).for_each(|turret| _ = cx.destroy(turret));
        turrets(cx).into_iter().take(2).for_each(|turret| _ = cx.destroy(turret));
        cx.actors::<Hull>().try_for_each(|hull| cx.of_mut::<Hull>(hull).map(|hull| hull.strength = 1))
    })?;
    let mut verifier = Verifier::new(&world);
    let mut runner = LocalRunner::new(world);
    runner.set_autopilot(true)?;
    let mut won = false;
    while !(won && matches!(fight(runner.world()), Fight::On { .. })) {
        let effects = runner.tick().to_vec();
        verifier.check(runner.world(), runner.last_inputs(), &effects)?;
        won |= matches!(fight(runner.world()), Fight::Over { won: true, .. });
        assert!(runner.world().tick() < 1000 && runner.world().fault_count() == 0);
    }
    Ok(())
}

#[test]
fn the_autopilot_remembers_nothing_outside_the_world() {
    let fly_on = |world: World, ticks| {
        let mut runner = LocalRunner::new(world);
        runner.set_autopilot(true).unwrap();
        (0..ticks).for_each(|_| _ = runner.tick());
        runner.into_world()
    };
    let in_pieces = (0..60).fold(World::new(&app(), 1), |world, _| fly_on(world.clone(), 7));
    assert_eq!(in_pieces.checksum(), fly_on(World::new(&app(), 1), 420).checksum());
}
