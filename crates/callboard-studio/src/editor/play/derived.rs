//! Gives a tuning the effect that the same edit would have, by bringing along what start hooks work out from it.
//!
//! The level or prefab of the tuned actor is started twice in scratch worlds: with the earlier tunings, and with the new
//! ones too. What differs between those two is written to the played world, unless play has changed it there. That is
//! the rule by which a save follows a patch, here for one copy of a level or one spawn.
//!
//! ```text
//!   old scratch world --- the tuning ---> new scratch world
//!          |                                     |
//!         play                                   |
//!          v                                     v
//!    the played world -------------------> the played world
//! ```

use std::collections::{BTreeMap, BTreeSet};

use callboard_core::{Actor, Inspect, LevelId, Spawn, Value, World, WorldCx};

use super::node_values::{HandleMap, NodeTree, NodeValues, Slot, translated};
use crate::editor::{change::Change, faults::FaultLog, patch, state::lineage, state::main_controller, tuning::Tuning};

/// The part of a played world that came from one piece of content.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Instance {
    Level(LevelId),
    /// An actor that was spawned, from a prefab or from values.
    Spawn(Actor),
}

impl Instance {
    /// The instances of some nodes. A level can be large, so its placements are gone through once for all of them.
    fn of_all(world: &World, nodes: &BTreeSet<Actor>) -> BTreeSet<Self> {
        let (mut instances, mut unplaced) = (BTreeSet::new(), nodes.clone());
        for (level, _) in world.levels() {
            for node in world.placed(level).iter().flatten() {
                if unplaced.remove(node) {
                    instances.insert(Self::Level(level));
                }
            }
        }
        for node in unplaced {
            let prefab_root = lineage(world, node).find(|&it| world.spawned_from(it).is_some());
            instances.extend(prefab_root.or(world.actor_of(node)).map(Self::Spawn));
        }
        instances
    }
}

/// Brings the played world in line with the tunings of one edit, which it has had already. `earlier` are those before.
///
/// If an actor would not start with them, it says so and changes nothing.
pub(super) fn follow(world: &mut World, earlier: &[&Tuning], edit: &[&Tuning]) -> Result<(), String> {
    let tuned = edit.iter().filter_map(|tuning| tuning.configured_node()).filter(|&node| world.is_alive(node));
    let tuned: BTreeSet<_> = tuned.collect();
    let changes = |tunings: &[&Tuning]| -> Vec<_> {
        tunings.iter().filter(|it| it.configured_node().is_some()).map(|it| it.change.clone()).collect()
    };
    let mut pairs = Vec::new();
    for instance in Instance::of_all(world, &tuned) {
        let mut changes_so_far = changes(earlier);
        let mut old = Scratch::new(world, instance, &changes_so_far)?;
        if matches!(instance, Instance::Spawn(_)) {
            changes_so_far.extend(old.overrides_of_spawn(edit));
            old = Scratch::new(world, instance, &changes_so_far)?;
        }
        changes_so_far.extend(changes(edit));
        let new = Scratch::new(world, instance, &changes_so_far)?;
        let has_lost = |node: &Actor| old.has(&old.constructed, *node) && !new.has(&new.constructed, *node);
        if let Some(fault) = new.faults.lock().kept.first().filter(|_| tuned.iter().any(has_lost)) {
            return Err(format!("the actor would not start with this value: {fault}"));
        }
        pairs.push((old, new));
    }
    for pair in pairs {
        merge(world, pair, &tuned, edit);
    }
    Ok(())
}

/// An instance alone in a world, with some tunings made before its first hook.
struct Scratch {
    /// As the edited world would have it.
    constructed: World,
    started: World,
    /// For each node of the played world that it had before any hook ran, its handle here.
    handles: HandleMap,
    faults: FaultLog,
}

