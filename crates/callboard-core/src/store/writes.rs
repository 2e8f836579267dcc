//! The log of writes to watched controller types. It is empty at rest, so it is not state.

use super::{Access, Column, Store};
use crate::base::{Actor, Data, Kind, SlotBits, SlotSet, Types, Watchers, ones};

/// Reads a type's log with [`Store::take_changes`].
pub(crate) type TakeChanges = fn(&mut Store, &mut Vec<Actor>, &mut Vec<Actor>);

#[derive(Default)]
struct Log {
    watchers: Watchers,
    for_caches: SlotSet,
    /// Each first write since systems last looked. An entry counts if it is the last for its slot, and that is marked.
    for_systems: Vec<Actor>,
    marks: SlotBits,
    /// Beside `for_systems`, the values from before those writes, if a system compares them.
    before: Option<Box<dyn Column>>,
}

pub(super) struct Writes {
    logs: Vec<Log>,
    /// Whether systems have anything to look at.
    unseen: bool,
    sorter: Sorter,
}

impl Writes {
    pub fn new(types: &Types, blanks: &[Box<dyn Column>]) -> Self {
        let logs = blanks.iter().zip(0..).map(|(blank, kind)| {
            let watchers = types[Kind(kind)].watchers;
            Log { watchers, before: watchers.comparing.then(|| blank.blank()), ..Log::default() }
        });
        Self { logs: logs.collect(), unseen: false, sorter: Sorter::default() }
    }

    pub fn clear(&mut self) {
        // Only a world at rest is overwritten, and there systems have seen everything.
        self.logs.iter_mut().for_each(|log| log.for_caches.clear());
    }

    /// Called before the write. `keep` adds a clone of the value to a column.
    #[inline(always)]
    pub fn note(&mut self, node: Actor, kind: Kind, keep: impl FnOnce(&mut dyn Column)) {
        let log = &mut self.logs[kind.index()];
        if log.watchers.caches {
            log.for_caches.insert(node);
        }
        if log.watchers.systems && !log.marks.contains(node.slot) {
            // The clone may panic, so it comes first.
            if let Some(before) = &mut log.before {
                keep(&mut **before);
            }
            log.for_systems.push(node);
            log.marks.insert(node.slot);
            self.unseen = true;
        }
    }
}

impl Access<'_> {
    /// For caches: hands over the nodes whose controller of this kind was written to, and forgets them.
    #[inline]
    pub fn take_written(&mut self, kind: Kind, read: impl FnOnce(&[Actor])) {
        let nodes = &mut self.loose.writes.logs[kind.index()].for_caches;
        if !nodes.members().is_empty() {
            read(nodes.members());
            nodes.clear();
        }
    }
}

impl Store {
    /// Whether a type that systems watch was written to since [`see_writes`](Self::see_writes).
    #[inline]
    pub fn has_unseen_writes(&self) -> bool {
        self.loose.writes.unseen
    }

    /// Says that the log of every type that systems watch is about to be taken.
    pub fn see_writes(&mut self) -> bool {
        std::mem::take(&mut self.loose.writes.unseen)
    }

    /// Whether systems have yet to look at a write to this kind.
    #[inline]
    pub fn is_written(&self, kind: Kind) -> bool {
        !self.loose.writes.logs[kind.index()].for_systems.is_empty()
    }

    /// Keeps the writes to one controller so far from systems.
    #[inline]
    pub fn forget_writes(&mut self, node: Actor, kind: Kind) {
        self.loose.writes.logs[kind.index()].marks.remove(node.slot);
    }

    /// Fills `written` with the nodes whose controller of this kind was written to, in no order to rely on.
    pub fn take_writes(&mut self, kind: Kind, written: &mut Vec<Actor>) {
        let Log { for_systems, marks, .. } = &mut self.loose.writes.logs[kind.index()];
        written.clear();
        std::mem::swap(for_systems, written);
        // An entry that does not count keeps its place, which is also that of its earlier value.
        written.iter_mut().rev().filter(|node| !marks.remove(node.slot)).for_each(|node| *node = Actor::NOBODY);
    }

    /// Like [`take_writes`](Self::take_writes), and adds those whose value is now another to `changed`.
    ///
    /// These are sorted, because a write that changes nothing may happen in one copy of a world and not in another.
    pub fn take_changes<T: Data + PartialEq>(&mut self, written: &mut Vec<Actor>, changed: &mut Vec<Actor>) {
        let kind = self.frozen.types.find::<T>();
        self.take_writes(kind, written);
        let Some(kept) = &mut self.loose.writes.logs[kind.index()].before else { return };
        // Both are taken out, so that they are left empty even if a comparison panics.
        let (mut before, mut sorter) =
            (std::mem::take(kept.typed::<T>()), std::mem::take(&mut self.loose.writes.sorter));
        let store = self.reader();
        for (&node, before) in written.iter().zip(before.drain(..)) {
            if store.of::<T>(node).is_ok_and(|now| *now != before) {
                sorter.add(node.slot);
            }
        }
        sorter.drain(|slot| changed.push(store.handle(slot)));
        self.loose.writes.sorter = sorter;
        if let Some(kept) = &mut self.loose.writes.logs[kind.index()].before {
            *kept.typed() = before;
        }
    }
}

/// Sorts slots in a time that follows their number, and hardly the size of the world.
#[derive(Default)]
struct Sorter {
    /// For each 64 words of a bit for each slot, a word that says which of them have any.
    blocks: Vec<(u64, [u64; 64])>,
}

impl Sorter {
    #[inline]
    fn add(&mut self, slot: u32) {
        let (block, word) = (slot as usize / 4096, slot as usize / 64 % 64);
        if block >= self.blocks.len() {
            self.blocks.resize(block + 1, (0, [0; 64]));
        }
        let (used, words) = &mut self.blocks[block];
        *used |= 1 << word;
        words[word] |= 1 << (slot % 64);
    }

    #[inline]
    fn drain(&mut self, mut visit: impl FnMut(u32)) {
        for ((used, words), block) in self.blocks.iter_mut().zip(0..) {
            for word in ones(std::mem::take(used)) {
                ones(std::mem::take(&mut words[word as usize])).for_each(|bit| visit(block * 4096 + word * 64 + bit));
            }
        }
    }
}
