//! The clips and slices of an Aseprite file. No pixel is unpacked, so a server reads them with no image decoder.

use std::borrow::Cow;

use callboard_core::ContentError;
use glam::{Vec2, vec2};

use super::{
    sheet::{SheetFrame, SpriteSheet},
    tags::{Tag, Timeline},
};
use crate::{
    Rect, SharedStr,
    aseprite::{CEL, StopsShort, array, dword, frames, from, has_signature, size, word},
    assets::not_a_file,
};

const CEL_EXTRA: u16 = 0x2006;
const TAGS: u16 = 0x2018;
const USER_DATA: u16 = 0x2020;
const SLICE: u16 = 0x2022;

impl SpriteSheet {
    /// Reads an `.aseprite` file, which is also in [`Images`](crate::Images) under the name `image`.
    ///
    /// Each tag is a clip, with its direction and its count of repeats. A cel's user data names the events of its frame.
    pub fn from_aseprite(image: impl Into<SharedStr>, file: &[u8]) -> Result<Self, ContentError> {
        let timeline = match has_signature(file) {
            true => read(file).map_err(|StopsShort| "it stops short"),
            false => Err(not_a_file(file).unwrap_or("it does not begin as one")),
        };
        let sheet = timeline.map_err(String::from).and_then(|timeline| timeline.into_sheet(image.into()));
        sheet.map_err(|cause| ContentError::new(format!("it is not a readable Aseprite file: {cause}")))
    }
}

fn read(file: &[u8]) -> Result<Timeline, StopsShort> {
    let (mut timeline, size) = (Timeline::default(), size(file)?.as_vec2());
    for (frame, number) in frames(file, u16::MAX)?.into_iter().zip(0..) {
        // The oldest files have one duration for all frames.
        let millis = match word(&frame.header, 8)? {
            0 => word(file, 18)?,
            millis => millis,
        };
        timeline.add_frame(SheetFrame { size, region: None, trimmed: Vec2::ZERO }, millis.into());
        // User data belongs to what came before it.
        let mut follows_cel = false;
        for chunk in frame.chunks {
            match chunk.kind {
                TAGS => read_tags(chunk.body, &mut timeline)?,
                SLICE => read_slice(chunk.body, &mut timeline)?,
                USER_DATA if follows_cel && dword(chunk.body, 0)? & 1 != 0 => {
                    timeline.add_events(number, &string(chunk.body, 4)?.0);
                }
                _ => {}
            }
            follows_cel = chunk.kind == CEL || follows_cel && chunk.kind == CEL_EXTRA;
        }
    }
    Ok(timeline)
}

/// A string, and what follows it.
fn string(bytes: &[u8], at: usize) -> Result<(Cow<'_, str>, &[u8]), StopsShort> {
    let (text, rest) = from(bytes, at + 2)?.split_at_checked(word(bytes, at)?.into()).ok_or(StopsShort)?;
    Ok((String::from_utf8_lossy(text), rest))
}

fn read_tags(chunk: &[u8], timeline: &mut Timeline) -> Result<(), StopsShort> {
    let mut rest = from(chunk, 10)?;
    for _ in 0..word(chunk, 0)? {
        let ([direction], (name, after)) = (array(rest, 4)?, string(rest, 17)?);
        timeline.tags.push(Tag {
            name: SharedStr::new(&name),
            first: word(rest, 0)?.into(),
            last: word(rest, 2)?.into(),
            is_reversed: matches!(direction, 1 | 3),
            is_ping_pong: matches!(direction, 2 | 3),
            repeats: word(rest, 5)?.into(),
        });
        rest = after;
    }
    Ok(())
}

fn read_slice(chunk: &[u8], timeline: &mut Timeline) -> Result<(), StopsShort> {
    fn point(rest: &mut &[u8]) -> Result<Vec2, StopsShort> {
        let point = vec2(dword(rest, 0)? as i32 as f32, dword(rest, 4)? as i32 as f32);
        *rest = from(rest, 8)?;
        Ok(point)
    }
    fn rect(rest: &mut &[u8]) -> Result<Rect, StopsShort> {
        let (min, size) = (point(rest)?, point(rest)?);
        Ok(Rect { min, max: min + size })
    }
    let (flags, (name, mut rest)) = (dword(chunk, 4)?, string(chunk, 12)?);
    for _ in 0..dword(chunk, 0)? {
        let frame = dword(rest, 0)?;
        rest = from(rest, 4)?;
        let bounds = rect(&mut rest)?;
        let center = (flags & 1 != 0).then(|| rect(&mut rest)).transpose()?;
        let pivot = (flags & 2 != 0).then(|| point(&mut rest)).transpose()?;
        timeline.add_slice_key(&name, frame, bounds, center, pivot);
    }
    Ok(())
}
