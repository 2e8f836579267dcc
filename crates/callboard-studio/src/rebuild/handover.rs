//! What a watched game leaves for the program that takes its place: a line of RON, and then the bytes of its world.

use callboard_core::{App, Error, Result, Source, Value, World};
use callboard_host::{Device, GamepadId, Host, HostAccess, playable};
use serde::{Deserialize, Serialize};

use super::sources::Version;

/// The moment that a game has got to, with its window and its players' seats.
#[derive(Debug, Serialize, Deserialize)]
pub struct Handover {
    /// The sources that the new program was built from.
    pub(super) version: Version,
    pub(super) window: Placement,
    /// The number and the device of each seat that is taken.
    seats: Vec<(usize, Option<SeatDevice>)>,
    /// Empty if the game is to start afresh.
    #[serde(skip)]
    world: Vec<u8>,
}

/// Where a window is. The system may not tell, as Wayland does not.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Placement {
    pub position: Option<[f32; 2]>,
    pub size: Option<[f32; 2]>,
    pub is_maximized: bool,
    pub is_focused: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum SeatDevice {
    Keyboard(u8),
    Gamepad(u64),
}

impl Handover {
    pub(super) fn write(host: &mut Host, version: Version, window: Placement, is_afresh: bool) -> Result<Vec<u8>> {
        let device = |device| match device {
            Device::Keyboard(part) => Some(SeatDevice::Keyboard(part)),
            Device::Gamepad(GamepadId(number)) => Some(SeatDevice::Gamepad(number)),
            _ => None,
        };
        let seats = host.devices().seats().iter().enumerate().filter(|(_, seat)| seat.is_taken());
        let seats = seats.map(|(number, seat)| (number, seat.device().and_then(device))).collect();
        let mut bytes = format!("{}\n", Value::of(&Self { version, window, seats, world: Vec::new() })?).into_bytes();
        if let Some(world) = host.world().filter(|_| !is_afresh) {
            bytes.extend(world.to_bytes()?);
        }
        Ok(bytes)
    }

    /// Reads what [`Watch::show`](super::Watch::show) has returned.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let end = bytes.iter().position(|&byte| byte == b'\n');
        let end = end.ok_or_else(|| Error::msg("it is not the state of a watched game"))?;
        let line = Source::from_bytes("", bytes[..end].to_vec())?;
        Ok(Self { world: bytes[end + 1..].into(), ..Value::from_ron(&line)?.to()? })
    }

    /// The world, as a save of it opens in this build. There is none if the game is to start afresh.
    pub fn world(&self, app: &App) -> Result<Option<World>> {
        Ok((!self.world.is_empty()).then(|| playable(app, &self.world)).transpose()?.map(|(world, _)| world))
    }

    /// Gives a new host the old one's players and window size.
    pub fn restore(&self, host: &mut Host) {
        let device = |device| match device {
            SeatDevice::Keyboard(part) => Device::Keyboard(part),
            SeatDevice::Gamepad(number) => Device::Gamepad(GamepadId(number)),
        };
        host.set_seats(&self.seats.iter().map(|&(number, it)| (number, it.map(device))).collect::<Vec<_>>());
        if let Some(size) = self.window.size {
            host.settings().set_window_size(size);
        }
    }
}
