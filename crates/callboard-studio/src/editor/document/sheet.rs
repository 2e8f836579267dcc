//! A level file or a prefab file as nodes, written back so that only the lines of changed nodes differ.

use std::{cell::Cell, collections::BTreeSet, rc::Rc};

use callboard_core::{ContentError, Source, Value, tools::Spans};

use super::{Key, Node};
use crate::editor::patch;

const INDENT: &str = "        ";
/// A node that fits in this many columns is written on one line.
const WIDTH: usize = 120;

/// Cloning one copies a pointer for each of its topmost nodes.
#[derive(Clone)]
pub(crate) struct Sheet {
    /// The text up to the first entry, and from the last on.
    head: Rc<str>,
    tail: Rc<str>,
    entries: Vec<Rc<Entry>>,
    crlf: bool,
    /// Where the last search ended. The next starts there, so that one over a whole selection takes linear time.
    last_found: Cell<usize>,
}

/// A placement of a level, or a named prefab.
#[derive(Clone)]
struct Entry {
    /// The line break, the comments and the indent before it.
    before: String,
    /// A prefab's name.
    label: Option<String>,
    node: Node,
    /// What the file had, and the value that this stands for.
    written: Option<(String, Value)>,
    /// Its comma, and any comment on the rest of its line.
    after: String,
}

impl Sheet {
    pub const EMPTY_LEVEL: &str = "(\n    format: 1,\n    actors: [\n    ],\n)\n";

    /// `list` is `actors` or `prefabs`.
    pub fn parse(source: &Source, list: &str) -> Result<Self, ContentError> {
        let crlf = source.text().contains("\r\n");
        let source = &Source::new(source.path(), source.text().replace("\r\n", "\n"));
        let (text, (file, whole)) = (source.text(), Value::from_ron_with_spans(source)?);
        let fields = patch::fields(&file).ok_or_else(|| source.error_at(0, "expected `(format: 1, ..)`"))?;
        let Some(at) = fields.iter().position(|field| field.0 == list) else {
            let last = whole.inside().last().map_or(0, Spans::end);
            let empty = if list == "actors" { "[]" } else { "{}" };
            let text = format!("{}, {list}: {empty}{}", &text[..last], &text[last..]);
            return Ok(Self { crlf, ..Self::parse(&Source::new(source.path(), text), list)? });
        };
        let place = &whole.inside()[at];
        let items: Vec<(Option<String>, &Value)> = match &fields[at].1 {
            Value::List(items) => items.iter().map(|item| (None, item)).collect(),
            Value::Map(items) => items.iter().map(|(name, item)| (name.to().ok(), item)).collect(),
            _ => return Err(source.error_at(place.offset(), "expected a list in square brackets")),
        };
        let open = pieces(&text[place.offset()..]).find(|(_, piece)| matches!(*piece, "[" | "{"));
        let open = place.offset() + open.map_or(0, |(at, _)| at + 1);
        let mut done = open + rest_of_line(&text[open..]);
        let (head, mut entries) = (text[..done].into(), Vec::with_capacity(items.len()));
        for ((label, value), place) in items.into_iter().zip(place.inside()) {
            let node = Node::from_value(value).map_err(|message| source.error_at(place.offset(), message))?;
            let (start, end) = (place.offset(), place.end());
            let before = text[done..start].into();
            done = end + rest_of_line(&text[end..]);
            let written = Some((text[start..end].into(), node.to_value()));
            entries.push(Rc::new(Entry { before, label, node, written, after: text[end..done].into() }));
        }
        Ok(Self { head, tail: text[done..].into(), entries, crlf, last_found: Cell::new(0) })
    }

    pub fn to_text(&self) -> String {
        let mut text = String::from(&*self.head);
        for (at, entry) in self.entries.iter().enumerate() {
            let is_last_as_read = at + 1 == self.entries.len() && entry.written.is_some();
            entry.write(&mut text);
            if !is_last_as_read && !pieces(&entry.after).any(|(_, piece)| piece == ",") {
                text.push(',');
            }
            text += &entry.after;
        }
        text += &self.tail;
        if self.crlf { text.replace('\n', "\r\n") } else { text }
    }

