//! Reads entities and the fields of entities and levels.

use callboard_2d::{Color, Flip, Rect, math};
use glam::Vec2;

use super::LevelReader;
use super::definitions::EntityDefinition;
use crate::model::{Data, Entity, Field, Fields, Shape};
use crate::node::{Json, Node};
use crate::report::{Result, excerpt};

impl LevelReader<'_> {
    /// `first_cell` is the top left cell of the entity's layer, by which its points are measured.
    pub(super) fn entity(&mut self, node: &Node, first_cell: Rect) -> Result<Entity> {
        let undefined = EntityDefinition::default();
        let definition = node.get("defUid")?.and_then(|uid| self.definitions.entities.get(&uid)).unwrap_or(&undefined);
        let tags = definition.tags.iter().map(|tag| tag.len() + size_of::<String>()).sum::<usize>();
        self.reading.budget.spend((size_of::<Entity>() + tags) as u64, &node.at(), "", "this entity")?;
        // Instances have had a pivot since 0.7, a size since 0.8 and an id since 1.0.
        let pivot = node.member("__pivot").map(|pivot| pivot.numbers()).transpose()?;
        let mut entity = Entity {
            id: node.or("iid", String::new())?,
            class: node.need("__identifier")?,
            tags: definition.tags.clone(),
            position: node.member("px").ok_or_else(|| node.missing("px"))?.numbers()?.into(),
            size: node.pair("width", "height", definition.size)?,
            pivot: pivot.map_or(definition.pivot, Vec2::from),
            resizable: definition.resizable,
            shape: if definition.round { Shape::Ellipse } else { Shape::Box },
            ..Entity::blank(node.at())
        };
        entity.fields =
            self.fields(node, first_cell).map_err(|error| self.reading.warnings.blame(error, &entity.subject()))?;
        // A prefab has its own looks, so its tile is only the editor's icon.
        if let Some(tile) = node.child("__tile")?.filter(|_| !self.reading.has_prefab(&entity.class)) {
            entity.shape = self.entity_tile(&tile, &entity, &definition.tile_mode)?;
        }
        Ok(entity)
    }

    /// A tileset's uid, and a region of it.
    fn tile_rect(&self, node: &Node) -> Result<(i64, Rect)> {
        let uid = node.need("tilesetUid")?;
        let Some(old) = node.member("srcRect") else {
            return Ok((uid, Rect::new(node.need("x")?, node.need("y")?, node.need("w")?, node.need("h")?)));
        };
        let [x, y, width, height] = old.numbers()?;
        Ok((uid, Rect::new(x, y, width, height)))
    }

    /// Fits an entity's tile to its box as the editor does.
    fn entity_tile(&mut self, node: &Node, entity: &Entity, mode: &str) -> Result<Shape> {
        let (uid, mut region) = self.tile_rect(node)?;
        let natural = region.size();
        if !natural.cmpge(Vec2::ONE).all() || !entity.size.cmpgt(Vec2::ZERO).all() {
            return Ok(Shape::Box);
        }
        let ratio = entity.size / natural;
        let (scale, cropped) = match mode {
            "FitInside" => (Vec2::splat(math::min(ratio.x, ratio.y)), false),
            "Cover" => (Vec2::splat(math::max(ratio.x, ratio.y)), true),
            "FullSizeCropped" | "Crop" => (Vec2::ONE, true),
            "FullSizeUncropped" => (Vec2::ONE, false),
            _ => (ratio, false),
        };
        if matches!(mode, "Repeat" | "NineSlice") && ratio != Vec2::ONE {
            let message = format!("the tile mode {mode} is not supported; the tile is stretched");
            self.reading.warnings.add(&entity.at, &entity.subject(), message);
        }
        if cropped {
            let shown = Vec2::select(natural.cmplt(entity.size / scale), natural, (entity.size / scale).round());
            region.min += ((natural - shown) * entity.pivot).round();
            region.max = region.min + shown;
        }
        let numbers = [region.min.x, region.min.y, region.size().x, region.size().y].map(|number| number as i32);
        let size = region.size() * scale;
        Ok(Shape::Tile {
            tile: self.tile(uid, numbers, &entity.at, &entity.subject())?,
            area: Rect { min: -entity.pivot * size, max: (Vec2::ONE - entity.pivot) * size },
            flip: Flip::NONE,
        })
    }

    pub(super) fn fields(&mut self, owner: &Node, first_cell: Rect) -> Result<Fields> {
        let mut fields = Fields::new();
        for field in owner.list("fieldInstances", &[])? {
            let (name, kind) = (field.need::<String>("__identifier")?, field.need::<String>("__type")?);
            let Some(mut value) = field.member("__value") else {
                fields.insert(name, Field { at: field.at(), data: Data::Unset });
                continue;
            };
            value.key = &name;
            let data = match kind.strip_prefix("Array<").and_then(|kind| kind.strip_suffix('>')) {
                Some(kind) => {
                    let items = value.items()?;
                    Data::List(items.iter().map(|item| self.value(item, kind, first_cell)).collect::<Result<_>>()?)
                }
                None => self.value(&value, &kind, first_cell)?,
            };
            let at = value.at();
            fields.insert(name, Field { at, data });
        }
        Ok(fields)
    }

    fn value(&mut self, value: &Json, kind: &str, first_cell: Rect) -> Result<Data> {
        Ok(match kind {
            _ if value.is_null() => Data::Unset,
            "Int" => Data::Int(value.scalar()?),
            "Float" => Data::Float(value.scalar()?),
            "Bool" => Data::Bool(value.scalar()?),
            "FilePath" => {
                Data::Text(self.project.document.path.sibling(&value.scalar::<String>()?).as_str().to_owned())
            }
            "Color" => {
                let text: String = value.scalar()?;
                let bad = || {
                    value.at().error(value.key, format!("expected a colour such as #ff8000, found {}", excerpt(&text)))
                };
                Data::Color(Color::parse(&text).ok_or_else(bad)?)
            }
            "Point" => {
                let point = value.object()?;
                Data::Point(first_cell.center() + Vec2::new(point.need("cx")?, point.need("cy")?) * first_cell.size())
            }
            "EntityRef" => {
                let reference = value.object()?;
                let map = reference.word("levelIid")?.and_then(|iid| self.level_indices.get(&iid).copied());
                Data::Link { map, id: reference.need("entityIid")? }
            }
            "Tile" => {
                let (uid, Rect { min, max }) = self.tile_rect(&value.object()?)?;
                let image = self.definitions.tilesets.get(&uid).and_then(|tileset| tileset.image.as_ref());
                let image = image.map_or(Data::Unset, |file| Data::Text(file.as_str().to_owned()));
                let numbers = [("x", min.x), ("y", min.y), ("width", max.x - min.x), ("height", max.y - min.y)];
                let members = numbers.map(|(name, number)| (name, Data::Int(number as i64))).into_iter();
                let field = |(name, data): (&str, _)| (name.to_owned(), Field { at: value.at(), data });
                Data::Members(members.chain([("image", image)]).map(field).collect())
            }
            // Text, enums, and whatever later versions add: a structure stays as its JSON.
            _ if value.text().starts_with(['{', '[']) => Data::Text(value.text().to_owned()),
            _ => Data::Text(value.scalar()?),
        })
    }
}
