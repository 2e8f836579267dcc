//! The running game, as Bevy's systems see it.

use callboard_core::{Cue, Data, Pad, Result, World};
use callboard_host::{Host, Runner};

use super::bevy_ecs::{self, message::Message, resource::Resource};

/// The game that the plugin runs for as long as this resource is there. Removing it runs no hook.
#[derive(Resource, Debug)]
pub struct Game {
    host: Host,
}

impl Game {
    /// A game with all that a host gives it: seats, settings, slots, the profile, and going online.
    pub fn hosted(host: Host) -> Self {
        Self { host }
    }

    /// A game that only gets input and time, and stores nothing. It refuses one that binds an unknown key.
    pub fn new(runner: impl Runner) -> Result<Self> {
        Host::of_runner(runner).map(Self::hosted)
    }

    /// Its host, for a menu to list slots, change bindings or go online with.
    pub fn host(&mut self) -> &mut Host {
        &mut self.host
    }

    /// The world that is shown. A network client has none until it has joined.
    pub fn world(&self) -> Option<&World> {
        self.host.world()
    }

    /// The same, to edit, restore or replace it. The mirrors follow in the next frame.
    pub fn world_mut(&mut self) -> Option<&mut World> {
        self.host.world_mut()
    }

    /// Where commands go, and input that no key is bound to.
    pub fn pad(&mut self) -> &mut Pad {
        self.host.pad()
    }

    /// The runner, if it is an `R`.
    pub fn runner<R: Runner>(&self) -> Option<&R> {
        self.host.runner()
    }

    /// The same, to change it.
    pub fn runner_mut<R: Runner>(&mut self) -> Option<&mut R> {
        self.host.runner_mut()
    }

    /// Whether Bevy's keyboard, mouse and gamepads reach the game. Stopping them, say for a menu, lets go of all keys.
    pub fn set_listening(&mut self, listening: bool) {
        self.host.set_listening(listening);
    }
}

/// An effect to play, or one to stop because a rollback has undone it. Each comes once.
#[derive(Message, Clone, Debug)]
pub struct GameEffect(pub(super) Cue);

impl GameEffect {
    /// The value, if this is an `E` to play.
    pub fn played<E: Data>(&self) -> Option<&E> {
        if let Cue::Play(effect) = &self.0 { effect.get() } else { None }
    }

    /// The value, if this is an `E` that was played and has been undone.
    pub fn cancelled<E: Data>(&self) -> Option<&E> {
        if let Cue::Cancel(effect) = &self.0 { effect.get() } else { None }
    }

    /// The effect of any type, with its name and tick.
    pub fn cue(&self) -> &Cue {
        &self.0
    }
}
