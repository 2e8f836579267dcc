//! A level file or a prefab file as nodes, written back so that only what was changed differs.

use std::{cell::Cell, rc::Rc};

use callboard_core::{ContentError, Source, Value, tools::Spans};

use super::{Key, Node, group::Group, matching};
use crate::editor::patch;

/// A level file or a prefab file. Cloning one copies a pointer for each of its topmost nodes.
#[derive(Clone)]
pub(crate) struct ContentFile {
    surroundings: Rc<SurroundingText>,
    entries: Vec<Rc<Entry>>,
    /// Where the last search ended. The next starts there, so that one over a whole selection takes linear time.
    last_found: Cell<usize>,
}

/// The file as it was read: its list of placements or prefabs, and the text around that.
struct SurroundingText {
    before: String,
    list: Group,
    after: String,
    /// Whether every line ended in CRLF. The text here then has LF.
    crlf: bool,
}

/// A placement of a level, or a named prefab.
#[derive(Clone)]
struct Entry {
    /// A prefab's name.
    label: Option<String>,
    node: Node,
}

impl ContentFile {
    pub const EMPTY_LEVEL: &str = "(\n    format: 1,\n    actors: [\n    ],\n)\n";

    /// Parses a file. `list` names the field that holds its nodes: `actors` or `prefabs`.
    pub fn parse(source: &Source, list: &str) -> Result<Self, ContentError> {
        let line_ends = source.text().matches('\n').count();
        let crlf = line_ends > 0 && source.text().matches("\r\n").count() == line_ends;
        let text = if crlf { source.text().replace("\r\n", "\n") } else { source.text().into() };
        Self::read(&Source::new(source.path(), text), list, crlf)
    }

    fn read(source: &Source, list: &str, crlf: bool) -> Result<Self, ContentError> {
        let (text, (file, whole)) = (source.text(), Value::from_ron_with_spans(source)?);
        let fields = patch::fields(&file).ok_or_else(|| source.error_at(0, "expected `(format: 1, ..)`"))?;
        let Some(at) = fields.iter().position(|field| field.0 == list) else {
            let last = whole.inside().last().map_or(0, Spans::end);
            let empty = if list == "actors" { "[]" } else { "{}" };
            let text = format!("{}, {list}: {empty}{}", &text[..last], &text[last..]);
            return Self::read(&Source::new(source.path(), text), list, crlf);
        };
        let (value, place) = (&fields[at].1, &whole.inside()[at]);
        let no_list = || source.error_at(place.offset(), "expected a list in square brackets");
        let items: Vec<(Option<String>, &Value)> = match value {
            Value::List(items) => items.iter().map(|item| (None, item)).collect(),
            Value::Map(items) => items.iter().map(|(name, item)| (name.to().ok(), item)).collect(),
            _ => return Err(no_list()),
        };
        let group = Group::new(text, value, place, "").ok_or_else(no_list)?;
        let mut entries = Vec::with_capacity(items.len());
        for (index, (label, value)) in items.into_iter().enumerate() {
            let located = |message| source.error_at(place.inside()[index].offset(), message);
            entries.push(Rc::new(Entry {
                label,
                node: Node::read(&group.items[index], Some(index), value).map_err(located)?,
            }));
        }
        let surroundings = SurroundingText {
            before: text[..place.offset()].into(),
            list: group,
            after: text[place.end()..].into(),
            crlf,
        };
        Ok(Self { surroundings: Rc::new(surroundings), entries, last_found: Cell::new(0) })
    }

    pub fn to_text(&self) -> String {
        let SurroundingText { before, list, after, crlf } = &*self.surroundings;
        let text = [before, &list.write(&self.roots().map(Node::output_item).collect::<Vec<_>>(), true), after];
        let text = text.map(String::as_str).concat();
        if *crlf { text.replace('\n', "\r\n") } else { text }
    }

