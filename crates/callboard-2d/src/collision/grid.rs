//! The broad phase: a [`GridLevel`] for each class and size of box.
//!
//! Levels whose classes cannot meet are never compared. The order in which ids are reported depends on history, so
//! callers must sort them or take a minimum.

use std::ops::ControlFlow;

use glam::Vec2;

use super::{
    Class,
    cells::Proxy,
    grid_level::{GridLevel, ProxyLocation},
    pair_table::PairTable,
};
use crate::{Rect, math};

const VACANT: ProxyLocation = ProxyLocation { level: u32::MAX, place: 0 };
/// Points and very small boxes share the finest level.
const MIN_CELL_SIZE: f32 = 0.25;
/// Boxes and search areas are clamped to within this of the origin. Two that intersect still do, and every size stays
/// finite, without which a level's table and its list would give different answers.
const MAX_COORDINATE: f32 = 1e37;

/// Boxes by id, which may be infinite but hold no NaN. Ids should be small, as they index a table.
#[derive(Default)]
pub(crate) struct Grid {
    locations: Vec<ProxyLocation>,
    levels: Vec<GridLevel>,
    /// The levels' numbers, sorted by class and cell size.
    directory: Vec<((Class, u32), u32)>,
    crowd: PairTable,
}

impl Grid {
    /// Adds or moves a box, and marks it as dirty.
    #[inline]
    pub fn set(&mut self, id: u32, class: Class, bounds: Rect, position: Vec2) {
        let bounds = clamped(bounds);
        let level = self.locations.get(id as usize).and_then(|location| self.levels.get(location.level as usize));
        if !(level.is_some_and(|level| level.class == class) && self.move_box(id, bounds, position)) {
            self.add(id, class, bounds, position);
        }
    }

    /// Moves a box and marks it as dirty, and says whether it did. It does not if the box is not there, its new size
    /// belongs in another level, or it is not within [`MAX_COORDINATE`].
    #[inline(always)]
    pub fn move_box(&mut self, id: u32, bounds: Rect, position: Vec2) -> bool {
        let Some(&location) = self.locations.get(id as usize) else { return false };
        let Some(level) = self.levels.get_mut(location.level as usize) else { return false };
        let is_within = bounds.min.cmpge(Vec2::splat(-MAX_COORDINATE)) & bounds.max.cmple(Vec2::splat(MAX_COORDINATE));
        let fits = is_within.all() & (level.cell_size == cell_size_for(bounds));
        if fits {
            level.move_box(location.place, bounds, position, &mut self.locations);
        }
        fits
    }

    /// Like [`Self::move_box`], for a box that is there, and that the caller knows to be within the bounds and no larger
    /// than it was set.
    #[inline(always)]
    pub fn shift_box(&mut self, id: u32, bounds: Rect, position: Vec2) {
        let location = self.locations[id as usize];
        self.levels[location.level as usize].move_box(location.place, bounds, position, &mut self.locations);
    }

    /// Removes every box, and keeps the buffers.
    pub fn clear(&mut self) {
        self.locations.clear();
        for level in &mut self.levels {
            level.clear();
        }
    }

    fn add(&mut self, id: u32, class: Class, bounds: Rect, position: Vec2) {
        let cell_size = cell_size_for(bounds);
        self.remove(id);
        if self.locations.len() <= id as usize {
            self.locations.resize((id as usize + 1).next_multiple_of(64), VACANT);
        }
        let key = (class, cell_size.to_bits());
        let listed = self.directory.binary_search_by_key(&key, |&(key, _)| key).unwrap_or_else(|at| {
            self.directory.insert(at, (key, self.levels.len() as u32));
            self.levels.push(GridLevel::new(class, cell_size));
            at
        });
        let level = self.directory[listed].1;
        self.locations[id as usize] =
            ProxyLocation { level, place: self.levels[level as usize].add(id, bounds, position) };
    }

