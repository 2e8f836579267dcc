//! Opening, streaming and restarting levels, and play-in-editor.

use crate::support::*;
use callboard_core::testing::TestWorld;

data! {
    struct Switch { near: Actor, far: Link }
    struct Score(u32);
    struct Keys(u32);
}

impl Controller for Switch {}

fn actor(name: &str) -> Prefab {
    Prefab::new().named(name).with(A)
}

/// `home` has `mat` and the persistent `hero`, who carries `pack`; `cave` has `bat`.
fn levels() -> AppBuilder {
    let mut app = cast();
    let hero = actor("hero").persistent(true).child(actor("pack"));
    app.level("home", Level::new().place(actor("mat")).place(hero)).level("cave", Level::new().place(actor("bat")));
    app.controller::<Switch>("Switch").resource("Score", Score(0)).level_resource("Keys", Keys(0)).first_level("home");
    app
}

fn at_home() -> (Play, LevelId) {
    let mut world = Play::new(&levels());
    let home = world.forget().levels().next().unwrap().0;
    (world, home)
}

fn loaded(world: &World) -> Vec<&str> {
    world.levels().map(|(_, name)| name).collect()
}

const LIVES: &str = "begin_play end_play";

#[test]
fn opening_a_level_ends_the_others_first_at_the_end_of_the_tick_that_asked() {
    let (mut world, _) = at_home();
    world.once("mat A.before_simulate", |cx| done(cx.open_level("cave")));
    world.run(1).expect(
        "after_simulate awake end_play",
        "mat A.after_simulate, hero A.after_simulate, pack A.after_simulate, mat A.end_play(LevelTransition), bat A.awake",
    );
    assert_eq!(loaded(&world), ["cave"]);
}

#[test]
fn a_change_that_a_loading_level_asks_for_is_made_in_the_same_tick() {
    let (mut world, home) = at_home();
    world.once("mat A.simulate", move |cx| done(cx.restart_level(home)));
    world.on("mat A.begin_play", |cx| done(cx.add_level("cave")));
    world.run(1).expect(LIVES, "mat A.end_play(LevelTransition), mat A.begin_play, bat A.begin_play");
}

#[test]
fn a_level_that_opens_itself_for_ever_is_stopped_with_one_fault() {
    let (mut world, _) = at_home();
    world.on("bat A.begin_play", |cx| done(cx.open_level("cave"))).change(|cx| cx.open_level("cave"));
    let fault = world.fault();
    assert!(fault.contains("limit of 64") && fault.contains("open `cave`"), "{fault}");
    world.forget().run(1).expect(LIVES, "");
}

#[test]
fn a_level_can_be_added_several_times_and_each_copy_removed() {
    let (mut world, _) = at_home();
    let [first, second] = [(); 2].map(|()| world.change(|cx| cx.add_level("cave")));
    world.change(|cx| cx.remove_level(first));
    world.expect(LIVES, "bat A.begin_play, bat A.begin_play, bat A.end_play(RemovedFromWorld)");
    assert_eq!(world.level_of(world.the("bat")), Some(second));
    assert_eq!(world.edit(|cx| cx.remove_level(first)), Err(Refusal::NoSuchLevel(first)));
}

#[test]
fn restarting_places_a_level_afresh_once_however_many_ask() {
    let (mut world, home) = at_home();
    let cave = world.change(|cx| cx.add_level("cave"));
    world.forget().change(|cx| [home, cave, home, cave].into_iter().try_for_each(|level| cx.restart_level(level)));
    let calls = "mat A.end_play(LevelTransition), mat A.begin_play, bat A.end_play(LevelTransition), bat A.begin_play";
    assert_eq!(loaded(world.expect(LIVES, calls)), ["home", "cave"]);
}

#[test]
fn a_spawn_belongs_to_its_parents_level_or_else_its_spawners() {
    let (mut world, home) = at_home();
    let cave = world.change(|cx| cx.add_level("cave"));
    let [mat, bat] = ["mat", "bat"].map(|name| world.the(name));
    let spawns = world.change(|cx| cx.as_actor(bat, |cx| [cx.spawn(()), cx.spawn(Spawn::new(()).parent(mat))]));
    assert_eq!(spawns.map(|spawn| world.level_of(spawn.unwrap())), [Some(cave), Some(home)]);
}

#[test]
fn what_a_leaving_level_spawns_as_it_ends_leaves_with_it() {
    let (mut world, _) = at_home();
    world.on("mat A.end_play", |cx| done(cx.spawn(B))).change(|cx| cx.open_level("cave"));
    world.expect(LIVES, "mat A.end_play(LevelTransition), B.begin_play, B.end_play(LevelTransition), bat A.begin_play");
}