    /// Whether one is a clone of the other, and neither has been edited since.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.surroundings, &other.surroundings)
            && self.entries.iter().map(Rc::as_ptr).eq(other.entries.iter().map(Rc::as_ptr))
    }

    pub fn roots(&self) -> impl Iterator<Item = &Node> {
        self.entries.iter().map(|entry| &entry.node)
    }

    /// Each topmost node, with its name if it is a prefab.
    pub fn labelled_roots(&self) -> impl Iterator<Item = (Option<&str>, &Node)> {
        self.entries.iter().map(|entry| (entry.label.as_deref(), &entry.node))
    }

    /// Every node, each followed by those below it.
    pub fn nodes(&self) -> Vec<&Node> {
        let mut nodes = Vec::new();
        for root in self.roots() {
            root.walk(&mut |node| nodes.push(node));
        }
        nodes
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

    /// The placement or prefab that a node is, or is below.
    pub fn root_of(&self, key: Key) -> Option<&Node> {
        Some(&self.entries[self.entry_of(key)?].node)
    }

    pub fn find(&self, key: Key) -> Option<&Node> {
        self.entries[self.entry_of(key)?].node.find(key)
    }

    pub fn find_mut(&mut self, key: Key) -> Option<&mut Node> {
        let at = self.entry_of(key)?;
        Rc::make_mut(&mut self.entries[at]).node.find_mut(key)
    }

    /// Takes a node out, with its comments.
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
                node.detach();
                node.is_part = false;
                self.entries.push(Rc::new(Entry { label: None, node }));
            }
        }
    }

    /// Adds a prefab at the end of a prefab file.
    pub fn add_prefab(&mut self, name: &str, mut node: Node) {
        node.detach();
        node.is_part = false;
        node.set_map_key(name);
        self.entries.push(Rc::new(Entry { label: Some(name.into()), node }));
    }

    fn roots_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.entries.iter_mut().map(|entry| &mut Rc::make_mut(entry).node)
    }

    /// Gives its nodes these keys, in the order of [`nodes`](Self::nodes).
    pub fn set_keys(&mut self, keys: &[Key]) {
        let mut keys = keys.iter().copied();
        for root in self.roots_mut() {
            root.set_keys(&mut keys);
        }
    }

    /// Gives each node that an earlier version of the file had too the key that it had there.
    pub fn inherit_keys(&mut self, earlier: &Self) {
        matching::inherit_keys(self.roots_mut().collect(), earlier.roots().collect());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEVEL: &str = r##"#![type = "Vec<[u8; 2]> ( // "]
// The yard.
(format: 1, actors: [ // All of them.
    // A [door], "shut".
    (name: "a // b", /* was /* c */ */ prefab: r#"do"or"#), // Front.

    ( name:"odd\"", tags: [], children: [ (), /* none */ ] ) /* late */ ,
    (controllers: [A(r: 1..=5, k: None, t: "\xc3\xa9", c: ''')], name: "last")
], version: 2)"##;

    fn file(text: &str) -> ContentFile {
        ContentFile::parse(&Source::new("a.ron", text.to_owned()), "actors").unwrap()
    }

    #[test]
    fn an_unchanged_file_is_written_to_the_byte() {
        let (crlf, mixed) = (LEVEL.replace('\n', "\r\n"), LEVEL.replacen('\n', "\r\n", 4));
        for text in [LEVEL, &crlf, &mixed, ContentFile::EMPTY_LEVEL, "(format:1,actors:[(),(id:'x')])"] {
            assert_eq!(file(text).to_text(), text);
        }
    }

    #[test]
    fn a_changed_node_keeps_its_comments_and_the_others_their_lines() {
        let mut file = file(LEVEL);
        let first = file.roots().next().unwrap().key;
        file.find_mut(first).unwrap().set_text("id", "front");
        file.add(Node::new(), None);
        let expected = LEVEL.replace("or\"#)", "or\"#, id: \"front\")").replace("\"last\")", "\"last\"),\n    (),");
        assert_eq!(file.to_text(), expected);
    }

    #[test]
    fn whatever_is_taken_out_or_added_the_file_still_reads() {
        for text in [LEVEL, "(format: 1)", "(format: 1, actors: [])", "(format: 1, actors: [() // end\n])"] {
            let original = file(text);
            for gone in original.roots().map(|root| Some(root.key)).chain([None]) {
                let mut changed = original.clone();
                gone.and_then(|key| changed.take(key));
                changed.add(Node::new(), None);
                assert_eq!(file(&changed.to_text()).roots().count(), changed.roots().count());
            }
        }
    }

    #[test]
    fn wherever_a_node_is_moved_no_comment_is_lost() {
        let sorted_comments = |text: &str| {
            let mut all: Vec<_> = super::super::tokens::comments(text).map(String::from).collect();
            all.sort();
            all
        };
        let original = file(LEVEL);
        let keys: Vec<_> = original.nodes().iter().map(|node| node.key).collect();
        for &moved in &keys {
            for parent in keys.iter().copied().map(Some).chain([None]) {
                let mut changed = original.clone();
                let node = changed.take(moved).unwrap();
                changed.add(node, parent);
                let text = changed.to_text();
                assert_eq!(sorted_comments(&text), sorted_comments(LEVEL), "{text}");
                assert_eq!(file(&text).nodes().len(), keys.len(), "{text}");
            }
        }
    }
}
