//! Flattens resolved trees into recipes, and checks their requirements and links.

use super::resolve::{Resolver, Tree, controller_error, in_code};
use super::{CONTENT_NODES, Level, Origin, Prefab, Setting};
use crate::actor::Labels;
use crate::base::{
    Checksum, ContentError, Field, Gather, Limits, Refusal, TypeIndex, ValueError, Var, printable, unknown,
};
use crate::catalog::Catalog;
use crate::services::ContentCheck;
use crate::spawn::{Blueprint, Content, LevelPlan, Recipe};
use litemap::LiteMap;
use smol_str::SmolStr;
use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) fn compile<'a>(
    catalog: &'a Catalog,
    prefabs: &'a LiteMap<String, Arc<Prefab>>,
    levels: &'a LiteMap<String, Arc<Level>>,
) -> Result<Content, ContentError> {
    catalog.types.scope(|| {
        let mut resolver = Resolver::new(catalog, prefabs);
        // Every size is checked before anything is flattened.
        let mut total = 0_usize;
        let mut counted = |tree: Tree<'a>| {
            total = total.saturating_add(tree.size);
            match Limits::check(total, catalog.limits.content, CONTENT_NODES) {
                Ok(()) => Ok(tree),
                Err(limit) => Err(tree.origin.unwrap_or(&Origin::Code).complaint("prefab", limit)),
            }
        };
        let trees = prefabs.keys().map(|name| Ok((name, [resolver.prefab(name, &Prefab::new(), 0)?])));
        let trees = trees.collect::<Result<Vec<_>, ContentError>>()?;
        for (_, [tree]) in &trees {
            counted(tree.clone())?;
        }
        let mut placed = Vec::new();
        for (name, level) in levels.iter() {
            let roots = level.placements.iter().map(|placement| resolver.placement(placement).and_then(&mut counted));
            let roots = roots.collect::<Result<Vec<_>, _>>().map_err(|error| in_code(error, "level", name))?;
            check_ids(&level.placements).map_err(|error| in_code(error, "level", name))?;
            placed.push((name, level.version, roots));
        }
        for (name, prefab) in prefabs.iter() {
            check_ids(std::slice::from_ref(&**prefab)).map_err(|error| in_code(error, "prefab", name))?;
        }
        let mut flat_levels = FlatLevels::new();
        for (name, version, roots) in &placed {
            flat_levels.insert(name.as_str(), (*version, Flat::new(roots)));
        }
        let mut content = Content::default();
        for (name, roots) in &trees {
            let mut recipe =
                Flat::new(roots).recipe(catalog, None, &flat_levels).map_err(|error| in_code(error, "prefab", name))?;
            let name: SmolStr = name.as_str().into();
            for (node, at) in recipe.nodes.to_mut().iter_mut().zip(0..) {
                node.origin = new_origin(&mut content, &name, at);
            }
            content.prefabs.insert(name, recipe);
        }
        for (&name, (version, flat)) in flat_levels.iter() {
            let recipe =
                flat.recipe(catalog, Some(name), &flat_levels).map_err(|error| in_code(error, "level", name))?;
            let placements = flat.keys.keys().filter_map(|&key| Some((key.into(), flat.find(key, None).ok()?)));
            content
                .levels
                .insert(name.into(), LevelPlan { recipe, version: *version, placements: placements.gather() });
        }
        content.prefab_names = Arc::new(content.prefabs.keys().cloned().collect());
        content.level_names = Arc::new(content.levels.keys().cloned().collect());
        Ok(content)
    })
}

/// Numbers a prefab's node by a hash, so that adding another prefab changes no world's checksum.
fn new_origin(content: &mut Content, prefab: &SmolStr, at: u32) -> u32 {
    let mut origin = Checksum::of(&(prefab, at)).to_bits() as u32;
    while origin == 0 || content.origins.contains_key(&origin) {
        origin = origin.wrapping_add(1);
    }
    content.origins.insert(origin, (prefab.clone(), at));
    origin
}

