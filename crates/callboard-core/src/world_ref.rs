//! Reading a world, which is the same from a hook, a render hook and the host.

use crate::actor::{Actors, ControllerFlags, ControllerId, NodeDetails, Nodes};
use crate::base::{Actor, Delta, EndReason, Link, Player, Refusal, Scale, Stage, Time, TypeIndex, Var};
use crate::catalog::Catalog;
use crate::input::Input;
use crate::lifecycle::Step;
use crate::state::Records;
use crate::store::Reader;

#[derive(Clone, Copy)]
pub(crate) struct WorldRef<'a> {
    pub store: Reader<'a>,
    pub records: &'a Records,
    pub catalog: &'a Catalog,
}

impl<'a> WorldRef<'a> {
    #[inline]
    pub fn nodes(self) -> &'a Nodes {
        &self.records.state.nodes
    }

    #[inline]
    pub fn stage(self, node: Actor) -> Stage {
        match self.nodes().all().get(node.slot as usize) {
            Some(found) if self.store.handle(node.slot) == node => found.stage,
            _ => Stage::Gone,
        }
    }

    #[inline]
    pub fn is_alive(self, node: Actor) -> bool {
        self.stage(node).is_alive()
    }

    #[inline]
    pub fn alive(self, node: Actor) -> Result<(), Refusal> {
        if self.is_alive(node) { Ok(()) } else { Err(Refusal::NotAlive(node)) }
    }

    /// Known from when a node is destroyed until it is collected.
    pub fn end_reason(self, node: Actor) -> Option<EndReason> {
        (self.stage(node) != Stage::Gone).then(|| self.nodes()[node].reason)?
    }

    /// Refuses a part, and an actor that is not alive.
    pub fn living_actor(self, node: Actor) -> Result<(), Refusal> {
        self.alive(node)?;
        if self.nodes().details(node).part { Err(Refusal::IsPart(node)) } else { Ok(()) }
    }

    /// Refuses a node whose teardown has ended.
    pub fn require_data(self, node: Actor) -> Result<(), Refusal> {
        self.details(node).map(drop).ok_or(Refusal::NotAlive(node))
    }

    /// `None` once the node's teardown has ended.
    #[inline]
    pub fn details(self, node: Actor) -> Option<&'a NodeDetails> {
        matches!(self.stage(node), Stage::Starting | Stage::Playing | Stage::Ending).then(|| self.nodes().details(node))
    }

    pub fn actor_of(self, node: Actor) -> Option<Actor> {
        self.details(node).map(|_| self.nodes().actor_of(node))
    }

    /// The node's controllers, without those that are leaving.
    #[inline]
    pub fn kinds(self, node: Actor) -> impl DoubleEndedIterator<Item = TypeIndex> + Clone + use<'a> {
        self.store.kinds(node).filter(move |&kind| !self.nodes().flags(node, kind).removed)
    }

    #[inline]
    pub fn has(self, node: Actor, kind: TypeIndex) -> bool {
        self.store.has(node, kind) && !self.nodes().flags(node, kind).removed
    }

    /// The last start hook that a controller of the node has had, at this very moment.
    pub fn step(self, node: Actor, kind: TypeIndex) -> Step {
        let reached = self.records.pending.reached.iter().rfind(|entry| (entry.0, entry.1) == (node, kind));
        reached.map_or_else(|| self.nodes().step(node, kind), |entry| entry.2)
    }

    /// The time that passes for a node in this tick.
    #[inline(always)]
    pub fn delta_of(self, node: Actor) -> Delta {
        #[inline(never)]
        fn scaled(delta: Delta, scale: Scale) -> Delta {
            Time(scale.of(delta.time.0)).into()
        }
        let delta = self.records.state.clock.delta;
        match self.nodes().own_details(node) {
            Some(details) if details.effective.scale != Scale::ONE => scaled(delta, details.effective.scale),
            _ => delta,
        }
    }

    pub fn input(self, player: Option<Player>) -> Input<'a> {
        let player_state = player.and_then(|player| self.records.state.players.get(&player));
        let mut input = Input::new(&self.catalog.actions, &self.records.local.unknown_input, player_state);
        if let Some(player) = player.filter(|_| self.records.local.frame_presses.is_rendering) {
            let held = player_state.map_or(0, |player_state| player_state.now.held);
            input.changes = self.records.local.frame_presses.changes(player, held);
        }
        let (slot, controller) = self.store.running();
        let asker = if controller == TypeIndex::NONE { self.records.local.reports.site.kind } else { controller };
        input.pausable = self.is_pausable(self.store.handle(slot), asker);
        input
    }

    /// Whether any controller or trigger of the node or of its parts handles this event.
    pub fn hears(self, node: Actor, event: TypeIndex) -> bool {
        let handles = |kind: TypeIndex| self.catalog[kind].hears_any || self.catalog[kind].hears.contains(&event);
        let triggers = |node| self.catalog[event].heard_by_members.iter().any(|&system| self.is_member(system, node));
        self.is_alive(node) && self.nodes().scope(node).any(|node| self.kinds(node).any(handles) || triggers(node))
    }

    /// Whether a system has set up a node that has data, and has not torn it down.
    #[inline]
    pub fn is_member(self, system: TypeIndex, node: Actor) -> bool {
        self.records.state.systems.get(&system).is_some_and(|system| system.has_member(node.slot))
    }

    /// A system's living members.
    pub fn members(self, system: TypeIndex) -> Actors {
        let slots = self.records.state.systems.get(&system).into_iter().flat_map(|system| system.member_slots());
        self.living(slots.map(|slot| self.store.handle(slot)))
    }

    /// A variable of the actor that a node with data belongs to.
    pub fn var(self, node: Actor, name: &str) -> Option<&'a Var> {
        self.nodes().labels(self.nodes().actor_of(node))?.vars.get(name)
    }

    /// The living nodes that have all of `kinds`.
    pub fn with_kinds(self, kinds: &[TypeIndex]) -> Actors {
        let mut found = Actors::new();
        self.store.each_with(kinds, |node| {
            let staying = |flags: &ControllerFlags| !flags.removed || !kinds.contains(&flags.kind);
            if self.nodes()[node].stage.is_alive() && self.nodes().details(node).flags.iter().all(staying) {
                found.list.push(node);
            }
        });
        found
    }

    /// Those of `nodes` that are alive.
    pub fn living(self, nodes: impl Iterator<Item = Actor>) -> Actors {
        Actors::of(nodes.filter(|&node| self.is_alive(node)))
    }

    /// A node that has data and the parts below it, parents first.
    pub fn scope(self, root: Actor) -> Actors {
        Actors::of(self.nodes().scope(root))
    }

    /// The controllers of those, in order.
    #[inline]
    pub fn controllers(self, root: Actor) -> impl Iterator<Item = ControllerId> {
        self.nodes().scope(root).flat_map(move |node| self.store.kinds(node).map(move |kind| (node, kind)))
    }

    pub fn link_to(self, node: Actor) -> Option<Link> {
        let levels = &self.records.state.levels;
        let loaded = levels.loaded.iter().find_map(|level| Some((&level.name, level.name_of(node)?)));
        let (level, placement) = loaded.or_else(|| {
            let ((level, at), _) = levels.travellers.iter().find(|(_, traveller)| **traveller == node)?;
            let placements = &self.catalog.content.levels.get(level)?.placements;
            Some((level, &**placements.iter().rfind(|(_, other)| *other == at)?.0))
        })?;
        Some(Link::new(&**level, placement))
    }

    pub fn follow(self, link: &Link) -> Option<Actor> {
        let levels = &self.records.state.levels;
        let own_copy = link.copy.and_then(|copy| levels.get(copy));
        let found = match own_copy.or_else(|| levels.loaded.iter().find(|level| *level.name == *link.level)) {
            Some(level) => level.placed.get(link.placement.as_str()),
            None => {
                let plan = self.catalog.content.levels.get(link.level())?;
                levels.travellers.get(&(link.level().into(), *plan.placements.get(link.placement())?))
            }
        };
        found.copied().filter(|&actor| self.is_alive(actor))
    }
}
