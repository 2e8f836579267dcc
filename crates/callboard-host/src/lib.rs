//! What runs a callboard game on a player's machine, with no window of its own.
//!
//! A [`Host`] takes the events of devices and the time of frames. It seats players, keeps the settings, the profile and
//! the save slots, goes online and comes back, and leaves a world with a draw list to paint. The window, the Bevy plugin
//! and the editor are shells around it, and so can a loop of your own be. Render hooks reach it through [`HostAccess`].

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::return_self_not_must_use)]

// What a game sees.
mod assists;
mod input;
mod notice;
mod online;
mod settings;
mod shared;
mod slots;
mod window;

// What is stored.
#[cfg_attr(not(feature = "files"), doc(hidden))]
pub mod files;
mod storage;

// What a host runs, and the host.
mod host;
mod local;
mod mode;
#[cfg(feature = "2d")]
mod overlay;
#[cfg(feature = "reload")]
mod reload;
mod runner;
#[cfg(feature = "2d")]
mod viewer;

#[doc(hidden)]
pub use assists::SlotEffects;
pub use assists::{Assists, Attempt, Ghost, LoadGame, SaveGame};
pub use host::{Host, HostBuilder};
pub use input::{
    Action, Bindings, Conflict, Device, DeviceEvent, Devices, GamepadId, Key, Layout, Press, Rebound, Seat, StickAxis,
};
#[doc(hidden)]
pub use local::BlackBox;
pub use notice::{Notice, NoticeKind};
#[cfg(feature = "net")]
pub use online::Dial;
pub use online::{Hosting, Joining, Online, OnlineStatus};
#[cfg(feature = "net")]
#[doc(hidden)]
pub use online::{Service, ServiceOrder, resolve_address, with_build_id};
#[cfg(feature = "reload")]
pub use reload::LiveReload;
pub use runner::Runner;
pub use settings::Settings;
pub use shared::HostAccess;
pub use slots::{SaveInfo, Slot, SlotAction, SlotError, SlotReport, Slots};
#[cfg(feature = "files")]
pub use storage::Folder;
#[doc(hidden)]
pub use storage::playable;
pub use storage::{MemoryStorage, Storage};
pub use window::{Cursor, Window, WindowOptions};
