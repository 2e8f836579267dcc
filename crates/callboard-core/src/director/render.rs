//! One frame. Nothing here can write to the world's state.

use super::{Cast, Turn};
use crate::base::{Actor, AnyData, Kind, Result, catch};
use crate::cx::{Frame, FrameCx, Host, Peek, RenderCx};
use crate::records::{Catalog, Cull, Hook, Mode, Records, Site};
use crate::store::{Gates, Store};
use crate::system::RenderJob;

pub(super) struct Painter<'a> {
    pub catalog: &'a Catalog,
    pub cast: &'a Cast,
    pub store: &'a Store,
    pub records: &'a mut Records,
    pub host: &'a mut Host,
    pub frame: &'a Frame<'a>,
}

pub(crate) fn render(
    catalog: &Catalog,
    cast: &Cast,
    store: &Store,
    records: &mut Records,
    host: &mut Host,
    frame: &Frame,
) {
    let mut painter = Painter { catalog, cast, store, records, host, frame };
    frame.note_in(painter.host);
    painter.resolve_views();
    for (turns, hook) in cast.renders.iter().zip([Hook::Render, Hook::AfterRender]) {
        painter.records.local.reports.time_phase(Some(hook.name()));
        for turn in turns {
            match turn {
                Turn::Controller(kind) => painter.render_type(*kind, hook),
                Turn::System(kind, job) => painter.render_system(*kind, hook, job),
            }
        }
    }
    painter.records.local.reports.time_phase(None);
    if let Some(mut handler) = painter.host.render_handler.take() {
        painter.run(None, Kind::NONE, "on_render", |mut cx| {
            let result = handler(&mut cx);
            cx.host.render_handler = Some(handler);
            result
        });
    }
    if let Some(typo) = painter.records.local.typo.take() {
        painter.run(None, Kind::NONE, "render", |_| Err(typo.into()));
    }
}

impl Painter<'_> {
    pub fn look(&self) -> Peek<'_> {
        Peek { store: self.store.reader(), records: self.records, catalog: self.catalog }
    }

    fn render_system(&mut self, kind: Kind, hook: Hook, job: &RenderJob) {
        if !self.records.state.systems.get(&kind).is_some_and(|system| system.on) || self.host.broken.contains(&kind) {
            return;
        }
        match job {
            RenderJob::World(paint) => {
                self.run_system(None, kind, hook.name(), |system, mut cx| paint(system, &mut cx))
            }
            RenderJob::Members(paint) => {
                for me in self.look().members(kind) {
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
        kind: Kind,
        hook: &'static str,
        code: impl FnOnce(&dyn AnyData, FrameCx) -> Result,
    ) {
        self.run(node, kind, hook, |cx| {
            let system = cx.look.records.state.systems.get(&kind).and_then(|system| system.value.as_ref());
            system.map_or(Ok(()), |system| code(&**system, cx))
        });
        self.records.trace(self.catalog, node, || None);
    }

    fn render_type(&mut self, kind: Kind, hook: Hook) {
        let (store, render) = (self.store.reader(), self.cast.member(kind).hooks.render);
        for table in store.tables_with(kind) {
            for row in 0..store.rows(table) {
                if !self.catalog[kind].has(hook) {
                    return;
                }
                let me = store.owner(table, row);
                if let Some(value) = store.erased(me, kind).ok().filter(|_| self.is_shown(me, kind)) {
                    self.run(Some(me), kind, hook.name(), |cx| render(value, hook, &mut RenderCx { cx, me }));
                    if self.catalog[kind].has(hook) {
                        self.records.trace(self.catalog, Some(me), || None);
                    }
                }
            }
        }
    }

    fn is_shown(&self, node: Actor, kind: Kind) -> bool {
        let (look, nodes) = (self.look(), &self.records.state.nodes);
        // The edited world is drawn though it never begins play.
        let unless = Gates::FOR_RENDERING.without(Gates::OFF.when(self.records.state.mode == Mode::Edited));
        let culled_here = |node| self.host.find(look, node).is_some_and(|views| views.culled);
        let inherits = |node: &Actor| nodes.extra(*node).opted_out & Cull::Rendering.bit() == 0;
        let culled_above =
            || nodes.lineage(node).take_while(inherits).filter_map(|node| nodes.extra(node).parent).any(culled_here);
        look.may_run(node, kind, unless)
            && !self.host.find(look, node).is_some_and(|views| views.culled || views.broken.contains(&kind))
            && !(self.host.culls && culled_above())
    }

    /// A panic stops this one controller's or system's rendering, on this host alone.
    fn run(&mut self, node: Option<Actor>, kind: Kind, hook: &'static str, code: impl FnOnce(FrameCx) -> Result) {
        self.records.local.reports.site = Site { kind, hook, event: Kind::NONE };
        self.records.local.reports.time_type(kind);
        let look = Peek { store: self.store.reader(), records: self.records, catalog: self.catalog };
        let cx = FrameCx { look, host: self.host, frame: self.frame };
        match catch(|| code(cx)) {
            Ok(result) => self.host.errors.extend(result.err()),
            Err(panic) => {
                match node.and_then(|node| self.host.views_mut(look, node)) {
                    Some(views) => views.broken.push(kind),
                    None => self.host.broken.push(kind),
                }
                self.records.raise(self.catalog, node, panic.into(), true);
            }
        }
        self.host.errors.drain(..).for_each(|error| self.records.raise(self.catalog, node, error, false));
    }
}
