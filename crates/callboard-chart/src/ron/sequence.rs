//! The RON form of a sequence.

use std::sync::Arc;

use callboard_core::{ContentError, Source};

use super::{Cursor, read_file};
use crate::{
    diagnostic::Diagnostic,
    sequence::{KnownNames, Sequence, Step, Tween, numbers_of},
};

/// The app's types must be in scope, as events and effects are written by their registered names.
pub(crate) fn sequence(source: &Source, known: &KnownNames) -> Result<Sequence, ContentError> {
    read_file(source, "Sequence", &["format", "steps"], |fields| {
        Ok(Sequence(Arc::new(steps(fields.required("steps")?, 0, known)?)))
    })
}

fn steps(list: Cursor, depth: usize, known: &KnownNames) -> Result<Vec<Step>, Diagnostic> {
    list.each(|cursor| {
        let step = step(cursor, depth, known)?;
        step.check(depth, known).map_err(|diagnostic| Diagnostic {
            location: cursor.location(),
            field: cursor.field,
            ..diagnostic
        })?;
        Ok(step)
    })
}

fn step(cursor: Cursor, depth: usize, known: &KnownNames) -> Result<Step, Diagnostic> {
    let kinds = ["Send", "Effect", "Call", "Wait", "WaitFor", "Tween", "Repeat", "Forever", "Together", "Race"];
    let (variant, inside) = cursor.variant("step", &kinds)?;
    let only = |form| inside.arguments(form).map(|[only]| only);
    let inner = |list| steps(list, depth + 1, known);
    Ok(match variant {
        "Send" => Step::Send(only("Send(Event(..))")?.to()?),
        "Effect" => Step::Effect(only("Effect(Sound(..))")?.to()?),
        "Call" => Step::Call(only("Call(\"action\")")?.text()?),
        "Wait" => Step::Wait(only("Wait(seconds)")?.to()?),
        "WaitFor" => Step::WaitFor(only("WaitFor(\"event\")")?.text()?),
        "Tween" => Step::Tween(tween(inside)?),
        "Repeat" => {
            let [times, body] = inside.arguments("Repeat(times, [steps])")?;
            Step::Repeat(Some(times.to()?), inner(body)?)
        }
        "Forever" => Step::Repeat(None, inner(only("Forever([steps])")?)?),
        "Together" => Step::Together(only("Together([[steps], [steps]])")?.each(inner)?),
        _ => Step::Race(only("Race([[steps], [steps]])")?.each(inner)?),
    })
}

fn tween(cursor: Cursor) -> Result<Tween, Diagnostic> {
    let fields = cursor.fields(&["target", "to", "by", "over", "ease"])?;
    let (end, relative) = match (fields.get("to"), fields.get("by")) {
        (Some(to), None) => (to, false),
        (None, Some(by)) => (by, true),
        _ => return Err(cursor.diagnostic("a tween has either `to` or `by`")),
    };
    Ok(Tween {
        target: fields.required("target")?.text()?,
        to: numbers_of(end.value.clone()).ok_or_else(|| end.expected("a number, a vector or a colour"))?,
        relative,
        over: fields.required("over")?.to()?,
        ease: fields.optional("ease", Cursor::to)?.unwrap_or_default(),
    })
}
