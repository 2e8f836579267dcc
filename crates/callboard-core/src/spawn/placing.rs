//! Making nodes. A bundle, a prefab and a level all go the same way: their recipe is checked and then placed.

use super::pools::{AtCap, Idle, PoolMembership};
use super::recipe::{Blueprint, Capped, Recipe};
use super::request::{Fill, Overrides, Placing, Request, is_placed};
use crate::base::{Actor, EndReason, LevelId, Link, Links, Refusal, TypeIndex, Types, ValueError, Var, unknown};
use crate::cx::WorldCx;
use crate::level::Levels;
use crate::lifecycle::SpawnOrigin;
use crate::state::Mode;
use crate::store::Sink;
use scopeguard::{ScopeGuard, guard};
use std::sync::Arc;

impl WorldCx<'_> {
    /// Spawns the prefab of a request, or else a bare actor, with a bundle laid over its root.
    #[inline(always)]
    pub(crate) fn spawn_tree(&mut self, request: &Request, overrides: Overrides) -> Result<Actor, Refusal> {
        match request.prefab {
            Some(name) => self.spawn_prefab(name, request, overrides),
            None => self.spawn_bare(request, overrides),
        }
    }

    #[inline(never)]
    fn spawn_bare(&mut self, request: &Request, overrides: Overrides) -> Result<Actor, Refusal> {
        self.spawn_recipe(Recipe::BARE, request, overrides)
    }

    #[inline(never)]
    fn spawn_prefab(&mut self, name: &str, request: &Request, overrides: Overrides) -> Result<Actor, Refusal> {
        self.spawn_recipe(self.catalog.content.prefab(name)?, request, overrides)
    }

    #[inline(always)]
    fn spawn_recipe(&mut self, recipe: &Recipe, request: &Request, overrides: Overrides) -> Result<Actor, Refusal> {
        self.check_room(recipe.nodes.len(), recipe.depth, request.parent)?;
        self.check_pools(recipe, &[], |_| 0)?;
        // What a part requires depends on its actor, so a part is checked each time.
        let table = match self.store.table_of((recipe.id, overrides.bundle)).filter(|_| !request.part) {
            Some(table) => table,
            None => self.check_recipe(recipe, request, &overrides)?,
        };

        let (mut one, mut many) = ([None], Vec::new());
        let handles = if recipe.nodes.len() == 1 {
            &mut one[..]
        } else {
            many.resize(recipe.nodes.len(), None);
            &mut many
        };
        let (level, origin) = (self.level_for(request.parent), self.spawn_origin());
        let mut placing =
            Placing { parent: request.parent, part: request.part, level, loading: None, origin, handles, skipped: &[] };
        self.place(recipe, &mut placing, Some((table, overrides.fill)));

        let root = placing.handles[0].expect("a spawn skips no node");
        if request.name.is_some() || request.deferred {
            self.finish_request(root, request);
        }
        Ok(root)
    }

    /// Makes the nodes of a recipe that the caller has checked. `root` is the table of the first, and its bundle.
    #[inline(always)]
    pub(crate) fn place(&mut self, recipe: &Recipe, placing: &mut Placing, mut root: Option<(u32, Fill)>) {
        let mut ahead = 0;
        for (at, handle) in placing.handles.iter_mut().enumerate() {
            if is_placed(placing.skipped, at) {
                (*handle, ahead) = (Some(self.store.upcoming(ahead)), ahead + 1);
            }
        }
        let (handles, skipped, mut idle) = (&*placing.handles, placing.skipped, Vec::new());
        // If a game's `Clone` panics, the half of a tree that was made must not start.
        let mut cx = guard(&mut *self, move |cx| cx.abandon(handles, skipped));
        for at in (0..recipe.nodes.len()).filter(|&at| is_placed(skipped, at)) {
            cx.place_node(recipe, at as u32, placing, root.take(), &mut idle);
        }
        ScopeGuard::into_inner(cx);
        for pool in recipe.capped.iter().filter(|pool| pool.settings.at_cap == AtCap::EndOldest) {
            if pool.roots.iter().any(|&at| is_placed(placing.skipped, at as usize)) {
                self.end_oldest(pool);
            }
        }
    }

    #[cold]
    fn abandon(&mut self, handles: &[Option<Actor>], skipped: &[bool]) {
        for node in (0..handles.len()).filter(|&at| is_placed(skipped, at)).filter_map(|at| handles[at]) {
            self.end(node, EndReason::FailedToStart);
        }
    }

    /// `idle` has the kept values of each pooled tree that this node may be in, under the number of that tree's root.
    #[inline(always)]
    fn place_node(
        &mut self,
        recipe: &Recipe,
        at: u32,
        placing: &Placing,
        root: Option<(u32, Fill)>,
        idle: &mut Vec<(u32, Idle)>,
    ) {
        let node = &recipe.nodes[at as usize];
        let handle = |at: u32| placing.handles[at as usize].unwrap_or(Actor::NOBODY);
        let pooled = node.pool_root.and_then(|root| self.take_from_pool(recipe, [root, at], handle(root), idle));
        let (table, overrides) = root.unzip();
        let table = table.unwrap_or_else(|| self.store.table_for(&node.kinds, None));

        let mut filling = Filling { node, placing, kept: None, awake: Vec::new(), failure: None };
        if let Some((pooled, (root, all))) = pooled.zip(idle.last_mut())
            && Some(*root) == node.pool_root
        {
            filling.kept = Some((pooled.nth, all));
        }
        let (types, levels) = (&self.catalog.types, &self.records.state.levels);
        let actor = self.store.spawn(
            table,
            #[inline(always)]
            |sink| {
                if let Some(fill) = overrides {
                    fill(sink);
                }
                if !node.kinds.is_empty() && !sink.is_full() {
                    filling.fill(sink, types, levels);
                }
            },
        );
        let Filling { awake, failure, .. } = filling;

        let (parent, part) = node.parent.map_or((placing.parent, placing.part), |at| (Some(handle(at)), node.part));
        self.record_node(actor, node.stamp ^ self.store.reader().stamp(table), parent, part, placing);
        self.apply_blueprint(actor, node, pooled);
        let nodes = &mut self.records.state.nodes;
        for kind in awake {
            nodes.change_flags(actor, kind, |flags| flags.skips_awake = true);
        }
        for (name, target) in &node.handles {
            nodes.vars_mut(actor).insert(name.clone(), Var::Actor(handle(*target)));
        }
        if let Some(error) = failure {
            self.report(error);
        }
    }

    /// A node's place in its pooled tree. For the root, this also pushes an idle tree's kept values on `idle`.
    #[inline]
    fn take_from_pool(
        &mut self,
        recipe: &Recipe,
        [root, at]: [u32; 2],
        handle: Actor,
        idle: &mut Vec<(u32, Idle)>,
    ) -> Option<PoolMembership> {
        let (prefab, settings) = recipe.nodes[root as usize].pool.as_ref()?;
        while idle.pop_if(|(open, _)| recipe.nodes[*open as usize].end <= at).is_some() {}
        let pool = self.records.state.pools.open(prefab, *settings);
        if root == at {
            let kept = self.records.state.pools[pool].idle.pop();
            idle.extend(kept.filter(|kept| !kept.is_empty()).map(|kept| (root, kept)));
        }
        Some(PoolMembership { pool, root: (root != at).then_some(handle), nth: at - root })
    }

    /// Ends the oldest actors of a pool until it is within its cap.
    fn end_oldest(&mut self, &Capped { ref prefab, settings, cap, .. }: &Capped) {
        let number = self.records.state.pools.open(prefab, settings);
        while self.records.state.pools[number].alive > cap
            && let Some(oldest) = self.records.state.pools[number].ages.pop_front()
        {
            self.end(oldest, EndReason::Destroyed);
        }
        if self.records.state.pools[number].ages.len() / 2 > cap as usize {
            let mut ages = std::mem::take(&mut self.records.state.pools[number].ages);
            ages.retain(|&actor| self.read().is_alive(actor));
            self.records.state.pools[number].ages = ages;
        }
    }

    /// Gives a new node what its blueprint has besides controllers and links.
    #[inline(always)]
    fn apply_blueprint(&mut self, actor: Actor, node: &Blueprint, pooled: Option<PoolMembership>) {
        let state = &mut self.records.state;
        state.nodes.set_origin(actor, node.origin);
        if let Some(pooled) = pooled.filter(|pooled| pooled.nth == 0) {
            let pool = &mut state.pools[pooled.pool];
            pool.alive += 1;
            if pool.settings.at_cap == AtCap::EndOldest {
                pool.ages.push_back(actor);
            }
        }
        if let Some(span) = node.life_span {
            state.timers.hold_span(actor, span);
        }
        if let Some(pooled) = pooled {
            state.nodes.set_pooled(actor, pooled);
        }
        if node.persistent {
            state.nodes.details_mut(actor).persistent = true;
        }
        if node.labels.is_some() {
            state.nodes.set_labels(actor, node.labels.clone());
        }
    }

    /// The level of a new node: its parent's, or else its spawner's, or else the main one.
    #[inline(always)]
    fn level_for(&self, parent: Option<Actor>) -> u16 {
        let state = &self.records.state;
        let source = parent.or(self.current()).filter(|&source| self.read().details(source).is_some());
        source.map_or_else(|| state.levels.main(), |source| state.nodes[source].level)
    }

    /// What is spawned in an edited world counts as placed there.
    #[inline(always)]
    fn spawn_origin(&self) -> SpawnOrigin {
        if self.records.state.mode == Mode::Edited { self.placed_origin() } else { SpawnOrigin::Spawned }
    }

    #[cold]
    fn placed_origin(&self) -> SpawnOrigin {
        let plan =
            self.records.state.levels.loaded.first().and_then(|level| self.catalog.content.levels.get(&level.name));
        SpawnOrigin::Loaded(plan.map_or(0, |plan| plan.version))
    }

    /// Records a node that the store has just staged.
    #[inline(always)]
    fn record_node(&mut self, actor: Actor, stamp: u64, parent: Option<Actor>, part: bool, placing: &Placing) {
        let spawner = self.current();
        let authority = spawner.and_then(|spawner| self.read().details(spawner)?.effective.authority).filter(|_| !part);
        let state = &mut self.records.state;
        let mix = |hash: u64, word: u64| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
        let inputs = [state.clock.tick, stamp, spawner.map_or(0, Actor::to_bits), parent.map_or(0, Actor::to_bits)];
        let [a, b, c, ..] = inputs.into_iter().fold(0, mix).to_le_bytes();
        state.nodes.insert(actor, [a, b, c], placing.level);
        state.nodes.living_actors += usize::from(!part);
        if parent.is_some() || authority.is_some() || placing.origin != SpawnOrigin::Spawned {
            let details = state.nodes.details_mut(actor);
            (details.part, details.spawner_authority, details.origin) = (part, authority, placing.origin);
            if let Some(parent) = parent {
                state.nodes.link(actor, parent);
            }
            self.inherit(actor);
        }
        self.records.pending.starts.push(actor);
        self.store.notify_caches(actor);
    }
}

