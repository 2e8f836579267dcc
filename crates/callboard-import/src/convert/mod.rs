//! Turns what was read into levels, tile maps and areas.

mod collision;
mod fields;
mod flags;
mod placement;
mod prefabs;
mod scenery;

use std::collections::{BTreeMap, BTreeSet};

use callboard_2d::{Figure, Shape, TileMap, Tiles, Transform};
use callboard_core::tools::NameKind;
use callboard_core::{App, Level, Prefab, tools::Schema};

pub(crate) use self::collision::Names;
use self::prefabs::{Known, Prefabs};
pub(crate) use self::scenery::WHITE;
use crate::model::{Content, Data, Field, Layer, Map};
use crate::reading::Reading;
use crate::report::{At, Result, excerpt};
use crate::room::Room;
use crate::{Area, ImportPlugin};

/// The id of the actor that stands for a level itself.
const LEVEL_ID: &str = "level";

/// Layers behind the entities count down from -1, and those in front count up from here.
const FIRST_FOREGROUND: i32 = 50;

/// Where a level's background colour is drawn: behind anything of the game's.
const BACKGROUND: i32 = -1_000_000;

/// How much is in some levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// LDtk levels or Tiled maps.
    pub levels: usize,
    /// Placed entities or objects.
    pub actors: usize,
    /// References from an entity or a level to an entity, with the broken ones.
    pub links: usize,
    /// References to an entity that does not exist.
    pub broken_links: usize,
    /// IntGrid cells that are not empty.
    pub cells: usize,
    /// Tiles in layers, with those that are hidden or beyond the level's edge.
    pub tiles: usize,
}

impl Counts {
    pub(crate) fn add(&mut self, other: Self) {
        self.levels += other.levels;
        self.actors += other.actors;
        self.links += other.links;
        self.broken_links += other.broken_links;
        self.cells += other.cells;
        self.tiles += other.tiles;
    }
}

#[derive(Default)]
pub(crate) struct Converted {
    /// Each level has the area with the same index.
    pub levels: Vec<Level>,
    pub areas: Vec<Area>,
    pub tiles: Vec<(String, Tiles)>,
    /// The names of levels and tiles, each with the id by which a save finds it again after a rename.
    pub ids: Vec<(NameKind, String, String)>,
    pub counts: Counts,
}

/// What a link can reach in one map.
struct Targets {
    /// Its name in the app. Messages use the name that the designer knows.
    level: String,
    ids: BTreeSet<String>,
}

pub(crate) fn convert(
    mut maps: Vec<Map>,
    first_name: Option<&str>,
    app: &App,
    rules: &ImportPlugin,
    reading: &mut Reading,
) -> Result<Converted> {
    let mut names = BTreeSet::new();
    if let Some(twin) = maps.iter().find(|map| !names.insert(&map.name)) {
        return Err(twin.at.error("", format!("there is another level called {}; rename one", excerpt(&twin.name))));
    }
    let first_name = first_name.filter(|name| maps.iter().all(|map| map.name != *name));
    let mut targets: Vec<_> = maps.iter_mut().map(|map| targets(map, reading)).collect();
    if let (Some(first), Some(name)) = (targets.first_mut(), first_name) {
        first.level = name.to_owned();
    }
    let (prefabs, mut schemas, mut out) = (Prefabs::of(app), BTreeMap::new(), Converted::default());
    for (index, map) in maps.into_iter().enumerate() {
        reading.warnings.level = Some(map.name.clone());
        let (map, targets, prefabs, schemas, out) = (&map, &targets, &prefabs, &mut schemas, &mut out);
        Converter { map, index, targets, app, prefabs, schemas, rules, reading, out }.level()?;
    }
    out.counts.levels = out.levels.len();
    let whole: usize = out.levels.iter().flat_map(Level::placements).map(Prefab::link_count).sum();
    out.counts.links = whole + out.counts.broken_links;
    Ok(out)
}

/// Lists a map's ids. Merged edits can leave one twice; the first keeps it.
fn targets(map: &mut Map, reading: &mut Reading) -> Targets {
    reading.warnings.level = Some(map.name.clone());
    let mut ids = BTreeSet::new();
    for layer in &mut map.layers {
        let Content::Entities(entities) = &mut layer.content else { continue };
        for entity in entities.iter_mut().filter(|entity| !entity.id.is_empty()) {
            if entity.id == LEVEL_ID || !ids.insert(entity.id.clone()) {
                reading.warnings.add(
                    &entity.at,
                    &entity.subject(),
                    "another entity has the same id, and links lead there",
                );
                entity.id.clear();
            }
        }
    }
    Targets { level: map.name.clone(), ids }
}