impl Scratch {
    fn new(played: &mut World, instance: Instance, changes: &[Change]) -> Result<Self, String> {
        // An actor with no prefab is copied as it now is. A clone is read, so that the played world sees no edit.
        let copy = match instance {
            Instance::Spawn(root) if played.spawned_from(root).is_none() => {
                Some(played.clone().edit(|cx| NodeTree::read(cx, root, &|child| cx.is_part(child))))
            }
            _ => None,
        };
        let (played, faults, mut handles) = (&*played, FaultLog::default(), HandleMap::new());
        let level = played.levels().find(|(id, _)| instance == Instance::Level(*id));
        let prepare = |cx: &mut WorldCx, placed: &[Option<Actor>]| {
            match (instance, copy) {
                (Instance::Level(id), _) => {
                    handles.extend(played.placed(id).iter().zip(placed).filter_map(|(live, ours)| live.zip(*ours)));
                }
                (Instance::Spawn(_), Some(copy)) => NodeTree::spawn_all(&[copy], cx, None, &mut handles)?,
                (Instance::Spawn(root), None) => {
                    let ours = cx.spawn(Spawn::prefab(played.spawned_from(root).unwrap_or_default()))?;
                    pair_trees((played, root), (cx, ours), &mut handles);
                }
            }
            for change in changes {
                let (mut change, mut is_ours) = (change.clone(), None);
                change.visit_handles(&mut |handle| {
                    is_ours.get_or_insert(handles.contains_key(handle));
                    *handle = handles.get(handle).copied().unwrap_or(*handle);
                });
                // One that needs what a hook has added is refused, as it would be in a file.
                if is_ours == Some(true) {
                    _ = change.make(cx);
                }
            }
            Ok(())
        };
        let builder = || World::builder(played.app()).seed(played.seed()).on_fault(faults.handler());
        let constructed = builder().edited_with(level.map(|(_, name)| name), prepare);
        let constructed = constructed.map_err(|refusal| refusal.to_string())?;
        let started = builder().play(&constructed).map_err(|refusal| refusal.to_string())?;
        Ok(Self { constructed, started, handles, faults })
    }

    /// Whether a node of the played world lives in one of its two worlds.
    fn has(&self, world: &World, played: Actor) -> bool {
        self.handles.get(&played).is_some_and(|&node| world.is_alive(node))
    }

    /// The changes that stand for what a spawn gave its actor in place of the prefab's values. Nothing records those, so
    /// they are taken to be whatever the tuned controllers and variables had before the edit that differs from here.
    fn overrides_of_spawn(&self, edit: &[&Tuning]) -> Vec<Change> {
        let (mut changes, mut seen) = (Vec::new(), BTreeSet::new());
        for tuning in edit {
            let (Some(before), Some((node, tuned))) = (&tuning.before, Slot::set_by(&tuning.change)) else { continue };
            let whole = |slot: &Slot| match slot {
                Slot::Field(controller, _) => Slot::Field(controller.clone(), Vec::new()),
                other => other.clone(),
            };
            let Some(tuned) = tuned.first().map(|(slot, _)| whole(slot)) else { continue };
            if !self.has(&self.constructed, node) || !seen.insert((node, tuned.clone())) {
                continue;
            }
            let world = if self.has(&self.started, node) { &self.started } else { &self.constructed };
            let ours = NodeValues::read(world, self.handles[&node]).slots();
            for (slot, value) in before.slots() {
                if whole(&slot) == tuned && !is_same(ours.get(&slot), Some(&value)) {
                    changes.extend(slot.change(node, Some(value)));
                }
            }
        }
        changes
    }
}

fn is_same(a: Option<&Value>, b: Option<&Value>) -> bool {
    a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| patch::same(a, b))
}

/// What tells a child from its siblings, short of their order: its name and its main controller.
type Likeness = (Option<String>, Option<&'static str>);

/// The children of a node that pass a test, by their likeness.
fn children_by_likeness(
    world: &impl Inspect,
    parent: Actor,
    is_wanted: impl Fn(&Actor) -> bool,
) -> BTreeMap<Likeness, Vec<Actor>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for child in world.children(parent).filter(is_wanted) {
        groups.entry((world.name(child).map(Into::into), main_controller(world, child))).or_default().push(child);
    }
    groups
}

/// Pairs a spawn in the played world with a fresh one of its prefab.
fn pair_trees((played, live): (&World, Actor), (cx, ours): (&WorldCx, Actor), handles: &mut HandleMap) {
    handles.insert(live, ours);
    let live_children = children_by_likeness(played, live, |_| true);
    for (likeness, fresh) in children_by_likeness(cx, ours, |_| true) {
        // If play has destroyed some of those that are alike, nothing says which.
        let alike = live_children.get(&likeness).filter(|alike| alike.len() >= fresh.len());
        for (&live, ours) in alike.into_iter().flatten().zip(fresh) {
            pair_trees((played, live), (cx, ours), handles);
        }
    }
}

