//! Running a system over its group on several threads.
//!
//! No member can see what another does, and what they leave behind is taken in the order of their rows. So the result
//! does not depend on how the group is cut, nor on which thread is first.

use super::System;
use super::code::{Common, Loop, ParallelPass, another_type};
use super::firing::Occasion;
use super::parallel_cx::{Deferred, Outbox, ParallelCx};
use super::rows::{Columns, Lender, written_kinds};
use super::table::BuiltSystem;
use crate::base::{AnyData, KEPT_CAPACITY, Result, TypeIndex};
use crate::controller::TypeRef;
use crate::dispatcher::Dispatcher;
use crate::report::Site;
use crate::scratch::Buffers;
use crate::store::Share;
use crate::world_ref::WorldRef;
use std::sync::{Arc, PoisonError};

impl ParallelPass {
    /// A system's function as a loop that any thread can run on its share of the members.
    pub fn new<S: System, C: Columns>(
        run: impl Fn(&S, C::Row<'_>, &mut ParallelCx<S>) -> Result + Send + Sync + 'static,
    ) -> Self {
        let mut columns = Vec::new();
        C::each(&mut |id, name, _| columns.push(TypeRef { id, name }));
        let run: Loop = Arc::new(move |Common { system, records, catalog, deltas }, share, outbox| {
            let (system, world) = (system.get(), WorldRef { store: share.reader(), records, catalog });
            for (nth, rows) in share {
                let (nodes, delta) = (rows.nodes(), deltas[nth]);
                let mut slices = C::lend(&mut Lender(rows)).expect("the app has checked the columns");
                for (row, node) in nodes.enumerate() {
                    ParallelCx::run(world, node, delta, outbox, |cx| {
                        run(system.ok_or_else(another_type)?, C::row(&mut slices, row), cx)
                    });
                }
            }
        });
        Self { columns, written: written_kinds::<C>, run }
    }
}

impl Dispatcher<'_> {
    pub fn run_in_parallel(
        &mut self,
        built: &BuiltSystem,
        data: &mut dyn AnyData,
        pass: &ParallelPass,
        when: Occasion,
    ) {
        let mut buffers = std::mem::take(&mut self.scratch.parallel);
        let Buffers { runs, deltas, outboxes } = &mut buffers;
        self.walk_group(built, when, &mut |this, walk, delta| {
            if let Some(run) = this.store.take_run(walk) {
                runs.push(run);
                deltas.push(delta);
            }
        });
        if runs.rows() > 0 {
            let (outboxes, pieces) = (outboxes.get_mut().unwrap_or_else(PoisonError::into_inner), pieces(runs.rows()));
            outboxes.resize_with(pieces.max(outboxes.len()), Outbox::default);
            self.set_site(built.kind, "group");
            self.records.trace(self.catalog, None, || None);
            // The log of writes may clone values.
            self.guarded((None, built.kind), |this| {
                let (catalog, records) = (this.catalog, &*this.records);

                let common = Common { system: data, records, catalog, deltas };
                this.store.share(runs, (pass.written)(&catalog.types), |all| {
                    spread(all, &mut outboxes[..pieces], &|share, outbox| (pass.run)(common, share, outbox));
                });
                Ok(())
            });
            self.merge(built.kind, data, outboxes, when.ticks);
        }
        runs.clear();
        deltas.clear();
        self.scratch.parallel = buffers;
    }

    fn merge(&mut self, kind: TypeIndex, system: &mut dyn AnyData, outboxes: &mut [Outbox], ticks: u32) {
        // These come first, as any member's work may draw from any stream.
        for (node, rng) in outboxes.iter_mut().flat_map(|outbox| outbox.rngs.drain(..)) {
            self.records.state.nodes.details_mut(node).rng = Some(rng);
        }
        for (node, deferred) in outboxes.iter_mut().flat_map(|outbox| outbox.deferred.drain(..)) {
            match deferred {
                Deferred::Work(mut work) => {
                    let site = Site::new(kind, "afterwards");
                    self.run_for_system(site, Some(node), ticks, |cx| work(system, cx));
                }
                Deferred::Failure(outcome) => {
                    self.set_site(kind, "group");
                    self.report(Some(node), kind, outcome);
                }
            }
        }
        for Outbox { rngs, deferred } in outboxes {
            rngs.shrink_to(KEPT_CAPACITY);
            deferred.shrink_to(KEPT_CAPACITY);
        }
    }
}

/// How many pieces a group is cut into.
#[cfg(feature = "parallel")]
fn pieces(members: usize) -> usize {
    /// Enough that threads finish together, though some members take longer than others.
    const PER_THREAD: usize = 32;
    match rayon::current_num_threads() {
        1 => 1,
        threads => members.min(threads * PER_THREAD),
    }
}

#[cfg(not(feature = "parallel"))]
fn pieces(_: usize) -> usize {
    1
}

/// Runs `work` on as many pieces of a share as there are outboxes.
fn spread(share: Share, outboxes: &mut [Outbox], work: &(dyn Fn(Share, &mut Outbox) + Sync)) {
    #[cfg(feature = "parallel")]
    if let count @ 2.. = outboxes.len() {
        let (shares, outboxes) = (share.split(count / 2, count), outboxes.split_at_mut(count / 2));
        rayon::join(|| spread(shares.0, outboxes.0, work), || spread(shares.1, outboxes.1, work));
        return;
    }
    // On the stack, it shares no cache line with another thread's.
    let mut outbox = std::mem::take(&mut outboxes[0]);
    work(share, &mut outbox);
    outboxes[0] = outbox;
}
