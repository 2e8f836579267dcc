//! Where a menu's rows go: one column, of which a part may scroll. Boxes are measured from the middle of the screen.

use std::ops::Range;

use callboard_2d::{Anchor, Draw, Rect, Render2d, Space, Vec2, math, vec2};
use callboard_core::FrameCx;

use crate::{
    Skin,
    page::{Page, Row, RowKind, Target},
    ui::Contents,
};

/// By default, this many lines would fill the screen's height, and this many heights of a line its width.
const SCREEN_IN_LINES: Vec2 = vec2(24.0, 20.0);

/// A window whose shorter side has fewer points than this is taken for a phone's.
const PHONE_POINTS: f32 = 500.0;
/// How high a row must be for a finger to hit it, in points.
const FINGER_POINTS: f32 = 44.0;

// Lengths in heights of a line.
pub(crate) const TITLE_HEIGHT: f32 = 1.6;
/// Between the panel's edge and the rows, and between a row's edge and its text.
pub(crate) const MARGIN: f32 = 0.6;
const ROW_PADDING: f32 = 0.25;
const GAP: f32 = 0.15;
/// A menu is at least this wide, and a label wraps rather than make it wider than the second. A menu with values is
/// at least that wide too, so that it stays as it is while they change.
const WIDTHS: [f32; 2] = [7.0, 21.0];
const MIN_CONTROL_WIDTH: f32 = 8.0;
const SCROLL_BAR_WIDTH: f32 = 0.2;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placing {
    pub center: Vec2,
    pub has_panel: bool,
}

impl Placing {
    pub const PANEL: Self = Self { center: Vec2::ZERO, has_panel: true };
}

pub(crate) struct Layout {
    pub screen: Rect,
    pub panel: Option<Rect>,
    pub line_height: f32,
    pub rows: Vec<PlacedRow>,
    /// The part of the scroll bar that stands for what is in sight.
    pub scroll_thumb: Option<Rect>,
}

pub(crate) struct PlacedRow {
    pub area: Rect,
    /// Where its value goes.
    pub control: Rect,
    /// The part of it that is in sight.
    pub clip: Option<Rect>,
}

/// A row's text, not yet placed.
pub(crate) fn text_of(row: &Row, skin: &Skin, line_height: f32) -> Draw {
    let height = if matches!(row.kind, RowKind::Title) { TITLE_HEIGHT * line_height } else { line_height };
    Draw::text(row.text.clone(), height).font(skin.font.clone())
}

pub(crate) fn overlap(a: Rect, b: Rect) -> Option<Rect> {
    let (min, max) = (a.min.max(b.min), a.max.min(b.max));
    min.cmplt(max).all().then(|| Rect::new(min.x, min.y, max.x - min.x, max.y - min.y))
}

