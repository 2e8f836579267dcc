//! Carrying out a merge.

use super::fields::{self, Change};
use super::instance::{Matched, Source};
use super::merge::{Merge, OldParents, Written};
use super::placements;
use super::plan::Plan;
use super::report::PatchReport;
use super::trees;
use crate::base::{Actor, EndReason, Result, TypeIndex};
use crate::cx::WorldCx;
use crate::dispatcher::Dispatcher;
use std::collections::{BTreeMap, BTreeSet};

/// What the site of a fault calls a merge.
const HOOK: &str = "patch";

impl Plan {
    /// Adds, removes and writes what the patch has changed, and settles. What fails is a fault.
    ///
    /// A field that start hooks work out is written last, and only if the hooks of what was added or removed have left
    /// it alone. Otherwise what one of those does to it would be done twice: in the baseline, and here.
    pub fn apply(mut self, dispatcher: &mut Dispatcher, mut changes: Vec<Change>) -> PatchReport {
        changes.extend(self.completions(dispatcher.read()));
        let mut report = std::mem::take(&mut self.report);
        let (added, old_parents) = self.change_placements(dispatcher, &mut report);

        let (mut written, mut derived) = (Written::new(), Vec::new());
        for mut change in changes {
            let (node, kind) = (change.node, change.kind);
            let follows: Vec<_> = change.follows.extract_if(.., |follow| follow.is_derived).collect();
            if !change.follows.is_empty() {
                let paths = change.follows.iter().map(|follow| follow.path.clone());
                let before = || (fields::live_tree(dispatcher.read(), node, kind), Vec::new());
                written.entry((kind, node)).or_insert_with(before).1.extend(paths);
                self.write(dispatcher, change, &mut report);
            }
            if !follows.is_empty() {
                derived.push((Change { node, kind, follows }, fields::live_tree(dispatcher.read(), node, kind)));
            }
        }
        let losing = self.change_controllers(dispatcher, &mut report);

        let mut merge = Merge { plan: &self, report: &mut report, added, old_parents, written };
        for follow in &self.app.0.recipe.on_merge {
            guarded(dispatcher, None, |this| follow(&mut this.cx(), &mut merge));
        }
        dispatcher.queue_regroups();
        dispatcher.recompute_all();
        dispatcher.run_plugin(HOOK, |_| Ok(()));
        for node in losing {
            if dispatcher.read().is_alive(node) {
                dispatcher.records.state.nodes[node].reason = None;
            }
        }

        for (mut change, before) in derived {
            let Some((before, now)) = before.zip(fields::live_tree(dispatcher.read(), change.node, change.kind)) else {
                continue;
            };
            change.follows.retain(|it| trees::is_same(trees::get(&before, &it.path), trees::get(&now, &it.path)));
            if !change.follows.is_empty() {
                self.write(dispatcher, change, &mut report);
            }
        }
        dispatcher.run_plugin(HOOK, |_| Ok(()));
        report
    }

    fn write(&self, dispatcher: &mut Dispatcher, change: Change, report: &mut PatchReport) {
        if let Some((instance, _)) = self.matched(change.node) {
            guarded(dispatcher, Some(change.node), |this| fields::write(&mut this.cx(), instance, change, report));
        }
    }

    /// Returns the nodes that it has added, and those that it has put under another parent.
    fn change_placements(
        &mut self,
        dispatcher: &mut Dispatcher,
        report: &mut PatchReport,
    ) -> (BTreeSet<Actor>, OldParents) {
        let (mut added, mut old_parents) = (BTreeSet::new(), OldParents::new());
        for instance in self.instances.iter_mut().filter(|instance| instance.pairing.added.contains(&true)) {
            // One of the game's edits may have unloaded or restarted the level.
            if let Source::Level(id) = instance.source
                && dispatcher.records.state.levels.get(id).is_none_or(|level| *level.nodes != *instance.handles)
            {
                continue;
            }
            guarded(dispatcher, None, |this| {
                added.extend(placements::add(this, instance, report)?);
                Ok(())
            });
        }
        let mut removed = BTreeMap::new();
        for (&node, &(instance, old)) in &self.members {
            let instance = &self.instances[instance];
            if !dispatcher.read().is_alive(node) || instance.pairing.is_same() {
                continue;
            }
            match instance.matched(old) {
                None => _ = removed.insert(node, (instance, old)),
                Some(matched) => guarded(dispatcher, Some(node), |this| {
                    if !instance.pairing.old.is_guessed {
                        follow_life_span(&mut this.cx(), matched, report);
                        self.follow_repeats(&mut this.cx(), matched, report);
                    }
                    placements::reparent(this, instance, old, &mut old_parents, report)
                }),
            }
        }
        placements::remove(dispatcher, &removed, report);
        dispatcher.store.flush();
        (added, old_parents)
    }

    /// Returns the nodes that are losing controllers.
    fn change_controllers(&self, dispatcher: &mut Dispatcher, report: &mut PatchReport) -> Vec<Actor> {
        let is_changed = |&node: &Actor| self.matched(node).is_some_and(|(instance, _)| !instance.pairing.is_same());
        let mut changed: Vec<Actor> = self.members.keys().copied().filter(is_changed).collect();
        changed.retain(|&node| dispatcher.read().is_alive(node));
        for &node in &changed {
            guarded(dispatcher, Some(node), |this| self.add_controllers(&mut this.cx(), node, report));
        }
        dispatcher.store.flush();

        // Parts go first, as theirs may be all that requires a controller of their actor.
        changed.sort_by_key(|&node| std::cmp::Reverse(dispatcher.records.state.nodes.details(node).depth));
        changed.retain(|&node| self.remove_controllers(&mut dispatcher.cx(), node, report));
        for &node in &changed {
            // This is the reason that their `end_play` is given, so that it drops no loot.
            dispatcher.records.state.nodes[node].reason = Some(EndReason::RemovedFromWorld);
        }
        for node in dispatcher.read().with_kinds(&[]) {
            guarded(dispatcher, Some(node), |this| self.add_required(&mut this.cx(), node, report));
        }
        dispatcher.store.flush();
        changed
    }
}

fn guarded(dispatcher: &mut Dispatcher, node: Option<Actor>, code: impl FnOnce(&mut Dispatcher) -> Result) {
    dispatcher.set_site(TypeIndex::NONE, HOOK);
    dispatcher.guarded((node, TypeIndex::NONE), code);
}

/// A life span keeps the time that it has run. One that is longer than its baseline's, or is gone, is play's own.
fn follow_life_span(cx: &mut WorldCx, Matched { handle, old, new }: Matched, report: &mut PatchReport) {
    let left = match (old.life_span, cx.read().life_span(handle)) {
        _ if old.life_span == new.life_span => return,
        (None, None) => new.life_span,
        (Some(was), Some(left)) if left <= was => new.life_span.map(|is| left + is - was),
        _ => return,
    };
    cx.set_life_span_of(handle, left);
    report.change(cx.read(), handle, "its life span has changed");
}

impl Dispatcher<'_> {
    /// Has the next settle point ask again which groups each node fits, as their predicates may have changed.
    pub(crate) fn queue_regroups(&mut self) {
        let nodes = self.read().with_kinds(&[]);
        self.records.pending.systems.regroup.extend(nodes);
    }

    /// Works out every computed value again. One whose formula is the same comes out the same.
    pub(crate) fn recompute_all(&mut self) {
        let computed = self.hook_table.systems.all.iter().filter(|system| system.code.computation.is_some());
        self.records.pending.systems.stale.extend(computed.map(|system| system.kind));
        self.recompute();
    }
}
