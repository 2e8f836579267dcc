//! Reads SCXML's executable content.

use callboard_core::Time;

use super::document::{Element, Reader, Tag};
use crate::{
    diagnostic::{Diagnostic, quoted},
    duration,
    expr::{self, Scalar},
    model::{Action, ActionKind, SourceText},
};

impl<'a> Reader<'a> {
    pub(super) fn actions(&mut self, parent: Element<'a>) -> Result<Vec<Action>, Diagnostic> {
        self.children(parent)?.into_iter().map(|child| self.action(child, parent)).collect()
    }

    fn action(&mut self, element: Element<'a>, parent: Element<'a>) -> Result<Action, Diagnostic> {
        let kind = match element.tag {
            Tag::Scxml("if") => return Ok(Action { location: element.location, kind: self.branches(element)? }),
            Tag::Scxml("send") => self.send(element)?,
            Tag::Scxml("raise") => ActionKind::Raise(self.required(element, "event")?.text),
            Tag::Scxml("cancel") => match self.fixed(element, "sendid", "sendidexpr")? {
                Some(id) => ActionKind::Cancel(id.text),
                None => ActionKind::Cancel(self.required(element, "sendid")?.text),
            },
            Tag::Scxml("assign") => {
                let variable = self.required(element, "location")?.text;
                let value = self.value(element)?.map_or_else(|| self.required(element, "expr"), Ok)?;
                ActionKind::Set { variable, value: value.text }
            }
            Tag::Scxml("log") => {
                self.attributes(element, &["label", "expr"]);
                let label = self.optional(element, "label").unwrap_or_default().text;
                ActionKind::Log { label, value: self.optional(element, "expr").map(|value| value.text) }
            }
            Tag::Game("call") => ActionKind::Call(self.required(element, "action")?.text),
            _ => return Err(element.misplaced(parent)),
        };
        self.childless(element)?;
        Ok(Action { location: element.location, kind })
    }

    fn childless(&mut self, element: Element<'a>) -> Result<(), Diagnostic> {
        self.children(element)?.first().map_or(Ok(()), |child| Err(child.misplaced(element)))
    }

    fn branches(&mut self, element: Element<'a>) -> Result<ActionKind, Diagnostic> {
        let mut branches = Vec::new();
        let (mut condition, mut actions) = (Some(self.required(element, "cond")?), Vec::new());
        for child in self.children(element)? {
            let next = match child.tag {
                Tag::Scxml("elseif" | "else") if condition.is_none() => {
                    return Err(Diagnostic::new(child.location, "", format!("{} cannot follow `<else>`", child.tag)));
                }
                Tag::Scxml("elseif") => Some(self.required(child, "cond")?),
                Tag::Scxml("else") => None,
                _ => {
                    actions.push(self.action(child, element)?);
                    continue;
                }
            };
            self.childless(child)?;
            branches.push((std::mem::replace(&mut condition, next), std::mem::take(&mut actions)));
        }
        branches.push((condition, actions));
        Ok(ActionKind::If(branches))
    }

    fn send(&mut self, element: Element<'a>) -> Result<ActionKind, Diagnostic> {
        self.attributes(
            element,
            &["event", "eventexpr", "target", "targetexpr", "type", "typeexpr", "id", "delay", "delayexpr"],
        );
        self.refuse(element, &["idlocation", "namelist"])?;
        let elsewhere = |field: &'static str, value: SourceText| {
            let message = format!(
                "the {field} {} of `<send>` is not supported: a chart sends only to itself",
                quoted(&value.text)
            );
            Diagnostic::new(value.location, field, message)
        };
        let processors = ["scxml", "http://www.w3.org/TR/scxml/#SCXMLEventProcessor"];
        if let Some(kind) = self.fixed(element, "type", "typeexpr")?.filter(|kind| !processors.contains(&&*kind.text)) {
            return Err(elsewhere("type", kind));
        }
        let internal = match self.fixed(element, "target", "targetexpr")? {
            Some(target) if !["#_internal", "_internal"].contains(&&*target.text) => {
                return Err(elsewhere("target", target));
            }
            target => target.is_some(),
        };
        self.childless(element)?;
        let event =
            self.fixed(element, "event", "eventexpr")?.map_or_else(|| self.required(element, "event"), Ok)?.text;
        let delay = self.fixed(element, "delay", "delayexpr")?.map(|delay| self.delay(delay)).transpose()?;
        // By the time that a delay is over the internal queue is empty, so it makes no difference which queue is used.
        Ok(if internal && delay.is_none_or(|delay| delay == Time::ZERO) {
            ActionKind::Raise(event)
        } else {
            ActionKind::Send { event, delay, id: self.optional(element, "id").map(|id| id.text) }
        })
    }

    fn delay(&mut self, SourceText { text, location }: SourceText) -> Result<Time, Diagnostic> {
        duration::parse(&text).or_else(|message| {
            // A bare number means milliseconds. That is not in the standard, but it is what the interpreters that
            // editors ship with do.
            let time =
                duration::parse(&format!("{text}ms")).map_err(|_| Diagnostic::new(location, "delay", message))?;
            self.warnings.push(Diagnostic::new(
                location,
                "delay",
                format!("{} has no unit, and is read as milliseconds", quoted(&text)),
            ));
            Ok(time)
        })
    }

    /// An attribute that may instead be given by an expression, so long as that is a literal.
    fn fixed(&self, element: Element, plain: &str, computed: &'static str) -> Result<Option<SourceText>, Diagnostic> {
        match (self.optional(element, plain), self.optional(element, computed)) {
            (value, None) => Ok(value),
            (Some(_), Some(_)) => {
                Err(Diagnostic::new(element.location, computed, format!("give `{plain}` or `{computed}`, not both")))
            }
            (None, Some(SourceText { text, location })) => match expr::literal(&text).as_ref().map(Scalar::to_string) {
                Some(text) => Ok(Some(SourceText { text, location })),
                None => Err(Diagnostic::new(
                    location,
                    computed,
                    format!("`{computed}` must be a literal, and {} is not", quoted(&text)),
                )),
            },
        }
    }
}
