//! A fight over a bad network, on virtual time.

use std::time::Duration;

use callboard::{DrawList, net::*, prelude::*};
use swarm::{boss::Hull, bullet::Bullet, ship::Ship};

use crate::support::*;

const FRAME: Duration = Duration::from_nanos(16_666_667);

#[test]
fn two_clients_of_which_one_is_late_fight_together_and_end_on_the_servers_world() -> Result {
    let (app, network, mut link) = (app(), MemoryNetwork::new(), Conditions::default());
    (link.round_trip, link.jitter, link.loss) = (Duration::from_millis(100), Duration::from_millis(20), 0.05);
    let mut server = Server::new(&app, network.socket(), ServerSettings::default())?;
    let mut clients = Vec::new();
    let run = |server: &mut Server, clients: &mut [Client], frames| {
        for _ in 0..frames {
            server.update(FRAME);
            clients.iter_mut().for_each(|client| _ = client.frame(FRAME));
        }
    };
    for (number, frames) in [(0, 150), (1, 300)] {
        let socket = SimulatedLink::new(network.socket(), link, number)?;
        let mut client = Client::new(&app, socket, server.address(), Pass::new("hive"), ClientSettings::default())?;
        client.set_autopilot(true)?;
        clients.push(client);
        run(&mut server, &mut clients, frames);
    }

    let world = server.room("hive").unwrap();
    let damage: u32 = turrets(world).into_iter().map(|turret| world.of::<Hull>(turret).unwrap().damage).sum();
    assert!(damage > 20 && world.actors::<Ship>().len() == 2 && world.actors::<Bullet>().len() > 100, "{damage}");
    for (client, other) in clients.iter_mut().zip(["P2", "P1"]) {
        let list = client.world_mut().unwrap().local::<DrawList>();
        assert!(["YOU", other].iter().all(|name| list.texts().any(|text| text.starts_with(name))));
        assert!(client.stats().rollbacks > 0);
    }

    let (checksum, faults) = (world.checksum(), world.fault_count());
    server.shut_down();
    run(&mut server, &mut clients, 60);
    for client in &clients {
        assert_eq!(client.confirmed().unwrap().checksum(), checksum);
        assert_eq!((client.stats().desyncs, faults + client.world().unwrap().fault_count()), (0, 0));
    }
    Ok(())
}
