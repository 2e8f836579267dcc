//! The rules of the hero's machines.

use callboard::{prelude::*, testing::TestWorld};
use runner::{JUMP, SLIDE, hero::*};

use crate::support::*;

/// How far above the ground the hero gets before it next runs.
fn peak(world: &mut TestWorld) -> f32 {
    let mut highest = 0.0;
    world.run_until(200, |world| {
        highest = math::max(highest, -feet(world).y);
        state(world) == "Run"
    });
    highest
}

#[test]
fn the_hero_waits_until_a_key_starts_the_race() {
    for (key, first_move) in [(JUMP, "Run -> Jump"), (SLIDE, "Run -> Slide")] {
        let mut world = TestWorld::new(&app_with([flat()]));
        world.run(100);
        assert_eq!((state(&world), feet(&world).x), ("Ready", 0.0));
        world.press(key).run(10);
        assert_eq!(changes(&mut world), ["Ready -> Run", first_move]);
        assert!(feet(&world).x > 0.0);
    }
}

#[test]
fn z_or_space_jumps_in_the_same_tick_and_landing_returns_to_run() {
    for key in ["Z", "Space"] {
        let mut world = running([flat()]);
        world.pad().key(key, true);
        assert!(feet(world.run(1)).y < -5.0);
        world.run(100);
        assert_eq!(changes(&mut world), ["Run -> Jump", "Jump -> Run"], "a held key jumps once");
        assert!(feet(&world).y.abs() < 0.1);
    }
}

#[test]
fn x_slides_and_letting_go_stands_up() {
    let mut world = running([flat()]);
    world.pad().key("X", true);
    assert_eq!(state(world.run(1)), "Slide");
    world.run(100).pad().key("X", false);
    world.run(1);
    assert_eq!(changes(&mut world), ["Run -> Slide", "Slide -> Run"]);
}

#[test]
fn a_slide_can_jump_and_goes_on_after_landing_if_the_key_is_held() {
    let mut world = running([flat()]);
    world.press(SLIDE).run(5).tap(JUMP).run(60);
    assert_eq!(changes(&mut world), ["Run -> Slide", "Slide -> Jump", "Jump -> Run", "Run -> Slide"]);
}

#[test]
fn a_slide_passes_under_a_high_obstacle_and_a_jump_clears_a_low_one() {
    for (enemy, key, end) in [
        (place("wasp", 200.0, -25.0), Some(SLIDE), "Slide"),
        (place("wasp", 200.0, -25.0), None, "Dead"),
        (place("swarm", 200.0, 0.0), Some(SLIDE), "Slide"),
        (place("swarm", 200.0, 0.0), Some(JUMP), "Dead"),
        (place("beetle", 200.0, 0.0), Some(JUMP), "Run"),
        (place("beetle", 200.0, 0.0), Some(SLIDE), "Dead"),
        (place("thorn", 200.0, 0.0), Some(JUMP), "Run"),
    ] {
        let mut world = running([flat(), enemy.clone()]);
        run_to(&mut world, 150.0);
        key.into_iter().for_each(|key| _ = world.press(key));
        assert_eq!(state(world.run(60)), end, "{:?} with {key:?}", enemy.base());
    }
}

#[test]
fn an_enemy_kills_from_any_state() -> Result {
    let ways: [(&str, &[Button]); 6] = [
        ("Run", &[]),
        ("Fall", &[]),
        ("Slide", &[SLIDE]),
        ("Jump", &[JUMP]),
        ("DoubleJump", &[JUMP, JUMP]),
        ("FastFall", &[JUMP, SLIDE]),
    ];
    for (from, keys) in ways {
        let mut world = running([ground(-100.0, 300.0, 0.0)]);
        for (nth, &key) in keys.iter().enumerate() {
            world.release(key).run(if nth == 0 { 1 } else { 10 }).press(key).run(1);
        }
        world.run_until(200, |world| state(world) == from);
        world.trace();
        let at = feet(&world);
        world.edit(|cx| cx.spawn(Spawn::prefab("thorn").with(Transform::at(at))))?;
        world.run(1);
        assert_eq!(changes(&mut world), [format!("{from} -> Dead")]);
    }
    Ok(())
}

#[test]
fn a_pit_and_a_wall_kill() {
    let mut world = running([ground(-100.0, 200.0, 0.0)]);
    world.run(200);
    assert_eq!(changes(&mut world), ["Run -> Fall", "Fall -> Dead"]);
    let rest = feet(&world);
    assert_eq!(feet(world.run(100)), rest, "it must not fall for ever");

    let mut world = running([flat(), ground(200.0, 300.0, -32.0)]);
    world.run(200);
    assert_eq!(changes(&mut world), ["Run -> Dead"]);
}

