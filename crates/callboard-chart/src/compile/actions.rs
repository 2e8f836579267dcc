//! Compiles actions and expressions, and collects the names that the game must supply.

use std::collections::{BTreeMap, BTreeSet};

use callboard_core::Time;

use super::{targets::state_named, warn};
use crate::{
    expr::{self, Expr, Names},
    flaw::{Flaw, Spot, quoted},
    limits,
    model::{Action, Chart, ChartState, Deed, Variable, Written},
    name::Name,
    program::{Block, Delayed, Imports, Op, Program},
};

/// A program whose states are in place and whose actions are being filled in.
pub(super) struct Lowering {
    pub program: Program,
    variables: BTreeMap<String, Name>,
    send_ids: BTreeSet<String>,
    cancels: Vec<Written>,
    /// The place of the expression being parsed.
    spot: Spot,
    depth: usize,
}

impl Lowering {
    pub fn new(program: Program, chart: &Chart, sources: &[&ChartState]) -> Result<Self, Flaw> {
        let mut variables = BTreeMap::new();
        let declared = sources.iter().flat_map(|state| &state.vars).map(|variable| &variable.name);
        for Written { text, spot } in chart.needs.iter().chain(declared) {
            let problem = if expr::is_reserved(text) {
                "has a meaning of its own in expressions"
            } else if !expr::is_identifier(text) {
                "is not a name that an expression can use; use letters, digits and `_`, and start with no digit"
            } else if variables.insert(text.clone(), Name::new(text)).is_some() {
                "is declared twice"
            } else {
                continue;
            };
            return Err(Flaw::new(*spot, "variable", format!("the variable {} {problem}", quoted(text))));
        }
        Ok(Self { program, variables, send_ids: BTreeSet::new(), cancels: Vec::new(), spot: None, depth: 0 })
    }

    pub fn finish(mut self) -> Program {
        for id in self.cancels.iter().filter(|id| !self.send_ids.contains(&id.text)) {
            let warning = Flaw::new(id.spot, "cancel", format!("nothing is sent with the id {}", quoted(&id.text)));
            warn(&mut self.program.warnings, warning, &id.text, self.send_ids.iter().map(String::as_str));
        }
        Program { variables: self.variables.into_values().collect(), ..self.program }
    }

    pub fn import(&mut self, list: fn(&mut Imports) -> &mut Vec<Written>, name: &Written) -> u32 {
        let list = list(&mut self.program.imports);
        list.iter().position(|known| known.text == name.text).unwrap_or_else(|| {
            list.push(name.clone());
            list.len() - 1
        }) as u32
    }

    pub fn expr(&mut self, text: &str, spot: Spot, field: &'static str) -> Result<Expr, Flaw> {
        self.spot = spot;
        expr::parse(text, self).map_err(|flaw| Flaw { spot, field, ..flaw })
    }

    pub fn default_of(&mut self, variable: &Variable) -> Result<Block, Flaw> {
        let Some(Written { text, spot }) = &variable.default else { return Ok(Block::new()) };
        let value = self.expr(text, *spot, "value")?;
        Ok(vec![(Op::Default(self.variable(&variable.name.text)?, Box::new(value)), *spot)])
    }

    pub fn block(&mut self, actions: &[Action]) -> Result<Block, Flaw> {
        actions.iter().map(|action| Ok((self.op(&action.deed, action.spot)?, action.spot))).collect()
    }

    fn op(&mut self, deed: &Deed, spot: Spot) -> Result<Op, Flaw> {
        Ok(match deed {
            Deed::Call(text) => {
                Op::Call(self.import(|imports| &mut imports.actions, &Written { text: text.clone(), spot }))
            }
            Deed::Raise(event) => Op::Raise(self.program.classes.occurrence(event_name(event, spot)?)),
            Deed::Send { event, delay, id } => {
                let event = Name::new(event_name(event, spot)?);
                self.send_ids.extend(id.clone());
                match delay.filter(|delay| *delay > Time::ZERO) {
                    Some(delay) => Op::SendLater(Box::new(Delayed {
                        delay,
                        event,
                        id: id.as_deref().map(Name::new),
                        timeout: false,
                    })),
                    None => Op::Send(event),
                }
            }
            Deed::Cancel(id) => {
                self.cancels.push(Written { text: id.clone(), spot });
                Op::Cancel(Name::new(id))
            }
            Deed::Set { variable, value } => {
                let variable = self.variable(variable).map_err(|flaw| Flaw { spot, field: "variable", ..flaw })?;
                Op::Set(variable, Box::new(self.expr(value, spot, "value")?))
            }
            Deed::Log { label, value } => {
                let value = value.as_ref().map(|value| self.expr(value, spot, "log")).transpose()?;
                Op::Log(label.as_str().into(), value.map(Box::new))
            }
            Deed::If(branches) => {
                if self.depth == limits::NESTING {
                    return Err(Flaw::too_deep(spot, "conditions"));
                }
                self.depth += 1;
                let mut compiled = Vec::new();
                for (condition, actions) in branches {
                    let condition = match condition {
                        Some(Written { text, spot }) => Some((self.expr(text, *spot, "condition")?, *spot)),
                        None => None,
                    };
                    compiled.push((condition, self.block(actions)?));
                }
                self.depth -= 1;
                Op::If(compiled)
            }
        })
    }
}

fn event_name(name: &str, spot: Spot) -> Result<&str, Flaw> {
    if name.is_empty() || name.contains(char::is_whitespace) {
        return Err(Flaw::new(spot, "event", format!("{} is not an event's name, which is one word", quoted(name))));
    }
    Ok(name)
}

impl Names for Lowering {
    fn variable(&mut self, name: &str) -> Result<Name, Flaw> {
        self.variables.get(name).cloned().ok_or_else(|| {
            Flaw::new(None, "", format!("the chart declares no variable {}", quoted(name)))
                .nearest(name, self.variables.keys().map(String::as_str).chain(["true", "false"]))
        })
    }

    fn state(&mut self, name: &str) -> Result<u32, Flaw> {
        state_named(&self.program, name, None, "")
    }

    fn guard(&mut self, name: &str) -> Result<u32, Flaw> {
        Ok(self.import(|imports| &mut imports.guards, &Written { text: name.to_owned(), spot: self.spot }))
    }
}
