//! The players who share one client, each in a local seat.

use callboard_core::{App, Inputs, Inspect, Pad, Player, World};

use super::{Notices, local_input::LocalInput};
use crate::{
    Reason,
    wire::{ClientMessage, TickInput},
};

pub(super) struct LocalPlayers {
    /// As many as the app declares.
    seats: Vec<LocalSeat>,
    pub autopilot: bool,
    /// The last tick that was sampled for.
    pub tick: u64,
    /// Messages that have not been handed to the connection yet.
    pub outbox: Vec<ClientMessage>,
    /// How many inputs were confirmed for a later tick than they were meant for.
    pub late: u64,
}

struct LocalSeat {
    input: LocalInput,
    state: SeatState,
    /// How many requests for this seat the server has yet to answer. Only the last answer counts.
    unanswered: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum SeatState {
    Free,
    /// It is asked for once the client has caught up.
    Wanted,
    Asked,
    /// The server has given it this player, who is not in the confirmed world yet.
    Granted(Player),
    Playing(Player),
}

impl LocalSeat {
    fn player(&self) -> Option<Player> {
        if let SeatState::Granted(player) | SeatState::Playing(player) = self.state { Some(player) } else { None }
    }

    fn playing(&self) -> Option<Player> {
        if let SeatState::Playing(player) = self.state { Some(player) } else { None }
    }

    fn free(&mut self) {
        (self.state, self.input) = (SeatState::Free, LocalInput::new(self.input.pad.app()));
    }
}

impl LocalPlayers {
    /// The first seat is asked for by connecting, and the welcome answers that.
    pub fn new(app: &App) -> Self {
        let seat = |number| {
            let state = if number == 0 { SeatState::Asked } else { SeatState::Free };
            LocalSeat { input: LocalInput::new(app), state, unanswered: u32::from(number == 0) }
        };
        Self { seats: (0..app.seats()).map(seat).collect(), autopilot: false, tick: 0, outbox: Vec::new(), late: 0 }
    }

    pub fn pad(&mut self, seat: usize) -> Option<&mut Pad> {
        self.seats.get_mut(seat).map(|seat| &mut seat.input.pad)
    }

    pub fn first_pad(&mut self) -> &mut Pad {
        let first = self.seats.iter().position(|seat| seat.state != SeatState::Free).unwrap_or(0);
        &mut self.seats[first].input.pad
    }

    pub fn player(&self, seat: usize) -> Option<Player> {
        self.seats.get(seat)?.player()
    }

    pub fn first_player(&self) -> Option<Player> {
        self.seats.iter().find_map(LocalSeat::player)
    }

    /// The players whose input is sampled and predicted.
    pub fn playing(&self) -> impl Iterator<Item = Player> {
        self.seats.iter().filter_map(LocalSeat::playing)
    }

    pub fn is_taken(&self, seat: usize) -> bool {
        self.seats.get(seat).is_some_and(|seat| seat.state != SeatState::Free)
    }

    pub fn add(&mut self, seat: usize) {
        if let Some(seat) = self.seats.get_mut(seat).filter(|seat| seat.state == SeatState::Free) {
            seat.state = SeatState::Wanted;
        }
    }

    pub fn remove(&mut self, number: usize) {
        let Some(seat) = self.seats.get_mut(number) else { return };
        if !matches!(seat.state, SeatState::Free | SeatState::Wanted) {
            self.outbox.push(ClientMessage::RemovePlayer(number as u8));
        }
        seat.free();
    }

    /// Takes the server's answer to a request for a seat.
    pub fn answer(&mut self, seat: u8, player: Option<Player>) -> Result<(), Reason> {
        let seat = self.seats.get_mut(usize::from(seat)).filter(|seat| seat.unanswered > 0);
        let seat = seat.ok_or_else(|| Reason::bad_server("a seat that was not asked for"))?;
        seat.unanswered -= 1;
        if seat.unanswered == 0 && seat.state == SeatState::Asked {
            seat.state = player.map_or(SeatState::Free, SeatState::Granted);
        }
        Ok(())
    }

    /// Asks for the wanted seats, and lets the players play who are in the confirmed world. Call it once the client has
    /// caught up.
    pub fn admit(&mut self, confirmed: &World) {
        for (number, seat) in (0..).zip(&mut self.seats) {
            match seat.state {
                SeatState::Wanted => {
                    self.outbox.push(ClientMessage::AddPlayer(number));
                    (seat.state, seat.unanswered) = (SeatState::Asked, seat.unanswered + 1);
                }
                SeatState::Granted(player) if confirmed.players().any(|other| other == player) => {
                    seat.state = SeatState::Playing(player);
                }
                _ => {}
            }
        }
    }

    /// The server has gone to another world, so no input that was meant for the old one counts.
    pub fn restart(&mut self) {
        self.tick = 0;
        for seat in &mut self.seats {
            seat.input.forget();
            seat.state = seat.playing().map_or(seat.state, SeatState::Granted);
        }
    }

    /// Samples each player's input for the next tick.
    pub fn sample(&mut self, world: &World, notices: &mut Notices) {
        self.tick += 1;
        for (number, seat) in (0..).zip(&mut self.seats) {
            if let Some(player) = seat.playing() {
                let new = seat.input.sample(world, player, self.tick, self.autopilot, notices);
                self.outbox.extend(new.cloned().map(|input| ClientMessage::Input(number, input)));
            }
        }
    }

    /// Empties the pads of a spectator.
    pub fn discard(&mut self, notices: &mut Notices) {
        for seat in &mut self.seats {
            seat.state = SeatState::Free;
            seat.input.discard(notices);
        }
    }

    /// Takes note of a confirmed tick's inputs. Returns whether the tick was just as predicted.
    pub fn confirm(&mut self, tick: u64, tick_inputs: &[(Player, TickInput)]) -> Result<bool, Reason> {
        let mut as_predicted = true;
        for (player, tick_input) in tick_inputs {
            match (self.seats.iter_mut().find(|seat| seat.player() == Some(*player)), tick_input) {
                (Some(seat), TickInput::Change(change)) => {
                    let confirmed = seat.input.confirm(change)?;
                    as_predicted &= confirmed.predicted_in == Some(tick);
                    self.late += u64::from(confirmed.meant_for < tick);
                }
                (Some(seat), TickInput::Leave) => {
                    seat.free();
                    as_predicted = false;
                }
                _ => as_predicted = false,
            }
        }
        Ok(as_predicted && self.seats.iter().all(|seat| seat.input.next_predicted().is_none_or(|next| next > tick)))
    }

    /// Forgets which inputs were predicted, when the prediction starts again from the confirmed world.
    pub fn reset_prediction(&mut self) {
        self.seats.iter_mut().for_each(|seat| seat.input.reset_prediction());
    }

    /// The inputs that the next predicted tick is expected to have.
    pub fn predicted_inputs(&mut self, app: &App, tick: u64) -> Inputs {
        let mut inputs = Inputs::new();
        // The server takes its players by seat, which decides the order of their commands.
        let mut playing: Vec<_> = self.seats.iter_mut().filter_map(|seat| Some((seat.playing()?, seat))).collect();
        playing.sort_by_key(|(player, _)| *player);
        for (player, seat) in playing {
            seat.input.predict(app, tick, player, &mut inputs);
        }
        inputs
    }
}
