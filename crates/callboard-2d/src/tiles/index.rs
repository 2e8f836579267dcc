use glam::Vec2;

use crate::Rect;

/// Finds tiles by area. It is a sorted list, so empty space takes no memory and next to no time.
#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    /// The tiles, sorted by row and then by column.
    cells: Vec<Cell>,
    cell_size: Vec2,
    /// How far from its corner any tile extends.
    reach: Rect,
    pub bounds: Option<Rect>,
}

/// The row and column of a tile's top left corner, and the tile's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    row: i32,
    column: i32,
    number: u32,
}

/// One tile to be indexed.
pub(super) struct TileExtent {
    pub number: u32,
    pub corner: Vec2,
    /// The box that it covers, measured from its corner.
    pub extent: Rect,
}

impl Index {
    pub fn new(cell_size: Vec2, tiles: impl Iterator<Item = TileExtent>) -> Self {
        let mut index = Self { cell_size, ..Self::default() };
        for TileExtent { number, corner, extent } in tiles {
            let (row, column) = index.cell(corner);
            index.cells.push(Cell { row, column, number });
            index.reach = index.reach.union(&extent);
            let covered = extent.translated(corner);
            index.bounds = Some(index.bounds.map_or(covered, |bounds| bounds.union(&covered)));
        }
        index.cells.sort_unstable();
        index.cells.shrink_to_fit();
        index
    }

    /// Visits the numbers of the tiles that intersect `area`, and perhaps a few more, row by row.
    pub fn search(&self, area: Rect, mut visit: impl FnMut(usize)) {
        let ((top, left), (bottom, right)) =
            (self.cell(area.min - self.reach.max), self.cell(area.max - self.reach.min));
        let skip_to =
            |cells: &[Cell], row: i64| cells.partition_point(|cell| (i64::from(cell.row), cell.column) < (row, left));
        let mut at = skip_to(&self.cells, top.into());
        while let Some(&Cell { row, column, number }) = self.cells.get(at).filter(|cell| cell.row <= bottom) {
            if (left..=right).contains(&column) {
                visit(number as usize);
                at += 1;
            } else {
                at += skip_to(&self.cells[at..], i64::from(row) + i64::from(column >= left));
            }
        }
    }

    fn cell(&self, point: Vec2) -> (i32, i32) {
        let cell = (point / self.cell_size).floor().as_ivec2();
        (cell.y, cell.x)
    }
}
