//! A system's function over its members, as a loop that any thread can run on its share of them.

use super::describe::another_type;
use super::rows::Lender;
use super::{Columns, System};
use crate::base::{AnyData, Delta, Result};
use crate::controller::TypeRef;
use crate::cx::{Outbox, ParallelCx, Peek};
use crate::records::{Catalog, Records};
use crate::store::Share;
use std::sync::Arc;

/// What all threads of a pass read.
#[derive(Clone, Copy)]
pub(crate) struct Common<'a> {
    pub system: &'a dyn AnyData,
    pub records: &'a Records,
    pub catalog: &'a Catalog,
    /// One for each run.
    pub deltas: &'a [Delta],
}

type Loop = Arc<dyn Fn(Common, Share, &mut Outbox) + Send + Sync>;

#[derive(Clone)]
pub(crate) struct ParallelPass {
    /// Each with whether it is written to.
    pub columns: Vec<(TypeRef, bool)>,
    pub run: Loop,
}

impl ParallelPass {
    pub fn new<S: System, C: Columns>(
        run: impl Fn(&S, C::Row<'_>, &mut ParallelCx<S>) -> Result + Send + Sync + 'static,
    ) -> Self {
        let mut columns = Vec::new();
        C::each(&mut |id, name, written| columns.push((TypeRef { id, name }, written)));
        let run: Loop = Arc::new(move |Common { system, records, catalog, deltas }, share, outbox| {
            let (system, look) = (system.get(), Peek { store: share.reader(), records, catalog });
            for (nth, rows) in share {
                let (nodes, delta) = (rows.nodes(), deltas[nth]);
                let mut slices = C::lend(&mut Lender(rows)).expect("the app has checked the columns");
                for (row, node) in nodes.enumerate() {
                    ParallelCx::run(look, node, delta, outbox, |cx| {
                        run(system.ok_or_else(another_type)?, C::row(&mut slices, row), cx)
                    });
                }
            }
        });
        Self { columns, run }
    }
}
