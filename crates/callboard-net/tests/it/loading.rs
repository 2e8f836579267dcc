//! A room that starts from a save, or loads one in the middle of a match.

use std::sync::Arc;

use crate::rig::*;

/// A world of two players who have each pressed once, and still hold the button.
fn saved(motes: u32, ticks: u32) -> World {
    let mut runner = LocalRunner::new(World::new(&arena(motes).build().unwrap(), 9));
    runner.join(Player::new(1));
    runner.tick();
    for seat in [0, 1] {
        runner.pad_of(Player::new(seat)).set(HOP, true).unwrap();
    }
    (0..ticks).for_each(|_| _ = runner.tick());
    runner.world().clone()
}

#[test]
fn a_room_starts_from_a_save_whose_players_wait_for_whoever_comes() {
    let mut rig = Rig::with(0, |settings| settings.first_world = Some(Arc::new(saved(0, 500).snapshot())));
    let first = rig.join(lag(50));
    assert!(rig.world().tick() > 500 && rig.world().players().all(|it| !rig.world().input_of(it).held(HOP)));
    let second = rig.join(bad());
    rig.guests[second].tap();
    rig.run(40);
    assert_eq!((rig.pawn(first).presses, rig.pawn(second).presses, rig.world().actors::<Pawn>().len()), (1, 2, 2));
    rig.finish([first, second]);
}

#[test]
fn a_load_takes_every_client_along_whatever_it_was_doing() {
    for (seed, motes) in [(0, 0), (1, 0), (2, 3000), (3, 3000)] {
        let (mut rig, mut rng) = (Rig::with(motes, |_| {}), Rng::new(seed, 0));
        let watcher = rig.join_as(Pass::new(ROOM).spectator(true), bad(), ClientSettings::default());
        let [first, second] = [rig.join(bad()), rig.join(lag(30))];
        let mut late = None;
        // Loads go forwards and back in time, and come while a snapshot of the last is still on its way.
        for round in 0..6 {
            rig.load(saved(motes, [5, 900][round % 2]));
            late = late.or((round == 3).then(|| rig.connect(Pass::new(ROOM), bad(), ClientSettings::default())));
            for _ in 0..2 + rng.below(50) {
                rig.guests[first].tap();
                rig.guests[second].order(Order::Say(0, String::new()));
                rig.frame();
            }
        }
        rig.run(240);
        rig.load(saved(motes, 20));
        rig.run(240);
        for guest in [first, second] {
            rig.guests[guest].tap();
        }
        rig.run(60);
        assert_eq!((rig.pawn(first).presses, rig.pawn(second).presses, rig.world().players().count()), (2, 2, 3));
        assert!(rig.world().tick() < 400 && rig.guests.iter().all(|guest| guest.client.stats().desyncs == 0));
        rig.finish([watcher, first, second, late.unwrap()]);
    }
}

#[test]
fn leaving_in_the_middle_of_a_load_frees_the_seat_and_troubles_nobody() {
    for frames in [0, 1, 3, 6, 12, 24] {
        let mut rig = Rig::new();
        let [other, leaver] = [rig.join(lag(0)), rig.join(bad())];
        rig.load(saved(0, 5));
        rig.run(frames);
        rig.guests[leaver].tap();
        rig.guests[leaver].client.leave();
        assert_eq!(rig.end_of(leaver), Reason::Left);
        rig.until(|rig| rig.server.connections() == 1 && rig.world().players().count() == 1);
        assert!(rig.events.iter().any(|event| matches!(event, Event::Departed(_, Reason::Left))));
        rig.finish([other]);
    }
}
