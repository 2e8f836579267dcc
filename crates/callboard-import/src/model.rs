//! What both editors' files are read into. Units are pixels from a level's top left, with y down.

use std::collections::BTreeMap;
use std::rc::Rc;

use callboard_2d::{Color, Flip, Rect, SharedStr};
use glam::{BVec2, IVec2, Vec2};

use crate::report::{At, excerpt};

/// An LDtk level or a Tiled map.
pub(crate) struct Map {
    pub at: At,
    pub name: String,
    /// What its editor knows it by, whatever it is called. Tiled has none.
    pub id: Option<String>,
    /// Which of an LDtk project's worlds it is in. Empty if there is only one.
    pub world: String,
    pub origin: Vec2,
    pub depth: i32,
    /// The part that has content. An infinite map's may begin above or left of the origin.
    pub bounds: Rect,
    /// Where the camera is when layers with parallax are at their true positions.
    pub parallax_origin: Vec2,
    pub background: Option<Color>,
    pub class: String,
    pub fields: Fields,
    /// The orientation, unless it is orthogonal.
    pub projection: Option<String>,
    pub tiles: Vec<Tile>,
    /// From back to front.
    pub layers: Vec<Layer>,
}

pub(crate) struct Layer {
    pub at: At,
    pub name: String,
    pub class: String,
    pub fields: Fields,
    pub look: Look,
    pub content: Content,
}

/// How a layer is drawn, with its groups' share already applied.
#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub offset: Vec2,
    pub tint: Color,
    pub visible: bool,
    pub parallax: Vec2,
}

impl Look {
    pub const PLAIN: Self = Self { offset: Vec2::ZERO, tint: Color::WHITE, visible: true, parallax: Vec2::ONE };
}

pub(crate) enum Content {
    Grid(Grid),
    Entities(Vec<Entity>),
    Image { picture: Picture, area: Rect, repeat: BVec2 },
}

/// A layer of tiles, of IntGrid values, or of both.
#[derive(Default)]
pub(crate) struct Grid {
    pub cell_size: Vec2,
    /// From back to front.
    pub tiles: Vec<Stamp>,
    pub is_int_grid: bool,
    pub values: Vec<(IVec2, u32)>,
    /// Each IntGrid value's name and colour.
    pub legend: BTreeMap<u32, (String, Color)>,
    /// The part of the layer that exists, from the layer's offset. LDtk cuts a layer at the edges of its level.
    pub clip: Option<Rect>,
    /// How many of the file's tiles were left out, because they lie wholly outside that.
    pub tiles_outside: usize,
}

impl Grid {
    /// The part of an area that is not cut off, if there is any.
    pub fn inside_clip(&self, area: Rect) -> Option<Rect> {
        let Some(clip) = self.clip else { return Some(area) };
        let inside = Rect { min: area.min.max(clip.min), max: area.max.min(clip.max) };
        inside.min.cmplt(inside.max).all().then_some(inside)
    }

    /// Each IntGrid value, with the part of its cell that is not cut off.
    pub fn cells(&self) -> impl Iterator<Item = (Rect, u32)> {
        self.values.iter().filter_map(|&(cell, value)| {
            let min = cell.as_vec2() * self.cell_size;
            Some((self.inside_clip(Rect { min, max: min + self.cell_size })?, value))
        })
    }
}

/// One use of a tile.
#[derive(Clone, Copy)]
pub(crate) struct Stamp {
    /// An index into the map's tiles.
    pub tile: u32,
    /// The top left of the box that it is drawn in, after any flip.
    pub position: Vec2,
    pub flip: Flip,
    pub alpha: u8,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Picture {
    /// Nothing where the editor keeps the image to itself.
    pub image: Option<SharedStr>,
    pub region: Rect,
}

pub(crate) struct Tile {
    pub picture: Picture,
    /// The size that it is drawn at in a layer.
    pub size: Vec2,
    /// Pictures and their milliseconds.
    pub frames: Vec<(Picture, u32)>,
    /// Collision shapes, in the pixels of the picture.
    pub shapes: Rc<[Entity]>,
    /// Tiled's class, or LDtk's enum tags.
    pub classes: Vec<SharedStr>,
    pub fields: Fields,
}

/// An LDtk entity or a Tiled object.
#[derive(Clone)]
pub(crate) struct Entity {
    pub at: At,
    /// What links call it. Empty in old files.
    pub id: String,
    pub name: String,
    pub class: String,
    pub tags: Vec<String>,
    /// Where its pivot is, from its layer's offset.
    pub position: Vec2,
    /// Clockwise, in radians, about the pivot.
    pub rotation: f32,
    pub size: Vec2,
    pub pivot: Vec2,
    /// Whether LDtk lets each instance have its own size.
    pub resizable: bool,
    pub shape: Shape,
    pub tint: Color,
    pub visible: bool,
    pub fields: Fields,
}

impl Entity {
    /// A nameless box of no size.
    pub fn blank(at: At) -> Self {
        Self {
            at,
            id: String::new(),
            name: String::new(),
            class: String::new(),
            tags: Vec::new(),
            position: Vec2::ZERO,
            rotation: 0.0,
            size: Vec2::ZERO,
            pivot: Vec2::ZERO,
            resizable: false,
            shape: Shape::Box,
            tint: Color::WHITE,
            visible: true,
            fields: Fields::new(),
        }
    }

