//! Finding the fields that follow a patch, and writing them.

use super::baseline::{BaseNode, Sample, Samples};
use super::instance::{Instance, Matched};
use super::plan::Plan;
use super::report::{Brief, PatchReport};
use super::trees::{self, Follow, LABELS, NAME, PERSISTENT, Path, Sides, TAG, VAR};
use crate::base::{Actor, Boxed, Result, Stage, TypeIndex, Value, Var};
use crate::cx::WorldCx;
use crate::event::{EventBody, QueuedEvent};
use crate::world_ref::WorldRef;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The fields of one controller, or the labels of one node, that are to follow.
pub(crate) struct Change {
    pub(super) node: Actor,
    pub(super) kind: TypeIndex,
    pub(super) follows: Vec<Follow>,
}

/// Compares values, and remembers the old ones that it has brought to this build's types.
pub(super) struct Comparer<'a> {
    plan: &'a Plan,
    /// By the addresses of an old value and of the new one that it takes its added fields from.
    normalized: BTreeMap<[*const Sample; 2], Option<Rc<Sample>>>,
    progress: BTreeMap<TypeIndex, Vec<String>>,
}

/// One controller in the old and the new baseline: after its start hooks, and as it is written.
#[derive(Clone)]
pub(super) struct Layers {
    old: Rc<Sample>,
    new: Rc<Sample>,
    old_written: Option<Rc<Sample>>,
    new_written: Option<Rc<Sample>>,
}

impl Plan {
    /// Finds the fields that the patch has changed and play has not. This comes before the game's own edits, so that
    /// what one of those writes is not taken for play.
    pub fn compare(&self, world: WorldRef) -> Vec<Change> {
        let (mut comparer, mut changes) = (Comparer::new(self), Vec::new());
        for (instance, matched) in self.members.keys().filter_map(|&node| self.matched(node)) {
            if !instance.pairing.is_same() && !instance.pairing.old.is_guessed {
                for &(kind, _) in &matched.new.started.0 {
                    let follows = comparer.of_node(world, instance, matched, kind);
                    changes.extend((!follows.is_empty()).then_some(Change { node: matched.handle, kind, follows }));
                }
            }
        }
        changes
    }

    /// The paths in a controller that never follow a patch. An empty one stands for all of it.
    pub(super) fn progress(&self, kind: TypeIndex) -> Vec<String> {
        let declared = self.app.0.recipe.progress.iter().filter_map(|&(of, path)| match of {
            None => (kind == LABELS).then(|| format!("{VAR}{path}")),
            Some(of) => (of == self.app.0.catalog.name(kind)).then(|| path.to_owned()),
        });
        declared.collect()
    }

    /// Reports the fields that were given something as the save was read, and lists those that still need their handles.
    pub(super) fn completions(&mut self, world: WorldRef) -> Vec<Change> {
        let (mut changes, mut report) = (Vec::new(), std::mem::take(&mut self.report));
        for (node, kind, path) in self.completed.take() {
            let Some((instance, Matched { new, .. })) = self.matched(node).filter(|_| world.is_alive(node)) else {
                continue;
            };
            let Some(fresh) = new.started.get(kind).map(|sample| instance.new_value(world, node, sample)) else {
                continue;
            };
            let to = trees::get(&fresh, &path);
            if to.is_some_and(|to| trees::contains(to, &trees::is_reference)) {
                changes.push(Change { node, kind, follows: vec![Follow { to: to.cloned(), path, is_derived: false }] });
            } else if !to.is_some_and(trees::is_empty) {
                report.change(world, node, format_args!("{}: added as {}", field_name(world, kind, &path), Brief(to)));
            }
        }
        self.report = report;
        changes
    }
}

