//! Parts, nested actors and reparenting.

use crate::support::*;

data! { struct Limb; }

impl Controller for Limb {
    fn describe(this: &mut Describe<Self>) {
        this.requires_on_actor::<Health>();
    }
}

/// `body` has the part `arm`, which has the part `hand`, which holds the nested actor `pet`.
fn body() -> Play {
    let named = |name: &str| Prefab::new().named(name).with(A);
    let body = named("body").with(S).part(named("arm").part(named("hand").child(named("pet"))));
    let mut world = Play::new(cast().controller::<Limb>("Limb").prefab("body", body));
    world.make(Spawn::prefab("body"));
    world
}

#[test]
fn a_parts_controllers_start_after_its_actors_own_and_a_nested_actor_starts_by_itself() {
    body().expect(
        "init post_init begin_play",
        "body S.init, body A.init, arm A.init, hand A.init, body S.post_init, pet A.init
         body A.begin_play, arm A.begin_play, hand A.begin_play, body S.begin_play, pet A.begin_play",
    );
}

#[test]
fn a_part_hears_its_actors_events_and_a_nested_actor_does_not() {
    let mut world = body();
    let [body, arm] = ["body", "arm"].map(|name| world.the(name));
    world.edit(|cx| (cx.send(body, Ping), cx.send(arm, Pong)));
    world.expect(
        "on",
        "body A.on(Ping), body S.on(Ping), arm A.on(Ping), hand A.on(Ping), arm A.on(Pong), hand A.on(Pong)",
    );
}

#[test]
fn parts_and_nested_actors_tick_once_and_hear_the_world_once() {
    let mut world = body();
    world.run(1).edit(|cx| cx.broadcast(Ping));
    world.expect(
        "simulate on",
        "body S.simulate, body A.simulate, arm A.simulate, hand A.simulate, pet A.simulate
         body A.on(Ping), body S.on(Ping), arm A.on(Ping), hand A.on(Ping), pet A.on(Ping)",
    );
}

#[test]
fn a_part_takes_its_actors_gates_and_time_and_has_none_of_its_own() {
    let mut world = body();
    let [body, hand] = ["body", "hand"].map(|name| world.the(name));
    world.on("hand A.simulate", |cx| {
        assert_eq!(cx.delta() * 2, cx.ticks(1));
        Ok(())
    });
    world.change(|cx| cx.set_time_scale(body, 0.5));
    world.run(1).forget().change(|cx| cx.set_culled(body, Cull::Simulation, true));
    world.run(1).expect("*", "");
    assert_eq!(world.edit(|cx| cx.set_culled(hand, Cull::Simulation, false)), Err(Refusal::IsPart(hand)));
    assert_eq!(world.edit(|cx| cx.set_time_scale(hand, 1.0)), Err(Refusal::IsPart(hand)));
}

#[test]
fn a_look_up_searches_one_node_and_a_hook_can_name_its_node_and_its_actor() {
    let mut world = body();
    let [body, hand] = ["body", "hand"].map(|name| world.the(name));
    world.on("hand A.simulate", move |cx| {
        assert_eq!((cx.me(), cx.actor()), (hand, body));
        assert_eq!(cx.get::<S>().unwrap_err().why(), Missing::NoController);
        done(cx.of::<S>(cx.actor()))
    });
    assert_eq!(world.run(1).actor_count(), 2);
}

#[test]
fn a_search_for_controllers_stops_at_a_nested_actor() {
    let world = body();
    let found = world.parts_with::<A>(world.the("body")).map(|node| world.name(node).unwrap());
    assert_eq!(found.collect::<Vec<_>>(), ["body", "arm", "hand"]);
}

#[test]
fn destroying_a_part_ends_only_what_is_on_and_below_it() {
    let mut world = body();
    let arm = world.the("arm");
    world.destroy(arm);
    world.run(1).expect("clear simulate", "pet A.clear, hand A.clear, arm A.clear, body S.simulate, body A.simulate");
}

#[test]
fn parts_end_with_their_actor_after_the_nested_actors() {
    let mut world = body();
    let body = world.the("body");
    world.forget().destroy(body);
    world.expect(
        "*",
        "pet A.end_play(Destroyed), pet A.clear
         body S.end_play(Destroyed), hand A.end_play(Destroyed), arm A.end_play(Destroyed), body A.end_play(Destroyed)
         body S.clear, hand A.clear, arm A.clear, body A.clear, body S.post_clear",
    );
}

#[test]
fn a_part_that_is_added_to_a_playing_actor_gets_every_start_hook() {
    let mut world = body();
    let body = world.the("body");
    world.forget().make(Spawn::new(B).part_of(body));
    world.expect("*", "B.awake, B.init, B.scene_awake, B.scene_start, B.begin_play");
}

#[test]
fn a_part_that_a_start_hook_adds_hears_what_is_sent_to_its_actor_afterwards() {
    let mut world = play();
    world.on("A.begin_play", |cx| done(cx.spawn(Spawn::new(B).part_of(cx.me())).map(|_| cx.send(cx.me(), Ping))));
    world.make(A);
    world.expect("on", "A.on(Ping), B.on(Ping)");
}

