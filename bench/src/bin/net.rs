//! Network play with the runner game: traffic per client, and rooms per core.
//!
//! `net traffic` and `net rooms [N [THREADS]]` run one part. Both use virtual time, and real clients with the game's autopilot.

use std::time::{Duration, Instant};

use callboard_core::*;
use callboard_net::*;
use cpu_time::{ProcessTime, ThreadTime};
use serde::{Deserialize, Serialize};

const FRAME: Duration = Duration::from_nanos(16_666_667);
const PLAYERS: usize = 8;
const STICK: [Axis; 2] = [Axis::new("x"), Axis::new("y")];

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let wanted = |part: &str| arguments.first().is_none_or(|first| first == part);
    if wanted("traffic") {
        println!("| Link | Input | Actors | Down, KB/s | Up, KB/s |\n|---|---|---|---|---|");
        for (bad, sticks, extra) in [(false, false, 0), (true, false, 0), (true, false, 9900), (true, true, 0)] {
            traffic(bad, sticks, extra)?;
        }
    }
    if wanted("rooms") {
        let count = arguments.get(1).map_or(Ok(100), |count| count.parse())?;
        for threads in
            arguments.get(2).map_or(Ok(vec![1, 2]), |threads| threads.parse().map(|threads| vec![threads]))?
        {
            rooms(count, threads)?;
        }
    }
    Ok(())
}

/// An actor whose state changes in every tick.
#[derive(Clone, Serialize, Deserialize)]
struct Extra(u32);

impl Controller for Extra {
    fn simulate(&mut self, _: &mut Cx) -> Result {
        self.0 = self.0.wrapping_add(1);
        Ok(())
    }
}

struct Extras(u32);

impl Plugin for Extras {
    fn starting(&self, app: &mut AppBuilder) {
        app.controller::<Extra>("Extra").axis(STICK[0], [], []).axis(STICK[1], [], []);
    }

    fn started(&self, cx: &mut WorldCx) -> Result {
        (0..self.0).try_for_each(|number| {
            let actor = cx.spawn(Spawn::new(Extra(number)))?;
            Ok(cx.set_persistent(actor, true)?)
        })
    }
}

fn seeded() -> ServerSettings {
    let mut settings = ServerSettings::default();
    (settings.seed, settings.rooms) = (Some(1), 4096);
    settings
}

fn is_full(server: &Server, rooms: usize) -> bool {
    server.rooms().filter(|(_, world)| world.players().count() == PLAYERS).count() == rooms
}

fn check(clients: &[Client]) {
    assert!(clients.iter().all(|client| client.status() == Status::Playing && client.stats().desyncs == 0));
}

/// The busiest client's, over 30 seconds of a race, with the headers of UDP and IPv4.
fn traffic(bad: bool, sticks: bool, extra: u32) -> Result {
    const SECONDS: u32 = 30;
    let (app, network) = (runner::app()?.to_builder().plugin(Extras(extra)).build()?, MemoryNetwork::new());
    let (mut server, mut link) = (Server::new(&app, network.socket(), seeded())?, Conditions::default());
    if bad {
        (link.round_trip, link.jitter, link.loss) = (Duration::from_millis(150), Duration::from_millis(20), 0.1);
    }
    let mut clients = Vec::new();
    for seed in 0..PLAYERS as u64 {
        let socket = SimulatedLink::new(network.socket(), link, seed)?;
        clients.push(Client::new(&app, socket, server.address(), Pass::new("race"), ClientSettings::default())?);
    }
    while !is_full(&server, 1) {
        server.update(FRAME);
        clients.iter_mut().for_each(|client| _ = client.update(FRAME));
    }

    // An autopilot holds every axis still, so those who move a stick jump at random instead.
    clients.iter_mut().try_for_each(|client| client.set_autopilot(!sticks))?;
    let (before, mut rng, mut actors) = (clients.iter().map(Client::stats).collect::<Vec<_>>(), Rng::new(1, 1), 0);
    for _ in 0..SECONDS * 60 {
        server.update(FRAME);
        actors += server.rooms().map(|(_, world)| world.actor_count()).sum::<usize>();
        for client in &mut clients {
            if sticks {
                STICK.iter().try_for_each(|axis| client.pad().set_axis(axis, rng.float(-1.0..1.0)))?;
                client.pad().set(runner::JUMP, rng.chance(0.03))?;
            }
            client.update(FRAME);
        }
    }
    check(&clients);
    let most = |of: fn(&Stats) -> u64| {
        let bytes = clients.iter().zip(&before).map(|(client, before)| of(&client.stats()) - of(before)).max();
        bytes.unwrap_or(0) as f64 / 1000.0 / f64::from(SECONDS)
    };
    println!(
        "| {} | {} | {} | {:.2} | {:.2} |",
        if bad { "150 ms, 10% loss" } else { "perfect" },
        if sticks { "a stick that never rests" } else { "buttons" },
        actors / (SECONDS as usize * 60),
        most(|stats| stats.received),
        most(|stats| stats.sent),
    );
    Ok(())
}

