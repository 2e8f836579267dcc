//! Going on under new content.

use super::World;
use crate::app::App;
use crate::base::{Actor, Refusal, Value};
use crate::catalog::Catalog;
use crate::cx::WorldCx;
use crate::inspect::Inspect;
use crate::spawn::{Blueprint, LevelPlan, Preset};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

impl World {
    /// Goes on under an app with the same types and other content. Actors that exist are not changed; restart a
    /// level to see it as it now is, or use [`reload`](Self::reload).
    #[doc(hidden)]
    pub fn swap_content(&mut self, app: &App) -> Result<(), Refusal> {
        self.change_app(app).map(drop)
    }

    /// Like [`swap_content`](Self::swap_content), and then shows what has changed.
    ///
    /// A loaded level restarts if anything that it places differs, and is removed if it is gone. A persistent
    /// placement stays, and so does a spawn that outlives those restarts. Each takes the new value of every field and
    /// variable that still has the old one. Spawns do so only in a [reloadable](super::WorldBuilder::reloadable) world.
    pub fn reload(&mut self, app: &App) -> Result<(), Refusal> {
        let before = self.app.clone();
        let (old, new) = (&before.0.catalog, &app.0.catalog);
        let travellers = self.change_app(app)?;
        let loaded: Vec<_> = self.records.state.levels.loaded.iter().map(|it| (it.id, it.name.clone())).collect();
        let spawns = self.changed_spawns(&before, app);
        let digest = |app: &App, level: &str| app.0.catalog.content.levels.get(level).map(|plan| app.digest(plan));
        self.edit(|cx| {
            for (actor, was, is) in travellers.into_iter().chain(spawns) {
                let Some(was) = was.of(old).filter(|_| cx.is_alive(actor)) else { continue };
                match is.and_then(|is| is.of(new)) {
                    Some(is) => update(cx, actor, was, is),
                    None => _ = cx.destroy(actor),
                }
            }
            for (number, (id, name)) in loaded.iter().enumerate() {
                match (digest(&before, name), digest(app, name), app.first_level()) {
                    (was, is, _) if was == is => {}
                    (_, Some(_), _) => cx.restart_level(*id)?,
                    (_, None, Some(first)) if number == 0 => return cx.open_level(first).map(drop),
                    (_, None, _) => cx.remove_level(*id)?,
                }
            }
            Ok(())
        })
    }

    /// Placements are known by their numbers in their levels, which an edit shifts. Gives the persistent ones.
    fn change_app(&mut self, app: &App) -> Result<Vec<Succession>, Refusal> {
        if !self.app.has_same_types(app) {
            return Err(Refusal::Invalid("a running world can take other content, but not other types".into()));
        }
        let before = std::mem::replace(&mut self.app, app.clone());
        self.records.local.edits += 1;
        self.drop_caches();
        self.records.state.pools.follow(|prefab| app.0.catalog.content.pool_of(prefab));
        let (old, new) = (&before.0.catalog.content.levels, &app.0.catalog.content.levels);
        let mut numbers = BTreeMap::new();
        let mut new_number = |level: &Arc<str>, was: u32| {
            let match_up = || old.get(level).zip(new.get(level)).map(|(old, new)| renumber(old, new));
            numbers.entry(level.clone()).or_insert_with(match_up).as_ref()?.get(&was).copied()
        };

        let mut persistent = BTreeSet::new();
        for level in self.records.state.levels.loaded.iter() {
            let nodes = &self.records.state.nodes;
            let travels =
                |node| self.is_alive(node) && nodes.lineage(node).any(|above| nodes.details(above).persistent);
            let placed = level.nodes.iter().zip(0..).filter_map(|(&node, was)| Some((node?, level.name.clone(), was)));
            persistent.extend(placed.filter(|(node, ..)| travels(*node)));
        }
        let levels = &mut self.records.state.levels;
        for level in levels.loaded.iter_mut() {
            let mut nodes = vec![None; new.get(&level.name).map_or(0, |plan| plan.recipe.nodes.len())];
            for (&node, was) in level.nodes.iter().zip(0..) {
                if let Some(is) = new_number(&level.name, was) {
                    nodes[is as usize] = node;
                }
            }
            level.nodes = nodes.into();
        }
        for ((level, was), node) in std::mem::take(&mut levels.travellers) {
            levels.travellers.extend(new_number(&level, was).map(|is| ((level.clone(), is), node)));
            persistent.insert((node, level, was));
        }
        let succession = |(node, level, was): (Actor, Arc<str>, u32)| {
            let is = new_number(&level, was).map(|is| Origin::Level(level.clone(), is));
            (node, Origin::Level(level, was), is)
        };
        Ok(persistent.into_iter().map(succession).collect())
    }

    /// The living spawns of prefabs that differ. One whose prefab is gone is left as it is.
    fn changed_spawns(&mut self, old: &App, new: &App) -> Vec<Succession> {
        let Some(spawns) = self.records.local.spawns.take() else { return Vec::new() };
        let (mut kept, mut all) = (BTreeMap::new(), Vec::new());
        let mut differs = BTreeMap::new();
        for (slot, spawn) in spawns {
            let recipes =
                old.0.catalog.content.prefabs.get(&spawn.prefab).zip(new.0.catalog.content.prefabs.get(&spawn.prefab));
            let is_same_spawn =
                self.is_alive(spawn.node) && self.records.state.nodes[spawn.node].spawn_digest == spawn.spawn_digest;
            let Some((was, is)) = recipes.filter(|_| is_same_spawn) else { continue };
            // Once the tree has another shape, only its root is known to be the same node.
            if spawn.number > 0 && !shape(&was.nodes, 0).eq(shape(&is.nodes, 0)) {
                continue;
            }
            if *differs.entry(spawn.prefab.clone()).or_insert_with(|| old.digest(was) != new.digest(is)) {
                let origin = Origin::Prefab(spawn.prefab.clone(), spawn.number);
                all.push((spawn.node, origin.clone(), Some(origin)));
            }
            kept.insert(slot, spawn);
        }
        self.records.local.spawns = Some(kept);
        all
    }
}

