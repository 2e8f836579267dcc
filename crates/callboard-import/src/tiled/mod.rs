//! Reads Tiled maps and worlds, as XML or JSON.

mod cells;
mod object;
mod projection;
mod properties;
mod tileset;
mod world;

use std::collections::BTreeMap;
use std::rc::Rc;

use callboard_2d::{Color, Rect};
use glam::{BVec2, IVec2, Vec2};

use self::object::Object;
use self::projection::Projection;
use self::properties::{Types, class, color};
use self::tileset::{Tileset, Tilesets};
use crate::document::MAX_DEPTH;
use crate::model::{Content, Fields, Grid, Layer, Look, Map, Picture, Stamp, Tile, overlay};
use crate::node::Node;
use crate::reading::Reading;
use crate::relative::Relative;
use crate::report::{Result, excerpt};

pub(crate) fn is_map(root: &Node) -> bool {
    root.tag() == Some("map") || root.member("layers").is_some()
}

pub(crate) fn is_world(root: &Node) -> bool {
    root.member("maps").is_some() || root.member("patterns").is_some()
}

pub(crate) fn read(root: &Node, reading: &mut Reading) -> Result<Vec<Map>> {
    let types = Types::find(&root.document.path, reading)?;
    let mut project = Project {
        reading,
        types,
        tilesets: BTreeMap::new(),
        templates: BTreeMap::new(),
        open: Vec::new(),
        tileset_count: 0,
    };
    if is_world(root) { project.world(root) } else { Ok(vec![project.map(root)?]) }
}

/// What the maps of one import share.
struct Project<'a> {
    reading: &'a mut Reading,
    types: Types,
    tilesets: BTreeMap<Relative, Rc<Tileset>>,
    templates: BTreeMap<Relative, Rc<Object>>,
    /// The tilesets and templates that are being read, outermost first.
    open: Vec<Relative>,
    tileset_count: usize,
}

impl Project<'_> {
    fn map(&mut self, root: &Node) -> Result<Map> {
        if !is_map(root) {
            return Err(root.at().error("", "this is not a Tiled map"));
        }
        let name = root.document.path.without_extension().to_owned();
        self.reading.warnings.level = Some(name.clone());
        let projection = Projection::read(root, &mut self.reading.warnings)?;
        let (class, mut fields) = (class(root)?, Fields::new());
        self.add_fields(&mut fields, &class, root)?;
        let mut reader = MapReader {
            tilesets: self.tilesets_of(root)?,
            project: self,
            bounds: (!root.or("infinite", false)?).then(|| projection.bounds()),
            infinite: root.or("infinite", false)?,
            projection,
            tiles: Vec::new(),
            tile_indices: BTreeMap::new(),
            layers: Vec::new(),
        };
        reader.group(root, Look::PLAIN, &Fields::new(), 0)?;
        Ok(Map {
            id: None,
            at: root.at(),
            name,
            world: String::new(),
            origin: Vec2::ZERO,
            depth: 0,
            bounds: reader.bounds.unwrap_or_else(|| reader.projection.bounds()),
            parallax_origin: root.pair("parallaxoriginx", "parallaxoriginy", Vec2::ZERO)?,
            background: color(root, "backgroundcolor")?,
            class,
            fields,
            projection: reader.projection.name(),
            tiles: reader.tiles,
            layers: reader.layers,
        })
    }

    /// Lays the defaults of `class`, then the node's own properties, over `fields`.
    fn add_fields(&mut self, fields: &mut Fields, class: &str, node: &Node) -> Result<()> {
        overlay(fields, self.types.defaults(class, &node.at(), self.reading)?);
        overlay(fields, self.types.properties(node, self.reading)?);
        Ok(())
    }

    /// Reads a tileset or template that `referrer` names, refusing one that leads back to itself.
    fn follow<T>(
        &mut self,
        file: &Relative,
        referrer: &Node,
        field: &str,
        read: impl FnOnce(&mut Self, &Node) -> Result<T>,
    ) -> Result<T> {
        if let Some(first) = self.open.iter().position(|open| open == file) {
            let chain: Vec<_> =
                self.open[first..].iter().chain([file]).map(|it| format!("{:?}", it.as_str())).collect();
            return Err(
                referrer.error(field, format!("these files refer to each other in a circle: {}", chain.join(" -> ")))
            );
        }
        if self.open.len() == MAX_DEPTH {
            return Err(referrer.error(field, format!("files refer to further files past the limit of {MAX_DEPTH}")));
        }
        let document = self.reading.open(file, referrer, field)?;
        self.open.push(file.clone());
        let result = document.with_root(|root| read(self, root));
        self.open.pop();
        result
    }
}

/// Reads one map's layers.
struct MapReader<'a, 'b> {
    project: &'a mut Project<'b>,
    tilesets: Tilesets,
    projection: Projection,
    infinite: bool,
    bounds: Option<Rect>,
    tiles: Vec<Tile>,
    /// By the tileset's serial number and the tile's id in it.
    tile_indices: BTreeMap<(usize, u32), u32>,
    layers: Vec<Layer>,
}

