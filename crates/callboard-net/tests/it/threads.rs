//! Rooms on worker threads: the same results, and no room that can hold up another.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use crate::rig::*;

const STUCK: &str = "stuck";

fn enter(rig: &mut Rig, room: &str) -> usize {
    rig.join_as(Pass::new(room), lag(30), ClientSettings::default())
}

/// While the flag that this returns is set, the room `STUCK` does not come back from its tick.
fn stick(rig: &mut Rig) -> Arc<AtomicBool> {
    let is_stuck = Arc::new(AtomicBool::new(true));
    let flag = is_stuck.clone();
    rig.server.after_tick(move |room, _, _| {
        while room.starts_with(STUCK) && flag.load(Relaxed) {
            std::thread::sleep(millis(1));
        }
        None
    });
    rig.waits_for_rooms = false;
    is_stuck
}

#[test]
fn any_number_of_threads_gives_the_same_worlds() {
    let play = |threads| {
        let mut rig = Rig::with(5, |settings| {
            (settings.threads, settings.clock) = (threads, || std::time::UNIX_EPOCH);
            // A larger server spreads its clients over shards at random, and that can change when a handshake is repeated.
            (settings.rooms, settings.spectators) = (4, 0);
        });
        for guest in 0..8 {
            rig.connect(Pass::new(format!("room-{}", guest / 2)), bad(), ClientSettings::default());
        }
        let mut rng = Rng::new(5, 5);
        for _ in 0..400 {
            for guest in rig.guests.iter_mut().filter(|_| rng.chance(0.05)) {
                guest.tap();
            }
            rig.frame();
        }
        rig.server.shut_down();
        rig.server.wait_for_rooms();
        let ends: Vec<_> = (0..8).map(|guest| (rig.end_of(guest), rig.guests[guest].confirmed().checksum())).collect();
        for (guest, (reason, checksum)) in ends.iter().enumerate() {
            let outcome = rig.outcome(&format!("room-{}", guest / 2)).unwrap();
            assert_eq!((reason, Some(*checksum), outcome.players), (&Reason::ServerStopped, outcome.checksum, 2));
        }
        assert!(rig.effects::<Scored>().len() > 80);
        ends
    };
    assert_eq!(play(1), play(4));
}

#[test]
fn rooms_that_are_stuck_for_a_while_hold_up_no_other_even_on_one_thread() {
    let mut rig = Rig::with(0, |settings| (settings.threads, settings.hang_time) = (1, millis(3_600_000)));
    let [bystander, first, second] = [ROOM, "stuck-1", "stuck-2"].map(|room| enter(&mut rig, room));
    let is_stuck = stick(&mut rig);
    rig.guests[first].tap();
    let tick = rig.guests[bystander].confirmed().tick();
    rig.until(|rig| rig.guests[bystander].confirmed().tick() > tick + 100);
    let newcomer = rig.connect(Pass::new("new"), lag(0), ClientSettings::default());
    rig.until(|rig| rig.guests[newcomer].client.status() == Status::Playing);

    is_stuck.store(false, Relaxed);
    rig.waits_for_rooms = true;
    rig.run(90);
    assert_eq!(pawn_of(rig.server.room("stuck-1").unwrap(), Player::FIRST).unwrap().1.presses, 1);
    assert!(
        rig.events
            .iter()
            .any(|event| matches!(event, Event::Behind(lag) if lag.rooms == 2 && lag.worst.starts_with(STUCK)))
    );
    assert!(!rig.events.iter().any(|event| matches!(event, Event::Departed(..) | Event::Hung(_))));
    for guest in [first, second] {
        assert!(matches!(rig.guests[guest].client.take_notices()[..], [Notice::ServerBehind]));
    }
    rig.finish([bystander]);
}

