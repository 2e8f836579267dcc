//! Fits Tiled's flags to the field that they set. A list gets their names, and anything else what the file has.

use callboard_core::tools::Schema;

use crate::model::{Data, fold};

pub(super) fn has_flags(data: &Data) -> bool {
    match data {
        Data::Flags { .. } => true,
        Data::List(items) => items.iter().any(has_flags),
        Data::Members(members) => members.values().any(|member| has_flags(&member.data)),
        _ => false,
    }
}

/// Looks through options and newtypes, which a file need not mention.
fn plain(schema: &Schema) -> &Schema {
    match schema {
        Schema::Option(inner) => plain(inner),
        Schema::Tuple(items) if items.len() == 1 => plain(&items[0]),
        _ => schema,
    }
}

/// The shape of a struct's field.
pub(super) fn member<'a>(schema: &'a Schema, name: &str) -> &'a Schema {
    let Schema::Struct(fields) = plain(schema) else { return &Schema::Any };
    fields.iter().find(|(field, _)| fold(field) == fold(name)).map_or(&Schema::Any, |(_, field)| field)
}

/// Puts names in the place of all flags in `data` that are for a list or an enum.
pub(super) fn fit(data: &mut Data, schema: &Schema) {
    match (&mut *data, plain(schema)) {
        (Data::Flags { names, .. }, Schema::List(_)) => *data = Data::List(names.drain(..).map(Data::Text).collect()),
        (Data::Flags { names, .. }, Schema::Enum(_)) => *data = Data::Text(names.join(",")),
        (Data::Flags { stored, .. }, _) => *data = Data::clone(stored),
        (Data::List(items), Schema::List(item_schema)) => {
            for item in items {
                fit(item, item_schema);
            }
        }
        (Data::Members(members), _) => {
            for (name, field) in members {
                fit(&mut field.data, member(schema, name));
            }
        }
        _ => {}
    }
}