    pub fn roots(&self) -> impl Iterator<Item = &Node> {
        self.entries.iter().map(|entry| &entry.node)
    }

    pub fn prefab(&self, name: &str) -> Option<Key> {
        self.entries.iter().find(|entry| entry.label.as_deref() == Some(name)).map(|entry| entry.node.key)
    }

    /// The entry that a node is, or is below.
    fn entry_of(&self, key: Key) -> Option<usize> {
        let from = self.last_found.get().min(self.entries.len());
        let found = (from..self.entries.len()).chain(0..from).find(|&at| self.entries[at].node.find(key).is_some());
        found.inspect(|&at| self.last_found.set(at))
    }

    pub fn find(&self, key: Key) -> Option<&Node> {
        self.entries[self.entry_of(key)?].node.find(key)
    }

    pub fn find_mut(&mut self, key: Key) -> Option<&mut Node> {
        let at = self.entry_of(key)?;
        Rc::make_mut(&mut self.entries[at]).node.find_mut(key)
    }

    /// A topmost node's comments go with it.
    pub fn take(&mut self, key: Key) -> Option<Node> {
        match self.entry_of(key)? {
            at if self.entries[at].node.key == key => Some(Rc::unwrap_or_clone(self.entries.remove(at)).node),
            at => Rc::make_mut(&mut self.entries[at]).node.take(key),
        }
    }

    /// Adds a node below `parent`, or at the end of the file.
    pub fn add(&mut self, mut node: Node, parent: Option<Key>) {
        match parent.and_then(|parent| self.find_mut(parent)) {
            Some(parent) => parent.adopt(node),
            None => {
                let before = format!("\n{INDENT}");
                node.is_part = false;
                self.entries.push(Rc::new(Entry { before, label: None, node, written: None, after: ",".into() }));
            }
        }
    }

    /// Every name and id that its nodes give.
    pub fn names(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        let mut note = |node: &Node| names.extend(["name", "id"].iter().filter_map(|it| node.text(it)).map(Into::into));
        self.roots().for_each(|root| root.walk(&mut note));
        names
    }
}

impl Entry {
    fn write(&self, text: &mut String) {
        *text += &self.before;
        let mut value = self.node.to_value();
        let indent = self.before.rsplit_once('\n').map(|(_, last)| last).filter(|last| last.trim().is_empty());
        let line_break = format!("\n{}", indent.unwrap_or(INDENT));
        match &self.written {
            Some((written, was)) if patch::same(was, &value) => return *text += written,
            // The comments from within a node that is written anew go above it.
            Some((written, _)) => {
                pieces(written).filter(|(_, piece)| is_comment(piece)).for_each(|it| text.extend([it.1, &line_break]));
            }
            None => {}
        }
        self.written.iter().for_each(|(written, _)| keep_parentheses(&mut value, written));
        let label = self.label.as_ref().map(|label| format!("{}: ", Value::Text(label.clone()))).unwrap_or_default();
        let line = format!("{label}{value}");
        *text += &if line_break.len() + line.len() <= WIDTH {
            line
        } else {
            format!("{label}{value:#}").replace('\n', &line_break)
        };
    }
}

/// `Name()` and `Name` are one value. This has it printed as it was written.
fn keep_parentheses(value: &mut Value, written: &str) {
    match value {
        Value::Variant(name, fields) if **fields == Value::Unit && written.contains(&format!("{name}()")) => {
            **fields = Value::Tuple(Vec::new());
        }
        Value::List(items) => items.iter_mut().for_each(|item| keep_parentheses(item, written)),
        Value::Struct(fields) => fields.iter_mut().for_each(|(_, field)| keep_parentheses(field, written)),
        _ => {}
    }
}

fn is_comment(piece: &str) -> bool {
    piece.starts_with("//") || piece.starts_with("/*")
}

