//! Making nodes. A bundle, a prefab and a level all go the same way: their template is checked and then placed.

use super::WorldCx;
use crate::base::{
    Actor, EndReason, Kind, LevelId, Limits, Link, Links, Player, Refusal, Types, ValueError, Var, unknown,
};
use crate::records::{AtCap, Blueprint, Capped, Idle, Mode, Path, PoolSeat, PrefabNode, Template};
use crate::store::Sink;
use std::any::TypeId;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// How to spawn, apart from the controllers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Request<'a> {
    pub prefab: Option<&'a str>,
    pub name: Option<&'a str>,
    pub parent: Option<Actor>,
    pub part: bool,
    pub deferred: bool,
}

/// A bundle of controllers that replace or join those of a template's root.
pub(crate) struct Overrides<'a> {
    pub bundle: TypeId,
    pub kinds: fn(&Types, &mut Vec<Kind>) -> Result<(), Refusal>,
    pub fill: Fill<'a>,
}

/// Moves a bundle's values into a new row.
type Fill<'a> = &'a mut dyn FnMut(&mut Sink);

/// Where a template's nodes go.
pub(crate) struct Placing<'a> {
    /// The parent of its roots.
    pub parent: Option<Actor>,
    pub part: bool,
    pub level: u16,
    /// The level that a `Link` without one means, if that is still being loaded.
    pub loading: Option<(LevelId, &'a str)>,
    pub path: Path,
    /// Each node's handle. Placing fills in all but those of the skipped nodes.
    pub handles: &'a mut [Option<Actor>],
    /// For each node, whether it is left out, as a persistent placement that lives is. It is empty if none is.
    pub skipped: &'a [bool],
}

