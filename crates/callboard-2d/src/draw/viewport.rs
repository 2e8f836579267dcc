use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Rect, math};

/// One of nine points of a box: of the screen, or of a block of text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
#[expect(clippy::exhaustive_enums, reason = "a box has no other such points")]
pub enum Anchor {
    TopLeft,
    Top,
    TopRight,
    Left,
    #[default]
    Center,
    Right,
    BottomLeft,
    Bottom,
    BottomRight,
}

impl Anchor {
    /// Where it lies in its box: (0, 0) at the top left, (1, 1) at the bottom right.
    pub fn fraction(self) -> Vec2 {
        Vec2::new(f32::from(self as u8 % 3), f32::from(self as u8 / 3)) * 0.5
    }
}

/// What a position is measured from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Space {
    /// The world's origin, seen through the camera.
    #[default]
    World,
    /// A point of the screen. Units are those of the view's size, so a HUD grows with the window but ignores zoom.
    Screen(Anchor),
}

/// What to do when the window's shape is not the view's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Fit {
    /// Show all of the view, and more of the world where there is room.
    #[default]
    Expand,
    /// Show exactly the view, with bars where there is room.
    Letterbox,
    /// Fill the window, and cut off what does not fit.
    Crop,
}

/// The part of the world to show. The active camera sets it each frame; an editor can set its own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CameraView {
    /// The world position in the middle of the window.
    pub center: Vec2,
    /// The size that the game is designed for. With `None`, a unit is one point of the window.
    pub size: Option<Vec2>,
    /// Above 1 magnifies the world.
    pub zoom: f32,
    /// How far the camera is turned.
    pub rotation: f32,
    /// How `size` is fitted to the window.
    pub fit: Fit,
}

impl Default for CameraView {
    fn default() -> Self {
        Self { center: Vec2::ZERO, size: None, zoom: 1.0, rotation: 0.0, fit: Fit::Expand }
    }
}

/// The window and the view through it; converts between window points and world or screen positions.
///
/// Window points start at the top left of the area that the game is drawn in. The host sets `window` before it renders.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewport {
    /// The size of the area that the game is drawn in, in points.
    pub window: Vec2,
    /// What is shown in it.
    pub view: CameraView,
    /// Set by a host that chooses the view itself, as an editor does. Cameras then leave the view alone.
    pub pinned: bool,
    /// For integer scaling, how many pixels a point has. A unit of the view then covers a whole number of pixels, unless
    /// the window is too small for one.
    pub whole_pixels: Option<f32>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { window: Vec2::new(1280.0, 720.0), view: CameraView::default(), pinned: false, whole_pixels: None }
    }
}

impl Viewport {
    /// How many window points one unit of `space` covers.
    pub fn scale(&self, space: Space) -> f32 {
        let ratio = self.view.size.map_or(Vec2::ONE, |size| self.window / size);
        let fitted = match self.view.fit {
            Fit::Expand | Fit::Letterbox => math::min(ratio.x, ratio.y),
            Fit::Crop => math::max(ratio.x, ratio.y),
        };
        let fitted = match self.whole_pixels.map(|pixels| (fitted * pixels, pixels)) {
            // A window that is an exact multiple must not lose a whole step to rounding.
            Some((wanted, pixels)) if self.view.fit == Fit::Crop && wanted > 1.0 => (wanted - 1e-3).ceil() / pixels,
            Some((wanted, pixels)) if wanted > 1.0 => (wanted + 1e-3).floor() / pixels,
            _ => fitted,
        };
        let scale = if space == Space::World { fitted * self.view.zoom } else { fitted };
        // A minimised window or a zoom of zero must not turn every position into NaN.
        if scale.is_finite() && scale > 0.0 { scale } else { 1.0 }
    }

    /// The part of the window that shows the game: all of it, unless letterboxed. A host clips to this.
    pub fn area(&self) -> Rect {
        let size = match (self.view.fit, self.view.size) {
            (Fit::Letterbox, Some(size)) => size * self.scale(Space::Screen(Anchor::Center)),
            _ => self.window,
        };
        let corner = self.snapped((self.window - size) * 0.5);
        Rect::new(corner.x, corner.y, size.x, size.y)
    }

    /// With integer scaling, the corner of the pixel that a point lies in.
    fn snapped(&self, point: Vec2) -> Vec2 {
        self.whole_pixels.map_or(point, |pixels| (point * pixels).floor() / pixels)
    }

    /// The window point at which a position appears.
    pub fn to_window(&self, space: Space, position: Vec2) -> Vec2 {
        let (origin, rotation) = self.pose(space);
        self.pin(space) + math::rotate(position - origin, -rotation) * self.scale(space)
    }

    /// The position that appears at a window point.
    pub fn from_window(&self, space: Space, point: Vec2) -> Vec2 {
        let (origin, rotation) = self.pose(space);
        origin + math::rotate((point - self.pin(space)) / self.scale(space), rotation)
    }

    /// The smallest box of `space` that holds everything in sight.
    pub fn visible(&self, space: Space) -> Rect {
        Rect::around(self.area().corners().map(|corner| self.from_window(space, corner)))
    }

    /// The position that is pinned to the window, and how the space is turned around it.
    pub(crate) fn pose(&self, space: Space) -> (Vec2, f32) {
        match space {
            Space::World => (self.view.center, self.view.rotation),
            Space::Screen(_) => (Vec2::ZERO, 0.0),
        }
    }

    fn pin(&self, space: Space) -> Vec2 {
        self.snapped(match space {
            Space::World => self.window * 0.5,
            Space::Screen(anchor) => self.area().min + self.area().size() * anchor.fraction(),
        })
    }
}

/// The mouse or a finger, in this frame. The host sets it before it renders; the simulation never sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pointer {
    /// Where it is in window points, if it is over the window.
    pub position: Option<Vec2>,
    /// Whether the main button is held.
    pub down: bool,
    /// Whether the main button went down since the last frame.
    pub pressed: bool,
    /// Whether the main button went up since the last frame.
    pub released: bool,
}

impl Pointer {
    /// Where it is in `space`, if it is over the game.
    pub fn position_in(&self, viewport: &Viewport, space: Space) -> Option<Vec2> {
        self.position.filter(|&point| viewport.area().contains(point)).map(|point| viewport.from_window(space, point))
    }

    /// Whether it is over a box of `space`, such as a button.
    pub fn is_over(&self, viewport: &Viewport, space: Space, area: Rect) -> bool {
        self.position_in(viewport, space).is_some_and(|position| area.contains(position))
    }
}
