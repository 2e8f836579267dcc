//! From a request to host or join to a client. It resolves names and reads files, so it runs on a thread of its own.

use std::{
    fmt,
    fs::File,
    io::{self, Read},
    net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs},
    sync::Arc,
    time::Duration,
};

use callboard_core::{App, Error, Result, World, tools::printable};
use callboard_net::{
    Access, Client, ClientSettings, Key, NetError, Pass, Secret, Server, ServerSettings, Socket, Token, Udp,
};
use xxhash_rust::xxh3::Xxh3;

use super::{DEFAULT_PORT, Hosting, Joining, OnlineGame, ServerThread, Service};
use crate::{
    Notice, NoticeKind, SlotAction,
    slots::SlotRequest,
    storage::{Archive, SlotFailure},
};

/// The host's own token is used at once.
const TOKEN_LIFETIME: Duration = Duration::from_secs(60);
/// The longest name of a host, with a port. A longer text is not quoted back, as it may be a token that was cut short.
const MAX_ADDRESS_BYTES: usize = 260;

/// Opens a client's socket, or says why it cannot.
///
/// It gets what the player has given as the server, unless that is empty or a token. The socket must say that its
/// datagrams come from the address that it gets, which need not be the server's real one.
pub type Dial = fn(Option<&str>, SocketAddr) -> Result<Box<dyn Socket>, String>;

/// An address or a host's name, with or without a port. Of a name's addresses, one of IPv4 is preferred.
#[doc(hidden)]
pub fn resolve_address(text: &str) -> Result<SocketAddr, String> {
    resolve(text, DEFAULT_PORT)
}

fn resolve(text: &str, port: u16) -> Result<SocketAddr, String> {
    let bare = text.trim_start_matches('[').trim_end_matches(']');
    let found = match bare.parse::<IpAddr>() {
        Ok(ip) => return Ok(SocketAddr::new(ip, port)),
        Err(_) if text.is_empty() => return Err("it is empty".into()),
        Err(_) if text.contains(':') => text.to_socket_addrs(),
        Err(_) => (text, port).to_socket_addrs(),
    };
    found.map_err(|error| error.to_string())?.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "it has no address".into())
}

/// The app, with a build id if it has none.
///
/// Nothing in an app shows that a hook has changed. So in a game that does not name its build, only copies of one
/// program file play together.
#[doc(hidden)]
pub fn with_build_id(app: &App) -> Result<App> {
    if app.build_id().is_some() {
        return Ok(app.clone());
    }
    let digest = digest_of_program().map_err(|error| {
        Error::msg(format!("the game has no build id, and its program cannot be read for one: {error}"))
    })?;
    Ok(app.to_builder().build_id(format!("of the program file {digest:016x}")).build()?)
}

fn digest_of_program() -> io::Result<u64> {
    let (mut program, mut digest, mut block) = (File::open(std::env::current_exe()?)?, Xxh3::new(), vec![0; 1 << 16]);
    loop {
        match program.read(&mut block)? {
            0 => return Ok(digest.digest()),
            length => digest.update(&block[..length]),
        }
    }
}

/// What turns an error into the notice that it has kept this machine from going online.
fn failed<E: fmt::Display>(cause: &'static str) -> impl FnOnce(E) -> Notice {
    move |error| Notice::failure(NoticeKind::OnlineFailed, cause, format_args!("Cannot go online: {error}"))
}

fn address(text: &str, port: u16) -> Result<SocketAddr, Notice> {
    if text.len() > MAX_ADDRESS_BYTES {
        return Err(failed("bad-address")("that is too long for an address, and is no token"));
    }
    resolve(text, port).map_err(|why| failed("bad-address")(format!("`{}` is no address: {why}", printable(text))))
}

