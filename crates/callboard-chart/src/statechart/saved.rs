//! A chart's configuration by the names of its states, which outlasts changes to the chart.

use std::{borrow::Cow, sync::Arc};

use callboard_core::tools::{NameKind, saved_name};
use callboard_core::{Checksum, Cx};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smol_str::SmolStr;
use thin_vec::ThinVec;

use super::{Live, Repr, Statechart, host::Held, set_ticking};
use crate::{
    events::{time_out_name, time_out_of},
    interpreter::Configuration,
    library::LinkedChart,
    model::Kind,
    program::{Block, Op, Program, ScopedOp},
    state_set::StateSet,
};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename = "Statechart")]
pub(super) struct Saved {
    pub chart: SmolStr,
    /// The digest of the chart that the other fields refer to.
    #[serde(default)]
    digest: Option<Checksum>,
    /// The active states, each with whether it is a leaf.
    #[serde(default)]
    pub active: Vec<(SmolStr, bool)>,
    /// Pairs of a history and a state that it remembers.
    #[serde(default)]
    history: Vec<(SmolStr, SmolStr)>,
    #[serde(default)]
    held: Vec<Held>,
}

impl Serialize for Statechart {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_saved().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Statechart {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut saved = Box::<Saved>::deserialize(deserializer)?;
        saved.follow_renames();
        Ok(Self(Repr::Saved(saved)))
    }
}

impl Statechart {
    pub(super) fn to_saved(&self) -> Cow<'_, Saved> {
        let Live { chart, configuration, held, .. } = match &self.0 {
            Repr::Saved(saved) => return Cow::Borrowed(saved),
            Repr::Live(live) => live,
        };
        let node = |state: u32| chart.program.node(state);
        Cow::Owned(Saved {
            chart: chart.name.clone(),
            digest: Some(chart.digest),
            active: configuration
                .active
                .iter()
                .map(|state| (node(state).name.clone(), node(state).children.is_empty()))
                .collect(),
            history: configuration
                .history_values
                .iter()
                .map(|&(owner, state)| (node(owner).name.clone(), node(state).name.clone()))
                .collect(),
            held: held.to_vec(),
        })
    }
}

impl Saved {
    pub fn new(chart: SmolStr) -> Self {
        Self { chart, digest: None, active: Vec::new(), history: Vec::new(), held: Vec::new() }
    }

    /// While a save is read, takes each name to what this build calls it. What was removed keeps its name, and is dealt
    /// with when the chart is bound.
    fn follow_renames(&mut self) {
        let chart = self.chart.clone();
        let follow = |kind, name: &mut SmolStr| {
            let scope = if kind == NameKind::State { &chart } else { "" };
            if let Some(Cow::Owned(renamed)) = saved_name(kind, scope, name) {
                *name = SmolStr::new(&renamed);
            }
        };
        follow(NameKind::Chart, &mut self.chart);
        for (state, _) in &mut self.active {
            follow(NameKind::State, state);
        }
        for (history, state) in &mut self.history {
            follow(NameKind::State, history);
            follow(NameKind::State, state);
        }
        for held in &mut self.held {
            match held {
                Held::Signal { .. } => {}
                Held::State { name } => follow(NameKind::Action, name),
                Held::Sequence { owner, name, .. } => {
                    follow(NameKind::State, owner);
                    follow(NameKind::Sequence, name);
                }
                Held::TimeOut { id, set_as, .. } => {
                    let Some((nth, state)) = time_out_of(id) else { continue };
                    if let Some(Cow::Owned(state)) = saved_name(NameKind::State, &chart, state) {
                        set_as.get_or_insert(std::mem::replace(id, time_out_name(nth, &state)));
                    }
                }
            }
        }
    }

    /// Goes on in the states of the same names if the chart allows that, and otherwise starts it again.
    #[cold]
    pub fn bind(self, chart: Arc<LinkedChart>, cx: &mut Cx) -> Live {
        let Some(active) = self.active_in(&chart.program) else {
            tracing::warn!("{} starts the chart {:?} again, as its states no longer fit it", cx.me(), self.chart);
            for held in &self.held {
                if let Err(error) = held.release(cx) {
                    cx.report(error);
                }
            }
            let mut live = Live::new(chart, Configuration::default(), ThinVec::new());
            live.start(cx);
            return live;
        };
        let configuration = Configuration::new(active, self.history_values_in(&chart.program));
        let mut live = Live::new(chart, configuration, self.held.into());
        if self.digest != Some(live.chart.digest)
            && let Err(error) = live.catch_up(cx)
        {
            cx.report(error);
        }
        live
    }

    fn active_in(&self, program: &Program) -> Option<StateSet> {
        let mut active = StateSet::new(program.states.len());
        for (name, _) in &self.active {
            active.insert(*program.by_name.get(&**name)?);
        }
        program.is_legal(&active).then_some(active)
    }

    /// What the histories remember, by state number. A memory that no longer fits the chart is dropped.
    fn history_values_in(&self, program: &Program) -> ThinVec<(u32, u32)> {
        let state = |name: &SmolStr| program.by_name.get(&**name).copied();
        let mut history_values: Vec<_> =
            self.history.iter().filter_map(|(owner, inner)| state(owner).zip(state(inner))).collect();
        history_values.sort_unstable();
        history_values.dedup();
        let fits = |memory: &&[(u32, u32)]| {
            let history = program.node(memory[0].0);
            let belongs = |state: u32| match history.kind {
                Kind::ShallowHistory => program.node(history.parent).children.contains(&state),
                Kind::DeepHistory => program.descendants(history.parent).contains(&state),
                _ => false,
            };
            memory.iter().all(|(_, state)| belongs(*state) && !program.node(*state).kind.is_history())
                && memory.windows(2).all(|pair| program.are_orthogonal(pair[0].1, pair[1].1))
        };
        history_values.chunk_by(|a, b| a.0 == b.0).filter(fits).flatten().copied().collect()
    }
}

impl Live {
    /// After the chart has changed: gives new variables their defaults, and the active states the time-outs, machine
    /// states and sequences that they now have. No entry or exit action runs.
    fn catch_up(&mut self, cx: &mut Cx) -> callboard_core::Result {
        let chart = self.chart.clone();
        let program = &chart.program;
        let blocks: Vec<&Block> =
            self.configuration.active.iter().flat_map(|state| &program.node(state).enter).collect();
        let is_wanted =
            |held: &Held| matches!(held, Held::Signal { .. }) || blocks.iter().any(|b| starts(program, b, held));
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
