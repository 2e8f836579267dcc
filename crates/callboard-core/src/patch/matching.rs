//! Telling which node of a new baseline is which of an old one. A node's place in its list never counts, except
//! among those that are alike in every way.

use super::baseline::{BaseNode, Baseline, Samples, hash};
use super::nearest::pair_nearest;
use crate::base::TypeIndex;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// Two baselines of one level or prefab, and their nodes' matches.
pub(super) struct Pairing {
    pub old: Rc<Baseline>,
    pub new: Rc<Baseline>,
    /// By old number.
    pub new_of: Vec<Option<usize>>,
    /// By new number: whether it is to be placed.
    pub added: Vec<bool>,
    /// The old numbers of those that were matched by likeness alone.
    pub doubtful: BTreeSet<usize>,
}

impl Pairing {
    /// For a baseline that the patch has left as it was.
    pub fn same(baseline: Rc<Baseline>) -> Self {
        let (new_of, added) = ((0..baseline.nodes.len()).map(Some).collect(), vec![false; baseline.nodes.len()]);
        Self { old: baseline.clone(), new: baseline, new_of, added, doubtful: BTreeSet::new() }
    }

    pub fn is_same(&self) -> bool {
        Rc::ptr_eq(&self.old, &self.new)
    }

    /// `known` has pairs of an old and a new number that are sure. Of old nodes that fit equally well, one that
    /// `is_favoured` is matched first. In a level those are the destroyed, which so stay destroyed.
    pub fn new(
        old: Rc<Baseline>,
        new: Rc<Baseline>,
        known: impl IntoIterator<Item = (usize, usize)>,
        is_favoured: &dyn Fn(usize) -> bool,
    ) -> Self {
        let sides = [&old, &new].map(|baseline| Side::new(baseline, old.is_guessed));
        let matches = Matches {
            new_of: vec![None; old.nodes.len()],
            is_taken: vec![false; new.nodes.len()],
            doubtful: BTreeSet::new(),
            unvisited: vec![[None, None]],
        };
        let mut matcher = Matcher { sides: &sides, is_favoured, matches };
        for (old, new) in known {
            matcher.pair(old, new, false);
        }
        matcher.run();
        let Matches { new_of, is_taken, doubtful, .. } = matcher.matches;
        Self { old, new, new_of, added: is_taken.into_iter().map(|is_taken| !is_taken).collect(), doubtful }
    }
}

/// Whether one sorted list of controllers could have become the other by gaining or by losing some.
pub(super) fn is_related(left: &[TypeIndex], right: &[TypeIndex]) -> bool {
    let (fewer, more) = if left.len() < right.len() { (left, right) } else { (right, left) };
    fewer.is_empty() == more.is_empty() && fewer.iter().all(|kind| more.binary_search(kind).is_ok())
}

/// What is compared of one node.
pub(super) struct Summary<'a> {
    pub node: &'a BaseNode,
    samples: &'a Samples,
    pub kinds: Vec<TypeIndex>,
    /// Of its own values, and of those with all that is below it. Each is 0 if there are none.
    pub digest: u64,
    tree_digest: u64,
    vector_digest: u64,
    /// Its id or name, unless a sibling has that too.
    key: Option<&'a str>,
}

pub(super) struct Side<'a> {
    pub nodes: Vec<Summary<'a>>,
    children: BTreeMap<Option<usize>, Vec<usize>>,
    is_guessed: bool,
}

impl<'a> Side<'a> {
    /// A guessed baseline has values from play, which are nearer to started values than to written ones.
    pub fn new(baseline: &'a Baseline, started: bool) -> Self {
        let (mut children, mut keys) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, usize>::new());
        for (at, node) in baseline.nodes.iter().enumerate() {
            children.entry(node.parent).or_default().push(at);
            *keys.entry((node.parent, node.key())).or_default() += 1;
        }
        let summary = |node: &'a BaseNode| {
            let samples = if started { &node.started } else { &node.written };
            let all = || samples.0.iter().map(|(_, sample)| sample);
            let digest = all().fold(0, |sum: u64, sample| sum.wrapping_add(sample.digest));
            let vector_digest = all().fold(0, |sum: u64, sample| sum.wrapping_add(sample.vector_digest));
            let key = node.key().filter(|_| keys[&(node.parent, node.key())] == 1);
            Summary { node, samples, kinds: samples.sorted_kinds(), digest, tree_digest: digest, vector_digest, key }
        };
        let mut nodes: Vec<_> = baseline.nodes.iter().map(summary).collect();
        for at in (0..nodes.len()).rev() {
            if let (Some(parent), below @ 1..) = (nodes[at].node.parent, nodes[at].tree_digest) {
                nodes[parent].tree_digest = nodes[parent].tree_digest.wrapping_add(hash(&below));
            }
        }
        Self { nodes, children, is_guessed: baseline.is_guessed }
    }
}