/// The processor time of the server alone, in all its threads, system calls and encryption included, over UDP on loopback.
/// The clients take turns with it, so it finds the caches cold.
fn rooms(count: usize, threads: usize) -> Result {
    const SECONDS: u32 = 10;
    let (app, mut settings) = (runner::app()?, seeded());
    settings.threads = threads;
    let mut server = Server::new(&app, Udp::listen("127.0.0.1:0".parse()?, &Access::Local)?, settings)?;
    let mut clients = Vec::new();
    for number in 0..count * PLAYERS {
        let (socket, pass) = (Udp::towards(server.address())?, Pass::new(format!("room-{}", number / PLAYERS)));
        clients.push(Client::new(&app, socket, server.address(), pass, ClientSettings::default())?);
        clients[number].set_autopilot(true)?;
    }

    let frame = |server: &mut Server, clients: &mut [Client]| {
        let mut spent = Spent::default();
        let mut timed = |elapsed| {
            let (wall, all, network_loop) = (Instant::now(), ProcessTime::now(), ThreadTime::now());
            server.update(elapsed);
            server.wait_for_rooms();
            spent.network_loop += network_loop.elapsed();
            spent.all += all.elapsed();
            spent.wall += wall.elapsed();
        };
        timed(FRAME);
        // The server reads as datagrams come, or its socket's buffer would overflow.
        for group in clients.chunks_mut(64) {
            group.iter_mut().for_each(|client| _ = client.update(FRAME));
            timed(Duration::ZERO);
        }
        spent
    };
    while !is_full(&server, count) {
        frame(&mut server, &mut clients);
    }
    let mut ticks: Vec<Spent> = (0..SECONDS * 60).map(|_| frame(&mut server, &mut clients)).collect();
    check(&clients);
    assert!(server.rooms().all(|(_, world)| world.fault_count() == 0) && server.metrics().dropped_ticks == 0);

    ticks.sort_by_key(|tick| tick.all);
    let mean = |of: fn(&Spent) -> Duration| ticks.iter().map(of).sum::<Duration>() / ticks.len() as u32;
    let (all, network_loop, slow) =
        (mean(|tick| tick.all), mean(|tick| tick.network_loop), ticks[ticks.len() * 99 / 100].all);
    // The network loop is one thread, however many cores there are.
    let held = FRAME.div_duration_f64(network_loop.max(all / threads as u32)) * count as f64;
    println!(
        "{count} rooms of {PLAYERS} players, threads {threads}: {all:.2?} a tick on average, {slow:.2?} at the 99th percentile"
    );
    println!("of that the network loop: {network_loop:.2?}; by the clock on the wall: {:.2?}", mean(|tick| tick.wall));
    println!("stepping those worlds with no network: {:.2?} a tick", worlds_alone(&server));
    println!("at the first cost, as many cores as threads hold {held:.0} rooms at 60 Hz");
    Ok(())
}

/// The server's time in one tick.
#[derive(Default)]
struct Spent {
    all: Duration,
    network_loop: Duration,
    wall: Duration,
}

/// For so few ticks that the heroes still run, though nobody steers them.
fn worlds_alone(server: &Server) -> Duration {
    const TICKS: u32 = 20;
    let mut worlds: Vec<World> = server.rooms().map(|(_, world)| world.clone()).collect();
    let mut step = || worlds.iter_mut().for_each(|world| world.step(&Inputs::new()));
    // The first one builds the caches.
    step();
    let start = ThreadTime::now();
    (0..TICKS).for_each(|_| step());
    start.elapsed() / TICKS
}
