//! The world: through the editor's own camera, or as the game shows it.

use callboard_2d::{Color, DrawList, Images, Pointer, Rect, Spatial, Transform, Vec2, Viewport, vec2};
use callboard_core::{Actor, Frame, Inspect};
use eframe::egui::{
    self, Align, CursorIcon, DragValue, Key, Layout, PointerButton, Response, Role, Sense, Stroke, StrokeKind, Ui,
    WidgetInfo,
};

use super::{
    command::{Command, actor_menu},
    extents::{Extents, around},
    overlays::{Glass, MOST},
    palette::{Brush, Palette},
    theme,
};
use crate::{
    canvas::Canvas,
    editor::{change::Change, desk::Desk},
};

const ZOOMS: (f32, f32) = (0.01, 64.0);
/// In points: how near a click must be to what shows nothing.
const REACH: f32 = 7.0;
const BACKGROUND: Color = Color::hex(0x2e3340);

enum Drag {
    /// Each node with where it was in the world, and last the one that snaps.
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
    extents: Extents,
    /// With where in the world it began.
    drag: Option<(Drag, Vec2)>,
    /// What the draw list was last made for.
    rendered: Option<((u64, u64), Viewport)>,
    clock: f64,
    pointed_at: bool,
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
            extents: Extents::default(),
            drag: None,
            rendered: None,
            clock: 0.0,
            pointed_at: false,
        }
    }

    /// Takes the images of another app.
    pub fn reset(&mut self, desk: &Desk) {
        self.canvas = Canvas::sharp(desk.base.service::<Images>().map(|it| Images::clone(it)).unwrap_or_default());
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

    /// Ctrl turns snapping off, or on.
    fn snapped(&self, position: Vec2, ui: &Ui) -> Vec2 {
        let step = if self.snap != ui.input(|input| input.modifiers.command) { self.grid } else { 0.0 };
        let fine = 2_f32.powf(-self.zoom.log2().floor().max(0.0));
        (position / step.max(fine)).round() * step.max(fine)
    }

    pub fn toolbar(&mut self, ui: &mut Ui) {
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
            if !self.as_game {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.weak(format!("{:.0}%", self.zoom * 100.0))
                });
            }
        });
    }

    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk, palette: &mut Palette, commands: &mut Vec<Command>) {
        let (area, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Viewport"));
        self.pointed_at = response.contains_pointer();
        let size = vec2(area.width(), area.height()).max(Vec2::ONE);
        if std::mem::take(&mut self.wants_framing) {
            self.frame(desk, size);
        }
        if !self.as_game {
            self.steer(ui, &response);
        }
        let viewport = self.render(ui, desk, &response, size);
        let glass = Glass { painter: ui.painter_at(area), origin: area.min, viewport };
        glass.painter.rect_filled(area, 0.0, egui::Color32::BLACK);
        self.canvas.paint(&glass.painter, area.min, desk.world_mut().local::<DrawList>(), &viewport);
        self.overlay(&glass, desk);

        let dropped = response.dnd_hover_payload::<Brush>().map(|brush| Brush::clone(&brush));
        match dropped.clone().or(palette.armed.clone().filter(|_| !self.as_game)) {
            Some(brush) if response.contains_pointer() => {
                let at = self.snapped(glass.position(ui.input(|it| it.pointer.latest_pos()).unwrap_or_default()), ui);
                palette.ghost(&brush, &mut self.canvas, &glass, at);
                if response.clicked() || dropped.is_some() && response.dnd_release_payload::<Brush>().is_some() {
                    desk.change(&[Change::Place(brush.0, at)]);
                }
                palette.armed.take_if(|_| response.secondary_clicked());
            }
            _ if self.as_game && desk.is_running() => self.drag = None,
            _ => {
                self.handle(ui, &response, &glass, desk);
                response.context_menu(|ui| actor_menu(ui, desk, commands));
            }
        }
        if desk.play.is_some() {
            let color = if desk.is_running() { theme::ACTIVE } else { theme::TUNED };
            glass.painter.rect_stroke(area, 0.0, Stroke::new(1.5, color), StrokeKind::Inside);
        }
    }

    fn frame(&mut self, desk: &Desk, size: Vec2) {
        let world = desk.world();
        let chosen =
            desk.selection.iter().filter_map(|&node| self.extents.whole(world, node)).reduce(|a, b| a.union(&b));
        let all = || self.extents.all(world, desk.version()).iter().map(|it| it.1).reduce(|a, b| a.union(&b));
        let bounds = chosen.or_else(all).unwrap_or_default();
        self.center = bounds.center();
        self.zoom = (size * 0.9 / bounds.size().max(Vec2::ONE)).min_element().clamp(ZOOMS.0, 2.0);
    }

    fn steer(&mut self, ui: &Ui, response: &Response) {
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

    /// Makes the draw list, unless nothing has changed, and gives the view that it was made for.
    fn render(&mut self, ui: &Ui, desk: &mut Desk, response: &Response, size: Vec2) -> Viewport {
        let mut viewport = Viewport::default();
        (viewport.window, viewport.pinned) = (size, !self.as_game);
        if !self.as_game {
            (viewport.view.center, viewport.view.zoom) = (self.center, self.zoom);
        }
        let (wanted, running, interest) = ((desk.version(), viewport), desk.is_running(), desk.interest);
        let before = self.rendered.replace(wanted);
        if running || before != Some(wanted) {
            // In a pause the render clock moves only with the ticks, so that animations stand still too.
            let ticks = before.map_or(0, |((_, position), _)| position.abs_diff(wanted.0.1)).min(60);
            let dt =
                if running { ui.input(|it| it.stable_dt) } else { ticks as f32 * desk.base.timestep().as_secs_f32() };
            self.clock += f64::from(dt);
            *desk.world_mut().local() = viewport;
            *desk.world_mut().local() = pointer(ui, response, running && self.as_game);
            match &mut desk.play {
                Some(play) => play.render(self.clock, dt, interest),
                None => desk.stage.world.render(Frame::new(self.clock, 0.0)),
            }
            if !self.as_game {
                *desk.world_mut().local() = viewport;
                let list = desk.world_mut().local::<DrawList>();
                list.clear_screen();
                list.background = BACKGROUND;
            }
        }
        *desk.world_mut().local()
    }

    fn overlay(&mut self, glass: &Glass, desk: &Desk) {
        let (world, sight) = (desk.world(), glass.sight());
        if !self.as_game || self.contacts || self.culling {
            let all = self.extents.all(world, desk.version()).iter().copied();
            let in_sight: Vec<_> = all.filter(|(_, extent)| extent.intersects(&sight.grown(Vec2::ONE))).collect();
            if !self.as_game {
                glass.grid(self.grid);
                glass.markers(desk, &in_sight);
            }
            self.culling.then(|| glass.culling(world, &in_sight));
            self.contacts.then(|| glass.contacts(world, &in_sight));
        }
        self.colliders.then(|| glass.colliders(world));
        for &node in desk.selection.iter().rev().take(MOST).filter(|_| !(self.as_game && desk.is_running())) {
            if let Some(extent) = self.extents.whole(world, node).filter(|_| world.is_alive(node)) {
                glass.highlight(extent, world.world_position(node).ok(), theme::TUNED);
            }
        }
    }

    /// The smallest thing at a position, and the placement that it came with.
    fn pick(&mut self, desk: &Desk, glass: &Glass, at: Vec2) -> Option<(Actor, Actor)> {
        let reach = |extent: &Rect| (Vec2::splat(REACH / glass.scale()) - extent.size() / 2.0).max(Vec2::ZERO);
        let all = self.extents.all(desk.world(), desk.version()).iter().rev();
        let hits = all.filter(|(_, extent)| extent.grown(reach(extent)).contains(at));
        let hit = hits.min_by(|a, b| a.1.size().element_product().total_cmp(&b.1.size().element_product()))?.0;
        Some((hit, owner(desk, hit)))
    }

    fn handle(&mut self, ui: &Ui, response: &Response, glass: &Glass, desk: &mut Desk) {
        let toggle = ui.input(|input| input.modifiers.shift || input.modifiers.command);
        let Some(pointer) = response.interact_pointer_pos().map(|point| glass.position(point)) else {
            self.drag = None;
            return;
        };
        if response.clicked() || response.secondary_clicked() {
            let picked = self.pick(desk, glass, pointer);
            let node = picked.map(|(hit, owner)| if response.double_clicked() { hit } else { owner });
            if response.clicked() || node.is_some_and(|node| !desk.selection.contains(&node)) {
                desk.select(node, toggle);
            }
        }
        if response.drag_started_by(PointerButton::Primary) {
            let from = ui.input(|input| input.pointer.press_origin()).map_or(pointer, |point| glass.position(point));
            self.drag = Some((self.grab(ui, desk, glass, from), from));
        }
        if ui.input(|input| input.key_pressed(Key::Escape)) && self.drag.take().is_some() {
            desk.cancel_gathered();
        }
        match &self.drag {
            Some((Drag::Move(nodes), from)) => {
                let lead = nodes.last().map_or(*from, |(_, start)| *start);
                let shift = self.snapped(lead + pointer - *from, ui) - lead;
                desk.change(&moves(desk, nodes.iter().map(|&(node, start)| (node, start + shift))));
            }
            Some((Drag::Frame, from)) => {
                let frame = around([*from, pointer]).unwrap_or_default();
                let (fill, stroke) = (theme::ACCENT.gamma_multiply(0.15), Stroke::new(1.0, theme::ACCENT));
                glass.painter.rect(glass.rect(frame), 0.0, fill, stroke, StrokeKind::Inside);
                if response.drag_stopped() {
                    let all = self.extents.all(desk.world(), desk.version()).iter();
                    let inside = all.filter(|(_, it)| frame.contains(it.min) && frame.contains(it.max));
                    let mut chosen: Vec<_> = inside.map(|&(node, _)| owner(desk, node)).collect();
                    chosen.extend(desk.selection.iter().filter(|_| toggle));
                    chosen.sort_unstable();
                    chosen.dedup();
                    desk.selection = chosen;
                }
            }
            _ => {}
        }
        self.drag.take_if(|_| response.drag_stopped());
    }

    fn grab(&mut self, ui: &Ui, desk: &mut Desk, glass: &Glass, at: Vec2) -> Drag {
        if ui.input(|input| input.key_down(Key::Space) || input.modifiers.alt) {
            return Drag::Pan;
        }
        let Some((hit, owner)) = self.pick(desk, glass, at) else { return Drag::Frame };
        let chosen =
            std::iter::successors(Some(hit), |&node| desk.world().parent(node)).find(|it| desk.selection.contains(it));
        let lead = chosen.unwrap_or(owner);
        desk.selection.retain(|&node| chosen.is_some() && node != lead);
        desk.selection.push(lead);
        Drag::Move(positions(desk).collect())
    }
}

/// The nearest node at or above this one that can be moved as a whole: not a part, and not one of a prefab's.
fn owner(desk: &Desk, node: Actor) -> Actor {
    let is_whole =
        |&node: &Actor| !desk.world().is_part(node) && !desk.placements().row(node).is_some_and(|it| it.from_prefab);
    std::iter::successors(Some(node), |&node| desk.world().parent(node)).find(is_whole).unwrap_or(node)
}

/// The selected nodes that can be moved, and where they are.
pub(crate) fn positions(desk: &Desk) -> impl Iterator<Item = (Actor, Vec2)> {
    let movable = desk.topmost().into_iter().filter(|&node| desk.world().has::<Transform>(node));
    movable.filter_map(|node| Some((node, desk.world().world_position(node).ok()?)))
}

/// The changes that bring nodes to these positions in the world.
pub(crate) fn moves(desk: &Desk, goals: impl Iterator<Item = (Actor, Vec2)>) -> Vec<Change> {
    let world = desk.world();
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

fn pointer(ui: &Ui, response: &Response, is_the_games: bool) -> Pointer {
    let mut pointer = Pointer::default();
    if is_the_games && response.contains_pointer() {
        ui.input(|input| {
            let from_corner = input.pointer.latest_pos().map(|at| at - response.rect.min);
            pointer.position = from_corner.map(|at| vec2(at.x, at.y));
            pointer.down = input.pointer.primary_down();
            pointer.pressed = input.pointer.primary_pressed();
            pointer.released = input.pointer.primary_released();
        });
    }
    pointer
}
