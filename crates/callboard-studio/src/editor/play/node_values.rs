//! A node as plain values, which can be compared between worlds and copied from one to another.

use std::collections::BTreeMap;

use callboard_core::{Actor, Inspect, Refusal, Value, WorldCx};

use crate::editor::{
    change::{Change, Ron},
    patch::{self, Name},
};

/// The handles that some nodes of one world have in another.
pub(crate) type HandleMap = BTreeMap<Actor, Actor>;

/// The place of one value in a node.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Slot {
    /// A controller's name, and the path to one of its fields.
    Field(String, Vec<Name>),
    Var(String),
    Tag(String),
}

impl Slot {
    /// The node that a change sets values in, and those values.
    pub fn set_by(change: &Change) -> Option<(Actor, Vec<(Self, Value)>)> {
        match change {
            Change::Fields(node, controller, fields) => Some((*node, fields_of(controller, &fields.0).collect())),
            Change::Var(node, name, Some(value)) => Some((*node, vec![(Self::Var(name.clone()), value.0.clone())])),
            _ => None,
        }
    }

    /// The change that gives it a value, or with `None` removes it. A field cannot be removed.
    pub fn change(&self, node: Actor, value: Option<Value>) -> Option<Change> {
        Some(match self {
            Self::Field(controller, path) => {
                Change::Fields(node, controller.clone(), Ron(patch::of_path(path, value?)))
            }
            Self::Var(name) => Change::Var(node, name.clone(), value.map(Ron)),
            Self::Tag(tag) => Change::Tag(node, tag.clone(), value.is_some()),
        })
    }
}

fn fields_of(controller: &str, value: &Value) -> impl Iterator<Item = (Slot, Value)> {
    patch::leaves(value).into_iter().map(move |(path, leaf)| (Slot::Field(controller.into(), path), leaf.clone()))
}

/// A value with its handles as another world has them, or `None` if that world lacks one of their nodes.
pub(crate) fn translated(value: &Value, handles: &HandleMap) -> Option<Value> {
    let (mut value, mut is_whole) = (value.clone(), true);
    patch::visit_mut(&mut value, &mut |value| {
        if let Value::Actor(handle) = value {
            is_whole &= handles.contains_key(handle);
            *handle = handles.get(handle).copied().unwrap_or(*handle);
        }
    });
    is_whole.then_some(value)
}

#[derive(Clone, PartialEq)]
pub(crate) struct NodeValues {
    pub controllers: Vec<(&'static str, Value)>,
    vars: Vec<(String, Value)>,
    tags: Vec<String>,
}

impl NodeValues {
    pub fn read(world: &impl Inspect, node: Actor) -> Self {
        let controllers = world.controllers(node).filter_map(|name| Some((name, world.value_of(node, name).ok()?)));
        // A part only sees its actor's variables.
        let vars = world.vars(node).filter(|_| !world.is_part(node));
        Self {
            controllers: controllers.collect(),
            vars: vars.map(|(name, var)| (name.into(), patch::of_var(var))).collect(),
            tags: world.tags(node).map(Into::into).collect(),
        }
    }

    pub fn has(&self, controller: &str) -> bool {
        self.controllers.iter().any(|(name, _)| *name == controller)
    }

    pub fn slots(&self) -> BTreeMap<Slot, Value> {
        let fields = self.controllers.iter().flat_map(|(name, value)| fields_of(name, value));
        let vars = self.vars.iter().map(|(name, value)| (Slot::Var(name.clone()), value.clone()));
        fields.chain(vars).chain(self.tags.iter().map(|tag| (Slot::Tag(tag.clone()), Value::Bool(true)))).collect()
    }
}

/// A node with those below it.
#[derive(Clone)]
pub(crate) struct NodeTree {
    /// Its handle in the world that it was read from.
    pub handle: Actor,
    pub values: NodeValues,
    name: Option<String>,
    is_part: bool,
    is_persistent: bool,
    pub children: Vec<NodeTree>,
}

impl NodeTree {
    /// Reads a node, and those of its descendants that pass a test.
    pub fn read(cx: &WorldCx, node: Actor, is_wanted: &impl Fn(Actor) -> bool) -> Self {
        let children = cx.children(node).filter(|&child| is_wanted(child));
        Self {
            handle: node,
            values: NodeValues::read(cx, node),
            name: cx.name(node).map(Into::into),
            is_part: cx.is_part(node),
            is_persistent: cx.is_persistent(node),
            children: children.map(|child| Self::read(cx, child, is_wanted)).collect(),
        }
    }

    /// Itself and all below it, parents first.
    pub fn nodes(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.children.iter().flat_map(Self::nodes)).collect()
    }

    /// Spawns copies, and adds their handles to the map. Handles in their values follow the map.
    pub fn spawn_all(
        trees: &[Self],
        cx: &mut WorldCx,
        parent: Option<Actor>,
        handles: &mut HandleMap,
    ) -> Result<(), Refusal> {
        for tree in trees {
            tree.spawn(cx, parent, handles)?;
        }
        for node in trees.iter().flat_map(Self::nodes) {
            for (slot, value) in node.values.slots() {
                let has_handle = patch::contains(&value, &|it| matches!(it, Value::Actor(_)));
                let is_set = matches!(slot, Slot::Field(..)) && !has_handle;
                let value = translated(&value, handles).filter(|_| !is_set);
                if let Some(change) = value.and_then(|value| slot.change(handles[&node.handle], Some(value))) {
                    change.make(cx).map_err(|error| Refusal::Invalid(error.to_string()))?;
                }
            }
        }
        Ok(())
    }

    fn spawn(&self, cx: &mut WorldCx, parent: Option<Actor>, handles: &mut HandleMap) -> Result<(), Refusal> {
        let node = cx.spawn_values(parent, self.is_part, &self.values.controllers)?;
        handles.insert(self.handle, node);
        if let Some(name) = &self.name {
            cx.set_name(node, name)?;
        }
        if self.is_persistent {
            cx.set_persistent(node, true)?;
        }
        self.children.iter().try_for_each(|child| child.spawn(cx, Some(node), handles))
    }
}
