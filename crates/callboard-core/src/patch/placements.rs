//! Placing the nodes that a patch has added, moving those that it has given another parent, and ending the rest.

use super::baseline::BaseNode;
use super::instance::{Instance, Source};
use super::merge::OldParents;
use super::renumber::list_handles;
use super::report::PatchReport;
use crate::base::{Actor, EndReason, Refusal, Result};
use crate::dispatcher::Dispatcher;
use crate::lifecycle::SpawnOrigin;
use crate::spawn::Placing;
use std::collections::{BTreeMap, BTreeSet};

/// Places an instance's added nodes, except those whose parent play has destroyed. It returns their handles.
pub(super) fn add(
    dispatcher: &mut Dispatcher,
    instance: &mut Instance,
    report: &mut PatchReport,
) -> Result<Vec<Actor>, Refusal> {
    let (catalog, pairing, name) = (dispatcher.catalog, instance.pairing.clone(), instance.name.clone());
    let (recipe, state) = (instance.recipe(catalog), &dispatcher.records.state);
    let level = if let Source::Level(id) = instance.source { state.levels.get(id).cloned() } else { None };
    let anchor = level.as_ref().and_then(|level| level.anchor);
    let (mut skipped, mut count) = (vec![true; recipe.nodes.len()], 0);
    for (at, node) in recipe.nodes.iter().enumerate().filter(|&(at, _)| pairing.added[at]) {
        // A traveller is shared by all copies of its level, and another may have placed it.
        let traveller = state.levels.travellers.get(&(name.clone(), at as u32)).filter(|_| instance.is_of_level());
        if let Some(&traveller) = traveller.filter(|&&traveller| dispatcher.travels(traveller)) {
            instance.handles[at] = Some(traveller);
            continue;
        }
        let parent = node.parent.map(|parent| parent as usize);
        let living_parent =
            parent.and_then(|parent| instance.handles[parent]).filter(|&it| dispatcher.read().is_alive(it));
        skipped[at] = parent.map_or(level.is_none(), |parent| skipped[parent] && living_parent.is_none());
        count += usize::from(!skipped[at]);
    }
    for (at, node) in recipe.nodes.iter().enumerate().filter(|&(at, _)| !skipped[at]) {
        let ancestors = std::iter::successors(node.parent, |&above| recipe.nodes[above as usize].parent);
        let depth = ancestors.clone().take_while(|&above| !skipped[above as usize]).count();
        let above = ancestors.clone().nth(depth).map_or(anchor, |above| instance.handles[above as usize]);
        dispatcher.cx().check_room(count, depth, above)?;
        instance.handles[at] = None;
    }

    let version = catalog.content.levels.get(&name).filter(|_| instance.is_of_level()).map(|level| level.version);
    let own_level = || instance.handles.iter().flatten().find(|&&it| dispatcher.read().is_alive(it));
    let number =
        level.as_ref().map(|it| it.number).or_else(|| Some(dispatcher.records.state.nodes[*own_level()?].level));
    let mut placing = Placing {
        parent: anchor,
        part: false,
        level: number.unwrap_or(0),
        loading: level.as_ref().map(|level| (level.id, &*name)),
        origin: version.map_or(SpawnOrigin::Spawned, SpawnOrigin::Loaded),
        handles: &mut instance.handles,
        skipped: &skipped,
    };
    dispatcher.cx().place(recipe, &mut placing, None);

    let mut added = Vec::new();
    for (at, node) in recipe.nodes.iter().enumerate().filter(|&(at, _)| !skipped[at]) {
        let (Some(handle), state) = (instance.handles[at], &mut dispatcher.records.state) else { continue };
        let parent = node.parent.and_then(|parent| Some((parent, instance.handles[parent as usize]?)));
        // Play may have taken its parent to another level.
        if let Some((_, parent)) = parent {
            state.nodes.set_level(handle, state.nodes[parent].level);
        }
        let travellers = &mut state.levels.travellers;
        let is_carried = parent.is_some_and(|(at, parent)| travellers.get(&(name.clone(), at)) == Some(&parent));
        if instance.is_of_level() && (node.persistent || is_carried) {
            travellers.insert((name.clone(), at as u32), handle);
        }
        if node.parent.is_none_or(|parent| skipped[parent as usize]) {
            let prefab = node.prefab.as_ref().map(|prefab| format!(", as a `{prefab}`")).unwrap_or_default();
            report.change(dispatcher.read(), handle, format_args!("added to the {}{prefab}", instance.label()));
        }
        added.push(handle);
    }
    if level.is_some() {
        list_handles(instance, catalog, &mut dispatcher.records.state);
    }
    Ok(added)
}

/// Whether a node is still under what its old baseline put it under.
fn has_its_parent(dispatcher: &Dispatcher, instance: &Instance, old: &BaseNode, node: Actor) -> bool {
    let state = &dispatcher.records.state;
    let anchor = || if let Source::Level(id) = instance.source { state.levels.get(id)?.anchor } else { None };
    match old.parent {
        Some(parent) => instance.members.get(&parent).is_some_and(|&parent| state.nodes.parent(node) == Some(parent)),
        None => state.nodes.parent(node) == anchor(),
    }
}

