//! What the runtime promises to be cheap, counted in calls and allocations.

use crate::support::*;
use std::cell::Cell;

thread_local! {
    /// How often a `Counted` was cloned or compared.
    static TOUCHES: Cell<usize> = const { Cell::new(0) };
}

#[derive(Debug, Serialize, Deserialize)]
struct Counted(u32);
impl Controller for Counted {}

impl Clone for Counted {
    fn clone(&self) -> Self {
        TOUCHES.set(TOUCHES.get() + 1);
        Self(self.0)
    }
}

impl PartialEq for Counted {
    fn eq(&self, other: &Self) -> bool {
        TOUCHES.set(TOUCHES.get() + 1);
        self.0 == other.0
    }
}

data! { struct Watcher; }

impl System for Watcher {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Counted>()).react_to_actor(Trigger::changed::<Counted>(), |_, _| Ok(()));
    }
}

fn crowd(size: usize, watched: bool) -> (World, Vec<Actor>) {
    let mut app = App::builder();
    app.controller::<Counted>("Counted").controller::<Health>("Health");
    if watched {
        app.system("Watcher", Watcher);
    }
    let mut world = World::new(&app.build().unwrap(), 0);
    let actors = world.edit(|cx| (0..size).map(|_| cx.spawn(Counted(0)).unwrap()).collect());
    (0..2).for_each(|_| world.step(&Inputs::new()));
    (world, actors)
}

fn touches(work: impl FnOnce()) -> usize {
    TOUCHES.set(0);
    work();
    TOUCHES.get()
}

#[test]
fn watching_costs_by_the_actors_written_to_and_an_unwatched_type_pays_nothing() {
    let cost = |size, watched| {
        let (mut world, actors) = crowd(size, watched);
        touches(|| {
            world.edit(|cx| actors[..3].repeat(5).into_iter().for_each(|it| cx.of_mut::<Counted>(it).unwrap().0 += 1));
            world.step(&Inputs::new());
        })
    };
    assert_eq!([cost(10, true), cost(1000, true), cost(1000, false)], [6, 6, 0]);
}

#[test]
fn a_snapshot_and_a_restore_copy_only_the_neighbours_of_what_was_written() {
    let (mut world, actors) = crowd(1000, false);
    let (first, mut second) = (world.snapshot(), world.snapshot());
    world.edit(|cx| cx.of_mut::<Counted>(actors[500]).unwrap().0 = 1);
    world.step(&Inputs::new());
    assert_eq!([touches(|| world.snapshot_into(&mut second)), touches(|| world.restore(&first))], [64, 64]);
}

#[test]
fn a_failed_look_up_allocates_nothing() {
    let (mut world, actors) = crowd(2, false);
    world.edit(|cx| cx.destroy(actors[1]));
    world.edit(|cx| {
        let counted = allocation_counter::measure(|| {
            assert!(cx.of::<Health>(actors[0]).is_err() && cx.of_mut::<Counted>(actors[1]).is_err());
        });
        assert_eq!(counted.count_total, 0);
    });
}

#[test]
fn a_history_of_a_steady_game_allocates_nothing_to_save_and_restore() {
    let (mut world, mut history) = (crowd(100, false).0, History::new(8));
    world.step(Inputs::new().join(Player::FIRST));
    history.save(&world);
    let first = world.tick();
    let mut allocations = 0;
    for round in 0..40 {
        let back_to = world.tick().saturating_sub(3).max(first);
        let mut counted = allocation_counter::measure(|| history.restore(back_to, &mut world).unwrap()).count_total;
        for _ in 0..4 {
            world.step(&Inputs::new());
            counted += allocation_counter::measure(|| history.save(&world)).count_total;
        }
        // The first rounds fill the history.
        allocations += if round < 20 { 0 } else { counted };
    }
    assert_eq!(allocations, 0);
}

#[test]
fn a_history_holds_what_never_changes_once() {
    let (mut world, actors) = crowd(10_000, false);
    let hero = world.edit(|cx| cx.spawn(Health { points: 0 }).unwrap());
    let mut history = History::new(600);
    let one = allocation_counter::measure(|| history.save(&world)).bytes_current;
    let all = allocation_counter::measure(|| {
        for _ in 0..600 {
            world.edit(|cx| cx.of_mut::<Health>(hero).unwrap().points += 1);
            world.step(&Inputs::new());
            assert_eq!(touches(|| history.save(&world)), 0);
        }
    });
    assert!(all.bytes_current < 20 * one, "{one} bytes, and then {}", all.bytes_current);

    world.edit(|cx| cx.of_mut::<Counted>(actors[9_000]).unwrap().0 = 7);
    history.restore(history.ticks().next().unwrap(), &mut world).unwrap();
    assert_eq!(world.of::<Counted>(actors[9_000]).unwrap().0, 0);
}

#[test]
fn a_resource_is_copied_only_if_it_was_borrowed_for_writing() {
    let mut world = World::new(&App::builder().resource("Counted", Counted(0)).build().unwrap(), 0);
    let mut snapshot = world.snapshot();
    world.step(&Inputs::new());
    assert_eq!([touches(|| world.snapshot_into(&mut snapshot)), touches(|| world.restore(&snapshot))], [0, 0]);
    world.edit(|cx| cx.resource_mut::<Counted>().unwrap().0 = 1);
    assert_eq!(touches(|| world.restore(&snapshot)), 1);
    assert_eq!(world.resource::<Counted>().unwrap().0, 0);
}

