use std::{
    borrow::Cow,
    f32::consts::{FRAC_PI_2, TAU},
    sync::MutexGuard,
};

use glam::{Affine2, Vec2};

use super::{clip::Clipped, item::Kind, lettering::Lettering};
use crate::{Color, Draw, DrawList, Painter, Rect, Space, Textures, Viewport, math, text::Typesetter};

const UNIT: Rect = Rect::new(0.0, 0.0, 1.0, 1.0);
const PLACEHOLDER_SIZE: Vec2 = Vec2::splat(32.0);
const PLACEHOLDER_COLORS: [Color; 2] = [Color::hex(0xff00ff), Color::BLACK];
/// A region is shrunk by this many pixels. That keeps rounding from sampling the neighbouring tile of a sheet, which
/// shows as seams.
const REGION_INSET: f32 = 1.0 / 64.0;
/// An image repeats at most this often along each axis, so that a tiny repeated image cannot stall a frame.
const MAX_REPEATS: i32 = 256;

impl DrawList {
    /// Paints the items that are in sight, by layer. The host fills the background and clips to [`Viewport::area`].
    pub fn paint<P: Painter>(&self, viewport: &Viewport, textures: &mut Textures<P::Texture>, painter: &mut P) {
        // A host may paint with another viewport than the frame ended with, as an editor does.
        self.note_painted(viewport.visible(Space::World));
        let mut list = Cow::Borrowed(self);
        if !list.is_culled_for(viewport) {
            list.to_mut().cull_for(viewport);
        }
        let mut items: Vec<&Draw> = list.items().iter().filter(|item| item.color.a > 0).collect();
        items.sort_by(|a, b| {
            a.layer.cmp(&b.layer).then_with(|| match (a.sort_y, b.sort_y) {
                (Some(a), Some(b)) => a.total_cmp(&b),
                (a, b) => a.is_some().cmp(&b.is_some()),
            })
        });
        let mut stage = Stage::new(self, viewport, textures, &items, painter.pixels_per_point());
        for item in items {
            let Some(placed) = Placed::new(item, viewport) else { continue };
            match item.clip {
                Some(_) => stage.paint(placed, &mut Clipped { area: placed.area, painter }),
                None => stage.paint(placed, painter),
            }
        }
    }
}

/// What the painting of one frame needs beside its painter.
struct Stage<'a, T> {
    textures: &'a mut Textures<T>,
    typesetter: MutexGuard<'a, Typesetter>,
    points: Vec<Vec2>,
}

impl<'a, T> Stage<'a, T> {
    #[cfg_attr(not(feature = "text"), expect(unused_variables, unused_mut, reason = "there are no glyphs"))]
    fn new(
        list: &'a DrawList,
        viewport: &Viewport,
        textures: &'a mut Textures<T>,
        items: &[&Draw],
        pixels_per_point: f32,
    ) -> Self {
        let mut stage = Self { textures, typesetter: list.typesetter(), points: Vec::new() };
        // The new glyphs of all texts are made first, so that a page goes to the painter once in a frame.
        #[cfg(feature = "text")]
        if stage.textures.has_painted_glyphs {
            stage.textures.glyphs.begin_frame();
            for item in items.iter().filter(|item| item.as_text().is_some()) {
                if let Some(lettering) = Placed::new(item, viewport).and_then(|placed| stage.lettering(placed)) {
                    lettering.quads(&mut stage.textures.glyphs, pixels_per_point);
                }
            }
        }
        stage
    }

