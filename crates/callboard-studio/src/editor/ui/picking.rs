//! Selects and moves what is under the pointer in the scene.

use callboard_2d::{Rect, Vec2};
use callboard_core::{Actor, Inspect};
use eframe::egui::{Key, PointerButton, Stroke, StrokeKind};

use super::{extents::Extents, theme, viewport::SceneFrame};
use crate::editor::{
    arrange::{bounding_box, moves, positions},
    state::{EditorState, lineage},
};

/// How near a click must be, in points, to a node that shows nothing.
const PICK_RADIUS: f32 = 7.0;

enum Drag {
    /// Moves nodes, each given with its position when the drag began. The last one snaps to the grid.
    Move(Vec<(Actor, Vec2)>),
    Frame,
    Pan,
}

#[derive(Default)]
pub(crate) struct Picking {
    /// The drag in progress, and where in the world it began.
    drag: Option<(Drag, Vec2)>,
}

/// All that can be picked at a position, the smallest first.
pub(crate) fn nodes_at(state: &EditorState, extents: &mut Extents, scale: f32, at: Vec2) -> Vec<Actor> {
    let reach = |extent: &Rect| (Vec2::splat(PICK_RADIUS / scale) - extent.size() / 2.0).max(Vec2::ZERO);
    let (all, is_within_reach) = (extents.all(state.world(), state.version()).iter().rev(), state.is_within_reach());
    let mut hits: Vec<_> =
        all.filter(|(node, it)| it.grown(reach(it)).contains(at) && is_within_reach(*node)).collect();
    hits.sort_by(|a, b| a.1.size().element_product().total_cmp(&b.1.size().element_product()));
    hits.into_iter().map(|(node, _)| *node).collect()
}

/// The nearest node at or above this one that is picked as a whole: not a part, and not one of a placed prefab's. In a
/// prefab that is open, its parts are what there is to pick.
fn owner(state: &EditorState, node: Actor) -> Actor {
    let (world, root) = (state.world(), state.prefab_root());
    let is_inherited = |node| state.placements().row(node).is_some_and(|row| row.from_prefab);
    let is_whole = |&node: &Actor| match root {
        Some(_) => !is_inherited(node) || world.parent(node) == root,
        None => !is_inherited(node) && !world.is_part(node),
    };
    lineage(world, node).find(is_whole).unwrap_or(node)
}

impl Picking {
    pub fn is_panning(&self) -> bool {
        matches!(self.drag, Some((Drag::Pan, _)))
    }

    pub fn show(&mut self, frame: &mut SceneFrame, extents: &mut Extents) {
        let SceneFrame { ui, response, overlay, snap, ref mut state } = *frame;
        let modifiers = ui.input(|input| input.modifiers);
        let toggle = modifiers.shift || modifiers.command;
        let Some(pointer) = response.interact_pointer_pos().map(|point| overlay.position(point)) else {
            self.drag = None;
            return;
        };
        if response.clicked() || response.secondary_clicked() {
            let hits = nodes_at(state, extents, overlay.scale(), pointer);
            // A root that shows nothing is smaller than any part, and would be all that a double click reaches.
            let inner = || hits.iter().copied().find(|&hit| owner(state, hit) != hit).or(hits.first().copied());
            let node = if response.double_clicked() { inner() } else { hits.first().map(|&hit| owner(state, hit)) };
            let is_on_selection = hits.iter().any(|&hit| selected_above(state, hit).is_some());
            if response.clicked() || node.is_some() && !is_on_selection {
                state.select(node, toggle);
            }
        }
        if response.drag_started_by(PointerButton::Primary) {
            let from = ui.input(|input| input.pointer.press_origin()).map_or(pointer, |point| overlay.position(point));
            let is_pan = modifiers.alt || ui.input(|input| input.key_down(Key::Space));
            let hits = nodes_at(state, extents, overlay.scale(), from);
            self.drag = Some((if is_pan { Drag::Pan } else { start_drag(state, &hits) }, from));
        }
        if ui.input(|input| input.key_pressed(Key::Escape)) && self.drag.take().is_some() {
            state.cancel_pending_edit();
        }
        match &self.drag {
            Some((Drag::Move(nodes), from)) => {
                let (lead, way) = (nodes.last().map_or(*from, |(_, start)| *start), pointer - *from);
                let along = if way.x.abs() < way.y.abs() { Vec2::Y } else { Vec2::X };
                let shift = (snap.point(lead + way) - lead) * if modifiers.shift { along } else { Vec2::ONE };
                state.change(&moves(state, nodes.iter().map(|&(node, start)| (node, start + shift))));
            }
            Some((Drag::Frame, from)) => {
                let area = bounding_box([*from, pointer]).unwrap_or_default();
                let (fill, stroke) = (theme::ACCENT.gamma_multiply(0.15), Stroke::new(1.0, theme::ACCENT));
                overlay.painter.rect(overlay.rect(area), 0.0, fill, stroke, StrokeKind::Inside);
                if response.drag_stopped() {
                    state.selection = selection_within(area, toggle, state, extents);
                }
            }
            _ => {}
        }
        self.drag.take_if(|_| response.drag_stopped());
    }
}

fn selected_above(state: &EditorState, node: Actor) -> Option<Actor> {
    // The root of an open prefab is selected at first, and moving it with all the rest is seldom what is meant.
    lineage(state.world(), node)
        .find(|&it| state.selection.contains(&it) && (it == node || Some(it) != state.prefab_root()))
}

fn start_drag(state: &mut EditorState, hits: &[Actor]) -> Drag {
    let Some(&hit) = hits.first() else { return Drag::Frame };
    // What is selected is dragged even if something smaller is in front of it.
    let chosen = hits.iter().find_map(|&hit| selected_above(state, hit).filter(|&it| Some(it) != state.prefab_root()));
    let lead = chosen.unwrap_or_else(|| owner(state, hit));
    state.selection.retain(|&node| chosen.is_some() && node != lead);
    state.selection.push(lead);
    Drag::Move(positions(state))
}

fn selection_within(frame: Rect, adds: bool, state: &EditorState, extents: &mut Extents) -> Vec<Actor> {
    let (all, is_within_reach) = (extents.all(state.world(), state.version()).iter(), state.is_within_reach());
    let inside = all.filter(|(node, it)| frame.contains(it.min) && frame.contains(it.max) && is_within_reach(*node));
    let mut chosen: Vec<_> = inside.map(|&(node, _)| owner(state, node)).collect();
    if chosen.len() > 1 {
        chosen.retain(|&node| Some(node) != state.prefab_root());
    }
    chosen.extend(state.selection.iter().filter(|_| adds));
    chosen.sort_unstable();
    chosen.dedup();
    chosen
}
