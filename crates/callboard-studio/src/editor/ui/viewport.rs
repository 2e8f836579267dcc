//! The world: through the editor's own camera, or as the game shows it.

use std::{collections::BTreeSet, time::Duration};

use callboard_2d::{Color, DrawList, Images, Overlay, Rect, Spatial, Vec2, Viewport, vec2};
use callboard_core::{Actor, Frame, Inspect};
use eframe::egui::{
    self, Align, CursorIcon, DragValue, Layout, PointerButton, Response, Role, Sense, Stroke, StrokeKind, Ui,
    UiBuilder, WidgetInfo,
};
use serde::{Deserialize, Serialize};

use super::{
    command::{Command, actor_menu},
    extents::Extents,
    handles::{Handles, Tool},
    icons,
    links::Links,
    overlays::{MAX_MARKERS, OverlayPainter},
    palette::{Brush, Palette},
    picking::{self, Picking},
    theme,
};
use crate::{
    canvas::Canvas,
    editor::{
        flags::Flag,
        play::FrameOrders,
        state::{EditorState, lineage},
    },
};

pub(crate) const ZOOMS: (f32, f32) = (0.01, 64.0);
pub(crate) const GRIDS: (f32, f32) = (0.125, 4096.0);
const BACKGROUND: Color = Color::hex(0x2e3340);
const PREFAB_BACKGROUND: Color = Color::hex(0x26374f);
/// How many of the nodes under the pointer the scene's menu lists.
const MAX_LISTED: usize = 20;

/// The switches of the scene's toolbar. They are remembered from one session to the next.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SceneOptions {
    snap: bool,
    pub grid: f32,
    colliders: bool,
    links: bool,
    contacts: bool,
    culling: bool,
    /// The names of the plugins' overlays that are on.
    overlays: BTreeSet<String>,
}

impl Default for SceneOptions {
    fn default() -> Self {
        let overlays = BTreeSet::new();
        Self { snap: true, grid: 8.0, colliders: false, links: true, contacts: false, culling: false, overlays }
    }
}

/// How positions are rounded at this moment.
#[derive(Clone, Copy)]
pub(crate) struct Snap {
    pub is_on: bool,
    grid: f32,
    /// The step with no grid: a unit, or less in a view that is zoomed in.
    pub finest: f32,
}

impl Snap {
    pub fn step(self) -> f32 {
        if self.is_on { self.grid.max(self.finest) } else { self.finest }
    }

    pub fn point(self, position: Vec2) -> Vec2 {
        (position / self.step()).round() * self.step()
    }
}

/// What the tools that work with the pointer get of the scene, in one frame.
pub(crate) struct SceneFrame<'a> {
    pub ui: &'a Ui,
    pub response: &'a Response,
    pub overlay: &'a OverlayPainter,
    pub snap: Snap,
    pub state: &'a mut EditorState,
}

