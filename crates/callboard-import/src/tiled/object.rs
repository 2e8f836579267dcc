//! Objects and their templates.

use std::rc::Rc;

use callboard_2d::{Color, math};
use glam::Vec2;

use super::properties::{class, color};
use super::tileset::{TileRef, Tilesets, alignment};
use super::{MapReader, Project};
use crate::model::{Content, Entity, Fields, Shape, overlay, weight};
use crate::node::{Node, Scalar};
use crate::outline;
use crate::report::{Result, excerpt};

/// An object as Tiled stores it, with its template applied.
#[derive(Clone)]
pub(super) struct Object {
    /// Its position is Tiled's: the point that it turns about, before projection.
    entity: Entity,
    tile: Option<TileRef>,
}

impl Project<'_> {
    fn object(&mut self, node: &Node, tilesets: &Tilesets) -> Result<Object> {
        let at = node.at();
        self.reading.budget.spend(size_of::<Entity>() as u64, &at, "", "this object")?;
        let Object { entity: base, tile } = match self.template(node)? {
            Some(template) => Object::clone(&template),
            None => Object { entity: Entity::blank(at.clone()), tile: None },
        };
        // Tiled treats a size of zero as not given.
        let size = node.pair("width", "height", Vec2::ZERO)?;
        let mut entity = Entity {
            at,
            id: node.get::<u32>("id")?.filter(|id| *id != 0).map(|id| id.to_string()).unwrap_or_default(),
            name: node.word("name")?.unwrap_or(base.name),
            class: Some(class(node)?).filter(|class| !class.is_empty()).unwrap_or(base.class),
            position: node.pair("x", "y", Vec2::ZERO)?,
            rotation: node.get::<f32>("rotation")?.map_or(base.rotation, f32::to_radians),
            size: if size == Vec2::ZERO { base.size } else { size },
            shape: shape(node)?.unwrap_or(base.shape),
            tint: node.get("opacity")?.map_or(base.tint, |opacity| Color::WHITE.faded(opacity)),
            visible: node.or("visible", base.visible)?,
            ..base
        };
        let own = self
            .types
            .properties(node, self.reading)
            .map_err(|error| self.reading.warnings.blame(error, &entity.subject()))?;
        overlay(&mut entity.fields, own);
        for style in ["wrap", "bold", "italic", "underline", "strikeout"] {
            if node.child("text")?.map_or(Ok(false), |text| text.or(style, false))? {
                let message = format!("the text setting `{style}` is not supported");
                self.reading.warnings.add(&entity.at, &entity.subject(), message);
            }
        }
        let gid = node.get::<i64>("gid")?.and_then(|gid| tilesets.resolve(gid as u32));
        Ok(Object { entity, tile: gid.or(tile) })
    }

    fn template(&mut self, instance: &Node) -> Result<Option<Rc<Object>>> {
        let Some(file) = instance.path("template")? else { return Ok(None) };
        if !self.templates.contains_key(&file) {
            let object = self.follow(&file, instance, "template", |project, root| {
                let object =
                    root.child("object")?.ok_or_else(|| root.at().error("", "this is not a Tiled template"))?;
                let tilesets = project.tilesets_of(root)?;
                project.object(&object, &tilesets)
            })?;
            self.templates.insert(file.clone(), Rc::new(object));
        }
        let template = self.templates[&file].clone();
        let Entity { name, class, shape, fields, .. } = &template.entity;
        let shape = match shape {
            Shape::Path { points, .. } => size_of_val(&points[..]),
            Shape::Text { text, .. } => text.len(),
            _ => 0,
        };
        let bytes = name.len() + class.len() + shape + weight(fields);
        self.reading.budget.spend(bytes as u64, &instance.at(), "template", "copying the template")?;
        Ok(Some(template))
    }

    /// The objects drawn on a tile in the collision editor.
    pub(super) fn collision_shapes(&mut self, group: &Node) -> Result<Vec<Entity>> {
        let nodes = group.list("objects", &["object"])?;
        nodes.iter().map(|node| Ok(self.object(node, &Tilesets::default())?.entity)).collect()
    }
}

