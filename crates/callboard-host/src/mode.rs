//! What a host can be running: a local game, a replay, a match, or a runner of somebody else's.

use std::{any::Any, time::Duration};

use callboard_core::{Cue, Effect, Message, Pad, Profile, SaveToProfile};

use crate::{
    Action, Notice, Runner, SlotReport,
    slots::SlotRequest,
    storage::{Archive, ValuesFile},
};

/// What every mode has at hand.
pub(crate) struct Services {
    pub archive: Archive,
    /// `None` if the profile is left alone, or cannot be read.
    pub profile_file: Option<ValuesFile>,
    pub profile: std::sync::Arc<Profile>,
    /// For the next frame to show.
    pub notices: Vec<Notice>,
}

impl Services {
    /// The command that tells a world of the profile, unless that is left alone.
    pub fn profile_command(&self) -> Option<Message> {
        self.profile_file.as_ref().map(|_| Message::new(Profile::clone(&self.profile)))
    }

    /// Stores what these effects say to.
    pub fn store_profile<'a>(&mut self, effects: impl IntoIterator<Item = &'a Effect>) {
        let Some(file) = &self.profile_file else { return };
        let changes = effects.into_iter().filter_map(Effect::get::<SaveToProfile>).map(|change| {
            std::sync::Arc::make_mut(&mut self.profile).set(&change.name, change.value.clone());
            (change.name.clone(), Some(change.value.clone()))
        });
        self.archive.store(file, changes);
    }
}

#[allow(unused_variables, reason = "the names of the parameters are documentation")]
pub(crate) trait Mode: Any + Send + Sync {
    fn runner(&self) -> &dyn Runner;

    fn runner_mut(&mut self) -> &mut dyn Runner;

    /// Runs the ticks that are due and renders.
    fn frame(&mut self, elapsed: Duration, services: &mut Services) -> Vec<Cue> {
        self.runner_mut().frame(elapsed)
    }

    /// Saves or loads, as a menu or a key has asked.
    fn serve(&mut self, request: SlotRequest, services: &mut Services) {
        services.archive.refuse(request, "there are no slots here");
    }

    /// Tells its world how a save, a load or a deletion went, if that is to hear of it.
    fn hear(&mut self, report: SlotReport) {}

    /// The key of one of the host's own actions went down or came up.
    fn hold(&mut self, action: Action, down: bool) {}

    /// Whether nothing will happen until the player does something.
    fn is_paused(&self) -> bool {
        false
    }

    /// Adds what it has to say to the draw list. Returns whether there was anything.
    #[cfg(feature = "2d")]
    fn draw(&mut self, shown: crate::overlay::Shown) -> bool {
        false
    }

    /// Ends every actor, and returns their last effects.
    fn close(&mut self, services: &mut Services) -> Vec<Effect> {
        self.runner_mut().shut_down()
    }
}

/// A runner that the host only gives input and time to.
pub(crate) struct Plain(pub Box<dyn Runner>);

impl Mode for Plain {
    fn runner(&self) -> &dyn Runner {
        &*self.0
    }

    fn runner_mut(&mut self) -> &mut dyn Runner {
        &mut *self.0
    }
}

/// Sends a report as a command, unless the game has no plugin that registers it.
pub(crate) fn send_report(pad: &mut Pad, report: SlotReport) {
    let report = Message::new(report);
    if pad.app().command_name(&report).is_ok() {
        pad.command(report);
    }
}

/// The effects among some cues that are to be played.
pub(crate) fn played(cues: &[Cue]) -> impl Iterator<Item = &Effect> {
    cues.iter().filter_map(|cue| if let Cue::Play(effect) = cue { Some(effect) } else { None })
}
