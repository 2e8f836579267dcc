//! A Bevy client beside a plain one, on a server that has no Bevy.

use std::time::Duration;

use bevy_math_0_20::Quat;
use bevy_time_0_20::{Time, Virtual};
use callboard::{Inspect, net::*};

use crate::{
    game::{self, Noise, Place},
    rig::{Rig, in_3d},
};

const FRAME: u64 = 10;

struct Match {
    server: Server,
    rival: Client,
    rig: Rig,
}

impl Match {
    fn new() -> Self {
        let (app, network, mut link) = (game::app(), MemoryNetwork::new(), Conditions::default());
        link.round_trip = Duration::from_millis(600);
        let server = Server::new(&app, network.socket(), ServerSettings::default()).unwrap();
        let [rival, ours] = ["rival", "us"].map(|name| {
            let socket = SimulatedLink::new(network.socket(), link, 0).unwrap();
            Client::new(&app, socket, server.address(), Pass::new("main").name(name), ClientSettings::default())
                .unwrap()
        });
        let mut game = Self { server, rival, rig: Rig::with(in_3d(), ours) };
        game.run(600, |_| {});
        game
    }

    fn run(&mut self, frames: u32, mut after_each: impl FnMut(&mut Rig)) {
        for _ in 0..frames {
            self.server.update(Duration::from_millis(FRAME));
            self.rival.update(Duration::from_millis(FRAME));
            after_each(self.rig.frame(FRAME));
        }
    }
}

/// The rival drives for a while. We learn late that they set off, and late that they stopped.
#[test]
fn through_rollbacks_an_entity_glides_and_what_never_happened_is_taken_back() {
    let mut game = Match::new();
    let car = game.rig.car(game.rival.player().unwrap());
    let entity = game.rig.entity(car);
    let (mut path, mut most) = (Vec::new(), 0);
    for down in [true, false] {
        game.rival.pad().key("D", down);
        game.run(200, |rig| {
            let mut nodes: Vec<_> = rig.world().actors::<Place>().collect();
            nodes.sort();
            assert_eq!((rig.mirrored(), rig.entity(car)), (nodes.clone(), entity));
            most = most.max(nodes.len());
            path.push((rig.world().of::<Place>(car).unwrap().at[0], rig.drawn(car).translation.x));
        });
    }

    let end = *game.server.room("main").unwrap().of::<Place>(car).unwrap();
    game.rig.assert_at(car, end.at);
    assert!(game.rig.drawn(car).rotation.abs_diff_eq(Quat::from_rotation_y(end.yaw), 1e-3));
    let leaps = path.windows(2).map(|pair| ((pair[1].0 - pair[0].0).abs(), (pair[1].1 - pair[0].1).abs()));
    let (real, drawn): (Vec<_>, Vec<_>) = leaps.unzip();
    let [real, drawn] = [real, drawn].map(|leaps| leaps.into_iter().max_by(f32::total_cmp).unwrap());
    assert!(real >= 4.0 && drawn < real / 4.0, "the car leapt by {real}, and its entity by {drawn}");

    let passed = |from, to| (from..=to).map(Noise::Passed).collect::<Vec<_>>();
    let (reached, guessed) = (end.at[0] as i32, game.rig.played.len() as i32);
    assert!(guessed > reached && most > game.rig.mirrored().len());
    assert_eq!((&game.rig.played, &game.rig.cancelled), (&passed(1, guessed), &passed(reached + 1, guessed)));
    assert_eq!(game.rig.game().runner::<Client>().unwrap().stats().desyncs, 0);
}

#[test]
fn a_client_keeps_time_while_bevy_is_paused_and_gives_up_its_seat_when_bevy_exits() {
    let mut game = Match::new();
    game.rig.bevy.world_mut().resource_mut::<Time<Virtual>>().pause();
    let tick = game.rig.world().tick();
    game.run(100, |_| {});
    assert!((9..=11).contains(&(game.rig.world().tick() - tick)));

    game.rig.bevy.world_mut().write_message(bevy_app_0_20::AppExit::Success);
    game.run(100, |_| {});
    assert_eq!(game.server.room("main").unwrap().players().collect::<Vec<_>>(), [game.rival.player().unwrap()]);
}
