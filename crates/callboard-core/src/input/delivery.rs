//! Giving a tick's inputs to the world.

use super::actions::{Input, PlayerState};
use super::inputs::Inputs;
use crate::base::{Refusal, Role, TypeIndex};
use crate::dispatcher::Dispatcher;
use crate::event::{PlayerJoined, PlayerLeft};
use crate::hook::Hook;
use crate::store::Gates;

impl Dispatcher<'_> {
    pub(crate) fn update_players(&mut self, inputs: &Inputs) {
        for &player in &inputs.leaves {
            if self.records.state.players.contains_key(&player) {
                self.tell_world(PlayerLeft { player });
                while let Some(&actor) = self.records.state.players[&player].possessed.last() {
                    self.cx().unpossess(actor);
                }
                self.records.state.players.remove(&player);
            }
        }
        for &player in &inputs.joins {
            if !self.records.state.players.contains_key(&player) {
                self.records.state.players.insert(player, PlayerState::default());
                self.tell_world(PlayerJoined { player });
            }
        }
        for (_, state) in &mut self.records.state.players {
            state.before = state.now;
        }
        for &(player, controls) in &inputs.controls {
            match self.records.state.players.get_mut(&player) {
                Some(player_state) => player_state.now = controls,
                None => self.fault("step", None, Refusal::NoSuchPlayer(player).into()),
            }
        }
        for (&player, player_state) in self.records.state.players.iter() {
            self.records.local.frame_presses.note_tick(self.records.state.clock.tick, player, player_state);
        }
    }

    pub(crate) fn deliver_commands(&mut self, inputs: &Inputs) {
        for (player, command) in &inputs.commands {
            self.set_site(TypeIndex::NONE, "command");
            let event = self.guarded((None, TypeIndex::NONE), |this| {
                let kind = this.catalog.types.of_value_in(&*command.0, Role::Command)?;
                this.records.state.players.get(player).ok_or(Refusal::NoSuchPlayer(*player))?;
                let event = this.hook_table.commands.get(&kind).and_then(|wrap| wrap(*player, command));
                event.iter().try_for_each(|event| this.cx().check_event(event).map(drop))?;
                Ok(event)
            });
            if let Some(event) = event.flatten() {
                self.dropping(None, move |this| this.broadcast_now(&event, Gates::PROXY));
            }
        }
    }

    /// Gives each player's input to the controllers of the actors that they possess, by descending priority.
    pub(crate) fn deliver_input(&mut self) {
        let (catalog, hook_table) = (self.catalog, self.hook_table);
        let paused = self.records.state.clock.paused;
        for (_, state) in &mut self.records.state.players {
            state.begin_phase(0, paused);
        }
        let mut controllers = std::mem::take(&mut self.scratch.controllers);
        // No hook can make a player join or leave.
        for nth in 0..self.records.state.players.len() {
            let Some(player_state) = self.records.state.players.values().nth(nth) else { break };
            let (unknown_input, world) = (self.records.local.unknown_input.clone(), self.read());
            let mut input = Input::new(&catalog.actions, &unknown_input, Some(player_state));
            let possessed = player_state.possessed.iter().flat_map(|&actor| world.controllers(actor));
            controllers.extend(possessed.filter(|&(_, kind)| catalog[kind].has(Hook::Input)));
            controllers.sort_by_key(|&(_, kind)| std::cmp::Reverse(hook_table.controller(kind).declared.priority));
            for (node, kind) in controllers.drain(..) {
                input.pausable = self.read().is_pausable(node, kind);
                if self.read().may_run(node, kind, Gates::FOR_EVENTS | Gates::PROXY | Gates::PAUSED.when(paused)) {
                    let hook = hook_table.controller(kind).hooks.input;
                    self.try_hook((node, kind), Hook::Input, |value, cx| hook(value.into_dyn(), &mut input, cx));
                }
            }
        }
        self.scratch.controllers = controllers;
    }
}
