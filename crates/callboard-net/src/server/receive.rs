//! How the server handles each datagram and message from a client.

use std::net::SocketAddr;

use callboard_core::{Inputs, Inspect};

use super::{
    Event, Member, Server,
    peer::{Peer, Stage},
    room::Room,
    transport::TransportEvent,
};
use crate::{
    Pass, Reason,
    wire::{Build, ClientMessage, ServerMessage},
};

/// Far more than eight players can press for between two sends.
const MAX_SEAT_REQUESTS: usize = 64;

impl Server {
    pub(super) fn receive_datagram(&mut self, from: SocketAddr, datagram: &mut [u8]) {
        match self.transport.receive(from, datagram) {
            None => {}
            Some(TransportEvent::Connected(pass)) => {
                let stage = pass.map(Stage::AwaitingHello).unwrap_or_else(|error| {
                    self.events.push(Event::Refused(from, Reason::malformed(&error)));
                    Stage::Rejected(Reason::malformed(error))
                });
                self.peers.insert(from, Peer::new(stage, self.now));
            }
            Some(TransportEvent::Payload(payload)) => {
                let Some(peer) = self.peers.get_mut(&from) else { return };
                let messages = peer.receive(payload, self.now);
                if let Err(reason) = messages.and_then(|messages| {
                    messages.into_iter().try_for_each(|message| self.handle_message(from, message))
                }) {
                    self.reject(from, reason);
                }
            }
            Some(TransportEvent::Disconnected) => {
                self.reject(from, Reason::Lost);
                self.peers.remove(&from);
            }
        }
    }

    /// Acts on one message. An error is the reason to end the connection.
    fn handle_message(&mut self, from: SocketAddr, message: ClientMessage) -> Result<(), Reason> {
        let Some(peer) = self.peers.get_mut(&from) else { return Ok(()) };
        let member = match (peer.stage(), &message) {
            (Stage::Closing | Stage::Rejected(_), _) => return Ok(()),
            (_, ClientMessage::Leave) => return Err(Reason::Left),
            (Stage::AwaitingHello(pass), ClientMessage::Hello(build)) => {
                let pass = pass.clone();
                return self.admit(from, &pass, build);
            }
            (Stage::Member(member), _) if peer.has_snapshot || peer.restarts > 0 => member,
            (Stage::Member(member), ClientMessage::RemovePlayer(_)) => member,
            _ => return Err(Reason::malformed("a message before its time")),
        };
        let Some(room) = self.rooms.get_mut(&member.room) else { return Ok(()) };
        let Some(pass) = room.members.get(&from) else { return Ok(()) };
        match message {
            ClientMessage::Hello(_) | ClientMessage::Leave => return Err(Reason::malformed("a second hello")),
            ClientMessage::Restarted => {
                let left = peer.restarts.checked_sub(1);
                peer.restarts = left.ok_or_else(|| Reason::malformed("the end of a restart that did not happen"))?;
            }
            ClientMessage::Resync | ClientMessage::Ready | ClientMessage::Input(..)
                if peer.restarts > 0 || room.is_restarting => {}
            ClientMessage::Resync => peer.ask_for_snapshot()?,
            _ if pass.spectator => return Err(Reason::malformed("input from a spectator")),
            ClientMessage::AddPlayer(local) | ClientMessage::RemovePlayer(local) | ClientMessage::Input(local, _)
                if usize::from(local) >= self.app.seats() =>
            {
                return Err(Reason::malformed("a seat that the game does not have"));
            }
            ClientMessage::Ready if peer.is_ready => return Err(Reason::malformed("it said twice that it is ready")),
            ClientMessage::Ready => {
                peer.is_ready = true;
                room.seats_of(from).for_each(|(_, seat)| seat.ready());
            }
            ClientMessage::Input(local, input) => {
                let tick = room.world.tick();
                // The game may have taken the player out since this was sent.
                if let Some((player, seat)) = room.seats_of(from).find(|(_, seat)| seat.local == local) {
                    input.change.apply(&self.app, player, &mut Inputs::new()).map_err(Reason::malformed)?;
                    seat.accept(input, tick)?;
                }
            }
            ClientMessage::AddPlayer(local) => {
                let pass = pass.clone();
                if room.seats_of(from).any(|(_, seat)| seat.local == local) {
                    return Err(Reason::malformed("a request for a seat that it has"));
                }
                if peer.answers.len() == MAX_SEAT_REQUESTS {
                    return Err(Reason::excessive(MAX_SEAT_REQUESTS, "requests for seats at once"));
                }
                let player = room.assign_seat(from, &pass, local, &self.settings).ok().map(|(player, _)| player);
                room.seats_of(from).filter(|(_, seat)| seat.local == local).for_each(|(_, seat)| seat.ready());
                peer.answers.push(ServerMessage::Seat(local, player));
            }
            ClientMessage::RemovePlayer(local) => {
                for (_, seat) in room.seats_of(from).filter(|(_, seat)| seat.local == local) {
                    seat.vacate(&Reason::Left, self.now);
                }
            }
        }
        Ok(())
    }

