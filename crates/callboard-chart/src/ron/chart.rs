//! The RON form of a chart.

use callboard_core::{ContentError, Source, Value};

use super::{Cursor, read_file};
use crate::{
    diagnostic::Diagnostic,
    expr,
    model::{Action, ActionKind, Chart, ChartState, Kind, SourceText, Transition, Variable},
};

pub(crate) fn chart(source: &Source) -> Result<Chart, ContentError> {
    read_file(source, "Chart", &["format", "vars", "needs", "initial", "states"], |fields| {
        let root = ChartState {
            name: SourceText { text: "Chart".to_owned(), location: fields.0.location() },
            vars: fields.optional("vars", variables)?.unwrap_or_default(),
            initial: fields.list("initial", Cursor::source_text)?,
            children: fields.list("states", state)?,
            ..ChartState::default()
        };
        Ok(Chart { root, needs: fields.list("needs", Cursor::source_text)?, ..Chart::default() })
    })
}

fn variables(map: Cursor) -> Result<Vec<Variable>, Diagnostic> {
    let Value::Map(entries) = map.value else { return Err(map.expected("a map, such as `{\"health\": 3}`")) };
    let variable = |(index, (key, value)): (usize, &(Value, Value))| {
        let entry = map.child(index, value);
        let default = match value {
            Value::Text(text) => SourceText { text: expr::text_literal(text), location: entry.location() },
            _ => expression(entry).map_err(|_| entry.expected("a number, a bool or text"))?,
        };
        Ok(Variable { name: map.child(index, key).source_text()?, default: Some(default) })
    };
    entries.iter().enumerate().map(variable).collect()
}

/// An expression is text, but a plain number or bool needs no quotes.
fn expression(cursor: Cursor) -> Result<SourceText, Diagnostic> {
    let text = match cursor.value {
        Value::Bool(value) => value.to_string(),
        Value::Int(value) => value.to_string(),
        Value::F64(value) => expr::Scalar::Number(*value).to_string(),
        _ => return cursor.source_text(),
    };
    Ok(SourceText { text, location: cursor.location() })
}

fn state(cursor: Cursor) -> Result<ChartState, Diagnostic> {
    const LASTING: [&str; 9] = ["name", "states", "enter", "update", "exit", "transitions", "runs", "plays", "initial"];
    let (variant, inside) = cursor.variant("kind of state", &["State", "Parallel", "Final", "History"])?;
    let (mut kind, known) = match variant {
        "State" => (Kind::State, &LASTING[..]),
        "Parallel" => (Kind::Parallel, &LASTING[..8]),
        "Final" => (Kind::Final, &["name", "enter", "exit"][..]),
        _ => (Kind::ShallowHistory, &["name", "deep", "default", "do"][..]),
    };
    let fields = inside.fields(known)?;
    if fields.optional("deep", Cursor::to)? == Some(true) {
        kind = Kind::DeepHistory;
    }
    let block =
        |field| Ok::<_, Diagnostic>(fields.get(field).map(|list| list.each(action)).transpose()?.into_iter().collect());
    Ok(ChartState {
        name: fields.required("name")?.source_text()?,
        kind,
        children: fields.list("states", state)?,
        initial: fields.list(if kind.is_history() { "default" } else { "initial" }, Cursor::source_text)?,
        initial_actions: fields.list("do", action)?,
        enter: block("enter")?,
        exit: block("exit")?,
        update: fields.list("update", action)?,
        transitions: fields.list("transitions", transition)?,
        vars: Vec::new(),
        runs: fields.optional("runs", Cursor::source_text)?,
        plays: fields.optional("plays", Cursor::source_text)?,
    })
}

fn transition(cursor: Cursor) -> Result<Transition, Diagnostic> {
    let fields = cursor.unnamed("Transition")?.fields(&["on", "after", "when", "to", "internal", "do"])?;
    Ok(Transition {
        location: cursor.location(),
        events: fields.list("on", Cursor::text)?,
        after: fields.optional("after", Cursor::to)?,
        condition: fields.optional("when", expression)?,
        targets: fields.list("to", Cursor::source_text)?,
        internal: fields.optional("internal", Cursor::to)?.unwrap_or(false),
        actions: fields.list("do", action)?,
    })
}

fn action(cursor: Cursor) -> Result<Action, Diagnostic> {
    let known = ["Call", "Set", "Raise", "Send", "SendAfter", "Cancel", "If", "Log"];
    let (variant, inside) = cursor.variant("action", &known)?;
    let only = |form| inside.arguments::<1>(form)?[0].text();
    let kind = match variant {
        "Call" => ActionKind::Call(only("Call(\"action\")")?),
        "Raise" => ActionKind::Raise(only("Raise(\"event\")")?),
        "Send" => ActionKind::Send { event: only("Send(\"event\")")?, delay: None, id: None },
        "Cancel" => ActionKind::Cancel(only("Cancel(\"id\")")?),
        "Log" => ActionKind::Log { label: String::new(), value: Some(only("Log(\"expression\")")?) },
        "Set" => {
            let [variable, value] = inside.arguments("Set(\"variable\", \"expression\")")?;
            ActionKind::Set { variable: variable.text()?, value: expression(value)?.text }
        }
        "SendAfter" => {
            let fields = inside.fields(&["delay", "event", "id"])?;
            let (delay, event) = (fields.required("delay")?.to()?, fields.required("event")?.text()?);
            ActionKind::Send { event, delay: Some(delay), id: fields.optional("id", Cursor::text)? }
        }
        _ => {
            let fields = inside.fields(&["when", "then", "else"])?;
            let then = (Some(expression(fields.required("when")?)?), fields.list("then", action)?);
            ActionKind::If(vec![then, (None, fields.list("else", action)?)])
        }
    };
    Ok(Action { location: cursor.location(), kind })
}
