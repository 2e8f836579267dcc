//! Making nodes. A bundle, a prefab and a level all go the same way: their recipe is checked and then placed.

use super::pools::{AtCap, Idle, PoolMembership};
use super::recipe::{Blueprint, Capped, Recipe};
use super::request::{Fill, Overrides, Placing, Request, is_placed};
use crate::base::{Actor, EndReason, LevelId, Link, Links, Player, Refusal, ValueError, Var, unknown};
use crate::cx::WorldCx;
use crate::lifecycle::SpawnOrigin;
use crate::state::{Mode, PrefabNode};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

impl WorldCx<'_> {
    /// Spawns the prefab of a request, or else a bare actor, with a bundle laid over its root.
    pub(crate) fn spawn_tree(&mut self, request: &Request, overrides: Overrides) -> Result<Actor, Refusal> {
        let content = &self.catalog.content;
        let prefab = request.prefab.map(|name| content.prefab(name)).transpose()?;
        let recipe = prefab.map_or(&content.bare, |(_, recipe)| recipe);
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

        if let Some(((prefab, _), spawns)) = prefab.zip(self.records.local.spawns.as_mut()) {
            for (&node, number) in placing.handles.iter().flatten().zip(0..) {
                let spawn_digest = self.records.state.nodes[node].spawn_digest;
                spawns.insert(node.index(), PrefabNode { node, spawn_digest, prefab: prefab.clone(), number });
            }
        }
        let root = placing.handles[0].expect("a spawn skips no node");
        if request.name.is_some() || request.deferred {
            self.finish_request(root, request);
        }
        Ok(root)
    }

    /// Makes the nodes of a recipe that the caller has checked. `root` is the table of the first, and its bundle.
    #[inline(always)]
    pub(crate) fn place(&mut self, recipe: &Recipe, placing: &mut Placing, mut root: Option<(u32, Fill)>) {
        let placed = (0..recipe.nodes.len()).filter(|&at| is_placed(placing.skipped, at));
        for (ahead, at) in placed.clone().enumerate() {
            placing.handles[at] = Some(self.store.upcoming(ahead));
        }
        let made = catch_unwind(AssertUnwindSafe(|| {
            let mut idle = Vec::new();
            for at in placed.clone() {
                self.place_node(recipe, at as u32, placing, root.take(), &mut idle);
            }
        }));
        // If a game's `Clone` panics, the half of a tree that was made must not start.
        if let Err(panic) = made {
            for node in placed.filter_map(|at| placing.handles[at]) {
                self.end(node, EndReason::FailedToStart);
            }
            resume_unwind(panic);
        }
        for pool in recipe.capped.iter().filter(|pool| pool.settings.at_cap == AtCap::EndOldest) {
            if pool.roots.iter().any(|&at| is_placed(placing.skipped, at as usize)) {
                self.end_oldest(pool);
            }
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

        let (types, levels) = (&self.catalog.types, &self.records.state.levels);
        let (mut awake, mut failure) = (Vec::new(), None::<ValueError>);
        let actor = self.store.spawn(table, |sink| {
            if let Some(fill) = overrides {
                fill(sink);
            }
            for (column, (&kind, preset)) in node.kinds.iter().zip(&node.presets).enumerate() {
                if sink.is_filled(column) {
                    continue;
                }
                let tree = idle.last_mut().filter(|(root, _)| Some(*root) == node.pool_root).zip(pooled);
                let kept = tree.and_then(|((_, all), pooled)| {
                    let found = all.iter().position(|kept| kept.nth == pooled.nth && kept.value.id() == types[kind].id);
                    found.map(|found| all.swap_remove(found))
                });
                if let Some(kept) = kept {
                    awake.extend(kept.awake.then_some(kind));
                    sink.put_boxed(column, kept.value);
                    continue;
                }
                if let Some(linked) = &preset.linked {
                    let loaded = || levels.numbered(placing.level).map(|level| (level.id, &*level.name));
                    let links = Placed { node, handle: &handle, level: placing.loading.or_else(loaded) };
                    match types.scope(|| linked.value.decode(types[kind].decoder, &links)) {
                        Ok(value) => {
                            sink.put_boxed(column, value);
                            continue;
                        }
                        Err(error) => failure = Some(error),
                    }
                }
                sink.put_clone(column, &*preset.ready);
            }
        });

        let (parent, part) = node.parent.map_or((placing.parent, placing.part), |at| (Some(handle(at)), node.part));
        self.record_node(
            actor,
            node.stamp ^ self.store.reader().stamp(table),
            parent,
            part,
            placing.level,
            placing.origin,
        );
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
        Some(PoolMembership { pool, root: handle, nth: at - root })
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
        if let Some(pooled) = pooled.filter(|pooled| pooled.nth == 0) {
            let pool = &mut state.pools[pooled.pool];
            pool.alive += 1;
            pool.ages.extend((pool.settings.at_cap == AtCap::EndOldest).then_some(actor));
        }
        if let Some(span) = node.life_span {
            state.timers.hold_span(actor, span);
        }
        if node.persistent || pooled.is_some() {
            let details = state.nodes.details_mut(actor);
            (details.persistent, details.pooled) = (node.persistent, pooled);
        }
        if node.labels.is_some() {
            state.nodes.set_labels(actor, node.labels.clone());
        }
    }

    /// The level of a new node: its parent's, or else its spawner's, or else the main one.
    #[inline(always)]
    fn level_for(&self, parent: Option<Actor>) -> u16 {
        let state = &self.records.state;
        let kin = parent.or(self.current()).filter(|&kin| self.read().details(kin).is_some());
        kin.map_or_else(|| state.levels.main(), |kin| state.nodes[kin].level)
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
    fn record_node(
        &mut self,
        actor: Actor,
        stamp: u64,
        parent: Option<Actor>,
        part: bool,
        level: u16,
        origin: SpawnOrigin,
    ) {
        let spawner = self.current();
        let authority = spawner.and_then(|spawner| self.read().details(spawner)?.effective.authority).filter(|_| !part);
        let state = &mut self.records.state;
        let mix = |hash: u64, word: u64| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
        let spawn_digest =
            [state.clock.tick, stamp, spawner.map_or(0, Actor::to_bits), parent.map_or(0, Actor::to_bits)];
        let [a, b, c, ..] = spawn_digest.into_iter().fold(0, mix).to_le_bytes();
        state.nodes.insert(actor, [a, b, c], level);
        state.nodes.living_actors += usize::from(!part);
        if parent.is_some() || authority.is_some() || origin != SpawnOrigin::Spawned {
            self.link_node(actor, parent, part, authority, origin);
        }
        self.records.pending.starts.push(actor);
        self.records.touch(actor);
    }

    #[inline(never)]
    fn link_node(
        &mut self,
        actor: Actor,
        parent: Option<Actor>,
        part: bool,
        authority: Option<Player>,
        origin: SpawnOrigin,
    ) {
        let nodes = &mut self.records.state.nodes;
        let details = nodes.details_mut(actor);
        (details.part, details.spawner_authority, details.origin) = (part, authority, origin);
        if let Some(parent) = parent {
            nodes.link(actor, parent);
        }
        self.inherit(actor);
    }
}

/// Turns the links in one node's values into the handles of this spawn.
struct Placed<'a> {
    node: &'a Blueprint,
    handle: &'a dyn Fn(u32) -> Actor,
    level: Option<(LevelId, &'a str)>,
}

impl Links for Placed<'_> {
    fn actor(&self, placement: &str) -> Result<Actor, String> {
        let target = self.node.targets.iter().find(|(name, _)| name == placement);
        target.map(|(_, at)| (self.handle)(*at)).ok_or_else(|| unknown("placement", placement, []))
    }

    fn link(&self, level: Option<&str>, placement: &str) -> Result<Link, String> {
        let own = self.level.filter(|(_, name)| level.is_none_or(|level| level == *name));
        let level = level.or(own.map(|(_, name)| name)).unwrap_or_default();
        Ok(Link { copy: own.map(|(id, _)| id), ..Link::new(level, placement) })
    }
}
