//! Tilesets, and the global ids by which maps and templates name their tiles.

use std::collections::BTreeMap;
use std::rc::Rc;

use callboard_2d::{Flip, Rect, SharedStr, math};
use glam::{Vec2, Vec2Swizzles};

use super::projection::isometric;
use super::properties::{class, color};
use super::{MapReader, Project};
use crate::model::{Entity, Fields, Picture, Shape, Tile, overlay};
use crate::node::{Node, Scalar};
use crate::outline;
use crate::reading::Reading;
use crate::relative::Relative;
use crate::report::{At, Result, excerpt};

#[derive(Default)]
pub(super) struct Tileset {
    /// Tells tilesets apart within an import. 0 stands for none.
    serial: usize,
    name: String,
    tile_size: Vec2,
    spacing: f32,
    margin: f32,
    columns: u32,
    count: Option<u32>,
    offset: Vec2,
    /// Which point of a tile object is at its position, if the tileset says.
    pub alignment: Option<Vec2>,
    fills_cell: bool,
    keeps_aspect: bool,
    /// Nothing for a collection of images.
    image: Option<Image>,
    fields: Fields,
    tiles: BTreeMap<u32, Details>,
}

/// What a tileset says about one tile.
#[derive(Default)]
pub(super) struct Details {
    pub class: String,
    pub fields: Fields,
    image: Option<(Image, Rect)>,
    frames: Vec<(u32, u32)>,
    shapes: Rc<[Entity]>,
}

pub(super) struct Image {
    /// Nothing if the image is stored inside the file.
    file: Option<Relative>,
    /// That of the image itself, or else the one that the editor last saw. Zero if neither is known.
    pub size: Vec2,
}

impl Image {
    pub fn name(&self, at: &At, subject: &str, reading: &mut Reading) -> Result<Option<SharedStr>> {
        if self.file.is_none() {
            let message = "an image stored inside the file is drawn as a placeholder; save it as a PNG file";
            reading.warnings.add_once(at, subject, message.to_owned());
        }
        self.file.as_ref().map(|file| reading.image(file, at, subject)).transpose()
    }
}

/// A map's or template's tilesets, by their first global id.
#[derive(Default)]
pub(super) struct Tilesets {
    by_first_id: BTreeMap<u32, Rc<Tileset>>,
    none: Rc<Tileset>,
}

/// A tile as a cell or an object uses it.
#[derive(Clone)]
pub(super) struct TileRef {
    pub tileset: Rc<Tileset>,
    id: u32,
    pub flip: Flip,
    /// The flag that turns a hexagonal tile by 120 degrees.
    pub turned: bool,
}

impl Tilesets {
    /// Nothing for an empty cell, which may still have flip bits.
    pub fn resolve(&self, gid: u32) -> Option<TileRef> {
        let bit = |index: u32| gid >> index & 1 == 1;
        let id = Some(gid & 0x0fff_ffff).filter(|id| *id != 0)?;
        let (first, tileset) = self.by_first_id.range(..=id).next_back().unwrap_or((&0, &self.none));
        let flip = Flip { x: bit(31), y: bit(30), diagonal: bit(29) };
        Some(TileRef { tileset: tileset.clone(), id: id - first, flip, turned: bit(28) })
    }
}

impl TileRef {
    pub fn details(&self) -> Option<&Details> {
        self.tileset.tiles.get(&self.id)
    }

    /// The size that a picture of `natural` size is drawn at to fill a box.
    fn fitted(&self, natural: Vec2, size: Vec2) -> Vec2 {
        let ratio = size / natural;
        if self.tileset.keeps_aspect { natural * math::min(ratio.x, ratio.y) } else { size }
    }

    /// Where the tile is drawn when it fills `area`. A diagonal flip keeps the bottom left corner in place.
    pub fn area_in(&self, natural: Vec2, area: Rect) -> Rect {
        let (size, drawn) = (area.size(), self.fitted(natural, area.size()));
        let center = area.center() + self.tileset.offset * drawn / natural;
        match self.flip.diagonal {
            true => Rect::centered(center + (size.y - size.x) / 2.0, drawn.yx()),
            false => Rect::centered(center, drawn),
        }
    }

