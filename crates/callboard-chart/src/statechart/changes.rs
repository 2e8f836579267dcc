//! Going on in a chart that has changed.

use std::sync::Arc;

use callboard_core::{Cx, Result};

use super::{Live, host::Held, saved::Saved, set_ticking, time_outs};
use crate::{
    interpreter::Configuration,
    library::LinkedChart,
    model::Kind,
    program::{Block, DeclaredTimeOut, Op, Program, ROOT, ScopedOp},
    state_set::StateSet,
};

/// Where a configuration does not fit another version of its chart.
struct Misfit {
    /// Where states must be entered to make it whole: a compound state, or a parallel state and one of its regions.
    gaps: Vec<(u32, Option<u32>)>,
    /// A state that was active is gone, and may have been all that a parallel state was waiting for.
    has_lost_states: bool,
}

impl Saved {
    /// Goes on in the states of the same names, as far as the chart allows. Only a region that has none starts again.
    #[cold]
    pub fn bind(self, chart: Arc<LinkedChart>, cx: &mut Cx) -> Live {
        let (active, misfit) = self.fit(&chart.program);
        let is_changed = self.digest != Some(chart.digest) || !misfit.gaps.is_empty();
        let configuration = Configuration::new(active, self.history_values_in(&chart.program));
        let mut live = Live::new(chart, configuration, self.held.into());
        if is_changed && let Err(error) = live.catch_up(&misfit, &self.time_outs, cx) {
            cx.report(error);
        }
        live
    }

    /// The states that stay active, and what is amiss with them.
    fn fit(&self, program: &Program) -> (StateSet, Misfit) {
        let none = || StateSet::new(program.states.len());
        // A state that has been moved makes its new ancestors active. They are not entered, as they may have been before.
        let (mut saved, mut above_saved) = (none(), none());
        for &state in self.active.iter().filter_map(|(name, _)| program.by_name.get(&**name)) {
            if !program.node(state).kind.is_history() {
                saved.insert(state);
                program.ancestors(state).for_each(|above| above_saved.insert(above));
            }
        }
        let (mut active, mut gaps, mut unvisited) = (none(), Vec::new(), vec![ROOT]);
        while let Some(state) = unvisited.pop() {
            let children = &program.node(state).children;
            let weight = |child: u32| 2 * u8::from(above_saved.contains(child)) + u8::from(saved.contains(child));
            let kept = if program.node(state).kind == Kind::Parallel {
                gaps.extend(
                    children.iter().filter(|&&region| weight(region) == 0).map(|&region| (state, Some(region))),
                );
                children.iter().copied().filter(|&region| weight(region) > 0).collect()
            } else {
                let best = children
                    .iter()
                    .copied()
                    .rev()
                    .filter(|&child| weight(child) > 0)
                    .max_by_key(|&child| weight(child));
                gaps.extend((best.is_none() && !children.is_empty()).then_some((state, None)));
                Vec::from_iter(best)
            };
            kept.iter().for_each(|&child| active.insert(child));
            unvisited.extend(kept);
        }
        gaps.sort_unstable_by_key(|&(state, region)| region.unwrap_or(state));
        let has_lost_states = self.active.iter().any(|(name, _)| !program.by_name.contains_key(&**name));
        (active, Misfit { gaps, has_lost_states })
    }
}

impl Live {
    /// After the chart has changed: gives new variables their defaults, and the active states the time-outs, machine
    /// states and sequences that they now have. Entry actions run only for the states that fill the gaps.
    fn catch_up(&mut self, misfit: &Misfit, declared: &[DeclaredTimeOut], cx: &mut Cx) -> Result {
        let chart = self.chart.clone();
        let (program, active) = (&chart.program, &self.configuration.active);
        time_outs::follow(&mut self.held, declared, (program, active), cx)?;
        let blocks: Vec<&Block> = active.iter().flat_map(|state| &program.node(state).enter).collect();
        // A delayed signal belongs to no state, so it ends only if the whole chart starts again.
        let is_wanted = |held: &Held| match held {
            Held::Signal { .. } => active.last().is_some(),
            _ => blocks.iter().any(|block| starts(program, block, held)),
        };
        for stale in self.held.extract_if(.., |held| !is_wanted(held)) {
            stale.release(cx)?;
        }
        let lasts = |block: &&Block| match &block[..] {
            [(Op::SendLater(delayed), _)] => delayed.timeout,
            ops => matches!(ops, [(Op::ScopedOp(_) | Op::Default(..), _)]),
        };
        let is_missing = |block: &&Block| !self.held.iter().any(|held| starts(program, block, held));
        let missing: Vec<&Block> = blocks.into_iter().filter(lasts).filter(is_missing).collect();
        let outcome = self.run(cx, |run| {
            run.declare();
            for block in missing {
                run.execute(block);
            }
            if misfit.has_lost_states {
                run.leave_finished();
            }
            for &(state, region) in &misfit.gaps {
                run.enter_below(state, region);
            }
            run.complete();
        });
        outcome.and(set_ticking(cx, self.ticks()))
    }
}

/// Whether this block of a state's entry is the one that starts what is held.
fn starts(program: &Program, block: &Block, held: &Held) -> bool {
    let imports = &program.imports;
    match (&block[..], held) {
        ([(Op::SendLater(delayed), _)], Held::TimeOut { id, .. }) => delayed.timeout && delayed.event == *id,
        ([(Op::ScopedOp(ScopedOp::EnterState(state)), _)], Held::State { name }) => {
            imports.states[*state as usize].text == **name
        }
        ([(Op::ScopedOp(ScopedOp::Play { sequence, owner: state }), _)], Held::Sequence { owner, name, .. }) => {
            program.node(*state).name == *owner && imports.sequences[*sequence as usize].text == **name
        }
        _ => false,
    }
}
