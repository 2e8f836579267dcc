//! Who is let in, and as whom.

mod text;
mod token;

use std::{fmt, net::SocketAddr};

use callboard_core::tools::printable;
use renetcode::{NETCODE_KEY_BYTES, NETCODE_USER_DATA_BYTES, generate_random_bytes};
use serde::{Deserialize, Serialize};
pub use token::Token;
pub(crate) use token::issue_time;

use crate::{NetError, limits::NAME_BYTES};

/// Whom a server lets in.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Access {
    /// Anyone on this machine. The server must listen on a loopback address.
    #[default]
    Local,
    /// Anyone who can reach it. Whoever can watch the traffic can also read and forge it.
    Open,
    /// Those with a [`Token`] from this key, over encrypted connections.
    Tokens(Key),
}

impl Access {
    /// Refuses to have a local server listen anywhere but on loopback.
    pub fn check(&self, listen: SocketAddr) -> Result<(), NetError> {
        if self.allows(listen) { Ok(()) } else { Err(NetError::NotLoopback(listen)) }
    }

    pub(crate) fn allows(&self, address: SocketAddr) -> bool {
        !matches!(self, Self::Local) || address.ip().to_canonical().is_loopback()
    }
}

/// What a server shares with whoever issues its tokens. Players never get it, and it is never printed.
#[derive(Clone)]
pub struct Key(pub(crate) [u8; NETCODE_KEY_BYTES]);

impl Key {
    /// The key that servers without tokens use. It is public knowledge.
    pub(crate) const OPEN: Self = Self([0; NETCODE_KEY_BYTES]);

    /// A new key, from the operating system's random numbers.
    pub fn generate() -> Self {
        Self(generate_random_bytes())
    }

    /// One line, to keep in a file that others cannot read.
    pub fn to_text(&self) -> String {
        text::write("key", &self.0)
    }

    /// Reads what [`to_text`](Self::to_text) wrote.
    pub fn from_text(text: &str) -> Result<Self, NetError> {
        text::read_array("key", text).map(Self)
    }
}

/// How a server without tokens knows a returning player from somebody who has copied their name. It is never printed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Secret([u8; 16]);

impl Secret {
    /// A new secret, from the operating system's random numbers.
    pub fn generate() -> Self {
        Self(generate_random_bytes())
    }

    /// One line, to keep in a file that others cannot read.
    pub fn to_text(&self) -> String {
        text::write("secret", &self.0)
    }

    /// Reads what [`to_text`](Self::to_text) wrote.
    pub fn from_text(text: &str) -> Result<Self, NetError> {
        text::read_array("secret", text).map(Self)
    }

    /// Compares all the bytes at once, so that the time taken does not tell how many bytes were right.
    fn matches(&self, other: &Self) -> bool {
        u128::from_le_bytes(self.0) ^ u128::from_le_bytes(other.0) == 0
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// Which room a client enters, and as whom. Whoever comes back with an equal pass is the same player.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pass {
    pub(crate) room: String,
    pub(crate) name: String,
    pub(crate) spectator: bool,
    secret: Secret,
}

impl Pass {
    /// A new, nameless player for this room. A room's name is letters and digits of any script, `-` and `_`.
    pub fn new(room: impl Into<String>) -> Self {
        Self { room: room.into(), name: String::new(), spectator: false, secret: Secret::generate() }
    }

    /// Under this name, which nobody else in the room may have. In a [`Token`], the name alone says who a player is.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// With a secret that was kept from an earlier run, to be the same player again.
    #[must_use]
    pub fn secret(self, secret: Secret) -> Self {
        Self { secret, ..self }
    }

    /// To watch, and take no seat.
    #[must_use]
    pub fn spectator(self, spectator: bool) -> Self {
        Self { spectator, ..self }
    }

    /// Refuses names that a server would refuse.
    pub fn check(&self) -> Result<(), NetError> {
        let Self { room, name, .. } = self;
        let fits_a_file_name = room.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
        let problem = if room.len().max(name.len()) > NAME_BYTES {
            format!("the name of a room or a player has at most {NAME_BYTES} bytes")
        } else if room.is_empty() || !fits_a_file_name {
            format!("a room's name is letters, digits, `-` and `_`, not `{}`", printable(room))
        } else if name.chars().any(char::is_control) {
            format!("the name `{}` has a control character", printable(name))
        } else {
            return Ok(());
        };
        Err(NetError::Invalid(problem))
    }

    pub(crate) fn is_same_player(&self, other: &Self) -> bool {
        self.name == other.name && self.secret.matches(&other.secret)
    }

    /// Clears the secret of a named pass. A token's issuer has checked the name, so two tokens for it are one player.
    fn identified_by_name(self) -> Self {
        if self.name.is_empty() { self } else { self.secret(Secret([0; 16])) }
    }

    fn to_user_data(&self) -> Result<[u8; NETCODE_USER_DATA_BYTES], NetError> {
        self.check()?;
        let mut data = [0; NETCODE_USER_DATA_BYTES];
        postcard::to_slice(self, &mut data).map_err(|error| NetError::Invalid(error.to_string()))?;
        Ok(data)
    }

    pub(crate) fn from_user_data(data: &[u8]) -> Result<Self, NetError> {
        let pass: Self = postcard::from_bytes(data).map_err(|_| NetError::Invalid("an unreadable pass".into()))?;
        pass.check().map(|()| pass)
    }
}
