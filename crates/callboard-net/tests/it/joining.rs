use std::sync::atomic::Ordering::Relaxed;

use crate::rig::*;

#[test]
fn a_match_with_a_late_player_ends_by_itself_on_the_same_world_everywhere() {
    let mut rig = Rig::with(10, |settings| settings.ticks = Some(600));
    rig.join(lag(40));
    rig.run(200);
    rig.join(bad());
    rig.guests.iter_mut().for_each(Guest::tap);
    assert_eq!([rig.end_of(0), rig.end_of(1)], [Reason::Finished, Reason::Finished]);
    let outcome = rig.outcome(ROOM).unwrap();
    assert_eq!((outcome.tick, outcome.players, outcome.faults), (600, 2, 0));
    for guest in &rig.guests {
        assert_eq!((guest.confirmed().tick(), Some(guest.confirmed().checksum())), (600, outcome.checksum));
    }
    assert!(rig.until(|rig| rig.server.is_idle()) < 60);
}

#[test]
fn a_snapshot_runs_no_start_hook_and_replays_no_effect() {
    let mut rig = Rig::new();
    rig.join(lag(0));
    rig.guests[0].tap();
    rig.run(30);
    let watcher = rig.join_as(Pass::new(ROOM).spectator(true), lag(0), ClientSettings::default());
    let watcher = &rig.guests[watcher];
    assert_eq!(pawn_of(watcher.shown(), Player::FIRST).unwrap().1.presses, 1);
    assert_eq!((watcher.app.service::<Host>().unwrap().begun.load(Relaxed), watcher.cues.len()), (0, 0));
}

#[test]
fn a_large_snapshot_arrives_in_pieces_while_the_match_goes_on() {
    let mut rig = Rig::with(10_000, |settings| settings.check_every = 300);
    rig.join(lag(0));
    let (before, late) = (rig.guests[0].confirmed().tick(), rig.connect(Pass::new(ROOM), bad(), Default::default()));
    let mut frames = rig.until(|rig| matches!(rig.guests[late].client.status(), Status::Loading(0.1..0.9)));
    rig.guests[0].tap();
    frames += rig.until(|rig| rig.guests[late].client.status() == Status::Playing);
    assert!(rig.guests[late].client.stats().received > 80_000);
    assert!(rig.guests[0].confirmed().tick() + 3 >= before + u64::from(frames));
    assert_eq!(rig.pawn(0).presses, 1);
    rig.finish([0, late]);
}

#[test]
fn a_killed_client_comes_back_to_its_own_actor_whether_or_not_the_server_has_noticed() {
    for (frames_away, noticed) in [(30, false), (900, true)] {
        let (mut rig, pass) = (Rig::new(), Pass::new(ROOM).name("Åsa"));
        rig.join(lag(50));
        let first = rig.join_as(pass.clone(), lag(50), ClientSettings::default());
        let (player, actor) = (rig.guests[first].player(), rig.world().find("pawn1").unwrap());
        rig.guests[first].hold(true);
        rig.run(30);
        rig.guests[first].rate = 0.0;
        rig.run(frames_away);
        assert_eq!(rig.world().input_of(player).held(HOP), !noticed);

        let second = rig.join_as(pass, bad(), ClientSettings::default());
        rig.run(60);
        rig.guests[second].tap();
        rig.run(60);
        let (now, pawn) = pawn_of(rig.world(), rig.guests[second].player()).unwrap();
        assert_eq!((now, pawn.presses, pawn.releases), (actor, 2, 2));
        rig.finish([0, second]);
        assert_eq!(rig.outcome(ROOM).unwrap().players, 2);
    }
}

#[test]
fn the_connection_that_a_player_has_moved_from_is_told_so() {
    let (mut rig, pass) = (Rig::new(), Pass::new(ROOM));
    let [old, new] = [(); 2].map(|()| rig.join_as(pass.clone(), lag(20), ClientSettings::default()));
    assert_eq!(rig.end_of(old), Reason::Replaced);
    assert_eq!((rig.guests[new].player(), rig.world().players().count()), (Player::FIRST, 1));
}

#[test]
fn a_name_alone_does_not_get_another_players_seat() {
    let mut rig = Rig::new();
    let [owner, other] = [(); 2].map(|()| rig.join_as(Pass::new(ROOM).name("kim"), lag(0), Default::default()));
    assert_eq!((rig.guests[owner].ended(), rig.end_of(other)), (None, Reason::NameTaken));
}

#[test]
fn a_lost_player_leaves_when_the_time_to_rejoin_is_up() {
    let mut rig = Rig::with(0, |settings| (settings.timeout, settings.rejoin_time) = (millis(1000), millis(2000)));
    let [_, lost] = [(); 2].map(|()| rig.join(lag(0)));
    rig.guests[lost].rate = 0.0;
    let frames = rig.until(|rig| rig.world().players().count() == 1);
    assert!((175..190).contains(&frames), "{frames}");
    assert!(rig.events.iter().any(|event| matches!(event, Event::Departed(_, Reason::Lost))));
}

#[test]
fn leaving_delivers_the_last_command_and_frees_the_seat() {
    let mut rig = Rig::with(0, |settings| settings.seats = 2);
    let [_, leaver, third] = [(); 3].map(|()| rig.join(bad()));
    assert_eq!(rig.end_of(third), Reason::RoomFull);
    rig.guests[leaver].order(Order::Say(0, "bye".into()));
    rig.run(2);
    rig.guests[leaver].client.leave();
    assert_eq!(rig.end_of(leaver), Reason::Left);
    rig.run(30);
    assert_eq!(rig.world().resource::<Minutes>().unwrap().said[&Player::new(1)], 1);
    assert_eq!(rig.world().actors::<Pawn>().len(), 1);
    let next = rig.join(bad());
    assert_eq!(rig.guests[next].player(), Player::new(1));
    rig.finish([0, next]);
}

