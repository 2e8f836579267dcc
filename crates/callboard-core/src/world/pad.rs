//! From keys, at any frame rate, to one player's input for each tick.

use crate::app::App;
use crate::base::{Data, Message, Player, Refusal};
use crate::input::{Controls, Inputs};
use std::collections::VecDeque;

/// Gathers one player's keys, buttons, axes and commands between ticks.
///
/// Each tick takes one change of each button, and of the direction of each axis. So a tap between two ticks is a press in the first and a release in
/// the next, and none is lost or seen twice.
#[derive(Clone, Debug)]
pub struct Pad {
    app: App,
    /// What the last tick was given.
    sent: Controls,
    /// For each button, the changes that no tick has taken.
    changes: [u8; Controls::BUTTONS],
    axes: [AxisQueue; Controls::AXES],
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

/// The values that ticks have yet to take of one axis: one for each time that its keys changed its direction.
#[derive(Clone, Debug, Default)]
struct AxisQueue {
    /// What the last tick took.
    taken: AxisValue,
    waiting: VecDeque<AxisValue>,
}

#[derive(Clone, Copy, Debug, Default)]
struct AxisValue {
    /// -1, 0 or 1, by the keys that count as down.
    direction: i8,
    steps: i16,
}

impl AxisQueue {
    fn push(&mut self, direction: i8, steps: i16) {
        let previous = |queue: &Self| queue.waiting.iter().nth_back(1).unwrap_or(&queue.taken).direction;
        // From one side to the other, the rest in between would only delay the turn.
        let turns = |last: &AxisValue| last.direction == 0 && previous(self) != direction;
        let replaces = |last: &AxisValue| last.direction == direction || turns(last);
        if self.waiting.back().is_some_and(replaces) || self.waiting.len() == Pad::MOST_CHANGES.into() {
            self.waiting.pop_back();
        } else if self.waiting.len() == 1 && self.waiting[0].direction == self.taken.direction {
            // It moved only by degrees, which a change of direction need not wait for.
            self.waiting.clear();
        }
        self.waiting.push_back(AxisValue { direction, steps });
    }

    /// Forgets what waits, for a value that comes from no key.
    fn replace(&mut self, steps: i16) {
        self.waiting.clear();
        self.taken = AxisValue { direction: 0, steps };
    }

    fn take(&mut self) -> i16 {
        self.taken = self.waiting.pop_front().unwrap_or(self.taken);
        self.taken.steps
    }
}

impl Pad {
    /// Past this many waiting changes, whole taps are dropped, so that mashing a key in a pause does not play on after it.
    const MOST_CHANGES: u8 = 16;

    /// A pad with nothing held.
    pub fn new(app: &App) -> Self {
        let (changes, axes) = ([0; Controls::BUTTONS], Default::default());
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
        self.axes[index].replace(steps(value));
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
            let is_down = |keys| i8::from(self.pushes_of(keys).any(|push| push.down));
            let value = furthest(&axis.keys) - furthest(&axis.negative_keys);
            let direction = is_down(&axis.keys) - is_down(&axis.negative_keys);
            self.axes[index].push(direction, value);
        }
        true
    }

    fn pushes_of(&self, keys: &[&'static str]) -> impl Iterator<Item = &Push> {
        self.pushes.iter().filter(|push| keys.iter().any(|key| key.eq_ignore_ascii_case(push.key)))
    }

    /// Lets go of everything, as when a window loses the keyboard.
    pub fn release_all(&mut self) {
        self.pushes.clear();
        self.axes.iter_mut().for_each(|axis| axis.push(0, 0));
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
        self.sent.axes = self.axes.each_mut().map(AxisQueue::take);
        inputs.hold(player, self.sent);
        self.commands.drain(..).for_each(|command| _ = inputs.command(player, command));
    }
}

fn steps(value: f32) -> i16 {
    (value * f32::from(i16::MAX)).round() as i16
}
