//! A gameplay runtime: actors with controllers, one strict lifecycle, a fixed-step tick, state machines and reactive
//! systems, in a [`World`] that is a value.
//!
//! ```no_run
//! use callboard::prelude::*;
//!
//! #[derive(Clone, Serialize, Deserialize)]
//! struct Fuse;
//!
//! impl Controller for Fuse {
//!     fn begin_play(&mut self, cx: &mut Cx) -> Result {
//!         cx.set_life_span(secs(3.0));
//!         Ok(())
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     let mut app = App::builder();
//!     app.name("Fuse").controller::<Fuse>("Fuse");
//!     app.level("yard", Level::new().place(Prefab::new().with(Fuse))).first_level("yard");
//!     callboard::main(app.build())
//! }
//! ```
//!
//! A game depends on `serde` too, since the derives in the [`prelude`] name that crate: `cargo add callboard serde`.
//!
//! # Features
//!
//! All but `gamepad`, `mixer`, `navigation`, `parallel`, `physics`, `sound` and `web` are on by default. With none, this
//! crate is the core, the [`host`] and the [`prelude`].
//!
//! | Feature | Adds |
//! |---|---|
//! | `2d` | Transforms, colliders, tile maps, cameras and the draw list; and menus, as the module `menu` |
//! | `chart` | Statecharts and sequences, as the module `chart` |
//! | `cli` | `main`, which gives a game its commands, and the `callboard` tool |
//! | `csv` | Data tables in CSV |
//! | `editor` | The editor, as the `edit` command |
//! | `files` | Saves and replays on disk, as the module `files` and the storage `host::Folder` |
//! | `gamepad` | Gamepads in the window |
//! | `import` | Levels from LDtk and Tiled, as the module `import` |
//! | `mixer` | `Mixer`, which renders a game's sound for a device of your own or a test |
//! | `navigation` | Paths, flow fields and agents, as the module `navigation` |
//! | `net` | Network play, as the module `net` and the commands `serve`, `host`, `join` and `token` |
//! | `parallel` | Several threads for [`DescribeSystem::react_in_parallel`] |
//! | `physics` | Rigid bodies and joints, as the module `physics` |
//! | `decode` | `Bitmap`, which decodes image files for a renderer of your own |
//! | `reload` | `LiveReload`, which shows changes to content files in a running game |
//! | `sound` | Sound in the window |
//! | `text` | Text in the game's fonts under a renderer of your own |
//! | `translations` | Fluent translations |
//! | `web` | Servers that take browsers too, as `net::CrossPlay` and `serve --web` |
//! | `window` | The game window, as the module `studio` and the `play` command |

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::return_self_not_must_use)]
// Two crates share this root, so a name that both have, or that this one hides, must not pass.
#![deny(ambiguous_glob_reexports, hidden_glob_reexports)]

#[cfg(feature = "cli")]
#[cfg_attr(target_family = "wasm", path = "browser.rs")]
mod cli;
#[cfg(feature = "cli")]
mod into_app;

mod package;
pub mod prelude;
mod tables;

#[cfg(feature = "2d")]
pub use callboard_2d::*;
#[cfg(feature = "chart")]
pub use callboard_chart as chart;
pub use callboard_core::*;
pub use callboard_host as host;
#[cfg(feature = "reload")]
pub use callboard_host::LiveReload;
#[cfg(feature = "files")]
pub use callboard_host::files;
pub use callboard_host::{Assists, Attempt, Ghost, LoadGame, SaveGame};
#[cfg(feature = "import")]
pub use callboard_import as import;
#[cfg(feature = "2d")]
pub use callboard_menu as menu;
#[cfg(feature = "net")]
pub use callboard_net as net;
#[cfg(all(feature = "window", not(target_family = "wasm")))]
pub use callboard_studio as studio;
#[cfg(all(feature = "cli", feature = "window"))]
pub use cli::main_for_players;
pub use package::Package;
pub use tables::{AddTables, ReadTables, Table, TableRow, UnknownRow};
#[cfg(feature = "cli")]
pub use {cli::main, into_app::IntoApp};

/// The manual's pages, so that their code is compiled and run.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../docs/actors.md")]
    struct Actors;
    #[doc = include_str!("../../../docs/levels.md")]
    struct Levels;
    #[doc = include_str!("../../../docs/lifecycle.md")]
    struct Lifecycle;
    #[cfg(feature = "2d")]
    #[doc = include_str!("../../../docs/2d.md")]
    struct TwoDimensions;
    #[cfg(feature = "2d")]
    #[doc = include_str!("../../../docs/animation.md")]
    struct Animation;
    #[cfg(feature = "physics")]
    #[doc = include_str!("../../../docs/physics.md")]
    struct Physics;
    #[cfg(feature = "navigation")]
    #[doc = include_str!("../../../docs/navigation.md")]
    struct Navigation;
    #[cfg(feature = "translations")]
    #[doc = include_str!("../../../docs/text.md")]
    struct Text;
    #[cfg(feature = "2d")]
    #[doc = include_str!("../../../docs/sound.md")]
    struct Sound;
    #[cfg(feature = "csv")]
    #[doc = include_str!("../../../docs/tables.md")]
    struct Tables;
    #[cfg(all(feature = "import", feature = "reload"))]
    #[doc = include_str!("../../../docs/import.md")]
    struct Import;
    #[cfg(feature = "files")]
    #[doc = include_str!("../../../docs/saves.md")]
    struct Saves;
    #[doc = include_str!("../../../docs/commands.md")]
    struct Commands;
    #[cfg(feature = "2d")]
    #[doc = include_str!("../../../docs/editor.md")]
    struct Editor;
    #[cfg(feature = "chart")]
    #[doc = include_str!("../../../docs/charts.md")]
    struct Charts;
    #[cfg(feature = "net")]
    #[doc = include_str!("../../../docs/network.md")]
    struct Network;
    #[cfg(feature = "import")]
    #[doc = include_str!("../../../docs/shipping.md")]
    struct Shipping;
    #[cfg(feature = "2d")]
    #[doc = include_str!("../../../docs/players.md")]
    struct Players;
    #[cfg(feature = "2d")]
    #[doc = include_str!("../../../docs/menus.md")]
    struct Menus;
    #[doc = include_str!("../../../docs/web.md")]
    struct Web;
    #[doc = include_str!("../../../docs/systems.md")]
    struct Systems;
    #[doc = include_str!("../../../README.md")]
    struct Readme;
}
