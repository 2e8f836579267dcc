//! An app with as many controller types as there may be. It takes long to compile, so it is run only by name:
//! `cargo test -p callboard-core --test many_types`.

use callboard_core::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Numbered<const ROW: u32, const COLUMN: u32>(u32);

impl<const ROW: u32, const COLUMN: u32> Controller for Numbered<ROW, COLUMN> {}

/// What the test does with one type.
struct Verbs {
    register: fn(&mut AppBuilder, &'static str),
    add: fn(&mut WorldCx, Actor, u32),
    read: fn(&Cx) -> Option<u32>,
}

fn verbs<const ROW: u32, const COLUMN: u32>() -> Verbs {
    Verbs {
        register: |app, name| _ = app.controller::<Numbered<ROW, COLUMN>>(name),
        add: |cx, actor, number| _ = cx.add(actor, Numbered::<ROW, COLUMN>(number)).unwrap(),
        read: |cx| cx.get::<Numbered<ROW, COLUMN>>().ok().map(|it| it.0),
    }
}

macro_rules! thirty_two {
    ($verb:ident $(, $row:ident)?) => {
        thirty_two!(@each $verb [$($row,)?] 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
    };
    (@each $verb:ident $row:tt $($nth:literal)*) => { [$(thirty_two!(@one $verb $row $nth)),*] };
    (@one $verb:ident [$($row:tt)*] $nth:literal) => { $verb::<$($row)* $nth>() };
}

fn row<const ROW: u32>() -> [Verbs; 32] {
    thirty_two!(verbs, ROW)
}

/// Looks every type up from a hook of its own actor.
#[derive(Clone, Serialize, Deserialize)]
struct Census(Vec<u32>);

impl Controller for Census {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.0 = cx.service::<Vec<Verbs>>()?.iter().filter_map(|verbs| (verbs.read)(cx)).collect();
        Ok(())
    }
}

#[test]
fn each_of_1024_controller_types_is_found_saved_and_told_from_the_rest() -> Result {
    let all: Vec<_> = thirty_two!(row).into_iter().flatten().skip(1).collect();
    let mut app = App::builder();
    all.iter().zip(0..).for_each(|(verbs, nth)| (verbs.register)(&mut app, format!("Type{nth}").leak()));
    let app = app.controller::<Census>("Census").service(all).build()?;
    assert_eq!(app.controllers().count(), Limits::CONTROLLER_TYPES);

    // One actor has them all, and others each seventh or hundredth.
    let (mut world, all) = (World::new(&app, 0), app.service::<Vec<Verbs>>()?);
    let shares = [1, 7, 100].map(|stride| (0..all.len() as u32).step_by(stride).collect::<Vec<_>>());
    let actors = shares.each_ref().map(|share| {
        world.edit(|cx| {
            let actor = cx.spawn(Census(Vec::new())).unwrap();
            share.iter().for_each(|&nth| (all[nth as usize].add)(cx, actor, nth));
            actor
        })
    });
    for mut world in [World::from_bytes(&app, &world.to_bytes()?)?, world.clone(), world] {
        world.step(&Inputs::new());
        for (&actor, share) in actors.iter().zip(&shares) {
            assert_eq!(world.of::<Census>(actor)?.0, *share);
        }
        world.validate()?;
    }
    Ok(())
}
