//! Matches that are hosted and joined from inside the game, over loopback and on the real clock.

use callboard_net::{Client, Pass, ServerSettings, Token};

use crate::rig::*;

pub const ANY_PORT: &str = "127.0.0.1:0";

pub fn quick(mut app: AppBuilder) -> AppBuilder {
    app.timestep(secs(0.02));
    app
}

pub fn is_playing(host: &mut Host) -> bool {
    let player = host.devices().seats()[0].player();
    host.online().status() == OnlineStatus::Playing && host.world().unwrap().players().any(|it| Some(it) == player)
}

pub fn ended(host: &mut Host) -> Option<&'static str> {
    host.online().ended().map(Notice::cause)
}

pub fn open_match(host: &mut Host, hosting: Hosting) -> String {
    host.online().host(hosting.listen(ANY_PORT));
    until([host], |[host]| is_playing(host));
    host.online().hosted_at().unwrap().to_string()
}

pub fn meet(host: &mut Host, guest: &mut Host, hosting: Hosting) {
    guest.online().join(Joining::new(&open_match(host, hosting)));
    until([host, guest], |[host, guest]| is_playing(guest) && host.players().len() > 1);
}

pub fn press(host: &mut Host, name: &str) {
    host.key(name, true).key(name, false);
}

#[test]
fn two_on_a_couch_join_a_match_leave_it_and_join_again_with_no_restart() {
    let app = quick(couch());
    let (mut host, mut guest) = (fresh(&app), fresh(&app));
    guest.tap("Z").tap("Q").tap("Q");
    meet(&mut host, &mut guest, Hosting::new());
    until([&mut host, &mut guest], |[host, guest]| host.players().len() == 3 && guest.players().len() == 3);
    for name in ["Z", "Q", "Q"] {
        press(&mut guest, name);
    }
    until([&mut host, &mut guest], |[host, _]| host.hops() == [(1, 1), (2, 2)]);

    guest.online().leave();
    until([&mut host, &mut guest], |[host, _]| host.players() == [0]);
    assert_eq!((guest.online().status(), ended(&mut guest)), (OnlineStatus::Offline, Some("left")));
    assert_eq!((guest.tap("Q").hops(), guest.is_finished()), (vec![(0, 1), (1, 2)], false));

    guest.online().join(Joining::new(&host.online().hosted_at().unwrap().to_string()));
    until([&mut host, &mut guest], |[host, _]| host.players().len() == 3);
    host.online().leave();
    until([&mut host, &mut guest], |[_, guest]| ended(guest).is_some());
    assert_eq!(ended(&mut guest), Some("server-stopped"));
}

#[test]
fn a_guests_quit_button_takes_out_the_guest_and_quit_ends_the_room_but_no_program() {
    let app = quick(builder());
    let (mut host, mut guest) = (fresh(&app), fresh(&app));
    meet(&mut host, &mut guest, Hosting::new());
    guest.pad().command(Order::Resign);
    until([&mut host, &mut guest], |[host, guest]| ended(guest).is_some() && host.players() == [0]);
    assert_eq!(
        (ended(&mut guest), host.online().status(), guest.tap("Z").hops()),
        (Some("removed"), OnlineStatus::Playing, vec![(0, 1)])
    );

    let address = host.online().hosted_at().unwrap().to_string();
    guest.online().join(Joining::new(&address));
    until([&mut host, &mut guest], |[_, guest]| is_playing(guest));
    host.pad().command(Order::Quit);
    until([&mut host, &mut guest], |hosts| hosts.iter_mut().all(|it| ended(it) == Some("finished")));
    assert!(!host.is_finished() && !guest.is_finished());

    // The port is free again at once.
    host.online().host(Hosting::new().listen(&address));
    until([&mut host], |[host]| is_playing(host));
}

