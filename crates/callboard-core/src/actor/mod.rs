//! Actors and parts: their records, hierarchy, labels and switches, and whether their controllers may run.

mod check;
mod directory;
mod hierarchy;
mod labels;
mod level_index;
mod list;
mod node;
mod nodes;
mod owner;
mod run_mask;
mod switches;

pub use list::Actors;
pub use node::Cull;
pub(crate) use node::{ControllerFlags, Inherited, Labels, Node, NodeDetails};
pub(crate) use nodes::Nodes;
pub(crate) use owner::{ControllerId, Owner};
