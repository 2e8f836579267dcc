//! The tree of levels, actors and parts. Only the lines in sight are drawn.

mod lines;

use std::{collections::BTreeSet, time::Instant};

use callboard_core::{Actor, Inspect, LevelId, Stage};
use eframe::egui::{
    self, Align, Id, Rect, Response, Role, ScrollArea, Sense, Stroke, StrokeKind, TextEdit, Ui, WidgetInfo, vec2,
};

use self::lines::{Group, GroupId, Line};
use super::{
    command::{Command, actor_menu},
    icons::Pen,
    theme::{self, ROW},
};
use crate::editor::{
    change::Change,
    flags::Flag,
    state::{EditorState, lineage},
};

const INDENT: f32 = 14.0;
/// The width of the eye, and of the padlock.
const FLAG_WIDTH: f32 = 18.0;

/// A node on its way to a new parent, or to a field that takes a handle.
pub(crate) struct Dragged(pub Actor);

#[derive(Default)]
pub(crate) struct Outliner {
    search: String,
    unfolded: BTreeSet<Actor>,
    folded: BTreeSet<Option<LevelId>>,
    unfolded_groups: BTreeSet<GroupId>,
    folds_alike: bool,
    groups: Vec<Group>,
    lines: Vec<Line>,
    /// The version of the world that the lines show, and when they may next be rebuilt.
    refreshed: Option<((u64, u64), Instant)>,
    /// The node that was last brought into sight.
    revealed: Option<Actor>,
}

pub(crate) fn search_id() -> Id {
    Id::unique("outliner search")
}

pub(crate) fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Starting => "starting",
        Stage::Playing => "playing",
        Stage::Ending => "ending",
        Stage::PendingKill => "pending kill",
        _ => "gone",
    }
}

impl Outliner {
    pub fn show(&mut self, ui: &mut Ui, state: &mut EditorState, folds_alike: bool, commands: &mut Vec<Command>) {
        if std::mem::replace(&mut self.folds_alike, folds_alike) != folds_alike {
            self.refreshed = None;
        }
        ui.horizontal(|ui| {
            ui.strong("Outliner");
            let search = TextEdit::singleline(&mut self.search).id(search_id()).hint_text("Name, tag or controller");
            if ui.add_sized(vec2(ui.available_width(), ROW), search).accessible_name("Search actors").changed() {
                self.refreshed = None;
            }
        });
        ui.separator();
        let reveal = state.primary().filter(|_| self.revealed != state.primary());
        self.revealed = state.primary();
        for node in reveal.iter().flat_map(|&node| lineage(state.world(), node)) {
            // A group stays folded when several are selected at once, as its own line then shows the selection.
            let id = (state.world().parent(node), state.label(node).to_owned());
            let opens_group = state.selection.len() == 1 && self.groups.iter().any(|group| group.id == id);
            if (opens_group && self.unfolded_groups.insert(id)) | (Some(node) != reveal && self.unfolded.insert(node)) {
                self.refreshed = None;
            }
        }
        if state.prefab_root().is_some_and(|root| self.unfolded.insert(root)) {
            self.refreshed = None;
        }
        self.refresh(state);
        if self.lines.is_empty() && !self.search.is_empty() {
            return theme::hint(ui, "No actor has that in its name, prefab, tags or controllers.");
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).animated(false).show_rows(ui, ROW, self.lines.len(), |ui, range| {
            let top = ui.cursor().top() - range.start as f32 * ROW;
            if let Some(at) = reveal.and_then(|node| self.line_of(node)) {
                let line = Rect::from_x_y_ranges(ui.max_rect().x_range(), 0.0..=ROW);
                ui.scroll_to_rect(line.translate(vec2(0.0, top + at as f32 * ROW)), None);
            }
            let flags = self.flags_of(&self.lines[range.clone()], state);
            for (at, flags) in range.zip(flags) {
                let area = ui.allocate_space(vec2(ui.available_width(), ROW)).1;
                match self.lines[at] {
                    Line::Level(level) => self.level(ui, area, level, state),
                    Line::Node(node, depth) => self.node(ui, area, (node, depth), flags, state, commands),
                    Line::Group(group, depth) => self.group(ui, area, (group, depth), flags, state, commands),
                }
            }
        });
    }

    fn flags_of(&self, lines: &[Line], state: &EditorState) -> Vec<LineFlags> {
        let all = [Flag::Hidden, Flag::Locked].map(|flag| (flag, state.flagged(flag)));
        let of_line = |line: &Line| {
            all.each_ref().map(|&(flag, ref flagged)| match *line {
                Line::Node(node, _) if flag == Flag::Locked || !state.world().is_part(node) => {
                    Some(FlagState { flag, is_own: flagged.has_own(node), is_set: flagged.has(node) })
                }
                Line::Group(at, _) => {
                    let is_own = state.flags.has_label(flag, &self.groups[at].id.1);
                    Some(FlagState { flag, is_own, is_set: is_own })
                }
                _ => None,
            })
        };
        lines.iter().map(of_line).collect()
    }

