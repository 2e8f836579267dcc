//! The views that systems resolve. They are the host's, so nothing here can write to the world's state.

use super::Director;
use super::render::Painter;
use super::systems::Wired;
use crate::base::{Actor, Kind};
use crate::cx::{Frame, Local, Peek, RenderCx};

impl Director<'_> {
    /// Lends out a painter between two frames.
    pub(super) fn painter(&mut self, paint: impl FnOnce(&mut Painter)) {
        let (catalog, cast, frame) = (self.catalog, self.cast, &Frame::between(self.host));
        paint(&mut Painter { catalog, cast, store: self.store, records: self.records, host: self.host, frame });
    }
}

impl Painter<'_> {
    fn has_view(&self, system: Kind, node: Actor) -> bool {
        self.host.find(self.look(), node).is_some_and(|views| views.values.iter().any(|(by, _)| *by == system))
    }

    /// A view that outlasted a restore is kept.
    pub fn make_view(&mut self, system: &Wired, node: Actor) {
        let Some(resolver) = system.code.resolver.as_ref().filter(|_| !self.has_view(system.kind, node)) else {
            return;
        };
        // If it fails, this stands in for it, so that it is not tried again in each frame.
        let mut view: Local = Box::new(Unmade);
        self.run_system(Some(node), system.kind, "view", |value, cx| {
            view = (resolver.make)(value, &mut RenderCx { cx, me: node })?;
            Ok(())
        });
        let look = Peek { store: self.store.reader(), records: self.records, catalog: self.catalog };
        self.host
            .views_mut(look, node)
            .into_iter()
            .zip([view])
            .for_each(|(views, view)| views.values.push((system.kind, view)));
    }

    pub fn remove_view(&mut self, system: &Wired, node: Actor) {
        if self.has_view(system.kind, node)
            && let Some(views) = &mut self.host.views[node.slot as usize]
            && let Some((_, view)) = views.values.extract_if(.., |(by, _)| *by == system.kind).last()
        {
            self.hand_back(system, Some(node), view);
        }
    }

    fn hand_back(&mut self, system: &Wired, node: Option<Actor>, view: Local) {
        if let Some(resolver) = &system.code.resolver {
            self.run_system(node, system.kind, "remove_view", |value, mut cx| (resolver.remove)(value, view, &mut cx));
        }
    }

    /// Drops the views of what has ended or vanished. After a restore, it also gives each member its view.
    pub fn resolve_views(&mut self) {
        let (look, systems) =
            (Peek { store: self.store.reader(), records: self.records, catalog: self.catalog }, &self.cast.systems);
        self.host.sweep(look);
        while let Some((kind, view)) = self.host.orphans.pop() {
            let system = systems.all.iter().find(|system| system.kind == kind);
            system.into_iter().zip([view]).for_each(|(system, view)| self.hand_back(system, None, view));
        }
        if std::mem::replace(&mut self.host.resolved, true) {
            return;
        }
        for system in systems.resolvers.iter().map(|&number| &systems.all[number]) {
            for slot in 0..self.host.views.len() {
                let node = self.host.views[slot].as_ref().map(|views| views.actor);
                if let Some(node) = node.filter(|&node| !self.look().is_member(system.kind, node)) {
                    self.remove_view(system, node);
                }
            }
            self.look().members(system.kind).for_each(|node| self.make_view(system, node));
        }
    }
}

struct Unmade;
