//! A chart's position by the names of its states, which outlasts changes to the chart.

use std::{borrow::Cow, sync::Arc};

use callboard_core::tools::{NameKind, saved_name};
use callboard_core::{Checksum, Cx};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use thin_vec::ThinVec;

use super::{Form, Live, Statechart, host::Held, set_ticking};
use crate::{
    bits::Bits,
    events::{time_out_name, time_out_of},
    interpreter::Position,
    library::Linked,
    model::Kind,
    name::Name,
    program::{Block, Guest, Op, Program},
};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename = "Statechart")]
pub(super) struct Saved {
    pub chart: Name,
    /// Of the chart that the rest belongs to.
    #[serde(default)]
    digest: Option<Checksum>,
    /// Each with whether it is a leaf.
    #[serde(default)]
    pub active: Vec<(Name, bool)>,
    /// Pairs of a history and a state that it remembers.
    #[serde(default)]
    history: Vec<(Name, Name)>,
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
        Ok(Self(Form::Saved(saved)))
    }
}

impl Statechart {
    pub(super) fn to_saved(&self) -> Cow<'_, Saved> {
        let Live { chart, position, held, .. } = match &self.0 {
            Form::Saved(saved) => return Cow::Borrowed(saved),
            Form::Live(live) => live,
        };
        let node = |state: u32| chart.program.node(state);
        Cow::Owned(Saved {
            chart: chart.name.clone(),
            digest: Some(chart.digest),
            active: position
                .active
                .iter()
                .map(|state| (node(state).name.clone(), node(state).children.is_empty()))
                .collect(),
            history: position
                .recall
                .iter()
                .map(|&(owner, state)| (node(owner).name.clone(), node(state).name.clone()))
                .collect(),
            held: held.to_vec(),
        })
    }
}

impl Saved {
    pub fn new(chart: Name) -> Self {
        Self { chart, digest: None, active: Vec::new(), history: Vec::new(), held: Vec::new() }
    }

    /// While a save is read, takes each name to what this build calls it. What was removed keeps its name, and is dealt
    /// with when the chart is bound.
    fn follow_renames(&mut self) {
        let chart = self.chart.clone();
        let follow = |kind, name: &mut Name| {
            let scope = if kind == NameKind::State { &chart } else { "" };
            if let Some(Cow::Owned(renamed)) = saved_name(kind, scope, name) {
                *name = Name::new(&renamed);
            }
        };
        follow(NameKind::Chart, &mut self.chart);
        self.active.iter_mut().for_each(|(state, _)| follow(NameKind::State, state));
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
    pub fn bind(self, chart: Arc<Linked>, cx: &mut Cx) -> Live {
        let Some(active) = self.active_in(&chart.program) else {
            tracing::warn!("{} starts the chart {:?} again, as its states no longer fit it", cx.me(), self.chart);
            for held in &self.held {
                held.release(cx).unwrap_or_else(|error| cx.report(error));
            }
            let mut live = Live::new(chart, Position::default(), ThinVec::new());
            live.start(cx);
            return live;
        };
        let position = Position::new(active, self.recall_in(&chart.program));
        let mut live = Live::new(chart, position, self.held.into());
        if self.digest != Some(live.chart.digest) {
            live.catch_up(cx).unwrap_or_else(|error| cx.report(error));
        }
        live
    }

    fn active_in(&self, program: &Program) -> Option<Bits> {
        let mut active = Bits::new(program.states.len());
        for (name, _) in &self.active {
            active.insert(*program.by_name.get(&**name)?);
        }
        program.is_legal(&active).then_some(active)
    }

    /// A history whose memory no longer fits the chart forgets it.
    fn recall_in(&self, program: &Program) -> ThinVec<(u32, u32)> {
        let state = |name: &Name| program.by_name.get(&**name).copied();
        let mut recall: Vec<_> =
            self.history.iter().filter_map(|(owner, inner)| state(owner).zip(state(inner))).collect();
        recall.sort_unstable();
        recall.dedup();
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
        recall.chunk_by(|a, b| a.0 == b.0).filter(fits).flatten().copied().collect()
    }
}

impl Live {
    /// After the chart has changed: gives new variables their defaults, and the active states the time-outs, machine
    /// states and sequences that they now have. No entry or exit action runs.
    fn catch_up(&mut self, cx: &mut Cx) -> callboard_core::Result {
        let chart = self.chart.clone();
        let program = &chart.program;
        let blocks: Vec<&Block> = self.position.active.iter().flat_map(|state| &program.node(state).enter).collect();
        let is_wanted =
            |held: &Held| matches!(held, Held::Signal { .. }) || blocks.iter().any(|b| starts(program, b, held));
        for stale in self.held.extract_if(.., |held| !is_wanted(held)) {
            stale.release(cx)?;
        }
        let lasts = |block: &&Block| match &block[..] {
            [(Op::SendLater(delayed), _)] => delayed.timeout,
            ops => matches!(ops, [(Op::Guest(_) | Op::Default(..), _)]),
        };
        let is_missing = |block: &&Block| !self.held.iter().any(|held| starts(program, block, held));
        let missing: Vec<&Block> = blocks.into_iter().filter(lasts).filter(is_missing).collect();
        let outcome = self.run(cx, |run| {
            run.declare();
            missing.into_iter().for_each(|block| run.execute(block));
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
        ([(Op::Guest(Guest::EnterState(state)), _)], Held::State { name }) => {
            imports.states[*state as usize].text == **name
        }
        ([(Op::Guest(Guest::Play { sequence, owner: state }), _)], Held::Sequence { owner, name, .. }) => {
            program.node(*state).name == *owner && imports.sequences[*sequence as usize].text == **name
        }
        _ => false,
    }
}
