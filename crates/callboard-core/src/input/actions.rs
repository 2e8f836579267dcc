//! Buttons and axes: their names, and what one player does with them in one tick.

use crate::base::{Actor, Limits, Original, Player, Refusal, Stored, Versioned, reusing_clone};
use litemap::LiteMap;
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

/// All that an app declares about its players' input.
#[doc(hidden)]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Actions {
    pub buttons: Vec<KeyBinding>,
    pub axes: Vec<KeyBinding>,
    pub seats: usize,
    /// The parts of the keyboard after the first, which has all the other keys.
    pub keyboard_parts: Vec<Vec<&'static str>>,
    pub join_button: Option<Button>,
    pub has_pointer: bool,
}

impl Default for Actions {
    fn default() -> Self {
        let (buttons, axes, keyboard_parts) = Default::default();
        Self { buttons, axes, seats: 1, keyboard_parts, join_button: None, has_pointer: false }
    }
}

impl Actions {
    /// The most players that can share one machine.
    pub const MAX_SEATS: usize = 8;

    pub(crate) fn button(&self, name: &str) -> Result<usize, Refusal> {
        find("button", &self.buttons, name)
    }

    pub(crate) fn axis(&self, name: &str) -> Result<usize, Refusal> {
        find("axis", &self.axes, name)
    }

    pub(crate) fn check(&self) -> Result<(), Refusal> {
        Limits::check(self.buttons.len(), Controls::BUTTONS, "buttons")?;
        Limits::check(self.axes.len(), Controls::AXES, "axes")?;
        if !(1..=Self::MAX_SEATS).contains(&self.seats) {
            return Err(Refusal::Invalid(format!("a game has 1 to {} seats, not {}", Self::MAX_SEATS, self.seats)));
        }
        if self.keyboard_parts.len() >= self.seats {
            let parts = self.keyboard_parts.len() + 1;
            return Err(Refusal::Invalid(format!("a keyboard of {parts} parts needs `seats({parts})` or more")));
        }
        self.join_button.map_or(Ok(()), |button| self.button(button.0).map(drop))
    }
}

fn find(what: &'static str, actions: &[KeyBinding], name: &str) -> Result<usize, Refusal> {
    let found = actions.iter().position(|action| action.name == name);
    let known = || Arc::new(actions.iter().map(|action| action.name).collect::<Vec<_>>());
    found.ok_or_else(|| Refusal::unknown(what, name, &known()))
}

/// What one player holds during one tick. Presses and releases are its differences from the tick before.
///
/// A [`Pad`](crate::Pad) makes these from keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Controls {
    /// A bit for each button, in the order of registration.
    pub(crate) held: u64,
    pub(crate) axes: [i16; Self::AXES],
    /// In steps of 1/16 of a unit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pointer: Option<[i32; 2]>,
}

impl Controls {
    /// How many buttons an app may have.
    pub const BUTTONS: usize = 64;
    /// How many axes an app may have.
    pub const AXES: usize = 8;
    pub(crate) const POINTER_STEPS: f32 = 16.0;

    /// From the values of [`buttons`](Self::buttons) and [`axes`](Self::axes), for netcode that packs them itself.
    pub const fn new(buttons: u64, axes: [i16; Self::AXES]) -> Self {
        Self { held: buttons, axes, pointer: None }
    }

    /// The same, with the value of [`pointer`](Self::pointer).
    #[must_use]
    pub const fn with_pointer(self, pointer: Option<[i32; 2]>) -> Self {
        Self { pointer, ..self }
    }

    /// A bit for each held button, the first registered being the lowest.
    pub const fn buttons(self) -> u64 {
        self.held
    }

    /// The axes in the order of registration, in steps of 1/32,767.
    pub const fn axes(self) -> [i16; Self::AXES] {
        self.axes
    }

    /// Where the player points, in steps of 1/16 of a unit.
    pub const fn pointer(self) -> Option<[i32; 2]> {
        self.pointer
    }
}

/// A bit for each button that went down, and for each that came up.
#[derive(Clone, Copy, Default)]
pub(crate) struct Changes {
    pub pressed: u64,
    pub released: u64,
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

pub(crate) type Players = LiteMap<Player, PlayerState>;

/// They are copied whole, but not by the map's own `clone_from`, which allocates.
impl Versioned for Players {
    fn save(&self, into: &mut Stored, _: &Stored) {
        into.reuse(Self::new).restore(Original::Live(self));
    }

    fn restore(&mut self, from: Original<&Self>) {
        self.retain(|player, _| from.value().contains_key(player));
        for (&player, state) in from.value() {
            self.entry(player).or_default().clone_from(state);
        }
    }
}

impl PlayerState {
    /// What has changed in this tick.
    pub fn changes(&self) -> Changes {
        Changes { pressed: self.now.held & !self.before.held, released: self.before.held & !self.now.held }
    }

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
///
/// In a render hook, the presses and releases are those since the last frame.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    actions: &'a Actions,
    unknown_input: &'a UnknownInput,
    now: Controls,
    pub(crate) changes: Changes,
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
        let (now, changes) =
            player_state.map(|player_state| (player_state.now, player_state.changes())).unwrap_or_default();
        Self {
            actions,
            unknown_input,
            now,
            changes,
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
        self.changes.pressed & self.bit(button) != 0
    }

    /// Whether it came up in this tick. Code that a pause stops sees a release from the pause when it next runs.
    pub fn released(&self, button: Button) -> bool {
        let missed = if self.pausable { self.released_since } else { 0 };
        (self.changes.released | missed) & self.bit(button) != 0
    }

    /// The axis, from -1 to 1.
    pub fn axis(&self, axis: Axis) -> f32 {
        let steps = self.unknown_input.note(self.actions.axis(axis.0)).map_or(0, |index| self.now.axes[index]);
        f32::from(steps.max(-i16::MAX)) / f32::from(i16::MAX)
    }

    /// The position in the world that the player points at, to 1/16 of a unit, in a game that has asked for
    /// [`pointer_input`](crate::AppBuilder::pointer_input). A player who plays with a gamepad has none.
    pub fn pointer(&self) -> Option<[f32; 2]> {
        self.now.pointer.map(|steps| steps.map(|step| step as f32 / Controls::POINTER_STEPS))
    }

    /// Hides a button from the `input` hooks that come after this one. Polling still sees it.
    pub fn consume(&mut self, button: Button) {
        let bit = self.bit(button);
        self.now.held &= !bit;
        self.changes.pressed &= !bit;
        self.changes.released &= !bit;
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
        (self.now, self.changes, self.released_since) = Default::default();
    }
}
