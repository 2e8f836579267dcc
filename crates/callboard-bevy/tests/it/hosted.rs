//! What a host gives a game under Bevy, with no code on Bevy's side.

use bevy_input_0_20::keyboard::KeyCode;
use callboard::{
    Assists, Button, Inspect, Player,
    host::{Host, HostAccess, MemoryStorage},
};
use callboard_bevy::v0_20::Game;

use crate::{
    game::{self, Place},
    rig::{Rig, in_3d},
};

fn start(storage: &MemoryStorage) -> Rig {
    let mut app = game::builder();
    app.button(Button::new("join"), ["Tab"]).seats(2).keyboard_part(["Tab", "D"]);
    let app = app.plugin(Assists::new().quick_save("F5", "F9")).build().unwrap();
    let mut rig = Rig::of(in_3d(), Game::hosted(Host::builder(&app, storage.clone()).start().unwrap()));
    rig.frame(100);
    rig
}

fn tap(rig: &mut Rig, key: KeyCode) {
    rig.key(key, true).frame(100).key(key, false).frame(100).game().host().flush();
    rig.frame(100);
}

#[test]
fn a_second_player_joins_and_a_slot_brings_both_back_in_a_later_run() {
    let storage = MemoryStorage::new();
    let mut first = start(&storage);
    [KeyCode::Tab, KeyCode::KeyD, KeyCode::KeyD, KeyCode::ArrowLeft, KeyCode::F5]
        .into_iter()
        .for_each(|key| tap(&mut first, key));
    assert!(first.game().host().slots().get("quick").is_some());

    let mut later = start(&storage);
    tap(&mut later, KeyCode::F9);
    for (seat, x) in [(0, -1.0), (1, 2.0)] {
        let car = later.car(Player::new(seat));
        assert_eq!(later.world().of::<Place>(car).unwrap().at[0], x);
        later.assert_at(car, [x, 0.0, 0.0]);
    }
}
