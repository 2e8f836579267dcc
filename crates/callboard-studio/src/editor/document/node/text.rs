//! Reads nodes from text, and writes them back into that text.

use std::rc::Rc;

use callboard_core::Value;

use super::{Node, ORDER, is_empty};
use crate::editor::{
    document::{
        group::{self, Group, Item, OutputItem},
        rewrite::{field_key, print, write_item},
        tokens::comments,
    },
    patch::{self, Name},
};

const NOT_A_NODE: &str = "expected an actor's fields in parentheses";

impl Node {
    /// The node that an item is, given its place in its list and its value.
    pub(in crate::editor::document) fn read(
        item: &Rc<Item>,
        index: Option<usize>,
        value: &Value,
    ) -> Result<Self, String> {
        let mut node = Self { written: Some(item.clone()), index, ..Self::new() };
        let fields = if *value == Value::Unit { &[] } else { patch::fields(value).ok_or(NOT_A_NODE)? };
        for (at, (name, field)) in fields.iter().enumerate() {
            let ("parts" | "children", Value::List(children)) = (&**name, field) else {
                node.fields.push((name.clone(), field.clone()));
                continue;
            };
            let (_, own) = Group::parse(&item.value, &item.indent).ok_or(NOT_A_NODE)?;
            let (_, list) = Group::parse(&own.items[at].value, &own.items[at].indent).ok_or(NOT_A_NODE)?;
            for (index, child) in children.iter().enumerate() {
                node.children
                    .push(Self { is_part: name == "parts", ..Self::read(&list.items[index], Some(index), child)? });
            }
        }
        node.children.sort_by_key(|child| !child.is_part);
        Ok(node)
    }

    /// The nodes of pasted text: a list such as [`write_list`](Self::write_list) gives, some lines out of one, or a
    /// whole level file.
    pub fn read_list(text: &str) -> Result<Vec<Self>, String> {
        let no_actors = || "the clipboard holds no actors".to_owned();
        let (values, list) = match Group::parse(text, "") {
            Some((Value::List(values), list)) => (values, list),
            Some((file, group)) if file.field("actors").is_some() => {
                let at = patch::fields(&file).unwrap_or_default().iter().position(|field| field.0 == "actors");
                return Self::read_list(&group.items[at.ok_or_else(no_actors)?].value);
            }
            _ => match Group::parse(&format!("[\n{text}\n]"), "") {
                Some((Value::List(values), list)) => (values, list),
                _ => return Err(no_actors()),
            },
        };
        let nodes = values.iter().zip(&list.items).map(|(value, item)| Self::read(item, None, value));
        nodes.collect::<Result<Vec<_>, _>>().ok().filter(|nodes| !nodes.is_empty()).ok_or_else(no_actors)
    }

    /// A list of these nodes with their comments, as a level file would have it.
    pub fn write_list(nodes: &[Self]) -> String {
        let output_items: Vec<_> = nodes.iter().map(|node| OutputItem { index: None, ..node.output_item() }).collect();
        Group::parse("[]", "").map(|(_, list)| list.write(&output_items, true)).unwrap_or_default()
    }

    /// Its text as it now is.
    pub(in crate::editor::document) fn output_item(&self) -> OutputItem {
        let mut item = match &self.written {
            Some(item) => item.clone(),
            None => Rc::new(Item { value: print(&self.own_value()), ..Item::default() }),
        };
        if (self.is_edited && self.written.is_some() || !self.children.is_empty())
            && let Some((old, group)) = Group::parse(&item.value, &item.indent)
        {
            Rc::make_mut(&mut item).value = self.write_fields(&old, &group);
        }
        OutputItem { index: self.index, item }
    }

