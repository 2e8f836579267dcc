use std::fmt;

use callboard_core::tools::printable;
use serde::{Deserialize, Serialize};

/// Why a connection ended, or never began. It prints as a sentence that is safe to show, whoever sent it.
// The order of the variants is part of the protocol.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reason {
    /// The match ran its length, or the game raised [`Quit`](callboard_core::Quit).
    Finished,
    /// The server was shut down.
    ServerStopped,
    /// The client chose to leave, or everybody left the room.
    Left,
    /// The same player joined again over another connection.
    Replaced,
    /// The other end fell silent, or disconnected without giving a reason.
    Lost,
    /// Nothing answered at the server's address.
    NoAnswer,
    /// The server takes only clients with a token.
    TokenNeeded,
    /// The server did not accept the token.
    TokenRefused,
    /// The token is too old.
    TokenExpired,
    /// The server runs another game, another build of it, or another version of the protocol.
    #[non_exhaustive]
    OtherBuild {
        /// What the server runs.
        server: String,
        /// What the client runs.
        client: String,
    },
    /// The types, prefabs, levels or other content differ, in these ways.
    OtherContent(Vec<String>),
    /// The room has no free seat, or no place for another spectator.
    RoomFull,
    /// The server takes no more clients or rooms.
    ServerFull,
    /// Somebody else plays under this name.
    NameTaken,
    /// The client sent what the protocol does not allow.
    Malformed(String),
    /// The client went past one of the [`limits`](crate::limits).
    Excessive(String),
    /// The client does not keep up with the match.
    TooSlow,
    /// The room's world could not go on.
    RoomFailed(String),
    /// The server sent what the protocol does not allow.
    BadServer(String),
    /// The game took the client's last player out, with [`RemovePlayer`](callboard_core::RemovePlayer).
    Removed,
    /// The server is about to stop, and opens no new room.
    Draining,
    /// The server fell so far behind that the connection did not last.
    ServerBehind,
}

impl Reason {
    /// Whether play ended as it should, and not through a failure or a refusal.
    pub fn is_orderly(&self) -> bool {
        matches!(self, Self::Finished | Self::ServerStopped | Self::Left | Self::Removed)
    }

    /// A lasting name for its kind, such as `room-full`, by which a game can choose words of its own.
    pub fn id(&self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::ServerStopped => "server-stopped",
            Self::Left => "left",
            Self::Replaced => "replaced",
            Self::Lost => "lost",
            Self::NoAnswer => "no-answer",
            Self::TokenNeeded => "token-needed",
            Self::TokenRefused => "token-refused",
            Self::TokenExpired => "token-expired",
            Self::OtherBuild { .. } => "other-build",
            Self::OtherContent(_) => "other-content",
            Self::RoomFull => "room-full",
            Self::ServerFull => "server-full",
            Self::NameTaken => "name-taken",
            Self::Malformed(_) | Self::Excessive(_) | Self::BadServer(_) => "protocol",
            Self::TooSlow => "too-slow",
            Self::RoomFailed(_) => "room-failed",
            Self::Removed => "removed",
            Self::Draining => "draining",
            Self::ServerBehind => "server-behind",
        }
    }

    pub(crate) fn malformed(what: impl fmt::Display) -> Self {
        Self::Malformed(truncated(what))
    }

    pub(crate) fn bad_server(what: impl fmt::Display) -> Self {
        Self::BadServer(truncated(what))
    }

    pub(crate) fn excessive(limit: impl fmt::Display, what: &str) -> Self {
        Self::Excessive(format!("more than {limit} {what}"))
    }
}

/// Cuts a text short enough that a reason with two such texts fits one datagram.
pub(crate) fn truncated(text: impl fmt::Display) -> String {
    let mut text = text.to_string();
    text.truncate(text.floor_char_boundary(300));
    text
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = match self {
            Self::Finished => "the match is over",
            Self::ServerStopped => "the server has stopped",
            Self::Left => "left the room",
            Self::Removed => "the game has taken the player out",
            Self::Replaced => "the same player has joined from elsewhere",
            Self::Lost => "the connection was lost",
            Self::NoAnswer => "no server answered",
            Self::TokenNeeded => "the server lets in only those who have a token",
            Self::TokenRefused => {
                "the token was not accepted: it has been used, is older than the server, or is for another key or address"
            }
            Self::TokenExpired => "the token has expired",
            Self::OtherBuild { server, client } => &format!("the server runs {server}, but the client runs {client}"),
            Self::OtherContent(ways) if ways.is_empty() => "the server has other content",
            Self::OtherContent(ways) => &format!("the server has other content: {}", ways.join(", ")),
            Self::RoomFull => "the room is full",
            Self::ServerFull => "the server is full",
            Self::Draining => "the server is about to stop, and opens no new room",
            Self::ServerBehind => "the server could not keep up with the match",
            Self::NameTaken => "somebody else plays under that name",
            Self::Malformed(what) => &format!("the client sent something malformed: {what}"),
            Self::Excessive(what) => &format!("the client sent {what}"),
            Self::TooSlow => "the client cannot keep up with the match",
            Self::RoomFailed(what) => &format!("the room failed: {what}"),
            Self::BadServer(what) => &format!("the server sent something malformed: {what}"),
        };
        f.write_str(&printable(text))
    }
}

impl std::error::Error for Reason {}
