//! What the page tells this side.

use callboard_host::{DeviceEvent, GamepadId, Key, StickAxis};
use serde::Deserialize;

/// The buttons of the W3C's standard gamepad, in its order.
#[rustfmt::skip]
const GAMEPAD_BUTTONS: [&str; 16] = [
    "PadSouth", "PadEast", "PadWest", "PadNorth", "PadLeftBumper", "PadRightBumper", "PadLeftTrigger", "PadRightTrigger",
    "PadSelect", "PadStart", "PadLeftThumb", "PadRightThumb", "PadUp", "PadDown", "PadLeft", "PadRight",
];

#[derive(Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub(crate) enum Event {
    /// `samples` are wanted at `rate`. A hidden page does not paint.
    Frame {
        seconds: f64,
        paints: bool,
        samples: usize,
        rate: u32,
    },
    /// By its W3C code, or the name of a button of the mouse or of the gamepad on the screen.
    Key {
        code: String,
        down: bool,
    },
    Label {
        code: String,
        label: char,
    },
    Text {
        text: String,
    },
    Pointer {
        at: Option<[f32; 2]>,
    },
    Touched,
    Scroll {
        lines: f32,
    },
    Button {
        pad: u32,
        button: usize,
        down: bool,
    },
    /// One of the standard gamepad's four, on which down is positive. With no `pad`, it is the stick on the screen.
    Axis {
        pad: Option<u32>,
        axis: usize,
        value: f32,
    },
    Plugged {
        pad: u32,
        plugged: bool,
    },
    Focus {
        focused: bool,
    },
    Locale {
        locale: String,
    },
    Resized {
        size: [f32; 2],
        density: f32,
    },
    Fullscreen {
        on: bool,
    },
    /// The page has lost its textures.
    ContextRestored,
    /// From a link.
    Join {
        token: Option<String>,
        room: Option<String>,
        name: Option<String>,
        spectates: bool,
    },
    OpenFile,
    DownloadSave,
    DownloadReplay,
    Status,
    Close,
}

impl Event {
    pub fn of_device(self) -> Option<DeviceEvent> {
        let gamepad = |pad| GamepadId(u64::from(pad) + 1);
        Some(match self {
            Self::Key { code, down } => DeviceEvent::Key(Key::named(&code)?, down),
            Self::Label { code, label } => DeviceEvent::Label(Key::named(&code)?, label),
            Self::Text { text } => DeviceEvent::Text(text),
            Self::Pointer { at } => DeviceEvent::Pointer(at),
            Self::Touched => DeviceEvent::Touched,
            Self::Scroll { lines } => DeviceEvent::Scroll(lines),
            Self::Button { pad, button, down } => {
                DeviceEvent::Button(gamepad(pad), Key::named(GAMEPAD_BUTTONS.get(button)?)?, down)
            }
            Self::Axis { pad, axis, value } => {
                let which = *[StickAxis::LeftX, StickAxis::LeftY, StickAxis::RightX, StickAxis::RightY].get(axis)?;
                DeviceEvent::Stick(pad.map_or(GamepadId(0), gamepad), which, if axis % 2 == 0 { value } else { -value })
            }
            Self::Plugged { pad, plugged } => DeviceEvent::Gamepad(gamepad(pad), plugged),
            Self::Focus { focused } => DeviceEvent::Focus(focused),
            Self::Locale { locale } => DeviceEvent::Locale(locale),
            Self::Resized { size, density } => DeviceEvent::Resized(size, density),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_standard_gamepads_buttons_and_axes_are_the_hosts() {
        let read = |json| serde_json::from_str::<Event>(json).unwrap().of_device();
        assert!(GAMEPAD_BUTTONS.iter().all(|name| Key::named(name).is_some_and(Key::is_on_gamepad)));
        assert_eq!(read(r#"{"is": "button", "pad": 0, "button": 16, "down": true}"#), None);
        let pushed_up = read(r#"{"is": "axis", "pad": 0, "axis": 1, "value": -1}"#);
        assert_eq!(pushed_up, Some(DeviceEvent::Stick(GamepadId(1), StickAxis::LeftY, 1.0)));
    }
}
