//! The broad phase: loose hashed grids, one for each class and size of box.
//!
//! A box is filed under the cell of its top left corner alone, in a grid whose cells are at least twice its size, so
//! moving it is constant work. Grids whose classes cannot meet are never compared. The order in which ids are reported
//! depends on history, so callers must sort them or take a minimum.

use glam::{IVec2, Vec2};

use super::Class;
use crate::{Rect, math};

const NONE: u32 = u32::MAX;
/// Points and specks share the finest grid.
const SMALLEST_REACH: f32 = 0.25;
/// About how many boxes can be tested in a row in the time that it takes to look into one cell.
const CELL_COST: f32 = 2.0;

/// Finite boxes by id. Ids should be small, as they index a table.
#[derive(Default)]
pub(crate) struct Grid {
    entries: Vec<Entry>,
    bands: Vec<Band>,
    /// The bands' numbers, sorted by class and reach.
    directory: Vec<((Class, u32), u32)>,
}

#[derive(Clone, Copy)]
struct Entry {
    bounds: Rect,
    cell: IVec2,
    band: u32,
    /// Its index among the band's members.
    place: u32,
    previous: u32,
    next: u32,
}

const VACANT: Entry = Entry {
    bounds: Rect::new(0.0, 0.0, 0.0, 0.0),
    cell: IVec2::ZERO,
    band: NONE,
    place: NONE,
    previous: NONE,
    next: NONE,
};

/// The boxes of one class whose longer side is at most `reach`, a power of two.
struct Band {
    class: Class,
    reach: f32,
    cells_per_unit: f32,
    members: Vec<u32>,
    /// How many members, from the first, have been set since [`Grid::forget_touches`].
    touched: usize,
    /// The first id of each chain. The length is a power of two.
    buckets: Vec<u32>,
}

impl Grid {
    /// Adds or moves a box, and marks it as touched.
    #[inline]
    pub fn set(&mut self, id: u32, class: Class, bounds: Rect) {
        let reach = reach_of(bounds);
        let known = self.entries.get(id as usize).and_then(|entry| self.bands.get(entry.band as usize));
        if !known.is_some_and(|band| band.class == class && band.reach == reach) {
            self.file(id, class, reach);
        }
        let entries = &mut self.entries[..];
        let Entry { band, place, cell: old_cell, .. } = entries[id as usize];
        let band = &mut self.bands[band as usize];
        entries[id as usize].bounds = bounds;
        let cell = band.cell(bounds.min);
        if cell != old_cell {
            band.unlink(entries, id);
            entries[id as usize].cell = cell;
            band.link(entries, id);
        }
        if place as usize >= band.touched {
            band.swap(entries, place as usize, band.touched);
            band.touched += 1;
        }
    }

    /// Removes a box, if it is there.
    pub fn remove(&mut self, id: u32) {
        let entries = &mut self.entries[..];
        let Some(&Entry { band, place, .. }) = entries.get(id as usize) else { return };
        let Some(band) = self.bands.get_mut(band as usize) else { return };
        band.unlink(entries, id);
        let mut place = place as usize;
        if place < band.touched {
            band.touched -= 1;
            band.swap(entries, place, band.touched);
            place = band.touched;
        }
        band.swap(entries, place, band.members.len() - 1);
        band.members.pop();
        entries[id as usize] = VACANT;
    }

    /// Whether a box is there and has not been set since [`Self::forget_touches`].
    pub fn is_at_rest(&self, id: u32) -> bool {
        let Some(entry) = self.entries.get(id as usize) else { return false };
        self.bands.get(entry.band as usize).is_some_and(|band| entry.place as usize >= band.touched)
    }

    pub fn forget_touches(&mut self) {
        self.bands.iter_mut().for_each(|band| band.touched = 0);
    }

    /// Visits each box of a wanted class that intersects `area`, once.
    pub fn search(&self, area: Rect, wanted: impl Fn(Class) -> bool, mut visit: impl FnMut(u32)) {
        for band in self.bands.iter().filter(|band| !band.members.is_empty() && wanted(band.class)) {
            band.search(&self.entries, area, |id, _| visit(id));
        }
    }

    /// Visits, once, each pair of intersecting boxes whose classes meet and of which at least one is touched.
    pub fn touched_pairs(&self, mut visit: impl FnMut(u32, u32)) {
        for (number, ours) in self.bands.iter().enumerate().filter(|(_, band)| !band.members.is_empty()) {
            if ours.class.meets(ours.class) {
                // Members are placed touched first, so this takes each pair from its earlier member only.
                self.probe(ours.touched_members(), ours, |from, to| from.place < to.place, &mut visit);
            }
            for theirs in &self.bands[..number] {
                if !theirs.members.is_empty() && ours.class.meets(theirs.class) {
                    self.pairs_between(ours, theirs, &mut visit);
                }
            }
        }
    }

