//! Rows of widgets for any value, chosen by the value, its schema and its hints. One form edits several actors at once.

mod edit;
mod references;
mod widgets;

use callboard_2d::Shape;
use callboard_core::{Actor, FieldHint, Value, tools::Schema};
use eframe::egui::{Align, Button, Id, Rect, Response, Role, Sense, Ui, WidgetInfo, vec2};

use self::edit::{Field, Operation};
pub(crate) use self::{edit::FieldEdit, references::blank};
use super::{
    palette::Pictures,
    theme::{self, ROW},
};
use crate::editor::{
    field_path::{self, Hints, Segment},
    patch::{self, Name},
    state::EditorState,
};

const INDENT: f32 = 10.0;
/// A longer list is edited as text.
const MAX_ITEMS: usize = 200;

/// What a form asks for besides new values.
pub(crate) enum FormRequest {
    Select(Actor),
    /// Give the field at this path its prefab's value.
    Revert(Vec<Name>),
    /// Take out the topmost field of this name.
    Remove(Name),
    AsText,
    /// Say why what was typed is no value.
    Complain(String),
}

pub(crate) struct Form<'a> {
    state: &'a EditorState,
    pictures: Pictures<'a>,
    owner: &'static str,
    hints: &'a Hints,
    /// The fields that the level overrides, and those that were tuned in play.
    pub overrides: Value,
    pub tuned: Value,
    /// Whether the topmost fields can be taken out, as variables can.
    pub is_removable: bool,
    pub edits: Vec<FieldEdit>,
    pub request: Option<FormRequest>,
    /// How many rows are above the present one.
    depth: usize,
}

impl<'a> Form<'a> {
    pub fn new(state: &'a EditorState, pictures: Pictures<'a>, owner: &'static str) -> Self {
        let (overrides, tuned, edits, request) = Default::default();
        let hints = state.base.field_hints(owner);
        Self { state, pictures, owner, hints, overrides, tuned, is_removable: false, edits, request, depth: 0 }
    }

    /// What a screen reader calls a field: `Transform.position`.
    fn name(&self, field: &Field) -> String {
        field_path::describe(self.owner, &field.path)
    }

    fn id(&self, ui: &Ui, field: &Field) -> Id {
        ui.make_persistent_id(self.name(field))
    }

    fn hint(&self, field: &Field) -> Option<FieldHint> {
        field_path::hint_at(self.hints, &field.path)
    }

    fn edit(&mut self, field: &Field, operation: Operation) {
        self.edits.push(FieldEdit { path: field.path.clone(), operation });
    }

    /// The rows of a whole controller or resource, given its value for each actor.
    pub fn show(&mut self, ui: &mut Ui, values: &[Value], schema: &Schema) {
        let field = Field::new(values, schema);
        match values.first() {
            None | Some(Value::Unit) => {}
            Some(Value::Struct(_)) => self.child_rows(ui, &field),
            Some(Value::Variant(..)) => _ = self.row(ui, "state", &field),
            Some(_) => _ = self.row(ui, "value", &field),
        }
    }

    /// A labelled line, and what unfolds from it. Returns the label if the line is shown.
    fn row(&mut self, ui: &mut Ui, label: &str, field: &Field) -> Option<Response> {
        let hint = self.hint(field);
        // What the game keeps for itself has a value only in play, and is then worth seeing.
        let is_internal = hint == Some(FieldHint::Internal);
        if is_internal && self.state.play.is_none() {
            return None;
        }
        let (id, name) = (self.id(ui, field), self.name(field));
        let unfolds = has_rows(field.value()) && hint != Some(FieldHint::Mask);
        let mut open = ui.data(|data| data.get_temp(id)).unwrap_or(matches!(field.value(), Value::Variant(..)));
        let width = (ui.available_width() * 0.4).round();
        let response = ui.horizontal(|ui| {
            let area = ui.allocate_space(vec2(width, ROW)).1;
            let left = area.left() + (INDENT * self.depth as f32).min(width / 2.0);
            let response = self.label(ui, area, left + 15.0, label, field);
            let corner = Rect::from_x_y_ranges(left + 2.0..=left + 14.0, area.y_range());
            if unfolds && (theme::fold(ui, corner, id.with("fold"), open, &name) || response.clicked()) {
                open = !open;
                ui.data_mut(|data| data.insert_temp(id, open));
            }
            ui.push_id(id, |ui| {
                if is_internal {
                    ui.disable();
                }
                ui.name_inputs(name, |ui| self.inline(ui, field));
            });
            response
        });
        if open && unfolds {
            self.depth += 1;
            match is_internal {
                true => ui.add_enabled_ui(false, |ui| self.child_rows(ui, field)).inner,
                false => self.child_rows(ui, field),
            }
            self.depth -= 1;
        }
        Some(response.inner)
    }