#[test]
fn dead_ignores_the_keys() {
    let [mut pressed, mut left_alone] = [0, 1].map(|_| running([flat(), place("beetle", 150.0, 0.0)]));
    until::<Dead>(&mut pressed);
    until::<Dead>(&mut left_alone);
    for key in [JUMP, SLIDE].repeat(10) {
        assert_eq!(feet(pressed.tap(key).run(5)), feet(left_alone.run(5)));
    }
    assert_eq!(changes(&mut pressed), ["Run -> Dead"]);
}

#[test]
fn a_second_jump_goes_higher_and_there_is_no_third() {
    let mut world = running([flat()]);
    let single = peak(world.tap(JUMP).run(2));
    world.trace();
    let double = peak(world.tap(JUMP).run(16).tap(JUMP).run(8).tap(JUMP).run(2));
    assert_eq!(changes(&mut world), ["Run -> Jump", "Jump -> DoubleJump", "DoubleJump -> Run"]);
    assert!(double > single * 1.5, "{single} and {double}");
}

#[test]
fn x_in_the_air_falls_fast() {
    let mut world = running([flat()]);
    let plain = until::<Run>(world.tap(JUMP).run(16));
    world.trace();
    let fast = until::<Run>(world.tap(JUMP).run(16).tap(SLIDE));
    assert_eq!(changes(&mut world), ["Run -> Jump", "Jump -> FastFall", "FastFall -> Run"]);
    assert!(fast * 2 < plain, "{fast} and {plain}");
}

#[test]
fn both_keys_at_once_leave_the_hero_in_no_wrong_state() {
    let mut world = running([flat()]);
    world.tap(JUMP).tap(SLIDE).run(60);
    assert_eq!(state(&world), "Run");
}

#[test]
fn a_jump_just_before_landing_counts_as_a_jump_from_the_ground() {
    let airtime = until::<Run>(running([flat()]).tap(JUMP).run(1)) + 1;
    for early in 1..=5 {
        let mut world = running([flat()]);
        world.tap(JUMP).run(airtime - early).tap(JUMP).run(10);
        assert_eq!(changes(&mut world), ["Run -> Jump", "Jump -> Run", "Run -> Jump"], "{early} ticks early");
    }
}

#[test]
fn a_press_long_before_landing_is_forgotten() {
    let airtime = until::<Run>(running([flat()]).tap(JUMP).run(10).tap(JUMP).run(1)) + 1;
    for (early, end) in [(7, "Jump"), (12, "Run")] {
        let mut world = running([flat()]);
        world.tap(JUMP).run(10).tap(JUMP).run(airtime - early).tap(JUMP).run(early + 3);
        assert_eq!(state(&world), end, "{early} ticks early");
    }
}

#[test]
fn a_jump_just_after_a_ledge_counts_and_a_later_one_is_the_double_jump() {
    for (late, change) in [(1, "Fall -> Jump"), (6, "Fall -> Jump"), (7, "Fall -> DoubleJump")] {
        let mut world = running([ground(-100.0, 200.0, 0.0)]);
        until::<Fall>(&mut world);
        world.run(late - 1).tap(JUMP).run(1);
        assert_eq!(changes(&mut world), ["Run -> Fall", change], "{late} ticks late");
    }
}

#[test]
fn a_platform_is_jumped_through_and_landed_on() {
    let mut world = running([flat(), place("platform", 100.0, -40.0)]);
    until::<Run>(world.tap(JUMP).run(2));
    assert_eq!(feet(&world).y.round(), -40.0);
}

#[test]
fn a_star_lets_the_hero_through_enemies_for_six_seconds() {
    let beetles = (0..100).map(|nth| place("beetle", 200.0 + 16.0 * nth as f32, 0.0));
    let mut world = running([flat(), place("star", 150.0, -10.0)].into_iter().chain(beetles));
    until::<Invincible>(&mut world);
    assert_eq!(until::<Mortal>(&mut world), 360);
    assert_eq!(state(&world), "Run");
    assert_eq!(state(world.run(1)), "Dead", "an enemy that it is still inside of counts");
}

#[test]
fn a_second_star_starts_the_time_again_and_no_star_bridges_a_pit() {
    let stars = [place("star", 150.0, -10.0), place("star", 300.0, -10.0)];
    let mut world = running([ground(-100.0, 400.0, 0.0)].into_iter().chain(stars));
    run_to(&mut world, 290.0);
    assert!(until::<Mortal>(&mut world) > 355);
    assert_eq!(changes(&mut world), ["Run -> Fall", "Fall -> Dead"]);
}

#[test]
fn past_the_flag_the_hero_stops_and_nothing_harms_it() {
    let mut world = running([flat(), place("finish", 200.0, 0.0), place("beetle", 220.0, 0.0)]);
    let rest = feet(world.run(100));
    assert_eq!(feet(world.tap(JUMP).run(10)), rest);
    assert_eq!(changes(&mut world), ["Run -> Finished"]);
    assert_shows(&mut world, "FINISH!");
}
