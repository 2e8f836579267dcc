//! The grid, for walkers of one size and class. It is filled in a chunk at a time, as searches come to it.
//!
//! A walker that is `span` cells wide stands at a *node*: a square of that many cells, named by its top left one.
//!
//! ```text
//!   span 1    . . # .     span 2    ┌───┐# .     The walker is at the square's middle, so one that is two cells wide
//!             . o # .               │ o │# .     finds a passage of two. A node costs as much as its dearest cell.
//!             . . . .               └───┘. .
//! ```

use glam::{IVec2, Vec2, ivec2};
use serde::{Deserialize, Serialize};

use super::{
    NavigationPlugin, PathError, Walker,
    features::{Feature, Features},
};
use crate::{Rect, collision::Class, geometry::Primitive, math};

/// The side of a chunk, in cells.
pub(super) const CHUNK: i32 = 16;
pub(super) const CHUNK_AREA: usize = (CHUNK * CHUNK) as usize;
/// The cost of a node at which a walker cannot stand.
pub(super) const BLOCKED: u8 = 0;
pub(super) const MAX_SPAN: u8 = 32;
/// The most cells along a side of the box around the map.
pub(super) const MAX_SIDE: i32 = 8192;

/// All that a grid depends on of a walker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Footprint {
    pub span: u8,
    pub class: Class,
    /// The slot of the walker's solid target. It is no handle, since the target may have ended by the time of a save.
    #[serde(default)]
    pub target: Option<u32>,
}

impl Footprint {
    pub fn of(walker: &Walker, cell_size: f32) -> Result<Self, PathError> {
        let span = (2.0 * walker.radius / cell_size - 1.0 / 256.0).ceil();
        if !(walker.radius >= 0.0 && span <= MAX_SPAN.into()) {
            return Err(PathError::BadRadius);
        }
        Ok(Self { span: (span as u8).max(1), class: walker.class, target: walker.target.map(|it| it.index()) })
    }
}

/// The chunks around the map. The outermost are off it, so every node that can be stood at has all of its neighbours.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Extent {
    pub cell_size: f32,
    /// The cell of the world that is (0, 0) here.
    origin: IVec2,
    /// In chunks.
    size: IVec2,
    /// The first and the last of the world's cells in the box around the map.
    inside: [IVec2; 2],
    /// Whether the map is all of that box, as it is with no tile maps and rooms.
    is_filled: bool,
}

impl Extent {
    pub fn of(features: &Features, cell_size: f32) -> Result<Self, PathError> {
        /// Further out than this many cells, a float cannot tell where in a cell something is.
        const FARTHEST: f32 = 1e6;
        let (bounds, is_filled) = (features.bounds().ok_or(PathError::NoMap)?, !features.has_floors());
        let (min, max) = (bounds.min / cell_size, bounds.max / cell_size);
        if (max - min).max_element() > MAX_SIDE as f32 || min.abs().max(max.abs()).max_element() > FARTHEST {
            return Err(PathError::MapTooLarge);
        }
        let inside = centers_in(bounds, cell_size);
        let [first, last] = inside.map(|cell| cell.div_euclid(IVec2::splat(CHUNK)));
        Ok(Self { cell_size, origin: (first - 1) * CHUNK, size: (last - first + 3).max(IVec2::ONE), inside, is_filled })
    }

    pub fn chunk_count(&self) -> usize {
        self.size.element_product() as usize
    }

    pub fn contains(&self, node: IVec2) -> bool {
        (node.cmpge(IVec2::ZERO) & node.cmplt(self.size * CHUNK)).all()
    }

    /// The number of a node's chunk, and its place in that.
    #[inline(always)]
    pub fn locate(&self, node: IVec2) -> (usize, usize) {
        let IVec2 { x, y } = node;
        (((y >> 4) * self.size.x + (x >> 4)) as usize, ((y & 15) * CHUNK + (x & 15)) as usize)
    }

    /// A position in units in which nodes are at whole numbers.
    #[inline]
    pub fn to_nodes(self, position: Vec2, span: u8) -> Vec2 {
        position / self.cell_size - self.origin.as_vec2() - f32::from(span) / 2.0
    }

    #[inline]
    pub fn position(&self, node: IVec2, span: u8) -> Vec2 {
        ((node + self.origin).as_vec2() + f32::from(span) / 2.0) * self.cell_size
    }

    /// The top left nodes of the chunks that have a node which overlaps an area.
    pub fn chunks_under(&self, area: Rect, span: u8) -> impl Iterator<Item = IVec2> + use<> {
        let chunk = |nodes: Vec2| (nodes / CHUNK as f32).floor().as_ivec2().clamp(IVec2::ZERO, self.size - 1);
        let reach = f32::from(span) / 2.0 + 1.0;
        let corners = [self.to_nodes(area.min, span) - reach, self.to_nodes(area.max, span) + reach];
        block(corners.map(chunk)).map(|chunk| chunk * CHUNK)
    }
}

/// The points from one corner to the other, both included, row by row.
pub(super) fn block([first, last]: [IVec2; 2]) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| ivec2(x, y)))
}

/// The first and the last of the world's cells whose centres are in an area.
fn centers_in(area: Rect, cell_size: f32) -> [IVec2; 2] {
    [(area.min / cell_size - 0.5).ceil().as_ivec2(), (area.max / cell_size - 1.5).ceil().as_ivec2()]
}

