//! Solids that move: they carry the bodies on them, push those in their way, and crush those with no room.

use serde::{Deserialize, Serialize};

use crate::support::*;

/// A body of 12 by 14 with its feet at a height.
fn hero(x: f32, feet: f32) -> (Transform, Collider, Body, Bruises) {
    (at(x, feet - 7.0), slab(12.0, 14.0), Body::default().gravity(900.0), Bruises::default())
}

/// A world with a platform whose top is at 0, and a body that has come to stand on it.
fn ride(platform: Collider) -> (TestWorld, Actor, Actor) {
    let mut world = start(&app());
    let lift = spawn(&mut world, (at(0.0, 0.0), platform.offset(vec2(0.0, 4.0)), Drift(Vec2::ZERO)));
    let hero = spawn(&mut world, hero(0.0, 0.0));
    world.run(1);
    (world, lift, hero)
}

fn drive(world: &mut World, node: Actor, x: f32, y: f32) {
    write(world, node, |drift: &mut Drift| drift.0 = vec2(x, y));
}

fn crushers(world: &World, hero: Actor) -> Vec<(Actor, Vec2)> {
    world.of::<Bruises>(hero).unwrap().0.iter().map(|crushed| (crushed.other, crushed.normal)).collect()
}

#[test]
fn a_solid_that_a_patch_moves_sweeps_nothing_along() -> Result {
    let with_wall = |x| {
        let mut app = app();
        let wall = Prefab::new().with((at(x, 0.0), slab(8.0, 40.0).solid())).named("wall");
        app.level("room", Level::new().place(wall)).first_level("room");
        app
    };
    let mut world = start(&with_wall(-50.0));
    let hero = spawn(&mut world, (at(0.0, 0.0), slab(12.0, 14.0), Body::default().gravity(0.0)));
    world.run(2).reload(&with_wall(50.0).build()?)?;
    let wall = world.run(2).find("wall")?;
    assert_eq!([world.world_position(wall)?.x, world.world_position(hero)?.x], [50.0, 0.0]);
    Ok(())
}

#[test]
fn a_floor_carries_its_rider_once_in_every_direction_attached_or_not() -> Result {
    let velocities = [(0.0, -125.0), (0.0, 30.0), (90.0, 0.0), (-700.0, 2000.0), (300.0, -3000.0), (0.1, 0.1)];
    for platform in [slab(40.0, 8.0).solid(), slab(40.0, 8.0).one_way()] {
        for ((x, y), attached) in velocities.into_iter().flat_map(|velocity| [(velocity, false), (velocity, true)]) {
            let (mut world, lift, hero) = ride(platform);
            world.edit(|cx| cx.attach_in_place(hero, attached.then_some(lift)))?;
            drive(&mut world, lift, x / 60.0, y / 60.0);
            for _ in 0..60 {
                assert_eq!(world.run(1).of::<Body>(hero)?.ground(), Some((lift, Vec2::NEG_Y)));
                assert_near(world.world_position(hero)? - world.world_position(lift)?, 0.0, -7.0);
                assert_eq!(world.contacts(hero).count(), 1);
            }
        }
    }
    Ok(())
}

#[test]
fn a_rider_is_carried_once_in_the_tick_that_attaches_or_detaches_it() -> Result {
    for (lift_moves_first, parents) in [false, true].map(|first| (first, [true, false, true])) {
        let (mut world, lift, hero) = ride(slab(40.0, 8.0).one_way());
        for attached in parents {
            world.edit(|cx| -> Result {
                for moves in [lift_moves_first, !lift_moves_first] {
                    match moves {
                        true => cx.of_mut::<Transform>(lift)?.position += vec2(3.0, -5.0),
                        false => cx.attach_in_place(hero, attached.then_some(lift))?,
                    }
                }
                Ok(())
            })?;
            assert_near(world.run(1).world_position(hero)? - world.world_position(lift)?, 0.0, -7.0);
        }
    }
    Ok(())
}

#[test]
fn a_rider_on_one_child_of_a_ship_that_it_is_attached_to_is_carried_once() -> Result {
    let (mut world, lift, hero) = ride(slab(40.0, 8.0).solid());
    let ship = spawn(&mut world, (at(5.0, 5.0), Drift(vec2(2.0, 1.0))));
    world.edit(|cx| cx.attach_in_place(lift, ship).and(cx.attach_in_place(hero, ship)))?;
    drive(world.run(1), ship, 2.0, 1.0);
    let (start, offset) = (world.world_position(lift)?, world.world_position(hero)? - world.world_position(lift)?);
    assert_near(offset, 0.0, -7.0);
    drive(&mut world, lift, -0.5, 3.0);
    assert_near(world.run(20).world_position(hero)? - start, 30.0, 73.0);
    Ok(())
}

