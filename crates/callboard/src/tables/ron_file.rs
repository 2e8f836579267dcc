//! A table in RON: a map from ids to rows, or a list of rows whose id is their field `id`, or else their first.

use callboard_core::{ContentError, Source, Value, ValueError, tools::Field};
use serde::de::DeserializeOwned;

use super::Rows;

pub(super) fn read<T: DeserializeOwned>(file: &Source, rows: &mut Rows<T>) -> Result<(), ContentError> {
    let table = Value::from_ron(file)?;
    let written: Vec<(Option<&Value>, &Value)> = match &table {
        Value::Map(entries) => entries.iter().map(|(id, row)| (Some(id), row)).collect(),
        Value::List(items) => items.iter().map(|row| (None, row)).collect(),
        _ => return Err(ValueError::new("a table is written `{\"id\": (field: ..), ..}`").locate(file)),
    };
    // In a list, the first row says which field is the id, and the others may give their fields in any order.
    let first_row = written.first().map_or(&[][..], |(_, row)| fields_of(row));
    let id_field = first_row.iter().map(|(name, _)| &**name).min_by_key(|&name| name != "id");
    for (at, &(key, row)) in written.iter().enumerate() {
        let id = key.or_else(|| fields_of(row).iter().find(|(name, _)| Some(&**name) == id_field).map(|(_, id)| id));
        let id = match id {
            Some(Value::Text(text)) => text.clone(),
            other => other.map(Value::to_string).unwrap_or_default(),
        };
        let place = |error: ValueError| {
            let field = error.path().iter().fold(id.clone(), |path, field| match field {
                Field::Index(index) => format!("{path}[{index}]"),
                Field::Named(name) => format!("{path}.{name}"),
                _ => path,
            });
            error.within(Field::Index(at)).locate(file).in_field(field)
        };
        rows.push(id.clone(), row.to().map_err(place)?).map_err(|message| place(ValueError::new(message)))?;
    }
    Ok(())
}

/// A row may have its type's name in front.
fn fields_of(row: &Value) -> &[(std::borrow::Cow<'static, str>, Value)] {
    match row {
        Value::Struct(fields) => fields,
        Value::Variant(_, fields) => fields_of(fields),
        _ => &[],
    }
}
