use std::{
    fmt,
    net::SocketAddr,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use chacha20poly1305::{
    KeyInit, XChaCha20Poly1305,
    aead::{Aead, Payload},
};
use renetcode::{ConnectToken, NETCODE_USER_DATA_BYTES, generate_random_bytes};

use super::{Key, Pass, text};
use crate::{NetError, error::check_range, wire::PROTOCOL_ID};

/// Switches off netcode's timeout. Both ends time out by themselves, so that a client cannot choose how long a server
/// waits for it.
const NO_TIMEOUT: i32 = -1;
/// Where a token's user data has the time of its issue, in nanoseconds since 1970. No pass reaches this far.
const ISSUE_TIME_AT: usize = NETCODE_USER_DATA_BYTES - 8;

/// Lets one client into one server, once, with the keys of its connection. Hand it over by a private channel.
#[derive(Clone)]
pub struct Token {
    pub(crate) inner: Box<ConnectToken>,
    server: SocketAddr,
}

impl Token {
    /// A token for the server that clients reach at this address. It must be used within `lifetime`, which is from a
    /// second to 30 days; play may then go on for any time. A server takes no token that is older than itself.
    pub fn issue(key: &Key, server: SocketAddr, pass: Pass, lifetime: Duration) -> Result<Self, NetError> {
        check_range("a token's lifetime", lifetime, Duration::from_secs(1), Duration::from_secs(30 * 24 * 3600))?;
        if server.ip().is_unspecified() || server.port() == 0 {
            return Err(NetError::Invalid(format!("a token needs the address that clients reach, not {server}")));
        }
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self::sign(key, server, &pass.identified_by_name(), now, lifetime)
    }

    pub(crate) fn sign(
        key: &Key,
        server: SocketAddr,
        pass: &Pass,
        now: Duration,
        lifetime: Duration,
    ) -> Result<Self, NetError> {
        let (id, mut data) = (u64::from_le_bytes(generate_random_bytes()), pass.to_user_data()?);
        data[ISSUE_TIME_AT..].copy_from_slice(&(now.as_nanos() as u64).to_le_bytes());
        ConnectToken::generate(now, PROTOCOL_ID, lifetime.as_secs(), id, NO_TIMEOUT, vec![server], Some(&data), &key.0)
            .map(|inner| Self { inner: Box::new(inner), server })
            .map_err(|error| NetError::Invalid(error.to_string()))
    }

    /// The server that it is for.
    pub fn server(&self) -> SocketAddr {
        self.server
    }

    /// One line of about 1,600 characters.
    pub fn to_text(&self) -> String {
        let mut bytes = Vec::new();
        self.inner.write(&mut bytes).expect("a vector takes any bytes");
        text::write("token", &bytes)
    }

    /// Reads what [`to_text`](Self::to_text) wrote.
    pub fn from_text(text: &str) -> Result<Self, NetError> {
        let bytes = text::read("token", text)?;
        let mut rest = &bytes[..];
        let inner = ConnectToken::read(&mut rest).ok().filter(|token| {
            let valid = token.create_timestamp < token.expire_timestamp && token.timeout_seconds == NO_TIMEOUT;
            valid && token.protocol_id == PROTOCOL_ID && rest.is_empty()
        });
        let token = inner.and_then(|inner| Some(Self { server: inner.server_addresses[0]?, inner: Box::new(inner) }));
        token.ok_or_else(|| text::damaged("token"))
    }
}

/// When the token in a request to connect was issued, since 1970. It is `None` if the token is not from this key, or is
/// from callboard 0.1, which wrote no such time.
///
/// renetcode shows a token's user data only after it has answered under the token's keys, so this reads the request as
/// the netcode standard lays it out.
pub(crate) fn issue_time(key: &Key, request: &[u8]) -> Option<Duration> {
    let (version_protocol_and_expiry, rest) = request.get(1..)?.split_at_checked(13 + 8 + 8)?;
    let (nonce, encrypted) = rest.split_first_chunk::<24>()?;
    let payload = Payload { msg: encrypted, aad: version_protocol_and_expiry };
    let private = XChaCha20Poly1305::new(&key.0.into()).decrypt(nonce.into(), payload).ok()?;
    // The client's id, the timeout and the count of addresses, which is 1; then that address, its port, and two keys.
    let (&address_kind, rest) = private.get(8 + 4 + 4..)?.split_first()?;
    let user_data = rest.get(if address_kind == 1 { 4 } else { 16 } + 2 + 2 * 32..)?;
    let nanoseconds = u64::from_le_bytes(*user_data.get(ISSUE_TIME_AT..)?.first_chunk()?);
    (nanoseconds > 0).then(|| Duration::from_nanos(nanoseconds))
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Token").field("server", &self.server).finish_non_exhaustive()
    }
}
