//! The steps that can be undone and redone.

use std::collections::BTreeSet;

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
    /// The prefab that was open when the edit was made. Undoing and redoing go back there, so that they can be seen.
    pub prefab: Option<String>,
}

/// In both lists, the last step is the next to be undone or redone.
#[derive(Default)]
pub(crate) struct History {
    pub undos: Vec<Step>,
    pub redos: Vec<Step>,
    /// Whether a key that is held has repeated in this frame.
    is_key_repeating: bool,
    /// Whether the last step was made since a key or a button last went down.
    is_last_step_open: bool,
}

impl History {
    /// Takes note of this frame's input, so that all that one held key does becomes one step.
    pub fn note_input(&mut self, has_press: bool, has_repeat: bool) {
        self.is_last_step_open &= !has_press;
        self.is_key_repeating = has_repeat;
    }

    pub fn remember(&mut self, before: Step) {
        let goes_on = std::mem::replace(&mut self.is_last_step_open, true) && self.is_key_repeating;
        if goes_on && self.undos.last().is_some_and(|last| last.label == before.label) {
            return;
        }
        self.undos.push(before);
        self.undos.drain(..self.undos.len().saturating_sub(MAX_UNDOS));
        self.redos.clear();
    }

    /// Ends the past of some files, since going back to it would revert another program's work. `before` are the files
    /// that the steps lead to, and `present` are those with that work in them.
    ///
    /// A step is undone whole or not at all, so one that changed such a file ends the past of all that it changed. But if
    /// the user has `dropped` that file's half of the step, the other half can still be undone.
    pub fn forget(&mut self, indices: &[usize], before: &[ContentFile], present: &[ContentFile], dropped: bool) {
        self.is_last_step_open = false;
        for (steps, dropped) in [(&mut self.undos, dropped), (&mut self.redos, false)] {
            let mut ended: BTreeSet<_> = indices.iter().copied().collect();
            // The files one step nearer to the present: as they were recorded, and as they are to be.
            let (mut recorded, mut kept) = (before.to_vec(), present.to_vec());
            steps.reverse();
            steps.retain_mut(|step| {
                let nearer = std::mem::replace(&mut recorded, step.files.clone());
                let mut changed: Vec<_> =
                    (0..nearer.len()).filter(|&at| !step.files[at].is_clone_of(&nearer[at])).collect();
                if changed.len() > 1 {
                    // A step can have written to a file what it had already. Only texts tell that, and they are slow to make.
                    changed.retain(|&at| step.files[at].to_text() != nearer[at].to_text());
                }
                changed.retain(|at| !(dropped && ended.contains(at)));
                if changed.is_empty() || changed.iter().any(|at| ended.contains(at)) {
                    ended.extend(changed);
                    return false;
                }
                for at in changed {
                    kept[at] = step.files[at].clone();
                }
                step.files.clone_from(&kept);
                true
            });
            steps.reverse();
        }
    }

    /// Keeps the past of the open level alone, for a document that has gained or lost files.
    pub fn keep_level_only(&mut self, before: &[ContentFile], present: &[ContentFile]) {
        self.forget(&Vec::from_iter(1..before.len()), before, before, false);
        for step in self.undos.iter_mut().chain(&mut self.redos) {
            step.files.splice(1.., present[1..].iter().cloned());
        }
    }
}
