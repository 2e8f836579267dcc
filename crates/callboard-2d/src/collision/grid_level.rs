//! One level of the broad phase's grid: the boxes of one class and size.
//!
//! Each box is in one of two places. Those that have been set lately are in a plain list, where a move is one write and
//! a search tries them all. Once that has cost as much as sorting would, all are sorted into a table of cells. So a
//! crowd that moves in every tick and is searched by a few is never sorted, and scenery is sorted once.

use std::ops::ControlFlow;

use glam::{IVec2, Vec2};

use super::{
    Class,
    cells::{CellHash, Proxy},
    pair_table::PairTable,
};
use crate::{Rect, math};

/// This bit of a place is set if the box is in the table, and clear if it is in the list.
const SORTED: u32 = 1 << 31;
/// The cost of sorting one box. The unit of cost is one intersection test.
const SORT_COST: f32 = 16.0;
/// The cost of beginning a search, and of each row of cells that it looks into.
const ROW_COST: f32 = 6.0;
/// A list this short is searched faster than a table.
const MAX_UNSORTED: usize = 16;

/// One box that comes or goes shifts all that follow it, so putting the list in order costs as much as moving its boxes.
const ORDER_EVERY: u8 = 32;

/// Where an id's box is.
#[derive(Clone, Copy)]
pub(super) struct ProxyLocation {
    pub level: u32,
    pub place: u32,
}

/// What a box leaves behind in the table. It intersects nothing.
const TOMBSTONE: Proxy =
    Proxy { bounds: Rect { min: Vec2::NAN, max: Vec2::NAN }, position: Vec2::NAN, id: u32::MAX, dirty: false };

/// The boxes of one class whose longer side is less than `cell_size`, a power of two.
pub(super) struct GridLevel {
    pub class: Class,
    pub cell_size: f32,
    len: usize,
    dirty: usize,
    list: Vec<Proxy>,
    /// How many listed boxes have moved since [`Self::clear_dirty`].
    moved: u32,
    /// Counts the calls of that, up to [`ORDER_EVERY`].
    round: u8,
    /// The sorted boxes, in the order of their buckets. A box is in the cell of its top left corner alone, and a cell
    /// is `cell_size` wide.
    table: Vec<Proxy>,
    /// Where each bucket begins in the table, and after them its end.
    starts: Vec<u32>,
    cells: CellHash,
    table_is_dirty: bool,
    /// What searching the list has cost since the last sort.
    list_search_cost: f32,
}