#[test]
fn resources_and_players_carry_on_unless_a_resource_is_per_level() {
    let (mut world, _) = at_home();
    world.run(1).change(|cx| {
        (cx.resource_mut::<Score>()?.0, cx.resource_mut::<Keys>()?.0) = (7, 2);
        cx.possess(Player::FIRST, cx.find("hero")?).and(cx.add_level("cave"))
    });
    assert_eq!(world.resource(), Ok(&Keys(2)));
    world.change(|cx| cx.open_level("cave"));
    assert_eq!((world.resource(), world.resource()), (Ok(&Score(7)), Ok(&Keys(0))));
    assert_eq!(world.possessed(Player::FIRST).as_slice(), [world.the("hero")]);
}

#[test]
fn a_persistent_actor_travels_on_without_a_hook_and_is_not_placed_again_while_it_lives() {
    let (mut world, _) = at_home();
    let hero = world.the("hero");
    let (cave, home) = (world.change(|cx| cx.open_level("cave")), world.change(|cx| cx.add_level("home")));
    assert_eq!(world.level_of(hero), Some(cave));
    world.expect(LIVES, "mat A.end_play(LevelTransition), bat A.begin_play, mat A.begin_play").destroy(hero);
    world.change(|cx| cx.restart_level(home));
    world.expect("begin_play", "mat A.begin_play, hero A.begin_play, pack A.begin_play");
}

#[test]
fn an_actor_that_became_persistent_in_play_is_not_placed_again_while_it_lives() {
    let ways: [Verb; 2] = [|cx, mat| cx.set_persistent(mat, true), |cx, mat| cx.set_parent(mat, cx.find("hero")?)];
    for way in ways {
        let (mut world, home) = at_home();
        let mat = world.the("mat");
        world.change(|cx| way(cx, mat).and(cx.restart_level(home)));
        world.change(|cx| cx.open_level("cave"));
        let home = world.change(|cx| cx.open_level("home"));
        assert_eq!(world.named("mat").as_slice(), [mat]);
        assert_eq!(world.follow(&Link::new("home", "mat")), Some(mat));
        world.change(|cx| cx.destroy(mat).then(|| cx.restart_level(home)).unwrap());
        assert_eq!(world.named("mat").len(), 1);
    }
}

#[test]
fn a_persistent_actor_from_a_streamed_level_outlasts_the_level_it_is_carried_through() {
    let (mut world, _) = at_home();
    let cave = world.change(|cx| cx.add_level("cave"));
    let bat = world.the("bat");
    world.change(|cx| cx.set_parent(bat, cx.find("hero")?).and(cx.remove_level(cave)));
    world.change(|cx| cx.open_level("cave"));
    assert_eq!(world.named("bat").as_slice(), [bat]);
}

#[test]
fn a_switch_is_linked_to_a_door_listed_later_and_to_one_in_a_streamed_level() {
    let hall = r#"(format: 1, actors: [
        (name: "switch", controllers: [A, Switch(near: Link("door"), far: Link("cave", "bat"))]),
        (name: "door"),
    ])"#;
    let mut world = Play::new(levels().level_file("hall", Source::new("hall.ron", hall)));
    world.on("switch A.awake", |cx| {
        assert_eq!(cx.name(cx.get::<Switch>()?.near), Some("door"));
        Ok(())
    });
    world.change(|cx| cx.open_level("hall"));
    let far = world.of::<Switch>(world.the("switch")).unwrap().far.clone();
    for _ in 0..2 {
        assert_eq!(world.follow(&far), None);
        let cave = world.change(|cx| cx.add_level("cave"));
        assert_eq!(world.follow(&far), Some(world.the("bat")));
        world.change(|cx| cx.remove_level(cave));
    }
}

#[test]
fn each_copy_of_a_level_links_within_itself() {
    let room = r#"(format: 1, actors: [(controllers: [Switch(near: Link("door"), far: Link("door"))]), (id: "door")])"#;
    let mut world = Play::new(levels().level_file("room", Source::new("room.ron", room)));
    world.change(|cx| cx.add_level("room").and(cx.add_level("room")));
    assert_eq!(world.actors::<Switch>().len(), 2);
    for actor in world.actors::<Switch>() {
        let switch = world.of::<Switch>(actor).unwrap();
        assert_eq!(
            (world.follow(&switch.far), world.level_of(switch.near)),
            (Some(switch.near), world.level_of(actor))
        );
    }
}

