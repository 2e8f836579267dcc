//! Dropping a runaway cascade, and describing it for its fault.

use super::queue::{EventBody, QueuedEvent};
use crate::base::{Actor, Boxed, EndReason, Error, Refusal, TypeIndex, catch, printable};
use crate::dispatcher::Dispatcher;
use crate::state::DROPPING;
use std::fmt;

/// How many rounds before a limit are described. A loop through more actors than this shows only in part.
const ROUNDS: usize = 32;
/// How many items of each queue are described, since a queue may hold millions.
const SAMPLE: usize = 4;

/// What the last rounds of a settle point did.
#[derive(Default)]
pub(crate) struct Chain(Vec<String>);

impl Chain {
    pub fn push(&mut self, round: String) {
        if self.0.len() == ROUNDS {
            self.0.remove(0);
        }
        self.0.push(round);
    }
}

/// Rounds that repeat are shown once.
impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rounds = &self.0;
        let repeats = |&period: &usize| rounds.iter().zip(&rounds[period..]).all(|(a, b)| a == b);
        match (1..=rounds.len() / 2).find(repeats) {
            Some(period) => write!(f, "{} -> and so on", rounds[rounds.len() - period..].join(" -> ")),
            None => write!(f, ".. -> {}", rounds.join(" -> ")),
        }
    }
}

impl Dispatcher<'_> {
    /// Whether the coming round may be among the last before a cascade is dropped.
    pub fn nears_a_limit(&self) -> bool {
        let (pending, limits) = (&self.records.pending, &self.catalog.limits);
        pending.round + ROUNDS > limits.settle_rounds || pending.events.len() > limits.events / ROUNDS
    }

    /// What the coming round would do, and to whom.
    pub fn describe_round(&self) -> String {
        let pending = &self.records.pending;
        let mut items = Vec::new();
        for (verb, nodes) in [("start", &pending.starts), ("end", &pending.endings)] {
            for &node in nodes.iter().take(SAMPLE) {
                let controllers: Vec<_> = self.read().kinds(node).map(|kind| self.catalog.name(kind)).collect();
                items.push(format!("{verb} ({}) of {}", controllers.join(", "), self.describe_node(node)));
            }
        }
        items.extend(pending.events.iter().take(SAMPLE).map(|queued| self.describe_event(queued)));
        self.describe_reactions(&mut items);
        items.dedup();
        items.join(" + ")
    }

    fn describe_event(&self, queued: &QueuedEvent) -> String {
        let kind = |value: &Boxed| self.event(value).kind;
        let name = |value| self.catalog.name(kind(value));
        let what = match &queued.body {
            EventBody::Event(event) if queued.to.is_none() => {
                return format!("event {} for {}", name(event), self.describe_audience(kind(event)));
            }
            EventBody::Heard { by, event, .. } if queued.to.is_none() => {
                return format!("event {} for {}", name(event), self.catalog.name(*by));
            }
            EventBody::Event(event) | EventBody::Paired(event) | EventBody::Heard { event, .. } => {
                format!("event {}", name(event))
            }
            EventBody::Change { state, .. } => format!("state {}", name(state)),
            EventBody::Timer(_) => "timer".into(),
            EventBody::Check(machine) => format!("conditions of {}", self.catalog.name(*machine)),
        };
        format!("{what} for {}", queued.to.map_or("the world".into(), |node| self.describe_node(node)))
    }

    /// Some of those who hear an event that is sent to the world.
    fn describe_audience(&self, event: TypeIndex) -> String {
        let (audience, store) = (&self.hook_table.audiences[event.index()], self.store.reader());
        let tables = audience.controllers.iter().flat_map(|&kind| store.tables_with(kind));
        let nodes = tables.flat_map(|table| store.nodes_in(table)).take(SAMPLE).map(|node| self.describe_node(node));
        let systems = audience
            .systems
            .iter()
            .map(|&trigger_id| self.catalog.name(self.hook_table.systems.trigger(trigger_id).0.kind));
        nodes.chain(systems.map(String::from)).collect::<Vec<_>>().join(" and ")
    }

    fn describe_reactions(&self, items: &mut Vec<String>) {
        let (systems, work) = (&self.hook_table.systems, &self.records.pending.systems);
        for watched in &systems.watched {
            let is_watched = |id| self.catalog.types.kind_of(id) == watched.kind;
            let watchers = systems.all.iter().filter(|system| {
                system.code.compared().any(|(read, _)| is_watched(read.id))
                    || system.code.asked().any(|read| is_watched(read.id))
            });
            let watchers = watchers.map(|system| self.catalog.name(system.kind)).collect::<Vec<_>>().join(", ");
            for &node in self.store.logged(watched.kind).iter().take(SAMPLE) {
                let (controller, node) = (self.catalog.name(watched.kind), self.describe_node(node));
                items.push(format!("change of {controller} (for {watchers}) on {node}"));
            }
        }
        for (name, actor) in work.vars.keys().take(SAMPLE) {
            items.push(format!("change of the variable {} on {}", printable(name), self.describe_node(*actor)));
        }
        items.extend(work.switches.iter().map(|&(kind, _)| format!("switch of {}", self.catalog.name(kind))));
    }

    /// A node's name and handle, and the states that it and its parts are in.
    fn describe_node(&self, node: Actor) -> String {
        let world = self.read();
        let Some(details) = world.details(node) else { return node.to_string() };
        let name = details.labels.as_ref().and_then(|labels| labels.name.as_deref());
        let controllers = world.nodes().scope(node).flat_map(|part| world.kinds(part).map(move |kind| (part, kind)));
        let states: Vec<String> = controllers.filter_map(|(part, kind)| self.states_of(part, kind)).collect();
        let name = name.map(|name| printable(name) + " ").unwrap_or_default();
        if states.is_empty() { format!("{name}{node}") } else { format!("{name}{node} in {}", states.join(", ")) }
    }

    fn states_of(&self, node: Actor, kind: TypeIndex) -> Option<String> {
        let (code, store) = (self.hook_table.controller(kind), self.store.reader());
        if let Some(machine) = code.machine {
            return Some(self.catalog.name(self.catalog.types.kind_of((machine.id)(store, node)?)).into());
        }
        let (names, value) = (code.declared.state_names.as_ref()?, store.erased(node, kind).ok()?);
        catch(|| names(value)).ok()?.map(|names| printable(&names))
    }

    /// Drops all that is still to start or be delivered, with one fault, and lets the teardowns finish.
    ///
    /// Paired events are still delivered. They cannot go on for ever, since nothing can be spawned or culled meanwhile.
    #[cold]
    pub(crate) fn drop_cascade(&mut self, limit: &Refusal, chain: &Chain) {
        let message = format!("a runaway cascade was dropped, as {limit}; it went on: {chain}");
        self.fault("settle", None, Error::msg(message));
        let was_closed = self.records.pending.closed.replace(DROPPING);
        while self.is_unsettled() {
            self.drop_starts(EndReason::FailedToStart);
            for _ in 0..self.records.pending.events.len() {
                let Some(queued) = self.records.pending.events.pop_front() else { break };
                self.dropping(queued.to, |this| match queued.body {
                    _ if queued.is_paired() => this.deliver(queued, &mut 0),
                    EventBody::Timer(timer) => drop(this.finish_timer(timer)),

                    other => drop(other),
                });
            }
            self.drop_reactions();
            self.tear_down_batch();
        }
        (self.records.pending.closed, self.records.pending.overflowed) = (was_closed, None);
    }
}
