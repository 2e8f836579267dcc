//! Reads RON into a [`Value`].
//!
//! The `ron` crate's own tree drops the names of variants and the places of values, and overrides and error
//! messages need both. The tests check this reader against that crate.

mod cursor;
mod literal;

use super::{Field, Name, Value};
use crate::base::{Actor, ContentError, Limits, Source};
use cursor::{Parsed, Parser};
use literal::starts_string;

/// Where a value starts in the text, and the same for each field, item or map value in it.
///
/// ```
/// # use callboard_core::{Source, Value};
/// let source = Source::new("a.ron", "(keys: [\n1,\n2])");
/// let (_, whole) = Value::from_ron_with_spans(&source)?;
/// let second_key = &whole.inside()[0].inside()[1];
/// assert_eq!(source.error_at(second_key.offset(), "no such key").line(), Some(3));
/// # Ok::<(), callboard_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Spans {
    start: usize,
    end: usize,
    inside: Vec<Spans>,
}

impl Spans {
    fn leaf(start: usize, end: usize) -> Self {
        Self { start, end, inside: Vec::new() }
    }

    /// The byte offset, for [`Source::error_at`]. A field or a map's entry starts at its name or key.
    #[doc(hidden)]
    pub fn offset(&self) -> usize {
        self.start
    }

    /// The byte offset just after the value.
    pub fn end(&self) -> usize {
        self.end
    }

    /// One for each field, item or entry, in order. A variant or a `Some` has those of what is in its parentheses.
    pub fn inside(&self) -> &[Self] {
        &self.inside
    }
}

pub(super) fn parse(source: &Source, most_values: usize) -> Result<(Value, Spans), ContentError> {
    let mut parser = Parser { text: source.text(), at: 0, depth: 0, values: 0, most_values };
    parser.document().map_err(|(at, message)| source.error_at(at, message))
}

/// The offset of the deepest value on `path` that the file has.
pub(super) fn locate_in(source: &Source, path: &[Field]) -> usize {
    let Ok((value, place)) = parse(source, usize::MAX) else { return 0 };
    let (mut value, mut place, mut path) = (&value, &place, path);
    while let [step, rest @ ..] = path {
        let found = match (value, step) {
            (Value::Variant(_, inner), _) => {
                value = inner;
                continue;
            }
            (Value::Option(Some(inner)), _) => {
                (value, place) = (inner, &place.inside[0]);
                continue;
            }
            (Value::Tuple(items), _) if items.len() == 1 => {
                (value, place) = (&items[0], &place.inside[0]);
                continue;
            }
            (Value::List(items) | Value::Tuple(items), Field::Index(at)) => items.get(*at).map(|item| (*at, item)),
            (Value::Struct(fields), Field::Named(name)) => {
                fields.iter().position(|field| field.0 == *name).map(|at| (at, &fields[at].1))
            }
            (Value::Map(entries), Field::Index(at)) => entries.get(*at).map(|entry| (*at, &entry.1)),
            (Value::Map(entries), Field::Named(name)) => {
                let at = entries.iter().position(|entry| matches!(&entry.0, Value::Text(key) if key == name));
                at.map(|at| (at, &entries[at].1))
            }
            _ => None,
        };
        let Some((at, inner)) = found else { break };
        (value, place, path) = (inner, &place.inside[at], rest);
    }
    place.start
}

/// Names may be in any script. Of Unicode's General Punctuation block, they take only the joiners and the ties.
pub(super) fn is_name_char(c: char) -> bool {
    match c {
        '_' | '\u{200c}' | '\u{200d}' | '\u{203f}' | '\u{2040}' | '\u{2054}' => true,
        '\u{2000}'..='\u{206f}' => false,
        _ => c.is_alphanumeric() || !(c.is_ascii() || c.is_whitespace()),
    }
}

/// What may follow `r#`.
pub(super) fn is_raw_name_char(c: char) -> bool {
    is_name_char(c) || matches!(c, '.' | '+' | '-')
}

/// RON also counts the two marks that editors put around right-to-left text.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}')
}

impl<'a> Parser<'a> {
    fn document(&mut self) -> Parsed<(Value, Spans)> {
        while self.eat("#")? {
            self.attribute()?;
        }
        let document = self.value()?;
        self.skip()?;
        if self.rest().is_empty() { Ok(document) } else { self.expected("the end of the file") }
    }

