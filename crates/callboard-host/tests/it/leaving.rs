//! What is kept of a match that ends, and what may follow it at once.

use crate::{online::*, rig::*};

/// Stores the number of hops when its world ends.
#[derive(Clone, Serialize, Deserialize)]
struct Tally;

impl Controller for Tally {
    fn end_play(&mut self, _: EndReason, cx: &mut Cx) -> Result {
        if let Some(&hops) = cx.system::<Ledger>()?.hops.get(&SECOND) {
            cx.effect(SaveToProfile::new("hops", hops));
        }
        Ok(())
    }
}

fn sharing() -> AppBuilder {
    let mut app = quick(builder_with(assists().profile_online().guests_save()));
    app.controller::<Tally>("Tally").level("hall", Level::new().place(Prefab::new().with(Tally))).first_level("hall");
    app
}

/// A host and a guest, in a match that has heard of both their profiles.
fn pair(app: &AppBuilder, guests_storage: &MemoryStorage) -> (Host, Host) {
    let (mut host, mut guest) = (fresh(app), start(app, guests_storage));
    meet(&mut host, &mut guest, Hosting::new());
    until([&mut host, &mut guest], |[host, _]| host.ledger().profiles.len() == 2);
    (host, guest)
}

fn saved(app: &AppBuilder, storage: &MemoryStorage) -> World {
    let bytes = files::unpack(storage.read("a.save", 1 << 20).unwrap()).unwrap();
    World::from_bytes(&app.build().unwrap(), &bytes).unwrap()
}

#[test]
fn what_a_player_does_just_before_leaving_is_stored_and_the_local_game_hears_of_it() {
    for closes in [false, true] {
        let (app, storage) = (sharing(), MemoryStorage::new());
        let (mut host, mut guest) = pair(&app, &storage);
        for order in [Order::Best(9), Order::Save("a".into())] {
            guest.pad().command(order);
        }
        if !closes {
            guest.online().leave();
            until([&mut host, &mut guest], |[_, guest]| {
                ended(guest).is_some() && guest.ledger().profiles.last() == Some(&(Player::FIRST, Some(9)))
            });
        }
        guest.close();
        assert_eq!(start(&app, &storage).profile().get("best"), Ok(Some(9)));
        assert_eq!(saved(&app, &storage).players().count(), 2);
    }
}

#[test]
fn a_matchs_last_hooks_reach_the_profile_however_it_ends() {
    let endings: [fn(&mut Host, &mut Host); 4] = [
        |_, guest| guest.online().leave(),
        |_, guest| guest.pad().command(Order::Resign),
        |host, _| host.online().leave(),
        |host, _| host.pad().command(Order::Quit),
    ];
    for end in endings {
        let (mut host, mut guest) = pair(&sharing(), &MemoryStorage::new());
        press(&mut guest, "Z");
        until([&mut host, &mut guest], |[host, _]| host.hops() == [(1, 1)]);
        end(&mut host, &mut guest);
        until([&mut host, &mut guest], |[_, guest]| guest.profile().get("hops") == Ok(Some(1)));
    }
}

#[test]
fn a_guests_save_is_of_the_tick_that_asked_for_it_though_the_player_resigns_in_that_tick() {
    let (app, storage) = (sharing(), MemoryStorage::new());
    let (mut host, mut guest) = pair(&app, &storage);
    for order in [Order::Save("a".into()), Order::Resign] {
        guest.pad().command(order);
    }
    until([&mut host, &mut guest], |[_, guest]| ended(guest).is_some());
    guest.close();
    assert_eq!(saved(&app, &storage).players().count(), 2);
}

#[test]
fn hosting_again_gets_the_same_port_however_far_the_last_attempt_had_come() {
    let mut host = fresh(&quick(builder()));
    let address = open_match(&mut host, Hosting::new());
    for frames in 0..4 {
        host.online().leave();
        until([&mut host], |[host]| !host.needs_real_time());
        for _ in 0..2 {
            host.online().host(Hosting::new().listen(&address));
            host.ticks(frames);
        }
        until([&mut host], |[host]| is_playing(host) || ended(host).is_some_and(|cause| cause != "left"));
        assert_eq!(ended(&mut host), None);
    }
}

#[test]
fn a_guest_who_joins_again_at_once_gets_the_place_that_they_left_in_a_full_room() {
    let app = quick(builder());
    let (mut host, mut guest) = (fresh(&app), fresh(&app));
    meet(&mut host, &mut guest, Hosting::new().seats(2));
    guest.online().join(Joining::new(&host.online().hosted_at().unwrap().to_string()).name("again"));
    until([&mut host, &mut guest], |[host, guest]| host.ledger().joins == 3 || ended(guest).is_some());
    assert_eq!((ended(&mut guest), host.players()), (None, vec![0, 1]));
}