/// One node in the played world and in the two scratch worlds.
#[derive(Clone, Copy)]
struct Counterparts {
    live: Actor,
    old: Actor,
    new: Actor,
}

/// The scratch worlds that are compared, and the handles that their nodes have in the played world.
struct Merge<'a> {
    old: &'a World,
    new: &'a mut World,
    from_old: HandleMap,
    from_new: HandleMap,
}

fn merge(world: &mut World, (old, mut new): (Scratch, Scratch), tuned: &BTreeSet<Actor>, edit: &[&Tuning]) {
    let adjustments = adjustments(&old, &new, edit);
    // A later start hook may fail for want of the rest of the game. Then only what came before it counts.
    let has_started =
        |it: &Scratch| tuned.iter().all(|&node| it.has(&it.started, node) == it.has(&it.constructed, node));
    let is_started = has_started(&old) && has_started(&new);
    let pairs =
        old.handles.iter().filter_map(|(&live, &old)| Some(Counterparts { live, old, new: *new.handles.get(&live)? }));
    let mut nodes: Vec<_> = pairs.collect();
    let mut merge = Merge {
        old: if is_started { &old.started } else { &old.constructed },
        new: if is_started { &mut new.started } else { &mut new.constructed },
        from_old: nodes.iter().map(|it| (it.old, it.live)).collect(),
        from_new: nodes.iter().map(|it| (it.new, it.live)).collect(),
    };
    // What is refused, such as a spawn at its pool's cap, is left out, and holds up nothing else.
    world.edit(|cx| {
        nodes.retain(|it| cx.is_alive(it.live) && merge.old.is_alive(it.old) && merge.new.is_alive(it.new));
        let (mut known, mut next) = (merge.from_old.values().copied().collect(), 0);
        while let Some(&node) = nodes.get(next) {
            nodes.extend(merge.spawned_children(cx, node, &mut known));
            next += 1;
        }
        let followed: Vec<_> = nodes.iter().flat_map(|&node| merge.changes_to(cx, node)).collect();
        for change in followed.iter().chain(&adjustments) {
            _ = change.make(cx);
        }
    });
}

/// Corrects the tuned values that `construct` adjusts, as it does in the edited world.
///
/// One that comes out as it did before is overwritten there, and stays as it was tuned. Otherwise such a value as the
/// health that an actor has left could not be tuned at all.
fn adjustments(old: &Scratch, new: &Scratch, edit: &[&Tuning]) -> Vec<Change> {
    let mut tuned = BTreeMap::<Actor, BTreeMap<Slot, Value>>::new();
    for (node, values) in edit.iter().filter_map(|tuning| Slot::set_by(&tuning.change)) {
        tuned.entry(node).or_default().extend(values);
    }
    let mut changes = Vec::new();
    for (node, values) in tuned {
        let read = |it: &Scratch| Some(NodeValues::read(&it.constructed, *it.handles.get(&node)?).slots());
        let Some((was, is)) = read(old).zip(read(new)) else { continue };
        for (slot, value) in values {
            let adjusted =
                is.get(&slot).filter(|&it| !patch::equivalent(&value, it) && !is_same(was.get(&slot), Some(it)));
            // Translating by an empty map leaves out any value with a handle, which differs for being of another world.
            let adjusted = adjusted.and_then(|it| translated(it, &HandleMap::new()));
            changes.extend(adjusted.and_then(|it| slot.change(node, Some(it))));
        }
    }
    changes
}

