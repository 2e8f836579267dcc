//! What a running hook may do with the store.

use super::column::Element;
use super::gates::Gates;
use super::loans::CallNotes;
use super::reader::{Lookup, Place, Reader, Running, failed, find};
use super::table::{Frozen, NO_SLOT, Siblings, Slot};
use super::written::Class;
use super::{Mutable, Store};
use crate::base::{Actor, AnyData, Data, LookupError, Missing, QuickIndex, TypeIndex};
use scopeguard::guard;
use std::any::TypeId;
use std::hint::select_unpredictable;

/// An exclusive borrow of every controller but those that are running.
///
/// It is made afresh for each row and is a handful of words, so that an inlined hook keeps it in registers. For the
/// same reason its slow paths take its fields by value, never `&self`.
pub(crate) struct Access<'a> {
    pub(super) index: QuickIndex<'a>,
    pub(super) frozen: &'a Frozen,
    pub(super) mutable: &'a mut Mutable,
    pub(super) call: &'a mut CallNotes,
    /// The columns of `table`, which has `row`. It is the table of `slot`, or else table 0.
    pub(super) siblings: Siblings<'a>,
    pub(super) table: usize,
    pub(super) row: usize,
    pub(super) slot: u32,
    pub(super) running: TypeIndex,
    /// The address of the running controller, or null.
    pub(super) lent: *const u8,
    /// False sends every look-up down the slow path, which alone checks `Mutable::callers`.
    pub(super) fast: bool,
    /// Whether a pass enters [`CallNotes::loans`] in the record of writes.
    pub(super) in_pass: bool,
}

impl Store {
    /// Access with nothing running, on behalf of a node or of none.
    #[inline]
    pub fn access(&mut self, node: Option<Actor>) -> Access<'_> {
        let (table, row) = node.and_then(|node| self.frozen.row_of(node)).unwrap_or_default();
        self.access_at(node.map_or(NO_SLOT, |node| node.slot), table, row)
    }

    /// [`access`](Self::access), if the node is in a table and has no gate at all.
    #[inline(always)]
    pub fn access_open(&mut self, node: Actor) -> Option<Access<'_>> {
        let (table, row) = self.frozen.row_of(node)?;
        if self.mutable.gates[table].is_open(row) { Some(self.access_at(node.slot, table, row)) } else { None }
    }

    /// `table` and `row` are those of `slot`, or else `table` is 0.
    #[inline(always)]
    fn access_at(&mut self, slot: u32, table: usize, row: usize) -> Access<'_> {
        let (frozen, siblings) = self.frozen.lend(table);
        Access {
            index: frozen.types.quick(),
            frozen,
            mutable: &mut self.mutable,
            call: &mut self.call,
            siblings,
            table,
            row,
            slot,
            running: TypeIndex::NONE,
            lent: std::ptr::null(),
            fast: true,
            in_pass: false,
        }
    }

    /// Lends one controller to `hook`, with access to the rest.
    #[inline(always)]
    pub fn run<R>(&mut self, node: Actor, kind: TypeIndex, hook: impl FnOnce(Lent, Access) -> R) -> Result<R, Missing> {
        // A staged value would move if the hook spawned.
        self.flush();
        let Some(&Slot { table, row, .. }) = self.frozen.slot(node) else { return Err(Missing::Gone) };
        let mut access = self.access_at(node.slot, table as usize, row as usize);
        let (value, access) = access.lend(kind, Class::Unknown)?;
        Ok(hook(value, access))
    }

    /// Starts to fetch what [`prefetch`](Self::prefetch) will read.
    #[inline(always)]
    pub fn prefetch_slot(&self, node: Actor) {
        prefetch(self.frozen.slots.as_ptr().wrapping_add(node.slot as usize));
    }

    /// Starts to fetch a controller from memory, for a use that is to come.
    #[inline(always)]
    pub fn prefetch(&self, node: Actor, kind: TypeIndex) {
        if let Some(slot) = self.frozen.slots.get(node.slot as usize) {
            let offset = self.frozen.elements[kind.index()].size * slot.row as usize;
            prefetch(self.frozen.base(slot.table as usize, kind).wrapping_add(offset));
        }
    }
}

/// Starts to fetch what is at an address, if anything is.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, and it takes any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    _ = address;
}

/// The running controller, which its [`Access`] never hands out. It is `&mut dyn AnyData` without the indirect calls.
pub(crate) struct Lent<'a> {
    /// In a column of `element` (3, 4), at a row that it has (1, 2), in a table that is frozen for `'a`.
    cell: *mut u8,
    element: &'a Element,
}

