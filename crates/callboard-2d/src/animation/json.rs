//! Aseprite's JSON export, with its frames as a hash or as an array.

use std::fmt;

use callboard_core::{ContentError, Source};
use glam::{Vec2, vec2};
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};

use super::{
    sheet::{SheetFrame, SpriteSheet},
    tags::{Tag, Timeline},
};
use crate::{Rect, SharedStr};

#[derive(Deserialize)]
struct Export {
    #[serde(deserialize_with = "frames_in_order")]
    frames: Vec<Frame>,
    meta: Meta,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    frame: Area,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Option<Area>,
    source_size: Option<Size>,
    duration: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    image: Option<String>,
    #[serde(default)]
    frame_tags: Vec<FrameTag>,
    #[serde(default)]
    layers: Vec<Layer>,
    #[serde(default)]
    slices: Vec<Slice>,
}

#[derive(Deserialize)]
struct FrameTag {
    name: String,
    from: u32,
    to: u32,
    #[serde(default)]
    direction: Direction,
    /// Aseprite writes this number in quotes.
    repeat: Option<serde_json::Value>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Direction {
    #[default]
    Forward,
    Reverse,
    Pingpong,
    PingpongReverse,
}

#[derive(Deserialize)]
struct Layer {
    #[serde(default)]
    cels: Vec<Cel>,
}

#[derive(Deserialize)]
struct Cel {
    frame: u32,
    #[serde(default)]
    data: String,
}

#[derive(Deserialize)]
struct Slice {
    name: String,
    keys: Vec<SliceKey>,
}

#[derive(Deserialize)]
struct SliceKey {
    frame: u32,
    bounds: Area,
    center: Option<Area>,
    pivot: Option<Point>,
}

#[derive(Clone, Copy, Deserialize)]
struct Area {
    x: f32,
    y: f32,
    w: f32,
    h: f32,
}

#[derive(Deserialize)]
struct Size {
    w: f32,
    h: f32,
}

#[derive(Deserialize)]
struct Point {
    x: f32,
    y: f32,
}

impl Area {
    fn rect(self) -> Rect {
        Rect::new(self.x, self.y, self.w, self.h)
    }
}

fn frames_in_order<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Frame>, D::Error> {
    struct Frames;
    impl<'de> Visitor<'de> for Frames {
        type Value = Vec<Frame>;
        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a hash or an array of frames")
        }
        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<Frame>, A::Error> {
            std::iter::from_fn(|| items.next_element().transpose()).collect()
        }
        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Vec<Frame>, A::Error> {
            std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(in_played_order)
        }
    }
    from.deserialize_any(Frames)
}

/// Aseprite writes a hash's frames in the order in which they play, but a tool that sorts keys puts `hero 10` before
/// `hero 2`. So if the names are sorted and differ only in their last number, this orders the frames by that number.
fn in_played_order(mut frames: Vec<(String, Frame)>) -> Vec<Frame> {
    fn around_number(name: &str) -> [&str; 2] {
        let through = name.trim_end_matches(|c: char| !c.is_ascii_digit());
        [through.trim_end_matches(|c: char| c.is_ascii_digit()), &name[through.len()..]]
    }
    if frames.is_sorted_by(|(a, _), (b, _)| a < b && around_number(a) == around_number(b)) {
        // The sort is stable, and numbers of one length are in order already.
        frames.sort_by_key(|(name, _)| name.len());
    }
    frames.into_iter().map(|(_, frame)| frame).collect()
}

impl SpriteSheet {
    /// Reads what Aseprite's Export Sprite Sheet writes, packed and trimmed or not. Clips and events are as in
    /// [`from_aseprite`](Self::from_aseprite), if tags and layers were exported.
    ///
    /// `image` is given the file name that the export has for its picture, and answers with that picture's name in
    /// [`Images`](crate::Images).
    pub fn from_aseprite_json(file: &Source, image: impl FnOnce(&str) -> SharedStr) -> Result<Self, ContentError> {
        let Export { frames, meta } = serde_json::from_str(file.text()).map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            ContentError::new(cause).in_file(file.path()).at_line(error.line())
        })?;
        let refuse = |cause: String| ContentError::new(cause).in_file(file.path());
        let mut timeline = Timeline::default();
        for frame in frames {
            if frame.rotated {
                return Err(refuse("a frame is rotated; pack the sheet without rotation".into()));
            }
            let region = frame.frame.rect();
            let size = frame.source_size.map_or(region.size(), |size| vec2(size.w, size.h));
            // Inner padding is in the region, and not in the part of the frame that the region stands for.
            let trimmed =
                frame.sprite_source_size.map_or(Vec2::ZERO, |kept| kept.rect().center() - region.size() / 2.0);
            timeline.add_frame(SheetFrame { size, region: Some(region), trimmed }, frame.duration);
        }
        for FrameTag { name, from, to, direction, repeat } in meta.frame_tags {
            let written = repeat.map_or("0".into(), |count| count.to_string());
            let repeats = written.trim_matches('"').parse();
            timeline.tags.push(Tag {
                repeats: repeats.map_err(|_| refuse(format!("the tag {name:?} repeats {written} times")))?,
                name: name.into(),
                first: from,
                last: to,
                is_reversed: matches!(direction, Direction::Reverse | Direction::PingpongReverse),
                is_ping_pong: matches!(direction, Direction::Pingpong | Direction::PingpongReverse),
            });
        }
        for cel in meta.layers.iter().flat_map(|layer| &layer.cels) {
            timeline.add_events(cel.frame, &cel.data);
        }
        for Slice { name, keys } in meta.slices {
            for SliceKey { frame, bounds, center, pivot } in keys {
                let pivot = pivot.map(|pivot| vec2(pivot.x, pivot.y));
                timeline.add_slice_key(&name, frame, bounds.rect(), center.map(Area::rect), pivot);
            }
        }
        timeline.into_sheet(image(&meta.image.unwrap_or_default())).map_err(refuse)
    }
}
