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

    /// Forgets the past of the files that another program has changed, since going back to it would revert that
    /// program's work. Steps that changed nothing else are dropped.
    pub fn forget(&mut self, reloaded: &[usize], present: &[ContentFile]) {
        self.is_last_step_open = false;
        for steps in [&mut self.undos, &mut self.redos] {
            let (mut nearer, mut nearer_before) = (present.to_vec(), present.to_vec());
            steps.reverse();
            steps.retain_mut(|step| {
                let is_affected = reloaded.iter().any(|&at| !step.files[at].is_clone_of(&nearer_before[at]));
                nearer_before.clone_from(&step.files);
                for &at in reloaded {
                    step.files[at] = present[at].clone();
                }
                // A step can have written to a file what it had already. Only texts tell that, and they are slow to make.
                let is_same = |(a, b): (&ContentFile, _)| a.is_clone_of(b) || is_affected && a.to_text() == b.to_text();
                let is_empty = step.files.iter().zip(&nearer).all(is_same);
                nearer.clone_from(&step.files);
                !is_empty
            });
            steps.reverse();
        }
    }
}