    fn lettering<'b>(&mut self, placed: Placed<'b>) -> Option<Lettering<'b>> {
        let text = placed.item.as_text()?;
        Some(Lettering { placed, text, layout: self.typesetter.layout(text)? })
    }

    fn paint(&mut self, placed: Placed, painter: &mut impl Painter<Texture = T>) {
        match &placed.item.kind {
            Kind::Image(image) => {
                let (texture, tint) = (self.textures.get(image, false, painter), placed.item.color);
                let flashes = texture.is_some() && image.flash > 0.0 && cfg!(feature = "decode");
                placed.image(texture, tint, painter);
                // A tint can only darken, so a flash is the image's shape in white, laid over it.
                if let Some(shape) = flashes.then(|| self.textures.get(image, true, painter)).flatten() {
                    let white = Color { a: tint.a, ..Color::WHITE }.faded(math::min(image.flash, 1.0));
                    placed.image(Some(shape), white, painter);
                }
            }
            Kind::Text(_) => {
                if let Some(lettering) = self.lettering(placed).filter(|it| !it.paint_in_host_font(painter)) {
                    self.paint_glyphs(&lettering, painter);
                }
            }
            _ => {
                self.points.clear();
                placed.shape(&mut self.points, painter);
            }
        }
    }

    #[cfg(feature = "text")]
    fn paint_glyphs(&mut self, lettering: &Lettering, painter: &mut impl Painter<Texture = T>) {
        self.textures.has_painted_glyphs = true;
        let quads = lettering.quads(&mut self.textures.glyphs, painter.pixels_per_point());
        lettering.paint_glyphs(&quads, &mut self.textures.glyphs, painter, &self.typesetter.warnings);
    }

    #[cfg(not(feature = "text"))]
    fn paint_glyphs(&mut self, _: &Lettering, _: &mut impl Painter<Texture = T>) {
        self.typesetter.warnings.warn("text is not drawn: turn on the feature `text`, or write `Painter::text`");
    }
}

/// An item with its transform to window points.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub item: &'a Draw,
    pub to_window: Affine2,
    pub zoom: f32,
    pub rotation: f32,
    /// The part of the window that it may paint.
    pub area: Rect,
}

impl<'a> Placed<'a> {
    /// It is `None` for an item that is nowhere, or whose clip leaves nothing.
    fn new(item: &'a Draw, viewport: &Viewport) -> Option<Self> {
        let (camera, turn) = viewport.pose(item.space);
        let lag = if item.space == Space::World { camera * (Vec2::ONE - item.parallax) } else { Vec2::ZERO };
        let zoom = viewport.scale(item.space);
        let rotation = item.rotation - turn;
        let right = math::direction(rotation) * zoom;
        let origin = viewport.to_window(item.space, item.position + lag);
        let to_window = Affine2::from_cols(right * item.scale.x, right.perp() * item.scale.y, origin);
        let mut area = viewport.area();
        if let Some(clip) = item.clip {
            let clip = clip.min.cmplt(clip.max).all().then_some(clip)?;
            let clip = Rect::around(clip.corners().map(|corner| viewport.to_window(item.space, corner + lag)));
            area = clip.intersects(&area).then(|| Rect { min: area.min.max(clip.min), max: area.max.min(clip.max) })?;
        }
        to_window.is_finite().then_some(Self { item, to_window, zoom, rotation, area })
    }

    fn local_box(&self, size: Vec2) -> Rect {
        Rect { min: -size * self.item.pivot, max: size * (Vec2::ONE - self.item.pivot) }
    }

    fn quad(&self, local: Rect) -> Option<[Vec2; 4]> {
        let corners = local.corners().map(|corner| self.to_window.transform_point2(corner));
        Rect::around(corners).intersects(&self.area).then_some(corners)
    }

