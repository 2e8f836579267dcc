//! Decides, from the names that a designer gave, what collides and how.

use std::collections::BTreeMap;

use callboard_2d::{ColliderKind, Flip, Rect};
use glam::{Affine2, Vec2};

use crate::model::{Data, Entity, Fields, Shape, Tile, fold};
use crate::outline::{self, MAX_POINTS, Piece};
use crate::reading::Reading;
use crate::report::Result;

/// What something collides as; `None` lets everything through.
pub(crate) type Solidity = Option<ColliderKind>;

const SOLID: [&str; 7] = ["solid", "solids", "collides", "collision", "collisions", "collider", "colliders"];
const ONE_WAY: [&str; 5] = ["oneway", "onewayplatform", "onewayplatforms", "jumpthrough", "semisolid"];
/// IntGrid values are solid unless they are called one of these.
const OPEN: [&str; 9] = ["air", "background", "decoration", "empty", "ladder", "ladders", "lava", "none", "water"];

/// The game's own names, folded. They come before the usual ones.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names(pub BTreeMap<String, Solidity>);

impl Names {
    pub fn of_name(&self, name: &str) -> Option<Solidity> {
        let name = fold(name);
        let usual = [(&SOLID[..], ColliderKind::Solid), (&ONE_WAY[..], ColliderKind::OneWay)];
        let usual = usual.into_iter().find(|(names, _)| names.contains(&&*name)).map(|(_, kind)| Some(kind));
        self.0.get(&name).copied().or(usual)
    }

    /// What a thing's bool properties say, or else its classes and names.
    pub fn of<'a>(&self, fields: &Fields, names: impl IntoIterator<Item = &'a str>) -> Option<Solidity> {
        let flags = fields.iter().filter_map(|(name, field)| match field.data {
            Data::Bool(on) => Some((self.of_name(name)?, on)),
            _ => None,
        });
        // `one_way` refines `solid`, and only `solid = false` says that something does not collide.
        let rank = |solidity: &Solidity| match solidity {
            Some(ColliderKind::Solid) => 1,
            Some(_) => 2,
            None => 0,
        };
        let said =
            flags.filter(|&(solidity, on)| on || rank(&solidity) == 1).map(|(solidity, on)| solidity.filter(|_| on));
        said.max_by_key(rank).or_else(|| names.into_iter().find_map(|name| self.of_name(name)))
    }

    pub fn of_int_grid(&self, layer: &str, value: &str) -> Solidity {
        let named = |name| self.of_name(name).or(OPEN.contains(&&*fold(name)).then_some(None));
        named(value).or_else(|| named(layer)).unwrap_or(Some(ColliderKind::Solid))
    }

    /// The shapes drawn on a tile, once its picture is fitted to `area`. Each is `kind` unless it says otherwise.
    pub fn tile_pieces(
        &self,
        tile: &Tile,
        (area, flip): (Rect, Flip),
        kind: ColliderKind,
        reading: &mut Reading,
    ) -> Result<Vec<(ColliderKind, Piece)>> {
        let sign = |flipped| if flipped { -1.0 } else { 1.0 };
        let natural = tile.picture.region.size();
        let to_unit = Affine2::from_translation(Vec2::splat(-0.5)) * Affine2::from_scale(natural.recip());
        let turn = if flip.diagonal { Affine2::from_cols(Vec2::Y, Vec2::X, Vec2::ZERO) } else { Affine2::IDENTITY };
        let to_area = Affine2::from_translation(area.center())
            * Affine2::from_scale(area.size() * Vec2::new(sign(flip.x), sign(flip.y)));
        // A tile at its own size is the usual case, and its shapes must meet their neighbours' exactly.
        let fit = match flip == Flip::NONE && area.size() == natural {
            true => Affine2::from_translation(area.min),
            false => to_area * turn * to_unit,
        };
        let mut all = Vec::new();
        for shape in tile.shapes.iter() {
            if let Some(kind) = self.of(&shape.fields, [&*shape.class, &*shape.name]).unwrap_or(Some(kind)) {
                let pieces = checked_pieces(shape, fit * outline::pose(shape), "a tile's collision shape", reading)?;
                all.extend(pieces.into_iter().map(|piece| (kind, piece)));
            }
        }
        Ok(all)
    }
}

/// An entity's pieces, charged to the budget, with a warning if it has none.
pub(super) fn checked_pieces(
    entity: &Entity,
    map: Affine2,
    subject: &str,
    reading: &mut Reading,
) -> Result<Vec<Piece>> {
    /// About what a piece takes once it is a collider.
    const BYTES_PER_PIECE: usize = 256;
    if matches!(&entity.shape, Shape::Path { points, .. } if points.len() > MAX_POINTS) {
        let error =
            entity.at.error("points", format!("a shape that collides is past the limit of {MAX_POINTS} points"));
        return Err(reading.warnings.blame(error, subject));
    }
    let pieces = outline::pieces(entity, map);
    reading.budget.spend((pieces.len() * BYTES_PER_PIECE) as u64, &entity.at, "", "this collision shape")?;
    if pieces.is_empty() {
        reading.warnings.add(&entity.at, subject, "a shape with no area does not collide");
    }
    Ok(pieces)
}
