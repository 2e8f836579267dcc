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
    keys_down: Vec<&'static str>,
    commands: Vec<Message>,
}

impl Pad {
    /// Past this many waiting changes, whole taps are dropped, so that mashing a key in a pause does not play on after it.
    const MOST_CHANGES: u8 = 16;

    /// A pad with nothing held.
    pub fn new(app: &App) -> Self {
        let (changes, axes) = ([0; Controls::BUTTONS], [0; Controls::AXES]);
        Self { app: app.clone(), sent: Controls::default(), changes, axes, keys_down: Vec::new(), commands: Vec::new() }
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
        self.axes[index] = (value * f32::from(i16::MAX)).round() as i16;
        Ok(())
    }

    /// A key went down or came up. It works the buttons and axes that it is bound to, whatever the case of its
    /// name, and says whether there are any.
    pub fn key(&mut self, key: &str, down: bool) -> bool {
        let app = self.app.clone();
        let is_key = |bound: &&'static str| bound.eq_ignore_ascii_case(key);
        let all_keys =
            app.buttons().iter().chain(app.axes()).flat_map(|action| action.keys.iter().chain(&action.negative_keys));
        let Some(key) = all_keys.copied().find(is_key) else { return false };
        self.keys_down.retain(|other| !is_key(other));
        self.keys_down.extend(down.then_some(key));
        let held = |pad: &Self, keys: &[&str]| {
            keys.iter().any(|key| pad.keys_down.iter().any(|down| down.eq_ignore_ascii_case(key)))
        };
        for (index, button) in app.buttons().iter().enumerate().filter(|(_, button)| button.keys.iter().any(is_key)) {
            self.set_index(index, held(self, &button.keys));
        }
        for (index, axis) in
            app.axes().iter().enumerate().filter(|(_, axis)| axis.keys.iter().chain(&axis.negative_keys).any(is_key))
        {
            self.axes[index] =
                (i16::from(held(self, &axis.keys)) - i16::from(held(self, &axis.negative_keys))) * i16::MAX;
        }
        true
    }

    /// Lets go of everything, as when a window loses the keyboard.
    pub fn release_all(&mut self) {
        self.keys_down.clear();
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
