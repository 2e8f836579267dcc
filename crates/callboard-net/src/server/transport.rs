//! The server's socket: probes, handshakes and encryption.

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
        OPEN_TOKEN_SECONDS, PROTOCOL_ID, Probe, ProbeReply, VERSION,
        validate::{self, Datagram},
    },
};

/// A netcode server searches all its clients for each datagram, so they are spread over many small ones. A token's MAC
/// picks the shard, so that one token always goes to the same shard.
const CLIENTS_PER_SHARD: usize = 32;
/// A shard's capacity is far enough above the mean that chance never fills a shard.
const SHARD_CAPACITY: usize = 96;
const MAX_SHARDS: usize = 256;
/// The most handshakes that may be under way.
const MAX_HANDSHAKES: usize = 4096;

pub(crate) enum TransportEvent<'a> {
    Connected(Result<Pass, NetError>),
    Payload(&'a [u8]),
    Disconnected,
}

pub(crate) struct ServerTransport {
    pub socket: Box<dyn Socket>,
    access: Access,
    addresses: Vec<SocketAddr>,
    /// The time since 1970.
    now: Duration,
    shards: Vec<Option<Box<NetcodeServer>>>,
    handshakes: BTreeMap<SocketAddr, Connection>,
    connections: BTreeMap<SocketAddr, Connection>,
    /// The MACs of tokens that have been used, until they expire. A second use would repeat the first one's keys.
    used_tokens: BTreeMap<u128, u64>,
}

/// A connection, or the start of one.
struct Connection {
    shard: usize,
    /// Its number in the shard, once it is connected.
    id: u64,
    /// The MAC of its token, which identifies the token.
    token_mac: u128,
    expires: u64,
    /// The sequence numbers that its challenges had.
    challenges: RangeInclusive<u64>,
}

impl Connection {
    /// renetcode 2.0 counts challenges and connections both from 0, under one key, and the count is the nonce. A nonce
    /// that is used twice gives away both texts and lets one be forged, so those numbers are passed over.
    fn has_fresh_nonce(&self, datagram: &[u8]) -> bool {
        !self.challenges.contains(&validate::sequence(datagram))
    }
}

impl ServerTransport {
    pub fn new(socket: Box<dyn Socket>, settings: &ServerSettings) -> Self {
        let clients = settings.rooms * (settings.seats + settings.spectators);
        Self {
            addresses: settings.public_addresses.iter().copied().chain([socket.address()]).collect(),
            socket,
            access: settings.access.clone(),
            now: settings.start_time.duration_since(UNIX_EPOCH).unwrap_or_default(),
            shards: (0..clients.div_ceil(CLIENTS_PER_SHARD).min(MAX_SHARDS)).map(|_| None).collect(),
            handshakes: BTreeMap::new(),
            connections: BTreeMap::new(),
            used_tokens: BTreeMap::new(),
        }
    }

    pub fn advance(&mut self, elapsed: Duration) {
        self.socket.advance(elapsed);
        let before = self.now.as_secs();
        self.now += elapsed;
        let now = self.now.as_secs();
        if now != before {
            for shard in self.shards.iter_mut().flatten() {
                shard.update(self.now - shard.current_time());
            }
            self.handshakes.retain(|_, handshake| handshake.expires >= now);
            self.used_tokens.retain(|_, expires| *expires >= now);
        }
    }

