//! What Aseprite says of an animation, in its own file or in its JSON export, and the clips that come of it.

use std::collections::BTreeMap;

use callboard_core::Time;
use glam::Vec2;

use super::sheet::{Clip, SheetFrame, Slice, SpriteSheet, Step};
use crate::{Rect, SharedStr};

pub(super) struct Tag {
    pub name: SharedStr,
    pub first: u32,
    pub last: u32,
    pub is_reversed: bool,
    pub is_ping_pong: bool,
    /// How often it is played through in one direction; 0 for ever.
    pub repeats: u32,
}

#[derive(Default)]
pub(super) struct Timeline {
    frames: Vec<SheetFrame>,
    /// One for each frame.
    steps: Vec<Step>,
    pub tags: Vec<Tag>,
    slices: BTreeMap<SharedStr, BTreeMap<u32, Slice>>,
}

impl Timeline {
    pub fn add_frame(&mut self, frame: SheetFrame, millis: u32) {
        let duration = Time::from_millis(millis.max(1).into());
        self.steps.push(Step { frame: self.frames.len() as u32, duration, events: Vec::new() });
        self.frames.push(frame);
    }

    /// A cel's user data names events, with commas between them.
    pub fn add_events(&mut self, frame: u32, user_data: &str) {
        if let Some(step) = self.steps.get_mut(frame as usize) {
            step.events.extend(user_data.split(',').map(str::trim).filter(|name| !name.is_empty()).map(SharedStr::new));
        }
    }

    /// Aseprite measures the centre and the pivot from the slice's corner.
    pub fn add_slice_key(&mut self, name: &str, frame: u32, bounds: Rect, center: Option<Rect>, pivot: Option<Vec2>) {
        let (center, pivot) = (center.map(|it| it.translated(bounds.min)), pivot.map(|it| it + bounds.min));
        self.slices.entry(SharedStr::new(name)).or_default().insert(frame, Slice { bounds, center, pivot });
    }

    pub fn into_sheet(self, image: SharedStr) -> Result<SpriteSheet, String> {
        if self.frames.is_empty() {
            return Err("it has no frames".into());
        }
        let (mut clips, mut room) = (BTreeMap::new(), SpriteSheet::MOST_STEPS);
        // As in Aseprite, the first of two tags with one name is the one that is found.
        for tag in &self.tags {
            if !clips.contains_key(&tag.name) {
                clips.insert(tag.name.clone(), self.clip(tag, &mut room)?);
            }
        }
        clips.insert(SharedStr::default(), Clip { steps: self.steps, length: None });
        Ok(SpriteSheet { image, frames: self.frames, clips, slices: self.slices })
    }

    fn clip(&self, tag: &Tag, room: &mut usize) -> Result<Clip, String> {
        let Tag { name, first, last, .. } = tag;
        let frames = self.steps.get(*first as usize..=*last as usize).filter(|frames| !frames.is_empty());
        let frames = frames.ok_or_else(|| {
            format!(
                "its tag {name:?} is of the frames {first} to {last}, and its last frame is {}",
                self.steps.len() - 1
            )
        })?;
        let cost = frames.iter().map(|step| 1 + step.events.len()).sum();
        let too_many = || format!("its clips have more than the limit of {} frames in all", SpriteSheet::MOST_STEPS);
        *room = room.checked_sub(cost).ok_or_else(too_many)?;

        let (mut steps, count) = (frames.to_vec(), frames.len() as u32);
        if tag.is_reversed {
            steps.reverse();
        }
        let mut length = tag.repeats.saturating_mul(count);
        // The frame at each turn is shown once.
        if tag.is_ping_pong && count > 1 {
            let back: Vec<_> = steps[1..steps.len() - 1].iter().rev().cloned().collect();
            steps.extend(back);
            length = tag.repeats.saturating_mul(count - 1).saturating_add(1);
        }
        Ok(Clip { steps, length: (tag.repeats > 0).then_some(length) })
    }
}
