//! What a room does with a client who arrives, and with each message of one who is in it.

use std::time::Duration;

use callboard_core::{Inputs, Inspect};

use super::{
    Event, Member, ServerSettings,
    peer::{Peer, Stage},
    room::Room,
};
use crate::{
    Pass, Reason,
    wire::{ClientMessage, ServerMessage},
};

/// Far more than eight players can press for between two sends.
const MAX_SEAT_REQUESTS: usize = 64;

impl Room {
    /// Lets a client in beside the others. If one of them is the same player, that one must go.
    pub fn admit(
        &mut self,
        peer: &mut Peer,
        pass: Pass,
        others: &mut [Peer],
        now: Duration,
        settings: &ServerSettings,
        events: &mut Vec<Event>,
    ) -> Result<(), Reason> {
        let address = peer.address();
        let (player, returning) = match pass.spectator {
            true if self.has_place_for_spectator(settings) => (None, false),
            true => return Err(Reason::RoomFull),
            false => self.assign_seat(address, &pass, 0, settings).map(|(player, again)| (Some(player), again))?,
        };
        let is_same = |other: &Pass| !pass.spectator && !other.spectator && other.is_same_player(&pass);
        if let Some(earlier) = others.iter_mut().find(|other| self.members.get(&other.address()).is_some_and(is_same)) {
            events.extend(self.dismiss(earlier, Reason::Replaced, now, settings));
        }
        let member = Member { room: self.name.clone(), name: pass.name.clone(), player, address };
        self.members.insert(address, pass);
        events.push(if returning { Event::Returned(member.clone()) } else { Event::Entered(member.clone()) });
        peer.send(&ServerMessage::Welcome(player));
        peer.enter(Stage::Member(member), now);
        Ok(())
    }

    /// Takes a client out, and has it told why. Nobody else is touched.
    pub fn dismiss(
        &mut self,
        peer: &mut Peer,
        reason: Reason,
        now: Duration,
        settings: &ServerSettings,
    ) -> Option<Event> {
        self.members.remove(&peer.address());
        for (_, seat) in self.seats_of(peer.address()) {
            seat.vacate(&reason, now + settings.rejoin_time);
        }
        peer.reject(if peer.is_leaving { Reason::Left } else { reason }, now)
    }

    /// Acts on one message. An error is the reason to end the connection.
    pub fn handle_message(
        &mut self,
        peer: &mut Peer,
        message: ClientMessage,
        now: Duration,
        settings: &ServerSettings,
    ) -> Result<(), Reason> {
        let (from, app) = (peer.address(), self.world.app());
        let Some(pass) = self.members.get(&from) else { return Ok(()) };
        let is_early = !peer.has_snapshot && peer.restarts == 0 && !matches!(message, ClientMessage::RemovePlayer(_));
        match message {
            _ if peer.is_leaving => {}
            ClientMessage::Leave if !peer.is_ready => return Err(Reason::Left),
            ClientMessage::Leave => {
                peer.is_leaving = true;
                for (_, seat) in self.seats_of(from) {
                    seat.vacate(&Reason::Left, now);
                }
            }
            _ if is_early => return Err(Reason::malformed("a message before its time")),
            ClientMessage::Hello(_) => return Err(Reason::malformed("a second hello")),
            ClientMessage::Restarted => {
                let left = peer.restarts.checked_sub(1);
                peer.restarts = left.ok_or_else(|| Reason::malformed("the end of a restart that did not happen"))?;
            }
            ClientMessage::Resync | ClientMessage::Ready | ClientMessage::Input(..) if peer.restarts > 0 => {}
            ClientMessage::Resync => {
                peer.ask_for_snapshot()?;
                self.desyncs += 1;
            }
            _ if pass.spectator => return Err(Reason::malformed("input from a spectator")),
            ClientMessage::AddPlayer(local) | ClientMessage::RemovePlayer(local) | ClientMessage::Input(local, _)
                if usize::from(local) >= app.seats() =>
            {
                return Err(Reason::malformed("a seat that the game does not have"));
            }
            ClientMessage::Ready if peer.is_ready => return Err(Reason::malformed("it said twice that it is ready")),
            ClientMessage::Ready => {
                peer.is_ready = true;
                for (_, seat) in self.seats_of(from) {
                    seat.ready();
                }
            }
            ClientMessage::Input(local, input) => {
                // The game may have taken the player out since this was sent.
                let mut seats = self.seats.iter_mut();
                if let Some((&player, seat)) = seats.find(|(_, it)| it.connection == Some(from) && it.local == local) {
                    input.change.apply(app, player, &mut Inputs::new()).map_err(Reason::malformed)?;
                    seat.accept(input, self.world.tick())?;
                }
            }
            ClientMessage::AddPlayer(local) => {
                let pass = pass.clone();
                if self.seats_of(from).any(|(_, seat)| seat.local == local) {
                    return Err(Reason::malformed("a request for a seat that it has"));
                }
                if peer.answers.len() == MAX_SEAT_REQUESTS {
                    return Err(Reason::excessive(MAX_SEAT_REQUESTS, "requests for seats at once"));
                }
                let player = self.assign_seat(from, &pass, local, settings).ok().map(|(player, _)| player);
                if let Some(seat) = player.and_then(|player| self.seats.get_mut(&player)) {
                    seat.ready();
                }
                peer.answers.push(ServerMessage::Seat(local, player));
            }
            ClientMessage::RemovePlayer(local) => {
                for (_, seat) in self.seats_of(from).filter(|(_, seat)| seat.local == local) {
                    seat.vacate(&Reason::Left, now);
                }
            }
        }
        Ok(())
    }
}
