//! Writing to and reading from the log of writes that systems watch.

use super::change_log::{Log, Logged};
use super::column::{Column, column_of};
use super::table::Frozen;
use super::{Mutable, Store};
use crate::base::{Actor, Data, TypeIndex};
use fixedbitset::FixedBitSet;

impl Mutable {
    /// Called before a write. `keep` adds a clone of the value to a column.
    #[inline(always)]
    pub fn log(&mut self, node: Actor, kind: TypeIndex, keep: impl FnOnce(&mut dyn Column)) {
        let Log { nodes, marks, before } = &mut self.logs[kind.index()];
        if !marks.contains(node.slot as usize) {
            // The clone may panic, so it comes first.
            if let Some(before) = before {
                keep(&mut **before);
            }
            nodes.push(node);
            marks.grow_and_insert(node.slot as usize);
            self.unseen = true;
        }
    }

    /// [`log`](Self::log), without a call through the column.
    ///
    /// # Safety
    /// `kind` must be `T`'s.
    #[inline(never)]
    pub unsafe fn log_typed<T: Data>(&mut self, node: Actor, kind: TypeIndex, value: &T) {
        self.log(node, kind, |before| {
            // SAFETY: `before` was made from the blank of this kind, which is a `Vec<T>` (4).
            unsafe { &mut *std::ptr::from_mut(before).cast::<Vec<T>>() }.push(value.clone());
        });
    }

    /// Logs a row's controller, which must not be running, before it is lent out for writing.
    #[inline(never)]
    pub fn log_row(&mut self, frozen: &Frozen, table: usize, row: usize, kind: TypeIndex) {
        let (node, base) = (frozen.handle(frozen.tables[table].owners[row]), frozen.base(table, kind));
        assert!(!base.is_null(), "a row is logged for a kind that it has");

        self.log(node, kind, |before| {
            let element = &frozen.elements[kind.index()];
            // SAFETY: the column has the row (1) and is of this element (3, 4). `&mut self` rules out any borrow of a
            // value that is not running.
            before.push_clone(unsafe { &*(element.erase)(base.add(element.size * row)) });
        });
    }
}

impl Store {
    /// Whether anything was logged since [`see_writes`](Self::see_writes).
    #[inline]
    pub fn has_unseen_writes(&self) -> bool {
        self.mutable.unseen
    }

    /// Says that the log of every type is about to be taken.
    pub fn see_writes(&mut self) {
        self.mutable.unseen = false;
    }

    /// The nodes whose writes to this kind systems have yet to look at.
    #[inline]
    pub fn logged(&self, kind: TypeIndex) -> &[Actor] {
        &self.mutable.logs[kind.index()].nodes
    }

    /// Keeps the writes to one controller so far from systems.
    #[inline]
    pub fn forget_writes(&mut self, node: Actor, kind: TypeIndex) {
        unmark(&mut self.mutable.logs[kind.index()].marks, node);
    }

    /// Takes back the writes that were logged since the log was this long.
    pub fn unlog(&mut self, kind: TypeIndex, length: usize) {
        let Log { nodes, marks, before } = &mut self.mutable.logs[kind.index()];
        while let Some(node) = (nodes.len() > length).then(|| nodes.pop()).flatten() {
            unmark(marks, node);
            if let Some(before) = before {
                before.discard(nodes.len());
            }
        }
    }

    /// Empties the log of a kind whose values nobody compares.
    pub fn take_writes(&mut self, kind: TypeIndex, found: &mut Logged) {
        let Log { nodes, marks, .. } = &mut self.mutable.logs[kind.index()];
        found.all.extend(nodes.drain(..).rev().filter(|&node| unmark(marks, node)));
    }

    /// Empties the log of `T`, and compares each value with the one from before. `copies` asks for the new ones.
    pub fn take_changes<T: Data + PartialEq>(&mut self, copies: bool, found: &mut Logged) {
        let (frozen, kind) = (&self.frozen, self.frozen.types.find::<T>());
        let Log { nodes, marks, before: Some(before) } = &mut self.mutable.logs[kind.index()] else { return };
        let Logged { all, changed, values } = found;
        let values = values.get_or_insert_with(column_of::<T>).typed::<T>();
        values.clear();
        // The marks go first, so that the log is empty even if a comparison panics.
        std::mem::swap(nodes, all);
        for node in all.iter_mut().rev() {
            if !unmark(marks, *node) {
                *node = Actor::NOBODY;
            }
        }
        for (&node, before) in all.iter().zip(before.typed::<T>().drain(..)) {
            // SAFETY: the kind is `T`'s, and `&mut self` means that no controller is borrowed.
            let now = frozen.cell::<T>(node, kind).map(|cell| unsafe { &*cell });
            if let Some(now) = now.filter(|&now| *now != before) {
                if copies {
                    values.push(now.clone());
                }
                changed.push(node);
            }
        }
    }
}

/// Reads a type's log with [`Store::take_changes`].
pub(crate) type TakeChanges = fn(&mut Store, bool, &mut Logged);

/// Says whether the node's slot was marked.
#[inline]
fn unmark(marks: &mut FixedBitSet, node: Actor) -> bool {
    let marked = marks.contains(node.slot as usize);
    if marked {
        marks.remove(node.slot as usize);
    }
    marked
}
