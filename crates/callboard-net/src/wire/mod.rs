//! The protocol, from the outside in: a knock in the clear, netcode's encrypted datagrams, renet's channels inside
//! those, and our messages on the channels.

mod channels;
mod knock;
mod message;
mod parcel;
pub(crate) mod screen;

pub(crate) use channels::{Channel, MESSAGE_BYTES, Wire, WireError, farewell};
pub(crate) use knock::{Answer, Knock};
pub(crate) use message::{Act, Build, Deed, Down, Happening, Ping, Pong, Up, decode, encode};
pub(crate) use parcel::{pack, unpack};

/// Raise it with any change to what goes over the wire. Only the knock and its answer must stay as they are.
pub(crate) const VERSION: u16 = 1;
/// The same for every game and version, so that a mismatch gets an explanation instead of silence.
pub(crate) const PROTOCOL_ID: u64 = u64::from_be_bytes(*b"callbord");
/// A client of a server without tokens signs its own, to last this many seconds.
pub(crate) const OPEN_TOKEN_SECONDS: u64 = 30;
