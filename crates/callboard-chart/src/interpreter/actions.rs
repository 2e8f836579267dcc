//! Executable content.

use smol_str::SmolStr;

use super::{ActionOutcome, Host, InternalEvent, Interpreter};
use crate::{
    diagnostic::Location,
    expr::{Expr, Scalar, Scope, System},
    program::{Block, Op},
};

impl<'a, H: Host> Interpreter<'a, H> {
    /// Runs a block. An error ends it, and raises `error.execution`.
    #[inline(always)]
    pub fn execute(&mut self, block: &'a Block) {
        match block[..] {
            [] => {}
            // One call is the commonest block by far, so it is kept clear of the loop and the large match.
            [(Op::Call(action), ref location)] => {
                let outcome = self.host.call(action);
                self.raise_outcome(outcome, *location);
            }
            _ => _ = self.run_block(block),
        }
    }

    /// Runs a block of any length. Returns whether it ran to its end.
    #[inline(never)]
    fn run_block(&mut self, block: &'a Block) -> bool {
        block.iter().all(|(op, location)| {
            self.perform(op).unwrap_or_else(|message| {
                self.fail(*location, message);
                false
            })
        })
    }

    /// Raises what an action answered, or its error.
    #[inline(always)]
    pub(super) fn raise_outcome(&mut self, outcome: ActionOutcome, location: Location) {
        match outcome {
            Ok(None) => {}
            Ok(Some(name)) => self.raise_named(name),
            Err(message) => self.fail(location, message),
        }
    }

    fn raise_named(&mut self, name: &'a str) {
        self.raised.push(InternalEvent { name, class: self.program.classes.of(name) });
    }

    /// Evaluates a condition. One that fails counts as false, and raises `error.execution`.
    #[inline]
    pub(super) fn test(&mut self, condition: &Expr, location: Location) -> bool {
        condition.holds(self).unwrap_or_else(|message| {
            self.fail(location, message);
            false
        })
    }

    /// Runs one operation. Returns whether its block goes on, which it does not after an error in a nested block.
    fn perform(&mut self, op: &'a Op) -> Result<bool, Box<str>> {
        match op {
            Op::Call(action) => {
                if let Some(name) = self.host.call(*action)? {
                    self.raise_named(name);
                }
            }
            Op::ScopedOp(op) => self.host.run_scoped_op(*op)?,
            Op::Raise(event) => self.raised.push(event.into()),
            Op::Send(event) => self.host.send(event),
            Op::SendLater(delayed) => self.host.send_later(delayed)?,
            Op::Cancel(id) => self.host.cancel(id),
            Op::Default(name, _) if self.host.variable(name) != Scalar::Undefined => {}
            Op::Set(name, value) | Op::Default(name, value) => self.host.set_variable(name, value.value(self)?)?,
            Op::Log(label, None) => self.host.log(label),
            Op::Log(label, Some(value)) => {
                let separator = if label.is_empty() { "" } else { ": " };
                self.host.log(&format!("{label}{separator}{}", value.value(self)?));
            }
            Op::If(branches) => {
                for (condition, block) in branches {
                    if condition.as_ref().is_none_or(|(condition, location)| self.test(condition, *location)) {
                        return Ok(self.run_block(block));
                    }
                }
            }
        }
        Ok(true)
    }
}

impl<H: Host> Scope for Interpreter<'_, H> {
    fn variable(&self, name: &str) -> Scalar {
        self.host.variable(name)
    }

    fn system(&self, which: System) -> Scalar {
        match which {
            System::EventName => self.event.map_or(Scalar::Undefined, |name| Scalar::Text(SmolStr::new(name))),
            System::SessionId => self.host.session(),
            System::ChartName => Scalar::Text(self.program.title.clone()),
        }
    }

    fn is_in(&self, state: u32) -> bool {
        self.configuration.active.contains(state)
    }

    #[inline]
    fn guard(&self, guard: u32) -> Result<bool, Box<str>> {
        self.host.guard(guard)
    }
}