    /// Decrypts a datagram, or answers it if it is a probe or part of a handshake. Whatever else is not from a
    /// connected client, or does not bear its key, is ignored: anyone can forge a sender.
    pub fn receive<'a>(&mut self, from: SocketAddr, datagram: &'a mut [u8]) -> Option<TransportEvent<'a>> {
        if !self.access.allows(from) {
            return None;
        }
        let needs_token = matches!(self.access, Access::Tokens(_));
        if let Some(to) = Probe::read(datagram) {
            self.socket.send(from, &ProbeReply { to, version: VERSION, needs_token, time: self.now.as_secs() }.write());
            return None;
        }
        let shard = match validate::datagram(datagram)? {
            Datagram::Request { token_mac, expires } => {
                self.challenge(from, datagram, token_mac, expires);
                return None;
            }
            Datagram::Encrypted => self.connections.get(&from).or_else(|| self.handshakes.get(&from))?.shard,
        };
        match self.shards[shard].as_mut()?.process_packet(from, datagram) {
            // The only answer here is that the shard has filled up during the handshake, which is left to time out.
            ServerResult::None | ServerResult::PacketToSend { .. } => None,
            ServerResult::Payload { payload, .. } => Some(TransportEvent::Payload(payload)),
            ServerResult::ClientConnected { client_id, user_data, payload, .. } => {
                self.socket.send(from, payload);
                let connection = Connection { id: client_id, ..self.handshakes.remove(&from)? };
                if needs_token {
                    self.used_tokens.insert(connection.token_mac, connection.expires);
                }
                self.connections.insert(from, connection);
                self.socket.set_connected(from, true);
                Some(TransportEvent::Connected(Pass::from_user_data(&*user_data)))
            }
            ServerResult::ClientDisconnected { .. } => {
                self.socket.set_connected(from, false);
                self.connections.remove(&from).map(|_| TransportEvent::Disconnected)
            }
        }
    }

    fn challenge(&mut self, from: SocketAddr, request: &mut [u8], token_mac: u128, expires: u64) {
        let self_signed = !matches!(self.access, Access::Tokens(_));
        let lives_too_long = self_signed && expires > self.now.as_secs() + 2 * OPEN_TOKEN_SECONDS;
        let too_many_handshakes = self.handshakes.len() >= MAX_HANDSHAKES && !self.handshakes.contains_key(&from);
        if lives_too_long
            || too_many_handshakes
            || self.connections.contains_key(&from)
            || self.used_tokens.contains_key(&token_mac)
        {
            return;
        }
        let shard = (token_mac % self.shards.len() as u128) as usize;
        let netcode = self.shards[shard].get_or_insert_with(|| new_shard(&self.access, &self.addresses, self.now));
        // A connection's first datagram needs the number 0, so a shard's very first challenge is made again.
        while let ServerResult::PacketToSend { payload, .. } = netcode.process_packet(from, request) {
            let number = validate::sequence(payload);
            if number > 0 {
                let earlier = self.handshakes.get(&from).filter(|handshake| handshake.token_mac == token_mac);
                let challenges = earlier.map_or(number, |handshake| *handshake.challenges.start())..=number;
                self.handshakes.insert(from, Connection { shard, id: 0, token_mac, expires, challenges });
                return self.socket.send(from, payload);
            }
        }
    }

    pub fn send(&mut self, to: SocketAddr, payload: &[u8]) {
        let Some(connection) = self.connections.get(&to) else { return };
        let Some(netcode) = &mut self.shards[connection.shard] else { return };
        while let Ok((to, datagram)) = netcode.generate_payload_packet(connection.id, payload) {
            if connection.has_fresh_nonce(datagram) {
                return self.socket.send(to, datagram);
            }
        }
    }

    /// Repeats the handshake's last datagram now and then, for a client that has not been heard from since.
    pub fn resend_handshake(&mut self, to: SocketAddr) {
        if let Some(connection) = self.connections.get(&to)
            && let Some(netcode) = &mut self.shards[connection.shard]
        {
            netcode.update(self.now - netcode.current_time());
            if let ServerResult::PacketToSend { addr, payload } = netcode.update_client(connection.id)
                && connection.has_fresh_nonce(payload)
            {
                self.socket.send(addr, payload);
            }
        }
    }

    pub fn disconnect(&mut self, address: SocketAddr) {
        self.socket.set_connected(address, false);
        if let Some(connection) = self.connections.remove(&address)
            && let Some(netcode) = &mut self.shards[connection.shard]
            && let ServerResult::ClientDisconnected { addr, payload: Some(payload), .. } =
                netcode.disconnect(connection.id)
            && connection.has_fresh_nonce(payload)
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
