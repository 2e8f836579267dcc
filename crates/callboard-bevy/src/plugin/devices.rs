//! Bevy's keyboard, mouse and gamepads, under the names that games bind.

use callboard_core::{App, Pad, Refusal, tools::nearest};

use super::Game;
use super::bevy_ecs::{self, prelude::*, system::SystemParam};
use super::bevy_input::{
    gamepad::{GamepadAxis, GamepadButton, GamepadButtonStateChangedEvent, GamepadConnection, GamepadEvent},
    keyboard::{KeyCode, KeyboardFocusLost, KeyboardInput},
    mouse::{MouseButton, MouseButtonInput},
};

/// Each key goes by Bevy's name for it, and by those that follow.
macro_rules! keys {
    ($($code:ident $($name:literal)*)*) => { &[$((KeyCode::$code, &[stringify!($code), $($name),*])),*] };
}

const KEYS: &[(KeyCode, &[&str])] = keys! {
    KeyA "A" KeyB "B" KeyC "C" KeyD "D" KeyE "E" KeyF "F" KeyG "G" KeyH "H" KeyI "I" KeyJ "J" KeyK "K" KeyL "L" KeyM "M"
    KeyN "N" KeyO "O" KeyP "P" KeyQ "Q" KeyR "R" KeyS "S" KeyT "T" KeyU "U" KeyV "V" KeyW "W" KeyX "X" KeyY "Y" KeyZ "Z"
    Digit0 "0" Digit1 "1" Digit2 "2" Digit3 "3" Digit4 "4" Digit5 "5" Digit6 "6" Digit7 "7" Digit8 "8" Digit9 "9"
    Numpad0 "0" Numpad1 "1" Numpad2 "2" Numpad3 "3" Numpad4 "4" Numpad5 "5" Numpad6 "6" Numpad7 "7" Numpad8 "8"
    Numpad9 "9" NumpadAdd "Plus" "+" NumpadSubtract "Minus" "-" NumpadDivide "Slash" "/" NumpadMultiply
    NumpadDecimal "Period" "." NumpadComma "Comma" "," NumpadEqual "Equals" "=" NumpadEnter "Enter" "Return"
    F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 F13 F14 F15 F16 F17 F18 F19 F20 F21 F22 F23 F24 F25 F26 F27 F28 F29 F30 F31
    F32 F33 F34 F35
    ArrowUp "Up" ArrowDown "Down" ArrowLeft "Left" ArrowRight "Right"
    Space " " Enter "Return" Escape "Esc" Tab Backspace Insert Delete Home End PageUp PageDown CapsLock Pause
    ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight SuperLeft SuperRight Copy Cut Paste BrowserBack
    Comma "," Period "." Minus "-" Equal "Equals" "=" Semicolon ";" Quote "'" Slash "/" Backslash "\\" IntlBackslash
    BracketLeft "OpenBracket" "[" BracketRight "CloseBracket" "]" Backquote "Backtick" "Grave" "`"
};

const MOUSE: [(MouseButton, &str); 3] =
    [(MouseButton::Left, "MouseLeft"), (MouseButton::Right, "MouseRight"), (MouseButton::Middle, "MouseMiddle")];

const BUTTONS: [(GamepadButton, &str); 16] = [
    (GamepadButton::South, "PadSouth"),
    (GamepadButton::East, "PadEast"),
    (GamepadButton::West, "PadWest"),
    (GamepadButton::North, "PadNorth"),
    (GamepadButton::DPadUp, "PadUp"),
    (GamepadButton::DPadDown, "PadDown"),
    (GamepadButton::DPadLeft, "PadLeft"),
    (GamepadButton::DPadRight, "PadRight"),
    (GamepadButton::LeftTrigger, "PadLeftBumper"),
    (GamepadButton::RightTrigger, "PadRightBumper"),
    (GamepadButton::LeftTrigger2, "PadLeftTrigger"),
    (GamepadButton::RightTrigger2, "PadRightTrigger"),
    (GamepadButton::Select, "PadSelect"),
    (GamepadButton::Start, "PadStart"),
    (GamepadButton::LeftThumb, "PadLeftThumb"),
    (GamepadButton::RightThumb, "PadRightThumb"),
];

