//! Writes a [`Value`] as RON.

use super::Value;
use super::parse::{is_name_char, is_raw_name_char};
use std::fmt::{self, Write};

/// A value that fits in this many bytes stays on one line.
const WIDTH: usize = 90;

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let indent = f.alternate().then_some(0);
        write_value(f, self, indent)
    }
}

/// Fails once more than its allowance is written, so that measuring a large value stops early.
struct Ruler(usize);

impl Write for Ruler {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.checked_sub(text.len()).ok_or(fmt::Error)?;
        Ok(())
    }
}

/// `indent` is the depth of the current line, or `None` to stay on it.
fn write_value(out: &mut dyn Write, value: &Value, indent: Option<usize>) -> fmt::Result {
    let indent = indent.filter(|_| write_value(&mut Ruler(WIDTH), value, None).is_err());
    if let Some((operator, bounds)) = value.as_range() {
        let bound = |name| bounds.field(name).map(Value::to_string).unwrap_or_default();
        return write!(out, "{}{operator}{}", bound("start"), bound("end"));
    }
    match value {
        Value::Unit => out.write_str("()"),
        Value::Bool(value) => write!(out, "{value}"),
        Value::Int(value) => write!(out, "{value}"),
        Value::F32(value) => write!(out, "{value:?}"),
        Value::F64(value) => write!(out, "{value:?}"),
        Value::Text(value) => write!(out, "{value:?}"),
        Value::Actor(actor) => write!(out, "Handle({}, {})", actor.slot, actor.generation),
        Value::Option(None) => out.write_str("None"),
        Value::Option(Some(value)) => {
            out.write_str("Some(")?;
            write_value(out, value, indent)?;
            out.write_str(")")
        }
        Value::List(items) => write_all(out, ["[", "]"], items, indent, write_value),
        Value::Tuple(items) => write_all(out, ["(", ")"], items, indent, write_value),
        Value::Struct(fields) => write_all(out, ["(", ")"], fields, indent, |out, (name, value), indent| {
            write_name(out, name)?;
            out.write_str(": ")?;
            write_value(out, value, indent)
        }),
        Value::Map(entries) => write_all(out, ["{", "}"], entries, indent, |out, (key, value), indent| {
            write_value(out, key, None)?;
            out.write_str(": ")?;
            write_value(out, value, indent)
        }),
        Value::Variant(name, fields) => {
            write_name(out, name)?;
            if **fields == Value::Unit { Ok(()) } else { write_value(out, fields, indent) }
        }
    }
}

fn write_name(out: &mut dyn Write, name: &str) -> fmt::Result {
    let reserved = matches!(name, "true" | "false" | "None" | "Some")
        || matches!(name, "inf" | "inff32" | "inff64" | "NaN" | "NaNf32" | "NaNf64");
    if !name.is_empty() && name.chars().all(is_raw_name_char) {
        let plain = name.chars().all(is_name_char) && !name.starts_with(|c: char| c.is_ascii_digit()) && !reserved;
        write!(out, "{}{name}", if plain { "" } else { "r#" })
    } else {
        // RON has no way to write such a name; in quotes it at least stays text.
        write!(out, "{name:?}")
    }
}

fn write_all<T>(
    out: &mut dyn Write,
    [open, close]: [&str; 2],
    items: &[T],
    indent: Option<usize>,
    write_item: fn(&mut dyn Write, &T, Option<usize>) -> fmt::Result,
) -> fmt::Result {
    out.write_str(open)?;
    for (at, item) in items.iter().enumerate() {
        match indent {
            Some(depth) => write!(out, "\n{:1$}", "", 4 * (depth + 1))?,
            None if at > 0 => out.write_str(", ")?,
            None => {}
        }
        write_item(out, item, indent.map(|depth| depth + 1))?;
        indent.map_or(Ok(()), |_| out.write_str(","))?;
    }
    indent.map_or(Ok(()), |depth| write!(out, "\n{:1$}", "", 4 * depth))?;
    out.write_str(close)
}
