//! The server's socket: knocks, handshakes and encryption.

use std::{
    collections::BTreeMap,
    net::SocketAddr,
    ops::RangeInclusive,
    time::{Duration, UNIX_EPOCH},
};

use renetcode::{NetcodeServer, ServerAuthentication, ServerConfig, ServerResult};

use super::ServerSettings;
use crate::{
    Access, NetError, Pass, Socket,
    wire::{
        Answer, Knock, OPEN_TOKEN_SECONDS, PROTOCOL_ID, VERSION,
        screen::{self, Datagram},
    },
};

/// A netcode server searches all its clients for each datagram, so they are spread over many small ones. A token's
/// seal picks the shard, so that one token always meets the same.
const CLIENTS_PER_SHARD: usize = 32;
/// Far enough above the mean that chance never fills a shard.
const SHARD_CAPACITY: usize = 96;
const MOST_SHARDS: usize = 256;
/// Handshakes that are under way.
const MOST_CALLERS: usize = 4096;

pub(crate) enum Arrival<'a> {
    Connected(Result<Pass, NetError>),
    Payload(&'a [u8]),
    HungUp,
}

pub(crate) struct Gate {
    pub socket: Box<dyn Socket>,
    access: Access,
    addresses: Vec<SocketAddr>,
    /// Since 1970.
    now: Duration,
    shards: Vec<Option<Box<NetcodeServer>>>,
    callers: BTreeMap<SocketAddr, Line>,
    lines: BTreeMap<SocketAddr, Line>,
    /// The seals of tokens that have been used, until they expire. A second use would repeat the first one's keys.
    spent: BTreeMap<u128, u64>,
}

/// A connection, or the start of one.
struct Line {
    shard: usize,
    /// Its number in the shard, once it is connected.
    id: u64,
    /// Of its token.
    seal: u128,
    expires: u64,
    /// The sequence numbers that its challenges had.
    challenges: RangeInclusive<u64>,
}

impl Line {
    /// renetcode 2.0 counts challenges and connections both from 0, under one key, and the count is the nonce. A nonce
    /// that is used twice gives away both texts and lets one be forged, so those numbers are passed over.
    fn may_carry(&self, datagram: &[u8]) -> bool {
        !self.challenges.contains(&screen::sequence(datagram))
    }
}

impl Gate {
    pub fn new(socket: Box<dyn Socket>, settings: &ServerSettings) -> Self {
        let clients = settings.rooms * (settings.seats + settings.spectators);
        Self {
            addresses: settings.public_addresses.iter().copied().chain([socket.address()]).collect(),
            socket,
            access: settings.access.clone(),
            now: settings.start_time.duration_since(UNIX_EPOCH).unwrap_or_default(),
            shards: (0..clients.div_ceil(CLIENTS_PER_SHARD).min(MOST_SHARDS)).map(|_| None).collect(),
            callers: BTreeMap::new(),
            lines: BTreeMap::new(),
            spent: BTreeMap::new(),
        }
    }

    pub fn advance(&mut self, elapsed: Duration) {
        self.socket.advance(elapsed);
        let before = self.now.as_secs();
        self.now += elapsed;
        let now = self.now.as_secs();
        if now != before {
            self.shards.iter_mut().flatten().for_each(|shard| shard.update(self.now - shard.current_time()));
            self.callers.retain(|_, caller| caller.expires >= now);
            self.spent.retain(|_, expires| *expires >= now);
        }
    }

