//! Widgets for any value, chosen by the value and its schema.

use crate::editor::patch::Name;
use callboard_2d::Color;
use callboard_core::{Actor, Inspect, Link, Value, tools::Schema};
use eframe::egui::{
    self, Align, Button, ComboBox, Id, Label, Rect, Response, RichText, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2,
};

use super::{
    number,
    outliner::Dragged,
    theme::{self, ROW},
};
use crate::editor::{patch, state::EditorState};

const INDENT: f32 = 10.0;
/// A longer list is edited as text, and a handle is chosen from a larger world by dragging.
const MAX_ITEMS: usize = 200;
static ANY: Schema = Schema::Any;

/// What a form asks for besides a new value.
pub(crate) enum FormRequest {
    Select(Actor),
    /// Give the field at this path its prefab's value.
    Revert(Vec<Name>),
    AsText,
}

pub(crate) struct Form<'a> {
    state: &'a EditorState,
    /// The fields that the level overrides, and those that were tuned in play.
    pub overrides: Value,
    pub tuned: Value,
    pub request: Option<FormRequest>,
    /// The labels down to the present row, after the owner's.
    path: Vec<Name>,
    /// Whether all the labels in `path` are fields of structs. An override goes no deeper.
    by_field: bool,
    /// Whether the owner is not a struct, and so is one row.
    is_single: bool,
}

impl<'a> Form<'a> {
    pub fn new(state: &'a EditorState, owner: &'static str) -> Self {
        let (overrides, tuned, request) = Default::default();
        Self { state, overrides, tuned, request, path: vec![owner.into()], by_field: true, is_single: false }
    }

    /// What a screen reader calls the present row: `Transform.position`.
    fn name(&self) -> String {
        self.path.join(".")
    }

    fn id(&self, ui: &Ui) -> Id {
        ui.make_persistent_id(&self.path)
    }

    /// The rows of a whole controller or resource.
    pub fn show(&mut self, ui: &mut Ui, value: &mut Value, schema: &Schema) {
        match value {
            Value::Unit => {}
            Value::Struct(_) => self.child_rows(ui, value, schema),
            _ => {
                self.is_single = true;
                self.row(ui, if matches!(value, Value::Variant(..)) { "state" } else { "value" }.into(), value, schema);
            }
        }
    }

    /// A labelled line, and what unfolds from it. Returns the label, so that the caller can add a menu.
    pub fn row(&mut self, ui: &mut Ui, label: Name, value: &mut Value, schema: &Schema) -> Response {
        self.path.push(label.clone());
        let (id, unfolds) = (self.id(ui), has_rows(value));
        let mut open = ui.data(|data| data.get_temp(id)).unwrap_or(matches!(value, Value::Variant(..)));
        let width = (ui.available_width() * 0.4).round();
        let response = ui.horizontal(|ui| {
            let area = ui.allocate_space(vec2(width, ROW)).1;
            let response = self.label(ui, area, &label);
            let left = area.left() + (INDENT * (self.path.len() - 2) as f32).min(width / 2.0);
            let corner = Rect::from_x_y_ranges(left + 2.0..=left + 14.0, area.y_range());
            if unfolds && (theme::fold(ui, corner, id.with("fold"), open, &self.name()) || response.clicked()) {
                open = !open;
                ui.data_mut(|data| data.insert_temp(id, open));
            }
            ui.push_id(id, |ui| ui.name_inputs(self.name(), |ui| self.inline(ui, value, schema)));
            response
        });
        if open && unfolds {
            self.child_rows(ui, value, schema);
        }
        self.path.pop();
        response.inner
    }

    fn label(&mut self, ui: &Ui, area: Rect, label: &str) -> Response {
        let path = self.by_field.then(|| self.path[1 + usize::from(self.is_single)..].to_vec());
        let is_in = |patch| path.as_ref().is_some_and(|path| patch::touches(patch, path));
        let (overridden, tuned) = (is_in(&self.overrides), is_in(&self.tuned));
        let mark =
            if tuned { Some((theme::TUNED, "tuned")) } else { overridden.then_some((theme::ACCENT, "overridden")) };
        let response = ui.interact(area, self.id(ui).with("label"), Sense::CLICK);
        let name = format!("{} ({})", self.name(), mark.map_or("field", |mark| mark.1));
        response.widget_info(|| WidgetInfo::labeled(Role::RowHeader, true, &name));
        let left = area.left() + 15.0 + (INDENT * (self.path.len() - 2) as f32).min(area.width() / 2.0);
        let color = mark.map_or(theme::TEXT, |mark| mark.0);
        theme::paint_text(ui, area.with_min_x(left), Align::Min, label, color);
        if mark.is_some() {
            ui.painter().rect_filled(area.with_max_x(area.left() + 2.0).shrink2(vec2(0.0, 2.0)), 0.0, color);
        }
        response.context_menu(|ui| {
            if ui.add_enabled(overridden && self.state.play.is_none(), Button::new("Revert")).clicked() {
                self.request = path.clone().map(FormRequest::Revert);
            }
            if ui.button("Edit as text…").clicked() {
                self.request = Some(FormRequest::AsText);
            }
        });
        response
    }