    fn pairs_between(&self, ours: &Band, theirs: &Band, visit: &mut impl FnMut(u32, u32)) {
        // The touched of each band must meet all of the other. Either side of that can do the looking.
        self.join(ours, ours.touched_members(), theirs, 0..theirs.members.len(), visit);
        self.join(theirs, theirs.touched_members(), ours, ours.touched..ours.members.len(), visit);
    }

    /// Pairs the touched members of `ours` with a range of the members of `theirs`.
    fn join(
        &self,
        ours: &Band,
        touched: &[u32],
        theirs: &Band,
        range: std::ops::Range<usize>,
        visit: &mut impl FnMut(u32, u32),
    ) {
        if touched.len() as f32 * theirs.search_cost(ours.reach) <= range.len() as f32 * ours.search_cost(theirs.reach)
        {
            self.probe(touched, theirs, |_, to| range.contains(&(to.place as usize)), visit);
        } else {
            self.probe(&theirs.members[range], ours, |_, to| (to.place as usize) < touched.len(), visit);
        }
    }

    fn probe(&self, ids: &[u32], band: &Band, keep: impl Fn(&Entry, &Entry) -> bool, visit: &mut impl FnMut(u32, u32)) {
        for &id in ids {
            let from = &self.entries[id as usize];
            band.search(&self.entries, from.bounds, |other, to| {
                if keep(from, to) {
                    visit(id, other);
                }
            });
        }
    }

    /// Makes `id` a member of the right band, in cell zero.
    fn file(&mut self, id: u32, class: Class, reach: f32) {
        self.remove(id);
        if self.entries.len() <= id as usize {
            self.entries.resize(id as usize + 1, VACANT);
        }
        let key = (class, reach.to_bits());
        let listed = self.directory.binary_search_by_key(&key, |&(key, _)| key).unwrap_or_else(|at| {
            self.directory.insert(at, (key, self.bands.len() as u32));
            let cells_per_unit = 0.5 / reach;
            self.bands.push(Band {
                class,
                reach,
                cells_per_unit,
                members: Vec::new(),
                touched: 0,
                buckets: Vec::new(),
            });
            at
        });
        let number = self.directory[listed].1;
        let band = &mut self.bands[number as usize];
        if band.buckets.len() < (band.members.len() + 1) * 4 {
            band.buckets = vec![NONE; (band.buckets.len() * 2).max(16)];
            for place in 0..band.members.len() {
                band.link(&mut self.entries, band.members[place]);
            }
        }
        self.entries[id as usize] = Entry { band: number, place: band.members.len() as u32, ..VACANT };
        band.members.push(id);
        band.link(&mut self.entries, id);
    }
}

/// The least power of two that is more than the box's longer side.
#[inline]
fn reach_of(bounds: Rect) -> f32 {
    let size = bounds.size();
    let longest = math::max(math::max(size.x, size.y), SMALLEST_REACH / 2.0);
    f32::from_bits((longest.to_bits() & 0x7f80_0000) + 0x0080_0000)
}

impl Band {
    fn touched_members(&self) -> &[u32] {
        &self.members[..self.touched]
    }

    /// Rounds down without `floor`, which is a library call on plain x86-64. It never decreases as the point grows.
    #[inline]
    fn cell(&self, point: Vec2) -> IVec2 {
        let scaled = point * self.cells_per_unit;
        let down = |x: f32| (x as i32).saturating_sub(i32::from(x < 0.0));
        IVec2::new(down(scaled.x), down(scaled.y))
    }

