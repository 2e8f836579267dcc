//! The text of one pair of brackets, cut into items that can be replaced, removed and added.
//!
//! ```text
//! Walker( // Fast.        head
//!     // In pixels.       an item's `before`
//!     speed: 2, // Why.   its `key`, `value` and `after`
//! )                       tail
//! ```

use std::{collections::BTreeMap, rc::Rc};

use callboard_core::{Source, Value, tools::Spans};

use super::tokens::{code, comments, last_indent, reindent, tokens, trailing_comments};

const INDENT: &str = "    ";

/// A field, an entry of a map, or an element of a list or a tuple.
#[derive(Clone, Debug, Default)]
pub(super) struct Item {
    /// The white space and the comments in front of it.
    pub before: String,
    /// A field's name or an entry's key, up to where the value starts.
    pub key: String,
    pub value: String,
    /// Its comma, and the comments on the rest of its line.
    pub after: String,
    /// The indentation of the line on which its value starts.
    pub indent: String,
}

impl Item {
    /// Splits `before` at its last empty line. Comments above that are a heading, and belong to no one item.
    fn heading_and_own(&self) -> (&str, &str) {
        let marks: Vec<_> = tokens(&self.before).filter(|(_, token)| !matches!(*token, " " | "\t" | "\r")).collect();
        let empty_line = marks.windows(2).rfind(|pair| pair[0].1 == "\n" && pair[1].1 == "\n");
        let (heading, own) = self.before.split_at(empty_line.map_or(0, |pair| pair[0].0 + 1));
        (if heading.trim().is_empty() { "" } else { heading }, own)
    }

    pub fn has_comments(&self) -> bool {
        [&self.before, &self.key, &self.value, &self.after].iter().any(|text| comments(text).next().is_some())
    }
}

/// An item to write.
pub(super) struct OutputItem {
    /// Which of the group's own items it stands for; `None` if it is new or comes from elsewhere.
    pub index: Option<usize>,
    pub item: Rc<Item>,
}

pub(super) struct Group {
    /// Up to the opening bracket, with the comments on the rest of that line.
    head: String,
    pub items: Vec<Rc<Item>>,
    /// What follows the last item, up to the closing bracket.
    tail: String,
    /// The indentation of the line on which it opens.
    indent: String,
}

/// Reads a value that has been cut out of a file.
pub(super) fn parse(text: &str) -> Option<(Value, Spans)> {
    Value::from_ron_with_spans(&Source::new("", text.to_owned())).ok()
}

impl Group {
    /// Cuts up `value`, which stands at `spans` in `text`. It is `None` if that is not written with brackets.
    pub fn new(text: &str, value: &Value, spans: &Spans, indent: &str) -> Option<Self> {
        let (start, text) = (spans.offset(), &text[..spans.end()]);
        let (open, _) = code(&text[start..]).find(|(_, token)| matches!(*token, "(" | "[" | "{"))?;
        let open = start + open + 1;
        let mut done = open + trailing_comments(&text[open..]);
        let head = &text[start..done];
        let indent = last_indent(&text[..open], indent);
        let inside = if let Value::Variant(_, fields) = value { fields } else { value };
        let has_keys = matches!(inside, Value::Struct(_) | Value::Map(_));
        let (mut items, mut line_indent) = (Vec::new(), indent);
        for place in spans.inside() {
            let (before, whole) = (text.get(done..place.offset())?, &text[place.offset()..place.end()]);
            let (key, value) = whole.split_at(if has_keys { key_length(whole)? } else { 0 });
            let rest = &text[place.end()..];
            let comma = code(rest).next().filter(|(_, token)| *token == ",").map_or(0, |(at, _)| at + 1);
            let after = &rest[..comma + trailing_comments(&rest[comma..])];
            let indent = last_indent(key, last_indent(before, line_indent));
            line_indent = last_indent(after, last_indent(value, indent));
            done = place.end() + after.len();
            let [before, key, value, after, indent] = [before, key, value, after, indent].map(String::from);
            items.push(Rc::new(Item { before, key, value, after, indent }));
        }
        Some(Self { head: head.into(), items, tail: text[done..].into(), indent: indent.into() })
    }

    /// The value that `text` is, and its items.
    pub fn parse(text: &str, indent: &str) -> Option<(Value, Self)> {
        let (value, spans) = parse(text)?;
        Self::new(text, &value, &spans, indent).map(|group| (value, group))
    }

    /// The slot for one of its own items, with another value.
    pub fn replace(&self, index: usize, value: String) -> OutputItem {
        OutputItem { index: Some(index), item: Rc::new(Item { value, ..Item::clone(&self.items[index]) }) }
    }

