//! Guessing the old baselines of a save of format 1, which has none, from what it does have: the handle of each
//! placement, the names that links use, the living actors, and every set of controllers that an actor has ever had.

use super::baseline::{BaseNode, Baseline, Sample, Samples, controller_named};
use super::matching::{Pairing, Side, is_related};
use super::nearest::pair_nearest;
use super::trees::{self, LABELS, TAG};
use crate::base::wire::{Flaw, MOST_PLACES, Position, Upgrade, tag};
use crate::base::{Actor, Gather, Limits, TypeIndex, Value};
use crate::catalog::Catalog;
use crate::save::{Details, Opened};
use crate::spawn::LevelPlan;
use smol_str::SmolStr;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// A controller's kind, its saved name, and where its value is.
type Stored<'a> = (TypeIndex, &'a str, Position);

pub(super) struct Facts<'a> {
    save: &'a Opened<'a>,
    upgrade: Upgrade<'a>,
    pub living: BTreeMap<Actor, Vec<Stored<'a>>>,
    details: BTreeMap<Actor, &'a Details<'a>>,
    parents: &'a BTreeMap<Actor, Actor>,
    /// The sorted controllers of each table. A table stays when its last actor has gone.
    pub layouts: BTreeSet<Vec<TypeIndex>>,
}

/// The prefab that an actor seems to have been spawned from.
pub(super) struct Likeliest {
    pub prefab: SmolStr,
    pub is_doubtful: bool,
}

