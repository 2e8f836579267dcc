//! State that the plugin keeps about some nodes, apart from their controllers, which games overwrite freely.

use callboard_core::Actor;
use serde::{Deserialize, Serialize};

/// A value for each of some nodes, sorted by [`Actor::index`]. Once it has grown, changing it allocates nothing.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct NodeTable<T> {
    rows: Vec<(Actor, T)>,
}

impl<T> Default for NodeTable<T> {
    fn default() -> Self {
        Self { rows: Vec::new() }
    }
}

impl<T: Clone> Clone for NodeTable<T> {
    fn clone(&self) -> Self {
        Self { rows: self.rows.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.rows.clone_from(&source.rows);
    }
}

impl<T: Copy> NodeTable<T> {
    pub fn nodes(&self) -> impl Iterator<Item = Actor> {
        self.rows.iter().map(|&(node, _)| node)
    }

    pub fn get(&self, node: Actor) -> Option<&T> {
        self.at_index(node.index()).filter(|(held, _)| *held == node).map(|(_, value)| value)
    }

    /// The row of whichever node has or had this index.
    pub fn at_index(&self, index: u32) -> Option<&(Actor, T)> {
        self.find(index).map(|at| &self.rows[at])
    }

    /// Sets or removes the row at each node's index, and empties `changes`. Of two for one index, a value wins.
    pub fn apply(&mut self, changes: &mut Vec<(Actor, Option<T>)>) {
        changes.sort_unstable_by_key(|(node, value)| (node.index(), value.is_none()));
        changes.dedup_by_key(|(node, _)| node.index());
        changes.retain(|&(node, value)| match (self.find(node.index()), value) {
            (Some(at), Some(value)) => {
                self.rows[at] = (node, value);
                false
            }
            (held, value) => held.is_some() || value.is_some(),
        });
        // Only removals and insertions are left. Each kind takes one walk of the rows, however many there are.
        if changes.iter().any(|(_, value)| value.is_none()) {
            let mut removed = changes.iter().filter(|(_, value)| value.is_none()).peekable();
            self.rows.retain(|(node, _)| removed.next_if(|(other, _)| other.index() == node.index()).is_none());
        }
        let added = || changes.iter().filter_map(|&(node, value)| Some((node, value?)));
        let mut unmoved = self.rows.len();
        self.rows.extend(added());
        let mut end = self.rows.len();
        for row in added().rev() {
            let after = self.rows[..unmoved].partition_point(|(node, _)| node.index() < row.0.index());
            end -= unmoved - after + 1;
            self.rows.copy_within(after..unmoved, end + 1);
            self.rows[end] = row;
            unmoved = after;
        }
        changes.clear();
    }

    fn find(&self, index: u32) -> Option<usize> {
        self.rows.binary_search_by_key(&index, |(node, _)| node.index()).ok()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::geometry::tests::Dice;

    #[test]
    fn batches_of_changes_agree_with_a_map() {
        let (mut dice, mut table, mut model) = (Dice(8), NodeTable::default(), BTreeMap::new());
        for round in 1..300 {
            let mut changes = Vec::new();
            for index in (0..40).rev() {
                let node = Actor::from_bits(round << 32 | index).unwrap();
                match dice.below(6) {
                    0 => changes.push((node, model.remove(&index).and(None))),
                    1 => {
                        model.insert(index, (node, round));
                        changes.extend([(node, None), (node, Some(round))]);
                    }
                    _ => {}
                }
            }
            table.apply(&mut changes);
            assert!(table.rows.iter().eq(model.values()));
        }
    }
}