    fn inline(&mut self, ui: &mut Ui, value: &mut Value, schema: &Schema) {
        if let Some(link) = patch::as_link(value) {
            return self.link(ui, &link, value);
        }
        let width = ui.available_width();
        match value {
            Value::Bool(value) => _ = ui.checkbox(value, ""),
            Value::Int(_) | Value::F32(_) | Value::F64(_) => self.number(ui, width, None, value, schema),
            Value::Text(text) => {
                if let Some(color) = Color::parse(text).filter(|_| text.starts_with('#')) {
                    let mut channels = [color.r, color.g, color.b, color.a];
                    if ui.color_edit_button_srgba_unmultiplied(&mut channels).changed() {
                        let [r, g, b, a] = channels;
                        *text = Value::of(&Color::rgba(r, g, b, a)).and_then(|it| it.to()).unwrap_or_default();
                    }
                }
                if let Some(typed) = theme::text_field(ui, self.id(ui).with("text"), text, "", &self.name()) {
                    *text = typed;
                }
            }
            Value::Actor(actor) => self.handle(ui, actor),
            Value::Option(held) => {
                let (mut is_some, inner) = (held.is_some(), element_schema(schema, 0));
                if ui.checkbox(&mut is_some, "").accessible_name(format!("{} is set", self.name())).changed() {
                    *held = is_some.then(|| Box::new(blank(self.state, inner)));
                }
                match held {
                    Some(held) => self.inline(ui, held, inner),
                    None => _ = ui.weak("None"),
                }
            }
            Value::Tuple(items) if items.len() == 1 => self.inline(ui, &mut items[0], element_schema(schema, 0)),
            Value::Tuple(items) if is_vector(items) => {
                let count = items.len() as f32;
                let each = ((width - ui.spacing().item_spacing.x * (count - 1.0)) / count).floor();
                for ((at, item), axis) in items.iter_mut().enumerate().zip(["x", "y", "z"]) {
                    self.number(ui, each, Some(axis), item, element_schema(schema, at));
                }
            }
            Value::Variant(name, fields) => self.variant(ui, name, fields, schema),
            Value::List(items) => {
                ui.weak(count_of(items.len()));
                if ui.small_button("+").accessible_name(format!("Add to {}", self.name())).clicked() {
                    items.push(items.last().cloned().unwrap_or_else(|| blank(self.state, element_schema(schema, 0))));
                }
            }
            Value::Map(entries) => {
                ui.weak(count_of(entries.len()));
                if ui.small_button("…").on_hover_text("Edit as text").clicked() {
                    self.request = Some(FormRequest::AsText);
                }
            }
            _ => {}
        }
    }

    fn number(&self, ui: &mut Ui, width: f32, axis: Option<&str>, value: &mut Value, schema: &Schema) {
        let name = axis.map_or_else(|| self.name(), |axis| format!("{}.{axis}", self.name()));
        number::show(ui, self.id(ui).with(axis), &name, axis, width, value, schema);
    }

    fn variant(&mut self, ui: &mut Ui, name: &mut Name, fields: &mut Value, schema: &Schema) {
        let Schema::Enum(variants) = schema else {
            ui.add(Label::new(&**name).truncate());
            return;
        };
        let choices = ComboBox::from_id_salt("variant").selected_text(&**name).width(ui.available_width()).truncate();
        choices.show_ui(ui, |ui| {
            for (other, schema) in variants {
                if ui.selectable_label(name == other, *other).clicked() && name != other {
                    (*name, *fields) = ((*other).into(), blank(self.state, schema));
                }
            }
        });
    }