    fn line_of(&self, node: Actor) -> Option<usize> {
        self.lines.iter().position(|line| matches!(line, Line::Node(other, _) if *other == node))
    }

    fn level(&mut self, ui: &Ui, area: Rect, level: Option<LevelId>, state: &mut EditorState) {
        let name = state.world().levels().find(|(id, _)| Some(*id) == level).map_or("(no level)", |(_, name)| name);
        let name = match state.document.open_prefab(&state.document.files) {
            Some((file, _)) if level.is_some() => state.document.name_of(file),
            _ if state.document.level == name && state.document.path().is_some() => state.document.title(),
            _ => name.into(),
        };
        let response = line(ui, area, Id::unique(("level", level)), &name, false);
        let (corner, rest) = area.split_left_right_at_x(area.left() + INDENT);
        if theme::fold(ui, corner, response.id.with("fold"), !self.folded.contains(&level), &name) {
            self.refreshed = None;
            if !self.folded.remove(&level) {
                self.folded.insert(level);
            }
        }
        theme::paint_text(ui, rest, Align::Min, &name, egui::Color32::WHITE);
        if response.clicked() {
            state.selection.clear();
        }
        self.accept_drop(ui, &response, None, state);
    }

    fn node(
        &mut self,
        ui: &Ui,
        area: Rect,
        (node, depth): (Actor, u16),
        flags: LineFlags,
        state: &mut EditorState,
        commands: &mut Vec<Command>,
    ) {
        let (world, label, selected) = (state.world(), state.label(node), state.selection.contains(&node));
        let response = line(ui, area, Id::unique(("node", node)), label, selected);
        let left = area.left() + (INDENT * f32::from(depth + 1)).min(area.width() / 2.0);
        let corner = Rect::from_x_y_ranges(left..=left + INDENT, area.y_range());
        if self.search.trim().is_empty()
            && world.children(node).next().is_some()
            && theme::fold(ui, corner, response.id.with("fold"), self.unfolded.contains(&node), label)
        {
            self.refreshed = None;
            if !self.unfolded.remove(&node) {
                self.unfolded.insert(node);
            }
        }
        let stage = state.play.as_ref().map(|_| stage_name(world.stage(node)));
        let kind = if world.is_part(node) { Some("part") } else { state.prefab_of(node).filter(|it| *it != label) };
        let detail = kind.filter(|_| stage.is_none() || world.is_part(node)).into_iter().chain(stage);
        let detail = detail.collect::<Vec<_>>().join(", ");
        let (right, toggled) = flag_buttons(ui, &response, label, flags);
        let rest = Rect::from_x_y_ranges(corner.right()..=right.max(corner.right()), area.y_range());
        let detail = theme::paint_text(ui, rest.with_min_x(rest.center().x), Align::Max, &detail, theme::FAINT);
        let inherited = state.placements().row(node).is_some_and(|row| row.address.is_inherited());
        let color = match state.placements().row(node).is_some_and(|row| row.prefab.is_some()) {
            _ if selected => theme::TEXT,
            _ if inherited || !world.is_alive(node) || flags[0].is_some_and(|hidden| hidden.is_set) => theme::FAINT,
            true => theme::PREFAB,
            false => theme::TEXT,
        };
        theme::paint_text(ui, rest.with_max_x(detail.left() - 4.0), Align::Min, label, color);
        if state.breakpoints.endings.contains(&node) {
            ui.painter().circle_filled(area.left_center() + vec2(6.0, 0.0), 3.5, theme::FAULT);
        }

        if let Some(FlagState { flag, is_own, .. }) = toggled {
            let nodes = if selected { state.selection.clone() } else { vec![node] };
            state.set_flag(flag, &nodes, !is_own);
        }
        response.dnd_set_drag_payload(Dragged(node));
        self.accept_drop(ui, &response, Some(node), state);
        if response.clicked() || response.secondary_clicked() && !selected {
            self.click(ui, node, state);
        }
        if response.double_clicked() {
            commands.push(Command::Frame);
        }
        response.context_menu(|ui| actor_menu(ui, state, None, commands));
    }

