//! Where effects, faults, the trace and timings wait for the host.

use super::effect::Effect;
use super::fault::{Fault, Site, Trace};
use super::repeats::Repeats;
use super::stopwatch::Stopwatch;
use crate::base::TypeIndex;
use litemap::LiteMap;
use std::collections::BTreeSet;

pub(crate) type FaultHandler = Box<dyn FnMut(&Fault) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Reports {
    pub site: Site,
    pub effects: Vec<Effect>,
    /// `Some` while the host wants one.
    pub trace: Option<Vec<Trace>>,
    pub fault_count: u64,
    pub repeats: Repeats,
    /// Set during a step that is only a guess.
    pub muted: bool,
    pub stopwatch: Option<Box<Stopwatch>>,
    pub fault_handler: Option<FaultHandler>,
    /// Events with no typed handler that have been looked into.
    pub unheard: BTreeSet<TypeIndex>,
    /// How often the default handler has seen each hook fail.
    logged: LiteMap<(&'static str, &'static str), u64>,
}

impl Reports {
    pub fn raise(&mut self, fault: &Fault) {
        if self.muted || self.repeats.is_repeat(fault) {
            return;
        }
        self.fault_count += 1;
        match &mut self.fault_handler {
            Some(handler) => handler(fault),
            None => self.log(fault),
        }
    }

    /// Logs a hook's first three faults, and then its 10th, 100th and so on.
    fn log(&mut self, fault: &Fault) {
        let count = self.logged.entry((fault.place.type_name, fault.place.hook)).or_default();
        *count += 1;
        let message = match *count {
            ..=3 => fault.to_string(),
            count if count == 10_u64.pow(count.ilog10()) => format!("{fault} ({count} faults in this hook so far)"),
            _ => return,
        };
        if tracing::enabled!(tracing::Level::ERROR) {
            tracing::error!("{message}");
        } else {
            // With nobody collecting logs, a fault must still be seen.
            _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("callboard: {message}\n"));
        }
    }

    /// A phase begins; `None` when the host takes over.
    #[inline]
    pub fn time_phase(&mut self, phase: Option<&'static str>) {
        if let Some(watch) = &mut self.stopwatch {
            watch.switch(phase.map(|phase| (phase, TypeIndex::NONE)));
        }
    }

    /// This code is about to run.
    #[inline]
    pub fn enter(&mut self, site: Site) {
        self.site = site;
        if let Some(watch) = &mut self.stopwatch {
            watch.charge(site.kind);
        }
    }
}
