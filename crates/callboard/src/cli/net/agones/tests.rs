use std::sync::{Arc, RwLock};

use callboard_core::App;
use callboard_net::{Client, ClientSettings, MemoryNetwork, Pass, Server, ServerSettings};

use super::*;

const FRAME: Duration = Duration::from_millis(20);

fn server(app: &App, network: &MemoryNetwork) -> Server {
    let mut settings = ServerSettings::default();
    (settings.threads, settings.rooms, settings.hang_time) = (1, 100, Duration::from_secs(3600));
    Server::new(app, network.socket(), settings).unwrap()
}

#[track_caller]
fn until(mut done: impl FnMut() -> bool) {
    for _ in 0..3000 {
        if done() {
            return;
        }
        std::thread::sleep(FRAME);
    }
    panic!("it never happened");
}

#[test]
fn health_stops_with_the_network_loop_though_the_workers_go_on() {
    let server = server(&App::builder().build().unwrap(), &MemoryNetwork::new());
    let (board, mut pulse) = (StatusBoard::default(), Pulse::default());
    for _ in 0..2 {
        until(|| {
            board.post(&server);
            pulse.has_beaten(&board)
        });
        let heartbeats = server.metrics().heartbeats;
        until(|| server.metrics().heartbeats > heartbeats);
        assert!(!pulse.has_beaten(&board));
    }
}

#[test]
fn health_stops_with_the_last_worker_though_the_network_loop_goes_on() {
    let (app, network) = (App::builder().build().unwrap(), MemoryNetwork::new());
    let (mut server, gate) = (server(&app, &network), Arc::new(RwLock::new(())));
    let (board, mut pulse) = (StatusBoard::default(), Pulse::default());
    let (closed, rooms_gate) = (gate.write().unwrap(), gate.clone());
    server.after_tick(move |_, _, _| {
        drop(rooms_gate.read());
        None
    });
    // There are more stuck rooms than spare threads.
    let connect = |room| {
        let pass = Pass::new(format!("room-{room}"));
        Client::new(&app, network.socket(), server.address(), pass, ClientSettings::default()).unwrap()
    };
    let mut clients: Vec<_> = (0..70).map(connect).collect();
    let mut is_healthy_after_update = || {
        for client in &mut clients {
            client.update(FRAME);
        }
        server.update(FRAME);
        board.post(&server);
        pulse.has_beaten(&board)
    };

    // A thread with nothing to do would beat several times in this many updates.
    let mut silent_updates = 0;
    until(|| {
        silent_updates = if is_healthy_after_update() { 0 } else { silent_updates + 1 };
        silent_updates == 40
    });
    drop(closed);
    until(is_healthy_after_update);
}
