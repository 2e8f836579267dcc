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
            (Stage::Member(member), _) if peer.has_snapshot => member,
            _ => return Err(Reason::malformed("a message before its time")),
        };
        let Some(room) = self.rooms.get_mut(&member.room) else { return Ok(()) };
        match (message, member.player.and_then(|player| Some((player, room.seats.get_mut(&player)?)))) {
            (ClientMessage::Resync, _) => peer.ask_for_snapshot(),
            (ClientMessage::Ready, Some((_, seat))) => seat.ready(),
            (ClientMessage::Input(input), Some((player, seat))) => {
                input.change.apply(&self.app, player, &mut Inputs::new()).map_err(Reason::malformed)?;
                seat.accept(input, room.world.tick())
            }
            (ClientMessage::Ready | ClientMessage::Input(_), None) => Err(Reason::malformed("input from a spectator")),
            (ClientMessage::Hello(_) | ClientMessage::Leave, _) => Err(Reason::malformed("a second hello")),
        }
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
        let (player, returning) = room.assign_seat(pass, &self.settings)?;
        let earlier = room.members.iter().find(|&(_, seat)| returning && *seat == player).map(|(&earlier, _)| earlier);
        room.members.insert(address, player);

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
                    let vacated = member.player.filter(|_| reason != Reason::Replaced);
                    if let Some(seat) = vacated.and_then(|player| room.seats.get_mut(&player)) {
                        seat.vacate(&reason, self.now + self.settings.rejoin_time);
                    }
                }
                self.events.push(Event::Departed(member, reason));
            }
            Stage::Closing | Stage::Rejected(_) => {}
        }
    }
}