    fn image<P: Painter>(&self, loaded: Option<(&P::Texture, Vec2)>, tint: Color, painter: &mut P) {
        let item = self.item;
        let pixels = loaded.map_or(PLACEHOLDER_SIZE, |(_, size)| size);
        let region = item.region.unwrap_or(Rect { min: Vec2::ZERO, max: pixels });
        let size = item.size.unwrap_or(item.flip.transpose(region.size()));
        let first = self.local_box(size);
        let Some((texture, _)) = loaded else { return self.placeholder(first, painter) };

        let region = if item.region.is_some() { region.grown(Vec2::splat(-REGION_INSET)) } else { region };
        let uvs = (UNIT.corners())
            .map(|corner| item.flip.transpose(item.flip.mirror(corner, Vec2::ONE)))
            .map(|corner| (region.min + corner * region.size()) / pixels);
        let mut copies = Rect::default();
        if item.repeat.any() {
            let to_local = self.to_window.inverse();
            let cell = |corner| ((to_local.transform_point2(corner) - first.min) / size).floor();
            let seen = Rect::around(self.area.corners().map(cell));
            copies.min = Vec2::select(item.repeat, seen.min, Vec2::ZERO);
            copies.max = Vec2::select(item.repeat, seen.max, Vec2::ZERO);
        }
        let count = copies.size().as_ivec2();
        for y in 0..=count.y.min(MAX_REPEATS) {
            for x in 0..=count.x.min(MAX_REPEATS) {
                let offset = (copies.min + Vec2::new(x as f32, y as f32)) * size;
                if let Some(corners) = self.quad(first.translated(offset)) {
                    painter.image(texture, corners, uvs, tint);
                }
            }
        }
    }

    /// A chequer of four squares.
    fn placeholder(&self, whole: Rect, painter: &mut impl Painter) {
        for (index, corner) in whole.corners().into_iter().enumerate() {
            let quarter = Rect { min: corner.min(whole.center()), max: corner.max(whole.center()) };
            if let Some(mut corners) = self.quad(quarter) {
                fill(&mut corners, PLACEHOLDER_COLORS[index % 2], painter);
            }
        }
    }

    fn shape(&self, points: &mut Vec<Vec2>, painter: &mut impl Painter) {
        let item = self.item;
        let bounds = self.local_box(item.size.unwrap_or_default().abs());
        let half = bounds.size() * 0.5;
        match &item.kind {
            Kind::Line(from, to) => points.extend([from, to]),
            Kind::Polygon(corners) => points.extend(corners),
            Kind::Circle => {
                let steps = self.quarter_steps(math::max(half.x, half.y)) * 4;
                let rim = |step| bounds.center() + half * math::direction(TAU * step as f32 / steps as f32);
                points.extend((0..steps).map(rim));
            }
            _ if item.corner_radius > 0.0 => {
                let radius = math::min(item.corner_radius, math::min(half.x, half.y));
                let steps = self.quarter_steps(radius);
                for (quarter, center) in bounds.grown(Vec2::splat(-radius)).corners().into_iter().enumerate() {
                    let angle = |step| FRAC_PI_2 * (quarter as f32 + 2.0 + step as f32 / steps as f32);
                    points.extend((0..=steps).map(|step| center + math::direction(angle(step)) * radius));
                }
            }
            _ => points.extend(bounds.corners()),
        }
        for point in points.iter_mut() {
            *point = self.to_window.transform_point2(*point);
        }
        let width = item.outline.map(|width| width * self.zoom);
        let extent = points.iter().map(|&point| Rect { min: point, max: point }).reduce(|a, b| a.union(&b));
        if extent.is_some_and(|extent| extent.grown(Vec2::splat(width.unwrap_or(0.0))).intersects(&self.area)) {
            match width {
                Some(width) => painter.stroke(points, !matches!(item.kind, Kind::Line(..)), width, item.color),
                None => fill(points, item.color, painter),
            }
        }
    }

    /// How many segments make a quarter circle look round.
    fn quarter_steps(&self, radius: f32) -> u32 {
        let stretch = self.item.scale.abs();
        ((radius * self.zoom * math::max(stretch.x, stretch.y)).sqrt() as u32).clamp(1, 31) + 1
    }
}

fn fill(points: &mut [Vec2], color: Color, painter: &mut impl Painter) {
    let area: f32 = points.windows(2).map(|edge| (edge[0] - points[0]).perp_dot(edge[1] - points[0])).sum();
    if area < 0.0 {
        points.reverse();
    }
    painter.fill(points, color);
}
