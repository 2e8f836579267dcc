//! Gives each state a box on a grid. The states within one parent stand in columns, which are found by a local search
//! for a shape like the panel's and for short edges. Parents are sized to hold their children, from the inside out.

use callboard_2d::{IVec2, ivec2};

use crate::editor::ui::graph::Graph;

/// The panel is about this many times as wide as it is high.
const ASPECT: f32 = 3.5;
/// The room between a parent's border and its children, through which edges can run.
const PADDING: i32 = 2;
/// The gap between two states with no edge between them, and the least gap for one with an arrow.
const GAPS: (i32, i32) = (2, 4);
/// More siblings than this stay in the order of the file, since the search tries every pair in each round.
const MAX_SEARCHED: usize = 16;

/// A box in grid units. Its border runs through both corners.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Area {
    pub min: IVec2,
    pub max: IVec2,
}

impl Area {
    pub fn contains(self, point: IVec2) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    /// How far it is from another along each axis. Where the two overlap, that is negative.
    pub fn gap_to(self, other: Self) -> IVec2 {
        (self.min - other.max).max(other.min - self.max)
    }
}

/// An edge, between the two siblings that its ends are or are within.
struct Link {
    ends: [usize; 2],
    label_width: i32,
}

/// The children of one parent, by their number among those.
struct Siblings {
    sizes: Vec<IVec2>,
    links: Vec<Link>,
    initial: Option<usize>,
}

/// Siblings from top to bottom, in columns from left to right.
type Columns = Vec<Vec<usize>>;

/// The box of each state. `heads` has the size that each needs for its own text, and `labels` each edge's width.
pub(super) fn place(graph: &Graph, heads: &[IVec2], labels: &[i32]) -> Vec<Area> {
    // The list after the last state's is for the chart itself.
    let top = graph.states.len();
    let (mut children, mut numbers) = (vec![Vec::new(); top + 1], Vec::new());
    for (at, state) in graph.states.iter().enumerate() {
        let siblings = &mut children[state.parent.unwrap_or(top)];
        numbers.push(siblings.len());
        siblings.push(at);
    }
    let mut links: Vec<Vec<Link>> = children.iter().map(|_| Vec::new()).collect();
    // An edge that turns up in play must move no state.
    for (edge, &label_width) in graph.edges.iter().zip(labels).filter(|(edge, _)| !edge.is_undeclared) {
        let [from, to] = [edge.from, edge.to].map(|end| graph.lineage(end).collect::<Vec<_>>());
        if let Some((&from, &to)) = from.iter().rev().zip(to.iter().rev()).find(|(from, to)| from != to) {
            links[graph.states[from].parent.unwrap_or(top)]
                .push(Link { ends: [numbers[from], numbers[to]], label_width });
        }
    }

    let (mut sizes, mut offsets) = (heads.to_vec(), vec![IVec2::ZERO; top]);
    // A parent comes before its children, so going backwards sizes those first.
    for parent in (0..top).rev().chain([top]).filter(|&parent| !children[parent].is_empty()) {
        let siblings = Siblings {
            sizes: children[parent].iter().map(|&child| sizes[child]).collect(),
            links: std::mem::take(&mut links[parent]),
            initial: children[parent].iter().position(|&child| graph.states[child].is_initial),
        };
        let (areas, size) = siblings.areas(&siblings.arrange());
        let corner = heads.get(parent).map_or(IVec2::ZERO, |head| ivec2(PADDING, head.y));
        for (&child, area) in children[parent].iter().zip(areas) {
            offsets[child] = corner + area.min;
        }
        if let Some(own) = sizes.get_mut(parent) {
            *own = own.max(corner + size + PADDING);
        }
    }
    let mut areas = Vec::<Area>::new();
    for (at, state) in graph.states.iter().enumerate() {
        let min = state.parent.map_or(IVec2::ZERO, |parent| areas[parent].min) + offsets[at];
        areas.push(Area { min, max: min + sizes[at] });
    }
    areas
}

