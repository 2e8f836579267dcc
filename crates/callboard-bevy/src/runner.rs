//! What the plugin drives, whichever version of Bevy it is for.

use std::{any::Any, time::Duration};

use callboard_core::{Cue, Effect, EndReason, LocalRunner, Pad, World};

/// Turns time and input into ticks and frames: a [`LocalRunner`], a network client, or netcode of your own.
pub trait Runner: Any + Send + Sync {
    /// The world that is shown, once there is one.
    fn world(&self) -> Option<&World>;

    /// The same, to change it.
    fn world_mut(&mut self) -> Option<&mut World>;

    /// Where the player's keys and commands go.
    fn pad(&mut self) -> &mut Pad;

    /// Runs the ticks that are due, [renders](World::render) the world, and says which effects to play or cancel.
    fn frame(&mut self, elapsed: Duration) -> Vec<Cue>;

    /// Whether it must keep time with other machines, and so cannot follow Bevy's pause and speed.
    fn needs_real_time(&self) -> bool {
        false
    }

    /// Ends every actor because the program quits, and returns their last effects.
    fn shut_down(&mut self) -> Vec<Effect> {
        let Some(world) = self.world_mut() else { return Vec::new() };
        world.shut_down(EndReason::Quit);
        world.take_effects().collect()
    }
}

impl Runner for LocalRunner {
    fn world(&self) -> Option<&World> {
        Some(self.world())
    }

    fn world_mut(&mut self) -> Option<&mut World> {
        Some(self.world_mut())
    }

    fn pad(&mut self) -> &mut Pad {
        self.pad()
    }

    fn frame(&mut self, elapsed: Duration) -> Vec<Cue> {
        self.frame(elapsed).iter().cloned().map(Cue::Play).collect()
    }
}

#[cfg(feature = "net")]
impl Runner for callboard_net::Client {
    fn world(&self) -> Option<&World> {
        self.world()
    }

    fn world_mut(&mut self) -> Option<&mut World> {
        self.world_mut()
    }

    fn pad(&mut self) -> &mut Pad {
        self.pad()
    }

    fn frame(&mut self, elapsed: Duration) -> Vec<Cue> {
        self.frame(elapsed).to_vec()
    }

    fn needs_real_time(&self) -> bool {
        true
    }

    fn shut_down(&mut self) -> Vec<Effect> {
        self.leave();
        self.shut_down()
    }
}
