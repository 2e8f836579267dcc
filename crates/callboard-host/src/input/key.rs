//! Every key and button that can be bound.

use std::fmt;

use callboard_core::{Refusal, tools::nearest};

/// A key of the keyboard, known by its place; a button of the mouse or of a gamepad; or a direction of a stick.
///
/// A keyboard's key is named after what a US keyboard has in that place. [`Devices::label`](crate::Devices::label) says
/// what is printed on the player's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u8);

/// Each key's name and then its other names. Those include its code in the W3C's "UI Events", as winit and Bevy spell it.
macro_rules! keys {
    ($($name:literal $(= $other:literal)*),* $(,)?) => { &[$(&[$name $(, $other)*]),*] };
}

#[rustfmt::skip]
const NAMES: &[&[&str]] = keys![
    "PadSouth", "PadEast", "PadWest", "PadNorth", "PadUp", "PadDown", "PadLeft", "PadRight", "PadLeftBumper",
    "PadRightBumper", "PadLeftTrigger", "PadRightTrigger", "PadSelect", "PadStart", "PadLeftThumb", "PadRightThumb",
    "LeftStickLeft", "LeftStickRight", "LeftStickDown", "LeftStickUp",
    "RightStickLeft", "RightStickRight", "RightStickDown", "RightStickUp",

    "MouseLeft", "MouseRight", "MouseMiddle", "MouseBack", "MouseForward",

    "A" = "KeyA", "B" = "KeyB", "C" = "KeyC", "D" = "KeyD", "E" = "KeyE", "F" = "KeyF", "G" = "KeyG", "H" = "KeyH",
    "I" = "KeyI", "J" = "KeyJ", "K" = "KeyK", "L" = "KeyL", "M" = "KeyM", "N" = "KeyN", "O" = "KeyO", "P" = "KeyP",
    "Q" = "KeyQ", "R" = "KeyR", "S" = "KeyS", "T" = "KeyT", "U" = "KeyU", "V" = "KeyV", "W" = "KeyW", "X" = "KeyX",
    "Y" = "KeyY", "Z" = "KeyZ",
    "0" = "Digit0", "1" = "Digit1" = "Exclamationmark" = "!", "2" = "Digit2", "3" = "Digit3", "4" = "Digit4",
    "5" = "Digit5", "6" = "Digit6", "7" = "Digit7", "8" = "Digit8", "9" = "Digit9",
    "Numpad0", "Numpad1", "Numpad2", "Numpad3", "Numpad4", "Numpad5", "Numpad6", "Numpad7", "Numpad8", "Numpad9",
    "NumpadAdd", "NumpadSubtract", "NumpadMultiply", "NumpadDivide", "NumpadDecimal", "NumpadComma", "NumpadEqual",
    "NumpadEnter",
    "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10", "F11", "F12", "F13", "F14", "F15", "F16", "F17", "F18",
    "F19", "F20", "F21", "F22", "F23", "F24", "F25", "F26", "F27", "F28", "F29", "F30", "F31", "F32", "F33", "F34", "F35",
    "Up" = "ArrowUp", "Down" = "ArrowDown", "Left" = "ArrowLeft", "Right" = "ArrowRight",
    "Space" = " ", "Enter" = "Return", "Escape" = "Esc", "Tab", "Backspace", "Insert", "Delete", "Home", "End", "PageUp",
    "PageDown", "CapsLock", "NumLock", "ScrollLock", "Pause", "PrintScreen", "ContextMenu" = "Menu",
    "ShiftLeft", "ShiftRight", "ControlLeft", "ControlRight", "AltLeft", "AltRight", "SuperLeft" = "MetaLeft",
    "SuperRight" = "MetaRight", "Copy", "Cut", "Paste", "Fn", "Eject", "Help", "Power", "Sleep", "Clear" = "NumpadClear",
    "BrowserBack", "BrowserForward", "BrowserRefresh", "BrowserSearch", "BrowserHome", "BrowserFavorites", "BrowserStop",
    "MediaPlayPause", "MediaTrackNext", "MediaTrackPrevious", "MediaStop", "AudioVolumeMute", "AudioVolumeDown",
    "AudioVolumeUp", "LaunchMail", "LaunchApp1", "LaunchApp2",
    "Comma" = ",", "Period" = ".", "Minus" = "-", "Equals" = "Equal" = "=" = "Plus" = "+",
    "Semicolon" = ";" = "Colon" = ":", "Quote" = "'", "Slash" = "/" = "Questionmark" = "?",
    "Backslash" = "\\" = "Pipe" = "|", "Backtick" = "Backquote" = "Grave" = "`",
    "OpenBracket" = "BracketLeft" = "[" = "OpenCurlyBracket" = "{",
    "CloseBracket" = "BracketRight" = "]" = "CloseCurlyBracket" = "}",
    "IntlBackslash", "IntlRo", "IntlYen",
];