struct Matches {
    new_of: Vec<Option<usize>>,
    is_taken: Vec<bool>,
    doubtful: BTreeSet<usize>,
    /// The old and the new parents whose children have yet to be matched. `None` stands for the top.
    unvisited: Vec<[Option<usize>; 2]>,
}

struct Matcher<'a> {
    /// The old, then the new.
    sides: &'a [Side<'a>; 2],
    is_favoured: &'a dyn Fn(usize) -> bool,
    matches: Matches,
}

/// The numbers of some old nodes, and of some new ones.
type Group = [Vec<usize>; 2];

/// What is done where several nodes of one side have the same key.
#[derive(Clone, Copy, PartialEq)]
enum Repeats {
    PairInOrder,
    Skip,
}

impl<'a> Matcher<'a> {
    fn run(&mut self) {
        let sides = self.sides;
        let all: Group = sides.each_ref().map(|side| (0..side.nodes.len()).collect());
        // An id finds an actor that has been put under another parent.
        self.pair_by(&all, Repeats::Skip, |it| it.node.id.as_deref().filter(|_| !it.node.part));
        // So does a name that only it has, unless it is a prefab's child on both sides: other prefabs may have the like.
        let is_placed = |side: usize, at: usize| {
            let nodes = &sides[side].nodes;
            !sides[0].is_guessed && nodes[at].node.parent.is_none_or(|parent| nodes[parent].node.prefab.is_none())
        };
        for [old, new] in self.grouped(&all, |it| it.node.key().filter(|_| !it.node.part)).into_values() {
            if let (&[old], &[new]) = (&old[..], &new[..])
                && (is_placed(0, old) || is_placed(1, new))
            {
                self.pair(old, new, false);
            }
        }
        self.match_children();
        // A name that siblings lack, or equal values, find one that has been put into a group or taken out of one.
        let values = |it: &Summary| (!it.node.part && !it.kinds.is_empty()).then_some(it.digest);
        for is_old_root in [true, false] {
            let is_on_top = |side: usize, at: usize| sides[side].nodes[at].node.parent.is_none();
            let moved: Group = [0, 1].map(|side| {
                all[side].iter().copied().filter(|&at| is_on_top(side, at) == (is_old_root == (side == 0))).collect()
            });
            self.pair_by(&moved, Repeats::Skip, |it| it.key.filter(|_| !it.node.part));
            self.pair_by(&moved, Repeats::Skip, values);
            self.match_children();
        }
        // Equal values also find one that has gone from one group to another.
        let placed: Group = [0, 1].map(|side| all[side].iter().copied().filter(|&at| is_placed(side, at)).collect());
        self.pair_by(&placed, Repeats::Skip, values);
        self.match_children();
    }

    fn match_children(&mut self) {
        while let Some(parents) = self.matches.unvisited.pop() {
            let [old, new] = [0, 1].map(|side| self.sides[side].children.get(&parents[side]).cloned());
            if let Some((old, new)) = old.zip(new) {
                self.match_siblings(&[old, new]);
            }
        }
    }

