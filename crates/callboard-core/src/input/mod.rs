//! Players: their buttons and axes, their commands, and what they possess.

mod actions;
mod delivery;
mod inputs;
mod possession;

pub(crate) use actions::{Actions, PlayerState, UnknownInput};
pub use actions::{Axis, Button, Controls, Input, KeyBinding};
pub(crate) use inputs::Wrap;
pub use inputs::{Command, Inputs};
