//! What a merge tells the plugins whose state follows from content.

use super::baseline::BaseNode;
use super::instance::{Matched, Source};
use super::plan::Plan;
use super::report::PatchReport;
use super::trees::Path;
use crate::base::{Actor, LevelId, Link, Result, Role, TypeIndex, Value};
use crate::cx::WorldCx;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// See [`AppBuilder::on_merge`](crate::AppBuilder::on_merge).
pub(crate) type OnMerge = fn(&mut WorldCx, &mut Merge) -> Result;

/// See [`AppBuilder::on_shift`](crate::AppBuilder::on_shift).
pub(crate) type OnShift = fn(&mut WorldCx, Actor, &str, [f32; 2]);

/// For each controller and node, its value before the patch, and the paths of the fields that have followed.
pub(super) type Written = BTreeMap<(TypeIndex, Actor), (Option<Value>, Vec<Path>)>;

/// For each node that the patch has put under another parent, the one that it had.
pub(super) type OldParents = BTreeMap<Actor, Option<Actor>>;

/// What a plugin can ask about the merge that is under way. Controllers are given by their registered names.
pub struct Merge<'a> {
    pub(super) plan: &'a Plan,
    pub(super) report: &'a mut PatchReport,
    pub(super) added: BTreeSet<Actor>,
    pub(super) old_parents: OldParents,
    pub(super) written: Written,
}

impl Merge<'_> {
    fn kind(&self, controller: &str) -> Option<TypeIndex> {
        self.plan.app.0.catalog.types.named(controller, Some(Role::Controller)).ok()
    }

    /// Whether the patch has added this node.
    pub fn is_added(&self, node: Actor) -> bool {
        self.added.contains(&node)
    }

    /// The nodes that the patch has put under another parent, each with the one that it had.
    pub fn old_parents(&self) -> &BTreeMap<Actor, Option<Actor>> {
        &self.old_parents
    }

    /// The nodes in which a field of this controller has followed the patch.
    pub fn written(&self, controller: &str) -> Vec<Actor> {
        let kind = self.kind(controller);
        self.written.keys().filter(|it| Some(it.0) == kind).map(|&(_, node)| node).collect()
    }

    /// What a controller of one of the [`written`](Self::written) nodes was before the patch.
    pub fn value_before(&self, node: Actor, controller: &str) -> Option<&Value> {
        self.written.get(&(self.kind(controller)?, node))?.0.as_ref()
    }

    /// Whether play had left a field as the node's level or prefab gave it, so that it follows that.
    pub fn follows(&self, cx: &WorldCx, node: Actor, controller: &str, field: &str) -> bool {
        let matched = self.plan.matched(node).filter(|(instance, _)| !instance.pairing.old.is_guessed);
        let Some(((_, matched), kind)) = matched.zip(self.kind(controller)) else { return false };
        let Some(placed) = matched.old.started.get(kind) else { return false };
        self.written.get(&(kind, node)).is_some_and(|(_, paths)| paths.iter().any(|path| path[..] == [field]))
            || cx.read().value_of(node, kind).is_ok_and(|live| live.field(field) == placed.tree.field(field))
    }

    /// Like [`follows`](Self::follows), but false for a spawn.
    pub fn follows_level(&self, cx: &WorldCx, node: Actor, controller: &str, field: &str) -> bool {
        self.plan.matched(node).is_some_and(|(instance, _)| instance.is_of_level())
            && self.follows(cx, node, controller, field)
    }

    /// A controller as it was written before the patch and as it is now, in each placement of a level that also has the
    /// controller `beside`. Those that play has destroyed count too.
    pub fn placed_values(&self, level: LevelId, controller: &str, beside: &str) -> Vec<[&Value; 2]> {
        fn value(node: &BaseNode, kind: Option<TypeIndex>) -> Option<&Value> {
            Some(&node.written.get(kind?)?.tree)
        }
        let instance = self.plan.instances.iter().find(|it| it.source == Source::Level(level));
        let Some(pairing) = instance.map(|it| &it.pairing).filter(|it| !it.old.is_guessed) else { return Vec::new() };
        let (kind, beside) = (self.kind(controller), self.kind(beside));
        let pairs = pairing.old.nodes.iter().zip(&pairing.new_of).filter(|(old, _)| value(old, beside).is_some());
        pairs.filter_map(|(old, &new)| Some([value(old, kind)?, value(&pairing.new.nodes[new?], kind)?])).collect()
    }

    /// Lists the placements to which the patch has added this controller. Each comes with its link, its handle, and the
    /// value that the controller would have if the level had just started.
    ///
    /// A placement that play has destroyed is listed too. On a living one, the added controller has not started yet.
    /// A placement that no link can name is left out.
    pub fn gained(&self, cx: &WorldCx, controller: &str) -> Vec<(Link, Actor, Value)> {
        let Some(kind) = self.kind(controller) else { return Vec::new() };
        let changed = self.plan.instances.iter().filter(|it| it.is_of_level() && !it.pairing.is_same());
        let members = changed.flat_map(|instance| instance.members.keys().map(move |&old| (instance, old)));
        let gained = members.filter_map(|(instance, old)| {
            let Matched { handle, old, new } = instance.matched(old)?;
            let is_new = old.written.get(kind).or(old.started.get(kind)).is_none();
            let sample = new.started.get(kind).filter(|_| is_new)?;
            Some((cx.read().link_to(handle)?, handle, instance.resolved_value(cx.read(), handle, sample)))
        });
        gained.collect()
    }

    /// Tells other plugins that a point such as `Transform.position` is now measured from another origin, so that they
    /// add `by` to the values that they hold for it.
    pub fn shift(&self, cx: &mut WorldCx, node: Actor, point: &str, by: [f32; 2]) {
        for follow in &self.plan.app.0.recipe.on_shift {
            follow(cx, node, point, by);
        }
    }

    /// Adds a line about a node to the report.
    pub fn note(&mut self, cx: &WorldCx, node: Actor, what: impl fmt::Display) {
        self.report.change(cx.read(), node, what);
    }
}

impl fmt::Debug for Merge<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Merge").field("report", &self.report).finish_non_exhaustive()
    }
}
