//! Refusing the types that can be cloned and serialised, and still cannot be a world's state.

use super::error::BuildError;
use crate::base::probe::{Asked, Finding, Prober};
use crate::base::{Limits, TypeInfo, short_name};
use std::collections::BTreeSet;

const SHARED: &str = "it can change behind a shared reference, so a snapshot, a restore and a rollback would miss the \
                      change; store the plain value, and put what several actors share in a resource";
const UNORDERED: &str = "its order differs between copies of a world, so their checksums would too; use a `BTreeMap` \
                         or a `BTreeSet`, which also opens the saves that have this field";

/// Parts of the full names of such types, each with what is wrong.
const UNFIT: [(&str, &str); 8] = [
    ("::Mutex<", SHARED),
    ("::RwLock<", SHARED),
    ("::sync::atomic::", SHARED),
    ("::DashMap<", SHARED),
    ("::HashMap<", UNORDERED),
    ("::HashSet<", UNORDERED),
    ("::AHashMap<", UNORDERED),
    ("::AHashSet<", UNORDERED),
];

/// Looks through every field and variant of a registered type, as its `Deserialize` describes them.
pub(super) fn check_state_type(info: &TypeInfo) -> Result<(), BuildError> {
    Search { prober: info.prober, way: Vec::new(), seen: BTreeSet::new() }.visit(info.name)
}

struct Search {
    prober: Prober,
    way: Vec<usize>,
    /// The types that have been looked through, which also ends the search of a type that holds itself.
    seen: BTreeSet<&'static str>,
}

impl Search {
    /// Checks the place that `way` leads to, which a message calls `path`, and all inside it.
    fn visit(&mut self, path: &str) -> Result<(), BuildError> {
        let Some(Finding { asked, name, declared, built }) = self.prober.probe_types(&self.way) else { return Ok(()) };
        let is_new = name.or(declared).is_none() || self.seen.insert(built);
        // The inside comes first, since the name of a generic type has those of its fields in it.
        if is_new && self.way.len() < 2 * Limits::NESTING {
            self.visit_inside(asked, path)?;
        }
        for type_name in declared.into_iter().chain([built]) {
            if let Some((_, advice)) = UNFIT.iter().find(|(part, _)| type_name.contains(part)) {
                let type_name = short_name(type_name);
                return Err(BuildError::Invalid(format!("`{path}`, of type `{type_name}`, cannot be state: {advice}")));
            }
        }

        Ok(())
    }

    fn visit_inside(&mut self, asked: Asked, path: &str) -> Result<(), BuildError> {
        let inside: Vec<String> = match asked {
            Asked::Struct(names) | Asked::Enum(names) => names.iter().map(|name| format!("{path}.{name}")).collect(),
            Asked::Tuple(count) => (0..count).map(|at| format!("{path}.{at}")).collect(),
            Asked::Option | Asked::List => vec![path.into()],
            Asked::Map => vec![path.into(); 2],
            Asked::Leaf(_) => Vec::new(),
        };
        for (step, path) in inside.iter().enumerate() {
            self.way.push(step);
            self.visit(path)?;
            self.way.pop();
        }
        Ok(())
    }
}