/// The length of what belongs to the value before `text`: its comma, and a comment that ends the same line.
fn rest_of_line(text: &str) -> usize {
    let mut filler = pieces(text).filter(|(_, piece)| !is_comment(piece) && !piece.trim().is_empty());
    let comma = filler.next().filter(|(_, piece)| *piece == ",").map_or(0, |(at, _)| at + 1);
    let mut line = pieces(&text[comma..]).skip_while(|(_, piece)| matches!(*piece, " " | "\t"));
    comma + line.next().filter(|(_, piece)| piece.starts_with("//")).map_or(0, |(at, piece)| at + piece.len())
}

/// Splits RON into whole comments, whole strings and single characters, each with its offset.
fn pieces(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (rest, start) = (&text[at..], at);
        let first = rest.chars().next()?;
        let hashes = rest.strip_prefix('r').map(|raw| &raw[..raw.len() - raw.trim_start_matches('#').len()]);
        let length = if rest.starts_with("//") {
            rest.find('\n')
        } else if rest.starts_with("/*") {
            block_comment(rest.as_bytes())
        } else if let Some(hashes) = hashes.filter(|hashes| rest[1 + hashes.len()..].starts_with('"')) {
            rest[hashes.len() + 2..].find(&format!("\"{hashes}")).map(|end| end + 2 * hashes.len() + 3)
        } else if matches!(first, '"' | '\'') {
            let mut escaped = true;
            let mut closes = |c| {
                let plain = !std::mem::take(&mut escaped);
                escaped = plain && c == '\\';
                plain && c == first
            };
            rest.char_indices().find(|&(_, c)| closes(c)).map(|(end, _)| end + 1)
        } else {
            Some(first.len_utf8())
        };
        at += length.unwrap_or(rest.len());
        Some((start, &text[start..at]))
    })
}

/// Its length. Such comments nest.
fn block_comment(text: &[u8]) -> Option<usize> {
    let (mut at, mut open) = (2, 1);
    while open > 0 {
        (at, open) = match text.get(at..at + 2)? {
            b"/*" => (at + 2, open + 1),
            b"*/" => (at + 2, open - 1),
            _ => (at + 1, open),
        };
    }
    Some(at)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEVEL: &str = r##"// The yard.
(format: 1, actors: [ // All of them.
    // A [door], "shut".
    (name: "a // b", /* was /* c */ */ prefab: r#"do"or"#), // Front.

    ( name:"odd\"" ) /* late */ ,
    (name: "last")
], version: 2)"##;

    fn sheet(text: &str) -> Sheet {
        Sheet::parse(&Source::new("a.ron", text.to_owned()), "actors").unwrap()
    }

    #[test]
    fn an_unchanged_file_is_written_to_the_byte() {
        for text in [LEVEL, &LEVEL.replace('\n', "\r\n"), Sheet::EMPTY_LEVEL, "(format:1,actors:[(),(id:'x')])"] {
            assert_eq!(sheet(text).to_text(), text);
        }
    }

    #[test]
    fn a_changed_node_keeps_its_comments_and_the_others_their_lines() {
        let mut sheet = sheet(LEVEL);
        let first = sheet.roots().next().unwrap().key;
        sheet.find_mut(first).unwrap().set_text("id", "front");
        sheet.add(Node::new(), None);
        let line = r##"(name: "a // b", /* was /* c */ */ prefab: r#"do"or"#)"##;
        let new = "/* was /* c */ */\n    (prefab: \"do\\\"or\", name: \"a // b\", id: \"front\")";
        assert_eq!(sheet.to_text(), LEVEL.replace(line, new).replace("\"last\")", "\"last\"),\n        (),"));
    }

    #[test]
    fn whatever_is_taken_out_or_added_the_file_still_reads() {
        for text in [LEVEL, "(format: 1)", "(format: 1, actors: [])", "(format: 1, actors: [() // end\n])"] {
            let original = sheet(text);
            for gone in original.roots().map(|root| Some(root.key)).chain([None]) {
                let mut changed = original.clone();
                gone.and_then(|key| changed.take(key));
                changed.add(Node::new(), None);
                assert_eq!(sheet(&changed.to_text()).roots().count(), changed.roots().count());
            }
        }
    }
}
