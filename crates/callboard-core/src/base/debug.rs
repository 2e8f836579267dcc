//! Two ways to have `Debug` where it cannot be derived.

/// Each type shows its message, since `Debug` is what `main` and `unwrap` print.
macro_rules! debug_as_display {
    ($($type:ty),*) => {$(
        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    )*};
}
pub(crate) use debug_as_display;

/// Each type shows its name, and the answers of these methods.
macro_rules! debug {
    ($($name:ident $(<$($life:lifetime)? $(,)? $($type:ident)?>)? { $($method:ident),* })*) => {$(
        impl$(<$($type)?>)? std::fmt::Debug for $name$(<$($life,)? $($type)?>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.debug_struct(stringify!($name))$(.field(stringify!($method), &self.$method()))*.finish_non_exhaustive()
            }
        }
    )*};
}
pub(crate) use debug;
