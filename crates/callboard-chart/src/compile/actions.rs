//! Compiles actions and expressions, and collects the names that the game must supply.

use std::collections::{BTreeMap, BTreeSet};

use callboard_core::Time;
use smol_str::SmolStr;

use super::{targets::state_named, warn};
use crate::{
    diagnostic::{Diagnostic, Location, quoted},
    expr::{self, Expr, Names},
    limits,
    model::{Action, ActionKind, Chart, ChartState, SourceText, Variable},
    program::{Block, Delayed, Imports, Op, Program},
};

/// A program whose states are in place and whose actions are being filled in.
pub(super) struct Lowering {
    pub program: Program,
    variables: BTreeMap<String, SmolStr>,
    send_ids: BTreeSet<String>,
    cancels: Vec<SourceText>,
    /// The place of the expression being parsed.
    location: Location,
    depth: usize,
}

impl Lowering {
    pub fn new(program: Program, chart: &Chart, sources: &[&ChartState]) -> Result<Self, Diagnostic> {
        let mut variables = BTreeMap::new();
        let declared = sources.iter().flat_map(|state| &state.vars).map(|variable| &variable.name);
        for SourceText { text, location } in chart.needs.iter().chain(declared) {
            let problem = if expr::is_reserved(text) {
                "has a meaning of its own in expressions"
            } else if !expr::is_identifier(text) {
                "is not a name that an expression can use; use letters, digits and `_`, and start with no digit"
            } else if variables.insert(text.clone(), SmolStr::new(text)).is_some() {
                "is declared twice"
            } else {
                continue;
            };
            return Err(Diagnostic::new(*location, "variable", format!("the variable {} {problem}", quoted(text))));
        }
        Ok(Self { program, variables, send_ids: BTreeSet::new(), cancels: Vec::new(), location: None, depth: 0 })
    }

    pub fn finish(mut self) -> Program {
        for id in self.cancels.iter().filter(|id| !self.send_ids.contains(&id.text)) {
            let warning =
                Diagnostic::new(id.location, "cancel", format!("nothing is sent with the id {}", quoted(&id.text)));
            warn(&mut self.program.warnings, warning, &id.text, self.send_ids.iter().map(String::as_str));
        }
        Program { variables: self.variables.into_values().collect(), ..self.program }
    }

    pub fn import(&mut self, list: fn(&mut Imports) -> &mut Vec<SourceText>, name: &SourceText) -> u32 {
        let list = list(&mut self.program.imports);
        list.iter().position(|known| known.text == name.text).unwrap_or_else(|| {
            list.push(name.clone());
            list.len() - 1
        }) as u32
    }

    pub fn expr(&mut self, text: &str, location: Location, field: &'static str) -> Result<Expr, Diagnostic> {
        self.location = location;
        expr::parse(text, self).map_err(|diagnostic| Diagnostic { location, field, ..diagnostic })
    }

    pub fn default_of(&mut self, variable: &Variable) -> Result<Block, Diagnostic> {
        let Some(SourceText { text, location }) = &variable.default else { return Ok(Block::new()) };
        let value = self.expr(text, *location, "value")?;
        Ok(vec![(Op::Default(self.variable(&variable.name.text)?, Box::new(value)), *location)])
    }

    pub fn block(&mut self, actions: &[Action]) -> Result<Block, Diagnostic> {
        actions.iter().map(|action| Ok((self.op(&action.kind, action.location)?, action.location))).collect()
    }

    fn op(&mut self, kind: &ActionKind, location: Location) -> Result<Op, Diagnostic> {
        Ok(match kind {
            ActionKind::Call(text) => {
                Op::Call(self.import(|imports| &mut imports.actions, &SourceText { text: text.clone(), location }))
            }
            ActionKind::Raise(event) => Op::Raise(self.program.classes.classify(event_name(event, location)?)),
            ActionKind::Send { event, delay, id } => {
                let event = SmolStr::new(event_name(event, location)?);
                self.send_ids.extend(id.clone());
                match delay.filter(|delay| *delay > Time::ZERO) {
                    Some(delay) => Op::SendLater(Box::new(Delayed {
                        delay,
                        event,
                        id: id.as_deref().map(SmolStr::new),
                        timeout: false,
                    })),
                    None => Op::Send(event),
                }
            }
            ActionKind::Cancel(id) => {
                self.cancels.push(SourceText { text: id.clone(), location });
                Op::Cancel(SmolStr::new(id))
            }
            ActionKind::Set { variable, value } => {
                let variable = self.variable(variable).map_err(|diagnostic| Diagnostic {
                    location,
                    field: "variable",
                    ..diagnostic
                })?;
                Op::Set(variable, Box::new(self.expr(value, location, "value")?))
            }
            ActionKind::Log { label, value } => {
                let value = value.as_ref().map(|value| self.expr(value, location, "log")).transpose()?;
                Op::Log(label.as_str().into(), value.map(Box::new))
            }
            ActionKind::If(branches) => {
                if self.depth == limits::NESTING {
                    return Err(Diagnostic::too_deep(location, "conditions"));
                }
                self.depth += 1;
                let mut compiled = Vec::new();
                for (condition, actions) in branches {
                    let condition = match condition {
                        Some(SourceText { text, location }) => {
                            Some((self.expr(text, *location, "condition")?, *location))
                        }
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

fn event_name(name: &str, location: Location) -> Result<&str, Diagnostic> {
    if name.is_empty() || name.contains(char::is_whitespace) {
        return Err(Diagnostic::new(
            location,
            "event",
            format!("{} is not an event's name, which is one word", quoted(name)),
        ));
    }
    Ok(name)
}

impl Names for Lowering {
    fn variable(&mut self, name: &str) -> Result<SmolStr, Diagnostic> {
        self.variables.get(name).cloned().ok_or_else(|| {
            Diagnostic::new(None, "", format!("the chart declares no variable {}", quoted(name)))
                .nearest(name, self.variables.keys().map(String::as_str).chain(["true", "false"]))
        })
    }

    fn state(&mut self, name: &str) -> Result<u32, Diagnostic> {
        state_named(&self.program, name, None, "")
    }

    fn guard(&mut self, name: &str) -> Result<u32, Diagnostic> {
        Ok(self.import(|imports| &mut imports.guards, &SourceText { text: name.to_owned(), location: self.location }))
    }
}
