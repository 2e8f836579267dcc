//! The running game, as Bevy's systems see it.

use std::{any::Any, fmt};

use callboard_core::{Cue, Data, Pad, Refusal, World};

use super::bevy_ecs::{self, message::Message, resource::Resource};
use super::devices;
use crate::Runner;

/// The game that the plugin runs for as long as this resource is there. Removing it runs no hook.
#[derive(Resource)]
pub struct Game {
    pub(super) runner: Box<dyn Runner>,
    pub(super) listening: bool,
}

impl Game {
    /// Refuses a game that binds a key which Bevy cannot report, and suggests the nearest.
    pub fn new(mut runner: impl Runner) -> Result<Self, Refusal> {
        devices::check_bindings(runner.pad().app())?;
        Ok(Self { runner: Box::new(runner), listening: true })
    }

    /// The world that is shown. A network client has none until it has joined.
    pub fn world(&self) -> Option<&World> {
        self.runner.world()
    }

    /// The same, to edit, restore or replace it. The mirrors follow in the next frame.
    pub fn world_mut(&mut self) -> Option<&mut World> {
        self.runner.world_mut()
    }

    /// Where commands go, and input that no key is bound to.
    pub fn pad(&mut self) -> &mut Pad {
        self.runner.pad()
    }

    /// The runner, if it is an `R`.
    pub fn runner<R: Runner>(&self) -> Option<&R> {
        (&*self.runner as &dyn Any).downcast_ref()
    }

    /// The same, to change it.
    pub fn runner_mut<R: Runner>(&mut self) -> Option<&mut R> {
        (&mut *self.runner as &mut dyn Any).downcast_mut()
    }

    /// Whether Bevy's keyboard, mouse and gamepads reach the game. Stopping them, say for a menu, lets go of all keys.
    pub fn set_listening(&mut self, listening: bool) {
        if std::mem::replace(&mut self.listening, listening) && !listening {
            self.pad().release_all();
        }
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Game").field("world", &self.world()).field("listening", &self.listening).finish()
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
