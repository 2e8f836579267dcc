//! A course with no end: level files are streamed in ahead of the first hero, and out behind the last.

use std::collections::VecDeque;

use callboard::{Rng, prelude::*};

use super::Ground;
use crate::{hero::runners, race::Race};

/// How much course there is beyond the heroes, in pixels. It is more than a camera shows.
const REACH: f32 = 640.0;

/// Lays sections end to end, from its own position on. The seed alone decides their order, so a retry has the same.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Endless {
    sections: Vec<Choice>,
    /// The anchors of the sections that are in, from left to right.
    #[serde(default)]
    laid: VecDeque<Actor>,
    /// How many sections have been laid in all.
    #[serde(default)]
    count: u32,
    /// The last one's place in `sections`.
    #[serde(default)]
    last: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Choice {
    level: String,
    /// How many sections must come before this one may.
    after: u32,
}

/// The anchor of one section, whose level is loaded under it and leaves with it.
///
/// A section begins and ends with clear ground at the anchor's height, and is as long as its ground reaches.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Section;

impl Controller for Section {}

impl Controller for Endless {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Transform>().every(10).hint("sections.level", FieldHint::Level);
        for field in ["laid", "count", "last"] {
            this.hint(field, FieldHint::Internal);
        }
    }

    /// Not in `simulate`, so that it goes on where this actor is a proxy.
    fn after_simulate(&mut self, cx: &mut Cx) -> Result {
        // What fails once would fail at every turn.
        self.stream(cx).inspect_err(|_| _ = cx.set_ticking::<Self>(cx.me(), false))
    }
}

impl Endless {
    fn stream(&mut self, cx: &mut Cx) -> Result {
        let spread = runners(cx).map(|(_, at)| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let start = cx.resource::<Race>()?.start.unwrap_or_default();
        let (rear, front) = spread.unwrap_or((start, start));

        if let Some(&second) = self.laid.get(1)
            && cx.world_position(second)?.x < rear.x - REACH
            && let Some(first) = self.laid.pop_front()
        {
            cx.destroy(first);
        }
        let end = self.end(cx)?;
        if end.x < front.x + REACH { self.lay(end, cx) } else { Ok(()) }
    }

    /// Where the next section goes.
    fn end(&self, cx: &Cx) -> Result<Vec2> {
        let Some(&anchor) = self.laid.back() else { return Ok(cx.world_position(cx.me())?) };
        let grounds = cx.children(anchor).filter(|&child| cx.has::<Ground>(child));
        let right = grounds.filter_map(|ground| Some(cx.collider_bounds(ground).ok()?.max.x)).reduce(math::max);
        let right = right.ok_or_else(|| Error::msg("the last section has no ground to go on from"))?;
        Ok(vec2(right, cx.world_position(anchor)?.y))
    }

    fn lay(&mut self, at: Vec2, cx: &mut Cx) -> Result {
        let mut open: Vec<_> = (0..self.sections.len()).filter(|&nth| self.sections[nth].after <= self.count).collect();
        if open.len() > 1 {
            open.retain(|&nth| Some(nth) != self.last);
        }
        let chosen = Rng::new(cx.seed(), self.count.into()).pick(&open).copied();
        let chosen = chosen.ok_or_else(|| Error::msg("no section may come first; give one `after: 0`"))?;

        let anchor = cx.spawn((Section, Transform::at(at)))?;
        cx.add_level_under(&self.sections[chosen].level, anchor)?;
        self.laid.push_back(anchor);
        (self.count, self.last) = (self.count + 1, Some(chosen));
        Ok(())
    }
}
