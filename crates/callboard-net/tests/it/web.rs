//! Browsers' connections, over real sockets on loopback.

use std::{
    io::{ErrorKind, Read, Write},
    net::{SocketAddr, TcpStream},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use tungstenite::{HandshakeError, Message, WebSocket, client::IntoClientRequest};

use crate::rig::*;

const LOCAL_PAGE: (&str, &str) = ("origin", "http://localhost:8000");
const SITE: (&str, &str) = ("origin", "https://example.org");
/// It only keeps a broken test from hanging.
const PATIENCE: Duration = Duration::from_secs(60);

fn any_port() -> SocketAddr {
    ([127, 0, 0, 1], 0).into()
}

fn listen(access: &Access, change: impl FnOnce(&mut WebSettings)) -> Result<CrossPlay, NetError> {
    let mut settings = WebSettings::new(any_port());
    change(&mut settings);
    CrossPlay::new(Udp::listen(any_port(), access)?, settings, access)
}

fn tcp(address: SocketAddr) -> TcpStream {
    let tcp = TcpStream::connect(address).unwrap();
    tcp.set_read_timeout(Some(PATIENCE)).and_then(|()| tcp.set_nodelay(true)).unwrap();
    tcp
}

/// The socket, or nothing if the server refuses it.
fn open<S: Read + Write>(stream: S, headers: &[(&'static str, &str)]) -> Option<WebSocket<S>> {
    let mut request = "ws://localhost/".into_client_request().unwrap();
    for &(name, value) in headers {
        request.headers_mut().append(name, value.parse().unwrap());
    }
    match tungstenite::client(request, stream) {
        Ok((socket, _)) => Some(socket),
        Err(HandshakeError::Failure(_)) => None,
        Err(HandshakeError::Interrupted(_)) => panic!("the server has not answered"),
    }
}

/// Reads until the server hangs up.
fn await_end(tcp: &mut TcpStream) {
    let outcome = tcp.read_to_end(&mut Vec::new());
    assert!(outcome.as_ref().map_or_else(|error| error.kind() == ErrorKind::ConnectionReset, |_| true), "{outcome:?}");
}

fn until<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        assert!(began.elapsed() < PATIENCE, "it has not happened");
        match attempt() {
            Some(outcome) => return outcome,
            None => std::thread::sleep(millis(1)),
        }
    }
}

/// Sends a datagram there and back, and returns whom the server took it to be from.
fn echo(server: &mut CrossPlay, browser: &mut WebSocket<impl Read + Write>) -> SocketAddr {
    browser.send(Message::binary(vec![1, 2, 3])).unwrap();
    let mut buffer = [0; 9];
    let (length, from) = until(|| server.receive(&mut buffer));
    server.send(from, &buffer[..length]);
    server.advance(FRAME);
    assert_eq!(browser.read().unwrap(), Message::binary(vec![1, 2, 3]));
    from
}

/// A client's socket, as a page has it.
struct Browser(Mutex<WebSocket<TcpStream>>, SocketAddr);

impl Browser {
    fn new(web: SocketAddr, server: SocketAddr) -> Self {
        let socket = open(tcp(web), &[LOCAL_PAGE]).unwrap();
        socket.get_ref().set_nonblocking(true).unwrap();
        Self(socket.into(), server)
    }
}

impl Socket for Browser {
    fn address(&self) -> SocketAddr {
        any_port()
    }

    fn send(&mut self, _: SocketAddr, datagram: &[u8]) {
        _ = self.0.get_mut().unwrap().send(Message::binary(datagram.to_vec()));
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let datagram = self.0.get_mut().unwrap().read().ok()?.into_data();
        buffer[..datagram.len()].copy_from_slice(&datagram);
        Some((datagram.len(), self.1))
    }
}

/// Runs frames until it is done. The clocks run no faster than the real one, by which connections are limited.
fn play(server: &mut Server, clients: &mut [Client], is_done: impl Fn(&[Client]) -> bool) -> Vec<Event> {
    let mut events = Vec::new();
    until(|| {
        std::thread::sleep(FRAME);
        events.extend(server.update(FRAME));
        clients.iter_mut().for_each(|client| _ = client.update(FRAME));
        is_done(clients).then_some(())
    });
    events
}

fn has_ended(client: &Client) -> bool {
    matches!(client.status(), Status::Ended(_))
}

#[test]
fn a_browser_and_a_native_client_end_on_one_checksum_while_others_stall_and_flood() {
    let (app, mut settings) = (arena(50).build().unwrap(), ServerSettings::default());
    let socket = listen(&Access::Local, |_| {}).unwrap();
    let (web, address) = (socket.web_address(), socket.address());
    settings.ticks = Some(180);
    let mut server = Server::new(&app, socket, settings).unwrap();
    let mut clients = [
        Client::new(&app, Browser::new(web, address), address, Pass::new(ROOM), Default::default()).unwrap(),
        Client::new(&app, Udp::towards(address).unwrap(), address, Pass::new(ROOM), Default::default()).unwrap(),
    ];
    let mut events = play(&mut server, &mut clients, |all| all.iter().all(|it| it.status() == Status::Playing));
    clients[0].pad().set(HOP, true).unwrap();

    let _stalled = (0..20).map(|_| tcp(web)).map(|mut it| it.write_all(b"GET / HT").map(|()| it)).collect::<Vec<_>>();
    let flood = std::thread::spawn(move || {
        let mut socket = open(tcp(web), &[LOCAL_PAGE]).unwrap();
        (0..1_000_000).any(|_| socket.send(Message::binary(vec![7; 1000])).is_err())
    });
    events.extend(play(&mut server, &mut clients, |all| all.iter().all(has_ended)));
    assert!(flood.join().unwrap(), "the flood was not cut off");

    let closed =
        events.iter().find_map(|event| if let Event::Closed(outcome) = event { outcome.checksum } else { None });
    assert_eq!(clients.each_ref().map(|it| it.confirmed().unwrap().checksum()), [closed.unwrap(); 2]);
    assert_eq!(clients.each_ref().map(|it| it.stats().desyncs), [0, 0]);
    let world = clients[1].confirmed().unwrap();
    assert_eq!(pawn_of(world, clients[0].player().unwrap()).unwrap().1.presses, 1);
}

#[test]
fn a_browser_needs_a_token_where_others_do_and_can_use_it_once() {
    let (app, key, mut settings) = (arena(0).build().unwrap(), Key::generate(), ServerSettings::default());
    settings.access = Access::Tokens(key.clone());
    let socket = listen(&settings.access, |_| {}).unwrap();
    let (web, address) = (socket.web_address(), socket.address());
    let mut server = Server::new(&app, socket, settings).unwrap();
    let token = Token::issue(&key, address, Pass::new(ROOM), PATIENCE).unwrap();
    let with_token =
        || Client::with_token(&app, Browser::new(web, address), token.clone(), Default::default()).unwrap();
    let without = Client::new(&app, Browser::new(web, address), address, Pass::new(ROOM), Default::default());
    let mut clients = vec![with_token(), without.unwrap()];
    play(&mut server, &mut clients, |all| all[0].status() == Status::Playing && has_ended(&all[1]));
    assert_eq!(clients[1].status(), Status::Ended(Reason::TokenNeeded));

    clients[1] = with_token();
    let then = clients[0].confirmed().unwrap().tick();
    play(&mut server, &mut clients, |all| all[0].confirmed().unwrap().tick() > then + 60);
    assert_eq!((clients[1].status(), server.connections()), (Status::Connecting, 1));
}

#[test]
fn by_default_only_pages_from_this_machine_are_taken_and_not_through_a_proxy() {
    let socket = listen(&Access::Local, |_| {}).unwrap();
    let takes = |headers: &[_]| open(tcp(socket.web_address()), headers).is_some();
    for origin in ["http://localhost:8000", "http://127.0.0.1", "https://[::1]:9"] {
        assert!(takes(&[("origin", origin)]), "{origin}");
    }
    for origin in ["null", "", "https://example.org", "http://localhost.example.org", "http://localhost@example.org"] {
        assert!(!takes(&[("origin", origin)]), "{origin}");
    }
    assert!(!takes(&[]) && !takes(&[SITE, LOCAL_PAGE]) && !takes(&[LOCAL_PAGE, ("x-forwarded-for", "192.0.2.1")]));
}

#[test]
fn named_origins_match_exactly() {
    let socket = listen(&Access::Open, |it| it.origins = vec!["https://Example.org:443/".into()]).unwrap();
    let takes = |origin| open(tcp(socket.web_address()), &[("origin", origin)]).is_some();
    assert!(takes("https://example.org"));
    for origin in ["http://example.org", "https://example.org:8", "https://a.example.org", "null", LOCAL_PAGE.1] {
        assert!(!takes(origin), "{origin}");
    }
    for origin in ["null", "*", "https://*.example.org", "example.org", "https://example.org/game"] {
        let error = listen(&Access::Open, |it| it.origins = vec![origin.into()]).unwrap_err();
        assert!(error.to_string().contains("is no origin"), "{error}");
    }
}

#[test]
fn a_local_server_refuses_whatever_would_let_others_in() {
    let changes: [fn(&mut WebSettings); 3] = [
        |it| it.origins.push(SITE.1.into()),
        |it| it.proxies.push(any_port().ip()),
        |it| it.certificate = Some(certificate().0),
    ];
    for change in changes {
        assert!(listen(&Access::Local, change).unwrap_err().to_string().contains("lets others in"));
    }
    let elsewhere = listen(&Access::Local, |it| it.listen = ([192, 0, 2, 1], 0).into());
    assert!(matches!(elsewhere, Err(NetError::NotLoopback(_))));
}

#[test]
fn a_forwarded_address_counts_only_from_a_named_proxy_and_only_its_last_entry() {
    let headers = [LOCAL_PAGE, ("x-forwarded-for", "198.51.100.9, 192.0.2.1")];
    for (proxy, client) in [([127, 0, 0, 1], "192.0.2.1"), ([192, 0, 2, 7], "127.0.0.1")] {
        let mut socket = listen(&Access::Open, |it| it.proxies = vec![proxy.into()]).unwrap();
        let mut browser = open(tcp(socket.web_address()), &headers).unwrap();
        assert_eq!(echo(&mut socket, &mut browser).ip().to_canonical().to_string(), client);
        assert_eq!(open(tcp(socket.web_address()), &[LOCAL_PAGE]).is_some(), client == "127.0.0.1");
    }
}

fn certificate() -> (Certificate, rustls::RootCertStore) {
    let (made, mut roots) =
        (rcgen::generate_simple_self_signed(["localhost".into()]).unwrap(), rustls::RootCertStore::empty());
    roots.add(made.cert.der().clone()).unwrap();
    (Certificate::from_pem(&made.cert.pem(), &made.signing_key.serialize_pem()).unwrap(), roots)
}

#[test]
fn with_a_certificate_it_speaks_only_tls() {
    let (certificate, roots) = certificate();
    let mut socket = listen(&Access::Open, |it| it.certificate = Some(certificate)).unwrap();
    #[allow(deprecated, reason = "it takes the provider that the server is built with")]
    let config = rustls::ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
    let tls = rustls::ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap()).unwrap();
    let mut browser = open(rustls::StreamOwned::new(tls, tcp(socket.web_address())), &[LOCAL_PAGE]).unwrap();
    echo(&mut socket, &mut browser);
    assert!(open(tcp(socket.web_address()), &[LOCAL_PAGE]).is_none());
}

