//! The text of a cell, as a value of the shape that its field has.

use callboard_core::{Source, Value, tools::Schema};

use super::numbers::{self, DecimalMark};

/// What spreadsheets write in English, German, French, Spanish, Italian, Dutch and Russian, and what people type.
const TRUE: [&str; 11] = ["true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "истина", "yes", "y", "1"];
const FALSE: [&str; 9] = ["false", "falsch", "faux", "falso", "onwaar", "ложь", "no", "n", "0"];

pub(super) fn is_number(schema: &Schema) -> bool {
    match schema {
        Schema::Option(inner) => is_number(inner),
        _ => matches!(schema, Schema::Int(..) | Schema::Float | Schema::Any),
    }
}

pub(super) fn value(cell: &str, schema: &Schema, mark: DecimalMark) -> Result<Value, String> {
    let is_ron = cell.starts_with(['(', '[', '{']);
    match schema {
        Schema::Text => Ok(Value::Text(cell.into())),
        Schema::Option(inner) => Ok(Value::Option(Some(Box::new(value(cell, inner, mark)?)))),
        Schema::Bool => match cell.to_lowercase() {
            word if TRUE.contains(&&*word) => Ok(Value::Bool(true)),
            word if FALSE.contains(&&*word) => Ok(Value::Bool(false)),
            _ => Err(format!("expected true or false, found {cell:?}")),
        },
        // The schema does not say how wide the field is, and an `f32` would take more than this as infinity.
        Schema::Float => match numbers::parse(cell, mark)? {
            Value::F64(number) if number.abs() > f32::MAX.into() => Err(format!("{cell:?} is too large")),
            number => Ok(number),
        },
        &Schema::Int(least, most) => match numbers::parse(cell, mark)? {
            Value::Int(number) if (least..=most).contains(&number) => Ok(Value::Int(number)),
            _ => Err(format!("expected a whole number from {least} to {most}, found {cell:?}")),
        },
        Schema::Enum(_) if !cell.contains('(') => Ok(Value::Text(cell.into())),
        Schema::List(item) if !cell.starts_with('[') && !is_ron => {
            items(cell, mark).map(|(text, mark)| value(text, item, mark)).collect::<Result<_, _>>().map(Value::List)
        }
        Schema::Tuple(shapes) if !is_ron && items(cell, mark).count() == shapes.len() => {
            let values = items(cell, mark).zip(shapes).map(|((text, mark), shape)| value(text, shape, mark));
            values.collect::<Result<_, _>>().map(Value::Tuple)
        }
        // A type that decides by what it is given, such as `Time`.
        Schema::Any if numbers::looks_like_one(cell) => numbers::parse(cell, mark),
        Schema::Any if !is_ron => Ok(Value::Text(cell.into())),
        _ => {
            Value::from_ron(&Source::new("", cell.to_owned())).map_err(|error| format!("{cell:?}: {}", error.message()))
        }
    }
}

/// Items have `;` or `|` between them, or else commas, which then cannot be in their numbers.
fn items(cell: &str, mark: DecimalMark) -> impl Iterator<Item = (&str, DecimalMark)> {
    let (separators, mark): (&[char], _) = match mark {
        _ if cell.contains([';', '|']) => (&[';', '|'], mark),
        // Where the comma is the decimal mark, `1,5` is one number and `1, 5` is two.
        DecimalMark::Comma if numbers::looks_like_one(cell) && !cell.contains(' ') => (&[], mark),
        _ => (&[','], DecimalMark::Point),
    };
    cell.split(separators).map(str::trim).filter(|item| !item.is_empty()).map(move |item| (item, mark))
}