    fn label(&mut self, ui: &Ui, area: Rect, text_left: f32, label: &str, field: &Field) -> Response {
        let path = Some(field_path::leading_fields(&field.path)).filter(|path| path.len() == field.path.len());
        let is_in = |patch| path.as_ref().is_some_and(|path| patch::touches(patch, path));
        let (overridden, tuned) = (is_in(&self.overrides), is_in(&self.tuned));
        let mark =
            if tuned { Some((theme::TUNED, "tuned")) } else { overridden.then_some((theme::ACCENT, "overridden")) };
        let response = ui.interact(area, self.id(ui, field).with("label"), Sense::CLICK);
        let plain = if field.is_mixed() { "mixed" } else { "field" };
        let name = format!("{} ({})", self.name(field), mark.map_or(plain, |mark| mark.1));
        response.widget_info(|| WidgetInfo::labeled(Role::RowHeader, true, &name));
        let plain = if self.hint(field) == Some(FieldHint::Internal) { theme::FAINT } else { theme::TEXT };
        let color = mark.map_or(plain, |mark| mark.0);
        theme::paint_text(ui, area.with_min_x(text_left), Align::Min, label, color);
        if mark.is_some() {
            ui.painter().rect_filled(area.with_max_x(area.left() + 2.0).shrink2(vec2(0.0, 2.0)), 0.0, color);
        }
        response.context_menu(|ui| {
            if ui.add_enabled(overridden && self.state.play.is_none(), Button::new("Revert")).clicked() {
                self.request = path.clone().map(FormRequest::Revert);
            }
            if !self.is_removable && ui.button("Edit as text…").clicked() {
                self.request = Some(FormRequest::AsText);
            }
        });
        response
    }

    fn child_rows(&mut self, ui: &mut Ui, field: &Field) {
        match field.value() {
            Value::Struct(fields) => {
                for (name, _) in fields {
                    let label = self.row(ui, name, &field.inside(Segment::Field(name.clone())));
                    let label = label.filter(|_| self.is_removable && field.path.is_empty());
                    if label.is_some_and(|label| remove_button(ui, &label, name)) {
                        self.request = Some(FormRequest::Remove(name.clone()));
                    }
                }
            }
            Value::Option(Some(_)) => self.child_rows(ui, &field.inside(Segment::Some)),
            Value::Tuple(items) if items.len() == 1 => self.child_rows(ui, &field.inside(Segment::Item(0))),
            Value::Variant(name, fields) => {
                let inside = field.inside(Segment::Variant(name.clone()));
                match &**fields {
                    Value::Tuple(items) if matches!(items[..], [Value::Struct(_)]) => self.child_rows(ui, &inside),
                    Value::Tuple(items) if items.len() == 1 => {
                        let label = match field.value().to() {
                            Ok(Shape::Box(_)) => "size",
                            Ok(Shape::Circle(_)) => "radius",
                            _ => "value",
                        };
                        self.row(ui, label, &inside.inside(Segment::Item(0)));
                    }
                    _ => self.child_rows(ui, &inside),
                }
            }
            Value::Tuple(items) | Value::List(items) => {
                for at in 0..items.len().min(MAX_ITEMS) {
                    let item = field.inside(Segment::Item(at));
                    let label =
                        self.row(ui, &at.to_string(), &item).filter(|_| matches!(field.value(), Value::List(_)));
                    if label.is_some_and(|label| remove_button(ui, &label, &self.name(&item))) {
                        self.edit(field, Operation::Remove(at));
                    }
                }
                if items.len() > MAX_ITEMS && ui.link(format!("{} more…", items.len() - MAX_ITEMS)).clicked() {
                    self.request = Some(FormRequest::AsText);
                }
            }
            Value::Map(entries) => {
                // A key that is not equal to itself, as NaN is not, leads to no entry.
                for (key, _) in entries.iter().take(MAX_ITEMS).filter(|(key, _)| key.eq(&key.clone())) {
                    self.row(ui, &key.to_string(), &field.inside(Segment::Key(key.clone())));
                }
            }
            _ => {}
        }
    }
}

/// A cross at the end of a row's label.
fn remove_button(ui: &Ui, label: &Response, name: &str) -> bool {
    let area = label.rect.with_min_x(label.rect.right() - 14.0);
    let response = ui.interact(area, label.id.with("remove"), Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Remove {name}")));
    ui.painter().rect_filled(area, 0.0, theme::PANEL);
    theme::paint_text(ui, area, Align::Center, "×", if response.hovered() { theme::FAULT } else { theme::FAINT });
    response.clicked()
}

fn is_vector(items: &[Value]) -> bool {
    (2..=3).contains(&items.len()) && items.iter().all(|it| matches!(it, Value::F32(_) | Value::F64(_) | Value::Int(_)))
}

fn has_rows(value: &Value) -> bool {
    match value {
        Value::Struct(fields) => !fields.is_empty() && patch::as_link(value).is_none(),
        Value::Option(Some(inner)) => has_rows(inner),
        Value::Tuple(items) if items.len() == 1 => has_rows(&items[0]),
        Value::Tuple(items) => !is_vector(items),
        Value::Variant(_, fields) => **fields != Value::Unit && **fields != Value::Tuple(vec![Value::Unit]),
        Value::List(items) => !items.is_empty(),
        Value::Map(entries) => !entries.is_empty(),
        _ => false,
    }
}
