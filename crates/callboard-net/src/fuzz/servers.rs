//! A bad server talks to a real client.

use std::{net::SocketAddr, sync::Arc};

use super::*;
use crate::{
    Client, ClientSettings, MemoryNetwork, Pass, Prediction, Reason, ServerSettings, Socket, Status,
    server::{
        connection::{Connection, Outgoing, Received},
        transport::ServerTransport,
    },
    wire::{Ping, Pong, ServerMessage, TickInput, encode, pack},
};

const ME: Player = Player::FIRST;

struct Scene {
    /// The world that an honest server would have.
    world: World,
    transport: ServerTransport,
    connection: Option<Arc<Connection>>,
    channels: Channels,
    client: Client,
    address: SocketAddr,
}

impl Scene {
    fn new(prediction: Prediction) -> Self {
        let (app, network) = (app(), MemoryNetwork::new());
        let (transport, socket) =
            (ServerTransport::new(Box::new(network.socket()), &ServerSettings::default()), network.socket());
        let (address, settings) =
            (socket.address(), ClientSettings { prediction, timeout: FRAME * 60, ..Default::default() });
        let client = Client::new(&app, socket, transport.socket.address(), Pass::new("room"), settings).unwrap();
        let mut scene = Self {
            world: World::new(&app, 0),
            transport,
            connection: None,
            channels: Channels::for_server(),
            client,
            address,
        };
        scene.run(5);
        scene
    }

    fn send(&mut self, message: ServerMessage) {
        self.channels.send(Channel::Stream, encode(&message));
    }

    fn packed_world(&self) -> Vec<u8> {
        pack(&self.world.to_bytes().unwrap()).unwrap().into()
    }

    fn send_snapshot(&mut self, tick: u64, packed_world: &[u8]) {
        self.send(ServerMessage::Snapshot { tick, bytes: packed_world.len() as u32 });
        packed_world.chunks(500).for_each(|piece| _ = self.channels.send(Channel::Bulk, piece.to_vec()));
    }

    /// Takes the client as far as predicting its own player.
    fn seat(&mut self) {
        self.send(ServerMessage::Welcome(Some(ME)));
        self.send_snapshot(0, &self.packed_world());
        self.send(ServerMessage::TickInput(ME, TickInput::Join));
        self.world.step(Inputs::new().join(ME));
        self.send(ServerMessage::Ticks(0));
        for _ in 0..8 {
            self.world.step(&Inputs::new());
            self.send(ServerMessage::Ticks(0));
            self.channels.send(Channel::Clock, encode(&Pong { ping: Ping(0), held: 0, tick: 0, fraction: 0 }));
            self.run(1);
        }
        assert_eq!(self.client.status(), Status::Playing);
    }

    fn frame(&mut self, mut pack: impl FnMut(&[u8]) -> Vec<u8>) {
        let mut buffer = [0; 1400];
        self.transport.advance(FRAME);
        self.channels.advance(FRAME);
        while let Some((length, from)) = self.transport.socket.receive(&mut buffer) {
            if let Some((connection, _)) = self.transport.receive(from, &mut buffer[..length], Duration::ZERO) {
                self.connection = Some(connection);
            }
        }
        if let Some(connection) = &self.connection {
            while let Some((_, length)) = connection.take(Duration::ZERO, &mut buffer) {
                if let Some(Received::Payload(payload)) = connection.decrypt(&mut buffer[..length]) {
                    _ = self.channels.receive(payload);
                }
            }
            let mut outgoing = Outgoing::default();
            self.channels.flush(|bundle| connection.send(&pack(bundle), &mut outgoing));
            self.transport.send_queued(&mut outgoing);
        }
        self.client.frame(FRAME);
    }

    fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame(<[u8]>::to_vec));
    }
}

fn tick_with(player: Player, change: InputChange) -> [ServerMessage; 2] {
    [ServerMessage::TickInput(player, TickInput::Change(change)), ServerMessage::Ticks(0)]
}

