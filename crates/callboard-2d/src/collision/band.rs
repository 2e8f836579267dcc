//! The boxes of one class and size.
//!
//! Each box is in one of two places. Those that have been set lately are in a plain list, where a move is one write and
//! a search tries them all. Once that has cost as much as sorting would, all are sorted into a table of cells. So a
//! crowd that moves in every tick and is searched by a few is never sorted, and scenery is sorted once.

use std::ops::ControlFlow;

use glam::{IVec2, Vec2};

use super::Class;
use crate::{Rect, math};

/// Set in a place that is in the table.
const SORTED: u32 = 1 << 31;
/// Costs are in tests of one box. This is for sorting one.
const SORT_COST: f32 = 16.0;
/// For beginning a search, and for each row of cells that it looks into.
const ROW_COST: f32 = 6.0;
/// A list this short is tried faster than a table.
const FEW: usize = 16;

/// Where an id's box is.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub band: u32,
    pub place: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub bounds: Rect,
    pub id: u32,
    /// Whether it has been set since [`Band::forget_touches`].
    pub touched: bool,
}

/// What a box leaves behind in the table. It intersects nothing.
const GAP: Member = Member { bounds: Rect { min: Vec2::NAN, max: Vec2::NAN }, id: u32::MAX, touched: false };

/// The boxes of one class whose longer side is less than `reach`, a power of two.
pub(super) struct Band {
    pub class: Class,
    pub reach: f32,
    len: usize,
    touched: usize,
    list: Vec<Member>,
    /// In the order of their buckets. A box is in the cell of its top left corner alone, and a cell is `reach` wide.
    table: Vec<Member>,
    /// Where each bucket begins in the table, and after them its end.
    starts: Vec<u32>,
    cells: Cells,
    table_is_touched: bool,
    /// What searching the list has cost since the last sort.
    spent: f32,
}

/// Wraps the plane around a ring of buckets, so that a row of cells is a run of buckets.
#[derive(Clone, Copy)]
struct Cells {
    per_unit: f32,
    /// A power of two.
    buckets: usize,
    /// From one row to the next. By the golden ratio, rows that are near each other begin far apart.
    stride: usize,
}

impl Cells {
    fn new(reach: f32, members: usize) -> Self {
        // With fewer, a cell's neighbours above and below could share a bucket.
        let buckets = (2 * members).next_power_of_two().max(32);
        Self { per_unit: 1.0 / reach, buckets, stride: (buckets as f32 * 0.381_966) as usize | 1 }
    }

    /// Rounds down without `floor`, which is a library call on plain x86-64. It never decreases as the point grows.
    #[inline]
    fn of(self, point: Vec2) -> IVec2 {
        let scaled = point * self.per_unit;
        let down = |x: f32| (x as i32).saturating_sub(i32::from(x < 0.0));
        IVec2::new(down(scaled.x), down(scaled.y))
    }

    #[inline]
    fn bucket(self, cell: IVec2) -> usize {
        (cell.y as usize).wrapping_mul(self.stride).wrapping_add(cell.x as usize) & (self.buckets - 1)
    }
}

