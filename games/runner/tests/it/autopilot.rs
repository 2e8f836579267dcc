//! The autopilot, which also shows that the course can be run.

use callboard::{Inputs, LocalRunner, prelude::*};
use runner::{hero::*, race::Race};

use crate::support::*;

#[test]
fn every_section_can_be_run_at_the_lowest_speed_and_at_the_highest() -> Result {
    let game = runner::app()?;
    for name in game.levels().filter(|&name| Some(name) != game.first_level()) {
        let app = app_with([ground(-100.0, 300.0, 0.0), endless(300.0, &format!("[(level: {name:?}, after: 0)]"))]);
        for elapsed in [secs(0.0), secs(1000.0)] {
            let mut world = World::new(&app, 0);
            world.step(Inputs::new().join(Player::FIRST));
            world.edit(|cx| cx.resource_mut::<Race>().map(|race| race.elapsed = elapsed))?;
            while feet(&world).x < 1700.0 {
                fly(&mut world, &[0], Inputs::new());
                assert_ne!(state(&world), "Dead", "in {name} at {}, {elapsed:?} into the race", feet(&world));
            }
            assert!(score(&world).coins > 0, "{name}");
        }
    }
    Ok(())
}

#[test]
fn it_remembers_nothing_outside_the_world() -> Result {
    let app = runner::app()?;
    let fly_on = |world: World, ticks| {
        let mut runner = LocalRunner::new(world);
        runner.set_autopilot(true).unwrap();
        (0..ticks).for_each(|_| _ = runner.tick());
        runner.into_world()
    };
    let in_pieces = (0..120).fold(World::new(&app, 1), |world, _| fly_on(world.clone(), 10));
    assert_eq!(in_pieces.checksum(), fly_on(World::new(&app, 1), 1200).checksum());
    Ok(())
}

#[test]
fn it_retries_after_dying() {
    let mut world = running([ground(-100.0, 300.0, 0.0)]);
    world.runner().set_autopilot(true).unwrap();
    until::<Dead>(&mut world);
    until::<Run>(&mut world);
    assert!(feet(&world).x < 10.0);
}

#[test]
fn it_goes_on_alike_after_a_save_at_any_tick() -> Result {
    // The cut-in plays and the bat swoops while it is being saved.
    let app = app_with([
        ground(-100.0, 300.0, 0.0),
        place("star", 200.0, -10.0),
        endless(300.0, r#"[(level: "roost", after: 0)]"#),
    ]);
    let [mut straight, mut reloaded] = [0, 1].map(|_| World::new(&app, 1));
    [&mut straight, &mut reloaded].into_iter().for_each(|world| world.step(Inputs::new().join(Player::FIRST)));
    for _ in 0..300 {
        reloaded = World::from_bytes(&app, &reloaded.to_bytes()?)?;
        [&mut straight, &mut reloaded].into_iter().for_each(|world| fly(world, &[0], Inputs::new()));
        assert_eq!(reloaded.checksum(), straight.checksum(), "at tick {}", straight.tick());
    }
    Ok(())
}
