//! A check of the whole structure, for tests.

use super::World;
use crate::base::{Actor, Error, Result, Stage};
use crate::inspect::{Inspect, Looks};
use crate::records::{Owner, Step};
use crate::store::Gates;

fn check(holds: bool, rule: &str, node: impl Into<Option<Actor>>) -> Result {
    let at = |node: Option<Actor>| node.map(|node| format!(" (at {node})")).unwrap_or_default();
    if holds {
        Ok(())
    } else {
        Err(Error::msg(format_args!("the world is broken; it should hold that {rule}{}", at(node.into()))))
    }
}

impl World {
    /// Checks the world's whole structure, and names the first rule that does not hold. It is slow, and meant for tests.
    pub fn validate(&self) -> Result {
        self.store.validate().map_err(Error::msg)?;
        let (look, state, pending) = (self.peek(), &self.records.state, &self.records.pending);
        let idle = pending.starts.is_empty() && pending.letters.is_empty() && pending.endings.is_empty();
        let idle = idle && pending.removals.is_empty() && pending.replacements.is_empty() && pending.salvage.is_empty();
        check(
            idle && pending.reached.is_empty() && pending.running_states.is_empty(),
            "nothing is pending at rest",
            None,
        )?;

        let all: Vec<Actor> = (0..state.nodes.all().len() as u32).map(|slot| look.store.handle(slot)).collect();
        all.iter().try_for_each(|&node| self.validate_node(node))?;
        let count = |wanted: &dyn Fn(Actor) -> bool| all.iter().filter(|&&node| wanted(node)).count();
        check(count(&|node| self.is_alive(node)) == state.nodes.count, "the count of nodes is right", None)?;
        check(
            count(&|node| self.is_alive(node) && !self.is_part(node)) == self.actor_count(),
            "the count of actors is right",
            None,
        )?;
        check(count(&|node| state.nodes[node].extra != 0) == state.nodes.extras_in_use(), "no extra is leaked", None)?;
        check(
            count(&|node| self.stage(node) == Stage::PendingKill) == state.graves.len(),
            "each pending kill has a grave",
            None,
        )?;

        let owned = |Owner { node, kind }| match node {
            Some(node) => {
                self.is_alive(node) && (kind.0 == 0 || look.has(node, kind) || state.systems.contains_key(&kind))
            }
            None => true,
        };
        state
            .timers
            .all()
            .try_for_each(|timer| check(owned(timer.owner), "no timer outlives its owner", timer.owner.node))?;
        let listed =
            all.iter().map(|&node| Some(node)).chain([None]).map(|node| state.timers.of(node, &state.nodes).count());
        check(listed.sum::<usize>() == state.timers.len(), "each timer is in its owner's list", None)?;
        for (listener, source) in state.subscriptions.all() {
            check(owned(listener) && self.is_alive(source), "no subscription outlives either side", source)?;
        }
        state
            .waiting
            .keys()
            .try_for_each(|&node| check(self.stage(node) == Stage::Starting, "letters wait only for a start", node))?;
        state
            .paces
            .keys()
            .try_for_each(|&(kind, node)| check(look.has(node, kind), "no interval outlives its controller", node))?;
        for (&caller, deferred) in &state.deferred {
            check(
                self.is_alive(caller) && deferred.iter().all(|&node| self.is_alive(node)),
                "a deferred spawn and its caller live",
                caller,
            )?;
        }
        for (&player, seat) in &state.players {
            let held = |&actor: &Actor| look.extra(actor).is_some_and(|extra| extra.own.authority == Some(player));
            check(seat.possessed.iter().all(held), "a player's actors know their player", None)?;
        }
        for (pool, number) in state.pools.all().iter().zip(0..) {
            let seated = |node| {
                look.extra(node).and_then(|extra| extra.seat).is_some_and(|seat| (seat.pool, seat.nth) == (number, 0))
            };
            check(count(&seated) == pool.alive as usize, "a pool's count is right", None)?;
        }
        Ok(())
    }

    fn validate_node(&self, node: Actor) -> Result {
        let (look, state) = (self.peek(), &self.records.state);
        let (nodes, stage) = (&state.nodes, self.stage(node));
        check(stage != Stage::Ending, "nothing is ending at rest", node)?;
        check(stage.is_alive() == look.store.has_data(node), "exactly the living have data", node)?;
        if !stage.is_alive() {
            return Ok(());
        }
        let extra = nodes.extra(node);
        check((stage == Stage::Playing) == (nodes[node].step == Step::Begun), "playing means begun", node)?;
        check(
            (stage == Stage::Playing) != look.store.gates(node).meets(Gates::OFF),
            "exactly the playing may tick",
            node,
        )?;
        check(
            stage != Stage::Playing || look.store.gates(node).meets(Gates::CULLED) != extra.effective.simulates(),
            "gates follow culling",
            node,
        )?;
        check(extra.odd.iter().all(|odd| look.has(node, odd.kind)), "only controllers that are there differ", node)?;
        check(
            stage != Stage::Playing || extra.odd.iter().all(|odd| odd.step.is_none()),
            "a playing node's controllers have begun",
            node,
        )?;
        check(
            nodes[node].level == 0 || state.levels.numbered(nodes[node].level).is_some(),
            "a node's level is loaded",
            node,
        )?;
        check(extra.parent.is_some() || !extra.part, "a part has an actor", node)?;
        check(extra.parent.is_none_or(|parent| self.is_alive(parent)), "a parent outlives its children", node)?;
        check(
            extra.depth == extra.parent.map_or(0, |parent| nodes.extra(parent).depth + 1),
            "depths count ancestors",
            node,
        )?;
        check(
            extra.parent.is_none_or(|parent| nodes.children(parent).any(|child| child == node)),
            "a parent lists its child",
            node,
        )?;
        check(
            nodes.children(node).take(nodes.count).all(|child| self.parent(child) == Some(node)),
            "a child knows its parent",
            node,
        )?;
        check(self.name(node).is_none_or(|name| nodes.named(name).any(|other| other == node)), "a name is listed", node)
    }
}
