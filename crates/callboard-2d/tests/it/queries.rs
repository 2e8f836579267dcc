use serde::{Deserialize, Serialize};

use crate::support::*;

fn under(cx: &mut WorldCx, shape: Shape, x: f32, y: f32) -> Vec<Actor> {
    cx.overlaps(shape, vec2(x, y), Filter::ALL).collect()
}

#[test]
fn a_query_sees_the_write_on_the_line_before() -> Result {
    start(&app()).edit(|cx| {
        assert_eq!(under(cx, Shape::POINT, 0.0, 0.0), []);
        let cart = cx.spawn(at(0.0, 0.0))?;
        let load = cx.spawn(Spawn::new(square(4.0)).parent(cart))?;
        assert_eq!(under(cx, Shape::POINT, 0.0, 0.0), [load]);
        cx.of_mut::<Transform>(cart)?.position.x = 100.0;
        assert_eq!([0.0, 100.0, 110.0].map(|x| under(cx, Shape::POINT, x, 0.0).len()), [0, 1, 0]);
        cx.of_mut::<Collider>(load)?.shape = Shape::Circle(11.0);
        assert_eq!(under(cx, Shape::POINT, 110.0, 0.0), [load]);
        cx.set_enabled::<Collider>(load, false)?;
        assert_eq!(under(cx, Shape::POINT, 100.0, 0.0), []);
        cx.set_enabled::<Collider>(load, true)?;
        cx.set_parent(load, None)?;
        cx.add(cart, square(500.0))?;
        assert_eq!(under(cx, Shape::POINT, 0.0, 0.0), [cart, load]);
        cx.remove::<Collider>(cart)?;
        cx.destroy(load);
        assert_eq!(under(cx, Shape::POINT, 0.0, 0.0), []);
        Ok(())
    })
}

#[test]
fn every_kind_of_hook_can_cast() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Sonar;
    fn ping(cx: &mut Cx) -> Result {
        let hit = cx.cast_ray(Vec2::ZERO, vec2(100.0, 0.0), Filter::ALL.except(cx.me()));
        cx.resource_mut::<Vec<f32>>()?.extend(hit.map(|hit| hit.point.x.round()));
        Ok(())
    }
    impl Controller for Sonar {
        fn describe(this: &mut Describe<Self>) {
            this.on(|_, _: &ContactEnter, cx| ping(cx));
        }
        fn awake(&mut self, cx: &mut Cx) -> Result {
            ping(cx)
        }
        fn simulate(&mut self, cx: &mut Cx) -> Result {
            ping(cx)
        }
        fn clear(&mut self, cx: &mut Cx) -> Result {
            ping(cx)
        }
    }
    let mut world = start(app().controller::<Sonar>("Sonar").resource("Echoes", Vec::<f32>::new()));
    let sonar = world.edit(|cx| {
        cx.spawn((at(55.0, 0.0), square(10.0), Drift(vec2(-1.0, 0.0))))?;
        cx.spawn((Sonar, square(100.0)))
    });
    world.run(1).edit(|cx| cx.destroy(sonar.unwrap()));
    assert_eq!(*world.resource::<Vec<f32>>().unwrap(), [50.0, 49.0, 49.0, 49.0]);
}

#[test]
fn a_guard_and_a_render_hook_can_cast_through_a_scan() -> Result {
    fn sight(cx: &impl Inspect) -> Option<Hit> {
        cx.scan().cast_ray(Vec2::ZERO, vec2(100.0, 0.0), Filter::ALL).unwrap()
    }
    struct Sentry;
    impl MachineKind for Sentry {}
    #[derive(Clone, Serialize, Deserialize)]
    struct Calm;
    impl State for Calm {
        type Machine = Sentry;
    }
    #[derive(Clone, Serialize, Deserialize)]
    struct Alert;
    impl State for Alert {
        type Machine = Sentry;
        fn describe(this: &mut DescribeState<Self>) {
            this.from::<Calm>().when(|cx| sight(cx).map(|_| Alert));
        }
    }
    #[derive(Clone, Serialize, Deserialize)]
    struct Laser;
    impl Controller for Laser {
        fn render(&self, cx: &mut RenderCx) -> Result {
            *cx.local() = sight(cx);
            Ok(())
        }
    }
    let mut app = app();
    app.machine::<Sentry>("Sentry").state::<Calm>("Calm").state::<Alert>("Alert").controller::<Laser>("Laser");
    let mut world = start(&app);
    let sentry = spawn(&mut world, (Machine::new(Calm), Laser));
    spawn(&mut world, (at(130.0, 0.0), square(10.0), Drift(vec2(-10.0, 0.0))));
    assert_eq!(world.run_until(9, |world| world.is_in::<Alert>(sentry)), 3);
    world.render(Frame::new(0.0, 0.0));
    assert_near(world.local::<Option<Hit>>().unwrap().point, 95.0, 0.0);
    assert!(world.scan().cast_ray(Vec2::NAN, Vec2::X, Filter::ALL).unwrap_err().to_string().contains("finite"));
    Ok(())
}

