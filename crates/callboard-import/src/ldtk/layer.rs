//! Reads a level's layers: IntGrid values, tiles and auto-layer tiles.

use callboard_2d::{Color, Flip, Rect};
use glam::{BVec2, IVec2, Vec2};
use serde::Deserialize;

use super::LevelReader;
use super::definitions::{LayerDefinition, Tileset};
use crate::model::{Content, Data, Field, Fields, Grid, Layer, Look, Picture, Stamp, Tile};
use crate::node::{List, Node, Scalar};
use crate::report::{At, Result, excerpt};

/// Tiles are most of a project, so they are read in one pass.
#[derive(Deserialize)]
struct TileInstance {
    px: [f32; 2],
    src: [f32; 2],
    f: Option<f32>,
    a: Option<f32>,
}

impl LevelReader<'_> {
    pub(super) fn layer(&mut self, node: &Node, level_size: Vec2) -> Result<Option<Layer>> {
        let (at, name) = (node.at(), node.need::<String>("__identifier")?);
        let subject = format!("layer {}", excerpt(&name));
        let undefined = LayerDefinition::default();
        let definition =
            node.get("layerDefUid")?.and_then(|uid| self.definitions.layers.get(&uid)).unwrap_or(&undefined);
        let cell_size = Vec2::splat(node.need("__gridSize")?);
        if cell_size.x < 1.0 {
            return Err(node.error("__gridSize", "a layer's grid size must be 1 or more"));
        }
        let look = Look {
            offset: node.pair("__pxTotalOffsetX", "__pxTotalOffsetY", Vec2::ZERO)?,
            tint: Color::WHITE.faded(node.or("__opacity", 1.0)?),
            visible: node.or("visible", true)?,
            parallax: Vec2::ONE - definition.parallax,
        };
        if definition.parallax_scaling && definition.parallax != Vec2::ZERO {
            self.reading.warnings.add(&at, &subject, "parallax scaling is not supported; the layer keeps its size");
        }
        let content = match node.need::<String>("__type")?.as_str() {
            "Entities" => {
                let first_cell = Rect { min: look.offset, max: look.offset + cell_size };
                let instances = node.list("entityInstances", &[])?;
                Content::Entities(instances.iter().map(|it| self.entity(it, first_cell)).collect::<Result<_>>()?)
            }
            kind @ ("IntGrid" | "Tiles" | "AutoLayer") => {
                let values = self.values(node)?;
                let names: usize = definition.legend.values().map(|(name, _)| name.len() + size_of::<String>()).sum();
                self.reading.budget.spend(names as u64, &at, "", "the names of IntGrid values")?;
                let mut grid = Grid {
                    cell_size,
                    is_int_grid: kind == "IntGrid" || !values.is_empty(),
                    values,
                    legend: definition.legend.clone(),
                    clip: Some(Rect { min: Vec2::ZERO - look.offset, max: level_size - look.offset }),
                    ..Grid::default()
                };
                self.stamps(node, definition, &mut grid, &subject)?;
                Content::Grid(grid)
            }
            other => {
                self.reading.warnings.add(&at, &subject, format!("layers of type {} are not read", excerpt(other)));
                return Ok(None);
            }
        };
        Ok(Some(Layer { at, name, class: String::new(), fields: Fields::new(), look, content }))
    }

    /// The IntGrid cells that are not empty.
    fn values(&mut self, node: &Node) -> Result<Vec<(IVec2, u32)>> {
        let (width, height) = (u64::from(node.need::<u32>("__cWid")?), u64::from(node.need::<u32>("__cHei")?));
        let what = format!("a layer of {width} by {height} cells");
        if width * height > i32::MAX as u64 {
            return Err(node.error("__cWid", format!("{what} is past the limit of {} cells", i32::MAX)));
        }
        let mut values = Vec::new();
        let mut keep = |index: u64, value| {
            values.push((IVec2::new((index % width) as i32, (index / width) as i32), value));
            self.reading.budget.count_tiles(1, || node.at())
        };
        let mut count = 0;
        if let Some(csv) = node.member("intGridCsv") {
            for word in csv.text().trim_matches(['[', ']']).split(',').map(str::trim).filter(|word| !word.is_empty()) {
                let bad = || node.error(csv.key, format!("expected {}, found {}", u32::EXPECTED, excerpt(word)));
                let value = <u32 as Scalar>::parse(word).ok_or_else(bad)?;
                if value != 0 && count < width * height {
                    keep(count, value)?;
                }
                count += 1;
            }
        }
        if count == 0 {
            // Before 0.8 only filled cells were listed, with values from 0.
            for cell in node.list("intGrid", &[])? {
                let (index, value) = (u64::from(cell.need::<u32>("coordId")?), cell.need::<i32>("v")?);
                if index >= width * height {
                    return Err(cell.error("coordId", format!("cell {index} is outside {what}")));
                }
                if value >= 0 {
                    keep(index, value as u32 + 1)?;
                }
            }
        } else if count != width * height {
            return Err(node.error("intGridCsv", format!("there are {count} values for {what}")));
        }
        Ok(values)
    }

    /// Adds a layer's tiles to its grid. One that crosses the level's edge becomes a tile of the part that is inside.
    fn stamps(&mut self, node: &Node, definition: &LayerDefinition, grid: &mut Grid, subject: &str) -> Result<()> {
        let at = node.at();
        // LDtk has applied the layer's tile pivot to auto-layer tiles already.
        for (key, pivot) in [("autoLayerTiles", Vec2::ZERO), ("gridTiles", definition.tile_pivot)] {
            let Some(list) = node.member(key) else { continue };
            let List(instances) = list.parse::<List<TileInstance>>()?;
            if instances.is_empty() {
                continue;
            }
            self.reading.budget.count_tiles(instances.len(), || list.at())?;
            let uid = node.get("__tilesetDefUid")?.or(node.get("overrideTilesetUid")?).or(definition.tileset);
            let tileset = uid.and_then(|uid| self.definitions.tilesets.get(&uid));
            let size = Vec2::splat(tileset.map_or(grid.cell_size.x, |tileset| tileset.grid as f32));
            for TileInstance { px, src, f, a } in instances {
                let (corner, flips) = (Vec2::from(px), f.unwrap_or(0.0) as u8);
                if !corner.abs().cmple(Vec2::splat(1e9)).all() {
                    return Err(list.at().error("px", format!("expected {}, found {px:?}", f32::EXPECTED)));
                }
                let position = corner + pivot * (grid.cell_size - size);
                let Some(shown) = grid.inside_clip(Rect { min: position, max: position + size }) else {
                    grid.tiles_outside += 1;
                    continue;
                };
                let flip = Flip { x: flips & 1 != 0, y: flips & 2 != 0, diagonal: false };
                let (before, after) = ((shown.min - position).floor(), (position + size - shown.max).floor());
                // What is cut from the left of a mirrored tile comes from the right of its picture.
                let first = Vec2::from(src) + Vec2::select(BVec2::new(flip.x, flip.y), after, before);
                let left = size - before - after;
                let region = [first.x, first.y, left.x, left.y].map(|number| number as i32);
                grid.tiles.push(Stamp {
                    tile: self.tile(uid.unwrap_or(-1), region, &at, subject)?,
                    position: position + before,
                    flip,
                    alpha: Color::WHITE.faded(a.unwrap_or(1.0)).a,
                });
            }
        }
        Ok(())
    }

    /// The index among this level's tiles of a region of a tileset.
    pub(super) fn tile(&mut self, uid: i64, region: [i32; 4], at: &At, subject: &str) -> Result<u32> {
        if let Some(index) = self.tile_indices.get(&(uid, region)) {
            return Ok(*index);
        }
        let tileset = self.definitions.tilesets.get(&uid);
        let file = tileset.and_then(|it| it.image.as_ref());
        let mut image = file.map(|file| self.reading.image(file, at, subject)).transpose()?;
        if let Some(file) = file {
            let corner = IVec2::new(region[0], region[1]).as_vec2();
            if self.reading.image_size(file).is_some_and(|size| corner.cmpge(size).any()) {
                let message = format!("a tile is outside the image {:?}; it is drawn as a placeholder", file.as_str());
                self.reading.warnings.add(at, subject, message);
                image = None;
            }
        } else {
            let message = match tileset {
                Some(Tileset { name, .. }) => format!("the tileset {} has no image file", excerpt(name)),
                None => "the project has no such tileset".to_owned(),
            };
            self.reading.warnings.add_once(at, subject, format!("{message}, so its tiles are drawn as placeholders"));
        }
        let (mut classes, mut fields) = (Vec::new(), Fields::new());
        if let Some(tileset) = tileset {
            let id = tileset.id_at(region[0], region[1]);
            classes.extend(tileset.tags.get(&id).into_iter().flatten().cloned());
            let data =
                tileset.data.get(&id).map(|text| Field { at: tileset.at.clone(), data: Data::Text(text.clone()) });
            fields.extend(data.map(|field| ("data".to_owned(), field)));
        }
        let bytes = size_of::<Tile>() + size_of_val(&classes[..]) + crate::model::weight(&fields);
        self.reading.budget.spend(bytes as u64, at, "", "the tileset")?;
        let [x, y, width, height] = region.map(|number| number as f32);
        let picture = Picture { image, region: Rect::new(x, y, width, height) };
        let index = self.tiles.len() as u32;
        self.tiles.push(Tile {
            size: picture.region.size(),
            picture,
            frames: Vec::new(),
            shapes: [].into(),
            classes,
            fields,
        });
        self.tile_indices.insert((uid, region), index);
        Ok(index)
    }
}
