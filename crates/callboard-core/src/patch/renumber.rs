//! Mending all that names a node of a level or a prefab by its number.

use super::fields::Comparer;
use super::instance::{Instance, Source};
use super::plan::Plan;
use super::waits;
use crate::base::{Gather, NoLinks, TypeIndex, Value};
use crate::catalog::Catalog;
use crate::dispatcher::Dispatcher;
use crate::spawn::{Idle, Kept, PoolMembership, Recipe};
use crate::state::State;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

impl Plan {
    /// Makes the world's records true of this build, so that hooks can run. It runs none itself.
    pub fn renumber(&mut self, dispatcher: &mut Dispatcher) {
        let living = dispatcher.read().with_kinds(&[]);
        let (catalog, state) = (dispatcher.catalog, &mut dispatcher.records.state);
        state.pools.follow(|prefab| catalog.content.pool_of(prefab));
        for node in living {
            state.nodes.set_origin(node, 0);
        }
        for (&node, &(instance, old)) in &self.members {
            let instance = &self.instances[instance];
            let (recipe, at) = (instance.recipe(catalog), instance.pairing.new_of[old]);
            if let (Source::Spawn, Some(at)) = (instance.source, at) {
                state.nodes.set_origin(node, recipe.nodes[at].origin);
            }
            // A pool counts its roots, so those stay in it whatever has become of them.
            if !instance.pairing.is_same() && state.nodes.details(node).pooled.is_some_and(|pooled| pooled.nth != 0) {
                let nth = at.and_then(|at| Some(at as u32 - recipe.nodes[at].pool_root?)).filter(|&nth| nth != 0);
                let pooled = &mut state.nodes.details_mut(node).pooled;
                *pooled = pooled.zip(nth).map(|(pooled, nth)| PoolMembership { nth, ..pooled });
            }
        }
        for instance in self.instances.iter().filter(|instance| !instance.pairing.is_same()) {
            list_handles(instance, catalog, state);
        }
        self.renumber_idle(catalog, state);
        let (old, mut report) = (self.waits.take(), std::mem::take(&mut self.report));
        waits::follow(dispatcher, old, self.upgrade(), &mut report);
        self.report = report;
    }

    /// Gives each kept value of an idle actor to the node that it was of, and has it follow the patch.
    fn renumber_idle(&self, catalog: &Catalog, state: &mut State) {
        let mut comparer = Comparer::new(self);
        for number in 0..state.pools.all().len() as u32 {
            let pool = &mut state.pools[number];
            let Some(recipe) = catalog.content.prefabs.get(&pool.prefab) else { continue };
            let Some(pairing) = self.pools.get(&pool.prefab) else {
                pool.idle.iter_mut().for_each(|idle| guess_nodes(idle, recipe, catalog, &self.layouts));
                continue;
            };
            for idle in pool.idle.iter_mut().filter(|_| !pairing.is_same()) {
                idle.retain_mut(|Kept { nth, value, awake }| {
                    let Some(&Some(new)) = pairing.new_of.get(*nth as usize) else { return false };
                    let nodes = [&pairing.old.nodes[*nth as usize], &pairing.new.nodes[new]];
                    let kind = catalog.types.kind_of(value.id());
                    let merged = catalog.types.scope(|| {
                        let layers = comparer.layers(nodes, kind, *awake)?;
                        let tree = comparer.of_kept(&layers, kind, Value::of(&**value).ok()?)?;
                        tree.decode(catalog.types[kind].decoder, &NoLinks).ok()
                    });
                    if let Some(merged) = merged {
                        *value = merged;
                    }
                    *nth = new as u32;
                    true
                });
            }
        }
    }
}

/// Without an old baseline, the values of one type go in order to the nodes that now have it, if there are as many, or
/// as many whose set of controllers is among the `layouts` that the save has had. If not, nothing tells whose they were,
/// and only the root keeps its own.
fn guess_nodes(idle: &mut Idle, recipe: &Recipe, catalog: &Catalog, layouts: &BTreeSet<Vec<TypeIndex>>) {
    let kind_of = |kept: &Kept| catalog.types.kind_of(kept.value.id());
    let mut old = BTreeMap::<_, Vec<u32>>::new();
    for kept in idle.iter().filter(|kept| kept.nth != 0) {
        old.entry(kind_of(kept)).or_default().push(kept.nth);
    }
    let mut new_of = BTreeMap::new();
    for (kind, mut old) in old {
        let has_it = |&at: &usize| recipe.nodes[at].pool_root == Some(0) && recipe.nodes[at].kinds.contains(&kind);
        let mut new: Vec<usize> = (1..recipe.nodes.len()).filter(has_it).collect();
        if new.len() > old.len() {
            new.retain(|&at| {
                let mut kinds = recipe.nodes[at].kinds.to_vec();
                kinds.sort_unstable();
                layouts.contains(&kinds)
            });
        }
        if new.len() == old.len() {
            old.sort_unstable();
            new_of.extend(old.into_iter().zip(new).map(|(old, new)| ((kind, old), new as u32)));
        }
    }
    idle.retain_mut(|kept| {
        kept.nth == 0 || new_of.get(&(kind_of(kept), kept.nth)).map(|&new| kept.nth = new).is_some()
    });
}

/// Writes an instance's handles where the world keeps them for a level: in a loaded copy, or among the travellers.
pub(super) fn list_handles(instance: &Instance, catalog: &Catalog, state: &mut State) {
    let (name, levels) = (&instance.name, &mut state.levels);
    match instance.source {
        Source::Level(id) => {
            let level = levels.loaded.iter_mut().find(|level| level.id == id);
            let Some((level, plan)) = level.zip(catalog.content.levels.get(name)) else { return };
            let links =
                plan.placements.iter().filter_map(|(key, &at)| Some((key.clone(), instance.handles[at as usize]?)));
            (level.placed, level.names) = (Arc::new(links.gather()), Arc::default());
            level.nodes = instance.handles[..].into();
        }
        Source::Travellers => {
            levels.travellers.retain(|(level, _), _| level != name);
            let handles = instance.handles.iter().zip(0..);
            levels.travellers.extend(handles.filter_map(|(&handle, at)| Some(((name.clone(), at), handle?))));
        }
        Source::Spawn | Source::DoubtfulSpawn => {}
    }
}
