//! What the two ends say. The order of variants and fields is the encoding.

use std::time::Duration;

use callboard_core::{App, Checksum, Controls, Player};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{NetError, Reason, error::check_range, reason::truncated};

/// From a client, on the stream. None of these names a player, since a connection can speak only for its own. They
/// name a local seat, which is a number below the app's count of seats.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum ClientMessage {
    Hello(Build),
    /// The client has caught up, so its players may join.
    Ready,
    Input(u8, TimedInput),
    /// The client's checksum differs, so it wants a snapshot.
    Resync,
    Leave,
    /// The server answers with [`ServerMessage::Seat`].
    AddPlayer(u8),
    RemovePlayer(u8),
    /// What follows is meant for the world after a [`ServerMessage::Restart`].
    Restarted,
}

/// From the server, on the stream.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum ServerMessage {
    /// The player in the client's first local seat, unless it is a spectator.
    Welcome(Option<Player>),
    /// The server's fingerprint differs, and follows on the bulk channel in this many bytes.
    OtherContent(u32),
    /// The world at this point of the stream follows on the bulk channel.
    Snapshot {
        tick: u64,
        bytes: u32,
    },
    /// Part of the next tick.
    TickInput(Player, TickInput),
    /// The next tick is complete, and this many more follow in which nothing new happens.
    Ticks(u8),
    /// The checksum of the world at this point of the stream.
    Check(Checksum),
    End(Reason),
    /// The player in a local seat from this point of the stream, or `None` if the room has no place for one.
    Seat(u8, Option<Player>),
    /// The room has loaded another world. A snapshot of it follows, as at joining.
    Restart,
    /// The server is dropping ticks, so the match runs slower than it should.
    Behind,
}

/// One thing that a player did in a tick, as the server decided it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum TickInput {
    Join,
    Leave,
    /// The server releases every button and axis of a player who is away.
    Release,
    Change(InputChange),
}

/// An input change, and the tick that it is meant for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TimedInput {
    pub tick: u64,
    pub change: InputChange,
}

/// New controls or a command from a player. Only changes are sent, so a tick without one repeats what is held, and
/// never a press.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum InputChange {
    /// The buttons, the axes without the zeros at their end, and the pointer.
    Controls(u64, Vec<i16>, Option<[i32; 2]>),
    Command(Vec<u8>),
}

impl InputChange {
    pub fn from_controls(controls: Controls) -> Self {
        let axes = controls.axes();
        let used = axes.iter().rposition(|&axis| axis != 0).map_or(0, |last| last + 1);
        Self::Controls(controls.buttons(), axes[..used].to_vec(), controls.pointer())
    }
}

/// What must be equal at both ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Build {
    pub code: String,
    pub content: Checksum,
}

impl Build {
    pub fn of(app: &App) -> Result<Self, NetError> {
        let id = app.build_id().map(|id| format!(", build {id}")).unwrap_or_default();
        let code = format!("{} (callboard {}{id})", app.name(), env!("CARGO_PKG_VERSION"));
        check_range("the length of a game's name and build id", code.len(), 0, 512)?;
        Ok(Self { code, content: app.fingerprint().checksum() })
    }

    pub fn mismatch(&self, client: &Self) -> Option<Reason> {
        (self.code != client.code)
            .then(|| Reason::OtherBuild { server: truncated(&self.code), client: truncated(&client.code) })
    }
}

/// The client's time in milliseconds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Ping(pub u64);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Pong {
    pub ping: Ping,
    /// Milliseconds between the ping's arrival and this answer.
    pub held: u32,
    /// The room's last tick, and how many 256ths of the way to the next it is.
    pub tick: u64,
    pub fraction: u8,
}

impl Ping {
    pub fn at(time: Duration) -> Self {
        Self(time.as_millis() as u64)
    }
}

pub(crate) fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("every message has a known length")
}

/// The messages that were written one after another. It stops after the first error.
pub(crate) fn decode<T: DeserializeOwned>(mut bytes: &[u8]) -> impl Iterator<Item = Result<T, &'static str>> {
    std::iter::from_fn(move || {
        let taken = (!bytes.is_empty()).then(|| postcard::take_from_bytes(bytes))?;
        bytes = taken.as_ref().map_or(&[], |(_, rest)| rest);
        Some(taken.map(|(message, _)| message).map_err(|_| "an unreadable message"))
    })
}