impl<'a> Lent<'a> {
    #[inline(always)]
    pub fn into_typed<T: 'static>(self) -> Option<&'a mut T> {
        // SAFETY: see `cell`; the type is the column's.
        (self.element.id == TypeId::of::<T>()).then(|| unsafe { &mut *self.cell.cast() })
    }

    #[inline(always)]
    pub fn into_dyn(self) -> &'a mut dyn AnyData {
        // SAFETY: see `cell`.
        unsafe { &mut *(self.element.erase)(self.cell) }
    }
}

impl Mutable {
    /// Marks a controller that is in a table.
    #[inline(always)]
    fn mark(&mut self, frozen: &Frozen, node: Actor, kind: TypeIndex) {
        let Slot { table, row, .. } = frozen.slots[node.slot as usize];
        self.writes.mark(table as usize, frozen.column(table as usize, kind), row as usize, Class::Unknown);
    }

    #[inline(never)]
    fn mark_sibling(&mut self, table: usize, column: u16, row: usize) {
        self.writes.mark(table, column.into(), row, Class::Unknown);
    }
}

/// The address of a controller that is not running, for writing. The write is recorded.
#[inline]
fn cell_mut(
    frozen: &Frozen,
    mutable: &mut Mutable,
    running: Running,
    node: Actor,
    kind: TypeIndex,
) -> Lookup<*mut dyn AnyData> {
    let staged = |column: &mut Box<dyn super::Column>, row| {
        let start = column.start_mut();
        column.cell(start, row)
    };
    let cell = match (Reader { frozen, mutable, running }).place(node, kind)? {
        Place::Table { table, column, row } => {
            mutable.writes.mark(table, column, row, Class::Unknown);
            frozen.tables[table].columns[column].1.cell(frozen.base(table, kind), row)
        }
        Place::Staged { table, column, row } => {
            mutable.writes.mark_node(node.slot);
            staged(&mut mutable.staging.staged_tables[table].as_mut().ok_or(Missing::Gone)?.columns[column].1, row)
        }
        Place::Added { column } => {
            mutable.writes.mark_node(node.slot);
            staged(&mut mutable.staging.added.get_mut(&node.slot).ok_or(Missing::Gone)?[column].1, 0)
        }
    };
    if frozen.types[kind].watchers.systems {
        // SAFETY: the value is not running, and `&mut Mutable` rules out any other borrow of it that is in use.
        mutable.log(node, kind, |before| before.push_clone(unsafe { &*cell }));
    }
    Ok(cell)
}

/// The slow path of typed look-ups for writing, which is also the usual one for a sibling that systems watch.
#[cold]
#[inline(never)]
fn find_mut<T: Data>(frozen: &Frozen, mutable: &mut Mutable, running: Running, node: Actor) -> Lookup<*mut T> {
    let kind = frozen.types.column_of(TypeId::of::<T>());
    match frozen.cell::<T>(node, kind) {
        Some(cell) if running != (node.slot, kind) && mutable.callers.is_empty() => {
            mutable.mark(frozen, node, kind);
            if frozen.types[kind].watchers.systems {
                // SAFETY: as in `cell_mut`, and the kind was found by `T`.
                unsafe { mutable.log_typed(node, kind, &*cell) };
            }
            Ok(cell)
        }
        _ => cell_mut(frozen, mutable, running, node, kind).map(<*mut _>::cast),
    }
}

