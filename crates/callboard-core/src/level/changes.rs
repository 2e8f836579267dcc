//! Loading and unloading levels.

use super::loaded::{LevelRequest, Loaded};
use crate::base::{Actor, EndReason, Error, Gather, LevelId, Limits, Refusal, Result, TypeIndex};
use crate::dispatcher::Dispatcher;
use crate::lifecycle::SpawnOrigin;
use crate::spawn::{LevelPlan, Placing};
use litemap::LiteMap;
use smol_str::SmolStr;
use std::sync::Arc;

/// The levels whose actors a change ends.
#[derive(Clone, Copy)]
enum Leaving {
    None,
    One(u16),
    All,
}

impl Dispatcher<'_> {
    /// Carries out the changes that were asked for, and then those that their hooks ask for.
    #[inline]
    pub fn change_levels(&mut self) {
        for round in 0.. {
            let (world, levels) = (self.read(), &self.records.state.levels);
            let adrift =
                levels.loaded.iter().filter(|level| level.anchor.is_some_and(|anchor| !world.is_alive(anchor)));
            let mut requests: Vec<_> = adrift.map(|level| LevelRequest::Remove(level.id)).collect();
            requests.append(&mut self.records.state.levels.requests);
            let Some(last) = requests.last() else { return };
            if round == Limits::NESTING {
                return self.drop_changes(last);
            }
            for request in requests {
                self.set_site(TypeIndex::NONE, "level change");
                self.guarded((None, TypeIndex::NONE), |this| this.change_level(request));
                self.settle();
            }
        }
    }

    #[cold]
    fn drop_changes(&mut self, last: &LevelRequest) {
        let name = |id| self.records.state.levels.get(id).map_or("", |level| &*level.name);
        let (verb, name) = match last {
            LevelRequest::Open(_, name) => ("open", &**name),
            LevelRequest::Add(_, name, _) => ("add", &**name),
            LevelRequest::Remove(id) => ("remove", name(*id)),
            LevelRequest::Restart(id) => ("restart", name(*id)),
        };
        let limit = Refusal::Limit { what: "changes of level that each ask for the next", limit: Limits::NESTING };
        self.fault(
            "level change",
            None,
            Error::msg(format_args!("a request to {verb} `{name}` was dropped, as {limit}")),
        );
    }

    /// A level that an earlier change has taken out needs nothing more.
    fn change_level(&mut self, request: LevelRequest) -> Result {
        let loaded = |id| self.records.state.levels.get(id).cloned();
        match request {
            LevelRequest::Open(id, name) => {
                self.check_level(&name, None, Leaving::All)?;
                self.end_level_actors(Leaving::All, EndReason::LevelTransition);
                self.records.state.levels.loaded.clear();
                self.reset_resources();
                self.guarded((None, TypeIndex::NONE), |this| Ok(this.load(id, name, 1, None)?));
                self.move_travellers(Leaving::All, self.records.state.levels.main());
            }
            LevelRequest::Add(_, _, Some(anchor)) if !self.read().is_alive(anchor) => {}
            LevelRequest::Add(id, name, anchor) => {
                self.check_level(&name, anchor, Leaving::None)?;
                let limit = Refusal::Limit { what: "loaded levels", limit: u16::MAX.into() };
                self.load(id, name, self.records.state.levels.unused_number().ok_or(limit)?, anchor)?;
            }
            LevelRequest::Remove(id) => {
                let Some(level) = loaded(id) else { return Ok(()) };
                self.end_level_actors(Leaving::One(level.number), EndReason::RemovedFromWorld);
                self.records.state.levels.loaded.retain(|level| level.id != id);
                self.move_travellers(Leaving::One(level.number), self.records.state.levels.main());
            }
            LevelRequest::Restart(id) => {
                let Some(level) = loaded(id) else { return Ok(()) };
                self.check_level(&level.name, level.anchor, Leaving::One(level.number))?;
                self.end_level_actors(Leaving::One(level.number), EndReason::LevelTransition);
                self.move_travellers(Leaving::One(level.number), level.number);
                if level.number == self.records.state.levels.main() {
                    self.reset_resources();
                }
                self.load(id, level.name, level.number, level.anchor)?;
            }
        }
        Ok(())
    }

    /// Checks that a level will fit once others have left, before anything is ended.
    fn check_level(&mut self, name: &SmolStr, anchor: Option<Actor>, leaving: Leaving) -> Result<(), Refusal> {
        let plan = self.catalog.content.level(name)?;
        let (ending, skipped) = (self.ending(leaving), self.travellers(name, plan).1);
        let (nodes, pools) = (&self.records.state.nodes, &self.records.state.pools);
        let (mut count, mut freed) = (0, LiteMap::<_, u32>::new());
        let is_top = |&&root: &&Actor| !nodes.lineage(root).skip(1).any(|above| ending.binary_search(&above).is_ok());
        let ends = |node| !nodes.details(node).persistent;
        for node in ending.iter().filter(is_top).flat_map(|&root| nodes.walk(root, ends)) {
            count += 1;
            if let Some(pooled) = nodes.details(node).pooled.filter(|pooled| pooled.nth == 0) {
                *freed.entry(pools[pooled.pool].prefab.clone()).or_default() += 1;
            }
        }
        let coming = skipped.iter().filter(|&&skipped| !skipped).count();
        let cx = self.cx();
        cx.check_room(coming.saturating_sub(count), plan.recipe.depth, anchor)?;
        cx.check_pools(&plan.recipe, &skipped, |prefab| freed.get(prefab).copied().unwrap_or(0))
    }

    /// The living nodes of these levels, in order.
    fn members(&self, leaving: Leaving) -> Vec<Actor> {
        let (store, nodes) = (self.store.reader(), &self.records.state.nodes);
        match leaving {
            Leaving::None => Vec::new(),
            Leaving::One(level) => nodes.slots_in_level(level).map(|slot| store.handle(slot)).collect(),
            Leaving::All => {
                let living = nodes.all().iter().zip(0..).filter(|(node, _)| node.stage.is_alive());
                living.map(|(_, slot)| store.handle(slot)).collect()
            }
        }
    }

    /// The topmost living actors of these levels that are not persistent, in order.
    fn ending(&self, leaving: Leaving) -> Vec<Actor> {
        let (members, nodes) = (self.members(leaving).into_iter(), &self.records.state.nodes);
        let topmost =
            |node: Actor| nodes.details(node).parent.is_none_or(|parent| nodes[parent].level != nodes[node].level);
        members.filter(|&node| topmost(node) && !nodes.details(node).persistent).collect()
    }

    /// What the teardown hooks spawn into these levels ends too.
    fn end_level_actors(&mut self, leaving: Leaving, reason: EndReason) {
        const GENERATIONS: usize = 8;
        let was_closed = self.records.pending.closed;
        for generation in 0..=GENERATIONS {
            let ending = self.ending(leaving);
            if ending.is_empty() {
                break;
            }
            if generation == GENERATIONS {
                self.records.pending.closed = Some("unloads a level whose actors keep spawning as they end");
            }
            for root in ending {
                self.detach_travellers(root);
                self.cx().end(root, reason);
            }
            self.settle();
        }
        self.records.pending.closed = was_closed;
        self.note_travellers(leaving);
        self.set_site(TypeIndex::NONE, "level change");
    }

    /// Makes roots of the topmost persistent actors below a node that is about to end with its level.
    fn detach_travellers(&mut self, root: Actor) {
        let nodes = &self.records.state.nodes;
        let is_persistent = |node: Actor| nodes.details(node).persistent;
        let below = nodes.walk(root, |node| !nodes.parent(node).is_some_and(is_persistent));
        let travellers: Vec<Actor> = below.filter(|&node| is_persistent(node) && self.read().is_alive(node)).collect();
        for actor in travellers {
            self.detach(actor);
        }
    }

    /// Makes an actor a root, where it stands.
    pub(crate) fn detach(&mut self, actor: Actor) {
        self.set_site(TypeIndex::NONE, "before_detach");
        for keep_in_place in &self.hook_table.before_detach {
            self.guarded((Some(actor), TypeIndex::NONE), |this| keep_in_place(&mut this.cx(), actor));
        }
        self.guarded((Some(actor), TypeIndex::NONE), |this| Ok(this.cx().set_parent(actor, None)?));
    }

    /// Whether a node lives, and is or is below a persistent actor.
    pub(crate) fn travels(&self, node: Actor) -> bool {
        let nodes = &self.records.state.nodes;
        self.read().is_alive(node) && nodes.lineage(node).any(|above| nodes.details(above).persistent)
    }

    /// Remembers the placements that have become persistent in play, or are carried off by one that is.
    fn note_travellers(&mut self, leaving: Leaving) {
        let mut found = Vec::new();
        for level in self.records.state.levels.loaded.iter().filter(|level| leaving.has(level.number)) {
            let placed = level.nodes.iter().zip(0..).filter_map(|(&node, at)| Some((node?, at)));
            let travelling = placed.filter(|&(node, _)| self.travels(node));
            found.extend(travelling.map(|(node, at)| ((level.name.clone(), at), node)));
        }
        self.records.state.levels.travellers.extend(found);
    }

    /// Moves the persistent actors that are left in these levels to one that stays or comes.
    fn move_travellers(&mut self, leaving: Leaving, level: u16) {
        let (travellers, nodes) = (self.members(leaving), &mut self.records.state.nodes);
        match leaving {
            Leaving::None => {}
            Leaving::One(left) => nodes.levels.clear(left),
            Leaving::All => nodes.levels = Default::default(),
        }
        for node in travellers {
            nodes.set_level(node, level);
        }
    }

    fn reset_resources(&mut self) {
        for (kind, first) in self.catalog.resources.iter().filter(|(kind, _)| self.catalog[**kind].per_level) {
            self.guarded((None, TypeIndex::NONE), |this| {
                Ok(this.records.state.resources.insert(*kind, first.clone().into()).is_some())
            });
        }
    }

    /// For each of a level's nodes, its handle if it is part of a persistent placement that lives, and whether it is.
    fn travellers(&self, name: &SmolStr, plan: &LevelPlan) -> (Vec<Option<Actor>>, Vec<bool>) {
        let (nodes, known) = (&plan.recipe.nodes, &self.records.state.levels.travellers);
        let (mut handles, mut skipped) = (vec![None; nodes.len()], vec![false; nodes.len()]);
        let known = known.range((name.clone(), 0)..(name.clone(), nodes.len() as u32));
        for (at, &node) in known.map(|((_, at), node)| (*at as usize, node)) {
            if !skipped[at] && self.travels(node) {
                skipped[at..nodes[at].end as usize].fill(true);
            }
            handles[at] = skipped[at].then_some(node);
        }
        (handles, skipped)
    }

    pub(crate) fn load(
        &mut self,
        id: LevelId,
        name: SmolStr,
        number: u16,
        anchor: Option<Actor>,
    ) -> Result<(), Refusal> {
        let plan = self.catalog.content.level(&name)?;
        let (mut handles, skipped) = self.travellers(&name, plan);
        // Teardown hooks have run since the check, and may have ended the anchor or filled the world.
        let coming = skipped.iter().filter(|&&skipped| !skipped).count();
        self.cx().check_room(coming, plan.recipe.depth, anchor)?;
        let mut placing = Placing {
            parent: anchor,
            part: false,
            level: number,
            loading: Some((id, &name)),
            origin: SpawnOrigin::Loaded(plan.version),

            handles: &mut handles,
            skipped: &skipped,
        };
        self.cx().place(&plan.recipe, &mut placing, None);

        let levels = &mut self.records.state.levels;
        for (root, node) in plan.recipe.nodes.iter().enumerate().filter(|(_, node)| node.persistent) {
            let tree = (root as u32..node.end).filter_map(|at| Some(((name.clone(), at), handles[at as usize]?)));
            levels.travellers.extend(tree);
        }
        let placed = plan.placements.iter().filter_map(|(key, &at)| Some((key.clone(), handles[at as usize]?)));
        let placed = Arc::new(placed.gather());
        let level = Loaded { id, name, number, anchor, placed, nodes: handles.into(), names: Arc::default() };
        let restarted = levels.loaded.iter_mut().find(|level| level.id == id);
        match restarted {
            Some(restarted) => *restarted = level,
            None => levels.loaded.push(level),
        }
        Ok(())
    }
}

impl Leaving {
    fn has(self, level: u16) -> bool {
        match self {
            Self::None => false,
            Self::One(number) => number == level,
            Self::All => true,
        }
    }
}
