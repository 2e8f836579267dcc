//! What the host does with each event of a device.

use std::time::Duration;

use callboard_core::FocusChanged;

use super::Host;
use crate::{Device, DeviceEvent, GamepadId, Notice, NoticeKind, storage::ValuesFile};

/// Room for a pasted token many times over. It bounds what piles up while no frame runs.
const MAX_TYPED_BYTES: usize = 64 << 10;

impl Host {
    /// Takes in something that a device or the window did. Give it each event, in order, before the next frame.
    pub fn input(&mut self, event: DeviceEvent) {
        self.quiet_for = Duration::ZERO;
        #[cfg(feature = "2d")]
        self.screen.note(&event);
        let (devices, runner) = (&mut self.shared.devices, self.mode.runner_mut());
        let whole = |down: bool| f32::from(u8::from(down));
        match event {
            DeviceEvent::Touched => devices.is_touched = true,
            DeviceEvent::Key(key, down) if !key.is_on_gamepad() => {
                // A finger also counts as the mouse.
                devices.is_touched &= key.is_on_mouse();
                self.router.tilt(None, key, whole(down), devices, runner)
            }
            DeviceEvent::Key(key, down) => self.input(DeviceEvent::Button(GamepadId(0), key, down)),
            DeviceEvent::Button(gamepad, key, down) => {
                devices.is_touched &= gamepad == GamepadId(0);
                self.router.tilt(Some(gamepad), key, whole(down), devices, runner);
                self.plug(gamepad, true);
            }
            DeviceEvent::Stick(gamepad, axis, value) => {
                self.router.stick((gamepad, axis, value), self.shared.settings.dead_zone(), devices, runner);
            }
            DeviceEvent::Gamepad(gamepad, is_plugged) => self.plug(gamepad, is_plugged),
            DeviceEvent::Label(key, label) => {
                self.services.archive.store(&ValuesFile::Settings, devices.learn_label(key, label))
            }
            DeviceEvent::Text(text) => {
                let typed = &mut devices.since_frame.typed;
                typed.extend(text.chars().filter(|c| !c.is_control()));
                typed.truncate(typed.floor_char_boundary(MAX_TYPED_BYTES));
            }
            DeviceEvent::Scroll(lines) if lines.is_finite() => devices.since_frame.scrolled += lines,
            DeviceEvent::Pointer(Some(_)) if matches!(devices.last_used, Some(Device::Gamepad(_))) => {
                devices.last_used = Some(Device::Keyboard(0));
            }
            DeviceEvent::Focus(focused) => {
                // A key that is let go over another window sends no event.
                if !focused {
                    self.router.release(None, devices, runner);
                } else if !self.shared.window.is_focused {
                    // The player may have saved in another copy of the game, and a slot must not seem free that is not.
                    self.services.archive.refresh();
                }
                if std::mem::replace(&mut self.shared.window.is_focused, focused) != focused
                    && !runner.needs_real_time()
                {
                    runner.pad().command(FocusChanged::new(focused));
                }
            }
            DeviceEvent::Locale(locale) => self.shared.settings.system_language = Some(locale.into()),
            DeviceEvent::Scroll(_) | DeviceEvent::Pointer(_) | DeviceEvent::Resized(..) => {}
        }
    }

    /// Seats these players and no others, each with its device, for a game that goes on from another process. A gamepad
    /// may have another number by now, so it counts as unplugged until it is used.
    #[doc(hidden)]
    pub fn set_seats(&mut self, taken: &[(usize, Option<Device>)]) {
        let (seats, runner) = (&mut self.shared.devices.seats.0, self.mode.runner_mut());
        for (number, seat) in seats.iter_mut().enumerate() {
            let wanted = taken.iter().find(|(other, _)| *other == number);
            if wanted.is_some() != runner.is_seat_taken(number) {
                runner.set_seat_taken(number, wanted.is_some());
            }
            seat.device = wanted.and_then(|(_, device)| *device).filter(|_| taken.len() > 1);
            seat.is_unplugged = matches!(seat.device, Some(Device::Gamepad(_)));
        }
        self.follow_seats();
    }

    fn plug(&mut self, gamepad: GamepadId, is_plugged: bool) {
        let (devices, device) = (&mut self.shared.devices, Device::Gamepad(gamepad));
        let seat = devices.seats.owned_by(device);
        if let Some(seat) = seat {
            devices.seats.0[seat].is_unplugged = !is_plugged;
        }
        if !is_plugged {
            self.router.release(Some(gamepad), devices, self.mode.runner_mut());
            if devices.last_used.take_if(|last| *last == device).is_some() || seat.is_some() {
                self.services.notices.push(Notice::new(NoticeKind::Unplugged, "A gamepad was unplugged"));
            }
        }
    }
}
