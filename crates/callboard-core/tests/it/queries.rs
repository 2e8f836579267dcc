//! What a hook can find: lists of actors, handles, variables, resources, services and random numbers.

use crate::support::*;

#[test]
fn actors_are_listed_by_controllers_name_and_tag() {
    let mut world = play();
    let (x, y, z) = (world.spawn("twin", A), world.spawn("twin", (B, A)), world.spawn("lone", B));
    world
        .change(|cx| [(x, true), (z, true), (x, false)].into_iter().try_for_each(|(at, on)| cx.set_tag(at, "red", on)));
    assert_eq!(world.actors::<A>().as_slice(), [x, y]);
    assert_eq!(world.actors::<(A, B)>().as_slice(), [y]);
    assert_eq!(world.named("twin").as_slice(), [x, y]);
    assert_eq!(world.tagged("red").as_slice(), [z]);
    assert_eq!(world.find("lome").unwrap_err().to_string(), "unknown actor `lome`; did you mean `lone`?");
}

#[test]
fn a_list_follows_spawns_additions_and_removals_at_once() {
    let mut world = play();
    let (losing, gaining) = (world.make(A), world.make(B));
    world.change(|cx| {
        let new = cx.spawn(A)?;
        cx.remove::<A>(losing)?;
        cx.add(gaining, A)?;
        assert_eq!(cx.actors::<A>().as_slice(), [new, gaining]);
        Ok(())
    });
}

#[test]
fn a_hook_can_write_spawn_and_destroy_while_it_walks_a_list() {
    let mut world = play();
    (1..=3).for_each(|points| _ = world.make(Health { points }));
    world.make(A);
    world.once("A.simulate", |cx| {
        for actor in cx.actors::<Health>() {
            cx.of_mut::<Health>(actor)?.points *= 10;
            let copy = cx.of::<Health>(actor)?.clone();
            cx.spawn(copy)?;
            cx.destroy(actor);
        }
        Ok(())
    });
    world.run(1);
    let mut points: Vec<_> = world.actors::<Health>().map(|actor| world.of::<Health>(actor).unwrap().points).collect();
    points.sort_unstable();
    assert_eq!(points, [10, 20, 30]);
}

#[test]
fn a_hook_reaches_resources_and_services() {
    data! { struct Score(u32); }
    struct Prize(u32);
    let mut world = Play::new(cast().resource("Score", Score(1)).service(Prize(5)));
    world.make(A);
    world.on("A.simulate", |cx| {
        let prize = cx.service::<Prize>()?.0;
        done(cx.resource_mut::<Score>().map(|score| score.0 += prize))
    });
    assert_eq!(world.run(2).resource(), Ok(&Score(11)));
}

#[test]
fn each_actor_has_its_own_stream_of_random_numbers_which_follows_the_seed() {
    let draws = |seed, by_the_other: usize| {
        let mut world = World::new(&cast().build().unwrap(), seed);
        world.edit(|cx| {
            let [other, actor] = [(); 2].map(|()| cx.spawn(()).unwrap());
            (0..by_the_other).for_each(|_| _ = (cx.rng().u32(), cx.as_actor(other, |cx| cx.rng().u32())));
            [actor, actor, other].map(|node| cx.as_actor(node, |cx| cx.rng().u64()).unwrap())
        })
    };
    let [first, second, others] = draws(1, 0);
    assert!(first != second && first != others);
    assert_eq!(draws(1, 9)[..2], [first, second]);
    assert_ne!(draws(2, 0)[0], first);
}

