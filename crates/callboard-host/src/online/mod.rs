//! Going online from inside the game.

#[cfg(feature = "net")]
mod connect;
#[cfg(feature = "net")]
mod game;
#[cfg(feature = "net")]
mod profile;
#[cfg(feature = "net")]
mod server_thread;
#[cfg(feature = "net")]
mod service;
#[cfg(feature = "net")]
mod switching;

use std::{fmt, net::SocketAddr};

#[cfg(feature = "net")]
pub use {
    connect::{Dial, resolve_address, with_build_id},
    service::{Service, ServiceOrder},
};
#[cfg(feature = "net")]
pub(crate) use {game::OnlineGame, server_thread::ServerThread, switching::Network};

use crate::Notice;

/// The port of an address that names none.
const DEFAULT_PORT: u16 = 7777;

/// Where this machine stands with a match.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum OnlineStatus {
    /// It is in none.
    #[default]
    Offline,
    /// It is on its way into one, and has this share of the world, from 0 to 1. The local game goes on meanwhile.
    Connecting(f32),
    /// It plays or watches.
    Playing,
    /// It is in one, but has heard nothing from the server for a second.
    Waiting,
}

/// Hosts, joins and leaves matches. What is asked here begins after the frame.
///
/// The local world stands still while a match lasts, and is shown again when that is over.
#[derive(Clone, Debug, Default)]
pub struct Online {
    pub(crate) status: OnlineStatus,
    pub(crate) hosted_at: Option<SocketAddr>,
    pub(crate) ended: Option<Notice>,
    pub(crate) request: Option<Request>,
}

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "net"), expect(dead_code, reason = "every request is refused"))]
pub(crate) enum Request {
    Host(Hosting),
    Join(Joining),
    Leave,
}

impl Online {
    /// Where it stands.
    pub fn status(&self) -> OnlineStatus {
        self.status
    }

    /// The address that this machine listens on, while it hosts.
    pub fn hosted_at(&self) -> Option<SocketAddr> {
        self.hosted_at
    }

    /// Why the last match ended or never began, until the next is asked for.
    pub fn ended(&self) -> Option<&Notice> {
        self.ended.as_ref()
    }

    /// Whether this machine can host. A browser cannot.
    pub fn can_host(&self) -> bool {
        !cfg!(target_family = "wasm")
    }

    /// Starts a match on this machine, and joins it. Any other is left first.
    pub fn host(&mut self, hosting: Hosting) {
        self.request = Some(Request::Host(hosting));
    }

    /// Joins somebody's match, with all the players at this machine. Any other is left first.
    pub fn join(&mut self, joining: Joining) {
        self.request = Some(Request::Join(joining));
    }

    /// Leaves the match, or gives up connecting. A match that is hosted here ends for everybody.
    pub fn leave(&mut self) {
        self.request = Some(Request::Leave);
    }
}

/// Text that is never printed, such as a token.
#[derive(Clone)]
#[cfg_attr(not(feature = "net"), expect(dead_code, reason = "every request is refused"))]
struct SecretText(String);

impl fmt::Debug for SecretText {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("..")
    }
}

/// How to host a match. By default only this machine can reach it, and it starts in the game's first level.
#[derive(Clone, Debug, Default)]
#[must_use]
#[cfg_attr(not(feature = "net"), expect(dead_code, reason = "nothing goes online"))]
pub struct Hosting {
    listen: Option<String>,
    is_open: bool,
    key: Option<(SecretText, String)>,
    level: Option<String>,
    slot: Option<String>,
    seats: Option<usize>,
}

impl Hosting {
    /// On port 7777 of the loopback address.
    pub fn new() -> Self {
        Self::default()
    }

    /// On this address, such as `0.0.0.0:7777`. Any but loopback also needs [`open`](Self::open) or [`key`](Self::key).
    pub fn listen(self, address: &str) -> Self {
        Self { listen: Some(address.into()), ..self }
    }

    /// Lets in anyone who can reach it, with no protection from those who can watch its traffic.
    pub fn open(self) -> Self {
        Self { is_open: true, ..self }
    }

    /// Lets in only those with a token from this key, given as text. The tokens name `public_address`.
    pub fn key(self, key: &str, public_address: &str) -> Self {
        Self { key: Some((SecretText(key.into()), public_address.into())), ..self }
    }

    /// Starts in this level.
    pub fn level(self, level: &str) -> Self {
        Self { level: Some(level.into()), ..self }
    }

    /// Starts from this slot's save.
    pub fn slot(self, slot: &str) -> Self {
        Self { slot: Some(slot.into()), ..self }
    }

    /// With places for this many players in all, in place of eight.
    pub fn seats(self, seats: usize) -> Self {
        Self { seats: Some(seats), ..self }
    }
}

/// Which match to join, and as whom.
#[derive(Clone, Debug)]
#[must_use]
#[cfg_attr(not(feature = "net"), expect(dead_code, reason = "nothing goes online"))]
pub struct Joining {
    /// An address, or a token.
    target: SecretText,
    port: u16,
    room: String,
    name: String,
    spectates: bool,
}

impl Joining {
    /// The match at an address such as `example.org` or `192.0.2.7:7777`, or the one that a token's text is for. So one
    /// text field serves for both. A token also decides the room, the name and whether to watch.
    ///
    /// In a browser, an address is one of the servers that the page lists, and an empty one is the first of those.
    pub fn new(address_or_token: &str) -> Self {
        Self {
            target: SecretText(address_or_token.trim().into()),
            port: DEFAULT_PORT,
            room: "main".into(),
            name: String::new(),
            spectates: false,
        }
    }

    /// On this port if the address names none, in place of 7777.
    pub fn port(self, port: u16) -> Self {
        Self { port, ..self }
    }

    /// In this room, in place of `main`.
    pub fn room(self, room: &str) -> Self {
        Self { room: room.into(), ..self }
    }

    /// Under this name, which nobody else in the room may have.
    pub fn name(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// To watch, and take no seat.
    pub fn spectate(self) -> Self {
        Self { spectates: true, ..self }
    }
}
