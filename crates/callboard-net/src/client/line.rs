//! The client's socket: the knock, the handshake and encryption.

use std::{net::SocketAddr, time::Duration};

use renetcode::{ClientAuthentication, DisconnectReason, NetcodeClient, generate_random_bytes};

use crate::{
    Key, Pass, Reason, Socket, Token,
    socket::DATAGRAM_BYTES,
    wire::{Answer, Knock, OPEN_TOKEN_SECONDS, VERSION, screen},
};

const KNOCK_GAP: Duration = Duration::from_millis(200);
/// A flood of datagrams cannot keep a frame from ending.
const MOST_DATAGRAMS: usize = 4096;
/// Nothing acknowledges a hang-up, so it is sent this many times.
const HANG_UPS: usize = 4;

pub(crate) enum Credentials {
    Pass(Pass),
    Token(Token),
}

pub(crate) struct Line {
    pub socket: Box<dyn Socket>,
    server: SocketAddr,
    credentials: Credentials,
    knock: Knock,
    next_knock: Duration,
    /// There once the server has answered.
    netcode: Option<Box<NetcodeClient>>,
    now: Duration,
    /// Bytes, with the headers of UDP and IP.
    pub sent: u64,
    pub received: u64,
}

impl Line {
    pub fn new(socket: Box<dyn Socket>, server: SocketAddr, credentials: Credentials) -> Self {
        let (knock, now) = (Knock(generate_random_bytes()), Duration::ZERO);
        Self { socket, server, credentials, knock, next_knock: now, netcode: None, now, sent: 0, received: 0 }
    }

    pub fn is_connected(&self) -> bool {
        self.netcode.as_ref().is_some_and(|netcode| netcode.is_connected())
    }

    /// The likeliest reason that the server is silent.
    pub fn silence(&self) -> Reason {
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
        let (mut buffer, headers) = ([0; DATAGRAM_BYTES], headers(self.server));
        for _ in 0..MOST_DATAGRAMS {
            let Some((length, from)) = self.socket.receive(&mut buffer) else { break };
            if (from.ip(), from.port()) != (self.server.ip(), self.server.port()) {
                continue;
            }
            self.received += length as u64 + headers;
            let datagram = &mut buffer[..length];
            match &mut self.netcode {
                Some(netcode) if screen::datagram(datagram).is_some() => {
                    netcode.process_packet(datagram).map_or(Ok(()), &mut deliver)?;
                }
                Some(_) => {}
                None => {
                    let answer = Answer::read(datagram).filter(|answer| answer.to == self.knock);
                    self.netcode = answer.map(|answer| self.dial(answer)).transpose()?;
                }
            }
        }

        let Some(netcode) = &mut self.netcode else {
            if self.now >= self.next_knock {
                self.next_knock = self.now + KNOCK_GAP;
                transmit(&mut *self.socket, &mut self.sent, self.server, &self.knock.write());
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

    fn dial(&self, answer: Answer) -> Result<Box<NetcodeClient>, Reason> {
        if answer.version != VERSION {
            let [server, client] =
                [answer.version, VERSION].map(|version| format!("version {version} of the protocol"));
            return Err(Reason::OtherBuild { server, client });
        }
        let token = match (&self.credentials, answer.needs_token) {
            (Credentials::Pass(_), true) => return Err(Reason::TokenNeeded),
            (Credentials::Token(_), false) => return Err(Reason::TokenRefused),
            (Credentials::Token(token), true) if token.inner.expire_timestamp <= answer.time => {
                return Err(Reason::TokenExpired);
            }
            (Credentials::Token(token), true) => token.clone(),
            (Credentials::Pass(pass), false) => {
                let [now, lifetime] = [answer.time, OPEN_TOKEN_SECONDS].map(Duration::from_secs);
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

    pub fn hang_up(&mut self) {
        if let Some(Ok((_, datagram))) = self.netcode.as_mut().map(|netcode| netcode.disconnect()) {
            (0..HANG_UPS).for_each(|_| transmit(&mut *self.socket, &mut self.sent, self.server, datagram));
        }
    }
}

fn headers(server: SocketAddr) -> u64 {
    if server.is_ipv4() { 28 } else { 48 }
}

fn transmit(socket: &mut dyn Socket, sent: &mut u64, to: SocketAddr, datagram: &[u8]) {
    *sent += datagram.len() as u64 + headers(to);
    socket.send(to, datagram);
}
