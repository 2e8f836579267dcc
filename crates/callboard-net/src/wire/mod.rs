//! The protocol, from the outside in: an unencrypted probe, netcode's encrypted datagrams, renet's channels inside
//! those, and our messages on the channels.

mod bulk;
mod channels;
mod message;
mod probe;
pub(crate) mod validate;

pub(crate) use bulk::{pack, unpack};
pub(crate) use channels::{Channel, ChannelError, Channels, MESSAGE_BYTES, rejection};
pub(crate) use message::{
    Build, ClientMessage, InputChange, Ping, Pong, ServerMessage, TickInput, TimedInput, decode, encode,
};
pub(crate) use probe::{Probe, ProbeReply};

/// Raise it with any change to what goes over the wire. Only the probe and its reply must go on
/// beginning as they do.
pub(crate) const VERSION: u16 = 2;
/// The same for every game and version, so that a mismatch gets an explanation instead of silence.
pub(crate) const PROTOCOL_ID: u64 = u64::from_be_bytes(*b"callbord");
/// A client of a server without tokens signs its own, to last this many seconds.
pub(crate) const OPEN_TOKEN_SECONDS: u64 = 30;
