//! Calls the hooks, in the order that the lifecycle and the tick promise. Nothing below this module calls one.

mod cascade;

mod delivery;
mod ending;
mod group_pass;
mod groups;
mod levels;
mod machines;
mod parallel;
mod phases;
mod plans;
mod reactions;
mod render;
mod settle;
mod starting;
mod systems;
mod tick;
mod triggers;
mod views;

pub(crate) use render::render;
pub(crate) use systems::{Watched, Wired};
pub(crate) use tick::Wrap;
pub use tick::{Command, Inputs};
pub(crate) use triggers::Tap;

use crate::base::{Actor, Boxed, Error, Kind, Panic, Refusal, Result, SmallMap, catch};
use crate::controller::{Handler, Hooks, StateNames};
use crate::cx::{Cx, Host, Peek, WorldCx};
use crate::machine::StateAccess;
use crate::records::{Catalog, DROPPING, Hook, Records, Site};
use crate::store::{Lent, Store};
use crate::system::RenderJob;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// All of an app's code, arranged for calling.
#[derive(Default)]
pub(crate) struct Cast {
    /// By kind, after a `None` for no kind.
    pub controllers: Vec<Option<Member>>,
    /// By the kind of the event.
    pub audiences: Vec<Audience>,
    /// Who runs in each fixed-step phase, and in each of the two render phases, in order.
    pub phases: [Vec<Turn<Tap>>; 3],
    pub renders: [Vec<Turn<RenderJob>>; 2],
    pub systems: systems::Wiring,
    /// By the kind of a command: how to make the event that delivers it.
    pub commands: SmallMap<Kind, tick::Wrap>,
    pub before_detach: Vec<BeforeDetach>,
}

/// See [`AppBuilder::before_detach`](crate::AppBuilder::before_detach).
pub(crate) type BeforeDetach = fn(&mut WorldCx, Actor) -> Result;

/// One controller type's code.
pub(crate) struct Member {
    pub hooks: Hooks,
    pub handlers: Vec<(Kind, Handler)>,
    pub any_handler: Option<Handler>,
    pub priority: i32,
    pub machine: Option<StateAccess>,
    pub state_names: Option<StateNames>,
}

/// Who hears one type of event when it is sent to the world.
#[derive(Default)]
pub(crate) struct Audience {
    pub controllers: Vec<Kind>,
    pub systems: Vec<Tap>,
}

#[derive(Clone, Copy)]
pub(crate) enum Turn<J> {
    Controller(Kind),
    System(Kind, J),
}

impl Cast {
    #[inline]
    fn member(&self, kind: Kind) -> &Member {
        self.controllers[kind.index()].as_ref().expect("every column's kind is a controller")
    }
}

/// A controller on a node.
type Cell = (Actor, Kind);

/// Buffers to reuse.
#[derive(Default)]
pub(crate) struct Scratch {
    cells: Vec<Vec<Cell>>,
    kept: Vec<(Kind, Boxed)>,
    tables: Vec<u32>,
    parallel: parallel::Buffers,
    plans: plans::Plans,
    turns: phases::Turns,
    changed: reactions::Changed,
    due: [Vec<crate::records::Due>; 2],
    listed: crate::base::SlotSet,
    batch: starting::Batch,
}

pub(crate) struct Director<'a> {
    pub catalog: &'a Catalog,
    pub cast: &'a Cast,
    pub store: &'a mut Store,
    pub records: &'a mut Records,
    pub scratch: &'a mut Scratch,
    /// For view resolvers alone.
    pub host: &'a mut Host,
}

