//! The list of handles that queries return.

use crate::base::{Actor, KEPT_CAPACITY};
use std::cell::RefCell;
use std::fmt;

/// A list of handles that borrows nothing, so a hook may write, spawn and destroy while it walks it.
///
/// It is taken when it is asked for: an actor that is destroyed during the walk is still in it.
pub struct Actors {
    pub(crate) list: Vec<Actor>,
    next: usize,
}

impl Actors {
    pub(crate) fn new() -> Self {
        Self { list: SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten().unwrap_or_default(), next: 0 }
    }

    /// A copy of some handles, to walk while the world changes.
    pub(crate) fn of(nodes: impl IntoIterator<Item = Actor>) -> Self {
        Self::filled(|list| list.extend(nodes))
    }

    /// Each of them once, in the order of their handles.
    pub(crate) fn distinct(mut self) -> Self {
        self.list.sort_unstable();
        self.list.dedup();
        self
    }

    /// The list that `fill` makes, for a plugin's own query. It is given an empty buffer that earlier lists have
    /// left, so a steady game allocates nothing.
    pub fn filled(fill: impl FnOnce(&mut Vec<Actor>)) -> Self {
        let mut actors = Self::new();
        fill(&mut actors.list);
        actors
    }

    /// The handles that have not been walked yet.
    #[doc(hidden)]
    pub fn as_slice(&self) -> &[Actor] {
        &self.list[self.next..]
    }
}

impl Iterator for Actors {
    type Item = Actor;
    #[inline]
    fn next(&mut self) -> Option<Actor> {
        self.list.get(self.next).copied().inspect(|_| self.next += 1)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.as_slice().len(), Some(self.as_slice().len()))
    }
}

impl ExactSizeIterator for Actors {}

impl fmt::Debug for Actors {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}

impl Drop for Actors {
    fn drop(&mut self) {
        const MOST_SPARE: usize = 8;
        self.list.clear();
        self.list.shrink_to(KEPT_CAPACITY);
        _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            if spare.len() < MOST_SPARE {
                spare.push(std::mem::take(&mut self.list));
            }
        });
    }
}

thread_local! {
    /// Empty buffers for [`Actors`], so that listing allocates nothing in a steady game.
    static SPARE: RefCell<Vec<Vec<Actor>>> = const { RefCell::new(Vec::new()) };
}
