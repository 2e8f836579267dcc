//! Declaring a game's buttons, axes and seats.

use super::Autopilot;
use super::builder::AppBuilder;
use crate::input::{Axis, Button, KeyBinding};

impl AppBuilder {
    /// Registers a button, and the keys that hold it by default.
    pub fn button(&mut self, button: Button, keys: impl IntoIterator<Item = &'static str>) -> &mut Self {
        let keys = keys.into_iter().collect();
        self.actions.buttons.push(KeyBinding { name: button.name(), keys, negative_keys: Vec::new() });
        self
    }

    /// Registers an axis, and the keys that push it towards -1 and towards 1 by default.
    pub fn axis(
        &mut self,
        axis: Axis,
        negative: impl IntoIterator<Item = &'static str>,
        positive: impl IntoIterator<Item = &'static str>,
    ) -> &mut Self {
        let (keys, negative_keys) = (positive.into_iter().collect(), negative.into_iter().collect());
        self.actions.axes.push(KeyBinding { name: axis.name(), keys, negative_keys });
        self
    }

    /// Lets up to this many players share one machine, at most eight. The default is one.
    pub fn seats(&mut self, count: usize) -> &mut Self {
        self.actions.seats = count;
        self
    }

    /// Sets some of the bound keys apart, so that one more player can join with them. Until one does, they work for the
    /// first player like any other.
    pub fn keyboard_part(&mut self, keys: impl IntoIterator<Item = &'static str>) -> &mut Self {
        self.actions.keyboard_parts.push(keys.into_iter().collect());
        self
    }

    /// Has only this button take a free [seat](Self::seats), where by default any button does.
    pub fn join_button(&mut self, button: Button) -> &mut Self {
        self.actions.join_button = Some(button);
        self
    }

    /// Makes the pointer's position in the world a part of its player's input, for [`Input::pointer`](crate::Input::pointer).
    pub fn pointer_input(&mut self) -> &mut Self {
        self.actions.has_pointer = true;
        self
    }

    /// Gives the game a way to play itself.
    pub fn autopilot(&mut self, autopilot: Autopilot) -> &mut Self {
        self.autopilot = Some(autopilot);
        self
    }
}
