//! Cameras: which one is used, whom it follows, and its shake.

mod follow;
mod shake;

pub use follow::{CameraFollow, CameraRoom, CameraTarget};
pub use shake::Shake;
pub(crate) use shake::ShakeView;

use callboard_core::{Actor, Controller, Describe, Inspect, Player, RenderCx, Result};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{CameraView, Color, DrawList, Fit, Render2d, Viewport};

/// Shows the world from its node. To have it follow an actor, put it on that actor, or add a [`CameraFollow`].
///
/// It sets the [`Viewport`]'s view before the render hooks of order 0. Any later hook may change that view for its
/// host.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Camera {
    /// The size that the game is designed for. With `None`, a unit is one point of the window.
    pub size: Option<Vec2>,
    /// How that size is fitted to the window.
    pub fit: Fit,
    /// Above 1 magnifies the world.
    pub zoom: f32,
    /// From its node to the middle of the view, along the world's axes.
    pub offset: Vec2,
    /// Whether the view turns with its node.
    pub rotates: bool,
    /// The colour behind everything.
    pub background: Color,
    /// Of several cameras, the one with the highest is used.
    pub priority: i32,
    /// If set, only this player's host uses it.
    pub player: Option<Player>,
}

impl Camera {
    /// Its order among render hooks.
    pub const ORDER: i32 = -1000;

    /// A camera that shows at least this much of the world.
    pub fn new(size: Vec2) -> Self {
        Self { size: Some(size), ..Self::default() }
    }

    /// The same, with another fit.
    #[must_use]
    pub fn fit(self, fit: Fit) -> Self {
        Self { fit, ..self }
    }

    /// The same, magnified.
    #[must_use]
    pub fn zoom(self, zoom: f32) -> Self {
        Self { zoom, ..self }
    }

    /// The same, with a priority over other cameras.
    #[must_use]
    pub fn priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// The same, for one player's host only.
    #[must_use]
    pub fn player(self, player: Player) -> Self {
        Self { player: Some(player), ..self }
    }

    /// The same, looking at a point off its node.
    #[must_use]
    pub fn offset(self, offset: Vec2) -> Self {
        Self { offset, ..self }
    }

    /// The same, with another background.
    #[must_use]
    pub fn background(self, background: Color) -> Self {
        Self { background, ..self }
    }
}

impl Default for Camera {
    fn default() -> Self {
        let CameraView { size, fit, zoom, .. } = CameraView::default();
        Self {
            size,
            fit,
            zoom,
            offset: Vec2::ZERO,
            rotates: false,
            background: Color::BLACK,
            priority: 0,
            player: None,
        }
    }
}

/// The best camera so far in this frame.
#[derive(Default)]
pub(crate) struct ActiveCamera(Option<(i32, Actor)>);

impl Controller for Camera {
    fn describe(this: &mut Describe<Self>) {
        this.order(Self::ORDER);
    }

    fn render(&self, cx: &mut RenderCx) -> Result {
        let me = cx.me();
        let rank = Some((self.priority, me));
        if (self.player.is_some() && self.player != cx.local_player()) || rank < cx.local::<ActiveCamera>().0 {
            return Ok(());
        }
        let pose = cx.drawn_pose(me)?;
        let (center, rotation) = (pose.position + self.offset, if self.rotates { pose.rotation } else { 0.0 });
        let mut view = CameraView { center, size: self.size, zoom: self.zoom, rotation, fit: self.fit };
        if let Some(follow) = cx.of::<CameraFollow>(me).ok().filter(|_| cx.is_enabled::<CameraFollow>(me)) {
            let unzoomed = Viewport { view: CameraView { center: Vec2::ZERO, zoom: 1.0, ..view }, ..cx.viewport() };
            (view.center, view.zoom) = follow.advance(self, &unzoomed, cx)?;
        }
        if !cx.local::<Viewport>().pinned {
            cx.local::<Viewport>().view = view;
        }
        cx.local::<DrawList>().background = self.background;
        cx.local::<ActiveCamera>().0 = rank;
        Ok(())
    }
}
