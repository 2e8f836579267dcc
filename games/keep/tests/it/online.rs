//! A party over a bad network, on virtual time.

use std::time::Duration;

use callboard::net::*;

use crate::support::*;

const FRAME: Duration = Duration::from_nanos(16_666_667);

#[test]
fn three_clients_of_which_one_is_late_cross_the_water_and_end_on_the_servers_world() -> Result {
    let (network, mut link, mut settings) = (MemoryNetwork::new(), Conditions::default(), ServerSettings::default());
    (link.round_trip, link.jitter, link.loss) = (Duration::from_millis(50), Duration::from_millis(10), 0.05);
    settings.first_world = Some(at("Ferry").snapshot().into());
    let mut server = Server::new(&APP, network.socket(), settings)?;
    let mut clients = Vec::new();
    let run = |server: &mut Server, clients: &mut [Client], frames| {
        for _ in 0..frames {
            server.update(FRAME);
            for client in clients.iter_mut() {
                client.frame(FRAME);
            }
        }
    };
    for (number, frames) in [(0, 1), (1, 100), (2, 100)] {
        let socket = SimulatedLink::new(network.socket(), link, number)?;
        let mut client = Client::new(&APP, socket, server.address(), Pass::new("keep"), ClientSettings::default())?;
        client.set_autopilot(true)?;
        clients.push(client);
        run(&mut server, &mut clients, frames);
    }
    let has_crossed = (0..100).any(|_| {
        run(&mut server, &mut clients, 15);
        room_name(server.room("keep").unwrap()) == "Armoury"
    });
    let world = server.room("keep").unwrap();
    assert!(has_crossed && world.actors::<Hero>().len() == 3);

    let (checksum, faults) = (world.checksum(), world.fault_count());
    server.shut_down();
    run(&mut server, &mut clients, 30);
    for client in &clients {
        assert_eq!(client.confirmed().unwrap().checksum(), checksum);
        assert_eq!((client.stats().desyncs, faults + client.world().unwrap().fault_count()), (0, 0));
        assert!(client.stats().rollbacks > 0);
    }
    Ok(())
}
