//! The step that moves a value over time.

use callboard_core::{Time, Value};
use serde::{Deserialize, Serialize};

use super::{Amount, Amounts, KnownNames, SequenceHost, controller_of, numbers_of};
use crate::{
    diagnostic::{Diagnostic, quoted},
    ease::Ease,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tween {
    pub target: String,
    /// The end value, or the change if `relative`. It is empty if what was given is not numbers.
    pub to: Vec<Amount>,
    pub relative: bool,
    pub over: Time,
    pub ease: Ease,
}

impl Tween {
    pub(super) fn new(target: &str, to: &impl Serialize, over: Time, ease: Ease) -> Self {
        let to = Value::of(to).ok().and_then(numbers_of).unwrap_or_default();
        Self { target: target.to_owned(), to, relative: false, over, ease }
    }

    pub(super) fn check(&self, known: &KnownNames) -> Result<(), Diagnostic> {
        let diagnostic =
            |problem: &str| Diagnostic::new(None, "", format!("the tween of {} {problem}", quoted(&self.target)));
        if self.to.is_empty() || !self.to.iter().all(|number| number.to_f64().is_finite()) {
            return Err(diagnostic("needs a finite number, a vector or a colour"));
        }
        match (self.target.split_once('.'), known.controllers.map(|names| names.iter().copied())) {
            (Some((first, _)), Some(names)) if controller_of(&self.target, names.clone()).is_none() => {
                Err(diagnostic("names no registered controller").nearest(first, names))
            }
            _ => Ok(()),
        }
    }

    /// If it moves this point or one of its axes, adds `by` to the start in `from`, and to an end that is not relative.
    pub(super) fn shift(&mut self, from: &mut [Amount], point: &str, by: [f32; 2]) {
        let by = match self.target.strip_prefix(point) {
            Some("" | ".x" | ".0") => &by[..],
            Some(".y" | ".1") => &by[1..],
            _ => return,
        };
        let to = if self.relative { &mut [] } else { &mut self.to[..] };
        for (amount, &by) in from.iter_mut().zip(by).chain(to.iter_mut().zip(by)) {
            *amount = amount.plus(Amount::Float(by.into()));
        }
    }

    /// Gives the target its value for when this share of the time has passed.
    ///
    /// An easing may overshoot what the target's type can hold. Each number then stops at the edge of its range.
    pub(super) fn apply(&self, from: &[Amount], share: f64, host: &mut impl SequenceHost) -> Result<(), String> {
        if from.len() != self.to.len() {
            let (target, held, given) = (quoted(&self.target), from.len(), self.to.len());
            return Err(format!("the tween of {target} gives {given} numbers for a value that has {held}"));
        }
        let ends = from.iter().zip(&self.to).map(|(&from, &to)| (from, if self.relative { from.plus(to) } else { to }));
        if share >= 1.0 {
            // Interpolating could miss the end by a rounding error.
            return host.write(&self.target, &ends.map(|(_, to)| to).collect::<Amounts>());
        }
        let eased = self.ease.at(share);
        let between =
            |(from, to): (Amount, Amount)| Amount::Float(from.to_f64() + (to.to_f64() - from.to_f64()) * eased);
        let wanted: Amounts = ends.clone().map(between).collect();
        if host.write(&self.target, &wanted).is_ok() {
            return Ok(());
        }
        // If the numbers are refused without their overshoot too, the tween itself is wrong.
        let mut held: Amounts = wanted.iter().zip(ends).map(|(number, (from, to))| number.within(from, to)).collect();
        host.write(&self.target, &held)?;
        for (index, wanted) in wanted.iter().enumerate() {
            self.approach(&mut held, index, wanted.to_f64(), host);
        }
        Ok(())
    }

    /// Moves one of the target's numbers as near to `wanted` as its type accepts.
    ///
    /// Only the type's `Deserialize` knows its range, which may be narrower than its integer's, as a `NonZeroU8`'s is.
    /// So the edge is found by bisection. A write that is refused changes nothing.
    fn approach(&self, held: &mut Amounts, index: usize, wanted: f64, host: &mut impl SequenceHost) {
        /// Finer than any integer's step, and than anything that can be seen.
        const PRECISION: f64 = 1.0 / 256.0;
        const MAX_WRITES: usize = 64;
        let (mut accepted, mut limit, mut next) = (held[index], wanted, wanted);
        for _ in 0..MAX_WRITES {
            if (limit - accepted.to_f64()).abs() < PRECISION {
                break;
            }
            held[index] = Amount::Float(next);
            match host.write(&self.target, held) {
                Ok(()) => accepted = held[index],
                Err(_) => limit = next,
            }
            next = accepted.to_f64().midpoint(limit);
        }
        held[index] = accepted;
    }
}
