//! Writing to and reading from the log of writes.

use super::access::Access;
use super::column::column_of;
use super::reader::Reader;
use super::table::Frozen;
use super::writes::{Log, Written};
use super::{Mutable, Store};
use crate::base::{Actor, Data, SlotSet, TypeIndex};
use fixedbitset::FixedBitSet;

impl Mutable {
    /// Logs a row's controller, which must not be running, before it is lent out for writing.
    #[inline(never)]
    pub fn log_row(&mut self, frozen: &Frozen, table: usize, row: usize, kind: TypeIndex) {
        let (slot, base) = (frozen.tables[table].owners[row], frozen.base(table, kind));
        assert!(!base.is_null(), "a row is logged for a kind that it has");
        let node = Actor { slot, generation: frozen.slots[slot as usize].generation };
        self.writes.note(node, kind, |before| {
            let element = &frozen.elements[kind.index()];
            // SAFETY: the column has the row (1) and is of this element (3, 4). `&mut self` rules out any borrow of a
            // value that is not running.
            before.push_clone(unsafe { &*(element.erase)(base.add(element.size * row)) });
        });
    }
}

impl Reader<'_> {
    /// Whether a value may be in another class than the sets say. See [`Store::reclassify`].
    #[inline(always)]
    pub fn has_unclassified_writes(self) -> bool {
        self.mutable.writes.unclassified
    }
}

impl Access<'_> {
    /// For caches: hands over the nodes whose controller of this kind was written to, and forgets them.
    #[inline]
    pub fn take_written(&mut self, kind: TypeIndex, read: impl FnOnce(&mut SlotSet)) {
        let ((slot, running), frozen) = (self.reader().outermost(), self.frozen);
        let nodes = &mut self.mutable.writes.logs[kind.index()].for_caches;
        if !nodes.members().is_empty() {
            read(nodes);
            nodes.clear();
            // The controller whose hook is running may yet write to itself.
            if running == kind {
                nodes.insert(Actor { slot, generation: frozen.slots[slot as usize].generation });
            }
        }
    }
}

impl Store {
    /// Whether a type that systems watch was written to since [`see_writes`](Self::see_writes).
    #[inline]
    pub fn has_unseen_writes(&self) -> bool {
        self.mutable.writes.unseen
    }

    /// Says that the log of every type that systems watch is about to be taken.
    pub fn see_writes(&mut self) {
        self.mutable.writes.unseen = false;
    }

    /// Whether systems have yet to look at a write to this kind.
    #[inline]
    pub fn is_written(&self, kind: TypeIndex) -> bool {
        !self.mutable.writes.logs[kind.index()].for_systems.is_empty()
    }

    /// The nodes whose writes to this kind systems have yet to look at.
    pub fn written_nodes(&self, kind: TypeIndex) -> &[Actor] {
        &self.mutable.writes.logs[kind.index()].for_systems
    }

    /// Keeps the writes to one controller so far from systems.
    #[inline]
    pub fn forget_writes(&mut self, node: Actor, kind: TypeIndex) {
        unmark(&mut self.mutable.writes.logs[kind.index()].marks, node);
    }

    /// How long systems' log of a kind is, for [`unlog`](Self::unlog).
    #[inline]
    pub fn logged(&self, kind: TypeIndex) -> usize {
        self.mutable.writes.logs[kind.index()].for_systems.len()
    }

    /// Takes back the writes that were logged since the log was this long.
    pub fn unlog(&mut self, kind: TypeIndex, length: usize) {
        let Log { for_systems, marks, before, .. } = &mut self.mutable.writes.logs[kind.index()];
        while let Some(node) = (for_systems.len() > length).then(|| for_systems.pop()).flatten() {
            unmark(marks, node);
            if let Some(before) = before {
                before.discard(for_systems.len());
            }
        }
    }

    /// Empties the log of a kind whose values nobody compares.
    pub fn take_writes(&mut self, kind: TypeIndex, found: &mut Written) {
        let Log { for_systems, marks, .. } = &mut self.mutable.writes.logs[kind.index()];
        found.all.extend(for_systems.drain(..).rev().filter(|&node| unmark(marks, node)));
    }

    /// Empties the log of `T`, and compares each value with the one from before. `copies` asks for the new ones.
    pub fn take_changes<T: Data + PartialEq>(&mut self, copies: bool, found: &mut Written) {
        let (frozen, kind) = (&self.frozen, self.frozen.types.find::<T>());
        let Log { for_systems, marks, before: Some(before), .. } = &mut self.mutable.writes.logs[kind.index()] else {
            return;
        };
        let Written { all, changed, values } = found;
        let values = values.get_or_insert_with(column_of::<T>).typed::<T>();
        values.clear();
        // The marks go first, so that the log is empty even if a comparison panics.
        std::mem::swap(for_systems, all);
        all.iter_mut().rev().filter(|node| !unmark(marks, **node)).for_each(|node| *node = Actor::NOBODY);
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
pub(crate) type TakeChanges = fn(&mut Store, bool, &mut Written);

/// Says whether the node's slot was marked.
#[inline]
fn unmark(marks: &mut FixedBitSet, node: Actor) -> bool {
    let marked = marks.contains(node.slot as usize);
    if marked {
        marks.remove(node.slot as usize);
    }
    marked
}
