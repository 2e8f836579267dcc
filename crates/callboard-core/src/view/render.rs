//! One frame. Nothing here can write to the world's state.

use super::contexts::{FrameCx, Host, LateRendering, RenderCx};
use super::frame::Frame;
use crate::actor::{Actors, Cull};
use crate::base::{Actor, AnyData, Result, TypeIndex, catch};
use crate::catalog::Catalog;
use crate::dispatcher::Dispatcher;
use crate::hook::Hook;
use crate::hook_table::{HookTable, Turn};
use crate::report::Site;
use crate::state::{Mode, Records, Staleness};
use crate::store::{Gates, Store};
use crate::system::RenderJob;
use crate::world_ref::WorldRef;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub(crate) struct Renderer<'a> {
    pub catalog: &'a Catalog,
    pub hook_table: &'a HookTable,
    pub store: &'a Store,
    pub records: &'a mut Records,
    pub host: &'a mut Host,
    pub frame: &'a Frame<'a>,
}

impl Dispatcher<'_> {
    pub fn render(self, frame: &Frame) {
        let Self { catalog, hook_table, store, records, host, .. } = self;
        for (number, cache) in
            records.local.caches.iter_mut().enumerate().filter(|&(number, _)| catalog.caches[number].1)
        {
            // No hook used it in the last frame, so the rows may have moved since they were listed.
            if !cache.rows.is_empty() {
                cache.rows.clear();
                cache.staleness = Staleness::Everything;
            }
            store.take_written(number, &mut cache.rows);
        }
        std::mem::swap(&mut host.caches, &mut records.local.caches);
        records.local.frame_presses.is_rendering = true;
        // A host's fault handler may panic, and the world must then have its caches back too.
        let outcome =
            catch_unwind(AssertUnwindSafe(|| run_hooks(Renderer { catalog, hook_table, store, records, host, frame })));
        std::mem::swap(&mut host.caches, &mut records.local.caches);
        let held = records.state.players.iter().map(|(&player, player_state)| (player, player_state.now.held));
        records.local.frame_presses.end_frame(records.state.clock.tick, held);
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
    }
}

fn run_hooks(mut renderer: Renderer) {
    let hook_table = renderer.hook_table;
    renderer.frame.note_in(renderer.host);
    renderer.resolve_views();
    for (turns, hook) in hook_table.renders.iter().zip([Hook::Render, Hook::AfterRender]) {
        renderer.records.local.reports.time_phase(Some(hook.name()));
        for turn in turns {
            match turn {
                Turn::Controller(kind) => renderer.render_type(*kind, hook),
                Turn::System(kind, job) => renderer.render_system(*kind, hook, job),
            }
        }
    }
    renderer.records.local.reports.time_phase(None);
    if let Some(mut handler) = renderer.host.render_handler.take() {
        renderer.run(None, TypeIndex::NONE, "on_render", |mut cx| {
            let result = handler(&mut cx);
            cx.host.render_handler = Some(handler);
            result
        });
    }
    renderer.records.local.reports.time_phase(Some(Hook::Render.name()));
    for turn in &hook_table.renders[0] {
        if let Turn::Controller(kind) = *turn {
            renderer.render_late(kind);
        }
    }
    renderer.records.local.reports.time_phase(None);
    if let Some(unknown_input) = renderer.records.local.unknown_input.take() {
        renderer.run(None, TypeIndex::NONE, "render", |_| Err(unknown_input.into()));
    }
}

