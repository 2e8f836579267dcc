//! The prefabs to place, each with a picture of itself.

use std::collections::BTreeMap;

use callboard_2d::{Color, Draw, DrawList, Rect, Vec2, Viewport, vec2};
use callboard_core::{App, Frame, Level, World};
use eframe::egui::{
    self, Align, DragValue, Key, PointerButton, Role, ScrollArea, Sense, Stroke, StrokeKind, TextEdit, Ui, WidgetInfo,
};

use super::{
    command::Command,
    extents::Extents,
    overlays::OverlayPainter,
    theme,
    viewport::{SceneFrame, Snap},
};
use crate::{
    canvas::Canvas,
    editor::{change::Change, state::EditorState},
};

/// The most that one drag places.
const MAX_ROW: usize = 1000;
const TILE: egui::Vec2 = egui::vec2(76.0, 72.0);
const PLACING: &str = "Click in the scene to place one, or drag to place a row. Escape or a right click ends it.";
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
    /// Where the row that is being dragged begins.
    row_start: Option<Vec2>,
    /// The room that a row leaves between one and the next.
    gap: f32,
    filter: String,
    /// The app with an empty first level, and the prefab files that it was made from.
    blank: Option<(App, Vec<String>)>,
    revision: Option<u64>,
    pictures: BTreeMap<Brush, (DrawList, Rect)>,
    extents: Extents,
}

/// Paints small pictures of prefabs and images.
pub(crate) struct Pictures<'a> {
    pub palette: &'a mut Palette,
    pub canvas: &'a mut Canvas,
}

impl Pictures<'_> {
    pub fn reborrow(&mut self) -> Pictures<'_> {
        Pictures { palette: self.palette, canvas: self.canvas }
    }

    pub fn prefab(&mut self, ui: &Ui, area: egui::Rect, state: &EditorState, brush: &Brush) {
        self.palette.refresh(state);
        let (list, bounds) = self.palette.picture(brush);
        paint_to_fit(ui, area, self.canvas, list, *bounds);
        if list.items().is_empty() {
            ui.painter().circle_stroke(area.center(), 7.0, Stroke::new(1.5, theme::FAINT));
        }
    }

    pub fn image(&mut self, ui: &Ui, area: egui::Rect, state: &EditorState, name: &str) {
        let (mut list, size) = (DrawList::default(), self.palette.extents.image_size(state.world(), name));
        list.background = Color::TRANSPARENT;
        list.push(Draw::image(name.to_owned()).pivot(Vec2::splat(0.5)));
        paint_to_fit(ui, area, self.canvas, &list, Rect::centered(Vec2::ZERO, size));
    }
}

fn paint_to_fit(ui: &Ui, area: egui::Rect, canvas: &mut Canvas, list: &DrawList, bounds: Rect) {
    let mut viewport = Viewport::default();
    viewport.window = vec2(area.width(), area.height());
    viewport.view.center = bounds.center();
    viewport.view.zoom = (viewport.window / bounds.size().max(Vec2::ONE)).min_element().min(2.0);
    canvas.paint(&ui.painter_at(area), area.min, list, &viewport);
}

/// The positions from `from` towards `to` at which things of this size stand side by side. A row that is nearly level
/// or upright is made exactly so.
fn row(from: Vec2, to: Vec2, size: Vec2, snap: Snap) -> Vec<Vec2> {
    let (way, pitch) = (to - from, (size / snap.step()).ceil().max(Vec2::ONE) * snap.step());
    let along = usize::from((way / pitch).y.abs() > (way / pitch).x.abs());
    let (steps, across) = ((way[along].abs() / pitch[along]).floor(), 1 - along);
    let mut stride = way / steps.max(1.0);
    stride[along] = pitch[along].copysign(way[along]);
    stride[across] = if way[across].abs() < pitch[across] { 0.0 } else { stride[across] };
    (0..=(steps as usize).min(MAX_ROW - 1)).map(|at| snap.point(from + stride * at as f32)).collect()
}

impl Palette {
    /// Forgets the pictures, when the app's content has changed.
    pub fn forget(&mut self) {
        (self.blank, self.revision, self.extents) = Default::default();
    }