/// With the negative direction first.
const STICKS: [(GamepadAxis, [&str; 2]); 4] = [
    (GamepadAxis::LeftStickX, ["LeftStickLeft", "LeftStickRight"]),
    (GamepadAxis::LeftStickY, ["LeftStickDown", "LeftStickUp"]),
    (GamepadAxis::RightStickX, ["RightStickLeft", "RightStickRight"]),
    (GamepadAxis::RightStickY, ["RightStickDown", "RightStickUp"]),
];

fn desk_names() -> impl Iterator<Item = &'static str> {
    KEYS.iter().flat_map(|key| key.1).copied().chain(MOUSE.map(|button| button.1))
}

fn gamepad_names() -> impl Iterator<Item = &'static str> {
    BUTTONS.map(|button| button.1).into_iter().chain(STICKS.into_iter().flat_map(|stick| stick.1))
}

fn find<K: PartialEq, V: Copy>(table: &[(K, V)], key: K) -> Option<V> {
    table.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
}

pub(super) fn check_bindings(app: &App) -> Result<(), Refusal> {
    let known = || desk_names().chain(gamepad_names());
    let mut bound = app.buttons().iter().chain(app.axes()).flat_map(|it| it.keys().iter().chain(it.negative_keys()));
    let Some(name) = bound.find(|name| !known().any(|key| key.eq_ignore_ascii_case(name))) else { return Ok(()) };
    let advice = nearest(name, known()).map(|key| format!("; did you mean {key:?}?")).unwrap_or_default();
    Err(Refusal::Invalid(format!("the game binds the key {name:?}, which Bevy does not report{advice}")))
}

/// Messages, since what is held at the end of a frame would not show a tap within it.
#[derive(SystemParam)]
pub(super) struct Devices<'w, 's> {
    keys: MessageReader<'w, 's, KeyboardInput>,
    focus_lost: MessageReader<'w, 's, KeyboardFocusLost>,
    mouse: MessageReader<'w, 's, MouseButtonInput>,
    buttons: MessageReader<'w, 's, GamepadButtonStateChangedEvent>,
    gamepads: MessageReader<'w, 's, GamepadEvent>,
}

/// Whether the app has Bevy's `InputPlugin`.
pub(super) fn exist(keys: Option<Res<Messages<KeyboardInput>>>) -> bool {
    keys.is_some()
}

/// It reads every message even when no game listens, so that none arrives late.
pub(super) fn listen(mut devices: Devices, game: Option<ResMut<Game>>) {
    let mut pad: Option<&mut Pad> = game.filter(|game| game.listening).map(|game| game.into_inner().pad());
    let mut tilt = |name, tilt| pad.iter_mut().for_each(|pad| _ = pad.tilt(name, tilt));
    let whole = |down: bool| f32::from(u8::from(down));
    for key in devices.keys.read().filter(|key| !key.repeat) {
        find(KEYS, key.key_code).into_iter().flatten().for_each(|&name| tilt(name, whole(key.state.is_pressed())));
    }
    for click in devices.mouse.read() {
        find(&MOUSE, click.button).into_iter().for_each(|name| tilt(name, whole(click.state.is_pressed())));
    }
    if devices.focus_lost.read().count() > 0 {
        desk_names().for_each(|name| tilt(name, 0.0));
    }
    for press in devices.buttons.read() {
        find(&BUTTONS, press.button).into_iter().for_each(|name| tilt(name, whole(press.state.is_pressed())));
    }
    for event in devices.gamepads.read() {
        match event {
            GamepadEvent::Axis(motion) => {
                let directions = find(&STICKS, motion.axis).into_iter().flatten();
                directions.zip([-motion.value, motion.value]).for_each(|(name, value)| tilt(name, value));
            }
            GamepadEvent::Connection(change) if change.connection == GamepadConnection::Disconnected => {
                gamepad_names().for_each(|name| tilt(name, 0.0));
            }
            _ => {}
        }
    }
}