data! { struct Writer(bool); }

impl Controller for Writer {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        if self.0 {
            cx.get_mut::<Counted>()?.0 += 1;
        }
        Ok(())
    }
}

/// A world with a cache that watches `Counted`, in which the actors that `writes` picks write to that in each tick.
fn writers(count: usize, writes: impl Fn(usize) -> bool) -> (World, Vec<Actor>) {
    let mut app = App::builder();
    app.controller::<Counted>("Counted").controller::<Writer>("Writer").controller::<Health>("Health");
    let mut world = World::new(&app.cache::<()>(|watch| _ = watch.controller::<Counted>()).build().unwrap(), 0);
    let actors = world.edit(|cx| (0..count).map(|nth| cx.spawn((Counted(0), Writer(writes(nth)))).unwrap()).collect());
    (0..2).for_each(|_| world.step(&Inputs::new()));
    heard(&mut world);
    (world, actors)
}

/// The nodes that the cache is told of.
fn heard(world: &mut World) -> std::collections::BTreeSet<Actor> {
    let list = |_: &mut (), changes: CacheChanges, cx: &mut WorldCx| {
        changes.nodes(cx).chain(changes.written::<Counted>(cx).map(|written| written.node())).collect()
    };
    world.edit(|cx| cx.cache(list)).unwrap()
}

#[test]
fn a_cache_hears_of_just_the_siblings_that_a_pass_has_written_to() {
    let writes = |nth| nth % 97 == 3 || (2_500..4_700).contains(&nth);
    let (mut world, actors) = writers(5_000, writes);
    world.step(&Inputs::new());
    assert!(heard(&mut world).into_iter().eq((0..5_000).filter(|&nth| writes(nth)).map(|nth| actors[nth])));
    assert!(heard(&mut world).is_empty());
}

#[test]
fn after_a_restore_a_cache_hears_of_what_differs_and_of_what_the_snapshot_had_just_written() {
    let (mut world, actors) = writers(5_000, |_| false);
    world.edit(|cx| cx.of_mut::<Counted>(actors[100]).unwrap().0 = 1);
    let snapshot = world.snapshot();
    world.step(&Inputs::new());
    world.edit(|cx| {
        cx.of_mut::<Counted>(actors[2_000]).unwrap().0 = 1;
        cx.set_enabled::<Counted>(actors[3_000], false).unwrap();
    });
    heard(&mut world);
    world.restore(&snapshot);
    let heard = heard(&mut world);
    assert!([100, 2_000, 3_000].iter().all(|&nth| heard.contains(&actors[nth])) && heard.len() <= 3 * 64);
}

/// The bytes that `job` allocates in a world of `size` items, each of which `item` adds, just after a snapshot.
fn bytes_after_a_snapshot(size: usize, item: fn(&mut WorldCx, Actor, usize), job: impl Fn(&mut World, Actor)) -> u64 {
    let app = cast().prefab("crate", Prefab::new().tagged("prop")).build().unwrap();
    let mut world = World::new(&app, 0);
    let first = world.edit(|cx| cx.spawn(Health { points: 1 })).unwrap();
    world.edit(|cx| (0..size).for_each(|nth| item(cx, first, nth)));
    let mut snapshot = world.snapshot();
    let mut round = || {
        job(&mut world, first);
        world.snapshot_into(&mut snapshot);
    };
    // The world's plain lists grow in some rounds.
    (0..4).map(|_| allocation_counter::measure(&mut round).bytes_total).min().unwrap()
}

#[test]
fn one_more_name_tag_subscription_or_variable_after_a_snapshot_copies_few_of_the_others() {
    let items: [fn(&mut WorldCx, Actor, usize); 4] = [
        |cx, _, nth| _ = cx.spawn(Spawn::new(()).named(&nth.to_string())).unwrap(),
        |cx, _, _| _ = cx.spawn(Spawn::prefab("crate")).unwrap(),
        |cx, first, _| {
            let listener = cx.spawn(()).unwrap();
            cx.as_actor(listener, |cx| cx.subscribe::<Ping>(first)).unwrap().unwrap();
        },
        |cx, first, nth| cx.set_var(first, &nth.to_string(), true).unwrap(),
    ];
    for (case, item) in items.into_iter().enumerate() {
        let nth = Cell::new(10_000);
        let one_more = |world: &mut World, first| world.edit(|cx| item(cx, first, nth.replace(nth.get() + 1)));
        let bytes = bytes_after_a_snapshot(5_000, item, one_more);
        assert!(bytes < 12_000, "case {case} allocated {bytes} bytes");
    }
}

#[test]
fn a_look_up_of_a_missing_name_allocates_nothing() {
    let app = cast().prefab("chest", Prefab::new().named("chest").var("gold", 5)).level("cave", Level::new()).build();
    World::new(&app.unwrap(), 0).edit(|cx| {
        let chest = cx.spawn(Spawn::prefab("chest")).unwrap();
        let mut probe = || {
            assert!(cx.var::<u32>(chest, "golf").is_err() && cx.find("chess").is_err());
            assert!(cx.spawn(Spawn::prefab("chess")).is_err() && cx.add_level("cove").is_err());
            assert!(cx.value_of(chest, "Wealth").is_err());
        };
        // The app lists its prefabs and its levels once.
        probe();
        assert_eq!(allocation_counter::measure(probe).count_total, 0);
    });
}
