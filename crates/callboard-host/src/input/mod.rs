//! From this machine's keyboard, mouse and gamepads to its players' pads.

mod bindings;
mod devices;
mod event;
mod key;
mod router;
mod seats;

pub use bindings::{Action, Bindings, Conflict, Layout};
pub use devices::{Devices, Press, Rebound};
pub use event::{DeviceEvent, GamepadId, StickAxis};
pub use key::Key;
pub(crate) use router::Router;
pub use seats::{Device, Seat};
