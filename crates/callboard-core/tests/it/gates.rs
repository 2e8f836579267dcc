//! Culling and authority.

use crate::support::*;
use callboard_core::testing::TestWorld;

const PHASES: &str = "input before_simulate simulate after_simulate render after_render";

fn tick_and_render(world: &mut Play) -> &mut Play {
    world.forget().run(1).render(Frame::new(0.0, 0.0));
    world
}

fn set(world: &mut Play, actor: Actor, cull: Cull, culled: bool) {
    match cull {
        Cull::Rendering => world.set_render_culled(actor, culled).unwrap(),
        _ => world.change(|cx| cx.set_culled(actor, cull, culled)),
    }
}

const SIMULATED: &str = "A.before_simulate, A.simulate, A.after_simulate";
const RENDERED: &str = "A.render, A.after_render";
/// Each switch, and the hooks that it leaves.
const SWITCHES: [(Cull, &str); 3] =
    [(Cull::Everything, ""), (Cull::Simulation, RENDERED), (Cull::Rendering, SIMULATED)];

#[test]
fn each_culling_switch_skips_its_phases_until_it_is_turned_off() {
    for (cull, left) in SWITCHES {
        let mut world = play();
        let actor = world.make(A);
        set(&mut world, actor, cull, true);
        tick_and_render(&mut world).expect(PHASES, left);
        set(&mut world, actor, cull, false);
        tick_and_render(&mut world).expect(PHASES, &format!("{SIMULATED}, {RENDERED}"));
    }
}

#[test]
fn nested_actors_inherit_each_switch_unless_they_opt_out() {
    for (cull, left) in SWITCHES {
        let mut world = play();
        let top = world.make(());
        set(&mut world, top, cull, true);
        let middle = world.make(Spawn::new(()).parent(top));
        world.make(Spawn::new(A).parent(middle));
        tick_and_render(&mut world).expect(PHASES, left).change(|cx| cx.set_inherits_culling(middle, cull, false));
        tick_and_render(&mut world).expect(PHASES, &format!("{SIMULATED}, {RENDERED}"));
    }
}

#[test]
fn gameplay_can_neither_set_nor_read_the_culling_of_rendering() {
    let mut world = play();
    let actor = world.make(Ear);
    assert!(matches!(world.edit(|cx| cx.set_culled(actor, Cull::Rendering, true)), Err(Refusal::Invalid(_))));
    let before = world.checksum();
    world.set_render_culled(actor, true).unwrap();
    assert_eq!(world.checksum(), before);
    assert!(!world.edit(|cx| cx.is_culled(actor, Cull::Rendering)));
    world.expect("*", "");
}

#[test]
fn an_actor_is_told_when_its_simulation_is_culled_and_when_it_resumes() {
    let mut world = play();
    let parent = world.spawn("parent", Ear);
    let child = world.make(Spawn::new(Ear).named("child").parent(parent));
    set(&mut world, parent, Cull::Simulation, true);
    assert_eq!(world.notes(), ["Culled parent", "Culled child"]);
    set(&mut world, parent, Cull::Everything, true);
    set(&mut world, parent, Cull::Simulation, false);
    world.make(Spawn::new(Ear).named("late").parent(parent));
    world.change(|cx| cx.set_parent(child, None));
    set(&mut world, parent, Cull::Everything, false);
    assert_eq!(world.notes(), ["Culled late", "Resumed child", "Resumed parent", "Resumed late"]);
}

#[test]
fn culling_stops_no_timer_event_start_or_end() {
    let mut world = play();
    let parent = world.make(());
    set(&mut world, parent, Cull::Everything, true);
    world.on("S.begin_play", |cx| {
        cx.send(cx.me(), Ping);
        cx.set_life_span(cx.ticks(2));
        done(cx.after(cx.ticks(1), Pong))
    });
    world.make(Spawn::new(S).parent(parent));
    world.run(3).expect(
        "begin_play simulate on end_play finish_destroy",
        "S.begin_play, S.on(Ping), S.on(Pong), S.end_play(LifeSpanExpired), S.finish_destroy",
    );
}

#[test]
fn an_actor_that_is_culled_in_a_phase_loses_the_rest_of_it() {
    let mut world = play();
    let [_, y, _] = ["x", "y", "z"].map(|name| world.spawn(name, A));
    world.on("x A.simulate", move |cx| done(cx.set_culled(y, Cull::Simulation, true)));
    world.run(1).expect("simulate", "x A.simulate, z A.simulate");
}

#[test]
fn a_proxy_gets_no_input_timer_life_span_or_simulate_but_is_rendered() {
    let (mut world, rival) = (play(), Player::new(1));
    world.step(Inputs::new().join(rival));
    let actor = world.make(A);
    world.change(|cx| {
        cx.set_life_span_of(actor, cx.ticks(1));
        cx.possess(rival, actor).and(cx.as_actor(actor, |cx| cx.after(Time::ZERO, Ping))?)
    });
    world.predict_only(Some(Player::FIRST));
    tick_and_render(&mut world).expect("*", &format!("A.before_simulate, A.after_simulate, {RENDERED}"));
    world.predict_only(None);
    tick_and_render(&mut world).expect("*", &format!("A.input, {SIMULATED}, {RENDERED}"));
}

#[test]
fn authority_follows_possession_then_the_parent_then_the_spawner() {
    let mut world = play();
    let players = [0, 1, 2].map(Player::new);
    world.step(Inputs::new().join(players[0]).join(players[1]).join(players[2]));
    let [spawner, parent] = [(); 2].map(|()| world.make(()));
    world.change(|cx| cx.possess(players[0], spawner).and(cx.possess(players[1], parent)));
    world.predict_only(Some(players[0]));
    let arrow = world.change(|cx| cx.as_actor(spawner, |cx| cx.spawn(()))?);
    let authority = |world: &Play| (world.authority(arrow), world.is_proxy(arrow));
    assert_eq!(authority(&world), (Some(players[0]), false));
    world.change(|cx| cx.set_parent(arrow, parent));
    assert_eq!(authority(&world), (Some(players[1]), true));
    world.change(|cx| cx.possess(players[2], arrow));
    assert_eq!(authority(&world), (Some(players[2]), true));
    world.change(|cx| cx.set_parent(arrow, None).map(|()| cx.unpossess(arrow)));
    assert_eq!(authority(&world), (Some(players[0]), false));
}

#[test]
fn a_controller_that_does_not_run_says_why() {
    let mut world = TestWorld::new(&App::builder().controller::<Health>("Health").build().unwrap());
    let [actor, bare] = world.edit(|cx| [cx.spawn(Health { points: 1 }).unwrap(), cx.spawn(()).unwrap()]);
    assert_eq!(world.why_idle::<Health>(actor), ["its actor began play in this tick"]);
    assert_eq!(world.why_idle::<Health>(bare), ["the node has no such controller"]);
    assert_eq!(world.run(1).why_idle::<Health>(actor), [""; 0]);

    world.edit(|cx| {
        cx.set_culled(actor, Cull::Simulation, true).unwrap();
        cx.set_ticking::<Health>(actor, false).unwrap();
        cx.set_paused(true);
    });
    assert_eq!(world.why_idle::<Health>(actor), ["its actor is culled", "it is set not to tick", "the game is paused"]);
}
