//! Actors that begin and end by the hundred, so that actors of one shape share their list of calls.

use crate::support::*;

data! {
    #[derive(Default)]
    struct Log(Vec<(Actor, u8, usize)>);
    struct Mote<const N: u8>;
    struct Brittle(u8);
}

/// Notes the call, and now and then does something that makes a shared list of calls out of date.
fn meddle(cx: &mut Cx, call: u8) -> Result {
    let (me, others) = (cx.me(), cx.actors::<Mote<0>>().collect::<Vec<_>>());
    let playing = others.iter().filter(|&&other| cx.stage(other) == Stage::Playing).count();
    let log = &mut cx.resource_mut::<Log>()?.0;
    log.push((me, call, playing));
    let mut rng = Rng::new(log.len() as u64, 0);
    let other = others.get(rng.below(64) as usize).copied().unwrap_or(me);
    match rng.below(60) {
        0 => _ = cx.destroy(me),
        1 => _ = cx.destroy(other),
        2 => _ = cx.add(other, Health { points: 1 }),
        3 => _ = cx.add(me, Mote::<2>),
        4 => _ = cx.spawn(Mote::<0>),
        5 => _ = cx.spawn(Spawn::new(Mote::<2>).part_of(other)),
        6 => _ = cx.set_culled(other, Cull::Simulation, true),
        7 => _ = cx.set_parent(other, me),
        8 => _ = cx.set_time_scale(me, 0.5),
        9 => return Err(Error::msg("meant to fail")),
        10 => std::panic::resume_unwind(Box::new("meant to panic")),
        _ => {}
    }
    Ok(())
}

impl<const N: u8> Controller for Mote<N> {
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        cx.set_life_span(cx.ticks(3));
        meddle(cx, N)
    }
    fn end_play(&mut self, _: EndReason, cx: &mut Cx) -> Result {
        meddle(cx, N + 10)
    }
}

impl Controller for Brittle {}

fn app() -> App {
    let mut app = App::builder();
    app.controller::<Mote<0>>("Mote0").controller::<Mote<1>>("Mote1").controller::<Mote<2>>("Mote2");
    app.controller::<Health>("Health").controller::<Brittle>("Brittle").resource("Log", Log::default());
    app.prefab("mote", Prefab::new().with((Mote::<0>, Mote::<1>)).pooled(Pool::new()));
    app.prefab("crate", Prefab::new().with((Health { points: 5 }, Brittle(1))).pooled(Pool::new()));
    app.build().unwrap()
}

#[test]
fn a_crowd_gets_the_same_calls_whether_or_not_it_is_traced() {
    let app = app();
    let [mut plain, mut traced] = [false, true].map(|tracing| {
        let mut world = World::new(&app, 0);
        world.set_tracing(tracing);
        world.on_fault(|_| {});
        world
    });
    for tick in 0..24 {
        for world in [&mut plain, &mut traced] {
            world.edit(|cx| {
                for nth in 0..40 {
                    let spawned = match (tick + nth / 16) % 3 {
                        0 => cx.spawn(Mote::<0>),
                        1 => cx.spawn((Mote::<0>, Mote::<1>)),
                        _ => cx.spawn(Spawn::prefab("mote")),
                    };
                    spawned.unwrap();
                }
            });
            world.step(&Inputs::new());
        }
        assert_eq!(plain.resource::<Log>().unwrap(), traced.resource::<Log>().unwrap());
        assert_eq!((plain.checksum(), plain.fault_count()), (traced.checksum(), traced.fault_count()));
    }
    assert!(plain.resource::<Log>().unwrap().0.len() > 2_000 && plain.fault_count() > 20);
}

#[test]
fn each_spawn_of_a_prefab_has_its_own_overrides_in_any_order() {
    let mut world = World::new(&app(), 0);
    let empty = world.snapshot();
    for round in 0..3 {
        let spawned = world.edit(|cx| {
            let spawn = Spawn::prefab("crate");
            let twice = cx.spawn(spawn.with((Brittle(7), Brittle(8))));
            assert!(matches!(twice, Err(Refusal::DuplicateController("Brittle"))), "{twice:?}");
            [
                cx.spawn(spawn),
                cx.spawn(spawn.with(Brittle(2))),
                cx.spawn(spawn.with((Brittle(3), Health { points: 6 }))),
                cx.spawn(spawn.with((Mote::<1>, Health { points: 7 }))),
                cx.spawn(spawn.with(Brittle(4))),
            ]
            .map(Result::unwrap)
        });
        let read =
            |it| (world.of::<Health>(it).unwrap().points, world.of::<Brittle>(it).unwrap().0, world.has::<Mote<1>>(it));
        assert_eq!(spawned.map(read), [(5, 1, false), (5, 2, false), (6, 3, false), (7, 1, true), (5, 4, false)]);
        if round == 1 {
            // The tables get other numbers this time.
            world.restore(&empty);
            world.edit(|cx| cx.spawn(Brittle(0))).unwrap();
        }
    }
}

#[test]
fn a_parent_is_known_in_every_copy_and_not_to_a_stale_handle() {
    let app = app();
    let mut world = World::new(&app, 0);
    let [first, second, child] = [0, 1, 2].map(|nth| world.edit(|cx| cx.spawn(Brittle(nth))).unwrap());
    world.edit(|cx| cx.set_parent(child, first)).unwrap();
    let (snapshot, loaded) = (world.snapshot(), World::from_bytes(&app, &world.to_bytes().unwrap()).unwrap());
    world.edit(|cx| cx.destroy(child));
    (0..2).for_each(|_| world.step(&Inputs::new()));
    let heir = world.edit(|cx| cx.spawn(Spawn::new(Brittle(3)).parent(second))).unwrap();
    assert_eq!((heir.index(), world.parent(heir), world.parent(child)), (child.index(), Some(second), None));
    world.restore(&snapshot);
    assert_eq!([world.parent(child), loaded.parent(child), world.parent(heir)], [Some(first), Some(first), None]);
}
