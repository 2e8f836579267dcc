//! The broad phase: a [`Band`] for each class and size of box.
//!
//! Bands whose classes cannot meet are never compared. The order in which ids are reported depends on history, so
//! callers must sort them or take a minimum.

use std::ops::ControlFlow;

use glam::Vec2;

use super::{
    Class,
    band::{Band, Entry, Member},
};
use crate::{Rect, math};

const VACANT: Entry = Entry { band: u32::MAX, place: 0 };
/// Points and specks share the finest band.
const SMALLEST_REACH: f32 = 0.25;
/// Boxes and searches are squeezed to within this of the origin. That parts no two that intersect, and keeps every size
/// and reach finite, without which a band's table and its list would give different answers.
const EDGE: f32 = 1e37;

/// Boxes by id, which may be infinite but hold no NaN. Ids should be small, as they index a table.
#[derive(Default)]
pub(crate) struct Grid {
    entries: Vec<Entry>,
    bands: Vec<Band>,
    /// The bands' numbers, sorted by class and reach.
    directory: Vec<((Class, u32), u32)>,
}

impl Grid {
    /// Adds or moves a box, and marks it as touched.
    #[inline]
    pub fn set(&mut self, id: u32, class: Class, bounds: Rect) {
        let bounds = squeezed(bounds);
        let band = self.entries.get(id as usize).and_then(|entry| self.bands.get(entry.band as usize));
        if !(band.is_some_and(|band| band.class == class) && self.shift(id, bounds)) {
            self.add(id, class, reach_of(bounds), bounds);
        }
    }

    /// Moves and touches a box that is there, unless its new size belongs in another band. It says whether it did.
    /// The box must lie within [`EDGE`].
    #[inline(always)]
    pub fn shift(&mut self, id: u32, bounds: Rect) -> bool {
        let entry = &mut self.entries[id as usize];
        let band = &mut self.bands[entry.band as usize];
        let fits = band.reach == reach_of(bounds);
        if fits {
            entry.place = band.shift(entry.place, bounds);
        }
        fits
    }

    /// Removes every box, and keeps the buffers.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.bands.iter_mut().for_each(Band::clear);
    }

    fn add(&mut self, id: u32, class: Class, reach: f32, bounds: Rect) {
        self.remove(id);
        if self.entries.len() <= id as usize {
            self.entries.resize((id as usize + 1).next_multiple_of(64), VACANT);
        }
        let key = (class, reach.to_bits());
        let listed = self.directory.binary_search_by_key(&key, |&(key, _)| key).unwrap_or_else(|at| {
            self.directory.insert(at, (key, self.bands.len() as u32));
            self.bands.push(Band::new(class, reach));
            at
        });
        let band = self.directory[listed].1;
        self.entries[id as usize] = Entry { band, place: self.bands[band as usize].add(id, bounds) };
    }

    /// Removes a box, if it is there.
    pub fn remove(&mut self, id: u32) {
        let Some(entry) = self.entries.get_mut(id as usize) else { return };
        let Entry { band, place } = std::mem::replace(entry, VACANT);
        if let Some(band) = self.bands.get_mut(band as usize) {
            band.remove(place, &mut self.entries);
        }
    }

    /// Whether a box is there and has not been set since [`Self::forget_touches`].
    pub fn is_at_rest(&self, id: u32) -> bool {
        let Some(entry) = self.entries.get(id as usize) else { return false };
        self.bands.get(entry.band as usize).is_some_and(|band| !band.member(entry.place).touched)
    }

    pub fn forget_touches(&mut self) {
        self.bands.iter_mut().for_each(|band| band.forget_touches(&mut self.entries));
    }

    /// Says that a search is to come. Without this, searches are right but may stay slow.
    pub fn expect_search(&mut self, wanted: impl Fn(Class) -> bool) {
        self.bands.iter_mut().filter(|band| wanted(band.class)).for_each(|band| band.expect(1, &mut self.entries));
    }

    /// Visits each box of a wanted class that intersects `area`, once.
    pub fn search(&self, area: Rect, wanted: impl Fn(Class) -> bool, mut visit: impl FnMut(u32)) {
        let area = squeezed(area);
        for band in self.bands.iter().filter(|band| band.len() > 0 && wanted(band.class)) {
            band.search(area, |member| visit(member.id));
        }
    }

    /// Visits, once, each pair of intersecting boxes whose classes meet and of which at least one is touched,
    /// until `visit` breaks off.
    pub fn touched_pairs(&mut self, mut visit: impl FnMut(u32, u32) -> ControlFlow<()>) -> ControlFlow<()> {
        for number in 0..self.bands.len() {
            let (earlier, [ours, ..]) = self.bands.split_at_mut(number) else { continue };
            if ours.touched() > 0 && ours.class.meets(ours.class) {
                ours.touched_pairs(&mut self.entries, &mut visit)?;
            }
            for theirs in earlier.iter_mut().take(if ours.len() > 0 { number } else { 0 }) {
                if theirs.len() > 0 && ours.touched() + theirs.touched() > 0 && ours.class.meets(theirs.class) {
                    pairs_between(ours, theirs, &mut self.entries, &mut visit)?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}

/// Either all of one band search the other, or the touched of each do.
fn pairs_between(
    a: &mut Band,
    b: &mut Band,
    entries: &mut [Entry],
    visit: &mut impl FnMut(u32, u32) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (all_of_a, all_of_b) = (b.cost(a.len(), a.reach), a.cost(b.len(), b.reach));
    let of_touched = b.cost(a.touched(), a.reach) + a.cost(b.touched(), b.reach);
    let mut probe = |from: &Band, to: &mut Band, all: bool, keep: fn(&Member, &Member) -> bool| {
        to.expect(if all { from.len() } else { from.touched() }, entries);
        for ours in from.members(all) {
            to.pairs_with(ours, |theirs| keep(ours, theirs), visit)?;
        }
        ControlFlow::Continue(())
    };
    if of_touched < math::min(all_of_a, all_of_b) {
        probe(a, b, false, |_, _| true)?;
        probe(b, a, false, |_, theirs| !theirs.touched)
    } else {
        let (from, to) = if all_of_a < all_of_b { (a, b) } else { (b, a) };
        probe(from, to, true, |ours, theirs| ours.touched || theirs.touched)
    }
}

#[inline]
fn squeezed(bounds: Rect) -> Rect {
    // This `clamp` keeps a NaN, so that an area with one still intersects nothing.
    let squeeze = |point: Vec2| point.map(|along| along.clamp(-EDGE, EDGE));
    Rect { min: squeeze(bounds.min), max: squeeze(bounds.max) }
}

/// The least power of two that is more than the box's longer side.
#[inline]
fn reach_of(bounds: Rect) -> f32 {
    let size = bounds.size();
    let longest = math::max(math::max(size.x, size.y), SMALLEST_REACH / 2.0);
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
            _ = grid.touched_pairs(|a, b| {
                found.push((a.min(b), a.max(b)));
                ControlFlow::Continue(())
            });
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
        _ = grid.touched_pairs(|_, _| {
            pairs += 1;
            ControlFlow::Continue(())
        });
        assert_eq!(pairs, 100_000);
    }
}