#[test]
fn the_host_starts_from_a_save_and_saves_and_loads_the_match_and_no_guests_file_is_touched() {
    let (app, ours, theirs) = (quick(builder()), MemoryStorage::new(), MemoryStorage::new());
    let (mut host, mut guest) = (start(&app, &ours), start(&app, &theirs));
    host.tap("Z").order(Order::Save("a".into()));
    guest.order(Order::Best(5)).order(Order::Save("a".into())).told();
    let (before, profiles) = (theirs.list().unwrap(), host.ledger().profiles.clone());

    meet(&mut host, &mut guest, Hosting::new().slot("a"));
    press(&mut guest, "Z");
    until([&mut host, &mut guest], |[host, _]| host.hops() == [(0, 1), (1, 1)]);
    for order in [Order::Best(9), Order::Save("a".into())] {
        guest.pad().command(order);
    }
    until([&mut host, &mut guest], |[_, guest]| !guest.ledger().reports.is_empty());
    assert_eq!(host.slots().get("a").unwrap().last.as_ref().unwrap().summary, "2 hops");

    press(&mut guest, "Z");
    until([&mut host, &mut guest], |[host, _]| host.hops() == [(0, 1), (1, 2)]);
    guest.pad().command(Order::Load("a".into()));
    let has_loaded = |host: &&mut Host| host.ledger().reports.last().is_some_and(|it| it.action == SlotAction::Load);
    until([&mut host, &mut guest], |hosts| hosts.iter().all(has_loaded));
    assert_eq!(
        (guest.hops(), guest.players(), &guest.ledger().profiles),
        (vec![(0, 1), (1, 1)], vec![0, 1], &profiles)
    );

    guest.slots().load("a");
    until([&mut host, &mut guest], |[_, guest]| guest.told() == [(NoticeKind::LoadFailed, "not-allowed")]);
    guest.close();
    assert_eq!((theirs.list().unwrap(), host.profile().get::<u32>("best")), (before, Ok(None)));
}

#[test]
fn a_game_can_opt_in_to_profiles_and_saves_on_guests() {
    let (app, theirs) = (quick(builder_with(assists().profile_online().guests_save())), MemoryStorage::new());
    let (mut host, mut guest) = (fresh(&app), start(&app, &theirs));
    guest.order(Order::Best(5));
    meet(&mut host, &mut guest, Hosting::new());
    until([&mut host, &mut guest], |[host, _]| host.ledger().profiles.contains(&(SECOND, Some(5))));
    for order in [Order::Best(9), Order::Save("a".into())] {
        host.pad().command(order);
    }
    until([&mut host, &mut guest], |[_, guest]| guest.slots().get("a").is_some());
    guest.close();
    assert_eq!(start(&app, &theirs).profile().get("best"), Ok(Some(9)));
}

#[test]
fn a_token_lets_a_guest_in_and_without_one_the_reason_is_told() {
    let (app, key) = (quick(builder()), callboard_net::Key::generate());
    let (mut host, mut guest) = (fresh(&app), fresh(&app));
    let address = open_match(&mut host, Hosting::new().key(&key.to_text(), "127.0.0.1:9"));
    guest.online().join(Joining::new(&address));
    until([&mut host, &mut guest], |[_, guest]| ended(guest).is_some());
    assert_eq!(ended(&mut guest), Some("token-needed"));

    let token = Token::issue(&key, address.parse().unwrap(), Pass::new("main"), TICK * 6000).unwrap().to_text();
    guest.online().join(Joining::new(&token));
    assert!(!format!("{:?}", guest.online()).contains("callboard-token"));
    until([&mut host, &mut guest], |[_, guest]| is_playing(guest));
}

