//! Colliders, contacts, queries and bodies.

mod body;
mod carry;
mod cells;
mod collider;
mod contact_search;
mod contacts;
mod grid;
mod grid_level;
mod item;
mod layers;
mod obstacles;
mod pair_table;
mod placement;
mod push;
mod queries;
mod scan;
mod scene;
mod slide;
mod solver;
mod stacks;
mod surroundings;
mod sweeps;

pub use body::{Body, BodyCrushed};
pub(crate) use carry::{CarryBodies, CarryBodiesLate};
pub use collider::Collider;
pub use contacts::{Contact, ContactEnter, ContactExit, ContactStay};
pub(crate) use contacts::{Contacts, FindContacts, Key, end_all};
pub(crate) use grid::Grid;
pub(crate) use layers::Class;
pub use layers::{ColliderKind, Layer, LayerNames, Mask};
pub(crate) use placement::Placements;
pub use queries::{Collide, Filter, Hit};
pub use scan::Scan;
pub(crate) use scene::Scene;
pub(crate) use sweeps::BeginSweeps;
#[cfg(feature = "physics")]
pub(crate) use {contacts::rank, obstacles::blocks, solver::Shove};
