//! Making nodes, from a list of controllers or from a prefab's or level's template.

use super::WorldCx;
use crate::base::{
    Actor, Boxed, EndReason, Kind, LevelId, Limits, Link, Links, Player, Refusal, SmallMap, Types, Var, unknown,
};
use crate::records::{AtCap, Blueprint, Idle, Mode, Path, PoolSeat, PrefabNode, Template};
use std::any::TypeId;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

/// How to spawn, apart from the controllers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Request<'a> {
    pub prefab: Option<&'a str>,
    pub name: Option<&'a str>,
    pub parent: Option<Actor>,
    pub part: bool,
    pub deferred: bool,
}

pub(crate) type ListKinds = fn(&Types, &mut Vec<Kind>) -> Result<(), Refusal>;

/// Where a template's nodes go.
pub(crate) struct Placing<'a> {
    /// The parent of its roots.
    pub parent: Option<Actor>,
    pub part: bool,
    pub level: u16,
    /// The level that a `Link` without one means.
    pub links_into: Option<(LevelId, &'a str)>,
    pub path: Path,
    /// Values that replace or join those of the first root.
    pub overrides: &'a [(Kind, Boxed)],
    /// Each node's handle. Those that are `None` at first are spawned; the rest are persistent and alive already.
    pub handles: &'a mut [Option<Actor>],
    /// Whether a node is left out, as a persistent placement that lives is, with all below it.
    pub skipped: &'a dyn Fn(u32) -> bool,
}

