//! Where a map's orientation puts its cells and objects.

use callboard_2d::Rect;
use glam::{IVec2, Vec2, Vec2Swizzles};

use crate::node::Node;
use crate::report::{Result, Warnings, excerpt};

pub(super) struct Projection {
    pub cells: [u32; 2],
    pub cell_size: Vec2,
    orientation: String,
    kind: Kind,
    /// For each axis, 1 if cells are drawn in ascending order and -1 if not.
    order: [i64; 2],
}

enum Kind {
    /// Orthogonal, or oblique: how far each row is moved in x, and each column in y.
    Square {
        skew: Vec2,
    },
    Isometric,
    /// Every other column (or else row) is moved by half a cell. Staggered maps have sides of no length.
    Staggered {
        columns: bool,
        even: bool,
        side: f32,
    },
}

/// Isometric objects are stored in a square grid whose side is a cell's height.
pub(super) fn isometric(vector: Vec2, cell: Vec2) -> Vec2 {
    Vec2::new(vector.x - vector.y, vector.x + vector.y) * cell / (2.0 * cell.y)
}

impl Projection {
    pub fn read(map: &Node, warnings: &mut Warnings) -> Result<Self> {
        let cell_size = Vec2::new(map.need("tilewidth")?, map.need("tileheight")?);
        if let Some(key) =
            [("tilewidth", cell_size.x), ("tileheight", cell_size.y)].iter().find(|(_, size)| *size < 1.0)
        {
            return Err(map.error(key.0, "a map's tiles must be at least 1 pixel wide and high"));
        }
        let orientation = map.or("orientation", "orthogonal".to_owned())?;
        let kind = match orientation.as_str() {
            "orthogonal" => Kind::Square { skew: Vec2::ZERO },
            "oblique" => Kind::Square { skew: map.pair("skewx", "skewy", Vec2::ZERO)? },
            "isometric" => Kind::Isometric,
            "staggered" | "hexagonal" => Kind::Staggered {
                columns: map.word("staggeraxis")?.as_deref() == Some("x"),
                even: map.word("staggerindex")?.as_deref() == Some("even"),
                side: if orientation == "hexagonal" { map.or("hexsidelength", 0.0)? } else { 0.0 },
            },
            other => {
                let message = format!("the orientation {} is not known; it is drawn as if orthogonal", excerpt(other));
                warnings.add(&map.at(), "", message);
                Kind::Square { skew: Vec2::ZERO }
            }
        };
        let order = map.or("renderorder", String::new())?;
        let order = [order.starts_with("left"), order.ends_with("up")].map(|reversed| if reversed { -1 } else { 1 });
        Ok(Self { cells: [map.need("width")?, map.need("height")?], cell_size, orientation, kind, order })
    }

    /// The orientation, unless it is orthogonal.
    pub fn name(&self) -> Option<String> {
        (self.orientation != "orthogonal").then(|| self.orientation.clone())
    }

    pub fn is_hexagonal(&self) -> bool {
        self.orientation == "hexagonal"
    }

    pub fn is_isometric(&self) -> bool {
        matches!(self.kind, Kind::Isometric)
    }

    /// The top left of the box around a cell.
    pub fn cell_corner(&self, cell: IVec2) -> Vec2 {
        let (place, size) = (cell.as_vec2(), self.cell_size);
        match self.kind {
            Kind::Square { .. } => self.point((place + Vec2::Y) * size) - Vec2::new(0.0, size.y),
            Kind::Isometric => self.point(place * size.y) - Vec2::new(size.x / 2.0, 0.0),
            Kind::Staggered { columns, even, side } => {
                // Worked out for shifted rows; shifted columns are the same with the axes swapped.
                let swap = |vector: Vec2| if columns { vector.yx() } else { vector };
                let (place, half) = (swap(place), swap((size / 2.0).floor()));
                let shifted = ((if columns { cell.x } else { cell.y }) & 1 == 1) != even;
                let row_height = ((half.y * 2.0 - side) / 2.0).trunc() + side;
                swap(Vec2::new((place.x * 2.0 + f32::from(shifted)) * half.x, place.y * row_height))
            }
        }
    }

    /// Where a point in the coordinates that objects are stored in is drawn.
    pub fn point(&self, point: Vec2) -> Vec2 {
        let left = if self.is_isometric() { (self.cells[1] as f32 * self.cell_size.x / 2.0).floor() } else { 0.0 };
        self.vector(point) + Vec2::new(left, 0.0)
    }

    /// The same for a difference between two points.
    pub fn vector(&self, vector: Vec2) -> Vec2 {
        match self.kind {
            Kind::Square { skew } => vector + skew * (vector / self.cell_size).yx(),
            Kind::Isometric => isometric(vector, self.cell_size),
            Kind::Staggered { .. } => vector,
        }
    }

    /// Cells with lower keys are drawn first.
    pub fn draw_order(&self, cell: IVec2) -> [i64; 3] {
        let [x, y] = cell.to_array().map(i64::from);
        match self.kind {
            Kind::Square { .. } => [y * self.order[1], x * self.order[0], 0],
            Kind::Isometric => [x + y, x, 0],
            Kind::Staggered { columns, even, .. } => [y, i64::from(columns && (x & 1 == 1) != even), x],
        }
    }

    /// The box around the map's declared cells.
    pub fn bounds(&self) -> Rect {
        let [right, bottom] = self.cells.map(|count| count.clamp(1, i32::MAX as u32) as i32 - 1);
        // On a staggered map, the cell next to a corner may reach further than the corner.
        let edges = |last: i32| [0, last.min(1), (last - 1).max(0), last];
        let corners = edges(right).into_iter().flat_map(|x| edges(bottom).map(|y| self.cell_corner(IVec2::new(x, y))));
        let boxes = corners.map(|min| Rect { min, max: min + self.cell_size });
        boxes.fold(Rect { min: Vec2::ZERO, max: Vec2::ZERO }, |all, one| all.union(&one))
    }
}
