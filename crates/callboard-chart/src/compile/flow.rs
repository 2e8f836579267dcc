//! What can be said of a chart's behaviour without running it: states out of reach, and loops that never end.

use crate::{
    diagnostic::{Diagnostic, quoted},
    expr::Expr,
    model::Kind,
    program::{Edge, Program, ROOT},
    state_set::StateSet,
};

pub(super) fn check(program: &mut Program) -> Result<(), Diagnostic> {
    let reached = reachable(program);
    for (state, node) in (0..).zip(&program.states).skip(1) {
        // Only the outermost unreachable state gets a warning.
        if !reached.contains(state) && reached.contains(node.parent) {
            let message = format!("the state {} is unreachable: nothing leads to it", quoted(&node.name));
            program.warnings.push(Diagnostic::new(node.location, "", message));
        }
    }
    refuse_loops(program, &reached)
}

/// The states that can become active. It assumes that every event may come, and every condition may hold.
fn reachable(program: &Program) -> StateSet {
    let mut reached = StateSet::new(program.states.len());
    let mut targeted = reached.clone();
    let mut targets = vec![ROOT];
    while let Some(target) = targets.pop() {
        if targeted.contains(target) {
            continue;
        }
        targeted.insert(target);
        targets.extend(&program.node(target).initial);
        for state in std::iter::once(target).chain(program.ancestors(target)) {
            if reached.contains(state) {
                break;
            }
            reached.insert(state);
            let node = program.node(state);
            targets.extend(node.on_event.iter().chain(&node.eventless).flat_map(|edge| &edge.targets));
            if node.kind == Kind::Parallel {
                targets.extend(&node.children);
            }
        }
    }
    reached
}

/// Refuses a cycle of eventless transitions that nothing can break. Other loops are stopped as they run.
fn refuse_loops(program: &Program, reached: &StateSet) -> Result<(), Diagnostic> {
    let mut visited = StateSet::new(program.states.len());
    for start in reached.iter() {
        let mut path: Vec<(u32, &Edge)> = Vec::new();
        let mut state = start;
        while !visited.contains(state) {
            visited.insert(state);
            let Some((edge, next)) = forced_step(program, state) else { break };
            path.push((state, edge));
            state = next;
        }
        if let Some(first) = path.iter().position(|(earlier, _)| *earlier == state) {
            let mut names: Vec<_> =
                path[first..].iter().take(12).map(|(s, _)| quoted(&program.node(*s).name)).collect();
            if path.len() - first > names.len() {
                names.push("...".to_owned());
            }
            let message = format!(
                "eventless transitions loop for ever, past any limit of steps: {} -> {}; give one an event or a \
                 condition",
                names.join(" -> "),
                names[0],
            );
            return Err(Diagnostic::new(path[first].1.location, "", message));
        }
    }
    Ok(())
}

/// The transition that must be taken while `leaf` is the only active leaf, and the leaf in which it ends.
fn forced_step(program: &Program, leaf: u32) -> Option<(&Edge, u32)> {
    let node = program.node(leaf);
    if !node.children.is_empty() || node.kind.is_history() || node.is_in_region {
        return None;
    }
    let edge = std::iter::once(leaf).chain(program.ancestors(leaf)).find_map(|s| program.node(s).eventless.first())?;
    if !edge.condition.as_ref().is_none_or(|condition| matches!(condition, Expr::Literal(value) if value.is_truthy())) {
        return None;
    }
    let mut next = match edge.targets[..] {
        [] => leaf,
        [target] => target,
        _ => return None,
    };
    while program.is_compound(next) {
        next = program.node(next).initial[0];
    }
    Some((edge, next))
}
