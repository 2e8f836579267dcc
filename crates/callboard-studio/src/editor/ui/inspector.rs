//! The selected node's controllers and variables, or with nothing selected the world's resources.

use std::collections::BTreeMap;

use callboard_core::{Actor, Inspect, Value, tools::Schema};
use eframe::egui::{
    self, Align, Button, Id, Label, Layout, Popup, PopupCloseBehavior, RichText, ScrollArea, TextEdit, Ui, vec2,
};

use super::{
    command::{Command, Owner},
    form::{self, Ask, Form},
    outliner::stage_name,
    theme::{self, ROW},
};
use crate::editor::{
    change::{Change, Ron},
    desk::Desk,
    patch,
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

    fn value(&self, desk: &Desk) -> Result<Value, String> {
        let value = match self {
            Self::Controller(node, name) => desk.world().value_of(*node, name),
            Self::Resource(name) => desk.world().resource_value(name),
        };
        value.map_err(|refusal| refusal.to_string())
    }

    /// Gives it a new value, by a change that names only the fields that differ.
    pub fn set(&self, desk: &mut Desk, new: &Value) -> Result<(), String> {
        let fields = self.value(desk).map_or_else(|_| Some(new.clone()), |old| patch::between(&old, new));
        let change = fields.map(|fields| match self {
            Self::Controller(node, name) => Change::Fields(*node, (*name).into(), Ron(fields)),
            Self::Resource(name) => Change::Resource((*name).into(), Ron(fields)),
        });
        desk.try_change(change.as_slice())
    }
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk, commands: &mut Vec<Command>) {
        ui.horizontal(|ui| {
            ui.strong("Inspector");
            (desk.selection.len() > 1).then(|| ui.weak(format!("last of {} selected", desk.selection.len())));
        });
        ui.separator();
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match desk.primary() {
            Some(node) => _ = ui.push_id(node, |ui| self.node(ui, node, desk, commands)),
            None => {
                let text = match desk.play {
                    Some(_) => "Nothing is selected. These are the world's resources.",
                    None => "Select an actor to edit it. The resources below can be tuned while playing.",
                };
                theme::hint(ui, text);
                for resource in desk.world().app().clone().resources() {
                    self.section(ui, &Owner::Resource(resource), desk, commands);
                }
            }
        });
    }

    fn node(&mut self, ui: &mut Ui, node: Actor, desk: &mut Desk, commands: &mut Vec<Command>) {
        let world = desk.world();
        if !world.is_alive(node) {
            let why = world.end_reason(node).map(|reason| format!(" ({reason:?})")).unwrap_or_default();
            let stage = stage_name(world.stage(node));
            return theme::hint(
                ui,
                &format!("{node} is {stage}{why} at this tick. Move the timeline to where it lives."),
            );
        }
        header(ui, node, desk);
        for controller in desk.world().controllers(node).collect::<Vec<_>>() {
            self.section(ui, &Owner::Controller(node, controller), desk, commands);
        }
        self.variables(ui, node, desk);
        ui.add_space(6.0);
        let add = ui.add_sized(vec2(ui.available_width(), ROW + 2.0), Button::new("Add controller"));
        self.popup(&add, "Controller", |this, ui| {
            let (app, typed) = (desk.world().app().clone(), this.typed.to_lowercase());
            let lacks = |name: &&str| desk.world().controllers(node).all(|held| held != *name);
            let mut names: Vec<_> =
                app.controllers().filter(lacks).filter(|it| it.to_lowercase().contains(&typed)).collect();
            names.sort_by_key(|name| (name.to_lowercase() != typed, *name));
            let mut chosen = names.first().copied().filter(|_| ui.input(|it| it.key_pressed(egui::Key::Enter)));
            ScrollArea::vertical().max_height(240.0).show(ui, |ui| {
                names.iter().for_each(|name| chosen = ui.button(*name).clicked().then_some(*name).or(chosen));
            });
            chosen.map(|name| this.add(Owner::Controller(node, name), desk, commands)).is_some()
        });
    }

    /// A menu that starts with a text box, and closes when `content` says so.
    fn popup(&mut self, button: &egui::Response, hint: &str, content: impl FnOnce(&mut Self, &mut Ui) -> bool) {
        Popup::menu(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            button.clicked().then(|| self.typed.clear());
            let text = TextEdit::singleline(&mut self.typed).hint_text(hint.to_owned()).desired_width(200.0);
            ui.add(text).accessible_name(hint).request_focus();
            content(self, ui).then(|| ui.close());
        });
    }

    fn schema(&mut self, name: &'static str, desk: &Desk) -> &Schema {
        self.schemas.entry(name).or_insert_with(|| desk.base.schema(name).unwrap_or_default())
    }

    /// Tries the type's defaults, then blanks, then what a prefab has. If it takes none, the user is asked.
    fn add(&mut self, owner: Owner, desk: &mut Desk, commands: &mut Vec<Command>) {
        let (app, blank) = (desk.world().app().clone(), form::blank(desk, self.schema(owner.name(), desk)));
        let mut known = app.prefabs().flat_map(|prefab| app.prefab_controllers(prefab)).flatten();
        let example = known.find(|(name, _)| *name == owner.name()).map(|(_, value)| value);
        let mut complaint = String::new();
        for value in [Value::Unit, blank.clone()].into_iter().chain(example.clone()) {
            match owner.set(desk, &value) {
                Ok(()) => return,
                Err(error) => complaint = error,
            }
        }
        commands.push(Command::AsText(owner, format!("{:#}", example.unwrap_or(blank)), complaint));
    }

    fn section(&mut self, ui: &mut Ui, owner: &Owner, desk: &mut Desk, commands: &mut Vec<Command>) {
        let name = owner.name();
        let (mut overrides, mut tuned) = (Value::Unit, Value::Unit);
        if let Owner::Controller(node, _) = *owner {
            let inherits = desk.placements().row(node).is_some_and(|row| row.prefab.is_some() || row.from_prefab);
            let written = desk.description(node).and_then(|it| it.controller(name)).filter(|_| inherits);
            overrides = written.cloned().unwrap_or_default();
            for fields in desk.unkept().filter_map(|tuning| tuning.change.fields_of(node, name)) {
                patch::overlay(&mut tuned, fields);
            }
        }
        let (mut ask, mut outcome) = (None, Ok(()));
        let open = heading(ui, name, |ui| {
            let menu = ui.menu_button("…", |ui| outcome = section_menu(ui, owner, &overrides, desk, &mut ask));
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
            desk.world().is_controller_disabled(node, name).then(|| ui.colored_label(theme::FAULT, "disabled"));
        });
        let is_there = desk.primary().is_none_or(|node| desk.world().controllers(node).any(|held| held == name));
        if is_there && (open || ask.is_some()) {
            match owner.value(desk) {
                Ok(old) => {
                    let (mut new, mut form) = (old.clone(), Form::new(desk, name));
                    (form.overrides, form.tuned) = (overrides, tuned);
                    // A machine that runs must change its state by exit and enter, which a patch would skip.
                    let runs = desk.play.is_some() && desk.base.states(name).next().is_some();
                    let schema = if runs { &Schema::Any } else { self.schema(name, desk) };
                    let editable = desk.play.is_some() || matches!(owner, Owner::Controller(..));
                    ui.add_enabled_ui(editable, |ui| form.show(ui, &mut new, schema));
                    match (ask.or(form.ask), owner) {
                        (Some(Ask::Select(actor)), _) => desk.selection = vec![actor],
                        (Some(Ask::AsText), _) => {
                            commands.push(Command::AsText(owner.clone(), format!("{old:#}"), String::new()))
                        }
                        (Some(Ask::Revert(path)), &Owner::Controller(node, _)) => {
                            outcome = desk.edit(format!("revert {name}"), |author| author.revert(node, name, &path));
                        }
                        _ if patch::same(&old, &new) => {}
                        _ => outcome = owner.set(desk, &new),
                    }
                }
                Err(error) => theme::hint(ui, &error),
            }
        }
        desk.report(outcome);
    }

    fn variables(&mut self, ui: &mut Ui, node: Actor, desk: &mut Desk) {
        let mut changes = Vec::new();
        let open = heading(ui, "Variables", |ui| {
            let add = ui.button("+").accessible_name("Add variable");
            self.popup(&add, "Variable's name", |this, ui| {
                let name = this.typed.trim();
                let is_new = !name.is_empty() && desk.world().vars(node).all(|(other, _)| other != name);
                let kinds = [Value::F64(0.0), Value::Bool(false), Value::Text(String::new()), Value::Actor(node)];
                for (kind, value) in ["Number", "Bool", "Text", "Handle"].into_iter().zip(kinds) {
                    if ui.add_enabled(is_new, Button::new(kind)).clicked() {
                        changes.push(Change::Var(node, name.into(), Some(Ron(value))));
                    }
                }
                !changes.is_empty()
            });
        });
        let mut form = Form::new(desk, "Variables");
        let own = desk.description(node).filter(|own| own.prefab().is_some());
        let overridden = desk.world().vars(node).filter(|(name, _)| own.is_some_and(|own| own.var(name).is_some()));
        form.overrides =
            Value::Struct(overridden.map(|(name, _)| (name.to_owned().into(), Value::Bool(true))).collect());
        for (name, var) in desk.world().vars(node).filter(|_| open) {
            let (old, mut new) = (patch::of_var(var), patch::of_var(var));
            let label = form.row(ui, name.to_owned().into(), &mut new, &Schema::Any);
            let reverted = form.ask.take_if(|ask| matches!(ask, Ask::Revert(_))).is_some();
            if form::remove_button(ui, &label, name) || reverted {
                changes.push(Change::Var(node, name.into(), None));
            } else if !patch::same(&old, &new) {
                changes.push(Change::Var(node, name.into(), Some(Ron(new))));
            }
        }
        if let Some(Ask::Select(actor)) = form.ask {
            desk.selection = vec![actor];
        }
        desk.change(&changes);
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
    desk: &mut Desk,
    ask: &mut Option<Ask>,
) -> Result<(), String> {
    if ui.button("Edit as text…").clicked() {
        *ask = Some(Ask::AsText);
    }
    let Owner::Controller(node, name) = *owner else { return Ok(()) };
    let overridden = *overrides != Value::Unit && desk.play.is_none();
    if ui.add_enabled(overridden, Button::new("Revert to prefab")).clicked() {
        *ask = Some(Ask::Revert(Vec::new()));
    }
    if ui.add_enabled(overridden, Button::new("Apply to prefab")).clicked() {
        desk.edit(format!("apply {name} to the prefab"), |author| author.apply_to_prefab(node, name))?;
        desk.say(format!(
            "Applied to the prefab {}.",
            desk.prefab_of(desk.primary().unwrap_or(node)).unwrap_or_default()
        ));
        return Ok(());
    }
    if ui.button("Remove controller").clicked() {
        return desk.try_change(&[Change::RemoveController(node, name.into())]);
    }
    Ok(())
}

fn header(ui: &mut Ui, node: Actor, desk: &mut Desk) {
    let (world, mut changes) = (desk.world(), Vec::new());
    let name = theme::text_field(ui, name_id(node), world.name(node).unwrap_or_default(), desk.label(node), "Name");
    changes.extend(name.map(|name| Change::Name(node, name.trim().into())));
    let mut facts = vec![format!("{} {node}", if world.is_part(node) { "part" } else { "actor" })];
    facts.extend(desk.prefab_of(node).map(|prefab| format!("prefab {prefab}")));
    facts.extend(desk.placements().row(node).filter(|row| row.from_prefab).map(|_| "from its parent's prefab".into()));
    facts.extend(desk.play.as_ref().map(|_| stage_name(world.stage(node)).into()));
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
    let mut breaks = desk.breakpoints.endings.contains(&node);
    if ui.checkbox(&mut breaks, "Break when it ends").changed() {
        _ = desk.breakpoints.endings.remove(&node) || desk.breakpoints.endings.insert(node);
    }
    desk.change(&changes);
}