    #[inline]
    fn bucket(&self, cell: IVec2) -> usize {
        let mixed =
            (cell.x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ (cell.y as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f);
        (mixed >> (64 - self.buckets.len().trailing_zeros())) as usize
    }

    fn search_cost(&self, size: f32) -> f32 {
        let across = (size + self.reach) * self.cells_per_unit + 1.0;
        math::min(self.members.len() as f32, across * across * CELL_COST)
    }

    #[inline]
    fn search(&self, entries: &[Entry], area: Rect, mut visit: impl FnMut(u32, &Entry)) {
        let (first, last) = (self.cell(area.min - self.reach), self.cell(area.max));
        let across = |first: i32, last: i32| (i64::from(last) - i64::from(first) + 1) as f32;
        let cells = across(first.x, last.x) * across(first.y, last.y);
        if cells * CELL_COST >= self.members.len() as f32 || self.reach.is_infinite() {
            for &id in &self.members {
                let entry = &entries[id as usize];
                if entry.bounds.intersects(&area) {
                    visit(id, entry);
                }
            }
            return;
        }
        for y in first.y..=last.y {
            for x in first.x..=last.x {
                let cell = IVec2::new(x, y);
                let mut id = self.buckets[self.bucket(cell)];
                while let Some(entry) = entries.get(id as usize) {
                    if entry.bounds.intersects(&area) && entry.cell == cell {
                        visit(id, entry);
                    }
                    id = entry.next;
                }
            }
        }
    }

    #[inline]
    fn link(&mut self, entries: &mut [Entry], id: u32) {
        let bucket = self.bucket(entries[id as usize].cell);
        let next = std::mem::replace(&mut self.buckets[bucket], id);
        (entries[id as usize].previous, entries[id as usize].next) = (NONE, next);
        if let Some(next) = entries.get_mut(next as usize) {
            next.previous = id;
        }
    }

    #[inline]
    fn unlink(&mut self, entries: &mut [Entry], id: u32) {
        let Entry { cell, previous, next, .. } = entries[id as usize];
        let bucket = self.bucket(cell);
        *entries.get_mut(previous as usize).map_or(&mut self.buckets[bucket], |previous| &mut previous.next) = next;
        if let Some(next) = entries.get_mut(next as usize) {
            next.previous = previous;
        }
    }

    #[inline]
    fn swap(&mut self, entries: &mut [Entry], a: usize, b: usize) {
        if a != b {
            self.members.swap(a, b);
            entries[self.members[a] as usize].place = a as u32;
            entries[self.members[b] as usize].place = b as u32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Layer, Mask, geometry::tests::Dice};

    #[test]
    fn searches_and_pairs_agree_with_trying_every_box() {
        let mut dice = Dice(3);
        let layers = [0, 1, 31].map(Layer::new);
        let masks = [Mask::ALL, Mask::ALL, Mask::only(&layers[..1]), Mask::except(&layers[1..2])];
        let (mut grid, mut pairs_seen) = (Grid::default(), 0);
        let mut model: Vec<Option<(Class, Rect, bool)>> = vec![None; 500];
        for round in 0..40 {
            for _ in 0..[1000, 200, 5][round % 3] {
                let id = dice.below(500);
                let class = Class { layer: layers[dice.below(3) as usize], mask: masks[dice.below(4) as usize] };
                let reach = [0.0, 15.0, 15.0, 15.0, 15.0, 15.0, 90.0, 3000.0][dice.below(8) as usize];
                let size = dice.point(reach);
                let far = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1e6, -1e30][dice.below(8) as usize];
                // Whole numbers put many edges on the borders of cells, and on each other.
                let bounds = Rect::centered(dice.point(150.0).round() + far, size.abs().round());
                model[id as usize] = match (dice.below(8), model[id as usize]) {
                    (0, _) => None,
                    (1..5, Some((class, old, _))) => Some((class, old.translated(dice.point(20.0)), true)),
                    _ => Some((class, bounds, true)),
                };
                match model[id as usize] {
                    Some((class, bounds, _)) => grid.set(id, class, bounds),
                    None => grid.remove(id),
                }
            }
            let boxes: Vec<_> = (0..).zip(&model).filter_map(|(id, entry)| Some((id, (*entry)?))).collect();
            let (mut found, mut expected) = (Vec::new(), Vec::new());
            grid.touched_pairs(|a, b| found.push((a.min(b), a.max(b))));
            found.sort_unstable();
            for (index, &(a, ours)) in boxes.iter().enumerate() {
                assert_eq!(grid.is_at_rest(a), !ours.2);
                let meets = |theirs: (Class, Rect, bool)| {
                    (ours.2 || theirs.2) && ours.0.meets(theirs.0) && ours.1.intersects(&theirs.1)
                };
                expected.extend(boxes[index + 1..].iter().filter(|(_, theirs)| meets(*theirs)).map(|&(b, _)| (a, b)));
            }
            assert_eq!(found, expected);
            pairs_seen += found.len();

            for _ in 0..20 {
                let (area, mut found) = (Rect::centered(dice.point(150.0), dice.point(30.0).abs()), Vec::new());
                grid.search(area, |_| true, |id| found.push(id));
                found.sort_unstable();
                assert!(boxes.iter().filter(|(_, entry)| entry.1.intersects(&area)).map(|(id, _)| id).eq(&found));
            }
            grid.forget_touches();
            model.iter_mut().flatten().for_each(|entry| entry.2 = false);
        }
        assert!(pairs_seen > 10_000);
    }

    /// Were the five billion pairs so much as looked at, this would not end.
    #[test]
    fn a_heap_of_boxes_that_mask_each_other_out_costs_no_pairs() {
        let (bullet, target) = (Layer::new(1), Layer::new(2));
        let (mut grid, bounds) = (Grid::default(), Rect::new(0.0, 0.0, 4.0, 4.0));
        (1..=100_000).for_each(|id| grid.set(id, Class { layer: bullet, mask: target.into() }, bounds));
        grid.set(0, Class { layer: target, mask: Mask::ALL }, bounds);
        let mut pairs = 0;
        grid.touched_pairs(|_, _| pairs += 1);
        assert_eq!(pairs, 100_000);
    }
}
