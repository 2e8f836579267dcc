//! Storing a value of any registered type, with that type's name.

use super::data::{AnyData, Boxed};
use super::types::Types;
use serde::de::{self, EnumAccess, VariantAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use std::fmt;

impl<Room> Serialize for Boxed<Room> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_typed(&**self, serializer)
    }
}

impl<'de> Deserialize<'de> for Boxed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Named;
        impl<'de> de::Visitor<'de> for Named {
            type Value = Boxed;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a registered type's name and its value")
            }
            fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Boxed, A::Error> {
                let (name, value): (String, _) = access.variant()?;

                let decoder = Types::current(|types| {
                    Ok(types[types.named(&name, None).map_err(|error| error.to_string())?].decoder)
                });
                value.newtype_variant_seed(decoder.map_err(de::Error::custom)?)
            }
        }
        deserializer.deserialize_enum(Self::MARK, &[], Named)
    }
}

/// Writes a value as a variant that bears its type's registered name.
pub(crate) fn serialize_typed<S: Serializer>(value: &dyn AnyData, serializer: S) -> Result<S::Ok, S::Error> {
    let found = Types::current(|types| {
        let kind = types.of_value(value).map_err(|refusal| refusal.to_string())?;
        Ok((kind, types[kind].name))
    });
    let (kind, name) = found.map_err(ser::Error::custom)?;
    serializer.serialize_newtype_variant(Boxed::MARK, kind.index() as u32, name, value)
}
