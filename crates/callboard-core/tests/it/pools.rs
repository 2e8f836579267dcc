//! Pools.

use crate::support::*;

fn pooling(prefab: Prefab, pool: Pool) -> Play {
    Play::new(cast().prefab("bullet", prefab.pooled(pool)).level("empty", Level::new()))
}

fn shoot(world: &mut Play) -> Actor {
    world.make(Spawn::prefab("bullet"))
}

#[test]
fn each_life_begins_with_pool_spawned_and_goes_idle_instead_of_being_collected() {
    let mut world = pooling(Prefab::new().with((A, S)), Pool::new());
    for _ in 0..2 {
        let bullet = shoot(&mut world);
        world.destroy(bullet);
        world.run(2).expect(
            "*",
            "S.pool_spawned, A.pool_spawned, S.awake, A.awake, S.created, S.construct, S.init, A.init, S.post_init
             S.scene_awake, A.scene_awake, S.scene_start, A.scene_start, A.begin_play, S.begin_play
             S.end_play(Destroyed), A.end_play(Destroyed), S.pool_despawned, A.pool_despawned
             S.clear, A.clear, S.post_clear",
        );
        assert_eq!(world.idle_count("bullet"), 1);
    }
}

#[test]
fn systems_and_listeners_have_their_places_in_a_life() {
    data! { struct Usher; }
    impl System for Usher {
        fn describe(this: &mut DescribeSystem<Self>) {
            this.group(Group::of::<A>()).setup(|_, _| Ok(())).teardown(|_, _| Ok(()));
            this.react_to_event(|_, _: &AnySpawned, _| Ok(())).react_to_event(|_, _: &AnyEnded, _| Ok(()));
        }
    }
    let mut world =
        Play::new(cast().system("Usher", Usher).prefab("bullet", Prefab::new().with(A).pooled(Pool::new())));
    let bullet = shoot(&mut world);
    world.destroy(bullet);
    world.expect(
        "*",
        "A.pool_spawned, A.awake, A.init, A.scene_awake, A.scene_start
         Usher.setup, Usher.on(callboard.AnySpawned), A.begin_play
         A.end_play(Destroyed), Usher.teardown, Usher.on(callboard.AnyEnded), A.pool_despawned, A.clear",
    );
}

#[test]
fn however_a_pooled_actor_ends_it_goes_idle() {
    let ways: [fn(&mut Play, Actor); 4] = [
        |world, _| _ = world.run(60),
        |world, _| _ = world.change(|cx| cx.open_level("empty")),
        |world, bullet| {
            _ = world.change(|cx| cx.spawn(()).and_then(|gun| cx.set_parent(bullet, gun).map(|()| cx.destroy(gun))))
        },
        |world, bullet| {
            world.on("B.init", fail).change(|cx| cx.add(bullet, B).map(drop));
            world.fault();
        },
    ];
    for way in ways {
        let mut world = pooling(Prefab::new().with(S).life_span(secs(1.0)), Pool::new());
        let bullet = shoot(&mut world);
        way(&mut world, bullet);
        assert_eq!((world.stage(bullet), world.idle_count("bullet")), (Stage::Gone, 1));
    }
}

#[test]
fn idle_actors_run_no_hook_and_are_in_no_query_or_count() {
    let mut world = pooling(Prefab::new().with(Keep(0)).named("b").tagged("t"), Pool::new().prewarm(3));
    assert_eq!(world.expect("*", "").idle_count("bullet"), 3);
    let bullet = shoot(&mut world);
    assert_eq!(world.idle_count("bullet"), 2);
    world.destroy(bullet);
    world.forget().run(1).edit(|cx| cx.broadcast(Ping));
    world.render(Frame::new(0.0, 0.0));
    world.expect("*", "");
    assert_eq!(
        world.actor_count() + world.actors::<Keep>().len() + world.named("b").len() + world.tagged("t").len(),
        0
    );
}

#[test]
fn an_actor_that_ends_past_the_idle_limit_is_collected() {
    for (pool, limit) in [(Pool::new(), 512), (Pool::new().idle_limit(1), 1)] {
        let mut world = pooling(Prefab::new().with(S), pool);
        let bullets: Vec<_> = world.change(|cx| (0..=limit).map(|_| cx.spawn(Spawn::prefab("bullet"))).collect());
        world.edit(|cx| bullets.into_iter().for_each(|bullet| _ = cx.destroy(bullet)));
        assert_eq!(world.run(1).expect("finish_destroy", "S.finish_destroy").idle_count("bullet"), limit);
    }
}

#[test]
fn at_its_cap_a_pool_refuses_until_one_has_ended() {
    let mut world = pooling(Prefab::new(), Pool::new().cap(2, AtCap::Refuse));
    let [first, _] = [(); 2].map(|()| shoot(&mut world));
    world.edit(|cx| {
        let refusal = cx.spawn(Spawn::prefab("bullet")).unwrap_err();
        assert_eq!(refusal.to_string(), "the pool of prefab `bullet` is at its cap of 2");
        cx.destroy(first);
        cx.spawn(Spawn::prefab("bullet")).unwrap();
    });
}

