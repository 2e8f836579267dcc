//! Says in words what an edit does to a file.

use std::collections::BTreeMap;

use callboard_core::Value;

use super::{ContentFile, Key, Node};
use crate::editor::patch;

/// A node, what to call it, and the key of its parent.
struct Located<'a> {
    node: &'a Node,
    label: String,
    parent: Option<Key>,
}

fn locate(file: &ContentFile) -> Vec<Located<'_>> {
    fn add<'a>(all: &mut Vec<Located<'a>>, node: &'a Node, label: Option<&str>, parent: Option<Key>) {
        let label = label.or(node.text("name")).or(node.prefab()).unwrap_or("actor").into();
        all.push(Located { node, label, parent });
        for child in &node.children {
            add(all, child, None, Some(node.key));
        }
    }
    let mut all = Vec::new();
    for (label, root) in file.labelled_roots() {
        add(&mut all, root, label, None);
    }
    all
}

/// All that a node says, by paths such as `Transform.position` and `vars.gold`.
fn settings(node: &Node) -> BTreeMap<String, String> {
    let mut settings = BTreeMap::new();
    for (name, value) in patch::fields(&node.own_value()).unwrap_or_default() {
        match (&**name, value) {
            ("controllers", Value::List(controllers)) => {
                for controller in controllers {
                    let Value::Variant(controller, fields) = controller else { continue };
                    for (path, value) in patch::leaves(fields) {
                        settings.insert(patch::path_text(controller, &path), value.to_string());
                    }
                }
            }
            ("vars", Value::Map(vars)) => {
                settings.extend(vars.iter().map(|(name, value)| (format!("variable {name}"), value.to_string())));
            }
            _ => _ = settings.insert(name.to_string(), value.to_string()),
        }
    }
    settings
}

/// One line for each node that is added, deleted or moved, and for each value that changes.
pub(crate) fn differences(before: &ContentFile, after: &ContentFile) -> Vec<String> {
    let (before, after, mut lines) = (locate(before), locate(after), Vec::new());
    let [old, new] = [&before, &after].map(|all| all.iter().map(|it| (it.node.key, it)).collect::<BTreeMap<_, _>>());
    for gone in before.iter().filter(|it| !new.contains_key(&it.node.key)) {
        lines.push(format!("{}: deleted", gone.label));
    }
    for Located { node, label, parent } in &after {
        let parent_label = parent.map_or("the level", |parent| &new[&parent].label);
        let earlier = old.get(&node.key);
        match earlier {
            None => lines.push(format!("{label}: added to {parent_label}")),
            Some(earlier) if earlier.parent != *parent => lines.push(format!("{label}: moved to {parent_label}")),
            Some(earlier) if std::ptr::eq(earlier.node, *node) => continue,
            Some(_) => {}
        }
        let mut was = earlier.map(|earlier| settings(earlier.node)).unwrap_or_default();
        for (path, value) in settings(node) {
            match was.remove(&path) {
                Some(old) if old == value => {}
                Some(old) => lines.push(format!("{label}: {path} = {value} (was {old})")),
                None if path == "prefab" || path == "name" && earlier.is_none() => {}
                None => lines.push(format!("{label}: {path} = {value}")),
            }
        }
        // A controller that had no fields has only gained some, unless it is gone.
        was.retain(|path, _| node.controller(path).is_none());
        lines.extend(was.into_iter().map(|(path, old)| format!("{label}: {path} removed (was {old})")));
    }
    lines
}
