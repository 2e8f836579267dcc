use crate::support::*;

fn hero(x: f32, y: f32) -> (Transform, Collider, Body) {
    (at(x, y), square(12.0), Body::default().gravity(900.0))
}

fn push(world: &mut World, node: Actor, x: f32, y: f32) {
    write(world, node, |body: &mut Body| body.velocity = vec2(x, y));
}

#[test]
fn a_body_lands_runs_to_a_wall_and_jumps_through_a_ledge_onto_it() -> Result {
    let mut world = start(&app());
    let (map, hero) = (spawn(&mut world, TileMap::new("room")), spawn(&mut world, hero(30.0, 0.0)));
    assert_near(world.run(40).world_position(hero)?, 30.0, 42.0);
    let body = world.of::<Body>(hero)?;
    assert_eq!((body.ground(), body.velocity), (Some((map, Vec2::NEG_Y)), Vec2::ZERO));

    push(&mut world, hero, 300.0, 0.0);
    assert_eq!(world.run_until(60, |world| world.of::<Body>(hero).unwrap().on_wall()), 22);
    assert_near(world.world_position(hero)?, 138.0, 42.0);

    put(&mut world, hero, 80.0, 42.0);
    push(&mut world, hero, 0.0, -300.0);
    assert!(!world.run(1).of::<Body>(hero)?.on_ground());
    assert_near(world.run(60).world_position(hero)?, 80.0, 10.0);
    write(&mut world, hero, |body: &mut Body| body.drop_through = true);
    assert_near(world.run(60).world_position(hero)?, 80.0, 42.0);
    Ok(())
}

#[test]
fn a_body_is_stopped_only_by_solids_that_it_meets_and_does_not_carry() -> Result {
    let mut world = start(&app());
    let hero = spawn(&mut world, hero(0.0, 0.0));
    spawn(&mut world, Spawn::new((at(0.0, 8.0), square(12.0).solid())).parent(hero));
    spawn(&mut world, (at(0.0, -40.0), square(20.0)));
    spawn(&mut world, (at(0.0, -80.0), square(20.0).solid().mask(Layer::new(1))));
    let roof = spawn(&mut world, (at(0.0, -120.0), square(20.0).solid()));
    push(&mut world, hero, 0.0, -1e6);
    assert_near(world.run(1).world_position(hero)?, 0.0, -104.0);
    assert_eq!(world.of::<Body>(hero)?.ceiling(), Some((roof, Vec2::Y)));
    Ok(())
}

#[test]
fn a_body_at_rest_on_a_solid_has_one_unbroken_contact() {
    let mut world = start(&app());
    let floor = spawn(&mut world, (at(0.3, 500.7), square(1000.0).solid()));
    let hero = spawn(&mut world, (hero(0.0, -20.1), Ear));
    push(&mut world, hero, 33.3, 0.0);
    assert_eq!(heard(world.run(200)), [(hero, Heard::Enter, floor)]);
}

#[test]
fn a_lift_raises_a_body_and_a_parent_carries_it() -> Result {
    for platform in [square(40.0).solid(), square(40.0).one_way()] {
        let mut world = start(&app());
        let lift = spawn(&mut world, (at(0.0, 26.0), platform, Drift(vec2(0.0, -1.0))));
        let hero = spawn(&mut world, hero(0.0, 0.0));
        assert_near(world.run(30).world_position(hero)?, 0.0, -30.0);
        write(&mut world, lift, |drift: &mut Drift| drift.0 = vec2(2.0, 3.0));
        world.edit(|cx| cx.attach_in_place(hero, lift))?;
        assert_near(world.run(30).world_position(hero)?, 60.0, 60.0);
        assert!(world.of::<Body>(hero)?.on_ground());
    }
    Ok(())
}

#[test]
fn seen_from_above_a_body_slides_along_a_slanted_wall() -> Result {
    let mut world = start(&app());
    let wall = Shape::Triangle(vec2(-500.0, 500.0), vec2(500.0, -500.0), vec2(500.0, 500.0));
    spawn(&mut world, Collider::new(wall).solid());
    let mut body = Body::default().velocity(vec2(100.0, 0.0));
    body.max_slope = 0.0;
    let ball = spawn(&mut world, (at(-20.0, 0.0), Collider::new(Shape::Circle(5.0)), body));
    assert_near(world.run(30).of::<Body>(ball)?.velocity, 50.0, -50.0);
    Ok(())
}

#[test]
fn a_velocity_that_is_not_finite_is_a_fault_and_moves_nothing() -> Result {
    let mut world = start(&app());
    let hero = spawn(&mut world, hero(1.0, 2.0));
    push(world.allow_faults(), hero, f32::NAN, 0.0);
    assert_eq!(world.run(1).world_position(hero)?, vec2(1.0, 2.0));
    assert!(world.faults()[0].contains("must be finite"));
    Ok(())
}

#[test]
fn a_slow_body_walks_over_the_toe_and_the_joins_of_a_slope() -> Result {
    let hill = tiles(&["    /#\\", "   /###\\", "  /#####\\", "###########"]);
    let app = app().tiles("hill", hill).build()?;
    for (speed, gravity) in [(30.0, 900.0), (60.0, 1800.0), (-30.0, 900.0), (60.0, 3600.0), (120.0, 900.0_f32)] {
        let (mut world, from) = (TestWorld::new(&app), if speed > 0.0 { 8.0 } else { 168.0 });
        spawn(&mut world, TileMap::new("hill"));
        let body = Body::default().gravity(gravity).velocity(vec2(speed, 0.0));
        let hero = spawn(&mut world, (at(from, 41.0), slab(12.0, 14.0), body));
        for tick in 0..(160.0 * 60.0 / f32::abs(speed)) as u32 {
            let body = world.run(1).of::<Body>(hero)?;
            assert!(body.on_ground() && !body.on_wall(), "{speed} under {gravity}, at tick {tick}");
        }
        assert!(world.world_position(hero)?.distance(vec2(176.0 - from, 41.0)) < 0.05);
    }
    Ok(())
}

#[test]
fn seen_from_above_a_box_slides_over_the_joins_of_a_slanted_wall() -> Result {
    let app = app().tiles("bank", tiles(&["     /", "    /#", "   /##", "  /###", " /####", "/#####"])).build()?;
    for heading in [vec2(60.0, 30.0), vec2(60.0, 0.0), vec2(30.0, 60.0), vec2(0.0, 60.0)] {
        let mut world = TestWorld::new(&app);
        spawn(&mut world, TileMap::new("bank"));
        let hero = spawn(&mut world, (at(42.0, 42.0), square(12.0), Body::default().max_slope(0.0)));
        for _ in 0..80 {
            push(&mut world, hero, heading.x, heading.y);
            world.run(1);
        }
        let along = (heading.x - heading.y) / 2.0 * 80.0 / 60.0;
        assert_near(world.world_position(hero)?, 42.0 + along, 42.0 - along);
    }
    Ok(())
}

#[test]
fn a_slope_that_is_exactly_as_steep_as_a_body_allows_is_a_floor() -> Result {
    let mut world = start(app().tiles("ramp", tiles(&["  /", " /#", "###"])));
    spawn(&mut world, TileMap::new("ramp"));
    let body = Body::default().gravity(900.0).max_slope(std::f32::consts::FRAC_PI_4).velocity(vec2(60.0, 0.0));
    let hero = spawn(&mut world, (at(8.0, 26.0), square(12.0), body));
    assert_near(world.run(30).world_position(hero)?, 38.0, -2.0);
    Ok(())
}
