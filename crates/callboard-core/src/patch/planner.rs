//! Finding a world's instances, and matching each with this build's content. It needs only the schema of a save.

use super::baseline::Baseline;
use super::format1::{Facts, Likeliest};
use super::instance::{Instance, Source};
use super::matching::Pairing;
use super::plan::Plan;
use super::report::PatchReport;
use crate::app::App;
use crate::base::wire::Upgrade;
use crate::base::{Actor, Gather, NameKind, SaveError, printable};
use crate::save::{NameCheck, Opened, schema};
use smol_str::SmolStr;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// Gives the encoded baseline of one of an app's levels or prefabs.
type Baselines = for<'a> fn(&'a App, NameKind, &str) -> Option<&'a [u8]>;

/// A level or a prefab of this build.
type Named = (SmolStr, Rc<Baseline>);

impl Plan {
    /// `save` is given for a world that was read from bytes, in case it lacks its baselines.
    pub fn new(
        app: &App,
        (header, world): (&schema::Header, &schema::World),
        save: Option<&Opened>,
        baselines: Baselines,
    ) -> Result<Self, SaveError> {
        let mut plan = Self {
            app: app.clone(),
            version: header.version,
            names: NameCheck::new(app, header),
            instances: Vec::new(),
            members: BTreeMap::new(),
            pools: BTreeMap::new(),
            waits: world.made_from.as_ref().map(|made_from| made_from.waits.clone()),
            layouts: BTreeSet::new(),
            completed: RefCell::default(),
            first_values: RefCell::default(),
            report: PatchReport::default(),
        };
        let families = world.actors.iter().flat_map(|it| it.children.iter().map(|&child| (child, it.handle)));
        let parents: BTreeMap<Actor, Actor> = families.collect();
        let upgrade = app.0.recipe.save_changes.upgrade_from(header.version);
        let facts = save.filter(|_| world.made_from.is_none());
        let facts = facts.map(|save| Facts::new(save, &app.0.catalog, upgrade, &parents)).transpose();
        let mut planner = Planner {
            names: plan.names.clone(),
            plan: &mut plan,
            app,
            world,
            upgrade,
            baselines,
            living: world.tables.iter().flat_map(|table| &table.rows).map(|row| (row.0.slot, row.0)).collect(),
            parents: &parents,
            facts: facts.map_err(SaveError::damaged)?,
            read: BTreeMap::new(),
        };
        planner.levels()?;
        planner.spawns()?;
        planner.guess_spawns()?;
        plan.layouts = planner.facts.map(|facts| facts.layouts).unwrap_or_default();
        Ok(plan)
    }
}

fn pairing(
    old: Rc<Baseline>,
    new: Rc<Baseline>,
    known: Option<(usize, usize)>,
    is_favoured: &dyn Fn(usize) -> bool,
) -> Rc<Pairing> {
    Rc::new(if Rc::ptr_eq(&old, &new) { Pairing::same(new) } else { Pairing::new(old, new, known, is_favoured) })
}

struct Planner<'a> {
    plan: &'a mut Plan,
    app: &'a App,
    names: Rc<NameCheck>,
    world: &'a schema::World<'a>,
    upgrade: Upgrade<'a>,
    baselines: Baselines,
    /// By slot.
    living: BTreeMap<u32, Actor>,
    parents: &'a BTreeMap<Actor, Actor>,
    facts: Option<Facts<'a>>,
    /// The baselines that have been read: by whether each is old, its kind, and the name that it has there.
    read: BTreeMap<(bool, NameKind, String), Rc<Baseline>>,
}

