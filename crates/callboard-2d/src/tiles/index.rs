use glam::Vec2;

use crate::Rect;

/// Finds tiles by area. It is a sorted list, so empty space takes no memory and next to no time.
#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    /// The row and column of each tile's top left corner, and its number.
    cells: Vec<(i32, i32, u32)>,
    cell_size: Vec2,
    /// How far from its corner any tile extends.
    reach: Rect,
    pub bounds: Option<Rect>,
}

impl Index {
    /// Takes each tile's number, its corner, and its extent from there.
    pub fn new(cell_size: Vec2, tiles: impl Iterator<Item = (u32, Vec2, Rect)>) -> Self {
        let mut index = Self { cell_size, ..Self::default() };
        for (number, corner, extent) in tiles {
            let (row, column) = index.cell(corner);
            index.cells.push((row, column, number));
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
            |cells: &[(i32, i32, u32)], row: i64| cells.partition_point(|&(y, x, _)| (i64::from(y), x) < (row, left));
        let mut at = skip_to(&self.cells, top.into());
        while let Some(&(row, column, number)) = self.cells.get(at).filter(|&&(row, ..)| row <= bottom) {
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
