//! The plugin, and what it does in each frame.

use std::fmt;

use callboard_core::Controller;

use super::bevy_app::{App, AppExit, Last, OnAppExitSystems, Plugin, PreUpdate};
use super::bevy_ecs::{self, prelude::*};
use super::bevy_input::InputSystems;
use super::bevy_time::{Real, Time, Virtual};
use super::mirror::{self, Mirroring};
use super::{Game, GameEffect, Mirrors, Placement, devices, placing};

/// Runs the [`Game`] resource, while there is one. It needs Bevy's `TimePlugin`; without its `InputPlugin` it reads no
/// device. By default it mirrors nothing, as suits a server.
///
/// The game's `Quit` effect makes Bevy exit, and Bevy's exit ends every actor.
#[derive(Default)]
pub struct CallboardPlugin(Option<Mirroring>);

/// The plugin's systems. In `PreUpdate`, after Bevy's input, they run the game and update its mirrors. In `Last` they
/// shut it down if Bevy is exiting.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GameSystems;

impl CallboardPlugin {
    /// Gives a [`Mirror`](super::Mirror) to each node that has the game's own transform, `T`.
    ///
    /// `place` says where the node is relative to its parent, as a Bevy `Transform` or a [`Placement`].
    pub fn mirroring<T: Controller, P: Into<Placement>>(place: impl Fn(&T) -> P + Send + Sync + 'static) -> Self {
        Self(Some(Mirroring { placer: placing::by(move |transform| place(transform).into()), keeps_depth: false }))
    }

    /// Gives a [`Mirror`](super::Mirror) to each node that has callboard's `Transform`.
    ///
    /// Since y points up in Bevy, y and the rotation are negated. An entity's z is left to you.
    #[cfg(feature = "2d")]
    pub fn mirroring_2d() -> Self {
        Self(Some(Mirroring { placer: placing::in_2d(), keeps_depth: true }))
    }
}

impl Plugin for CallboardPlugin {
    fn build(&self, app: &mut App) {
        let (running, mirroring) = (resource_exists::<Game>, resource_exists::<Mirroring>);
        let frame = (
            devices::listen.run_if(devices::exist),
            mirror::prepare.run_if(running).run_if(mirroring),
            run_frame.run_if(running),
            mirror::follow.run_if(mirroring),
        );
        app.add_message::<GameEffect>()
            .init_resource::<Mirrors>()
            .add_systems(PreUpdate, frame.chain().in_set(GameSystems).after(InputSystems))
            .add_systems(
                Last,
                shut_down.run_if(running).run_if(on_message::<AppExit>).in_set(GameSystems).in_set(OnAppExitSystems),
            );
        if let Some(mirroring) = &self.0 {
            app.insert_resource(mirroring.clone());
        }
    }
}

impl fmt::Debug for CallboardPlugin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("CallboardPlugin").field("mirrors", &self.0.is_some()).finish()
    }
}

fn run_frame(
    mut game: ResMut<Game>,
    (real, time): (Res<Time<Real>>, Res<Time<Virtual>>),
    mut effects: MessageWriter<GameEffect>,
    mut exit: MessageWriter<AppExit>,
) {
    let host = game.host();
    let elapsed = if host.needs_real_time() { real.delta() } else { time.delta() };
    effects.write_batch(host.frame(elapsed).iter().cloned().map(GameEffect));
    if host.is_finished() {
        exit.write(AppExit::Success);
    }
}

fn shut_down(mut game: ResMut<Game>, mut effects: MessageWriter<GameEffect>) {
    effects.write_batch(game.host().close().iter().cloned().map(GameEffect));
}
