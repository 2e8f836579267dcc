//! One connection's channels, and how their packets share datagrams.

use std::time::Duration;

use renet::{Bytes, ChannelConfig, ConnectionConfig, RenetClient, SendType};

use super::{decode, encode, validate};
use crate::Reason;

/// No message is longer, so renet never slices one.
pub(crate) const MESSAGE_BYTES: usize = 1100;
/// With netcode's and IPv6's headers this fits 1,280 bytes, which every path carries. A full packet of renet's can
/// be a few bytes longer, and then travels alone.
const BUNDLE_BYTES: usize = 1200;
/// Where one of renet's packets has its kind, this marks a [`rejection`].
const REJECTION: u8 = 0xff;

/// Unacknowledged bytes on the stream.
const STREAM_WINDOW: usize = 128 << 10;
/// Unacknowledged bytes of a snapshot. So a transfer slows down to what the path carries.
const BULK_WINDOW: usize = 64 << 10;
/// What a client keeps while it waits for a lost message.
const CLIENT_MEMORY: usize = 16 << 20;

#[derive(Clone, Copy)]
pub(crate) enum Channel {
    /// Pings and pongs, which are worthless when late.
    Clock,
    /// Reliable and ordered. A message is repeated without waiting to learn of its loss, until it is acknowledged.
    Stream,
    /// Reliable and ordered, from the server only, with what room the stream leaves.
    Bulk,
}

pub(crate) enum ChannelError {
    Broken(String),
    Rejected(Reason),
}

/// A datagram that tells a client why it was dropped. It bypasses the channels, which may be broken.
pub(crate) fn rejection(reason: &Reason) -> Vec<u8> {
    let mut bundle = Vec::new();
    append(&mut bundle, &[&[REJECTION], &encode(reason)[..]].concat());
    bundle
}

fn append(bundle: &mut Vec<u8>, packet: &[u8]) {
    bundle.extend((packet.len() as u16).to_le_bytes());
    bundle.extend(packet);
}

pub(crate) struct Channels {
    renet: RenetClient,
    /// Whether anything has been sent on the bulk channel, which a client does not have.
    sends_bulk: bool,
    /// The bytes that were unacknowledged when that was last asked, and the reliable bytes that have been queued since.
    in_flight: usize,
    queued: usize,
}

impl Channels {
    /// A client repeats its inputs in every datagram.
    pub fn for_client() -> Self {
        let stream = reliable(Channel::Stream, STREAM_WINDOW, 0);
        let incoming = [Channel::Stream, Channel::Bulk].map(|channel| reliable(channel, CLIENT_MEMORY, 0));
        Self::new(2400, &[stream], &incoming)
    }

    /// A server has everybody's inputs to send, so it repeats them less often.
    pub fn for_server() -> Self {
        let outgoing = [reliable(Channel::Stream, STREAM_WINDOW, 45), reliable(Channel::Bulk, BULK_WINDOW, 400)];
        Self::new(24 << 10, &outgoing, &[reliable(Channel::Stream, 32 << 10, 0)])
    }

    fn new(bytes_per_flush: u64, outgoing: &[ChannelConfig], incoming: &[ChannelConfig]) -> Self {
        let clock = [ChannelConfig {
            channel_id: Channel::Clock as u8,
            max_memory_usage_bytes: 4096,
            send_type: SendType::Unreliable,
        }];
        // The two ends of a connection are alike, so renet's client serves as both.
        let mut renet = RenetClient::new(ConnectionConfig {
            available_bytes_per_tick: bytes_per_flush,
            client_channels_config: [&clock, outgoing].concat(),
            server_channels_config: [&clock, incoming].concat(),
        });
        renet.set_connected();
        Self { renet, sends_bulk: false, in_flight: 0, queued: 0 }
    }

    /// Queues a message. Returns whether the channel had room for it.
    pub fn send(&mut self, channel: Channel, message: impl Into<Bytes>) -> bool {
        let message = message.into();
        let fits = self.renet.can_send_message(channel as u8, message.len());
        if fits {
            self.queued += if matches!(channel, Channel::Clock) { 0 } else { message.len() };
            self.sends_bulk |= matches!(channel, Channel::Bulk);
            self.renet.send_message(channel as u8, message);
        }
        fits
    }

    pub fn next(&mut self, channel: Channel) -> Option<Bytes> {
        self.renet.receive_message(channel as u8)
    }

    /// Bytes of reliable messages that the other end is not known to have.
    pub fn unacknowledged(&self) -> usize {
        let used = |channel: Channel, window| window - self.renet.channel_available_memory(channel as u8);
        used(Channel::Stream, STREAM_WINDOW) + if self.sends_bulk { used(Channel::Bulk, BULK_WINDOW) } else { 0 }
    }

    /// Whether the other end has acknowledged anything since the last call, or had nothing to acknowledge then.
    pub fn has_made_progress(&mut self) -> bool {
        let (unacknowledged, queued) = (self.unacknowledged(), std::mem::take(&mut self.queued));
        let before = std::mem::replace(&mut self.in_flight, unacknowledged);
        before == 0 || unacknowledged < before + queued
    }

    /// The share of recent packets that were not acknowledged.
    pub fn loss(&self) -> f64 {
        self.renet.packet_loss()
    }

    pub fn advance(&mut self, elapsed: Duration) {
        self.renet.update(elapsed);
    }

    pub fn receive(&mut self, mut bundle: &[u8]) -> Result<(), ChannelError> {
        let broken = |what: &str| ChannelError::Broken(what.into());
        while !bundle.is_empty() {
            let parts =
                bundle.split_first_chunk().and_then(|(&n, rest)| rest.split_at_checked(u16::from_le_bytes(n).into()));
            let (packet, rest) = parts.ok_or_else(|| broken("a datagram that is cut short"))?;
            if let [REJECTION, reason @ ..] = packet {
                let reason = decode(reason).next().and_then(Result::ok);
                return Err(reason.map_or_else(|| broken("an unreadable farewell"), ChannelError::Rejected));
            }
            if !validate::is_supported_packet(packet) {
                return Err(broken("a packet of an unknown form"));
            }
            self.renet.process_packet(packet);
            bundle = rest;
        }
        self.renet.disconnect_reason().map_or(Ok(()), |reason| Err(ChannelError::Broken(reason.to_string())))
    }

    /// Sends the waiting packets, several to a datagram. renet would give each channel and the acknowledgements a
    /// datagram of their own, whose headers would be most of the traffic.
    pub fn flush(&mut self, mut send: impl FnMut(&[u8])) {
        let packets = self.renet.get_packets_to_send();
        let mut bundle = Vec::with_capacity(BUNDLE_BYTES.min(packets.iter().map(|packet| packet.len() + 2).sum()));
        for packet in packets {
            if !bundle.is_empty() && bundle.len() + 2 + packet.len() > BUNDLE_BYTES {
                send(&bundle);
                bundle.clear();
            }
            append(&mut bundle, &packet);
        }
        if !bundle.is_empty() {
            send(&bundle);
        }
    }
}

fn reliable(channel: Channel, memory: usize, resend_millis: u64) -> ChannelConfig {
    let send_type = SendType::ReliableOrdered { resend_time: Duration::from_millis(resend_millis) };
    ChannelConfig { channel_id: channel as u8, max_memory_usage_bytes: memory, send_type }
}