impl Layout {
    /// It also leaves in the page where everything is, for the next frame's pointer.
    pub fn new(cx: &mut FrameCx, skin: &Skin, placing: Placing, contents: &Contents, page: &mut Page) -> Self {
        let (rows, screen) = (&contents.rows, cx.viewport().visible(Space::Screen(Anchor::Center)));
        let line = skin.text_height.unwrap_or((screen.size() / SCREEN_IN_LINES).min_element());
        let room = (screen.size() - 4.0 * MARGIN * line).max(Vec2::splat(line));

        let text_widths: Vec<_> = rows.iter().map(|row| cx.measure(&text_of(row, skin, line)).size.x).collect();
        let wanted = rows.iter().zip(&text_widths).map(|(row, width)| {
            let padded = width + 2.0 * MARGIN * line;
            match row.kind {
                RowKind::Label => math::min(padded, WIDTHS[1] * line),
                _ if row.kind.has_value() => math::max(padded + MIN_CONTROL_WIDTH * line, WIDTHS[1] * line),
                _ => padded,
            }
        });
        let width = math::min(wanted.fold(WIDTHS[0] * line, math::max), room.x);
        let heights = rows.iter().map(|row| match row.kind.takes_focus() {
            true => (1.0 + ROW_PADDING + GAP) * line,
            false => cx.measure(&text_of(row, skin, line).wrap(width)).size.y + (ROW_PADDING + GAP) * line,
        });
        let mut heights: Vec<_> = heights.collect();
        let viewport = cx.viewport();
        if viewport.window.min_element() < PHONE_POINTS {
            let finger = FINGER_POINTS / viewport.scale(Space::Screen(Anchor::Center));
            grow_rows(contents, &mut heights, finger - (1.0 + ROW_PADDING) * line, room.y);
        }
        let tops = tops_of(&heights);

        let (list, list_height) = scrolled_rows(contents, &tops, room.y);
        page.scroll_range = math::max(tops[list.end] - tops[list.start] - list_height, 0.0);
        let focusable: Vec<_> = (0..rows.len()).filter(|&at| rows[at].kind.takes_focus()).collect();
        page.focus = page.focus.min(focusable.len().saturating_sub(1));
        if let Some(&at) =
            focusable.get(page.focus).filter(|at| std::mem::take(&mut page.follows_focus) && list.contains(at))
        {
            // The labels above the first row that takes the focus come into sight with it.
            let top = if focusable.iter().find(|at| list.contains(at)) == Some(&at) {
                0.0
            } else {
                tops[at] - tops[list.start]
            };
            page.scroll = math::max(math::min(page.scroll, top), tops[at + 1] - tops[list.start] - list_height);
        }
        page.scroll = page.scroll.clamp(0.0, page.scroll_range);

        let size = vec2(width, tops[rows.len()] - page.scroll_range);
        let leeway = ((room - size) / 2.0).max(Vec2::ZERO);
        let body = Rect::centered(screen.center() + placing.center.clamp(-leeway, leeway), size);
        let sight = Rect::new(body.min.x, body.min.y + tops[list.start], width, list_height);
        let place = |at: usize| {
            let lift = if list.contains(&at) {
                page.scroll
            } else if at >= list.end {
                page.scroll_range
            } else {
                0.0
            };
            let area = Rect::new(body.min.x, body.min.y + tops[at] - lift, width, tops[at + 1] - tops[at] - GAP * line);
            // A slider or a choice has a width of its own. Text may take all that the row's own leaves.
            let left_over = width - text_widths[at] - 3.0 * MARGIN * line;
            let is_text = matches!(rows[at].kind, RowKind::Button(_) | RowKind::Field(_));
            let control_width =
                math::max(if is_text { left_over } else { 0.0 }, math::min(MIN_CONTROL_WIDTH * line, width / 2.0));
            let control =
                Rect::new(area.max.x - MARGIN * line - control_width, area.min.y, control_width, area.size().y);
            PlacedRow { area, control, clip: if list.contains(&at) { overlap(area, sight) } else { Some(area) } }
        };
        let placed: Vec<_> = (0..rows.len()).map(place).collect();

        let target = |&at: &usize| Target {
            area: placed[at].clip,
            control: placed[at].control,
            is_field: matches!(rows[at].kind, RowKind::Field(_)),
        };
        (page.targets, page.line_height) = (focusable.iter().map(target).collect(), line);
        let bar = Rect::new(
            body.max.x + (MARGIN - SCROLL_BAR_WIDTH) / 2.0 * line,
            sight.min.y,
            SCROLL_BAR_WIDTH * line,
            list_height,
        );
        page.scroll_bar = (page.scroll_range > 0.0).then_some(bar);
        let share = list_height / (list_height + page.scroll_range);
        let scroll_thumb = page
            .scroll_bar
            .map(|bar| Rect::new(bar.min.x, bar.min.y + page.scroll * share, bar.size().x, list_height * share));
        let panel = placing.has_panel.then(|| body.grown(Vec2::splat(MARGIN * line)));
        Self { screen, panel, line_height: line, rows: placed, scroll_thumb }
    }
}

/// Each row's top, and last the bottom of all.
fn tops_of(heights: &[f32]) -> Vec<f32> {
    let mut tops = vec![0.0];
    for height in heights {
        tops.push(tops[tops.len() - 1] + height);
    }
    tops
}

/// Makes each row that takes the focus higher by `wanted`, or by as much as pushes no row out of sight.
fn grow_rows(contents: &Contents, heights: &mut [f32], wanted: f32, room: f32) {
    let tops = tops_of(heights);
    let (list, list_height) = scrolled_rows(contents, &tops, room);
    let spare = room - (tops[heights.len()] - (tops[list.end] - tops[list.start]) + list_height);
    let growing = (0..heights.len()).filter(|&at| contents.rows[at].kind.takes_focus());
    let in_sight = growing.clone().filter(|at| !list.contains(at) || tops[*at] - tops[list.start] < list_height);
    // One share is left over, so that rounding cannot make the menu scroll.
    let growth = math::min(wanted, spare / (in_sight.count() + 1) as f32);
    if growth > 0.0 {
        for at in growing {
            heights[at] += growth;
        }
    }
}

/// The rows that scroll, and the height in which they do. If the others leave the list no row, all but the title scrolls.
fn scrolled_rows(contents: &Contents, tops: &[f32], room: f32) -> (Range<usize>, f32) {
    let (count, height_of) = (contents.rows.len(), |rows: Range<usize>| tops[rows.end] - tops[rows.start]);
    let left_for = |list: &Range<usize>| room - height_of(0..count) + height_of(list.clone());
    let own =
        contents.list.clone().filter(|(list, _)| left_for(list) >= height_of(list.start..list.end.min(list.start + 2)));
    let titles = contents.rows.iter().take_while(|row| matches!(row.kind, RowKind::Title)).count();
    let (list, in_sight) = own.unwrap_or((titles..count, count));
    let wanted = height_of(list.start..list.end.min(list.start.saturating_add(in_sight.max(1))));
    let height = math::min(wanted, math::max(left_for(&list), 0.0));
    (list, height)
}
