//! Describing the code that is running, for a fault or the trace.

use super::fault::{Fault, Site, Trace};
use crate::base::{Actor, Error, TypeIndex};
use crate::catalog::Catalog;
use crate::hook::Hook;
use crate::state::Records;
use std::sync::Arc;

impl Records {
    /// Describes the code that is running on `node`.
    pub fn place(&self, catalog: &Catalog, node: Option<Actor>) -> Trace {
        let (site, nodes) = (self.local.reports.site, &self.state.nodes);
        let known = node.filter(|node| (node.slot as usize) < nodes.all().len());
        Trace {
            tick: self.state.clock.tick,
            actor: node,
            actor_name: known.and_then(|node| nodes.labels(node)?.name.as_deref().map(Arc::from)),
            type_name: catalog.name(site.kind),
            hook: site.hook,
            detail: catalog.name(site.event).into(),
        }
    }

    #[cold]
    pub fn raise(&mut self, catalog: &Catalog, node: Option<Actor>, error: Error, panicked: bool) {
        let fault = Fault { place: self.place(catalog, node), error: Arc::new(error), panicked };
        self.local.reports.raise(&fault);
    }

    #[inline]
    pub fn is_tracing(&self) -> bool {
        self.local.reports.trace.is_some()
    }

    /// Adds the code that is running to the trace, if the host wants one.
    #[inline]
    pub fn trace(&mut self, catalog: &Catalog, node: Option<Actor>, detail: impl FnOnce() -> Option<String>) {
        if self.is_tracing() {
            self.push_trace(catalog, node, detail());
        }
    }

    /// Traces a controller's hook after its call, since only then is it known whether the hook is written. A machine's
    /// states trace themselves.
    #[inline]
    pub fn trace_hook(&mut self, catalog: &Catalog, node: Actor, kind: TypeIndex, hook: Hook) {
        if self.is_tracing() {
            self.push_hook(catalog, node, kind, hook);
        }
    }

    #[cold]
    #[inline(never)]
    fn push_hook(&mut self, catalog: &Catalog, node: Actor, kind: TypeIndex, hook: Hook) {
        if catalog[kind].has(hook) && !catalog[kind].machine {
            let reason = || format!("{:?}", self.state.nodes[node].reason.unwrap_or(crate::base::EndReason::Destroyed));
            let detail = (hook == Hook::EndPlay).then(reason);
            self.local.reports.site = Site::new(kind, hook.name());
            self.push_trace(catalog, Some(node), detail);
        }
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn push_trace(&mut self, catalog: &Catalog, node: Option<Actor>, detail: Option<String>) {
        let place = self.place(catalog, node);
        let entry = Trace { detail: detail.unwrap_or(place.detail), ..place };
        if let Some(trace) = &mut self.local.reports.trace {
            trace.push(entry);
        }
    }
}
