//! egui's and winit's events, as a host's.

use callboard_host::{DeviceEvent, Key};
use eframe::egui::{Event, ImeEvent, MouseWheelUnit, PointerButton, Pos2};
use winit::keyboard::PhysicalKey;

/// A touchpad scrolls by points, of which this many count as one line.
const POINTS_PER_LINE: f32 = 40.0;

/// winit names a key's place by its W3C code, as a host does.
pub(crate) fn place(key: PhysicalKey) -> Option<Key> {
    if let PhysicalKey::Code(code) = key { Key::named(&format!("{code:?}")) } else { None }
}

/// The same for an event of egui, which does not tell the numeric keypad from the other keys.
#[cfg(feature = "editor")]
pub(crate) fn translate_key(event: &Event) -> Option<DeviceEvent> {
    match *event {
        Event::Key { key, physical_key, pressed, .. } => {
            Key::named(physical_key.unwrap_or(key).name()).map(|key| DeviceEvent::Key(key, pressed))
        }
        Event::WindowFocused(focused) => Some(DeviceEvent::Focus(focused)),
        _ => None,
    }
}

/// The pointer's and the wheel's events, and text, for a game that is drawn from `origin`.
pub(crate) fn translate(event: &Event, origin: Pos2) -> Option<DeviceEvent> {
    Some(match event {
        Event::PointerMoved(at) => DeviceEvent::Pointer(Some((*at - origin).into())),
        Event::PointerGone => DeviceEvent::Pointer(None),
        Event::PointerButton { button, pressed, .. } => {
            let name = match button {
                PointerButton::Primary => "MouseLeft",
                PointerButton::Secondary => "MouseRight",
                PointerButton::Middle => "MouseMiddle",
                PointerButton::Extra1 => "MouseBack",
                PointerButton::Extra2 => "MouseForward",
            };
            DeviceEvent::Key(Key::named(name)?, *pressed)
        }
        Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => DeviceEvent::Scroll(delta.y / POINTS_PER_LINE),
        Event::MouseWheel { delta, .. } => DeviceEvent::Scroll(delta.y),
        Event::Text(text) | Event::Paste(text) | Event::Ime(ImeEvent::Commit(text)) => DeviceEvent::Text(text.clone()),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use winit::keyboard::KeyCode;

    use super::*;

    #[test]
    fn winits_codes_are_the_hosts_keys() {
        let codes =
            [KeyCode::KeyW, KeyCode::Digit4, KeyCode::Numpad4, KeyCode::ArrowUp, KeyCode::Equal, KeyCode::SuperLeft];
        let names = codes.map(|code| place(code.into()).unwrap().name());
        assert_eq!(names, ["W", "4", "Numpad4", "Up", "Equals", "SuperLeft"]);
    }

    /// The first release took these for the names of keys.
    #[test]
    fn every_name_of_eguis_is_a_key() {
        let unknown: Vec<_> = eframe::egui::Key::ALL.iter().filter(|key| Key::named(key.name()).is_none()).collect();
        assert!(unknown.is_empty(), "{unknown:?}");
    }
}