impl Band {
    pub fn new(class: Class, reach: f32) -> Self {
        let (list, table, starts, cells) = (Vec::new(), Vec::new(), Vec::new(), Cells::new(reach, 0));
        Self { class, reach, len: 0, touched: 0, list, table, starts, cells, table_is_touched: false, spent: 0.0 }
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.table.clear();
        (self.len, self.touched, self.table_is_touched, self.spent) = (0, 0, false, 0.0);
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn touched(&self) -> usize {
        self.touched
    }

    pub fn member(&self, place: u32) -> &Member {
        if place & SORTED == 0 { &self.list[place as usize] } else { &self.table[(place ^ SORTED) as usize] }
    }

    /// All members, or at least the touched ones.
    pub fn members(&self, all: bool) -> impl Iterator<Item = &Member> {
        let table = if all || self.table_is_touched { &self.table[..] } else { &[] };
        self.list.iter().chain(table).filter(move |member| if all { member.id != GAP.id } else { member.touched })
    }

    /// Adds a touched box, and gives its place.
    #[inline]
    pub fn add(&mut self, id: u32, bounds: Rect) -> u32 {
        (self.len, self.touched) = (self.len + 1, self.touched + 1);
        self.list.push(Member { bounds, id, touched: true });
        self.list.len() as u32 - 1
    }

    /// Moves and touches a box, and gives its new place.
    #[inline(always)]
    pub fn shift(&mut self, place: u32, bounds: Rect) -> u32 {
        if let Some(member) = self.list.get_mut(place as usize) {
            self.touched += usize::from(!member.touched);
            (member.bounds, member.touched) = (bounds, true);
            return place;
        }
        self.unsort(place, bounds)
    }

    #[inline(never)]
    fn unsort(&mut self, place: u32, bounds: Rect) -> u32 {
        let id = self.take_from_table(place).id;
        self.add(id, bounds)
    }

    pub fn remove(&mut self, place: u32, entries: &mut [Entry]) {
        if place & SORTED != 0 {
            self.take_from_table(place);
            return;
        }
        self.len -= 1;
        self.touched -= usize::from(self.list.swap_remove(place as usize).touched);
        if let Some(moved) = self.list.get(place as usize) {
            entries[moved.id as usize].place = place;
        }
    }

    #[inline]
    fn take_from_table(&mut self, place: u32) -> Member {
        let member = std::mem::replace(&mut self.table[(place ^ SORTED) as usize], GAP);
        (self.len, self.touched) = (self.len - 1, self.touched - usize::from(member.touched));
        if self.len == self.list.len() {
            self.table.clear();
        }
        member
    }

    pub fn forget_touches(&mut self, entries: &mut [Entry]) {
        if self.touched == 0 {
            return;
        }
        if 2 * self.touched > self.list.len() {
            // They are on the move, and would be back in the list by the next tick.
            self.spent = 0.0;
        } else {
            self.expect(1, entries);
        }
        let table = if std::mem::take(&mut self.table_is_touched) { &mut self.table[..] } else { &mut [] };
        self.list.iter_mut().chain(table).for_each(|member| member.touched = false);
        self.touched = 0;
    }

    /// About what it costs to search this often for boxes of a size.
    pub fn cost(&self, searches: usize, size: f32) -> f32 {
        let (searches, across) = (searches as f32, size * self.cells.per_unit + 2.0);
        let in_table = ROW_COST + math::min(self.len as f32, across * (ROW_COST + across));
        let as_it_is = self.list.len() as f32 + if self.table.is_empty() { ROW_COST } else { in_table };
        math::min(searches * as_it_is, SORT_COST * self.len as f32 + searches * in_table)
    }

    /// Gets ready for this many searches.
    #[inline]
    pub fn expect(&mut self, searches: usize, entries: &mut [Entry]) {
        if self.list.len() > FEW {
            self.spent += searches as f32 * self.list.len() as f32;
            if self.spent > SORT_COST * self.len as f32 {
                self.sort(entries);
            }
        }
    }

    /// Puts every box in the table, by a counting sort.
    fn sort(&mut self, entries: &mut [Entry]) {
        let Self { list, table, starts, .. } = self;
        list.extend(table.drain(..).filter(|member| member.id != GAP.id));
        let cells = Cells::new(self.reach, list.len());
        starts.clear();
        starts.resize(cells.buckets + 1, 0);
        list.iter().for_each(|member| starts[cells.bucket(cells.of(member.bounds.min))] += 1);
        starts.iter_mut().fold(0, |before, count| {
            *count += before;
            *count
        });
        table.resize(list.len(), GAP);
        for member in list.drain(..) {
            let start = &mut starts[cells.bucket(cells.of(member.bounds.min))];
            *start -= 1;
            table[*start as usize] = member;
            entries[member.id as usize].place = *start | SORTED;
        }
        (self.cells, self.table_is_touched, self.spent) = (cells, self.touched > 0, 0.0);
    }

    /// Visits each box that intersects `area`, once.
    #[inline]
    pub fn search(&self, area: Rect, mut visit: impl FnMut(&Member)) {
        try_each(&self.list, area, &mut visit);
        if self.table.is_empty() {
            return;
        }
        let (first, last) = (self.cells.of(area.min - self.reach), self.cells.of(area.max));
        let across = |first: i32, last: i32| (i64::from(last) - i64::from(first) + 1) as f32;
        let (columns, rows) = (across(first.x, last.x), across(first.y, last.y));
        if rows * (ROW_COST + columns) >= self.table.len() as f32 {
            return try_each(&self.table, area, &mut visit);
        }
        for y in first.y..=last.y {
            for run in self.run(self.cells.bucket(IVec2::new(first.x, y)), columns as usize) {
                // Another of these rows may share the buckets.
                try_each(run, area, &mut |member: &Member| {
                    if self.cells.of(member.bounds.min).y == y {
                        visit(member);
                    }
                });
            }
        }
    }

    /// Visits the pair of `ours` and each box that it intersects and `keep` agrees to, until `visit` breaks off.
    #[inline]
    pub fn pairs_with(
        &self,
        ours: &Member,
        keep: impl Fn(&Member) -> bool,
        visit: &mut impl FnMut(u32, u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut flow = ControlFlow::Continue(());
        self.search(ours.bounds, |theirs| {
            if flow.is_continue() && keep(theirs) {
                flow = visit(ours.id, theirs.id);
            }
        });
        flow
    }

    /// The members of some buckets in a row, in two pieces if the ring ends among them.
    #[inline(always)]
    fn run(&self, first: usize, count: usize) -> [&[Member]; 2] {
        let (start, end) = (|bucket: usize| self.starts[bucket] as usize, first + count);
        match end.checked_sub(self.cells.buckets) {
            None => [&self.table[start(first)..start(end)], &[]],
            Some(beyond) => [&self.table[start(first)..], &self.table[..start(beyond)]],
        }
    }

    /// Visits, once, each pair of its boxes that intersect and of which at least one is touched, until `visit` breaks
    /// off.
    pub fn touched_pairs(
        &mut self,
        entries: &mut [Entry],
        visit: &mut impl FnMut(u32, u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.touched <= FEW || 3 * self.touched < self.len {
            self.expect(self.touched, entries);
            for ours in self.members(false) {
                self.pairs_with(ours, |theirs| !theirs.touched || ours.id < theirs.id, visit)?;
            }
            return ControlFlow::Continue(());
        }
        self.sort(entries);
        let Cells { buckets, stride, .. } = self.cells;
        for (place, ours) in self.table.iter().enumerate() {
            // Each looks at what follows it in its cell, at the cell to the right, and at the three below.
            let bucket = self.cells.bucket(self.cells.of(ours.bounds.min));
            let [[level, wrapped], below] = [self.run(bucket, 2), self.run((bucket + stride - 1) & (buckets - 1), 3)];
            for run in [&level[place + 1 - self.starts[bucket] as usize..], wrapped, below[0], below[1]] {
                for theirs in run {
                    if theirs.bounds.intersects(&ours.bounds) && (ours.touched || theirs.touched) {
                        visit(ours.id, theirs.id)?;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }
}

#[inline]
fn try_each(members: &[Member], area: Rect, visit: &mut impl FnMut(&Member)) {
    for member in members {
        if member.bounds.intersects(&area) {
            visit(member);
        }
    }
}
