//! The client's socket: the probe, the handshake and encryption.

use std::{net::SocketAddr, time::Duration};

use renetcode::{ClientAuthentication, DisconnectReason, NetcodeClient, generate_random_bytes};

use crate::{
    Key, Pass, Reason, Socket, Token,
    socket::DATAGRAM_BYTES,
    wire::{OPEN_TOKEN_SECONDS, Probe, ProbeReply, VERSION, validate},
};

const PROBE_INTERVAL: Duration = Duration::from_millis(200);
/// One update reads at most this many datagrams, so that a flood cannot keep a frame from ending.
const MAX_DATAGRAMS_PER_UPDATE: usize = 4096;
/// Nothing acknowledges a disconnect packet, so it is sent this many times.
const DISCONNECT_REPEATS: usize = 4;

pub(crate) enum Credentials {
    Pass(Pass),
    Token(Token),
}

pub(crate) struct ClientTransport {
    pub socket: Box<dyn Socket>,
    server: SocketAddr,
    credentials: Credentials,
    probe: Probe,
    next_probe: Duration,
    /// `None` until the server has answered the probe.
    netcode: Option<Box<NetcodeClient>>,
    now: Duration,
    /// Bytes sent and received, with the headers of UDP and IP.
    pub sent: u64,
    pub received: u64,
}

impl ClientTransport {
    pub fn new(socket: Box<dyn Socket>, server: SocketAddr, credentials: Credentials) -> Self {
        let (probe, now) = (Probe(generate_random_bytes()), Duration::ZERO);
        Self { socket, server, credentials, probe, next_probe: now, netcode: None, now, sent: 0, received: 0 }
    }

    pub fn is_connected(&self) -> bool {
        self.netcode.as_ref().is_some_and(|netcode| netcode.is_connected())
    }

    /// The likeliest reason that the server is silent.
    pub fn timeout_reason(&self) -> Reason {
        match (&self.netcode, &self.credentials) {
            (None, _) => Reason::NoAnswer,
            (Some(netcode), Credentials::Token(_)) if netcode.is_connecting() => Reason::TokenRefused,
            _ => Reason::Lost,
        }
    }

    /// Carries the handshake on, and hands over each payload that has arrived.
    pub fn poll(
        &mut self,
        elapsed: Duration,
        mut deliver: impl FnMut(&[u8]) -> Result<(), Reason>,
    ) -> Result<(), Reason> {
        self.now += elapsed;
        self.socket.advance(elapsed);
        let (mut buffer, header_bytes) = ([0; DATAGRAM_BYTES], header_bytes(self.server));
        for _ in 0..MAX_DATAGRAMS_PER_UPDATE {
            let Some((length, from)) = self.socket.receive(&mut buffer) else { break };
            if (from.ip(), from.port()) != (self.server.ip(), self.server.port()) {
                continue;
            }
            self.received += length as u64 + header_bytes;
            let datagram = &mut buffer[..length];
            match &mut self.netcode {
                Some(netcode) if validate::datagram(datagram).is_some() => {
                    netcode.process_packet(datagram).map_or(Ok(()), &mut deliver)?;
                }
                Some(_) => {}
                None => {
                    let reply = ProbeReply::read(datagram).filter(|reply| reply.to == self.probe);
                    self.netcode = reply.map(|reply| self.start_handshake(reply)).transpose()?;
                }
            }
        }

        let Some(netcode) = &mut self.netcode else {
            if self.now >= self.next_probe {
                self.next_probe = self.now + PROBE_INTERVAL;
                transmit(&mut *self.socket, &mut self.sent, self.server, &self.probe.write());
            }
            return Ok(());
        };
        if let Some((datagram, _)) = netcode.update(self.now - netcode.current_time()) {
            transmit(&mut *self.socket, &mut self.sent, self.server, datagram);
        }
        match netcode.disconnect_reason() {
            None => Ok(()),
            Some(DisconnectReason::ConnectionDenied) => Err(Reason::ServerFull),
            Some(DisconnectReason::ConnectTokenExpired) => Err(Reason::TokenExpired),
            Some(_) => Err(Reason::Lost),
        }
    }

    fn start_handshake(&self, reply: ProbeReply) -> Result<Box<NetcodeClient>, Reason> {
        if reply.version != VERSION {
            let [server, client] = [reply.version, VERSION].map(|version| format!("version {version} of the protocol"));
            return Err(Reason::OtherBuild { server, client });
        }
        let token = match (&self.credentials, reply.needs_token) {
            (Credentials::Pass(_), true) => return Err(Reason::TokenNeeded),
            (Credentials::Token(_), false) => return Err(Reason::TokenRefused),
            (Credentials::Token(token), true) if token.inner.expire_timestamp <= reply.time => {
                return Err(Reason::TokenExpired);
            }
            // The server would ignore it, and that would take ten seconds to learn.
            (Credentials::Token(token), true) if token.inner.create_timestamp < reply.started => {
                return Err(Reason::TokenRefused);
            }
            (Credentials::Token(token), true) => token.clone(),
            (Credentials::Pass(pass), false) => {
                let [now, lifetime] = [reply.time, OPEN_TOKEN_SECONDS].map(Duration::from_secs);
                Token::sign(&Key::OPEN, self.server, pass, now, lifetime).map_err(Reason::malformed)?
            }
        };
        let authentication = ClientAuthentication::Secure { connect_token: *token.inner };
        NetcodeClient::new(self.now, authentication).map(Box::new).map_err(Reason::malformed)
    }

    pub fn send(&mut self, payload: &[u8]) {
        if let Some(Ok((_, datagram))) = self.netcode.as_mut().map(|netcode| netcode.generate_payload_packet(payload)) {
            transmit(&mut *self.socket, &mut self.sent, self.server, datagram);
        }
    }

    pub fn disconnect(&mut self) {
        if let Some(Ok((_, datagram))) = self.netcode.as_mut().map(|netcode| netcode.disconnect()) {
            for _ in 0..DISCONNECT_REPEATS {
                transmit(&mut *self.socket, &mut self.sent, self.server, datagram);
            }
        }
    }
}

fn header_bytes(server: SocketAddr) -> u64 {
    if server.is_ipv4() { 28 } else { 48 }
}

fn transmit(socket: &mut dyn Socket, sent: &mut u64, to: SocketAddr, datagram: &[u8]) {
    *sent += datagram.len() as u64 + header_bytes(to);
    socket.send(to, datagram);
}
