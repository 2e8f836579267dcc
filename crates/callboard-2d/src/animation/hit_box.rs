use callboard_core::{ContentCheck, Controller, Cx, Describe, Error, FieldHint, Inspect, Result};
use serde::{Deserialize, Serialize};

use super::{Animate, Animator, SpriteSheets};
use crate::{Collider, Shape, SharedStr, Sprite, transform::self_and_ancestors};

/// Gives its node's [`Collider`] the box of a slice, in the frame that an [`Animator`] has reached. In a frame that lacks
/// the slice, the collider is disabled.
///
/// Put it on a part of the animated node, so that the actor keeps a collider of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct HitBox {
    /// The slice's name in the sheet.
    pub slice: SharedStr,
    /// If set, it is open only during this clip.
    pub clip: Option<SharedStr>,
}

impl HitBox {
    /// A box that is open in every frame that has the slice.
    pub fn new(slice: impl Into<SharedStr>) -> Self {
        Self { slice: slice.into(), clip: None }
    }

    /// The same, open only during one clip.
    #[must_use]
    pub fn during(self, clip: impl Into<SharedStr>) -> Self {
        Self { clip: Some(clip.into()), ..self }
    }

    fn fit(&self, cx: &mut Cx) -> Result {
        let me = cx.me();
        let animated = self_and_ancestors(cx, me).find(|&node| cx.has::<Animator>(node));
        let animated = animated.ok_or_else(|| Error::msg("a hit box needs an `Animator` on its node or above it"))?;
        let clip = &cx.of::<Animator>(animated)?.clip;
        let area = cx.sprite_slice(animated, &self.slice)?.filter(|_| self.clip.as_ref().is_none_or(|own| own == clip));
        if let Some(area) = area {
            let (shape, offset, collider) = (Shape::Box(area.size()), area.center(), cx.get::<Collider>()?);
            // A collider that is not written to costs the search for contacts nothing.
            if (collider.shape, collider.offset) != (shape, offset) {
                let collider = cx.get_mut::<Collider>()?;
                (collider.shape, collider.offset) = (shape, offset);
            }
        }
        if cx.is_enabled::<Collider>(me) != area.is_some() {
            cx.set_enabled::<Collider>(me, area.is_some())?;
        }
        Ok(())
    }

    fn check(&self, content: &mut ContentCheck) {
        let sprite = content.nearest_with::<Animator, Sprite>();
        if let Some(sheet) = sprite.and_then(|sprite| SpriteSheets::get(content.service(), &sprite.image).ok()) {
            content.field("slice", sheet.check_slice(&self.slice));
            content.field("clip", sheet.clip(self.clip.as_deref().unwrap_or_default()));
        }
    }
}

impl Controller for HitBox {
    fn describe(this: &mut Describe<Self>) {
        this.hint("slice", FieldHint::Slice).hint("clip", FieldHint::Clip);
        this.requires::<Collider>().order(Animator::ORDER + 1).check(Self::check);
    }

    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        self.fit(cx)
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.fit(cx)
    }
}
