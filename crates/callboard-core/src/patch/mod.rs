//! Taking a world from the content that it was played under to this build's. Loading a save and live reload both do it.
//!
//! It is a merge of three sides:
//!
//! ```text
//!   old baseline --- the patch ---> new baseline
//!        |                               |
//!       play                             |      a field follows the patch if play left it as it was
//!        v                               v
//!    the world  --------------------> the world
//! ```
//!
//! A *baseline* is a level or a prefab before any play. A save carries the old ones. An *instance* is one loaded level,
//! one level's travellers, or one spawn of a prefab. The steps are:
//!
//! 1. [`Plan::new`] matches each instance's old nodes with the new ones, from the schema alone.
//! 2. While a save's values are read, [`Plan::complete`] gives them their added fields.
//! 3. [`Plan::renumber`] mends all that names content by a number, and [`Plan::compare`] finds the fields that are to follow.
//! 4. The game's own edits run, if a save has missed any.
//! 5. [`Plan::apply`] adds, removes and writes, and lets that settle.

mod apply;
mod baseline;
mod controllers;
mod fields;
mod format1;
mod instance;
mod matching;
mod merge;
mod nearest;
mod periods;
mod placements;
mod plan;
mod planner;
mod record;
mod renumber;
mod repeats;
mod report;
mod trees;
mod waits;

pub use merge::Merge;
pub(crate) use merge::{OnMerge, OnShift};
pub(crate) use plan::Plan;
pub(crate) use record::record_baseline;
pub use report::PatchReport;