impl<'a> Comparer<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        Self { plan, normalized: BTreeMap::new(), progress: BTreeMap::new() }
    }

    /// `None` if either baseline lacks the controller. Without `started`, only the written values count.
    pub fn layers(&mut self, [old, new]: [&BaseNode; 2], kind: TypeIndex, started: bool) -> Option<Layers> {
        // A start that has come to fail in an empty world says nothing of what the hooks would work out.
        let started = started && (old.ended || !new.ended);
        let mut layer = |[old, new]: [&Samples; 2]| {
            let new = new.get(kind)?;
            Some((self.normalize(kind, old.get(kind)?, new)?, new.clone()))
        };
        let written = layer([&old.written, &new.written]);
        let (old, new) = if started { layer([&old.started, &new.started]) } else { written.clone() }?;
        let (old_written, new_written) = written.unzip();
        Some(Layers { old, new, old_written, new_written })
    }

    /// An old value goes the way that the saved values went, so that the two are equal if play left it alone.
    fn normalize(&mut self, kind: TypeIndex, old: &Rc<Sample>, new: &Rc<Sample>) -> Option<Rc<Sample>> {
        if kind == LABELS {
            return Some(old.clone());
        }
        let (catalog, names) = (&self.plan.app.0.catalog, &self.plan.names);
        let normalize = || {
            let mut tree = old.tree.clone();
            for path in trees::added_fields(catalog, kind, &old.tree, &new.tree) {
                trees::set(&mut tree, &path, trees::get(&new.tree, &path).cloned());
            }
            Some(Sample::new(kind, names.scope(|| trees::normalized(catalog, kind, &tree))?))
        };
        self.normalized.entry([old, new].map(Rc::as_ptr)).or_insert_with(normalize).clone()
    }

    fn of_node(&mut self, world: WorldRef, instance: &Instance, matched: Matched, kind: TypeIndex) -> Vec<Follow> {
        let (node, mut follows) = (matched.handle, Vec::<Follow>::new());
        // One that has not begun play may have had only some of its start hooks.
        let is_playing = world.stage(node) == Stage::Playing;
        for started in [false, true].into_iter().filter(|&started| started || !is_playing) {
            let Some(layers) = self.layers([matched.old, matched.new], kind, started) else { continue };
            let [old, old_written] = [Some(&layers.old), layers.old_written.as_ref()]
                .map(|sample| sample.map(|sample| instance.old_value(world, node, sample)));
            let [new, new_written] = [Some(&layers.new), layers.new_written.as_ref()]
                .map(|sample| sample.map(|sample| instance.new_value(world, node, sample)));
            if trees::is_same(old.as_deref(), new.as_deref()) {
                continue;
            }
            let live = live_tree(world, node, kind).map(Cow::Owned);
            for follow in self.merge(kind, [old, new, old_written, new_written, live]) {
                if follows.iter().all(|earlier| earlier.path != follow.path) {
                    follows.push(follow);
                }
            }
        }
        follows
    }

    /// What an idle actor's kept value comes to, unless it stays as it is.
    pub fn of_kept(&mut self, layers: &Layers, kind: TypeIndex, mut live: Value) -> Option<Value> {
        let sides = [Some(&layers.old), Some(&layers.new), layers.old_written.as_ref(), layers.new_written.as_ref()];
        let [old, new, old_written, new_written] = sides.map(|side| side.map(|sample| Cow::Borrowed(&sample.tree)));
        let mut follows = self.merge(kind, [old, new, old_written, new_written, Some(Cow::Borrowed(&live))]);
        // It has no life for a handle to be of.
        follows.retain(|follow| follow.to.as_ref().is_none_or(|to| !trees::contains(to, &trees::is_reference)));
        let is_changed = !follows.is_empty();
        for Follow { path, to, .. } in follows {
            trees::set(&mut live, &path, to);
        }
        is_changed.then_some(live)
    }

    fn merge(&mut self, kind: TypeIndex, sides: [Option<Cow<Value>>; 5]) -> Vec<Follow> {
        let [old, new, old_written, new_written, live] = sides.each_ref().map(Option::as_deref);
        let (mut sides, mut follows) = (Sides { old, new, old_written, new_written, live }, Vec::new());
        let progress = self.progress.entry(kind).or_insert_with(|| self.plan.progress(kind));
        if self.plan.app.0.catalog[kind].machine {
            fn state(machine: Option<&Value>) -> Option<(&str, &Value)> {
                if let Value::Variant(name, state) = machine? { Some((name, state)) } else { None }
            }
            let name = |machine| state(machine).map(|(name, _)| name);
            if name(old) == name(new) && name(old) == name(live) {
                sides = sides.map(|machine| state(Some(machine)).filter(|it| Some(it.0) == name(live)).map(|it| it.1));
                sides.merge(&mut Path::new(), progress, &mut follows);
                // A state that merges whole is written with its name.
                for follow in follows.iter_mut().filter(|follow| follow.path.is_empty()) {
                    follow.to = new.cloned();
                }
            } else if name(old_written) != name(new_written) && trees::is_same(live, old) && progress.is_empty() {
                // The patch has given it another first state, which it enters as it would any other.
                follows.push(Follow { path: Path::new(), to: new_written.cloned(), is_derived: false });
            }
        } else if live.is_some() {
            sides.merge(&mut Path::new(), progress, &mut follows);
        }
        follows
    }
}

