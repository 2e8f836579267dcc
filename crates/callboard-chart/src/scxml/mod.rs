//! Reads W3C SCXML 1.0.

mod actions;
mod document;

use document::{Element, Reader, Tag};

use crate::{
    diagnostic::{Diagnostic, quoted},
    expr,
    model::{Chart, ChartState, Kind, SourceText, Transition, Variable},
};

pub(crate) fn read(text: &str) -> Result<Chart, Diagnostic> {
    let document = document::parse(text)?;
    let (mut reader, root) = Reader::new(&document)?;
    reader.attributes(root, &["version", "initial", "name", "datamodel", "binding"]);
    if let Some(version) = reader.optional(root, "version").filter(|version| !["1.0", "1"].contains(&&*version.text)) {
        let message = format!("this is SCXML {}, and is read as 1.0", quoted(&version.text));
        reader.warnings.push(Diagnostic::new(version.location, "version", message));
    }
    let late_binding = reader.choice(root, "binding", ["early", "late"])?;
    let title = reader.optional(root, "name").map(|name| name.text);
    let name = SourceText { text: "scxml".to_owned(), location: root.location };
    let mut state = ChartState { name, initial: reader.list(root, "initial"), ..ChartState::default() };
    reader.contents(root, &mut state)?;
    Ok(Chart { root: state, title, late_binding, warnings: reader.warnings, ..Chart::default() })
}

impl<'a> Reader<'a> {
    fn state(&mut self, element: Element<'a>, kind: Kind) -> Result<ChartState, Diagnostic> {
        self.attributes(element, &["id", "initial"]);
        let mut state = ChartState {
            name: self.id(element),
            kind,
            initial: self.list(element, "initial"),
            runs: self.extension(element, "runs"),
            plays: self.extension(element, "plays"),
            ..ChartState::default()
        };
        if kind == Kind::Parallel && !state.initial.is_empty() {
            state.initial.clear();
            self.warnings.push(Diagnostic::new(
                element.location,
                "initial",
                "a `<parallel>` enters every child, so `initial` is ignored",
            ));
        }
        self.contents(element, &mut state)?;
        Ok(state)
    }

    /// A state's id. A state without one gets an id with a space in it, which no target can name.
    fn id(&mut self, element: Element<'a>) -> SourceText {
        self.optional(element, "id").unwrap_or_else(|| {
            self.unnamed += 1;
            SourceText { text: format!("unnamed {}", self.unnamed), location: element.location }
        })
    }

    fn contents(&mut self, element: Element<'a>, state: &mut ChartState) -> Result<(), Diagnostic> {
        let is_root = element.tag == Tag::Scxml("scxml");
        for child in self.children(element)? {
            match child.tag {
                Tag::Scxml("state") => state.children.push(self.state(child, Kind::State)?),
                Tag::Scxml("parallel") => state.children.push(self.state(child, Kind::Parallel)?),
                Tag::Scxml("final") => state.children.push(self.state(child, Kind::Final)?),
                Tag::Scxml("history") => state.children.push(self.history(child)?),
                Tag::Scxml("datamodel") => self.datamodel(child, state)?,
                Tag::Scxml("initial") if !state.initial.is_empty() => {
                    return Err(Diagnostic::new(child.location, "initial", "the initial state is given twice"));
                }
                Tag::Scxml("initial") => self.default_transition(child, state)?,
                _ if is_root => return Err(child.misplaced(element)),
                Tag::Scxml("transition") => state.transitions.push(self.transition(child)?),
                Tag::Scxml("onentry") => state.enter.push(self.actions(child)?),
                Tag::Scxml("onexit") => state.exit.push(self.actions(child)?),
                Tag::Game("update") => state.update.extend(self.actions(child)?),
                _ => return Err(child.misplaced(element)),
            }
        }
        Ok(())
    }

    fn history(&mut self, element: Element<'a>) -> Result<ChartState, Diagnostic> {
        self.attributes(element, &["id", "type"]);
        let kind =
            if self.choice(element, "type", ["shallow", "deep"])? { Kind::DeepHistory } else { Kind::ShallowHistory };
        let mut history = ChartState { name: self.id(element), kind, ..ChartState::default() };
        self.default_transition(element, &mut history)?;
        Ok(history)
    }

    /// The one transition inside an `<initial>` or a `<history>`.
    fn default_transition(&mut self, element: Element<'a>, state: &mut ChartState) -> Result<(), Diagnostic> {
        for child in self.children(element)? {
            if child.tag != Tag::Scxml("transition") {
                return Err(child.misplaced(element));
            }
            let transition = self.transition(child)?;
            let plain =
                transition.events.is_empty() && transition.condition.is_none() && !transition.targets.is_empty();
            if !plain || !state.initial.is_empty() {
                let message = format!("{} takes one transition, with a target and no event or condition", element.tag);
                return Err(Diagnostic::new(child.location, "", message));
            }
            (state.initial, state.initial_actions) = (transition.targets, transition.actions);
        }
        Ok(())
    }

    fn transition(&mut self, element: Element<'a>) -> Result<Transition, Diagnostic> {
        self.attributes(element, &["event", "cond", "target", "type"]);
        Ok(Transition {
            location: element.location,
            events: self.list(element, "event").into_iter().map(|event| event.text).collect(),
            after: None,
            condition: self.optional(element, "cond"),
            targets: self.list(element, "target"),
            internal: self.choice(element, "type", ["external", "internal"])?,
            actions: self.actions(element)?,
        })
    }

    fn datamodel(&mut self, element: Element<'a>, state: &mut ChartState) -> Result<(), Diagnostic> {
        for data in self.children(element)? {
            if data.tag != Tag::Scxml("data") {
                return Err(data.misplaced(element));
            }
            self.attributes(data, &["id", "expr"]);
            self.refuse(data, &["src"])?;
            state.vars.push(Variable { name: self.required(data, "id")?, default: self.value(data)? });
        }
        Ok(())
    }

    /// The value of a `<data>` or an `<assign>`, from `expr` or from its text, as an expression.
    fn value(&mut self, element: Element<'a>) -> Result<Option<SourceText>, Diagnostic> {
        if let Some(expr) = self.optional(element, "expr") {
            return Ok(Some(expr));
        }
        let content: String =
            element.node.children().filter(|node| node.is_text()).filter_map(|node| node.text()).collect();
        let content = content.trim();
        if content.starts_with(['{', '[']) || element.node.children().any(|node| node.is_element()) {
            let message = format!("{} holds structured data, but values are numbers, booleans and text", element.tag);
            return Err(Diagnostic::new(element.location, "", message));
        }
        let is_literal = ["true", "false", "null"].contains(&content)
            || expr::literal(content.strip_prefix('-').unwrap_or(content)).is_some();
        let text = if is_literal { content.to_owned() } else { expr::text_literal(&words(content)) };
        Ok((!content.is_empty()).then_some(SourceText { text, location: element.location }))
    }
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