#[test]
fn what_cannot_be_hosted_or_joined_is_told_and_the_local_game_goes_on() {
    let mut host = fresh(&quick(builder()));
    let taken = std::net::UdpSocket::bind(ANY_PORT).unwrap();
    let hosting = Hosting::new().listen(ANY_PORT);
    let hostings = [
        // It is refused before any socket is made.
        (Hosting::new().listen("192.0.2.1"), "not-open"),
        (Hosting::new().listen(&taken.local_addr().unwrap().to_string()), "socket"),
        (hosting.clone().slot("none"), "empty"),
        (hosting.clone().level("nowhere"), "bad-level"),
        (hosting.clone().key("secret", "127.0.0.1"), "bad-key"),
        (hosting.seats(0), "bad-settings"),
    ];
    let joinings = [("", "bad-address"), ("127.0.0.1:99999", "bad-address"), ("callboard-token-1:AAAA", "bad-token")];
    let check = |host: &mut Host, cause| {
        host.ticks(1);
        until([host], |[host]| ended(host).is_some());
        assert_eq!(
            (host.ticks(1).told(), host.online().status()),
            (vec![(NoticeKind::OnlineFailed, cause)], OnlineStatus::Offline)
        );
    };
    for (hosting, cause) in hostings {
        host.online().host(hosting);
        check(&mut host, cause);
    }
    for (text, cause) in joinings {
        host.online().join(Joining::new(text));
        check(&mut host, cause);
    }
    assert_eq!(host.tap("Z").hops(), [(0, 1)]);
}

#[test]
fn a_match_hears_nothing_of_a_windows_focus() {
    let mut host = fresh(&quick(builder()));
    open_match(&mut host, Hosting::new());
    host.input(DeviceEvent::Focus(false));
    press(&mut host, "Z");
    until([&mut host], |[host]| host.hops() == [(0, 1)]);
    assert!(host.ledger().focus.is_empty() && host.rest().is_zero());
}

#[test]
fn a_save_of_a_match_is_stored_with_its_players_though_the_host_quits_or_leaves_at_once() {
    for quits in [true, false] {
        let (app, storage) = (builder(), MemoryStorage::new());
        let mut host = start(&app, &storage);
        open_match(&mut host, Hosting::new());
        press(&mut host, "Z");
        until([&mut host], |[host]| {
            let confirmed = host.runner::<Client>().unwrap().confirmed().unwrap();
            !confirmed.system::<Ledger>().unwrap().hops.is_empty()
        });
        host.slots().save("a");
        if !quits {
            host.online().leave();
            until([&mut host], |[host]| host.told().contains(&(NoticeKind::Saved, "")));
            assert_eq!(host.settle().ledger().reports, [], "the local game has not saved");
        }
        host.close();
        let saved = files::unpack(storage.read("a.save", 1 << 20).unwrap()).unwrap();
        let saved = World::from_bytes(&app.build().unwrap(), &saved).unwrap();
        assert_eq!((saved.players().count(), saved.system::<Ledger>().unwrap().hops.len()), (1, 1));
    }
}

#[test]
fn the_local_game_hears_of_its_save_though_a_match_has_begun_meanwhile() {
    let disk = crate::slots::Disk::default();
    let mut host = start(&quick(builder()), &disk);
    let hung = disk.is_full.lock().unwrap();
    host.pad().command(Order::Save("a".into()));
    open_match(host.ticks(1), Hosting::new());
    drop(hung);
    host.settle().online().leave();
    until([&mut host], |[host]| ended(host).is_some());
    assert_eq!(host.ticks(1).ledger().reports.len(), 1);
}

#[test]
fn a_loaded_match_hears_of_the_load_and_of_each_machines_profile_again() {
    let app = quick(builder_with(assists().profile_online()));
    let (mut host, mut guest) = (fresh(&app), fresh(&app));
    meet(&mut host, &mut guest, Hosting::new());
    host.pad().command(Order::Save("a".into()));
    until([&mut host, &mut guest], |[host, _]| host.told().contains(&(NoticeKind::Saved, "")));
    host.pad().command(Order::Best(9));
    until([&mut host, &mut guest], |hosts| hosts.iter_mut().all(|it| it.profile().get("best") == Ok(Some(9))));

    // The server loads between two frames, so the host hears of that before its client does.
    host.slots().load("a");
    host.flush();
    std::thread::sleep(TICK);
    until([&mut host, &mut guest], |[host, _]| {
        let Ledger { reports, profiles, .. } = host.ledger();
        reports.iter().any(|report| report.action == SlotAction::Load)
            && [Player::FIRST, SECOND].iter().all(|&player| profiles.contains(&(player, Some(9))))
    });
}

