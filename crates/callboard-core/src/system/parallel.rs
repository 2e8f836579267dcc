//! A system's function over its members, as a loop that any thread can run on its share of them.

use super::System;
use super::code::{Common, Loop, ParallelPass, another_type};
use super::parallel_cx::ParallelCx;
use super::rows::{Columns, Lender, written_kinds};
use crate::base::Result;
use crate::controller::TypeRef;
use crate::world_ref::WorldRef;
use std::sync::Arc;

impl ParallelPass {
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