/// `secret_for` gives the secret by which a server knows this machine when it comes back.
pub(super) fn join(
    app: &App,
    Joining { target, port, room, name, spectates }: Joining,
    dial: Option<Dial>,
    secret_for: impl FnOnce(String) -> Secret,
) -> Result<OnlineGame, Notice> {
    let (app, settings) = (with_build_id(app).map_err(failed("no-build-id"))?, ClientSettings::default());
    let socket = |name, server| match dial {
        Some(dial) => dial(name, server).map_err(failed("bad-address")),
        None => Ok(Box::new(Udp::towards(server).map_err(failed("socket"))?) as Box<dyn Socket>),
    };
    // A key or a secret that is pasted by mistake must not be sent to a name server either.
    let client = if ["callboard-token-", "callboard-key-", "callboard-secret-"].iter().any(|it| target.0.contains(it)) {
        let token = Token::from_text(&target.0).map_err(failed("bad-token"))?;
        Client::with_token(&app, socket(None, token.server())?, token, settings)
    } else {
        let (server, known_as) = match dial {
            Some(_) => ((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(), target.0.clone()),
            None => address(&target.0, port).map(|server| (server, server.to_string()))?,
        };
        let pass = Pass::new(room).name(name).spectator(spectates).secret(secret_for(known_as));
        Client::new(&app, socket(Some(&*target.0).filter(|it| !it.is_empty()), server)?, server, pass, settings)
    };
    Ok(OnlineGame::new(client.map_err(failed("bad-name"))?, None))
}

pub(super) fn host(app: &App, hosting: Hosting, seed: u64, archive: Archive) -> Result<OnlineGame, Notice> {
    let app = with_build_id(app).map_err(failed("no-build-id"))?;
    let mut settings = ServerSettings::default();
    settings.seats = hosting.seats.unwrap_or(settings.seats);
    settings.access = match &hosting.key {
        Some((key, public)) => {
            settings.public_addresses.push(address(public, DEFAULT_PORT)?);
            Access::Tokens(Key::from_text(&key.0).map_err(failed("bad-key"))?)
        }
        None if hosting.is_open => Access::Open,
        None => Access::Local,
    };
    let listen = address(hosting.listen.as_deref().unwrap_or("127.0.0.1"), DEFAULT_PORT)?;
    let listener = Udp::listen(listen, &settings.access).map_err(|error| match error {
        NetError::NotLoopback(_) => failed("not-open")(error),
        _ => failed("socket")(error),
    })?;

    let mut world = match &hosting.slot {
        Some(slot) => archive
            .load(&SlotRequest::new(slot, SlotAction::Load), &app)
            .map_err(|SlotFailure(error, why)| failed(error.id())(why))?,
        None => World::new(&app, seed),
    };
    if let Some(level) = &hosting.level {
        world.edit(|cx| cx.open_level(level).map(drop)).map_err(failed("bad-level"))?;
    }
    settings.first_world = Some(Arc::new(world.snapshot()));

    let own = Service::admit_host(&listener, &mut settings);
    let (socket, pass) = (Udp::towards(own).map_err(failed("socket"))?, Pass::new("main"));
    let access = settings.access.clone();
    let server = Server::new(&app, listener, settings).map_err(failed("bad-settings"))?;
    let client = Service::host_client(&app, socket, own, pass, &access, ClientSettings::default());
    let thread = ServerThread::spawn(Service::new(server), archive).map_err(failed("socket"))?;
    Ok(OnlineGame::new(client.map_err(failed("socket"))?, Some(thread)))
}

impl Service {
    /// Makes these the settings of a match that a player hosts, and returns where that player reaches its socket.
    pub fn admit_host(listener: &impl Socket, settings: &mut ServerSettings) -> SocketAddr {
        let mut own = listener.address();
        if own.ip().is_unspecified() {
            own.set_ip(if own.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { std::net::Ipv6Addr::LOCALHOST.into() });
        }
        settings.rooms = 1;
        settings.public_addresses.push(own);
        own
    }

    /// The hosting player's client, which gives itself a token if the server wants one. The server must have started.
    pub fn host_client(
        app: &App,
        socket: impl Socket,
        server: SocketAddr,
        pass: Pass,
        access: &Access,
        settings: ClientSettings,
    ) -> Result<Client, NetError> {
        match access {
            Access::Tokens(key) => {
                Client::with_token(app, socket, Token::issue(key, server, pass, TOKEN_LIFETIME)?, settings)
            }
            _ => Client::new(app, socket, server, pass, settings),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_without_a_port_gets_the_usual_one() {
        let read = ["127.0.0.1", "::1", "[::1]", "[::1]:9"].map(|text| resolve_address(text).unwrap().to_string());
        assert_eq!(read, ["127.0.0.1:7777", "[::1]:7777", "[::1]:7777", "[::1]:9"]);
    }
}
