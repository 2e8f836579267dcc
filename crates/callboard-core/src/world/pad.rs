//! From keys, at any frame rate, to one player's input for each tick.

use crate::app::App;
use crate::base::{Data, Message, Player, Refusal};
use crate::director::Inputs;
use crate::records::Controls;

/// Gathers one player's keys, buttons, axes and commands between ticks.
///
/// Each tick takes one change of each button. So a tap between two ticks is a press in the first and a release in
/// the next, and none is lost or seen twice.
#[derive(Clone, Debug)]
pub struct Pad {
    app: App,
    /// What the last tick was given.
    sent: Controls,
    /// For each button, the changes that no tick has taken.
    changes: [u8; Controls::BUTTONS],
    axes: [i16; Controls::AXES],
    pushes: Vec<Push>,
    commands: Vec<Message>,
}

/// A bound key that is not at rest.
#[derive(Clone, Copy, Debug)]
struct Push {
    key: &'static str,
    tilt: f32,
    down: bool,
}

impl Pad {
    /// Past this many waiting changes, whole taps are dropped, so that mashing a key in a pause does not play on after it.
    const MOST_CHANGES: u8 = 16;

    /// A pad with nothing held.
    pub fn new(app: &App) -> Self {
        let (changes, axes) = ([0; Controls::BUTTONS], [0; Controls::AXES]);
        Self { app: app.clone(), sent: Controls::default(), changes, axes, pushes: Vec::new(), commands: Vec::new() }
    }

    /// The app whose bindings it follows.
    pub fn app(&self) -> &App {
        &self.app
    }

    /// Holds or lets go of a button, given as a [`Button`](crate::Button) or by name.
    pub fn set(&mut self, button: impl AsRef<str>, down: bool) -> Result<(), Refusal> {
        self.app.0.catalog.actions.button(button.as_ref()).map(|index| self.set_index(index, down))
    }

    fn set_index(&mut self, index: usize, down: bool) {
        let changes = &mut self.changes[index];
        if (self.sent.held >> index & 1 != 0) ^ !changes.is_multiple_of(2) != down {
            *changes = if *changes == Self::MOST_CHANGES { *changes - 1 } else { *changes + 1 };
        }
    }

    /// Moves an axis, given as an [`Axis`](crate::Axis) or by name, to a value from -1 to 1.
    pub fn set_axis(&mut self, axis: impl AsRef<str>, value: f32) -> Result<(), Refusal> {
        let index = self.app.0.catalog.actions.axis(axis.as_ref())?;
        if !(-1.0..=1.0).contains(&value) {
            return Err(Refusal::Invalid(format!("an axis is from -1 to 1, not {value}")));
        }
        self.axes[index] = steps(value);
        Ok(())
    }

    /// A key went down or came up. It works the buttons and axes that it is bound to, whatever the case of its
    /// name, and says whether there are any.
    pub fn key(&mut self, key: &str, down: bool) -> bool {
        self.tilt(key, f32::from(u8::from(down)))
    }

    /// Like [`key`](Self::key), for one that moves by degrees from 0 to 1, such as a direction of a stick. Less than 0
    /// is at rest. It presses a button past 0.6 and lets go within 0.4, so that the button does not flutter.
    pub fn tilt(&mut self, key: &str, tilt: f32) -> bool {
        let app = self.app.clone();
        let is_key = |bound: &&'static str| bound.eq_ignore_ascii_case(key);
        let all_keys =
            app.buttons().iter().chain(app.axes()).flat_map(|action| action.keys.iter().chain(&action.negative_keys));
        let Some(key) = all_keys.copied().find(is_key) else { return false };
        let was_down = self.pushes.extract_if(.., |push| push.key == key).last().is_some_and(|push| push.down);
        if tilt > 0.0 {
            self.pushes.push(Push { key, tilt: tilt.clamp(0.0, 1.0), down: tilt > if was_down { 0.4 } else { 0.6 } });
        }
        for (index, button) in app.buttons().iter().enumerate().filter(|(_, button)| button.keys.iter().any(is_key)) {
            let down = self.pushes_of(&button.keys).any(|push| push.down);
            self.set_index(index, down);
        }
        for (index, axis) in
            app.axes().iter().enumerate().filter(|(_, axis)| axis.keys.iter().chain(&axis.negative_keys).any(is_key))
        {
            let furthest = |keys| self.pushes_of(keys).map(|push| steps(push.tilt)).max().unwrap_or(0);
            self.axes[index] = furthest(&axis.keys) - furthest(&axis.negative_keys);
        }
        true
    }

    fn pushes_of(&self, keys: &[&'static str]) -> impl Iterator<Item = &Push> {
        self.pushes.iter().filter(|push| keys.iter().any(|key| key.eq_ignore_ascii_case(push.key)))
    }

    /// Lets go of everything, as when a window loses the keyboard.
    pub fn release_all(&mut self) {
        self.pushes.clear();
        self.axes.fill(0);
        (0..Controls::BUTTONS).for_each(|index| self.set_index(index, false));
    }

    /// Submits a command for the next tick.
    pub fn command<C: Data>(&mut self, command: C) {
        self.commands.push(Message::new(command));
    }

    /// Takes one tick's worth, as the input of this player.
    pub fn sample(&mut self, player: Player, inputs: &mut Inputs) {
        for (index, changes) in self.changes.iter_mut().enumerate().filter(|(_, changes)| **changes > 0) {
            *changes -= 1;
            self.sent.held ^= 1 << index;
        }
        self.sent.axes = self.axes;
        inputs.hold(player, self.sent);
        self.commands.drain(..).for_each(|command| _ = inputs.command(player, command));
    }
}

fn steps(value: f32) -> i16 {
    (value * f32::from(i16::MAX)).round() as i16
}