impl Director<'_> {
    /// A context on behalf of no actor.
    #[inline]
    pub fn cx(&mut self) -> WorldCx<'_> {
        let delta = self.records.state.clock.delta;
        WorldCx::new(self.store.access(None), self.records, self.catalog, delta)
    }

    #[inline]
    fn look(&self) -> Peek<'_> {
        Peek { store: self.store.reader(), records: self.records, catalog: self.catalog }
    }

    #[inline]
    pub fn set_site(&mut self, kind: Kind, hook: &'static str) {
        self.records.local.reports.site = Site { kind, hook, event: Kind::NONE };
        self.records.local.reports.time_type(kind);
    }

    /// Runs a game's code, and turns its error or panic into a fault at the current site.
    #[inline(always)]
    fn guarded<R>(&mut self, who: (Option<Actor>, Kind), code: impl FnOnce(&mut Self) -> Result<R>) -> Option<R> {
        let outcome = catch(|| code(self));
        self.report(who.0, who.1, outcome)
    }

    /// Runs code that drops a game's values, and says whether it finished. A panic in a `Drop` becomes a fault.
    #[inline(always)]
    fn dropping(&mut self, node: Option<Actor>, code: impl FnOnce(&mut Self)) -> bool {
        let outcome = catch(|| code(self));
        outcome.map_err(|panic| self.drop_panicked(node, panic)).is_ok()
    }

    #[cold]
    fn drop_panicked(&mut self, node: Option<Actor>, panic: Panic) {
        self.set_site(Kind::NONE, "drop");
        self.records.raise(self.catalog, node, panic.into(), true);
    }

    /// Ends the timers and subscriptions of a controller or a system.
    fn forget_owner(&mut self, owner: crate::records::Owner) {
        while !self.dropping(owner.node, |this| this.cx().forget_owner(owner)) {}
    }

    /// Turns an error or a panic into a fault at the current site.
    #[inline(always)]
    fn report<R>(&mut self, node: Option<Actor>, kind: Kind, outcome: Result<Result<R>, Panic>) -> Option<R> {
        match outcome {
            Ok(Ok(answer)) => return Some(answer),
            Ok(Err(error)) => self.failed(node, error),
            Err(panic) => self.panicked(node, kind, panic),
        }
        None
    }

    #[cold]
    fn failed(&mut self, node: Option<Actor>, error: Error) {
        /// A limit that is reached this many rounds into a settle point is put down to a cascade.
        const CASCADE: usize = 8;
        let pending = &mut self.records.pending;
        // So is an earlier one, if a single round has spawned much of all that the world can hold.
        let runaway =
            pending.round >= CASCADE || pending.round > 1 && pending.starts.len() > self.catalog.limits.actors / 4;
        match error.downcast_ref() {
            Some(limit @ Refusal::Limit { .. }) if runaway => pending.overflowed = Some(limit.clone()),
            // The cascade's one fault covers these.
            Some(Refusal::Closed(DROPPING)) => {}
            _ => self.records.raise(self.catalog, node, error, false),
        }
    }

    /// Reports a panic, and disables the controller or switches off the system that it came out of.
    #[cold]
    fn panicked(&mut self, node: Option<Actor>, kind: Kind, panic: Panic) {
        self.records.pending.running_state = Default::default();
        self.records.raise(self.catalog, node, panic.into(), true);
        match node.filter(|&node| self.store.reader().has(node, kind)) {
            Some(node) => self.cx().set_odd(node, kind, |odd| odd.disabled = true),
            None => self.halt_system(kind),
        }
    }

    /// Lends a controller to `code`, with a context of its node. `None` means that it failed.
    #[inline(always)]
    fn lend<R>(&mut self, (node, kind): Cell, code: impl FnOnce(Lent, &mut Cx) -> Result<R>) -> Option<R> {
        self.note_write((node, kind));
        let delta = self.look().delta_of(node);
        let answer = self.guarded(
            (Some(node), kind),
            #[inline(always)]
            |this| {
                let (records, catalog) = (&mut *this.records, this.catalog);
                let run = this.store.run(
                    node,
                    kind,
                    #[inline(always)]
                    |value, store| code(value, &mut Cx(WorldCx::new(store, records, catalog, delta))),
                );
                run.map_or(Ok(None), |answer| answer.map(Some))
            },
        );
        self.note_write((node, kind));
        answer.flatten()
    }

    /// Logs that a controller may change itself. It comes after a call too, as a cache may have read the log meanwhile.
    #[inline(always)]
    fn note_write(&mut self, (node, kind): Cell) {
        #[inline(never)]
        fn log(this: &mut Director, (node, kind): Cell) {
            // The log may clone the value, which may panic.
            this.guarded((Some(node), kind), |this| Ok(this.store.access(None).erased_mut(node, kind).is_ok()));
        }
        if self.catalog.types[kind].watchers.any() {
            log(self, (node, kind));
        }
    }

    /// Gives `code` a context of a node with none of its controllers running, on behalf of `kind`.
    #[inline]
    fn on_node<R>(&mut self, (node, kind): Cell, code: impl FnOnce(&mut Cx) -> Result<R>) -> Option<R> {
        self.store.flush();
        self.guarded((Some(node), kind), |this| {
            let delta = this.look().delta_of(node);
            code(&mut Cx(WorldCx::new(this.store.access(Some(node)), this.records, this.catalog, delta)))
        })
    }

    /// Calls a lifecycle hook, and says whether it went well.
    #[inline(never)]
    fn call(&mut self, cell: Cell, hook: Hook) -> bool {
        let call = self.cast.member(cell.1).hooks.call;
        self.try_hook(
            cell,
            hook,
            #[inline(always)]
            |value, cx| call(value, hook, cx),
        )
    }

    /// Has `call` run a hook that may turn out not to be written, and says whether it went well.
    #[inline(always)]
    fn try_hook(&mut self, (node, kind): Cell, hook: Hook, call: impl FnOnce(Lent, &mut Cx) -> Result) -> bool {
        self.set_site(kind, hook.name());
        let answer = self.unlog_unwritten(
            kind,
            hook,
            #[inline(always)]
            |this| this.lend((node, kind), call),
        );
        self.records.trace_hook(self.catalog, node, kind, hook);
        answer.is_some()
    }

    /// Leaves no sign of calls to a hook that turns out not to be written: whether that is known yet differs between
    /// copies of a world, and so must not change the order of the log of writes.
    #[inline(always)]
    fn unlog_unwritten<R>(&mut self, kind: Kind, hook: Hook, call: impl FnOnce(&mut Self) -> R) -> R {
        let (logged, answer) = (self.store.logged(kind), call(self));
        if !self.catalog[kind].has(hook) {
            self.store.unlog(kind, logged);
        }
        answer
    }

    /// The controllers of a node and its parts, in order. Give the list back with [`recycle`](Self::recycle).
    #[inline]
    fn cells(&mut self, root: Actor, wanted: impl Fn(Actor, Kind) -> bool) -> Vec<Cell> {
        let (mut cells, look) = (self.scratch.cells.pop().unwrap_or_default(), self.look());
        for node in look.nodes().scope(root) {
            cells.extend(look.store.kinds(node).filter(|&kind| wanted(node, kind)).map(|kind| (node, kind)));
        }
        cells
    }

    #[inline]
    fn recycle(&mut self, mut cells: Vec<Cell>) {
        cells.clear();
        self.scratch.cells.push(cells);
    }

    /// Runs the host's or a plugin's code, then settles and carries out any changes of level.
    pub fn edit<R>(&mut self, hook: &'static str, code: impl FnOnce(&mut WorldCx) -> R) -> R {
        self.set_site(Kind::NONE, hook);
        let answer = catch_unwind(AssertUnwindSafe(|| code(&mut self.cx())));
        // The host's own panic is the host's to handle, but the world is left at rest.
        self.finish_edit();
        answer.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// Like [`edit`](Self::edit), for code whose failure is a fault.
    pub fn run_plugin(&mut self, hook: &'static str, code: impl FnOnce(&mut WorldCx) -> Result) {
        self.set_site(Kind::NONE, hook);
        self.guarded((None, Kind::NONE), |this| code(&mut this.cx()));
        self.finish_edit();
    }

    fn finish_edit(&mut self) {
        self.records.local.edits += 1;
        self.settle();
        self.change_levels();
        if self.records.state.mode != crate::records::Mode::Playing {
            self.collect_all();
            // A script may ask for one as it is collected, and none may be left waiting at rest.
            self.change_levels();
        }
    }
}
