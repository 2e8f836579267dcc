//! The widget for a number, which changes it only to what the user has typed or dragged.

use std::cell::Cell;

use callboard_core::{Value, tools::Schema};
use eframe::egui::{DragValue, Id, RichText, Ui, vec2};

use super::theme::{self, MIXED, ROW};
use crate::editor::arithmetic::Typed;

/// A drag goes through an `f64`, which holds integers up to this.
const MAX_EXACT_INTEGER: i128 = 1 << 53;

pub(super) struct NumberField<'a> {
    /// What a screen reader calls it.
    pub name: &'a str,
    /// What is shown in front of it.
    pub axis: Option<&'a str>,
    pub value: &'a Value,
    pub schema: &'a Schema,
    /// Whether it holds radians, and shows degrees.
    pub is_angle: bool,
    /// Whether the selected actors differ in it.
    pub is_mixed: bool,
}

/// What was typed or dragged, in the unit that the field shows.
#[derive(Clone, Copy)]
pub(crate) struct NumberEdit {
    typed: Typed,
    is_angle: bool,
    range: (i128, i128),
}

impl NumberField<'_> {
    pub fn show(&self, ui: &mut Ui, id: Id, width: f32) -> Option<Result<NumberEdit, String>> {
        let (value, is_whole) = (self.value, matches!(self.value, Value::Int(_)));
        let range = if let Schema::Int(least, most) = *self.schema { (least, most) } else { (i128::MIN, i128::MAX) };
        let is_angle = self.is_angle && !is_whole;
        let edit = |typed| NumberEdit { typed, is_angle, range };
        let mut number = if is_angle { degrees(value) } else { value.to::<f64>().unwrap_or(f64::NAN) };
        // A drag cannot hold these: it would turn NaN into infinity, and round a large integer.
        if !number.is_finite() || matches!(value, Value::Int(whole) if whole.unsigned_abs() > MAX_EXACT_INTEGER as u128)
        {
            let text = if self.is_mixed { MIXED.into() } else { value.to_string() };
            let typed = ui.allocate_ui(vec2(width, ROW), |ui| theme::text_field(ui, id, &text, "", self.name)).inner;
            return typed.map(|text| Typed::parse(&text).map(edit));
        }
        let (before, typed) = (number, Cell::new(None));
        // Every digit is shown, so that a number can be corrected and not only typed anew.
        let format = |number: f64| match value {
            _ if self.is_mixed && number == before => MIXED.into(),
            Value::F32(_) => (number as f32).to_string(),
            _ => number.to_string(),
        };
        let mut drag = DragValue::new(&mut number)
            .speed(if before.abs() < 4.0 && !is_whole && !is_angle { 0.02 } else { 0.5 })
            .prefix(RichText::new(self.axis.map(|axis| format!("{axis} ")).unwrap_or_default()).weak())
            .suffix(if is_angle && !self.is_mixed { "°" } else { "" })
            .update_while_editing(false)
            .clip_text(true)
            .custom_formatter(|number, _| format(number))
            // What is typed bypasses the widget, which would clamp it as an `f64`.
            .custom_parser(|text| {
                typed.set(Some(text.to_owned()));
                None
            });
        if is_whole {
            let (least, most) = (range.0.max(-MAX_EXACT_INTEGER), range.1.min(MAX_EXACT_INTEGER));
            drag = drag.range(least as f64..=most as f64).clamp_existing_to_range(false);
        }
        let is_open = ui.add_sized(vec2(width, ROW), drag).accessible_name(self.name).has_focus();
        // The widget can hand over the same text in two frames, and `+= 1` must be applied once.
        let was_open = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id.with("open")), is_open));
        match typed.take().filter(|text| was_open && *text != format(before)) {
            Some(text) => Some(Typed::parse(&text).map(edit)),
            None => (number != before).then(|| Ok(edit(Typed::Number(number)))),
        }
    }
}

impl NumberEdit {
    /// The new value of a field that has `old`.
    pub fn apply(&self, old: &Value) -> Result<Value, String> {
        let clamped = |whole: i128| Value::Int(whole.clamp(self.range.0, self.range.1));
        let before = if self.is_angle { degrees(old) } else { old.to_string().parse().unwrap_or(f64::NAN) };
        let shown = self.typed.apply(before);
        let number = if self.is_angle { shown.to_radians() } else { shown };
        let is_named = matches!(self.typed, Typed::Number(typed) if !typed.is_finite());
        match (old, self.typed) {
            (Value::Int(_), Typed::Whole(whole)) => Ok(clamped(whole)),
            (Value::Int(old), Typed::Relative(sign @ ('+' | '-'), by)) => {
                Ok(clamped(old.saturating_add(if sign == '+' { by } else { -by }.round() as i128)))
            }
            (Value::Int(_), _) if number.is_finite() => Ok(clamped(number.round() as i128)),
            (Value::F32(_), _) if is_named || (number as f32).is_finite() => Ok(Value::F32(number as f32)),
            (Value::F64(_), _) if is_named || number.is_finite() => Ok(Value::F64(number)),
            _ => Err(format!("this field cannot hold {shown:e}")),
        }
    }
}

/// An angle in degrees, with no more decimals than it takes to get the same radians back, and at most four.
pub(super) fn degrees(radians: &Value) -> f64 {
    let exact = radians.to::<f64>().unwrap_or(f64::NAN);
    let rounded = |scale: f64| (exact.to_degrees() * scale).round() / scale;
    let mut candidates = [1.0, 10.0, 100.0, 1000.0].into_iter().map(rounded);
    candidates.find(|degrees| degrees.to_radians() as f32 == exact as f32).unwrap_or(rounded(1e4)) + 0.0
}