#[test]
fn a_teleport_carries_and_pushes_nobody() -> Result {
    let (mut world, lift, rider) = ride(slab(40.0, 8.0).solid());
    let bystander = spawn(&mut world, (at(100.0, 4.0), square(12.0), Body::default()));
    write(world.run(1), lift, |lift: &mut Transform| lift.teleport(vec2(10.0, 0.0)));
    assert_near(world.run(1).world_position(rider)?, 0.0, -7.0);
    write(&mut world, lift, |lift: &mut Transform| lift.teleport(vec2(200.0, 0.0)));
    assert_near(world.run(1).world_position(rider)?, 0.0, -6.75);
    assert_near(world.world_position(bystander)?, 100.0, 4.0);
    Ok(())
}

#[test]
fn a_rider_that_the_game_puts_elsewhere_is_left_there() -> Result {
    let (mut world, lift, hero) = ride(slab(40.0, 8.0).solid());
    drive(&mut world, lift, 5.0, 0.0);
    put(world.run(1), hero, 0.0, -20.0);
    assert_near(world.run(1).world_position(hero)?, 0.0, -19.75);
    Ok(())
}

#[test]
fn shifting_a_body_along_with_the_solids_moves_it_no_further() -> Result {
    let (mut world, floor, hero) = ride(slab(400.0, 8.0).solid());
    let wall = spawn(&mut world, (at(-30.0, 0.0), slab(4.0, 100.0).solid()));
    world.run(1);
    for node in [floor, wall, hero] {
        write(&mut world, node, |transform: &mut Transform| transform.position.x += 100.0);
    }
    assert_near(world.run(1).world_position(hero)?, 100.0, -7.0);
    Ok(())
}

#[test]
fn a_rider_keeps_up_whenever_in_the_tick_its_floor_moves() -> Result {
    #[derive(Clone, Serialize, Deserialize)]
    struct Late(u8);
    impl Late {
        fn go(&self, phase: u8, cx: &mut Cx) -> Result {
            cx.get_mut::<Transform>()?.position += if self.0 == phase { vec2(3.0, 4.0) } else { Vec2::ZERO };
            Ok(())
        }
    }
    impl Controller for Late {
        fn describe(this: &mut Describe<Self>) {
            this.order(Body::ORDER + 1);
        }
        fn before_simulate(&mut self, cx: &mut Cx) -> Result {
            self.go(0, cx)
        }
        fn simulate(&mut self, cx: &mut Cx) -> Result {
            self.go(1, cx)
        }
        fn after_simulate(&mut self, cx: &mut Cx) -> Result {
            self.go(2, cx)
        }
    }
    for phase in 0..3 {
        let mut world = start(app().controller::<Late>("Late"));
        let (map, hero) =
            (spawn(&mut world, (at(0.0, 0.0), TileMap::new("room"))), spawn(&mut world, hero(30.0, 48.0)));
        world.run(1).edit(|cx| cx.add(hero, Ear).map(drop).and(cx.add(map, Late(phase)).map(drop)))?;
        for _ in 0..10 {
            assert_near(world.run(1).world_position(hero)? - world.world_position(map)?, 30.0, 41.0);
        }
        assert_eq!(heard(&mut world), []);
    }
    Ok(())
}

#[test]
fn a_floor_that_turns_carries_its_rider_round() -> Result {
    for platform in [slab(200.0, 8.0).solid(), slab(200.0, 8.0).one_way()] {
        let (mut world, plank, hero) = ride(platform);
        put(&mut world, hero, 80.0, -7.0);
        for turn in [[-0.04; 15], [0.04; 15], [0.04; 15], [-0.04; 15]].concat() {
            write(world.run(1), plank, |plank: &mut Transform| plank.rotation += turn);
            assert!(world.run(1).of::<Body>(hero)?.on_ground());
        }
        assert!(world.world_position(hero)?.distance(vec2(80.0, -7.0)) < 1.0, "{}", world.world_position(hero)?);
        write(&mut world, plank, |plank: &mut Transform| plank.scale.x = -1.0);
        assert!(world.run(1).world_position(hero)?.distance(vec2(80.0, -7.0)) < 1.0, "facing about flings nobody");
    }
    Ok(())
}