/// A living node, what it was made from, and what that is in the new content.
type Succession = (Actor, Origin, Option<Origin>);

#[derive(Clone)]
enum Origin {
    Level(Arc<str>, u32),
    Prefab(Arc<str>, u32),
}

impl Origin {
    fn of<'a>(&self, catalog: &'a Catalog) -> Option<&'a Blueprint> {
        match self {
            Self::Level(name, at) => catalog.content.levels.get(name)?.recipe.nodes.get(*at as usize),
            Self::Prefab(name, at) => catalog.content.prefabs.get(name)?.nodes.get(*at as usize),
        }
    }
}

/// The new numbers of a level's nodes. Placements are matched by id or name, or else in order among their like.
///
/// One that has gained or lost a node has no match, and so is placed afresh.
fn renumber(old: &LevelPlan, new: &LevelPlan) -> BTreeMap<u32, u32> {
    fn roots(plan: &LevelPlan) -> impl Iterator<Item = (impl Ord, Range<u32>)> {
        let keys: BTreeMap<_, _> = plan.placements.iter().map(|(key, at)| (*at, &**key)).collect();
        let nodes = &plan.recipe.nodes;
        nodes.iter().zip(0..).filter(|(node, _)| node.parent.is_none()).map(move |(node, at)| {
            let identity = keys.get(&at).copied().ok_or(&node.kinds);
            ((identity, node.persistent, shape(nodes, at).collect::<Vec<_>>()), at..node.end)
        })
    }
    let mut unmatched = BTreeMap::<_, VecDeque<_>>::new();
    roots(new).for_each(|(likeness, is)| unmatched.entry(likeness).or_default().push_back(is));
    roots(old)
        .filter_map(|(likeness, was)| Some(was.zip(unmatched.get_mut(&likeness)?.pop_front()?)))
        .flatten()
        .collect()
}

fn shape(nodes: &[Blueprint], root: u32) -> impl Iterator<Item = (u32, bool, Option<&str>)> {
    let tree = &nodes[root as usize..nodes[root as usize].end as usize];
    tree.iter().map(move |node| (node.end - root, node.part, node.labels.as_ref().and_then(|it| it.name.as_deref())))
}

fn links(preset: &Preset) -> Option<impl PartialEq> {
    preset.linked.as_ref().map(|linked| (&linked.handles, &linked.links))
}

/// Takes a node from one blueprint to the next, in all that play has not changed. What is refused is a fault.
fn update(cx: &mut WorldCx, node: Actor, old: &Blueprint, new: &Blueprint) {
    let catalog = cx.catalog;
    let value = |preset: &Preset| catalog.types.scope(|| Value::of(&*preset.ready)).ok();
    let mut results = Vec::new();
    for (kind, is) in new.kinds.iter().zip(&new.presets) {
        let (name, was) = (catalog.name(*kind), old.kinds.iter().position(|it| it == kind).map(|at| &*old.presets[at]));
        // Only a spawn can turn new links into handles.
        let change = match (was, cx.value_of(node, name)) {
            (None, Err(_)) if is.linked.is_none() => value(is),
            (Some(was), Ok(held)) if links(was) == links(is) => {
                value(was).zip(value(is)).and_then(|(was, is)| carried(&was, &is, held))
            }
            _ => None,
        };
        results.extend(change.map(|change| cx.patch(node, name, &change)));
    }
    for kind in old.kinds.iter().rev().filter(|kind| !new.kinds.contains(kind)) {
        results.push(cx.remove_kind(node, *kind).map(drop));
    }

    let (was, is) = (old.labels.clone().unwrap_or_default(), new.labels.clone().unwrap_or_default());
    for tag in was.tags.iter().chain(&is.tags).filter(|tag| was.tags.contains(tag) != is.tags.contains(tag)) {
        results.push(cx.set_tag(node, tag, is.tags.contains(tag)));
    }
    for name in was.vars.keys().chain(is.vars.keys()) {
        if cx.var(node, name).ok().as_ref() == was.vars.get(name) {
            match is.vars.get(name) {
                Some(var) => results.push(cx.set_var(node, name, var.clone())),
                None => _ = cx.remove_var(node, name),
            }
        }
    }
    results.into_iter().filter_map(Result::err).for_each(|refusal| cx.report(refusal));
}

/// The patch that gives each field that still has its old value the new one.
fn carried(old: &Value, new: &Value, held: Value) -> Option<Value> {
    match held {
        _ if old == new => None,
        _ if held == *old => Some(new.clone()),
        Value::Struct(fields) => {
            let changed = |(name, held): (crate::base::Name, Value)| {
                let change = carried(old.field(&name)?, new.field(&name)?, held)?;
                Some((name, change))
            };
            let changes: Vec<_> = fields.into_iter().filter_map(changed).collect();
            (!changes.is_empty()).then_some(Value::Struct(changes))
        }
        _ => None,
    }
}
