//! A bad client shares a room with a good one, which must never notice.

use super::*;
use crate::{
    Client, ClientSettings, Event, MemoryNetwork, Pass, Reason, Server, ServerSettings, Status,
    client::transport::{ClientTransport, Credentials},
    limits::*,
    wire::{Build, ChannelError, ClientMessage, Ping, TimedInput, encode},
};

struct Scene {
    app: App,
    network: MemoryNetwork,
    server: Server,
    bystander: Client,
    transport: ClientTransport,
    channels: Channels,
    rejection: Option<Reason>,
}

impl Scene {
    fn new() -> Self {
        let (app, network) = (app(), MemoryNetwork::new());
        let settings = ServerSettings { timeout: FRAME * 30, rejoin_time: FRAME, ..ServerSettings::default() };
        let server = Server::new(&app, network.socket(), settings).unwrap();
        let (address, pass) = (server.address(), Pass::new("room"));
        let bystander = Client::new(&app, network.socket(), address, pass.clone(), ClientSettings::default()).unwrap();
        let transport = ClientTransport::new(Box::new(network.socket()), address, Credentials::Pass(pass));
        let mut scene =
            Self { app, network, server, bystander, transport, channels: Channels::for_client(), rejection: None };
        (0..30).for_each(|_| scene.run_others());
        scene
    }

    /// A new connection, which says hello, and with `seated` gets as far as having a player.
    fn enter(&mut self, pass: Pass, seated: bool) {
        self.transport.disconnect();
        self.transport =
            ClientTransport::new(Box::new(self.network.socket()), self.server.address(), Credentials::Pass(pass));
        (self.channels, self.rejection) = (Channels::for_client(), None);
        self.run(4);
        assert!(self.transport.is_connected());
        if seated {
            self.send(&ClientMessage::Hello(Build::of(&self.app).unwrap()));
            self.run(20);
            self.send(&ClientMessage::Ready);
            self.run(3);
        }
    }

    fn send(&mut self, message: &ClientMessage) {
        self.channels.send(Channel::Stream, encode(message));
    }

    fn tick(&self) -> u64 {
        self.server.room("room").unwrap().tick()
    }

    fn run_others(&mut self) {
        assert!(!self.server.update(FRAME).iter().any(|event| matches!(event, Event::Closed(_))));
        self.bystander.update(FRAME);
    }

    fn frame(&mut self, mut pack: impl FnMut(&[u8]) -> Vec<u8>) {
        self.channels.advance(FRAME);
        _ = self.transport.poll(FRAME, |payload| {
            if let Err(ChannelError::Rejected(reason)) = self.channels.receive(payload) {
                self.rejection = Some(reason);
            }
            Ok(())
        });
        self.channels.flush(|bundle| self.transport.send(&pack(bundle)));
        self.run_others();
    }

    fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame(<[u8]>::to_vec));
    }

    fn check_bystander(&mut self) {
        let (world, stats) = (self.server.room("room").unwrap(), self.bystander.stats());
        assert_eq!((self.bystander.status(), stats.desyncs, world.fault_count()), (Status::Playing, 0, 0));
        assert!(self.bystander.confirmed().unwrap().tick() + 8 > world.tick());
        assert!(!world.input_of(Player::FIRST).held(HOP));
    }
}

fn input(tick: u64, change: InputChange) -> ClientMessage {
    ClientMessage::Input(0, TimedInput { tick, change })
}

#[test]
fn each_breach_drops_its_client_with_the_reason_and_nobody_else() {
    let violations: [Violation<Scene>; 19] = [
        ("more than 256 ticks ahead", |s| {
            s.send(&input(s.tick() + TICKS_AHEAD + 9, InputChange::Controls(1, vec![], None)))
        }),
        ("more than 1 input for a tick", |s| {
            (0..2).for_each(|held| s.send(&input(5, InputChange::Controls(held, vec![], None))))
        }),
        ("more than 256 inputs", |s| {
            (0..300).for_each(|tick| s.send(&input(tick, InputChange::Controls(tick % 2, vec![], None))))
        }),
        ("more than 16384 bytes", |s| (0..30).for_each(|_| s.send(&input(0, note(&s.app, 900))))),
        ("the limit is 1024", |s| s.send(&input(0, note(&s.app, 1000)))),
        ("a button or axis", |s| s.send(&input(0, InputChange::Controls(2, vec![], None)))),
        ("a button or axis", |s| s.send(&input(0, InputChange::Controls(0, vec![1, 1], None)))),
        ("Quit", |s| s.send(&input(0, InputChange::Command(s.app.encode(&Message::new(Quit)).unwrap())))),
        ("a command: ", |s| s.send(&input(0, InputChange::Command(vec![0xff; 9])))),
        ("twice that it is ready", |s| s.send(&ClientMessage::Ready)),
        ("a seat that the game does not have", |s| s.send(&ClientMessage::AddPlayer(1))),
        ("a seat that it has", |s| s.send(&ClientMessage::AddPlayer(0))),
        ("a restart that did not happen", |s| s.send(&ClientMessage::Restarted)),
        ("a second hello", |s| s.send(&ClientMessage::Hello(Build::of(&s.app).unwrap()))),
        ("more than 1 request", |s| (0..2).for_each(|_| s.send(&ClientMessage::Resync))),
        ("an unreadable message", |s| _ = s.channels.send(Channel::Stream, vec![0x7f])),
        ("unknown form", |s| _ = s.channels.send(Channel::Stream, vec![0; 1300])),
        ("unknown form", |s| _ = s.channels.send(Channel::Stream, Vec::new())),
        ("more than 300 datagrams", |s| (0..1000).for_each(|_| s.transport.send(&[]))),
    ];
    let mut scene = Scene::new();
    for (reason, violate) in violations {
        scene.enter(Pass::new("room"), true);
        assert_eq!((scene.server.room("room").unwrap().players().count(), &scene.rejection), (2, &None));
        violate(&mut scene);
        scene.run(25);
        let rejection = scene.rejection.as_ref().map(Reason::to_string).unwrap_or_default();
        assert!(rejection.contains(reason), "expected `{reason}`, not `{rejection}`");
        assert_eq!(scene.server.room("room").unwrap().players().count(), 1);
        scene.check_bystander();
    }
}