#[test]
fn a_level_under_an_anchor_stays_itself_when_the_anchor_moves() {
    let (mut world, _) = at_home();
    let [mat, hero] = ["mat", "hero"].map(|name| world.the(name));
    let cave = world.change(|cx| cx.add_level_under("cave", mat));
    assert_eq!(world.parent(world.the("bat")), Some(mat));
    world.change(|cx| cx.set_parent(mat, hero).and(cx.remove_level(cave)));
    world.expect(LIVES, "bat A.begin_play, bat A.end_play(RemovedFromWorld)");
}

#[test]
fn a_level_goes_with_its_anchor() {
    let (mut world, home) = at_home();
    world.change(|cx| cx.add_level_under("cave", cx.find("mat")?));
    world.change(|cx| cx.restart_level(home));
    assert_eq!(loaded(&world), ["home"]);
}

#[test]
fn a_level_or_prefab_that_is_refused_leaves_the_world_as_it_was() {
    let mut crowd = Level::new();
    crowd.extend([0, 1].map(|_| Prefab::extending("rare")));
    let mut app = levels();
    app.prefab("rare", Prefab::new().pooled(Pool::new().cap(1, AtCap::Refuse))).level("crowd", crowd);
    let mut world =
        Play::new(app.prefab("pair", actor("one").child(Prefab::extending("rare")).child(Prefab::extending("rare"))));
    let before = world.forget().checksum();
    let refusals = world.edit(|cx| {
        [cx.open_level("caev").err(), cx.spawn(Spawn::prefab("pear")).err(), cx.spawn(Spawn::prefab("pair")).err()]
    });
    assert_eq!(
        refusals.map(|refusal| refusal.unwrap().to_string()),
        [
            "unknown level `caev`; did you mean `cave`?",
            "unknown prefab `pear`; did you mean `pair`?",
            "the pool of prefab `rare` is at its cap of 1",
        ]
    );
    assert_eq!(world.checksum(), before);
    world.change(|cx| cx.open_level("crowd"));
    assert!(world.fault().ends_with("the pool of prefab `rare` is at its cap of 1"));
    assert_eq!((world.expect("*", "").actor_count(), loaded(&world)), (3, vec!["home"]));
}

#[test]
fn a_level_that_teardown_hooks_leave_no_room_for_is_a_fault_and_the_world_stays_sound() {
    let mut world = Play::new(levels().limits(|limits| limits.actors = 4));
    world.on("mat A.end_play", |cx| done(cx.spawn(Spawn::new(B).parent(cx.find("hero")?))));
    world.on("B.begin_play", |cx| done(cx.as_actor(cx.find("hero")?, |cx| cx.send(cx.me(), Ping))));
    world.on("hero A.on(Ping)", |cx| done(cx.spawn(Spawn::new(()).parent(cx.me()))));
    world.change(|cx| cx.open_level("cave"));
    assert!(world.fault().ends_with("the limit of 4 actors was reached"));
    assert_eq!(world.run(1).actor_count(), 4);
}

fn edited() -> Play {
    let level = Level::new().version(3).place(Prefab::new().named("x").with((S, A)));
    Play(TestWorld::with(&cast().level("one", level).first_level("one").build().unwrap(), WorldBuilder::edited))
}

fn play_in_editor(edited: &Play) -> Play {
    Play(TestWorld::with(edited.app(), |copy| copy.play(edited).unwrap()))
}

#[test]
fn in_an_edited_world_actors_stop_after_construct() {
    let mut world = edited();
    let placed = world.spawn("y", S);
    world.expect("*", "x S.awake, x A.awake, x S.post_load, x S.construct, y S.awake, y S.post_load, y S.construct");
    assert_eq!((world.stage(placed), world.var(placed, "version")), (Stage::Starting, Ok(3)));
    world.step(&Inputs::new());
    assert!(world.fault().contains("only a world that is playing can step"));
    world.destroy(placed);
    world.expect("*", "S.begin_destroy, S.finish_destroy");
}

#[test]
fn the_copy_for_play_in_editor_starts_from_post_duplicate() {
    play_in_editor(&edited()).expect(
        "*",
        "x S.post_duplicate, x S.init, x A.init, x S.post_init, x S.scene_awake, x A.scene_awake
         x S.scene_start, x A.scene_start, x A.begin_play, x S.begin_play",
    );
}

#[test]
fn playing_twice_with_the_same_input_gives_the_same_trace_and_leaves_the_edited_world_alone() {
    let mut edited = edited();
    edited.on("x S.simulate", |cx| {
        let name = cx.rng().u32().to_string();
        cx.possess(Player::FIRST, cx.me())?;
        if cx.input().pressed(JUMP) { done(cx.spawn(Spawn::new(B).named(&name))) } else { Ok(()) }
    });
    let before = edited.checksum();
    let [first, second] = [(); 2].map(|()| {
        let mut world = play_in_editor(&edited);
        world.run(2).tap(JUMP).run(3).shut_down(EndReason::EndPlayInEditor);
        world.trace()
    });
    assert!(first.iter().any(|call| call.ends_with("B.end_play(EndPlayInEditor)")));
    assert_eq!((first, edited.checksum()), (second, before));
}

