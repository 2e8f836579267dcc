//! The start of a life, as the manual's table of start steps has it.

use super::plans::{Call, Order, Plans};
use super::step::{SpawnOrigin, Step};

use crate::actor::NodeDetails;
use crate::base::{Actor, Boxed, EndReason, KEPT_CAPACITY, Limits, Stage, TypeIndex};
use crate::dispatcher::Dispatcher;
use crate::event::{AnySpawned, Spawned};
use crate::hook::Hook;
use crate::scratch::StartBatch;
use crate::state::Mode;
use crate::store::Gates;
use crate::timer::{Countdown, Span};

/// Each line finishes for all the actors that start together before the next begins. `begin_play` follows.
const SEQUENCE: [&[Step]; 7] = [
    &[Step::PoolSpawned],
    &[Step::Awake],
    &[Step::Created, Step::Constructed, Step::Duplicated],
    &[Step::Init, Step::PostInit],
    &[Step::SceneAwake],
    &[Step::SceneStart],
    &[Step::Announced],
];

// A start would stall at a step that is missing from the sequence, or out of order in it.
const _: () = {
    let (mut line, mut next) = (0, 1);
    while line < SEQUENCE.len() {
        let mut nth = 0;
        while nth < SEQUENCE[line].len() {
            assert!(SEQUENCE[line][nth] as usize == next, "the sequence has each step, in their order");
            (nth, next) = (nth + 1, next + 1);
        }
        line += 1;
    }
    assert!(next == Step::Begun as usize, "the sequence has each step before `Begun`");
};

/// The hooks of a step. A node gets the one that is among its `NodeDetails::hooks`, if any.
#[inline]
const fn hooks_of(step: Step) -> &'static [Hook] {
    match step {
        Step::PoolSpawned => &[Hook::PoolSpawned],
        Step::Awake => &[Hook::Awake],
        Step::Created => &[Hook::Created, Hook::PostLoad],
        Step::Constructed => &[Hook::Construct],
        Step::Duplicated => &[Hook::PostDuplicate],
        Step::Init => &[Hook::Init],
        Step::PostInit => &[Hook::PostInit],
        Step::SceneAwake => &[Hook::SceneAwake],
        Step::SceneStart => &[Hook::SceneStart],
        Step::Begun => &[Hook::BeginPlay],
        Step::NotStarted | Step::Announced | Step::Cleared => &[],
    }
}

/// Whether what has reached one step takes another now. Only the `init` pass takes up what was added since the sequence
/// began; the rest waits for the next round.
#[inline]
fn is_due(reached: Step, step: Step) -> bool {
    reached < step && (step == Step::Init || reached as u8 + 1 == step as u8)
}

