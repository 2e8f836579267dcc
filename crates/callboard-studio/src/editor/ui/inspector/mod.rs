//! What the selected nodes have in common, or with nothing selected the world's resources.

mod header;
mod variables;

use std::collections::BTreeMap;

use callboard_core::{Actor, Inspect, Value, tools::Schema};
use eframe::egui::{self, Align, Button, Id, Label, Layout, RichText, ScrollArea, Ui, vec2};

pub(crate) use self::header::name_id;
use super::{
    command::{Command, Owner},
    form::{self, FieldEdit, Form, FormRequest},
    outliner::stage_name,
    palette::Pictures,
    picker,
    theme::{self, ROW},
};
use crate::editor::{
    Done,
    change::{Change, Ron},
    field_path,
    patch::{self, Name},
    state::EditorState,
};

/// The resources that the 2D plugin keeps for itself. The runtime's others have names that begin with `callboard.`.
const INTERNAL_RESOURCES: [&str; 3] = ["CarryPlacements", "Contacts", "AnimationStarts"];

#[derive(Default)]
pub(crate) struct Inspector {
    schemas: BTreeMap<&'static str, Schema>,
}

impl Owner {
    pub fn name(&self) -> &'static str {
        let (Self::Controller(_, name) | Self::Resource(name)) = self;
        name
    }

    fn nodes(&self) -> &[Actor] {
        if let Self::Controller(nodes, _) = self { nodes } else { &[] }
    }

    /// Its value on each of its nodes.
    fn values(&self, state: &EditorState) -> Result<Vec<Value>, String> {
        let values: Result<_, _> = match self {
            Self::Controller(nodes, name) => nodes.iter().map(|&node| state.world().value_of(node, name)).collect(),
            Self::Resource(name) => state.world().resource_value(name).map(|value| vec![value]),
        };
        values.map_err(|refusal| refusal.to_string())
    }

    /// The change that gives these fields to one of its values.
    fn change(&self, at: usize, fields: Value) -> Change {
        match self {
            Self::Controller(nodes, name) => Change::Fields(nodes[at], (*name).into(), Ron(fields)),
            Self::Resource(name) => Change::Resource((*name).into(), Ron(fields)),
        }
    }

    /// Gives it a new value. Only the fields that differ from the first node's are changed, on all of its nodes.
    pub fn set(&self, state: &mut EditorState, new: &Value) -> Done {
        let fields = self.values(state).map_or_else(|_| Some(new.clone()), |old| patch::between(&old[0], new));
        let changes = (0..self.nodes().len().max(1)).filter_map(|at| Some(self.change(at, fields.clone()?)));
        state.try_change(&changes.collect::<Vec<_>>())
    }

    /// Makes a form's edits in each of its values, which are `old`.
    fn edit(&self, state: &mut EditorState, old: &[Value], edits: &[FieldEdit]) -> Done {
        let mut changes = Vec::new();
        for (at, old) in old.iter().enumerate().filter(|_| !edits.is_empty()) {
            let mut new = old.clone();
            edits.iter().try_for_each(|edit| edit.apply(&mut new))?;
            changes.extend(patch::between(old, &new).map(|fields| self.change(at, fields)));
        }
        state.try_change(&changes)
    }

    fn revert(&self, state: &mut EditorState, path: &[Name]) -> Done {
        let name = self.name();
        let nodes: Vec<_> = self.nodes().iter().filter(|&&node| overrides(state, node, name).is_some()).collect();
        state.edit(format!("revert {name}"), |writer| {
            nodes.iter().try_for_each(|&&node| writer.revert(node, name, path))
        })
    }
}

