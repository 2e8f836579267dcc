//! Gives RON text another value, and changes no more of the text than that takes.

use std::rc::Rc;

use callboard_core::{Value, tools::Spans};

use super::{
    group::{self, Group, Item, OutputItem},
    tokens::reindent,
};
use crate::editor::patch::{Name, equivalent};

/// A longer value is written on several lines. With a placement's usual indentation, this makes 120 columns.
const WIDTH: usize = 111;
/// Lists that have more pairs of changed items than this are matched by position, since matching is quadratic.
const MAX_PAIRS: usize = 250_000;

/// Prints a value that has no text yet, for a line with no indentation.
pub(super) fn print(value: &Value) -> String {
    Some(value.to_string()).filter(|line| line.len() <= WIDTH).unwrap_or_else(|| format!("{value:#}"))
}

/// A field's name as RON writes it.
pub(super) fn field_key(name: &Name) -> String {
    Value::Variant(name.clone(), Box::default()).to_string()
}

/// The text for `new` in the place of `text`, which starts on a line with this indentation.
pub(super) fn rewrite(text: &str, indent: &str, new: &Value) -> String {
    let edited = group::parse(text).and_then(|(old, spans)| edit(text, indent, &old, &spans, new));
    edited.unwrap_or_else(|| reindent(&print(new), "", indent))
}

/// Edits the text of `old` in place. Returns `None` if the two values have nothing in common that is worth keeping.
fn edit(text: &str, indent: &str, old: &Value, spans: &Spans, new: &Value) -> Option<String> {
    if equivalent(old, new) {
        return Some(text.into());
    }
    let (old_inside, new_inside) = match (old, new) {
        // A number that had a decimal point keeps it.
        (Value::F64(old), Value::Int(new)) if old.is_finite() && old.fract() == 0.0 => return Some(format!("{new}.0")),
        (Value::Option(_), _) => (old, new),
        // A `Some` that was left out stays out.
        (_, Value::Option(Some(new))) if !matches!(**new, Value::Option(_)) => return Some(rewrite(text, indent, new)),
        (Value::Variant(old_name, old), Value::Variant(name, new)) if old_name == name => (&**old, &**new),
        // A struct may have its name in front.
        (Value::Variant(_, old), Value::Struct(_)) if matches!(**old, Value::Struct(_)) => (&**old, new),
        _ => (old, new),
    };
    let Some(group) = Group::new(text, old, spans, indent) else {
        return edit_range(text, spans, old_inside, new_inside);
    };
    let rewritten = |index: usize, new| {
        let item = &group.items[index];
        group.replace(index, rewrite(&item.value, &item.indent, new))
    };
    let output_items: Vec<_> = match (old_inside, new_inside) {
        (Value::Struct(_) | Value::Unit, Value::Struct(_) | Value::Unit) | (Value::Map(_), Value::Map(_)) => {
            let ((old_keys, _), (keys, values)) = (entries(old_inside), entries(new_inside));
            return Some(group.write_keyed(&old_keys, &keys, |at, item| Some(write_item(item, values[at]))));
        }
        (Value::Option(Some(_)), Value::Option(Some(new))) if group.items.len() == 1 => vec![rewritten(0, new)],
        (Value::List(old), Value::List(new)) => {
            let output_item = |(index, new): (Option<usize>, _)| match index {
                Some(index) => rewritten(index, new),
                None => OutputItem { index, item: Rc::new(Item { value: print(new), ..Item::default() }) },
            };
            align(old, new).into_iter().zip(new).map(output_item).collect()
        }
        (Value::List(old) | Value::Tuple(old), Value::List(new) | Value::Tuple(new)) if old.len() == new.len() => {
            new.iter().enumerate().map(|(index, new)| rewritten(index, new)).collect()
        }
        _ => return None,
    };
    Some(group.write(&output_items, false))
}

