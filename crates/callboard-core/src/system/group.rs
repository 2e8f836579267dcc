//! Which actors a system is about.

use crate::base::{Actor, Var, VarName};
use crate::controller::{Controller, TypeRef};
use crate::spawn::{Bundle, ListKinds};
use crate::world_ref::WorldRef;
use smol_str::SmolStr;
use std::sync::Arc;

type Predicate = Arc<dyn Fn(WorldRef, Actor) -> bool + Send + Sync>;

/// The started actors and parts that have some controllers, lack others, and meet any number of predicates.
///
/// Members join and leave at settle points. A predicate gets all that it may read as its arguments, and is asked again
/// when one of those was written to.
///
/// ```
/// # use callboard_core::*;
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Health(u32);
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Shield;
/// # impl Controller for Health {}
/// # impl Controller for Shield {}
/// let wounded = Group::of::<Health>().without::<Shield>().when(|health: &Health| health.0 < 20);
/// ```
#[derive(Clone, Default)]
#[must_use = "pass it to `DescribeSystem::group`"]
pub struct Group {
    pub(crate) required: Vec<ListKinds>,
    pub(crate) excluded: Vec<ListKinds>,
    pub(crate) predicates: Vec<Predicate>,
    /// What the predicates read.
    pub(crate) controllers: Vec<TypeRef>,
    pub(crate) vars: Vec<VarName>,
    pub(crate) tags: Vec<SmolStr>,
}

impl Group {
    /// Those that have a controller, or all of a tuple of them. `()` is every node.
    pub fn of<B: Bundle>() -> Self {
        Self { required: vec![B::kinds], ..Self::default() }
    }

    /// Leaves out those that have a controller, or any of a tuple of them.
    pub fn without<B: Bundle>(mut self) -> Self {
        self.excluded.push(B::kinds);
        self
    }

    /// Keeps those that have a `T` for which `holds` is true.
    pub fn when<T: Controller>(self, holds: impl Fn(&T) -> bool + Send + Sync + 'static) -> Self {
        self.reading::<T>().and(move |world, node| world.store.of(node).is_ok_and(&holds))
    }

    /// Keeps those that have an `A` and a `B` for which `holds` is true.
    pub fn when_both<A: Controller, B: Controller>(
        self,
        holds: impl Fn(&A, &B) -> bool + Send + Sync + 'static,
    ) -> Self {
        let both = move |world: WorldRef, node| Some(holds(world.store.of(node).ok()?, world.store.of(node).ok()?));
        self.reading::<A>().reading::<B>().and(move |world, node| both(world, node) == Some(true))
    }

    /// Keeps those that have a variable of this name for which `holds` is true.
    pub fn when_var(mut self, name: &str, holds: impl Fn(&Var) -> bool + Send + Sync + 'static) -> Self {
        let name = VarName::from(name);
        self.vars.push(name.clone());
        self.and(move |world, node| world.var(node, &name).is_some_and(&holds))
    }

    /// Keeps those that have this tag.
    pub fn tagged(mut self, tag: &str) -> Self {
        let tag = SmolStr::new(tag);
        self.tags.push(tag.clone());
        self.and(move |world, node| world.nodes().labels(node).is_some_and(|labels| labels.tags.contains(&tag)))
    }

    fn reading<T: Controller>(mut self) -> Self {
        self.required.extend(Self::of::<T>().required);
        self.controllers.push(TypeRef::of::<T>());
        self
    }

    fn and(mut self, holds: impl Fn(WorldRef, Actor) -> bool + Send + Sync + 'static) -> Self {
        self.predicates.push(Arc::new(holds));
        self
    }
}
