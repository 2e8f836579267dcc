//! callboard's side of `empty`. Its 500 types are slow to compile, so it is a program of its own.

use callboard_core::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Counter<const K: u32>(u32);

impl<const K: u32> Controller for Counter<K> {
    fn simulate(&mut self, _: &mut Cx) -> Result {
        self.0 += 1;
        Ok(())
    }
}

fn registrar<const K: u32>() -> fn(&mut AppBuilder, &'static str) {
    |app, name| _ = app.controller::<Counter<K>>(name)
}

fn empty(_: &str) {
    let mut app = App::builder();
    for (number, register) in peers::each_type!(registrar).as_flattened().as_flattened().iter().enumerate() {
        register(&mut app, format!("Counter{number}").leak());
    }
    let inputs = Inputs::new();
    let probe = |world: &mut World| {
        let actor = world.edit(|cx| cx.spawn((Counter::<0>(0), Counter::<499>(499)))).unwrap();
        world.step(&inputs);
        [world.of::<Counter<0>>(actor).unwrap().0, world.of::<Counter<499>>(actor).unwrap().0]
    };
    peers::empty::run(World::new(&app.build().unwrap(), 0), |world| world.step(&inputs), probe);
}

fn main() {
    peers::run(&[("empty", "-", empty)]);
}
