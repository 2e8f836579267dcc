//! Streaming, pooling and speed.

use std::collections::BTreeSet;

use callboard::{Inputs, LocalRunner, prelude::*, testing::TestWorld};
use runner::{
    course::{Ground, Section},
    hero::*,
    race::{Race, Retry},
};

use crate::support::*;

fn piloted(seed: u64) -> LocalRunner {
    let mut runner = LocalRunner::new(World::new(&runner::app().unwrap(), seed));
    runner.set_autopilot(true).unwrap();
    runner
}

/// The names of the sections that are laid during this many ticks.
fn sections(runner: &mut LocalRunner, ticks: u32) -> Vec<String> {
    let mut seen = BTreeSet::new();
    for _ in 0..ticks {
        runner.tick();
        seen.extend(runner.world().levels().skip(1).map(|(id, name)| (id, name.to_owned())));
    }
    seen.into_iter().map(|(_, name)| name).collect()
}

#[test]
fn the_seed_decides_the_course_and_a_retry_has_the_same() {
    let mut runner = piloted(1);
    let first = sections(&mut runner, 1400);
    assert_eq!(first.len(), 5, "{first:?}");
    assert_ne!(sections(&mut piloted(2), 1400), first);

    runner.world_mut().edit(|cx| cx.set_paused(true));
    runner.pad().command(Retry);
    assert_eq!(sections(&mut runner, 1400), first);
}

#[test]
fn sections_leave_behind_the_hero_and_their_obstacles_go_back_to_the_pool() {
    let (mut runner, mut idle) = (piloted(1), Vec::new());
    for _ in 0..3000 {
        runner.tick();
        let world = runner.world();
        assert!(world.levels().count() <= 5 && world.actors::<Section>().len() <= 4 && world.actor_count() < 120);
        idle.push(world.idle_count("beetle"));
    }
    idle.dedup();
    assert!(idle.len() > 4 && idle.iter().all(|&count| count <= 8), "the first eight should serve: {idle:?}");
    assert!(idle.windows(2).any(|pair| pair[1] > pair[0]), "{idle:?}");
}

#[test]
fn every_section_begins_and_ends_with_clear_ground() -> Result {
    let app = runner::app()?;
    for name in app.levels().filter(|&name| Some(name) != app.first_level()) {
        let world = World::new(&app.to_builder().first_level(name).build()?, 0);
        let boxes: Vec<_> = world.actors::<Ground>().map(|ground| world.collider_bounds(ground).unwrap()).collect();
        let end = boxes.iter().map(|ground| ground.max.x).fold(0.0, math::max);
        assert!(boxes.iter().any(|ground| ground.min == Vec2::ZERO && ground.max.x > 128.0), "{name}");
        assert!(boxes.iter().any(|ground| ground.min.y == 0.0 && ground.max.x == end), "{name}");
        for enemy in world.actors::<runner::course::Enemy>() {
            assert!((160.0..end - 96.0).contains(&world.world_position(enemy)?.x), "{name}");
        }
    }
    Ok(())
}

#[test]
fn the_race_gets_faster_up_to_a_limit() -> Result {
    let mut world = running([flat()]);
    let mut speeds = Vec::new();
    for _ in 0..4 {
        let from = feet(&world).x;
        speeds.push(feet(world.run(60)).x - from);
        world.edit(|cx| cx.resource_mut::<Race>().map(|race| race.elapsed += secs(80.0)))?;
    }
    assert!(speeds[0] + 50.0 < speeds[1] && speeds[1] + 50.0 < speeds[2], "{speeds:?}");
    assert!((speeds[3] - speeds[2]).abs() < 0.1, "{speeds:?}");
    Ok(())
}

#[test]
fn a_bat_swoops_at_a_hero_and_goes_back_up_once_it_has_passed() -> Result {
    for (slides, end) in [(true, "Slide"), (false, "Dead")] {
        let mut world = running([flat(), place("bat", 600.0, -121.0).named("bat")]);
        let bat = world.find("bat")?;
        let mut seen = Vec::new();
        world.pad().set(runner::SLIDE, slides)?;
        for _ in 0..300 {
            let chart = world.run(1).of::<Statechart>(bat)?;
            if let Some(&state) = ["lurking", "barring"].iter().find(|state| chart.is_in(state)) {
                seen.push((state, world.world_position(bat)?.round()));
            }
        }
        seen.dedup();
        let (high, low) = (vec2(600.0, -121.0), vec2(600.0, -25.0));
        assert_eq!(seen, [("lurking", high), ("barring", low), ("lurking", high)]);
        assert_eq!(state(&world), end);
    }
    Ok(())
}

#[test]
fn a_course_may_lie_anywhere() -> Result {
    let at = vec2(-500_000.0, 3000.0);
    let level = Level::new().place(place("start", at.x, at.y)).place(ground(at.x - 50.0, at.x + 900.0, at.y));
    let level = level.place(place("thorn", at.x + 400.0, at.y)).place(place("finish", at.x + 800.0, at.y));
    let mut world = World::new(&runner::app()?.to_builder().level("endless", level).build()?, 0);
    world.step(Inputs::new().join(Player::FIRST));
    (0..330).for_each(|_| fly(&mut world, &[0], Inputs::new()));
    assert!(world.is_in::<Finished>(hero(&world)));
    Ok(())
}

#[test]
fn a_level_with_no_start_says_so_and_a_second_start_is_a_fault() -> Result {
    let mut world = TestWorld::new(&runner::app()?.to_builder().level("endless", Level::new()).build()?);
    assert!(texts(world.tap(runner::JUMP).run(5))[0].contains("has no \"start\""));

    let mut world = TestWorld::new(&app_with([flat(), place("start", 50.0, 0.0)]));
    assert!(world.allow_faults().run(2).faults()[0].contains("a course has one start"));
    assert_eq!(world.actors::<Hero>().len(), 1);
    Ok(())
}

#[test]
fn an_endless_course_that_cannot_go_on_says_why_once() -> Result {
    for (sections, cause) in [
        (r#"[(level: "medow", after: 0)]"#, "did you mean `meadow`"),
        (r#"[(level: "meadow", after: 1)]"#, "no section may come first"),
        (r#"[(level: "bare", after: 0)]"#, "has no ground"),
    ] {
        let app = app_with([flat(), endless(0.0, sections)]).to_builder().level("bare", Level::new()).build()?;
        let faults = TestWorld::new(&app).allow_faults().run(100).faults();
        assert!(faults.len() == 1 && faults[0].contains(cause), "{faults:?}");
    }
    Ok(())
}

#[test]
fn play_in_editor_takes_up_ground_that_was_resized() -> Result {
    let app = app_with([ground(-100.0, 100.0, 0.0).named("floor")]);
    let mut edited = World::builder(&app).edited();
    let floor = edited.find("floor")?;
    edited.edit(|cx| cx.of_mut::<Ground>(floor).map(|ground| ground.width = 2000.0))?;
    let mut world = TestWorld::with(&app, |world| world.play(&edited).unwrap());
    assert_eq!(state(world.run(2).tap(runner::JUMP).run(200)), "Run");
    Ok(())
}