#[test]
fn input_needs_a_seat_and_a_hello() {
    let mut scene = Scene::new();
    scene.enter(Pass::new("room").spectator(true), true);
    scene.run(4);
    assert_eq!(scene.rejection, Some(Reason::malformed("input from a spectator")));
    scene.enter(Pass::new("room"), false);
    scene.send(&input(0, InputChange::Controls(1, vec![], None)));
    scene.run(4);
    assert_eq!(scene.rejection, Some(Reason::malformed("a message before its time")));
    scene.check_bystander();
}

#[test]
fn a_client_that_never_says_hello_or_never_acknowledges_is_not_kept() {
    let mut scene = Scene::new();
    scene.enter(Pass::new("room"), false);
    scene.run(40);
    assert_eq!(scene.server.connections(), 1);
    scene.enter(Pass::new("room"), true);
    (0..70).for_each(|_| scene.frame(|_| Vec::new()));
    assert_eq!(scene.rejection, Some(Reason::TooSlow));
}

#[test]
fn no_traffic_from_one_client_harms_the_server_or_another() {
    let (mut scene, mut dropped) = (Scene::new(), 0);
    for round in 0..rounds() {
        let (rng, layer) = (&mut Rng::new(round, 0), Layer::of_round(round));
        scene.enter(Pass::new("room").spectator(rng.chance(0.1)), rng.chance(0.9));
        for _ in 0..20 {
            let tick = scene.tick();
            let message = match rng.below(if layer == Layer::Messages { 24 } else { 1 }) {
                0 => input(
                    tick,
                    if rng.chance(0.5) { note(&scene.app, 9) } else { InputChange::Controls(tick % 2, vec![7], None) },
                ),
                1 => [ClientMessage::Ready, ClientMessage::Leave, ClientMessage::Hello(Build::of(&scene.app).unwrap())]
                    [rng.below(3) as usize]
                    .clone(),
                2 => ClientMessage::Resync,
                3 => [ClientMessage::AddPlayer, ClientMessage::RemovePlayer][rng.below(2) as usize](rng.below(2) as u8),
                _ => input(number(rng, tick), change(rng, &scene.app)),
            };
            layer.send(rng, &mut scene.channels, Channel::Stream, encode(&message));
            let ping = encode(&Ping(number(rng, 0)));
            layer.send(rng, &mut scene.channels, Channel::Clock, ping);
            if layer == Layer::Datagrams {
                (0..8).for_each(|_| scene.transport.socket.send(scene.server.address(), &stray_datagram(rng)));
                crate::Socket::send(&mut scene.network.socket(), scene.server.address(), &stray_datagram(rng));
            }
            scene.frame(|bundle| layer.pack(rng, bundle));
        }
        // Anyone can forge a sender, so what is not sealed with a client's key must not get it dropped.
        let deserved = |what: &str| what.contains("spectator") || what.contains("its time");
        let blamed = matches!(&scene.rejection, Some(Reason::Malformed(what)) if !deserved(what));
        assert!(layer != Layer::Datagrams || !blamed, "round {round}: {:?}", scene.rejection);
        dropped += u64::from(scene.rejection.is_some());
        scene.check_bystander();
    }
    assert!(dropped > rounds() / 3 && dropped < rounds(), "{dropped}");
    scene.transport.disconnect();
    (0..80).for_each(|_| scene.run_others());
    assert_eq!((scene.server.connections(), scene.server.room("room").unwrap().players().count()), (1, 1));
}