impl Dispatcher<'_> {
    /// Takes everything that waits to start through the whole sequence. What those hooks spawn starts in the next round.
    #[inline(never)]
    pub fn start_batch(&mut self) {
        if self.records.pending.starts.is_empty() {
            return;
        }
        self.store.flush();
        let mut plans = self.scratch.plans.take(self.store.reader().numbering());
        let mut batch = self.take_batch(&mut plans);
        let mut passed = None;
        for steps in SEQUENCE {
            if !steps.iter().any(|&step| self.has_work(&batch, step)) {
                passed = steps.last().copied();
                continue;
            }
            if let Some(step) = passed.take() {
                self.pass_steps(&batch, step);
            }

            for &(root, limit) in &batch.nodes {
                for (list, &step) in steps.iter().take_while(|&&step| step <= limit).enumerate() {
                    self.advance(root, step, list, &mut plans);
                }
            }
        }
        if let Some(step) = passed {
            self.pass_steps(&batch, step);
        }
        // So that `begin_play` reads computed values that count all who start with it.
        self.recompute();
        for &(root, limit) in &batch.nodes {
            if limit == Step::Begun && self.records.state.nodes[root].stage.is_alive() {
                self.run_step(root, Step::Begun, 0, &mut plans);
            }
        }
        batch.nodes.clear();
        batch.nodes.shrink_to(KEPT_CAPACITY);
        (self.scratch.plans, self.scratch.batch) = (plans, batch);
    }

    fn take_batch(&mut self, plans: &mut Plans) -> StartBatch {
        let mut batch = StartBatch { nodes: std::mem::take(&mut self.scratch.batch.nodes), ..StartBatch::default() };
        let mut listed = std::mem::take(&mut self.scratch.listed);
        let (world, nodes) = (self.read(), &self.records.state.nodes);
        let furthest = if self.records.state.mode == Mode::Edited { Step::Constructed } else { Step::Begun };
        let mut last = None;
        for &node in self.records.pending.starts.iter().filter(|&&node| world.is_alive(node)) {
            let details = nodes.own_details(node);
            // A node like the last adds nothing to what the batch needs.
            let table_and_details = Some((world.store.table(node), nodes[node].details));
            if std::mem::replace(&mut last, table_and_details) != table_and_details {
                let (plan, details) = (plans.of(node, self.plan_inputs()), nodes.details(node));
                batch.hooks |= plan.hooks & details.hooks();
                batch.grouped |= plan.grouped;
                batch.has_added_or_removed |= details.flags.iter().any(|flags| flags.step.is_some() || flags.removed);
            }
            if details.is_none_or(NodeDetails::starts_alone) {
                batch.nodes.push((node, furthest));
                continue;
            }
            // An ancestor goes first, even if it was spawned later and given this child afterwards.
            let first = batch.nodes.len();
            let unstarted = nodes.lineage(node).skip(1).take_while(|&above| nodes[above].stage == Stage::Starting);
            listed.grow(nodes.all().len());
            for node in [node].into_iter().chain(unstarted).take_while(|node| !listed.put(node.slot as usize)) {
                let deferred = nodes.lineage(node).any(|above| nodes.details(above).deferred);
                let held = deferred && nodes[node].stage == Stage::Starting;
                batch.nodes.push((node, if held { Step::Created } else { furthest }));
            }
            batch.nodes[first..].reverse();
        }
        let known = listed.len();
        for (node, _) in batch.nodes.iter().filter(|(node, _)| (node.slot as usize) < known) {
            listed.remove(node.slot as usize);
        }
        self.scratch.listed = listed;
        self.records.pending.starts.clear();
        self.records.pending.starts.shrink_to(KEPT_CAPACITY);
        batch
    }

    /// Whether a step may have any code to run for a batch. Most batches have none at most steps.
    fn has_work(&self, batch: &StartBatch, step: Step) -> bool {
        // A hook that has spawned, added or removed anything may have changed what the batch was found to need.
        let changed = !self.records.pending.starts.is_empty() || !self.records.pending.removals.is_empty();
        let needed = match step {
            Step::Announced => {
                let heard = self.catalog[self.catalog.types.find::<AnySpawned>()].heard;
                batch.grouped || heard || !self.records.state.subscriptions.is_empty()
            }

            _ => hooks_of(step).iter().any(|hook| batch.hooks & hook.bit() != 0),
        };
        needed || changed || batch.has_added_or_removed
    }

    /// Records that a batch has passed the steps up to this one, which had no work.
    fn pass_steps(&mut self, batch: &StartBatch, step: Step) {
        let nodes = &mut self.records.state.nodes;
        for &(node, limit) in &batch.nodes {
            let node = &mut nodes[node];
            if node.stage == Stage::Starting {
                node.step = node.step.max(step.min(limit));
            }
        }
    }

    /// Takes an actor and its parts, or a part alone, one step further. `list` is the step's place in its line.
    #[inline(never)]
    fn advance(&mut self, root: Actor, step: Step, list: usize, plans: &mut Plans) {
        let before = self.records.state.nodes[root];
        if !before.stage.is_alive() {
            return;
        }
        // What is added before `post_init` is initialised in this pass, and may add more in turn.
        let mut passes = if step == Step::Init { Limits::NESTING } else { 1 };
        while passes > 0
            && self.run_step(root, step, list, plans)
            && !self.records.pending.starts.is_empty()
            && self.read().is_alive(root)
        {
            passes -= 1;
        }
        if step == Step::Announced {
            self.join_groups(root);
            if is_due(before.step, step) {
                self.announce(root);
            }
        }
    }

    /// Calls a step's hook on each controller that is due for it, and says whether any was.
    #[inline(always)]
    fn run_step(&mut self, root: Actor, step: Step, list: usize, plans: &mut Plans) -> bool {
        self.store.flush();
        if !plans.select_actor(list, root, step, self.read()) {
            self.list_start_calls(root, step, list, plans);
        }
        let (calls, scope) = (&plans.calls[list][..], &plans.scope[..]);
        // A controller's own progress is noted only if it may come to differ from its node's, or if a hook can ask for it.
        let mut tracks_each = step == Step::Init || !plans.has_shape(list);
        for (nth, call) in calls.iter().enumerate() {
            let (node, nodes) = (scope[call.node], &self.records.state.nodes);
            if tracks_each {
                if !nodes[node].stage.is_alive() || nodes.flags(node, call.kind).removed {
                    continue;
                }
                // A hook counts as having run even if it fails.
                self.records.pending.reached.push((node, call.kind, call.step));
            }
            if call.starts_interval {
                self.start_interval(node, call.kind);
            }
            let Some(hook) = call.hook.filter(|&hook| self.catalog[call.kind].has(hook)) else { continue };
            if !self.call((node, call.kind), hook) {
                self.fail_to_start(node);
            }
            let pending = &mut self.records.pending;
            if !(tracks_each || pending.endings.is_empty() && pending.removals.is_empty()) {
                tracks_each = true;
                pending.reached.extend(calls[..=nth].iter().map(|call| (scope[call.node], call.kind, call.step)));
            }
        }

        let nodes = &mut self.records.state.nodes;
        for &node in &plans.scope {
            if nodes[node].stage.is_alive() && is_due(nodes[node].step, step) {
                nodes.set_step(node, step);
            }
        }
        if tracks_each {
            self.record_controller_steps();
        }
        if step == Step::Begun {
            self.store.flush();
            for &node in &plans.scope {
                self.begin(node);
            }
        }
        !calls.is_empty()
    }

    /// Lists the calls of a step. A controller that was added late gets one for each step that it has missed.
    #[inline(never)]
    fn list_start_calls(&self, root: Actor, step: Step, list: usize, plans: &mut Plans) {
        let nodes = &self.records.state.nodes;
        let is_held = |part: Actor| {
            let mut between = nodes.lineage(part).take_while(|&above| above != root);
            step > Step::Created && nodes[part].stage == Stage::Starting && between.any(|it| nodes.details(it).deferred)
        };
        plans.scope.retain(|&node| nodes[node].stage.is_alive() && !is_held(node));
        let order = if step == Step::Begun { Order::Beginning } else { Order::Starting };
        plans.list(list, order, self.plan_inputs(), |calls, nth, (node, kind)| {
            let reached = nodes.step(node, kind);
            let had_awake = if nodes.flags(node, kind).skips_awake { Hook::Awake.bit() } else { 0 };
            let hooks = self.catalog[kind].written() & nodes.details(node).hooks() & !had_awake;
            if is_due(reached, step) && !nodes.flags(node, kind).removed {
                for &step in &Step::ALL[reached as usize + 1..=step as usize] {
                    let hook = hooks_of(step).iter().copied().find(|hook| hooks & hook.bit() != 0);
                    let starts_interval = step == Step::Begun && self.catalog[kind].interval > 1;
                    calls.push(Call { node: nth, kind, step, hook, starts_interval });
                }
            }
        });
    }

    /// Gives a controller the interval that its type declares, unless it has been given another.
    #[inline(never)]
    fn start_interval(&mut self, node: Actor, kind: TypeIndex) {
        if !self.records.state.intervals.contains_key(&(kind, node)) {
            let interval = self.catalog[kind].interval;
            self.cx().set_interval_of(node, kind, interval);
        }
    }

    #[cold]
    fn fail_to_start(&mut self, node: Actor) {
        let actor = self.records.state.nodes.actor_of(node);
        self.cx().end(actor, EndReason::FailedToStart);
    }

    /// Stores in a controller's flags the step that it has just reached, unless its node is at that step too.
    #[inline(never)]
    fn record_controller_steps(&mut self) {
        for nth in 0..self.records.pending.reached.len() {
            let ((node, kind, reached), nodes) = (self.records.pending.reached[nth], &self.records.state.nodes);
            let own = (reached != nodes[node].step).then_some(reached);
            if nodes.flags(node, kind).step != own {
                self.store.flush();
                self.cx().set_flags(node, kind, |flags| flags.step = own);
            }
        }
        self.records.pending.reached.clear();
    }

    /// Tells those who listen for the actor's spawn.
    fn announce(&mut self, root: Actor) {
        let details = self.records.state.nodes.details(root);
        if details.origin == SpawnOrigin::Spawned && !details.part && self.read().is_alive(root) {
            self.tell_subscribers(root, || Boxed::new(Spawned { actor: root }));
            self.tell_world(AnySpawned { actor: root });
        }
    }

    /// Lets a node into the game, if it has just had `begin_play`.
    #[inline(always)]
    fn begin(&mut self, node: Actor) {
        let record = &mut self.records.state.nodes[node];
        if record.stage != Stage::Starting || record.step != Step::Begun {
            return;
        }
        record.stage = Stage::Playing;
        self.store.turn_gates(node, Gates::NOT_PLAYING, Gates::FRESH);
        self.store.notify_caches(node);
        let state = &mut self.records.state;
        if let Some(Span { countdown: Countdown::Held(length), .. }) = state.timers.span(node) {
            state.timers.start_span(node, length, state.nodes.details(node).effective, &state.clock);
        }
        let needs_catching_up = |details: &NodeDetails| details.has_gates() || details.origin != SpawnOrigin::Spawned;
        if state.nodes.own_details(node).is_some_and(needs_catching_up)
            || self.records.local.predicted_seats != 0
            || !state.waiting.is_empty()
        {
            self.catch_up(node);
        }
    }

    /// Carries out what was asked of a node before it began play.
    #[inline(never)]
    fn catch_up(&mut self, node: Actor) {
        let cx = &mut self.cx();
        if cx.records.state.nodes.details(node).origin != SpawnOrigin::Spawned {
            cx.records.state.nodes.details_mut(node).origin = SpawnOrigin::Spawned;
        }
        cx.refresh_all_gates(node);
        // These are older than anything in the queue.
        for queued in cx.records.state.waiting.remove(&node).into_iter().flatten().rev() {
            cx.records.pending.events.push_front(queued);
        }
    }

    /// Ends what waits to start, before it has had a hook.
    pub(crate) fn drop_starts(&mut self, reason: EndReason) {
        for node in std::mem::take(&mut self.records.pending.starts) {
            match self.read().stage(node) {
                Stage::Starting => _ = self.cx().end(node, reason),
                Stage::Playing => {
                    let late = |kind: &TypeIndex| self.records.state.nodes.step(node, *kind) < Step::Begun;
                    for kind in self.read().kinds(node).filter(late).collect::<Vec<_>>() {
                        self.cx().set_flags(node, kind, |flags| flags.removed = true);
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