    fn write_fields(&self, old: &Value, group: &Group) -> String {
        let old_keys: Vec<_> = patch::fields(old).unwrap_or_default().iter().map(|field| field_key(&field.0)).collect();
        // An unknown field is written too, so that loading the level reports it.
        let unknown = self.fields.iter().map(|field| field.0.clone()).filter(|name| !ORDER.contains(&&**name));
        let names: Vec<Name> = ORDER.into_iter().map(Name::from).chain(unknown).collect();
        group.write_keyed(&old_keys, &names.iter().map(field_key).collect::<Vec<_>>(), |at, item| {
            let (text, is_now_empty) = match (&*names[at], self.field(&names[at])) {
                (_, Some(value)) => (write_item(item, value), is_empty(value)),
                (list @ ("parts" | "children"), None) => self.write_children(list == "parts", item)?,
                (_, None) => return None,
            };
            // A list that an edit has emptied is left out, unless that would lose a comment.
            let is_wanted = |item: &Item| {
                Item { value: text.clone(), ..item.clone() }.has_comments()
                    || group::parse(&item.value).is_some_and(|(value, _)| is_empty(&value))
            };
            (!is_now_empty || item.is_some_and(is_wanted)).then_some(text)
        })
    }

    /// The list of its parts or of its children, and whether that is empty.
    fn write_children(&self, is_part: bool, item: Option<&Item>) -> Option<(String, bool)> {
        let children: Vec<_> = self.children.iter().filter(|child| child.is_part == is_part).collect();
        let (_, list) = item.map_or_else(|| Group::parse("[]", ""), |item| Group::parse(&item.value, &item.indent))?;
        let output_items: Vec<_> = children.iter().map(|child| child.output_item()).collect();
        // Only a lone override is short enough to share its parent's line.
        let own_lines = !matches!(children[..], [only] if only.written.is_none() && only.prefab().is_none());
        Some((list.write(&output_items, own_lines), children.is_empty()))
    }

    /// Drops the comments above and beside it, which are about the original and not about a duplicate.
    pub fn drop_outer_comments(&mut self) {
        if let Some(item) = self.written.as_mut().map(Rc::make_mut) {
            (item.before, item.after) = Default::default();
        }
    }

    /// Makes it the entry of a map under this name.
    pub(in crate::editor::document) fn set_map_key(&mut self, name: &str) {
        let unwritten = || Rc::new(Item { value: print(&self.own_value()), ..Item::default() });
        let mut item = self.written.clone().unwrap_or_else(unwritten);
        Rc::make_mut(&mut item).key = format!("{}: ", Value::Text(name.into()));
        self.written = Some(item);
    }

    /// Gives it the fields and children of `other`. It keeps its key, its place and the comments above and beside it.
    pub fn replace_content(&mut self, other: Self) {
        (self.fields, self.children, self.is_edited) = (other.fields, other.children, false);
        let value = print(&self.own_value());
        if let Some(item) = self.written.as_mut().map(Rc::make_mut) {
            item.value = value;
        }
    }

    /// Whether there is a comment in it, above it or beside it.
    pub fn has_comments(&self) -> bool {
        self.output_item().item.has_comments()
    }

    /// Makes an edit that may take values out of it. The comments that those had go above it.
    pub fn keeping_comments<R>(&mut self, edit: impl FnOnce(&mut Self) -> R) -> R {
        if self.written.as_ref().is_none_or(|item| comments(&item.value).next().is_none()) {
            return edit(self);
        }
        let before = self.output_item().item;
        let outcome = edit(self);
        let mut after = Item::clone(&self.output_item().item);
        let mut lost: Vec<_> = comments(&before.value).collect();
        for comment in comments(&after.value) {
            if let Some(at) = lost.iter().position(|other| *other == comment) {
                lost.remove(at);
            }
        }
        if lost.is_empty() {
            return outcome;
        }
        for comment in lost {
            after.before.extend([comment, "\n", &after.indent]);
        }
        // It is read again from the new text, or a value that came back would bring its comment a second time.
        let (mut keys, after) = (Vec::new(), Rc::new(after));
        self.walk(&mut |node| keys.push(node.key));
        if let Some(node) =
            group::parse(&after.value).and_then(|(value, _)| Self::read(&after, self.index, &value).ok())
        {
            *self = Self { is_part: self.is_part, ..node };
            self.set_keys(&mut keys.into_iter());
        }
        outcome
    }
}
