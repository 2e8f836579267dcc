//! What a tick amounts to in the commonest kinds of state, worked out ahead.

use super::{Op, Program, ROOT};
use crate::{expr::Expr, flaw::Spot};

/// Past this many guards the interpreter's own cost no longer shows, and a copy for each leaf would.
const MOST_GUARDS: usize = 16;

/// A tick that is at most one call of the game, and then some of its guards. While the call has no answer and the
/// guards are false, the interpreter has nothing to do.
pub(crate) struct Routine {
    pub action: Option<(u32, Spot)>,
    pub guards: Vec<u32>,
    /// Whether there are other conditions, which the interpreter must look at in any case.
    pub has_expressions: bool,
}

impl Program {
    /// The routine while this state is the last active one, if that makes it the only leaf and its tick is so simple.
    pub fn routine(&self, leaf: u32) -> Option<Routine> {
        if leaf == ROOT || self.node(leaf).is_in_region {
            return None;
        }
        let mut routine = Routine { action: None, guards: Vec::new(), has_expressions: false };
        for state in std::iter::once(leaf).chain(self.ancestors(leaf)).take_while(|state| *state != ROOT) {
            let node = self.node(state);
            match node.update[..] {
                [] => {}
                [(Op::Call(action), spot)] if routine.action.is_none() => routine.action = Some((action, spot)),
                _ => return None,
            }
            for edge in node.eventless.iter().take(MOST_GUARDS + 1) {
                match edge.condition {
                    Some(Expr::Guard(guard)) if routine.guards.len() < MOST_GUARDS => routine.guards.push(guard),
                    _ => routine.has_expressions = true,
                }
            }
        }
        if routine.has_expressions {
            routine.guards.clear();
        }
        Some(routine)
    }
}
