//! The top of the inspector: names, prefabs, tags and arranging.

use callboard_core::{Actor, Inspect};
use eframe::egui::{Align, Button, Id, Label, Layout, RichText, Ui};

use crate::editor::{
    arrange::Arrangement,
    change::Change,
    state::EditorState,
    ui::{command::Command, icons, outliner::stage_name, theme},
};

pub(crate) fn name_id(node: Actor) -> Id {
    Id::unique(("inspector name", node))
}

pub(super) fn show(ui: &mut Ui, nodes: &[Actor], state: &mut EditorState, commands: &mut Vec<Command>) {
    let (world, first, mut changes) = (state.world(), nodes[0], Vec::new());
    if nodes.len() == 1 {
        let name =
            theme::text_field(ui, name_id(first), world.name(first).unwrap_or_default(), state.label(first), "Name");
        changes.extend(name.map(|name| Change::Name(first, name.trim().into())));
        origin(ui, first, state, commands);
    } else {
        arrange(ui, state, commands);
    }
    ui.horizontal(|ui| {
        ui.label("Tags");
        let shared: Vec<_> = world.tags(first).filter(|tag| nodes.iter().all(|&it| world.has_tag(it, tag))).collect();
        let id = name_id(first).with("tags");
        let Some(typed) = theme::text_field(ui, id, &shared.join(", "), "separated by commas", "Tags") else { return };
        // A file can give a tag that splitting would change. It stays whole for as long as the text has it.
        let is_odd = |tag: &&str| tag.contains(',') || tag.trim() != *tag;
        let mut wanted: Vec<_> = shared.iter().copied().filter(|tag| is_odd(tag) && typed.contains(tag)).collect();
        let rest = wanted.iter().fold(typed, |rest, tag| rest.replacen(tag, "", 1));
        wanted.extend(rest.split(',').map(str::trim).filter(|tag| !tag.is_empty()));
        for &node in nodes {
            let differing = shared.iter().chain(&wanted).filter(|tag| world.has_tag(node, tag) != wanted.contains(tag));
            changes.extend(differing.map(|tag| Change::Tag(node, (*tag).into(), wanted.contains(tag))));
        }
    });
    let is_own_child = |&node: &Actor| {
        state.world().parent(node).is_some() && state.placements().row(node).is_some_and(|row| !row.from_prefab)
    };
    let can_be_parts = state.play.is_none() && nodes.iter().all(is_own_child);
    let mut are_parts = nodes.iter().all(|&node| world.is_part(node));
    ui.horizontal(|ui| {
        let mut breaks = nodes.iter().all(|node| state.breakpoints.endings.contains(node));
        if ui.checkbox(&mut breaks, "Break when it ends").changed() {
            state.breakpoints.endings.retain(|node| !nodes.contains(node));
            state.breakpoints.endings.extend(nodes.iter().filter(|_| breaks));
        }
        let tip = "A part shares its actor's events, variables and life, and its collider counts as the actor's";
        if can_be_parts && ui.checkbox(&mut are_parts, "Part").on_hover_text(tip).changed() {
            commands.push(Command::SetPart(are_parts));
        }
    });
    state.change(&changes);
}

/// Says what a node is and where it comes from, with a way to its prefab.
fn origin(ui: &mut Ui, node: Actor, state: &EditorState, commands: &mut Vec<Command>) {
    let (world, is_root) = (state.world(), state.prefab_root() == Some(node));
    let mut facts = vec![format!("{} {node}", if world.is_part(node) { "part" } else { "actor" })];
    let source = state.source_prefab(node);
    facts.extend(source.map(|prefab| match state.prefab_of(node) {
        Some(_) if is_root => format!("variant of {prefab}"),
        Some(_) => format!("prefab {prefab}"),
        None => format!("from the prefab {prefab}"),
    }));
    let is_nested = state.prefab_of(node).is_some() && state.placements().row(node).is_some_and(|row| row.from_prefab);
    let outer = world.parent(node).filter(|_| is_nested).and_then(|parent| state.source_prefab(parent));
    facts.extend(outer.map(|prefab| format!("in {prefab}")));
    facts.extend(state.play.as_ref().map(|_| stage_name(world.stage(node)).into()));
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if let Some(prefab) = source.filter(|_| state.play.is_none()) {
                let open = Command::OpenPrefab(Some(prefab.into()));
                let button = ui.add_enabled(open.is_possible(state), Button::new("Open"));
                if button.on_hover_text("Edit the prefab alone").accessible_name("Open the prefab").clicked() {
                    commands.push(open);
                }
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(facts.join("  ·  ")).weak()).truncate());
            });
        });
    });
}

fn arrange(ui: &mut Ui, state: &EditorState, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (arrangement, name) in Arrangement::ALL {
            let command = Command::Arrange(arrangement);
            let enabled = command.is_possible(state);
            if icons::button(ui, name, enabled, false, |pen| pen.arrangement(arrangement)).on_hover_text(name).clicked()
            {
                commands.push(command);
            }
        }
    });
}
