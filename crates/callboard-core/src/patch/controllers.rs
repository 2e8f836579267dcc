//! Adding the controllers that a patch has given a node, and taking away those that it has dropped.

use super::instance::{Instance, Matched, Source};
use super::plan::Plan;
use super::report::PatchReport;
use crate::base::{Actor, NoLinks, Result, TypeIndex};
use crate::catalog::Requirement;
use crate::cx::WorldCx;
use crate::world_ref::WorldRef;

impl Plan {
    /// Adds those that are new in a node's baseline. One that was there before, and that play has removed, stays away.
    pub(super) fn add_controllers(&self, cx: &mut WorldCx, node: Actor, report: &mut PatchReport) -> Result {
        let Some((instance, matched)) = self.matched(node) else { return Ok(()) };
        for kind in matched.new.written.kinds() {
            if !cx.read().has(node, kind) && self.is_new(cx.read(), instance, matched, kind) {
                add(cx, instance, matched, kind, report)?;
            }
        }
        Ok(())
    }

    fn is_new(
        &self,
        world: WorldRef,
        instance: &Instance,
        Matched { handle, old, new }: Matched,
        kind: TypeIndex,
    ) -> bool {
        // A spawn may have brought a script of its own, and an actor has only one.
        let is_own_script = |other: TypeIndex| world.catalog[other].script && old.written.get(other).is_none();
        if world.catalog[kind].script && world.kinds(handle).any(is_own_script) {
            return false;
        }
        if !instance.pairing.old.is_guessed {
            return old.written.get(kind).is_none() && old.started.get(kind).is_none();
        }
        // Had play removed it, there would be a table of the node's controllers with this one among them.
        let before = || new.written.kinds().filter(|&other| other == kind || old.started.get(other).is_some());
        instance.source != Source::DoubtfulSpawn
            && !self.layouts.iter().any(|layout| before().all(|kind| layout.contains(&kind)))
    }

    /// Adds what a node's controllers have come to require, where a baseline has it. Otherwise the save is refused later.
    pub(super) fn add_required(&self, cx: &mut WorldCx, node: Actor, report: &mut PatchReport) -> Result {
        let mut unchecked: Vec<_> = cx.read().kinds(node).map(|kind| (node, kind)).collect();
        while let Some((node, kind)) = unchecked.pop() {
            for &required in &cx.catalog[kind].requires {
                let holder = holder(cx.read(), node, required);
                if let Some((instance, matched)) =
                    self.matched(holder).filter(|_| !cx.read().has(holder, required.kind))
                    && add(cx, instance, matched, required.kind, report)?
                {
                    unchecked.push((holder, required.kind));
                }
            }
        }
        Ok(())
    }

    /// Removes those that are no longer in a node's baseline, unless they are progress or one that stays requires them.
    /// It says whether there were any.
    pub(super) fn remove_controllers(&self, cx: &mut WorldCx, node: Actor, report: &mut PatchReport) -> bool {
        let (Some((_, Matched { old, new, .. })), world) = (self.matched(node), cx.read()) else { return false };
        let is_dropped = |&kind: &TypeIndex| new.written.get(kind).is_none() && new.started.get(kind).is_none();
        let is_progress = |kind| !world.catalog[kind].script && self.progress(kind).iter().any(String::is_empty);
        let dropped =
            old.written.kinds().rev().filter(is_dropped).filter(|&kind| world.has(node, kind) && !is_progress(kind));
        let mut dropped: Vec<TypeIndex> = dropped.collect();
        let is_required = |kind: TypeIndex, dropped: &[TypeIndex]| {
            world.nodes().scope(node).filter(|&user| world.is_alive(user)).any(|user| {
                let staying = world.kinds(user).filter(|other| user != node || !dropped.contains(other));
                let mut required = staying.flat_map(|other| &world.catalog[other].requires);
                required.any(|&required| required.kind == kind && holder(world, user, required) == node)
            })
        };
        while let Some(at) = dropped.iter().position(|&kind| is_required(kind, &dropped)) {
            dropped.remove(at);
        }
        for &kind in &dropped {
            if cx.read().has(node, kind) {
                cx.set_flags(node, kind, |flags| flags.removed = true);
                cx.records.pending.removals.push((node, kind));
                report.change(cx.read(), node, format_args!("`{}` was removed", cx.catalog.name(kind)));
            }
        }
        !dropped.is_empty()
    }
}

/// The node that must have what one of this node's controllers requires.
fn holder(world: WorldRef, node: Actor, required: Requirement) -> Actor {
    if required.on_actor { world.nodes().actor_of(node) } else { node }
}

/// Gives a node a controller as its baseline writes it, to be started. It says whether the baseline has one.
fn add(
    cx: &mut WorldCx,
    instance: &Instance,
    matched: Matched,
    kind: TypeIndex,
    report: &mut PatchReport,
) -> Result<bool> {
    let (node, types) = (matched.handle, &cx.catalog.types);
    let Some(sample) = matched.new.written.get(kind) else { return Ok(false) };
    let tree = instance.resolved_value(cx.read(), node, sample);
    cx.attach(node, kind, types.scope(|| tree.decode(types[kind].decoder, &NoLinks))?);
    report.change(cx.read(), node, format_args!("`{}` was added from the {}", cx.catalog.name(kind), instance.label()));
    Ok(true)
}
