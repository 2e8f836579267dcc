//! One client's encrypted connection. The network loop fills its inbox, and whichever thread runs its room reads that
//! and sends.

use std::{
    collections::VecDeque,
    io::Read,
    net::SocketAddr,
    ops::RangeInclusive,
    sync::{Arc, Mutex},
    time::Duration,
};

use renetcode::{NetcodeServer, ServerResult};

use crate::{
    lock,
    socket::{DATAGRAM_BYTES, Sender},
    wire::validate,
};

/// How many datagrams may wait in an inbox. It is more than a client may send at once, so that a flood is noticed.
const INBOX_DATAGRAMS: usize = 1024;
/// An empty inbox keeps no more memory than this.
const INBOX_BYTES_AT_REST: usize = 4096;

/// Holds the keys of a few connections. No game code runs while it is locked.
pub(super) type Shard = Arc<Mutex<NetcodeServer>>;

pub(crate) struct Connection {
    pub address: SocketAddr,
    pub(super) shard: Shard,
    /// Its number in the shard.
    pub(super) id: u64,
    /// The sequence numbers that its challenges had.
    challenges: RangeInclusive<u64>,
    sender: Option<Sender>,
    inbox: Mutex<Inbox>,
}

#[derive(Default)]
struct Inbox {
    /// When each datagram arrived, and how many of `bytes` are its own.
    datagrams: VecDeque<(Duration, usize)>,
    bytes: VecDeque<u8>,
}

/// What an authentic datagram held.
pub(crate) enum Received<'a> {
    Payload(&'a [u8]),
    Disconnected,
}

/// What has been sent over some connections.
#[derive(Default)]
pub(crate) struct Outgoing {
    /// The datagrams for which the socket gave no [`Sender`]. The network loop sends them.
    pub queued: Vec<(SocketAddr, Vec<u8>)>,
    pub datagrams: u64,
    pub bytes: u64,
}

impl Connection {
    pub(super) fn new(
        address: SocketAddr,
        shard: Shard,
        id: u64,
        challenges: RangeInclusive<u64>,
        sender: Option<Sender>,
    ) -> Self {
        Self { address, shard, id, challenges, sender, inbox: Mutex::default() }
    }

    /// Keeps a datagram that has arrived, unless the inbox is full.
    pub(super) fn post(&self, datagram: &[u8], now: Duration) {
        let mut inbox = lock(&self.inbox);
        if inbox.datagrams.len() < INBOX_DATAGRAMS {
            inbox.datagrams.push_back((now, datagram.len()));
            inbox.bytes.extend(datagram);
        }
    }

    /// Takes the next datagram that had arrived by `now`, and returns when it did and its length. Later ones are left, so
    /// that what a tick has does not depend on when a thread gets to it.
    pub fn take(&self, now: Duration, buffer: &mut [u8; DATAGRAM_BYTES]) -> Option<(Duration, usize)> {
        let mut inbox = lock(&self.inbox);
        let Some((arrived, length)) = inbox.datagrams.pop_front_if(|(arrived, _)| *arrived <= now) else {
            inbox.bytes.shrink_to(INBOX_BYTES_AT_REST);
            return None;
        };
        inbox.bytes.read_exact(&mut buffer[..length]).ok().map(|()| (arrived, length))
    }

    /// Decrypts a datagram. One that does not bear the connection's key is ignored, since anyone can forge a sender.
    pub fn decrypt<'a>(&self, datagram: &'a mut [u8]) -> Option<Received<'a>> {
        match lock(&self.shard).process_packet(self.address, datagram) {
            ServerResult::Payload { payload, .. } => Some(Received::Payload(payload)),
            ServerResult::ClientDisconnected { .. } => Some(Received::Disconnected),
            _ => None,
        }
    }

    /// Encrypts and sends a payload.
    pub fn send(&self, payload: &[u8], outgoing: &mut Outgoing) {
        let mut shard = lock(&self.shard);
        let datagram = loop {
            match shard.generate_payload_packet(self.id, payload) {
                Ok((_, datagram)) if self.has_fresh_nonce(datagram) => break datagram.to_vec(),
                Ok(_) => {}
                Err(_) => return,
            }
        };
        drop(shard);
        outgoing.datagrams += 1;
        outgoing.bytes += datagram.len() as u64;
        match &self.sender {
            Some(send) => send(&datagram),
            None => outgoing.queued.push((self.address, datagram)),
        }
    }

    /// renetcode 2.0 counts challenges and connections both from 0, under one key, and the count is the nonce. A nonce
    /// that is used twice gives away both texts and lets one be forged, so those numbers are passed over.
    pub(super) fn has_fresh_nonce(&self, datagram: &[u8]) -> bool {
        !self.challenges.contains(&validate::sequence(datagram))
    }
}
