//! Naming the fields in which two worlds differ.

use crate::base::{Actor, Field, Gather, Value, ValueError, printable};
use std::collections::BTreeMap;
use std::fmt;

/// One field that two worlds disagree on.
///
/// It prints as `hero #3.1 Health.points: 10 versus 7`.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    actor: Option<Actor>,
    actor_name: Option<String>,
    field: String,
    left: Option<Value>,
    right: Option<Value>,
}

impl Difference {
    /// A comparison lists no more than this many.
    pub const MAX_LISTED: usize = 1000;

    /// The actor or part, unless it is in a resource, a system or the world's own records.
    pub fn actor(&self) -> Option<Actor> {
        self.actor
    }

    /// The way to the field, such as `Health.points` or `resources.Score.best`. It is empty for an actor that only
    /// one world has.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// The value in the first world, if that has one.
    pub fn left(&self) -> Option<&Value> {
        self.left.as_ref()
    }

    /// The value in the second world, if that has one.
    pub fn right(&self) -> Option<&Value> {
        self.right.as_ref()
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const LONGEST: usize = 200;
        let [left, right] = [self.left(), self.right()].map(|value| {
            let text = value.map_or("nothing".into(), Value::to_string);
            text.char_indices().nth(LONGEST).map(|(at, _)| format!("{}..", &text[..at])).unwrap_or(text)
        });
        let field = (!self.field.is_empty()).then(|| self.field.clone());
        let place = [self.actor_name.as_deref().map(printable), self.actor.map(|actor| actor.to_string()), field];
        write!(f, "{}: {left} versus {right}", place.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

/// Gathers differences on a walk down two trees.
#[derive(Default)]
pub(crate) struct Differences {
    list: Vec<Difference>,
    path: Vec<Field>,
}

impl Differences {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn is_full(&self) -> bool {
        self.len() >= Difference::MAX_LISTED
    }

    pub fn into_list(self) -> Vec<Difference> {
        self.list
    }

    /// Says whose the differences from this one on are.
    pub fn blame(&mut self, from: usize, actor: Actor, name: Option<&str>) {
        self.list[from..]
            .iter_mut()
            .for_each(|found| (found.actor, found.actor_name) = (Some(actor), name.map(Into::into)));
    }

    pub fn within<R>(&mut self, field: Field, world_ref: impl FnOnce(&mut Self) -> R) -> R {
        self.path.push(field);
        let answer = world_ref(self);
        self.path.pop();
        answer
    }

    pub fn note(&mut self, left: Option<&Value>, right: Option<&Value>) {
        if !self.is_full() {
            let field = ValueError { path: self.path.clone(), message: String::new() }.path_text();
            self.list.push(Difference {
                actor: None,
                actor_name: None,
                field,
                left: left.cloned(),
                right: right.cloned(),
            });
        }
    }

    pub fn compare(&mut self, left: &Value, right: &Value) {
        match (left, right) {
            _ if self.is_full() || left.is_same(right) => {}
            (Value::Option(Some(left)), Value::Option(Some(right))) => self.compare(left, right),
            (Value::Tuple(left), Value::Tuple(right)) if (left.len(), right.len()) == (1, 1) => {
                self.compare(&left[0], &right[0]);
            }
            (Value::Variant(name, left), Value::Variant(other, right)) if name == other => {
                self.within(Field::Named(name.clone()), |this| this.compare(left, right));
            }
            (Value::List(left), Value::List(right)) | (Value::Tuple(left), Value::Tuple(right)) => {
                for at in 0..left.len().max(right.len()) {
                    self.within(Field::Index(at), |this| this.either(left.get(at), right.get(at)));
                }
            }
            (Value::Struct(left), Value::Struct(right)) => {
                self.entries(
                    [left, right].map(|side| side.iter().map(|(name, value)| (name.to_string(), value)).collect()),
                );
            }
            (Value::Map(left), Value::Map(right)) => {
                let word = |key: &Value| if let Value::Text(text) = key { text.clone() } else { key.to_string() };
                self.entries([left, right].map(|side| side.iter().map(|(key, value)| (word(key), value)).collect()));
            }
            _ => self.note(Some(left), Some(right)),
        }
    }

    pub fn either(&mut self, left: Option<&Value>, right: Option<&Value>) {
        match (left, right) {
            (Some(left), Some(right)) => self.compare(left, right),
            _ => self.note(left, right),
        }
    }

    /// Compares by key. If that finds nothing, it is the order that differs, as a hash map's does.
    fn entries(&mut self, [left, right]: [Vec<(String, &Value)>; 2]) {
        let (before, mut others) =
            (self.len(), right.iter().map(|(key, value)| (key, *value)).gather::<BTreeMap<_, _>>());
        for (key, value) in &left {
            self.within(Field::Named(key.clone().into()), |this| this.either(Some(value), others.remove(key)));
        }
        for (key, value) in others {
            self.within(Field::Named(key.clone().into()), |this| this.note(None, Some(value)));
        }
        if self.len() == before {
            let [left, right] =
                [left, right].map(|side| Value::List(side.into_iter().map(|it| Value::Text(it.0)).collect()));
            self.within(Field::Named("(order)".into()), |this| this.note(Some(&left), Some(&right)));
        }
    }
}