#[test]
fn a_deferred_part_waits_whatever_its_actor_does() {
    let mut world = play();
    let (actor, part) = world.change(|cx| {
        let actor = cx.spawn(A)?;
        Ok((actor, cx.spawn(Spawn::new(B).part_of(actor).deferred())?))
    });
    world.change(|cx| cx.add(actor, C).map(drop));
    world.expect("awake init begin_play", "A.awake, B.awake, A.init, A.begin_play, C.awake, C.init, C.begin_play");
    world.edit(|cx| cx.init(part));
    world.expect("awake init begin_play", "B.init, B.begin_play");
}

#[test]
fn a_part_with_no_actor_above_it_is_an_error() {
    let mut world = body();
    let arm = world.the("arm");
    assert_eq!(world.edit(|cx| cx.set_parent(arm, None)), Err(Refusal::PartWithoutActor));
}

#[test]
fn a_prefab_with_variables_cannot_be_a_part() {
    let mut world = Play::new(cast().prefab("chest", Prefab::new().var("gold", 5)));
    let actor = world.make(());
    let refusal = world.edit(|cx| cx.spawn(Spawn::prefab("chest").part_of(actor))).unwrap_err();
    assert_eq!(refusal.to_string(), "a part has no variables of its own, but this prefab gives some");
}

#[test]
fn what_a_part_requires_of_its_actor_holds_through_spawns_moves_and_removals() {
    let mut world = body();
    let (bare, healthy) = (world.the("body"), world.make(Health { points: 1 }));
    let limb = world.make(Spawn::new(Limb).part_of(healthy));
    let refusals = world.edit(|cx| {
        [
            cx.spawn(Spawn::new(Limb).part_of(bare)).err(),
            cx.set_parent(limb, bare).err(),
            cx.remove::<Health>(healthy).err(),
        ]
    });
    assert_eq!(refusals.map(|refusal| refusal.unwrap().to_string()), ["`Limb` requires `Health`"; 3]);
}

#[test]
fn an_actor_takes_its_parts_along_wherever_it_goes() {
    let mut world = body();
    let (bare, healthy) = (world.the("body"), world.make(Health { points: 1 }));
    let limb = world.make(Spawn::new(Limb).part_of(healthy));
    for parent in [Some(bare), None] {
        world.change(|cx| cx.set_parent(healthy, parent));
        assert_eq!((world.parent(healthy), world.actor_of(limb)), (parent, Some(healthy)));
    }
}

#[test]
fn a_part_that_moves_belongs_to_its_new_actor() {
    let mut world = body();
    let (hand, other) = (world.the("hand"), world.make(()));
    world.forget().change(|cx| cx.set_parent(hand, other).map(|()| cx.send(other, Ping)));
    world.expect("*", "hand A.on(Ping)");
}

#[test]
fn reparenting_repeats_no_hook_and_keeps_timers() {
    let mut world = play();
    let (old, new) = (world.make(()), world.make(()));
    world.on("A.begin_play", |cx| done(cx.after(cx.ticks(2), Ping)));
    let child = world.make(Spawn::new(A).parent(old));
    world.run(1).forget().change(|cx| cx.set_parent(child, new).map(|()| cx.destroy(old)));
    world.run(1).expect("*", "A.on(Ping), A.before_simulate, A.simulate, A.after_simulate");
    assert_eq!(world.children(new).as_slice(), [child]);
}

#[test]
fn reparenting_refuses_a_cycle() {
    let mut world = body();
    let body = world.the("body");
    for parent in ["body", "arm", "pet"].map(|name| world.the(name)) {
        assert!(matches!(world.edit(|cx| cx.set_parent(body, parent)), Err(Refusal::Cycle { .. })));
    }
    assert_eq!(world.parent(body), None);
}

#[test]
fn nothing_goes_under_an_ending_actor_or_escapes_from_it() {
    let mut world = body();
    let (body, pet, free) = (world.the("body"), world.the("pet"), world.make(()));
    world.edit(|cx| {
        cx.destroy(body);
        assert_eq!(cx.set_parent(pet, None), Err(Refusal::NotAlive(pet)));
        assert_eq!(cx.set_parent(free, body), Err(Refusal::NotAlive(body)));
        assert_eq!(cx.spawn(Spawn::new(()).parent(body)), Err(Refusal::NotAlive(body)));
    });
}

#[test]
fn an_actors_parts_keep_their_order_however_they_are_mixed_with_nested_actors() {
    fn parts_below(world: &World, node: Actor) -> Vec<Actor> {
        let parts = world.children(node).filter(|&child| world.is_part(child));
        [node].into_iter().chain(parts.flat_map(|part| parts_below(world, part))).collect()
    }
    let (mut world, mut rng) = (World::new(&cast().build().unwrap(), 0), Rng::new(0, 0));
    let root = world.edit(|cx| cx.spawn(A)).unwrap();
    for _ in 0..300 {
        let living: Vec<Actor> = world.actors::<()>().collect();
        let [node, other] = [(); 2].map(|()| *rng.pick(&living).unwrap());
        world.edit(|cx| match rng.below(8) {
            0..2 => _ = cx.spawn(Spawn::new(A).part_of(root)).unwrap(),
            2 => _ = cx.spawn(Spawn::new(A).part_of(node)).unwrap(),
            3..5 => _ = cx.spawn(Spawn::new(A).parent(root)).unwrap(),
            5 if node != root => _ = cx.destroy(node),
            _ => _ = cx.set_parent(node, other),
        });
        assert_eq!(world.parts_with::<A>(root).collect::<Vec<_>>(), parts_below(&world, root));
        world.validate().unwrap();
    }
}
