//! A check of the whole structure. Part of it guards every load, so it takes linear time, and no rule leans on one that
//! has not been checked yet.

use super::World;
use crate::actor::Owner;
use crate::base::{Actor, Boxed, Broken, Error, Gather, Result, Role, Stage, TypeIndex, holds};
use crate::inspect::{Inspect, ReadsWorld};
use crate::lifecycle::Step;
use crate::store::Gates;
use std::collections::BTreeSet;

type Checked<T = ()> = Result<T, Broken>;

/// A counter above this could overflow in play.
const MOST_COUNTED: u64 = u64::MAX / 2;

impl World {
    /// Checks the world's whole structure, and names the first rule that does not hold. It is meant for tests.
    pub fn validate(&self) -> Result {
        self.store.validate().map_err(Error::msg)?;
        let pending = &self.records.pending;
        let idle = pending.starts.is_empty() && pending.events.is_empty() && pending.endings.is_empty();
        let idle =
            idle && pending.removals.is_empty() && pending.replacements.is_empty() && pending.kept_values.is_empty();
        let idle = idle && pending.reached.is_empty() && pending.running_state == Default::default();
        holds(idle && self.records.state.levels.requests.is_empty(), "nothing is pending at rest", None)?;
        let living = self.check_links()?;
        self.check_records(&living)?;
        Ok(living.iter().try_for_each(|&node| self.check_derived(node))?)
    }

    /// Checks the indices and lists by which all else is reached, and returns the living nodes.
    fn check_links(&self) -> Checked<Vec<Actor>> {
        let (store, state) = (self.store.reader(), &self.records.state);
        holds(state.nodes.all().len() == self.store.slot_count(), "each slot has a node", None)?;
        state.nodes.check_details()?;
        let (mut living, mut pending) = (Vec::new(), Vec::new());
        for (record, slot) in state.nodes.all().iter().zip(0..) {
            let (node, stage) = (store.handle(slot), record.stage);
            holds(stage != Stage::Ending, "nothing is ending at rest", node)?;
            holds(stage.is_alive() == store.has_data(node), "exactly the living have data", node)?;
            holds(stage.is_alive() || record.details == 0, "no details are leaked", node)?;
            holds(stage == Stage::Gone || !self.store.is_free(slot), "only what is gone has a free slot", node)?;
            living.extend(stage.is_alive().then_some(node));
            pending.extend((stage == Stage::PendingKill).then_some(node));
        }
        let mut pending_kill: Vec<Actor> = state.pending_kill.iter().map(|ended| ended.actor).collect();
        pending_kill.sort_unstable();
        holds(pending_kill == pending, "each pending kill is listed", None)?;
        state.nodes.check_family(&living, |node| self.is_alive(node))?;
        state.timers.check(&living, &state.nodes).map(|()| living)
    }

    /// Checks that what the records mention is there.
    pub(super) fn check_records(&self, living: &[Actor]) -> Checked {
        let (world_ref, state) = (self.world_ref(), &self.records.state);
        holds(living.len() == state.nodes.count, "the count of nodes is right", None)?;
        let actors = living.iter().filter(|&&node| !self.is_part(node)).count();
        holds(actors == self.actor_count(), "the count of actors is right", None)?;
        holds(state.clock.tick.max(state.levels.last_id) <= MOST_COUNTED, "ticks and levels can go on", None)?;
        let levels: BTreeSet<u16> = state.levels.loaded.iter().map(|level| level.number).chain([0]).gather();
        holds(levels.len() == state.levels.loaded.len() + 1, "each level has a number of its own", None)?;
        for &node in living {
            holds(levels.contains(&state.nodes[node].level), "a node's level is loaded", node)?;
            self.check_node(node)?;
        }

        let owned = |Owner { node, kind }| match node {
            Some(node) => {
                self.is_alive(node) && (kind.0 == 0 || world_ref.has(node, kind) || state.systems.contains_key(&kind))
            }
            None => true,
        };
        for timer in state.timers.all() {
            holds(owned(timer.owner), "no timer outlives its owner", timer.owner.node)?;
        }
        for (listener, source) in state.subscriptions.all() {
            holds(owned(listener) && self.is_alive(source), "no subscription outlives either side", source)?;
            let known = listener.node.into_iter().chain([source]).all(|node| state.nodes.details(node).subscribed);
            holds(known, "both sides know that they have subscriptions", source)?;
        }
        for (&node, events) in &state.waiting {
            let addressed = events.iter().all(|queued| queued.to == Some(node));
            holds(addressed && self.stage(node) == Stage::Starting, "events wait only for a start", node)?;
        }
        for (&(kind, node), pace) in &state.intervals {
            let runs = world_ref.has(node, kind) && state.nodes.details(node).has_intervals && pace.steps < u32::MAX;
            holds(runs, "no interval outlives its controller", node)?;
        }
        for (&caller, deferred) in &state.deferred {
            let waits = |&node| self.is_alive(node) && state.nodes.details(node).caller == Some(caller);
            holds(self.is_alive(caller) && deferred.iter().all(waits), "a deferred spawn and its caller live", caller)?;
        }
        for (&player, player_state) in state.players.iter() {
            let held =
                |&actor: &Actor| world_ref.details(actor).is_some_and(|details| details.own.authority == Some(player));
            holds(player_state.possessed.iter().all(held), "a player's actors know their player", None)?;
        }
        for system in state.systems.values() {
            holds(
                system.member_slots().all(|slot| self.is_alive(world_ref.store.handle(slot))),
                "a group's members live",
                None,
            )?;
        }
        self.check_pools(living)?;
        self.check_types()
    }

