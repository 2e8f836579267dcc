//! Levels: which are loaded, asking for changes, and carrying those out.

mod changes;
mod loaded;
mod verbs;

pub(crate) use loaded::{Levels, Loaded};
