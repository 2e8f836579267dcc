//! From a menu's placed rows to draw items.

use callboard_2d::{Anchor, Color, Draw, Rect, Render2d, Vec2, vec2};
use callboard_core::FrameCx;

use crate::{
    Part, Skin,
    layout::{Layout, MARGIN, PlacedRow, overlap, text_of},
    page::{Page, Row, RowKind},
};

pub(crate) fn paint(cx: &mut FrameCx, skin: &Skin, layout: &Layout, rows: &[Row], page: &Page) {
    let mut painter = Painter { cx, skin, line: layout.line_height, is_bare: layout.panel.is_none() };
    if let Some(panel) = layout.panel {
        painter.put(block(layout.screen, skin.shade), None);
        painter.background(Part::Panel, panel, None);
    }
    let mut focusable = 0..;
    for (row, placed) in rows.iter().zip(&layout.rows) {
        let has_focus = row.kind.takes_focus() && focusable.next() == Some(page.focus);
        if let Some(clip) = placed.clip {
            painter.row(row, placed, clip, has_focus);
        }
    }
    for (part, opacity) in [(page.scroll_bar, 0.15), (layout.scroll_thumb, 0.7)] {
        if let Some(part) = part {
            painter.put(block(part, skin.text.faded(opacity)).rounded(part.size().x / 2.0), None);
        }
    }
}

fn block(area: Rect, color: Color) -> Draw {
    Draw::rect(area.size()).at(area.center()).color(color)
}

struct Painter<'a, 'b> {
    cx: &'a mut FrameCx<'b>,
    skin: &'a Skin,
    line: f32,
    is_bare: bool,
}

impl Painter<'_, '_> {
    fn put(&mut self, item: Draw, clip: Option<Rect>) {
        let item = item.screen(Anchor::Center).layer(self.skin.layer);
        self.cx.draw(match clip {
            Some(clip) => item.clip(clip),
            None => item,
        });
    }

    fn background(&mut self, part: Part, area: Rect, clip: Option<Rect>) {
        let Skin { panel, accent, text, shapes, .. } = *self.skin;
        let (corner, edge) = (0.25 * self.line, 0.08 * self.line);
        let shapes = shapes.map(|shapes| shapes(part, area)).unwrap_or_else(|| match part {
            Part::Panel => [block(area, panel), block(area, accent.faded(0.6)).outline(edge)]
                .map(|it| it.rounded(2.0 * corner))
                .into(),
            Part::Row => vec![block(area, if self.is_bare { panel } else { text.faded(0.07) }).rounded(corner)],
            Part::FocusedRow => vec![block(area, accent).rounded(corner)],
        });
        for shape in shapes {
            self.put(shape, clip);
        }
    }

    fn row(&mut self, row: &Row, &PlacedRow { area, control, .. }: &PlacedRow, clip: Rect, has_focus: bool) {
        let (skin, line) = (self.skin, self.line);
        let color = match row.kind {
            _ if has_focus => skin.on_accent,
            _ if row.is_warning => skin.warning,
            RowKind::Title => skin.accent,
            _ => skin.text,
        };
        let text = text_of(row, skin, line).color(color);
        if !row.kind.takes_focus() {
            // With no panel, it must read on any background.
            let text = if self.is_bare { text.halo(0.08 * line, skin.panel) } else { text };
            return self.put(text.wrap(area.size().x).at(area.center()), Some(clip));
        }
        self.background(if has_focus { Part::FocusedRow } else { Part::Row }, area, Some(clip));
        if !row.kind.has_value() {
            return self.put(text.at(area.center()), Some(clip));
        }
        let (left, middle) = (area.min.x + MARGIN * line, area.center().y);
        let own = Rect::new(left, area.min.y, control.min.x - left, area.size().y);
        if let Some(own) = overlap(own, clip) {
            self.put(text.align(Anchor::Left).at(vec2(left, middle)), Some(own));
        }

        let Some(within) = overlap(control, clip) else { return };
        let value = |text: &str| Draw::text(text.to_owned(), line).font(skin.font.clone()).color(color);
        let right = vec2(control.max.x, middle);
        match &row.kind {
            RowKind::Button(Some(text)) => {
                // What does not fit loses its end.
                let fits = self.cx.measure(&value(text)).size.x <= control.size().x;
                let (anchor, at) =
                    if fits { (Anchor::Right, right) } else { (Anchor::Left, vec2(control.min.x, middle)) };
                self.put(value(text).align(anchor).at(at), Some(within));
            }
            &RowKind::Slider(share) => {
                let track = Rect::centered(control.center(), vec2(control.size().x, 0.18 * line));
                let filled = Rect::new(track.min.x, track.min.y, track.size().x * share, track.size().y);
                let knob = Draw::circle(0.3 * line).at(vec2(filled.max.x, middle)).color(color);
                [block(track, color.faded(0.3)), block(filled, color), knob]
                    .into_iter()
                    .for_each(|it| self.put(it, Some(clip)));
            }
            RowKind::Choice(text) => {
                self.put(value(text).at(control.center()), Some(within));
                for (side, tip) in [(-1.0, control.min.x), (1.0, control.max.x)] {
                    let arrow =
                        [Vec2::ZERO, vec2(-0.4 * side, 0.25), vec2(-0.4 * side, -0.25)].map(|point| point * line);
                    self.put(Draw::polygon(arrow).at(vec2(tip, middle)).color(color), Some(clip));
                }
            }
            RowKind::Field(text) => {
                // Its end is where the typing goes, so what does not fit loses its start.
                let caret = Rect::centered(right - Vec2::X * 0.04 * line, vec2(0.08, 0.9) * line);
                self.put(value(text).align(Anchor::Right).at(right - Vec2::X * 0.15 * line), Some(within));
                let underline = Rect::new(control.min.x, middle + 0.48 * line, control.size().x, 0.05 * line);
                self.put(block(underline, color.faded(0.4)), Some(within));
                if has_focus {
                    self.put(block(caret, color), Some(within));
                }
            }
            RowKind::Title | RowKind::Label | RowKind::Button(None) => {}
        }
    }
}
