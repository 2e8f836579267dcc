//! parry2d's side of `colliders`. Its `Bvh` is the tree inside rapier's broad phase, without rapier's table of pairs.

use parry2d::{
    bounding_volume::Aabb,
    math::Vector,
    partitioning::{Bvh, BvhBuildStrategy, BvhLeafUpdateStatus, BvhWorkspace},
};
use peers::colliders::{self, COUNT, RADIUS};

/// The fastest of 2, 4, 8, 12, 16 and 24.
const MARGIN: f32 = 8.0;

struct Balls {
    positions: Vec<[f32; 2]>,
    velocities: Vec<[f32; 2]>,
    tree: Bvh,
    workspace: BvhWorkspace,
    /// With a margin: the pairs whose leaves intersect, and whether each leaf changed in this tick.
    near: Vec<[u32; 2]>,
    changed: Vec<bool>,
    pairs: Vec<[u32; 2]>,
}

fn bounds(position: &[f32; 2]) -> Aabb {
    Aabb::from_half_extents(Vector::from(*position), Vector::splat(RADIUS))
}

fn overlap(positions: &[[f32; 2]], pair: [u32; 2]) -> bool {
    let [a, b] = pair.map(|id| Vector::from(positions[id as usize]));
    a.distance_squared(b) < 4.0 * RADIUS * RADIUS
}

impl Balls {
    fn run(find_pairs: impl Fn(&mut Self)) {
        let (positions, velocities): (Vec<_>, Vec<_>) = (0..COUNT).map(colliders::ball).unzip();
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, positions.iter().map(bounds).enumerate());
        let (workspace, changed) = (BvhWorkspace::default(), vec![true; positions.len()]);
        let balls = Self { positions, velocities, tree, workspace, near: vec![], changed, pairs: vec![] };
        let tick = |balls: &mut Self| {
            balls.positions.iter_mut().zip(&mut balls.velocities).for_each(|(at, by)| colliders::step(at, by));
            balls.pairs.clear();
            find_pairs(balls);
        };
        colliders::run(balls, tick, |balls| balls.pairs.clone());
    }

    /// Moves the leaves, and improves a part of the tree as rapier does when most of them move.
    fn refit(&mut self, margin: f32) {
        for ((position, changed), id) in self.positions.iter().zip(&mut self.changed).zip(0..) {
            let status = self.tree.insert_or_update_partially(bounds(position), id, margin);
            *changed = !matches!(status, BvhLeafUpdateStatus::Unchanged);
        }
        self.tree.optimize_incremental(&mut self.workspace);
        self.tree.refit(&mut self.workspace);
    }

    fn walk_whole_tree(&mut self) {
        self.tree.traverse_bvtt_single_tree::<false>(&mut self.workspace, &mut |a, b| {
            if overlap(&self.positions, [a, b]) {
                self.pairs.push([a, b]);
            }
        });
    }

    fn tight(&mut self) {
        self.refit(0.0);
        self.walk_whole_tree();
    }

    fn rebuilt(&mut self) {
        for (position, id) in self.positions.iter().zip(0..) {
            self.tree.insert_or_update_partially(bounds(position), id, 0.0);
        }
        self.tree.rebuild(&mut self.workspace, BvhBuildStrategy::Binned);
        self.tree.refit(&mut self.workspace);
        self.walk_whole_tree();
    }

    fn with_margin(&mut self) {
        self.refit(MARGIN);
        self.near.retain(|pair| pair.iter().all(|&id| !self.changed[id as usize]));
        self.tree.traverse_bvtt_single_tree::<true>(&mut self.workspace, &mut |a, b| {
            if self.changed[a as usize] || self.changed[b as usize] {
                self.near.push([a, b]);
            }
        });
        self.pairs.extend(self.near.iter().filter(|&&pair| overlap(&self.positions, pair)));
    }
}

fn main() {
    peers::run(&[
        ("colliders", "-", |_| Balls::run(Balls::tight)),
        ("colliders", "margin", |_| Balls::run(Balls::with_margin)),
        ("colliders", "rebuild", |_| Balls::run(Balls::rebuilt)),
    ]);
}
