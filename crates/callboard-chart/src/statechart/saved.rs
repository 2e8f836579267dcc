//! A chart's configuration by the names of its states, which outlasts changes to the chart.

use std::borrow::Cow;

use callboard_core::Checksum;
use callboard_core::tools::{NameKind, saved_name};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smol_str::SmolStr;
use thin_vec::ThinVec;

use super::{Live, Repr, Statechart, host::Held};
use crate::{
    events::{time_out_name, time_out_of},
    model::Kind,
    program::{DeclaredTimeOut, Program},
};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename = "Statechart")]
pub(super) struct Saved {
    pub chart: SmolStr,
    /// The digest of the chart that the other fields refer to.
    #[serde(default)]
    pub digest: Option<Checksum>,
    /// The active states, each with whether it is a leaf.
    #[serde(default)]
    pub active: Vec<(SmolStr, bool)>,
    /// Pairs of a history and a state that it remembers.
    #[serde(default)]
    history: Vec<(SmolStr, SmolStr)>,
    #[serde(default)]
    pub held: Vec<Held>,
    /// What each time-out among those was declared as, in the same order. Format 1 has none.
    #[serde(default)]
    pub time_outs: Vec<DeclaredTimeOut>,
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
        let declared = |held: &Held| match held {
            Held::TimeOut { id, .. } => chart.program.timeouts.get(&**id).map(|(_, declared)| declared.clone()),
            _ => None,
        };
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
            time_outs: held.iter().filter_map(declared).collect(),
        })
    }
}

impl Saved {
    pub fn new(chart: SmolStr) -> Self {
        Self { chart, digest: None, active: Vec::new(), history: Vec::new(), held: Vec::new(), time_outs: Vec::new() }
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

    /// What the histories remember, by state number. A memory that no longer fits the chart is dropped.
    pub fn history_values_in(&self, program: &Program) -> ThinVec<(u32, u32)> {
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
