//! Addresses that are not loopback appear here only on a network in memory. Nothing real is bound to one.

use std::{
    cell::Cell,
    net::SocketAddr,
    time::{Duration, SystemTime},
};

use crate::rig::*;

const HOUR: Duration = Duration::from_secs(3600);

fn address(text: &str) -> SocketAddr {
    text.parse().unwrap()
}

fn locked(key: &Key) -> Rig {
    Rig::with(0, |settings| settings.access = Access::Tokens(key.clone()))
}

fn present(rig: &mut Rig, token: &Token) -> usize {
    let token = Token::from_text(&token.to_text()).unwrap();
    let guest = rig.add(None, lag(40), |app, socket, _| Client::with_token(app, socket, token, Default::default()));
    rig.run(120);
    guest
}

#[test]
fn listening_beyond_loopback_takes_tokens_or_saying_that_the_server_is_open() {
    for local in ["127.0.0.1:7", "127.8.9.1:7", "[::1]:7", "[::ffff:127.0.0.1]:7"] {
        Access::default().check(address(local)).unwrap();
    }
    for other in ["0.0.0.0:7", "[::]:7", "192.0.2.1:7", "[::ffff:192.0.2.1]:7"].map(address) {
        let start = |access| {
            let mut settings = ServerSettings::default();
            settings.access = access;
            Server::new(&arena(0).build().unwrap(), MemoryNetwork::new().socket_at(other).unwrap(), settings)
        };
        assert!(matches!(start(Access::default()), Err(NetError::NotLoopback(at)) if at == other));
        assert!(start(Access::Open).is_ok() && start(Access::Tokens(Key::generate())).is_ok());
    }
}

#[test]
fn a_local_server_ignores_a_client_from_elsewhere_and_an_open_one_lets_it_in() {
    for (access, status) in [(Access::Local, Status::Ended(Reason::NoAnswer)), (Access::Open, Status::Playing)] {
        let mut rig = Rig::with(0, |settings| settings.access = access);
        let far = rig.network.socket_at(address("192.0.2.1:7")).unwrap();
        rig.add(None, lag(0), |app, _, server| Client::new(app, far, server, Pass::new(ROOM), Default::default()));
        rig.run(660);
        assert_eq!(rig.guests[0].client.status(), status);
    }
}

#[test]
fn a_token_lets_its_player_in_once_and_a_new_one_lets_them_return() {
    let key = Key::from_text(&Key::generate().to_text()).unwrap();
    let mut rig = locked(&key);
    let server = rig.server.address();
    let issue = |name: &str| Token::issue(&key, server, Pass::new(ROOM).name(name), HOUR).unwrap();
    let token = issue("ann");
    let [ann, bo] = [present(&mut rig, &token), present(&mut rig, &issue("bo"))];
    assert_eq!([ann, bo].map(|guest| rig.guests[guest].player().seat()), [0, 1]);

    rig.guests[ann].rate = 0.0;
    rig.run(700);
    let copy = present(&mut rig, &token);
    assert_eq!(rig.end_of(copy), Reason::TokenRefused);
    let again = present(&mut rig, &issue("ann"));
    assert_eq!(rig.guests[again].player().seat(), 0);
    rig.finish([bo, again]);
}

#[test]
fn a_used_token_gets_no_answer_after_a_restart() {
    for server in ["127.0.0.9:7", "[::1]:7"].map(address) {
        let (key, mut rig) = (Key::generate(), Rig::new());
        let restart = |rig: &mut Rig| {
            let mut settings = ServerSettings::default();
            settings.access = Access::Tokens(key.clone());
            *rig = Rig::new();
            rig.server =
                Server::new(&arena(0).build().unwrap(), rig.network.socket_at(server).unwrap(), settings).unwrap();
        };
        restart(&mut rig);
        let token = Token::issue(&key, server, Pass::new(ROOM), HOUR).unwrap();
        let first = present(&mut rig, &token);
        assert_eq!(rig.guests[first].client.status(), Status::Playing);

        restart(&mut rig);
        let again = present(&mut rig, &token);
        assert_eq!(rig.end_of(again), Reason::TokenRefused);
        // Only probes were answered. A challenge, which is far longer, would have repeated a nonce.
        assert!(rig.guests[again].client.stats().received < 300);
        let fresh = present(&mut rig, &Token::issue(&key, server, Pass::new(ROOM), HOUR).unwrap());
        rig.finish([fresh]);
    }
}

