//! The loop that `serve` runs.

use std::{
    sync::{Arc, Mutex, RwLock},
    time::Instant,
};

use callboard_net::{Client, ClientSettings, MemoryNetwork, Pass, Reason, Server, ServerSettings, Status};

use crate::{online::quick, rig::*};

#[test]
fn after_a_room_hangs_the_others_play_to_their_end_and_then_the_service_has_failed() {
    let (app, network) = (quick(builder()).build().unwrap(), MemoryNetwork::new());
    let mut settings = ServerSettings::default();
    (settings.threads, settings.hang_time) = (1, TICK * 15);
    let mut service = Service::new(Server::new(&app, network.socket(), settings).unwrap());
    let (gate, outcomes) = (Arc::new(RwLock::new(())), Arc::new(Mutex::new(Vec::new())));
    let (_closed, rooms_gate, reported) = (gate.write().unwrap(), gate.clone(), outcomes.clone());
    service.server.after_tick(move |room, _, _| {
        if room == "stuck" {
            drop(rooms_gate.read());
        }
        None
    });
    service.on_closed = Box::new(move |outcome| {
        reported.lock().unwrap().push((outcome.room.to_string(), outcome.reason.id()));
        true
    });

    let connect =
        |room| Client::new(&app, network.socket(), service.address(), Pass::new(room), ClientSettings::default());
    let [mut victim, mut bystander] = ["stuck", "main"].map(|room| connect(room).unwrap());
    let (began, mut last, mut hung_at) = (Instant::now(), Instant::now(), None);
    service.run(|server| {
        assert!(began.elapsed().as_secs() < 120, "it never returned");
        let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed();
        victim.update(elapsed);
        bystander.update(elapsed);
        let tick = bystander.confirmed().map_or(0, Inspect::tick);
        if server.metrics().rooms_hung == 1 && tick > *hung_at.get_or_insert(tick) + 20 {
            bystander.pad().command(Order::Quit);
        }
        ServiceOrder::Serve
    });

    assert_eq!(*outcomes.lock().unwrap(), [("stuck".into(), "room-failed"), ("main".into(), "finished")]);
    assert_eq!((bystander.status(), service.failed, service.cut_short), (Status::Ended(Reason::Finished), true, 0));
}
