//! The numbers inside a value, which is what a tween moves.

use std::fmt::Write;

use callboard_core::Value;

use super::{Amount, Amounts};
use crate::diagnostic::{Diagnostic, quoted};

/// All the numbers that a value consists of, in order; `None` if it holds anything else.
pub(crate) fn numbers_of(mut value: Value) -> Option<Vec<Amount>> {
    Numbers { value: &mut value, channel: None }.read().map(Amounts::into_vec)
}

/// A number, a vector, a colour or one channel of a colour, inside a controller's value.
pub(crate) struct Numbers<'a> {
    value: &'a mut Value,
    channel: Option<usize>,
}

impl<'a> Numbers<'a> {
    /// Follows a path such as `position.x`.
    pub fn at(value: &'a mut Value, path: &str) -> Result<Self, Diagnostic> {
        path.split('.').try_fold(Self { value, channel: None }, Self::field)
    }

    fn field(self, name: &str) -> Result<Self, Diagnostic> {
        let unknown = || Diagnostic::new(None, "", format!("there is no field {}", quoted(name)));
        let among = |names: [&str; 4]| names.iter().position(|known| *known == name);
        let value = match self.value {
            Value::Struct(fields) => match fields.iter().position(|(field, _)| field == name) {
                Some(index) => &mut fields[index].1,
                None => return Err(unknown().nearest(name, fields.iter().map(|(field, _)| &**field))),
            },
            Value::Tuple(items) | Value::List(items) => {
                let index = among(["x", "y", "z", "w"]).or_else(|| name.parse().ok());
                index.and_then(|index| items.get_mut(index)).ok_or_else(unknown)?
            }
            Value::Option(Some(inner)) | Value::Variant(_, inner) => {
                return Self { value: inner, channel: None }.field(name);
            }
            text @ Value::Text(_) if self.channel.is_none() => {
                return Ok(Self { value: text, channel: Some(among(["r", "g", "b", "a"]).ok_or_else(unknown)?) });
            }
            _ => return Err(unknown()),
        };
        Ok(Self { value, channel: None })
    }

    pub fn read(self) -> Option<Amounts> {
        let mut numbers = Amounts::new();
        let all_numbers = visit(self.value, self.channel, &mut |number| {
            numbers.push(number);
            number
        });
        all_numbers.then_some(numbers)
    }

    pub fn write(self, numbers: &[Amount]) {
        let mut numbers = numbers.iter();
        visit(self.value, self.channel, &mut |old| numbers.next().copied().unwrap_or(old));
    }
}

/// Replaces each number by what `change` makes of it, and says whether there was nothing but numbers.
fn visit(value: &mut Value, channel: Option<usize>, change: &mut dyn FnMut(Amount) -> Amount) -> bool {
    match value {
        Value::Int(number) => *number = change(Amount::from_integer(*number)).rounded(),
        Value::F32(number) => *number = change(Amount::Float((*number).into())).to_f64() as f32,
        Value::F64(number) => *number = change(Amount::Float(*number)).to_f64(),
        Value::Tuple(items) | Value::List(items) => return items.iter_mut().all(|item| visit(item, None, change)),
        Value::Struct(fields) => return fields.iter_mut().all(|(_, item)| visit(item, None, change)),
        Value::Option(Some(inner)) => return visit(inner, None, change),
        Value::Text(text) => {
            let Some(mut channels) = colour(text) else { return false };
            for byte in &mut channels[channel.map_or(0..4, |channel| channel..channel + 1)] {
                *byte = (change(Amount::Float(f64::from(*byte) / 255.0)).to_f64() * 255.0).round() as u8;
            }
            text.clear();
            _ = write!(text, "#{:08x}", u32::from_be_bytes(channels));
        }
        _ => return false,
    }
    true
}

fn colour(text: &str) -> Option<[u8; 4]> {
    let digits = text.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
    let bits = u32::from_str_radix(digits, 16).ok()?;
    match digits.len() {
        6 => Some((bits << 8 | 0xff).to_be_bytes()),
        8 => Some(bits.to_be_bytes()),
        _ => None,
    }
}
