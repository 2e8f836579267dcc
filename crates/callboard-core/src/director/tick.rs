//! One fixed step, from top to bottom.

use super::Director;
use crate::base::{Boxed, Data, EndReason, Error, Kind, Message, Player, Refusal, Role};
use crate::cx::Peek;
use crate::records::{Body, Controls, Hook, Input, Letter, Mode, Phase, PlayerJoined, PlayerLeft, Seat};
use crate::store::Gates;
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

impl Director<'_> {
    pub fn step(&mut self, inputs: &Inputs) {
        if self.records.state.mode != Mode::Playing {
            return self.refuse(Error::msg("only a world that is playing can step; this one is edited or shut down"));
        }
        self.records.local.reports.time_phase(Some("input"));
        let slowed = self.cx().advance_slowdowns();
        self.records.state.clock.advance(slowed);
        self.store.open_fresh();

        self.seat_players(inputs);
        self.deliver_commands(inputs);
        self.deliver_input();
        self.ring_timers();
        self.records.local.reports.time_phase(Some("settle"));
        self.settle();

        self.pace();
        self.run_phase(Phase::BeforeSimulate);
        self.settle();

        self.run_phase(Phase::Simulate);
        self.settle();

        self.run_phase(Phase::AfterSimulate);
        self.collect();
        self.settle();

        self.change_levels();
        self.end_tick();
        self.records.state.players.values_mut().for_each(|seat| seat.released_since = 0);
        self.records.local.reports.time_phase(None);
        if let Some(typo) = self.records.local.typo.take() {
            self.refuse(typo.into());
        }
    }

    #[cold]
    fn refuse(&mut self, error: Error) {
        self.set_site(Kind::NONE, "step");
        self.records.raise(self.catalog, None, error, false);
    }

    fn seat_players(&mut self, inputs: &Inputs) {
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
            if let std::collections::btree_map::Entry::Vacant(seat) = self.records.state.players.entry(player) {
                seat.insert(Seat::default());
                self.tell_world(PlayerJoined { player });
            }
        }
        self.records.state.players.values_mut().for_each(|seat| seat.before = seat.now);
        for &(player, controls) in &inputs.controls {
            match self.records.state.players.get_mut(&player) {
                Some(seat) => seat.now = controls,
                None => self.refuse(Refusal::NoSuchPlayer(player).into()),
            }
        }
    }

    fn deliver_commands(&mut self, inputs: &Inputs) {
        for (player, command) in &inputs.commands {
            self.set_site(Kind::NONE, "command");
            let event = self.guarded((None, Kind::NONE), |this| {
                let kind = this.catalog.types.of_value_in(&*command.0, Role::Command)?;
                this.records.state.players.get(player).ok_or(Refusal::NoSuchPlayer(*player))?;
                let event = this.cast.commands.get(&kind).and_then(|wrap| wrap(*player, command));
                event.iter().try_for_each(|event| this.cx().vet(event).map(drop))?;
                Ok(event)
            });
            self.dropping(None, |this| {
                event.flatten().iter().for_each(|event| this.broadcast_now(event, Gates::PROXY))
            });
        }
    }

    /// Gives each player's input to the controllers of the actors that they possess, by descending priority.
    fn deliver_input(&mut self) {
        let (catalog, cast, mut next) = (self.catalog, self.cast, Some(Player::FIRST));
        let paused = self.records.state.clock.paused;
        self.records.state.players.values_mut().for_each(|seat| seat.begin_phase(0, paused));
        while let Some((&player, seat)) = next.and_then(|from| self.records.state.players.range(from..).next()) {
            next = player.seat().checked_add(1).map(Player::new);
            let (typo, look) =
                (self.records.local.typo.clone(), Peek { store: self.store.reader(), records: self.records, catalog });
            let mut input = Input::new(&catalog.actions, &typo, Some(seat));
            let mut cells = self.scratch.cells.pop().unwrap_or_default();
            for node in seat.possessed.iter().flat_map(|&actor| look.nodes().scope(actor)) {
                cells.extend(look.kinds(node).filter(|&kind| catalog[kind].has(Hook::Input)).map(|kind| (node, kind)));
            }
            cells.sort_by_key(|&(_, kind)| std::cmp::Reverse(cast.member(kind).priority));
            for &(node, kind) in &cells {
                input.pausable = self.look().is_pausable(node, kind);
                if self.look().may_run(node, kind, Gates::FOR_EVENTS | Gates::PROXY | Gates::PAUSED.when(paused)) {
                    let hook = cast.member(kind).hooks.input;
                    self.try_hook((node, kind), Hook::Input, |value, cx| hook(value.into_dyn(), &mut input, cx));
                }
            }
            self.recycle(cells);
        }
    }

    /// Ends the actors whose life spans are over, and queues the other timers that are due.
    fn ring_timers(&mut self) {
        let [mut found, mut due] = std::mem::take(&mut self.scratch.due);
        let state = &mut self.records.state;
        state.timers.ring(&state.clock, self.catalog.limits.events, &mut found, &mut due);
        let predicting = self.records.local.predicted_player.is_some();
        let is_proxy = |this: &Self, node| predicting && this.store.reader().gates(node).meets(Gates::PROXY);
        for item in due.drain(..) {
            let Some(timer) = item.timer() else {
                let node = self.store.reader().handle(item.index);
                _ = is_proxy(self, node) || self.cx().end(node, EndReason::LifeSpanExpired);
                continue;
            };
            let Some(entry) = self.records.state.timers.get(timer) else { continue };
            match entry.owner.node {
                Some(node) if is_proxy(self, node) => {
                    _ = self.dropping(Some(node), |this| _ = this.finish_timer(timer))
                }

                to => self.cx().queue(Letter { to, body: Body::Timer(timer) }),
            }
        }
        self.scratch.due = [found, due];
        self.scratch.due.iter_mut().for_each(|buffer| buffer.shrink_to(crate::records::KEPT_CAPACITY));
    }

    /// Decides which of the controllers that tick on an interval have their turn in this tick.
    fn pace(&mut self) {
        let paused = self.records.state.clock.paused;
        let unless = Gates::FOR_PHASES.without(Gates::BETWEEN_TURNS) | Gates::PAUSED.when(paused);
        let (mut paces, mut paid_out) = (std::mem::take(&mut self.records.state.paces), Vec::new());
        for (&(kind, node), pace) in &mut paces {
            if pace.interval == 1 && pace.turn.is_some() {
                paid_out.push((kind, node));
                continue;
            }
            pace.turn = None;
            if self.look().may_run(node, kind, unless) {
                pace.elapsed += self.look().delta_of(node).time;
                pace.steps += 1;
                if pace.steps >= pace.interval {
                    (pace.turn, pace.steps) = (Some(std::mem::take(&mut pace.elapsed)), 0);
                }
            }
        }
        self.records.state.paces = paces;
        for (kind, node) in paid_out {
            self.cx().set_pace(node, kind, 0);
        }
    }
}
