//! Checks that come before the libraries' own. renetcode 2.0 and renet 2.0 index and subtract by lengths that they
//! take from a datagram, so some short or odd datagrams would make them panic.

const MAC_BYTES: usize = 16;
const REQUEST_BYTES: usize = 1078;
/// The offset of a request's expiry time, which follows the prefix, the version and the protocol's number.
const EXPIRY_AT: usize = 1 + 13 + 8;

/// What can be told of a netcode datagram without a key.
pub(crate) enum Datagram {
    Request(Request),
    Encrypted,
}

/// A request to connect.
#[derive(PartialEq, Eq)]
pub(crate) struct Request {
    /// The MAC of its token, which identifies the token.
    pub token_mac: u128,
    /// When the token expires, in seconds since 1970.
    pub expires: u64,
}

pub(crate) fn datagram(bytes: &[u8]) -> Option<Datagram> {
    let (kind, sequence_bytes) = bytes.first().map(|prefix| (prefix & 0xf, usize::from(prefix >> 4)))?;
    match (kind, sequence_bytes) {
        (0, 0) if bytes.len() == REQUEST_BYTES => Some(Datagram::Request(Request {
            token_mac: u128::from_le_bytes(*bytes.last_chunk()?),
            expires: u64::from_le_bytes(*bytes[EXPIRY_AT..].first_chunk()?),
        })),
        // No connection lives to need an eighth byte, and sequences near the top overflow.
        (1..=6, ..8) if bytes.len() > sequence_bytes + MAC_BYTES => Some(Datagram::Encrypted),
        _ => None,
    }
}

/// The sequence number of an encrypted datagram of our own.
pub(crate) fn sequence(datagram: &[u8]) -> u64 {
    let bytes = &datagram[1..=usize::from(datagram[0] >> 4)];
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Whether a renet packet is of a kind that we send. We never slice a message, and never send an empty one, which
/// would take memory that the channel's limit does not count.
pub(super) fn is_supported_packet(packet: &[u8]) -> bool {
    const RELIABLE: u8 = 0;
    const UNRELIABLE: u8 = 1;
    const ACK: u8 = 4;
    match packet.split_first() {
        Some((&ACK, _)) => true,
        Some((&kind @ (RELIABLE | UNRELIABLE), rest)) => check_messages_not_empty(rest, kind == RELIABLE).is_some(),
        _ => false,
    }
}

fn check_messages_not_empty(mut rest: &[u8], numbered: bool) -> Option<()> {
    let _sequence = varint(&mut rest)?;
    let _channel_and_count = rest.split_off(..3)?;
    while !rest.is_empty() {
        if numbered {
            varint(&mut rest)?;
        }
        let length = usize::try_from(varint(&mut rest)?).ok().filter(|&length| length > 0)?;
        rest.split_off(..length)?;
    }
    Some(())
}

/// Reads a variable-length integer. As in QUIC, the top two bits give the length.
fn varint(rest: &mut &[u8]) -> Option<u64> {
    let first = *rest.first()?;
    let bytes = rest.split_off(..1 << (first >> 6))?;
    Some(bytes[1..].iter().fold(u64::from(first & 0x3f), |number, &byte| number << 8 | u64::from(byte)))
}