    /// Where the tile is drawn, from the top left of its cell. It stands on the cell's bottom left corner.
    pub fn area_in_cell(&self, natural: Vec2, cell: Vec2) -> Rect {
        let size = if self.tileset.fills_cell { cell } else { natural };
        self.area_in(natural, Rect::new(0.0, cell.y - size.y, size.x, size.y))
    }
}

impl Project<'_> {
    pub(super) fn tilesets_of(&mut self, owner: &Node) -> Result<Tilesets> {
        let mut tilesets = Tilesets::default();
        // A JSON template has one tileset, not a list.
        let single = owner.member("tileset").map(|it| it.object()).transpose()?;
        for node in owner.list("tilesets", &["tileset"])?.into_iter().chain(single) {
            let tileset = match (node.word("source")?, node.path("source")?) {
                // Tiled's own resources, such as the markers of automapping rules, are in no file.
                (Some(source), _) if source.starts_with(":/") || source.starts_with("qrc:") => {
                    Rc::new(Tileset { serial: self.next_serial(), name: source, ..Tileset::default() })
                }
                (_, Some(file)) if self.tilesets.contains_key(&file) => self.tilesets[&file].clone(),
                (_, Some(file)) => {
                    let tileset = Rc::new(self.follow(&file, &node, "source", Self::tileset)?);
                    self.tilesets.insert(file, tileset.clone());
                    tileset
                }
                _ => Rc::new(self.tileset(&node)?),
            };
            tilesets.by_first_id.insert(node.or("firstgid", 1)?, tileset);
        }
        Ok(tilesets)
    }

    fn next_serial(&mut self) -> usize {
        self.tileset_count += 1;
        self.tileset_count
    }

    fn tileset(&mut self, node: &Node) -> Result<Tileset> {
        if node.tag().is_some_and(|tag| tag != "tileset") || super::is_map(node) {
            return Err(node.at().error("", "this is not a Tiled tileset"));
        }
        if let Some(file) = node.path("source")? {
            return self.follow(&file, node, "source", Self::tileset);
        }
        let tile_size = Vec2::new(node.need("tilewidth")?, node.need("tileheight")?);
        let (spacing, margin, image) = (node.or("spacing", 0.0)?, node.or("margin", 0.0)?, self.image_of(node)?);
        if image.is_some() && !tile_size.cmpge(Vec2::ONE).all() {
            return Err(node.error("tilewidth", "a tileset's tiles must be at least 1 pixel wide and high"));
        }
        // Tiled cuts the image anew on loading, so what fits in it counts for more than `columns` does.
        let fitting =
            image.as_ref().map_or(Vec2::ZERO, |it| (it.size - margin + spacing) / (tile_size + spacing)).as_uvec2();
        let mut fields = Fields::new();
        self.add_fields(&mut fields, &node.or("class", String::new())?, node)?;
        Ok(Tileset {
            serial: self.next_serial(),
            name: node.or("name", String::new())?,
            tile_size,
            spacing,
            margin,
            columns: if fitting.x > 0 { fitting.x } else { node.or("columns", 1)?.max(1) },
            count: image.as_ref().filter(|it| it.size != Vec2::ZERO).map(|_| fitting.x.saturating_mul(fitting.y)),
            offset: node.child("tileoffset")?.map_or(Ok(Vec2::ZERO), |it| it.pair("x", "y", Vec2::ZERO))?,
            alignment: node.word("objectalignment")?.filter(|word| word != "unspecified").map(|word| alignment(&word)),
            fills_cell: node.word("tilerendersize")?.as_deref() == Some("grid"),
            keeps_aspect: node.word("fillmode")?.as_deref() == Some("preserve-aspect-fit"),
            image,
            fields,
            tiles: self.tile_details(node)?,
        })
    }

    fn tile_details(&mut self, tileset: &Node) -> Result<BTreeMap<u32, Details>> {
        // Before Tiled 1.2, JSON keyed tiles by id and kept their properties apart.
        let keyed = |key| {
            let Some(table) = tileset.member(key).filter(|it| it.text().starts_with('{')) else { return Ok(None) };
            let bad = |id| table.at().error(key, format!("expected a tile id, found {}", excerpt(id)));
            let object = table.object()?;
            let entries = object
                .members()
                .map(|it| Ok((<u32 as Scalar>::parse(it.key).ok_or_else(|| bad(it.key))?, it.object()?)));
            entries.collect::<Result<BTreeMap<_, _>>>().map(Some)
        };
        let nodes = match keyed("tiles")? {
            Some(nodes) => nodes,
            None => tileset
                .list("tiles", &["tile"])?
                .into_iter()
                .map(|it| Ok((it.need("id")?, it)))
                .collect::<Result<_>>()?,
        };
        let mut tiles = BTreeMap::new();
        for (id, node) in nodes {
            tiles.insert(id, self.details(&node)?);
        }
        if let Some(grid) = tileset.child("grid")?.filter(|it| it.word("orientation") == Ok(Some("isometric".into()))) {
            let cell = grid.pair("width", "height", Vec2::ONE)?.max(Vec2::ONE);
            for details in tiles.values_mut() {
                let height = details.image.as_ref().map_or(tileset.need("tileheight")?, |(_, region)| region.size().y);
                details.shapes = details.shapes.iter().map(|shape| laid_flat(shape, cell, height)).collect();
            }
        }
        let kinds = keyed("tilepropertytypes")?.unwrap_or_default();
        for (id, values) in keyed("tileproperties")?.unwrap_or_default() {
            tiles.entry(id).or_default().fields = self.types.keyed_properties(&values, kinds.get(&id), self.reading)?;
        }
        Ok(tiles)
    }

    fn details(&mut self, node: &Node) -> Result<Details> {
        let mut details =
            Details { class: class(node)?, fields: self.types.properties(node, self.reading)?, ..Details::default() };
        if let Some(image) = self.image_of(node)? {
            let min = node.pair("x", "y", Vec2::ZERO)?;
            let region = Rect { min, max: min + node.pair("width", "height", image.size)? };
            details.image = Some((image, region));
        }
        let frames = match node.tag() {
            Some(_) => node.child("animation")?.map_or(Ok(Vec::new()), |it| it.list("", &["frame"]))?,
            None => node.list("animation", &[])?,
        };
        details.frames =
            frames.iter().map(|it| Ok((it.need("tileid")?, it.need("duration")?))).collect::<Result<_>>()?;
        if let Some(group) = node.child("objectgroup")? {
            details.shapes = self.collision_shapes(&group)?.into();
        }
        Ok(details)
    }

    /// The image of a tileset, a tile or an image layer.
    pub(super) fn image_of(&mut self, owner: &Node) -> Result<Option<Image>> {
        let element = if owner.tag().is_some() { owner.child("image")? } else { None };
        let (node, [source, width, height, key_color]) = match &element {
            Some(element) => (element, ["source", "width", "height", "trans"]),
            None => (owner, ["image", "imagewidth", "imageheight", "transparentcolor"]),
        };
        let inline = node.word(source)?.is_some_and(|it| it.starts_with("data:"))
            || element.as_ref().is_some_and(|it| it.elements().next().is_some());
        let file = node.path(source)?.filter(|_| !inline);
        if file.is_none() && !inline {
            return Ok(None);
        }
        let mut size = node.pair(width, height, Vec2::ZERO)?;
        if let Some(file) = &file {
            size = self.reading.image_size(file).unwrap_or(size);
            if let Some(key) = color(node, key_color)? {
                self.reading.images.color_keys.insert(file.clone(), (key, node.at()));
            }
        }
        Ok(Some(Image { file, size }))
    }
}