thread_local! {
    /// How far the server's clock is from the real one, in seconds.
    static CLOCK_ERROR: Cell<i32> = const { Cell::new(0) };
}

fn with_wrong_clock(key: &Key, error: i32) -> Rig {
    CLOCK_ERROR.set(error);
    Rig::with(0, |settings| {
        settings.access = Access::Tokens(key.clone());
        settings.clock = || SystemTime::now() - HOUR + Duration::from_secs((3600 + CLOCK_ERROR.get()) as u64);
    })
}

#[test]
fn a_token_expires_while_the_machine_sleeps() {
    let key = Key::generate();
    let mut rig = with_wrong_clock(&key, 0);
    let [brief, lasting] =
        [HOUR, 3 * HOUR].map(|lifetime| Token::issue(&key, rig.server.address(), Pass::new(ROOM), lifetime).unwrap());
    CLOCK_ERROR.set(7200);
    let [brief, lasting] = [present(&mut rig, &brief), present(&mut rig, &lasting)];
    assert_eq!(rig.end_of(brief), Reason::TokenExpired);
    rig.finish([lasting]);
}

#[test]
fn a_token_from_the_future_waits_for_its_time_since_a_restart_would_take_it_again() {
    let key = Key::generate();
    let mut rig = with_wrong_clock(&key, -1000);
    let token = Token::issue(&key, rig.server.address(), Pass::new(ROOM), HOUR).unwrap();
    let guest = present(&mut rig, &token);
    assert_eq!(rig.guests[guest].client.status(), Status::Connecting);
    CLOCK_ERROR.set(0);
    rig.run(120);
    rig.finish([guest]);
}

#[test]
fn no_token_a_wrong_one_and_an_old_one_are_each_refused_with_their_reason() {
    let key = Key::generate();
    let mut rig = locked(&key);
    let issue = |key, lifetime| Token::issue(key, rig.server.address(), Pass::new(ROOM), lifetime).unwrap();
    let (forged, brief) = (issue(&Key::generate(), HOUR), issue(&key, millis(2000)));
    rig.server.update(HOUR / 2);
    let guests = [rig.join(lag(0)), present(&mut rig, &forged), present(&mut rig, &brief)];
    assert_eq!(
        guests.map(|guest| rig.end_of(guest)),
        [Reason::TokenNeeded, Reason::TokenRefused, Reason::TokenExpired]
    );
    assert_eq!((rig.server.connections(), rig.events.len()), (0, 0));
}

#[test]
fn a_token_for_another_server_with_the_same_key_is_refused() {
    let key = Key::generate();
    let (mut rig, public) = (locked(&key), address("192.0.2.1:7"));
    /// A router that passes the public address on to the server.
    struct Routed(SimulatedLink<MemorySocket>, SocketAddr, SocketAddr);
    impl Socket for Routed {
        fn address(&self) -> SocketAddr {
            self.0.address()
        }
        fn send(&mut self, _: SocketAddr, datagram: &[u8]) {
            self.0.send(self.1, datagram);
        }
        fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
            self.0.receive(buffer).map(|(length, _)| (length, self.2))
        }
        fn advance(&mut self, elapsed: Duration) {
            self.0.advance(elapsed);
        }
    }
    let status_at = |rig: &mut Rig| {
        let token = Token::issue(&key, public, Pass::new(ROOM), HOUR).unwrap();
        rig.add(None, lag(0), |app, own, server| {
            Client::with_token(app, Routed(own, server, public), token, Default::default())
        });
        rig.run(660);
        rig.guests[0].client.status()
    };
    assert_eq!(status_at(&mut rig), Status::Ended(Reason::TokenRefused));
    let mut rig = Rig::with(0, |settings| {
        (settings.access, settings.public_addresses) = (Access::Tokens(key.clone()), vec![public])
    });
    assert_eq!(status_at(&mut rig), Status::Playing);
}

