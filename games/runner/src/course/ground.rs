use callboard::{IVec2, Rng, prelude::*};

use super::terrain;

const TILE: f32 = 16.0;

/// A stretch of earth, or of planks if its collider is one-way. Its position is its top left corner.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ground {
    /// In pixels. It looks best as a multiple of 16.
    #[serde(deserialize_with = "length")]
    pub width: f32,
    /// From its top to its bottom.
    #[serde(deserialize_with = "length")]
    pub depth: f32,
}

/// Checked as it is read, so that a bad one is reported with its file and line.
fn length<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    match f32::deserialize(deserializer)? {
        length @ 1.0..=1e6 => Ok(length),
        other => Err(serde::de::Error::custom(format!("ground measures from 1 to 1000000 pixels, not {other}"))),
    }
}

impl Script for Ground {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Transform>().requires::<Collider>();
        this.hint("width", FieldHint::Width).hint("depth", FieldHint::Height);
    }

    fn construct(&mut self, cx: &mut Cx) -> Result {
        let size = vec2(self.width, self.depth);
        let collider = cx.get_mut::<Collider>()?;
        (collider.shape, collider.offset) = (Shape::Box(size), size / 2.0);
        Ok(())
    }

    /// Its size may have been edited since it was constructed.
    fn post_duplicate(&mut self, cx: &mut Cx) -> Result {
        self.construct(cx)
    }

    fn render(&self, cx: &mut RenderCx) -> Result {
        let (pose, size) = (cx.drawn_pose(cx.me())?, vec2(self.width, self.depth));
        let planks = cx.get::<Collider>()?.kind == ColliderKind::OneWay;
        let seen = cx.viewport().visible(Space::World).translated(-pose.position).grown(Vec2::splat(TILE));
        let count = (size / TILE).ceil().as_ivec2();
        let first = (seen.min / TILE).as_ivec2().max(IVec2::ZERO);
        let end = (seen.max / TILE).ceil().as_ivec2().min(count);
        if first.x >= end.x {
            return Ok(());
        }
        // Where it meets other ground it has no end, so that sections join without a seam.
        let around = terrain(cx, cx.collider_bounds(cx.me())?.grown(Vec2::ONE))?;
        let is_open = |x, y| !around.iter().any(|(_, other)| other.contains(pose.to_world(vec2(x, y))));

        // The sheet's rows are grass, soil, planks and plants. Its columns are a left end, two middles and a right end.
        let mut draw = |column: u32, row: u32, corner: Vec2, size: Vec2| {
            let region = Rect::new(column as f32 * TILE, row as f32 * TILE, size.x, size.y);
            cx.draw(Draw::image("tiles").region(region).pivot(Vec2::ZERO).posed(&pose, corner));
        };
        for x in first.x..end.x {
            let mut dice = Rng::new(pose.position.x.to_bits().into(), x as u64);
            let (plant, flip) = (dice.below(12), dice.below(2));
            if !planks && plant < 4 {
                draw(plant, 3, vec2(x as f32, -1.0) * TILE, Vec2::splat(TILE));
            }
            for y in first.y..end.y {
                let corner = vec2(x as f32, y as f32) * TILE;
                let column = match x {
                    0 if is_open(-1.0, corner.y + 1.0) => 0,
                    _ if x == count.x - 1 && is_open(size.x + 1.0, corner.y + 1.0) => 3,
                    _ => 1 + (flip + y as u32) % 2,
                };
                let row = if planks { 2 } else { y.min(1) as u32 };
                draw(column, row, corner, (size - corner).min(Vec2::splat(TILE)));
            }
        }
        Ok(())
    }
}