#[test]
fn a_client_that_leaves_or_is_taken_out_confirms_every_tick_that_its_player_was_in() {
    for (link, reason) in [(lag(0), Reason::Left), (bad(), Reason::Left), (bad(), Reason::Removed)] {
        let mut rig = Rig::new();
        let [other, leaver] = [rig.join(lag(0)), rig.join(link)];
        let (guest, player) = (&mut rig.guests[leaver], Player::new(1));
        guest.hold(true);
        match reason {
            Reason::Left => guest.client.leave(),
            _ => guest.order(Order::Remove(player)),
        }
        assert_eq!(rig.end_of(leaver), reason);
        let guest = &rig.guests[leaver];
        assert_eq!((guest.cued::<Scored>(true), guest.cued::<Bowed>(true).len()), (vec![Scored(player, 1)], 1));
        rig.until(|rig| rig.server.connections() == 1);
        let departures =
            rig.events.iter().filter_map(|it| if let Event::Departed(_, why) = it { Some(why) } else { None });
        assert_eq!(departures.collect::<Vec<_>>(), [&reason]);
        rig.finish([other]);
    }
}

#[test]
fn a_client_that_leaves_and_is_gone_at_once_has_left_and_is_not_lost() {
    let mut rig = Rig::new();
    let [_, leaver] = [(); 2].map(|()| rig.join(lag(0)));
    rig.guests[leaver].client.leave();
    rig.guests[leaver].client.shut_down();
    rig.until(|rig| rig.server.connections() == 1 && rig.server.players().count() == 1);
    assert!(rig.events.iter().any(|event| matches!(event, Event::Departed(_, Reason::Left))));
}

#[test]
fn leaving_is_heard_even_if_the_next_frame_is_very_long() {
    let mut rig = Rig::new();
    let [_, leaver] = [(); 2].map(|()| rig.join(lag(0)));
    rig.guests[leaver].client.leave();
    rig.guests[leaver].client.update(millis(3000));
    rig.run(5);
    assert_eq!((rig.guests[leaver].ended(), rig.world().players().count()), (Some(Reason::Left), 1));
}

#[test]
fn a_spectator_takes_no_seat_and_cannot_play() {
    let mut rig = Rig::with(0, |settings| settings.spectators = 1);
    rig.join(lag(0));
    let [watcher, extra] = [(); 2].map(|()| rig.join_as(Pass::new(ROOM).spectator(true), bad(), Default::default()));
    assert_eq!(rig.end_of(extra), Reason::RoomFull);
    rig.guests[watcher].tap();
    rig.guests[watcher].order(Order::Quit);
    rig.guests[0].tap();
    rig.run(60);
    assert_eq!((rig.world().players().count(), rig.pawn(0).presses), (1, 1));
    assert_eq!(rig.guests[watcher].cued::<Hopped>(true), [Hopped(Player::FIRST, 1)]);
    assert!(matches!(&rig.guests[watcher].client.take_notices()[..], [Notice::CommandRefused(_)]));
    rig.finish([0, watcher]);
}

#[test]
fn a_rematch_starts_everybody_afresh_on_the_same_connections() {
    let mut rig = Rig::new();
    for prediction in [Prediction::Everything, Prediction::OwnActors] {
        rig.join_as(Pass::new(ROOM), bad(), predicting(prediction));
    }
    rig.guests.iter_mut().for_each(Guest::tap);
    rig.run(60);
    rig.guests[1].order(Order::Rematch);
    rig.run(60);
    rig.guests[0].tap();
    rig.run(60);
    assert_eq!(
        (rig.world().resource::<Minutes>().unwrap().matches, rig.pawn(0).presses, rig.pawn(1).presses),
        (2, 1, 0)
    );
    rig.finish([0, 1]);
}

fn refusal_of(app: &AppBuilder) -> String {
    let mut rig = Rig::new();
    let connect = |app: &App, socket, server| Client::new(app, socket, server, Pass::new(ROOM), Default::default());
    let guest = rig.add(Some(app.build().unwrap()), bad(), connect);
    let reason = rig.end_of(guest);
    assert!(matches!(rig.events[..], [Event::Refused(..)]) && rig.server.rooms().len() == 0, "{:?}", rig.events);
    reason.to_string()
}

#[test]
fn another_game_build_or_content_is_refused_with_the_reason() {
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!(
        refusal_of(arena(0).build_id("7f3a")),
        format!(
            "the server runs Arena (callboard {version}), but the client runs Arena (callboard {version}, build 7f3a)"
        )
    );
    assert!(refusal_of(arena(0).name("Golf\x1b[2J")).contains("the client runs Golf\\u{1b}[2J"));
    for (app, named) in [(&arena(1), "level `arena`"), (&*arena(0).event::<u8>("Bell"), "the registered types")] {
        let reason = refusal_of(app);
        assert!(reason.starts_with("the server has other content: ") && reason.contains(named), "{reason}");
    }
}

#[test]
fn a_client_says_whether_nobody_answered_or_the_server_fell_silent() {
    let mut rig = Rig::new();
    let playing = rig.join(lag(0));
    rig.network.set_unplugged(rig.server.address(), true);
    let knocking = rig.connect(Pass::new(ROOM), lag(0), ClientSettings::default());
    assert_eq!([rig.end_of(playing), rig.end_of(knocking)], [Reason::Lost, Reason::NoAnswer]);
}