#[test]
fn each_breach_ends_the_connection_with_the_reason() {
    let before_the_world: [Violation<Scene>; 6] = [
        ("out of its place", |s| s.send(ServerMessage::Ticks(0))),
        ("larger than any file", |s| s.send(ServerMessage::Snapshot { tick: 0, bytes: u32::MAX })),
        ("the wrong tick", |s| s.send_snapshot(u64::MAX, &s.packed_world())),
        ("another moment", |s| s.send_snapshot(9, &s.packed_world())),
        ("cannot unpack", |s| s.send_snapshot(0, &[0, 0, 0, 8, 0])),
        ("malformed", |s| s.send_snapshot(0, &pack(b"no world").unwrap())),
    ];
    let in_play: [Violation<Scene>; 7] = [
        ("out of its place", |s| s.send_snapshot(9, &s.packed_world())),
        ("out of its place", |s| (0..2000).for_each(|_| s.send(ServerMessage::TickInput(ME, TickInput::Release)))),
        ("never gave", |s| {
            for message in tick_with(ME, InputChange::Controls(1, vec![], None)) {
                s.send(message);
            }
        }),
        ("has not joined", |s| {
            for message in tick_with(Player::new(9), InputChange::Controls(1, vec![], None)) {
                s.send(message);
            }
        }),
        ("a command: ", |s| {
            for message in tick_with(ME, InputChange::Command(vec![1])) {
                s.send(message);
            }
        }),
        ("cannot keep up", |s| (0..600).for_each(|_| s.send(ServerMessage::Ticks(255)))),
        ("was lost", |_| {}),
    ];
    let all =
        before_the_world.map(|violate| (false, violate)).into_iter().chain(in_play.map(|violate| (true, violate)));
    for (seated, (reason, violate)) in all {
        let mut scene = Scene::new(Prediction::Everything);
        if seated {
            scene.seat()
        } else {
            scene.send(ServerMessage::Welcome(None))
        }
        violate(&mut scene);
        scene.run(70);
        let status = scene.client.status();
        assert!(matches!(&status, Status::Ended(why) if why.to_string().contains(reason)), "`{reason}`: {status:?}");
    }
}

fn random_message(rng: &mut Rng, scene: &Scene) -> ServerMessage {
    let player = Player::new(rng.below(2) as u8);
    match rng.below(40) {
        0 => ServerMessage::Welcome(rng.chance(0.5).then_some(player)),
        1 => ServerMessage::End(Reason::RoomFailed("\x1b[2J".into())),
        2 => ServerMessage::OtherContent(number(rng, 0) as u32),
        3 => ServerMessage::Snapshot { tick: number(rng, scene.world.tick()), bytes: number(rng, 0) as u32 },
        4..=5 => ServerMessage::TickInput(player, TickInput::Change(change(rng, scene.world.app()))),
        6..=8 => ServerMessage::TickInput(player, TickInput::Join),
        9 => ServerMessage::TickInput(player, TickInput::Leave),
        10 => ServerMessage::TickInput(player, TickInput::Release),
        11..=14 => ServerMessage::Check(scene.world.checksum()),
        15 if rng.chance(0.5) => ServerMessage::Restart,
        15 => ServerMessage::Seat(rng.below(2) as u8, rng.chance(0.5).then_some(player)),
        _ => ServerMessage::Ticks(number(rng, 0) as u8 / 4),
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
                scene.send(ServerMessage::Welcome(None));
                scene.send_snapshot(0, &mangled(rng, scene.packed_world()));
            }
            2 => {
                let app = scene.world.app();
                let packed_world = pack(&mangled(rng, app.encode(app.fingerprint()).unwrap())).unwrap();
                scene.send(ServerMessage::OtherContent(packed_world.len() as u32));
                scene.channels.send(Channel::Bulk, packed_world);
            }
            _ => scene.seat(),
        }
        for frame in 0..20 {
            scene.client.pad().set(HOP, rng.chance(0.5)).unwrap();
            let mut pong = Pong { ping: Ping(0), held: 0, tick: frame, fraction: 0 };
            let mut message = ServerMessage::Ticks(0);
            if layer == Layer::Messages || layer == Layer::Bytes {
                message = random_message(rng, &scene);
                (pong.tick, pong.held) = (number(rng, frame), number(rng, 0) as u32);
                pong.ping = Ping(if rng.chance(0.1) { number(rng, 0) } else { 0 });
            }
            layer.send(rng, &mut scene.channels, Channel::Stream, encode(&message));
            layer.send(rng, &mut scene.channels, Channel::Clock, encode(&pong));
            if layer == Layer::Datagrams {
                (0..8).for_each(|_| scene.transport.socket.send(scene.address, &stray_datagram(rng)));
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
