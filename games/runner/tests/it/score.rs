//! Points, and the stored high score.

use callboard::{Inputs, prelude::*, testing::TestWorld};
use runner::{hero::Dead, score::HighScores};

use crate::support::*;

/// A run of 19 metres and 2 coins, by a player whose profile holds `best`.
fn run_against(best: u32) -> TestWorld {
    let mut world =
        running([flat(), place("coin", 150.0, -10.0), place("coin", 200.0, -10.0), place("beetle", 324.0, 0.0)]);
    let mut profile = Profile::new();
    profile.set("best", best);
    world.pad().command(profile);
    until::<Dead>(&mut world);
    world.run(60);
    world
}

#[test]
fn a_metre_is_a_point_and_a_coin_is_ten() {
    let mut world = run_against(0);
    assert_eq!((score(&world).metres, score(&world).coins), (19, 2));
    assert_shows(&mut world, "00039");
}

#[test]
fn a_high_score_is_stored_once_and_only_if_it_is_higher() {
    let mut world = run_against(38);
    assert_shows(&mut world, "NEW BEST 39");
    world.shut_down(EndReason::Quit);
    assert_eq!(world.effects::<SaveToProfile>(), [SaveToProfile::new("best", 39)]);

    for best in [39, 500] {
        let mut world = run_against(best);
        assert_eq!(world.effects::<SaveToProfile>(), []);
        assert_shows(&mut world, "SCORE 39");
        assert_shows(&mut world, &format!("BEST {best}"));
    }
}

#[test]
fn quitting_in_mid_run_keeps_the_score() {
    let mut world = running([flat()]);
    let points = score(world.run(100)).points();
    world.shut_down(EndReason::Quit);
    assert_eq!(world.effects::<SaveToProfile>(), [SaveToProfile::new("best", points)]);
}

#[test]
fn a_race_writes_to_nobodys_profile() -> Result {
    let mut world = running([flat(), place("beetle", 324.0, 0.0)]);
    world.step(Inputs::new().join(Player::new(1)));
    until::<Dead>(&mut world);
    assert_eq!(world.resource::<HighScores>()?.of(Player::FIRST), 19);
    assert_eq!(world.effects::<SaveToProfile>(), []);
    Ok(())
}