#[test]
fn a_room_that_hangs_is_named_its_players_are_told_and_the_server_drains() {
    let mut rig = Rig::with(0, |settings| (settings.threads, settings.hang_time) = (1, millis(1500)));
    let [bystander, victim, leaver] = [ROOM, STUCK, STUCK].map(|room| enter(&mut rig, room));
    rig.guests[victim].order(Order::Panic);
    rig.guests[leaver].client.leave();
    rig.until(|rig| rig.server.metrics().faults == 1 && rig.server.players().count() == 2);
    let is_stuck = stick(&mut rig);
    rig.waits_for_rooms = true;
    let reason = rig.end_of(victim);
    assert_eq!(reason.to_string(), "the room failed: it has hung for 1.5s");
    assert!(rig.events.iter().any(|event| matches!(event, Event::Hung(room) if &**room == STUCK)));
    let outcome = rig.outcome(STUCK).unwrap();
    assert_eq!((&outcome.reason, outcome.players, outcome.faults), (&reason, 2, 1));

    let [stranger, friend] = ["new", ROOM].map(|room| enter(&mut rig, room));
    assert_eq!(rig.end_of(stranger), Reason::Draining);
    let metrics = rig.server.metrics();
    assert_eq!((metrics.rooms, metrics.players, metrics.rooms_hung, metrics.is_draining), (1, 2, 1, true));

    // The abandoned thread comes back after all, and nothing is heard of it.
    is_stuck.store(false, Relaxed);
    rig.run(60);
    rig.finish([bystander, friend]);
    assert_eq!(rig.events.iter().filter(|event| matches!(event, Event::Closed(_))).count(), 2);
}

#[test]
fn a_server_that_stalls_takes_the_blame_for_the_clients_that_it_loses() {
    let mut rig = Rig::new();
    let guest = rig.join(lag(0));
    for _ in 0..700 {
        rig.guests[guest].client.update(FRAME);
    }
    rig.events.extend(rig.server.update(FRAME * 700));
    rig.until(|rig| rig.server.connections() == 0);
    assert!(rig.events.iter().any(|event| matches!(event, Event::Behind(lag) if lag.dropped_ticks > 600)));
    assert!(rig.events.iter().any(|event| matches!(event, Event::Departed(_, Reason::ServerBehind))));
    assert_eq!(rig.server.players().count(), 1);
}

#[test]
fn a_client_that_falls_silent_by_itself_is_not_excused() {
    let mut rig = Rig::new();
    let guest = rig.join(lag(0));
    rig.guests[guest].rate = 0.0;
    rig.until(|rig| rig.server.connections() == 0);
    assert!(rig.events.iter().any(|event| matches!(event, Event::Departed(_, Reason::Lost))));
    assert_eq!(rig.server.metrics().dropped_ticks, 0);
}

#[test]
fn the_metrics_count_what_happened_and_hold_no_name() {
    let mut rig = Rig::with(0, |settings| settings.threads = 2);
    let guest = rig.join_as(Pass::new("Valhalla").name("Wilhelmina"), lag(0), ClientSettings::default());
    rig.guests[guest].order(Order::Panic);
    rig.guests[guest].app.service::<Host>().unwrap().miscounts.store(true, Relaxed);
    rig.until(|rig| rig.server.metrics().desyncs == 1);
    let (metrics, stats) = (rig.server.metrics(), rig.guests[guest].client.stats());
    assert_eq!((metrics.rooms, metrics.players, metrics.connections, metrics.faults), (1, 1, 1, 1));
    assert_eq!(metrics.tick_times.count(), rig.server.room("Valhalla").unwrap().tick());
    assert!((metrics.received_bytes + 28 * metrics.received_datagrams).abs_diff(stats.sent) < 200);

    let text = metrics.to_string();
    let ticks = format!("callboard_tick_seconds_bucket{{le=\"+Inf\"}} {}\n", metrics.tick_times.count());
    assert!(text.contains("# TYPE callboard_rooms gauge\ncallboard_rooms 1\n") && text.contains(&ticks), "{text}");
    assert!(!text.contains("Valhalla") && !text.contains("Wilhelmina") && !text.contains("127."));
}

#[test]
fn an_idle_server_has_a_heartbeat() {
    let rig = Rig::with(0, |settings| settings.threads = 1);
    let beats = std::iter::repeat_with(|| {
        std::thread::sleep(millis(50));
        rig.server.metrics().heartbeats
    });
    assert!(beats.take(1200).any(|beats| beats >= 3));
}
