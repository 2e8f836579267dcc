//! Reads RON into a [`Value`].
//!
//! The `ron` crate's own tree drops the names of variants and the places of values, and overrides and error
//! messages need both. The tests check this reader against that crate. It reads all of RON but byte literals.

use super::{Actor, Field, Name, Value};
use crate::base::{ContentError, Limits, Source};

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
    /// The byte offset, for [`Source::error_at`]. A field or a map's entry starts at its name or key.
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

pub(super) fn parse(source: &Source) -> Result<(Value, Spans), ContentError> {
    let mut parser = Parser { text: source.text(), at: 0, depth: 0 };
    parser.document().map_err(|(at, message)| source.error_at(at, message))
}

/// The offset of the deepest value on `path` that the file has.
pub(super) fn locate(source: &Source, path: &[Field]) -> usize {
    let Ok((value, place)) = parse(source) else { return 0 };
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

type Parsed<T> = Result<T, (usize, String)>;

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

pub(super) fn is_name_char(c: char) -> bool {
    c == '_' || c.is_alphanumeric() || !(c.is_ascii() || c.is_whitespace() || ('\u{2000}'..='\u{206f}').contains(&c))
}

impl<'a> Parser<'a> {
    fn document(&mut self) -> Parsed<(Value, Spans)> {
        // Attributes turn on extensions, which are always on here.
        while self.eat("#")? {
            self.take_while(|c| c != ']');
            self.expect("]")?;
        }
        let document = self.value()?;
        self.skip()?;
        if self.rest().is_empty() { Ok(document) } else { self.expected("the end of the file") }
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
            self.take_while(char::is_whitespace);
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
        if rest.strip_prefix("r#").is_some_and(|raw| raw.starts_with(is_name_char)) {
            self.at += 2;
            return Some(self.take_while(|c| is_name_char(c) || ".+-".contains(c)));
        }
        rest.starts_with(|c: char| is_name_char(c) && !c.is_ascii_digit()).then(|| self.take_while(is_name_char))
    }

    fn value(&mut self) -> Parsed<(Value, Spans)> {
        self.skip()?;
        let mut place = Spans { start: self.at, end: self.at, inside: Vec::new() };
        let rest = self.rest();
        let value = match rest.chars().next() {
            Some('(') => self.parenthesised(&mut place)?,
            Some('[') => Value::List(self.sequence("]", &mut place, Self::value)?),
            Some('{') => Value::Map(self.sequence("}", &mut place, |parser| {
                let (key, Spans { start, .. }) = parser.value()?;
                parser.expect(":")?;
                parser.value().map(|(value, place)| ((key, value), Spans { start, ..place }))
            })?),
            Some('"') => Value::Text(self.quoted('"')?),
            Some('\'') => match self.quoted('\'')? {
                text if text.chars().count() == 1 => Value::Text(text),
                _ => return Err((place.start, "single quotes hold one character; text goes in double quotes".into())),
            },
            Some('r') if rest[1..].trim_start_matches('#').starts_with('"') => Value::Text(self.raw_text()?),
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
            (_, fields) => {
                handle(name, &fields).unwrap_or_else(|| Value::Variant(name.to_owned().into(), Box::new(fields)))
            }
        })
    }

    fn number(&mut self) -> Parsed<Value> {
        let start = self.at;
        let written = self.take_while(|c| c.is_ascii_alphanumeric() || "_.+-".contains(c));
        number(&written.replace('_', ""))
            .ok_or_else(|| (start, format!("`{written}` is not a number, or is too large")))
    }

    fn quoted(&mut self, quote: char) -> Parsed<String> {
        let (start, mut text) = (self.at, String::new());
        self.at += 1;
        loop {
            text += &self.take_while(|c| c != quote && c != '\\').replace("\r\n", "\n");
            let (escape, mut rest) = (self.at, self.rest().chars());
            let letter = match (rest.next(), rest.next()) {
                (Some('\\'), Some(letter)) => letter,
                (Some('\\') | None, _) => return Err((start, "this text is never closed".into())),
                (Some(_), _) => {
                    self.at += 1;
                    return Ok(text);
                }
            };
            self.at += 1 + letter.len_utf8();
            let advice = || (escape, format!("`\\{letter}` is no escape here; write `\\\\` for a backslash"));
            text.push(self.escaped(letter).ok_or_else(advice)?);
        }
    }

    fn escaped(&mut self, letter: char) -> Option<char> {
        let (digits, length) = match letter {
            '\\' | '"' | '\'' => return Some(letter),
            'n' => return Some('\n'),
            'r' => return Some('\r'),
            't' => return Some('\t'),
            '0' => return Some('\0'),
            'x' => (self.rest().get(..2)?, 2),
            'u' => self.rest().strip_prefix('{')?.split_once('}').map(|(digits, _)| (digits, digits.len() + 2))?,
            _ => return None,
        };
        self.at += length;
        char::from_u32(u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?)
            .filter(|c| letter == 'u' || c.is_ascii())
    }

    fn raw_text(&mut self) -> Parsed<String> {
        let start = self.at;
        self.at += 1;
        let close = format!("\"{}", self.take_while(|c| c == '#'));
        let (text, _) = self.rest()[1..].split_once(&close).ok_or((start, "this text is never closed".into()))?;
        self.at += 1 + text.len() + close.len();
        Ok(text.replace("\r\n", "\n"))
    }
}

/// A suffix such as `u8` is passed over, since the type that is read decides.
fn number(written: &str) -> Option<Value> {
    const INTEGERS: [&str; 10] = ["i8", "i16", "i32", "i64", "i128", "u8", "u16", "u32", "u64", "u128"];
    let unsigned = written.strip_prefix(['+', '-']).unwrap_or(written);
    let sign = &written[..written.len() - unsigned.len()];
    let without = |suffixes: &[&str]| suffixes.iter().find_map(|end| unsigned.strip_suffix(end)).unwrap_or(unsigned);
    let whole = without(&INTEGERS);
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)].map(|(prefix, radix)| Some((whole.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.into_iter().flatten().next().unwrap_or((whole, 10));
    if digits.chars().all(|digit| digit.is_digit(radix)) {
        // A `u128` that no `i128` holds is kept as text, as `Value::of` keeps it.
        let huge = || u128::from_str_radix(digits, radix).ok().filter(|_| sign != "-");
        let int = i128::from_str_radix(&format!("{sign}{digits}"), radix).ok().map(Value::Int);
        return int.or_else(|| huge().map(|huge| Value::Text(huge.to_string())));
    }
    let real = without(&["f32", "f64"]);
    let fits = |number: &f64| number.is_finite() || matches!(real, "inf" | "NaN");
    format!("{sign}{real}").parse().ok().filter(|_| !real.starts_with(['+', '-'])).filter(fits).map(Value::F64)
}

/// A handle is printed as `Handle(slot, generation)`.
fn handle(name: &str, fields: &Value) -> Option<Value> {
    let ("Handle", Value::Tuple(items)) = (name, fields) else { return None };
    let [Value::Int(slot), Value::Int(generation)] = items[..] else { return None };
    let generation = u32::try_from(generation).ok()?.try_into().ok()?;
    Some(Value::Actor(Actor { slot: slot.try_into().ok()?, generation }))
}
