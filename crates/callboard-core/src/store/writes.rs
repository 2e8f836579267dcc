//! The log of writes to watched controller types. It is empty at rest, so it is not state.

use super::{Access, Column, Store};
use crate::base::{Actor, AnyData, Data, Kind, SlotBits, SlotSet, Types, Watchers};

/// Reads a type's log with [`Store::take_changes`].
pub(crate) type TakeChanges = fn(&mut Store, &mut Vec<(Actor, u32)>, &mut Vec<Actor>);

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
}

impl Writes {
    pub fn new(types: &Types, blanks: &[Box<dyn Column>]) -> Self {
        let logs = blanks.iter().zip(0..).map(|(blank, kind)| {
            let watchers = types[Kind(kind)].watchers;
            Log { watchers, before: watchers.comparing.then(|| blank.blank()), ..Log::default() }
        });
        Self { logs: logs.collect(), unseen: false }
    }

    pub fn clear(&mut self) {
        // Only a world at rest is overwritten, and there systems have seen everything.
        self.logs.iter_mut().for_each(|log| log.for_caches.clear());
    }

    /// Called before the write.
    #[inline]
    pub fn note(&mut self, node: Actor, kind: Kind, value: &dyn AnyData) {
        let log = &mut self.logs[kind.index()];
        if log.watchers.caches {
            log.for_caches.insert(node);
        }
        if log.watchers.systems && !log.marks.contains(node.slot) {
            // The clone may panic, so it comes first.
            log.before.iter_mut().for_each(|before| before.push_clone(value));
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

    /// Fills `written` with the nodes whose controller of this kind was written to, each with its place in the log.
    ///
    /// They are sorted, because a write that changes nothing may happen in one copy of a world and not in another.
    pub fn take_writes(&mut self, kind: Kind, written: &mut Vec<(Actor, u32)>) {
        let Log { for_systems, marks, .. } = &mut self.loose.writes.logs[kind.index()];
        let entries = for_systems.drain(..).enumerate().rev();
        written.clear();
        written.extend(entries.filter(|(_, node)| marks.remove(node.slot)).map(|(place, node)| (node, place as u32)));
        written.sort_unstable_by_key(|(node, _)| node.slot);
    }

    /// Like [`take_writes`](Self::take_writes), and adds those whose value is now another to `changed`.
    pub fn take_changes<T: Data + PartialEq>(&mut self, written: &mut Vec<(Actor, u32)>, changed: &mut Vec<Actor>) {
        let kind = self.frozen.types.find::<T>();
        self.take_writes(kind, written);
        let Some(kept) = &mut self.loose.writes.logs[kind.index()].before else { return };
        // Taken out, so that the log is empty even if a comparison panics.
        let mut before = std::mem::take(kept.typed::<T>());
        let differs = |node, place: u32| self.reader().of::<T>(node).is_ok_and(|now| *now != before[place as usize]);
        changed.extend(written.iter().filter(|&&(node, place)| differs(node, place)).map(|&(node, _)| node));
        before.clear();
        if let Some(kept) = &mut self.loose.writes.logs[kind.index()].before {
            *kept.typed() = before;
        }
    }
}
