//! The world: through the editor's own camera, or as the game shows it.

use std::{collections::BTreeSet, time::Duration};

use callboard_2d::{Color, DrawList, Images, Overlay, Rect, Spatial, Transform, Vec2, Viewport, vec2};
use callboard_core::{Actor, Frame, Inspect};
use eframe::egui::{
    self, Align, CursorIcon, DragValue, Key, Layout, PointerButton, Response, Role, Sense, Stroke, StrokeKind, Ui,
    WidgetInfo,
};

use super::{
    command::{Command, actor_menu},
    extents::{Extents, bounding_box},
    overlays::{MAX_MARKERS, OverlayPainter},
    palette::{Brush, Palette},
    theme,
};
use crate::{
    canvas::Canvas,
    editor::{change::Change, play::FrameOrders, state::EditorState},
};

const ZOOMS: (f32, f32) = (0.01, 64.0);
/// How near a click must be, in points, to a node that shows nothing.
const PICK_RADIUS: f32 = 7.0;
const BACKGROUND: Color = Color::hex(0x2e3340);

enum Drag {
    /// Moves nodes, each given with its position when the drag began. The last one snaps to the grid.
    Move(Vec<(Actor, Vec2)>),
    Frame,
    Pan,
}

pub(crate) struct Scene {
    /// Whether it shows the game's own view.
    pub as_game: bool,
    pub center: Vec2,
    pub zoom: f32,
    /// Frame the selection, or everything, as soon as the size is known.
    pub wants_framing: bool,
    pub canvas: Canvas,
    snap: bool,
    grid: f32,
    colliders: bool,
    contacts: bool,
    culling: bool,
    /// The names of the plugins' overlays that are on.
    overlays: BTreeSet<&'static str>,
    extents: Extents,
    /// The drag in progress, and where in the world it began.
    drag: Option<(Drag, Vec2)>,
    /// What the draw list was last made for.
    rendered: Option<((u64, u64), Viewport)>,
    /// The speed of play, or `None` while it must wait.
    pub speed: Option<f32>,
    /// The top left corner in the last frame.
    pub origin: egui::Pos2,
    pointed_at: bool,
    /// Where in the world the pointer is, if it is over the scene, and where the scene's menu was last opened.
    pub pointer: Option<Vec2>,
    menu_position: Vec2,
}

impl Scene {
    pub fn new() -> Self {
        Self {
            as_game: false,
            center: Vec2::ZERO,
            zoom: 1.0,
            wants_framing: true,
            canvas: Canvas::new(Images::new()),
            snap: true,
            grid: 8.0,
            colliders: false,
            contacts: false,
            culling: false,
            overlays: BTreeSet::new(),
            extents: Extents::default(),
            drag: None,
            rendered: None,
            speed: None,
            origin: egui::Pos2::ZERO,
            pointed_at: false,
            pointer: None,
            menu_position: Vec2::ZERO,
        }
    }

    /// Takes the images of another app.
    pub fn reset(&mut self, state: &EditorState) {
        self.canvas = Canvas::sharp(state.base.service::<Images>().map(|it| Images::clone(it)).unwrap_or_default());
        (self.extents, self.rendered, self.drag) = (Extents::default(), None, None);
    }

    /// Whether the pointer is over the game's own view.
    pub fn is_pointed_at(&self) -> bool {
        self.as_game && self.pointed_at
    }

    /// How far an arrow key moves things.
    pub fn step(&self) -> f32 {
        if self.snap { self.grid } else { 1.0 }
    }

    /// Snaps a position to the grid. Holding Ctrl inverts the Snap setting.
    fn snapped(&self, position: Vec2, ui: &Ui) -> Vec2 {
        let step = if self.snap != ui.input(|input| input.modifiers.command) { self.grid } else { 0.0 };
        let fine = 2_f32.powf(-self.zoom.log2().floor().max(0.0));
        (position / step.max(fine)).round() * step.max(fine)
    }

