//! The log of writes to watched controller types. It is empty at rest, so it is not state.

use super::column::Column;
use crate::base::{Actor, Data, SlotSet, TypeIndex, Types, Watchers};
use fixedbitset::FixedBitSet;

/// What was found in the log of one type.
#[derive(Default)]
pub(crate) struct Written {
    /// The nodes that were written to, and perhaps some handles to nothing.
    pub all: Vec<Actor>,
    /// Those whose value is now another, in the order of the log.
    pub changed: Vec<Actor>,
    /// Beside those, copies of their values.
    pub values: Option<Box<dyn Column>>,
}

#[derive(Default)]
pub(super) struct Log {
    watchers: Watchers,
    pub(super) for_caches: SlotSet,
    for_classes: SlotSet,
    /// Each first write since systems last looked. An entry counts if it is the last for its slot, and that is marked.
    pub(super) for_systems: Vec<Actor>,
    pub(super) marks: FixedBitSet,
    /// Beside `for_systems`, the values from before those writes, if a system compares them.
    pub(super) before: Option<Box<dyn Column>>,
}

pub(super) struct Writes {
    pub(super) logs: Vec<Log>,
    /// Whether systems have anything to look at.
    pub(super) unseen: bool,
    /// Whether a type that has classes was written to since any was classified.
    pub(super) unclassified: bool,
}

impl Writes {
    pub fn new(types: &Types, blanks: &[Box<dyn Column>]) -> Self {
        let logs = blanks.iter().zip(0..).map(|(blank, kind)| {
            let watchers = types[TypeIndex(kind)].watchers;
            Log { watchers, before: watchers.comparing.then(|| blank.blank()), ..Log::default() }
        });
        Self { logs: logs.collect(), unseen: false, unclassified: false }
    }

    pub fn clear(&mut self) {
        // Only a world at rest is overwritten, and there systems have seen everything.
        // The rows that a copy leaves alone keep their classes, and so that log stands.
        self.logs.iter_mut().for_each(|log| log.for_caches.clear());
    }

    pub fn take_for_classes(&mut self, kind: TypeIndex) -> SlotSet {
        self.unclassified = false;
        std::mem::take(&mut self.logs[kind.index()].for_classes)
    }

    pub fn give_back_for_classes(&mut self, kind: TypeIndex, emptied: SlotSet) {
        self.logs[kind.index()].for_classes = emptied;
    }

    /// [`note`](Self::note), without a call through the column.
    ///
    /// # Safety
    /// `kind` must be `T`'s.
    #[inline(never)]
    pub unsafe fn note_typed<T: Data>(&mut self, node: Actor, kind: TypeIndex, value: &T) {
        self.note(node, kind, |before| {
            // SAFETY: `before` was made from the blank of this kind, which is a `Vec<T>` (4).
            unsafe { &mut *std::ptr::from_mut(before).cast::<Vec<T>>() }.push(value.clone());
        });
    }

    /// Called before the write. `keep` adds a clone of the value to a column.
    #[inline(always)]
    pub fn note(&mut self, node: Actor, kind: TypeIndex, keep: impl FnOnce(&mut dyn Column)) {
        if self.note_for_caches_and_classes(node, kind) {
            self.note_for_systems(node, kind, keep);
        }
    }

    /// Says whether systems are still to be told. The shorter a write is, the more of a loop's misses of the cache overlap.
    #[inline(always)]
    fn note_for_caches_and_classes(&mut self, node: Actor, kind: TypeIndex) -> bool {
        #[inline(never)]
        fn insert(log: &mut Log, unclassified: &mut bool, node: Actor) {
            if log.watchers.classes {
                log.for_classes.insert(node);
                *unclassified = true;
            }
            if log.watchers.caches {
                log.for_caches.insert(node);
            }
        }
        let log = &mut self.logs[kind.index()];
        if log.watchers.caches | log.watchers.classes {
            insert(log, &mut self.unclassified, node);
        }
        log.watchers.systems
    }

    #[inline(always)]
    fn note_for_systems(&mut self, node: Actor, kind: TypeIndex, keep: impl FnOnce(&mut dyn Column)) {
        let Log { for_systems, marks, before, .. } = &mut self.logs[kind.index()];
        if !marks.contains(node.slot as usize) {
            // The clone may panic, so it comes first.
            if let Some(before) = before {
                keep(&mut **before);
            }
            for_systems.push(node);
            marks.grow_and_insert(node.slot as usize);
            self.unseen = true;
        }
    }
}