/// A range such as `1..5` has fields but no brackets, so only its bounds can be changed in place.
fn edit_range(text: &str, spans: &Spans, old: &Value, new: &Value) -> Option<String> {
    let ((old_keys, _), (keys, bounds)) = (entries(old), entries(new));
    if keys.is_empty() || old_keys != keys || spans.inside().len() != keys.len() {
        return None;
    }
    let mut text = text.to_owned();
    for (place, bound) in spans.inside().iter().zip(bounds).rev() {
        let place = place.offset()..place.end();
        text.replace_range(place.clone(), &rewrite(&text[place], "", bound));
    }
    Some(text)
}

/// The text for `value`, in the place of an item's if there is one.
pub(super) fn write_item(item: Option<&Item>, value: &Value) -> String {
    item.map_or_else(|| print(value), |item| rewrite(&item.value, &item.indent, value))
}

/// The keys, as RON writes them, and the values of a struct or a map. Anything else has none.
pub(super) fn entries(value: &Value) -> (Vec<String>, Vec<&Value>) {
    match value {
        Value::Struct(fields) => fields.iter().map(|(name, value)| (field_key(name), value)).unzip(),
        Value::Map(entries) => entries.iter().map(|(key, value)| (key.to_string(), value)).unzip(),
        _ => Default::default(),
    }
}

