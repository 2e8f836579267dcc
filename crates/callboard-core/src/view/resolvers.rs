//! The views that systems resolve. They are the host's, so nothing here can write to the world's state.

use super::contexts::{Local, RenderCx};
use super::frame::Frame;
use super::render::Renderer;
use crate::base::{Actor, TypeIndex};
use crate::dispatcher::Dispatcher;
use crate::system::BuiltSystem;
use crate::world_ref::WorldRef;

impl Dispatcher<'_> {
    /// Lends out a renderer between two frames.
    pub fn renderer(&mut self, paint: impl FnOnce(&mut Renderer)) {
        let (catalog, hook_table, frame) = (self.catalog, self.hook_table, &Frame::between(self.host));
        paint(&mut Renderer { catalog, hook_table, store: self.store, records: self.records, host: self.host, frame });
    }
}

impl Renderer<'_> {
    fn has_view(&self, system: TypeIndex, node: Actor) -> bool {
        self.host.find(self.read(), node).is_some_and(|views| views.values.iter().any(|(by, _)| *by == system))
    }

    /// A view that outlasted a restore is kept.
    pub fn make_view(&mut self, system: &BuiltSystem, node: Actor) {
        let Some(resolver) = system.code.resolver.as_ref().filter(|_| !self.has_view(system.kind, node)) else {
            return;
        };
        // If it fails, this stands in for it, so that it is not tried again in each frame.
        let mut view: Local = Box::new(Unmade);
        self.run_system(Some(node), system.kind, "view", |value, cx| {
            view = (resolver.make)(value, &mut RenderCx { cx, me: node })?;
            Ok(())
        });
        let world = WorldRef { store: self.store.reader(), records: self.records, catalog: self.catalog };
        if let Some(views) = self.host.views_mut(world, node) {
            views.values.push((system.kind, view));
        }
    }

    pub fn remove_view(&mut self, system: &BuiltSystem, node: Actor) {
        if self.has_view(system.kind, node)
            && let Some(views) = &mut self.host.views[node.slot as usize]
            && let Some((_, view)) = views.values.extract_if(.., |(by, _)| *by == system.kind).last()
        {
            self.hand_back(system, Some(node), view);
        }
    }

    fn hand_back(&mut self, system: &BuiltSystem, node: Option<Actor>, view: Local) {
        if let Some(resolver) = &system.code.resolver {
            self.run_system(node, system.kind, "remove_view", |value, mut cx| (resolver.remove)(value, view, &mut cx));
        }
    }

    /// Drops the views of what has ended or vanished. After a restore, it also gives each member its view.
    pub fn resolve_views(&mut self) {
        let systems = &self.hook_table.systems;
        self.host.sweep(WorldRef { store: self.store.reader(), records: self.records, catalog: self.catalog });
        while let Some((kind, view)) = self.host.orphans.pop() {
            if let Some(system) = systems.all.iter().find(|system| system.kind == kind) {
                self.hand_back(system, None, view);
            }
        }
        if std::mem::replace(&mut self.host.resolved, true) {
            return;
        }
        for system in &systems.resolvers {
            for slot in 0..self.host.views.len() {
                let node = self.host.views[slot].as_ref().map(|views| views.actor);
                if let Some(node) = node.filter(|&node| !self.read().is_member(system.kind, node)) {
                    self.remove_view(system, node);
                }
            }
            self.read().members(system.kind).for_each(|node| self.make_view(system, node));
        }
    }
}

struct Unmade;