/// What a grid is filled in from.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub features: &'a Features,
    pub settings: &'a NavigationPlugin,
    pub extent: &'a Extent,
}

pub(super) struct Cells {
    pub footprint: Footprint,
    /// By chunk, its place in `pages`, or [`UNFILLED`].
    places: Vec<u32>,
    pages: Vec<[u8; CHUNK_AREA]>,
}

const UNFILLED: u32 = u32::MAX;

impl Cells {
    pub fn new(footprint: Footprint, extent: &Extent) -> Self {
        Self { footprint, places: vec![UNFILLED; extent.chunk_count()], pages: Vec::new() }
    }

    /// The cost of any node.
    #[inline]
    pub fn cost(&mut self, source: Source, node: IVec2) -> u8 {
        if source.extent.contains(node) { self.cost_inside(source, node) } else { BLOCKED }
    }

    /// The cost of a node that is within the extent.
    #[inline(always)]
    pub fn cost_inside(&mut self, source: Source, node: IVec2) -> u8 {
        let (chunk, at) = source.extent.locate(node);
        if self.places[chunk] == UNFILLED {
            self.fill(source, chunk, node & !(CHUNK - 1));
        }
        self.pages[self.places[chunk] as usize][at]
    }

    #[cold]
    fn fill(&mut self, source: Source, chunk: usize, corner: IVec2) {
        self.places[chunk] = self.pages.len() as u32;
        self.pages.push(source.page(self.footprint, corner));
    }

    /// Works a chunk out again, if it has been filled in, and says whether that changed it.
    pub fn refill(&mut self, source: Source, corner: IVec2) -> bool {
        let Some(page) = self.pages.get_mut(self.places[source.extent.locate(corner).0] as usize) else { return false };
        let fresh = source.page(self.footprint, corner);
        std::mem::replace(page, fresh) != fresh
    }
}

impl Source<'_> {
    pub fn is_on_map(self, position: Vec2) -> bool {
        let Extent { cell_size, inside: [first, last], is_filled, .. } = *self.extent;
        let whole = Rect { min: first.as_vec2() * cell_size, max: (last + 1).as_vec2() * cell_size };
        let mut is_on_map = is_filled && whole.contains(position);
        if position.is_finite() {
            let point = Rect { min: position, max: position };
            self.features.near(point, |feature| is_on_map |= feature.floor().is_some_and(|it| it.contains(position)));
        }
        is_on_map
    }

    fn page(self, footprint: Footprint, corner: IVec2) -> [u8; CHUNK_AREA] {
        let (span, side) = (usize::from(footprint.span), CHUNK + i32::from(footprint.span) - 1);
        let cells = self.costs(footprint, corner + self.extent.origin, side);
        std::array::from_fn(|at| {
            let (x, y) = (at % CHUNK as usize, at / CHUNK as usize);
            let square = (y..y + span).flat_map(|y| &cells[y * side as usize + x..][..span]);
            // Less one, what is blocked is the dearest of all.
            square.map(|cost| cost.wrapping_sub(1)).max().unwrap_or(u8::MAX).wrapping_add(1)
        })
    }

    /// The cost of each of the world's cells in a square.
    fn costs(self, footprint: Footprint, first: IVec2, side: i32) -> Vec<u8> {
        let (size, last) = (self.extent.cell_size, first + side - 1);
        let area = Rect { min: first.as_vec2() * size, max: (last + 1).as_vec2() * size };
        let within = |[from, to]: [IVec2; 2]| block([from.max(first), to.min(last)]);
        let at = |cell: IVec2| ((cell.y - first.y) * side + cell.x - first.x) as usize;
        let mut costs = vec![BLOCKED; (side * side) as usize];

        if self.extent.is_filled {
            within(self.extent.inside).for_each(|cell| costs[at(cell)] = 1);
        }
        self.features.near(area, |feature| {
            feature.floor().into_iter().flat_map(|it| within(centers_in(it, size))).for_each(|it| costs[at(it)] = 1);
        });
        let mut raise = |area: Rect, cost: u8| {
            for cell in within(centers_in(area, size)) {
                let held = &mut costs[at(cell)];
                *held = if *held == BLOCKED { BLOCKED } else { cost.max(*held) };
            }
        };
        self.features.near(area, |feature| match feature {
            Feature::Terrain(area, cost) => raise(*area, *cost),
            Feature::Tiles(_, tiles, pose) => {
                for it in &self.settings.tile_costs {
                    tiles.1.areas_of_value(&it.layer, it.value, pose, area, |tile| raise(tile, it.cost));
                }
            }
            _ => {}
        });
        self.features.solids_near(area, footprint, |solid| {
            // To adjoin a cell is not to block it, but a wall with no thickness must block one side.
            let (bounds, slack) = (solid.bounds(), math::max(solid.tolerance(), size / 256.0));
            let inner = bounds.grown(-(bounds.size() / 2.0).min(Vec2::splat(slack)));
            let is_thin = bounds.size().min_element() <= 2.0 * slack;
            for cell in within([inner.min, inner.max].map(|corner| (corner / size).floor().as_ivec2())) {
                let square = Primitive::Box(Rect { min: cell.as_vec2() * size, max: (cell + 1).as_vec2() * size });
                if is_thin || matches!(solid, Primitive::Box(_)) || solid.penetration(&square).depth > slack {
                    costs[at(cell)] = BLOCKED;
                }
            }
        });
        costs
    }
}
