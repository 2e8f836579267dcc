//! What a server tells its host.

use std::{fmt, net::SocketAddr, sync::Arc};

use callboard_core::{Checksum, Effect, Player, Recording, tools::printable};

use crate::Reason;

/// Something that happened in one [`update`](crate::Server::update) of a server.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// A client entered a room, which opened if it was the first.
    Entered(Member),
    /// A player who entered the named room has caught up with it, and has joined its world.
    Joined(Arc<str>, Player),
    /// A player whose seat was kept came back to it.
    Returned(Member),
    /// A client's connection ended before its room did.
    Departed(Member, Reason),
    /// A client was not let into any room.
    Refused(SocketAddr, Reason),
    /// The world of the named room raised an effect. On a server, every effect is final.
    Effect(Arc<str>, Effect),
    /// A room closed, and its world was shut down.
    Closed(Box<Outcome>),
    /// The named room has not come back from a tick within the settings' time. It is closed next, and the server drains.
    Hung(Arc<str>),
    /// The server cannot keep up, so matches run slower than they should. It says so at most every ten seconds.
    Behind(Lag),
}

/// How far a server has fallen behind since it last said so.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lag {
    /// The ticks that were never run, in all rooms together.
    pub dropped_ticks: u64,
    /// How many rooms dropped any. If that is only a few, they are slow; if it is most, the server is overloaded.
    pub rooms: usize,
    /// The room that dropped the most.
    pub worst: Arc<str>,
}

impl fmt::Display for Lag {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { dropped_ticks, rooms, worst } = self;
        write!(
            f,
            "the server is falling behind: it has dropped {dropped_ticks} ticks in {rooms} of its rooms, the most in room {worst}"
        )
    }
}

/// A seat that is taken.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Seated {
    /// The room's name.
    pub room: Arc<str>,
    /// The seat.
    pub player: Player,
    /// The name in its client's pass. It is empty if there is none, and for all but a client's first player.
    pub name: String,
}

/// A client in a room.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// The room's name.
    pub room: Arc<str>,
    /// The name in its pass, which may be empty.
    pub name: String,
    /// Its seat, unless it is a spectator.
    pub player: Option<Player>,
    /// Where it connects from.
    pub address: SocketAddr,
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.player {
            Some(player) => write!(f, "{player}")?,
            None => f.write_str("a spectator")?,
        }
        if !self.name.is_empty() {
            write!(f, " `{}`", printable(&self.name))?;
        }
        write!(f, " at {}", self.address)
    }
}

/// How a room ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The room's name.
    pub room: Arc<str>,
    /// Why it closed.
    pub reason: Reason,
    /// Its last tick.
    pub tick: u64,
    /// Its checksum after that tick, unless it failed.
    pub checksum: Option<Checksum>,
    /// How many actors it had then.
    pub actors: usize,
    /// How many faults it raised, in shutting down too.
    pub faults: u64,
    /// How many players joined it. One who came back to a kept seat counts once.
    pub players: u64,
    /// What was played, if the settings ask for it. It holds no name, address or secret.
    pub recording: Option<Recording>,
}