    /// Writes it with these items, of which its own must be in their old order. Given all of its own items unchanged,
    /// it writes its original text.
    ///
    /// An added item gets a line of its own if the others have theirs, if a comment needs it, or with `own_lines`.
    pub fn write(&self, output_items: &[OutputItem], own_lines: bool) -> String {
        let leads_a_line = self.items.iter().rfind(|item| item.before.contains('\n'));
        let is_tall = leads_a_line.is_some() || self.items.is_empty() && self.tail.contains('\n');
        let indent = leads_a_line.map_or_else(|| format!("{}{INDENT}", self.indent), |item| item.indent.clone());
        let line_break = format!("\n{indent}");
        let mut is_kept = vec![false; self.items.len()];
        for index in output_items.iter().filter_map(|output_item| output_item.index) {
            is_kept[index] = true;
        }
        // The headings of removed items stay where they were.
        let pass_removed = |out: &mut Output, next: &mut usize| {
            while is_kept.get(*next) == Some(&false) {
                out.push_filler(self.items[*next].heading_and_own().0, &indent);
                *next += 1;
            }
        };
        let (mut out, mut next, mut ends_on_added_line) = (Output::default(), 0, false);
        out.push_filler(&self.head, &indent);
        for (at, OutputItem { index, item }) in output_items.iter().enumerate() {
            pass_removed(&mut out, &mut next);
            let space = if at == 0 { "" } else { " " };
            if let Some(index) = *index {
                let has_other_neighbour = (at == 0) != (index == 0) && !item.before.contains('\n');
                if has_other_neighbour {
                    out.push_filler(if at == 0 { leading_space(&self.items[0].before) } else { space }, &indent);
                }
                out.push_filler(if has_other_neighbour { item.before.trim_start() } else { &item.before }, &indent);
                out.push_code(&item.key, &item.value, &indent);
                (next, ends_on_added_line) = (index + 1, false);
            } else {
                let own = item.heading_and_own().1.trim_start();
                ends_on_added_line = own_lines || is_tall || own.contains('\n') || has_line_comment(&item.after);
                out.push_filler(if ends_on_added_line { &line_break } else { space }, &indent);
                let to = last_indent(&out.text, &self.indent).to_owned();
                out.push_filler(&reindent(own, &item.indent, &to), &indent);
                out.push_code(&item.key, &reindent(&item.value, &item.indent, &to), &indent);
            }
            let ended_in_comma = || self.items.last().is_some_and(|last| comma_of(&last.after).is_some());
            let needs_comma = at + 1 < output_items.len() || ends_on_added_line || ended_in_comma();
            out.push_filler(&with_comma(&item.after, needs_comma), &indent);
        }
        pass_removed(&mut out, &mut next);
        if ends_on_added_line && !self.tail.contains('\n') {
            out.push_filler(&format!("\n{}{}", self.indent, self.tail.trim_start()), &self.indent);
        } else {
            out.push_filler(&self.tail, &self.indent);
        }
        out.text
    }

    /// Writes a struct or a map whose keys were `old` and are now `new`. Those that stay keep their order, and an
    /// added one follows all that precede it in `new`.
    ///
    /// `value_of` gets an index into `new` and the item that had that key. With `None` it leaves the key out.
    pub fn write_keyed(
        &self,
        old: &[String],
        new: &[String],
        mut value_of: impl FnMut(usize, Option<&Item>) -> Option<String>,
    ) -> String {
        let indices: BTreeMap<_, _> = old.iter().zip(0..).collect();
        let (mut output_items, mut furthest) = (Vec::new(), 0);
        for (at, key) in new.iter().enumerate() {
            let index = indices.get(key).copied();
            let Some(value) = value_of(at, index.map(|index: usize| &*self.items[index])) else { continue };
            if let Some(index) = index {
                furthest = furthest.max(index + 1);
                output_items.push((index + 1, self.replace(index, value)));
            } else {
                let item = Rc::new(Item { key: format!("{key}: "), value, ..Item::default() });
                output_items.push((furthest, OutputItem { index: None, item }));
            }
        }
        output_items.sort_by_key(|(place, output_item)| (*place, output_item.index.is_none()));
        self.write(&output_items.into_iter().map(|(_, output_item)| output_item).collect::<Vec<_>>(), false)
    }
}

/// Text that never lets a line comment swallow what is written after it.
#[derive(Default)]
struct Output {
    text: String,
    in_line_comment: bool,
}

impl Output {
    /// Adds brackets, commas, white space and comments.
    fn push_filler(&mut self, text: &str, indent: &str) {
        let Some((_, last)) = tokens(text).last() else { return };
        if self.in_line_comment && !text.starts_with(['\n', '\r']) {
            self.text.extend(["\n", indent, text.trim_start_matches(' ')]);
        } else {
            self.text += text;
        }
        self.in_line_comment = last.starts_with("//");
    }

    fn push_code(&mut self, key: &str, value: &str, indent: &str) {
        if std::mem::take(&mut self.in_line_comment) {
            self.text.extend(["\n", indent]);
        }
        self.text.extend([key, value]);
    }
}

/// Where the value starts in `key: value`. A map's key may have brackets and colons of its own.
fn key_length(item: &str) -> Option<usize> {
    let (mut code, mut depth) = (code(item), 0);
    loop {
        match code.next()?.1 {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            ":" if depth == 0 => return code.next().map(|(at, _)| at),
            _ => {}
        }
    }
}

fn leading_space(text: &str) -> &str {
    &text[..text.len() - text.trim_start().len()]
}

fn has_line_comment(text: &str) -> bool {
    comments(text).any(|comment| comment.starts_with("//"))
}

fn comma_of(after: &str) -> Option<usize> {
    code(after).next().map(|(at, _)| at)
}

/// What follows an item, with or without a comma.
fn with_comma(after: &str, wanted: bool) -> String {
    match (comma_of(after), wanted) {
        (Some(at), false) => [&after[..at], &after[at + 1..]].concat(),
        (None, true) if has_line_comment(after) => format!(",{after}"),
        (None, true) => format!("{after},"),
        _ => after.into(),
    }
}
