//! The steps that can be undone and redone.

use super::{
    document::{Sheet, Sheets},
    stage::Spot,
};

const MOST_UNDOS: usize = 200;

/// The document as it was before an edit, or for redoing, after it.
#[derive(Clone)]
pub(crate) struct Step {
    pub label: String,
    pub sheets: Sheets,
    pub selection: Vec<Spot>,
}

/// In both lists, the last step is the one next to the present.
#[derive(Default)]
pub(crate) struct History {
    pub undos: Vec<Step>,
    pub redos: Vec<Step>,
}

impl History {
    pub fn remember(&mut self, before: Step) {
        self.undos.push(before);
        self.undos.drain(..self.undos.len().saturating_sub(MOST_UNDOS));
        self.redos.clear();
    }

    /// Forgets the past of the sheets that another program has changed, since going back to it would revert that
    /// program's work. Steps that changed nothing else are dropped.
    pub fn forget(&mut self, reloaded: &[usize], present: &[Sheet]) {
        for steps in [&mut self.undos, &mut self.redos] {
            let mut nearer = present.to_vec();
            steps.reverse();
            steps.retain_mut(|step| {
                for &at in reloaded {
                    step.sheets[at] = present[at].clone();
                }
                let is_empty = step.sheets.iter().zip(&nearer).all(|(sheet, other)| sheet.is_clone_of(other));
                nearer.clone_from(&step.sheets);
                !is_empty
            });
            steps.reverse();
        }
    }
}
