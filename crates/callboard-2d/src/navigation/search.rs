//! A search outwards from a goal, which can be put down and taken up again: A* towards a start, or else Dijkstra's.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{IVec2, ivec2};
use serde::{Deserialize, Serialize};

use super::{
    PathError,
    cells::{BLOCKED, CHUNK, CHUNK_AREA, Cells, Extent, Footprint, Source, block},
};

/// The lengths of the two kinds of step. Their ratio is within a millionth of √2, and integers add alike everywhere.
const STRAIGHT: u64 = 985;
const DIAGONAL: u64 = 1393;
/// A search gives up after this many steps, which bounds its memory.
pub(super) const MAX_STEPS: u32 = 4_000_000;

/// The four straight steps, and then the diagonal between each of those and the next.
const STEPS: [IVec2; 8] =
    [ivec2(1, 0), ivec2(0, 1), ivec2(-1, 0), ivec2(0, -1), ivec2(1, 1), ivec2(-1, 1), ivec2(-1, -1), ivec2(1, -1)];

/// With the grid, this is all that decides what a search does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SearchKey {
    pub footprint: Footprint,
    pub goal: IVec2,
    /// `None` for a flow field.
    pub start: Option<IVec2>,
}

#[derive(Clone, Copy)]
struct Visit {
    /// Of the best way found from here to the goal.
    cost: u64,
    /// The step in which that was known to be the best of all, counted from 1.
    settled_in: u32,
    /// The entry of [`STEPS`] by which the search came here.
    came_by: u8,
}

const UNSEEN: Visit = Visit { cost: u64::MAX, settled_in: u32::MAX, came_by: 0 };

pub(super) struct Search {
    pub key: SearchKey,
    extent: Extent,
    /// By chunk, its place in `pages`. The first page is for the chunks that have none, and is never written to.
    places: Vec<u32>,
    pages: Vec<[Visit; CHUNK_AREA]>,
    /// The chunk of each page but the first.
    chunks: Vec<usize>,
    /// The estimate of a whole way's cost; then of what is left of it, which ends ties sooner; and then the node.
    open: BinaryHeap<Reverse<u128>>,
    steps: u32,
}

/// What a search knows of a node after a given number of steps.
#[derive(Clone, Copy)]
pub(super) struct Answer {
    /// `None` if it takes more steps to tell.
    pub way: Option<Result<(), PathError>>,
    /// How many of those steps it has needed.
    pub steps: u32,
}

impl Search {
    /// It reuses the buffers of a `spare` one.
    pub fn new(key: SearchKey, extent: &Extent, spare: Option<Self>) -> Self {
        let mut search = spare.filter(|spare| spare.extent == *extent).unwrap_or_else(|| Self {
            key,
            extent: *extent,
            places: vec![0; extent.chunk_count()],
            pages: vec![[UNSEEN; CHUNK_AREA]],
            chunks: Vec::new(),
            open: BinaryHeap::new(),
            steps: 0,
        });
        search.key = key;
        search.restart();
        search
    }

    pub fn restart(&mut self) {
        for chunk in self.chunks.drain(..) {
            self.places[chunk] = 0;
        }
        self.pages.truncate(1);
        self.open.clear();
        self.steps = 0;
        if self.extent.contains(self.key.goal) {
            self.offer(self.key.goal, 0, 0);
        }
    }

    /// Whether it may have read a node of the chunk with this corner.
    pub fn has_read(&self, corner: IVec2) -> bool {
        let around = block([IVec2::NEG_ONE, IVec2::ONE]).map(|by| corner + by * CHUNK);
        around.filter(|&it| self.extent.contains(it)).any(|it| self.places[self.extent.locate(it).0] != 0)
    }

    /// Goes on until it knows the way from a node of the extent, or has made `limit` steps in all. The answer does not
    /// depend on how far it had come before.
    #[inline]
    pub fn ask(&mut self, cells: &mut Cells, source: Source, node: IVec2, limit: u32) -> Answer {
        let limit = limit.min(MAX_STEPS);
        while self.visit(node).settled_in == UNSEEN.settled_in && self.steps < limit && self.step(cells, source) {}
        match self.visit(node).settled_in {
            steps if steps <= limit => Answer { way: Some(Ok(())), steps },
            // With fewer steps than it may make, it has run out of nodes. Finding that out counts as one more.
            _ if self.steps < limit => Answer { way: Some(Err(PathError::NoWay)), steps: self.steps + 1 },
            _ => Answer { way: (limit == MAX_STEPS).then_some(Err(PathError::TooFar)), steps: limit },
        }
    }

    /// The nodes from one whose way is known to the goal, with both.
    pub fn way_from(&self, node: IVec2) -> impl Iterator<Item = IVec2> {
        std::iter::successors(Some(node), |&node| {
            (node != self.key.goal).then(|| node - STEPS[usize::from(self.visit(node).came_by)])
        })
    }

    /// What the way from such a node costs, in cells of plain ground.
    pub fn cost_from(&self, node: IVec2) -> f64 {
        self.visit(node).cost as f64 / (2 * STRAIGHT) as f64
    }

    #[inline(always)]
    fn visit(&self, node: IVec2) -> &Visit {
        let (chunk, at) = self.extent.locate(node);
        &self.pages[self.places[chunk] as usize][at]
    }

    /// Settles one more node, and says whether there was one.
    fn step(&mut self, cells: &mut Cells, source: Source) -> bool {
        while let Some(Reverse(entry)) = self.open.pop() {
            let node = ivec2((entry & 0xffff) as i32, (entry >> 16 & 0xffff) as i32);
            let (chunk, at) = self.extent.locate(node);
            let visit = &mut self.pages[self.places[chunk] as usize][at];
            if visit.settled_in != UNSEEN.settled_in {
                continue;
            }
            self.steps += 1;
            visit.settled_in = self.steps;
            let (so_far, here) = (visit.cost, cells.cost_inside(source, node));
            if here != BLOCKED {
                let around = STEPS.map(|step| cells.cost_inside(source, node + step));
                for (nth, &there) in around.iter().enumerate() {
                    let cuts_corner = nth >= 4 && (around[nth - 4] == BLOCKED || around[(nth - 3) % 4] == BLOCKED);
                    let cost =
                        so_far + (u64::from(here) + u64::from(there)) * if nth < 4 { STRAIGHT } else { DIAGONAL };
                    if there != BLOCKED && !cuts_corner && cost < self.visit(node + STEPS[nth]).cost {
                        self.offer(node + STEPS[nth], cost, nth as u8);
                    }
                }
            }
            return true;
        }
        false
    }

    #[inline]
    fn offer(&mut self, node: IVec2, cost: u64, came_by: u8) {
        let (chunk, at) = self.extent.locate(node);
        if self.places[chunk] == 0 {
            self.places[chunk] = self.pages.len() as u32;
            self.pages.push([UNSEEN; CHUNK_AREA]);
            self.chunks.push(chunk);
        }
        self.pages[self.places[chunk] as usize][at] = Visit { cost, came_by, ..UNSEEN };
        let left = self.key.start.map_or(0, |start| {
            let apart = (start - node).abs();
            2 * (apart.max_element() as u64 * STRAIGHT + apart.min_element() as u64 * (DIAGONAL - STRAIGHT))
        });
        let order = u128::from(cost + left) << 64 | u128::from(left) << 32;
        self.open.push(Reverse(order | (node.y as u128) << 16 | node.x as u128));
    }
}
