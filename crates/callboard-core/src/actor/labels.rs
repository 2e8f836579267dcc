//! Names, tags and variables.

use crate::base::{Actor, Boxed, Refusal, Var, VarName};
use crate::cx::WorldCx;
use crate::event::{EventBody, QueuedEvent, VarChanged};
use crate::lifecycle::Step;

impl WorldCx<'_> {
    /// Names an actor or part. Names need not differ.
    pub fn set_name(&mut self, node: Actor, name: &str) -> Result<(), Refusal> {
        self.read().require_data(node)?;
        self.records.state.nodes.set_name(node, Some(name.into()));
        Ok(())
    }

    /// Gives an actor or part a tag, or takes it away.
    pub fn set_tag(&mut self, node: Actor, tag: &str, tagged: bool) -> Result<(), Refusal> {
        self.read().require_data(node)?;
        self.records.state.nodes.set_tag(node, tag, tagged);
        self.records.pending.systems.regroup.extend(self.catalog.watched_labels.tags.contains(tag).then_some(node));
        Ok(())
    }

    /// Sets one of an actor's variables. A part's variables are its actor's.
    pub fn set_var(&mut self, node: Actor, name: &str, value: impl Into<Var>) -> Result<(), Refusal> {
        self.change_var(node, name, Some(value.into())).map(drop)
    }

    /// Removes one of an actor's variables, and returns what it held.
    pub fn remove_var(&mut self, node: Actor, name: &str) -> Option<Var> {
        self.change_var(node, name, None).ok()?
    }

    fn change_var(&mut self, node: Actor, name: &str, value: Option<Var>) -> Result<Option<Var>, Refusal> {
        let actor = self.read().actor_of(node).ok_or(Refusal::NotAlive(node))?;
        let nodes = &mut self.records.state.nodes;
        let held = nodes.labels(actor).and_then(|labels| labels.vars.get_full(name));
        if held.map(|(_, old)| old) == value.as_ref() {
            return Ok(value);
        }
        let name: VarName = held.map_or_else(|| name.into(), |(name, _)| name.clone());
        let old = match value {
            Some(value) => nodes.vars_mut(actor).insert(name.clone(), value),
            None => nodes.vars_mut(actor).remove(&name),
        };
        // What is set before systems see the actor is no change to them.
        if self.catalog.watched_labels.vars.contains(&name) && self.records.state.nodes[actor].step >= Step::Announced {
            self.records.pending.systems.vars.entry((name.clone(), actor)).or_insert_with(|| old.clone());
        }
        if self.read().hears(actor, self.catalog.types.find::<VarChanged>()) {
            self.queue(QueuedEvent { to: Some(actor), body: EventBody::Event(Boxed::new(VarChanged { name })) });
        }
        Ok(old)
    }
}
