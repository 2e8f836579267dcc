//! Places an actor for each entity and image layer.

use callboard_2d::{
    Anchor, Collider, ColliderKind, Flip, PlacedTile, Rect, Sprite, Text, TileLayer, TileMap, Tiles, Transform,
};
use callboard_core::{Prefab, Value};
use glam::{Affine2, BVec2, Vec2};

use super::Converter;
use super::collision::checked_pieces;
use super::prefabs::Known;
use super::scenery::{image_name, looks_of};
use crate::Footprint;
use crate::model::{Entity, Layer, Picture, Shape};
use crate::outline::Piece;
use crate::report::{Result, excerpt};

impl Converter<'_> {
    pub(super) fn placement(&mut self, entity: &Entity, layer: &Layer, depth: i32) -> Result<Prefab> {
        let (prefab, subject) = (self.prefabs.for_entity(entity), entity.subject());
        let mut actor = self.base(prefab, &entity.at, &subject).with(footprint(entity, layer));
        if !entity.id.is_empty() {
            actor = actor.id(&entity.id);
        }
        if !entity.name.is_empty() {
            actor = actor.named(&entity.name);
        }
        actor = entity.tags.iter().chain([&entity.class]).filter(|tag| !tag.is_empty()).fold(actor, Prefab::tagged);

        // A patch, so that a prefab keeps its scale, and its rotation unless the designer turned it.
        let position = self.map.origin + layer.look.offset + entity.position;
        actor = actor.field("Transform", "position", vector(position));
        if entity.rotation != 0.0 {
            actor = actor.field("Transform", "rotation", Value::F32(entity.rotation));
        }
        let is_sprite = prefab.is_none() && matches!(entity.shape, Shape::Tile { .. });
        if layer.look.parallax != Vec2::ONE && !is_sprite {
            self.reading.warnings.add(
                &entity.at,
                &subject,
                "parallax moves only tiles and images; this stays in its place",
            );
        }
        actor = match prefab {
            Some(prefab) => self.fit_prefab(actor, prefab, entity, &subject)?,
            None => self.stand_in(actor, entity, layer, depth, &subject)?,
        };
        self.apply_fields(actor, prefab, &entity.fields, &subject)
    }

    /// Gives a prefab what the designer drew: a mirrored sprite, or the shape of its collider.
    fn fit_prefab(&mut self, mut actor: Prefab, prefab: &Known, entity: &Entity, subject: &str) -> Result<Prefab> {
        if let (Shape::Tile { flip, .. }, Some(sprite)) = (&entity.shape, prefab.controller("Sprite"))
            && *flip != Flip::NONE
        {
            let own: Flip = sprite.field("flip").and_then(|flip| flip.to().ok()).unwrap_or_default();
            let both =
                [("x", own.x != flip.x), ("y", own.y != flip.y)].map(|(axis, on)| (axis.into(), Value::Bool(on)));
            actor = actor.field("Sprite", "flip", Value::Struct(both.into()));
        }
        let collider = prefab.controller("Collider").and_then(|value| value.to::<Collider>().ok());
        let Some(collider) = collider.filter(|it| entity.resizable || it.shape == callboard_2d::Shape::POINT) else {
            return Ok(actor);
        };
        if matches!(entity.shape, Shape::Point) {
            return Ok(actor);
        }
        let pieces = checked_pieces(entity, Affine2::IDENTITY, subject, self.reading)?;
        Ok(with_colliders(actor, collider, pieces.into_iter().map(|piece| (collider.kind, piece))))
    }

    /// An entity with no prefab is drawn and collides as far as the editor says.
    fn stand_in(
        &mut self,
        mut actor: Prefab,
        entity: &Entity,
        layer: &Layer,
        depth: i32,
        subject: &str,
    ) -> Result<Prefab> {
        let (names, look) = (&self.rules.names, layer.look);
        let own = names.of(&entity.fields, [&*entity.class, &*entity.name]);
        let said = own.or_else(|| names.of(&layer.fields, [&*layer.class, &*layer.name]));
        let (tint, visible) = (look.tint.tinted(entity.tint), look.visible && entity.visible);
        let mut pieces = Vec::new();
        match &entity.shape {
            Shape::Tile { tile, area, flip } => {
                let tile = &self.map.tiles[*tile as usize];
                if let Some(kind) = said.unwrap_or(Some(ColliderKind::Solid)) {
                    pieces = names.tile_pieces(tile, (*area, *flip), kind, self.reading)?;
                }
                let shift = callboard_2d::math::rotate(self.parallax_shift(layer), -entity.rotation);
                let area = area.translated(shift);
                if tile.frames.is_empty() {
                    let mut sprite = sprite(&tile.picture, area, depth);
                    (sprite.flip, sprite.color, sprite.visible, sprite.parallax) =
                        (*flip, tint, visible, look.parallax);
                    actor = actor.with(sprite);
                } else {
                    // A sprite's frames are a run of one sheet, while a tile's may be any.
                    let (mut tiles, mut alone) = (Tiles::new(), TileLayer::new(&layer.name, Vec2::ONE));
                    self.reading.budget.spend(
                        size_of_val(&tile.frames[..]) as u64,
                        &entity.at,
                        "",
                        "this animation",
                    )?;
                    let size = if flip.diagonal { Vec2::new(area.size().y, area.size().x) } else { area.size() };
                    alone.put_at(area.min, PlacedTile::from(tiles.define(looks_of(tile).size(size))).flip(*flip));
                    (alone.color, alone.visible, alone.parallax, alone.layer) = (tint, visible, look.parallax, depth);
                    tiles.add_layer(alone).map_err(|error| entity.at.error("", error.to_string()))?;
                    let name = format!("{} #{}", self.name(), self.out.tiles.len());
                    actor = actor.with(TileMap::new(name.clone()));
                    // The number in the name changes when an earlier object comes or goes.
                    let id = format!("{} {}", self.map.id.as_deref().unwrap_or(self.name()), entity.id);
                    self.out.ids.push((callboard_core::tools::NameKind::Tiles, name.clone(), id));
                    self.out.tiles.push((name, tiles));
                }
            }
            Shape::Text { text, height, color, align } => {
                let mut label = Text::new(text.clone(), *height).layer(depth);
                label.color = color.tinted(tint).faded(f32::from(visible));
                (label.align, label.offset) = (anchor(*align), entity.area().min + *align * entity.size);
                actor = actor.with(label);
            }
            _ => {}
        }
        if let (Some(Some(kind)), []) = (said, &pieces[..]) {
            pieces.extend(
                checked_pieces(entity, Affine2::IDENTITY, subject, self.reading)?.into_iter().map(|it| (kind, it)),
            );
        }
        let is_scenery = matches!(entity.shape, Shape::Tile { .. } | Shape::Text { .. }) || said.is_some();
        if !(is_scenery && entity.class.is_empty() || names.of_name(&entity.class).is_some()) {
            self.warn_of_no_prefab(entity, subject);
        }
        Ok(with_colliders(actor, Collider::default().layer(self.rules.layer), pieces))
    }

    fn warn_of_no_prefab(&mut self, entity: &Entity, subject: &str) {
        let name = if entity.class.is_empty() { &entity.name } else { &entity.class };
        let message = match self.prefabs.nearest(name) {
            _ if name.is_empty() => "it has no class, so no prefab; it is placed as a plain actor".to_owned(),
            Some(near) => format!(
                "there is no prefab {}, so it is placed as a plain actor; did you mean `{near}`?",
                excerpt(name)
            ),
            None => format!("there is no prefab {}, so it is placed as a plain actor", excerpt(name)),
        };
        self.reading.warnings.add(&entity.at, subject, message);
    }

    pub(super) fn image(&self, layer: &Layer, picture: &Picture, area: Rect, repeat: BVec2, depth: i32) -> Prefab {
        let (mut sprite, look) = (sprite(picture, area, depth), layer.look);
        if area.size() == Vec2::ZERO {
            (sprite.region, sprite.size) = (None, None);
        }
        (sprite.color, sprite.visible, sprite.parallax) = (look.tint, look.visible, look.parallax);
        (sprite.repeat_x, sprite.repeat_y) = (repeat.x, repeat.y);
        let position = self.map.origin + look.offset + self.parallax_shift(layer);
        self.base(None, &layer.at, &layer.subject()).named(&layer.name).with((Transform::at(position), sprite))
    }

    /// The draw list has a layer at its true place when the camera is at the origin; editors, at a point of the level.
    pub(super) fn parallax_shift(&self, layer: &Layer) -> Vec2 {
        (layer.look.parallax - Vec2::ONE) * (self.map.origin + self.map.parallax_origin)
    }
}

