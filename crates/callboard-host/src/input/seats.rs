//! Which device belongs to which of this machine's players.

use callboard_core::Player;

use super::{GamepadId, Layout};

/// What one player plays with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// A part of the keyboard. Part 0 has the mouse.
    Keyboard(u8),
    /// A gamepad.
    Gamepad(GamepadId),
}

impl Device {
    /// The bindings that it uses.
    pub fn layout(self) -> Layout {
        match self {
            Self::Keyboard(part) => Layout::Keyboard(part),
            Self::Gamepad(_) => Layout::Gamepad,
        }
    }
}

/// A place for one player at this machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seat {
    pub(crate) is_taken: bool,
    pub(crate) player: Option<Player>,
    pub(crate) device: Option<Device>,
    pub(crate) is_unplugged: bool,
}

impl Seat {
    /// Whether somebody sits here.
    pub fn is_taken(&self) -> bool {
        self.is_taken
    }

    /// Who they are in the world. Online that is not the seat's own number, and is unknown until the server answers.
    pub fn player(&self) -> Option<Player> {
        self.player
    }

    /// The device that took the seat. The first player has none until they press something, nor in a game of one seat.
    pub fn device(&self) -> Option<Device> {
        self.device
    }

    /// Whether its gamepad is gone. The seat waits for that one, or for another device to join.
    pub fn is_unplugged(&self) -> bool {
        self.is_unplugged
    }
}

/// All the seats that the game declares.
#[derive(Clone, Debug, Default)]
pub(crate) struct Seats(pub Vec<Seat>);

impl Seats {
    pub fn first(&self) -> Option<usize> {
        self.0.iter().position(|seat| seat.is_taken)
    }

    pub fn taken(&self) -> usize {
        self.0.iter().filter(|seat| seat.is_taken).count()
    }

    pub fn owned_by(&self, device: Device) -> Option<usize> {
        self.0.iter().position(|seat| seat.device == Some(device))
    }

    /// The seat that a device works for. One with no seat of its own works for the first player while they are alone.
    /// The main part of the keyboard always does, so that its keys for pausing and menus are never dead.
    pub fn worked_by(&self, device: Device) -> Option<usize> {
        self.owned_by(device).or_else(|| self.first().filter(|_| self.taken() == 1 || device == Device::Keyboard(0)))
    }

    /// Gives the first player the first device that is used. A further part of the keyboard is kept for joining.
    pub fn claim_first(&mut self, device: Device) -> bool {
        let may_claim = self.0.len() > 1 && !matches!(device, Device::Keyboard(1..));
        let seat = self.first().filter(|&first| may_claim && self.0[first].device.is_none());
        seat.map(|seat| self.0[seat].device = Some(device)).is_some()
    }

    /// Seats a device in the place of a gamepad that is gone, or else in the first free seat.
    pub fn join(&mut self, device: Device) -> Option<usize> {
        let first = self.first()?;
        let is_waiting = |(number, seat): &(usize, &Seat)| {
            seat.is_taken && (seat.is_unplugged || seat.device.is_none() && *number != first)
        };
        let waiting = self.0.iter().enumerate().find(is_waiting).map(|(number, _)| number);
        let number = waiting.or_else(|| self.0.iter().position(|seat| !seat.is_taken))?;
        self.0[number] = Seat { is_taken: true, device: Some(device), is_unplugged: false, ..self.0[number] };
        Some(number)
    }
}