    /// What messages call it.
    pub fn subject(&self) -> String {
        let mut subject = "entity".to_owned();
        for (label, text) in [("", &self.class), ("named ", &self.name), ("with id ", &self.id)] {
            if !text.is_empty() {
                subject += &format!(" {label}{}", excerpt(text));
            }
        }
        subject
    }

    /// Its box, from its pivot and before rotation.
    pub fn area(&self) -> Rect {
        Rect { min: -self.pivot * self.size, max: (Vec2::ONE - self.pivot) * self.size }
    }
}

#[derive(Clone)]
pub(crate) enum Shape {
    Box,
    Ellipse,
    Capsule,
    Point,
    /// Points from the entity's position.
    Path {
        points: Vec<Vec2>,
        closed: bool,
    },
    /// An index into the map's tiles, and where that is drawn, from the entity's pivot.
    Tile {
        tile: u32,
        area: Rect,
        flip: Flip,
    },
    /// `align` is the point of the box at which the text is anchored.
    Text {
        text: String,
        height: f32,
        color: Color,
        align: Vec2,
    },
}

/// Sorted by name, so that their order in a file cannot matter.
pub(crate) type Fields = BTreeMap<String, Field>;

#[derive(Clone)]
pub(crate) struct Field {
    pub at: At,
    pub data: Data,
}

#[derive(Clone)]
pub(crate) enum Data {
    Unset,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    Color(Color),
    /// From the map's origin.
    Point(Vec2),
    /// An entity's id, and the index of its map if that is not the same one.
    Link {
        map: Option<usize>,
        id: String,
    },
    List(Vec<Data>),
    /// A Tiled enum of which any values can be ticked: their names, and the text or number that the file has.
    Flags {
        names: Vec<String>,
        stored: Box<Data>,
    },
    Members(Fields),
}

impl Data {
    /// Whether it is what an editor writes for a field that the designer has not filled in.
    pub fn is_empty(&self) -> bool {
        match self {
            Data::Unset => true,
            Data::Text(text) => text.is_empty(),
            Data::List(items) => items.is_empty(),
            _ => false,
        }
    }

    /// Lays `over` on top, member by member where both have members.
    fn overlay(&mut self, over: Data) {
        match (self, over) {
            (Data::Members(under), Data::Members(over)) => overlay(under, over),
            (under, over) => *under = over,
        }
    }

    fn weight(&self) -> usize {
        size_of::<Field>()
            + match self {
                Data::Text(text) | Data::Link { id: text, .. } => text.len(),
                Data::List(items) => items.iter().map(Data::weight).sum(),
                Data::Members(members) => weight(members),
                Data::Flags { names, stored } => {
                    stored.weight() + names.iter().map(|name| size_of::<String>() + name.len()).sum::<usize>()
                }
                _ => 0,
            }
    }
}

/// Lays an instance's fields over those that it inherits.
pub(crate) fn overlay(under: &mut Fields, over: Fields) {
    for (name, field) in over {
        let inherited = under.entry(name).or_insert(Field { at: field.at.clone(), data: Data::Unset });
        inherited.at = field.at;
        inherited.data.overlay(field.data);
    }
}

/// Roughly the bytes that a copy takes.
pub(crate) fn weight(fields: &Fields) -> usize {
    // The tree makes room for about a dozen entries at a time.
    let spare = if fields.is_empty() { 0 } else { 12 * size_of::<(String, Field)>() };
    spare + fields.iter().map(|(name, field)| size_of::<String>() + name.len() + field.data.weight()).sum::<usize>()
}

/// A name without its case and separators. LDtk restyles identifiers, so `max_speed` may be saved as `Max_speed`.
pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}
