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
    pointer: Option<[i32; 2]>,
    commands: Vec<Message>,
}

/// What a key works: a button, or one side of an axis, by its place in the app's list.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::exhaustive_enums, reason = "only the host's crate uses it")]
pub enum Control {
    Button(usize),
    Negative(usize),
    Positive(usize),
}

/// A key that is not at rest, and one thing that it works.
#[derive(Clone, Copy, Debug)]
struct Push {
    control: Control,
    /// Tells this key from the others that work the same control.
    source: u64,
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
        let (sent, axes, pushes, pointer, commands) = Default::default();
        Self { app: app.clone(), sent, changes: [0; Controls::BUTTONS], axes, pushes, pointer, commands }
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
        let (app, mut is_bound) = (self.app.clone(), false);
        let buttons = app.buttons().iter().enumerate().map(|(index, button)| (Control::Button(index), &button.keys));
        let axes = app.axes().iter().enumerate().flat_map(|(index, axis)| {
            [(Control::Negative(index), &axis.negative_keys), (Control::Positive(index), &axis.keys)]
        });
        for (control, keys) in buttons.chain(axes) {
            if let Some(source) = keys.iter().position(|bound| bound.eq_ignore_ascii_case(key)) {
                self.push(control, source as u64, tilt);
                is_bound = true;
            }
        }
        is_bound
    }

    /// Like [`tilt`](Self::tilt), for a host that has bindings of its own. It gives each of its keys another `source`,
    /// from 2^32 up.
    #[doc(hidden)]
    pub fn push(&mut self, control: Control, source: u64, tilt: f32) {
        let is_same = |push: &mut Push| (push.control, push.source) == (control, source);
        let was_down = self.pushes.extract_if(.., is_same).last().is_some_and(|push| push.down);
        if tilt > 0.0 {
            let down = tilt > if was_down { 0.4 } else { 0.6 };
            self.pushes.push(Push { control, source, tilt: tilt.clamp(0.0, 1.0), down });
        }
        let pushes_of = |control| self.pushes.iter().filter(move |push| push.control == control);
        let is_down = |control| pushes_of(control).any(|push| push.down);
        match control {
            Control::Button(index) => self.set_index(index, is_down(control)),
            Control::Negative(index) | Control::Positive(index) => {
                let furthest = |control| pushes_of(control).map(|push| steps(push.tilt)).max().unwrap_or(0);
                let (negative, positive) = (Control::Negative(index), Control::Positive(index));
                let direction = i8::from(is_down(positive)) - i8::from(is_down(negative));
                let value = furthest(positive) - furthest(negative);
                self.axes[index].push(direction, value);
            }
        }
    }

    /// Points at a position in the world, or with `None` at nothing. Ticks read it as [`Input::pointer`](crate::Input::pointer).
    pub fn point(&mut self, position: Option<[f32; 2]>) -> Result<(), Refusal> {
        if let Some(position) = position.filter(|position| !position.iter().all(|value| value.is_finite())) {
            return Err(Refusal::Invalid(format!("a pointer cannot be at {position:?}")));
        }
        self.pointer = position.map(|position| position.map(|value| (value * Controls::POINTER_STEPS).round() as i32));
        Ok(())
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
        self.sent.pointer = self.pointer;
        inputs.hold(player, self.sent);
        self.commands.drain(..).for_each(|command| _ = inputs.command(player, command));
    }
}

fn steps(value: f32) -> i16 {
    (value * f32::from(i16::MAX)).round() as i16
}
