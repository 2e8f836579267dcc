//! The settle point.

use super::Director;
use super::cascade::Chain;
use crate::base::{EndReason, Error, Kind, Refusal, Stage};
use crate::records::{Body, DROPPING, KEPT_CAPACITY, Step};

impl Director<'_> {
    /// Runs rounds until nothing is left: starts, then events and changes of state, then reactions, then teardowns.
    #[inline]
    pub fn settle(&mut self) {
        if self.is_unsettled() {
            self.run_rounds();
        }
        self.store.flush();
    }

    #[inline]
    fn is_unsettled(&self) -> bool {
        let pending = &self.records.pending;
        let calm = pending.starts.is_empty() && pending.letters.is_empty() && pending.endings.is_empty();
        !(calm && pending.removals.is_empty()) || self.has_reactions()
    }

    fn run_rounds(&mut self) {
        let limit = self.catalog.limits.settle_rounds;
        let mut chain = Chain::default();
        while self.is_unsettled() {
            let round = self.records.pending.round;
            let overflowed = self.records.pending.overflowed.take();
            if self.nears_a_limit() || overflowed.is_some() {
                chain.push(self.describe_round());
            }
            if round == limit || overflowed.is_some() {
                self.drop_cascade(&overflowed.unwrap_or(Refusal::Limit { what: "settle rounds", limit }), &chain);
                break;
            }
            self.records.pending.round += 1;
            self.switch_systems();
            match self.records.pending.shutting_down {
                Some(reason) => self.drop_starts(reason),
                None => self.start_batch(),
            }
            if !self.has_late_starters() {
                self.deliver_letters();
            }
            self.react();
            self.tear_down_batch();
        }
        if let Some(limit) = self.records.pending.overflowed.take() {
            self.drop_cascade(&limit, &chain);
        }
        let pending = &mut self.records.pending;
        pending.round = 0;
        pending.last_words.clear();
        pending.letters.shrink_to(KEPT_CAPACITY);
    }

    /// Whether a start hook added a controller or a part to a playing actor. Letters wait a round for it, so that it
    /// hears what was sent after it was added, as it would had any other hook added it.
    fn has_late_starters(&self) -> bool {
        let look = self.look();
        let mut actors = self.records.pending.starts.iter().filter_map(|&node| look.actor_of(node));
        actors.any(|actor| look.stage(actor) == Stage::Playing)
    }

    /// Drops all that is still to start or be delivered, with one fault, and lets the teardowns finish.
    ///
    /// Paired events are still delivered. They cannot go on for ever, since nothing can be spawned or culled meanwhile.
    #[cold]
    fn drop_cascade(&mut self, limit: &Refusal, chain: &Chain) {
        self.set_site(Kind::NONE, "settle");
        let message = format!("a runaway cascade was dropped, as {limit}; it went on: {chain}");
        self.records.raise(self.catalog, None, Error::msg(message), false);
        let was_closed = self.records.pending.closed.replace(DROPPING);
        while self.is_unsettled() {
            self.drop_starts(EndReason::FailedToStart);
            for _ in 0..self.records.pending.letters.len() {
                let Some(letter) = self.records.pending.letters.pop_front() else { break };
                self.dropping(letter.to, |this| match letter.body {
                    _ if letter.is_paired() => this.deliver(letter, &mut 0),
                    Body::Timer(timer) => drop(this.finish_timer(timer)),
                    Body::Paired(_) => this.deliver(letter, &mut 0),
                    other => drop(other),
                });
            }
            self.drop_reactions();
            self.tear_down_batch();
        }
        (self.records.pending.closed, self.records.pending.overflowed) = (was_closed, None);
    }

    /// Ends what waits to start, before it has had a hook.
    fn drop_starts(&mut self, reason: EndReason) {
        for node in std::mem::take(&mut self.records.pending.starts) {
            match self.look().stage(node) {
                Stage::Starting => _ = self.cx().end(node, reason),
                Stage::Playing => {
                    let late = |kind: &Kind| self.records.state.nodes.step(node, *kind) < Step::Begun;
                    for kind in self.look().kinds(node).filter(late).collect::<Vec<_>>() {
                        self.cx().set_odd(node, kind, |odd| odd.leaving = true);
                        self.records.pending.removals.push((node, kind));
                    }
                    // A controller that has started may require one of those, if that replaced an earlier one.
                    for lacking in self.cx().lacking(node) {
                        self.cx().end(lacking, reason);
                    }
                }
                _ => {}
            }
        }
    }
}