/// A collision shape of an isometric tileset, as it lies on the diamond at the foot of a picture `height` high.
fn laid_flat(shape: &Entity, cell: Vec2, height: f32) -> Entity {
    let (points, closed) = outline::points(shape);
    Entity {
        position: isometric(shape.position, cell) + Vec2::new(cell.x / 2.0, height - cell.y),
        shape: Shape::Path { points: points.into_iter().map(|point| isometric(point, cell)).collect(), closed },
        ..shape.clone()
    }
}

/// `topleft` is (0, 0), and `bottom` is (0.5, 1).
pub(super) fn alignment(word: &str) -> Vec2 {
    let along = |low, high| {
        if word.contains(low) {
            0.0
        } else if word.contains(high) {
            1.0
        } else {
            0.5
        }
    };
    Vec2::new(along("left", "right"), along("top", "bottom"))
}

impl MapReader<'_, '_> {
    /// The index of a tile among those that this map uses.
    pub(super) fn tile(&mut self, reference: &TileRef, at: &At, subject: &str) -> Result<u32> {
        let TileRef { tileset, id, .. } = reference;
        if let Some(index) = self.tile_indices.get(&(tileset.serial, *id)) {
            return Ok(*index);
        }
        let none = Details::default();
        let details = reference.details().unwrap_or(&none);
        let bytes = size_of::<Tile>() + details.class.len() + details.frames.len() * size_of::<(Picture, u32)>();
        self.project.reading.budget.spend(bytes as u64, at, "", "the tileset")?;
        let picture = self.picture(tileset, *id, at, subject)?;
        let frames = details
            .frames
            .iter()
            .map(|(id, time)| Ok((self.picture(tileset, *id, at, subject)?, *time)))
            .collect::<Result<_>>()?;
        let mut fields = self.project.reading.inherit(&tileset.fields, at)?;
        overlay(&mut fields, self.project.types.defaults(&details.class, at, self.project.reading)?);
        overlay(&mut fields, self.project.reading.inherit(&details.fields, at)?);
        let natural = picture.region.size();
        let size = if tileset.fills_cell { reference.fitted(natural, self.projection.cell_size) } else { natural };
        let classes = Vec::from_iter((!details.class.is_empty()).then(|| SharedStr::new(&details.class)));
        let index = self.tiles.len() as u32;
        self.tiles.push(Tile { picture, size, frames, shapes: details.shapes.clone(), classes, fields });
        self.tile_indices.insert((tileset.serial, *id), index);
        Ok(index)
    }

