//! Finds the overrides that `construct` overwrites, which would be saved and never seen.

use std::collections::BTreeMap;

use callboard_2d::Vec2;
use callboard_core::{Actor, Inspect, Value, World};

use super::{
    change::Change,
    document::{ContentFiles, Key, Node},
    loaded_level::Candidate,
    patch::{self, Name},
    state::EditorState,
};

/// One value of a node that a file can give.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Setting {
    /// A controller's name, and the path to one of its fields.
    Field(String, Vec<Name>),
    Var(String),
}

/// The values that an edit has written, as a world has them, by the node that it wrote them to.
pub(crate) type Overrides = BTreeMap<(Key, Setting), Value>;

impl Setting {
    fn read(&self, world: &World, node: Actor) -> Option<Value> {
        match self {
            Self::Field(controller, path) => patch::at(&world.value_of(node, controller).ok()?, path).cloned(),
            Self::Var(name) => world.vars(node).find(|var| var.0 == name).map(|var| patch::of_var(var.1)),
        }
    }

    /// Gives this setting of a node the value that it had before the edit.
    fn restore(&self, node: &mut Node, before: Option<&Node>) {
        match self {
            Self::Field(controller, path) => {
                let old = before.and_then(|before| before.controller(controller));
                let Some(fields) = node.controller(controller) else { return };
                let mut fields = patch::without(fields, path);
                if let Some(value) = old.and_then(|old| patch::at(old, path)) {
                    patch::overlay(&mut fields, &patch::of_path(path, value.clone()));
                }
                node.set_controller(controller, (old.is_some() || fields != Value::Unit).then_some(fields));
            }
            Self::Var(name) => node.set_var(name, before.and_then(|before| before.var(name)).cloned()),
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::Field(controller, path) => patch::path_text(controller, path),
            Self::Var(name) => format!("the variable {name}"),
        }
    }
}

impl Candidate {
    /// Looks at what a description becomes once `construct` has run. A prefab is placed in a copy of the world for it.
    fn inspect<R>(&self, key: Key, look: impl FnOnce(&World, Actor) -> Option<R>) -> Option<R> {
        if let Some(node) = self.loaded_level.placements.node(key) {
            return look(&self.loaded_level.world, node);
        }
        let (prefab, _) = self.built.files[1..].iter().flat_map(|it| it.labelled_roots()).find(|it| it.1.key == key)?;
        let mut world = self.loaded_level.world.clone();
        world.on_fault(|_| {});
        let node = Change::Place(prefab.map(Into::into), Vec2::ZERO).apply(&mut world).ok()??;
        look(&world, node)
    }

    /// All that can be seen of a node, to compare it by.
    fn outcome(&self, key: Key) -> Option<String> {
        self.inspect(key, |world, node| {
            let controllers: Vec<_> = world.controllers(node).map(|name| world.value_of(node, name).ok()).collect();
            Some(format!("{} {controllers:?} {:?}", world.actor_count(), world.vars(node).collect::<Vec<_>>()))
        })
    }
}

impl EditorState {
    /// Loads edited files, leaving out those of the edit's overrides that make no difference because `construct`
    /// overwrites them. Returns a message for each of those.
    ///
    /// A value that `construct` only adjusts, or reads before it overwrites it, makes a difference and stays.
    pub fn try_edit(&self, files: ContentFiles, overrides: &Overrides) -> Result<(Candidate, Vec<String>), String> {
        let (mut with, mut messages) = (self.try_load(files)?, Vec::new());
        // Each setting is tried by itself, since `construct` may work one out from another.
        let mut suspects: BTreeMap<&Setting, Vec<Key>> = BTreeMap::new();
        for ((key, setting), wanted) in overrides {
            let found = with.inspect(*key, |world, node| setting.read(world, node));
            if found.is_some_and(|found| !patch::equivalent(wanted, &found)) {
                suspects.entry(setting).or_default().push(*key);
            }
        }
        for (setting, mut keys) in suspects {
            while !keys.is_empty() {
                let Ok(without) = self.try_load(self.restored(&with.built.files, setting, &keys)) else { break };
                let count = keys.len();
                keys.retain(|&key| with.outcome(key) == without.outcome(key));
                if keys.len() == count {
                    messages.push(format!("{} is set by `construct`, so a file cannot change it", setting.describe()));
                    with = without;
                    break;
                }
            }
        }
        Ok((with, messages))
    }

    /// The files with one setting of these nodes as the document has them.
    fn restored(&self, files: &ContentFiles, setting: &Setting, keys: &[Key]) -> ContentFiles {
        let mut files = files.clone();
        for (file, before) in files.iter_mut().zip(&self.document.files) {
            for key in keys {
                let Some(node) = file.find_mut(*key) else { continue };
                setting.restore(node, before.find(*key));
                // An override of a prefab's part that was added for this value alone goes with it.
                if node.is_only_a_name() && before.find(*key).is_none() {
                    file.take(*key);
                }
            }
        }
        files
    }
}
