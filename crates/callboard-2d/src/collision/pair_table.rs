//! Finding all the pairs in a crowd of boxes, most of which have moved.

use std::ops::ControlFlow;

use glam::Vec2;

use super::cells::{CellHash, Proxy};
use crate::Rect;

/// A copy of the boxes, sorted by bucket. It is only buffers: the boxes stay where a move finds them with one write.
#[derive(Default)]
pub(super) struct PairTable {
    /// The bucket of each box, in the order that they were given.
    buckets: Vec<u32>,
    /// Where each bucket begins among the entries. The ring's first two buckets are there again after its last.
    starts: Vec<u32>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// Its least x and y, and its greatest negated, so that one comparison of four numbers tells an intersection.
    edges: [f32; 4],
    bucket: u32,
    position: Vec2,
    /// Its id, and in the lowest bit whether it is dirty.
    tag: u32,
}

impl Entry {
    fn proxy(&self) -> Proxy {
        let [left, top, right, bottom] = self.edges;
        let bounds = Rect { min: Vec2::new(left, top), max: Vec2::new(-right, -bottom) };
        Proxy { bounds, position: self.position, id: self.tag >> 1, dirty: self.tag & 1 != 0 }
    }
}

/// So many entries are tested at the start of each run, whatever its length. Most runs are shorter and hold no pair, and
/// a loop over just their entries would end at a branch that cannot be predicted.
const PROBES: usize = 4;

impl PairTable {
    /// Visits, once, each two boxes that intersect and of which at least one is dirty. None may be as large as a cell.
    pub fn dirty_pairs(
        &mut self,
        cells: CellHash,
        boxes: &[Proxy],
        visit: &mut impl FnMut(&Proxy, &Proxy) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.sort(cells, boxes);
        let (starts, entries) = (&self.starts[..], &self.entries[..]);
        for (place, ours) in entries[..self.buckets.len()].iter().enumerate() {
            let [left, top, right, bottom] = ours.edges;
            let reach = [-right, -bottom, -left, -top];
            let meets = |theirs: &Entry| (0..4).fold(true, |all, nth| all & (theirs.edges[nth] <= reach[nth]));
            // Each box looks at what follows it in its cell, at the cell to the right, and at the three below.
            let (bucket, below) = (ours.bucket as usize, cells.below_left(ours.bucket as usize));
            let beside = place + 1..starts[bucket + 2] as usize;
            let below = starts[below] as usize..starts[below + 3] as usize;
            let may_meet = |first: usize, length: usize, probes: usize| {
                entries[first..first + probes].iter().fold(length > probes, |any, theirs| any | meets(theirs))
            };
            if may_meet(beside.start, beside.len(), PROBES - 1) | may_meet(below.start, below.len(), PROBES) {
                for run in [beside, below] {
                    for theirs in &entries[run] {
                        if meets(theirs) && (ours.tag | theirs.tag) & 1 != 0 {
                            visit(&ours.proxy(), &theirs.proxy())?;
                        }
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// A counting sort.
    fn sort(&mut self, cells: CellHash, boxes: &[Proxy]) {
        let Self { buckets, starts, entries } = self;
        buckets.clear();
        buckets.extend(boxes.iter().map(|proxy| cells.bucket(cells.of(proxy.bounds.min)) as u32));
        cells.count(starts, buckets.iter().map(|&bucket| bucket as usize));
        entries.resize(buckets.len(), Entry::default());
        for (&Proxy { bounds: Rect { min, max }, position, id, dirty }, &bucket) in boxes.iter().zip(&*buckets) {
            let start = &mut starts[bucket as usize];
            *start -= 1;
            entries[*start as usize] =
                Entry { edges: [min.x, min.y, -max.x, -max.y], bucket, position, tag: id << 1 | u32::from(dirty) };
        }
        entries.extend_from_within(..starts[2] as usize);
        starts.extend([starts[1], starts[2]].map(|start| start + buckets.len() as u32));
        entries.extend([Entry { edges: [f32::NAN; 4], ..Entry::default() }; PROBES]);
    }
}
