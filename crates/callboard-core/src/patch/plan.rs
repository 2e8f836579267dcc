//! What a merge knows before it changes anything, and the fields that it gives to a save's values as they are read.

use super::baseline::Sample;
use super::instance::{Instance, Matched};
use super::matching::Pairing;
use super::report::PatchReport;
use super::trees::{self, Path};
use crate::app::App;
use crate::base::wire::Upgrade;
use crate::base::{Actor, NameKind, TypeIndex, Value};
use crate::save::{Holder, NameCheck, Waits};
use smol_str::SmolStr;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub(crate) struct Plan {
    pub(super) app: App,
    /// The save's version.
    pub(super) version: u32,
    /// Follows the names in old values. What it finds missing does not count, as the world may not hold those values.
    pub(super) names: Rc<NameCheck>,
    pub(super) instances: Vec<Instance>,
    /// For each living node that came from content, its first instance and its old number there.
    pub(super) members: BTreeMap<Actor, (usize, usize)>,
    /// By this build's name, each pooled prefab that the save has a baseline of.
    pub(super) pools: BTreeMap<SmolStr, Rc<Pairing>>,
    pub(super) waits: Option<Waits>,
    /// For a save of format 1, the sorted sets of controllers that its actors have ever had.
    pub(super) layouts: BTreeSet<Vec<TypeIndex>>,
    /// The fields that [`complete`](Self::complete) has added. A save may be read several times.
    pub(super) completed: RefCell<BTreeSet<(Actor, TypeIndex, Path)>>,
    /// The first values of resources and systems, once they have been asked for.
    pub(super) first_values: RefCell<BTreeMap<TypeIndex, Option<Rc<Sample>>>>,
    pub report: PatchReport,
}

impl Plan {
    pub(super) fn upgrade(&self) -> Upgrade<'_> {
        self.app.0.recipe.save_changes.upgrade_from(self.version)
    }

    /// The instance that a living node came from, if the node is still in its level or prefab.
    pub(super) fn matched(&self, node: Actor) -> Option<(&Instance, Matched<'_>)> {
        let &(instance, old) = self.members.get(&node)?;
        Some((&self.instances[instance], self.instances[instance].matched(old)?))
    }

    /// Gives a saved value the fields that its type has gained, from the value that a fresh one would have. It returns
    /// `None` if there are none. Their handles lead nowhere until the merge is applied.
    pub fn complete(&self, holder: Holder, kind: TypeIndex, read: &dyn Fn() -> Option<Value>) -> Option<Value> {
        let (old, fresh) = match holder {
            Holder::World => (None, self.first_value(kind)?),
            Holder::Node(node) => {
                let (_, Matched { old, new, .. }) = self.matched(node).filter(|(it, _)| !it.pairing.is_same())?;
                (old.written.get(kind), new.written.get(kind).and(new.started.get(kind))?.clone())
            }
            Holder::Idle(prefab, at) => {
                let pairing = self.pools.get(self.names.renamed(NameKind::Prefab, "", prefab)?)?;
                let new = &pairing.new.nodes[(*pairing.new_of.get(at as usize)?)?];
                (pairing.old.nodes[at as usize].written.get(kind), new.written.get(kind)?.clone())
            }
        };
        let mut tree = read()?;
        let mut added = trees::added_fields(&self.app.0.catalog, kind, &tree, &fresh.tree);
        // One that the old build had too was left out for being empty.
        added.retain(|path| old.is_none_or(|old| trees::get(&old.tree, path).is_none()));
        for path in &added {
            let mut value = trees::get(&fresh.tree, path)?.clone();
            trees::visit(&mut value, &|value| {
                if let Value::Actor(actor) = value {
                    *actor = Actor::NOBODY;
                }
            });
            trees::set(&mut tree, path, Some(value));
            if let Holder::Node(node) = holder {
                self.completed.borrow_mut().insert((node, kind, path.clone()));
            }
        }
        (!added.is_empty()).then_some(tree)
    }

    fn first_value(&self, kind: TypeIndex) -> Option<Rc<Sample>> {
        let catalog = &self.app.0.catalog;
        let first = || {
            let resource = catalog.resources.get(&kind);
            let first = resource.or_else(|| catalog.systems.get(&kind)?.value.as_ref())?;
            Some(Sample::new(kind, catalog.types.scope(|| Value::of(&**first)).ok()?))
        };
        self.first_values.borrow_mut().entry(kind).or_insert_with(first).clone()
    }
}