impl Planner<'_> {
    fn is_alive(&self, node: Actor) -> bool {
        self.living.get(&node.slot) == Some(&node)
    }

    /// This build's name for a saved level or prefab, and its baseline; `None` if it has neither.
    fn new_baseline(&mut self, kind: NameKind, saved: &str) -> Result<Option<Named>, SaveError> {
        let name = self.names.renamed(kind, "", saved).map(SmolStr::new);
        let Some(name) = name.filter(|name| self.app.0.baselines.contains_key(&(kind, name.clone()))) else {
            return Ok(None);
        };
        Ok(Some((name.clone(), self.current(kind, &name)?)))
    }

    fn current(&mut self, kind: NameKind, name: &str) -> Result<Rc<Baseline>, SaveError> {
        let key = (false, kind, name.to_owned());
        if let Some(baseline) = self.read.get(&key) {
            return Ok(baseline.clone());
        }
        let failed = || SaveError::Changed(format!("the {} cannot be placed in an empty world", kind.label(name)));
        let bytes = (self.baselines)(self.app, kind, name).ok_or_else(failed)?;
        let baseline = Baseline::read(bytes, &self.app.0.catalog, Upgrade::NONE).map_err(|_| failed())?;
        Ok(self.read.entry(key).or_insert(Rc::new(baseline)).clone())
    }

    /// The save's baseline of a level or prefab. It is the very same as the new one if nothing has changed.
    fn old_baseline(&mut self, kind: NameKind, saved: &str, name: &str) -> Result<Rc<Baseline>, SaveError> {
        let key = (true, kind, saved.to_owned());
        if let Some(baseline) = self.read.get(&key) {
            return Ok(baseline.clone());
        }
        let all =
            self.world.made_from.as_ref().map(|it| if kind == NameKind::Level { &it.levels } else { &it.prefabs });
        let missing = || SaveError::damaged(format_args!("it does not say what the {} was", kind.label(saved)));
        let bytes = all.and_then(|all| all.get(saved)).ok_or_else(missing)?.0;
        let is_declared = self.plan.version < self.app.0.recipe.save_changes.version();
        if !is_declared && (self.baselines)(self.app, kind, name) == Some(bytes) {
            let baseline = self.current(kind, name)?;
            return Ok(self.read.entry(key).or_insert(baseline).clone());
        }

        let (catalog, names) = (&self.app.0.catalog, &self.names);
        let mut baseline = names.scope(|| Baseline::read(bytes, catalog, self.upgrade)).map_err(SaveError::damaged)?;
        for node in &mut baseline.nodes {
            let prefab = node.prefab.as_deref().and_then(|prefab| names.renamed(NameKind::Prefab, "", prefab));
            node.prefab = prefab.filter(|&prefab| catalog.content.prefabs.contains_key(prefab)).map(Into::into);
            if let Some(key) = node.id.as_mut().or(node.name.as_mut()).filter(|_| kind == NameKind::Level) {
                match names.renamed(NameKind::Placement, saved, key) {
                    Some(renamed) => *key = renamed.into(),
                    None => node.is_withheld = true,
                }
            }
        }
        Ok(self.read.entry(key).or_insert(Rc::new(baseline)).clone())
    }

    fn add(&mut self, source: Source, name: SmolStr, pairing: Rc<Pairing>, mut members: BTreeMap<usize, Actor>) {
        members.retain(|&old, _| old < pairing.old.nodes.len());
        let instance = Instance::new(source, name, pairing, members);
        let (pairing, number) = (&instance.pairing, self.plan.instances.len());
        for (&old, &handle) in &instance.members {
            let is_alive = self.is_alive(handle);
            let is_first = !is_alive || *self.plan.members.entry(handle).or_insert((number, old)) == (number, old);
            if let Some(new) = pairing.new_of[old].filter(|_| is_first && pairing.doubtful.contains(&old)) {
                let node = &pairing.new.nodes[new];
                let name = node.key().or(node.prefab.as_deref()).map(|it| format!(" `{it}`")).unwrap_or_default();
                let fate = if is_alive { "" } else { ", which stays destroyed," };
                let label = instance.label();
                self.plan.report.doubt(format_args!("{label}: {handle}{fate} is taken to be its node {new}{name}"));
            }
        }
        self.plan.instances.push(instance);
    }

    fn levels(&mut self) -> Result<(), SaveError> {
        // A level's travellers are numbered as its first loaded copy is.
        let mut first_copies = BTreeMap::new();
        // The earliest saves do not list a level's handles, and so can take nothing from it.
        for level in
            self.world.levels.iter().filter(|level| self.world.made_from.is_some() || !level.placements.is_empty())
        {
            let Some((name, new)) = self.new_baseline(NameKind::Level, level.name)? else { continue };
            let members = level.placements.iter().enumerate().filter_map(|(at, &handle)| Some((at, handle?))).collect();
            let pairing = match (&self.facts, self.app.0.catalog.content.levels.get(&name)) {
                (Some(facts), Some(plan)) => {
                    let renamed = |key| self.names.renamed(NameKind::Placement, level.name, key).unwrap_or(key);
                    let links = level.links.iter().map(|(&key, &handle)| (handle, renamed(key))).gather();
                    Rc::new(facts.level(&level.placements, links, (plan, new)))
                }
                _ => {
                    let old = self.old_baseline(NameKind::Level, level.name, &name)?;
                    if old.nodes.len() != level.placements.len() {
                        let label = printable(&NameKind::Level.label(level.name));
                        return Err(SaveError::damaged(format_args!("the {label} has another number of placements")));
                    }
                    pairing(old, new, None, &|at| level.placements[at].is_none_or(|handle| !self.is_alive(handle)))
                }
            };
            first_copies.entry(level.name).or_insert(pairing.clone());
            self.add(Source::Level(level.id), name, pairing, members);
        }

        let mut travellers = BTreeMap::<&str, BTreeMap<usize, Actor>>::new();
        for traveller in &self.world.travellers {
            travellers.entry(traveller.level).or_default().insert(traveller.placement as usize, traveller.actor);
        }
        for (saved, mut members) in travellers {
            let first_copy = first_copies.remove(saved);
            if first_copy.is_none() && !members.values().any(|&handle| self.is_alive(handle)) {
                continue;
            }
            let Some((name, new)) = self.new_baseline(NameKind::Level, saved)? else { continue };
            let pairing = match (first_copy, &self.facts) {
                (Some(pairing), _) => pairing,
                (None, Some(facts)) => {
                    let nodes: Vec<_> = members.iter().map(|(&at, &handle)| (Some(at), handle)).collect();
                    members = members.into_values().enumerate().gather();
                    Rc::new(facts.some_nodes(&nodes, new, false))
                }
                (None, None) => {
                    let old = self.old_baseline(NameKind::Level, saved, &name)?;
                    // Of two that are alike, the traveller is matched first, so that it is not placed again.
                    pairing(old, new, None, &|at| members.contains_key(&at))
                }
            };
            self.add(Source::Travellers, name, pairing, members);
        }
        Ok(())
    }

    fn spawns(&mut self) -> Result<(), SaveError> {
        let Some(made_from) = &self.world.made_from else { return Ok(()) };
        let mut by_prefab = BTreeMap::<&str, Vec<&schema::Spawns>>::new();
        by_prefab.extend(self.world.pools.iter().map(|pool| (pool.prefab, Vec::new())));
        for spawns in &made_from.spawns {
            by_prefab.entry(spawns.prefab).or_default().push(spawns);
        }
        for (saved, mut lists) in by_prefab {
            // A pool outlasts a prefab that a live reload took away.
            if lists.is_empty() && !made_from.prefabs.contains_key(saved) {
                continue;
            }
            let Some((name, new)) = self.new_baseline(NameKind::Prefab, saved)? else { continue };
            let old = self.old_baseline(NameKind::Prefab, saved, &name)?;
            let roots = (!old.nodes.is_empty()).then_some((0, 0));
            let pairing = pairing(old, new, roots, &|_| false);
            self.plan.pools.insert(name.clone(), pairing.clone());

            // A node is of its parent's spawn, unless play has moved it. Then it stands for a spawn by itself.
            let (mut trees, mut places) = (Vec::<BTreeMap<usize, Actor>>::new(), BTreeMap::new());
            lists.sort_by_key(|spawns| spawns.node);
            for (at, slots) in lists.iter().map(|spawns| (spawns.node as usize, &spawns.slots)) {
                let Some(node) = pairing.old.nodes.get(at) else { continue };
                for &handle in slots.iter().filter_map(|slot| self.living.get(slot)) {
                    let above = self.parents.get(&handle).and_then(|parent| places.get(parent));
                    let tree = match above {
                        Some(&(tree, parent))
                            if node.parent == Some(parent) && !BTreeMap::contains_key(&trees[tree], &at) =>
                        {
                            tree
                        }
                        _ => trees.len(),
                    };
                    trees.resize_with(trees.len().max(tree + 1), BTreeMap::new);
                    trees[tree].insert(at, handle);
                    places.insert(handle, (tree, at));
                }
            }
            for members in trees {
                self.add(Source::Spawn, name.clone(), pairing.clone(), members);
            }
        }
        Ok(())
    }

    /// A save of format 1 names the prefab of a pooled actor only. Any other is known by its name and its controllers.
    fn guess_spawns(&mut self) -> Result<(), SaveError> {
        let Some(facts) = self.facts.take() else { return Ok(()) };
        let mut prefabs = Vec::new();
        for name in self.app.0.catalog.content.prefabs.keys() {
            prefabs.push((name.clone(), self.current(NameKind::Prefab, name)?));
        }
        // Parents go first, so that a nested actor is of its parent's prefab if it can be.
        let mut unvisited: Vec<Actor> =
            facts.living.keys().rev().filter(|it| !self.parents.contains_key(it)).copied().collect();
        let mut visited = BTreeSet::new();
        while let Some(root) = unvisited.pop() {
            let children = |node: Actor| facts.details(node).into_iter().flat_map(|it| it.children.iter().copied());
            if !visited.insert(root) {
                continue;
            }
            unvisited.extend(children(root).rev());
            let pooled = |node: Actor| facts.details(node).and_then(|details| details.pooled.as_ref());
            let likeliest = match pooled(root).filter(|pooled| pooled.node == 0) {
                _ if self.plan.members.contains_key(&root) => None,
                Some(pooled) => self
                    .new_baseline(NameKind::Prefab, pooled.prefab)?
                    .map(|it| Likeliest { prefab: it.0, is_doubtful: false }),
                None if facts.details(root).is_some_and(|details| details.part) => None,
                None => facts.prefab_of(root, &prefabs),
            };
            let Some(Likeliest { prefab, is_doubtful }) = likeliest else { continue };
            let new = self.current(NameKind::Prefab, &prefab)?;

            // What play has hung on it may be far larger than any prefab, and is not looked at.
            let (mut nodes, mut next) = (vec![(Some(0), root)], 0);
            while let Some(&(_, node)) = nodes.get(next).filter(|_| new.nodes.len() > 1) {
                let own = children(node).filter(|child| !self.plan.members.contains_key(child));
                let number = |child| pooled(child).filter(|it| it.root == root).map(|it| it.node as usize);
                let room = (4 * new.nodes.len()).saturating_sub(nodes.len());
                nodes.extend(own.take(room).map(|child| (number(child), child)));
                next += 1;
            }
            let pairing = Rc::new(facts.some_nodes(&nodes, new, true));
            let members = nodes.iter().enumerate().filter(|&(at, _)| pairing.new_of[at].is_some());
            let members = members.map(|(at, &(_, handle))| (at, handle)).gather();
            self.add(if is_doubtful { Source::DoubtfulSpawn } else { Source::Spawn }, prefab, pairing, members);
        }
        self.facts = Some(facts);
        Ok(())
    }
}
