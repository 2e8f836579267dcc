//! Real sockets. Those on more than loopback are bound only inside a network namespace that the test has made.

use std::{net::SocketAddr, process::Command};

use crate::rig::*;

/// Takes what arrives within a few seconds, up to this many datagrams.
fn gather(socket: &mut Udp, count: usize) -> Vec<(Vec<u8>, SocketAddr)> {
    let (mut buffer, mut received) = ([0; 1400], Vec::new());
    for _ in 0..500 {
        while let Some((length, from)) = socket.receive(&mut buffer) {
            received.push((buffer[..length].to_vec(), from));
        }
        if received.len() >= count {
            break;
        }
        socket.wait(millis(10));
    }
    received
}

#[test]
fn datagrams_that_are_read_together_come_out_whole_and_in_order() {
    let mut server = Udp::listen("127.0.0.1:0".parse().unwrap(), &Access::Local).unwrap();
    let mut client = Udp::towards(server.address()).unwrap();
    let sent: Vec<_> = (0..100).map(|number| (vec![number; 7 * usize::from(number)], client.address())).collect();
    for (datagram, _) in &sent {
        client.send(server.address(), datagram);
    }
    assert_eq!(gather(&mut server, sent.len()), sent);

    let send = server.sender(client.address()).unwrap();
    std::thread::spawn(move || send(b"from a room")).join().unwrap();
    assert_eq!(gather(&mut client, 1), [(b"from a room".to_vec(), server.address())]);
}

/// Whether a client that asks this address gets to play on a server that listens on that one.
fn plays(listen: &str, asked: &str, threads: usize) -> bool {
    let (app, mut settings) = (arena(0).build().unwrap(), ServerSettings::default());
    (settings.access, settings.threads) = (Access::Open, threads);
    let mut server = Server::new(&app, Udp::listen(listen.parse().unwrap(), &Access::Open).unwrap(), settings).unwrap();
    let asked = SocketAddr::new(asked.parse().unwrap(), server.address().port());
    // The system would answer this socket from its own address, and not from the one that it asks.
    let socket = Udp::towards(if asked.is_ipv4() { "127.0.0.1:1" } else { "[::1]:1" }.parse().unwrap()).unwrap();
    let mut client = Client::new(&app, socket, asked, Pass::new(ROOM), ClientSettings::default()).unwrap();
    (0..600).any(|_| {
        server.update(FRAME);
        server.wait_for_rooms();
        client.update(FRAME);
        client.confirmed().is_some_and(|world| world.players().count() == 1)
    })
}

#[test]
#[ignore = "needs Linux, unshare and ip"]
fn in_a_namespace_a_server_on_every_address_answers_from_the_one_that_was_asked() {
    const INSIDE: &str = "CALLBOARD_IN_NAMESPACE";
    if std::env::var_os(INSIDE).is_none() {
        let script = "ip link set lo up && ip address add 2001:db8::2/128 dev lo nodad \
            && echo 1 > /proc/sys/net/ipv6/bindv6only && exec \"$0\" --ignored in_a_namespace";
        let mut unshare = Command::new("unshare");
        unshare.args(["--map-root-user", "--net", "sh", "-c", script]).arg(std::env::current_exe().unwrap());
        let output = unshare.env(INSIDE, "1").output().unwrap();
        return assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
    }
    // As on Windows, a socket on `[::]` here takes no IPv4 unless it asks to.
    for (listen, asked) in
        [("0.0.0.0:0", "127.0.0.2"), ("[::]:0", "127.0.0.1"), ("[::]:0", "127.0.0.2"), ("[::]:0", "2001:db8::2")]
    {
        assert!(plays(listen, asked, 0) && plays(listen, asked, 2), "{listen} asked as {asked}");
    }
}
