//! A scene of rigid bodies, joints, a character that pushes them, and agents that walk round them.

use callboard::{Tile, TileLayer, Tiles, navigation::*, physics::*, prelude::*};

#[derive(Clone, Default, Serialize, Deserialize)]
struct Tally {
    knocks: u32,
    arrivals: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Counted;

impl Controller for Counted {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, touch: &ContactEnter, cx| {
            cx.resource_mut::<Tally>()?.knocks += u32::from(touch.impulse(cx).length() > 20.0);
            Ok(())
        })
        .on(|_, _: &AgentArrived, cx| {
            cx.resource_mut::<Tally>()?.arrivals += 1;
            Ok(())
        });
    }
}

/// Drops bodies in, walks the character to and fro, and sends the first agent about.
#[derive(Clone, Serialize, Deserialize)]
struct Director;

impl System for Director {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.in_phase(Phase::BeforeSimulate, |_, cx| {
            let (x, size) = (cx.rng().float(30.0..290.0), cx.rng().float(6.0..14.0));
            let (walker, leader, tick) = (cx.find("walker")?, cx.find("leader")?, cx.tick());
            cx.of_mut::<Body>(walker)?.velocity.x = if tick % 240 < 120 { 90.0 } else { -90.0 };
            if tick % 50 == 1 {
                cx.of_mut::<Agent>(leader)?.goal = Goal::Point(vec2(x, 24.0 + size * 4.0));
            }
            if tick % 12 == 0 {
                let wedge = Shape::Triangle(Vec2::ZERO, Vec2::X * size, Vec2::Y * size);
                let shape = [Shape::Box(vec2(size, 8.0)), Shape::Circle(size / 2.0), wedge][tick as usize / 12 % 3];
                let rigid = RigidBody::default().bounce(0.3).velocity(math::direction(x) * 300.0).continuous();
                let place = Transform::at(vec2(x, 30.0)).rotation(size);
                let body = cx.spawn((place, Collider::new(shape).solid(), rigid, Counted))?;
                cx.set_life_span_of(body, secs(3.0));
            }
            Ok(())
        });
    }
}

pub fn app() -> Result<App> {
    let (cell, mut tiles) = (Rect::new(0.0, 0.0, 16.0, 16.0), Tiles::new());
    let (wall, mut layer) = (tiles.define(Tile::blank(cell.size()).solid(cell)), TileLayer::new("walls", cell.size()));
    let cells = (0..20 * 12).map(|at| ivec2(at % 20, at / 20));
    cells
        .filter(|it| it.x % 19 == 0 || it.y % 11 == 0 || it.x == 9 && (3..6).contains(&it.y))
        .for_each(|it| layer.put(it, wall));
    tiles.add_layer(layer)?;

    let at = |x, y| Transform::at(vec2(x, y));
    let motor = Some(Motor { speed: 2.0, strength: 1e5 });
    let slider = Joint::new(JointKind::Slider { axis: vec2(2.0, 1.0), limits: Some((-20.0, 20.0)), motor: None });
    let hung = |joint: Joint| joint.other_anchor(vec2(20.0, -20.0));
    let joints = [
        Joint::new(JointKind::Hinge { limits: None, motor }),
        slider,
        hung(Joint::rope(30.0)),
        hung(Joint::spring(20.0, 50.0, 1.0)),
    ];
    let mut level = Level::new().place(Prefab::new().with((at(0.0, 0.0), TileMap::new("yard"))));
    for (nth, joint) in (1..).zip(joints) {
        let plank = Collider::new(Shape::Box(vec2(30.0, 5.0))).solid();
        level = level.place(Prefab::new().with((at(60.0 * nth as f32, 120.0), plank, RigidBody::default(), joint)));
    }
    let agent = |x| (at(x, 30.0), Collider::new(Shape::Circle(5.0)), Body::default(), Agent::new(200.0), Counted);
    let walker = (at(40.0, 160.0), Collider::default().solid(), Body::default().gravity(400.0));
    level =
        level.place(Prefab::new().with(walker).named("walker")).place(Prefab::new().with(agent(30.0)).named("leader"));

    let mut app = App::builder();
    app.plugin(PhysicsPlugin::new(vec2(0.0, 400.0))).plugin(NavigationPlugin::new(16.0).steps_per_tick(60));
    app.controller::<Counted>("Counted").resource("Tally", Tally::default()).system("Director", Director);
    app.tiles("yard", tiles).level("yard", level).first_level("yard").started(|cx| {
        let chase = Agent::new(150.0).goal(Goal::Actor(cx.find("leader")?));
        for nth in 1..5 {
            let place = Transform::at(vec2(60.0 * nth as f32, 40.0));
            cx.spawn((place, Collider::new(Shape::Circle(5.0)), Body::default(), chase.clone(), Counted))?;
        }
        Ok(())
    });
    Ok(app.build()?)
}

/// A scene in which nothing happened would agree everywhere.
pub fn check_it_was_busy(world: &World) -> Result {
    let &Tally { knocks, arrivals } = world.resource()?;
    if knocks < 20 || arrivals < 5 {
        return Err(Error::msg(format_args!("only {knocks} knocks and {arrivals} arrivals")));
    }
    Ok(())
}
