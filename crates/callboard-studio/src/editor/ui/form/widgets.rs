//! The widgets on the right of a row.

use callboard_2d::{Color, Layer, LayerNames, Mask, Vec2};
use callboard_core::{FieldHint, Value, tools::Schema};
use eframe::egui::{Checkbox, ComboBox, Label, PopupCloseBehavior, Ui};

use super::{
    Form, FormRequest, blank,
    edit::{Field, Operation, layers},
    is_vector,
};
use crate::editor::{
    field_path::Segment,
    patch::{self, Name},
    ui::{
        number::NumberField,
        theme::{self, MIXED},
    },
};

/// How far from the last point of a list a new one is put, so that both can be seen and dragged.
const NEXT_POINT: Vec2 = Vec2::new(32.0, 0.0);

impl Form<'_> {
    pub(super) fn inline(&mut self, ui: &mut Ui, field: &Field) {
        if let Some(link) = patch::as_link(field.value()) {
            return self.link(ui, field, &link);
        }
        let (width, name) = (ui.available_width(), self.name(field));
        match (field.value(), self.hint(field)) {
            (Value::Int(_), Some(FieldHint::Layer)) => self.layer(ui, field),
            (Value::Variant(..), Some(FieldHint::Mask)) => self.mask(ui, field),
            (Value::Int(_) | Value::F32(_) | Value::F64(_), _) => self.number(ui, width, &name, None, field),
            (&Value::Bool(mut is_set), _) => {
                let checkbox = ui.add(Checkbox::new(&mut is_set, "").indeterminate(field.is_mixed()));
                if checkbox.changed() {
                    self.edit(field, Operation::Set(Value::Bool(is_set || field.is_mixed())));
                }
            }
            (Value::Text(text), _) => self.text(ui, field, text),
            (&Value::Actor(actor), _) => self.handle(ui, field, actor),
            (Value::Option(held), _) => {
                let (mut is_set, is_mixed) = (held.is_some(), field.differs_in(|it| *it == Value::Option(None)));
                let checkbox = Checkbox::new(&mut is_set, "").indeterminate(is_mixed);
                if ui.add(checkbox).accessible_name(format!("{name} is set")).changed() {
                    let new = || {
                        held.as_deref().cloned().unwrap_or_else(|| blank(self.state, field.schema_of(&Segment::Some)))
                    };
                    self.edit(field, Operation::Switch((is_set || is_mixed).then(new)));
                }
                match held {
                    Some(_) => self.inline(ui, &field.inside(Segment::Some)),
                    None => _ = ui.weak(if is_mixed { MIXED } else { "None" }),
                }
            }
            (Value::Tuple(items), _) if items.len() == 1 => self.inline(ui, &field.inside(Segment::Item(0))),
            (Value::Tuple(items), _) if is_vector(items) => {
                let count = items.len() as f32;
                let each = ((width - ui.spacing().item_spacing.x * (count - 1.0)) / count).floor();
                for (at, axis) in ["x", "y", "z"].into_iter().enumerate().take(items.len()) {
                    self.number(ui, each, &format!("{name}.{axis}"), Some(axis), &field.inside(Segment::Item(at)));
                }
            }
            (Value::Variant(variant, _), _) => self.variant(ui, field, variant),
            (Value::List(items), hint) => {
                let is_mixed = field.differs_in(|it| if let Value::List(items) = it { items.len() } else { 0 });
                ui.weak(if is_mixed { MIXED.into() } else { count_of(items.len()) });
                if ui.small_button("+").accessible_name(format!("Add to {name}")).clicked() {
                    let has_points = matches!(
                        hint,
                        Some(FieldHint::Path | FieldHint::WorldPath | FieldHint::Point | FieldHint::WorldPoint)
                    );
                    let point = items.last().filter(|_| has_points).and_then(|last| last.to::<Vec2>().ok());
                    let item = point.map(|last| patch::of_vector(last + NEXT_POINT)).or(items.last().cloned());
                    let item = item.unwrap_or_else(|| blank(self.state, field.schema_of(&Segment::Item(0))));
                    self.edit(field, Operation::Push(item));
                }
            }
            (Value::Map(entries), _) => {
                ui.weak(count_of(entries.len()));
                if ui.small_button("…").on_hover_text("Edit as text").clicked() {
                    self.request = Some(FormRequest::AsText);
                }
            }
            _ => {}
        }
    }

    fn number(&mut self, ui: &mut Ui, width: f32, name: &str, axis: Option<&str>, field: &Field) {
        let (is_angle, is_mixed) = (self.hint(field) == Some(FieldHint::Angle), field.is_mixed());
        let number = NumberField { name, axis, value: field.value(), schema: field.schema, is_angle, is_mixed };
        match number.show(ui, self.id(ui, field).with("number"), width) {
            Some(Ok(edit)) => self.edit(field, Operation::Number(edit)),
            Some(Err(why)) => self.request = Some(FormRequest::Complain(why)),
            None => {}
        }
    }

    fn text(&mut self, ui: &mut Ui, field: &Field, text: &str) {
        if let Some(color) = Color::parse(text) {
            let mut channels = [color.r, color.g, color.b, color.a];
            if ui.color_edit_button_srgba_unmultiplied(&mut channels).changed() {
                let [r, g, b, a] = channels;
                self.edit(field, Operation::Set(Value::Text(Color::rgba(r, g, b, a).to_string())));
            }
        }
        self.choose_name(ui, field, text);
        let (id, shown) = (self.id(ui, field).with("text"), if field.is_mixed() { ("", MIXED) } else { (text, "") });
        let area = ui.available_rect_before_wrap();
        if let Some(typed) = theme::text_field(ui, id, shown.0, shown.1, &self.name(field)) {
            self.edit(field, Operation::Set(Value::Text(typed)));
        }
        self.accept_prefab(ui, field, area);
    }

    fn variant(&mut self, ui: &mut Ui, field: &Field, name: &Name) {
        let is_mixed = field.differs_in(|it| if let Value::Variant(name, _) = it { Some(name) } else { None });
        let text = if is_mixed { MIXED } else { name };
        let Schema::Enum(variants) = field.schema else {
            ui.add(Label::new(text).truncate());
            return;
        };
        combo_box(ui, text).show_ui(ui, |ui| {
            for (other, schema) in variants {
                if ui.selectable_label(text == *other, *other).clicked() {
                    self.edit(field, Operation::Variant((*other).into(), blank(self.state, schema)));
                }
            }
        });
    }

    fn layer_name(&self, layer: Layer) -> Option<&str> {
        self.state.base.service::<LayerNames>().ok()?.get(layer)
    }

    /// A layer's number, which is what files have, with its name.
    fn layer_text(&self, layer: Layer) -> String {
        format!("{}: {}", layer.number(), self.layer_name(layer).unwrap_or("unnamed"))
    }

    fn layer(&mut self, ui: &mut Ui, field: &Field) {
        let shown = field.value().to::<Layer>().ok().filter(|_| !field.is_mixed());
        combo_box(ui, &shown.map_or(MIXED.into(), |layer| self.layer_text(layer))).show_ui(ui, |ui| {
            for layer in layers() {
                if ui.selectable_label(shown == Some(layer), self.layer_text(layer)).clicked() {
                    self.edit(field, Operation::Set(Value::Int(layer.number().into())));
                }
            }
        });
    }

    fn mask(&mut self, ui: &mut Ui, field: &Field) {
        let masks: Vec<Mask> = field.values.iter().filter_map(|value| value.to().ok()).collect();
        let Some(&shown) = masks.first() else { return };
        let list = |is_in: bool| {
            let name = |layer: Layer| self.layer_name(layer).map_or_else(|| layer.number().to_string(), Into::into);
            layers().filter(|&layer| shown.contains(layer) == is_in).map(name).collect::<Vec<_>>()
        };
        let text = match shown {
            _ if field.is_mixed() => MIXED.into(),
            Mask::ALL => "All".into(),
            Mask::NONE => "None".into(),
            _ if list(true).len() > 16 => format!("All but {}", list(false).join(", ")),
            _ => list(true).join(", "),
        };
        combo_box(ui, &text).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show_ui(ui, |ui| {
            ui.horizontal(|ui| {
                for (text, mask) in [("All layers", Mask::ALL), ("No layer", Mask::NONE)] {
                    if ui.button(text).clicked() {
                        self.edit(field, Operation::Set(Value::of(&mask).unwrap_or_default()));
                    }
                }
            });
            for layer in layers() {
                let mut is_in = masks.iter().all(|mask| mask.contains(layer));
                let is_mixed = !is_in && masks.iter().any(|mask| mask.contains(layer));
                if ui.add(Checkbox::new(&mut is_in, self.layer_text(layer)).indeterminate(is_mixed)).changed() {
                    self.edit(field, Operation::Layer(layer, is_in));
                }
            }
        });
    }
}

fn combo_box<'a>(ui: &Ui, text: &'a str) -> ComboBox<'a> {
    ComboBox::from_id_salt("choice").selected_text(text).width(ui.available_width()).truncate()
}

fn count_of(items: usize) -> String {
    format!("{items} item{}", if items == 1 { "" } else { "s" })
}
