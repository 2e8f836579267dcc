//! Players: their buttons and axes, their commands, and what they possess.

mod actions;
mod delivery;
mod frame_presses;
mod inputs;
mod possession;

pub use actions::{Actions, Axis, Button, Controls, Input, KeyBinding};
pub(crate) use actions::{PlayerState, Players, UnknownInput};
pub(crate) use frame_presses::FramePresses;
pub(crate) use inputs::Wrap;
pub use inputs::{Command, Inputs};
