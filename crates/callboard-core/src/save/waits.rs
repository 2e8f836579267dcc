//! The time-outs, throttles and debounces that an app declares.
//!
//! A timer names its declaration by a number, which the next build may give to another. So a save lists what each
//! number stood for. These names are stored, as those of the schema are.

use crate::base::{Role, Time, TypeIndex};
use crate::catalog::Catalog;
use crate::controller::TypeRef;
use crate::hook_table::HookTable;
use crate::machine::{self, StateTable};
use crate::system::{self, BuiltSystem, Op};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Waits {
    pub time_outs: Vec<DeclaredTimeOut>,
    pub delays: Vec<DeclaredDelay>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct DeclaredTimeOut {
    pub from: String,
    pub to: String,
    /// Its number among the transitions that `to` declares.
    pub transition: u32,
    pub after: Time,
}

/// A throttle or a debounce.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct DeclaredDelay {
    pub system: String,
    pub reaction: u16,
    pub operator: u16,
    pub debounce: bool,
    pub per_member: bool,
    pub wait: Time,
    /// Those of its trigger's sources that lead into it, by their numbers. Each is a type's name, or a description.
    pub sources: BTreeMap<u16, String>,
}

impl Waits {
    pub fn of(catalog: &Catalog, hook_table: &HookTable) -> Self {
        let mut time_outs = Vec::new();
        for state in catalog.types.all(Role::State).filter_map(|state| StateTable::of(catalog, state)) {
            for exit in &state.exits {
                if let machine::Cause::TimeOut(after) = exit.cause {
                    let (from, to) = (catalog.name(state.kind).into(), catalog.name(exit.into).into());
                    time_outs.push(DeclaredTimeOut { from, to, transition: exit.nth, after });
                }
            }
        }
        Self { time_outs, delays: hook_table.systems.all.iter().flat_map(|system| delays(catalog, system)).collect() }
    }
}

fn delays(catalog: &Catalog, system: &BuiltSystem) -> impl Iterator<Item = DeclaredDelay> + use<> {
    let name = |kind: TypeIndex| catalog.name(kind).to_owned();
    let type_name = |of: &TypeRef| name(catalog.types.kind_of(of.id));
    let mut delays = BTreeMap::new();
    for (code, reaction) in system.code.reactions.iter().zip(0..) {
        for (source, number) in code.sources.iter().zip(0..) {
            for op in &source.ops {
                let &Op::Delay { stage: operator, wait, debounce } = op else { continue };
                let delay = delays.entry((reaction, operator)).or_insert_with(|| DeclaredDelay {
                    system: name(system.kind),
                    reaction,
                    operator,
                    debounce,
                    per_member: code.target.is_per_member(),
                    wait: wait.time,
                    sources: BTreeMap::new(),
                });
                // A type's name has no space, so a description is never taken for one.
                let cause = match &source.cause {
                    system::Cause::Tick { .. } => "each tick".into(),
                    system::Cause::Event(of) | system::Cause::Changed(of, _) => type_name(of),
                    system::Cause::Var(name) => format!("variable {name}"),
                };
                delay.sources.insert(number, cause);
            }
        }
    }
    delays.into_values()
}
