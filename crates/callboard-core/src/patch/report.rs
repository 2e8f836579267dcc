//! What a merge tells the game's developer.

use crate::base::{Actor, Value, printable};
use crate::world_ref::WorldRef;
use std::fmt;

/// What became of a save that was opened under other content than it was made with. Each line is safe to print.
///
/// It comes from [`World::from_bytes_with_report`](crate::World::from_bytes_with_report), and is empty for a save of
/// the same build and content.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PatchReport {
    changes: Vec<String>,
    doubtful_matches: Vec<String>,
    unlisted: usize,
}

impl PatchReport {
    /// Each list has no more than this many lines.
    pub const MAX_LISTED: usize = 1000;

    /// A line for each thing that the patch changed in the save, such as `hero #0.1: Walk.speed: 90.0 -> 140.0`.
    pub fn changes(&self) -> &[String] {
        &self.changes
    }

    /// A line for each placement or part that was matched by likeness alone. An `id` on it would have left no doubt.
    pub fn doubtful_matches(&self) -> &[String] {
        &self.doubtful_matches
    }

    /// How many more lines there were, past [`MAX_LISTED`](Self::MAX_LISTED).
    pub fn unlisted(&self) -> usize {
        self.unlisted
    }

    pub(super) fn change(&mut self, world: WorldRef, node: Actor, what: impl fmt::Display) {
        let name = world.details(node).and_then(|details| details.labels.as_ref()?.name.as_deref());
        self.note(format_args!("{}{}{node}: {what}", name.unwrap_or(""), name.map_or("", |_| " ")));
    }

    pub(crate) fn note(&mut self, line: impl fmt::Display) {
        list(&mut self.changes, &mut self.unlisted, line);
    }

    pub(super) fn doubt(&mut self, line: impl fmt::Display) {
        list(&mut self.doubtful_matches, &mut self.unlisted, line);
    }
}

fn list(lines: &mut Vec<String>, unlisted: &mut usize, line: impl fmt::Display) {
    if lines.len() < PatchReport::MAX_LISTED { lines.push(printable(&line.to_string())) } else { *unlisted += 1 }
}

/// Prints the start of a value, or `nothing`.
pub(super) struct Brief<'a>(pub Option<&'a Value>);

impl fmt::Display for Brief<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const LONGEST: usize = 60;
        let text = self.0.map_or("nothing".into(), Value::to_string);
        match text.char_indices().nth(LONGEST) {
            Some((at, _)) => write!(f, "{}..", &text[..at]),
            None => f.write_str(&text),
        }
    }
}
