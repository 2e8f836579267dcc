//! A bad server talks to a real client.

use std::net::SocketAddr;

use super::*;
use crate::{
    Client, ClientSettings, MemoryNetwork, Pass, Prediction, Reason, ServerSettings, Socket, Status,
    server::gate::{Arrival, Gate},
    wire::{Down, Happening, Ping, Pong, encode, pack},
};

const ME: Player = Player::FIRST;

struct Scene {
    /// What an honest server's would be.
    world: World,
    gate: Gate,
    wire: Wire,
    client: Client,
    address: SocketAddr,
}

impl Scene {
    fn new(prediction: Prediction) -> Self {
        let (app, network) = (app(), MemoryNetwork::new());
        let (gate, socket) = (Gate::new(Box::new(network.socket()), &ServerSettings::default()), network.socket());
        let (address, settings) =
            (socket.address(), ClientSettings { prediction, timeout: FRAME * 60, ..Default::default() });
        let client = Client::new(&app, socket, gate.socket.address(), Pass::new("room"), settings).unwrap();
        let mut scene = Self { world: World::new(&app, 0), gate, wire: Wire::of_server(), client, address };
        scene.run(5);
        scene
    }

    fn say(&mut self, down: Down) {
        self.wire.send(Channel::Stream, encode(&down));
    }

    fn parcel(&self) -> Vec<u8> {
        pack(&self.world.to_bytes().unwrap()).unwrap().into()
    }

    fn send_snapshot(&mut self, tick: u64, parcel: &[u8]) {
        self.say(Down::Snapshot { tick, bytes: parcel.len() as u32 });
        parcel.chunks(500).for_each(|piece| _ = self.wire.send(Channel::Bulk, piece.to_vec()));
    }

    /// Takes the client as far as predicting its own player.
    fn seat(&mut self) {
        self.say(Down::Welcome(Some(ME)));
        self.send_snapshot(0, &self.parcel());
        self.say(Down::Happening(ME, Happening::Join));
        self.world.step(Inputs::new().join(ME));
        self.say(Down::Ticks(0));
        for _ in 0..8 {
            self.world.step(&Inputs::new());
            self.say(Down::Ticks(0));
            self.wire.send(Channel::Clock, encode(&Pong { ping: Ping(0), held: 0, tick: 0, fraction: 0 }));
            self.run(1);
        }
        assert_eq!(self.client.status(), Status::Playing);
    }

    fn frame(&mut self, mut pack: impl FnMut(&[u8]) -> Vec<u8>) {
        let mut buffer = [0; 1400];
        self.gate.advance(FRAME);
        self.wire.advance(FRAME);
        while let Some((length, from)) = self.gate.socket.receive(&mut buffer) {
            if let Some(Arrival::Payload(payload)) = self.gate.open(from, &mut buffer[..length]) {
                _ = self.wire.receive(payload);
            }
        }
        self.wire.flush(|bundle| self.gate.send(self.address, &pack(bundle)));
        self.client.frame(FRAME);
    }

    fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame(<[u8]>::to_vec));
    }
}

fn done_by(player: Player, deed: Deed) -> [Down; 2] {
    [Down::Happening(player, Happening::Deed(deed)), Down::Ticks(0)]
}

#[test]
fn each_breach_ends_the_connection_with_the_reason() {
    let before_the_world: [Breach<Scene>; 6] = [
        ("out of its place", |s| s.say(Down::Ticks(0))),
        ("larger than any file", |s| s.say(Down::Snapshot { tick: 0, bytes: u32::MAX })),
        ("the wrong tick", |s| s.send_snapshot(u64::MAX, &s.parcel())),
        ("another moment", |s| s.send_snapshot(9, &s.parcel())),
        ("cannot unpack", |s| s.send_snapshot(0, &[0, 0, 0, 8, 0])),
        ("malformed", |s| s.send_snapshot(0, &pack(b"no world").unwrap())),
    ];
    let in_play: [Breach<Scene>; 7] = [
        ("out of its place", |s| s.send_snapshot(9, &s.parcel())),
        ("out of its place", |s| (0..2000).for_each(|_| s.say(Down::Happening(ME, Happening::Release)))),
        ("never gave", |s| done_by(ME, Deed::Hold(1, vec![])).into_iter().for_each(|down| s.say(down))),
        ("has not joined", |s| done_by(Player::new(9), Deed::Hold(1, vec![])).into_iter().for_each(|down| s.say(down))),
        ("a command: ", |s| done_by(ME, Deed::Command(vec![1])).into_iter().for_each(|down| s.say(down))),
        ("cannot keep up", |s| (0..600).for_each(|_| s.say(Down::Ticks(255)))),
        ("was lost", |_| {}),
    ];
    let all = before_the_world.map(|breach| (false, breach)).into_iter().chain(in_play.map(|breach| (true, breach)));
    for (seated, (reason, breach)) in all {
        let mut scene = Scene::new(Prediction::Everything);
        if seated {
            scene.seat()
        } else {
            scene.say(Down::Welcome(None))
        }
        breach(&mut scene);
        scene.run(70);
        let status = scene.client.status();
        assert!(matches!(&status, Status::Ended(why) if why.to_string().contains(reason)), "`{reason}`: {status:?}");
    }
}