/// What a node's own description says of a controller, if that node inherits from a prefab.
fn overrides<'a>(state: &'a EditorState, node: Actor, controller: &str) -> Option<&'a Value> {
    state.placements().row(node).filter(|row| row.prefab.is_some() || row.from_prefab)?;
    state.description(node)?.controller(controller).filter(|fields| **fields != Value::Unit)
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, state: &mut EditorState, mut pictures: Pictures, commands: &mut Vec<Command>) {
        ui.horizontal(|ui| {
            ui.strong("Inspector");
            if state.selection.len() > 1 {
                ui.weak(format!("{} selected", state.selection.len()));
            }
        });
        ui.separator();
        let nodes: Vec<_> = state.selection.iter().rev().copied().filter(|&it| state.world().is_alive(it)).collect();
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match (nodes.first(), state.primary()) {
            (Some(&first), _) => _ = ui.push_id(first, |ui| self.nodes(ui, &nodes, state, pictures, commands)),
            (None, Some(node)) => {
                let why = state.world().end_reason(node).map(|reason| format!(" ({reason:?})")).unwrap_or_default();
                let stage = stage_name(state.world().stage(node));
                theme::hint(ui, &format!("{node} is {stage}{why} at this tick. Move the timeline to where it lives."));
            }
            (None, None) => {
                let text = match state.play {
                    Some(_) => "Nothing is selected. These are the world's resources.",
                    None => "Select an actor to edit it. The resources below can be tuned while playing.",
                };
                theme::hint(ui, text);
                // What the runtime keeps for itself is not for tuning, and may be large.
                let is_internal = |name: &str| name.starts_with("callboard.") || INTERNAL_RESOURCES.contains(&name);
                for resource in state.world().app().clone().resources().filter(|name| !is_internal(name)) {
                    self.section(ui, &Owner::Resource(resource), state, pictures.reborrow(), commands);
                }
            }
        });
    }

    /// `nodes` are all alive. The first is the one whose values are shown.
    fn nodes(
        &mut self,
        ui: &mut Ui,
        nodes: &[Actor],
        state: &mut EditorState,
        mut pictures: Pictures,
        commands: &mut Vec<Command>,
    ) {
        // An edit loads the level again, which can give every node another handle. The rest then waits for a frame.
        let selection = state.selection.clone();
        let is_current = |state: &EditorState| state.selection == selection;
        let has = |state: &EditorState, node, name: &str| state.world().controllers(node).any(|held| held == name);
        header::show(ui, nodes, state, commands);
        let is_shared = |name: &&str| nodes.iter().all(|&node| has(state, node, name));
        let shared: Vec<_> = state.world().controllers(nodes[0]).filter(is_shared).collect();
        for &name in &shared {
            if is_current(state) {
                self.section(ui, &Owner::Controller(nodes.into(), name), state, pictures.reborrow(), commands);
            }
        }
        if !is_current(state) {
            return;
        }
        variables::show(ui, nodes, state, pictures);
        if nodes.len() > 1 && nodes.iter().any(|&node| state.world().controllers(node).count() > shared.len()) {
            theme::hint(ui, "The controllers that only some of them have are not shown.");
        }
        ui.add_space(6.0);
        let add = ui.add_sized(vec2(ui.available_width(), ROW + 2.0), Button::new("Add controller"));
        let choices = || {
            let mut names: Vec<_> = state.base.controllers().filter(|name| !shared.contains(name)).collect();
            names.sort_unstable();
            names.into_iter().map(|name| (name.to_owned(), name)).collect()
        };
        if let Some(name) = picker::show(&add, "controllers", "", choices, None) {
            let lacking = nodes.iter().copied().filter(|&node| !has(state, node, name)).collect();
            self.add(Owner::Controller(lacking, name), state, commands);
        }
    }

    fn schema(&mut self, name: &'static str, state: &EditorState) -> &Schema {
        self.schemas.entry(name).or_insert_with(|| state.base.schema(name).unwrap_or_default())
    }

    /// Adds a controller. It tries the type's defaults, then blank values, then a prefab's values. If the type accepts
    /// none, the user is asked.
    fn add(&mut self, owner: Owner, state: &mut EditorState, commands: &mut Vec<Command>) {
        let (app, blank) = (state.world().app().clone(), form::blank(state, self.schema(owner.name(), state)));
        let mut known = app.prefabs().flat_map(|prefab| app.prefab_controllers(prefab)).flatten();
        let example = known.find(|(name, _)| *name == owner.name()).map(|(_, value)| value);
        let mut error_text = String::new();
        for value in [Value::Unit, blank.clone()].into_iter().chain(example.clone()) {
            let lean = field_path::without_internal(&value, app.field_hints(owner.name()));
            match owner
                .set(state, &lean)
                .or_else(|error| if lean == value { Err(error) } else { owner.set(state, &value) })
            {
                Ok(()) => return,
                Err(error) => error_text = error,
            }
        }
        commands.push(Command::AsText(owner, format!("{:#}", example.unwrap_or(blank)), error_text));
    }

    fn section(
        &mut self,
        ui: &mut Ui,
        owner: &Owner,
        state: &mut EditorState,
        pictures: Pictures,
        commands: &mut Vec<Command>,
    ) {
        let (name, first) = (owner.name(), owner.nodes().first().copied());
        let (mut overridden, mut tuned) = (Value::Unit, Value::Unit);
        for fields in owner.nodes().iter().filter_map(|&node| overrides(state, node, name)) {
            patch::overlay(&mut overridden, fields);
        }
        for fields in state.unkept_tunings().filter_map(|tuning| tuning.change.fields_of(first?, name)) {
            patch::overlay(&mut tuned, fields);
        }
        let mut action = None;
        let open = heading(ui, name, |ui| {
            let can_revert = overridden != Value::Unit && state.play.is_none();
            let menu = ui.menu_button("…", |ui| action = section_menu(ui, owner, can_revert));
            menu.response.accessible_name(format!("{name} menu"));
            let Some(node) = first else { return };
            if tuned != Value::Unit && owner.nodes().len() == 1 {
                let keep = ui.button(RichText::new("Keep").color(theme::TUNED)).accessible_name(format!("Keep {name}"));
                if keep
                    .on_hover_text("Write the tuned values to the level, or for a spawned actor to its prefab")
                    .clicked()
                {
                    commands.push(Command::KeepController(node, name));
                }
            }
            if state.world().is_controller_disabled(node, name) {
                ui.colored_label(theme::FAULT, "disabled");
            }
        });
        if !open && action.is_none() {
            return;
        }
        let values = match owner.values(state) {
            Ok(values) => values,
            Err(error) => return theme::hint(ui, &error),
        };
        let mut form = Form::new(state, pictures, name);
        (form.overrides, form.tuned) = (overridden, tuned);
        // A machine that runs must change its state by exit and enter, which a patch would skip.
        let runs = state.play.is_some() && state.base.states(name).next().is_some();
        let schema = if runs { &Schema::Any } else { self.schema(name, state) };
        ui.add_enabled_ui(state.play.is_some() || first.is_some(), |ui| form.show(ui, &values, schema));
        let Form { edits, request, .. } = form;
        let outcome = match action.or(request.map(Action::Form)) {
            Some(Action::Form(FormRequest::Select(actor))) => {
                state.select(Some(actor), false);
                Ok(())
            }
            Some(Action::Form(FormRequest::AsText)) => {
                let value = field_path::without_internal(&values[0], state.base.field_hints(name));
                commands.push(Command::AsText(owner.clone(), format!("{value:#}"), String::new()));
                Ok(())
            }
            Some(Action::Form(FormRequest::Revert(path))) => owner.revert(state, &path),
            Some(Action::Form(FormRequest::Complain(why))) => Err(why),
            Some(Action::Apply(node)) => {
                state.edit(format!("apply {name} to the prefab"), |writer| writer.apply_to_prefab(node, name))
            }
            Some(Action::Remove) => {
                let changes = owner.nodes().iter().map(|&node| Change::RemoveController(node, name.into()));
                state.try_change(&changes.collect::<Vec<_>>())
            }
            Some(Action::Form(FormRequest::Remove(_))) | None => owner.edit(state, &values, &edits),
        };
        state.report(outcome);
    }
}

