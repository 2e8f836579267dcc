use std::time::Duration;

use crate::support::*;

/// The view is 100 by 50.
fn filming(follow: CameraFollow) -> (TestWorld, Actor) {
    let mut world = start(&app());
    world.local::<Viewport>().window = vec2(200.0, 100.0);
    let camera = spawn(&mut world, (at(0.0, 0.0), Camera::new(vec2(100.0, 50.0)), follow));
    (world, camera)
}

fn hero(world: &mut World, x: f32, y: f32) -> Actor {
    let hero = spawn(world, at(x, y));
    world.edit(|cx| cx.set_tag(hero, "hero", true)).unwrap();
    hero
}

fn of_heroes() -> CameraFollow {
    CameraFollow::new(CameraTarget::Tagged("hero".into()))
}

/// Renders a frame that no tick comes before.
fn view(world: &mut World, seconds: f32) -> CameraView {
    world.render(Frame::new(0.0, seconds));
    world.local::<Viewport>().view
}

#[test]
fn a_target_moves_freely_in_the_dead_zone_and_then_pushes_the_view() {
    let (mut world, _) = filming(of_heroes().smoothing(0.0).dead_zone(vec2(20.0, 10.0)));
    let hero = hero(&mut world, 500.0, 0.0);
    let checksum = world.checksum();
    assert_eq!((view(&mut world, 0.1).center, world.checksum()), (vec2(500.0, 0.0), checksum));
    for (x, y, expected) in
        [(509.0, -4.0, vec2(500.0, 0.0)), (525.0, -8.0, vec2(515.0, -3.0)), (510.0, 0.0, vec2(515.0, -3.0))]
    {
        put(&mut world, hero, x, y);
        assert_eq!(view(&mut world, 0.1).center, expected);
    }
    world.edit(|cx| cx.destroy(hero));
    assert_eq!(view(&mut world, 0.1).center, vec2(515.0, -3.0));
}

#[test]
fn smoothing_goes_half_of_the_way_in_its_time_at_any_frame_rate_and_a_teleport_cuts() {
    for frames in [1, 7, 40] {
        let (mut world, _) = filming(of_heroes().smoothing(0.2));
        let hero = hero(&mut world, 0.0, 0.0);
        view(&mut world, 0.1);
        put(&mut world, hero, 40.0, 0.0);
        let centers: Vec<_> = (0..frames).map(|_| view(&mut world, 0.2 / frames as f32).center.x).collect();
        assert!((centers[frames - 1] - 20.0).abs() < 0.01, "{centers:?}");
        write(&mut world, hero, |transform: &mut Transform| transform.teleport(vec2(50.0, 0.0)));
        assert_eq!(view(&mut world, 0.01).center.x, 50.0);
    }
}

#[test]
fn several_targets_are_kept_in_sight_by_zooming_out_to_a_limit() {
    let mut follow = of_heroes().smoothing(0.0);
    follow.margin = Vec2::splat(5.0);
    let (mut world, _) = filming(follow);
    let [_, runner] = [0.0, 10.0].map(|x| hero(&mut world, x, 0.0));
    for (x, zoom) in [(10.0, 1.0), (115.0, 0.8), (900.0, 0.5)] {
        put(&mut world, runner, x, 0.0);
        let view = view(&mut world, 0.1);
        assert_eq!((view.center.x, view.zoom), (x / 2.0, zoom));
    }
}

#[test]
fn the_view_stays_in_its_room_and_glides_to_the_next() {
    let (mut world, camera) = filming(of_heroes().smoothing(0.1));
    spawn(&mut world, (at(0.0, 0.0), CameraRoom::new(Rect::new(0.0, 0.0, 300.0, 100.0))));
    spawn(&mut world, (at(300.0, 0.0), CameraRoom::new(Rect::new(0.0, 0.0, 80.0, 100.0))));
    let hero = hero(&mut world, 295.0, 5.0);
    assert_eq!(view(&mut world, 0.1).center, vec2(250.0, 25.0));
    put(&mut world, hero, 295.0, -20.0);
    assert_eq!(view(&mut world, 0.1).center, vec2(250.0, 25.0));

    write(&mut world, camera, |camera: &mut Camera| camera.zoom = 0.8);
    for _ in 0..10 {
        view(&mut world, 0.02);
        let seen = world.local::<Viewport>().visible(Space::World);
        assert!((seen.max.x - 300.0).abs() < 0.01 && seen.min.y.abs() < 0.01, "{seen:?}");
    }
    write(&mut world, camera, |camera: &mut Camera| camera.zoom = 1.0);
    view(&mut world, 60.0);
    put(&mut world, hero, 305.0, 5.0);
    assert_eq!([view(&mut world, 0.1).center.x, view(&mut world, 60.0).center.x], [295.0, 340.0]);
}

#[test]
fn a_room_with_no_transform_is_measured_from_the_origin() {
    let (mut world, _) = filming(of_heroes());
    spawn(&mut world, CameraRoom::new(Rect::new(0.0, 0.0, 300.0, 100.0)));
    hero(&mut world, 295.0, 5.0);
    assert_eq!(view(&mut world, 0.1).center, vec2(250.0, 25.0));
}

#[test]
fn each_host_follows_its_own_player() {
    let (mut world, _) = filming(CameraFollow::new(CameraTarget::LocalPlayer).smoothing(0.0));
    let (players, mut inputs) = ([Player::FIRST, Player::new(1)], Inputs::new());
    players.iter().for_each(|&player| _ = inputs.join(player));
    world.step(&inputs);
    for (player, x) in players.into_iter().zip([10.0, 30.0]) {
        let hero = hero(&mut world, x, 0.0);
        world.edit(|cx| cx.possess(player, hero)).unwrap();
    }
    for (watcher, x) in [(Some(players[0]), 10.0), (Some(players[1]), 30.0), (None, 20.0)] {
        world.render(Frame::new(0.0, 0.1).player(watcher));
        assert_eq!(world.local::<Viewport>().view.center.x, x);
    }
    world.local::<SharedScreen>().set(players);
    assert_eq!(view(&mut world, 0.1).center.x, 20.0);
}

#[test]
fn a_shake_moves_the_view_within_its_strength_and_dies_away() {
    let (mut world, _) = filming(CameraFollow::default());
    world.edit(|cx| cx.effect(Shake::new(50.0, 9.0).player(Player::new(3))));
    world.edit(|cx| cx.effect(Shake::new(4.0, 0.2)));
    let mut next = || world.frame(Duration::from_millis(10)).local::<Viewport>().view.center.abs().max_element();
    let shifts: Vec<_> = (0..25).map(|_| next()).collect();
    assert!(shifts[..5].iter().any(|&shift| shift > 1.0) && shifts.iter().all(|&shift| shift <= 4.0), "{shifts:?}");
    assert_eq!(shifts[22..], [0.0; 3]);
}