    /// A link to the actor, which takes another by a menu or by a drop from the outliner.
    fn handle(&mut self, ui: &mut Ui, actor: &mut Actor) {
        let (state, world) = (self.state, self.state.world());
        let choose = ui.menu_button("…", |ui| {
            ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                for other in world.actors::<()>().take(MAX_ITEMS) {
                    if ui.button(format!("{} {other}", state.label(other))).clicked() {
                        *actor = other;
                    }
                }
            });
        });
        choose.response.accessible_name(format!("Choose {}", self.name()));
        let response = self.actor_link(ui, Some(*actor), &format!("{} {actor}", state.label(*actor)));
        *actor = dropped(&response).unwrap_or(*actor);
    }

    fn link(&mut self, ui: &mut Ui, link: &Link, value: &mut Value) {
        if ui.small_button("…").on_hover_text("Edit as text").clicked() {
            self.request = Some(FormRequest::AsText);
        }
        let text = format!("{}: {}", link.level(), link.placement());
        let response = self.actor_link(ui, self.state.world().follow(link), &text);
        *value = dropped(&response).and_then(|target| link_to(self.state, target)).unwrap_or_else(|| value.clone());
    }

    fn actor_link(&mut self, ui: &mut Ui, actor: Option<Actor>, text: &str) -> Response {
        let actor = actor.filter(|&actor| self.state.world().is_alive(actor));
        let text = if actor.is_some() {
            RichText::new(text).color(theme::ACCENT).underline()
        } else {
            RichText::new(format!("{text} (gone)")).weak()
        };
        let response = ui.add(Label::new(text).truncate().sense(Sense::CLICK));
        if let Some(actor) = actor
            && response.clicked()
        {
            self.request = Some(FormRequest::Select(actor));
        }
        response.on_hover_cursor(egui::CursorIcon::PointingHand)
    }

    fn child_rows(&mut self, ui: &mut Ui, value: &mut Value, schema: &Schema) {
        match value {
            Value::Struct(fields) => {
                for (name, field) in fields {
                    self.row(ui, name.clone(), field, field_schema(schema, name));
                }
            }
            _ => {
                let by_field = std::mem::take(&mut self.by_field);
                self.element_rows(ui, value, schema);
                self.by_field = by_field;
            }
        }
    }

    /// The rows of a value that an override can only give whole.
    fn element_rows(&mut self, ui: &mut Ui, value: &mut Value, schema: &Schema) {
        match value {
            Value::Option(Some(inner)) => self.child_rows(ui, inner, element_schema(schema, 0)),
            Value::Tuple(items) if items.len() == 1 => self.child_rows(ui, &mut items[0], element_schema(schema, 0)),
            Value::Variant(name, fields) => match &mut **fields {
                Value::Tuple(items) if !matches!(items[..], [Value::Struct(_)]) => {
                    self.items(ui, items, field_schema(schema, name), false);
                }
                fields => self.child_rows(ui, fields, field_schema(schema, name)),
            },
            Value::Tuple(items) => self.items(ui, items, schema, false),
            Value::List(items) => self.items(ui, items, schema, true),
            Value::Map(entries) => {
                for (key, item) in entries.iter_mut().take(MAX_ITEMS) {
                    self.row(ui, key.to_string().into(), item, element_schema(schema, 1));
                }
            }
            _ => {}
        }
    }

    fn items(&mut self, ui: &mut Ui, items: &mut Vec<Value>, schema: &Schema, is_list: bool) {
        let (mut removed, is_single) = (None, !is_list && items.len() == 1);
        for (at, item) in items.iter_mut().enumerate().take(MAX_ITEMS) {
            let label = self.row(
                ui,
                if is_single { "value".into() } else { at.to_string().into() },
                item,
                element_schema(schema, at),
            );
            if is_list && remove_button(ui, &label, &format!("{}.{at}", self.name())) {
                removed = Some(at);
            }
        }
        if let Some(at) = removed {
            items.remove(at);
        }
        if items.len() > MAX_ITEMS && ui.link(format!("{} more…", items.len() - MAX_ITEMS)).clicked() {
            self.request = Some(FormRequest::AsText);
        }
    }
}

/// A cross at the end of a row's label.
pub(crate) fn remove_button(ui: &Ui, label: &Response, name: &str) -> bool {
    let area = label.rect.with_min_x(label.rect.right() - 14.0);
    let response = ui.interact(area, label.id.with("remove"), Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Remove {name}")));
    ui.painter().rect_filled(area, 0.0, theme::PANEL);
    theme::paint_text(ui, area, Align::Center, "×", if response.hovered() { theme::FAULT } else { theme::FAINT });
    response.clicked()
}

fn dropped(response: &Response) -> Option<Actor> {
    response.dnd_hover_payload::<Dragged>().and_then(|_| response.dnd_release_payload::<Dragged>()).map(|it| it.0)
}

fn link_to(state: &EditorState, target: Actor) -> Option<Value> {
    let world = state.world();
    let (_, level) = world.levels().find(|(id, _)| Some(*id) == world.level_of(target))?;
    let placement = state.description(target).and_then(|node| node.text("id")).or(world.name(target))?;
    Value::of(&Link::new(level, placement)).ok()
}

/// The schema's blank, with handles and links that lead to the inspected actor until they are given another.
pub(crate) fn blank(state: &EditorState, schema: &Schema) -> Value {
    match schema {
        Schema::Handle => state.primary().map(Value::Actor).unwrap_or_default(),
        Schema::Link => {
            let mut nodes = state.primary().into_iter().chain(state.world().actors::<()>());
            nodes.find_map(|node| link_to(state, node)).unwrap_or_default()
        }
        Schema::Tuple(items) => Value::Tuple(items.iter().map(|item| blank(state, item)).collect()),
        Schema::Struct(fields) => {
            Value::Struct(fields.iter().map(|(name, it)| ((*name).into(), blank(state, it))).collect())
        }
        _ => schema.blank(),
    }
}

fn element_schema(schema: &Schema, at: usize) -> &Schema {
    match schema {
        Schema::Option(inner) | Schema::List(inner) => inner,
        Schema::Map(entry) => &entry.1,
        Schema::Tuple(items) => items.get(at).unwrap_or(&ANY),
        _ => &ANY,
    }
}

fn field_schema<'a>(schema: &'a Schema, name: &str) -> &'a Schema {
    let (Schema::Struct(all) | Schema::Enum(all)) = schema else { return &ANY };
    all.iter().find(|it| it.0 == name).map_or(&ANY, |it| &it.1)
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

fn count_of(items: usize) -> String {
    format!("{items} item{}", if items == 1 { "" } else { "s" })
}