pub(super) fn live_tree(world: WorldRef, node: Actor, kind: TypeIndex) -> Option<Value> {
    let mut tree = if kind == LABELS {
        let details = world.details(node)?;
        let labels = details.labels.clone().unwrap_or_default();
        let (tags, vars) = (labels.tags.iter().map(|tag| &**tag), labels.vars.iter().map(|(name, var)| (&**name, var)));
        trees::labels_tree(labels.name.as_deref(), details.persistent, tags, vars)
    } else {
        world.has(node, kind).then(|| world.value_of(node, kind).ok())??
    };
    trees::forget_copies(&mut tree);
    Some(tree)
}

fn field_name(world: WorldRef, kind: TypeIndex, path: &Path) -> String {
    let controller = (kind != LABELS).then(|| world.catalog.name(kind));
    controller.into_iter().chain(path.iter().map(|name| &**name)).collect::<Vec<_>>().join(".")
}

/// Writes some fields, unless an edit or a hook has taken away the node or the controller.
pub(super) fn write(cx: &mut WorldCx, instance: &Instance, mut change: Change, report: &mut PatchReport) -> Result {
    let (node, kind) = (change.node, change.kind);
    let Some(before) = live_tree(cx.read(), node, kind).filter(|_| cx.read().is_alive(node)) else { return Ok(()) };
    for Follow { path, to, .. } in &mut change.follows {
        if let Some(to) = to {
            instance.resolve(cx.read(), node, to);
        }
        let (field, from) = (|| field_name(cx.read(), kind, path), Brief(trees::get(&before, path)));
        report.change(cx.read(), node, format_args!("{}: {from} -> {}", field(), Brief(to.as_ref())));
    }
    if kind == LABELS {
        return change.follows.into_iter().try_for_each(|follow| write_label(cx, node, follow));
    }
    if let (true, Value::Variant(from, _), [Follow { path, to: Some(state @ Value::Variant(to, _)), .. }]) =
        (cx.catalog[kind].machine && cx.read().stage(node) == Stage::Playing, &before, &change.follows[..])
        && path.is_empty()
        && from != to
    {
        let state: Boxed = cx.catalog.types.scope(|| state.to())?;
        let into = cx.catalog.types.of_value(&*state)?;
        cx.queue(QueuedEvent {
            to: Some(node),
            body: EventBody::Change { state, into, slot: node.slot, again: false },
        });
        return Ok(());
    }
    Ok(cx.rewrite(node, cx.catalog.name(kind), |tree| {
        for Follow { path, to, .. } in change.follows {
            trees::set(tree, &path, to);
        }
    })?)
}

fn write_label(cx: &mut WorldCx, node: Actor, Follow { path, to, .. }: Follow) -> Result {
    let Some(field) = path.first() else { return Ok(()) };
    if let Some(tag) = field.strip_prefix(TAG) {
        cx.set_tag(node, tag, to.is_some())?;
    } else if let Some(name) = field.strip_prefix(VAR) {
        match to {
            Some(var) => cx.set_var(node, name, var.to::<Var>()?)?,
            None => _ = cx.remove_var(node, name),
        }
    } else if field == NAME {
        let name = to.map(|name| name.to::<String>()).transpose()?;
        cx.records.state.nodes.set_name(node, name.map(Into::into));
    } else if field == PERSISTENT {
        cx.set_persistent(node, to.is_some())?;
    }
    Ok(())
}
