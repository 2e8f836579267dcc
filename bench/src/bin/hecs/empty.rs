//! empty. hecs registers nothing, so its tick is one prepared query for each type.

use hecs::{PreparedQuery, World};

struct Counter<const K: u32>(u32);

type Pass = Box<dyn FnMut(&mut World)>;

#[inline(never)]
fn pass<const K: u32>() -> Pass {
    let mut query = PreparedQuery::<&mut Counter<K>>::new();
    Box::new(move |world| query.query_mut(world).for_each(|counter| counter.0 += 1))
}

const fn maker<const K: u32>() -> fn() -> Pass {
    pass::<K>
}

pub fn run(_: &str) {
    let passes = peers::each_type!(maker).as_flattened().as_flattened().iter().map(|make| make()).collect();
    let tick = |(world, passes): &mut (World, Vec<Pass>)| passes.iter_mut().for_each(|pass| pass(world));
    peers::empty::run((World::new(), passes), tick, |game| {
        let entity = game.0.spawn((Counter::<0>(0), Counter::<499>(499)));
        tick(game);
        let (first, last) = game.0.query_one_mut::<(&Counter<0>, &Counter<499>)>(entity).unwrap();
        [first.0, last.0]
    });
}
