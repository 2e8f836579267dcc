//! Buttons and axes: their names, and what one player does with them in one tick.

use crate::base::{Actor, Refusal, UnknownName, reusing_clone};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, Mutex};

/// The name of a button. Declare it as a constant, and register it with [`AppBuilder::button`](crate::AppBuilder::button).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Button(&'static str);

/// The name of an axis, which runs from -1 to 1 in 32,767 steps each way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Axis(&'static str);

macro_rules! named {
    ($($type:ident),*) => {$(
        impl $type {
            /// The one of this name.
            pub const fn new(name: &'static str) -> Self {
                Self(name)
            }

            /// Its name.
            pub const fn name(self) -> &'static str {
                self.0
            }
        }

        impl AsRef<str> for $type {
            fn as_ref(&self) -> &str {
                self.0
            }
        }
    )*};
}

named!(Button, Axis);

/// A registered button or axis, with the keys that work it by default.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyBinding {
    pub(crate) name: &'static str,
    pub(crate) keys: Vec<&'static str>,
    pub(crate) negative_keys: Vec<&'static str>,
}

impl KeyBinding {
    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The keys that hold a button, or push an axis towards 1.
    pub fn keys(&self) -> &[&'static str] {
        &self.keys
    }

    /// The keys that push an axis towards -1.
    pub fn negative_keys(&self) -> &[&'static str] {
        &self.negative_keys
    }
}

#[derive(Clone, Default)]
pub(crate) struct Actions {
    pub buttons: Vec<KeyBinding>,
    pub axes: Vec<KeyBinding>,
}

impl Actions {
    pub fn button(&self, name: &str) -> Result<usize, Refusal> {
        find("button", &self.buttons, name)
    }

    pub fn axis(&self, name: &str) -> Result<usize, Refusal> {
        find("axis", &self.axes, name)
    }
}

fn find(what: &'static str, actions: &[KeyBinding], name: &str) -> Result<usize, Refusal> {
    let found = actions.iter().position(|action| action.name == name);
    let known = || Arc::new(actions.iter().map(|action| action.name).collect::<Vec<_>>());
    found.ok_or_else(|| Refusal::UnknownName(UnknownName::new(what, name, Some(&known()))))
}

/// What one player holds during one tick. Presses and releases are its differences from the tick before.
///
/// A [`Pad`](crate::Pad) makes these from keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Controls {
    /// A bit for each button, in the order of registration.
    pub(crate) held: u64,
    pub(crate) axes: [i16; Self::AXES],
}

impl Controls {
    /// How many buttons an app may have.
    pub const BUTTONS: usize = 64;
    /// How many axes an app may have.
    pub const AXES: usize = 8;

    /// From the values of [`buttons`](Self::buttons) and [`axes`](Self::axes), for netcode that packs them itself.
    pub const fn new(buttons: u64, axes: [i16; Self::AXES]) -> Self {
        Self { held: buttons, axes }
    }

    /// A bit for each held button, the first registered being the lowest.
    pub const fn buttons(self) -> u64 {
        self.held
    }

    /// The axes in the order of registration, in steps of 1/32,767.
    pub const fn axes(self) -> [i16; Self::AXES] {
        self.axes
    }
}

/// A player who has joined.
#[derive(Default, Serialize)]
pub(crate) struct PlayerState {
    pub now: Controls,
    pub before: Controls,
    /// In the order in which they were possessed.
    pub possessed: Vec<Actor>,
    /// For the `input` hooks and each of the three phases: the buttons that were held when it last ran outside a pause.
    pub held_when_run: [u64; 4],
    /// The buttons that have come up since the running phase last ran outside a pause. It is 0 between ticks.
    #[serde(skip)]
    pub released_since: u64,
}

reusing_clone!(PlayerState { now, before, possessed, held_when_run, released_since });

impl PlayerState {
    /// The `input` hooks, which are number 0, or one of the three phases are about to run.
    pub fn begin_phase(&mut self, number: usize, paused: bool) {
        self.released_since = 0;
        if !paused {
            self.released_since = std::mem::replace(&mut self.held_when_run[number], self.now.held) & !self.now.held;
        }
    }
}

/// Where a poll of an unregistered button or axis is noted, to become a fault at the end of the tick.
#[derive(Clone, Default)]
pub(crate) struct UnknownInput(Arc<Mutex<Option<Refusal>>>);

impl UnknownInput {
    pub fn take(&self) -> Option<Refusal> {
        self.0.lock().ok()?.take()
    }

    fn note(&self, found: Result<usize, Refusal>) -> Option<usize> {
        found.map_err(|refusal| self.0.lock().map(|mut noted| _ = noted.get_or_insert(refusal))).ok()
    }
}

/// One player's buttons and axes in this tick. Asking for one that is not registered is a fault.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    actions: &'a Actions,
    unknown_input: &'a UnknownInput,
    now: Controls,
    before: Controls,
    /// The buttons that have come up since what a pause stops last ran.
    released_since: u64,
    /// Whether a pause stops the code that reads this, so that it has not seen those.
    pub(crate) pausable: bool,
}

impl<'a> Input<'a> {
    pub(crate) fn new(
        actions: &'a Actions,
        unknown_input: &'a UnknownInput,
        player_state: Option<&PlayerState>,
    ) -> Self {
        let (now, before) =
            player_state.map(|player_state| (player_state.now, player_state.before)).unwrap_or_default();
        Self {
            actions,
            unknown_input,
            now,
            before,
            released_since: player_state.map_or(0, |player_state| player_state.released_since),
            pausable: false,
        }
    }

    fn bit(&self, button: Button) -> u64 {
        self.unknown_input.note(self.actions.button(button.0)).map_or(0, |index| 1 << index)
    }

    /// Whether the button is down.
    pub fn held(&self, button: Button) -> bool {
        self.now.held & self.bit(button) != 0
    }

    /// Whether it went down in this tick.
    pub fn pressed(&self, button: Button) -> bool {
        self.now.held & !self.before.held & self.bit(button) != 0
    }

    /// Whether it came up in this tick. Code that a pause stops sees a release from the pause when it next runs.
    pub fn released(&self, button: Button) -> bool {
        let missed = if self.pausable { self.released_since } else { 0 };
        (!self.now.held & self.before.held | missed) & self.bit(button) != 0
    }

    /// The axis, from -1 to 1.
    pub fn axis(&self, axis: Axis) -> f32 {
        let steps = self.unknown_input.note(self.actions.axis(axis.0)).map_or(0, |index| self.now.axes[index]);
        f32::from(steps.max(-i16::MAX)) / f32::from(i16::MAX)
    }

    /// Hides a button from the `input` hooks that come after this one. Polling still sees it.
    pub fn consume(&mut self, button: Button) {
        let bit = self.bit(button);
        self.now.held &= !bit;
        self.before.held &= !bit;
        self.released_since &= !bit;
    }

    /// Hides an axis from the `input` hooks that come after this one.
    pub fn consume_axis(&mut self, axis: Axis) {
        if let Some(index) = self.unknown_input.note(self.actions.axis(axis.0)) {
            self.now.axes[index] = 0;
        }
    }

    /// Hides everything from the `input` hooks that come after this one, as a menu would.
    pub fn consume_all(&mut self) {
        (self.now, self.before, self.released_since) = Default::default();
    }
}
