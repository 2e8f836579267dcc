//! What the server does about each thing that a client can say.

use std::net::SocketAddr;

use callboard_core::{Inputs, Inspect};

use super::{
    Event, Member, Server,
    gate::Arrival,
    peer::{Peer, Stage},
    room::Room,
};
use crate::{
    Pass, Reason,
    wire::{Build, Down, Up},
};

impl Server {
    pub(super) fn hear(&mut self, from: SocketAddr, datagram: &mut [u8]) {
        match self.gate.open(from, datagram) {
            None => {}
            Some(Arrival::Connected(pass)) => {
                let stage = pass.map(Stage::Greeting).unwrap_or_else(|error| {
                    self.events.push(Event::Refused(from, Reason::malformed(&error)));
                    Stage::Dismissed(Reason::malformed(error))
                });
                self.peers.insert(from, Peer::new(stage, self.now));
            }
            Some(Arrival::Payload(payload)) => {
                let Some(peer) = self.peers.get_mut(&from) else { return };
                let messages = peer.receive(payload, self.now);
                if let Err(reason) = messages.and_then(|ups| ups.into_iter().try_for_each(|up| self.obey(from, up))) {
                    self.dismiss(from, reason);
                }
            }
            Some(Arrival::HungUp) => {
                self.dismiss(from, Reason::Lost);
                self.peers.remove(&from);
            }
        }
    }

    /// An error is the reason to end the connection.
    fn obey(&mut self, from: SocketAddr, up: Up) -> Result<(), Reason> {
        let Some(peer) = self.peers.get_mut(&from) else { return Ok(()) };
        let member = match (peer.stage(), &up) {
            (Stage::Closing | Stage::Dismissed(_), _) => return Ok(()),
            (_, Up::Leave) => return Err(Reason::Left),
            (Stage::Greeting(pass), Up::Hello(build)) => {
                let pass = pass.clone();
                return self.admit(from, &pass, build);
            }
            (Stage::Member(member), _) if peer.follows => member,
            _ => return Err(Reason::malformed("a message before its time")),
        };
        let Some(room) = self.rooms.get_mut(&member.room) else { return Ok(()) };
        match (up, member.player.and_then(|player| Some((player, room.seats.get_mut(&player)?)))) {
            (Up::Resync, _) => peer.ask_for_snapshot(),
            (Up::Ready, Some((_, seat))) => seat.ready(),
            (Up::Act(act), Some((player, seat))) => {
                act.deed.apply(&self.app, player, &mut Inputs::new()).map_err(Reason::malformed)?;
                seat.accept(act, room.world.tick())
            }
            (Up::Ready | Up::Act(_), None) => Err(Reason::malformed("input from a spectator")),
            (Up::Hello(_) | Up::Leave, _) => Err(Reason::malformed("a second hello")),
        }
    }

    fn admit(&mut self, address: SocketAddr, pass: &Pass, build: &Build) -> Result<(), Reason> {
        self.stopped.then_some(Reason::ServerStopped).or_else(|| self.build.mismatch(build)).map_or(Ok(()), Err)?;
        if self.build.content != build.content {
            // The client can then say what differs.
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
        let (player, returning) = room.place(pass, &self.settings)?;
        let earlier = room.members.iter().find(|&(_, seat)| returning && *seat == player).map(|(&earlier, _)| earlier);
        room.members.insert(address, player);

        let member = Member { room: room.name.clone(), name: pass.name.clone(), player, address };
        earlier.into_iter().for_each(|earlier| self.dismiss(earlier, Reason::Replaced));
        self.events.push(if returning { Event::Returned(member.clone()) } else { Event::Entered(member.clone()) });
        if let Some(peer) = self.peers.get_mut(&address) {
            peer.tell(&Down::Welcome(player));
            peer.enter(Stage::Member(member), self.now);
        }
        Ok(())
    }

    /// Takes a client out of its room, and has it told why. Nobody else is touched.
    pub(super) fn dismiss(&mut self, address: SocketAddr, reason: Reason) {
        let Some(peer) = self.peers.get_mut(&address) else { return };
        match peer.enter(Stage::Dismissed(reason.clone()), self.now) {
            Stage::Greeting(_) => self.events.push(Event::Refused(address, reason)),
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
            Stage::Closing | Stage::Dismissed(_) => {}
        }
    }
}
