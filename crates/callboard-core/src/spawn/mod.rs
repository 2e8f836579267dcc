//! Making actors. Every spawn places a recipe, perhaps with a bundle laid over its root and with values from a pool.

mod bundle;
mod checks;
mod deferred;
mod placing;
mod pools;
mod prewarm;
mod recipe;
mod request;

pub use bundle::{Bundle, Spawn, Spawnable};
pub use pools::{AtCap, Pool};
pub(crate) use pools::{Idle, Kept, PoolMembership, Pools};
pub(crate) use recipe::{Blueprint, Content, LevelPlan, Linked, Preset, Recipe};
pub(crate) use request::{ListKinds, Placing};
