//! A group's members as slices of their tables.

use crate::base::{Actor, LookupError, Types};
use crate::controller::Controller;
use crate::cx::WorldCx;
use crate::store::{Kinds, Run, RunColumns};
use sealed::{Column, Sealed};
use std::any::{TypeId, type_name};
use std::ops::{Deref, DerefMut};

/// Members that lie side by side in one table and share one `dt`. It derefs to a [`WorldCx`].
///
/// How a group is cut into runs is unspecified. A member that is destroyed stays in the run that it is in.
pub struct Rows<'a> {
    pub(crate) cx: WorldCx<'a>,
    pub(crate) run: Run,
}

impl<'a> Rows<'a> {
    /// The members, in the order of the slices. The iterator does not borrow the rows.
    #[inline]
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Actor> + use<'a> {
        self.cx.store.owners(&self.run)
    }

    /// A slice for each controller type that is asked for: `&T` gives `&[T]`, and `&mut T` gives `&mut [T]`.
    ///
    /// Asking for a type that these members lack, or for one type twice, is an error. Every element of a `&mut`
    /// slice counts as written to.
    #[inline]
    pub fn columns<C: Columns>(&mut self) -> Result<C::Slices<'_>, LookupError> {
        C::lend(&mut self.lender::<C>())
    }

    /// Calls `visit` with each member's controllers, which are asked for as in [`columns`](Self::columns).
    #[inline]
    pub fn for_each<C: Columns>(&mut self, mut visit: impl FnMut(C::Row<'_>)) -> Result<(), LookupError> {
        let mut lender = self.lender::<C>();
        let (rows, mut slices) = (lender.0.len(), C::lend(&mut lender)?);
        for row in 0..rows {
            visit(C::row(&mut slices, row));
        }
        Ok(())
    }

    #[inline]
    fn lender<C: Columns>(&mut self) -> Lender<'_> {
        Lender(self.cx.store.lend_run(&self.run, written_kinds::<C>(&self.cx.catalog.types)))
    }
}

impl<'a> Deref for Rows<'a> {
    type Target = WorldCx<'a>;
    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.cx
    }
}

impl DerefMut for Rows<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cx
    }
}

/// `&T` or `&mut T` for a controller, or a tuple of up to six of those, for [`Rows::columns`] and
/// [`react_in_parallel`](super::DescribeSystem::react_in_parallel).
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name columns",
    note = "ask for references to controllers, as in `columns::<(&mut Transform, &Speed)>()`"
)]
pub trait Columns: sealed::Sealed {
    /// A slice, or a tuple of slices.
    type Slices<'a>;
    /// A reference, or a tuple of references.
    type Row<'a>;
    #[doc(hidden)]
    fn row<'a>(slices: &'a mut Self::Slices<'_>, row: usize) -> Self::Row<'a>;

    #[doc(hidden)]
    fn lend<'a>(rows: &mut Lender<'a>) -> Result<Self::Slices<'a>, LookupError>;
    /// Gives each type, its name, and whether it is written to.
    #[doc(hidden)]
    fn each(visit: &mut dyn FnMut(TypeId, &'static str, bool));
}

/// It is public so that [`Columns`] can mention it, but cannot be reached.
#[expect(missing_debug_implementations, reason = "no game can have one")]
pub struct Lender<'a>(pub(super) RunColumns<'a>);

/// The kinds of the columns that are asked for as `&mut`.
#[inline]
pub(super) fn written_kinds<C: Columns>(types: &Types) -> Kinds {
    let (mut kinds, mut count) = (Kinds::default(), 0);
    C::each(&mut |id, _, is_written| {
        if is_written {
            (kinds[count], count) = (types.column_of(id), count + 1);
        }
    });
    kinds
}

mod sealed {
    pub trait Sealed {}

    /// A reference to one controller.
    pub trait Column: super::Columns {}
}

macro_rules! column {
    ($writes:literal $lend:ident $($mut:ident)?) => {
        impl<T: Controller> Column for &$($mut)? T {}

        impl<T: Controller> Sealed for &$($mut)? T {}

        impl<T: Controller> Columns for &$($mut)? T {
            type Slices<'a> = &'a $($mut)? [T];
            type Row<'a> = &'a $($mut)? T;
            #[inline]
            fn row<'a>(slice: &'a mut Self::Slices<'_>, row: usize) -> Self::Row<'a> {
                &$($mut)? slice[row]
            }
            #[inline(always)]
            fn lend<'a>(rows: &mut Lender<'a>) -> Result<Self::Slices<'a>, LookupError> {
                rows.0.$lend()
            }
            fn each(visit: &mut dyn FnMut(TypeId, &'static str, bool)) {
                visit(TypeId::of::<T>(), type_name::<T>(), $writes);
            }
        }
    };
}

column!(false read);
column!(true write mut);

macro_rules! columns {
    ($($type:ident $at:tt),*) => {
        impl<$($type: Column),*> Sealed for ($($type,)*) {}

        impl<$($type: Column),*> Columns for ($($type,)*) {
            type Slices<'a> = ($($type::Slices<'a>,)*);
            type Row<'a> = ($($type::Row<'a>,)*);
            #[inline]
            fn row<'a>(slices: &'a mut Self::Slices<'_>, row: usize) -> Self::Row<'a> {
                ($($type::row(&mut slices.$at, row),)*)
            }
            #[inline(always)]
            fn lend<'a>(rows: &mut Lender<'a>) -> Result<Self::Slices<'a>, LookupError> {
                Ok(($($type::lend(rows)?,)*))
            }
            fn each(visit: &mut dyn FnMut(TypeId, &'static str, bool)) {
                $($type::each(visit);)*
            }
        }
    };
}

columns!(A 0);
columns!(A 0, B 1);
columns!(A 0, B 1, C 2);
columns!(A 0, B 1, C 2, D 3);
columns!(A 0, B 1, C 2, D 3, E 4);
columns!(A 0, B 1, C 2, D 3, E 4, F 5);
