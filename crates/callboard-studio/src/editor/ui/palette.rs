//! The prefabs to place, each with a picture of itself.

use std::collections::BTreeMap;

use callboard_2d::{Color, DrawList, Rect, Vec2, Viewport, vec2};
use callboard_core::{App, Frame, Level, World};
use eframe::egui::{self, Align, Role, ScrollArea, Sense, Stroke, StrokeKind, TextEdit, Ui, WidgetInfo};

use super::{extents::Extents, overlays::OverlayPainter, theme};
use crate::{
    canvas::Canvas,
    editor::{change::Change, state::EditorState},
};

const TILE: egui::Vec2 = egui::vec2(76.0, 72.0);
/// A name that no game's level has.
const NO_LEVEL: &str = "\0";

/// A prefab, or with `None` an empty actor.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Brush(pub Option<String>);

impl Brush {
    fn name(&self) -> &str {
        self.0.as_deref().unwrap_or("(empty)")
    }
}

#[derive(Default)]
pub(crate) struct Palette {
    /// What a click in the scene places.
    pub armed: Option<Brush>,
    filter: String,
    /// The app with an empty first level, and the prefab files that it was made from.
    blank: Option<(App, Vec<String>)>,
    revision: Option<u64>,
    pictures: BTreeMap<Brush, (DrawList, Rect)>,
}

impl Palette {
    /// Forgets the pictures, when the app's content has changed.
    pub fn forget(&mut self) {
        (self.blank, self.revision) = (None, None);
    }

    fn refresh(&mut self, state: &EditorState) {
        let texts = || state.document.texts().skip(1);
        let is_checked = self.revision.replace(state.revision) == Some(state.revision);
        if !is_checked && !self.blank.as_ref().is_some_and(|(_, known)| texts().eq(known)) {
            let app =
                state.loaded_level.world.app().to_builder().level(NO_LEVEL, Level::new()).first_level(NO_LEVEL).build();
            self.blank = app.ok().map(|app| (app, texts().map(Into::into).collect()));
            self.pictures.clear();
        }
    }

    /// What the prefab's own render hooks draw of it, alone in an edited world.
    fn picture(&mut self, brush: &Brush) -> &(DrawList, Rect) {
        self.pictures.entry(brush.clone()).or_insert_with(|| {
            let (mut list, mut bounds) = (DrawList::default(), Rect::default());
            if let Some((app, _)) = &self.blank {
                // Faults are ignored here, since they show when the prefab is placed.
                let mut world = World::builder(app).on_fault(|_| {}).edited();
                let actor = Change::Place(brush.0.clone(), Vec2::ZERO).apply(&mut world).ok().flatten();
                bounds = actor.and_then(|actor| Extents::default().of_subtree(&world, actor)).unwrap_or_default();
                // The picture is painted at any size, so all of it must be in sight.
                let viewport = world.local::<Viewport>();
                (viewport.pinned, viewport.window) = (true, Vec2::splat(1e9));
                world.render(Frame::new(0.0, 0.0));
                list = std::mem::take(world.local());
            }
            list.clear_screen();
            list.background = Color::TRANSPARENT;
            (list, bounds)
        })
    }

    /// Shows what a click would place.
    pub fn preview(&mut self, brush: &Brush, canvas: &mut Canvas, overlay: &OverlayPainter, at: Vec2) {
        let ((list, bounds), mut viewport, mut painter) =
            (self.picture(brush), overlay.viewport, overlay.painter.clone());
        viewport.view.center -= at;
        painter.multiply_opacity(0.65);
        canvas.paint(&painter, overlay.origin, list, &viewport);
        overlay.highlight(bounds.translated(at), Some(at), theme::ACCENT);
    }

    pub fn toolbar(&mut self, ui: &mut Ui) {
        ui.add(TextEdit::singleline(&mut self.filter).hint_text("Filter").desired_width(140.0))
            .accessible_name("Filter prefabs");
    }

    pub fn show(&mut self, ui: &mut Ui, state: &mut EditorState, canvas: &mut Canvas) {
        self.refresh(state);
        let (app, filter) = (state.world().app().clone(), self.filter.to_lowercase());
        let all = app.prefabs().map(|name| Brush(Some(name.into()))).chain([Brush(None)]);
        let brushes: Vec<_> = all.filter(|brush| brush.name().to_lowercase().contains(&filter)).collect();
        let columns = (((ui.available_width() - 12.0) / (TILE.x + ui.spacing().item_spacing.x)) as usize).max(1);
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, TILE.y, brushes.len().div_ceil(columns), |ui, rows| {
            for row in brushes.chunks(columns).take(rows.end).skip(rows.start) {
                ui.horizontal(|ui| {
                    for brush in row {
                        self.tile(ui, brush, state, canvas);
                    }
                });
            }
        });
    }

    fn tile(&mut self, ui: &mut Ui, brush: &Brush, state: &mut EditorState, canvas: &mut Canvas) {
        let (area, response) = ui.allocate_exact_size(TILE, Sense::CLICK | Sense::DRAG);
        let (armed, name) = (self.armed.as_ref() == Some(brush), brush.name());
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, armed, format!("Place {name}")));
        response.dnd_set_drag_payload(brush.clone());
        if response.clicked() {
            self.armed = Some(brush.clone()).filter(|_| !armed);
            state.set_notice(if armed { "" } else { "Click in the scene to place. Escape or a right click ends it." });
        }
        let edge = Stroke::new(1.0, if armed || response.hovered() { theme::ACCENT } else { theme::RAISED });
        ui.painter().rect(area, 4.0, if armed { theme::SELECTED } else { theme::RAISED }, edge, StrokeKind::Inside);
        let (frame, caption) = area.shrink(4.0).split_top_bottom_at_y(area.bottom() - theme::ROW);
        theme::paint_text(ui, caption, Align::Center, name, theme::TEXT);

        let ((list, bounds), mut viewport) = (self.picture(brush), Viewport::default());
        viewport.window = vec2(frame.width(), frame.height());
        viewport.view.center = bounds.center();
        viewport.view.zoom = (viewport.window / bounds.size().max(Vec2::ONE)).min_element().min(2.0);
        canvas.paint(&ui.painter_at(frame), frame.min, list, &viewport);
        if list.items().is_empty() {
            ui.painter().circle_stroke(frame.center(), 7.0, Stroke::new(1.5, theme::FAINT));
        }
        response.on_hover_text(name);
    }
}
