//! The log of writes to watched controller types. It is empty at rest, so it is not state.

use super::Access;
use crate::base::{Actor, AnyData, Boxed, Kind, SlotSet};

#[derive(Default)]
struct Log {
    /// Nodes that were written to since the log was last read.
    nodes: SlotSet,
    remembered: SlotSet,
    /// Each value as it was before its first write since these were last taken.
    before: Vec<(Actor, Boxed)>,
}

pub(super) struct Writes(Vec<Log>);

impl Writes {
    pub fn new(kinds: usize) -> Self {
        Self((0..kinds).map(|_| Log::default()).collect())
    }

    pub fn clear(&mut self) {
        for log in &mut self.0 {
            log.nodes.clear();
            log.remembered.clear();
            log.before.clear();
        }
    }

    /// Called before the write, with the value if its type is remembered.
    #[inline]
    pub fn note(&mut self, node: Actor, kind: Kind, value: Option<&dyn AnyData>) {
        let log = &mut self.0[kind.index()];
        log.nodes.insert(node);
        if let Some(value) = value
            && log.remembered.insert(node)
        {
            log.before.push((node, value.boxed()));
        }
    }
}

impl Access<'_> {
    /// Hands over the nodes whose controller of this kind was written to, and forgets them.
    #[inline]
    pub fn take_written(&mut self, kind: Kind, read: impl FnOnce(&[Actor])) {
        let nodes = &mut self.loose.writes.0[kind.index()].nodes;
        if !nodes.members().is_empty() {
            read(nodes.members());
            nodes.clear();
        }
    }
}