    /// The region is never empty.
    fn picture(&mut self, tileset: &Tileset, id: u32, at: &At, subject: &str) -> Result<Picture> {
        let reading = &mut *self.project.reading;
        let sizes = [tileset.tile_size, self.projection.cell_size];
        let usual = Rect { min: Vec2::ZERO, max: sizes[usize::from(!sizes[0].cmpge(Vec2::ONE).all())] };
        if let Some((image, region)) = tileset.tiles.get(&id).and_then(|details| details.image.as_ref()) {
            let region = if region.size().cmpge(Vec2::ONE).all() { *region } else { usual };
            return Ok(Picture { image: image.name(at, subject, reading)?, region });
        }
        if let Some(image) = &tileset.image {
            // Before the id is looked at, since a damaged header may be what leaves no room for it.
            let image = image.name(at, subject, reading)?;
            let place = Vec2::new((id % tileset.columns) as f32, (id / tileset.columns) as f32);
            let region = usual.translated(place * (tileset.tile_size + tileset.spacing) + tileset.margin);
            if region.size().cmpge(Vec2::ONE).all() && tileset.count.is_none_or(|count| id < count) {
                return Ok(Picture { image, region });
            }
        }
        let message = match tileset.serial {
            0 => "a tile belongs to no tileset; it is drawn as a placeholder".to_owned(),
            _ => format!("a tile is not in the tileset {}; it is drawn as a placeholder", excerpt(&tileset.name)),
        };
        reading.warnings.add(at, subject, message);
        Ok(Picture { image: None, region: usual })
    }
}
