//! What the simulation asks its host to do.

use crate::base::{BoxedEffect, Data};

/// Something that the simulation asks its host to do, such as play a sound.
#[derive(Clone, Debug)]
pub struct Effect {
    pub(crate) tick: u64,
    pub(crate) name: &'static str,
    pub(crate) confirmed_only: bool,
    pub(crate) value: BoxedEffect,
}

impl Effect {
    /// The tick that raised it.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The name that its type was registered under.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it must wait until no rollback can undo it.
    pub fn is_confirmed_only(&self) -> bool {
        self.confirmed_only
    }

    /// The value, if it is an `E`.
    pub fn get<E: Data>(&self) -> Option<&E> {
        self.value.get()
    }
}
