//! What holds of both games however long they are played.

mod allocation;
mod soak;
mod support;
