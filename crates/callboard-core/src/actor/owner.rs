//! Names for one controller or system on one node.

use crate::base::{Actor, TypeIndex};
use serde::Serialize;

/// A controller on a node.
pub(crate) type ControllerId = (Actor, TypeIndex);

/// Who a timer or a subscription ends with: a controller on a node, a node, a system, or the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Owner {
    pub node: Option<Actor>,
    pub kind: TypeIndex,
}