/// The shape, if the node gives one. Otherwise it is the template's, or a rectangle.
fn shape(node: &Node) -> Result<Option<Shape>> {
    for (key, shape) in [("ellipse", Shape::Ellipse), ("capsule", Shape::Capsule), ("point", Shape::Point)] {
        if node.tag().map_or_else(|| node.or(key, false), |_| Ok(node.child(key)?.is_some()))? {
            return Ok(Some(shape));
        }
    }
    for (key, closed) in [("polygon", true), ("polyline", false)] {
        if let Some(list) = node.member(key) {
            let points =
                list.objects()?.iter().map(|it| Ok(Vec2::new(it.need("x")?, it.need("y")?))).collect::<Result<_>>()?;
            return Ok(Some(Shape::Path { points, closed }));
        }
        if let Some(element) = node.child(key)? {
            let point = |pair: &str| {
                let point =
                    pair.split_once(',').and_then(|(x, y)| Some(Vec2::new(Scalar::parse(x)?, Scalar::parse(y)?)));
                point.ok_or_else(|| {
                    element.error("points", format!("expected a point such as 4,8, found {}", excerpt(pair)))
                })
            };
            let points = element.need::<String>("points")?.split_whitespace().map(point).collect::<Result<_>>()?;
            return Ok(Some(Shape::Path { points, closed }));
        }
    }
    let Some(text) = node.child("text")? else { return Ok(None) };
    let horizontal = text.word("halign")?.filter(|word| word != "justify").unwrap_or("left".to_owned());
    Ok(Some(Shape::Text {
        text: text.get("text")?.unwrap_or_else(|| text.content()),
        height: text.or("pixelsize", 16.0)?,
        color: color(&text, "color")?.unwrap_or(Color::BLACK),
        align: alignment(&(text.or("valign", "top".to_owned())? + &horizontal)),
    }))
}

impl MapReader<'_, '_> {
    pub(super) fn object_layer(&mut self, layer: &Node) -> Result<Content> {
        let mut objects = Vec::new();
        for node in layer.list("objects", &["object"])? {
            objects.push(self.project.object(&node, &self.tilesets)?);
        }
        if layer.word("draworder")?.as_deref() != Some("index") {
            objects.sort_by(|a, b| a.entity.position.y.total_cmp(&b.entity.position.y));
        }
        objects.into_iter().map(|object| self.place(object)).collect::<Result<_>>().map(Content::Entities)
    }

    /// Tiled positions an object by a corner and turns it about that corner. An actor stands at the centre of its
    /// box, unless its tileset chooses an alignment.
    fn place(&mut self, Object { mut entity, tile }: Object) -> Result<Entity> {
        if entity.class.is_empty() {
            entity.class = tile.as_ref().and_then(TileRef::details).map(|it| it.class.clone()).unwrap_or_default();
        }
        let mut inherited = self.project.types.defaults(&entity.class, &entity.at, self.project.reading)?;
        let mut to_pivot = Vec2::ZERO;
        entity.pivot = Vec2::splat(0.5);
        if let Some(reference) = &tile {
            let tile = self.tile(reference, &entity.at, &entity.subject())?;
            let natural = self.tiles[tile as usize].picture.region.size();
            let usual = Vec2::new(if self.projection.is_isometric() { 0.5 } else { 0.0 }, 1.0);
            entity.size = Vec2::select(entity.size.cmpeq(Vec2::ZERO), natural, entity.size);
            entity.pivot = reference.tileset.alignment.unwrap_or(entity.pivot);
            to_pivot = (entity.pivot - reference.tileset.alignment.unwrap_or(usual)) * entity.size;
            entity.shape = Shape::Tile { tile, area: reference.area_in(natural, entity.area()), flip: reference.flip };
            let of_tile = reference.details().map(|it| self.project.reading.inherit(&it.fields, &entity.at));
            overlay(&mut inherited, of_tile.unwrap_or(Ok(Fields::new()))?);
        } else if let Shape::Path { points, .. } = &mut entity.shape {
            points.iter_mut().for_each(|point| *point = self.projection.vector(*point));
            entity.size = Vec2::ZERO;
        } else if matches!(entity.shape, Shape::Point)
            || entity.size == Vec2::ZERO && matches!(entity.shape, Shape::Box)
        {
            (entity.shape, entity.size) = (Shape::Point, Vec2::ZERO);
        } else if matches!(entity.shape, Shape::Text { .. }) {
            to_pivot = entity.size / 2.0;
        } else {
            to_pivot = self.projection.vector(entity.size / 2.0);
            if self.projection.vector(Vec2::ONE) != Vec2::ONE {
                // On an isometric or oblique map, a box is drawn as a parallelogram, and an ellipse is sheared with it.
                let points = outline::points(&entity).0.into_iter().map(|it| self.projection.vector(it)).collect();
                entity.shape = Shape::Path { points, closed: true };
            }
        }
        entity.position = self.projection.point(entity.position) + math::rotate(to_pivot, entity.rotation);
        overlay(&mut inherited, std::mem::take(&mut entity.fields));
        entity.fields = inherited;
        Ok(entity)
    }
}
