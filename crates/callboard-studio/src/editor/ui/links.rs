//! Draws an arrow from each node to those that its fields and variables lead to.

use std::collections::{BTreeMap, BTreeSet};

use callboard_2d::{Rect, Vec2};
use callboard_core::{Actor, Inspect, Value, tools::Schema};
use eframe::egui::{Role, Sense, Shape, Stroke, Ui, WidgetInfo};

use super::{
    extents::Extents,
    overlays::{MAX_MARKERS, OverlayPainter},
    theme,
};
use crate::editor::{field_path, flags::Flag, patch, state::EditorState};

struct Arrow {
    from: Actor,
    to: Actor,
    /// The field or the variable that holds it.
    field: String,
}

#[derive(Default)]
pub(crate) struct Links {
    /// Whether each controller type can hold a handle or a link.
    can_link: BTreeMap<&'static str, bool>,
    arrows: Vec<Arrow>,
    version: Option<(u64, u64)>,
}

impl Links {
    pub fn show(&mut self, ui: &Ui, overlay: &OverlayPainter, state: &EditorState, extents: &mut Extents) {
        let world = state.world();
        // Reading every node in each tick would slow a large game, so while it runs only the selection's are drawn.
        let version = Some(state.version()).filter(|_| !state.is_running());
        if version.is_none() || self.version != version {
            (self.version, self.arrows) = (version, Vec::new());
            let nodes = if version.is_some() { world.actors::<()>().collect() } else { state.selection.clone() };
            for node in nodes {
                self.find_arrows(node, state);
            }
        }
        let (selected, hidden) = (state.selection.iter().collect::<BTreeSet<_>>(), state.flagged(Flag::Hidden));
        let arrows = self.arrows.iter().filter(|arrow| !hidden.has(arrow.from) && !hidden.has(arrow.to));
        let ends =
            arrows.filter_map(|it| Some((it, extents.of_subtree(world, it.from)?, extents.of_subtree(world, it.to)?)));
        let seen = ends.filter(|(_, from, to)| from.union(to).intersects(&overlay.visible_area()));
        for (at, (arrow, from, to)) in seen.take(MAX_MARKERS).enumerate() {
            let (start, end) = (overlay.point(edge_towards(from, to)), overlay.point(edge_towards(to, from)));
            let is_lit = selected.contains(&arrow.from) || selected.contains(&arrow.to);
            let color = if is_lit { theme::LINK } else { theme::LINK.gamma_multiply(0.45) };
            let along = (end - start).normalized() * 4.0;
            let tip = end - along * 0.5;
            overlay.painter.line_segment([start, tip - along], Stroke::new(if is_lit { 1.5 } else { 1.0 }, color));
            let head = vec![tip, tip - along * 2.5 + along.rot90(), tip - along * 2.5 - along.rot90()];
            overlay.painter.add(Shape::convex_polygon(head, color, Stroke::NONE));
            if is_lit && selected.len() == 1 {
                overlay.note(start.lerp(end, 0.5), &arrow.field, theme::LINK);
            }
            let middle = eframe::egui::Rect::from_center_size(start.lerp(end, 0.5), eframe::egui::Vec2::ONE);
            ui.interact(middle, ui.make_persistent_id(("link", at)), Sense::hover()).widget_info(|| {
                let (from, to) = (state.label(arrow.from), state.label(arrow.to));
                WidgetInfo::labeled(Role::Label, true, format!("Link from {from} to {to} by {}", arrow.field))
            });
        }
    }

    fn find_arrows(&mut self, node: Actor, state: &EditorState) {
        let world = state.world();
        let mut add = |value: &Value, field: &dyn Fn() -> String| {
            let target =
                if let Value::Actor(actor) = value { Some(*actor) } else { world.follow(&patch::as_link(value)?) };
            let to = target.filter(|&to| to != node && world.is_alive(to));
            self.arrows.extend(to.map(|to| Arrow { from: node, to, field: field() }));
            Some(())
        };
        for (name, var) in world.vars(node).filter(|_| !world.is_part(node)) {
            add(&patch::of_var(var), &|| name.into());
        }
        for name in world.controllers(node) {
            let can_link =
                self.can_link.entry(name).or_insert_with(|| can_link(&state.base.schema(name).unwrap_or_default()));
            if let Some(whole) = can_link.then(|| world.value_of(node, name).ok()).flatten() {
                field_path::walk(&whole, state.base.field_hints(name), &mut |path, value, _| {
                    add(value, &|| field_path::describe(name, path)).is_some()
                });
            }
        }
    }
}

fn can_link(schema: &Schema) -> bool {
    match schema {
        Schema::Handle | Schema::Link | Schema::Any => true,
        Schema::Option(inner) | Schema::List(inner) => can_link(inner),
        Schema::Map(entry) => can_link(&entry.1),
        Schema::Tuple(items) => items.iter().any(can_link),
        Schema::Struct(all) | Schema::Enum(all) => all.iter().any(|(_, inner)| can_link(inner)),
        _ => false,
    }
}

/// Where the line between the middles of two boxes leaves the first; its middle, if the boxes overlap.
fn edge_towards(own: Rect, other: Rect) -> Vec2 {
    let way = other.center() - own.center();
    let part = (own.size() / 2.0 / way.abs().max(Vec2::splat(f32::EPSILON))).min_element();
    if own.intersects(&other) { own.center() } else { own.center() + way * part }
}
