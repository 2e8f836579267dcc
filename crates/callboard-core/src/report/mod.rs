//! What a world tells its host: effects, faults, the trace and timings. None of it is state.

mod effect;
mod fault;
mod repeats;
mod reports;
mod stopwatch;
mod tracing;

pub use effect::Effect;
pub(crate) use fault::Site;
pub use fault::{Fault, Trace};
pub(crate) use reports::Reports;
pub(crate) use stopwatch::Stopwatch;
pub use stopwatch::Timing;
