//! The variables that all of the selected actors have.

use callboard_core::{Actor, Inspect, Value, tools::Schema};
use eframe::egui::{Button, Popup, PopupCloseBehavior, Response, TextEdit, Ui};

use super::heading;
use crate::editor::{
    change::{Change, Ron},
    patch::{self, Name},
    state::EditorState,
    ui::{
        form::{Form, FormRequest},
        palette::Pictures,
    },
};

pub(super) fn show(ui: &mut Ui, nodes: &[Actor], state: &mut EditorState, pictures: Pictures) {
    let (world, mut changes) = (state.world(), Vec::new());
    let value_of = |node, name: &str| world.vars(node).find(|var| var.0 == name).map(|var| patch::of_var(var.1));
    let is_shared = |name: &str| nodes.iter().all(|&node| value_of(node, name).is_some());
    let open = heading(ui, "Variables", |ui| {
        if let Some((name, value)) = ask(&ui.button("+").accessible_name("Add variable"), nodes[0], is_shared) {
            let lacking = nodes.iter().filter(|&&node| value_of(node, &name).is_none());
            changes.extend(lacking.map(|&node| Change::Var(node, name.clone(), Some(Ron(value.clone())))));
        }
    });
    let names: Vec<_> = world.vars(nodes[0]).map(|(name, _)| name).filter(|name| open && is_shared(name)).collect();
    let as_struct = |value_of: &dyn Fn(&str) -> Option<Value>| {
        Value::Struct(names.iter().filter_map(|&name| Some((Name::from(name.to_owned()), value_of(name)?))).collect())
    };
    let values: Vec<_> = nodes.iter().map(|&node| as_struct(&|name| value_of(node, name))).collect();
    let own = |node, name: &str| state.description(node).filter(|own| own.prefab().is_some())?.var(name).cloned();
    let mut form = Form::new(state, pictures, "Variables");
    form.overrides = as_struct(&|name| nodes.iter().find_map(|&node| own(node, name)));
    form.is_removable = true;
    form.show(ui, &values, &Schema::Any);

    let (Form { edits, request, .. }, mut outcome) = (form, Ok(()));
    for (&node, old) in nodes.iter().zip(&values).filter(|_| !edits.is_empty()) {
        let mut new = old.clone();
        outcome = outcome.and(edits.iter().try_for_each(|edit| edit.apply(&mut new)));
        let pairs = patch::fields(old).into_iter().flatten().zip(patch::fields(&new).into_iter().flatten());
        let changed = pairs.filter(|(old, new)| !patch::same(&old.1, &new.1));
        changes.extend(changed.map(|(_, (name, value))| Change::Var(node, name.to_string(), Some(Ron(value.clone())))));
    }
    match request {
        Some(FormRequest::Select(actor)) => state.selection = vec![actor],
        Some(FormRequest::Complain(why)) => outcome = Err(why),
        Some(FormRequest::Remove(name)) => {
            changes.extend(nodes.iter().map(|&it| Change::Var(it, name.to_string(), None)))
        }
        Some(FormRequest::Revert(path)) => {
            let name = path.concat();
            let overriding = nodes.iter().filter(|&&node| own(node, &name).is_some());
            changes.extend(overriding.map(|&node| Change::Var(node, name.clone(), None)));
        }
        Some(FormRequest::AsText) | None => {}
    }
    let outcome = outcome.and_then(|()| state.try_change(&changes));
    state.report(outcome);
}

/// Asks for a new variable's name and kind, once the button is clicked.
fn ask(button: &Response, node: Actor, is_taken: impl Fn(&str) -> bool) -> Option<(String, Value)> {
    let popup = Popup::menu(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        let id = button.id.with("name");
        let mut typed: String = ui.data(|data| data.get_temp(id)).filter(|_| !button.clicked()).unwrap_or_default();
        let field = TextEdit::singleline(&mut typed).hint_text("Variable's name").desired_width(200.0);
        ui.add(field).accessible_name("Variable's name").request_focus();
        let (name, mut chosen) = (typed.trim().to_owned(), None);
        ui.data_mut(|data| data.insert_temp(id, typed));
        let kinds = [Value::F64(0.0), Value::Bool(false), Value::Text(String::new()), Value::Actor(node)];
        for (kind, value) in ["Number", "Bool", "Text", "Handle"].into_iter().zip(kinds) {
            if ui.add_enabled(!name.is_empty() && !is_taken(&name), Button::new(kind)).clicked() {
                chosen = Some(value);
                ui.close();
            }
        }
        chosen.map(|value| (name, value))
    });
    popup?.inner
}
