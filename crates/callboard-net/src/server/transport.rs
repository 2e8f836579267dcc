//! The server's socket: probes, handshakes, and the way from a datagram to its connection.

#![expect(clippy::disallowed_types, reason = "each datagram is looked up by its sender, and the order is never used")]

use std::{
    collections::{BTreeMap, HashMap},
    net::SocketAddr,
    ops::RangeInclusive,
    sync::{Arc, Mutex},
    time::Duration,
};

use renetcode::{NetcodeServer, ServerAuthentication, ServerConfig, ServerResult};

use super::{
    ServerSettings,
    connection::{Connection, Outgoing, Shard},
    token_check::TokenCheck,
};
use crate::{
    Access, NetError, Pass, Socket, lock,
    wire::{
        PROTOCOL_ID, Probe,
        validate::{self, Datagram, Request},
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

pub(crate) struct ServerTransport {
    pub socket: Box<dyn Socket>,
    token_check: TokenCheck,
    addresses: Vec<SocketAddr>,
    shards: Vec<Option<Shard>>,
    handshakes: BTreeMap<SocketAddr, Handshake>,
    connections: HashMap<SocketAddr, Arc<Connection>>,
}

struct Handshake {
    shard: Shard,
    request: Request,
    /// The sequence numbers that its challenges had.
    challenges: RangeInclusive<u64>,
}

impl ServerTransport {
    pub fn new(socket: Box<dyn Socket>, settings: &ServerSettings) -> Self {
        let clients = settings.rooms * (settings.seats + settings.spectators);
        Self {
            addresses: settings.public_addresses.iter().copied().chain([socket.address()]).collect(),
            socket,
            token_check: TokenCheck::new(settings),
            shards: vec![None; clients.div_ceil(CLIENTS_PER_SHARD).min(MAX_SHARDS)],
            handshakes: BTreeMap::new(),
            connections: HashMap::new(),
        }
    }

    pub fn connections(&self) -> usize {
        self.connections.len()
    }

    pub fn advance(&mut self, elapsed: Duration) {
        self.socket.advance(elapsed);
        let before = self.token_check.now().as_secs();
        self.token_check.advance(elapsed);
        let now = self.token_check.now();
        if now.as_secs() != before {
            for shard in self.shards.iter().flatten() {
                set_time(&mut lock(shard), now);
            }
            self.handshakes.retain(|_, handshake| handshake.request.expires >= now.as_secs());
        }
    }

    /// Puts a datagram into its connection's inbox, or answers it if it is a probe or part of a handshake. Returns the
    /// connection whose handshake it completes.
    pub fn receive(
        &mut self,
        from: SocketAddr,
        datagram: &mut [u8],
        now: Duration,
    ) -> Option<(Arc<Connection>, Result<Pass, NetError>)> {
        if !self.token_check.access.allows(from) {
            return None;
        }
        if let Some(probe) = Probe::read(datagram) {
            self.socket.send(from, &self.token_check.answer(probe).write());
            return None;
        }
        match (validate::datagram(datagram)?, self.connections.get(&from)) {
            (Datagram::Encrypted, Some(connection)) => connection.post(datagram, now),
            (Datagram::Encrypted, None) => return self.connect(from, datagram),
            (Datagram::Request(request), None) => self.challenge(from, datagram, request),
            (Datagram::Request(_), Some(_)) => {}
        }
        None
    }

    fn challenge(&mut self, from: SocketAddr, datagram: &mut [u8], request: Request) {
        let too_many_handshakes = self.handshakes.len() >= MAX_HANDSHAKES && !self.handshakes.contains_key(&from);
        if too_many_handshakes || !self.token_check.admits(from, &request, datagram) {
            return;
        }
        let index = (request.token_mac % self.shards.len() as u128) as usize;
        let shard = self.shards[index].get_or_insert_with(|| new_shard(&self.token_check, &self.addresses));
        let mut netcode = lock(shard);
        // A connection's first datagram needs the number 0, so a shard's very first challenge is made again.
        while let ServerResult::PacketToSend { payload, .. } = netcode.process_packet(from, datagram) {
            let number = validate::sequence(payload);
            if number > 0 {
                let earlier = self.handshakes.get(&from).filter(|earlier| earlier.request == request);
                let challenges = earlier.map_or(number, |earlier| *earlier.challenges.start())..=number;
                self.handshakes.insert(from, Handshake { shard: shard.clone(), request, challenges });
                return self.socket.send(from, payload);
            }
        }
    }

    /// Takes the answer to a challenge. If the shard has filled up since, the handshake is left to time out.
    fn connect(&mut self, from: SocketAddr, datagram: &mut [u8]) -> Option<(Arc<Connection>, Result<Pass, NetError>)> {
        let shard = self.handshakes.get(&from)?.shard.clone();
        let mut netcode = lock(&shard);
        set_time(&mut netcode, self.token_check.now());
        let ServerResult::ClientConnected { client_id, user_data, payload, .. } =
            netcode.process_packet(from, datagram)
        else {
            return None;
        };
        self.socket.send(from, payload);
        let Handshake { shard, request, challenges } = self.handshakes.remove(&from)?;
        self.token_check.spend(&request);
        self.socket.set_connected(from, true);
        let connection = Arc::new(Connection::new(from, shard, client_id, challenges, self.socket.sender(from)));
        self.connections.insert(from, connection.clone());
        Some((connection, Pass::from_user_data(&*user_data)))
    }

    /// Sends the datagrams that other threads could not.
    pub fn send_queued(&mut self, outgoing: &mut Outgoing) {
        for (to, datagram) in outgoing.queued.drain(..) {
            self.socket.send(to, &datagram);
        }
    }

    /// Repeats the handshake's last datagram now and then, for a client that has not been heard from since.
    pub fn resend_handshake(&mut self, connection: &Connection) {
        let mut netcode = lock(&connection.shard);
        set_time(&mut netcode, self.token_check.now());
        if let ServerResult::PacketToSend { addr, payload } = netcode.update_client(connection.id)
            && connection.has_fresh_nonce(payload)
        {
            self.socket.send(addr, payload);
        }
    }

    pub fn disconnect(&mut self, connection: &Connection) {
        if let ServerResult::ClientDisconnected { addr, payload: Some(payload), .. } =
            lock(&connection.shard).disconnect(connection.id)
            && connection.has_fresh_nonce(payload)
        {
            self.socket.send(addr, payload);
        }
        self.socket.set_connected(connection.address, false);
        self.connections.remove(&connection.address);
    }
}

fn set_time(netcode: &mut NetcodeServer, now: Duration) {
    netcode.update(now - netcode.current_time());
}

fn new_shard(token_check: &TokenCheck, addresses: &[SocketAddr]) -> Shard {
    Arc::new(Mutex::new(NetcodeServer::new(ServerConfig {
        current_time: token_check.now(),
        max_clients: SHARD_CAPACITY,
        protocol_id: PROTOCOL_ID,
        public_addresses: addresses.to_vec(),
        authentication: match &token_check.access {
            Access::Tokens(key) => ServerAuthentication::Secure { private_key: key.0 },
            Access::Local | Access::Open => ServerAuthentication::Unsecure,
        },
    })))
}