#[inline(always)]
fn is_placed(skipped: &[bool], at: usize) -> bool {
    skipped.get(at) != Some(&true)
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

    /// Spawns the prefab of a request, or else a bare actor, with a bundle laid over its root.
    pub(crate) fn spawn_tree(&mut self, request: &Request, overrides: Overrides) -> Result<Actor, Refusal> {
        let content = &self.catalog.content;
        let prefab = request.prefab.map(|name| content.prefab(name)).transpose()?;
        let template = prefab.map_or(&content.bare, |(_, template)| template);
        self.check_room(template.nodes.len(), template.depth, request.parent)?;
        self.check_pools(template, &[], |_| 0)?;
        // What a part requires depends on its actor, so a part is checked each time.
        let table = match self.store.table_of((template.id, overrides.bundle)).filter(|_| !request.part) {
            Some(table) => table,
            None => self.check_recipe(template, request, &overrides)?,
        };

        let (mut one, mut many) = ([None], Vec::new());
        let handles = if template.nodes.len() == 1 {
            &mut one[..]
        } else {
            many.resize(template.nodes.len(), None);
            &mut many
        };
        let (level, path) = (self.level_for(request.parent), self.spawn_path());
        let mut placing =
            Placing { parent: request.parent, part: request.part, level, loading: None, path, handles, skipped: &[] };
        self.place(template, &mut placing, Some((table, overrides.fill)));

        if let Some(((prefab, _), spawns)) = prefab.zip(self.records.local.spawns.as_mut()) {
            for (&node, number) in placing.handles.iter().flatten().zip(0..) {
                let birth = self.records.state.nodes[node].birth;
                spawns.insert(node.index(), PrefabNode { node, birth, prefab: prefab.clone(), number });
            }
        }
        let root = placing.handles[0].expect("a spawn skips no node");
        if request.name.is_some() || request.deferred {
            self.finish_request(root, request);
        }
        Ok(root)
    }

    /// Checks what a bundle and a request can change about a template, and returns the table of its root. The rest was
    /// checked when the app was built.
    #[inline(never)]
    fn check_recipe(&mut self, template: &Template, request: &Request, overrides: &Overrides) -> Result<u32, Refusal> {
        let (root, mut kinds) = (&template.nodes[0], std::mem::take(&mut self.records.local.kinds));
        kinds.clone_from(&root.kinds);
        (overrides.kinds)(&self.catalog.types, &mut kinds)?;
        let own = &kinds[root.kinds.len()..];
        if let Some((_, &twice)) = own.iter().enumerate().find(|&(at, kind)| own[..at].contains(kind)) {
            return Err(Refusal::DuplicateController(self.catalog.name(twice)));
        }
        kinds.extract_if(root.kinds.len().., |kind| root.kinds.contains(kind)).for_each(drop);
        self.check_kinds(&kinds, request.part, request.parent)?;
        if request.part {
            self.check_as_part(template, request.parent)?;
        }
        let table = self.store.table_for(&kinds, (!request.part).then_some((template.id, overrides.bundle)));
        self.records.local.kinds = kinds;
        Ok(table)
    }

    fn check_as_part(&self, template: &Template, parent: Option<Actor>) -> Result<(), Refusal> {
        let root = &template.nodes[0];
        if !root.handles.is_empty() || root.labels.as_ref().is_some_and(|labels| !labels.vars.is_empty()) {
            return Err(Refusal::Invalid("a part has no variables of its own, but this prefab gives some".into()));
        }
        // The root hands its own parts to the actor above it.
        let mut at = 1;
        while let Some(node) = template.nodes.get(at) {
            at = if node.part { at + 1 } else { node.end as usize };
            if node.part {
                self.check_kinds(&node.kinds, true, parent)?;
            }
        }
        Ok(())
    }

    /// Checks that no pool would refuse. `freed` says how many actors of a prefab will have ended by then.
    #[inline]
    pub(crate) fn check_pools(
        &self,
        template: &Template,
        skipped: &[bool],
        freed: impl Fn(&str) -> u32,
    ) -> Result<(), Refusal> {
        for Capped { prefab, cap, roots, .. } in template.capped.iter().filter(|it| it.settings.at_cap == AtCap::Refuse)
        {
            let wanted = roots.iter().filter(|&&at| is_placed(skipped, at as usize)).count();
            let alive = self.records.state.pools.named(prefab).map_or(0, |pool| pool.alive);
            if wanted > cap.saturating_sub(alive.saturating_sub(freed(prefab))) as usize {
                return Err(Refusal::PoolFull { prefab: prefab.to_string(), cap: *cap });
            }
        }
        Ok(())
    }

    /// Makes the nodes of a template that the caller has checked. `root` is the table of the first, and its bundle.
    #[inline(always)]
    pub(crate) fn place(&mut self, template: &Template, placing: &mut Placing, mut root: Option<(u32, Fill)>) {
        let placed = (0..template.nodes.len()).filter(|&at| is_placed(placing.skipped, at));
        for (ahead, at) in placed.clone().enumerate() {
            placing.handles[at] = Some(self.store.upcoming(ahead));
        }
        let made = catch_unwind(AssertUnwindSafe(|| {
            let mut idle = Vec::new();
            for at in placed.clone() {
                self.place_node(template, at as u32, placing, root.take(), &mut idle);
            }
        }));
        // If a game's `Clone` panics, the half of a tree that was made must not start.
        if let Err(panic) = made {
            for node in placed.filter_map(|at| placing.handles[at]) {
                self.end(node, EndReason::FailedToStart);
            }
            resume_unwind(panic);
        }
        for pool in template.capped.iter().filter(|pool| pool.settings.at_cap == AtCap::EndOldest) {
            if pool.roots.iter().any(|&at| is_placed(placing.skipped, at as usize)) {
                self.end_oldest(pool);
            }
        }
    }

    /// `idle` has the kept values of each pooled tree that this node may be in, under the number of that tree's root.
    #[inline(always)]
    fn place_node(
        &mut self,
        template: &Template,
        at: u32,
        placing: &Placing,
        root: Option<(u32, Fill)>,
        idle: &mut Vec<(u32, Idle)>,
    ) {
        let node = &template.nodes[at as usize];
        let handle = |at: u32| placing.handles[at as usize].unwrap_or(Actor::NOBODY);
        let seat = node.pool_root.and_then(|root| self.take_seat(template, [root, at], handle(root), idle));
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
                let tree = idle.last_mut().filter(|(root, _)| Some(*root) == node.pool_root).zip(seat);
                let kept = tree.and_then(|((_, all), seat)| {
                    let found = all.iter().position(|kept| kept.nth == seat.nth && kept.value.id() == types[kind].id);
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
        self.enter(actor, node.stamp ^ self.store.reader().stamp(table), parent, part, placing.level, placing.path);
        self.dress(actor, node, seat);
        let nodes = &mut self.records.state.nodes;
        for kind in awake {
            nodes.change_odd(actor, kind, |odd| odd.skips_awake = true);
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
    fn take_seat(
        &mut self,
        template: &Template,
        [root, at]: [u32; 2],
        handle: Actor,
        idle: &mut Vec<(u32, Idle)>,
    ) -> Option<PoolSeat> {
        let (prefab, settings) = template.nodes[root as usize].pool.as_ref()?;
        while idle.pop_if(|(open, _)| template.nodes[*open as usize].end <= at).is_some() {}
        let pool = self.records.state.pools.open(prefab, *settings);
        if root == at {
            let kept = self.records.state.pools[pool].idle.pop();
            idle.extend(kept.filter(|kept| !kept.is_empty()).map(|kept| (root, kept)));
        }
        Some(PoolSeat { pool, root: handle, nth: at - root })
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
            ages.retain(|&actor| self.look().is_alive(actor));
            self.records.state.pools[number].ages = ages;
        }
    }

    /// Gives a new node what its blueprint has besides controllers and links.
    #[inline(always)]
    fn dress(&mut self, actor: Actor, node: &Blueprint, seat: Option<PoolSeat>) {
        let state = &mut self.records.state;
        if let Some(seat) = seat.filter(|seat| seat.nth == 0) {
            let pool = &mut state.pools[seat.pool];
            pool.alive += 1;
            pool.ages.extend((pool.settings.at_cap == AtCap::EndOldest).then_some(actor));
        }
        if let Some(span) = node.life_span {
            state.timers.hold_span(actor, span);
        }
        if node.persistent || seat.is_some() {
            let extra = state.nodes.extra_mut(actor);
            (extra.persistent, extra.seat) = (node.persistent, seat);
        }
        if node.labels.is_some() {
            state.nodes.set_labels(actor, node.labels.clone());
        }
    }

    /// The level of a new node: its parent's, or else its spawner's, or else the main one.
    #[inline(always)]
    fn level_for(&self, parent: Option<Actor>) -> u16 {
        let state = &self.records.state;
        let kin = parent.or(self.current()).filter(|&kin| self.look().extra(kin).is_some());
        kin.map_or_else(|| state.levels.main(), |kin| state.nodes[kin].level)
    }

    /// What is spawned in an edited world counts as placed there.
    #[inline(always)]
    fn spawn_path(&self) -> Path {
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
    fn enter(&mut self, actor: Actor, stamp: u64, parent: Option<Actor>, part: bool, level: u16, path: Path) {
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
    fn finish_request(&mut self, actor: Actor, request: &Request) {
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
