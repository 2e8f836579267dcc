//! Reads gamepads. Their keys can be bound in any build, but only the feature `gamepad` reads one.

#[cfg(feature = "gamepad")]
pub(crate) use reading::Gamepads;

#[cfg(not(feature = "gamepad"))]
pub(crate) struct Gamepads;

#[cfg(not(feature = "gamepad"))]
impl Gamepads {
    pub(crate) fn new() -> Self {
        Self
    }

    pub(crate) fn any(&self) -> bool {
        false
    }

    pub(crate) fn poll(&mut self) -> Vec<callboard_host::DeviceEvent> {
        Vec::new()
    }
}

#[cfg(feature = "gamepad")]
mod reading {
    use callboard_host::{DeviceEvent, GamepadId, Key, StickAxis};
    use gilrs::{Axis, Button, EventType, Filter, Gilrs, GilrsBuilder, ev::filter::axis_dpad_to_button};

    pub(crate) struct Gamepads(Option<Gilrs>);

    impl Gamepads {
        /// Without gilrs's own filters, since the host takes off the dead zone.
        pub(crate) fn new() -> Self {
            let gilrs = GilrsBuilder::new().with_default_filters(false).build();
            Self(gilrs.inspect_err(|error| tracing::info!("playing without gamepads: {error}")).ok())
        }

        /// Whether one is plugged in.
        pub(crate) fn any(&self) -> bool {
            self.0.as_ref().is_some_and(|gilrs| gilrs.gamepads().next().is_some())
        }

        pub(crate) fn poll(&mut self) -> Vec<DeviceEvent> {
            let Some(gilrs) = &mut self.0 else { return Vec::new() };
            // Some gamepads report their cross as two axes.
            let events = std::iter::from_fn(|| gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs));
            events.filter_map(|event| translate(GamepadId(usize::from(event.id) as u64), event.event)).collect()
        }
    }

    fn translate(gamepad: GamepadId, event: EventType) -> Option<DeviceEvent> {
        Some(match event {
            EventType::ButtonPressed(button, _) => DeviceEvent::Button(gamepad, key(button)?, true),
            EventType::ButtonReleased(button, _) => DeviceEvent::Button(gamepad, key(button)?, false),
            EventType::AxisChanged(axis, value, _) => DeviceEvent::Stick(gamepad, stick_axis(axis)?, value),
            EventType::Connected => DeviceEvent::Gamepad(gamepad, true),
            EventType::Disconnected => DeviceEvent::Gamepad(gamepad, false),
            _ => return None,
        })
    }

    fn key(button: Button) -> Option<Key> {
        Key::named(match button {
            Button::South => "PadSouth",
            Button::East => "PadEast",
            Button::West => "PadWest",
            Button::North => "PadNorth",
            Button::DPadUp => "PadUp",
            Button::DPadDown => "PadDown",
            Button::DPadLeft => "PadLeft",
            Button::DPadRight => "PadRight",
            Button::LeftTrigger => "PadLeftBumper",
            Button::RightTrigger => "PadRightBumper",
            Button::LeftTrigger2 => "PadLeftTrigger",
            Button::RightTrigger2 => "PadRightTrigger",
            Button::Select => "PadSelect",
            Button::Start => "PadStart",
            Button::LeftThumb => "PadLeftThumb",
            Button::RightThumb => "PadRightThumb",
            _ => return None,
        })
    }

    fn stick_axis(axis: Axis) -> Option<StickAxis> {
        Some(match axis {
            Axis::LeftStickX => StickAxis::LeftX,
            Axis::LeftStickY => StickAxis::LeftY,
            Axis::RightStickX => StickAxis::RightX,
            Axis::RightStickY => StickAxis::RightY,
            _ => return None,
        })
    }

    #[test]
    fn buttons_and_sticks_have_their_names() {
        assert_eq!(key(Button::RightTrigger2).map(Key::name), Some("PadRightTrigger"));
        assert_eq!([Axis::RightStickY, Axis::LeftZ].map(stick_axis), [Some(StickAxis::RightY), None]);
    }
}