    pub fn toolbar(&mut self, ui: &mut Ui, state: &EditorState) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.as_game, false, "Scene");
            ui.selectable_value(&mut self.as_game, true, "Game");
            ui.separator();
            ui.toggle_value(&mut self.snap, "Snap");
            ui.add(DragValue::new(&mut self.grid).range(0.125..=4096.0).speed(0.25)).accessible_name("Grid size");
            ui.separator();
            ui.toggle_value(&mut self.colliders, "Colliders");
            ui.toggle_value(&mut self.contacts, "Contacts");
            ui.toggle_value(&mut self.culling, "Culling");
            for &Overlay { name, .. } in state.world().services::<Overlay>().map(|overlay| &**overlay) {
                if ui.selectable_label(self.overlays.contains(name), name).clicked() && !self.overlays.remove(name) {
                    self.overlays.insert(name);
                }
            }
            if !self.as_game {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.weak(format!("{:.0}%", self.zoom * 100.0))
                });
            }
        });
    }

    pub fn show(&mut self, ui: &mut Ui, state: &mut EditorState, palette: &mut Palette, commands: &mut Vec<Command>) {
        let (area, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Viewport"));
        (self.pointed_at, self.origin) = (response.contains_pointer(), area.min);
        let size = vec2(area.width(), area.height()).max(Vec2::ONE);
        if std::mem::take(&mut self.wants_framing) {
            self.frame(state, size);
        }
        if !self.as_game {
            self.pan_and_zoom(ui, &response);
        }
        let viewport = self.render(ui, state, size);
        let overlay = OverlayPainter { painter: ui.painter_at(area), origin: area.min, viewport };
        overlay.painter.rect_filled(area, 0.0, egui::Color32::BLACK);
        self.canvas.paint(&overlay.painter, area.min, state.world_mut().local::<DrawList>(), &viewport);
        self.draw_overlays(&overlay, state);
        self.pointer = response.hover_pos().map(|point| overlay.position(point));
        self.menu_position = self.pointer.filter(|_| response.secondary_clicked()).unwrap_or(self.menu_position);

        let dropped = response.dnd_hover_payload::<Brush>().map(|brush| Brush::clone(&brush));
        match dropped.clone().or(palette.armed.clone().filter(|_| !self.as_game)) {
            Some(brush) if response.contains_pointer() => {
                let at = self.snapped(overlay.position(ui.input(|it| it.pointer.latest_pos()).unwrap_or_default()), ui);
                palette.preview(&brush, &mut self.canvas, &overlay, at);
                if response.clicked() || dropped.is_some() && response.dnd_release_payload::<Brush>().is_some() {
                    state.change(&[Change::Place(brush.0, at)]);
                }
                palette.armed.take_if(|_| response.secondary_clicked());
            }
            _ if self.as_game && state.is_running() => self.drag = None,
            _ => {
                self.select_and_drag(ui, &response, &overlay, state);
                response.context_menu(|ui| {
                    Command::PlayFrom(Some(self.menu_position)).item(ui, "Play from here", state, commands);
                    ui.separator();
                    actor_menu(ui, state, commands);
                });
            }
        }
        if state.play.is_some() {
            let color = if state.is_running() { theme::ACTIVE } else { theme::TUNED };
            overlay.painter.rect_stroke(area, 0.0, Stroke::new(1.5, color), StrokeKind::Inside);
        }
    }

    fn frame(&mut self, state: &EditorState, size: Vec2) {
        let world = state.world();
        let chosen =
            state.selection.iter().filter_map(|&node| self.extents.of_subtree(world, node)).reduce(|a, b| a.union(&b));
        let all = || self.extents.all(world, state.version()).iter().map(|it| it.1).reduce(|a, b| a.union(&b));
        let bounds = chosen.or_else(all).unwrap_or_default();
        self.center = bounds.center();
        self.zoom = (size * 0.9 / bounds.size().max(Vec2::ONE)).min_element().clamp(ZOOMS.0, 2.0);
    }

    fn pan_and_zoom(&mut self, ui: &Ui, response: &Response) {
        let by_button = response.dragged_by(PointerButton::Middle) || response.dragged_by(PointerButton::Secondary);
        if by_button || matches!(self.drag, Some((Drag::Pan, _))) {
            self.center -= vec2(response.drag_delta().x, response.drag_delta().y) / self.zoom;
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        }
        if let Some(pointer) = response.hover_pos() {
            let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta(), input.zoom_delta()));
            let from_middle = vec2(pointer.x - response.rect.center().x, pointer.y - response.rect.center().y);
            let zoom = (self.zoom * pinch * (scroll.y / 400.0).exp()).clamp(ZOOMS.0, ZOOMS.1);
            self.center += from_middle / self.zoom - from_middle / zoom - vec2(scroll.x, 0.0) / zoom;
            self.zoom = zoom;
        }
    }

    /// Runs the frame of a play, makes the draw list unless nothing has changed, and gives the view that it was made for.
    fn render(&mut self, ui: &Ui, state: &mut EditorState, size: Vec2) -> Viewport {
        let mut viewport = Viewport::default();
        (viewport.window, viewport.pinned) = (size, !self.as_game);
        if !self.as_game {
            (viewport.view.center, viewport.view.zoom) = (self.center, self.zoom);
        }
        let is_stale = self.rendered != Some((state.version(), viewport));
        let (halt, has_rendered) = match &mut state.play {
            Some(play) => {
                let (breakpoints, watch_options) = (state.breakpoints.clone(), state.watch_options);
                let (advances, speed) = (self.speed.is_some(), self.speed.unwrap_or_default());
                let elapsed = Duration::from_secs_f32(ui.input(|input| input.stable_dt));
                play.frame(elapsed, FrameOrders { advances, speed, breakpoints, watch_options, viewport, is_stale })
            }
            None if is_stale => {
                *state.loaded_level.world.local() = viewport;
                state.loaded_level.world.render(Frame::new(0.0, 0.0));
                (None, true)
            }
            None => (None, false),
        };
        state.halt(halt);
        self.rendered = Some((state.version(), viewport));
        if has_rendered && !self.as_game {
            *state.world_mut().local() = viewport;
            let list = state.world_mut().local::<DrawList>();
            list.clear_screen();
            list.background = BACKGROUND;
        }
        *state.world_mut().local()
    }

    fn draw_overlays(&mut self, overlay: &OverlayPainter, state: &EditorState) {
        let (world, visible_area) = (state.world(), overlay.visible_area());
        if !self.as_game || self.contacts || self.culling {
            let all = self.extents.all(world, state.version()).iter().copied();
            let visible_nodes: Vec<_> =
                all.filter(|(_, extent)| extent.intersects(&visible_area.grown(Vec2::ONE))).collect();
            if !self.as_game {
                overlay.grid(self.grid);
                overlay.markers(state, &visible_nodes);
            }
            if self.culling {
                overlay.culling(world, &visible_nodes);
            }
            if self.contacts {
                overlay.contacts(world, &visible_nodes);
            }
        }
        if self.colliders {
            overlay.colliders(world);
        }
        for plugin in world.services::<Overlay>().filter(|plugin| self.overlays.contains(plugin.name)) {
            overlay.marks((plugin.draw)(world, visible_area, &state.selection));
        }
        for &node in state.selection.iter().rev().take(MAX_MARKERS).filter(|_| !(self.as_game && state.is_running())) {
            if let Some(extent) = self.extents.of_subtree(world, node).filter(|_| world.is_alive(node)) {
                overlay.highlight(extent, world.world_position(node).ok(), theme::TUNED);
            }
        }
    }

    /// The smallest thing at a position, and the placement that it came with.
    fn pick(&mut self, state: &EditorState, overlay: &OverlayPainter, at: Vec2) -> Option<(Actor, Actor)> {
        let reach = |extent: &Rect| (Vec2::splat(PICK_RADIUS / overlay.scale()) - extent.size() / 2.0).max(Vec2::ZERO);
        let all = self.extents.all(state.world(), state.version()).iter().rev();
        let hits = all.filter(|(_, extent)| extent.grown(reach(extent)).contains(at));
        let hit = hits.min_by(|a, b| a.1.size().element_product().total_cmp(&b.1.size().element_product()))?.0;
        Some((hit, owner(state, hit)))
    }

    fn select_and_drag(&mut self, ui: &Ui, response: &Response, overlay: &OverlayPainter, state: &mut EditorState) {
        let toggle = ui.input(|input| input.modifiers.shift || input.modifiers.command);
        let Some(pointer) = response.interact_pointer_pos().map(|point| overlay.position(point)) else {
            self.drag = None;
            return;
        };
        if response.clicked() || response.secondary_clicked() {
            let picked = self.pick(state, overlay, pointer);
            let node = picked.map(|(hit, owner)| if response.double_clicked() { hit } else { owner });
            if response.clicked() || node.is_some_and(|node| !state.selection.contains(&node)) {
                state.select(node, toggle);
            }
        }
        if response.drag_started_by(PointerButton::Primary) {
            let from = ui.input(|input| input.pointer.press_origin()).map_or(pointer, |point| overlay.position(point));
            self.drag = Some((self.start_drag(ui, state, overlay, from), from));
        }
        if ui.input(|input| input.key_pressed(Key::Escape)) && self.drag.take().is_some() {
            state.cancel_pending_edit();
        }
        match &self.drag {
            Some((Drag::Move(nodes), from)) => {
                let lead = nodes.last().map_or(*from, |(_, start)| *start);
                let shift = self.snapped(lead + pointer - *from, ui) - lead;
                state.change(&moves(state, nodes.iter().map(|&(node, start)| (node, start + shift))));
            }
            Some((Drag::Frame, from)) => {
                let frame = bounding_box([*from, pointer]).unwrap_or_default();
                let (fill, stroke) = (theme::ACCENT.gamma_multiply(0.15), Stroke::new(1.0, theme::ACCENT));
                overlay.painter.rect(overlay.rect(frame), 0.0, fill, stroke, StrokeKind::Inside);
                if response.drag_stopped() {
                    let all = self.extents.all(state.world(), state.version()).iter();
                    let inside = all.filter(|(_, it)| frame.contains(it.min) && frame.contains(it.max));
                    let mut chosen: Vec<_> = inside.map(|&(node, _)| owner(state, node)).collect();
                    chosen.extend(state.selection.iter().filter(|_| toggle));
                    chosen.sort_unstable();
                    chosen.dedup();
                    state.selection = chosen;
                }
            }
            _ => {}
        }
        self.drag.take_if(|_| response.drag_stopped());
    }

    fn start_drag(&mut self, ui: &Ui, state: &mut EditorState, overlay: &OverlayPainter, at: Vec2) -> Drag {
        if ui.input(|input| input.key_down(Key::Space) || input.modifiers.alt) {
            return Drag::Pan;
        }
        let Some((hit, owner)) = self.pick(state, overlay, at) else { return Drag::Frame };
        let chosen = std::iter::successors(Some(hit), |&node| state.world().parent(node))
            .find(|it| state.selection.contains(it));
        let lead = chosen.unwrap_or(owner);
        state.selection.retain(|&node| chosen.is_some() && node != lead);
        state.selection.push(lead);
        Drag::Move(positions(state).collect())
    }
}

