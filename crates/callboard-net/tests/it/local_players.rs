//! Several players on one client, players that the game takes out, and a pointer.

use crate::rig::*;

fn join_with_a_friend(rig: &mut Rig, pass: Pass, link: Conditions, settings: ClientSettings) -> (usize, [Player; 2]) {
    let guest = rig.connect(pass, link, settings);
    rig.guests[guest].client.take_seat(1);
    let players = |rig: &Rig| [0, 1].map(|seat| rig.guests[guest].client.player_in(seat));
    let has_pawn =
        |rig: &Rig, player| rig.guests[guest].client.confirmed().and_then(|it| pawn_of(it, player)).is_some();
    rig.until(|rig| players(rig).iter().all(|player| player.is_some_and(|player| has_pawn(rig, player))));
    rig.run(30);
    (guest, players(rig).map(Option::unwrap))
}

fn presses(world: &World, player: Player) -> u32 {
    pawn_of(world, player).unwrap().1.presses
}

fn tap(rig: &mut Rig, guest: usize, seat: usize) {
    for down in [true, false] {
        rig.guests[guest].client.pad_in(seat).unwrap().set(HOP, down).unwrap();
    }
}

#[test]
fn two_on_one_client_are_both_predicted_and_lose_no_press() {
    for prediction in [Prediction::Everything, Prediction::OwnActors] {
        let mut rig = Rig::new();
        let other = rig.join(bad());
        let (couch, [first, second]) = join_with_a_friend(&mut rig, Pass::new(ROOM), bad(), predicting(prediction));
        assert_eq!((first, second), (Player::new(1), Player::new(2)));

        tap(&mut rig, couch, 1);
        rig.run(3);
        assert_eq!((presses(rig.guests[couch].shown(), second), presses(rig.world(), second)), (1, 0));
        for round in 0..20 {
            tap(&mut rig, couch, round % 2);
            tap(&mut rig, couch, 1);
            rig.run(7);
        }
        rig.run(60);
        assert_eq!([first, second].map(|player| presses(rig.world(), player)), [10, 31]);
        rig.finish([other, couch]);
    }
}

#[test]
fn a_further_player_gets_no_seat_in_a_full_room_and_the_first_plays_on() {
    let mut rig = Rig::with(0, |settings| settings.seats = 1);
    let guest = rig.join(lag(50));
    rig.guests[guest].client.take_seat(1);
    assert!(rig.guests[guest].client.is_seat_taken(1));
    rig.until(|rig| !rig.guests[guest].client.is_seat_taken(1));
    assert_eq!((rig.guests[guest].client.status(), rig.world().players().count()), (Status::Playing, 1));
}

#[test]
fn both_come_back_to_their_own_seats() {
    let (mut rig, pass) = (Rig::new(), Pass::new(ROOM).name("couch"));
    let (lost, players) = join_with_a_friend(&mut rig, pass.clone(), lag(50), ClientSettings::default());
    tap(&mut rig, lost, 1);
    rig.run(30);
    rig.guests[lost].rate = 0.0;
    let (back, again) = join_with_a_friend(&mut rig, pass, lag(50), ClientSettings::default());
    tap(&mut rig, back, 1);
    rig.run(30);
    assert_eq!((again, presses(rig.world(), players[1]), rig.world().players().count()), (players, 2, 2));
}

#[test]
fn the_second_player_comes_back_to_their_own_seat_though_the_first_has_gone_home() {
    for frames_away in [0, 900] {
        let (mut rig, pass) = (Rig::new(), Pass::new(ROOM).name("couch"));
        let (lost, [_, second]) = join_with_a_friend(&mut rig, pass.clone(), lag(50), ClientSettings::default());
        rig.guests[lost].client.give_up_seat(0);
        tap(&mut rig, lost, 1);
        rig.run(30);
        rig.guests[lost].rate = 0.0;
        rig.run(frames_away);
        let back = rig.join_as(pass, lag(50), ClientSettings::default());
        tap(&mut rig, back, 0);
        rig.run(30);
        assert_eq!((rig.guests[back].player(), rig.pawn(back).presses, rig.world().players().count()), (second, 2, 1));
        assert_eq!(rig.server.players().map(|seated| &*seated.name).collect::<Vec<_>>(), ["couch"]);
    }
}

#[test]
fn the_game_takes_one_player_out_and_a_client_with_nobody_left_is_told_so() {
    let mut rig = Rig::new();
    let other = rig.join(lag(50));
    let (couch, [first, second]) = join_with_a_friend(&mut rig, Pass::new(ROOM), bad(), ClientSettings::default());

    rig.guests[couch].order(Order::Remove(first));
    for _ in 0..60 {
        tap(&mut rig, couch, 0);
        rig.frame();
    }
    let client = &rig.guests[couch].client;
    assert_eq!((client.is_seat_taken(0), client.player(), client.status()), (false, Some(second), Status::Playing));

    rig.guests[couch].order(Order::Remove(second));
    assert_eq!(rig.end_of(couch), Reason::Removed);
    rig.run(5);
    assert_eq!(rig.world().players().collect::<Vec<_>>(), [rig.guests[other].player()]);
    rig.finish([other]);
}

#[test]
fn seats_that_are_taken_and_given_up_at_any_moment_end_as_the_client_wants() {
    let (mut rig, mut rng) = (Rig::new(), Rng::new(3, 0));
    let guests = [rig.join(bad()), rig.join(bad())];
    for _ in 0..400 {
        let (guest, seat) = (guests[rng.below(2) as usize], 1 + rng.below(2) as usize);
        match rng.below(4) {
            0 => rig.guests[guest].client.take_seat(seat),
            1 => rig.guests[guest].client.give_up_seat(seat),
            _ => tap(&mut rig, guest, seat),
        }
        rig.run(rng.below(6));
    }
    rig.run(90);
    let seated = rig.guests.iter().flat_map(|guest| (0..3).filter_map(|seat| guest.client.player_in(seat)));
    let mut seated: Vec<_> = seated.collect();
    seated.sort();
    assert_eq!(rig.world().players().collect::<Vec<_>>(), seated);
    rig.finish(guests);
}

#[test]
fn a_pointer_reaches_the_server() {
    let mut rig = Rig::new();
    let guest = rig.join(bad());
    rig.guests[guest].client.pad().point(Some([-12.5, 70_000.25])).unwrap();
    rig.run(40);
    assert_eq!(rig.world().input_of(Player::FIRST).pointer(), Some([-12.5, 70_000.25]));
    rig.finish([guest]);
}
