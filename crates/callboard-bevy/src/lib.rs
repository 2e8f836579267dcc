//! Runs a callboard game inside Bevy. The plugin drives a host from Bevy's time and input, mirrors its actors as
//! entities with interpolated transforms, and hands over its effects as messages.
//!
//! It adds nothing to the game's app. So saves, replays and checksums are the same as under any other host, and a
//! Bevy client can join a server that has no Bevy.
//!
//! | Feature | Adds |
//! |---|---|
//! | `bevy-0-20` | The plugin for Bevy 0.20, as the module `v0_20` |
//! | `2d` | `CallboardPlugin::mirroring_2d`, for callboard's own `Transform` |
//! | `net` | Going online, and a network client as a [`Runner`] |

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::return_self_not_must_use)]

pub use callboard_host::Runner;

/// The plugin for Bevy 0.20.
// The files of `plugin` reach Bevy only through these names, so a module for a later version can share them.
#[cfg(feature = "bevy-0-20")]
#[path = "plugin"]
pub mod v0_20 {
    use bevy_app_0_20 as bevy_app;
    use bevy_ecs_0_20 as bevy_ecs;
    use bevy_input_0_20 as bevy_input;
    use bevy_math_0_20 as bevy_math;
    use bevy_time_0_20 as bevy_time;
    use bevy_transform_0_20 as bevy_transform;

    mod devices;
    mod game;
    mod mirror;
    mod placing;
    mod wiring;

    pub use game::{Game, GameEffect};
    pub use mirror::{Mirror, Mirrors};
    pub use placing::Placement;
    pub use wiring::{CallboardPlugin, GameSystems};
}

/// The manual's page, so that its code is compiled and run.
#[cfg(all(doctest, feature = "bevy-0-20", feature = "2d", feature = "net"))]
#[doc = include_str!("../../../docs/hosts.md")]
struct Hosts;
