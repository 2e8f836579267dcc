//! Clips that are written by hand, for a sheet whose frames lie on a grid.

use std::collections::{BTreeMap, BTreeSet};

use callboard_core::{ContentError, Source, Value, ValueError, secs, tools::Field};
use glam::{UVec2, Vec2, uvec2};
use serde::Deserialize;

use super::sheet::{Clip, SheetFrame, Slice, SpriteSheet, Step};
use crate::{Rect, SharedStr};

const FORMAT: u32 = 1;
const LAST_FRAME: u32 = u16::MAX as u32;

#[derive(Deserialize)]
struct File {
    #[expect(dead_code, reason = "it is read before the rest")]
    format: u32,
    frame: UVec2,
    /// 0 if all frames are in one row.
    #[serde(default)]
    columns: u32,
    clips: BTreeMap<SharedStr, WrittenClip>,
    #[serde(default)]
    slices: BTreeMap<SharedStr, BTreeMap<u32, Rect>>,
}

#[derive(Deserialize)]
struct WrittenClip {
    frames: Vec<u32>,
    fps: Option<f64>,
    millis: Option<Vec<f64>>,
    #[serde(default)]
    once: bool,
    /// By the number of a frame of the sheet.
    #[serde(default)]
    events: BTreeMap<u32, SharedStr>,
}

impl SpriteSheet {
    /// Reads a RON file of clips for the image of this name, whose frames are numbered in rows from the top left.
    ///
    /// ```
    /// # use callboard_2d::SpriteSheet;
    /// # use callboard_core::*;
    /// let file = r#"(format: 1, frame: (16, 16), columns: 4,
    ///     clips: {
    ///         "run": (frames: [0, 1, 2, 3], fps: 10),
    ///         "swing": (frames: [4, 5, 6], millis: [80, 40, 120], once: true, events: {5: "whoosh"}),
    ///     },
    ///     slices: {"blade": {5: (min: (12, 2), max: (24, 10))}},
    /// )"#;
    /// let sheet = SpriteSheet::from_ron("hero", &Source::new("hero.clips.ron", file))?;
    /// assert_eq!(sheet.duration("swing"), Some(secs(0.24)));
    /// assert!(sheet.slice("blade", 5).is_some() && sheet.slice("blade", 6).is_none());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_ron(image: impl Into<SharedStr>, file: &Source) -> Result<Self, ContentError> {
        let value = Value::from_ron(file)?;
        read(image.into(), &value).map_err(|error| error.locate(file))
    }
}

fn error_in(path: &[&str], message: impl std::fmt::Display) -> ValueError {
    path.iter().rfold(ValueError::new(message), |error, &name| error.within(Field::Named(name.to_owned().into())))
}

fn read(image: SharedStr, value: &Value) -> Result<SpriteSheet, ValueError> {
    match value.field("format") {
        Some(&Value::Int(format)) if format == FORMAT.into() => {}
        Some(other) => return Err(error_in(&["format"], format!("this build reads format {FORMAT}, not {other}"))),
        None => return Err(ValueError::new(format!("a file of clips begins with `(format: {FORMAT}, ..`"))),
    }
    check_keys(value)?;
    let file: File = value.to()?;
    if file.frame.min_element() == 0 {
        return Err(error_in(&["frame"], "a frame needs a width and a height"));
    }
    for (name, boxes) in &file.slices {
        if let Some((frame, _)) = boxes.iter().find(|(_, bounds)| bounds.min.cmpgt(bounds.max).any()) {
            return Err(error_in(
                &["slices", name],
                format!("the box of frame {frame} has its `min` beyond its `max`"),
            ));
        }
    }
    let mut clips = BTreeMap::new();
    for (name, written) in &file.clips {
        clips.insert(
            name.clone(),
            clip(written).map_err(|(field, message)| error_in(&["clips", name, field], message))?,
        );
    }
    let last = clips.values().flat_map(|clip| &clip.steps).map(|step| step.frame).max().unwrap_or(0);
    let size = file.frame.as_vec2();
    let frames = (0..=last).map(|frame| {
        let cell = if file.columns == 0 { uvec2(frame, 0) } else { uvec2(frame % file.columns, frame / file.columns) };
        let min = cell.as_vec2() * size;
        SheetFrame { size, region: Some(Rect { min, max: min + size }), trimmed: Vec2::ZERO }
    });
    let all = (0..=last).map(|frame| Step { frame, duration: secs(0.1), events: Vec::new() });
    clips.entry(SharedStr::default()).or_insert_with(|| Clip { steps: all.collect(), length: None });

    // A key holds until the next, so each box is followed by an empty one unless the next frame has its own.
    let slices = file.slices.into_iter().map(|(name, boxes)| {
        let ends = boxes.keys().map(|frame| (frame.saturating_add(1), Rect::default()));
        let keys = ends.chain(boxes.iter().map(|(&frame, &bounds)| (frame, bounds)));
        (name, keys.map(|(frame, bounds)| (frame, Slice { bounds, center: None, pivot: None })).collect())
    });
    Ok(SpriteSheet { image, frames: frames.collect(), clips, slices: slices.collect() })
}

/// A map would keep only the last of two entries with one key, as when a clip is copied and not renamed.
fn check_keys(value: &Value) -> Result<(), ValueError> {
    match value {
        Value::Struct(fields) => {
            for (name, field) in fields {
                check_keys(field).map_err(|error| error.within(Field::Named(name.clone())))?;
            }
        }
        Value::Map(entries) => {
            let mut seen = BTreeSet::new();
            for (at, (key, entry)) in entries.iter().enumerate() {
                let is_new = seen.insert(key.to_string());
                let checked =
                    if is_new { check_keys(entry) } else { Err(ValueError::new(format!("{key} is there twice"))) };
                checked.map_err(|error| error.within(Field::Index(at)))?;
            }
        }
        Value::Variant(_, fields) => check_keys(fields)?,
        _ => {}
    }
    Ok(())
}

/// The error is a field and a message.
fn clip(written: &WrittenClip) -> Result<Clip, (&'static str, String)> {
    let count = written.frames.len();
    if count == 0 || written.frames.iter().any(|&frame| frame > LAST_FRAME) {
        return Err(("frames", format!("a clip needs at least one frame, and their numbers go up to {LAST_FRAME}")));
    }
    let (field, seconds) = match (written.fps, &written.millis) {
        (Some(fps), None) => ("fps", vec![1.0 / fps; count]),
        (None, Some(millis)) if millis.len() == count => ("millis", millis.iter().map(|it| it / 1000.0).collect()),
        (None, Some(millis)) => return Err(("millis", format!("there are {count} frames and {} times", millis.len()))),
        _ => return Err(("frames", "give either `fps`, or `millis` with a time for each frame".into())),
    };
    if !seconds.iter().all(|seconds| (0.001..=3600.0).contains(seconds)) {
        return Err((field, "a frame lasts from a millisecond to an hour".into()));
    }
    let used: BTreeSet<_> = written.frames.iter().collect();
    if let Some(frame) = written.events.keys().find(|frame| !used.contains(frame)) {
        return Err(("events", format!("the frame {frame} is not among this clip's")));
    }
    let steps = written.frames.iter().zip(seconds).map(|(&frame, seconds)| Step {
        frame,
        duration: secs(seconds),
        events: written.events.get(&frame).cloned().into_iter().collect(),
    });
    Ok(Clip { steps: steps.collect(), length: written.once.then_some(count as u32) })
}
