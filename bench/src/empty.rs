//! The driver of `empty`: a tick of a world with 500 types and no actors. Each type is a counter whose hook adds 1.

use crate::{hash, time};

/// `$make::<0>()` to `$make::<499>()`, as five arrays of ten arrays of ten.
#[macro_export]
macro_rules! each_type {
    ($make:ident) => { $crate::each_type!(@hundreds $make 0 100 200 300 400) };
    (@hundreds $make:ident $($h:literal)*) => { [$($crate::each_type!(@tens $make $h 0 10 20 30 40 50 60 70 80 90)),*] };
    (@tens $make:ident $h:literal $($t:literal)*) => { [$($crate::each_type!(@ones $make $h $t 0 1 2 3 4 5 6 7 8 9)),*] };
    (@ones $make:ident $h:literal $t:literal $($o:literal)*) => { [$($make::<{ $h + $t + $o }>()),*] };
}

/// Times ticks, a hundred to a sample. To show that the hooks were there, `probe` then spawns an actor with counters 0
/// and 499, which start at their numbers, ticks once, and returns them.
pub fn run<W>(mut world: W, mut tick: impl FnMut(&mut W), probe: impl FnOnce(&mut W) -> [u32; 2]) {
    let ns = time(&mut world, 5, 50, |world, _| (0..100).for_each(|_| tick(std::hint::black_box(world))));
    println!("{} {:016x}", ns / 100.0 / 1e3, hash(probe(&mut world)));
}