impl<'a> Access<'a> {
    #[inline(always)]
    pub fn reader(&self) -> Reader<'_> {
        Reader { frozen: self.frozen, mutable: self.mutable, running: (self.slot, self.running) }
    }

    #[inline(always)]
    pub fn reborrow(&mut self) -> Access<'_> {
        Access { mutable: self.mutable, call: self.call, ..*self }
    }

    /// The node on whose behalf this access is, or a handle to nothing.
    #[inline(always)]
    pub fn node(&self) -> Actor {
        self.reader().handle(self.slot)
    }

    #[inline(always)]
    pub fn has_node(&self) -> bool {
        self.slot != NO_SLOT
    }

    #[inline(always)]
    pub fn running(&self) -> TypeIndex {
        self.running
    }

    /// Whether this is the access that the runtime gave a hook, and no gate has changed since.
    #[inline(always)]
    pub fn is_undisturbed(&self) -> bool {
        self.fast && !self.call.stops_pass
    }

    /// How many calls from one controller into another are under way.
    pub fn depth(&self) -> usize {
        self.mutable.callers.len()
    }

    /// The address of a sibling of the running controller, if the fast path may have it.
    #[inline(always)]
    fn sibling<T: 'static>(&self, writing: bool) -> Option<*mut T> {
        let (running, fast) = (self.running, self.fast);
        let base = self.siblings.get(
            TypeId::of::<T>(),
            #[inline(always)]
            move |sibling| {
                let open = fast & (sibling.kind != running) & !(writing & sibling.logged);
                select_unpredictable(open, sibling.base.0, std::ptr::null_mut())
            },
        );
        // SAFETY: a base that is not null is of a column of `T` (3, 4) in the table that has `row` (1).
        (!base.is_null()).then(|| unsafe { base.cast::<T>().add(self.row) })
    }

    /// The address of any node's controller, if the fast path may have it.
    #[inline(always)]
    fn anywhere<T: 'static>(&self, node: Actor) -> Option<*mut T> {
        let column = self.index.get(TypeId::of::<T>(), |found| found.column);
        let cell = self.frozen.cell::<T>(node, select_unpredictable(self.fast, column, TypeIndex::NONE))?;
        // Values without a size may share the running one's address, and then merely take the slow path.
        (cell.cast_const().cast() != self.lent).then_some(cell)
    }

    #[inline(always)]
    fn shared<T: 'static>(&self, fast: Option<*mut T>, node: impl FnOnce() -> Actor) -> Result<&T, LookupError> {
        let cell = match fast {
            Some(cell) => cell.cast_const(),
            None => {
                let (node, running) = (node(), (self.slot, self.running));
                find(self.frozen, self.mutable, running, node, TypeId::of::<T>()).map_err(failed::<T>(node))?.cast()
            }
        };
        // SAFETY: it is a `T` (4) that is not running, and a write to it needs `&mut self`.
        Ok(unsafe { &*cell })
    }

    #[inline(always)]
    fn slow_mut<T: Data>(&mut self, node: Actor) -> Result<*mut T, LookupError> {
        find_mut(self.frozen, self.mutable, (self.slot, self.running), node).map_err(failed::<T>(node))
    }

    #[inline(always)]
    pub fn get<T: 'static>(&self) -> Result<&T, LookupError> {
        self.shared(self.sibling(false), || self.node())
    }

    #[inline(always)]
    pub fn of<T: 'static>(&self, node: Actor) -> Result<&T, LookupError> {
        self.shared(self.anywhere(node), || node)
    }

    #[inline(always)]
    pub fn get_mut<T: Data>(&mut self) -> Result<&mut T, LookupError> {
        let cell = match self.sibling(true) {
            Some(cell) if self.in_pass => {
                self.call.loans |= self.siblings.get(TypeId::of::<T>(), |sibling| sibling.loan);
                cell
            }
            Some(cell) => {
                self.mutable.mark_sibling(self.table, self.siblings.get(TypeId::of::<T>(), |it| it.column), self.row);
                cell
            }
            None => self.slow_mut(self.node())?,
        };
        // SAFETY: it is a `T` (4) that is not running, and every other borrow of it is tied to `self`.
        Ok(unsafe { &mut *cell })
    }

    #[inline(always)]
    fn address_mut<T: Data>(&mut self, node: Actor) -> Result<*mut T, LookupError> {
        let Some(cell) = self.anywhere::<T>(node) else { return self.slow_mut(node) };
        self.mutable.mark(self.frozen, node, self.index.get(TypeId::of::<T>(), |found| found.column));
        let watched = self.index.get(TypeId::of::<T>(), |found| found.watched);
        if watched != TypeIndex::NONE {
            // SAFETY: as in `cell_mut`, and the kind was found by `T`.
            unsafe { self.mutable.log_typed(node, watched, &*cell) };
        }
        Ok(cell)
    }

    #[inline(always)]
    pub fn of_mut<T: Data>(&mut self, node: Actor) -> Result<&mut T, LookupError> {
        // SAFETY: as in `get_mut`.
        self.address_mut(node).map(|cell| unsafe { &mut *cell })
    }

    pub fn erased_mut(&mut self, node: Actor, kind: TypeIndex) -> Result<&mut dyn AnyData, Missing> {
        // SAFETY: as in `get_mut`.
        cell_mut(self.frozen, self.mutable, (self.slot, self.running), node, kind).map(|cell| unsafe { &mut *cell })
    }

    /// Lends a controller of this access's own node, with access to the rest.
    #[inline(always)]
    pub fn lend(&mut self, kind: TypeIndex, class: Class) -> Result<(Lent<'_>, Access<'_>), Missing> {
        assert!(self.running == TypeIndex::NONE && self.fast, "nothing else is running");

        let (base, element) = (self.frozen.base(self.table, kind), &self.frozen.elements[kind.index()]);
        if base.is_null() {
            return Err(Missing::NoController);
        }
        self.mutable.writes.mark(self.table, self.frozen.column(self.table, kind), self.row, class);
        if self.frozen.types[kind].watchers.systems {
            self.mutable.log_row(self.frozen, self.table, self.row, kind);
        }
        let cell = base.wrapping_add(element.size * self.row);
        Ok((Lent { cell, element }, Access { running: kind, lent: cell, ..self.reborrow() }))
    }

    /// Lends a controller to `call`, with access on its behalf to all that are not running further up.
    pub fn call<T: Data, R>(&mut self, node: Actor, call: impl FnOnce(&mut T, Access) -> R) -> Result<R, LookupError> {
        let (cell, kind) = (self.slow_mut::<T>(node)?, self.frozen.types.column_of(TypeId::of::<T>()));
        self.mutable.callers.push((self.slot, self.running));
        // The value is moved to the stack for the call, since a staged one would move if the call spawned.
        // SAFETY: the cell holds a `T` that is not borrowed, and the guard puts it back even if the call panics.
        let mut loan = guard((self, unsafe { cell.read() }), |(access, value)| {
            access.mutable.callers.pop();
            // Nothing leaves the store while an access exists, so the place is still there.
            let Ok(cell) = access.slow_mut::<T>(node) else { std::process::abort() };
            // SAFETY: the cell holds the value's stale bits, which nothing could reach, as it was marked as running.
            unsafe { cell.write(value) }
        });
        let (access, value) = &mut *loan;
        Ok(call(value, Access { slot: node.slot, running: kind, fast: false, ..access.reborrow() }))
    }

    /// Gives `call` access on behalf of another node, with none of that node's controllers running.
    pub fn on_behalf<R>(&mut self, node: Actor, call: impl FnOnce(Access) -> R) -> R {
        self.mutable.callers.push((self.slot, self.running));
        let mut caller = guard(self, |access| _ = access.mutable.callers.pop());
        call(Access { slot: node.slot, running: TypeIndex::NONE, fast: false, ..caller.reborrow() })
    }

    /// Replaces the gates of a node that is in a table.
    #[inline]
    pub fn set_gates(&mut self, node: Actor, gates: Gates) {
        if let Some((table, row)) = self.frozen.row_of(node) {
            self.mutable.gates[table].set(row, gates);
            self.call.stops_pass = true;
        }
    }

    /// Takes some gates from a node that is in a table, and gives it others, at least one.
    #[inline(always)]
    pub fn turn_gates(&mut self, node: Actor, open: Gates, close: Gates) {
        if let Some((table, row)) = self.frozen.row_of(node) {
            self.mutable.gates[table].turn(row, open, close);
            self.call.stops_pass = true;
        }
    }

    /// Keeps one controller of a node that is in a table out of passes, or lets it back in.
    pub fn set_blocked(&mut self, node: Actor, kind: TypeIndex, blocked: bool) {
        if let Some((table, row)) = self.frozen.row_of(node) {
            self.mutable.gates[table].set_blocked(row, kind, blocked);
            self.call.stops_pass = true;
        }
    }
}

/// Hands out up to six controllers for writing, no two of which are the same.
pub(crate) struct Disjoint<'a> {
    access: Access<'a>,
    taken: [Option<(Actor, TypeId)>; 6],
}

impl<'a> Disjoint<'a> {
    #[inline]
    pub fn new(access: Access<'a>) -> Self {
        Self { access, taken: [None; 6] }
    }

    #[inline]
    pub fn take<T: Data>(&mut self, node: Actor) -> Result<&'a mut T, LookupError> {
        let key = (node, TypeId::of::<T>());
        match self.taken.iter_mut().find(|taken| taken.is_none_or(|taken| taken == key)) {
            Some(free @ None) => *free = Some(key),
            _ => return Err(failed::<T>(node)(Missing::Running)),
        }
        // SAFETY: as in `get_mut`. It was not taken before, and finding one controller moves no other.
        self.access.address_mut(node).map(|cell| unsafe { &mut *cell })
    }
}
