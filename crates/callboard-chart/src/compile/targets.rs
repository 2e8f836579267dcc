//! Resolves the targets of transitions, initial states and histories.

use crate::{
    diagnostic::{Diagnostic, Location, quoted},
    model::{ChartState, Kind, SourceText},
    program::Program,
};

pub(super) fn state_named(
    program: &Program,
    name: &str,
    location: Location,
    field: &'static str,
) -> Result<u32, Diagnostic> {
    program.by_name.get(name).copied().ok_or_else(|| {
        Diagnostic::new(location, field, format!("there is no state {}", quoted(name)))
            .nearest(name, program.by_name.keys().map(|n| &**n))
    })
}

/// The named states, which must be able to be active together.
pub(super) fn resolve(program: &Program, names: &[SourceText], field: &'static str) -> Result<Vec<u32>, Diagnostic> {
    let mut targets = names
        .iter()
        .map(|name| state_named(program, &name.text, name.location, field))
        .collect::<Result<Vec<_>, _>>()?;
    // A history can stand for anything in its parent.
    let span = |state: u32| if program.node(state).kind.is_history() { program.node(state).parent } else { state };
    targets.sort_unstable_by_key(|state| (span(*state), *state));
    targets.dedup();
    // In document order, if any two targets conflict then two neighbours do, so only neighbours are compared.
    for pair in targets.windows(2) {
        if !program.are_orthogonal(span(pair[0]), span(pair[1])) {
            let [a, b] = [pair[0], pair[1]].map(|state| quoted(&program.node(state).name));
            let message =
                format!("{a} and {b} cannot both be targets: they are not in different regions of a parallel state");
            return Err(Diagnostic::new(names[0].location, field, message));
        }
    }
    Ok(targets)
}

/// Gives every compound state its initial states, and every history its default.
pub(super) fn resolve_initials(program: &mut Program, sources: &[&ChartState]) -> Result<(), Diagnostic> {
    for (state, source) in (0..).zip(sources) {
        let named = resolve(program, &source.initial, "initial")?;
        let node = program.node(state);
        let within = if node.kind.is_history() { node.parent } else { state };
        let outer = program.node(within);
        let own_history = |target: &u32| node.kind.is_history() && outer.histories.contains(target);
        if let Some(stray) = named.iter().find(|t| !program.descendants(within).contains(t) || own_history(t)) {
            let [stray, name, outer] = [program.node(*stray), node, outer].map(|node| quoted(&node.name));
            let message = format!("{name} cannot start in {stray}, which is not one of the states inside {outer}");
            return Err(Diagnostic::new(source.initial[0].location, "initial", message));
        }
        // Editors save histories with no default. Such a history enters its parent as if it were not there.
        let initial = if !named.is_empty() {
            named
        } else if node.kind.is_history() && outer.kind == Kind::Parallel {
            outer.children.clone()
        } else if node.kind.is_history() && !outer.initial.iter().any(own_history) {
            outer.initial.clone()
        } else {
            outer.children.iter().copied().take(usize::from(outer.kind == Kind::State)).collect()
        };
        program.states[state as usize].initial = initial;
    }
    Ok(())
}
