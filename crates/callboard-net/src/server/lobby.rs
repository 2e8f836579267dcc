//! The clients who are in no room: those who have yet to say hello, and those who are being told that they must go.

use std::{sync::Arc, time::Duration};

use callboard_core::App;
use renet::Bytes;

use super::{
    Event,
    connection::{Connection, Outgoing},
    peer::{Peer, Stage},
    transport::ServerTransport,
};
use crate::{
    NetError, Pass, Reason,
    wire::{Build, ClientMessage, pack},
};

pub(super) struct Lobby {
    peers: Vec<Peer>,
    build: Build,
    /// The app's fingerprint, compressed, to send to a client whose own differs.
    fingerprint: Bytes,
}

impl Lobby {
    pub fn new(app: &App) -> Result<Self, NetError> {
        let fingerprint =
            app.encode(app.fingerprint()).map_err(|error| error.to_string()).and_then(|bytes| pack(&bytes));
        Ok(Self { peers: Vec::new(), build: Build::of(app)?, fingerprint: fingerprint.map_err(NetError::Invalid)? })
    }

    pub fn add(&mut self, peer: Peer) {
        self.peers.push(peer);
    }

    /// Takes a client whose handshake is complete.
    pub fn greet(
        &mut self,
        connection: Arc<Connection>,
        pass: Result<Pass, NetError>,
        now: Duration,
        events: &mut Vec<Event>,
    ) {
        let stage = pass.map(Stage::AwaitingHello).unwrap_or_else(|error| {
            events.push(Event::Refused(connection.address, Reason::malformed(&error)));
            Stage::Rejected(Reason::malformed(error))
        });
        self.add(Peer::new(connection, stage, now));
    }

    /// Reads what its clients have sent, and gives up those who may now go to a room, with their passes.
    pub fn receive(&mut self, now: Duration, events: &mut Vec<Event>) -> Vec<(Peer, Pass)> {
        let mut admitted = Vec::new();
        for mut peer in std::mem::take(&mut self.peers) {
            match self.hear(&mut peer, now, events) {
                Ok(Some(pass)) => {
                    admitted.push((peer, pass));
                    continue;
                }
                Ok(None) => {}
                Err(reason) => events.extend(peer.reject(reason, now)),
            }
            self.peers.push(peer);
        }
        admitted
    }

    /// Reads up to a client's hello, and returns its pass if it runs the same game. What follows is for its room.
    fn hear(&self, peer: &mut Peer, now: Duration, events: &mut Vec<Event>) -> Result<Option<Pass>, Reason> {
        while let Some(message) = peer.next_message(now)? {
            let Stage::AwaitingHello(pass) = peer.stage() else { continue };
            let build = match message {
                ClientMessage::Hello(build) => build,
                ClientMessage::Leave => return Err(Reason::Left),
                _ => return Err(Reason::malformed("a message before its time")),
            };
            if let Some(reason) = self.build.mismatch(&build) {
                return Err(reason);
            }
            if self.build.content == build.content {
                return Ok(Some(pass.clone()));
            }
            // The client gets the server's fingerprint, so that it can say what differs.
            peer.send_fingerprint(self.fingerprint.clone());
            peer.enter(Stage::Closing, now);
            events.push(Event::Refused(peer.address(), Reason::OtherContent(Vec::new())));
        }
        Ok(None)
    }

    /// Sends to its clients, and forgets those whose connections have failed or finished.
    pub fn send(
        &mut self,
        now: Duration,
        timeout: Duration,
        transport: &mut ServerTransport,
        outgoing: &mut Outgoing,
        events: &mut Vec<Event>,
    ) {
        self.peers.retain_mut(|peer| {
            if let Some(reason) = peer.drop_reason(now, timeout) {
                events.extend(peer.reject(reason, now));
                transport.disconnect(&peer.connection);
                return false;
            }
            match peer.has_been_heard() {
                true => peer.flush(now, outgoing),
                false => transport.resend_handshake(&peer.connection),
            }
            true
        });
    }
}
