//! What comes into a tick from outside.

use super::actions::Controls;
use crate::base::{Boxed, Data, Message, Player};
use serde::{Deserialize, Serialize};

/// The event in which a player's command is delivered to the world.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Command<C> {
    /// Who gave it.
    pub player: Player,
    /// What they asked for.
    pub value: C,
}

pub(crate) type Wrap = fn(Player, &Message) -> Option<Boxed>;

impl<C: Data> Command<C> {
    pub(crate) const WRAP: Wrap = |player, value| Some(Boxed::new(Self { player, value: value.get::<C>()?.clone() }));
}

/// All that comes into one tick from outside. With the world before it, this decides the world after it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Inputs {
    pub(crate) joins: Vec<Player>,
    pub(crate) leaves: Vec<Player>,
    pub(crate) controls: Vec<(Player, Controls)>,
    pub(crate) commands: Vec<(Player, Message)>,
}

impl Inputs {
    /// Nothing new: each player holds what they held.
    pub fn new() -> Self {
        Self::default()
    }

    /// A player joins, before this tick's commands. If they are in the world already, nothing happens.
    pub fn join(&mut self, player: Player) -> &mut Self {
        self.joins.push(player);
        self
    }

    /// A player leaves, before anyone joins in this tick.
    pub fn leave(&mut self, player: Player) -> &mut Self {
        self.leaves.push(player);
        self
    }

    /// What a player holds from this tick on.
    pub fn hold(&mut self, player: Player, controls: Controls) -> &mut Self {
        self.controls.retain(|(other, _)| *other != player);
        self.controls.push((player, controls));
        self
    }

    /// A player's command, which is delivered as a [`Command`]. They must [`join`](Self::join) in this tick or before.
    pub fn command<C: Data>(&mut self, player: Player, command: C) -> &mut Self {
        self.commands.push((player, Message::new(command)));
        self
    }

    /// What it says that a player holds. With `None` they go on holding what they held.
    pub fn held_by(&self, player: Player) -> Option<Controls> {
        self.controls.iter().find(|(other, _)| *other == player).map(|&(_, controls)| controls)
    }

    /// Its commands, in the order of delivery.
    pub fn commands(&self) -> impl ExactSizeIterator<Item = (Player, &Message)> {
        self.commands.iter().map(|(player, command)| (*player, command))
    }

    /// Empties it, keeping its buffers.
    pub fn clear(&mut self) {
        self.joins.clear();
        self.leaves.clear();
        self.controls.clear();
        self.commands.clear();
    }
}
