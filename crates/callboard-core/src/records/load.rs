//! Fitting records that were read from a save to this build.

use super::{Actions, Body, Catalog, Controls, Letter, Seat, State};
use crate::base::{Boxed, Kind};

impl State {
    /// Drops all that mentions a removed type, and adds what a new world would have of the added ones.
    pub fn fit_types(&mut self, catalog: &Catalog) {
        self.nodes.drop_removed();
        self.subscriptions.drop_removed();
        self.paces.retain(|&(kind, _), _| kind != Kind::REMOVED);
        self.waiting.values_mut().for_each(|letters| letters.retain(|letter| !letter.is_removed()));
        self.graves.iter_mut().for_each(|grave| _ = grave.script.take_if(|script| script.is_removed()));
        for pool in 0..self.pools.all().len() as u32 {
            self.pools[pool].idle.iter_mut().for_each(|idle| idle.retain(|kept| !kept.value.is_removed()));
        }
        self.resources.remove(&Kind::REMOVED);
        for (kind, first) in &catalog.resources {
            self.resources.get_or_insert_with(*kind, || first.clone());
        }
        self.systems.remove(&Kind::REMOVED);
        for (kind, first) in catalog.systems.iter() {
            self.systems.get_or_insert_with(*kind, || first.clone());
        }
        self.clock.step = catalog.step;
    }

    /// Buttons and axes are held by number, and this build may number them differently.
    pub fn fit_controls(&mut self, buttons: &[String], axes: &[String], actions: &Actions) {
        let renumber = |saved: u64| {
            let held = buttons.iter().zip(0..Controls::BUTTONS).filter(|(_, bit)| saved >> bit & 1 != 0);
            held.filter_map(|(name, _)| actions.button(name).ok()).fold(0, |all, bit| all | 1 << bit)
        };
        if !buttons.iter().eq(actions.buttons.iter().map(|button| button.name)) {
            for Seat { now, before, held_when_run, .. } in self.players.values_mut() {
                for held in held_when_run.iter_mut().chain([&mut now.held, &mut before.held]) {
                    *held = renumber(*held);
                }
            }
        }
        for controls in self.players.values_mut().flat_map(|seat| [&mut seat.now, &mut seat.before]) {
            let saved = *controls;
            if !axes.iter().eq(actions.axes.iter().map(|axis| axis.name)) {
                controls.axes.fill(0);
                for (name, value) in axes.iter().zip(saved.axes) {
                    actions.axis(name).into_iter().for_each(|at| controls.axes[at] = value);
                }
            }
        }
    }
}

impl Letter {
    fn is_removed(&self) -> bool {
        let (kind, value): (Kind, Option<&Boxed>) = match &self.body {
            Body::Event(value) | Body::Paired(value) | Body::Change { state: value, .. } => (Kind::NONE, Some(value)),
            Body::Heard { by, event, .. } => (*by, Some(event)),
            Body::Check(machine) => (*machine, None),
            Body::Timer(_) => (Kind::NONE, None),
        };
        kind == Kind::REMOVED || value.is_some_and(Boxed::is_removed)
    }
}