/// Stores a score in every tick, unless it has heard of a profile with a better one.
#[derive(Clone, Serialize, Deserialize)]
struct Scorer;

impl System for Scorer {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.in_phase(Phase::Simulate, |_, cx| {
            if cx.system::<Ledger>()?.profiles.iter().all(|&(_, best)| best <= Some(5)) {
                cx.effect(SaveToProfile::new("best", 5));
                cx.effect(SaveToProfile::new("scored", true));
            }
            Ok(())
        });
    }
}

#[test]
fn a_match_replaces_no_value_of_a_profile_that_it_has_not_heard_of_yet() {
    let (mut app, theirs) = (quick(builder_with(assists().profile_online())), MemoryStorage::new());
    start(&app, &theirs).order(Order::Best(100)).close();
    app.system("Scorer", Scorer);
    let (mut host, mut guest) = (fresh(&app), start(&app, &theirs));
    assert_eq!(guest.profile().get::<bool>("scored"), Ok(None));
    meet(&mut host, &mut guest, Hosting::new());
    until([&mut host, &mut guest], |[host, _]| host.ledger().profiles.contains(&(SECOND, Some(100))));
    guest.close();
    assert_eq!((guest.profile().get("best"), guest.profile().get("scored")), (Ok(Some(100)), Ok(Some(true))));
}

#[test]
fn whoever_finds_the_room_full_is_told_so_whether_a_machine_or_its_second_player() {
    let app = quick(couch());
    let (mut host, mut guest, mut late) = (fresh(&app), fresh(&app), fresh(&app));
    meet(&mut host, guest.tap("Z").tap("Q"), Hosting::new().seats(2));
    until([&mut host, &mut guest], |[_, guest]| guest.told() == [(NoticeKind::SeatRefused, "room-full")]);
    assert!(is_playing(&mut guest) && !guest.devices().seats()[1].is_taken());

    late.online().join(Joining::new(&host.online().hosted_at().unwrap().to_string()));
    until([&mut host, &mut guest, &mut late], |[.., late]| ended(late).is_some());
    assert_eq!((ended(&mut late), host.players()), (Some("room-full"), vec![0, 1]));
}

#[test]
fn a_guest_joins_a_large_paused_world_late_while_the_host_loads_it_again() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Terrain(String);

    let (mut app, mut rng) = (quick(builder()), Rng::new(1, 1));
    app.resource("Terrain", Terrain((0..600_000).map(|_| char::from(b'0' + rng.below(64) as u8)).collect()));
    let (mut host, mut guest) = (fresh(&app), fresh(&app));
    host.tap("Z").pad().command(FocusChanged::new(false));
    host.ticks(1).order(Order::Save("a".into()));
    guest.online().join(Joining::new(&open_match(&mut host, Hosting::new().slot("a"))));
    until([&mut host, &mut guest], |[_, guest]| match guest.online().status() {
        OnlineStatus::Connecting(share) => share > 0.0,
        status => status == OnlineStatus::Playing,
    });
    host.slots().load("a");
    until([&mut host, &mut guest], |[_, guest]| {
        is_playing(guest) && guest.ledger().reports.iter().any(|report| report.action == SlotAction::Load)
    });
    assert!(guest.world().unwrap().is_paused());

    press(&mut guest, "Z");
    until([&mut host, &mut guest], |hosts| hosts.iter().all(|it| it.hops() == [(0, 1), (1, 1)]));
    let confirmed_tick = |host: &Host| host.runner::<Client>().unwrap().confirmed().unwrap().tick();
    let checked = confirmed_tick(&guest) + u64::from(ServerSettings::default().check_every);
    until([&mut host, &mut guest], |[_, guest]| confirmed_tick(guest) > checked);
    for host in [&mut guest, &mut host] {
        host.close();
        assert_eq!(host.runner::<Client>().unwrap().stats().desyncs, 0);
    }
}
