//! A server and its clients, run frame by frame.

use std::{
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

pub use callboard_core::*;
pub use callboard_net::*;

pub use crate::arena::*;

pub const FRAME: Duration = Duration::from_nanos(16_666_667);
pub const ROOM: &str = "main";

pub fn millis(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub fn lag(round_trip: u64) -> Conditions {
    let mut link = Conditions::default();
    link.round_trip = millis(round_trip);
    link
}

/// 150 ms, with jitter, 10% loss, and some datagrams doubled or overtaken.
pub fn bad() -> Conditions {
    let mut link = lag(150);
    (link.jitter, link.loss, link.duplication, link.reordering) = (millis(20), 0.1, 0.02, 0.05);
    link
}

pub fn predicting(prediction: Prediction) -> ClientSettings {
    let mut settings = ClientSettings::default();
    settings.prediction = prediction;
    settings
}

pub struct Guest {
    pub client: Client,
    pub app: App,
    pub address: SocketAddr,
    pub cues: Vec<Cue>,
    /// How fast its clock runs. At 0 it is not updated at all.
    pub rate: f64,
    pub renders: bool,
}

impl Guest {
    pub fn player(&self) -> Player {
        self.client.player().expect("it has a seat")
    }

    pub fn shown(&self) -> &World {
        self.client.world().expect("it has a world")
    }

    pub fn confirmed(&self) -> &World {
        self.client.confirmed().expect("it has a world")
    }

    pub fn hold(&mut self, down: bool) {
        self.client.pad().set(HOP, down).unwrap();
    }

    pub fn tap(&mut self) {
        self.hold(true);
        self.hold(false);
    }

    pub fn order(&mut self, order: Order) {
        self.client.pad().command(order);
    }

    pub fn ended(&self) -> Option<Reason> {
        if let Status::Ended(reason) = self.client.status() { Some(reason) } else { None }
    }

    /// The effects of this type that it was told to play, or else to cancel.
    pub fn cued<E: Data>(&self, played: bool) -> Vec<E> {
        let values = self.cues.iter().filter_map(|cue| match (cue, played) {
            (Cue::Play(effect), true) | (Cue::Cancel(effect), false) => effect.get::<E>(),
            _ => None,
        });
        values.cloned().collect()
    }
}

pub struct Rig {
    pub network: MemoryNetwork,
    pub server: Server,
    pub guests: Vec<Guest>,
    pub events: Vec<Event>,
    /// What the next room to tick goes on from.
    loaded: Arc<Mutex<Option<World>>>,
    /// Without this, a frame gives the rooms' threads only a moment.
    pub waits_for_rooms: bool,
    motes: u32,
}

impl Rig {
    pub fn new() -> Self {
        Self::with(0, |_| {})
    }

    pub fn with(motes: u32, change: impl FnOnce(&mut ServerSettings)) -> Self {
        let (network, mut settings) = (MemoryNetwork::new(), ServerSettings::default());
        settings.seed = Some(7);
        change(&mut settings);
        let mut server = Server::new(&arena(motes).build().unwrap(), network.socket(), settings).unwrap();
        let loaded = Arc::new(Mutex::new(None));
        let next = loaded.clone();
        server.after_tick(move |_, _, _| next.lock().unwrap().take());
        Self { network, server, guests: Vec::new(), events: Vec::new(), loaded, waits_for_rooms: true, motes }
    }

    pub fn load(&mut self, world: World) {
        *self.loaded.lock().unwrap() = Some(world);
    }

    /// Adds a client with an app of its own, and returns its number.
    pub fn add(
        &mut self,
        app: Option<App>,
        link: Conditions,
        make: impl FnOnce(&App, SimulatedLink<MemorySocket>, SocketAddr) -> Result<Client, NetError>,
    ) -> usize {
        let app = app.unwrap_or_else(|| arena(self.motes).build().unwrap());
        let socket = SimulatedLink::new(self.network.socket(), link, self.guests.len() as u64).unwrap();
        let (address, client) = (socket.address(), make(&app, socket, self.server.address()).unwrap());
        self.guests.push(Guest { client, app, address, cues: Vec::new(), rate: 1.0, renders: false });
        self.guests.len() - 1
    }

    pub fn connect(&mut self, pass: Pass, link: Conditions, settings: ClientSettings) -> usize {
        self.add(None, link, |app, socket, server| Client::new(app, socket, server, pass, settings))
    }

    /// Connects, and runs until the client sees its own pawn or has been refused.
    pub fn join_as(&mut self, pass: Pass, link: Conditions, settings: ClientSettings) -> usize {
        let guest = self.connect(pass, link, settings);
        self.until(|rig| {
            let client = &rig.guests[guest].client;
            let is_in = |world| client.player().is_none_or(|player| pawn_of(world, player).is_some());
            client.confirmed().is_some_and(is_in) || rig.guests[guest].ended().is_some()
        });
        self.run(30);
        guest
    }

    pub fn join(&mut self, link: Conditions) -> usize {
        self.join_as(Pass::new(ROOM), link, ClientSettings::default())
    }

    pub fn frame(&mut self) {
        self.events.extend(self.server.update(FRAME));
        match self.waits_for_rooms {
            true => self.server.wait_for_rooms(),
            false => std::thread::sleep(millis(5)),
        }
        for guest in self.guests.iter_mut().filter(|guest| guest.rate > 0.0) {
            let elapsed = FRAME.mul_f64(guest.rate);
            let cues = if guest.renders { guest.client.frame(elapsed) } else { guest.client.update(elapsed) };
            guest.cues.extend_from_slice(cues);
        }
    }

    pub fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame());
    }

    /// Returns how many frames it took.
    #[track_caller]
    pub fn until(&mut self, done: impl Fn(&Self) -> bool) -> u32 {
        for frames in 0..3600 {
            if done(self) {
                return frames;
            }
            self.frame();
        }
        panic!(
            "it did not happen in a minute: {:?}",
            self.guests.iter().map(|guest| &guest.client).collect::<Vec<_>>()
        );
    }

    #[track_caller]
    pub fn end_of(&mut self, guest: usize) -> Reason {
        self.until(|rig| rig.guests[guest].ended().is_some());
        self.guests[guest].ended().unwrap()
    }

    pub fn world(&self) -> &World {
        self.server.room(ROOM).expect("the room is open")
    }

    /// A guest's pawn, as the server has it.
    pub fn pawn(&self, guest: usize) -> &Pawn {
        pawn_of(self.world(), self.guests[guest].player()).expect("it has a pawn").1
    }

    pub fn outcome(&self, room: &str) -> Option<&Outcome> {
        self.events.iter().find_map(|event| match event {
            Event::Closed(outcome) if &*outcome.room == room => Some(&**outcome),
            _ => None,
        })
    }

    pub fn effects<E: Data>(&self) -> Vec<E> {
        let values = self.events.iter().filter_map(|event| match event {
            Event::Effect(_, effect) => effect.get::<E>(),
            _ => None,
        });
        values.cloned().collect()
    }

    /// Stops the server, and checks that these guests end on its very world.
    #[track_caller]
    pub fn finish(&mut self, guests: impl IntoIterator<Item = usize>) {
        self.server.shut_down();
        self.server.wait_for_rooms();
        for guest in guests {
            assert_eq!(self.end_of(guest), Reason::ServerStopped);
            let (world, outcome) = (self.guests[guest].confirmed(), self.outcome(ROOM).unwrap());
            assert_eq!((world.tick(), Some(world.checksum())), (outcome.tick, outcome.checksum));
        }
    }
}