/// Refuses an `id` that one level or prefab gives twice. One that comes with a prefab may repeat, as each copy of the
/// prefab finds its own.
fn check_ids(roots: &[Prefab]) -> Result<(), ContentError> {
    let (mut seen, mut stack) = (BTreeSet::new(), Vec::from_iter(roots.iter().rev()));
    while let Some(node) = stack.pop() {
        if let Some(id) = node.id.as_deref().filter(|&id| !seen.insert(id)) {
            let message = format!("an earlier placement has the id `{}` too; give each its own", printable(id));
            return Err(node.origin.complaint("id", message));
        }
        stack.extend(node.children.iter().rev().map(|(_, child)| child));
    }
    Ok(())
}

struct Row<'a> {
    tree: &'a Tree<'a>,
    parent: Option<u32>,
    part: bool,
}

/// Trees as one list, parents first.
struct Flat<'a> {
    rows: Vec<Row<'a>>,
    /// The rows that answer to each id or name, in order.
    keys: BTreeMap<&'a str, Vec<u32>>,
}

type FlatLevels<'a> = LiteMap<&'a str, (u32, Flat<'a>)>;

impl<'a> Flat<'a> {
    fn new(roots: &'a [Tree<'a>]) -> Self {
        let mut flat = Self { rows: Vec::new(), keys: BTreeMap::new() };
        let mut stack: Vec<Row> = roots.iter().rev().map(|tree| Row { tree, parent: None, part: false }).collect();
        while let Some(row) = stack.pop() {
            let at = flat.rows.len() as u32;
            for (part, tree) in row.tree.children.iter().rev() {
                stack.push(Row { tree, parent: Some(at), part: *part });
            }
            if let Some(key) = row.tree.id.or(row.tree.name) {
                flat.keys.entry(key).or_default().push(at);
            }
            flat.rows.push(row);
        }
        flat
    }

    fn lineage(&self, at: Option<u32>) -> impl Iterator<Item = u32> {
        std::iter::successors(at, |&at| self.rows[at as usize].parent)
    }

    /// The row that a link names, looking first in the smallest tree around `from` that has one, so that two copies
    /// of a prefab each find their own parts.
    fn find(&self, key: &str, from: Option<u32>) -> Result<u32, String> {
        let rows = self.keys.get(key).ok_or_else(|| unknown("placement", key, self.keys.keys().copied()))?;
        let within = |root: u32| {
            let end = root + self.rows[root as usize].tree.size as u32;
            &rows[rows.partition_point(|&at| at < root)..rows.partition_point(|&at| at < end)]
        };
        let near = self.lineage(from).map(within).find(|found| !found.is_empty()).unwrap_or(rows);
        let mut roots = near.iter().filter(|&&at| self.rows[at as usize].parent.is_none());
        let mut with_id = near.iter().filter(|&&at| self.rows[at as usize].tree.id.is_some());
        match (near, [roots.next(), roots.next()], [with_id.next(), with_id.next()]) {
            ([only], ..) | (_, [Some(only), None], _) | (_, _, [Some(only), None]) => Ok(*only),
            _ => Err(format!(
                "{} placements are called `{}`; give the one that is meant an `id`",
                near.len(),
                printable(key)
            )),
        }
    }

    fn recipe(&self, catalog: &Catalog, level: Option<&str>, levels: &FlatLevels) -> Result<Recipe, ContentError> {
        let nodes = (0..self.rows.len() as u32).map(|at| self.blueprint(at, catalog, level, levels));
        let depth = self.rows.iter().map(|row| row.tree.depth).max().unwrap_or(0);
        Ok(Recipe::new(nodes.collect::<Result<_, _>>()?, depth))
    }

    /// Runs the checks that a node's controllers have declared.
    fn check_values(&self, at: u32, catalog: &Catalog) -> Result<(), ContentError> {
        let controllers = &self.rows[at as usize].tree.controllers;
        let find = |height: usize, kind: TypeId| {
            let node = self.rows[self.lineage(Some(at)).nth(height)? as usize].tree;
            let kind = catalog.types.kind_of(kind);
            Some(node.controllers.iter().find(|held| held.kind == kind).map(|held| &*held.preset.ready))
        };
        for held in controllers {
            let mut content = ContentCheck { services: &catalog.services, find: &find, error: None };
            for check in &catalog[held.kind].checks {
                check(&*held.preset.ready, &mut content);
            }
            if let Some(error) = content.error {
                return Err(controller_error(held.origin, catalog.name(held.kind), &error));
            }
        }
        Ok(())
    }

    fn blueprint(
        &self,
        at: u32,
        catalog: &Catalog,
        level: Option<&str>,
        levels: &FlatLevels,
    ) -> Result<Blueprint, ContentError> {
        let Row { tree, parent, part } = self.rows[at as usize];
        let origin = tree.origin.unwrap_or(&Origin::Code);
        let kinds: Vec<TypeIndex> = tree.controllers.iter().map(|held| held.kind).collect();
        let actor =
            self.lineage(Some(at)).map(|at| &self.rows[at as usize]).find(|row| !row.part).map_or(tree, |row| row.tree);
        let actor_has = |kind| actor.controllers.iter().any(|held| held.kind == kind);
        let checked = catalog.check_node(&kinds, part.then_some(&actor_has));
        checked.map_err(|refusal: Refusal| origin.complaint("controllers", refusal))?;
        if part && (!tree.vars.is_empty() || tree.persistent) {
            let field = if tree.persistent { "persistent" } else { "vars" };
            return Err(origin.complaint(field, "a part follows its actor in this; set it on the actor"));
        }

        self.check_values(at, catalog)?;

        // A prefab's link without a level is checked where the prefab is placed.
        let check_link = |into: Option<&str>, placement: &str| {
            let Some(name) = into.or(level) else { return Ok(()) };
            let (_, flat) = levels.get(name).ok_or_else(|| unknown("level", name, levels.keys().copied()))?;
            flat.find(placement, None).map(drop)
        };
        let mut targets = Vec::new();
        for held in &tree.controllers {
            let Some(linked) = &held.preset.linked else { continue };
            let failed = |link, message: String| {
                let error = linked.value.link_error(link, &message).unwrap_or_else(|| ValueError::new(message));
                controller_error(held.origin, catalog.name(held.kind), &error)
            };
            for key in &linked.handles {
                targets.push((key.clone(), self.find(key, Some(at)).map_err(|error| failed((None, key), error))?));
            }
            for (into, key) in &linked.links {
                check_link(into.as_deref(), key).map_err(|error| failed((into.as_deref(), key), error))?;
            }
        }

        let (mut labels, mut handles) = (Labels { name: tree.name.map(Into::into), ..Labels::default() }, Vec::new());
        labels.tags = tree.tags.iter().map(SmolStr::new).collect();
        for (&name, &(setting, origin)) in &tree.vars {
            let within = [Field::Named("vars".into()), Field::Named(name.to_owned().into())];
            let failed = |message| origin.error(&within, &format!("vars.{name}"), &ValueError::new(message));
            match setting {
                Setting::Handle(key) => handles.push((name.into(), self.find(key, Some(at)).map_err(failed)?)),
                Setting::Value(var) => {
                    if let Var::Link(link) = var {
                        check_link(Some(link.level()), link.placement()).map_err(failed)?;
                    }
                    labels.vars.insert(name.into(), var.clone());
                }
            }
        }
        let labelled = labels.name.is_some() || !labels.tags.is_empty() || !labels.vars.is_empty();
        Ok(Blueprint {
            parent,
            end: at + tree.size as u32,
            part,
            persistent: tree.persistent,
            life_span: tree.life_span,
            pool: tree.prefab.map(Into::into).zip(tree.pool),
            pool_root: self.lineage(Some(at)).find(|&at| self.rows[at as usize].tree.pool.is_some()),
            stamp: Checksum::of(&(tree.prefab, level, at)).to_bits(),
            origin: 0,
            prefab: tree.prefab.map(Into::into),
            id: tree.id.map(Into::into),
            labels: labelled.then(|| Arc::new(labels)),
            handles,
            targets,
            kinds,
            presets: tree.controllers.iter().map(|held| held.preset.clone()).collect(),
        })
    }
}
