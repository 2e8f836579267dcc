//! The selected node's controllers and variables, or with nothing selected the world's resources.

use std::collections::BTreeMap;

use callboard_core::{Actor, Inspect, Value, tools::Schema};
use eframe::egui::{
    self, Align, Button, Id, Label, Layout, Popup, PopupCloseBehavior, RichText, ScrollArea, TextEdit, Ui, vec2,
};

use super::{
    command::{Command, Owner},
    form::{self, Form, FormRequest},
    outliner::stage_name,
    theme::{self, ROW},
};
use crate::editor::{
    change::{Change, Ron},
    patch,
    state::EditorState,
};

#[derive(Default)]
pub(crate) struct Inspector {
    schemas: BTreeMap<&'static str, Schema>,
    /// What is typed in the menus that add a controller or a variable.
    typed: String,
}

pub(crate) fn name_id(node: Actor) -> Id {
    Id::unique(("inspector name", node))
}

impl Owner {
    pub fn name(&self) -> &'static str {
        let (Self::Controller(_, name) | Self::Resource(name)) = self;
        name
    }

    fn value(&self, state: &EditorState) -> Result<Value, String> {
        let value = match self {
            Self::Controller(node, name) => state.world().value_of(*node, name),
            Self::Resource(name) => state.world().resource_value(name),
        };
        value.map_err(|refusal| refusal.to_string())
    }

    /// Gives it a new value, by a change that names only the fields that differ.
    pub fn set(&self, state: &mut EditorState, new: &Value) -> Result<(), String> {
        let fields = self.value(state).map_or_else(|_| Some(new.clone()), |old| patch::between(&old, new));
        let change = fields.map(|fields| match self {
            Self::Controller(node, name) => Change::Fields(*node, (*name).into(), Ron(fields)),
            Self::Resource(name) => Change::Resource((*name).into(), Ron(fields)),
        });
        state.try_change(change.as_slice())
    }
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, state: &mut EditorState, commands: &mut Vec<Command>) {
        ui.horizontal(|ui| {
            ui.strong("Inspector");
            if state.selection.len() > 1 {
                ui.weak(format!("last of {} selected", state.selection.len()));
            }
        });
        ui.separator();
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match state.primary() {
            Some(node) => _ = ui.push_id(node, |ui| self.node(ui, node, state, commands)),
            None => {
                let text = match state.play {
                    Some(_) => "Nothing is selected. These are the world's resources.",
                    None => "Select an actor to edit it. The resources below can be tuned while playing.",
                };
                theme::hint(ui, text);
                // What the runtime keeps for itself is not for tuning, and may be large.
                for resource in state.world().app().clone().resources().filter(|name| !name.starts_with("callboard.")) {
                    self.section(ui, &Owner::Resource(resource), state, commands);
                }
            }
        });
    }

    fn node(&mut self, ui: &mut Ui, node: Actor, state: &mut EditorState, commands: &mut Vec<Command>) {
        let world = state.world();
        if !world.is_alive(node) {
            let why = world.end_reason(node).map(|reason| format!(" ({reason:?})")).unwrap_or_default();
            let stage = stage_name(world.stage(node));
            return theme::hint(
                ui,
                &format!("{node} is {stage}{why} at this tick. Move the timeline to where it lives."),
            );
        }
        header(ui, node, state);
        for controller in state.world().controllers(node).collect::<Vec<_>>() {
            self.section(ui, &Owner::Controller(node, controller), state, commands);
        }
        self.variables(ui, node, state);
        ui.add_space(6.0);
        let add = ui.add_sized(vec2(ui.available_width(), ROW + 2.0), Button::new("Add controller"));
        self.popup(&add, "Controller", |this, ui| {
            let (app, typed) = (state.world().app().clone(), this.typed.to_lowercase());
            let lacks = |name: &&str| state.world().controllers(node).all(|held| held != *name);
            let mut names: Vec<_> =
                app.controllers().filter(lacks).filter(|it| it.to_lowercase().contains(&typed)).collect();
            names.sort_by_key(|name| (name.to_lowercase() != typed, *name));
            let mut chosen = names.first().copied().filter(|_| ui.input(|it| it.key_pressed(egui::Key::Enter)));
            ScrollArea::vertical().max_height(240.0).show(ui, |ui| {
                for &name in &names {
                    if ui.button(name).clicked() {
                        chosen = Some(name);
                    }
                }
            });
            if let Some(name) = chosen {
                this.add(Owner::Controller(node, name), state, commands);
            }
            chosen.is_some()
        });
    }

    /// A menu that starts with a text box, and closes when `content` says so.
    fn popup(&mut self, button: &egui::Response, hint: &str, content: impl FnOnce(&mut Self, &mut Ui) -> bool) {
        Popup::menu(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            if button.clicked() {
                self.typed.clear();
            }
            let text = TextEdit::singleline(&mut self.typed).hint_text(hint.to_owned()).desired_width(200.0);
            ui.add(text).accessible_name(hint).request_focus();
            if content(self, ui) {
                ui.close();
            }
        });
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
            match owner.set(state, &value) {
                Ok(()) => return,
                Err(error) => error_text = error,
            }
        }
        commands.push(Command::AsText(owner, format!("{:#}", example.unwrap_or(blank)), error_text));
    }

    fn section(&mut self, ui: &mut Ui, owner: &Owner, state: &mut EditorState, commands: &mut Vec<Command>) {
        let name = owner.name();
        let (mut overrides, mut tuned) = (Value::Unit, Value::Unit);
        if let Owner::Controller(node, _) = *owner {
            let inherits = state.placements().row(node).is_some_and(|row| row.prefab.is_some() || row.from_prefab);
            let written = state.description(node).and_then(|it| it.controller(name)).filter(|_| inherits);
            overrides = written.cloned().unwrap_or_default();
            for fields in state.unkept_tunings().filter_map(|tuning| tuning.change.fields_of(node, name)) {
                patch::overlay(&mut tuned, fields);
            }
        }
        let (mut request, mut outcome) = (None, Ok(()));
        let open = heading(ui, name, |ui| {
            let menu = ui.menu_button("…", |ui| outcome = section_menu(ui, owner, &overrides, state, &mut request));
            menu.response.accessible_name(format!("{name} menu"));
            let Owner::Controller(node, _) = *owner else { return };
            if tuned != Value::Unit {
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
        let is_there = state.primary().is_none_or(|node| state.world().controllers(node).any(|held| held == name));
        if is_there && (open || request.is_some()) {
            match owner.value(state) {
                Ok(old) => {
                    let (mut new, mut form) = (old.clone(), Form::new(state, name));
                    (form.overrides, form.tuned) = (overrides, tuned);
                    // A machine that runs must change its state by exit and enter, which a patch would skip.
                    let runs = state.play.is_some() && state.base.states(name).next().is_some();
                    let schema = if runs { &Schema::Any } else { self.schema(name, state) };
                    let editable = state.play.is_some() || matches!(owner, Owner::Controller(..));
                    ui.add_enabled_ui(editable, |ui| form.show(ui, &mut new, schema));
                    match (request.or(form.request), owner) {
                        (Some(FormRequest::Select(actor)), _) => state.selection = vec![actor],
                        (Some(FormRequest::AsText), _) => {
                            commands.push(Command::AsText(owner.clone(), format!("{old:#}"), String::new()))
                        }
                        (Some(FormRequest::Revert(path)), &Owner::Controller(node, _)) => {
                            outcome = state.edit(format!("revert {name}"), |writer| writer.revert(node, name, &path));
                        }
                        _ if patch::same(&old, &new) => {}
                        _ => outcome = owner.set(state, &new),
                    }
                }
                Err(error) => theme::hint(ui, &error),
            }
        }
        state.report(outcome);
    }

    fn variables(&mut self, ui: &mut Ui, node: Actor, state: &mut EditorState) {
        let mut changes = Vec::new();
        let open = heading(ui, "Variables", |ui| {
            let add = ui.button("+").accessible_name("Add variable");
            self.popup(&add, "Variable's name", |this, ui| {
                let name = this.typed.trim();
                let is_new = !name.is_empty() && state.world().vars(node).all(|(other, _)| other != name);
                let kinds = [Value::F64(0.0), Value::Bool(false), Value::Text(String::new()), Value::Actor(node)];
                for (kind, value) in ["Number", "Bool", "Text", "Handle"].into_iter().zip(kinds) {
                    if ui.add_enabled(is_new, Button::new(kind)).clicked() {
                        changes.push(Change::Var(node, name.into(), Some(Ron(value))));
                    }
                }
                !changes.is_empty()
            });
        });
        let mut form = Form::new(state, "Variables");
        let own = state.description(node).filter(|own| own.prefab().is_some());
        let overridden = state.world().vars(node).filter(|(name, _)| own.is_some_and(|own| own.var(name).is_some()));
        form.overrides =
            Value::Struct(overridden.map(|(name, _)| (name.to_owned().into(), Value::Bool(true))).collect());
        for (name, var) in state.world().vars(node).filter(|_| open) {
            let (old, mut new) = (patch::of_var(var), patch::of_var(var));
            let label = form.row(ui, name.to_owned().into(), &mut new, &Schema::Any);
            let reverted = form.request.take_if(|request| matches!(request, FormRequest::Revert(_))).is_some();
            if form::remove_button(ui, &label, name) || reverted {
                changes.push(Change::Var(node, name.into(), None));
            } else if !patch::same(&old, &new) {
                changes.push(Change::Var(node, name.into(), Some(Ron(new))));
            }
        }
        if let Some(FormRequest::Select(actor)) = form.request {
            state.selection = vec![actor];
        }
        state.change(&changes);
    }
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

fn section_menu(
    ui: &mut Ui,
    owner: &Owner,
    overrides: &Value,
    state: &mut EditorState,
    request: &mut Option<FormRequest>,
) -> Result<(), String> {
    if ui.button("Edit as text…").clicked() {
        *request = Some(FormRequest::AsText);
    }
    let Owner::Controller(node, name) = *owner else { return Ok(()) };
    let overridden = *overrides != Value::Unit && state.play.is_none();
    if ui.add_enabled(overridden, Button::new("Revert to prefab")).clicked() {
        *request = Some(FormRequest::Revert(Vec::new()));
    }
    if ui.add_enabled(overridden, Button::new("Apply to prefab")).clicked() {
        state.edit(format!("apply {name} to the prefab"), |writer| writer.apply_to_prefab(node, name))?;
        state.set_notice(format!(
            "Applied to the prefab {}.",
            state.prefab_of(state.primary().unwrap_or(node)).unwrap_or_default()
        ));
        return Ok(());
    }
    if ui.button("Remove controller").clicked() {
        return state.try_change(&[Change::RemoveController(node, name.into())]);
    }
    Ok(())
}

fn header(ui: &mut Ui, node: Actor, state: &mut EditorState) {
    let (world, mut changes) = (state.world(), Vec::new());
    let name = theme::text_field(ui, name_id(node), world.name(node).unwrap_or_default(), state.label(node), "Name");
    changes.extend(name.map(|name| Change::Name(node, name.trim().into())));
    let mut facts = vec![format!("{} {node}", if world.is_part(node) { "part" } else { "actor" })];
    facts.extend(state.prefab_of(node).map(|prefab| format!("prefab {prefab}")));
    facts.extend(state.placements().row(node).filter(|row| row.from_prefab).map(|_| "from its parent's prefab".into()));
    facts.extend(state.play.as_ref().map(|_| stage_name(world.stage(node)).into()));
    ui.add(Label::new(RichText::new(facts.join("  ·  ")).weak()).truncate());
    ui.horizontal(|ui| {
        ui.label("Tags");
        let tags: Vec<_> = world.tags(node).collect();
        let typed = theme::text_field(ui, name_id(node).with("tags"), &tags.join(", "), "separated by commas", "Tags");
        if let Some(typed) = typed {
            let wanted: Vec<_> = typed.split(',').map(str::trim).filter(|tag| !tag.is_empty()).collect();
            let differing = tags.iter().chain(&wanted).filter(|tag| tags.contains(tag) != wanted.contains(tag));
            changes.extend(differing.map(|tag| Change::Tag(node, (*tag).into(), wanted.contains(tag))));
        }
    });
    let mut breaks = state.breakpoints.endings.contains(&node);
    if ui.checkbox(&mut breaks, "Break when it ends").changed() && !state.breakpoints.endings.remove(&node) {
        state.breakpoints.endings.insert(node);
    }
    state.change(&changes);
}
