//! Gamepads, as more keys. Their names can be bound in any build, but only the feature `gamepad` reads one.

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
pub(crate) enum GamepadEvent {
    Key(&'static str, bool),
    /// How far a stick is pushed in one direction.
    Tilt(&'static str, f32),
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

    pub(crate) fn poll(&mut self) -> Vec<GamepadEvent> {
        Vec::new()
    }
}

#[cfg(feature = "gamepad")]
mod reading {
    use gilrs::{Axis, Button, EventType, Gilrs};

    use super::{GamepadEvent, NAMES};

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

    /// The connected gamepads, which all act as one.
    pub(crate) struct Gamepads(Option<Gilrs>);

    impl Gamepads {
        pub(crate) fn new() -> Self {
            Self(Gilrs::new().inspect_err(|error| tracing::info!("playing without gamepads: {error}")).ok())
        }

        pub(crate) fn poll(&mut self) -> Vec<GamepadEvent> {
            let events = std::iter::from_fn(|| self.0.as_mut()?.next_event());
            events.flat_map(|event| translate(event.event)).collect()
        }
    }

    fn translate(event: EventType) -> Vec<GamepadEvent> {
        match event {
            EventType::ButtonPressed(button, _) => key(button, true).into_iter().collect(),
            EventType::ButtonReleased(button, _) => key(button, false).into_iter().collect(),
            EventType::AxisChanged(axis, value, _) => tilts(axis, value),
            EventType::Disconnected => NAMES.map(|name| GamepadEvent::Key(name, false)).into(),
            _ => Vec::new(),
        }
    }

    fn key(button: Button, down: bool) -> Option<GamepadEvent> {
        BUTTONS.iter().position(|&other| other == button).map(|number| GamepadEvent::Key(NAMES[number], down))
    }

    fn tilts(axis: Axis, value: f32) -> Vec<GamepadEvent> {
        let stick = STICKS.iter().zip(NAMES[BUTTONS.len()..].chunks(2)).filter(|stick| *stick.0 == axis);
        let push = |name, tilt: f32| GamepadEvent::Tilt(name, tilt.clamp(0.0, 1.0));
        stick.flat_map(|(_, names)| [push(names[0], -value), push(names[1], value)]).collect()
    }

    #[test]
    fn buttons_and_the_directions_of_sticks_have_their_names() {
        assert_eq!(key(Button::RightTrigger2, true), Some(GamepadEvent::Key("PadRightTrigger", true)));
        let up = [GamepadEvent::Tilt("RightStickDown", 0.0), GamepadEvent::Tilt("RightStickUp", 0.75)];
        assert_eq!((tilts(Axis::RightStickY, 0.75), tilts(Axis::LeftZ, 1.0)), (up.into(), vec![]));
    }
}