    /// From the surest evidence to the least.
    fn match_siblings(&mut self, siblings: &Group) {
        let kind_of = |it: &Summary<'a>| (it.node.part, it.node.prefab.as_deref());
        self.pair_by(siblings, Repeats::Skip, |it| Some((it.node.part, it.key?)));
        self.pair_by(siblings, Repeats::PairInOrder, |it| Some((kind_of(it), it.node.key(), it.tree_digest)));
        self.pair_by(siblings, Repeats::PairInOrder, |it| Some((kind_of(it), it.node.key(), it.digest)));
        // It, or its prefab, has been renamed.
        self.pair_by(siblings, Repeats::PairInOrder, |it| {
            (it.tree_digest != 0).then_some((it.node.part, it.tree_digest))
        });
        // It stands where it stood, with other values.
        self.pair_by(siblings, Repeats::Skip, |it| {
            (it.vector_digest != 0 && it.node.prefab.is_some()).then_some((kind_of(it), it.vector_digest))
        });

        for group in self.grouped(siblings, |it| it.node.prefab.is_some().then_some(kind_of(it))).into_values() {
            self.pair_nearest(&group, |_, _| Some(0));
        }
        // Without a prefab to go by, the controllers say what a node is.
        for group in self.grouped(siblings, |it| Some((it.node.part, &it.kinds))).into_values() {
            self.pair_nearest(&group, |old, _| old.node.prefab.is_none().then_some(0));
        }
        let is_guessed = self.sides[0].is_guessed;
        for group in self.grouped(siblings, |it| Some(it.node.part)).into_values() {
            self.pair_nearest(&group, |old, new| {
                let (fewer, more) = (old.kinds.len().min(new.kinds.len()), old.kinds.len().max(new.kinds.len()));
                let is_near = is_guessed || new.node.prefab.is_none() && 2 * fewer >= more;
                (old.node.prefab.is_none() && is_near && is_related(&old.kinds, &new.kinds)).then_some(more - fewer)
            });
        }
    }

    /// Sorts those that are still free by a key. Keys that only one side has are left out.
    fn grouped<K: Ord>(&self, among: &Group, key: impl Fn(&'a Summary<'a>) -> Option<K>) -> BTreeMap<K, Group> {
        let mut groups = BTreeMap::<K, Group>::new();
        for side in [0, 1] {
            for &at in &among[side] {
                let summary = &self.sides[side].nodes[at];
                let is_free = if side == 0 { self.matches.new_of[at].is_none() } else { !self.matches.is_taken[at] };
                if let Some(key) = (is_free && !summary.node.is_withheld).then(|| key(summary)).flatten() {
                    groups.entry(key).or_default()[side].push(at);
                }
            }
        }
        groups.retain(|_, group| group.iter().all(|side| !side.is_empty()));
        groups
    }

    fn pair_by<K: Ord>(&mut self, among: &Group, repeats: Repeats, key: impl Fn(&'a Summary<'a>) -> Option<K>) {
        for [mut old, new] in self.grouped(among, key).into_values() {
            if repeats == Repeats::Skip && old.len() + new.len() > 2 {
                continue;
            }
            let is_short = old.len() > new.len();
            if is_short {
                old.sort_by_key(|&at| !(self.is_favoured)(at));
            }
            for (old, new) in old.into_iter().zip(new) {
                let is_renamed = self.sides[0].nodes[old].node.key() != self.sides[1].nodes[new].node.key();
                self.pair(old, new, is_renamed || is_short && (self.is_favoured)(old));
            }
        }
    }

    fn pair_nearest(&mut self, group: &Group, rank: impl Fn(&Summary, &Summary) -> Option<usize>) {
        let summary = |side: usize, nth: usize| &self.sides[side].nodes[group[side][nth]];
        let [old, new] =
            [0, 1].map(|side| Vec::from_iter((0..group[side].len()).map(|nth| summary(side, nth).samples)));
        let rank = |old, new| {
            let (old, new) = (summary(0, old), summary(1, new));
            // Two that have names of their own, and nothing else in common, are two placements.
            let are_others = old.key.zip(new.key).is_some_and(|(old, new)| old != new);
            let is_unlike = old.samples.is_persistent() != new.samples.is_persistent();
            Some(rank(old, new).filter(|_| !are_others)? * 2 + usize::from(is_unlike))
        };
        for pair in pair_nearest([&old, &new], rank, |nth| (self.is_favoured)(group[0][nth])) {
            self.pair(group[0][pair.old], group[1][pair.new], pair.is_doubtful);
        }
    }

    fn pair(&mut self, old: usize, new: usize, is_doubtful: bool) {
        let matches = &mut self.matches;
        if matches.new_of[old].is_none() && !std::mem::replace(&mut matches.is_taken[new], true) {
            matches.new_of[old] = Some(new);
            matches.doubtful.extend(is_doubtful.then_some(old));
            matches.unvisited.push([Some(old), Some(new)]);
        }
    }
}