#[test]
fn at_its_cap_a_pool_can_end_its_oldest() {
    let mut world = pooling(Prefab::new().with(A), Pool::new().cap(2, AtCap::EndOldest));
    let [_, second] = ["1", "2"].map(|name| world.make(Spawn::prefab("bullet").named(name)));
    world.destroy(second);
    for name in ["3", "4", "5"] {
        world.make(Spawn::prefab("bullet").named(name));
    }
    assert_eq!(world.expect("clear", "2 A.clear, 1 A.clear, 3 A.clear").actor_count(), 2);
}

#[test]
fn a_deferred_spawn_that_ends_its_own_parent_at_the_cap_ends_with_it() {
    let mut world = pooling(Prefab::new(), Pool::new().cap(1, AtCap::EndOldest));
    let (gun, old) = (world.make(()), shoot(&mut world));
    world.change(|cx| cx.as_actor(gun, |cx| cx.spawn(Spawn::prefab("bullet").parent(old).deferred()))?);
    assert_eq!(world.run(1).actor_count(), 1);
}

#[test]
fn a_reused_bullet_lives_its_full_span_and_equals_a_fresh_spawn() {
    let prefab = Prefab::new().with((A, B, Health { points: 5 })).var("bounces", 0).life_span(secs(1.0));
    let life = |world: &mut Play| {
        let bullet = shoot(world.forget());
        let labels =
            format!("{:?} {:?}", world.tags(bullet).collect::<Vec<_>>(), world.vars(bullet).collect::<Vec<_>>());
        let data = (world.of::<Health>(bullet).cloned(), labels, world.authority(bullet), world.time_scale(bullet));
        (data, world.run_until(99, |world| !world.is_alive(bullet)), world.trace())
    };
    let mut world = pooling(prefab.clone(), Pool::new());
    let (gun, first) = (world.make(()), shoot(&mut world));
    world.run(10).change(|cx| {
        cx.of_mut::<Health>(first)?.points = 0;
        cx.add(first, C)?;
        cx.remove::<B>(first)?;
        cx.as_actor(first, |cx| cx.every(cx.ticks(7), Ping).and(cx.subscribe::<Ping>(gun)))??;
        cx.set_var(first, "bounces", 3).and(cx.set_tag(first, "spent", true)).and(cx.set_name(first, "old"))?;
        cx.set_enabled::<A>(first, false).and(cx.set_interval::<A>(first, 9)).and(cx.set_time_scale(first, 0.5))?;
        cx.set_culled(first, Cull::Everything, true).and(cx.possess(Player::FIRST, first))?;
        cx.set_parent(first, gun).map(|()| cx.destroy(first))
    });
    let second = life(world.run(10));
    assert_eq!(second.1, 60);
    assert_eq!(second, life(&mut pooling(prefab, Pool::new())));
}

#[test]
fn a_handle_never_reaches_a_later_life() {
    let mut world = pooling(Prefab::new().with(A), Pool::new());
    let first = shoot(&mut world);
    world.destroy(first);
    let second = shoot(&mut world);
    assert_eq!(second.index(), first.index());
    assert!(!world.forget().edit(|cx| (cx.send(first, Ping), cx.destroy(first))).1);
    world.expect("*", "");
}

#[test]
fn a_kept_controller_keeps_its_value_and_skips_awake() {
    for prewarm in [0, 1] {
        let prefab = Prefab::new().with((Keep(0), A)).part(Prefab::new().named("tip").with(Keep(10)));
        let mut world = pooling(prefab, Pool::new().prewarm(prewarm));
        world.on("Keep.begin_play", |cx| done(cx.set_enabled::<Keep>(cx.me(), false)));
        let first = shoot(&mut world);
        world.expect("awake", "Keep.awake, A.awake, tip Keep.awake").edit(|cx| {
            cx.actors::<Keep>().for_each(|node| cx.of_mut::<Keep>(node).unwrap().0 += 1);
            cx.destroy(first);
        });
        let second = shoot(world.forget());
        world.expect("awake init", "A.awake, Keep.init, A.init, tip Keep.init");
        assert_eq!([second, world.the("tip")].map(|node| world.of(node)), [Ok(&Keep(1)), Ok(&Keep(11))]);
    }
}

#[test]
fn a_pooled_tree_comes_back_whole() {
    let children = Prefab::new().child(Prefab::new().named("lost")).child(Prefab::new().named("stray").with(Keep(0)));
    let mut world = pooling(children, Pool::new());
    let first = shoot(&mut world);
    let stray = world.the("stray");
    world.change(|cx| cx.find("lost").map(|lost| cx.destroy(lost)).and(cx.set_parent(stray, None)));
    world.destroy(first);
    let second = shoot(&mut world);
    assert_eq!(
        world.children(second).map(|child| world.name(child)).collect::<Vec<_>>(),
        [Some("lost"), Some("stray")]
    );
    world.destroy(stray);
    assert_eq!(world.run(1).actor_count(), 3);
}