#[test]
fn solid_bodies_are_carried_in_stacks_and_rows() -> Result {
    for (x, y) in [(2.0, -3.0), (-2.0, 5.0)] {
        let (mut world, lift, _) = ride(slab(400.0, 8.0).solid());
        let places = [(56.0, -30.0), (50.0, -6.0), (56.0, -18.0), (62.0, -6.0), (74.0, -6.0)];
        let crates =
            places.map(|(x, y)| spawn(&mut world, (at(x, y), square(12.0).solid(), Body::default().gravity(900.0))));
        drive(world.run(1), lift, x, y);
        for _ in 0..20 {
            world.run(1);
            for (node, (x, y)) in crates.into_iter().zip(places) {
                assert_near(world.world_position(node)? - world.world_position(lift)?, x, y);
                assert!(world.of::<Body>(node)?.on_ground() && !world.of::<Body>(node)?.is_crushed());
            }
        }
    }
    Ok(())
}

#[test]
fn a_body_carries_its_rider_whichever_moves_first() -> Result {
    for rider_first in [false, true] {
        let mut world = start(&app());
        let mut nodes = [(); 2].map(|()| spawn(&mut world, hero(0.0, -7.0)));
        nodes.rotate_left(usize::from(rider_first));
        let [raft, rider] = nodes;
        put(&mut world, raft, 0.0, 0.0);
        write(&mut world, raft, |collider: &mut Collider| *collider = collider.solid());
        write(&mut world, raft, |body: &mut Body| body.gravity = 0.0);
        write(world.run(1), raft, |body: &mut Body| body.velocity = vec2(120.0, 240.0));
        assert_near(world.run(30).world_position(rider)?, 60.0, 106.0);
        assert!(world.of::<Body>(rider)?.on_ground());
    }
    Ok(())
}

#[test]
fn a_body_lifts_the_solid_ones_on_it_until_they_reach_the_ceiling() -> Result {
    let mut world = start(&app());
    spawn(&mut world, (at(0.0, -100.0), slab(100.0, 20.0).solid()));
    let raft = spawn(&mut world, (at(0.0, 0.0), square(12.0).solid(), Body::default()));
    let crates = [-12.0, -24.0].map(|y| {
        spawn(&mut world, (at(0.0, y), square(12.0).solid(), Body::default().gravity(900.0), Bruises::default()))
    });
    write(world.run(1), raft, |body: &mut Body| body.velocity = vec2(0.0, -120.0));
    assert_near(world.run(10).world_position(crates[1])?, 0.0, -44.0);
    let top = world.run(40).world_position(crates[1])?;
    assert!((-84.01..=-81.99).contains(&top.y), "{top}");
    assert_near(world.world_position(raft)? - top, 0.0, 24.0);
    assert_eq!(crates.map(|it| crushers(&world, it)), [[], []]);
    Ok(())
}

#[test]
fn seen_from_above_nothing_carries_a_body() -> Result {
    let (mut world, lift, hero) = ride(slab(40.0, 8.0).solid());
    write(&mut world, hero, |body: &mut Body| (body.gravity, body.max_slope) = (0.0, 0.0));
    drive(world.run(1), lift, 1.0, 1.0);
    assert_near(world.run(10).world_position(hero)?, 0.0, -7.0);
    Ok(())
}

#[test]
fn a_wall_scrapes_a_rider_off_attached_or_not() -> Result {
    for attached in [false, true] {
        let (mut world, lift, hero) = ride(slab(400.0, 8.0).solid());
        spawn(&mut world, (at(26.5, -50.0), slab(1.0, 100.0).solid()));
        world.edit(|cx| cx.attach_in_place(hero, attached.then_some(lift)))?;
        drive(&mut world, lift, 30.0, 0.0);
        assert_near(world.run(5).world_position(hero)?, 20.0, -7.0);
        assert_eq!(crushers(&world, hero), []);
    }
    Ok(())
}

#[test]
fn a_fast_thin_solid_pushes_a_body_ahead_of_it_and_a_one_way_platform_catches_it() -> Result {
    for (blade, motion, place) in [
        (slab(1.0, 400.0).solid(), vec2(70.0, 0.0), (116.5, 0.0)),
        (slab(40.0, 1.0).one_way(), vec2(0.0, -70.0), (0.0, -116.5)),
    ] {
        let mut world = start(&app());
        let ball = spawn(&mut world, (at(0.0, 0.0), Collider::new(Shape::Circle(6.0)), Body::default()));
        spawn(&mut world, (Transform::at(motion.normalize() * -100.0), blade, Drift(motion)));
        assert_near(world.run(3).world_position(ball)?, place.0, place.1);
    }
    Ok(())
}