#[test]
fn a_certificate_that_cannot_work_is_refused_without_quoting_the_key() {
    let [one, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["localhost".into()]).unwrap());
    let (chain, key) = (one.cert.pem(), one.signing_key.serialize_pem());
    Certificate::from_pem(&chain.replace('\n', "\r\n"), &format!("A comment\n{key}")).unwrap();
    for (chain, key) in [(&key, &key), (&chain, &chain), (&chain, &other.signing_key.serialize_pem())] {
        let error = Certificate::from_pem(chain, key).unwrap_err().to_string();
        assert!(error.contains("cannot be used") && !key.lines().any(|line| error.contains(line)), "{error}");
    }
}

#[test]
fn connections_that_stall_or_send_nonsense_are_dropped() {
    let socket = listen(&Access::Local, |it| it.timeout = millis(1500)).unwrap();
    let (mut silent, mut idle) = (tcp(socket.web_address()), open(tcp(socket.web_address()), &[LOCAL_PAGE]).unwrap());
    await_end(&mut silent);
    await_end(idle.get_mut());

    let socket = listen(&Access::Local, |it| it.timeout = 2 * PATIENCE).unwrap();
    for message in [Message::text("hello"), Message::binary(vec![0; 5000])] {
        let mut browser = open(tcp(socket.web_address()), &[LOCAL_PAGE]).unwrap();
        browser.send(message).unwrap();
        await_end(browser.get_mut());
    }
}

#[test]
fn a_player_who_reads_nothing_is_dropped() {
    let mut socket = listen(&Access::Local, |it| it.timeout = millis(1500)).unwrap();
    let mut browser = open(tcp(socket.web_address()), &[LOCAL_PAGE]).unwrap();
    let from = echo(&mut socket, &mut browser);
    socket.set_connected(from, true);
    until(|| {
        (0..200).for_each(|_| socket.send(from, &[0; 1000]));
        socket.advance(FRAME);
        std::thread::sleep(FRAME);
        browser.send(Message::binary(vec![0])).err()
    });
}

#[test]
fn one_address_gets_only_so_many_connections() {
    let socket = listen(&Access::Local, |it| (it.per_address, it.timeout) = (2, 2 * PATIENCE)).unwrap();
    let connect = || open(tcp(socket.web_address()), &[LOCAL_PAGE]);
    let [first, second, third] = [(); 3].map(|()| connect());
    assert!(first.is_some() && second.is_some() && third.is_none());
    drop(first);
    until(connect);
}