    /// Passes over `![enable(..)]` or `![type = ".."]`. The extensions are always on here, and the rest is for tools.
    fn attribute(&mut self) -> Parsed<()> {
        self.expect("!")?;
        self.expect("[")?;
        self.value()?;
        if self.eat("=")? {
            self.value()?;
        }
        self.expect("]")
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !wanted(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = self.rest().chars().next().map_or("the end of the file".into(), |c| format!("`{c}`"));
        Err((self.at, format!("expected {what}, found {found}")))
    }

    /// Passes over white space and comments.
    fn skip(&mut self) -> Parsed<()> {
        loop {
            self.take_while(is_space);
            if self.rest().starts_with("//") {
                self.take_while(|c| c != '\n' && c != '\r');
            } else if self.rest().starts_with("/*") {
                let (start, mut open) = (self.at, 0);
                while self.at == start || open > 0 {
                    (self.at, open) = match self.text.as_bytes()[self.at..] {
                        [b'/', b'*', ..] => (self.at + 2, open + 1),
                        [b'*', b'/', ..] => (self.at + 2, open - 1),
                        [] => return Err((start, "this comment is never closed".into())),
                        _ => (self.at + 1, open),
                    };
                }
            } else {
                return Ok(());
            }
        }
    }

    fn eat(&mut self, token: &str) -> Parsed<bool> {
        self.skip()?;
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        Ok(found)
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token)? { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    fn name(&mut self) -> Option<&'a str> {
        let rest = self.rest();
        if rest.strip_prefix("r#").is_some_and(|raw| raw.starts_with(is_raw_name_char)) {
            self.at += 2;
            return Some(self.take_while(is_raw_name_char));
        }
        rest.starts_with(|c: char| is_name_char(c) && !c.is_ascii_digit()).then(|| self.take_while(is_name_char))
    }

    fn value(&mut self) -> Parsed<(Value, Spans)> {
        self.skip()?;
        self.values += 1;
        Limits::check(self.values, self.most_values, "values in one file")
            .map_err(|limit| (self.at, limit.to_string()))?;
        let first = if self.rest().starts_with("..") { None } else { Some(self.operand()?) };
        match first {
            Some(whole) if !self.rest().starts_with("..") => Ok(whole),
            start => self.range(start),
        }
    }

    /// Reads from the `..` or `..=` of a range, to make what [`Value::as_range`] describes.
    fn range(&mut self, start: Option<(Value, Spans)>) -> Parsed<(Value, Spans)> {
        let mut place = Spans::leaf(start.as_ref().map_or(self.at, |(_, place)| place.start), self.at);
        let operator = if self.rest().starts_with("..=") { "..=" } else { ".." };
        self.at += operator.len();
        let has_end = operator == "..=" || self.rest().starts_with(is_raw_name_char);
        let end = if has_end { Some(self.operand()?) } else { None };
        let mut bounds = Vec::new();
        for (name, bound) in [("start", start), ("end", end)] {
            let Some((value, inner)) = bound else { continue };
            if !self.text[inner.start..].starts_with(|c: char| c.is_ascii_digit())
                && !matches!(value, Value::Int(_) | Value::F64(_))
            {
                return Err((inner.start, format!("`{operator}` goes between numbers; write `(start: a, end: b)`")));
            }
            bounds.push((name.into(), value));
            place.inside.push(inner);
        }
        place.end = self.at;
        let bounds = if bounds.is_empty() { Value::Unit } else { Value::Struct(bounds) };
        Ok((Value::Variant(operator.into(), Box::new(bounds)), place))
    }

    /// Any value but a range.
    fn operand(&mut self) -> Parsed<(Value, Spans)> {
        let mut place = Spans::leaf(self.at, self.at);
        let value = match self.rest().chars().next() {
            Some('(') => self.parenthesised(&mut place)?,
            Some('[') => Value::List(self.sequence("]", &mut place, Self::value)?),
            Some('{') => Value::Map(self.sequence("}", &mut place, |parser| {
                let (key, Spans { start, .. }) = parser.value()?;
                parser.expect(":")?;
                parser.value().map(|(value, place)| ((key, value), Spans { start, ..place }))
            })?),
            Some('\'') => Value::Text(self.character()?.into()),
            Some('b') if self.rest().starts_with("b'") => Value::Int(self.byte()?.into()),
            Some('b') if starts_string(&self.rest()[1..]) => {
                self.at += 1;
                let bytes = self.string_bytes()?;
                place.inside = vec![Spans::leaf(place.start, self.at); bytes.len()];
                Value::List(bytes.into_iter().map(|byte| Value::Int(byte.into())).collect())
            }
            Some('"' | 'r') if starts_string(self.rest()) => Value::Text(self.string()?),
            Some('0'..='9' | '+' | '-' | '.') => self.number()?,
            _ => self.named(&mut place)?,
        };
        place.end = self.at;
        Ok((value, place))
    }

    /// Reads from an opening bracket to `close`.
    fn sequence<T>(
        &mut self,
        close: &str,
        place: &mut Spans,
        item: impl Fn(&mut Self) -> Parsed<(T, Spans)>,
    ) -> Parsed<Vec<T>> {
        if self.depth == Limits::NESTING {
            return Err((self.at, format!("the limit of {} levels of nesting was reached", Limits::NESTING)));
        }
        (self.at, self.depth) = (self.at + 1, self.depth + 1);
        let mut items = Vec::new();
        while !self.eat(close)? {
            let (value, inner) = item(self)?;
            items.push(value);
            place.inside.push(inner);
            if !self.eat(",")? && !self.rest().starts_with(close) {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        self.depth -= 1;
        Ok(items)
    }

    fn parenthesised(&mut self, place: &mut Spans) -> Parsed<Value> {
        let open = self.at;
        self.at += 1;
        self.skip()?;
        let has_fields = self.name().is_some() && self.eat(":")?;
        self.at = open;
        if !has_fields {
            let items = self.sequence(")", place, Self::value)?;
            return Ok(if items.is_empty() { Value::Unit } else { Value::Tuple(items) });
        }
        let fields: Vec<(Name, Value)> = self.sequence(")", place, |parser| {
            let start = parser.at;
            let Some(name) = parser.name() else { return parser.expected("a field's name or `)`") };
            parser.expect(":")?;
            parser.value().map(|(value, place)| ((name.to_owned().into(), value), Spans { start, ..place }))
        })?;
        let mut order: Vec<usize> = (0..fields.len()).collect();
        order.sort_by_key(|&at| &fields[at].0);
        match order.windows(2).find(|pair| fields[pair[0]].0 == fields[pair[1]].0) {
            Some(pair) => Err((place.inside[pair[1]].start, format!("field `{}` is given twice", fields[pair[1]].0))),
            None => Ok(Value::Struct(fields)),
        }
    }

    fn named(&mut self, place: &mut Spans) -> Parsed<Value> {
        let raw = self.rest().starts_with("r#");
        let Some(name) = self.name() else { return self.expected("a value") };
        let after_name = self.at;
        self.skip()?;
        let bare = !self.rest().starts_with('(');
        let fields = if bare { Value::Unit } else { self.parenthesised(place)? };
        if bare {
            self.at = after_name;
        }
        Ok(match (if raw { "" } else { name }, fields) {
            ("true", _) if bare => Value::Bool(true),
            ("false", _) if bare => Value::Bool(false),
            ("inf" | "inff32" | "inff64", _) if bare => Value::F64(f64::INFINITY),
            ("NaN" | "NaNf32" | "NaNf64", _) if bare => Value::F64(f64::NAN),
            ("None", _) if bare => Value::Option(None),
            ("Some", Value::Tuple(mut items)) if items.len() == 1 => Value::Option(items.pop().map(Box::new)),
            // With `unwrap_variant_newtypes`, a struct, a tuple or a unit shares the parentheses of its `Some`.
            ("Some", fields) if !bare => {
                let inside = std::mem::take(&mut place.inside);
                place.inside.push(Spans { start: after_name, end: self.at, inside });
                Value::Option(Some(Box::new(fields)))
            }
            (_, fields) => {
                handle(name, &fields).unwrap_or_else(|| Value::Variant(name.to_owned().into(), Box::new(fields)))
            }
        })
    }
}

/// A handle is printed as `Handle(slot, generation)`.
fn handle(name: &str, fields: &Value) -> Option<Value> {
    let ("Handle", Value::Tuple(items)) = (name, fields) else { return None };
    let [Value::Int(slot), Value::Int(generation)] = items[..] else { return None };
    let generation = u32::try_from(generation).ok()?.try_into().ok()?;
    Some(Value::Actor(Actor { slot: slot.try_into().ok()?, generation }))
}
