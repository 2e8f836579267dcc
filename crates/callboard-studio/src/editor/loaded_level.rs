//! The edited world, and which line of the level each of its nodes comes from.

use std::{collections::BTreeMap, sync::Arc};

use callboard_core::{Actor, App, Inspect, LevelId, World};

use super::{
    document::{Built, ContentFile, Document, Key, Node, PREFAB_LEVEL},
    faults::FaultLog,
};

/// Addresses a node of a level by the nearest description at or above it, and by how many nodes later it is loaded than
/// that description's own node.
///
/// Unlike a handle, it still means the same node once the level has been edited and loaded again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NodeAddress {
    pub key: Key,
    pub offset: usize,
}

impl NodeAddress {
    pub fn of(key: Key) -> Self {
        Self { key, offset: 0 }
    }

    /// Whether the node comes from a prefab, and the level does not mention it.
    pub fn is_inherited(self) -> bool {
        self.offset > 0
    }
}

/// Where one node of the loaded level comes from.
#[derive(Clone)]
pub(crate) struct PlacedNode {
    pub address: NodeAddress,
    /// The prefab that its own description places.
    pub prefab: Option<Arc<str>>,
    /// The prefab that it is the root of, whichever description places that.
    pub root_of: Option<Arc<str>>,
    /// Whether it is one of a prefab's nodes, even if the level overrides it.
    pub from_prefab: bool,
}

/// The rows of a level, by the handles that they have in one world.
#[derive(Clone, Default)]
pub(crate) struct Placements {
    level: String,
    rows: Arc<[PlacedNode]>,
    /// The row of each description.
    by_key: Arc<BTreeMap<Key, usize>>,
    handles: Vec<Option<Actor>>,
    by_handle: BTreeMap<Actor, usize>,
    /// In a play, the rows of every level that the document has, with no handles.
    streamable: Arc<[Placements]>,
    /// The copies of those that the game has loaded beside this level, or in its place.
    streamed: BTreeMap<LevelId, Placements>,
}

impl Placements {
    /// Updates the handles from a world, in which the level may have been restarted or left.
    pub fn update_handles(&mut self, world: &World) {
        let own = world.levels().find(|(_, name)| *name == self.level).map(|(id, _)| id);
        self.take_handles(world, own);
        let mut earlier = std::mem::take(&mut self.streamed);
        for (id, name) in world.levels().filter(|&(id, _)| Some(id) != own) {
            let Some(rows) = self.streamable.iter().find(|rows| rows.level == name) else { continue };
            let mut copy = earlier.remove(&id).filter(|copy| copy.level == name).unwrap_or_else(|| rows.clone());
            copy.take_handles(world, Some(id));
            self.streamed.insert(id, copy);
        }
    }

    /// The same rows, which from now on also know the document's levels wherever the game loads them.
    pub fn with_streamed(&self, app: &App, document: &Document) -> Self {
        let own = document.read_only.is_none().then_some((0, document.level.as_str()));
        let rows_of = |(at, level): (usize, &str)| {
            let mut builder = RowBuilder { app, prefabs: BTreeMap::new(), rows: Vec::new() };
            for root in document.files[at].roots() {
                builder.describe(root, None);
            }
            Self::of_rows(level, builder.rows)
        };
        Self { streamable: own.into_iter().chain(document.other_levels()).map(rows_of).collect(), ..self.clone() }
    }

    fn of_rows(level: &str, rows: Vec<PlacedNode>) -> Self {
        let described = rows.iter().enumerate().filter(|(_, row)| !row.address.is_inherited());
        let by_key = Arc::new(described.map(|(at, row)| (row.address.key, at)).collect());
        Self { level: level.into(), rows: rows.into(), by_key, ..Self::default() }
    }

    fn take_handles(&mut self, world: &World, level: Option<LevelId>) {
        let placed = level.map(|id| world.placed(id)).filter(|placed| placed.len() == self.rows.len());
        let placed = placed.unwrap_or_default();
        if placed != self.handles {
            self.handles = placed.to_vec();
            self.by_handle = placed.iter().enumerate().filter_map(|(at, node)| Some(((*node)?, at))).collect();
        }
    }

    pub fn row(&self, node: Actor) -> Option<&PlacedNode> {
        let own = self.by_handle.get(&node).map(|&at| &self.rows[at]);
        own.or_else(|| self.streamed.values().find_map(|copy| copy.row(node)))
    }

    /// Where a node is in the order of the file.
    pub fn index_of(&self, node: Actor) -> Option<usize> {
        self.by_handle.get(&node).copied()
    }

    pub fn addresses(&self, nodes: &[Actor]) -> Vec<NodeAddress> {
        nodes.iter().filter_map(|&node| Some(self.row(node)?.address)).collect()
    }

    /// Finds a node of another world, which had the rows `from`. One whose override has been taken out is found by its
    /// place below the nearest description that is still there.
    pub fn find_again(&self, node: Actor, from: &Self, world: &World) -> Option<Actor> {
        let PlacedNode { address, from_prefab, .. } = *from.row(node)?;
        self.nodes(&[address]).pop().or_else(|| {
            let parent = world.parent(node).filter(|_| from_prefab)?;
            let distance = from.index_of(node)?.checked_sub(from.index_of(parent)?)?;
            let found = (*self.handles.get(self.index_of(self.find_again(parent, from, world)?)? + distance)?)?;
            self.row(found)?.address.is_inherited().then_some(found)
        })
    }

