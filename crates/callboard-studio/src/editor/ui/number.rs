//! The widget for a number, which changes it only to what the user has typed or dragged.

use std::cell::Cell;

use callboard_core::{Value, tools::Schema};
use eframe::egui::{DragValue, Id, RichText, Ui, vec2};

use super::theme::{self, ROW};

/// A drag goes through an `f64`, which holds integers up to this.
const MAX_EXACT_INTEGER: i128 = 1 << 53;

/// Shows a number. `name` is what a screen reader calls it, and `axis` is shown in front of it.
pub(super) fn show(
    ui: &mut Ui,
    id: Id,
    name: &str,
    axis: Option<&str>,
    width: f32,
    value: &mut Value,
    schema: &Schema,
) {
    let (old, mut number) = (value.clone(), value.to::<f64>().unwrap_or(f64::NAN));
    let is_whole = matches!(old, Value::Int(_));
    // A drag cannot hold these: it would turn NaN into infinity, and round a large integer.
    if !number.is_finite()
        || matches!(old, Value::Int(whole) if !(-MAX_EXACT_INTEGER..=MAX_EXACT_INTEGER).contains(&whole))
    {
        let field = |ui: &mut Ui| theme::text_field(ui, id, &old.to_string(), "", name);
        let typed = ui.allocate_ui(vec2(width, ROW), field).inner;
        *value = typed.and_then(|text| parse(&text, &old)).unwrap_or(old);
        return;
    }
    let (before, typed) = (number, Cell::new(None));
    let speed = if number.abs() < 4.0 && !is_whole { 0.02 } else { 0.5 };
    let (least, most) = if let Schema::Int(least, most) = *schema { (least, most) } else { (i128::MIN, i128::MAX) };
    let mut drag = DragValue::new(&mut number)
        .speed(speed)
        .prefix(RichText::new(axis.map(|axis| format!("{axis} ")).unwrap_or_default()).weak())
        .update_while_editing(false)
        .clip_text(true)
        // Every digit is shown, since leaving the box takes its text as the value.
        .custom_formatter(|number, _| with_type_of(&old, number).to_string().trim_end_matches(".0").into())
        // What is typed bypasses the widget, which would clamp it as an `f64`.
        .custom_parser(|text| {
            typed.set(parse(text, &old));
            None
        });
    if is_whole {
        drag = drag
            .range(least.max(-MAX_EXACT_INTEGER) as f64..=most.min(MAX_EXACT_INTEGER) as f64)
            .clamp_existing_to_range(false);
    }
    ui.add_sized(vec2(width, ROW), drag).accessible_name(name);
    match typed.take() {
        Some(Value::Int(whole)) => *value = Value::Int(whole.clamp(least, most)),
        Some(typed) => *value = typed,
        None if number != before => *value = with_type_of(&old, number),
        None => {}
    }
}

/// A number as a value of the same type as `old`.
fn with_type_of(old: &Value, number: f64) -> Value {
    match old {
        Value::Int(_) => Value::Int(number.round() as i128),
        Value::F32(_) => Value::F32(number as f32),
        _ => Value::F64(number),
    }
}

/// Typed text as a value of the same type as `old`. Infinity must be asked for by name, and no integer is NaN.
fn parse(text: &str, old: &Value) -> Option<Value> {
    let text = text.split_whitespace().collect::<String>().replace('−', "-");
    let number: f64 = text.parse().ok()?;
    if let Value::Int(_) = old {
        return text.parse().map(Value::Int).ok().or(number.is_finite().then(|| with_type_of(old, number)));
    }
    let value = with_type_of(old, number);
    let has_overflowed = text.contains(|c: char| c.is_ascii_digit()) && value.to::<f64>().is_ok_and(f64::is_infinite);
    (!has_overflowed).then_some(value)
}
