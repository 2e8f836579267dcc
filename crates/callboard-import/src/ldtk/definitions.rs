//! The few parts of a project's definitions that its levels do not repeat.

use std::collections::BTreeMap;

use callboard_2d::{Color, SharedStr};
use glam::Vec2;

use crate::node::{Json, Node};
use crate::relative::Relative;
use crate::report::{At, Result};

/// Each kind by its `uid`.
#[derive(Default)]
pub(super) struct Definitions {
    pub layers: BTreeMap<i64, LayerDefinition>,
    pub entities: BTreeMap<i64, EntityDefinition>,
    pub tilesets: BTreeMap<i64, Tileset>,
}

#[derive(Default)]
pub(super) struct LayerDefinition {
    pub legend: BTreeMap<u32, (String, Color)>,
    /// 0 moves with the level, and 1 with the camera.
    pub parallax: Vec2,
    pub parallax_scaling: bool,
    pub tile_pivot: Vec2,
    pub tileset: Option<i64>,
}

#[derive(Default)]
pub(super) struct EntityDefinition {
    pub size: Vec2,
    pub pivot: Vec2,
    pub resizable: bool,
    pub round: bool,
    pub tile_mode: String,
    pub tags: Vec<String>,
}

pub(super) struct Tileset {
    pub at: At,
    pub name: String,
    pub image: Option<Relative>,
    pub grid: i32,
    pub spacing: i32,
    pub padding: i32,
    pub columns: i64,
    /// Enum tags and custom data, by tile id.
    pub tags: BTreeMap<i64, Vec<SharedStr>>,
    pub data: BTreeMap<i64, String>,
}

impl Definitions {
    pub fn read(root: &Node) -> Result<Self> {
        fn by_uid<T>(defs: &Node, key: &str, read: fn(&Node) -> Result<T>) -> Result<BTreeMap<i64, T>> {
            defs.list(key, &[])?.iter().map(|node| Ok((node.need("uid")?, read(node)?))).collect()
        }
        let defs = root.child("defs")?.ok_or_else(|| root.missing("defs"))?;
        Ok(Self {
            layers: by_uid(&defs, "layers", layer)?,
            entities: by_uid(&defs, "entities", entity)?,
            tilesets: by_uid(&defs, "tilesets", tileset)?,
        })
    }
}

fn layer(node: &Node) -> Result<LayerDefinition> {
    let mut legend = BTreeMap::new();
    for (index, value) in node.list("intGridValues", &[])?.iter().enumerate() {
        let color = value.word("color")?.as_deref().and_then(Color::parse).unwrap_or(Color::WHITE);
        // Before 0.8 a value was its place in this list.
        legend.insert(value.or("value", index as u32 + 1)?, (value.or("identifier", String::new())?, color));
    }
    Ok(LayerDefinition {
        legend,
        parallax: node.pair("parallaxFactorX", "parallaxFactorY", Vec2::ZERO)?,
        parallax_scaling: node.or("parallaxScaling", false)?,
        tile_pivot: node.pair("tilePivotX", "tilePivotY", Vec2::ZERO)?,
        tileset: node.get("tilesetDefUid")?.or(node.get("autoTilesetDefUid")?),
    })
}

fn entity(node: &Node) -> Result<EntityDefinition> {
    Ok(EntityDefinition {
        size: node.pair("width", "height", Vec2::ZERO)?,
        pivot: node.pair("pivotX", "pivotY", Vec2::ZERO)?,
        resizable: node.or("resizableX", false)? || node.or("resizableY", false)?,
        round: node.word("renderMode")?.as_deref() == Some("Ellipse"),
        tile_mode: node.or("tileRenderMode", String::new())?,
        tags: items(node, "tags")?.iter().map(Json::scalar).collect::<Result<_>>()?,
    })
}

fn tileset(node: &Node) -> Result<Tileset> {
    let (grid, spacing, padding) = (node.need("tileGridSize")?, node.or("spacing", 0)?, node.or("padding", 0)?);
    if grid <= 0 || spacing < 0 {
        return Err(node.error("tileGridSize", "a tileset's grid size must be above 0, and its spacing 0 or more"));
    }
    let step = i64::from(grid) + i64::from(spacing);
    let usable = i64::from(node.or("pxWid", 0)?) - 2 * i64::from(padding);
    let mut tags = BTreeMap::<_, Vec<_>>::new();
    for tag in node.list("enumTags", &[])? {
        let name = SharedStr::new(&tag.need::<String>("enumValueId")?);
        for id in items(&tag, "tileIds")? {
            tags.entry(id.scalar()?).or_default().push(name.clone());
        }
    }
    let data = node.list("customData", &[])?;
    Ok(Tileset {
        at: node.at(),
        name: node.or("identifier", String::new())?,
        image: node.path("relPath")?,
        grid,
        spacing,
        padding,
        columns: (usable + step - 1) / step,
        tags,
        data: data.iter().map(|it| Ok((it.need("tileId")?, it.or("data", String::new())?))).collect::<Result<_>>()?,
    })
}

fn items<'a, 'k>(node: &'k Node<'a>, key: &str) -> Result<Vec<Json<'a, 'k>>> {
    node.member(key).map_or(Ok(Vec::new()), |list| list.items())
}

impl Tileset {
    /// The id of the tile whose top left is at this pixel.
    pub fn id_at(&self, x: i32, y: i32) -> i64 {
        let index =
            |pixel| (i64::from(pixel) - i64::from(self.padding)) / (i64::from(self.grid) + i64::from(self.spacing));
        index(y).saturating_mul(self.columns).saturating_add(index(x))
    }
}