/// The values of one new node that no bundle has given.
struct Filling<'a, 'p> {
    node: &'a Blueprint,
    placing: &'a Placing<'p>,
    /// The node's number in its pooled tree, and the kept values of that whole tree.
    kept: Option<(u32, &'a mut Idle)>,
    /// The kept controllers that have had their `awake`.
    awake: Vec<TypeIndex>,
    failure: Option<ValueError>,
}

impl Filling<'_, '_> {
    /// Gives each empty column its kept value, or else the blueprint's.
    fn fill(&mut self, sink: &mut Sink, types: &Arc<Types>, levels: &Levels) {
        let (node, placing) = (self.node, self.placing);
        for (column, (&kind, preset)) in node.kinds.iter().zip(&node.presets).enumerate() {
            if sink.is_filled(column) {
                continue;
            }
            if let Some((nth, all)) = &mut self.kept
                && let Some(found) = all.iter().position(|kept| kept.nth == *nth && kept.value.id() == types[kind].id)
            {
                let kept = all.swap_remove(found);
                self.awake.extend(kept.awake.then_some(kind));
                sink.put_boxed(column, kept.value);
                continue;
            }
            let linked = preset.linked.as_ref().map(|linked| {
                let loaded = || levels.numbered(placing.level).map(|level| (level.id, &*level.name));
                let links = Placed { node, handles: placing.handles, level: placing.loading.or_else(loaded) };
                types.decode(kind, &linked.value, &links)
            });
            match linked {
                Some(Ok(value)) => sink.put_boxed(column, value),
                failed => {
                    self.failure = failed.and_then(Result::err).or(self.failure.take());
                    sink.put_clone(column, &*preset.ready);
                }
            }
        }
    }
}

/// Turns the links in one node's values into the handles of this spawn.
struct Placed<'a> {
    node: &'a Blueprint,
    handles: &'a [Option<Actor>],
    level: Option<(LevelId, &'a str)>,
}

impl Links for Placed<'_> {
    fn actor(&self, placement: &str) -> Result<Actor, String> {
        let target = self.node.targets.iter().find(|(name, _)| name == placement);
        let (_, at) = target.ok_or_else(|| unknown("placement", placement, []))?;
        Ok(self.handles[*at as usize].unwrap_or(Actor::NOBODY))
    }

    fn link(&self, level: Option<&str>, placement: &str) -> Result<Link, String> {
        let own = self.level.filter(|(_, name)| level.is_none_or(|level| level == *name));
        let level = level.or(own.map(|(_, name)| name)).unwrap_or_default();
        Ok(Link { copy: own.map(|(id, _)| id), ..Link::new(level, placement) })
    }
}