/// Converts one map.
struct Converter<'a> {
    map: &'a Map,
    index: usize,
    targets: &'a [Targets],
    app: &'a App,
    prefabs: &'a Prefabs,
    /// The shapes of the controllers that flags have been set in, which are slow to work out.
    schemas: &'a mut BTreeMap<&'static str, Schema>,
    rules: &'a ImportPlugin,
    reading: &'a mut Reading,
    out: &'a mut Converted,
}

impl Converter<'_> {
    fn name(&self) -> &str {
        &self.targets[self.index].level
    }

    fn level(&mut self) -> Result<()> {
        let map = self.map;
        if let Some(orientation) = &map.projection {
            let message = format!(
                "on a map whose orientation is {}, only shapes collide: a tile without collision shapes cannot be solid",
                excerpt(orientation)
            );
            self.reading.warnings.add(&map.at, "", message);
        }
        let depths = self.depths()?;
        let (tiles, area) = self.scenery(&depths)?;
        self.out.tiles.push((self.name().to_owned(), tiles));
        if let Some(id) = &self.map.id {
            self.out.ids.extend(
                [NameKind::Level, NameKind::Tiles]
                    .map(|kind| (kind, self.targets[self.index].level.clone(), id.clone())),
            );
        }
        self.out.areas.push(area);

        let mut level = Level::new().place(self.level_actor()?);
        for (layer, depth) in map.layers.iter().zip(depths) {
            match &layer.content {
                Content::Entities(entities) => {
                    let before = level.placements().len();
                    for entity in entities {
                        level = level.place(self.placement(entity, layer, depth)?);
                    }
                    self.out.counts.actors += level.placements().len() - before;
                }
                Content::Image { picture, area, repeat } => {
                    level = level.place(self.image(layer, picture, *area, *repeat, depth))
                }
                Content::Grid(_) => {}
            }
        }
        self.out.levels.push(level);
        Ok(())
    }

    /// The actor that carries the level's tiles, its background, and the fields of the level and of its layers.
    fn level_actor(&mut self) -> Result<Prefab> {
        let map = self.map;
        let mut actor =
            self.base(self.prefabs.find(&map.class), &map.at, "").id(LEVEL_ID).named(self.name()).tagged(LEVEL_ID);
        if !map.class.is_empty() {
            actor = actor.tagged(&map.class);
        }
        actor = actor.with((Transform::at(map.origin), TileMap::new(self.name().to_owned()).layer(self.rules.layer)));
        actor = actor.with(callboard_2d::CameraRoom::new(map.bounds));
        actor = actor.with(Room { origin: map.origin, bounds: map.bounds.translated(map.origin) });
        if let Some(color) = map.background {
            let mut figure = Figure::new(Shape::Box(map.bounds.size()), color).layer(BACKGROUND);
            figure.offset = map.bounds.center();
            actor = actor.with(figure);
        }
        actor = self.apply_fields(actor, self.prefabs.find(&map.class), &map.fields, "")?;
        for layer in &map.layers {
            let subject = layer.subject();
            for (name, field) in &layer.fields {
                actor = self.variables(actor, None, &format!("{}.{name}", layer.name), field, &subject)?;
            }
        }
        Ok(actor)
    }

    /// An empty placement whose errors name this place.
    fn base(&self, prefab: Option<&Known>, at: &At, subject: &str) -> Prefab {
        let label = format!("level {}{}{subject}", excerpt(&self.map.name), if subject.is_empty() { "" } else { ", " });
        let placement = prefab.map_or_else(Prefab::new, |known| Prefab::extending(&known.name));
        placement.origin(&*at.file, at.line.map(|line| line as usize), label)
    }

    /// Each layer's place in the draw list. The frontmost that places a prefab is 0, where prefabs usually draw.
    fn depths(&self) -> Result<Vec<i32>> {
        let places_prefab = |layer: &Layer| match &layer.content {
            Content::Entities(entities) => entities.iter().any(|entity| self.prefabs.for_entity(entity).is_some()),
            _ => false,
        };
        let layers = &self.map.layers;
        let zero = layers.iter().rposition(places_prefab).unwrap_or(layers.len()) as i32;
        let depth = |(index, layer): (i32, &Layer)| match layer.fields.get("draw_layer") {
            Some(Field { data: Data::Int(depth), .. }) if i32::try_from(*depth).is_ok() => Ok(*depth as i32),
            Some(field) => {
                Err(self.reading.warnings.blame(field.at.error("draw_layer", "expected an int"), &layer.subject()))
            }
            None if index > zero => Ok(FIRST_FOREGROUND + index - zero - 1),
            None => Ok(index - zero),
        };
        (0..).zip(layers).map(depth).collect()
    }
}

impl Layer {
    fn subject(&self) -> String {
        format!("layer {}", excerpt(&self.name))
    }
}