    /// The node that a description has become.
    pub fn node(&self, key: Key) -> Option<Actor> {
        let own = self.by_key.get(&key).and_then(|&at| *self.handles.get(at)?);
        own.or_else(|| self.streamed.values().find_map(|copy| copy.node(key)))
    }

    pub fn nodes(&self, addresses: &[NodeAddress]) -> Vec<Actor> {
        addresses
            .iter()
            .filter_map(|address| *self.handles.get(self.by_key.get(&address.key)? + address.offset)?)
            .collect()
    }
}

/// Files that have been loaded, and are not the document's yet.
pub(crate) struct Candidate {
    pub built: Built,
    pub loaded_level: LoadedLevel,
}

/// The document as the game loads it. Whatever the editor shows has been through the file's text.
pub(crate) struct LoadedLevel {
    pub world: World,
    pub placements: Placements,
    pub faults: FaultLog,
}

impl LoadedLevel {
    /// Loads the level or the open prefab into an edited world. `files` are those that `app` was built with.
    pub fn new(app: &App, document: &Document, files: &[ContentFile], seed: u64) -> Self {
        let faults = FaultLog::default();
        let world = World::builder(app).seed(seed).on_fault(faults.handler()).edited();
        let mut builder = RowBuilder { app, prefabs: BTreeMap::new(), rows: Vec::new() };
        let prefab = document.open_prefab(files).and_then(|(at, key)| files[at].find(key));
        match (prefab, app.level(&document.level).filter(|_| document.read_only.is_some())) {
            // A placement of a prefab that says nothing else has the rows that the prefab's own root would have.
            (Some(root), _) => builder.describe(root, None),
            (None, Some(level)) => {
                for root in level.placements().iter() {
                    builder.describe(&Node::outline_of(root), None);
                }
            }
            (None, None) => {
                for root in files[0].roots() {
                    builder.describe(root, None);
                }
            }
        }
        let level = if prefab.is_some() { PREFAB_LEVEL } else { &document.level };
        let mut placements = Placements::of_rows(level, builder.rows);
        placements.update_handles(&world);
        Self { world, placements, faults }
    }
}

/// The names and the nesting of a prefab's nodes.
#[derive(Default)]
struct PrefabTree<'a> {
    name: Option<&'a str>,
    prefab: Option<Arc<str>>,
    children: Vec<Arc<PrefabTree<'a>>>,
}

/// Lists rows in the order of [`World::placed`].
struct RowBuilder<'a> {
    app: &'a App,
    prefabs: BTreeMap<Arc<str>, Arc<PrefabTree<'a>>>,
    rows: Vec<PlacedNode>,
}

impl<'a> RowBuilder<'a> {
    fn prefab(&mut self, name: &str) -> (Arc<str>, Arc<PrefabTree<'a>>) {
        if let Some((name, tree)) = self.prefabs.get_key_value(name) {
            return (name.clone(), tree.clone());
        }
        let nodes: Vec<_> = self.app.prefab_nodes(name).collect();
        let mut trees: Vec<_> = nodes
            .iter()
            .map(|node| PrefabTree { name: node.name, prefab: node.prefab.map(Into::into), children: Vec::new() })
            .collect();
        let mut root = Arc::default();
        while let Some(mut tree) = trees.pop() {
            tree.children.reverse();
            match nodes[trees.len()].parent {
                Some(parent) => trees[parent].children.push(Arc::new(tree)),
                None => root = Arc::new(tree),
            }
        }
        let name: Arc<str> = name.into();
        self.prefabs.insert(name.clone(), root.clone());
        (name, root)
    }

    /// Adds the rows of a description and all below it. A child overrides the first inherited one of its name.
    fn describe(&mut self, node: &Node, overridden: Option<&Arc<PrefabTree<'a>>>) {
        let (prefab, base) = node.prefab().map(|name| self.prefab(name)).unzip();
        let (base, first) = (base.or(overridden.cloned()).unwrap_or_default(), self.rows.len());
        let (address, root_of) = (NodeAddress::of(node.key), base.prefab.clone());
        self.rows.push(PlacedNode { address, prefab, root_of, from_prefab: overridden.is_some() });
        let target =
            |child: &Node| base.children.iter().position(|it| it.name.is_some() && it.name == child.text("name"));
        for (at, inherited) in base.children.iter().enumerate() {
            match node.children.iter().find(|child| target(child) == Some(at)) {
                Some(child) => self.describe(child, Some(inherited)),
                None => self.inherit(inherited, node.key, first),
            }
        }
        for child in node.children.iter().filter(|child| target(child).is_none()) {
            self.describe(child, None);
        }
    }

    fn inherit(&mut self, tree: &PrefabTree, key: Key, first: usize) {
        let address = NodeAddress { key, offset: self.rows.len() - first };
        self.rows.push(PlacedNode { address, prefab: None, root_of: tree.prefab.clone(), from_prefab: true });
        for child in &tree.children {
            self.inherit(child, key, first);
        }
    }
}