#[test]
fn a_handle_never_reaches_a_later_occupant_of_its_slot() {
    let mut world = play();
    let old = world.spawn("old", A);
    world.destroy(old);
    let new = world.run(1).spawn("new", A);
    assert_eq!(new.index(), old.index());
    world.forget().edit(|cx| {
        cx.send(old, Ping);
        cx.set_life_span_of(old, Time::ZERO);
        assert_eq!((cx.destroy(old), cx.has::<A>(old), cx.stage(old), cx.name(old)), (false, false, Stage::Gone, None));
        assert_eq!((cx.of::<A>(old).unwrap_err().why(), cx.remove::<A>(old)), (Missing::Gone, Ok(false)));
        let refusals = [
            cx.set_name(old, "thief"),
            cx.set_tag(old, "thief", true),
            cx.set_var(old, "thief", true),
            cx.set_parent(old, None),
            cx.set_parent(new, old),
            cx.set_enabled::<A>(old, false),
            cx.set_culled(old, Cull::Everything, true),
            cx.set_time_scale(old, 0.0),
            cx.set_persistent(old, true),
            cx.possess(Player::FIRST, old),
            cx.as_actor(old, |_| ()),
            cx.add(old, B).map(drop),
        ];
        refusals.into_iter().for_each(|refusal| assert_eq!(refusal, Err(Refusal::NotAlive(old))));
    });
    world.run(1).expect("*", "new A.before_simulate, new A.simulate, new A.after_simulate");
}

#[test]
fn a_variable_holds_a_bool_a_number_text_or_a_handle() {
    let mut world = play();
    let actor = world.make(());
    let values = [Var::from(true), 2.5.into(), "two".into(), actor.into()];
    world.change(|cx| {
        ["b", "n", "t", "h"].into_iter().zip(values).try_for_each(|(name, var)| cx.set_var(actor, name, var))
    });
    assert_eq!((world.var(actor, "b"), world.var(actor, "n"), world.var(actor, "h")), (Ok(true), Ok(2.5), Ok(actor)));
    assert_eq!(world.var(actor, "t"), Ok(String::from("two")));
}

#[test]
fn a_missing_variable_and_a_wrong_type_are_two_different_errors() {
    let mut world = play();
    let actor = world.make(());
    world.change(|cx| cx.set_var(actor, "speed", 2.5));
    let missing = world.var::<f64>(actor, "sped").unwrap_err();
    assert!(matches!(&missing, VarError::Missing(unknown) if unknown.name() == "sped"));
    assert_eq!(missing.to_string(), "unknown variable `sped`; did you mean `speed`?");
    let wrong = world.var::<bool>(actor, "speed").unwrap_err();
    assert!(matches!(wrong, VarError::WrongType { .. }));
    assert_eq!(wrong.to_string(), "variable `speed` holds the number 2.5, not a bool");
    assert!(matches!(world.var::<i32>(actor, "speed"), Err(VarError::WrongType { .. })));
}

#[test]
fn an_actor_is_told_when_a_variable_gets_another_value() {
    let mut world = play();
    let actor = world.make(Ear);
    world.change(|cx| [1, 1, 2].into_iter().try_for_each(|value| cx.set_var(actor, "keys", value)));
    assert_eq!(world.edit(|cx| [(); 2].map(|()| cx.remove_var(actor, "keys"))), [Some(2.into()), None]);
    assert_eq!(world.notes(), ["VarChanged keys"; 3]);
}

#[test]
fn two_spawns_of_a_prefab_do_not_share_their_variables() {
    let mut world = Play::new(cast().prefab("chest", Prefab::new().var("gold", 5)));
    let [robbed, whole] = [(); 2].map(|()| world.make(Spawn::prefab("chest")));
    world.change(|cx| cx.set_var(robbed, "gold", 0));
    assert_eq!([robbed, whole].map(|chest| world.var(chest, "gold")), [Ok(0), Ok(5)]);
}

#[test]
fn a_missing_name_among_many_suggests_one_that_was_there_at_the_look_up() {
    let mut world = World::new(&cast().build().unwrap(), 0);
    let names = || (0..2_000).map(|nth| format!("gate {nth}")).chain(["treasure".into()]);
    world.edit(|cx| names().for_each(|name| _ = cx.spawn(Spawn::new(()).named(&name)).unwrap()));
    let (missing, treasure) = (world.find("treasur").unwrap_err(), world.find("treasure").unwrap());
    world.edit(|cx| cx.destroy(treasure));
    assert_eq!(missing.to_string(), "unknown actor `treasur`; did you mean `treasure`?");
}
