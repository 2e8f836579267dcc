//! What a window or an engine tells the host about its devices.

use super::Key;

/// Tells one gamepad from another. A gamepad that is plugged in again should get the number that it had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GamepadId(pub u64);

/// One of the two directions in which one of a gamepad's sticks moves. Right and up are positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
pub enum StickAxis {
    LeftX,
    LeftY,
    RightX,
    RightY,
}

/// Something that a device or the window did, for [`Host::input`](crate::Host::input).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum DeviceEvent {
    /// A key of the keyboard or a button of the mouse went down (`true`) or came up. Repeats are passed over.
    Key(Key, bool),
    /// The keyboard's layout has this character in that place, with no modifier held.
    Label(Key, char),
    /// The player typed or pasted this.
    Text(String),
    /// The pointer is at this point of the window, or has left it.
    Pointer(Option<[f32; 2]>),
    /// A finger is on the screen. Until a key or a gamepad is used, prompts name the game's
    /// [touch buttons](crate::WindowOptions::touch_button), which come as those of gamepad 0.
    Touched,
    /// The wheel was turned by this many lines, upwards if it is positive.
    Scroll(f32),
    /// A gamepad's button went down or came up.
    Button(GamepadId, Key, bool),
    /// A stick stands here, from -1 to 1, with no dead zone taken off.
    Stick(GamepadId, StickAxis, f32),
    /// A gamepad was plugged in (`true`) or out.
    Gamepad(GamepadId, bool),
    /// The window has gained (`true`) or lost the keyboard. Losing it lets go of every key.
    Focus(bool),
    /// The system is set to this language, which is shown until the player chooses one.
    Locale(String),
    /// The game is drawn in an area of this many points, each of which is that many pixels wide.
    Resized([f32; 2], f32),
}
