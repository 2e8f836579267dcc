//! What is hidden or locked in the scene. Only the running editor knows of it: it is in no file, and no game hears of it.

use std::collections::BTreeSet;

use callboard_core::{Actor, Inspect, World};

use super::{
    loaded_level::NodeAddress,
    state::{EditorState, lineage},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flag {
    /// It is not drawn in the scene, and so cannot be picked or moved there either.
    Hidden,
    /// It cannot be picked or moved in the scene.
    Locked,
}

/// The nodes that have been given one flag. What is below them has it too.
#[derive(Default)]
struct Targets {
    placed: BTreeSet<NodeAddress>,
    /// The nodes that no file of ours places, which have only their handles.
    others: BTreeSet<Actor>,
    /// Whole groups of the outliner, with whatever joins them later.
    labels: BTreeSet<String>,
}

#[derive(Default)]
pub(crate) struct Flags([Targets; 2]);

impl Flags {
    pub fn is_used(&self, flag: Flag) -> bool {
        let Targets { placed, others, labels } = &self.0[flag as usize];
        placed.len() + others.len() + labels.len() > 0
    }

    pub fn has_label(&self, flag: Flag, label: &str) -> bool {
        self.0[flag as usize].labels.contains(label)
    }

    /// Forgets the actors of a play that has ended, since the next play gives their handles to others.
    pub fn forget_spawned(&mut self, edited: &World) {
        for targets in &mut self.0 {
            targets.others.retain(|&node| edited.is_alive(node));
        }
    }
}

/// Answers which nodes of the shown world have a flag.
pub(crate) struct Flagged<'a> {
    state: &'a EditorState,
    nodes: BTreeSet<Actor>,
    labels: &'a BTreeSet<String>,
}

impl Flagged<'_> {
    /// Whether the node itself has been given the flag.
    pub fn has_own(&self, node: Actor) -> bool {
        self.nodes.contains(&node) || !self.labels.is_empty() && self.labels.contains(self.state.label(node))
    }

    pub fn has(&self, node: Actor) -> bool {
        self.nodes.len() + self.labels.len() > 0 && lineage(self.state.world(), node).any(|node| self.has_own(node))
    }

    /// The nodes that have been given the flag themselves.
    pub fn all(self) -> Vec<Actor> {
        match self.labels.is_empty() {
            true => self.nodes.into_iter().collect(),
            false => self.state.world().actors::<()>().filter(|&node| self.has_own(node)).collect(),
        }
    }
}

impl EditorState {
    pub fn flagged(&self, flag: Flag) -> Flagged<'_> {
        let Targets { placed, others, labels } = &self.flags.0[flag as usize];
        let placed = self.placements().nodes(&placed.iter().copied().collect::<Vec<_>>());
        let others = others.iter().copied().filter(|_| self.document.prefab.is_none());
        Flagged { state: self, nodes: placed.into_iter().chain(others).collect(), labels }
    }

    /// A test for whether a node can be picked and moved in the scene.
    pub fn is_within_reach(&self) -> impl Fn(Actor) -> bool {
        let flagged = [Flag::Hidden, Flag::Locked].map(|flag| self.flagged(flag));
        move |node| !flagged.iter().any(|flagged| flagged.has(node))
    }

    pub fn is_selection_flagged(&self, flag: Flag) -> bool {
        let flagged = self.flagged(flag);
        !self.selection.is_empty() && self.selection.iter().all(|&node| flagged.has_own(self.holder(flag, node)))
    }

    /// The node that takes a flag in the place of this one. A part is drawn with its actor, and so is hidden with it.
    fn holder(&self, flag: Flag, node: Actor) -> Actor {
        self.world().actor_of(node).filter(|_| flag == Flag::Hidden).unwrap_or(node)
    }

    /// Gives nodes a flag, or takes it from them and from their groups.
    pub fn set_flag(&mut self, flag: Flag, nodes: &[Actor], is_set: bool) {
        let mut targets = std::mem::take(&mut self.flags.0[flag as usize]);
        let (placements, chosen) =
            (self.placements(), nodes.iter().map(|&it| self.holder(flag, it)).collect::<BTreeSet<_>>());
        // A node can have had another address, before it was overridden.
        targets.placed.retain(|&address| !placements.nodes(&[address]).iter().any(|node| chosen.contains(node)));
        targets.others.retain(|node| !chosen.contains(node));
        for node in chosen {
            match placements.row(node).filter(|_| self.document.why_read_only().is_none()) {
                _ if !is_set => _ = targets.labels.remove(self.label(node)),
                Some(row) => _ = targets.placed.insert(row.address),
                None => _ = targets.others.insert(node),
            }
        }
        (self.flags.0[flag as usize], self.revision) = (targets, self.revision + 1);
    }

    /// Gives a flag to all that have this label, or takes it from them.
    pub fn toggle_label_flag(&mut self, flag: Flag, label: &str) {
        let labels = &mut self.flags.0[flag as usize].labels;
        if !labels.remove(label) {
            labels.insert(label.into());
        }
        self.revision += 1;
    }

    pub fn clear_flag(&mut self, flag: Flag) {
        (self.flags.0[flag as usize], self.revision) = (Targets::default(), self.revision + 1);
    }
}