#[test]
fn a_cast_gives_the_nearest_hit_that_its_filter_allows() -> Result {
    let glass = Layer::new(3);
    start(&app()).edit(|cx| {
        let tower = cx.spawn(at(5000.0, 0.0))?;
        let wall = cx.spawn(Spawn::new(square(20.0).solid()).part_of(tower))?;
        let pane = cx.spawn((at(50.0, 0.0), Collider::new(Shape::Circle(10.0)).layer(glass).mask(Mask::NONE)))?;
        let motion = vec2(10_000.0, 0.0);
        let mut first = |filter: Filter| cx.cast_ray(Vec2::ZERO, motion, filter).map(|hit| (hit.actor, hit.node));
        assert_eq!(first(Filter::ALL), Some((pane, pane)));
        for filter in [Filter::ALL.solid(), Filter::ALL.except(pane), Mask::except(&[glass]).into()] {
            assert_eq!(first(filter), Some((tower, wall)));
        }
        assert_eq!(first(Filter::ALL.solid().except(tower)), None);

        let hit = cx.cast_shape(Shape::Circle(5.0), vec2(0.0, 9.0), vec2(76.0, 0.0), glass).unwrap();
        assert!((hit.fraction - 0.5).abs() < 1e-4);
        assert_near(hit.point, 42.0, 6.0);
        assert_near(hit.normal, -0.8, 0.6);
        assert_eq!(cx.cast_ray(Vec2::ZERO, vec2(39.0, 0.0), glass), None);
        Ok(())
    })
}

#[test]
fn queries_find_tiles_wherever_their_map_is() -> Result {
    start(&app()).edit(|cx| {
        let map = cx.spawn((at(1000.0, 0.0).scale(vec2(2.0, 2.0)), TileMap::new("room")))?;
        let mut ray = |x, y, fall| cx.cast_ray(vec2(x, y), vec2(0.0, fall), Filter::ALL.solid()).map(|hit| hit.point.y);
        assert_eq!(ray(1064.0, 0.0, 128.0), Some(96.0), "exactly down a seam");
        assert_eq!(ray(1150.0, 0.0, 128.0), Some(32.0), "onto a one-way platform");
        assert_eq!(ray(1150.0, 90.0, -128.0), None, "up through it");
        assert_eq!(under(cx, Shape::Circle(40.0), 1100.0, 90.0), [map]);
        assert_eq!(under(cx, Shape::Box(vec2(20.0, 20.0)), 1100.0, 86.0), [], "resting on the floor");

        let tiles = cx.of::<TileMap>(map)?.content(cx)?;
        assert_eq!([0.0, 16.0, 64.0].map(|x| tiles.value_at("ground", vec2(x, 20.0))), [Ok(1), Ok(0), Ok(2)]);
        assert_eq!(tiles.value_at("sky", Vec2::ZERO), Err(TilesError::NoSuchLayer("sky".into())));
        Ok(())
    })
}

#[test]
fn a_query_that_is_not_finite_is_a_fault() {
    let mut world = start(&app());
    let hit = world.allow_faults().edit(|cx| cx.cast_ray(Vec2::ZERO, Vec2::X * f32::INFINITY, Filter::ALL));
    assert!(hit.is_none() && world.faults()[0].contains("finite"));
}

#[test]
fn a_host_reads_the_bounds_of_colliders_and_tiles() -> Result {
    let mut world = start(&app());
    let node = spawn(&mut world, (at(100.0, 0.0), square(4.0).offset(vec2(2.0, 2.0)), TileMap::new("room")));
    assert_eq!(world.collider_bounds(node)?, Rect::new(100.0, 0.0, 4.0, 4.0));
    let below = [(ColliderKind::OneWay, 16.0), (ColliderKind::Solid, 48.0)];
    let below = below.map(|(kind, y)| (kind, CELL.translated(vec2(164.0, y))));
    assert_eq!(world.tile_bounds(node, Rect::new(170.0, 0.0, 1.0, 100.0))?, below);
    Ok(())
}
