//! Making the baseline of a level or a prefab, by starting it in an empty world that is then thrown away.

use super::repeats;
use crate::base::wire::Writer;
use crate::base::{Actor, Boxed, Checksum, Gather, LevelId, NameKind, Rng, Stage};
use crate::dispatcher::Dispatcher;
use crate::lifecycle::SpawnOrigin;
use crate::save::schema::{Baseline, BaselineNode, Contents, Payload};
use crate::spawn::{Placing, Recipe};
use crate::state::Mode;
use crate::world_ref::WorldRef;
use std::collections::{BTreeMap, BTreeSet};

/// The encoded [`Baseline`], or `None` if the content cannot be placed. The world must be empty and edited.
///
/// No tick runs, no level changes, and no system runs but those that compute values.
pub(crate) fn record_baseline(scratch: &mut Dispatcher, kind: NameKind, name: &str) -> Option<Vec<u8>> {
    let (catalog, mut values) = (scratch.catalog, Values::default());
    for system in scratch.hook_table.systems.all.iter().filter(|system| system.code.computation.is_none()) {
        scratch.halt_system(system.kind);
    }
    let (recipe, handles) = place(scratch, kind, name)?;
    let mut nodes = Vec::new();
    for (blueprint, &handle) in recipe.nodes.iter().zip(&handles) {
        // A stream follows from a handle, so each would roll anew when a placement is put before it.
        scratch.records.state.nodes.details_mut(handle).rng = Some(Rng::new(0, 0));
        nodes.push(BaselineNode {
            handle,
            written: values.contents(scratch.read(), handle),
            started: None,
            ended: false,
            parent: blueprint.parent,
            part: blueprint.part,
            prefab: blueprint.prefab.as_deref().map(Into::into),
            id: blueprint.id.as_deref().map(Into::into),
            life_span: blueprint.life_span,
            spawned: Vec::new(),
            repeats: Vec::new(),
        });
    }

    // A later hook may fail for want of the rest of the game, so the values after `construct` are taken first.
    let placed = BTreeSet::from_iter(handles);
    // Where a panic cannot be caught, as in a browser, a `begin_play` that counts on the rest would end the program.
    for mode in [Mode::Edited, Mode::Playing].into_iter().take(if cfg!(panic = "unwind") { 2 } else { 1 }) {
        (scratch.records.state.mode, scratch.records.pending.systems.switched) = (mode, true);
        if mode == Mode::Playing {
            let mut all: Vec<Actor> = scratch.read().with_kinds(&[]).collect();
            all.sort_unstable();
            scratch.records.pending.starts.extend(all);
        }
        scratch.settle();
        let world = scratch.read();
        for node in &mut nodes {
            node.ended = mode == Mode::Edited || world.stage(node.handle) != Stage::Playing;
            if world.is_alive(node.handle) {
                node.started = Some(values.contents(world, node.handle)).filter(|it| *it != node.written).map(Box::new);
                let spawned = world.nodes().children(node.handle).filter(|child| !placed.contains(child));
                node.spawned =
                    spawned.map(|child| world.kinds(child).map(|kind| catalog.name(kind).into()).collect()).collect();
                let repeats = repeats::running(world, node.handle).into_iter();
                node.repeats = repeats.map(|(_, repeat)| repeat.stored(catalog)).collect();
            }
        }
    }

    let baseline = Baseline { values: values.list.iter().map(|value| Payload::Live(&**value)).collect(), nodes };
    let (mut writer, mut bytes) = (Writer::new(), Vec::new());
    writer.add(&baseline).ok()?;
    writer.finish(&mut bytes);
    Some(bytes)
}

fn place<'a>(scratch: &mut Dispatcher<'a>, kind: NameKind, name: &str) -> Option<(&'a Recipe, Vec<Actor>)> {
    let content = &scratch.catalog.content;
    let (recipe, handles) = if kind == NameKind::Level {
        scratch.records.state.levels.last_id = 1;
        scratch.load(LevelId(1), name.into(), 1, None).ok()?;
        (&content.levels.get(name)?.recipe, scratch.records.state.levels.loaded.first()?.nodes.to_vec())
    } else {
        let recipe = content.prefabs.get(name)?;
        let (mut handles, origin) = (vec![None; recipe.nodes.len()], SpawnOrigin::Spawned);
        let mut placing =
            Placing { parent: None, part: false, level: 0, loading: None, origin, handles: &mut handles, skipped: &[] };
        scratch.cx().place(recipe, &mut placing, None);
        (recipe, handles)
    };
    scratch.store.flush();
    Some((recipe, handles.into_iter().collect::<Option<_>>()?))
}

/// The distinct values of controllers. Most placements share most of theirs with their prefab.
#[derive(Default)]
struct Values {
    list: Vec<Boxed>,
    places: BTreeMap<u64, u32>,
}

impl Values {
    fn contents(&mut self, world: WorldRef, node: Actor) -> Contents {
        let values = world.store.kinds(node).filter_map(|kind| Some((kind, world.store.erased(node, kind).ok()?)));
        let controllers = values.map(|(kind, value)| {
            *self.places.entry(Checksum::of(&(kind, value)).to_bits()).or_insert_with(|| {
                self.list.push(value.boxed());
                self.list.len() as u32 - 1
            })
        });
        let details = world.nodes().details(node);
        let labels = details.labels.clone().unwrap_or_default();
        Contents {
            controllers: controllers.collect(),
            name: labels.name.as_deref().map(Into::into),
            tags: labels.tags.iter().map(|tag| tag.to_string()).collect(),
            vars: labels.vars.iter().map(|(name, var)| (name.to_string(), var.clone())).gather(),
            persistent: details.persistent,
        }
    }
}