    /// Removes a box, if it is there.
    pub fn remove(&mut self, id: u32) {
        let Some(location) = self.locations.get_mut(id as usize) else { return };
        let ProxyLocation { level, place } = std::mem::replace(location, VACANT);
        if let Some(level) = self.levels.get_mut(level as usize) {
            level.remove(place, &mut self.locations);
        }
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<&Proxy> {
        let location = self.locations.get(id as usize)?;
        Some(self.levels.get(location.level as usize)?.proxy(location.place))
    }

    /// Whether every box has been set since [`Self::clear_dirty`].
    pub fn is_all_dirty(&self) -> bool {
        self.levels.iter().all(|level| level.dirty() == level.len())
    }

    pub fn dirty_count(&self) -> usize {
        self.levels.iter().map(GridLevel::dirty).sum()
    }

    pub fn dirty(&self) -> impl Iterator<Item = &Proxy> {
        self.levels.iter().filter(|level| level.dirty() > 0).flat_map(|level| level.proxies(false))
    }

    pub fn clear_dirty(&mut self) {
        for level in &mut self.levels {
            level.clear_dirty(&mut self.locations);
        }
    }

    /// Says that a search is to come. Without this, searches are right but may stay slow.
    pub fn prepare_search(&mut self, wanted: impl Fn(Class) -> bool) {
        for level in self.levels.iter_mut().filter(|level| wanted(level.class)) {
            level.prepare_searches(1, &mut self.locations);
        }
    }

    /// Visits each box of a wanted class that intersects `area`, once.
    pub fn search(&self, area: Rect, wanted: impl Fn(Class) -> bool, mut visit: impl FnMut(&Proxy)) {
        let area = clamped(area);
        for level in self.levels.iter().filter(|level| level.len() > 0 && wanted(level.class)) {
            level.search(area, &mut visit);
        }
    }

    /// Visits, once, each pair of intersecting boxes whose classes meet and of which at least one is dirty, until
    /// `visit` breaks off.
    pub fn dirty_pairs(&mut self, mut visit: impl FnMut(&Proxy, &Proxy) -> ControlFlow<()>) -> ControlFlow<()> {
        for number in 0..self.levels.len() {
            let (earlier, [ours, ..]) = self.levels.split_at_mut(number) else { continue };
            if ours.dirty() > 0 && ours.class.pairs_with(ours.class) {
                ours.dirty_pairs(&mut self.crowd, &mut self.locations, &mut visit)?;
            }
            for theirs in earlier.iter_mut().take(if ours.len() > 0 { number } else { 0 }) {
                if theirs.len() > 0 && ours.dirty() + theirs.dirty() > 0 && ours.class.pairs_with(theirs.class) {
                    pairs_between(ours, theirs, &mut self.locations, &mut visit)?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}

/// Visits the dirty pairs between two levels, in the cheaper of two ways: every box of one level searches the other, or
/// the dirty boxes of each level search the other.
fn pairs_between(
    a: &mut GridLevel,
    b: &mut GridLevel,
    locations: &mut [ProxyLocation],
    visit: &mut impl FnMut(&Proxy, &Proxy) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (all_of_a, all_of_b) = (b.cost(a.len(), a.cell_size), a.cost(b.len(), b.cell_size));
    let of_dirty = b.cost(a.dirty(), a.cell_size) + a.cost(b.dirty(), b.cell_size);
    let mut probe = |from: &GridLevel, to: &mut GridLevel, all: bool, keep: fn(&Proxy, &Proxy) -> bool| {
        to.prepare_searches(if all { from.len() } else { from.dirty() }, locations);
        for ours in from.proxies(all) {
            to.pairs_with(ours, |theirs| keep(ours, theirs), visit)?;
        }
        ControlFlow::Continue(())
    };
    if of_dirty < math::min(all_of_a, all_of_b) {
        probe(a, b, false, |_, _| true)?;
        probe(b, a, false, |_, theirs| !theirs.dirty)
    } else {
        let (from, to) = if all_of_a < all_of_b { (a, b) } else { (b, a) };
        probe(from, to, true, |ours, theirs| ours.dirty || theirs.dirty)
    }
}

#[inline]
fn clamped(bounds: Rect) -> Rect {
    // This `clamp` keeps a NaN, so that an area with one still intersects nothing.
    let clamp = |point: Vec2| point.map(|along| along.clamp(-MAX_COORDINATE, MAX_COORDINATE));
    Rect { min: clamp(bounds.min), max: clamp(bounds.max) }
}

/// The least power of two that is more than the box's longer side.
#[inline]
fn cell_size_for(bounds: Rect) -> f32 {
    let size = bounds.size();
    let longest = math::max(math::max(size.x, size.y), MIN_CELL_SIZE / 2.0);
    f32::from_bits((longest.to_bits() & 0x7f80_0000) + 0x0080_0000)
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
                let class = Class::new(layers[dice.below(3) as usize], masks[dice.below(4) as usize]);
                let extent = [0.0, 15.0, 15.0, 15.0, 15.0, 15.0, 90.0, 3000.0][dice.below(8) as usize];
                let size = dice.point(extent);
                let far = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1e6, -1e30][dice.below(8) as usize];
                // Whole numbers put many edges on the borders of cells, and on each other.
                let bounds = Rect::centered(dice.point(150.0).round() + far, size.abs().round());
                model[id as usize] = match (dice.below(8), model[id as usize]) {
                    (0, _) => None,
                    (1..5, Some((class, old, _))) => Some((class, old.translated(dice.point(20.0)), true)),
                    _ => Some((class, bounds, true)),
                };
                match model[id as usize] {
                    Some((class, bounds, _)) => grid.set(id, class, bounds, Vec2::ZERO),
                    None => grid.remove(id),
                }
            }
            let boxes: Vec<_> = (0..).zip(&model).filter_map(|(id, location)| Some((id, (*location)?))).collect();
            let (mut found, mut expected) = (Vec::new(), Vec::new());
            _ = grid.dirty_pairs(|a, b| {
                found.push((a.id.min(b.id), a.id.max(b.id)));
                ControlFlow::Continue(())
            });
            found.sort_unstable();
            for (index, &(a, ours)) in boxes.iter().enumerate() {
                assert_eq!(grid.get(a).unwrap().dirty, ours.2);
                let meets = |theirs: (Class, Rect, bool)| {
                    (ours.2 || theirs.2) && ours.0.meets(theirs.0) && ours.1.intersects(&theirs.1)
                };
                expected.extend(boxes[index + 1..].iter().filter(|(_, theirs)| meets(*theirs)).map(|&(b, _)| (a, b)));
            }
            assert_eq!(found, expected);
            pairs_seen += found.len();

            for _ in 0..20 {
                let (area, mut found) = (Rect::centered(dice.point(150.0), dice.point(30.0).abs()), Vec::new());
                grid.search(area, |_| true, |proxy| found.push(proxy.id));
                found.sort_unstable();
                assert!(boxes.iter().filter(|(_, location)| location.1.intersects(&area)).map(|(id, _)| id).eq(&found));
            }
            grid.clear_dirty();
            for entry in model.iter_mut().flatten() {
                entry.2 = false;
            }
        }
        assert!(pairs_seen > 10_000);
    }

    /// Were the five billion pairs so much as looked at, this would not end.
    #[test]
    fn a_heap_of_boxes_that_mask_each_other_out_costs_no_pairs() {
        let (bullet, target) = (Layer::new(1), Layer::new(2));
        let (mut grid, bounds) = (Grid::default(), Rect::new(0.0, 0.0, 4.0, 4.0));
        for id in 1..=100_000 {
            grid.set(id, Class::new(bullet, target.into()), bounds, Vec2::ZERO);
        }
        grid.set(0, Class::new(target, Mask::ALL), bounds, Vec2::ZERO);
        let mut pairs = 0;
        _ = grid.dirty_pairs(|_, _| {
            pairs += 1;
            ControlFlow::Continue(())
        });
        assert_eq!(pairs, 100_000);
    }
}