    fn check_node(&self, node: Actor) -> Checked {
        let (world_ref, nodes) = (self.world_ref(), &self.records.state.nodes);
        let (details, playing) = (nodes.details(node), nodes[node].stage == Stage::Playing);
        holds(playing == (nodes[node].step == Step::Begun), "playing means begun", node)?;
        holds(nodes[node].step <= Step::Begun, "what lives has not been cleared", node)?;
        holds(
            (details.depth as usize) < world_ref.catalog.limits.hierarchy,
            "the hierarchy is within its limit",
            node,
        )?;
        for (at, flags) in details.flags.iter().enumerate() {
            let once = details.flags[..at].iter().all(|other| other.kind != flags.kind);
            holds(once && world_ref.has(node, flags.kind), "only controllers that are there differ", node)?;
            holds(!playing || flags.step.is_none(), "a playing node's controllers have begun", node)?;
            holds(flags.step <= Some(Step::Begun), "what lives has not been cleared", node)?;
        }
        Ok(())
    }

    fn check_pools(&self, living: &[Actor]) -> Checked {
        let state = &self.records.state;
        let mut alive = vec![0; state.pools.all().len()];
        for &node in living {
            let Some(pooled) = state.nodes.details(node).pooled else { continue };
            holds((pooled.pool as usize) < alive.len(), "a pooled node has a pool", node)?;
            alive[pooled.pool as usize] += u32::from(pooled.nth == 0);
        }
        holds(state.pools.all().iter().map(|pool| pool.alive).eq(alive), "a pool's count is right", None)
    }

    /// Checks that each boxed value has the type that its place calls for.
    fn check_types(&self) -> Checked {
        let (catalog, state) = (&self.app.0.catalog, &self.records.state);
        let kind_of = |value: &Boxed| catalog.types.kind_of(value.id());
        let is = |value: &Boxed, kind: TypeIndex, role| kind_of(value) == kind && catalog.types[kind].role == role;
        let resources = state.resources.iter().all(|(&kind, value)| is(value, kind, Role::Resource));
        holds(resources, "what was saved as a resource is one", None)?;
        let systems = state.systems.iter();
        let mut systems =
            systems.map(|(&kind, system)| system.value.as_ref().map(|value| is(value, kind, Role::System)));
        holds(systems.all(|fits| fits == Some(true)), "what was saved as a system is one", None)?;
        let mut scripts = state.pending_kill.iter().filter_map(|ended| ended.script.as_deref());
        holds(scripts.all(|script| catalog[kind_of(script)].script), "a pending kill keeps only a script", None)
    }

    /// Checks what is not saved, but follows from the records.
    fn check_derived(&self, node: Actor) -> Checked {
        let (nodes, gates) = (&self.records.state.nodes, self.store.reader().gates(node));
        let playing = nodes[node].stage == Stage::Playing;
        holds(playing != gates.intersects(Gates::NOT_PLAYING), "exactly the playing may tick", node)?;
        let simulates = nodes.details(node).effective.simulates();
        holds(!playing || gates.intersects(Gates::CULLED) != simulates, "gates follow culling", node)?;
        let world_ref = self.world_ref();
        let in_step = world_ref
            .kinds(node)
            .all(|kind| world_ref.store.is_blocked(node, kind) != world_ref.may_run(node, kind, Gates::OF_CONTROLLER));
        holds(!playing || in_step, "passes leave out exactly the controllers that may not run", node)?;
        holds(nodes.is_listed(node), "names and tags are listed", node)
    }
}
