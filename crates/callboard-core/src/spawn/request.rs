//! What a spawn is asked to do.

use crate::base::{Actor, LevelId, Refusal, TypeIndex, Types};
use crate::lifecycle::SpawnOrigin;
use crate::store::Sink;
use std::any::TypeId;

/// How to spawn, apart from the controllers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Request<'a> {
    pub prefab: Option<&'a str>,
    pub name: Option<&'a str>,
    pub parent: Option<Actor>,
    pub part: bool,
    pub deferred: bool,
}

/// A bundle of controllers that replace or join those of a recipe's root.
pub(crate) struct Overrides<'a> {
    pub bundle: TypeId,
    pub kinds: ListKinds,
    pub fill: Fill<'a>,
}

/// Gives each kind of a bundle in turn, up to the first type that is not a registered controller.
pub(crate) type ListKinds = fn(&Types, &mut dyn FnMut(TypeIndex)) -> Result<(), Refusal>;

/// Moves a bundle's values into a new row.
pub(super) type Fill<'a> = &'a mut dyn FnMut(&mut Sink);

/// Where a recipe's nodes go.
pub(crate) struct Placing<'a> {
    /// The parent of its roots.
    pub parent: Option<Actor>,
    pub part: bool,
    pub level: u16,
    /// The level that a `Link` without one means, if that is still being loaded.
    pub loading: Option<(LevelId, &'a str)>,
    pub origin: SpawnOrigin,
    /// Each node's handle. Placing fills in all but those of the skipped nodes.
    pub handles: &'a mut [Option<Actor>],
    /// For each node, whether it is left out, as a persistent placement that lives is. It is empty if none is.
    pub skipped: &'a [bool],
}

#[inline(always)]
pub(super) fn is_placed(skipped: &[bool], at: usize) -> bool {
    skipped.get(at) != Some(&true)
}