impl Merge<'_> {
    /// Pairs the children that start hooks have spawned below a node. If there are now more or fewer, and play has left
    /// their number alone, it spawns or destroys the difference. `known` has the played nodes that are accounted for.
    fn spawned_children(
        &mut self,
        cx: &mut WorldCx,
        node: Counterparts,
        known: &mut BTreeSet<Actor>,
    ) -> Vec<Counterparts> {
        let old = children_by_likeness(self.old, node.old, |it| !self.from_old.contains_key(it));
        let new = children_by_likeness(self.new, node.new, |it| !self.from_new.contains_key(it));
        let live = children_by_likeness(cx, node.live, |it| !known.contains(it));
        let mut paired = Vec::new();
        for likeness in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let [live, old, new] = [&live, &old, &new].map(|all| all.get(likeness).map_or(&[][..], Vec::as_slice));
            if live.len() != old.len() {
                continue;
            }
            known.extend(live);
            self.from_old.extend(old.iter().copied().zip(live.iter().copied()));
            self.from_new.extend(new.iter().copied().zip(live.iter().copied()));
            paired.extend(live.iter().zip(old).zip(new).map(|((&live, &old), &new)| Counterparts { live, old, new }));
            for &surplus in live.iter().skip(new.len()) {
                cx.destroy(surplus);
            }
            for &added in new.iter().skip(old.len()) {
                _ = self.copy(cx, added, node.live);
            }
        }
        paired
    }

    /// Gives the played world a node that only the new scratch world has.
    fn copy(&mut self, cx: &mut WorldCx, node: Actor, parent: Actor) -> callboard_core::Result {
        let Some(prefab) = self.new.spawned_from(node) else {
            let tree = self.new.edit(|new| NodeTree::read(new, node, &|_| true));
            return Ok(NodeTree::spawn_all(&[tree], cx, Some(parent), &mut self.from_new)?);
        };
        let spawn = Spawn::prefab(prefab);
        let copy = cx.spawn(if self.new.is_part(node) { spawn.part_of(parent) } else { spawn.parent(parent) })?;
        self.from_new.insert(node, copy);
        if let Some(name) = self.new.name(node) {
            cx.set_name(copy, name)?;
        }
        let fresh = NodeValues::read(cx, copy).slots();
        for (slot, value) in NodeValues::read(self.new, node).slots() {
            let value = translated(&value, &self.from_new).filter(|it| !is_same(fresh.get(&slot), Some(it)));
            if let Some(change) = value.and_then(|it| self.change_of(&slot, copy, Some(it))) {
                change.make(cx)?;
            }
        }
        Ok(())
    }

    /// The changes to a played node's controllers and values.
    fn changes_to(&self, cx: &WorldCx, node: Counterparts) -> Vec<Change> {
        let (old, new) = (NodeValues::read(self.old, node.old), NodeValues::read(self.new, node.new));
        if old == new {
            return Vec::new();
        }
        let (live, mut changes) = (NodeValues::read(cx, node.live), Vec::new());
        for (name, value) in new.controllers.iter().filter(|(name, _)| !old.has(name) && !live.has(name)) {
            let whole = Slot::Field((*name).into(), Vec::new());
            changes.extend(whole.change(node.live, translated(value, &self.from_new)));
        }
        for (name, _) in old.controllers.iter().rev().filter(|(name, _)| !new.has(name) && live.has(name)) {
            changes.push(Change::RemoveController(node.live, (*name).into()));
        }
        let (has_all, [live, old, new]) = (
            |slot: &Slot| !matches!(slot, Slot::Field(name, _) if !(live.has(name) && old.has(name) && new.has(name))),
            [&live, &old, &new].map(NodeValues::slots),
        );
        for slot in old.keys().chain(new.keys()).filter(|slot| has_all(slot)).collect::<BTreeSet<_>>() {
            // The outer `None` is for a value with a handle that the played world has no counterpart of.
            let in_play =
                |value: Option<&Value>, handles| value.map_or(Some(None), |it| translated(it, handles).map(Some));
            if let Some((was, is)) = in_play(old.get(slot), &self.from_old).zip(in_play(new.get(slot), &self.from_new))
                && !is_same(was.as_ref(), is.as_ref())
                && is_same(live.get(slot), was.as_ref())
            {
                changes.extend(self.change_of(slot, node.live, is));
            }
        }
        changes
    }

    /// A machine or a chart must change its state by exit and enter, and a timer means nothing in another world.
    fn change_of(&self, slot: &Slot, node: Actor, value: Option<Value>) -> Option<Change> {
        let is_timer = |value: &Value| value.field("serial").is_some() && value.field("index").is_some();
        let is_run = match slot {
            Slot::Field(name, path) => {
                let is_machine = name == "Statechart" || self.old.app().states(name).next().is_some();
                is_machine || path.last().is_some_and(|field| field == "serial")
            }
            _ => false,
        };
        slot.change(node, value.clone()).filter(|_| !is_run && !value.is_some_and(|it| patch::contains(&it, &is_timer)))
    }
}
