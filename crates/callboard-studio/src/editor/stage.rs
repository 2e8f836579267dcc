//! The edited world, and which line of the level each of its nodes comes from.

use std::{collections::BTreeMap, rc::Rc};

use callboard_core::{Actor, App, Inspect, World};

use super::{
    document::{Built, Document, Key, Node, Sheet},
    faults::FaultLog,
};

/// A node of a level: the nearest description at or above it, and how many nodes after that one's it is loaded.
///
/// Unlike a handle, it still means the same node once the level has been edited and loaded again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Spot {
    pub key: Key,
    offset: usize,
}

impl Spot {
    pub fn of(key: Key) -> Self {
        Self { key, offset: 0 }
    }

    /// Whether it comes from a prefab, and the level does not mention it.
    pub fn is_inherited(self) -> bool {
        self.offset > 0
    }
}

#[derive(Clone)]
pub(crate) struct Row {
    pub spot: Spot,
    /// The prefab that its own description places.
    pub prefab: Option<Rc<str>>,
    /// Whether it is one of a prefab's nodes, even if the level overrides it.
    pub from_prefab: bool,
}

/// The rows of a level, by the handles that they have in one world.
#[derive(Clone, Default)]
pub(crate) struct Placements {
    level: String,
    rows: Rc<[Row]>,
    /// The row of each description.
    by_key: Rc<BTreeMap<Key, usize>>,
    handles: Vec<Option<Actor>>,
    by_handle: BTreeMap<Actor, usize>,
}

impl Placements {
    /// Catches up with a world, in which the level may have been restarted or left.
    pub fn follow(&mut self, world: &World) {
        let level = world.levels().find(|(_, name)| *name == self.level);
        let placed = level.map(|(id, _)| world.placed(id)).filter(|placed| placed.len() == self.rows.len());
        let placed = placed.unwrap_or_default();
        if placed != self.handles {
            self.handles = placed.to_vec();
            self.by_handle = placed.iter().enumerate().filter_map(|(at, node)| Some(((*node)?, at))).collect();
        }
    }

    pub fn row(&self, node: Actor) -> Option<&Row> {
        self.by_handle.get(&node).map(|&at| &self.rows[at])
    }

    pub fn spots(&self, nodes: &[Actor]) -> Vec<Spot> {
        nodes.iter().filter_map(|&node| Some(self.row(node)?.spot)).collect()
    }

    /// The node that a description has become.
    pub fn node(&self, key: Key) -> Option<Actor> {
        *self.handles.get(*self.by_key.get(&key)?)?
    }

    pub fn nodes(&self, spots: &[Spot]) -> Vec<Actor> {
        spots.iter().filter_map(|spot| *self.handles.get(self.by_key.get(&spot.key)? + spot.offset)?).collect()
    }
}

/// Sheets that have been loaded, and are not the document's yet.
pub(crate) struct Trial {
    pub built: Built,
    pub stage: Stage,
}

/// The document as the game loads it. Whatever the editor shows has been through the file's text.
pub(crate) struct Stage {
    pub world: World,
    pub placements: Placements,
    pub faults: FaultLog,
}

impl Stage {
    /// `level` is the sheet that `app` was built with.
    pub fn new(app: &App, document: &Document, level: &Sheet, seed: u64) -> Self {
        let faults = FaultLog::default();
        let world = World::builder(app).seed(seed).on_fault(faults.handler()).edited();
        let mut layout = Layout { app, prefabs: BTreeMap::new(), rows: Vec::new() };
        match app.level(&document.level).filter(|_| document.read_only.is_some()) {
            Some(level) => level.placements().iter().for_each(|root| layout.describe(&Node::sketch(root), None)),
            None => level.roots().for_each(|root| layout.describe(root, None)),
        }
        let described = layout.rows.iter().enumerate().filter(|(_, row)| !row.spot.is_inherited());
        let by_key = Rc::new(described.map(|(at, row)| (row.spot.key, at)).collect());
        let mut placements =
            Placements { level: document.level.clone(), rows: layout.rows.into(), by_key, ..Placements::default() };
        placements.follow(&world);
        Self { world, placements, faults }
    }
}

/// The names and the nesting of a prefab's nodes.
#[derive(Default)]
struct Tree<'a> {
    name: Option<&'a str>,
    children: Vec<Rc<Tree<'a>>>,
}

/// Lists rows in the order of [`World::placed`].
struct Layout<'a> {
    app: &'a App,
    prefabs: BTreeMap<Rc<str>, Rc<Tree<'a>>>,
    rows: Vec<Row>,
}

impl<'a> Layout<'a> {
    fn prefab(&mut self, name: &str) -> (Rc<str>, Rc<Tree<'a>>) {
        if let Some((name, tree)) = self.prefabs.get_key_value(name) {
            return (name.clone(), tree.clone());
        }
        let nodes: Vec<_> = self.app.prefab_nodes(name).collect();
        let mut trees: Vec<_> = nodes.iter().map(|node| Tree { name: node.name, children: Vec::new() }).collect();
        let mut root = Rc::default();
        while let Some(mut tree) = trees.pop() {
            tree.children.reverse();
            match nodes[trees.len()].parent {
                Some(parent) => trees[parent].children.push(Rc::new(tree)),
                None => root = Rc::new(tree),
            }
        }
        let name: Rc<str> = name.into();
        self.prefabs.insert(name.clone(), root.clone());
        (name, root)
    }

    /// A child overrides the first inherited one of its name.
    fn describe(&mut self, node: &Node, overridden: Option<&Rc<Tree<'a>>>) {
        let (prefab, base) = node.prefab().map(|name| self.prefab(name)).unzip();
        let (base, first) = (base.or(overridden.cloned()).unwrap_or_default(), self.rows.len());
        self.rows.push(Row { spot: Spot::of(node.key), prefab, from_prefab: overridden.is_some() });
        let target =
            |child: &Node| base.children.iter().position(|it| it.name.is_some() && it.name == child.text("name"));
        for (at, inherited) in base.children.iter().enumerate() {
            match node.children.iter().find(|child| target(child) == Some(at)) {
                Some(child) => self.describe(child, Some(inherited)),
                None => self.inherit(inherited, node.key, first),
            }
        }
        node.children.iter().filter(|child| target(child).is_none()).for_each(|child| self.describe(child, None));
    }

    fn inherit(&mut self, tree: &Tree, key: Key, first: usize) {
        let spot = Spot { key, offset: self.rows.len() - first };
        self.rows.push(Row { spot, prefab: None, from_prefab: true });
        tree.children.iter().for_each(|child| self.inherit(child, key, first));
    }
}