impl Siblings {
    /// Each sibling's box, and the size of them all.
    fn areas(&self, columns: &Columns) -> (Vec<Area>, IVec2) {
        let mut column_of = vec![0; self.sizes.len()];
        for (number, column) in columns.iter().enumerate() {
            for &sibling in column {
                column_of[sibling] = number;
            }
        }
        // Where there are more edges than states, they need more lanes between those.
        let lanes = (self.links.len() / self.sizes.len()).saturating_sub(1).min(3) as i32;
        let gap = if self.links.is_empty() { GAPS.0 } else { GAPS.1 + lanes };
        let mut gaps_after = vec![gap; columns.len()];
        for Link { ends, label_width } in &self.links {
            let [a, b] = ends.map(|end| column_of[end]);
            if a != b {
                gaps_after[a.min(b)] = gaps_after[a.min(b)].max(label_width + 3 + lanes);
            }
        }
        let height_of = |column: &Vec<usize>| column.iter().map(|&it| self.sizes[it].y + gap).sum::<i32>() - gap;
        let mut size = ivec2(0, columns.iter().map(height_of).max().unwrap_or(0));
        let (mut areas, mut x) = (vec![Area::default(); self.sizes.len()], 0);
        for (column, gap_after) in columns.iter().zip(gaps_after) {
            let width = column.iter().map(|&it| self.sizes[it].x).max().unwrap_or(0);
            let mut y = (size.y - height_of(column)) / 2;
            for &sibling in column {
                let min = ivec2(x + (width - self.sizes[sibling].x) / 2, y);
                areas[sibling] = Area { min, max: min + self.sizes[sibling] };
                y += self.sizes[sibling].y + gap;
            }
            (size.x, x) = (x + width, x + width + gap_after);
        }
        (areas, size)
    }

    /// How hard an arrangement is to read: by the room that it takes, its edges' lengths and bends, and how far its
    /// initial state is from the top left.
    fn cost(&self, columns: &Columns) -> f32 {
        const BEND: i32 = 6;
        let (areas, size) = self.areas(columns);
        let (width, height) = (size.x as f32 / ASPECT, size.y as f32);
        let length = |link: &Link| {
            let gap = areas[link.ends[0]].gap_to(areas[link.ends[1]]);
            gap.max(IVec2::ZERO).element_sum() + if gap.min_element() > -2 { BEND } else { 0 }
        };
        let start = self.initial.map_or(0, |initial| areas[initial].min.element_sum());
        3.0 * width.max(height) + width + height + 0.4 * (self.links.iter().map(length).sum::<i32>() + start) as f32
    }

    fn best(&self, candidates: impl Iterator<Item = Columns>) -> Option<(f32, Columns)> {
        candidates.map(|columns| (self.cost(&columns), columns)).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn arrange(&self) -> Columns {
        let count = self.sizes.len();
        // Rows that run to and fro keep a chain's neighbours together, and close a ring.
        let winding = |rows: usize| {
            let width = count.div_ceil(rows);
            let mut columns = vec![Vec::new(); width];
            for sibling in 0..count {
                let (row, along) = (sibling / width, sibling % width);
                columns[if row % 2 == 0 { along } else { width - 1 - along }].push(sibling);
            }
            columns
        };
        let Some(mut best) = self.best((1..=count.min(count.isqrt() * 2)).map(winding)) else { return Vec::new() };
        while count <= MAX_SEARCHED
            && let Some(better) = self.best(neighbours(&best.1).into_iter()).filter(|it| it.0 < best.0 - 0.01)
        {
            best = better;
        }
        best.1
    }
}

/// Every arrangement in which two siblings have changed places, or one has moved.
fn neighbours(columns: &Columns) -> Vec<Columns> {
    let places: Vec<_> = columns.iter().enumerate().flat_map(|(x, all)| (0..all.len()).map(move |y| (x, y))).collect();
    let mut found = Vec::new();
    for (nth, &(x, y)) in places.iter().enumerate() {
        for &(other_x, other_y) in &places[..nth] {
            let mut swapped = columns.clone();
            (swapped[x][y], swapped[other_x][other_y]) = (columns[other_x][other_y], columns[x][y]);
            found.push(swapped);
        }
        let mut rest = columns.clone();
        let sibling = rest[x].remove(y);
        rest.retain(|column| !column.is_empty());
        for x in 0..=rest.len() {
            found.push([&rest[..x], &[vec![sibling]], &rest[x..]].concat());
            for y in rest.get(x).map_or(0..0, |column| 0..column.len() + 1) {
                let mut moved = rest.clone();
                moved[x].insert(y, sibling);
                found.push(moved);
            }
        }
    }
    found
}
