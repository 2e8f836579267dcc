//! Reads SCXML's executable content.

use callboard_core::Time;

use super::document::{Element, Reader, Tag};
use crate::{
    duration,
    expr::{self, Scalar},
    flaw::{Flaw, quoted},
    model::{Action, Deed, Written},
};

impl<'a> Reader<'a> {
    pub(super) fn actions(&mut self, parent: Element<'a>) -> Result<Vec<Action>, Flaw> {
        self.children(parent)?.into_iter().map(|child| self.action(child, parent)).collect()
    }

    fn action(&mut self, element: Element<'a>, parent: Element<'a>) -> Result<Action, Flaw> {
        let deed = match element.tag {
            Tag::Scxml("if") => return Ok(Action { spot: element.spot, deed: self.branches(element)? }),
            Tag::Scxml("send") => self.send(element)?,
            Tag::Scxml("raise") => Deed::Raise(self.required(element, "event")?.text),
            Tag::Scxml("cancel") => match self.fixed(element, "sendid", "sendidexpr")? {
                Some(id) => Deed::Cancel(id.text),
                None => Deed::Cancel(self.required(element, "sendid")?.text),
            },
            Tag::Scxml("assign") => {
                let variable = self.required(element, "location")?.text;
                let value = self.value(element)?.map_or_else(|| self.required(element, "expr"), Ok)?;
                Deed::Set { variable, value: value.text }
            }
            Tag::Scxml("log") => {
                self.attributes(element, &["label", "expr"]);
                let label = self.optional(element, "label").unwrap_or_default().text;
                Deed::Log { label, value: self.optional(element, "expr").map(|value| value.text) }
            }
            Tag::Game("call") => Deed::Call(self.required(element, "action")?.text),
            _ => return Err(element.misplaced(parent)),
        };
        self.childless(element)?;
        Ok(Action { spot: element.spot, deed })
    }

    fn childless(&mut self, element: Element<'a>) -> Result<(), Flaw> {
        self.children(element)?.first().map_or(Ok(()), |child| Err(child.misplaced(element)))
    }

    fn branches(&mut self, element: Element<'a>) -> Result<Deed, Flaw> {
        let mut branches = Vec::new();
        let (mut condition, mut actions) = (Some(self.required(element, "cond")?), Vec::new());
        for child in self.children(element)? {
            let next = match child.tag {
                Tag::Scxml("elseif" | "else") if condition.is_none() => {
                    return Err(Flaw::new(child.spot, "", format!("{} cannot follow `<else>`", child.tag)));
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
        Ok(Deed::If(branches))
    }

    fn send(&mut self, element: Element<'a>) -> Result<Deed, Flaw> {
        self.attributes(
            element,
            &["event", "eventexpr", "target", "targetexpr", "type", "typeexpr", "id", "delay", "delayexpr"],
        );
        self.refuse(element, &["idlocation", "namelist"])?;
        let elsewhere = |field: &'static str, value: Written| {
            let message = format!(
                "the {field} {} of `<send>` is not supported: a chart sends only to itself",
                quoted(&value.text)
            );
            Flaw::new(value.spot, field, message)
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
            Deed::Raise(event)
        } else {
            Deed::Send { event, delay, id: self.optional(element, "id").map(|id| id.text) }
        })
    }

    fn delay(&mut self, Written { text, spot }: Written) -> Result<Time, Flaw> {
        duration::parse(&text).or_else(|message| {
            // Not in the standard, but what the interpreters that editors ship with do.
            let time = duration::parse(&format!("{text}ms")).map_err(|_| Flaw::new(spot, "delay", message))?;
            self.warnings.push(Flaw::new(
                spot,
                "delay",
                format!("{} has no unit, and is read as milliseconds", quoted(&text)),
            ));
            Ok(time)
        })
    }

    /// An attribute that may instead be given by an expression, so long as that is a literal.
    fn fixed(&self, element: Element, plain: &str, computed: &'static str) -> Result<Option<Written>, Flaw> {
        match (self.optional(element, plain), self.optional(element, computed)) {
            (value, None) => Ok(value),
            (Some(_), Some(_)) => {
                Err(Flaw::new(element.spot, computed, format!("give `{plain}` or `{computed}`, not both")))
            }
            (None, Some(Written { text, spot })) => match expr::literal(&text).as_ref().map(Scalar::to_string) {
                Some(text) => Ok(Some(Written { text, spot })),
                None => Err(Flaw::new(
                    spot,
                    computed,
                    format!("`{computed}` must be a literal, and {} is not", quoted(&text)),
                )),
            },
        }
    }
}
