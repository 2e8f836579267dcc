//! One controller type's values in one table, behind a trait that does not name the type.

use crate::base::wire::{Flaw, Reader, Writer};
use crate::base::{AnyData, Boxed, Data, Hasher, Original, Stamps, Stored, catch};
use std::any::{Any, TypeId};
use std::ops::Range;

/// Implemented for `Vec<T>` alone. A method that takes another column or a value panics if its type differs.
///
/// No method but `value`, `hash`, `write`, `save` and `restore` forms a slice of the values, so the rest may run beside a
/// running element.
pub(crate) trait Column: Any + Send + Sync {
    fn element(&self) -> Element;
    fn blank(&self) -> Box<dyn Column>;
    fn len(&self) -> usize;
    fn start(&self) -> *const u8;
    fn start_mut(&mut self) -> *mut u8;
    /// The address of a row, given this column's start.
    fn cell(&self, start: *mut u8, row: usize) -> *mut dyn AnyData;
    /// A value of a column that is not in a table.
    fn value(&self, row: usize) -> Option<&dyn AnyData>;
    fn reserve(&mut self, more: usize);
    fn push_clone(&mut self, value: &dyn AnyData);
    fn push_boxed(&mut self, value: Boxed);
    /// Moves all of `from`'s values to the end of this column.
    fn append(&mut self, from: &mut dyn Column);
    /// Like `take` and `discard_rows`, it fills the gap with the last row.
    fn move_row(&mut self, row: usize, to: &mut dyn Column);
    fn take(&mut self, row: usize) -> Boxed;
    /// Drops the values of these rows in turn, and reports the row and the message of each `Drop` that panics. It never
    /// unwinds, which would leave this column shorter than the others of its table.
    fn discard_rows(&mut self, rows: &[u32], panicked: &mut dyn FnMut(u32, String));
    /// See [`Stamps::save`] and [`Stamps::restore`].
    fn save(&self, stamps: &Stamps, into: &mut Stored, last: &Stored);
    fn restore(&mut self, stamps: &mut Stamps, from: ColumnOriginal, copied: &mut dyn FnMut(Range<usize>));
    fn hash(&self, hasher: &mut Hasher);
    fn write(&self, writer: &mut Writer) -> Result<(), Flaw>;
    /// Adds a value that was saved under this name, and [needs no tree](Reader::needs_tree).
    fn push_read(&mut self, reader: &mut Reader, saved: &str) -> Result<(), Flaw>;
}

type ColumnOriginal<'a> = Original<'a, (&'a dyn Column, &'a Stamps)>;

/// The type of a column's values.
pub(crate) struct Element {
    pub(super) id: TypeId,
    pub(super) size: usize,
    pub(super) erase: fn(*mut u8) -> *mut dyn AnyData,
}

pub(crate) fn column_of<T: Data>() -> Box<dyn Column> {
    Box::new(Vec::<T>::new())
}

const SAME_TYPE: &str = "a column holds one type";

impl dyn Column {
    #[inline]
    pub(super) fn typed<T: 'static>(&mut self) -> &mut Vec<T> {
        (self as &mut dyn Any).downcast_mut().expect(SAME_TYPE)
    }

    /// Drops a row's value, and returns the message if its `Drop` panicked.
    pub(super) fn discard(&mut self, row: usize) -> Option<String> {
        let mut panic = None;
        self.discard_rows(&[row as u32], &mut |_, message| panic = Some(message));
        panic
    }
}

impl<T: Data> Column for Vec<T> {
    fn element(&self) -> Element {
        Element { id: TypeId::of::<T>(), size: size_of::<T>(), erase: |cell| cell.cast::<T>() }
    }
    fn blank(&self) -> Box<dyn Column> {
        column_of::<T>()
    }
    fn len(&self) -> usize {
        Vec::len(self)
    }
    fn start(&self) -> *const u8 {
        self.as_ptr().cast()
    }
    fn start_mut(&mut self) -> *mut u8 {
        self.as_mut_ptr().cast()
    }
    fn cell(&self, start: *mut u8, row: usize) -> *mut dyn AnyData {
        assert!(row < Vec::len(self));
        start.cast::<T>().wrapping_add(row)
    }
    fn value(&self, row: usize) -> Option<&dyn AnyData> {
        Some(self.as_slice().get(row)?)
    }
    fn reserve(&mut self, more: usize) {
        Vec::reserve(self, more);
    }
    fn push_clone(&mut self, value: &dyn AnyData) {
        self.push(value.get::<T>().expect(SAME_TYPE).clone());
    }
    fn push_boxed(&mut self, value: Boxed) {
        self.push(value.take().expect(SAME_TYPE));
    }
    fn append(&mut self, from: &mut dyn Column) {
        Vec::append(self, from.typed());
    }
    fn move_row(&mut self, row: usize, to: &mut dyn Column) {
        to.typed().push(self.swap_remove(row));
    }
    fn take(&mut self, row: usize) -> Boxed {
        Boxed::new(self.swap_remove(row))
    }
    fn discard_rows(&mut self, rows: &[u32], panicked: &mut dyn FnMut(u32, String)) {
        for &row in rows {
            let value = self.swap_remove(row as usize);
            if let Err(panic) = catch(|| drop(value)) {
                panicked(row, panic.to_string());
            }
        }
    }
    fn save(&self, stamps: &Stamps, into: &mut Stored, last: &Stored) {
        stamps.save(self, into, last);
    }
    fn restore(&mut self, stamps: &mut Stamps, from: ColumnOriginal, copied: &mut dyn FnMut(Range<usize>)) {
        let from =
            from.map(|(from, stamps)| (&(from as &dyn Any).downcast_ref::<Self>().expect(SAME_TYPE)[..], stamps));
        stamps.restore(self, from, copied);
    }
    fn hash(&self, hasher: &mut Hasher) {
        hasher.add(self);
    }
    fn write(&self, writer: &mut Writer) -> Result<(), Flaw> {
        writer.add(self)
    }
    fn push_read(&mut self, reader: &mut Reader, saved: &str) -> Result<(), Flaw> {
        reader.unchanged(saved, std::marker::PhantomData).map(|value| self.push(value))
    }
}