impl Renderer<'_> {
    pub fn read(&self) -> WorldRef<'_> {
        WorldRef { store: self.store.reader(), records: self.records, catalog: self.catalog }
    }

    fn render_system(&mut self, kind: TypeIndex, hook: Hook, job: &RenderJob) {
        if !self.records.state.systems.get(&kind).is_some_and(|system| system.on) || self.host.broken.contains(&kind) {
            return;
        }
        match job {
            RenderJob::World(paint) => {
                self.run_system(None, kind, hook.name(), |system, mut cx| paint(system, &mut cx))
            }
            RenderJob::Members(paint) => {
                for me in self.read().members(kind) {
                    if self.is_shown(me, kind) {
                        self.run_system(Some(me), kind, hook.name(), |system, cx| {
                            paint(system, &mut RenderCx { cx, me })
                        });
                    }
                }
            }
        }
    }

    /// Runs one of a system's functions with its data.
    pub fn run_system(
        &mut self,
        node: Option<Actor>,
        kind: TypeIndex,
        hook: &'static str,
        code: impl FnOnce(&dyn AnyData, FrameCx) -> Result,
    ) {
        self.run(node, kind, hook, |cx| {
            let system = cx.world.records.state.systems.get(&kind).and_then(|system| system.value.as_ref());
            system.map_or(Ok(()), |system| code(&**system, cx))
        });
        self.records.trace(self.catalog, node, || None);
    }

    fn render_type(&mut self, kind: TypeIndex, hook: Hook) {
        let store = self.store.reader();
        if let Some(late) = self.late_rendering(kind).filter(|_| hook == Hook::Render) {
            return self.run(None, kind, hook.name(), |mut cx| {
                (late.at_its_turn)(&mut cx);
                Ok(())
            });
        }
        for node in store.tables_with(kind).flat_map(|table| store.nodes_in(table)) {
            // The first call may show that the hook is not written.
            if !self.catalog[kind].has(hook) {
                return;
            }
            self.render_node(node, kind, hook);
        }
    }

    fn late_rendering(&self, kind: TypeIndex) -> Option<LateRendering> {
        let store = self.store.reader();
        let late = self.hook_table.controller(kind).declared.late_rendering;
        late.filter(|_| store.tables_with(kind).any(|table| store.rows(table) > 0))
    }

    fn render_late(&mut self, kind: TypeIndex) {
        let Some(late) = self.late_rendering(kind) else { return };
        let nodes = &mut Actors::new().list;
        self.run(None, kind, Hook::Render.name(), |mut cx| (late.choose)(&mut cx, nodes));
        nodes.sort_unstable_by_key(|&node| self.store.reader().position(node));
        for &node in &*nodes {
            self.render_node(node, kind, Hook::Render);
        }

        self.run(None, kind, Hook::Render.name(), |mut cx| {
            (late.afterwards)(&mut cx);
            Ok(())
        });
    }

    #[inline]
    fn render_node(&mut self, me: Actor, kind: TypeIndex, hook: Hook) {
        if let Some(value) = self.store.reader().erased(me, kind).ok().filter(|_| self.is_shown(me, kind)) {
            let render = self.hook_table.controller(kind).hooks.render;
            self.run(Some(me), kind, hook.name(), |cx| render(value, hook, &mut RenderCx { cx, me }));
            if self.catalog[kind].has(hook) {
                self.records.trace(self.catalog, Some(me), || None);
            }
        }
    }

    fn is_shown(&self, node: Actor, kind: TypeIndex) -> bool {
        let (world, nodes) = (self.read(), &self.records.state.nodes);
        // The edited world is drawn though it never begins play.
        let unless = Gates::FOR_RENDERING.difference(Gates::NOT_PLAYING.when(self.records.state.mode == Mode::Edited));
        let culled_here = |node| self.host.find(world, node).is_some_and(|views| views.culled);
        let inherits = |node: &Actor| nodes.details(*node).opted_out & Cull::Rendering.bit() == 0;
        let culled_above =
            || nodes.lineage(node).take_while(inherits).filter_map(|node| nodes.details(node).parent).any(culled_here);
        world.may_run(node, kind, unless)
            && !self.host.find(world, node).is_some_and(|views| views.culled || views.broken.contains(&kind))
            && !(self.host.culls && culled_above())
    }

    /// A panic stops this one controller's or system's rendering, on this host alone.
    fn run(&mut self, node: Option<Actor>, kind: TypeIndex, hook: &'static str, code: impl FnOnce(FrameCx) -> Result) {
        self.records.local.reports.enter(Site::new(kind, hook));
        let world = WorldRef { store: self.store.reader(), records: self.records, catalog: self.catalog };
        let cx = FrameCx { world, host: self.host, frame: self.frame };
        match catch(|| code(cx)) {
            Ok(result) => self.host.errors.extend(result.err()),
            Err(panic) => {
                match node.and_then(|node| self.host.views_mut(world, node)) {
                    Some(views) => views.broken.push(kind),
                    None => self.host.broken.push(kind),
                }
                self.records.raise(self.catalog, node, panic.into(), true);
            }
        }
        self.host.errors.drain(..).for_each(|error| self.records.raise(self.catalog, node, error, false));
    }
}