/// Moves a node that the patch has put under another parent, unless play has moved it.
pub(super) fn reparent(
    dispatcher: &mut Dispatcher,
    instance: &Instance,
    old: usize,
    old_parents: &mut OldParents,
    report: &mut PatchReport,
) -> Result {
    let (Some(matched), pairing) = (instance.matched(old), &instance.pairing) else { return Ok(()) };
    let is_moved = matched.old.parent.map(|parent| pairing.new_of[parent]) != matched.new.parent.map(Some);
    if !is_moved || pairing.old.is_guessed || !has_its_parent(dispatcher, instance, matched.old, matched.handle) {
        return Ok(());
    }
    let (world, node) = (dispatcher.read(), matched.handle);
    let parent = match (matched.new.parent, instance.source) {
        (Some(parent), _) => instance.handles[parent].filter(|&parent| world.is_alive(parent)).map(Some),
        (None, Source::Level(id)) => world.records.state.levels.get(id).map(|level| level.anchor),
        (None, _) => Some(None),
    };
    let is_below =
        |parent: Option<Actor>| parent.is_some_and(|it| world.nodes().lineage(it).any(|above| above == node));
    if let Some(parent) = parent.filter(|&parent| !is_below(parent)) {
        old_parents.insert(node, world.nodes().parent(node));
        dispatcher.cx().set_parent(node, parent)?;
        report.change(dispatcher.read(), node, "put under another parent");
    }
    Ok(())
}

/// Ends the nodes that are no longer in their level or prefab, each given with its instance and its old number.
///
/// One that play has made its own stays, with all that is below it. So do the actors that play has put below one that
/// ends, while those that its start hooks put there end with it.
pub(super) fn remove(
    dispatcher: &mut Dispatcher,
    removed: &BTreeMap<Actor, (&Instance, usize)>,
    report: &mut PatchReport,
) {
    let mut in_order: Vec<_> = removed.iter().map(|(&node, &(instance, old))| (old, node, instance)).collect();
    in_order.sort_by_key(|&(old, node, _)| (old, node));
    let (mut staying, mut ending) = (BTreeSet::new(), BTreeSet::new());
    for &(old, node, instance) in &in_order {
        let parent = dispatcher.records.state.nodes.parent(node);
        if parent.is_some_and(|parent| staying.contains(&parent)) {
            staying.insert(node);
        } else if is_taken_by_play(dispatcher, instance, old, node) {
            staying.insert(node);
            let label = instance.label();
            report.change(dispatcher.read(), node, format_args!("stays, as play has taken it out of the {label}"));
        } else {
            ending.insert(node);
        }
    }
    for &(old, node, instance) in in_order.iter().filter(|(_, node, _)| ending.contains(node)) {
        let mut spawned: Vec<_> = instance.pairing.old.nodes[old].spawned.iter().collect();
        let mut below: Vec<_> =
            dispatcher.records.state.nodes.children(node).filter(|it| !ending.contains(it)).collect();
        below.reverse();
        while let Some(child) = below.pop() {
            let (world, mut kinds) = (dispatcher.read(), Vec::from_iter(dispatcher.read().kinds(child)));
            kinds.sort_unstable();
            let (details, levels) = (world.nodes().details(child), &world.records.state.levels);
            let is_anchored = levels.numbered(world.nodes()[child].level).is_some_and(|it| it.anchor == details.parent);
            let by_start_hook = spawned.iter().position(|&it| *it == kinds).filter(|_| !staying.contains(&child));
            if details.part {
                below.extend(world.nodes().children(child));
            } else if let Some(at) = by_start_hook.filter(|_| details.own.authority.is_none()) {
                spawned.swap_remove(at);
            } else if !is_anchored || dispatcher.travels(child) {
                dispatcher.detach(child);
            }
        }
    }
    for &(_, node, instance) in in_order.iter().filter(|(_, node, _)| ending.contains(node)) {
        if dispatcher.cx().end(node, EndReason::RemovedFromWorld) {
            report.change(dispatcher.read(), node, format_args!("removed from the {}", instance.label()));
        }
    }
}

/// Whether play has possessed a node, put it under another parent, or carried it off.
fn is_taken_by_play(dispatcher: &Dispatcher, instance: &Instance, old: usize, node: Actor) -> bool {
    let (state, baseline) = (&dispatcher.records.state, &instance.pairing.old);
    let (details, old) = (state.nodes.details(node), &baseline.nodes[old]);
    let is_elsewhere = match instance.source {
        Source::Level(id) => state.levels.get(id).is_none_or(|level| level.number != state.nodes[node].level),
        Source::Travellers => true,
        Source::Spawn | Source::DoubtfulSpawn => false,
    };
    // One that has gone along under its own parent has not been carried off by itself.
    let is_carried_off = is_elsewhere && old.parent.is_none();
    let is_made_persistent = details.persistent && (baseline.is_guessed || !old.started.is_persistent());
    details.own.authority.is_some()
        || is_carried_off
        || is_made_persistent
        || !has_its_parent(dispatcher, instance, old, node)
}
