//! The start and the end of a life.

mod collect;
mod destroy;
mod plans;
mod start;
mod step;
mod teardown;

pub(crate) use plans::{PlanInputs, Plans};
pub(crate) use step::{SpawnOrigin, Step};
