//! What a tick amounts to in the commonest kinds of state, worked out ahead.

use super::{Op, Program, ROOT};
use crate::{diagnostic::Location, expr::Expr};

/// Past this many guards the interpreter's own cost no longer matters, while copying the guards for each leaf would.
const MAX_GUARDS: usize = 16;

/// A tick that is at most one call of the game, and then some of its guards. While the call has no answer and the
/// guards are false, the interpreter has nothing to do.
pub(crate) struct SimpleTick {
    pub action: Option<(u32, Location)>,
    pub guards: Vec<u32>,
    /// Whether there are other conditions, which the interpreter must look at in any case.
    pub has_expressions: bool,
}

impl Program {
    /// The tick while `leaf` is the last active state, if it is then the only active leaf and its tick is simple.
    pub fn simple_tick(&self, leaf: u32) -> Option<SimpleTick> {
        if leaf == ROOT || self.node(leaf).is_in_region {
            return None;
        }
        let mut simple_tick = SimpleTick { action: None, guards: Vec::new(), has_expressions: false };
        for state in std::iter::once(leaf).chain(self.ancestors(leaf)).take_while(|state| *state != ROOT) {
            let node = self.node(state);
            match node.update[..] {
                [] => {}
                [(Op::Call(action), location)] if simple_tick.action.is_none() => {
                    simple_tick.action = Some((action, location))
                }
                _ => return None,
            }
            for edge in node.eventless.iter().take(MAX_GUARDS + 1) {
                match edge.condition {
                    Some(Expr::Guard(guard)) if simple_tick.guards.len() < MAX_GUARDS => simple_tick.guards.push(guard),
                    _ => simple_tick.has_expressions = true,
                }
            }
        }
        if simple_tick.has_expressions {
            simple_tick.guards.clear();
        }
        Some(simple_tick)
    }
}
