//! Bevy's keyboard, mouse and gamepads, as a host's events.

use callboard_host::{DeviceEvent, GamepadId, HostAccess, Key, StickAxis};

use super::Game;
use super::bevy_ecs::{self, prelude::*, system::SystemParam};
use super::bevy_input::{
    gamepad::{GamepadAxis, GamepadButton, GamepadButtonStateChangedEvent, RawGamepadEvent},
    keyboard::{self, KeyCode, KeyboardFocusLost, KeyboardInput},
    mouse::{MouseButton, MouseButtonInput},
};

/// Bevy names a key's place by its W3C code, as a host does.
fn keyboard_key(code: KeyCode) -> Option<Key> {
    Key::named(&format!("{code:?}"))
}

fn mouse_key(button: MouseButton) -> Option<Key> {
    Key::named(&format!("Mouse{button:?}"))
}

fn gamepad_key(button: GamepadButton) -> Option<Key> {
    Key::named(match button {
        GamepadButton::South => "PadSouth",
        GamepadButton::East => "PadEast",
        GamepadButton::West => "PadWest",
        GamepadButton::North => "PadNorth",
        GamepadButton::DPadUp => "PadUp",
        GamepadButton::DPadDown => "PadDown",
        GamepadButton::DPadLeft => "PadLeft",
        GamepadButton::DPadRight => "PadRight",
        GamepadButton::LeftTrigger => "PadLeftBumper",
        GamepadButton::RightTrigger => "PadRightBumper",
        GamepadButton::LeftTrigger2 => "PadLeftTrigger",
        GamepadButton::RightTrigger2 => "PadRightTrigger",
        GamepadButton::Select => "PadSelect",
        GamepadButton::Start => "PadStart",
        GamepadButton::LeftThumb => "PadLeftThumb",
        GamepadButton::RightThumb => "PadRightThumb",
        _ => return None,
    })
}

fn stick_axis(axis: GamepadAxis) -> Option<StickAxis> {
    Some(match axis {
        GamepadAxis::LeftStickX => StickAxis::LeftX,
        GamepadAxis::LeftStickY => StickAxis::LeftY,
        GamepadAxis::RightStickX => StickAxis::RightX,
        GamepadAxis::RightStickY => StickAxis::RightY,
        _ => return None,
    })
}

/// Bevy keeps a gamepad's entity for its return.
fn id(gamepad: Entity) -> GamepadId {
    GamepadId(gamepad.to_bits())
}

/// Messages, since what is held at the end of a frame would not show a tap within it.
#[derive(SystemParam)]
pub(super) struct Devices<'w, 's> {
    keys: MessageReader<'w, 's, KeyboardInput>,
    focus_lost: MessageReader<'w, 's, KeyboardFocusLost>,
    mouse: MessageReader<'w, 's, MouseButtonInput>,
    buttons: MessageReader<'w, 's, GamepadButtonStateChangedEvent>,
    /// These have no dead zone taken off yet.
    gamepads: MessageReader<'w, 's, RawGamepadEvent>,
    /// The keys that are down, to tell whether a modifier has changed what another types.
    held: Res<'w, super::bevy_input::ButtonInput<KeyCode>>,
}

/// Whether the app has Bevy's `InputPlugin`.
pub(super) fn exist(keys: Option<Res<Messages<KeyboardInput>>>) -> bool {
    keys.is_some()
}

/// It reads every message even when there is no game, so that none arrives late.
pub(super) fn listen(mut devices: Devices, game: Option<ResMut<Game>>) {
    let mut events = Vec::new();
    let modifiers = [KeyCode::ShiftLeft, KeyCode::ShiftRight, KeyCode::AltLeft, KeyCode::AltRight];
    let is_modified = devices.held.any_pressed(modifiers) || devices.held.any_just_released(modifiers);
    for input in devices.keys.read() {
        let (key, is_down) = (keyboard_key(input.key_code), input.state.is_pressed());
        if let (Some(key), keyboard::Key::Character(text), false) = (key, &input.logical_key, is_modified) {
            events.extend(text.parse().ok().map(|label| DeviceEvent::Label(key, label)));
        }
        events.extend(key.filter(|_| !input.repeat).map(|key| DeviceEvent::Key(key, is_down)));
        events.extend(input.text.as_ref().filter(|_| is_down).map(|text| DeviceEvent::Text(text.to_string())));
    }
    for click in devices.mouse.read() {
        events.extend(mouse_key(click.button).map(|key| DeviceEvent::Key(key, click.state.is_pressed())));
    }
    // Bevy's input tells of no focus that is gained, but only a window that has it gets presses.
    let has_presses = events.iter().any(|event| matches!(event, DeviceEvent::Key(_, true)));
    if devices.focus_lost.read().count() > 0 {
        events.push(DeviceEvent::Focus(false));
    }
    for press in devices.buttons.read() {
        let event = |key| DeviceEvent::Button(id(press.entity), key, press.state.is_pressed());
        events.extend(gamepad_key(press.button).map(event));
    }
    for event in devices.gamepads.read() {
        match event {
            RawGamepadEvent::Axis(motion) => {
                events.extend(
                    stick_axis(motion.axis).map(|axis| DeviceEvent::Stick(id(motion.gamepad), axis, motion.value)),
                );
            }
            RawGamepadEvent::Connection(change) => {
                events.push(DeviceEvent::Gamepad(id(change.gamepad), change.connected()))
            }
            RawGamepadEvent::Button(_) => {}
        }
    }
    let Some(host) = game.map(|game| game.into_inner().host()) else { return };
    if has_presses && !host.window().is_focused() {
        host.input(DeviceEvent::Focus(true));
    }
    for event in events {
        host.input(event);
    }
}