    fn refresh(&mut self, state: &EditorState) {
        let texts = || state.document.prefab_files().filter_map(|at| state.document.texts().nth(at));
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

    /// Places the prefab that is dropped on the scene or armed: one at a click, and a row along a drag.
    pub fn place(&mut self, frame: &mut SceneFrame, canvas: &mut Canvas) {
        let SceneFrame { ui, response, overlay, snap, ref mut state } = *frame;
        let dropped = response.dnd_hover_payload::<Brush>().map(|brush| Brush::clone(&brush));
        let Some(brush) = dropped.clone().or(self.armed.clone()) else { return };
        let (pointer, origin, escapes, pans) = ui.input(|it| {
            (it.pointer.latest_pos(), it.pointer.press_origin(), it.key_pressed(Key::Escape), it.key_down(Key::Space))
        });
        if response.drag_started_by(PointerButton::Primary) && !pans {
            self.row_start = origin.map(|point| snap.point(overlay.position(point)));
        }
        self.row_start.take_if(|_| escapes || !response.dragged() && !response.drag_stopped());
        let Some(point) = pointer.filter(|_| response.contains_pointer() || self.row_start.is_some()) else { return };
        self.refresh(state);
        let (at, size) = (snap.point(overlay.position(point)), self.picture(&brush).1.size() + self.gap);
        let positions = row(self.row_start.unwrap_or(at), at, size, snap);
        for &at in &positions {
            self.preview(&brush, canvas, overlay, at);
        }
        if positions.len() > 1 {
            overlay.note(point - egui::vec2(0.0, 14.0), &format!("× {}", positions.len()), egui::Color32::WHITE);
        }
        let ends_row = response.drag_stopped() && self.row_start.take().is_some();
        if response.clicked() || ends_row || dropped.is_some() && response.dnd_release_payload::<Brush>().is_some() {
            state.change(&positions.into_iter().map(|at| Change::Place(brush.0.clone(), at)).collect::<Vec<_>>());
        }
        self.armed.take_if(|_| response.secondary_clicked());
    }

    /// Shows what would be placed.
    fn preview(&mut self, brush: &Brush, canvas: &mut Canvas, overlay: &OverlayPainter, at: Vec2) {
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
        let gap = ui.add(DragValue::new(&mut self.gap).range(-4096.0..=4096.0).max_decimals(1).speed(0.5));
        gap.on_hover_text("The room between those that one drag places").labelled_by(ui.weak("Gap in a row").id);
    }

    pub fn show(&mut self, ui: &mut Ui, state: &mut EditorState, canvas: &mut Canvas, commands: &mut Vec<Command>) {
        let (app, filter) = (state.world().app().clone(), self.filter.to_lowercase());
        let all = app.prefabs().map(|name| Brush(Some(name.into()))).chain([Brush(None)]);
        let brushes: Vec<_> = all.filter(|brush| brush.name().to_lowercase().contains(&filter)).collect();
        let columns = (((ui.available_width() - 12.0) / (TILE.x + ui.spacing().item_spacing.x)) as usize).max(1);
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, TILE.y, brushes.len().div_ceil(columns), |ui, rows| {
            for row in brushes.chunks(columns).take(rows.end).skip(rows.start) {
                ui.horizontal(|ui| {
                    for brush in row {
                        self.tile(ui, brush, state, canvas, commands);
                    }
                });
            }
        });
    }

    fn tile(
        &mut self,
        ui: &mut Ui,
        brush: &Brush,
        state: &mut EditorState,
        canvas: &mut Canvas,
        commands: &mut Vec<Command>,
    ) {
        let (area, response) = ui.allocate_exact_size(TILE, Sense::CLICK | Sense::DRAG);
        let (armed, name) = (self.armed.as_ref() == Some(brush), brush.name());
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, armed, format!("Place {name}")));
        response.dnd_set_drag_payload(brush.clone());
        if response.clicked() {
            self.armed = Some(brush.clone()).filter(|_| !armed);
            state.set_notice(if armed { "" } else { PLACING });
        }
        let edge = Stroke::new(1.0, if armed || response.hovered() { theme::ACCENT } else { theme::RAISED });
        ui.painter().rect(area, 4.0, if armed { theme::SELECTED } else { theme::RAISED }, edge, StrokeKind::Inside);
        let (frame, caption) = area.shrink(4.0).split_top_bottom_at_y(area.bottom() - theme::ROW);
        theme::paint_text(ui, caption, Align::Center, name, theme::TEXT);
        Pictures { palette: self, canvas }.prefab(ui, frame, state, brush);
        let Some(prefab) = &brush.0 else { return };
        if response.double_clicked() {
            commands.push(Command::OpenPrefab(Some(prefab.clone())));
        }
        response.context_menu(|ui| {
            Command::OpenPrefab(Some(prefab.clone())).item(ui, "Open prefab", state, commands);
            Command::MakeVariant(Some(prefab.clone())).item(ui, "Make a variant…", state, commands);
            Command::SelectCopies(prefab.clone()).item(ui, "Select its copies", state, commands);
            ui.separator();
            Command::DeletePrefab(prefab.clone()).item(ui, "Delete prefab", state, commands);
        });
        response.on_hover_text(name);
    }
}