impl GridLevel {
    pub fn new(class: Class, cell_size: f32) -> Self {
        let (list, table, starts, cells) = (Vec::new(), Vec::new(), Vec::new(), CellHash::new(cell_size, 0));
        Self {
            class,
            cell_size,
            len: 0,
            dirty: 0,
            list,
            moved: 0,
            round: 0,
            table,
            starts,
            cells,
            table_is_dirty: false,
            list_search_cost: 0.0,
        }
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.table.clear();
        (self.len, self.dirty, self.table_is_dirty, self.list_search_cost) = (0, 0, false, 0.0);
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn dirty(&self) -> usize {
        self.dirty
    }

    pub fn proxy(&self, place: u32) -> &Proxy {
        if place & SORTED == 0 { &self.list[place as usize] } else { &self.table[(place ^ SORTED) as usize] }
    }

    /// Every box if `all` is set, and otherwise the dirty ones.
    pub fn proxies(&self, all: bool) -> impl Iterator<Item = &Proxy> {
        let table = if all || self.table_is_dirty { &self.table[..] } else { &[] };
        self.list.iter().chain(table).filter(move |proxy| if all { proxy.id != TOMBSTONE.id } else { proxy.dirty })
    }

    /// Adds a box as dirty, and returns its place.
    #[inline]
    pub fn add(&mut self, id: u32, bounds: Rect, position: Vec2) -> u32 {
        (self.len, self.dirty) = (self.len + 1, self.dirty + 1);
        self.list.push(Proxy { bounds, position, id, dirty: true });
        self.list.len() as u32 - 1
    }

    /// Moves a box and marks it as dirty.
    ///
    /// In one round of every [`ORDER_EVERY`], it also goes next among the listed boxes that have moved. A crowd moves in much
    /// the same order in each round, which is then the order of its memory.
    #[inline(always)]
    pub fn move_box(&mut self, place: u32, bounds: Rect, position: Vec2, locations: &mut [ProxyLocation]) {
        let Some(proxy) = self.list.get_mut(place as usize) else {
            return self.unsort(place, bounds, position, locations);
        };
        (proxy.bounds, proxy.position) = (bounds, position);
        if !std::mem::replace(&mut proxy.dirty, true) {
            if self.round == 0 && self.moved < place {
                self.swap(self.moved, place, locations);
            }
            (self.dirty, self.moved) = (self.dirty + 1, self.moved + 1);
        }
    }

    #[inline(never)]
    fn swap(&mut self, a: u32, b: u32, locations: &mut [ProxyLocation]) {
        self.list.swap(a as usize, b as usize);
        for place in [a, b] {
            locations[self.list[place as usize].id as usize].place = place;
        }
    }

    #[inline(never)]
    fn unsort(&mut self, place: u32, bounds: Rect, position: Vec2, locations: &mut [ProxyLocation]) {
        let id = self.take_from_table(place).id;
        locations[id as usize].place = self.add(id, bounds, position);
    }

    pub fn remove(&mut self, place: u32, locations: &mut [ProxyLocation]) {
        if place & SORTED != 0 {
            self.take_from_table(place);
            return;
        }
        self.len -= 1;
        self.dirty -= usize::from(self.list.swap_remove(place as usize).dirty);
        if let Some(moved) = self.list.get(place as usize) {
            locations[moved.id as usize].place = place;
        }
    }

    #[inline]
    fn take_from_table(&mut self, place: u32) -> Proxy {
        let proxy = std::mem::replace(&mut self.table[(place ^ SORTED) as usize], TOMBSTONE);
        (self.len, self.dirty) = (self.len - 1, self.dirty - usize::from(proxy.dirty));
        if self.len == self.list.len() {
            self.table.clear();
        }
        proxy
    }

    pub fn clear_dirty(&mut self, locations: &mut [ProxyLocation]) {
        (self.moved, self.round) = (0, (self.round + 1) % ORDER_EVERY);
        if self.dirty == 0 {
            return;
        }
        if 3 * self.dirty >= self.list.len() {
            // Many of the listed boxes are moving. Sorting is put off, since they would be back in the list by the next
            // tick.
            self.list_search_cost = 0.0;
        } else {
            self.prepare_searches(1, locations);
        }
        let table = if std::mem::take(&mut self.table_is_dirty) { &mut self.table[..] } else { &mut [] };
        for proxy in self.list.iter_mut().chain(table) {
            proxy.dirty = false;
        }
        self.dirty = 0;
    }

    /// About what it costs to search this often for boxes of a size.
    pub fn cost(&self, searches: usize, size: f32) -> f32 {
        let (searches, across) = (searches as f32, size * self.cells.per_unit + 2.0);
        let in_table = ROW_COST + math::min(self.len as f32, across * (ROW_COST + across));
        let without_sorting = self.list.len() as f32 + if self.table.is_empty() { ROW_COST } else { in_table };
        math::min(searches * without_sorting, SORT_COST * self.len as f32 + searches * in_table)
    }

    /// Accounts for this many searches, and sorts the boxes once searching the list has cost more than sorting would.
    #[inline]
    pub fn prepare_searches(&mut self, searches: usize, locations: &mut [ProxyLocation]) {
        if self.list.len() > MAX_UNSORTED {
            self.list_search_cost += searches as f32 * self.list.len() as f32;
            if self.list_search_cost > SORT_COST * self.len as f32 {
                self.sort(locations);
            }
        }
    }

    /// Puts every box in the table, by a counting sort.
    fn sort(&mut self, locations: &mut [ProxyLocation]) {
        let Self { list, table, starts, .. } = self;
        list.extend(table.drain(..).filter(|proxy| proxy.id != TOMBSTONE.id));
        let cells = CellHash::new(self.cell_size, list.len());
        cells.count(starts, list.iter().map(|proxy| cells.bucket(cells.of(proxy.bounds.min))));
        table.resize(list.len(), TOMBSTONE);
        for proxy in list.drain(..) {
            let start = &mut starts[cells.bucket(cells.of(proxy.bounds.min))];
            *start -= 1;
            table[*start as usize] = proxy;
            locations[proxy.id as usize].place = *start | SORTED;
        }
        (self.cells, self.table_is_dirty, self.list_search_cost) = (cells, self.dirty > 0, 0.0);
    }

    /// Visits each box that intersects `area`, once.
    #[inline]
    pub fn search(&self, area: Rect, mut visit: impl FnMut(&Proxy)) {
        visit_intersecting(&self.list, area, &mut visit);
        if self.table.is_empty() {
            return;
        }
        let (first, last) = (self.cells.of(area.min - self.cell_size), self.cells.of(area.max));
        let across = |first: i32, last: i32| (i64::from(last) - i64::from(first) + 1) as f32;
        let (columns, rows) = (across(first.x, last.x), across(first.y, last.y));
        if rows * (ROW_COST + columns) >= self.table.len() as f32 {
            return visit_intersecting(&self.table, area, &mut visit);
        }
        for y in first.y..=last.y {
            for run in self.run(self.cells.bucket(IVec2::new(first.x, y)), columns as usize) {
                // Another of these rows may share the buckets.
                visit_intersecting(run, area, &mut |proxy: &Proxy| {
                    if self.cells.of(proxy.bounds.min).y == y {
                        visit(proxy);
                    }
                });
            }
        }
    }

    /// Visits the pair of `ours` and each box that it intersects and `keep` agrees to, until `visit` breaks off.
    #[inline]
    pub fn pairs_with(
        &self,
        ours: &Proxy,
        keep: impl Fn(&Proxy) -> bool,
        visit: &mut impl FnMut(&Proxy, &Proxy) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut flow = ControlFlow::Continue(());
        self.search(ours.bounds, |theirs| {
            if flow.is_continue() && keep(theirs) {
                flow = visit(ours, theirs);
            }
        });
        flow
    }

    /// The boxes of some buckets in a row, in two pieces if the ring ends among them.
    #[inline(always)]
    fn run(&self, first: usize, count: usize) -> [&[Proxy]; 2] {
        let (start, end) = (|bucket: usize| self.starts[bucket] as usize, first + count);
        match end.checked_sub(self.cells.buckets) {
            None => [&self.table[start(first)..start(end)], &[]],
            Some(beyond) => [&self.table[start(first)..], &self.table[..start(beyond)]],
        }
    }

    /// Visits, once, each pair of its boxes that intersect and of which at least one is dirty, until `visit` breaks
    /// off.
    pub fn dirty_pairs(
        &mut self,
        crowd: &mut PairTable,
        locations: &mut [ProxyLocation],
        visit: &mut impl FnMut(&Proxy, &Proxy) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.dirty <= MAX_UNSORTED || 3 * self.dirty < self.len {
            self.prepare_searches(self.dirty, locations);
            for ours in self.proxies(false) {
                self.pairs_with(ours, |theirs| !theirs.dirty || ours.id < theirs.id, visit)?;
            }
            return ControlFlow::Continue(());
        }
        // So many have left the table that the rest may as well follow.
        for proxy in self.table.drain(..).filter(|proxy| proxy.id != TOMBSTONE.id) {
            locations[proxy.id as usize].place = self.list.len() as u32;
            self.list.push(proxy);
        }
        crowd.dirty_pairs(CellHash::new(self.cell_size, self.list.len()), &self.list, visit)
    }
}

#[inline]
fn visit_intersecting(proxies: &[Proxy], area: Rect, visit: &mut impl FnMut(&Proxy)) {
    for proxy in proxies {
        if proxy.bounds.intersects(&area) {
            visit(proxy);
        }
    }
}
