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
        Schema::List(item) if !is_ron => {
            let (texts, mark) = items(cell, mark, is_number(item))?;
            texts.iter().map(|text| value(text, item, mark)).collect::<Result<_, _>>().map(Value::List)
        }
        Schema::Tuple(shapes) if !is_ron => {
            // The count shows what a comma is, unless the file has shown it.
            let mark_is_open = mark != DecimalMark::Comma && cell.split(',').count() == shapes.len();
            let (texts, mark) = items(cell, mark, !mark_is_open)?;
            if texts.len() != shapes.len() {
                return Err(format!("expected {} values with `|` between them, found {cell:?}", shapes.len()));
            }
            let values = texts.iter().zip(shapes).map(|(text, shape)| value(text, shape, mark));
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

/// The items of a list, and their decimal mark. They have `;` or `|` between them, or else commas.
fn items(cell: &str, mark: DecimalMark, may_be_numbers: bool) -> Result<(Vec<&str>, DecimalMark), String> {
    fn trimmed<'a>(parts: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        parts.map(str::trim).filter(|part| !part.is_empty()).collect()
    }
    if cell.contains([';', '|']) {
        return Ok((trimmed(cell.split([';', '|'])), mark));
    }
    // Where the comma is the decimal mark, `1,5` is one number and `1, 5` is two.
    let spaced = trimmed(cell.split(", "));
    let has_inner_comma =
        may_be_numbers && spaced.iter().any(|part| part.contains(',') && numbers::looks_like_one(part));
    match mark {
        DecimalMark::Point | DecimalMark::LikelyPoint => Ok((trimmed(cell.split(',')), mark)),
        DecimalMark::Comma if has_inner_comma => Ok((spaced, mark)),
        _ if has_inner_comma => Err(format!("a comma in {cell:?} could be a decimal mark; put `|` after each item")),
        _ => Ok((trimmed(cell.split(',')), mark)),
    }
}