    fn group(
        &mut self,
        ui: &Ui,
        area: Rect,
        (at, depth): (usize, u16),
        flags: LineFlags,
        state: &mut EditorState,
        commands: &mut Vec<Command>,
    ) {
        let Group { id, members } = &self.groups[at];
        let (label, is_open) = (&id.1, self.unfolded_groups.contains(id));
        let ends = [members[0], members[members.len() - 1]];
        let selected = state.selection.len() >= members.len() && ends.iter().all(|end| state.selection.contains(end));
        let name = format!("{label} × {}", members.len());
        let response = line(ui, area, Id::unique(("group", id, state.world().level_of(ends[0]))), &name, selected);
        let left = area.left() + (INDENT * f32::from(depth + 1)).min(area.width() / 2.0);
        let corner = Rect::from_x_y_ranges(left..=left + INDENT, area.y_range());
        if theme::fold(ui, corner, response.id.with("fold"), is_open, &name) {
            self.refreshed = None;
            if !self.unfolded_groups.remove(id) {
                self.unfolded_groups.insert(id.clone());
            }
        }
        let (right, toggled) = flag_buttons(ui, &response, &name, flags);
        let rest = Rect::from_x_y_ranges(corner.right()..=right.max(corner.right()), area.y_range());
        let count = theme::paint_text(ui, rest, Align::Max, &format!("× {}", members.len()), theme::FAINT);
        theme::paint_text(ui, rest.with_max_x(count.left() - 4.0), Align::Min, label, theme::TEXT);
        if let Some(toggled) = toggled {
            state.toggle_label_flag(toggled.flag, label);
        }
        if response.clicked() || response.secondary_clicked() && !selected {
            let kept = std::mem::take(&mut state.selection).into_iter().filter(|_| ui.input(|it| it.modifiers.command));
            state.selection = kept.chain(members.iter().copied()).collect::<BTreeSet<_>>().into_iter().collect();
            self.revealed = state.primary();
        }
        response.context_menu(|ui| actor_menu(ui, state, None, commands));
    }

    fn click(&mut self, ui: &Ui, node: Actor, state: &mut EditorState) {
        let modifiers = ui.input(|input| input.modifiers);
        let ends = state.primary().and_then(|other| self.line_of(other)).zip(self.line_of(node));
        match ends.filter(|_| modifiers.shift) {
            Some((a, b)) => {
                let between = self.lines[a.min(b)..=a.max(b)].iter();
                let nodes = between.flat_map(|line| match line {
                    Line::Node(node, _) => std::slice::from_ref(node),
                    &Line::Group(at, _) if !self.unfolded_groups.contains(&self.groups[at].id) => {
                        &self.groups[at].members
                    }
                    _ => &[],
                });
                let nodes = nodes.copied();
                state.selection = if a < b { nodes.rev().collect() } else { nodes.collect() };
            }
            None => state.select(Some(node), modifiers.command),
        }
        self.revealed = state.primary();
    }

    /// Makes what is dropped on a line a child of it.
    fn accept_drop(&mut self, ui: &Ui, response: &Response, parent: Option<Actor>, state: &mut EditorState) {
        if response.dnd_hover_payload::<Dragged>().is_none_or(|dragged| Some(dragged.0) == parent) {
            return;
        }
        ui.painter().rect_stroke(response.rect, 2.0, Stroke::new(1.0, theme::ACCENT), StrokeKind::Inside);
        if let Some(dragged) = response.dnd_release_payload::<Dragged>() {
            if !state.selection.contains(&dragged.0) {
                state.selection = vec![dragged.0];
            }
            let parent = parent.or(state.prefab_root());
            let moved = state.topmost_selected().into_iter().filter(|&node| state.world().parent(node) != parent);
            state.change(&moved.map(|node| Change::Reparent(node, parent)).collect::<Vec<_>>());
            self.revealed = None;
        }
    }
}

/// Whether a line is hidden, and whether it is locked, for each of the two that it can be.
type LineFlags = [Option<FlagState>; 2];

#[derive(Clone, Copy)]
struct FlagState {
    flag: Flag,
    /// Whether the line itself was given the flag, and whether it has it in any way.
    is_own: bool,
    is_set: bool,
}

/// The eye and the padlock at the end of a line, each shown while it is set or the pointer is on the line. Returns where
/// the line's text must end, and the flag that was clicked.
fn flag_buttons(ui: &Ui, line: &Response, name: &str, flags: LineFlags) -> (f32, Option<FlagState>) {
    let (mut right, mut clicked) = (line.rect.right() - 4.0, None);
    for (state, place) in flags.into_iter().zip([1.0, 2.0]) {
        let Some(state @ FlagState { flag, is_own, is_set }) = state else { continue };
        let left = line.rect.right() - FLAG_WIDTH * place;
        let area = Rect::from_x_y_ranges(left..=left + FLAG_WIDTH, line.rect.y_range());
        let response = ui.interact(area, line.id.with(flag as u8), Sense::CLICK);
        let verb = [["Hide", "Show"], ["Lock", "Unlock"]][flag as usize][usize::from(is_own)];
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_own, format!("{verb} {name}")));
        if is_set || ui.rect_contains_pointer(line.rect) {
            let color = if is_own || response.hovered() { theme::TEXT } else { theme::FAINT.gamma_multiply(0.7) };
            Pen { painter: ui.painter(), middle: area.center(), color }.flag(flag, is_set);
            right = left - 2.0;
        }
        clicked = clicked.or(response.on_hover_text(format!("{verb} in the scene")).clicked().then_some(state));
    }
    (right, clicked)
}

fn line(ui: &Ui, area: Rect, id: Id, name: &str, selected: bool) -> Response {
    let response = ui.interact(area, id, Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, selected, name));
    if selected || response.hovered() {
        ui.painter().rect_filled(area, 2.0, if selected { theme::SELECTED } else { theme::RAISED });
    }
    response
}