impl WorldCx<'_> {
    /// Checks that there is room for a tree of `count` nodes and `depth` further levels under `parent`.
    #[inline]
    pub(crate) fn check_room(&self, count: usize, depth: usize, parent: Option<Actor>) -> Result<(), Refusal> {
        if let Some(why) = self.records.pending.closed {
            return Err(Refusal::Closed(why));
        }
        let (nodes, limits) = (&self.records.state.nodes, &self.catalog.limits);
        Limits::check(nodes.count + count, limits.actors, "actors")?;
        parent.map_or(Ok(()), |parent| self.look().alive(parent))?;
        let above = parent.map_or(0, |parent| nodes.extra(parent).depth as usize + 1);
        Limits::check(above + depth + 1, limits.hierarchy, "levels of hierarchy")
    }

    /// Checks the controllers of a node that is to go under `parent`.
    #[inline]
    pub(crate) fn check_kinds(&self, kinds: &[Kind], part: bool, parent: Option<Actor>) -> Result<(), Refusal> {
        if !part {
            return self.catalog.check_node(kinds, None);
        }
        let actor = self.records.state.nodes.actor_of(parent.ok_or(Refusal::PartWithoutActor)?);
        self.catalog.check_node(kinds, Some(&|kind| self.look().has(actor, kind)))
    }

    /// Checks a spawn of the bundle whose controllers `list` gives, and returns its table.
    #[inline(always)]
    pub(crate) fn admit(&mut self, request: &Request, bundle: TypeId, list: ListKinds) -> Result<u32, Refusal> {
        let room = self.records.pending.closed.is_none() && self.records.state.nodes.count < self.catalog.limits.actors;
        match self.store.table_of(bundle) {
            Some(table) if room && request.parent.is_none() => Ok(table),
            _ => self.check_bundle(request, bundle, list),
        }
    }

    #[inline(never)]
    fn check_bundle(&mut self, request: &Request, bundle: TypeId, list: ListKinds) -> Result<u32, Refusal> {
        self.check_room(1, 0, request.parent)?;
        // What a part requires depends on its actor, so it is checked each time.
        if let Some(table) = self.store.table_of(bundle).filter(|_| !request.part) {
            return Ok(table);
        }
        let mut kinds = std::mem::take(&mut self.records.local.spawn_kinds);
        kinds.clear();
        let checked = list(&self.catalog.types, &mut kinds);
        let checked = checked.and_then(|()| self.check_kinds(&kinds, request.part, request.parent));
        let table = checked.map(|()| self.store.table_for(&kinds, (!request.part).then_some(bundle)));
        self.records.local.spawn_kinds = kinds;
        table
    }

    /// Records a bundle that the store has just staged.
    pub(crate) fn enter_bundle(&mut self, actor: Actor, table: u32, request: &Request) {
        let stamp = self.store.reader().stamp(table);
        let level = self.level_for(request.parent);
        self.enter(actor, stamp, request.parent, request.part, level, self.spawn_path());
        if request.name.is_some() || request.deferred {
            self.finish_request(actor, request);
        }
    }

    pub(crate) fn spawn_prefab(
        &mut self,
        request: &Request,
        (name, template): (&Arc<str>, &Template),
        changed: &[Kind],
        overrides: &[(Kind, Boxed)],
    ) -> Result<Actor, Refusal> {
        self.check_room(template.nodes.len(), template.depth, request.parent)?;
        self.check_prefab(template, request, changed)?;
        self.check_pools(template, &|_| false, &SmallMap::new())?;
        let (mut one, mut many) = ([None], Vec::new());
        let handles = if template.nodes.len() == 1 {
            &mut one[..]
        } else {
            many.resize(template.nodes.len(), None);
            &mut many
        };
        let (level, root) = (self.level_for(request.parent), self.store.upcoming(0));
        let home = self.records.state.levels.numbered(level).map(|level| (level.id, level.name.clone()));
        let placing = Placing {
            parent: request.parent,
            part: request.part,
            level,
            links_into: home.as_ref().map(|(id, name)| (*id, &**name)),
            path: self.spawn_path(),
            overrides,
            handles: &mut *handles,
            skipped: &|_| false,
        };
        self.place(template, placing);
        if let Some(spawns) = &mut self.records.local.spawns {
            for (&node, number) in handles.iter().flatten().zip(0..) {
                let birth = self.records.state.nodes[node].birth;
                spawns.insert(node.index(), PrefabNode { node, birth, prefab: name.clone(), number });
            }
        }
        self.finish_request(root, request);
        Ok(root)
    }

    /// A prefab is checked when the app is built, so this checks only what a spawn can change.
    /// It leaves the root's kinds in the records' buffer.
    pub(super) fn check_prefab(
        &mut self,
        template: &Template,
        request: &Request,
        changed: &[Kind],
    ) -> Result<(), Refusal> {
        let mut kinds = std::mem::take(&mut self.records.local.kinds);
        merge_kinds(&mut kinds, &template.nodes[0], changed.iter().copied());
        let checked = match changed.iter().enumerate().find(|&(at, kind)| changed[..at].contains(kind)) {
            Some((_, kind)) => Err(Refusal::DuplicateController(self.catalog.name(*kind))),
            None => self.check_kinds(&kinds, request.part, request.parent),
        };
        self.records.local.kinds = kinds;
        checked?;
        let root = &template.nodes[0];
        if request.part && (!root.handles.is_empty() || root.labels.as_ref().is_some_and(|it| !it.vars.is_empty())) {
            return Err(Refusal::Invalid("a part has no variables of its own, but this prefab gives some".into()));
        }
        // As a part, the root hands its own parts to the actor above it.
        let mut at = 1;
        while let Some(node) = template.nodes.get(at).filter(|_| request.part) {
            at = if node.part { at + 1 } else { node.end as usize };
            if node.part {
                self.check_kinds(&node.kinds, true, request.parent)?;
            }
        }
        Ok(())
    }

    /// Checks that no pool would refuse. `freed` counts, by prefab, the actors that will have ended by then.
    pub(crate) fn check_pools(
        &self,
        template: &Template,
        skipped: &dyn Fn(u32) -> bool,
        freed: &SmallMap<&str, u32>,
    ) -> Result<(), Refusal> {
        let mut wanted: SmallMap<&str, u32> = SmallMap::new();
        for (node, at) in template.nodes.iter().zip(0..) {
            let Some((prefab, pool)) = node.pool.as_ref().filter(|(_, pool)| pool.at_cap == AtCap::Refuse) else {
                continue;
            };
            let Some(cap) = pool.cap.filter(|_| !skipped(at)) else { continue };
            let earlier = if template.nodes.len() == 1 {
                0
            } else {
                let count = wanted.get_or_insert_with(prefab, || 0);
                std::mem::replace(count, *count + 1)
            };
            let alive = self.records.state.pools.named(prefab).map_or(0, |pool| pool.alive);
            if alive.saturating_sub(freed.get(&**prefab).copied().unwrap_or(0)) + earlier >= cap {
                return Err(Refusal::PoolFull { prefab: prefab.to_string(), cap });
            }
        }
        Ok(())
    }

    /// Spawns a template's nodes, which the caller has checked. All exist before any hook runs.
    pub(crate) fn place(&mut self, template: &Template, placing: Placing) {
        let wanted = || template.nodes.iter().zip(0..).filter(|&(_, at)| !(placing.skipped)(at));
        for (ahead, (_, at)) in wanted().enumerate() {
            placing.handles[at as usize] = Some(self.store.upcoming(ahead));
        }
        // If a game's `Clone` panics, the half of a tree that was made must not start.
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| self.place_nodes(template, &placing))) {
            for node in wanted().filter_map(|(_, at)| placing.handles[at as usize]) {
                self.end(node, EndReason::FailedToStart);
            }
            resume_unwind(panic);
        }
        for (node, _) in wanted() {
            node.pool.iter().for_each(|(prefab, pool)| self.end_oldest(prefab, *pool));
        }
    }

    #[inline]
    fn place_nodes(&mut self, template: &Template, placing: &Placing) {
        let handles = &*placing.handles;
        let handle = |at: u32| handles[at as usize].unwrap_or(Actor::NOBODY);
        let mut kinds = std::mem::take(&mut self.records.local.kinds);
        let mut idle: Vec<(u32, Idle)> = Vec::new();
        for (node, at) in template.nodes.iter().zip(0..).filter(|&(_, at)| !(placing.skipped)(at)) {
            let overrides = if at == 0 { placing.overrides } else { &[] };
            merge_kinds(&mut kinds, node, overrides.iter().map(|(kind, _)| *kind));
            let seat = self.take_seat(template, at, handle, &mut idle);
            let mut spare = idle.last_mut().filter(|(root, _)| Some(*root) == node.pool_root).map(|(_, kept)| kept);
            let links = Placed { node, handle: &handle, level: placing.links_into };
            let (types, mut awake, mut failure) = (&self.catalog.types, Vec::new(), None);
            let table = self.store.table_for(&kinds, None);
            let actor = self.store.spawn(table, |sink| {
                for (column, &kind) in kinds.iter().enumerate() {
                    let kept = spare.as_mut().zip(seat).and_then(|(kept, seat)| {
                        let found =
                            kept.iter().position(|kept| kept.nth == seat.nth && kept.value.id() == types[kind].id);
                        found.map(|found| kept.swap_remove(found))
                    });
                    if let Some((_, value)) = overrides.iter().find(|(changed, _)| *changed == kind) {
                        sink.push_clone(&**value);
                    } else if let Some(kept) = kept {
                        awake.extend(kept.awake.then_some(kind));
                        sink.push_boxed(kept.value);
                    } else {
                        let preset = &node.presets[column];
                        match preset
                            .linked
                            .as_ref()
                            .map(|linked| types.scope(|| linked.value.decode(types[kind].decoder, &links)))
                        {
                            Some(Ok(value)) => sink.push_boxed(value),
                            other => {
                                failure = other.and_then(Result::err).or(failure.take());
                                sink.push_clone(&*preset.ready);
                            }
                        }
                    }
                }
            });
            let (parent, part) =
                node.parent.map_or((placing.parent, placing.part), |parent| (Some(handle(parent)), node.part));
            self.enter(actor, node.stamp.to_bits(), parent, part, placing.level, placing.path);
            self.dress(actor, node, seat);
            let nodes = &mut self.records.state.nodes;
            awake.iter().for_each(|&kind| _ = nodes.change_odd(actor, kind, |odd| odd.skips_awake = true));
            for (name, target) in &node.handles {
                nodes.vars_mut(actor).insert(name.clone(), Var::Actor(handle(*target)));
            }
            failure.into_iter().for_each(|error| self.report(error));
        }
        self.records.local.kinds = kinds;
    }

    /// For a pooled root, this takes an idle tree's kept values, which are pushed on `idle`.
    fn take_seat(
        &mut self,
        template: &Template,
        at: u32,
        handle: impl Fn(u32) -> Actor,
        idle: &mut Vec<(u32, Idle)>,
    ) -> Option<PoolSeat> {
        let root = template.nodes[at as usize].pool_root?;
        let (prefab, settings) = template.nodes[root as usize].pool.as_ref()?;
        while idle.last().is_some_and(|(open, _)| template.nodes[*open as usize].end <= at) {
            idle.pop();
        }
        let number = self.records.state.pools.open(prefab, *settings);
        if root == at {
            let pool = &mut self.records.state.pools[number];
            idle.extend(pool.idle.pop().filter(|kept| !kept.is_empty()).map(|kept| (root, kept)));
        }
        Some(PoolSeat { pool: number, root: handle(root), nth: at - root })
    }

    #[inline]
    pub(super) fn end_oldest(&mut self, prefab: &Arc<str>, settings: crate::records::Pool) {
        let Some(cap) = settings.cap.filter(|_| settings.at_cap == AtCap::EndOldest) else { return };
        let number = self.records.state.pools.open(prefab, settings);
        while self.records.state.pools[number].alive > cap
            && let Some(oldest) = self.records.state.pools[number].ages.pop_front()
        {
            self.end(oldest, EndReason::Destroyed);
        }
        if self.records.state.pools[number].ages.len() / 2 > cap as usize {
            let mut ages = std::mem::take(&mut self.records.state.pools[number].ages);
            ages.retain(|&actor| self.look().is_alive(actor));
            self.records.state.pools[number].ages = ages;
        }
    }

    /// Gives a new node what its blueprint has besides controllers and links.
    #[inline(always)]
    pub(super) fn dress(&mut self, actor: Actor, node: &Blueprint, seat: Option<PoolSeat>) {
        if let Some(seat) = seat.filter(|seat| seat.nth == 0) {
            let pool = &mut self.records.state.pools[seat.pool];
            pool.alive += 1;
            pool.ages.extend((pool.settings.at_cap == AtCap::EndOldest).then_some(actor));
        }
        node.life_span.into_iter().for_each(|span| self.records.state.timers.hold_span(actor, span));
        let nodes = &mut self.records.state.nodes;
        if node.persistent || seat.is_some() {
            let extra = nodes.extra_mut(actor);
            (extra.persistent, extra.seat) = (node.persistent, seat);
        }
        if node.labels.is_some() {
            nodes.set_labels(actor, node.labels.clone());
        }
    }

    /// The level of a new node: its parent's, or else its spawner's, or else the main one.
    #[inline(always)]
    pub(super) fn level_for(&self, parent: Option<Actor>) -> u16 {
        let state = &self.records.state;
        let kin = parent.or(self.current()).filter(|&kin| self.look().extra(kin).is_some());
        kin.map_or_else(|| state.levels.main(), |kin| state.nodes[kin].level)
    }

    /// What is spawned in an edited world counts as placed there.
    #[inline(always)]
    pub(super) fn spawn_path(&self) -> Path {
        if self.records.state.mode == Mode::Edited { self.placed_path() } else { Path::Spawned }
    }

    #[cold]
    fn placed_path(&self) -> Path {
        let plan =
            self.records.state.levels.loaded.first().and_then(|level| self.catalog.content.levels.get(&level.name));
        Path::Loaded(plan.map_or(0, |plan| plan.version))
    }

    /// Records a node that the store has just staged.
    #[inline(always)]
    pub(super) fn enter(
        &mut self,
        actor: Actor,
        stamp: u64,
        parent: Option<Actor>,
        part: bool,
        level: u16,
        path: Path,
    ) {
        let spawner = self.current();
        let authority = spawner.and_then(|spawner| self.look().extra(spawner)?.effective.authority).filter(|_| !part);
        let state = &mut self.records.state;
        let mix = |hash: u64, word: u64| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
        let birth = [state.clock.tick, stamp, spawner.map_or(0, Actor::to_bits), parent.map_or(0, Actor::to_bits)];
        let [a, b, c, ..] = birth.into_iter().fold(0, mix).to_le_bytes();
        state.nodes.insert(actor, [a, b, c], level);
        state.nodes.living_actors += usize::from(!part);
        if parent.is_some() || authority.is_some() || path != Path::Spawned {
            self.give_kin(actor, parent, part, authority, path);
        }
        self.records.pending.starts.push(actor);
        self.records.touch(actor);
    }

    #[inline(never)]
    fn give_kin(&mut self, actor: Actor, parent: Option<Actor>, part: bool, authority: Option<Player>, path: Path) {
        let nodes = &mut self.records.state.nodes;
        let extra = nodes.extra_mut(actor);
        (extra.part, extra.spawner_authority, extra.path) = (part, authority, path);
        parent.into_iter().for_each(|parent| nodes.link(actor, parent));
        self.inherit(actor);
    }

    #[inline(never)]
    pub(super) fn finish_request(&mut self, actor: Actor, request: &Request) {
        if let Some(name) = request.name {
            self.records.state.nodes.relabel(actor, |labels| labels.name = Some(name.into()));
        }
        // Making room in its pool may have ended its parent.
        if request.deferred && self.look().is_alive(actor) {
            self.records.state.nodes.extra_mut(actor).deferred = true;
            match self.current() {
                Some(caller) if self.look().is_alive(caller) => {
                    self.records.state.deferred.entry(caller).or_default().insert(actor);
                    self.records.state.nodes.extra_mut(actor).caller = Some(caller);
                }
                Some(_) => _ = self.end(actor, EndReason::Destroyed),
                None => {}
            }
        }
    }

    /// Lets a deferred spawn go on from `construct`, at the next settle point. Says whether it was still deferred.
    pub fn init(&mut self, actor: Actor) -> bool {
        if !self.look().is_alive(actor) || !self.records.state.nodes.extra(actor).deferred {
            return false;
        }
        self.records.state.nodes.extra_mut(actor).deferred = false;
        self.forget_caller(actor);
        self.queue_starts(actor);
        true
    }

    pub(crate) fn forget_caller(&mut self, actor: Actor) {
        let state = &mut self.records.state;
        let Some(caller) = state.nodes.extra_mut(actor).caller.take() else { return };
        if let Some(waiting) = state.deferred.get_mut(&caller) {
            waiting.remove(&actor);
            if waiting.is_empty() {
                state.deferred.remove(&caller);
            }
        }
    }

    /// Has the next round look again at the nodes in a tree that have not begun play.
    pub(crate) fn queue_starts(&mut self, root: Actor) {
        let nodes = &self.records.state.nodes;
        let starting = nodes.walk(root, |_| true).filter(|&node| nodes[node].stage == crate::base::Stage::Starting);
        self.records.pending.starts.extend(starting);
    }
}

/// The blueprint's kinds, and then those that only the overrides have.
fn merge_kinds(kinds: &mut Vec<Kind>, node: &Blueprint, changed: impl Iterator<Item = Kind>) {
    kinds.clone_from(&node.kinds);
    kinds.extend(changed.filter(|kind| !node.kinds.contains(kind)));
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
