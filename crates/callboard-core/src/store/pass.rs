//! The loop over one column of one table, compiled once for each hook.

use super::access::Access;
use super::gates::{Stretch, Walk};
use super::table::{Frozen, Siblings};
use super::{Mutable, Store};
use crate::base::{QuickIndex, TypeIndex};
use std::any::TypeId;

/// Keeps a loop's place in a register, and writes it out on the way out, by a panic too.
pub(crate) struct Cursor<'a>(pub usize, pub &'a mut usize);

impl Drop for Cursor<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.1 = self.0;
    }
}

impl Store {
    /// Calls `hook` on the `T` of each row in turn. It returns early at a row to stop at, after a hook that
    /// changed a gate, and on an error; the caller goes on from `walk.row`.
    ///
    /// If any of the game's code watches `T`, each row is logged as written to just before its call.
    #[inline(always)]
    pub fn pass<T: 'static, L, X: ?Sized, E>(
        &mut self,
        walk: &mut Walk,
        lent: &mut L,
        extra: &mut X,
        hook: impl Fn(&mut T, &mut L, Access, &mut X) -> Result<(), E>,
    ) -> Result<(), E> {
        let running = self.frozen.types.index.find(TypeId::of::<T>()).column;
        let items = self.frozen.base(walk.table as usize, running).cast::<T>();
        assert!(!items.is_null(), "a pass is over a table that has its type");
        self.walk(
            walk,
            running,
            lent,
            extra,
            #[inline(always)]
            move |lent, access, extra| {
                // SAFETY: the column holds `T` (4) and has this row (1), and the access never hands this value out.
                let item = unsafe { &mut *items.add(access.row) };
                hook(item, lent, Access { lent: items.wrapping_add(access.row).cast(), ..access }, extra)
            },
        )
    }

    /// Like [`pass`](Self::pass), with no controller running.
    #[inline(always)]
    pub fn pass_nodes<L, X: ?Sized, E>(
        &mut self,
        walk: &mut Walk,
        lent: &mut L,
        extra: &mut X,
        hook: impl Fn(&mut L, Access, &mut X) -> Result<(), E>,
    ) -> Result<(), E> {
        self.walk(walk, TypeIndex::NONE, lent, extra, hook)
    }

    #[inline(always)]
    fn walk<L, X: ?Sized, E>(
        &mut self,
        walk: &mut Walk,
        running: TypeIndex,
        lent: &mut L,
        extra: &mut X,
        hook: impl Fn(&mut L, Access, &mut X) -> Result<(), E>,
    ) -> Result<(), E> {
        let (frozen, siblings) = self.frozen.lend(walk.table as usize);
        let (index, owners) = (frozen.types.index.quick(), &frozen.tables[walk.table as usize].owners[..walk.end]);
        rows(index, siblings, owners, frozen, &mut self.mutable, walk, running, lent, extra, hook)
    }
}

/// Each table arrives as an argument of its own. That tells LLVM that no hook can change it, so a hook's look-ups
/// by type are lifted out of the loop.
#[inline(never)]
#[expect(clippy::too_many_arguments, reason = "only arguments can be marked as unaliased")]
fn rows<L, X: ?Sized, E>(
    index: QuickIndex,
    siblings: Siblings,
    owners: &[u32],
    frozen: &Frozen,
    mutable: &mut Mutable,
    walk: &mut Walk,
    running: TypeIndex,
    lent: &mut L,
    extra: &mut X,
    hook: impl Fn(&mut L, Access, &mut X) -> Result<(), E>,
) -> Result<(), E> {
    let (table, mut rest) = (walk.table as usize, Walk { end: owners.len(), ..*walk });
    let mut cursor = Cursor(walk.row, &mut walk.row);
    // How many words to look ahead. It starts short, or hooks that each change a gate would take quadratic time.
    // Rows that must be logged all come as picks, so that the inner loop is the same for every type.
    let logged = frozen.types[running].watchers.observed();
    let (mut reach, most) = if logged { (0, 0) } else { (1, 1 << 14) };
    // The rows that are left in a word that has many short runs. Each is a run of its own.
    let mut picks = 0_u64;
    loop {
        let mut end = 0;
        if picks == 0 {
            rest.row = cursor.0;
            let planes = &mut mutable.gates[table];
            let Stretch { rows, picks: found } = planes.stretch(&rest, reach);
            (cursor.0, end, picks, reach) = (rows.start, rows.end, found, (reach * 2).min(most));
            if !rows.is_empty() {
                planes.written.mark_all(rows);
            }
        }
        if picks != 0 {
            cursor.0 = (cursor.0 & !63) + picks.trailing_zeros() as usize;
            (end, picks) = (cursor.0 + 1, picks & (picks - 1));
        }
        let end = end.min(owners.len());
        if cursor.0 >= end {
            return Ok(());
        }
        if logged {
            // The log may clone the value, and a panic in that is this row's.
            cursor.0 += 1;
            mutable.log_row(frozen, table, cursor.0 - 1, running);
            cursor.0 -= 1;
        }
        // The test is at the bottom, so that LLVM sees that the hook runs at least once and may lift its loads.
        loop {
            let row = cursor.0;
            cursor.0 = row.wrapping_add(1);
            // SAFETY: `row` is below `owners.len()`.
            let slot = unsafe { *owners.get_unchecked(row) };
            let gates_changed = &mut false;
            let access = Access {
                index,
                frozen,
                mutable,
                gates_changed,
                siblings,
                row,
                slot,
                running,
                lent: std::ptr::null(),
                fast: true,
            };
            hook(lent, access, extra)?;
            if *gates_changed {
                return Ok(());
            }
            if cursor.0 == end {
                break;
            }
        }
    }
}
