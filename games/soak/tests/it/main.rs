//! What holds of the games however long they are played.

mod allocation;
mod soak;
mod support;
