//! Gamepads, as more keys. Their names can be bound in any build, but only the feature `gamepad` reads one.

use callboard_core::App;

/// The buttons, and then each stick's four directions.
pub(crate) const NAMES: [&str; 24] = [
    "PadSouth",
    "PadEast",
    "PadWest",
    "PadNorth",
    "PadUp",
    "PadDown",
    "PadLeft",
    "PadRight",
    "PadLeftBumper",
    "PadRightBumper",
    "PadLeftTrigger",
    "PadRightTrigger",
    "PadSelect",
    "PadStart",
    "PadLeftThumb",
    "PadRightThumb",
    "LeftStickLeft",
    "LeftStickRight",
    "LeftStickDown",
    "LeftStickUp",
    "RightStickLeft",
    "RightStickRight",
    "RightStickDown",
    "RightStickUp",
];

/// What a gamepad does to the game's input.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "gamepad"), expect(dead_code, reason = "no gamepad is read"))]
pub(crate) enum Signal {
    Key(&'static str, bool),
    /// One of the app's axes. It comes after the keys of the same motion, whose -1, 0 or 1 it refines.
    Axis(&'static str, f32),
}

#[cfg(feature = "gamepad")]
pub(crate) use reading::Gamepads;

#[cfg(not(feature = "gamepad"))]
pub(crate) struct Gamepads;

#[cfg(not(feature = "gamepad"))]
impl Gamepads {
    pub(crate) fn new() -> Self {
        Self
    }

    pub(crate) fn poll(&mut self, _: &App) -> Vec<Signal> {
        Vec::new()
    }
}

#[cfg(feature = "gamepad")]
mod reading {
    use gilrs::{Axis, Button, EventType, Gilrs};

    use super::{App, NAMES, Signal};

    /// In the order of [`NAMES`].
    const BUTTONS: [Button; 16] = [
        Button::South,
        Button::East,
        Button::West,
        Button::North,
        Button::DPadUp,
        Button::DPadDown,
        Button::DPadLeft,
        Button::DPadRight,
        Button::LeftTrigger,
        Button::RightTrigger,
        Button::LeftTrigger2,
        Button::RightTrigger2,
        Button::Select,
        Button::Start,
        Button::LeftThumb,
        Button::RightThumb,
    ];
    const STICKS: [Axis; 4] = [Axis::LeftStickX, Axis::LeftStickY, Axis::RightStickX, Axis::RightStickY];
    /// A stick presses its key past the first, and lets go within the second, so that it does not flutter.
    const THRESHOLDS: (f32, f32) = (0.6, 0.4);

    /// All that are plugged in play as one.
    pub(crate) struct Gamepads {
        gilrs: Option<Gilrs>,
        held: Held,
    }

    impl Gamepads {
        pub(crate) fn new() -> Self {
            let gilrs = Gilrs::new().inspect_err(|error| tracing::info!("playing without gamepads: {error}")).ok();
            Self { gilrs, held: Held::default() }
        }

        pub(crate) fn poll(&mut self, app: &App) -> Vec<Signal> {
            let mut signals = Vec::new();
            while let Some(event) = self.gilrs.as_mut().and_then(Gilrs::next_event) {
                let mut set = |key, tilt| self.held.set(key, tilt, app, &mut signals);
                let number = |button| BUTTONS.iter().position(|&other| other == button);
                match event.event {
                    EventType::ButtonPressed(button, _) => number(button).into_iter().for_each(|key| set(key, 1.0)),
                    EventType::ButtonReleased(button, _) => number(button).into_iter().for_each(|key| set(key, 0.0)),
                    EventType::AxisChanged(axis, value, _) => {
                        if let Some(stick) = STICKS.iter().position(|&other| other == axis) {
                            set(BUTTONS.len() + 2 * stick, -value);
                            set(BUTTONS.len() + 2 * stick + 1, value);
                        }
                    }
                    EventType::Disconnected => (0..NAMES.len()).for_each(|key| set(key, 0.0)),
                    _ => {}
                }
            }
            signals
        }
    }

    /// For each name, how far it is pushed and whether it counts as down.
    #[derive(Default)]
    struct Held([(f32, bool); NAMES.len()]);

    impl Held {
        fn set(&mut self, key: usize, tilt: f32, app: &App, signals: &mut Vec<Signal>) {
            let (tilt, (before, was_down)) = (if tilt > 0.0 { tilt.clamp(0.0, 1.0) } else { 0.0 }, self.0[key]);
            let down = tilt > if was_down { THRESHOLDS.1 } else { THRESHOLDS.0 };
            self.0[key] = (tilt, down);
            signals.extend((down != was_down).then_some(Signal::Key(NAMES[key], down)));
            let has = |keys: &[&str], key: usize| keys.iter().any(|name| name.eq_ignore_ascii_case(NAMES[key]));
            let push = |keys| (0..NAMES.len()).filter(|&key| has(keys, key)).map(|key| self.0[key].0).sum::<f32>();
            for axis in app.axes().iter().filter(|_| key >= BUTTONS.len() && tilt != before) {
                if has(axis.keys(), key) || has(axis.negative_keys(), key) {
                    let value = push(axis.keys()) - push(axis.negative_keys());
                    signals.push(Signal::Axis(axis.name(), value.clamp(-1.0, 1.0)));
                }
            }
        }
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        #[test]
        fn a_stick_is_a_key_that_does_not_flutter_and_moves_an_axis_by_degrees() {
            let steer = callboard_core::Axis::new("steer");
            let app = App::builder().axis(steer, ["LeftStickLeft"], ["leftstickright"]).build().unwrap();
            let (mut held, mut signals) = (Held::default(), Vec::new());
            [0.5, 0.75, 0.5, f32::NAN].into_iter().for_each(|tilt| held.set(16, tilt, &app, &mut signals));
            held.set(0, 1.0, &app, &mut signals);
            let (key, axis) = (|down| Signal::Key("LeftStickLeft", down), |value| Signal::Axis("steer", value));
            let south = Signal::Key("PadSouth", true);
            assert_eq!(signals, [axis(-0.5), key(true), axis(-0.75), axis(-0.5), key(false), axis(0.0), south]);
        }
    }
}
