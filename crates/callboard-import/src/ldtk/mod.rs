//! Reads LDtk projects, from version 0.6 on.

mod definitions;
mod entity;
mod layer;

use std::collections::BTreeMap;

use callboard_2d::{Color, Rect};
use glam::{BVec2, Vec2};

use self::definitions::Definitions;
use crate::model::{Content, Fields, Layer, Look, Map, Picture, Tile};
use crate::node::Node;
use crate::reading::Reading;
use crate::report::{Result, excerpt};

const OLDEST: [u32; 2] = [0, 6];
const NEWEST: [u32; 2] = [1, 5];

pub(crate) fn is_project(root: &Node) -> bool {
    root.member("jsonVersion").is_some() || root.member("defs").is_some()
}

pub(crate) fn is_lone_level(root: &Node) -> bool {
    root.member("layerInstances").is_some()
}

pub(crate) fn read(root: &Node, reading: &mut Reading) -> Result<Vec<Map>> {
    check_version(root, reading)?;
    let definitions = Definitions::read(root)?;
    let listed = root.list("worlds", &[])?;
    // Without the multi-world option, the project is its own world.
    let mut worlds = Vec::new();
    for world in [root].into_iter().chain(&listed) {
        let levels = world.list("levels", &[])?;
        if !levels.is_empty() {
            worlds.push((world, levels));
        }
    }
    let mut level_indices = BTreeMap::new();
    for (index, level) in worlds.iter().flat_map(|(_, levels)| levels).enumerate() {
        level_indices.extend(level.word("iid")?.map(|iid| (iid, index)));
    }

    let mut maps = Vec::new();
    for (world, levels) in &worlds {
        let world_name = if worlds.len() > 1 { world.or("identifier", "World".to_owned())? } else { String::new() };
        // Linear layouts store no positions. Their levels go edge to edge, as the editor lines them up.
        let direction = match world.word("worldLayout")?.as_deref() {
            Some("LinearHorizontal") => Some(Vec2::X),
            Some("LinearVertical") => Some(Vec2::Y),
            _ => None,
        };
        let mut next = Vec2::ZERO;
        for level in levels {
            let identifier: String = level.need("identifier")?;
            let name = if world_name.is_empty() { identifier } else { format!("{world_name}/{identifier}") };
            reading.warnings.level = Some(name.clone());
            let mut reader = LevelReader {
                reading,
                project: root,
                definitions: &definitions,
                level_indices: &level_indices,
                tiles: Vec::new(),
                tile_indices: BTreeMap::new(),
            };
            let mut map = match level.path("externalRelPath")?.filter(|_| level.member("layerInstances").is_none()) {
                Some(file) => reader.reading.open(&file, level, "externalRelPath")?.with_root(|it| reader.level(it))?,
                None => reader.level(level)?,
            };
            (map.name, map.world) = (name, world_name.clone());
            if let Some(direction) = direction {
                map.origin = next;
                next += direction * map.bounds.size();
            }
            maps.push(map);
        }
    }
    Ok(maps)
}

fn check_version(root: &Node, reading: &mut Reading) -> Result<()> {
    let text: String = root.need("jsonVersion")?;
    let mut numbers = text.split(['.', '-']).map(str::parse::<u32>);
    let (Some(Ok(major)), Some(Ok(minor))) = (numbers.next(), numbers.next()) else {
        return Err(root.error("jsonVersion", format!("expected a version such as 1.5.3, found {}", excerpt(&text))));
    };
    if [major, minor] < OLDEST {
        let message = format!("LDtk {major}.{minor} is too old; open the project in LDtk 0.6 or later and save it");
        return Err(root.error("jsonVersion", message));
    }
    if [major, minor] > NEWEST {
        let [known_major, known_minor] = NEWEST;
        let message =
            format!("LDtk {major}.{minor} is newer than {known_major}.{known_minor}; what it added is not read");
        reading.warnings.add(&root.at(), "", message);
    }
    Ok(())
}

/// Reads one level.
struct LevelReader<'a> {
    reading: &'a mut Reading,
    /// Paths are relative to the project, also in a level's own file.
    project: &'a Node<'a>,
    definitions: &'a Definitions,
    level_indices: &'a BTreeMap<String, usize>,
    tiles: Vec<Tile>,
    /// By tileset and region.
    tile_indices: BTreeMap<(i64, [i32; 4]), u32>,
}

impl LevelReader<'_> {
    fn level(&mut self, level: &Node) -> Result<Map> {
        let size = Vec2::new(level.need("pxWid")?, level.need("pxHei")?);
        let mut layers = Vec::from_iter(self.backdrop(level)?);
        let instances = level.member("layerInstances").ok_or_else(|| level.missing("layerInstances"))?;
        for instance in instances.objects()?.iter().rev() {
            layers.extend(self.layer(instance, size)?);
        }
        Ok(Map {
            at: level.at(),
            name: String::new(),
            id: level.word("iid")?,
            world: String::new(),
            origin: level.pair("worldX", "worldY", Vec2::ZERO)?,
            depth: level.or("worldDepth", 0)?,
            bounds: Rect { min: Vec2::ZERO, max: size },
            parallax_origin: size / 2.0,
            background: level.word("__bgColor")?.as_deref().and_then(Color::parse),
            class: String::new(),
            fields: self
                .fields(level, Rect { min: Vec2::ZERO, max: Vec2::splat(self.project.or("defaultGridSize", 16.0)?) })?,
            projection: None,
            tiles: std::mem::take(&mut self.tiles),
            layers,
        })
    }

    /// The level's background image, as a layer behind the others.
    fn backdrop(&mut self, level: &Node) -> Result<Option<Layer>> {
        let Some(path) = level.word("bgRelPath")? else { return Ok(None) };
        let (at, subject) = (level.at(), "the background");
        let image = self.reading.image(&self.project.document.path.sibling(&path), &at, subject)?;
        let Some(placing) = level.child("__bgPos")? else {
            self.reading.warnings.add(&at, subject, "LDtk saved no position for the image, so it is not drawn");
            return Ok(None);
        };
        let member = |key| placing.member(key).ok_or_else(|| placing.missing(key));
        let [x, y, width, height] = member("cropRect")?.numbers()?;
        let min = Vec2::from(member("topLeftPx")?.numbers()?);
        let max = min + Vec2::new(width, height) * Vec2::from(member("scale")?.numbers()?);
        let content = Content::Image {
            picture: Picture { image: Some(image), region: Rect::new(x, y, width, height) },
            area: Rect { min, max },
            repeat: BVec2::splat(level.word("bgPos")?.as_deref() == Some("Repeat")),
        };
        let name = "Background image".to_owned();
        Ok(Some(Layer { at, name, class: String::new(), fields: Fields::new(), look: Look::PLAIN, content }))
    }
}