    fn admit(&mut self, address: SocketAddr, pass: &Pass, build: &Build) -> Result<(), Reason> {
        if self.stopped {
            return Err(Reason::ServerStopped);
        }
        if let Some(reason) = self.build.mismatch(build) {
            return Err(reason);
        }
        if self.build.content != build.content {
            // The client gets the server's fingerprint, so that it can say what differs.
            if let Some(peer) = self.peers.get_mut(&address) {
                peer.send_fingerprint(self.fingerprint.clone());
                peer.enter(Stage::Closing, self.now);
            }
            self.events.push(Event::Refused(address, Reason::OtherContent(Vec::new())));
            return Ok(());
        }

        if !self.rooms.contains_key(&*pass.room) {
            if self.rooms.len() >= self.settings.rooms {
                return Err(Reason::ServerFull);
            }
            self.rooms_opened += 1;
            let room = Room::open(&self.app, &pass.room, &self.settings, self.rooms_opened)?;
            self.rooms.insert(room.name.clone(), room);
        }
        let room = self.rooms.get_mut(&*pass.room).ok_or(Reason::ServerFull)?;
        let (player, returning) = match pass.spectator {
            true if room.has_place_for_spectator(&self.settings) => (None, false),
            true => return Err(Reason::RoomFull),
            false => room.assign_seat(address, pass, 0, &self.settings).map(|(player, again)| (Some(player), again))?,
        };
        let is_same = |other: &Pass| !pass.spectator && !other.spectator && other.is_same_player(pass);
        let earlier = room.members.iter().find(|(_, other)| is_same(other)).map(|(&earlier, _)| earlier);
        room.members.insert(address, pass.clone());

        let member = Member { room: room.name.clone(), name: pass.name.clone(), player, address };
        if let Some(earlier) = earlier {
            self.reject(earlier, Reason::Replaced);
        }
        self.events.push(if returning { Event::Returned(member.clone()) } else { Event::Entered(member.clone()) });
        if let Some(peer) = self.peers.get_mut(&address) {
            peer.send(&ServerMessage::Welcome(player));
            peer.enter(Stage::Member(member), self.now);
        }
        Ok(())
    }

    /// Takes a client out of its room, and has it told why. Nobody else is touched.
    pub(super) fn reject(&mut self, address: SocketAddr, reason: Reason) {
        let Some(peer) = self.peers.get_mut(&address) else { return };
        match peer.enter(Stage::Rejected(reason.clone()), self.now) {
            Stage::AwaitingHello(_) => self.events.push(Event::Refused(address, reason)),
            Stage::Member(member) => {
                if let Some(room) = self.rooms.get_mut(&member.room) {
                    room.members.remove(&address);
                    for (_, seat) in room.seats_of(address) {
                        seat.vacate(&reason, self.now + self.settings.rejoin_time);
                    }
                }
                self.events.push(Event::Departed(member, reason));
            }
            Stage::Closing | Stage::Rejected(_) => {}
        }
    }
}
