//! Entities that follow actors.

use std::f32::consts::FRAC_PI_2;

use bevy_ecs_0_20::{change_detection::DetectChanges, hierarchy::ChildOf};
use bevy_math_0_20::{Quat, Vec3};
use bevy_transform_0_20::components::Transform;
use callboard::{Player, Spawn, World, vec2};
use callboard_bevy::v0_20::{CallboardPlugin, Game};

use crate::{
    game::{Drift, Place, at},
    rig::{Rig, local},
};

#[test]
fn an_entity_appears_in_place_and_is_drawn_between_two_ticks() {
    let mut rig = Rig::new();
    let kite = rig.spawn((at(50.0, 2.0, 3.0), Drift(10.0, 1.0)));
    rig.frame(25).assert_at(kite, [50.0, 2.0, 3.0]);
    rig.frame(100).assert_at(kite, [52.5, 2.0, 3.0]);
    rig.frame(50).assert_at(kite, [57.5, 2.0, 3.0]);
    assert!(rig.drawn(kite).rotation.abs_diff_eq(Quat::from_rotation_y(0.75), 1e-3));
    rig.frame(250).assert_at(kite, [82.5, 2.0, 3.0]);
}

#[test]
fn a_teleport_is_not_smeared() {
    let mut rig = Rig::new();
    let kite = rig.spawn((at(0.0, 0.0, 0.0), Drift(10.0, 0.0)));
    rig.frame(50).frame(100);
    rig.world().edit(|cx| cx.of_mut(kite).map(|place| *place = Place { jumps: 1, ..at(900.0, 0.0, 0.0) })).unwrap();
    rig.frame(100).assert_at(kite, [910.0, 0.0, 0.0]);
}

#[test]
fn a_child_keeps_to_its_moving_parent_from_its_first_frame() {
    let mut rig = Rig::new();
    let ship = rig.spawn((Place { yaw: FRAC_PI_2, ..Place::default() }, Drift(10.0, 0.0)));
    rig.frame(50).frame(100);
    let mast = rig.spawn(Spawn::new(at(1.0, 5.0, 0.0)).parent(ship));
    rig.frame(10).assert_at(mast, [6.0, 5.0, -1.0]);
    rig.world().edit(|cx| cx.set_parent(mast, None)).unwrap();
    rig.frame(100).assert_at(mast, [1.0, 5.0, 0.0]);
}

#[test]
fn an_entity_at_rest_is_not_marked_as_changed() {
    let mut rig = Rig::new();
    let rock = rig.spawn(Place { yaw: 0.3, ..at(0.1, 0.7, 1e6) });
    let changed = |rig: &mut Rig| {
        let entity = rig.frame(33).entity(rock);
        rig.bevy.world().entity(entity).get_ref::<Transform>().unwrap().last_changed()
    };
    let first = changed(&mut rig);
    assert_eq!([(); 7].map(|()| changed(&mut rig)), [first; 7]);
}

#[test]
fn an_entity_goes_with_its_actor_its_transform_or_the_game_and_takes_its_children() {
    let mut rig = Rig::new();
    let (car, [a, b]) = (rig.car(Player::FIRST), [(); 2].map(|()| rig.spawn(Place::default())));
    let entity = rig.frame(10).entity(a);
    let mesh = rig.bevy.world_mut().spawn(ChildOf(entity)).id();
    rig.world().edit(|cx| cx.remove::<Place>(b).map(|_| cx.destroy(a))).unwrap();
    assert_eq!((rig.frame(10).mirrored(), rig.exists(mesh)), (vec![car], false));

    // One that Bevy's side despawns is made again.
    let entity = rig.entity(car);
    rig.bevy.world_mut().despawn(entity);
    assert_eq!(rig.frame(10).mirrored(), [car]);
    rig.bevy.world_mut().remove_resource::<Game>();
    assert_eq!(rig.frame(10).mirrored(), []);
}

#[test]
fn a_restore_keeps_an_entity_only_for_the_very_same_spawn() {
    let mut rig = Rig::new();
    let (kite, vase) = (rig.spawn((Place::default(), Drift(10.0, 0.0))), rig.spawn(at(7.0, 0.0, 0.0)));
    let snapshot = rig.frame(100).world().snapshot();
    let arrow = rig.frame(100).spawn(at(1.0, 0.0, 0.0));
    rig.world().edit(|cx| cx.destroy(vase));
    rig.frame(200);
    let [kite_entity, arrow_entity] = [kite, arrow].map(|node| rig.entity(node));

    rig.world().restore(&snapshot);
    let stone = rig.spawn((at(2.0, 0.0, 0.0), Drift(0.0, 0.0)));
    assert_eq!(stone, arrow, "the handle is issued again");
    rig.frame(10);
    assert_eq!((rig.entity(kite), rig.exists(arrow_entity), rig.mirrored().len()), (kite_entity, false, 4));
    [(kite, 10.0), (vase, 7.0), (stone, 2.0)].into_iter().for_each(|(node, x)| rig.assert_at(node, [x, 0.0, 0.0]));
}

#[test]
fn a_loaded_world_gets_entities_of_its_own() {
    let mut rig = Rig::new();
    let (car, bytes) = (rig.car(Player::FIRST), rig.world().to_bytes().unwrap());
    let before = rig.entity(car);
    *rig.world() = World::from_bytes(rig.world().app(), &bytes).unwrap();
    assert_eq!((rig.frame(10).mirrored(), rig.exists(before)), (vec![car], false));
}

#[test]
fn in_two_dimensions_y_points_up_and_the_depth_is_left_alone() {
    let mut rig = Rig::with(CallboardPlugin::mirroring_2d(), local());
    let coin = rig.spawn(callboard::Transform::at(vec2(3.0, 4.0)).rotation(FRAC_PI_2).scale(vec2(2.0, 1.0)));
    let entity = rig.frame(50).entity(coin);
    let clockwise = rig.drawn(coin).transform_point(Vec3::X);
    assert!(clockwise.abs_diff_eq(Vec3::new(3.0, -6.0, 0.0), 1e-3), "{clockwise}");

    rig.bevy.world_mut().get_mut::<Transform>(entity).unwrap().translation.z = 9.0;
    let runner = rig.game().runner_mut::<callboard::LocalRunner>().unwrap();
    runner.tick();
    runner.world_mut().edit(|cx| cx.of_mut::<callboard::Transform>(coin).map(|it| it.position.y = 8.0)).unwrap();
    rig.frame(0).assert_at(coin, [3.0, -6.0, 9.0]);
}
