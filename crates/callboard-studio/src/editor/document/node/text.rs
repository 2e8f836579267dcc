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
    /// The node that one item of a list is. `value` is that item's.
    pub(in crate::editor::document) fn read(list: &Group, index: usize, value: &Value) -> Result<Self, String> {
        let item = &list.items[index];
        let mut node = Self { written: Some(item.clone()), index: Some(index), ..Self::new() };
        let fields = if *value == Value::Unit { &[] } else { patch::fields(value).ok_or(NOT_A_NODE)? };
        for (at, (name, field)) in fields.iter().enumerate() {
            let ("parts" | "children", Value::List(children)) = (&**name, field) else {
                node.fields.push((name.clone(), field.clone()));
                continue;
            };
            let (_, own) = Group::parse(&item.value, &item.indent).ok_or(NOT_A_NODE)?;
            let (_, list) = Group::parse(&own.items[at].value, &own.items[at].indent).ok_or(NOT_A_NODE)?;
            for (index, child) in children.iter().enumerate() {
                node.children.push(Self { is_part: name == "parts", ..Self::read(&list, index, child)? });
            }
        }
        node.children.sort_by_key(|child| !child.is_part);
        Ok(node)
    }

    /// The nodes of a list such as [`write_list`](Self::write_list) gives.
    pub fn read_list(text: &str) -> Result<Vec<Self>, String> {
        let Some((Value::List(values), list)) = Group::parse(text, "") else {
            return Err("the clipboard holds no actors".into());
        };
        values.iter().enumerate().map(|(index, value)| Self::read(&list, index, value)).collect()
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

    /// Makes an edit that takes values out of it. The comments that those had go above it.
    pub fn keeping_comments(&mut self, edit: impl FnOnce(&mut Self)) {
        let before = self.output_item().item;
        edit(self);
        let after = self.output_item().item;
        let mut left = comments(&after.value).peekable();
        let lost = comments(&before.value).filter(|comment| left.next_if_eq(comment).is_none());
        if let Some(item) = self.written.as_mut().map(Rc::make_mut) {
            for comment in lost {
                item.before.extend([comment, "\n", &item.indent]);
            }
        }
    }
}
