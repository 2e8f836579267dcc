//! The autopilot finishes the game, and all of the game is in the world.

use callboard::{Verifier, import::Atlas};

use crate::support::*;

#[test]
fn one_autopilot_goes_through_every_room_and_every_phase_of_the_king() -> Result {
    let rooms = APP.service::<Atlas>()?.areas().iter().map(|area| area.name());
    for moment in rooms.chain(PHASES) {
        assert!(SOLO.iter().any(|(name, _)| name == moment), "{moment}");
    }
    assert_eq!(Import::warnings_of(&APP).count(), 0);
    Ok(())
}

#[test]
fn four_autopilots_finish_it_and_the_next_game_remembers_nothing() {
    let won = finish(World::new(&APP, 1), 4, |world| assert_eq!(world.actors::<Hero>().len(), 4));
    assert!(["iron_key", "bombs", "relic", "gold_key"].iter().all(|item| bag(&won).has(item)));

    let mut runner = autopiloted(won, 4);
    let mut run_until = |done: fn(&World) -> bool| {
        assert!((0..1200).any(|_| (runner.tick().len(), done(runner.world())).1));
        runner.world().clone()
    };
    let title = run_until(|world| world.resource() == Ok(&Quest::Title));
    assert_eq!(bag(&title), &Bag::default());
    let yard = run_until(|world| room_name(world) == "Yard");
    assert_eq!((here(&yard, "foe").count(), yard.actors::<Hero>().len(), bag(&yard).has("charm")), (5, 4, true));
}

/// This is what the `verify` command does.
#[test]
fn crates_rafts_talks_and_the_king_go_the_same_way_in_a_restored_copy_and_in_a_loaded_one() -> Result {
    for (moment, skipped) in [("Library", 800), ("Ferry", 330), ("pedlar-hello", 0), ("angry", 0)] {
        let mut runner = autopiloted(at(moment).clone(), 1);
        for _ in 0..skipped {
            runner.tick();
        }
        let mut verifier = Verifier::new(runner.world());
        for _ in 0..30 {
            let effects = runner.tick().to_vec();
            verifier.check(runner.world(), runner.last_inputs(), &effects)?;
        }
    }
    Ok(())
}
