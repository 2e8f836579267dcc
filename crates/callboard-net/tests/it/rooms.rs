use crate::rig::*;

fn enter(rig: &mut Rig, room: &str) -> usize {
    rig.join_as(Pass::new(room), lag(30), ClientSettings::default())
}

#[test]
fn rooms_are_separate_worlds_up_to_the_limit() {
    let mut rig = Rig::with(0, |settings| settings.rooms = 2);
    let [red, blue, green] = ["red", "青", "green"].map(|room| enter(&mut rig, room));
    assert_eq!(rig.end_of(green), Reason::ServerFull);
    rig.guests[red].tap();
    rig.run(30);
    let presses = rig.server.rooms().map(|(name, world)| (name, pawn_of(world, Player::FIRST).unwrap().1.presses));
    assert_eq!(presses.collect::<Vec<_>>(), [("red", 1), ("青", 0)]);
    assert_eq!(rig.guests[blue].cues.len(), 0);
}

#[test]
fn a_room_that_fails_closes_with_the_reason_and_the_others_play_on() {
    for (panics, cause) in [(true, "on fire"), (false, "spoilt")] {
        let mut rig = Rig::new();
        let [bystander, culprit] = [ROOM, "doomed"].map(|room| enter(&mut rig, room));
        let before = rig.world().tick();
        rig.guests[culprit].order(Order::Spoil(panics));
        // The game's broken code would run in this client too, so it looks away.
        rig.run(3);
        rig.guests[culprit].rate = 0.0;
        let mut frames = 3;
        if !panics {
            rig.run(10);
            frames += 10;
            rig.connect(Pass::new("doomed"), lag(0), ClientSettings::default());
        }
        frames += rig.until(|rig| rig.outcome("doomed").is_some());
        rig.run(10);
        assert_eq!(rig.world().tick(), before + u64::from(frames) + 10);
        rig.guests[culprit].client.update(millis(1));
        rig.guests[culprit].client.update(millis(100));
        for reason in [rig.guests[culprit].ended().unwrap(), rig.outcome("doomed").unwrap().reason.clone()] {
            assert!(matches!(&reason, Reason::RoomFailed(why) if why.contains(cause)), "{reason}");
        }
        rig.finish([bystander]);
    }
}

#[test]
fn the_quit_effect_ends_its_room_alone() {
    let mut rig = Rig::new();
    let [bystander, quitter] = [ROOM, "short"].map(|room| enter(&mut rig, room));
    rig.guests[quitter].order(Order::Quit);
    assert_eq!(rig.end_of(quitter), Reason::Finished);
    assert_eq!(rig.guests[quitter].cued::<Quit>(true), [Quit]);
    rig.finish([bystander]);
}

#[test]
fn a_room_sleeps_while_its_players_are_away_and_closes_when_none_can_return() {
    let mut rig = Rig::with(0, |settings| (settings.timeout, settings.rejoin_time) = (millis(1000), millis(5000)));
    assert!(rig.server.is_idle());
    rig.join(lag(0));
    assert!(!rig.server.is_idle());
    rig.guests[0].rate = 0.0;
    rig.until(|rig| rig.server.is_idle());
    let tick = rig.world().tick();
    rig.until(|rig| rig.server.rooms().len() == 0);
    let outcome = rig.outcome(ROOM).unwrap();
    assert_eq!((outcome.tick, &outcome.reason), (tick, &Reason::Left));
}

#[test]
fn shutting_down_ends_every_actor_with_the_quit_reason_and_gives_a_replay_without_secrets() {
    let mut rig = Rig::with(5, |settings| settings.recorded_ticks = Some(10_000));
    rig.join_as(Pass::new(ROOM).name("Wilhelmina"), bad(), ClientSettings::default());
    rig.join(bad());
    rig.guests.iter_mut().for_each(Guest::tap);
    rig.guests[1].order(Order::Say(0, "hello".into()));
    rig.run(60);
    rig.finish([0, 1]);
    assert_eq!(rig.effects::<Bowed>(), [Bowed(EndReason::Quit), Bowed(EndReason::Quit)]);
    let last_effects = rig.guests[0].client.shut_down();
    assert_eq!(last_effects.iter().filter(|effect| effect.get() == Some(&Bowed(EndReason::Quit))).count(), 2);

    let outcome = rig.outcome(ROOM).unwrap();
    let bytes = outcome.recording.as_ref().unwrap().to_bytes().unwrap();
    let holds = |text: &str| bytes.windows(text.len()).any(|window| window == text.as_bytes());
    assert!(holds("hello") && !holds("Wilhelmina"));
    let mut replay = Replay::new(Recording::from_bytes(&rig.guests[0].app, &bytes).unwrap());
    replay.seek(outcome.tick as usize).unwrap();
    assert_eq!(Some(replay.world().checksum()), outcome.checksum);

    let late = rig.connect(Pass::new(ROOM), lag(0), ClientSettings::default());
    assert_eq!(rig.end_of(late), Reason::ServerStopped);
}

#[test]
fn a_client_that_is_still_loading_when_the_match_ends_gets_its_last_world() {
    let mut rig = Rig::with(3000, |_| {});
    let guest = rig.connect(Pass::new(ROOM), bad(), ClientSettings::default());
    rig.until(|rig| rig.server.rooms().len() == 1);
    rig.finish([guest]);
}

#[test]
fn settings_out_of_range_are_refused_by_name() {
    let (app, network) = (arena(0).build().unwrap(), MemoryNetwork::new());
    let mut settings = ServerSettings::default();
    settings.seats = 65;
    let error = Server::new(&app, network.socket(), settings).unwrap_err();
    assert_eq!(error.to_string(), "the number of seats must be from 1 to 64, not 65");
    let error =
        Server::new(&arena(0).timestep(secs(1.0)).build().unwrap(), network.socket(), Default::default()).unwrap_err();
    assert_eq!(error.to_string(), "the time between sends must be from 0ns to 250ms, not 2s");

    let mut settings = ClientSettings::default();
    settings.input_delay = 61;
    let error = Client::new(&app, network.socket(), network.socket().address(), Pass::new(ROOM), settings).unwrap_err();
    assert_eq!(error.to_string(), "the input delay must be from 0 to 60, not 61");
}
