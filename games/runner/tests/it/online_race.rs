//! The race over a bad network, on virtual time.

use std::time::Duration;

use callboard::{DrawList, net::*, prelude::*};
use runner::{
    JUMP, RETRY,
    hero::{Hero, hero_of, leader},
    race::Race,
};

use crate::support::*;

const FRAME: Duration = Duration::from_nanos(16_666_667);
/// Only the first few clients draw, which saves time.
const RENDERED: usize = 3;

struct Match {
    app: App,
    network: MemoryNetwork,
    server: Server,
    clients: Vec<Client>,
}

impl Match {
    fn new(app: App) -> Self {
        let (network, mut settings) = (MemoryNetwork::new(), ServerSettings::default());
        settings.seed = Some(5);
        Self { server: Server::new(&app, network.socket(), settings).unwrap(), app, network, clients: Vec::new() }
    }

    /// Adds a client at 150 ms with jitter and 10% loss. Every other one predicts only its own hero.
    fn enter(&mut self, pass: Pass) -> &mut Client {
        let (mut link, mut settings) = (Conditions::default(), ClientSettings::default());
        (link.round_trip, link.jitter, link.loss) = (Duration::from_millis(150), Duration::from_millis(20), 0.1);
        settings.prediction = [Prediction::Everything, Prediction::OwnActors][self.clients.len() % 2];
        let socket = SimulatedLink::new(self.network.socket(), link, self.clients.len() as u64).unwrap();
        self.clients.push(Client::new(&self.app, socket, self.server.address(), pass, settings).unwrap());
        self.clients.last_mut().unwrap()
    }

    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.server.update(FRAME);
            for (number, client) in self.clients.iter_mut().enumerate() {
                _ = if number < RENDERED { client.frame(FRAME) } else { client.update(FRAME) };
            }
        }
    }

    #[track_caller]
    fn until(&mut self, done: impl Fn(&World) -> bool) {
        for _ in 0..1200 {
            if self.server.room("race").is_some_and(&done) {
                return;
            }
            self.run(1);
        }
        panic!("it did not happen in 20 seconds");
    }

    fn tap(&mut self, client: usize, button: Button) {
        [true, false].into_iter().for_each(|down| self.clients[client].pad().set(button, down).unwrap());
    }

    fn shows(&mut self, client: usize, text: &str) -> bool {
        self.clients[client].world_mut().unwrap().local::<DrawList>().texts().any(|shown| shown.contains(text))
    }

    /// Checks that nothing went wrong, and that all end on the server's world.
    fn finish(mut self) {
        let world = self.server.room("race").unwrap();
        let (checksum, faults) = (world.checksum(), world.fault_count());
        self.server.shut_down();
        self.run(120);
        for client in &self.clients {
            assert_eq!(
                (client.status(), client.confirmed().unwrap().checksum()),
                (Status::Ended(Reason::ServerStopped), checksum)
            );
            assert_eq!((client.stats().desyncs, faults + client.world().unwrap().fault_count()), (0, 0));
        }
    }
}

#[test]
fn a_late_player_joins_the_race_and_after_it_anyone_starts_a_rematch() {
    // Only the jump that starts the race reaches the coin.
    let mut race = Match::new(app_with([flat(), place("coin", 48.0, -70.0), place("finish", 1100.0, 0.0)]));
    race.enter(Pass::new("race"));
    race.until(|world| world.players().count() == 1);
    race.run(20);
    race.tap(0, JUMP);
    race.until(|world| world.resource::<Race>().unwrap().begun);
    race.enter(Pass::new("race"));
    race.enter(Pass::new("race").spectator(true));
    race.until(|world| world.actors::<Hero>().len() == 2);
    race.run(40);
    assert_eq!([0, 1, 2].map(|client| race.shows(client, "YOU")), [true, true, false]);
    let world = race.server.room("race").unwrap();
    let [first, second] = [0, 1].map(|seat| world.world_position(hero_of(world, Player::new(seat)).unwrap()).unwrap());
    assert!(second.x > 50.0 && first.x > second.x, "{first} and {second}");

    race.until(|world| leader(world).is_none());
    race.run(60);
    assert!(race.shows(0, "YOU WIN!") && race.shows(1, "PLACE 2 OF 2"));
    race.tap(1, RETRY);
    race.until(|world| leader(world).is_some_and(|(_, front)| front.x < 100.0));
    race.run(30);
    assert!(race.shows(0, "P2") && !race.shows(0, "Retry"));
    race.finish();
}

/// `CALLBOARD_SOAK_MINUTES=10` plays for longer.
#[test]
fn eight_autopilots_race_without_a_desync() {
    let minutes = std::env::var("CALLBOARD_SOAK_MINUTES").map_or(0.025, |minutes| minutes.parse().unwrap());
    let mut race = Match::new(runner::app().unwrap());
    (0..8).for_each(|_| race.enter(Pass::new("race")).set_autopilot(true).unwrap());
    race.until(|world| world.players().count() == 8);
    race.run((minutes * 3600.0) as u32);
    race.until(|world| leader(world).is_some_and(|(_, front)| front.x > 250.0));
    race.finish();
}
