use std::time::Duration;

use crate::rig::*;

/// Sends a numbered datagram each millisecond, and returns each number that arrived, with how long it took.
fn carry(conditions: Conditions, outward: bool, seed: u64) -> Vec<(u64, u64)> {
    let network = MemoryNetwork::new();
    let (mut near, mut far) = (SimulatedLink::new(network.socket(), conditions, seed).unwrap(), network.socket());
    let (from, to): (&mut dyn Socket, &mut dyn Socket) =
        if outward { (&mut near, &mut far) } else { (&mut far, &mut near) };
    let (mut arrivals, mut buffer) = (Vec::new(), [0; 8]);
    for now in 0..5500_u64 {
        from.advance(millis(1));
        if now < 5000 {
            from.send(to.address(), &now.to_le_bytes());
        }
        to.advance(millis(1));
        while to.receive(&mut buffer).is_some() {
            arrivals.push((u64::from_le_bytes(buffer), now - u64::from_le_bytes(buffer)));
        }
    }
    arrivals
}

fn only(change: impl FnOnce(&mut Conditions)) -> Conditions {
    let mut conditions = lag(100);
    change(&mut conditions);
    conditions
}

#[test]
fn each_mishap_happens_as_often_as_asked_in_both_directions() {
    for outward in [true, false] {
        assert_eq!(carry(lag(100), outward, 1), (0..5000).map(|number| (number, 50)).collect::<Vec<_>>());
        assert!((4400..4600).contains(&carry(only(|link| link.loss = 0.1), outward, 1).len()));
        assert!((5900..6100).contains(&carry(only(|link| link.duplication = 0.2), outward, 1).len()));

        let jittered = carry(only(|link| link.jitter = millis(20)), outward, 1);
        assert!(jittered.is_sorted() && jittered.iter().all(|(_, took)| (30..=70).contains(took)));
        assert!(jittered.iter().any(|&(_, took)| took < 60) && jittered.iter().any(|&(_, took)| took > 68));

        let shuffled = carry(only(|link| link.reordering = 0.1), outward, 1);
        assert!(shuffled.len() == 5000 && !shuffled.is_sorted());
        assert!((400..600).contains(&shuffled.iter().filter(|&&(_, took)| took > 50).count()));
    }
}

#[test]
fn the_seed_decides_the_mishaps() {
    assert_eq!(carry(bad(), true, 1), carry(bad(), true, 1));
    assert_ne!(carry(bad(), true, 1), carry(bad(), true, 2));
}

#[test]
fn a_chance_that_is_none_is_refused() {
    for loss in [-0.1, 1.5, f32::NAN] {
        let error = SimulatedLink::new(MemoryNetwork::new().socket(), only(|link| link.loss = loss), 0).unwrap_err();
        assert!(error.to_string().starts_with("the chance of loss must be from 0.0 to 1.0"));
    }
}

#[test]
fn real_sockets_carry_a_datagram_on_loopback() {
    let mut server = Udp::listen("127.0.0.1:0".parse().unwrap(), &Access::Local).unwrap();
    let (mut client, mut buffer) = (Udp::towards(server.address()).unwrap(), [0; 8]);
    assert!(client.address().ip().is_loopback() && server.receive(&mut buffer).is_none());
    client.send(server.address(), b"ping");
    server.wait(Duration::from_secs(30));
    assert_eq!(server.receive(&mut buffer), Some((4, client.address())));
    assert!(matches!(Udp::listen(server.address(), &Access::Local), Err(NetError::Bind(..))));
}
