//! A group's members as slices of their tables.

use crate::base::{Actor, LookupError};
use crate::controller::Controller;
use crate::cx::WorldCx;
use crate::store::{Run, SharedRun, Sliced};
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
        C::borrow(self)
    }

    /// Calls `visit` with each member's controllers, which are asked for as in [`columns`](Self::columns).
    #[inline]
    pub fn for_each<C: Columns>(&mut self, mut visit: impl FnMut(C::Row<'_>)) -> Result<(), LookupError> {
        let (rows, mut slices) = (self.run.len(), C::borrow(self)?);
        for row in 0..rows {
            visit(C::row(&mut slices, row));
        }
        Ok(())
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
    fn borrow<'a>(rows: &'a mut Rows) -> Result<Self::Slices<'a>, LookupError>;
    #[doc(hidden)]
    fn lend<'a>(rows: &mut Lender<'a>) -> Option<Self::Slices<'a>>;
    /// Gives each type, its name, and whether it is written to.
    #[doc(hidden)]
    fn each(visit: &mut dyn FnMut(TypeId, &'static str, bool));
}

/// It is public so that [`Columns`] can mention it, but cannot be reached.
#[expect(missing_debug_implementations, reason = "no game can have one")]
pub struct Lender<'a>(pub(super) SharedRun<'a>);

mod sealed {
    pub trait Sealed {}

    pub trait Column: super::Columns {
        type Of: 'static;
        const WRITES: bool;
        fn narrow(slice: &mut [Self::Of]) -> Self::Slices<'_>;
    }
}

macro_rules! column {
    ($writes:literal $lend:ident $($mut:ident)?) => {
        impl<T: Controller> Column for &$($mut)? T {
            type Of = T;
            const WRITES: bool = $writes;
            #[inline]
            fn narrow(slice: &mut [T]) -> Self::Slices<'_> {
                slice
            }
        }

        impl<T: Controller> Sealed for &$($mut)? T {}

        impl<T: Controller> Columns for &$($mut)? T {
            type Slices<'a> = &'a $($mut)? [T];
            type Row<'a> = &'a $($mut)? T;
            #[inline]
            fn row<'a>(slice: &'a mut Self::Slices<'_>, row: usize) -> Self::Row<'a> {
                &$($mut)? slice[row]
            }
            #[inline]
            fn borrow<'a>(rows: &'a mut Rows) -> Result<Self::Slices<'a>, LookupError> {
                Ok(<(Self,)>::borrow(rows)?.0)
            }
            #[inline]
            fn lend<'a>(rows: &mut Lender<'a>) -> Option<Self::Slices<'a>> {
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
            #[inline]
            fn borrow<'a>(rows: &'a mut Rows) -> Result<Self::Slices<'a>, LookupError> {
                let slices = <($($type::Of,)*)>::slices(&mut rows.cx.store, &rows.run, [$($type::WRITES),*])?;
                Ok(($($type::narrow(slices.$at),)*))
            }
            #[inline]
            fn lend<'a>(rows: &mut Lender<'a>) -> Option<Self::Slices<'a>> {
                Some(($($type::lend(rows)?,)*))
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
