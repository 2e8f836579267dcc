//! The boxes of the broad phase, and the cells and buckets that they fall in.

use glam::{IVec2, Vec2};

use crate::Rect;

/// One box in the grid.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(crate) struct Proxy {
    pub bounds: Rect,
    /// Where its owner is. It is kept here so that a move writes to one line of the processor's cache.
    pub position: Vec2,
    pub id: u32,
    /// Whether the box has been added or moved since contacts were last found.
    pub dirty: bool,
}

/// Hashes cells to buckets. It wraps the plane around a ring of buckets, so that a row of cells is a run of buckets.
#[derive(Clone, Copy)]
pub(super) struct CellHash {
    pub per_unit: f32,
    /// The number of buckets, which is a power of two.
    pub buckets: usize,
    /// The buckets from one row to the next. It follows the golden ratio, so rows that are near each other begin far
    /// apart.
    stride: usize,
}

impl CellHash {
    pub fn new(cell_size: f32, proxies: usize) -> Self {
        // With fewer than 32 buckets, a cell's neighbours above and below could share a bucket.
        let buckets = (2 * proxies).next_power_of_two().max(32);
        Self { per_unit: 1.0 / cell_size, buckets, stride: (buckets as f32 * 0.381_966) as usize | 1 }
    }

    /// The cell that a point is in. It rounds down without `floor`, which is a library call on plain x86-64. It never
    /// decreases as the point grows.
    #[inline]
    pub fn of(self, point: Vec2) -> IVec2 {
        let scaled = point * self.per_unit;
        let down = |x: f32| (x as i32).saturating_sub(i32::from(x < 0.0));
        IVec2::new(down(scaled.x), down(scaled.y))
    }

    #[inline]
    pub fn bucket(self, cell: IVec2) -> usize {
        (cell.y as usize).wrapping_mul(self.stride).wrapping_add(cell.x as usize) & (self.buckets - 1)
    }

    /// The bucket of the cell that is down and to the left from one in this bucket.
    #[inline]
    pub fn below_left(self, bucket: usize) -> usize {
        (bucket + self.stride - 1) & (self.buckets - 1)
    }

    /// The first half of a counting sort. It leaves in `ends` where each bucket ends, and after them the total.
    #[inline]
    pub fn count(self, ends: &mut Vec<u32>, buckets: impl Iterator<Item = usize>) {
        ends.clear();
        ends.resize(self.buckets + 1, 0);
        for bucket in buckets {
            ends[bucket] += 1;
        }
        let mut total = 0;
        for count in ends {
            total += *count;
            *count = total;
        }
    }
}
