use std::f32::consts::FRAC_PI_2;

use serde::{Deserialize, Serialize};

use crate::support::*;

#[test]
fn a_world_position_is_right_from_the_first_hook() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Surveyor(Vec2);
    impl Controller for Surveyor {
        fn awake(&mut self, cx: &mut Cx) -> Result {
            self.0 = cx.world_position(cx.me())?;
            Ok(())
        }
    }
    let hand = Prefab::new().named("hand").with((Surveyor(Vec2::ZERO), at(1.0, 2.0)));
    let level = Level::new().place(Prefab::new().with(at(10.0, 20.0)).child(hand));
    let mut world = start(app().controller::<Surveyor>("Surveyor").level("room", level));
    let anchor = spawn(&mut world, at(100.0, 200.0));
    world.edit(|cx| cx.add_level_under("room", anchor)).unwrap();
    assert_eq!(world.of::<Surveyor>(world.find("hand").unwrap()).unwrap().0, vec2(111.0, 222.0));
}

#[test]
fn a_world_position_is_right_straight_after_a_write_to_any_ancestor() -> Result {
    start(&app()).edit(|cx| {
        let root = cx.spawn(at(100.0, 0.0))?;
        let bare = cx.spawn(Spawn::new(()).part_of(root))?;
        let leaf = cx.spawn(Spawn::new(at(10.0, 0.0)).parent(bare))?;
        assert_eq!((cx.world_position(bare)?, cx.world_position(leaf)?), (vec2(100.0, 0.0), vec2(110.0, 0.0)));
        cx.of_mut::<Transform>(root)?.rotation = FRAC_PI_2;
        assert_near(cx.world_position(leaf)?, 100.0, 10.0);
        cx.of_mut::<Transform>(root)?.scale.x = -2.0;
        assert_near(cx.world_position(leaf)?, 100.0, -20.0);
        cx.set_parent(leaf, None)?;
        assert_eq!(cx.world_position(leaf)?, vec2(10.0, 0.0));
        Ok(())
    })
}

#[test]
fn a_node_can_be_put_at_a_world_position_and_reparented_in_place() -> Result {
    start(&app()).edit(|cx| {
        let root = cx.spawn(at(5.0, 7.0).rotation(0.4).scale(vec2(-2.0, 0.5)))?;
        let arm = cx.spawn(Spawn::new(at(3.0, 1.0).rotation(1.1)).parent(root))?;
        let ball = cx.spawn(at(40.0, 50.0).rotation(0.25))?;
        cx.attach_in_place(ball, arm)?;
        assert_eq!(cx.parent(ball), Some(arm));
        assert_near(cx.world_position(ball)?, 40.0, 50.0);
        assert!((cx.world_pose(ball)?.rotation - 0.25).abs() < 1e-5);
        cx.set_world_position(ball, vec2(-9.0, 9.0))?;
        assert_near(cx.world_position(ball)?, -9.0, 9.0);

        let before = *cx.of::<Transform>(root)?;
        assert!(matches!(cx.attach_in_place(root, ball), Err(Refusal::Cycle { .. })));
        assert_eq!(*cx.of::<Transform>(root)?, before);
        Ok(())
    })
}

#[test]
fn what_is_nowhere_or_gone_has_no_world_position() {
    let mut world = start(&app());
    let (nowhere, gone) = (spawn(&mut world, ()), spawn(&mut world, at(1.0, 1.0)));
    world.edit(|cx| cx.destroy(gone));
    assert_eq!(world.world_position(nowhere).unwrap_err().why(), Missing::NoController);
    assert_eq!(world.world_position(gone).unwrap_err().why(), Missing::Gone);
}

/// The platforms' own libraries round some of these differently.
#[test]
fn trigonometry_gives_the_same_bits_everywhere() {
    let mut digest = 0_u32;
    for step in -2000..2000 {
        let x = step as f32 * 0.37;
        let turned = math::rotate(Vec2::ONE, x);
        let results = [math::sin(x), math::cos(x), math::tan(x), math::atan2(x, 3.0), turned.x, turned.to_angle()];
        digest = results.iter().fold(digest, |digest, result| digest.wrapping_mul(31).wrapping_add(result.to_bits()));
    }
    assert_eq!(digest, 581_941_867);
    assert_eq!([math::min(0.0, -0.0).to_bits(), math::max(-0.0, 0.0).to_bits()], [0, 1 << 31]);
}

