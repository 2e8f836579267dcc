//! Executable content.

use super::{Host, Raised, Reply, Run};
use crate::{
    expr::{Expr, Scalar, Scope, System},
    flaw::Spot,
    name::Name,
    program::{Block, Op},
};

impl<'a, H: Host> Run<'a, H> {
    /// Runs a block. An error ends it, and raises `error.execution`.
    #[inline(always)]
    pub fn execute(&mut self, block: &'a Block) {
        match block[..] {
            [] => {}
            // One call is the commonest block by far, so it is kept clear of the loop and the large match.
            [(Op::Call(action), ref spot)] => {
                let reply = self.host.call(action);
                self.take_reply(reply, *spot);
            }
            _ => _ = self.run_block(block),
        }
    }

    /// Says whether the block ran to its end.
    #[inline(never)]
    fn run_block(&mut self, block: &'a Block) -> bool {
        block.iter().all(|(op, spot)| {
            self.perform(op).unwrap_or_else(|message| {
                self.fail(*spot, message);
                false
            })
        })
    }

    /// Raises what an action answered, or its error.
    #[inline(always)]
    pub(super) fn take_reply(&mut self, reply: Reply, spot: Spot) {
        match reply {
            Ok(None) => {}
            Ok(Some(name)) => self.raise_named(name),
            Err(message) => self.fail(spot, message),
        }
    }

    fn raise_named(&mut self, name: &'a str) {
        self.raised.push(Raised { name, class: self.program.classes.of(name) });
    }

    /// A condition that fails counts as false, and raises `error.execution`.
    #[inline]
    pub(super) fn test(&mut self, condition: &Expr, spot: Spot) -> bool {
        condition.holds(self).unwrap_or_else(|message| {
            self.fail(spot, message);
            false
        })
    }

    /// Says whether the block goes on, which it does not after an error in a block inside it.
    fn perform(&mut self, op: &'a Op) -> Result<bool, Box<str>> {
        match op {
            Op::Call(action) => self.host.call(*action)?.into_iter().for_each(|name| self.raise_named(name)),
            Op::Guest(turn) => self.host.guest(*turn)?,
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
                    if condition.as_ref().is_none_or(|(condition, spot)| self.test(condition, *spot)) {
                        return Ok(self.run_block(block));
                    }
                }
            }
        }
        Ok(true)
    }
}

impl<H: Host> Scope for Run<'_, H> {
    fn variable(&self, name: &str) -> Scalar {
        self.host.variable(name)
    }

    fn system(&self, which: System) -> Scalar {
        match which {
            System::EventName => self.event.map_or(Scalar::Undefined, |name| Scalar::Text(Name::new(name))),
            System::SessionId => self.host.session(),
            System::ChartName => Scalar::Text(self.program.title.clone()),
        }
    }

    fn is_in(&self, state: u32) -> bool {
        self.position.active.contains(state)
    }

    #[inline]
    fn guard(&self, guard: u32) -> Result<bool, Box<str>> {
        self.host.guard(guard)
    }
}
