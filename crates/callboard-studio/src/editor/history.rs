//! The steps that can be undone and redone.

use super::{
    document::{ContentFile, ContentFiles},
    loaded_level::NodeAddress,
};

const MAX_UNDOS: usize = 200;

/// The document as it was before an edit, or for redoing, after it.
#[derive(Clone)]
pub(crate) struct Step {
    pub label: String,
    pub files: ContentFiles,
    pub selection: Vec<NodeAddress>,
}

/// In both lists, the last step is the next to be undone or redone.
#[derive(Default)]
pub(crate) struct History {
    pub undos: Vec<Step>,
    pub redos: Vec<Step>,
}

impl History {
    pub fn remember(&mut self, before: Step) {
        self.undos.push(before);
        self.undos.drain(..self.undos.len().saturating_sub(MAX_UNDOS));
        self.redos.clear();
    }

    /// Forgets the past of the files that another program has changed, since going back to it would revert that
    /// program's work. Steps that changed nothing else are dropped.
    pub fn forget(&mut self, reloaded: &[usize], present: &[ContentFile]) {
        for steps in [&mut self.undos, &mut self.redos] {
            let mut nearer = present.to_vec();
            steps.reverse();
            steps.retain_mut(|step| {
                for &at in reloaded {
                    step.files[at] = present[at].clone();
                }
                let is_empty = step.files.iter().zip(&nearer).all(|(file, other)| file.is_clone_of(other));
                nearer.clone_from(&step.files);
                !is_empty
            });
            steps.reverse();
        }
    }
}
