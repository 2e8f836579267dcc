//! The loop over one column of one table, compiled once for each hook.

use super::access::Access;
use super::gates::Walk;
use super::loans::CallNotes;
use super::stretches::{Next, Observer, Stretches};
use super::table::{Frozen, READ, Siblings};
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

/// Enters a pass's last loans, after a panic too.
#[inline(never)]
fn enter_loans(Mutable { loans, writes, .. }: &mut Mutable) {
    if std::thread::panicking() {
        // What the last calls have borrowed is not known.
        writes.mark_table(loans.table, loans.rows.clone());
        loans.bytes.fill(0);
    }
    loans.finish(writes);
}

impl Store {
    /// Calls `hook` on the `T` of each row in turn. It returns early at a row to stop at, after a hook that
    /// changed a gate, and on an error; the caller goes on from `walk.row`.
    ///
    /// If a system watches `T`, each row is logged as written to just before its call. `SCATTERED` says
    /// that the rows seldom lie side by side, and changes nothing but speed.
    #[inline(always)]
    pub fn pass<const SCATTERED: bool, T: 'static, L, X: ?Sized, E>(
        &mut self,
        walk: &mut Walk,
        observer: Observer<X>,
        lent: &mut L,
        extra: &mut X,
        hook: impl Fn(&mut T, &mut L, Access, &mut X) -> Result<(), E>,
    ) -> Result<(), E> {
        let running = self.frozen.types.column_of(TypeId::of::<T>());
        let items = self.frozen.base(walk.table as usize, running).cast::<T>();
        assert!(!items.is_null(), "a pass is over a table that has its type");
        self.walk::<SCATTERED, _, _, _>(
            walk,
            (running, observer),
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

    /// Like [`pass`](Self::pass), but it lends no controller. `running` may be [`TypeIndex::NONE`].
    #[inline(always)]
    pub fn walk<const SCATTERED: bool, L, X: ?Sized, E>(
        &mut self,
        walk: &mut Walk,
        (running, observer): (TypeIndex, Observer<X>),
        lent: &mut L,
        extra: &mut X,
        hook: impl Fn(&mut L, Access, &mut X) -> Result<(), E>,
    ) -> Result<(), E> {
        let (frozen, siblings) = self.frozen.lend(walk.table as usize);
        let (index, owners) = (frozen.types.quick(), &frozen.tables[walk.table as usize].owners[..walk.end]);
        let mut pass = scopeguard::guard(&mut self.mutable, enter_loans);
        rows::<SCATTERED, _, _, _>(
            index, siblings, owners, frozen, &mut pass, walk, running, observer, lent, extra, hook,
        )
    }
}

/// Each table arrives as an argument of its own. That tells LLVM that no hook can change it, so a hook's look-ups
/// by type are lifted out of the loop.
#[inline(never)]
#[expect(clippy::too_many_arguments, reason = "only arguments can be marked as unaliased")]
fn rows<const SCATTERED: bool, L, X: ?Sized, E>(
    index: QuickIndex,
    siblings: Siblings,
    owners: &[u32],
    frozen: &Frozen,
    mutable: &mut Mutable,
    walk: &mut Walk,
    running: TypeIndex,
    observer: Observer<X>,
    lent: &mut L,
    extra: &mut X,
    hook: impl Fn(&mut L, Access, &mut X) -> Result<(), E>,
) -> Result<(), E> {
    let table = walk.table as usize;
    let mut stretches = Stretches::new(Walk { end: owners.len(), ..*walk }, SCATTERED, running, observer);
    while let Some(Next { first, mut end, mut picks }) = stretches.next(frozen, mutable, &mut walk.row, extra) {
        let base = mutable.loans.base;
        assert!(
            base <= first
                && first < end
                && end <= owners.len()
                && (end - 1) - base < mutable.loans.bytes.len()
                && base.is_multiple_of(64)
        );
        let (word, mut cursor, mut borrowed) = (first & !63, Cursor(first, &mut walk.row), 0);
        loop {
            // The test is at the bottom, so that LLVM sees that the hook runs at least once and may lift its loads.
            loop {
                let row = cursor.0;
                cursor.0 = row.wrapping_add(1);
                // SAFETY: a run's rows are below `end`, and no row is picked from the walk's end on, which is `owners.len()`.
                let slot = unsafe { *owners.get_unchecked(row) };
                let (call, null) = (&mut CallNotes::default(), std::ptr::null());
                let access = Access {
                    index,
                    frozen,
                    mutable,
                    call,
                    siblings,
                    table,
                    row,
                    slot,
                    running,
                    lent: null,
                    fast: true,
                    in_pass: true,
                };
                let result = hook(lent, access, extra);
                borrowed |= call.loans;
                if call.loans & READ != 0 {
                    // SAFETY: the bytes reach from `base` to the end of the word that has `end - 1`, and picked rows are in that word.
                    unsafe { *mutable.loans.bytes.get_unchecked_mut(row - base) = call.loans };
                }
                if result.is_err() || call.stops_pass {
                    mutable.loans.borrowed |= borrowed;
                    return result.inspect(|()| stretches.tell_of_last(extra));
                }
                if SCATTERED || cursor.0 == end {
                    break;
                }
            }
            if picks == 0 {
                break;
            }
            cursor.0 = word + picks.trailing_zeros() as usize;
            (end, picks) = (cursor.0 + 1, picks & (picks - 1));
        }
        mutable.loans.borrowed |= borrowed;
    }
    Ok(())
}