#[test]
fn a_pinned_body_stays_and_hears_once_that_it_is_crushed() -> Result {
    for (speed, wall_width) in [(0.05, 16.0), (1.0, 16.0), (7.0, 1.0), (90.0_f32, 16.0)] {
        let (mut world, _, hero) = ride(slab(400.0, 8.0).solid());
        spawn(&mut world, (at(10.0 + wall_width / 2.0, -20.0), slab(wall_width, 40.0).solid()));
        let ram = spawn(&mut world, (at(-16.0, -10.0), square(20.0).solid(), Drift(vec2(speed, 0.0))));
        world.run((4.0 / speed).ceil() as u32);
        for _ in 0..(40.0 / speed).ceil() as u32 {
            assert_near(world.run(1).world_position(hero)?, 4.0, -7.0);
        }
        assert_eq!(crushers(&world, hero), [(ram, Vec2::X)], "at {speed}");
        assert!(!world.of::<Body>(hero)?.is_crushed(), "it has gone by");
    }
    Ok(())
}

#[test]
fn a_crushed_body_is_pushed_on_once_the_wall_has_gone() -> Result {
    let (mut world, _, hero) = ride(slab(400.0, 8.0).solid());
    let door = spawn(&mut world, (at(14.0, -20.0), slab(16.0, 40.0).solid()));
    let ram = spawn(&mut world, (at(-16.0, -10.0), square(20.0).solid(), Drift(Vec2::X)));
    assert_eq!(world.run(25).of::<Body>(hero)?.crusher(), Some((ram, Vec2::X)));
    world.edit(|cx| cx.destroy(door));
    assert_near(world.run(1).world_position(hero)?, 26.0, -7.0);
    assert!(!world.of::<Body>(hero)?.is_crushed());
    Ok(())
}

#[test]
fn a_body_between_two_solids_that_close_stays_between_them() -> Result {
    let (mut world, _, hero) = ride(slab(400.0, 8.0).solid());
    for side in [-1.0, 1.0] {
        spawn(&mut world, (at(side * 30.0, -20.0), slab(40.0, 40.0).solid(), Drift(vec2(-side, 0.0))));
    }
    for _ in 0..50 {
        assert_near(world.run(1).world_position(hero)?, 0.0, -7.0);
    }
    assert_eq!(crushers(&world, hero).len(), 1);
    Ok(())
}

#[test]
fn a_lift_crushes_its_rider_at_the_ceiling_and_takes_it_down_again() -> Result {
    let (mut world, lift, hero) = ride(slab(40.0, 8.0).solid());
    spawn(&mut world, (at(0.0, -28.0), slab(100.0, 16.0).solid()));
    drive(&mut world, lift, 0.0, -1.0);
    assert_near(world.run(24).world_position(hero)?, 0.0, -13.0);
    drive(&mut world, lift, 0.0, 1.0);
    assert_near(world.run(12).world_position(hero)?, 0.0, -13.0);
    assert_near(world.run(12).world_position(hero)?, 0.0, -7.0);
    assert_eq!(crushers(&world, hero), [(lift, Vec2::NEG_Y)]);
    Ok(())
}

#[test]
fn a_one_way_platform_leaves_its_rider_at_the_ceiling_uncrushed() -> Result {
    let (mut world, lift, hero) = ride(slab(40.0, 8.0).one_way());
    spawn(&mut world, (at(0.0, -28.0), slab(100.0, 16.0).solid()));
    drive(&mut world, lift, 0.0, -1.0);
    assert!(world.run(40).world_position(hero)?.y > 20.0);
    assert_eq!(crushers(&world, hero), []);
    Ok(())
}

#[test]
fn a_solid_that_grows_or_is_teleported_into_a_pinned_body_crushes_it_too() -> Result {
    for grows in [false, true] {
        let (mut world, _, hero) = ride(slab(400.0, 8.0).solid());
        spawn(&mut world, (at(7.0, -20.0), slab(2.0, 40.0).solid()));
        let ram = spawn(&mut world, (at(-16.0, -10.0), square(20.0).solid()));
        for tick in 1..30 {
            match grows {
                true => write(&mut world, ram, |ram: &mut Collider| {
                    ram.shape = Shape::Box(vec2(20.0 + 2.0 * tick as f32, 20.0))
                }),
                false => write(&mut world, ram, |ram: &mut Transform| ram.teleport(ram.position + Vec2::X)),
            }
            assert_near(world.run(1).world_position(hero)?, 0.0, -7.0);
        }
        assert_eq!(crushers(&world, hero), [(ram, Vec2::X)]);
    }
    Ok(())
}
