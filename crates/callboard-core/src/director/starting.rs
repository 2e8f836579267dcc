//! The start of a life.

use super::plans::{Order, Plan, Plans};
use super::{Cell, Director};
use crate::base::{Actor, Boxed, EndReason, Kind, Limits, Stage};
use crate::records::{AnySpawned, Countdown, Extra, Hook, KEPT_CAPACITY, Mode, Nodes, Path, Span, Spawned, Step};
use crate::store::Gates;

/// Each line finishes for all the actors that start together before the next begins.
const SEQUENCE: [&[Step]; 8] = [
    &[Step::PoolSpawned],
    &[Step::Awake],
    &[Step::Created, Step::Constructed, Step::Duplicated],
    &[Step::Init, Step::PostInit],
    &[Step::SceneAwake],
    &[Step::SceneStart],
    &[Step::Announced],
    &[Step::Begun],
];

impl Director<'_> {
    /// Takes everything that waits to start through the whole sequence. What those hooks spawn starts next.
    pub(super) fn start_batch(&mut self) {
        if self.records.pending.starts.is_empty() {
            return;
        }
        self.store.flush();
        let batch = self.take_batch();
        let mut plans = self.take_plans();
        let (mut work, mut skipped) = (None, Step::Unborn);
        for steps in SEQUENCE {
            // Most batches have nothing to do at most steps. They are moved past several at once.
            let known = *work.get_or_insert_with(|| self.survey(&batch, &mut plans));
            if steps.iter().all(|&step| known & work_at(step) == 0) {
                skipped = steps[steps.len() - 1];
                continue;
            }
            self.skip_to(&batch, std::mem::take(&mut skipped));
            if steps == [Step::Begun] {
                // So that `begin_play` reads values that count all who start with it.
                self.recompute();
            }
            let mut rest = &batch[..];
            while let Some(&(root, limit)) = rest.first() {
                let plan = (steps == [Step::Begun]).then(|| plans.of(root, self)).flatten();
                let crowd = plan.map_or(0, |plan| self.begin_crowd(rest, plan));
                for &step in steps.iter().take_while(|&&step| crowd == 0 && step <= limit) {
                    self.advance(root, step, &mut plans);
                }
                rest = &rest[crowd.max(1)..];
            }
            work = None;
        }
        self.scratch.plans = plans;
        self.scratch.batch = batch;
        self.scratch.batch.clear();
        self.scratch.batch.shrink_to(KEPT_CAPACITY);
    }

    /// The nodes to start, parents first, each with the last step that it may take now.
    fn take_batch(&mut self) -> Vec<(Actor, Step)> {
        let (mut batch, mut listed) =
            (std::mem::take(&mut self.scratch.batch), std::mem::take(&mut self.scratch.listed));
        let (look, nodes) = (self.look(), &self.records.state.nodes);
        let furthest = if self.records.state.mode == Mode::Edited { Step::Constructed } else { Step::Begun };
        for &node in self.records.pending.starts.iter().filter(|&&node| look.is_alive(node)) {
            if nodes[node].extra == 0 || nodes.extra(node).stands_alone() {
                batch.push((node, furthest));
                continue;
            }
            // An ancestor may have been spawned later, and given this child afterwards.
            let first = batch.len();
            let unstarted = nodes.lineage(node).skip(1).take_while(|&above| nodes[above].stage == Stage::Starting);
            for node in [node].into_iter().chain(unstarted).take_while(|&node| listed.insert(node)) {
                let held = nodes[node].stage == Stage::Starting
                    && nodes.lineage(node).any(|above| nodes.extra(above).deferred);
                batch.push((node, if held { Step::Created } else { furthest }));
            }
            batch[first..].reverse();
        }
        listed.clear();
        self.scratch.listed = listed;
        self.records.pending.starts.clear();
        self.records.pending.starts.shrink_to(KEPT_CAPACITY);
        batch
    }

    /// The hooks that a batch may be waiting for, with [`ANNOUNCE`] and [`BEGIN`]; everything, unless all are plain.
    fn survey(&self, batch: &[(Actor, Step)], plans: &mut Plans) -> u32 {
        let heard = self.catalog[self.catalog.types.find::<AnySpawned>()].heard;
        let (nodes, store) = (&self.records.state.nodes, self.store.reader());
        // What decided the work of the last node. Another like it adds nothing.
        let (mut work, mut last) = (BEGIN, None);
        for &(node, limit) in batch {
            let extra = nodes.extra(node);
            let likeness = (extra.seat.is_some(), extra.subscribed, extra.path);
            let seen = matches!(last, Some((table, like)) if like == likeness && store.is_in(node, table));
            if seen && limit == Step::Begun && self.is_plain(node) || !nodes[node].stage.is_alive() {
                continue;
            }
            let Some(plan) = plans.of(node, self).filter(|_| limit == Step::Begun) else { return u32::MAX };
            last = Some((plan.table, likeness));
            let announce = if heard || plan.grouped || extra.subscribed { ANNOUNCE } else { 0 };
            work |= plan.written & hooks_on(extra) | announce;
        }
        work
    }

    fn skip_to(&mut self, batch: &[(Actor, Step)], step: Step) {
        #[inline(never)]
        fn skip(nodes: &mut Nodes, batch: &[(Actor, Step)], step: Step) {
            for &(node, _) in batch {
                let node = &mut nodes[node];
                if node.stage == Stage::Starting {
                    node.step = node.step.max(step);
                }
            }
        }
        if step != Step::Unborn {
            skip(&mut self.records.state.nodes, batch, step);
        }
    }

    /// Takes an actor and its parts, or a part alone, one step further.
    fn advance(&mut self, root: Actor, step: Step, plans: &mut Plans) {
        let node = self.records.state.nodes[root];
        if !node.stage.is_alive() {
            return;
        }
        let (due, plan) = (node.step == step.previous(), plans.of(root, self).filter(|plan| !plan.paced));
        let done = plan.is_some_and(|plan| node.step >= step || due && self.run_plain_step(root, step, plan));
        // What is added before `post_init` is initialised in this pass, and may add more in turn.
        for _ in 0..if step == Step::Init { Limits::NESTING } else { 1 } {
            if done || !self.run_step(root, step) {
                break;
            }
        }
        let announce = step == Step::Announced && due;
        if step == Step::Announced {
            self.join_groups(root);
        }
        if announce && self.look().is_alive(root) {
            self.announce(root);
        }
    }

    /// [`run_step`](Self::run_step) for a plain node. It returns false if a hook has left more to initialise.
    #[inline]
    fn run_plain_step(&mut self, node: Actor, step: Step, plan: &Plan) -> bool {
        if let Some(hook) = hook_at(step, self.records.state.nodes.extra(node)) {
            for &kind in plan.visits(hook) {
                if step == Step::Init {
                    self.records.pending.reached.push((node, kind, step));
                }
                self.call_to_start((node, kind), hook);
                if !(self.records.state.nodes[node].stage.is_alive() && self.is_plain(node)) {
                    self.leave_plan((node, kind), step, plan.all(hook));
                    return step != Step::Init;
                }
            }
            self.records.pending.reached.clear();
        }
        self.records.state.nodes[node].step = step;
        if step == Step::Begun {
            self.store.flush();
            self.begin(node);
        }
        true
    }

    /// Finishes a step for a node that is no longer plain, or no longer alive, since the hook of `last`.
    #[cold]
    pub(super) fn leave_plan(&mut self, (node, last): Cell, step: Step, kinds: &[Kind]) {
        let mut cells = self.scratch.cells.pop().unwrap_or_default();
        cells.extend(kinds.iter().map(|&kind| (node, kind)));
        let (done, rest) = cells.split_at(kinds.iter().take_while(|&&kind| kind != last).count() + 1);
        self.records.pending.reached.clear();
        self.records.pending.reached.extend(done.iter().map(|&(node, kind)| (node, kind, step)));
        rest.iter().for_each(|&cell| self.run_cell(cell, step));
        self.commit(&[node], &cells, step);
        self.recycle(cells);
    }

    #[inline]
    fn call_to_start(&mut self, (node, kind): Cell, hook: Hook) {
        if !self.call((node, kind), hook) {
            self.fail_to_start(node);
        }
    }

    #[cold]
    pub(super) fn fail_to_start(&mut self, node: Actor) {
        let actor = self.records.state.nodes.actor_of(node);
        self.cx().end(actor, EndReason::FailedToStart);
    }

    /// Says whether any controller was behind.
    #[inline(never)]
    fn run_step(&mut self, root: Actor, step: Step) -> bool {
        // Only the `init` pass takes up what was added since the sequence began. The rest waits for the next round.
        let due = |from: Step| from < step && (step == Step::Init || from == step.previous());
        let (mut behind, mut cells) = (self.records.list(), self.scratch.cells.pop().unwrap_or_default());
        let (look, nodes) = (self.look(), &self.records.state.nodes);
        let held = |part: Actor| {
            let mut between = nodes.lineage(part).take_while(|&above| above != root);
            step > Step::Created && nodes[part].stage == Stage::Starting && between.any(|it| nodes.extra(it).deferred)
        };
        for node in nodes.scope(root).filter(|&node| nodes[node].stage.is_alive() && !held(node)) {
            behind.extend(due(nodes[node].step).then_some(node));
            cells.extend(look.kinds(node).filter(|&kind| due(nodes.step(node, kind))).map(|kind| (node, kind)));
        }
        let order = if step == Step::Begun { Order::Beginning } else { Order::Starting };
        order.arrange(&mut cells, self.catalog, |&(_, kind)| kind);
        cells.iter().for_each(|&cell| self.run_cell(cell, step));
        self.commit(&behind, &cells, step);
        let any = !cells.is_empty();
        self.records.recycle(behind);
        self.recycle(cells);
        any
    }

    /// Gives one controller the hooks that it lacks, up to `last`.
    fn run_cell(&mut self, (node, kind): Cell, last: Step) {
        let first = self.records.state.nodes.step(node, kind) as usize + 1;
        for &step in &Step::ALL[first..=last as usize] {
            let nodes = &self.records.state.nodes;
            let (extra, odd) = (nodes.extra(node), nodes.odd(node, kind));
            if !nodes[node].stage.is_alive() || odd.leaving {
                return;
            }
            let hook = hook_at(step, extra).filter(|_| !(step == Step::Awake && odd.skips_awake));
            // A hook counts as having run even if it fails.
            self.records.pending.reached.push((node, kind, step));
            if step == Step::Begun
                && self.catalog[kind].interval > 1
                && !self.records.state.paces.contains_key(&(kind, node))
            {
                let interval = self.catalog[kind].interval;
                self.cx().set_pace(node, kind, interval);
            }
            hook.into_iter().for_each(|hook| self.call_to_start((node, kind), hook));
        }
    }

    /// Records how far each node and controller has come.
    fn commit(&mut self, behind: &[Actor], cells: &[Cell], step: Step) {
        let records = &mut *self.records;
        let nodes = &mut records.state.nodes;
        for &node in behind {
            if !nodes[node].stage.is_alive() {
                continue;
            }
            // A controller that was removed before its turn stays where it was.
            let stayed: Vec<Kind> = nodes
                .extra(node)
                .odd
                .iter()
                .filter(|odd| odd.leaving && odd.step.is_none())
                .map(|odd| odd.kind)
                .collect();
            let before = std::mem::replace(&mut nodes[node].step, step);
            stayed.into_iter().for_each(|kind| _ = nodes.change_odd(node, kind, |odd| odd.step = Some(before)));
        }
        for (node, kind, reached) in records.pending.reached.drain(..) {
            let own = (reached != nodes[node].step).then_some(reached);
            nodes.change_odd(node, kind, |odd| odd.step = own);
        }
        // A node that an added controller has caught up with is plain again, and its plan goes by its table.
        self.store.flush();
        if step == Step::Begun {
            for &(node, kind) in cells {
                if self.records.state.nodes[node].stage == Stage::Playing {
                    self.cx().set_odd(node, kind, |_| {});
                }
            }
            behind.iter().for_each(|&node| self.begin(node));
        }
    }

    /// Lets a node that has had `begin_play` into the game.
    #[inline(always)]
    pub(super) fn begin(&mut self, node: Actor) {
        let record = &mut self.records.state.nodes[node];
        if record.stage != Stage::Starting {
            return;
        }
        record.stage = Stage::Playing;
        let gated = record.extra != 0 && self.records.state.nodes.extra(node).has_gates();
        self.store.turn_gates(node, Gates::OFF, Gates::FRESH);
        self.records.touch(node);
        let state = &mut self.records.state;
        if state.nodes.extra(node).path != Path::Spawned {
            state.nodes.extra_mut(node).path = Path::Spawned;
        }
        if let Some(Span { countdown: Countdown::Held(length), .. }) = state.timers.span(node) {
            state.timers.start_span(node, length, state.nodes.extra(node).effective, &state.clock);
        }
        if gated || self.records.local.predicted_player.is_some() || !self.records.state.waiting.is_empty() {
            self.catch_up(node);
        }
    }

    /// Carries out what was asked of a node before it began play.
    #[inline(never)]
    fn catch_up(&mut self, node: Actor) {
        let cx = &mut self.cx();
        cx.refresh_gates(node);
        for at in 0..cx.records.state.nodes.extra(node).odd.len() {
            cx.refresh_shut(node, cx.records.state.nodes.extra(node).odd[at].kind);
        }
        // These are older than anything in the queue.
        for letter in cx.records.state.waiting.remove(&node).into_iter().flatten().rev() {
            cx.records.pending.letters.push_front(letter);
        }
    }

    /// Tells those who listen for the actor's spawn.
    fn announce(&mut self, root: Actor) {
        let extra = self.records.state.nodes.extra(root);
        if extra.path == Path::Spawned && !extra.part && self.look().is_alive(root) {
            self.tell_subscribers(root, || Boxed::new(Spawned { actor: root }));
            self.tell_world(AnySpawned { actor: root });
        }
    }
}