#[test]
fn a_placement_has_the_same_link_from_its_first_hook_to_its_last_whenever_its_level_is_in() {
    let nodes =
        [Prefab::new().named("key").id("k1").with(A), Prefab::new().named("dog").persistent(true), Prefab::new()];
    let mut world = Play::new(cast().level("cave", nodes.into_iter().fold(Level::new(), Level::place)));
    for hook in ["A.awake", "A.clear"] {
        world.on(hook, |cx| {
            let same = cx.link_to(cx.me()) == Some(Link::new("cave", "k1"));
            note(cx, same)
        });
    }
    for _ in 0..2 {
        let cave = world.change(|cx| cx.add_level("cave"));
        let (key, spawn) = (world.the("key"), world.spawn("spawn", ()));
        assert_eq!(world.actors::<()>().filter_map(|node| world.link_to(node)).count(), 2);
        world.change(|cx| cx.remove_level(cave));
        assert_eq!(world.notes(), ["true", "true"]);
        let links = [key, spawn, world.the("dog")].map(|node| world.link_to(node));
        assert_eq!(links, [None, None, Some(Link::new("cave", "dog"))]);
    }
}

#[test]
fn a_persistent_actor_travels_on_when_its_parent_goes_with_a_level() {
    type Change = fn(&mut WorldCx, LevelId) -> Result<(), Refusal>;
    let changes: [Change; 3] =
        [|cx, _| cx.open_level("empty").map(drop), |cx, id| cx.remove_level(id), |cx, id| cx.restart_level(id)];
    for change in changes {
        let hero = Prefab::new().named("hero").with(A).persistent(true).child(Prefab::new().named("hat").with(B));
        let lift = Prefab::new().named("lift").with(C).child(Prefab::new().named("floor").child(hero));
        let mut app = cast();
        app.level("empty", Level::new()).level("shaft", Level::new().place(lift)).first_level("empty");
        let mut world = Play::new(app.before_detach(|cx, actor| {
            let parent = cx.parent(actor).and_then(|parent| cx.name(parent)).unwrap_or_default().to_owned();
            note(cx, format!("leaves {parent}"))
        }));
        let shaft = world.change(|cx| cx.add_level("shaft"));
        let (hero, hat, lift) = (world.the("hero"), world.the("hat"), world.the("lift"));
        world.forget().change(|cx| change(cx, shaft));
        assert_eq!(world.notes(), ["leaves floor"]);
        assert!(world.trace_of(&["begin_play", "end_play"]).iter().all(|line| line.starts_with("lift ")));
        assert_eq!((world.is_alive(lift), world.parent(hero), world.parent(hat)), (false, None, Some(hero)));

        world.change(|cx| cx.open_level("shaft"));
        assert_eq!(world.named("hero").as_slice(), [hero]);
    }
}

#[test]
fn removing_a_level_ends_exactly_its_actors_wherever_their_slots_are() {
    let room = (0..5).fold(Level::new(), |level, _| level.place(Prefab::new()));
    let app = cast().level("room", room).first_level("room").build().unwrap();
    let (mut world, mut rng) = (World::new(&app, 0), Rng::new(0, 0));
    let mut past = world.snapshot();
    for _ in 0..200 {
        let (living, levels): (Vec<_>, Vec<_>) =
            (world.actors::<()>().collect(), world.levels().map(|(id, _)| id).collect());
        let [node, other] = [(); 2].map(|()| *rng.pick(&living).unwrap());
        let level = *rng.pick(&levels).unwrap();
        match rng.below(9) {
            0 | 1 => _ = world.edit(|cx| cx.add_level("room")).unwrap(),
            2 => world.edit(|cx| cx.as_actor(node, |cx| (0..40).for_each(|_| _ = cx.spawn(())))).unwrap(),
            3 => _ = world.edit(|cx| cx.set_parent(node, other)),
            4 => world.edit(|cx| cx.restart_level(level)).unwrap(),
            5 => past = world.snapshot(),
            6 if rng.below(4) == 0 => world.restore(&past),
            7 | 8 if levels.len() > 1 => {
                let others: Vec<_> = living.into_iter().filter(|&node| world.level_of(node) != Some(level)).collect();
                world.edit(|cx| cx.remove_level(level)).unwrap();
                assert!(world.actor_count() == others.len() && others.iter().all(|&node| world.is_alive(node)));
            }
            _ => world.step(&Inputs::new()),
        }
        world.validate().unwrap();
    }
}
