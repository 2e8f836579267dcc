//! The window's key events, under the names that the game bound.

use std::collections::{BTreeMap, btree_map::Entry};

use callboard_core::App;
use eframe::egui::{Event, Key, Modifiers, PointerButton};

use crate::WindowError;

const MOUSE: [(&str, PointerButton); 3] = [
    ("MouseLeft", PointerButton::Primary),
    ("MouseRight", PointerButton::Secondary),
    ("MouseMiddle", PointerButton::Middle),
];

pub(crate) struct Keys {
    /// A key can have several names, such as `Esc` and `Escape`.
    bound: Vec<(Key, &'static str)>,
    /// What each held key meant when it went down, by its place on the keyboard. Shift can change that meanwhile.
    held: BTreeMap<Key, Key>,
}

impl Keys {
    /// The keys that an app binds, and those in `more`.
    pub(crate) fn of(app: &App, more: &[&'static str]) -> Result<Self, WindowError> {
        let actions = app.buttons().iter().chain(app.axes());
        let bound = actions.flat_map(|action| action.keys().iter().chain(action.negative_keys()));
        Self::new(bound.chain(more).copied())
            .map_err(|name| WindowError::UnknownKey { name, nearest: Self::nearest(name) })
    }

    /// Fails with the first name that is no key's.
    pub(crate) fn new(names: impl IntoIterator<Item = &'static str>) -> Result<Self, &'static str> {
        let keyboard = names.into_iter().filter(|&name| !other_devices().any(|other| other.eq_ignore_ascii_case(name)));
        let bound = keyboard.map(|name| named(name).map(|key| (key, name)).ok_or(name));
        let mut bound = bound.collect::<Result<Vec<_>, _>>()?;
        bound.sort();
        bound.dedup();
        Ok(Self { bound, held: BTreeMap::new() })
    }

    pub(crate) fn binds(&self, key: Key) -> bool {
        self.bound.iter().any(|bound| bound.0 == key)
    }

    /// Whether a key with Ctrl, or on macOS with Cmd, is two keys that are both bound, and so no shortcut.
    pub(crate) fn binds_chord(&self, key: Key, modifiers: Modifiers) -> bool {
        let held =
            if modifiers.mac_cmd { [Key::SuperLeft, Key::SuperRight] } else { [Key::ControlLeft, Key::ControlRight] };
        modifiers.command && self.binds(key) && held.into_iter().any(|modifier| self.binds(modifier))
    }

    /// The name that an unknown one is most likely a misspelling of.
    pub(crate) fn nearest(name: &str) -> Option<&'static str> {
        callboard_core::tools::nearest(name, Key::ALL.iter().map(|key| key.name()).chain(other_devices()))
    }

    /// Reports each bound key that this event presses (`true`) or releases.
    pub(crate) fn translate(&mut self, event: &Event, mut report: impl FnMut(&'static str, bool)) {
        let mut report_key = |key, down| {
            for bound in self.bound.iter().filter(|bound| bound.0 == key) {
                report(bound.1, down);
            }
        };
        match *event {
            Event::Key { key, physical_key, pressed, .. } => {
                let place = physical_key.unwrap_or(key);
                if !pressed {
                    if let Some(key) = self.held.remove(&place) {
                        report_key(key, false);
                    }
                } else if let Entry::Vacant(free) = self.held.entry(place) {
                    free.insert(key);
                    report_key(key, true);
                }
            }
            // A key that is let go over another window sends us no event, so losing focus releases every key.
            Event::WindowFocused(false) => {
                for key in std::mem::take(&mut self.held).into_values() {
                    report_key(key, false);
                }
                for mouse in MOUSE {
                    report(mouse.0, false);
                }
            }
            Event::PointerButton { button, pressed, .. } => {
                for mouse in MOUSE.iter().filter(|mouse| mouse.1 == button) {
                    report(mouse.0, pressed);
                }
            }
            _ => {}
        }
    }
}

fn other_devices() -> impl Iterator<Item = &'static str> {
    MOUSE.iter().map(|button| button.0).chain(crate::gamepads::NAMES)
}

/// As for a pad, the case of a name does not matter.
fn named(name: &str) -> Option<Key> {
    Key::from_name(name).or_else(|| Key::ALL.iter().copied().find(|key| key.name().eq_ignore_ascii_case(name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(key: Key, place: Key, pressed: bool) -> Event {
        Event::Key { key, physical_key: Some(place), pressed, repeat: false, modifiers: Default::default() }
    }

    fn heard(events: &[Event]) -> Vec<(&'static str, bool)> {
        let (mut keys, mut heard) = (Keys::new(["Z", "1", "Esc", "Z", "MouseLeft"]).unwrap(), Vec::new());
        for event in events.iter() {
            keys.translate(event, |name, down| heard.push((name, down)));
        }
        heard
    }

    #[test]
    fn a_key_is_known_by_its_label_and_does_not_repeat() {
        let [down, up] = [true, false].map(|pressed| key(Key::Z, Key::Y, pressed));
        let events = [down.clone(), down, up, key(Key::Q, Key::Q, true), key(Key::Escape, Key::Escape, true)];
        assert_eq!(heard(&events), [("Z", true), ("Z", false), ("Esc", true)]);
    }

    #[test]
    fn a_key_that_shift_has_changed_is_still_released() {
        let events = [key(Key::Num1, Key::Num1, true), key(Key::Exclamationmark, Key::Num1, false)];
        assert_eq!(heard(&events), [("1", true), ("1", false)]);
    }

    #[test]
    fn losing_focus_releases_what_is_held() {
        let heard = heard(&[key(Key::Z, Key::Z, true), Event::WindowFocused(false)]);
        assert_eq!(heard[..3], [("Z", true), ("Z", false), ("MouseLeft", false)]);
    }

    #[test]
    fn a_binding_to_no_key_is_refused() {
        assert_eq!(Keys::new(["space", "padsouth", "Spcae"]).err(), Some("Spcae"));
        assert_eq!(Keys::nearest("Spcae"), Some("Space"));
    }
}