    /// Whatever is not from a connected client, or does not bear its key, is ignored: anyone can forge a sender.
    pub fn open<'a>(&mut self, from: SocketAddr, datagram: &'a mut [u8]) -> Option<Arrival<'a>> {
        if !self.access.reaches(from) {
            return None;
        }
        let needs_token = matches!(self.access, Access::Tokens(_));
        if let Some(to) = Knock::read(datagram) {
            self.socket.send(from, &Answer { to, version: VERSION, needs_token, time: self.now.as_secs() }.write());
            return None;
        }
        let shard = match screen::datagram(datagram)? {
            Datagram::Request { seal, expires } => {
                self.challenge(from, datagram, seal, expires);
                return None;
            }
            Datagram::Encrypted => self.lines.get(&from).or_else(|| self.callers.get(&from))?.shard,
        };
        match self.shards[shard].as_mut()?.process_packet(from, datagram) {
            // The only answer here is that the shard has filled up during the handshake, which is left to time out.
            ServerResult::None | ServerResult::PacketToSend { .. } => None,
            ServerResult::Payload { payload, .. } => Some(Arrival::Payload(payload)),
            ServerResult::ClientConnected { client_id, user_data, payload, .. } => {
                self.socket.send(from, payload);
                let line = Line { id: client_id, ..self.callers.remove(&from)? };
                self.spent.extend(needs_token.then_some((line.seal, line.expires)));
                self.lines.insert(from, line);
                Some(Arrival::Connected(Pass::from_user_data(&*user_data)))
            }
            ServerResult::ClientDisconnected { .. } => self.lines.remove(&from).map(|_| Arrival::HungUp),
        }
    }

    fn challenge(&mut self, from: SocketAddr, request: &mut [u8], seal: u128, expires: u64) {
        let self_signed = !matches!(self.access, Access::Tokens(_));
        let lasting = self_signed && expires > self.now.as_secs() + 2 * OPEN_TOKEN_SECONDS;
        let crowded = self.callers.len() >= MOST_CALLERS && !self.callers.contains_key(&from);
        if lasting || crowded || self.lines.contains_key(&from) || self.spent.contains_key(&seal) {
            return;
        }
        let shard = (seal % self.shards.len() as u128) as usize;
        let netcode = self.shards[shard].get_or_insert_with(|| new_shard(&self.access, &self.addresses, self.now));
        // A connection's first datagram needs the number 0, so a shard's very first challenge is made again.
        while let ServerResult::PacketToSend { payload, .. } = netcode.process_packet(from, request) {
            let number = screen::sequence(payload);
            if number > 0 {
                let earlier = self.callers.get(&from).filter(|caller| caller.seal == seal);
                let challenges = earlier.map_or(number, |caller| *caller.challenges.start())..=number;
                self.callers.insert(from, Line { shard, id: 0, seal, expires, challenges });
                return self.socket.send(from, payload);
            }
        }
    }

    pub fn send(&mut self, to: SocketAddr, payload: &[u8]) {
        let Some(line) = self.lines.get(&to) else { return };
        let Some(netcode) = &mut self.shards[line.shard] else { return };
        while let Ok((to, datagram)) = netcode.generate_payload_packet(line.id, payload) {
            if line.may_carry(datagram) {
                return self.socket.send(to, datagram);
            }
        }
    }

    /// Repeats the handshake's last datagram now and then, for a client that has not been heard from since.
    pub fn remind(&mut self, to: SocketAddr) {
        if let Some(line) = self.lines.get(&to)
            && let Some(netcode) = &mut self.shards[line.shard]
        {
            netcode.update(self.now - netcode.current_time());
            if let ServerResult::PacketToSend { addr, payload } = netcode.update_client(line.id)
                && line.may_carry(payload)
            {
                self.socket.send(addr, payload);
            }
        }
    }

    pub fn hang_up(&mut self, on: SocketAddr) {
        if let Some(line) = self.lines.remove(&on)
            && let Some(netcode) = &mut self.shards[line.shard]
            && let ServerResult::ClientDisconnected { addr, payload: Some(payload), .. } = netcode.disconnect(line.id)
            && line.may_carry(payload)
        {
            self.socket.send(addr, payload);
        }
    }
}

fn new_shard(access: &Access, addresses: &[SocketAddr], now: Duration) -> Box<NetcodeServer> {
    Box::new(NetcodeServer::new(ServerConfig {
        current_time: now,
        max_clients: SHARD_CAPACITY,
        protocol_id: PROTOCOL_ID,
        public_addresses: addresses.to_vec(),
        authentication: match access {
            Access::Tokens(key) => ServerAuthentication::Secure { private_key: key.0 },
            Access::Local | Access::Open => ServerAuthentication::Unsecure,
        },
    }))
}
