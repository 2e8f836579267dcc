//! Where the imported levels lie, and which of them touch.

use std::collections::BTreeMap;

use callboard_2d::Rect;
use callboard_core::Var;
use glam::Vec2;
use serde::Serialize;

/// The places of all imported levels. It is a service: `cx.service::<Atlas>()`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Atlas {
    areas: Vec<Area>,
}

/// One imported level's place in its world.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Area {
    pub(crate) name: String,
    /// The number of the import, and the world in it.
    pub(crate) world: (usize, String),
    /// Where the actor that carries its tiles is.
    pub(crate) origin: Vec2,
    pub(crate) bounds: Rect,
    pub(crate) depth: i32,
    pub(crate) tile_properties: Vec<BTreeMap<String, Var>>,
    pub(crate) value_names: BTreeMap<String, BTreeMap<u32, String>>,
}

impl Atlas {
    /// Every level, in the order of the files.
    pub fn areas(&self) -> &[Area] {
        &self.areas
    }

    /// The level of this name.
    pub fn area(&self, level: &str) -> Option<&Area> {
        self.areas.iter().find(|area| area.name == level)
    }

    /// The other levels of the same world that touch or overlap `area`, at its depth or the next above or below.
    pub fn neighbors<'a>(&'a self, area: &'a Area) -> impl Iterator<Item = &'a Area> {
        self.areas.iter().filter(move |other| {
            let (here, there) = (area.bounds, other.bounds);
            let near = match area.depth.abs_diff(other.depth) {
                0 => here.min.cmple(there.max).all() && there.min.cmple(here.max).all(),
                1 => here.min.cmplt(there.max).all() && there.min.cmplt(here.max).all(),
                _ => false,
            };
            near && other.world == area.world && other.name != area.name
        })
    }

    /// The level at a point, in the world and at the depth of `from`, which wins where levels overlap.
    pub fn area_at<'a>(&'a self, from: &'a Area, point: Vec2) -> Option<&'a Area> {
        let alike = self.areas.iter().filter(|area| area.depth == from.depth && area.world == from.world);
        [from].into_iter().chain(alike).find(|area| area.bounds.contains(point))
    }

    /// Takes in a file's levels, in place of any that came from that file or have those names.
    pub(crate) fn replace(&mut self, areas: &[Area]) {
        let (names, file) = (std::collections::BTreeSet::from_iter(areas.iter().map(Area::name)), areas.first());
        self.areas.retain(|old| !names.contains(old.name()) && file.is_none_or(|new| new.world.0 != old.world.0));
        self.areas.extend_from_slice(areas);
    }
}

impl Area {
    /// The name that opens, adds or links to the level.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The LDtk world that it is in. Empty unless its project has several.
    pub fn world(&self) -> &str {
        &self.world.1
    }

    /// What it covers, in world coordinates.
    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// LDtk's world depth: a greater one is a floor above.
    pub fn depth(&self) -> i32 {
        self.depth
    }

    /// The name of a value that [`Tiles::value_at`](callboard_2d::Tiles::value_at) found in an IntGrid layer.
    pub fn value_name(&self, layer: &str, value: u32) -> Option<&str> {
        self.value_names.get(layer)?.get(&value).map(String::as_str)
    }

    /// A property of the tile whose value [`Tiles::value_at`](callboard_2d::Tiles::value_at) found in a tile layer.
    /// Its class, or each of its enum tags, is a property that is true.
    pub fn tile_property(&self, value: u32, name: &str) -> Option<&Var> {
        self.tile_properties.get(usize::try_from(value).ok()?.checked_sub(1)?)?.get(name)
    }
}