pub(crate) struct Scene {
    /// Whether it shows the game's own view.
    pub as_game: bool,
    pub center: Vec2,
    pub zoom: f32,
    /// Frame the selection, or everything, as soon as the size is known.
    pub wants_framing: bool,
    pub canvas: Canvas,
    pub options: SceneOptions,
    pub extents: Extents,
    pub handles: Handles,
    picking: Picking,
    links: Links,
    /// The prefab that the view was last set for, and the centre and zoom that the level had when it was left.
    prefab: Option<String>,
    level_view: (Vec2, f32),
    /// What of the world was in sight in the last frame.
    pub visible_area: Rect,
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
            options: SceneOptions::default(),
            extents: Extents::default(),
            handles: Handles::default(),
            picking: Picking::default(),
            links: Links::default(),
            prefab: None,
            level_view: (Vec2::ZERO, 1.0),
            visible_area: Rect::default(),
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
        (self.extents, self.rendered, self.picking, self.links) = Default::default();
        self.handles.release();
    }

    /// The centre and the zoom for the level, even while a prefab is open.
    pub fn level_view(&self) -> (Vec2, f32) {
        if self.prefab.is_some() { self.level_view } else { (self.center, self.zoom) }
    }

    /// Frames a prefab that has been opened, and shows the level again as it was left.
    pub fn follow_prefab(&mut self, state: &EditorState) {
        if self.prefab != state.document.prefab {
            (self.level_view, self.prefab) = (self.level_view(), state.document.prefab.clone());
            ((self.center, self.zoom), self.wants_framing) = (self.level_view, self.prefab.is_some());
            self.as_game &= self.prefab.is_none();
        }
    }

    /// Whether the pointer is over the game's own view.
    pub fn is_pointed_at(&self) -> bool {
        self.as_game && self.pointed_at
    }

    /// How far an arrow key moves things.
    pub fn step(&self) -> f32 {
        if self.options.snap { self.options.grid } else { 1.0 }
    }

    /// Holding Ctrl inverts the Snap setting.
    fn snap(&self, ui: &Ui) -> Snap {
        let (is_on, grid) = (self.options.snap != ui.input(|input| input.modifiers.command), self.options.grid);
        Snap { is_on, grid, finest: 2_f32.powf(-self.zoom.log2().floor().max(0.0)) }
    }

    pub fn toolbar(&mut self, ui: &mut Ui, state: &EditorState) {
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.as_game, false, "Scene");
            ui.selectable_value(&mut self.as_game, true, "Game");
            ui.separator();
            let options = &mut self.options;
            ui.toggle_value(&mut options.snap, "Snap");
            ui.add(DragValue::new(&mut options.grid).range(GRIDS.0..=GRIDS.1).speed(0.25)).accessible_name("Grid size");
            ui.separator();
            ui.toggle_value(&mut options.links, "Links");
            ui.toggle_value(&mut options.colliders, "Colliders");
            ui.toggle_value(&mut options.contacts, "Contacts");
            ui.toggle_value(&mut options.culling, "Culling");
            for &Overlay { name, .. } in state.world().services::<Overlay>().map(|overlay| &**overlay) {
                if ui.selectable_label(options.overlays.contains(name), name).clicked()
                    && !options.overlays.remove(name)
                {
                    options.overlays.insert(name.into());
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
        self.follow_prefab(state);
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
        self.draw_overlays(ui, &overlay, state);
        self.pointer = response.hover_pos().map(|point| overlay.position(point));
        self.menu_position = self.pointer.filter(|_| response.secondary_clicked()).unwrap_or(self.menu_position);
        self.visible_area = overlay.visible_area();

        let mut frame = SceneFrame { ui, response: &response, overlay: &overlay, snap: self.snap(ui), state };
        let is_placing = response.dnd_hover_payload::<Brush>().is_some() || palette.armed.is_some() && !self.as_game;
        if is_placing {
            palette.place(&mut frame, &mut self.canvas);
        } else if self.as_game && frame.state.is_running() {
            self.picking = Picking::default();
            self.handles.release();
        } else if !self.handles.show(&mut frame, &mut self.extents) {
            self.picking.show(&mut frame, &mut self.extents);
            response.context_menu(|ui| self.menu(ui, overlay.scale(), state, commands));
        }
        if !self.as_game {
            self.tools(ui, area, palette.armed.is_none(), commands);
        }
        if state.play.is_some() {
            let color = if state.is_running() { theme::ACTIVE } else { theme::TUNED };
            overlay.painter.rect_stroke(area, 0.0, Stroke::new(1.5, color), StrokeKind::Inside);
        }
    }

    /// The buttons that float at the scene's left edge.
    fn tools(&self, ui: &mut Ui, area: egui::Rect, is_in_use: bool, commands: &mut Vec<Command>) {
        let mut ui = ui.new_child(UiBuilder::new().max_rect(area.shrink(6.0)));
        ui.set_clip_rect(area);
        egui::Frame::new().fill(theme::PANEL).corner_radius(5.0).inner_margin(3).show(&mut ui, |ui| {
            for (tool, name) in Tool::ALL {
                let (is_lit, command) = (is_in_use && tool == self.handles.tool, Command::UseTool(tool));
                let button = icons::button(ui, &format!("Tool: {name}"), true, is_lit, |pen| pen.tool(tool));
                if button.on_hover_text(format!("{name} ({})", command.shortcut(ui))).clicked() {
                    commands.push(command);
                }
            }
        });
    }

    fn menu(&mut self, ui: &mut Ui, scale: f32, state: &mut EditorState, commands: &mut Vec<Command>) {
        if state.document.prefab.is_none() {
            Command::PlayFrom(Some(self.menu_position)).item(ui, "Play from here", state, commands);
            ui.separator();
        }
        let under = picking::nodes_at(state, &mut self.extents, scale, self.menu_position);
        if !under.is_empty() {
            ui.menu_button("Select", |ui| {
                for node in under.into_iter().take(MAX_LISTED) {
                    let mut path: Vec<_> = lineage(state.world(), node).map(|node| state.label(node)).collect();
                    path.reverse();
                    if ui.button(path.join(" / ")).clicked() {
                        state.selection = vec![node];
                    }
                }
            });
            ui.separator();
        }
        actor_menu(ui, state, Some(self.menu_position), commands);
    }

    fn frame(&mut self, state: &EditorState, size: Vec2) {
        let world = state.world();
        let chosen =
            state.selection.iter().filter_map(|&node| self.extents.of_subtree(world, node)).reduce(|a, b| a.union(&b));
        let all = || self.extents.all(world, state.version()).iter().map(|it| it.1).reduce(|a, b| a.union(&b));
        let bounds = chosen.or_else(all).unwrap_or_default();
        self.center = bounds.center();
        self.zoom = (size * 0.9 / bounds.size().max(Vec2::ONE)).min_element().clamp(ZOOMS.0, 2.0);
        if self.prefab.is_some() {
            self.zoom = (size * 0.6 / bounds.size().max(Vec2::ONE)).min_element().clamp(ZOOMS.0, 4.0);
        }
    }

    fn pan_and_zoom(&mut self, ui: &Ui, response: &Response) {
        let by_button = response.dragged_by(PointerButton::Middle) || response.dragged_by(PointerButton::Secondary);
        if by_button || self.picking.is_panning() {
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
        // What is hidden is culled for this frame alone, so that the game's own culling stays as it is.
        let mut hidden = if self.as_game { Vec::new() } else { state.flagged(Flag::Hidden).all() };
        let world = state.world_mut();
        hidden.retain(|&node| !world.is_render_culled(node) && world.set_render_culled(node, true).is_ok());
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
        for node in hidden {
            _ = state.world_mut().set_render_culled(node, false);
        }
        state.halt(halt);
        self.rendered = Some((state.version(), viewport));
        if has_rendered && !self.as_game {
            *state.world_mut().local() = viewport;
            let list = state.world_mut().local::<DrawList>();
            list.clear_screen();
            list.background = if self.prefab.is_some() { PREFAB_BACKGROUND } else { BACKGROUND };
        }
        *state.world_mut().local()
    }

    fn draw_overlays(&mut self, ui: &Ui, overlay: &OverlayPainter, state: &EditorState) {
        let (world, visible_area, options) = (state.world(), overlay.visible_area(), &self.options);
        let hidden = state.flagged(Flag::Hidden);
        let is_shown = |node: &Actor| self.as_game || !hidden.has(*node);
        if !self.as_game || options.contacts || options.culling {
            let all = self.extents.all(world, state.version()).iter().copied();
            let visible_nodes: Vec<_> = all
                .filter(|(node, extent)| extent.intersects(&visible_area.grown(Vec2::ONE)) && is_shown(node))
                .collect();
            if !self.as_game {
                overlay.grid(options.grid);
                overlay.markers(state, &visible_nodes);
            }
            if options.culling {
                overlay.culling(world, &visible_nodes);
            }
            if options.contacts {
                overlay.contacts(world, &visible_nodes);
            }
        }
        if options.colliders {
            overlay.colliders(world, is_shown);
        }
        if options.links && !self.as_game {
            self.links.show(ui, overlay, state, &mut self.extents);
        }
        for plugin in world.services::<Overlay>().filter(|plugin| options.overlays.contains(plugin.name)) {
            overlay.marks((plugin.draw)(world, visible_area, &state.selection));
        }
        // An outline that `construct` works out would lag behind a handle, since that runs only when the drag ends.
        let shows_selection = !(self.as_game && state.is_running() || self.handles.is_dragged());
        for &node in state.selection.iter().rev().take(MAX_MARKERS).filter(|node| shows_selection && is_shown(node)) {
            if let Some(extent) = self.extents.of_subtree(world, node).filter(|_| world.is_alive(node)) {
                overlay.highlight(extent, world.world_position(node).ok(), theme::TUNED);
            }
        }
    }
}
