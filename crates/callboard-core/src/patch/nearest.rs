//! Pairing each of some old nodes with the nearest of some new ones.

use super::baseline::{Leaf, Samples};
use std::cmp::Ordering;
use std::collections::BTreeMap;

/// A text, a bool or a variant that differs counts as much as a number that differs by this.
const MISMATCH: f64 = 64.0;
const MOST_DIMENSIONS: usize = 32;
/// In a long list, a node is compared only with this many on either side of it, so that time stays near linear.
const WINDOW: usize = 64;
/// How often the nodes that found nothing in their windows try again.
const ROUNDS: usize = 8;

/// Places in the two lists.
pub(super) struct Pair {
    pub old: usize,
    pub new: usize,
    pub is_doubtful: bool,
}

/// A node's leaves, in the dimensions that tell the nodes apart.
struct Point {
    at: usize,
    leaves: Vec<Option<Leaf>>,
}

/// Pairs the nearest two first. `rank` is `None` for two that must not pair, and a lower one beats any nearness.
/// At equal distances, an old node that `is_favoured` wins.
pub(super) fn pair_nearest(
    [old, new]: [&[&Samples]; 2],
    rank: impl Fn(usize, usize) -> Option<usize>,
    is_favoured: impl Fn(usize) -> bool,
) -> Vec<Pair> {
    let (dimensions, tells_apart) = dimensions(old, new);
    let [mut old, mut new] = [old, new].map(|side| points(side, &dimensions));
    if is_shifted(&old, &new) && old.iter().zip(&new).all(|(old, new)| rank(old.at, new.at) == Some(0)) {
        return old.iter().zip(&new).map(|(old, new)| Pair { old: old.at, new: new.at, is_doubtful: false }).collect();
    }

    let mut pairs = Vec::new();
    let (mut old_taken, mut new_taken) = (vec![false; old.len()], vec![false; new.len()]);
    for _ in 0..ROUNDS {
        let mut candidates = Vec::new();
        for from in &old {
            let middle = new.partition_point(|to| compare(to, from).is_lt());
            let first = middle.saturating_sub(WINDOW).min(new.len().saturating_sub(2 * WINDOW));
            for to in new[first..].iter().take(2 * WINDOW) {
                // The bits of a number that is not negative are in its order.
                let nearness = |rank| (rank, distance(from, to).to_bits(), !is_favoured(from.at), from.at, to.at);
                candidates.extend(rank(from.at, to.at).map(nearness));
            }
        }
        if candidates.is_empty() {
            break;
        }
        candidates.sort_unstable();
        for (rank, distance, _, old, new) in candidates {
            if !old_taken[old] && !new_taken[new] {
                (old_taken[old], new_taken[new]) = (true, true);
                pairs.push(Pair { old, new, is_doubtful: rank > 0 || distance > 0 || !tells_apart });
            }
        }
        old.retain(|point| !old_taken[point.at]);
        new.retain(|point| !new_taken[point.at]);
    }
    pairs
}

fn leaves(node: &Samples) -> impl Iterator<Item = (u64, Leaf)> {
    node.0.iter().flat_map(|(_, sample)| sample.leaves.iter().copied())
}

/// The paths that both sides have and that vary within either, and whether the two agree in all that is left out or
/// there are any. What a patch has changed in all of them alike, as through their prefab, says nothing of which is which.
fn dimensions(old: &[&Samples], new: &[&Samples]) -> (Vec<u64>, bool) {
    let [old, new] = [old, new].map(|side| {
        let mut constant = BTreeMap::new();
        for (path, leaf) in side.iter().flat_map(|node| leaves(node)) {
            constant.entry(path).or_insert(Some(leaf)).take_if(|first| *first != leaf);
        }
        constant
    });
    let shared = || old.iter().filter_map(|(&path, &old)| Some((path, old, *new.get(&path)?)));
    let varying = shared().filter(|(_, old, new)| old.is_none() || new.is_none()).map(|(path, ..)| path);
    let varying: Vec<u64> = varying.take(MOST_DIMENSIONS).collect();
    let tells_apart = !varying.is_empty() || shared().all(|(_, old, new)| old == new);
    (varying, tells_apart)
}

/// Sorted by their leaves.
fn points(nodes: &[&Samples], dimensions: &[u64]) -> Vec<Point> {
    let point = |(at, node): (usize, &&Samples)| {
        let mut point = Point { at, leaves: vec![None; dimensions.len()] };
        for (path, leaf) in leaves(node) {
            if let Ok(dimension) = dimensions.binary_search(&path) {
                point.leaves[dimension] = Some(leaf);
            }
        }
        point
    };
    let mut points: Vec<_> = nodes.iter().enumerate().map(point).collect();
    points.sort_by(compare);
    points
}

fn compare(left: &Point, right: &Point) -> Ordering {
    let orders = left.leaves.iter().zip(&right.leaves).map(|pair| match pair {
        (Some(Leaf::Number(left)), Some(Leaf::Number(right))) => left.total_cmp(right),
        (Some(Leaf::Other(left)), Some(Leaf::Other(right))) => left.cmp(right),
        (left, right) => {
            let [left, right] = [left, right].map(|leaf| leaf.map(|leaf| matches!(leaf, Leaf::Other(_))));
            left.cmp(&right)
        }
    });
    orders.fold(Ordering::Equal, Ordering::then)
}

fn differences<'a>(from: &'a Point, to: &'a Point) -> impl Iterator<Item = f64> {
    from.leaves.iter().zip(&to.leaves).map(|pair| match pair {
        (Some(Leaf::Number(from)), Some(Leaf::Number(to))) => to - from,
        (from, to) if from == to => 0.0,
        _ => MISMATCH,
    })
}

fn distance(from: &Point, to: &Point) -> f64 {
    differences(from, to).fold(0.0, |sum, difference| sum + difference * difference)
}

/// Whether they have all moved together. Then the nearest of each may well be its neighbour.
fn is_shifted(old: &[Point], new: &[Point]) -> bool {
    const ROUNDING: f64 = 0.01;
    let is_like_first = |(from, to)| {
        differences(from, to).zip(differences(&old[0], &new[0])).all(|(this, first)| (this - first).abs() < ROUNDING)
    };
    old.len() == new.len() && old.len() > 1 && old.iter().zip(new).all(is_like_first)
}