fn footprint(entity: &Entity, layer: &Layer) -> Footprint {
    let mut footprint = Footprint {
        layer: layer.name.clone().into(),
        area: entity.area(),
        hidden: !(entity.visible && layer.look.visible),
        ..Footprint::default()
    };
    match &entity.shape {
        Shape::Path { points, .. } if !points.is_empty() => {
            let boxes = points.iter().map(|&point| Rect { min: point, max: point });
            footprint.area = boxes.reduce(|all, one| all.union(&one)).unwrap_or_default();
            footprint.points.clone_from(points);
        }
        Shape::Tile { flip, .. } => footprint.flip = *flip,
        _ => {}
    }
    footprint
}

fn sprite(picture: &Picture, area: Rect, depth: i32) -> Sprite {
    let mut sprite = Sprite::new(image_name(picture)).region(picture.region).pivot(Vec2::ZERO).layer(depth);
    (sprite.offset, sprite.size) = (area.min, Some(area.size()));
    sprite
}

/// The first piece goes on the actor, and the rest on parts. Each is otherwise like `model`.
fn with_colliders(
    mut actor: Prefab,
    model: Collider,
    pieces: impl IntoIterator<Item = (ColliderKind, Piece)>,
) -> Prefab {
    for (index, (kind, piece)) in pieces.into_iter().enumerate() {
        let mut collider = model;
        (collider.kind, collider.shape, collider.offset) = (kind, piece.shape, piece.center);
        if index == 0 {
            // A collider turns only with its node, so a turned piece leaves a point inside itself on the actor.
            let shape = if piece.rotation == 0.0 { piece.shape } else { callboard_2d::Shape::POINT };
            let mut first = collider;
            first.shape = shape;
            actor = actor.with(first);
        }
        if index > 0 || piece.rotation != 0.0 {
            let pose = Transform::at(piece.center).rotation(piece.rotation);
            actor = actor.part(Prefab::new().with((pose, collider.offset(Vec2::ZERO))));
        }
    }
    actor
}

fn vector(vector: Vec2) -> Value {
    Value::Tuple(vector.to_array().map(Value::F32).into())
}

fn anchor(fraction: Vec2) -> Anchor {
    use Anchor::{Bottom, BottomLeft, BottomRight, Center, Left, Right, Top, TopLeft, TopRight};
    let all = [TopLeft, Top, TopRight, Left, Center, Right, BottomLeft, Bottom, BottomRight];
    all.into_iter().find(|anchor| anchor.fraction() == fraction).unwrap_or(TopLeft)
}