#[test]
fn a_teardown_hook_still_knows_where_it_is() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Debris;
    impl Controller for Debris {
        fn clear(&mut self, cx: &mut Cx) -> Result {
            *cx.resource_mut()? = cx.world_position(cx.me())?;
            Ok(())
        }
    }
    let mut world = start(app().controller::<Debris>("Debris").resource("Wreck", Vec2::ZERO));
    let ship = spawn(&mut world, at(100.0, 0.0));
    let mast = spawn(&mut world, Spawn::new(at(10.0, 0.0)).part_of(ship));
    spawn(&mut world, Spawn::new((at(1.0, 0.0), Debris)).parent(mast));
    world.edit(|cx| cx.destroy(ship));
    assert_eq!(*world.resource::<Vec2>().unwrap(), vec2(111.0, 0.0));
}

#[test]
fn a_persistent_actor_whose_parent_goes_with_its_level_travels_on_from_where_it_stands() -> Result {
    let lift = Transform::at(vec2(100.0, 50.0)).rotation(FRAC_PI_2).scale(Vec2::splat(2.0));
    let shaft = Level::new().place(Prefab::new().named("lift").with(lift));
    let mut world = start(app().level("shaft", shaft).level("roof", Level::new()).first_level("shaft"));
    let lift = world.find("lift")?;
    let riders = world.edit(|cx| -> Result<_> {
        let riders = [cx.spawn(Spawn::new(at(5.0, -8.0)).parent(lift))?, cx.spawn(Spawn::new(()).parent(lift))?];
        riders.into_iter().try_for_each(|rider| cx.set_persistent(rider, true))?;
        Ok(riders)
    })?;
    let before = riders.map(|rider| world.world_pose(rider));
    world.edit(|cx| cx.open_level("roof"))?;
    assert!(!world.is_alive(lift));
    assert_eq!(riders.map(|rider| world.world_pose(rider)), before);
    Ok(())
}

#[test]
fn the_nearest_node_is_found_by_world_positions_and_one_with_none_is_passed_over() -> Result {
    let mut world = World::new(&App::builder().plugin(Plugin2d).build()?, 0);
    world.edit(|cx| {
        let [hero, far] = [10.0, 50.0].map(|x| cx.spawn(Transform::at(vec2(x, 0.0))).unwrap());
        let near = cx.spawn(Spawn::new(Transform::at(vec2(-43.0, 4.0))).parent(far))?;
        let nowhere = cx.spawn(())?;
        assert_eq!(cx.nearest(hero, [nowhere, far, near]), Some((near, vec2(-3.0, 4.0))));
        assert_eq!([cx.nearest(hero, [nowhere]), cx.nearest(nowhere, [hero])], [None, None]);
        Ok(())
    })
}

#[test]
fn what_play_has_moved_stays_where_it_is_when_a_patch_gives_it_another_parent() {
    let node = |name: &str, x: i32, children: &str| {
        format!(r#"(name: "{name}", controllers: [Transform(position: ({x}, 0))], children: [{children}]),"#)
    };
    let guards = |x| node("still", x, "") + &node("roving", x, &node("lamp", 1, ""));
    let levels = [
        guards(110),
        node("camp", 100, &guards(10)),
        node("camp", 70, "") + &guards(110),
        node("fort", 30, &node("camp", 50, &guards(30))),
        node("camp", -40, &node("tent", 50, &guards(100))),
    ];
    let apps = levels.map(|actors| {
        let level = Source::new("a.ron", format!("(format: 1, actors: [{actors}])"));
        app().level_file("a", level).first_level("a").build().unwrap()
    });
    // Under one parent, an actor goes where a patch moves that, so the two that are both in the camp are not paired.
    for (before, after) in [(0, 1), (1, 0), (1, 2), (2, 1), (0, 3), (3, 0), (1, 4), (4, 3), (3, 4), (4, 2)] {
        let mut world = World::new(&apps[before], 0);
        let [still, roving, lamp] = ["still", "roving", "lamp"].map(|name| world.find(name).unwrap());
        world.edit(|cx| cx.set_world_position(roving, vec2(125.0, 0.0))).unwrap();
        let loaded = World::from_bytes(&apps[after], &world.to_bytes().unwrap()).unwrap();
        let places = [still, roving, lamp].map(|it| loaded.world_position(it).unwrap().x);
        assert_eq!(places, [110.0, 125.0, 126.0], "from {before} to {after}");
    }
}