impl<'a> Facts<'a> {
    pub fn new(
        save: &'a Opened<'a>,
        catalog: &Catalog,
        upgrade: Upgrade<'a>,
        parents: &'a BTreeMap<Actor, Actor>,
    ) -> Result<Self, Flaw> {
        let (mut living, mut layouts, mut places) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new(), 0_usize);
        for (table, columns) in save.world.tables.iter().zip(&save.columns) {
            places = places.saturating_add((columns.len() + 1).saturating_mul(table.rows.len()));
            Limits::check(places, MOST_PLACES, "values").map_err(Flaw::new)?;
            living.extend(table.rows.iter().map(|row| (row.0, Vec::new())));
            let mut layout = BTreeSet::new();
            for (&name, &column) in table.controllers.iter().zip(columns) {
                let Some(kind) = controller_named(catalog, upgrade, name).filter(|&kind| layout.insert(kind)) else {
                    continue;
                };
                let mut cursor = save.document.at(column);
                cursor.expect(tag::LIST)?;
                for row in &table.rows {
                    living.entry(row.0).or_default().push((kind, name, cursor.step_over()?));
                }
            }
            layouts.insert(layout.into_iter().collect());
        }
        let details = save.world.actors.iter().map(|details| (details.handle, details)).collect();
        Ok(Self { save, upgrade, living, details, parents, layouts })
    }

    pub fn details(&self, node: Actor) -> Option<&'a Details<'a>> {
        self.details.get(&node).copied()
    }

    /// A baseline with a node for each handle. Nothing is known of one that is not alive, or that comes again.
    fn baseline(&self, handles: &[Option<Actor>]) -> Baseline {
        let (mut nodes, mut numbers) = (Vec::new(), BTreeMap::new());
        for (at, handle) in handles.iter().enumerate() {
            let living = handle.filter(|handle| self.living.contains_key(handle) && !numbers.contains_key(handle));
            nodes.push(match living {
                Some(handle) => {
                    let parent = self.parents.get(&handle).and_then(|parent| numbers.get(parent)).copied();
                    numbers.insert(handle, at);
                    BaseNode { parent, ..self.node(handle) }
                }
                None => BaseNode { is_withheld: true, ..BaseNode::default() },
            });
        }
        Baseline { nodes, numbers, is_guessed: true }
    }

    fn node(&self, handle: Actor) -> BaseNode {
        let blank = Details::new(handle);
        let details = self.details(handle).unwrap_or(&blank);
        let vars = details.vars.iter().map(|(&name, var)| (name, &**var));
        let labels = trees::labels_tree(details.name, details.persistent, details.tags.iter().copied(), vars);
        let values = self.living.get(&handle).into_iter().flatten().map(|&(kind, name, position)| {
            let mut tree = self.save.document.at(position).value(self.upgrade).unwrap_or_default();
            // Reading the save itself meets the same failure, and reports it.
            _ = self.upgrade.apply(name, &mut tree);
            (kind, Sample::new(kind, tree))
        });
        let started = Samples([(LABELS, Sample::new(LABELS, labels))].into_iter().chain(values).collect());
        BaseNode { part: details.part, name: details.name.map(Into::into), started, ..BaseNode::default() }
    }

    /// Matches a loaded level. `links` has the names that its links knew, as this build has them.
    pub fn level(
        &self,
        handles: &[Option<Actor>],
        links: BTreeMap<Actor, &str>,
        (plan, new): (&LevelPlan, Rc<Baseline>),
    ) -> Pairing {
        let mut old = self.baseline(handles);
        let mut known = BTreeMap::new();
        for (at, key) in handles.iter().enumerate().filter_map(|(at, &handle)| Some((at, *links.get(&handle?)?))) {
            old.nodes[at].id = Some(key.into());
            known.extend(plan.placements.get(key).map(|&new| (at, new as usize)));
        }
        let old = Rc::new(old);
        let mut pairing = Pairing::new(old.clone(), new.clone(), known.clone(), &|_| false);
        let (old, new) = (Side::new(&old, true), Side::new(&new, true));

        // Play moves actors about, so a level in which all still fit their places is taken to have kept its order.
        let stays = |at: usize| match (known.get(&at), pairing.new_of[at]) {
            (Some(&to), _) => to == at,
            (None, _) if old.nodes[at].node.id.is_some() => false,
            (None, Some(to)) if old.nodes[at].digest == new.nodes[to].digest => {
                new.nodes[at].digest == new.nodes[to].digest
            }
            (None, _) => old.nodes[at].node.is_withheld || fits(&old, at, &new, at),
        };
        if old.nodes.len() == new.nodes.len() && (0..old.nodes.len()).all(stays) {
            (pairing.new_of, pairing.doubtful) = ((0..old.nodes.len()).map(Some).collect(), BTreeSet::new());
            pairing.added.fill(false);
        } else {
            self.match_the_rest(&mut pairing, &old, &new, plan);
        }
        pairing
    }

    /// Decides which of the new nodes that are left may be the old ones that were destroyed. Those are not placed.
    fn match_the_rest(&self, pairing: &mut Pairing, old: &Side, new: &Side, plan: &LevelPlan) {
        // If those that stand as they were placed have kept their order, each of the rest is between the same two of them.
        let is_fixed = |&(from, _): &(usize, usize)| {
            old.nodes[from].node.id.is_some()
                || old.nodes[from].node.parent.is_none() && !pairing.doubtful.contains(&from)
        };
        let matched = pairing.new_of.iter().enumerate().filter_map(|(from, &to)| Some((from, to?)));
        let mut fixed: Vec<(usize, usize)> = matched.filter(is_fixed).collect();
        if !fixed.is_sorted_by_key(|&(_, to)| to) {
            fixed.clear();
        }
        let named: BTreeSet<usize> = plan.placements.values().map(|&at| at as usize).gather();
        let mut gaps = BTreeMap::<usize, [Vec<usize>; 2]>::new();
        for at in (0..old.nodes.len()).filter(|&at| pairing.new_of[at].is_none() && old.nodes[at].node.id.is_none()) {
            gaps.entry(fixed.partition_point(|&(from, _)| from < at)).or_default()[0].push(at);
        }
        // One that a link can name would have been among the save's links.
        for at in (0..new.nodes.len()).filter(|at| pairing.added[*at] && !named.contains(at)) {
            gaps.entry(fixed.partition_point(|&(_, to)| to < at)).or_default()[1].push(at);
        }

        for [unmatched, mut candidates] in gaps.into_values() {
            let (destroyed, living): (Vec<usize>, Vec<usize>) =
                unmatched.into_iter().partition(|&at| old.nodes[at].node.is_withheld);
            // Play may have put these under another parent.
            for from in living.into_iter().take(candidates.len()) {
                if let Some(nth) = candidates.iter().position(|&to| fits(old, from, new, to)) {
                    let to = candidates.remove(nth);
                    (pairing.new_of[from], pairing.added[to]) = (Some(to), false);
                    pairing.doubtful.insert(from);
                }
            }
            // What has a set of controllers that no actor ever had is new, unless too few are left without it.
            let kinds = |at: usize| new.nodes[at].node.written.sorted_kinds();
            let was_seen = |at: &usize| kinds(*at).is_empty() || self.layouts.contains(&kinds(*at));
            let may_have_changed = |at: &usize| self.layouts.iter().any(|layout| is_related(layout, &kinds(*at)));
            if candidates.iter().filter(|at| was_seen(at)).count() >= destroyed.len() {
                candidates.retain(was_seen);
            } else {
                candidates.retain(|at| was_seen(at) || may_have_changed(at));
            }
            for &to in candidates.iter().filter(|_| !destroyed.is_empty()) {
                pairing.added[to] = false;
            }
            let is_doubtful = candidates.len() != destroyed.len() || fixed.is_empty();
            for (from, to) in destroyed.into_iter().zip(candidates) {
                pairing.new_of[from] = Some(to);
                pairing.doubtful.extend(is_doubtful.then_some(from));
            }
        }
    }

    /// Matches some nodes of a level or a prefab, each with the number that it had if that is known. As nothing is known
    /// of the rest, none is added. With `is_spawn`, the first is the root.
    pub fn some_nodes(&self, nodes: &[(Option<usize>, Actor)], new: Rc<Baseline>, is_spawn: bool) -> Pairing {
        let old = Rc::new(self.baseline(&nodes.iter().map(|&(_, handle)| Some(handle)).collect::<Vec<_>>()));
        let (old_side, new_side) = (Side::new(&old, true), Side::new(&new, true));
        let numbered = nodes.iter().enumerate().filter_map(|(from, &(to, _))| Some((from, to?)));
        let stays = |(from, to): (usize, usize)| {
            to < new.nodes.len() && (old.nodes[from].is_withheld || fits(&old_side, from, &new_side, to))
        };
        let mut known: Vec<_> = is_spawn.then_some((0, 0)).into_iter().collect();
        if numbered.clone().all(stays) {
            known.extend(numbered);
        }
        let mut pairing = Pairing::new(old.clone(), new.clone(), known, &|_| false);
        pairing.added.fill(false);
        pairing
    }

    /// Which of these prefabs an actor is most like, if it is like any.
    pub fn prefab_of(&self, actor: Actor, prefabs: &[(SmolStr, Rc<Baseline>)]) -> Option<Likeliest> {
        let node = self.node(actor);
        let (kinds, labels) = (node.started.sorted_kinds(), &node.started.get(LABELS)?.tree);
        let rank = |root: &BaseNode| {
            let Value::Struct(fields) = &root.written.get(LABELS)?.tree else { return None };
            let has_tags = fields.iter().all(|(name, _)| !name.starts_with(TAG) || labels.field(name).is_some());
            let has_name = root.name.is_some() && root.name == node.name;
            let (written, started) = (root.written.sorted_kinds(), root.started.sorted_kinds());
            let apart = written.len().abs_diff(kinds.len()).min(started.len().abs_diff(kinds.len()));
            let is_like =
                !kinds.is_empty() && has_tags && (has_name || root.name.is_none()) && is_related(&kinds, &written);
            is_like.then_some((!has_name, apart))
        };
        let ranked: Vec<_> =
            prefabs.iter().filter_map(|(name, it)| Some((rank(&it.nodes[0])?, name, &it.nodes[0]))).collect();
        let best = ranked.iter().map(|&(rank, ..)| rank).min()?;
        let best: Vec<_> = ranked.into_iter().filter(|&(rank, ..)| rank == best).collect();
        let roots: Vec<_> = best.iter().map(|(.., root)| &root.started).collect();
        let ((is_nameless, apart), prefab, _) =
            best[pair_nearest([&[&node.started], &roots], |_, _| Some(0), |_| false).first()?.new];
        Some(Likeliest { prefab: prefab.clone(), is_doubtful: best.len() > 1 || is_nameless && apart > 0 })
    }
}

/// Whether a living node could have been made from a new one.
fn fits(old: &Side, from: usize, new: &Side, to: usize) -> bool {
    let (old, new) = (&old.nodes[from], &new.nodes[to]);
    let has_name = new.node.name.is_none() || old.node.name == new.node.name;
    let written = new.node.written.sorted_kinds();
    old.node.part == new.node.part
        && has_name
        && (is_related(&old.kinds, &written) || is_related(&old.kinds, &new.kinds))
}
