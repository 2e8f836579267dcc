//! Downcasting in a loop, without a call for each value.

use crate::base::AnyData;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

/// Downcasts many values to one type. Only the first costs a call: the rest are known by its vtable.
pub(crate) struct Downcast<T>(Option<NonNull<dyn AnyData>>, PhantomData<T>);

impl<T: 'static> Downcast<T> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(None, PhantomData)
    }

    #[inline(always)]
    pub fn is(&mut self, value: &dyn AnyData) -> bool {
        let pointer = NonNull::from(value);
        if self.0.is_some_and(|seen| ptr::eq(seen.with_addr(pointer.addr()).as_ptr(), pointer.as_ptr())) {
            return true;
        }
        self.0 = is_a::<T>(value).then_some(pointer);
        self.0.is_some()
    }

    #[inline(always)]
    pub fn get<'v>(&mut self, value: &'v dyn AnyData) -> Option<&'v T> {
        // SAFETY: it has the vtable of a `T`. No other type shares that, as it leads to the type's id.
        self.is(value).then(|| unsafe { NonNull::from(value).cast().as_ref() })
    }

    #[inline(always)]
    pub fn get_mut<'v>(&mut self, value: &'v mut dyn AnyData) -> Option<&'v mut T> {
        // SAFETY: as in `get`.
        self.is(value).then(|| unsafe { NonNull::from(value).cast().as_mut() })
    }

    /// For a value that the caller knows to be a `T`. If that has no size, only the first is read at all.
    #[inline(always)]
    pub fn known_mut<'v>(&mut self, value: impl FnOnce() -> &'v mut dyn AnyData) -> Option<&'v mut T> {
        if size_of::<T>() == 0 && self.0.is_some() && !cfg!(debug_assertions) {
            // SAFETY: a `T` has been seen, so the type has a value, and that takes no memory.
            return Some(unsafe { NonNull::dangling().as_mut() });
        }
        self.get_mut(value())
    }
}

#[cold]
#[inline(never)]
fn is_a<T: 'static>(value: &dyn AnyData) -> bool {
    value.get::<T>().is_some()
}
