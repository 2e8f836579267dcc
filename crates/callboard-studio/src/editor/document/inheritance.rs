//! Works out which descriptions make up each node, by the loader's rules: a description extends a prefab, and a child
//! overrides the first inherited one of its name.

use std::collections::BTreeMap;

use callboard_core::App;

use super::{ContentFile, Key, Node};

/// One of the descriptions that make up a node.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    pub node: &'a Node,
    /// How deep in the resolved tree the root of its prefab or placement is. The layers at 0 are those of the resolved
    /// description itself and of the prefabs that it extends, and the others belong to prefabs that those place.
    pub scope: usize,
}

/// A node with all that it inherits. What comes from a prefab that is made in code has no layers.
#[derive(Clone, Default)]
pub(crate) struct Resolved<'a> {
    pub name: Option<&'a str>,
    pub is_part: bool,
    /// Each overrides those before it.
    pub layers: Vec<Layer<'a>>,
    /// The scope of the description that gave it to its parent.
    pub added_in: Option<usize>,
    /// Whether a description can override it: it has a name, and no earlier sibling has that name.
    pub is_reachable: bool,
    pub children: Vec<Self>,
}

impl Resolved<'_> {
    /// Itself and all below it, in the order in which a level loads them.
    pub fn nodes(&self) -> Vec<&Self> {
        let (mut nodes, mut waiting) = (Vec::new(), vec![self]);
        while let Some(node) = waiting.pop() {
            nodes.push(node);
            waiting.extend(node.children.iter().rev());
        }
        nodes
    }

    /// The names and the nesting, which are all that an override goes by.
    pub fn outline(&self) -> Vec<(Option<&str>, bool, usize)> {
        self.nodes().into_iter().map(|node| (node.name, node.is_part, node.children.len())).collect()
    }
}

pub(crate) struct Resolver<'a> {
    app: &'a App,
    prefabs: BTreeMap<&'a str, &'a Node>,
    /// The prefabs that are being resolved. Files that have not been loaded yet may have a circle.
    open: Vec<&'a str>,
    /// What [`overrides_in`](Self::overrides_in) returns, so far.
    overrides: BTreeMap<Key, bool>,
}

impl<'a> Resolver<'a> {
    pub fn new(app: &'a App, files: &'a [ContentFile]) -> Self {
        let roots = files.iter().skip(1).flat_map(ContentFile::labelled_roots);
        let prefabs = roots.filter_map(|(name, root)| Some((name?, root))).collect();
        Self { app, prefabs, open: Vec::new(), overrides: BTreeMap::new() }
    }

    /// Resolves a placement or a prefab.
    pub fn resolve(&mut self, root: &'a Node) -> Resolved<'a> {
        self.apply(Layer { node: root, scope: 0 }, Resolved::default(), 0)
    }

    /// Each description that overrides an inherited node when these files are loaded, with whether both are parts or
    /// both are actors.
    pub fn overrides_in(mut self, files: &'a [ContentFile]) -> BTreeMap<Key, bool> {
        for root in files.iter().flat_map(ContentFile::roots).filter(|root| !root.children.is_empty()) {
            self.resolve(root);
        }
        self.overrides
    }

    fn apply(&mut self, layer: Layer<'a>, inherited: Resolved<'a>, depth: usize) -> Resolved<'a> {
        let (node, added_in) = (layer.node, inherited.added_in);
        let mut tree = node.prefab().map_or(inherited, |name| self.prefab(name, depth));
        (tree.name, tree.is_part, tree.added_in) = (node.text("name").or(tree.name), node.is_part, added_in);
        tree.layers.push(layer);
        let count = tree.children.len();
        for child in &node.children {
            let (name, layer) = (child.text("name"), Layer { node: child, ..layer });
            match tree.children[..count].iter().position(|other| name.is_some() && other.name == name) {
                Some(at) => {
                    let inherited = std::mem::take(&mut tree.children[at]);
                    self.overrides.insert(child.key, inherited.is_part == child.is_part);
                    tree.children[at] = self.apply(layer, inherited, depth + 1);
                }
                None => {
                    let new = Resolved { added_in: Some(layer.scope), ..Resolved::default() };
                    tree.children.push(self.apply(layer, new, depth + 1));
                }
            }
        }
        mark_reachable(&mut tree.children);
        tree
    }

    fn prefab(&mut self, name: &'a str, depth: usize) -> Resolved<'a> {
        if self.open.contains(&name) {
            return Resolved::default();
        }
        let Some(&node) = self.prefabs.get(name) else { return self.coded_prefab(name) };
        self.open.push(name);
        let tree = self.apply(Layer { node, scope: depth }, Resolved::default(), depth);
        self.open.pop();
        tree
    }

    fn coded_prefab(&self, name: &str) -> Resolved<'a> {
        let nodes: Vec<_> = self.app.prefab_nodes(name).collect();
        let mut trees: Vec<_> = nodes.iter().map(|node| Resolved { name: node.name, ..Resolved::default() }).collect();
        while let Some(mut tree) = trees.pop() {
            tree.children.reverse();
            mark_reachable(&mut tree.children);
            match nodes[trees.len()].parent {
                Some(parent) => trees[parent].children.push(tree),
                None => return tree,
            }
        }
        Resolved::default()
    }
}

fn mark_reachable(siblings: &mut [Resolved]) {
    let mut seen = std::collections::BTreeSet::new();
    for sibling in siblings {
        sibling.is_reachable = sibling.name.is_some_and(|name| seen.insert(name));
    }
}
