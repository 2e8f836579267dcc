//! The tree of levels, actors and parts. Only the lines in sight are drawn.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use callboard_core::{Actor, Inspect, LevelId, Stage};
use eframe::egui::{
    self, Align, Id, Rect, Response, Role, ScrollArea, Sense, Stroke, StrokeKind, TextEdit, Ui, WidgetInfo, vec2,
};

use super::{
    command::{Command, actor_menu},
    theme::{self, ROW},
};
use crate::editor::{change::Change, state::EditorState};

const INDENT: f32 = 14.0;
/// While the game runs, the list is rebuilt only after this many times as long as the last rebuild took.
const REFRESH_FACTOR: u32 = 20;

#[derive(Clone, Copy, PartialEq)]
enum Line {
    Level(Option<LevelId>),
    /// A node and its depth.
    Node(Actor, u16),
}

/// A node on its way to a new parent, or to a field that takes a handle.
pub(crate) struct Dragged(pub Actor);

#[derive(Default)]
pub(crate) struct Outliner {
    search: String,
    unfolded: BTreeSet<Actor>,
    folded: BTreeSet<Option<LevelId>>,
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
    pub fn show(&mut self, ui: &mut Ui, state: &mut EditorState, commands: &mut Vec<Command>) {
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
        for above in std::iter::successors(reveal, |&node| state.world().parent(node)).skip(1) {
            if self.unfolded.insert(above) {
                self.refreshed = None;
            }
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
            for at in range {
                let area = ui.allocate_space(vec2(ui.available_width(), ROW)).1;
                match self.lines[at] {
                    Line::Level(level) => self.level(ui, area, level, state),
                    Line::Node(node, depth) => self.node(ui, area, (node, depth), state, commands),
                }
            }
        });
    }

    fn line_of(&self, node: Actor) -> Option<usize> {
        self.lines.iter().position(|line| matches!(line, Line::Node(other, _) if *other == node))
    }

    fn refresh(&mut self, state: &EditorState) {
        let (version, began) = (state.version(), Instant::now());
        let is_current = |&(refreshed, due): &((u64, u64), _)| {
            refreshed == version || refreshed.0 == version.0 && state.is_running() && began < due
        };
        if self.refreshed.as_ref().is_some_and(is_current) {
            return;
        }
        self.lines = if self.search.trim().is_empty() { self.tree(state) } else { self.matches(state) };
        self.refreshed = Some((version, began + (began.elapsed() * REFRESH_FACTOR).min(Duration::from_secs(2))));
    }

    fn tree(&self, state: &EditorState) -> Vec<Line> {
        let (world, mut lines) = (state.world(), Vec::new());
        let mut levels: BTreeMap<_, Vec<_>> = world.levels().map(|(id, _)| (Some(id), Vec::new())).collect();
        for root in world.actors::<()>().filter(|&node| world.parent(node).is_none()) {
            levels.entry(world.level_of(root)).or_default().push((root, 0));
        }
        for (level, mut waiting) in levels {
            // A level that was added under an actor has its actors listed there.
            if waiting.is_empty() && !lines.is_empty() {
                continue;
            }
            lines.push(Line::Level(level));
            waiting.sort_unstable_by(|a, b| b.cmp(a));
            while let Some((node, depth)) = waiting.pop().filter(|_| !self.folded.contains(&level)) {
                lines.push(Line::Node(node, depth));
                if self.unfolded.contains(&node) {
                    let first = waiting.len();
                    waiting.extend(world.children(node).map(|child| (child, depth + 1)));
                    waiting[first..].reverse();
                }
            }
        }
        lines
    }

    /// The nodes that have every word of the search somewhere.
    fn matches(&self, state: &EditorState) -> Vec<Line> {
        let (world, search) = (state.world(), self.search.to_lowercase());
        let mut nodes: Vec<_> = world.actors::<()>().collect();
        for word in search.split_whitespace() {
            let fits = |text: &str| text.to_lowercase().contains(word);
            let controllers: Vec<_> = world.app().controllers().filter(|name| fits(name)).collect();
            nodes.retain(|&node| {
                world.name(node).into_iter().chain(state.prefab_of(node)).chain(world.tags(node)).any(fits)
                    || !controllers.is_empty() && world.controllers(node).any(|name| controllers.contains(&name))
                    || word.starts_with('#') && node.to_string().starts_with(word)
            });
        }
        nodes.sort_unstable();
        nodes.into_iter().map(|node| Line::Node(node, 0)).collect()
    }

    fn level(&mut self, ui: &Ui, area: Rect, level: Option<LevelId>, state: &mut EditorState) {
        let name = state.world().levels().find(|(id, _)| Some(*id) == level).map_or("(no level)", |(_, name)| name);
        let name = if state.document.level == name && state.document.path().is_some() {
            state.document.title()
        } else {
            name.into()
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
        let rest = Rect::from_x_y_ranges(corner.right()..=area.right() - 4.0, area.y_range());
        let detail = detail.collect::<Vec<_>>().join(", ");
        let detail = theme::paint_text(ui, rest.with_min_x(rest.center().x), Align::Max, &detail, theme::FAINT);
        let inherited = state.placements().row(node).is_some_and(|row| row.address.is_inherited());
        let color = if !selected && (inherited || !world.is_alive(node)) { theme::FAINT } else { theme::TEXT };
        theme::paint_text(ui, rest.with_max_x(detail.left() - 4.0), Align::Min, label, color);
        if state.breakpoints.endings.contains(&node) {
            ui.painter().circle_filled(area.left_center() + vec2(6.0, 0.0), 3.5, theme::FAULT);
        }

        response.dnd_set_drag_payload(Dragged(node));
        self.accept_drop(ui, &response, Some(node), state);
        if response.clicked() || response.secondary_clicked() && !selected {
            self.click(ui, node, state);
        }
        if response.double_clicked() {
            commands.push(Command::Frame);
        }
        response.context_menu(|ui| actor_menu(ui, state, commands));
    }

    fn click(&mut self, ui: &Ui, node: Actor, state: &mut EditorState) {
        let modifiers = ui.input(|input| input.modifiers);
        let ends = state.primary().and_then(|other| self.line_of(other)).zip(self.line_of(node));
        match ends.filter(|_| modifiers.shift) {
            Some((a, b)) => {
                let between = self.lines[a.min(b)..=a.max(b)].iter();
                let nodes = between.filter_map(|line| if let Line::Node(node, _) = line { Some(*node) } else { None });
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
            let moved = state.topmost_selected().into_iter().filter(|&node| state.world().parent(node) != parent);
            state.change(&moved.map(|node| Change::Reparent(node, parent)).collect::<Vec<_>>());
            self.revealed = None;
        }
    }
}

fn line(ui: &Ui, area: Rect, id: Id, name: &str, selected: bool) -> Response {
    let response = ui.interact(area, id, Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, selected, name));
    if selected || response.hovered() {
        ui.painter().rect_filled(area, 2.0, if selected { theme::SELECTED } else { theme::RAISED });
    }
    response
}