/// What is asked of a whole section.
enum Action {
    Form(FormRequest),
    Apply(Actor),
    Remove,
}

fn section_menu(ui: &mut Ui, owner: &Owner, can_revert: bool) -> Option<Action> {
    let mut items = vec![("Edit as text…", true, Action::Form(FormRequest::AsText))];
    if let [first, others @ ..] = owner.nodes() {
        items.push(("Revert to prefab", can_revert, Action::Form(FormRequest::Revert(Vec::new()))));
        items.push(("Apply to prefab", can_revert && others.is_empty(), Action::Apply(*first)));
        items.push(("Remove controller", true, Action::Remove));
    }
    items.retain(|(text, is_possible, _)| ui.add_enabled(*is_possible, Button::new(*text)).clicked());
    items.pop().map(|(_, _, action)| action)
}

/// A bar that folds what follows it. It says whether that is open.
fn heading(ui: &mut Ui, name: &str, buttons: impl FnOnce(&mut Ui)) -> bool {
    let id = Id::unique(("inspector section", name));
    let mut open = ui.data(|data| data.get_temp(id)).unwrap_or(true);
    ui.add_space(3.0);
    egui::Frame::new().fill(theme::RAISED).corner_radius(3.0).show(ui, |ui| {
        ui.horizontal(|ui| {
            let corner = ui.allocate_space(vec2(16.0, ROW)).1;
            open ^= theme::fold(ui, corner, id.with("fold"), open, name);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                buttons(ui);
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    open ^=
                        ui.add(Label::new(RichText::new(name).strong()).truncate().sense(egui::Sense::CLICK)).clicked();
                });
            });
        });
    });
    ui.data_mut(|data| data.insert_temp(id, open));
    open
}