fn random_news(rng: &mut Rng, scene: &Scene) -> Down {
    let player = Player::new(rng.below(2) as u8);
    match rng.below(40) {
        0 => Down::Welcome(rng.chance(0.5).then_some(player)),
        1 => Down::End(Reason::RoomFailed("\x1b[2J".into())),
        2 => Down::OtherContent(number(rng, 0) as u32),
        3 => Down::Snapshot { tick: number(rng, scene.world.tick()), bytes: number(rng, 0) as u32 },
        4..=5 => Down::Happening(player, Happening::Deed(deed(rng, scene.world.app()))),
        6..=8 => Down::Happening(player, Happening::Join),
        9 => Down::Happening(player, Happening::Leave),
        10 => Down::Happening(player, Happening::Release),
        11..=14 => Down::Check(scene.world.checksum()),
        _ => Down::Ticks(number(rng, 0) as u8 / 4),
    }
}

#[test]
fn no_traffic_from_a_server_makes_a_client_panic_or_hang() {
    let mut refused = 0;
    for round in 0..rounds() {
        let (rng, layer) = (&mut Rng::new(round, 1), Layer::of_round(round));
        let mut scene = Scene::new(if rng.chance(0.5) { Prediction::Everything } else { Prediction::OwnActors });
        match rng.below(if layer == Layer::Datagrams { 1 } else { 8 }) {
            1 => {
                scene.say(Down::Welcome(None));
                scene.send_snapshot(0, &mangled(rng, scene.parcel()));
            }
            2 => {
                let app = scene.world.app();
                let parcel = pack(&mangled(rng, app.encode(app.fingerprint()).unwrap())).unwrap();
                scene.say(Down::OtherContent(parcel.len() as u32));
                scene.wire.send(Channel::Bulk, parcel);
            }
            _ => scene.seat(),
        }
        for frame in 0..20 {
            scene.client.pad().set(HOP, rng.chance(0.5)).unwrap();
            let mut pong = Pong { ping: Ping(0), held: 0, tick: frame, fraction: 0 };
            let mut down = Down::Ticks(0);
            if layer == Layer::Messages || layer == Layer::Bytes {
                down = random_news(rng, &scene);
                (pong.tick, pong.held) = (number(rng, frame), number(rng, 0) as u32);
                pong.ping = Ping(if rng.chance(0.1) { number(rng, 0) } else { 0 });
            }
            layer.send(rng, &mut scene.wire, Channel::Stream, encode(&down));
            layer.send(rng, &mut scene.wire, Channel::Clock, encode(&pong));
            if layer == Layer::Datagrams {
                (0..8).for_each(|_| scene.gate.socket.send(scene.address, &stray_datagram(rng)));
            }
            scene.frame(|bundle| layer.pack(rng, bundle));
        }
        let status = scene.client.status();
        assert!(layer != Layer::Datagrams || status == Status::Playing, "round {round}: {status:?}");
        refused += u64::from(matches!(status, Status::Ended(Reason::BadServer(_))));

        scene.run(130);
        let Status::Ended(reason) = scene.client.status() else { panic!("round {round}: it waits for ever") };
        assert!(!reason.to_string().contains(char::is_control));
        scene.client.shut_down();
    }
    assert!(refused > rounds() / 4, "{refused}");
}