/// For each new item of a list, the old one whose place and comments it takes, so that the pairs are most alike.
fn align(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let is_same = |(old, new): &(&Value, &Value)| equivalent(old, new);
    let start = old.iter().zip(new).take_while(is_same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(is_same).count();
    let (from, to) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    let mut middle: Vec<_> = (0..to.len()).map(|at| (at < from.len()).then_some(start + at)).collect();
    if from.len().saturating_mul(to.len()) <= MAX_PAIRS {
        // `best[i][j]` is the highest total likeness of `from[i..]` and `to[j..]`.
        let mut best = vec![vec![0; to.len() + 1]; from.len() + 1];
        for i in (0..from.len()).rev() {
            for j in (0..to.len()).rev() {
                best[i][j] = (likeness(&from[i], &to[j]) + best[i + 1][j + 1]).max(best[i + 1][j]).max(best[i][j + 1]);
            }
        }
        middle.fill(None);
        let (mut i, mut j) = (0, 0);
        while i < from.len() && j < to.len() {
            if best[i][j] == likeness(&from[i], &to[j]) + best[i + 1][j + 1] {
                middle[j] = Some(start + i);
                (i, j) = (i + 1, j + 1);
            } else if best[i][j] == best[i + 1][j] {
                i += 1;
            } else {
                j += 1;
            }
        }
    }
    (0..start).map(Some).chain(middle).chain((old.len() - end..old.len()).map(Some)).collect()
}

/// From 1, for two values that only have their place in common, to 100 for equal ones.
fn likeness(old: &Value, new: &Value) -> usize {
    match (old, new) {
        _ if equivalent(old, new) => 100,
        (Value::Variant(old_name, old), Value::Variant(name, new)) if old_name == name => 50 + likeness(old, new) / 2,
        (Value::Struct(fields), Value::Struct(_)) => {
            let is_same = |(name, old): &&(Name, Value)| new.field(name).is_some_and(|new| equivalent(old, new));
            1 + 90 * fields.iter().filter(is_same).count() / fields.len().max(1)
        }
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::{super::tokens::comments, *};

    fn value(text: &str) -> Value {
        group::parse(text).unwrap_or_else(|| panic!("this does not read:\n{text}")).0
    }

    #[test]
    fn only_what_differs_is_written_anew() {
        for (old, new, expected) in [
            ("(y: 0x10, /* c */ x: 1_000.50)", "(x: 3, y: 16)", "(y: 0x10, /* c */ x: 3)"),
            ("(8.0, 1e3)", "(16, 1000)", "(16.0, 1e3)"),
            ("(0 /* x */, 8 /* y */)", "(8, 16)", "(8 /* x */, 16 /* y */)"),
            ("Size(w: 1 /* c */)", "(h: 2, w: 1)", "Size(h: 2, w: 1 /* c */)"),
            ("(a: 1 // c\n)", "(a: 1, b: 2)", "(a: 1, // c\n    b: 2\n)"),
            ("(r: 0x1..5, s: ..=2)", "(r: (start: 1, end: 9), s: ..=3)", "(r: 0x1..9, s: ..=3)"),
            ("[None, A]", "[r#None, B]", "[None, B]"),
            (r#"("\xc3\xa9", b"]", b"a")"#, r#"("é", [93], [98])"#, r#"("\xc3\xa9", b"]", [98])"#),
            ("(a: 1, b: r\"x\")", "(b: \"x\")", "(b: r\"x\")"),
            ("[A(), /* b */ B(x: 1), C]", "[B(x: 2), C, D]", "[/* b */ B(x: 2), C, D]"),
            ("[\n  1, // a\n  2, // b\n  3, // c\n]", "[1, 3, 4]", "[\n  1, // a\n  3, // c\n  4,\n]"),
            ("{(k: 2): 0b1, (k: 1): 2}", "{(k: 1): 3, (k: 2): 1}", "{(k: 2): 0b1, (k: 1): 3}"),
            ("(to: Link( \"a\" ), n: NaN)", "(to: Some(Link(\"b\")), n: NaN)", "(to: Link( \"b\" ), n: NaN)"),
        ] {
            assert_eq!(rewrite(old, "", &value(new)), expected);
        }
    }

    struct Random(u64);

    impl Random {
        fn below(&mut self, limit: usize) -> usize {
            self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (self.0 >> 33) as usize % limit
        }

        fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
            choices[self.below(choices.len())]
        }

        fn gap(&mut self) -> &'static str {
            self.pick(&["", "", " ", "\n  ", " // ],\n", " /* ( */ ", "\n// h\n\n", "\r\n\t", "// r\r"])
        }

        fn text(&mut self, depth: usize) -> String {
            let kinds = [("[", "]", ""), ("(", ")", "f"), ("V(", ")", "f"), ("{", "}", "1")];
            let Some(&(open, close, key)) = kinds.get(self.below(5)).filter(|_| depth > 0) else {
                return self
                    .pick(&["1", "0x1", "2.50", "\"a\n //\"", "r#\"\"]\"#", "'\"'", "A", "B()", "NaN", "1..5", "None"])
                    .into();
            };
            let (mut text, count, first) = (open.to_owned(), self.below(4), self.below(5));
            for at in 0..count {
                text += self.gap();
                if !key.is_empty() {
                    text += &format!("{key}{}:{}", (first + 2 * at) % 5, self.gap());
                }
                text += &self.text(depth - 1);
                text += self.gap();
                text += if at + 1 < count { "," } else { self.pick(&["", ","]) };
            }
            text + self.gap() + close
        }
    }

    #[test]
    fn any_text_takes_any_value() {
        let mut random = Random(1);
        for _ in 0..3000 {
            let (old, new) = (random.text(3), value(&random.text(3)));
            let text = rewrite(&old, "", &new);
            assert!(equivalent(&value(&text), &new), "{old}\nwas to be {new}, but is\n{text}");
            if let Some((_, group)) = Group::parse(&old, "") {
                let own =
                    group.items.iter().zip(0..).map(|(item, at)| OutputItem { index: Some(at), item: item.clone() });
                assert_eq!(group.write(&own.collect::<Vec<_>>(), false), old);
            }
        }
    }

    #[test]
    fn changing_and_adding_leaves_every_comment_in_its_order() {
        fn grow(value: &mut Value) {
            match value {
                Value::Int(number) => *number += 7,
                Value::Variant(name, fields) if name == "V" => grow(fields),
                Value::List(items) => items.push(Value::Bool(true)),
                Value::Map(entries) => {
                    for entry in entries.iter_mut() {
                        grow(&mut entry.1);
                    }
                }
                Value::Struct(fields) => {
                    for field in fields.iter_mut() {
                        grow(&mut field.1);
                    }
                    fields.insert(fields.len() / 2, ("added".into(), Value::Bool(true)));
                }
                _ => {}
            }
        }
        let mut random = Random(2);
        for _ in 0..3000 {
            let old = random.text(3);
            let mut new = value(&old);
            grow(&mut new);
            let text = rewrite(&old, "", &new);
            assert!(equivalent(&value(&text), &new) && comments(&text).eq(comments(&old)), "{old}\nbecame\n{text}");
        }
    }
}
