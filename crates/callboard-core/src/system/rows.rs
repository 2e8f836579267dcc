//! A group's members as slices of their tables.

use crate::base::{Actor, LookupError};
use crate::controller::Controller;
use crate::cx::WorldCx;
use crate::store::{Run, Sliced};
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

/// `&T` or `&mut T` for a controller, or a tuple of up to six of those, for [`Rows::columns`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name columns",
    note = "ask for references to controllers, as in `columns::<(&mut Transform, &Speed)>()`"
)]
pub trait Columns: sealed::Sealed {
    /// A slice, or a tuple of slices.
    type Slices<'a>;
    #[doc(hidden)]
    fn borrow<'a>(rows: &'a mut Rows) -> Result<Self::Slices<'a>, LookupError>;
}

mod sealed {
    pub trait Sealed {}

    pub trait Column {
        type Of: 'static;
        type Slice<'a>;
        const WRITES: bool;
        fn narrow(slice: &mut [Self::Of]) -> Self::Slice<'_>;
    }
}

use sealed::{Column, Sealed};

macro_rules! column {
    ($writes:literal $($mut:ident)?) => {
        impl<T: Controller> Column for &$($mut)? T {
            type Of = T;
            type Slice<'a> = &'a $($mut)? [T];
            const WRITES: bool = $writes;
            #[inline]
            fn narrow(slice: &mut [T]) -> Self::Slice<'_> {
                slice
            }
        }

        impl<T: Controller> Sealed for &$($mut)? T {}

        impl<T: Controller> Columns for &$($mut)? T {
            type Slices<'a> = &'a $($mut)? [T];
            #[inline]
            fn borrow<'a>(rows: &'a mut Rows) -> Result<Self::Slices<'a>, LookupError> {
                Ok(<(Self,)>::borrow(rows)?.0)
            }
        }
    };
}

column!(false);
column!(true mut);

macro_rules! columns {
    ($($type:ident $at:tt),*) => {
        impl<$($type: Column),*> Sealed for ($($type,)*) {}

        impl<$($type: Column),*> Columns for ($($type,)*) {
            type Slices<'a> = ($($type::Slice<'a>,)*);
            #[inline]
            fn borrow<'a>(rows: &'a mut Rows) -> Result<Self::Slices<'a>, LookupError> {
                let slices = <($($type::Of,)*)>::slices(&mut rows.cx.store, &rows.run, [$($type::WRITES),*])?;
                Ok(($($type::narrow(slices.$at),)*))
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