#[test]
fn secrets_are_not_printed_even_when_they_are_the_wrong_kind() {
    let (key, secret) = (Key::generate(), Secret::generate());
    let token = Token::issue(&key, address("127.0.0.1:7"), Pass::new(ROOM), HOUR).unwrap();
    assert_eq!(
        format!("{:?} {secret:?} {token:?}", Access::Tokens(key.clone())),
        "Tokens(Key(..)) Secret(..) Token { server: 127.0.0.1:7, .. }"
    );
    let error = Token::from_text(&key.to_text()).unwrap_err();
    assert_eq!(error.to_string(), "this is not a token: one begins with `callboard-token-`");
}

#[test]
fn the_first_version_of_keys_secrets_and_tokens_is_still_read() {
    let [key, secret, token] = include_str!("../fixtures/access-1.txt").lines().collect::<Vec<_>>()[..] else {
        panic!()
    };
    assert_eq!(Key::from_text(&format!("\u{feff}{key}\r\n")).unwrap().to_text().trim(), key);
    assert_eq!(Secret::from_text(secret).unwrap().to_text().trim(), secret);
    let mut rig = Rig::with(0, |settings| {
        settings.access = Access::Tokens(Key::from_text(key).unwrap());
        settings.clock = || std::time::UNIX_EPOCH;
    });
    let guest = present(&mut rig, &Token::from_text(token).unwrap());
    assert!(matches!(&rig.events[0], Event::Entered(member) if member.name == "ann" && &*member.room == ROOM));
    rig.finish([guest]);

    let newer = Key::from_text(&key.replace("key-1", "key-2")).unwrap_err();
    assert_eq!(newer.to_string(), "this key has version 2, and only 1 can be read");
    (0..token.len()).for_each(|length| assert!(Token::from_text(&token[..length]).is_err()));
}

#[test]
fn a_name_that_could_leave_a_folder_or_steer_a_terminal_is_refused() {
    let long = "é".repeat(33);
    for pass in [
        Pass::new("../up"),
        Pass::new(""),
        Pass::new(&long),
        Pass::new(ROOM).name("a\x1bb"),
        Pass::new(ROOM).name(long),
    ] {
        assert!(!pass.check().unwrap_err().to_string().contains('\x1b'));
    }
}

#[test]
fn a_command_is_not_readable_on_the_way_and_no_nonce_is_used_twice() {
    /// Keeps what its owner receives.
    struct Tapped(SimulatedLink<MemorySocket>, std::sync::mpsc::Sender<Vec<u8>>);
    impl Socket for Tapped {
        fn address(&self) -> SocketAddr {
            self.0.address()
        }
        fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
            self.0.send(to, datagram);
        }
        fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
            self.0.receive(buffer).inspect(|&(length, _)| self.1.send(buffer[..length].to_vec()).unwrap())
        }
        fn advance(&mut self, elapsed: Duration) {
            self.0.advance(elapsed);
        }
    }
    let (key, (tap, heard)) = (Key::generate(), std::sync::mpsc::channel());
    let mut rig = locked(&key);
    let token = Token::issue(&key, rig.server.address(), Pass::new(ROOM), HOUR).unwrap();
    // The way is so long that the request is repeated, and challenged each time.
    rig.add(None, lag(600), |app, own, _| Client::with_token(app, Tapped(own, tap), token, Default::default()));
    rig.guests[0].order(Order::Say(0, "swordfish".into()));
    rig.until(|rig| {
        rig.guests[0].client.confirmed().is_some_and(|world| !world.resource::<Minutes>().unwrap().said.is_empty())
    });

    let sealed: Vec<_> = heard.try_iter().filter(|datagram| datagram[0] != 0xff).collect();
    assert!(!sealed.iter().any(|datagram| datagram.windows(9).any(|window| window == b"swordfish")));
    let nonces = sealed.iter().map(|datagram| &datagram[1..=usize::from(datagram[0] >> 4)]);
    assert!(sealed.len() > 20 && nonces.collect::<std::collections::BTreeSet<_>>().len() == sealed.len());
}