/// The hook of a step. Those that only scripts have are known to be unwritten in other controllers.
#[inline]
fn hook_at(step: Step, extra: &Extra) -> Option<Hook> {
    Some(match (step, extra.path) {
        (Step::PoolSpawned, _) => extra.seat.map(|_| Hook::PoolSpawned)?,
        (Step::Awake, _) => Hook::Awake,
        (Step::Created, Path::Spawned) => Hook::Created,
        (Step::Created, _) => Hook::PostLoad,
        (Step::Constructed, _) => Hook::Construct,
        (Step::Duplicated, Path::Duplicated) => Hook::PostDuplicate,
        (Step::Init, _) => Hook::Init,
        (Step::PostInit, _) => Hook::PostInit,
        (Step::SceneAwake, _) => Hook::SceneAwake,
        (Step::SceneStart, _) => Hook::SceneStart,
        (Step::Begun, _) => Hook::BeginPlay,
        (Step::Unborn | Step::Duplicated | Step::Announced | Step::Cleared, _) => return None,
    })
}

/// Beside the bits of hooks: the steps that have something to do besides calling one.
const ANNOUNCE: u32 = 1 << 30;
const BEGIN: u32 = 1 << 31;

/// The start hooks that a node gets.
#[inline]
fn hooks_on(extra: &Extra) -> u32 {
    Step::ALL.iter().filter_map(|&step| hook_at(step, extra)).fold(0, |hooks, hook| hooks | hook.bit())
}

/// What may keep a batch from skipping a step.
fn work_at(step: Step) -> u32 {
    match step {
        Step::PoolSpawned => Hook::PoolSpawned.bit(),
        Step::Created => Hook::Created.bit() | Hook::PostLoad.bit(),
        Step::Duplicated => Hook::PostDuplicate.bit(),
        Step::Announced => ANNOUNCE,
        Step::Begun => BEGIN,
        _ => hook_at(step, &Extra::default()).map_or(0, Hook::bit),
    }
}