/// The nearest node at or above this one that can be moved as a whole: not a part, and not one of a prefab's.
fn owner(state: &EditorState, node: Actor) -> Actor {
    let is_whole =
        |&node: &Actor| !state.world().is_part(node) && !state.placements().row(node).is_some_and(|it| it.from_prefab);
    std::iter::successors(Some(node), |&node| state.world().parent(node)).find(is_whole).unwrap_or(node)
}

/// The selected nodes that can be moved, and where they are.
pub(crate) fn positions(state: &EditorState) -> impl Iterator<Item = (Actor, Vec2)> {
    let movable = state.topmost_selected().into_iter().filter(|&node| state.world().has::<Transform>(node));
    movable.filter_map(|node| Some((node, state.world().world_position(node).ok()?)))
}

/// The changes that bring nodes to these positions in the world.
pub(crate) fn moves(state: &EditorState, goals: impl Iterator<Item = (Actor, Vec2)>) -> Vec<Change> {
    let world = state.world();
    let change = |(node, goal): (Actor, Vec2)| {
        let parent = world.parent(node).and_then(|parent| world.world_pose(parent).ok());
        let local = |at| parent.map_or(at, |parent| parent.to_local(at));
        let (old, new) = (world.of::<Transform>(node).ok()?.position, local(goal));
        // The way to world space and back rounds, which must not change a coordinate that has not moved.
        let new = Vec2::select(new.cmpeq(local(world.world_position(node).ok()?)), old, new);
        (new != old).then(|| Change::position(node, new))
    };
    goals.filter_map(change).collect()
}