const FIRST_STICK: u8 = 16;
const FIRST_MOUSE: u8 = 24;
const FIRST_KEYBOARD: u8 = 29;

impl Key {
    /// The key of this name, whatever its case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|key| NAMES[usize::from(key.0)].iter().any(|known| known.eq_ignore_ascii_case(name)))
    }

    /// Like [`named`](Self::named), with an error that suggests the nearest name.
    pub(crate) fn parse(name: &str) -> Result<Self, Refusal> {
        Self::named(name).ok_or_else(|| {
            let advice = nearest(name, Self::all().map(Self::name)).map(|key| format!("; did you mean {key:?}?"));
            Refusal::Invalid(format!("the unknown key {name:?}{}", advice.unwrap_or_default()))
        })
    }

    /// Every key.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..NAMES.len() as u8).map(Self)
    }

    /// The name by which a game binds it.
    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)][0]
    }

    /// Whether it is a gamepad's button, or a direction of a stick.
    pub fn is_on_gamepad(self) -> bool {
        self.0 < FIRST_MOUSE
    }

    /// Whether it is a button of the mouse.
    pub fn is_on_mouse(self) -> bool {
        (FIRST_MOUSE..FIRST_KEYBOARD).contains(&self.0)
    }

    /// The directions of the left stick (0) or the right one: left, right, down and up.
    pub(crate) fn of_stick(stick: usize) -> [Self; 4] {
        [0, 1, 2, 3].map(|direction| Self(FIRST_STICK + 4 * stick as u8 + direction))
    }

    /// The key that this one of the numeric keypad stands in for, unless it is bound itself.
    pub(crate) fn twin(self) -> Option<Self> {
        Self::named(match self.name().strip_prefix("Numpad")? {
            "Add" => "Plus",
            "Subtract" => "Minus",
            "Divide" => "Slash",
            "Decimal" => "Period",
            same => same,
        })
    }

    /// What a US keyboard has printed on it.
    pub(crate) fn us_label(self) -> String {
        if let Some(sign) = NAMES[usize::from(self.0)].iter().find(|name| name.len() == 1 && **name != " ") {
            return sign.to_string();
        }
        let mut words = String::new();
        for letter in self.name().chars() {
            if !letter.is_lowercase() && words.ends_with(char::is_lowercase) {
                words.push(' ');
            }
            words.push(letter);
        }
        match words.split_once(' ') {
            Some((key @ ("Shift" | "Control" | "Alt" | "Super"), side)) => format!("{side} {key}"),
            _ => words,
        }
    }

    /// Whether it types a character, so that its label depends on the keyboard's layout.
    pub(crate) fn has_local_label(self) -> bool {
        self.us_label().len() == 1 || self.name().starts_with("Intl")
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_is_one_keys_and_the_groups_begin_where_the_constants_say() {
        for key in Key::all() {
            assert!(NAMES[usize::from(key.0)].iter().all(|name| Key::named(name) == Some(key)), "{key:?}");
        }
        assert_eq!(Key::all().count(), NAMES.len());
        let firsts = [FIRST_STICK, FIRST_MOUSE, FIRST_KEYBOARD].map(|first| Key(first).name());
        assert_eq!(firsts, ["LeftStickLeft", "MouseLeft", "A"]);
    }
}