impl MapReader<'_, '_> {
    /// Flattens a group: its layers take on its offset, tint, visibility, parallax and properties.
    fn group(&mut self, group: &Node, outer: Look, inherited: &Fields, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(group.at().error("layers", format!("groups nest past the limit of {MAX_DEPTH}")));
        }
        for node in group.list("layers", &["layer", "objectgroup", "imagelayer", "group"])? {
            let (at, name, class) = (node.at(), node.or("name", String::new())?, node.or("class", String::new())?);
            let subject = format!("layer {}", excerpt(&name));
            let tint = color(&node, "tintcolor")?.unwrap_or(Color::WHITE).faded(node.or("opacity", 1.0)?);
            let mut look = Look {
                offset: outer.offset + node.pair("offsetx", "offsety", Vec2::ZERO)?,
                tint: outer.tint.tinted(tint),
                visible: outer.visible && node.or("visible", true)?,
                parallax: outer.parallax * node.pair("parallaxx", "parallaxy", Vec2::ONE)?,
            };
            if !look.parallax.abs().cmple(Vec2::splat(1e9)).all() {
                return Err(
                    node.error("parallaxx", "the parallax factors of this layer and its groups multiply to over 1e9")
                );
            }
            let mut fields = self.project.reading.inherit(inherited, &at)?;
            self.project.add_fields(&mut fields, &class, &node)?;
            if let Some(mode) = node.word("mode")?.filter(|mode| mode != "normal") {
                let message = format!("the blend mode {} is not supported; it is drawn normally", excerpt(&mode));
                self.project.reading.warnings.add(&at, &subject, message);
            }
            let content = match node.tag().map_or_else(|| node.need("type"), |tag| Ok(tag.to_owned()))?.as_str() {
                "layer" | "tilelayer" => {
                    // Early versions could move a layer by whole cells.
                    let cells = node.pair("x", "y", Vec2::ZERO)?;
                    look.offset +=
                        self.projection.cell_corner(cells.as_ivec2()) - self.projection.cell_corner(IVec2::ZERO);
                    self.tile_layer(&node, look, &subject)?
                }
                "objectgroup" => self.object_layer(&node)?,
                "imagelayer" => {
                    // Before Tiled 0.15, an image layer's offset was its position.
                    if node.get::<f32>("offsetx")?.is_none() {
                        look.offset += node.pair("x", "y", Vec2::ZERO)?;
                    }
                    self.image_layer(&node, &subject)?
                }
                "group" => {
                    self.group(&node, look, &fields, depth + 1)?;
                    continue;
                }
                other => {
                    self.project.reading.warnings.add(
                        &at,
                        &subject,
                        format!("layers of type {} are not read", excerpt(other)),
                    );
                    continue;
                }
            };
            self.layers.push(Layer { at, name, class, fields, look, content });
        }
        Ok(())
    }

    fn tile_layer(&mut self, node: &Node, look: Look, subject: &str) -> Result<Content> {
        let (at, cell_size) = (node.at(), self.projection.cell_size);
        let mut cells = cells::read(node, self.projection.cells, &mut self.project.reading.budget)?;
        cells.sort_by_key(|(cell, _)| self.projection.draw_order(*cell));
        let mut tiles = Vec::with_capacity(cells.len());
        for (cell, gid) in cells {
            let Some(mut reference) = self.tilesets.resolve(gid) else { continue };
            if self.projection.is_hexagonal() && (reference.flip.diagonal || reference.turned) {
                let message = "hexagonal tiles cannot be turned by 60 or 120 degrees; they are drawn upright";
                self.project.reading.warnings.add_once(&at, subject, message.to_owned());
                reference.flip.diagonal = false;
            }
            let tile = self.tile(&reference, &at, subject)?;
            let corner = self.projection.cell_corner(cell);
            if self.infinite {
                let area = Rect { min: corner, max: corner + cell_size }.translated(look.offset);
                self.bounds = Some(self.bounds.map_or(area, |bounds| bounds.union(&area)));
            }
            let natural = self.tiles[tile as usize].picture.region.size();
            let area = reference.area_in_cell(natural, cell_size);
            tiles.push(Stamp { tile, position: corner + area.min, flip: reference.flip, alpha: u8::MAX });
        }
        Ok(Content::Grid(Grid { cell_size, tiles, ..Grid::default() }))
    }

    fn image_layer(&mut self, node: &Node, subject: &str) -> Result<Content> {
        let Some(image) = self.project.image_of(node)? else { return Ok(Content::Entities(Vec::new())) };
        let area = Rect { min: Vec2::ZERO, max: image.size };
        let picture = Picture { image: image.name(&node.at(), subject, self.project.reading)?, region: area };
        Ok(Content::Image { picture, area, repeat: BVec2::new(node.or("repeatx", false)?, node.or("repeaty", false)?) })
    }
}
