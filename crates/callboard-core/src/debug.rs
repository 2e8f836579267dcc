//! `Debug` for the types that hold code or borrow a whole world, and so cannot derive it.

use crate::app::{AppBuilder, CacheWatch};
use crate::controller::Describe;
use crate::cx::{Cx, WorldCx};
use crate::input::Input;
use crate::inspect::Inspect;
use crate::machine::{DescribeState, DescribeTransition};
use crate::system::{DescribeSystem, Members, ParallelCx, Rows};
use crate::view::{FrameCx, RenderCx};
use crate::world::WorldBuilder;
use std::fmt;

/// Each type shows its name, and the answers of these methods.
macro_rules! debug {
    ($($name:ident $(<$($life:lifetime)? $(,)? $($type:ident)?>)? { $($method:ident),* })*) => {$(
        impl$(<$($type)?>)? fmt::Debug for $name$(<$($life,)? $($type)?>)? {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.debug_struct(stringify!($name))$(.field(stringify!($method), &self.$method()))*.finish_non_exhaustive()
            }
        }
    )*};
}

debug! {
    AppBuilder {}
    CacheWatch {}
    Cx<'_> { tick, me }
    Describe<T> {}
    DescribeState<S> {}
    DescribeSystem<S> {}
    DescribeTransition<'_, S> {}
    FrameCx<'_> { tick, clock }
    Input<'_> {}
    Members<'_, R> {}
    ParallelCx<'_, S> { tick, me }
    RenderCx<'_> { tick, clock, me }
    Rows<'_> { tick }
    WorldBuilder {}
    WorldCx<'_> { tick }
}
