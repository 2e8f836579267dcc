//! Random play with rigid bodies, joints and agents, in which every kind of copy must agree with the original.

use callboard_2d::{navigation::*, physics::*};
use serde::{Deserialize, Serialize};

use crate::{paths::level_of, support::*};

const ROWS: [&str; 9] = [
    "##############",
    "#............#",
    "#...##...~~..#",
    "#........~~..#",
    "#.....#......#",
    "#.....#...##.#",
    "#..~.........#",
    "#............#",
    "##############",
];

/// Changes the world at random, before physics and after it.
#[derive(Clone, Serialize, Deserialize)]
struct Meddler<const ORDER: i32>;

impl<const ORDER: i32> System for Meddler<ORDER> {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.order(ORDER).while_paused().in_phase(Phase::Simulate, meddle).in_phase(Phase::AfterSimulate, meddle);
    }
}

/// Destroys its actor in some contacts.
#[derive(Clone, Serialize, Deserialize)]
struct Brittle;

impl Controller for Brittle {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, touch: &ContactEnter, cx| {
            if touch.impulse(cx).length() > 150.0 {
                cx.destroy(cx.actor());
            }
            Ok(())
        });
    }
}

fn meddle<S>(_: &mut S, cx: &mut WorldCx) -> Result {
    // Calm spells let bodies fall asleep.
    if cx.tick() % 200 < 130 && cx.rng().chance(0.2) {
        // Much of it is refused, as for a node that lacks the controller.
        _ = change(cx);
    }
    Ok(())
}

fn change(cx: &mut WorldCx) -> Result {
    let nodes: Vec<_> = cx.actors::<Collider>().collect();
    let rng = cx.rng();
    let (point, push) =
        (vec2(rng.float(20.0..200.0), rng.float(20.0..120.0)), vec2(rng.float(-99.0..99.0), rng.float(-99.0..99.0)));
    let size = rng.float(4.0..18.0);
    let shapes = [
        Shape::Box(vec2(size, 9.0)),
        Shape::Circle(size / 2.0),
        Shape::Triangle(Vec2::ZERO, Vec2::X * size, Vec2::Y * 9.0),
    ];
    let mut collider = Collider::new(shapes[rng.int(0..3) as usize]);
    collider.kind =
        [ColliderKind::Solid, ColliderKind::Solid, ColliderKind::OneWay, ColliderKind::Trigger][rng.int(0..4) as usize];
    let kind = [RigidKind::Dynamic, RigidKind::Dynamic, RigidKind::Kinematic, RigidKind::Fixed][rng.int(0..4) as usize];
    let joint = [Joint::hinge(), Joint::slider(push), Joint::rope(30.0), Joint::spring(20.0, 40.0, 2.0)]
        [rng.int(0..4) as usize];
    let (on, scale, what) = (rng.chance(0.7), [0.0, 0.5, 1.0, 1.0, 2.5][rng.int(0..5) as usize], rng.int(0..30));
    let (Some(&node), Some(&other)) = (rng.pick(&nodes), rng.pick(&nodes)) else {
        return Ok(cx.spawn((Transform::at(point), collider)).map(drop)?);
    };
    let (here, goal) = (Transform::at(point), if on { Goal::Actor(other) } else { Goal::Point(point) });
    let annex = cx.levels().nth(1).map(|(level, _)| level);
    match what {
        0..3 => {
            cx.spawn((here.rotation(push.x), collider, RigidBody::default().bounce(0.3).velocity(push))).map(drop)?
        }
        3 => cx.spawn((here, collider, RigidBody::default().continuous().velocity(push * 20.0), Brittle)).map(drop)?,
        4 => cx.spawn(Spawn::prefab("pooled").with(here)).map(drop)?,
        5 => cx.spawn((here, collider, Drift(push / 400.0))).map(drop)?,
        6 => cx.spawn((here, collider, Body::default().gravity(300.0).velocity(push))).map(drop)?,
        7 | 8 => cx.spawn((here, collider, Body::default(), Agent::new(70.0).goal(Goal::Actor(other)))).map(drop)?,
        9 => cx.spawn(Spawn::new((Transform::at(push / 9.0), collider)).part_of(node)).map(drop)?,
        10 => cx.add(node, if on { joint.to(other) } else { joint }).map(drop)?,
        11 | 12 => _ = cx.destroy(node),
        13 => cx.of_mut::<RigidBody>(node)?.add_impulse_at(push, Vec2::ONE),
        14 => cx.of_mut::<RigidBody>(node)?.add_force(push * 50.0),
        15 => cx.of_mut::<RigidBody>(node)?.kind = kind,
        16 => cx.set_enabled::<RigidBody>(node, on)?,
        17 => cx.set_enabled::<Collider>(node, on)?,
        18 => *cx.of_mut::<Collider>(node)? = if on { collider.stay() } else { collider.swept() },
        19 => cx.of_mut::<Transform>(node)?.teleport(point),
        20 => cx.of_mut::<Transform>(node)?.scale.x = if on { -1.0 } else { 1.25 },
        21 => cx.attach_in_place(node, on.then_some(other))?,
        22 => cx.set_culled(node, Cull::Simulation, !on)?,
        23 => cx.set_time_scale(node, scale)?,
        24 => cx.slow_time(scale, secs(0.1))?,
        25 => cx.set_runs_while_paused(node, !on)?,
        26 => cx.set_paused(!on && !cx.is_paused() && cx.tick() % 200 < 60),
        27 => match annex {
            Some(annex) => cx.remove_level(annex)?,
            None => cx.add_level("annex").map(drop)?,
        },
        _ => {
            for agent in cx.actors::<Agent>().filter(|it| it.index() % 2 == node.index() % 2) {
                cx.of_mut::<Agent>(agent)?.goal = goal;
            }
        }
    }
    Ok(())
}

/// A checksum leaves this out.
fn solver(world: &World) -> Value {
    world.resource_value("callboard.Physics").unwrap()
}

/// `CALLBOARD_SCENES` sets how many are run.
#[test]
fn every_copy_agrees_on_random_scenes() {
    let (mut slept, mut walked) = (0, 0);
    for seed in 0..std::env::var("CALLBOARD_SCENES").map_or(2, |count| count.parse().unwrap()) {
        let mut app = level_of(&ROWS, NavigationPlugin::new(8.0).steps_per_tick(40));
        let pooled = Prefab::new().with((at(0.0, 0.0), square(8.0).solid(), RigidBody::default(), Brittle));
        app.plugin(PhysicsPlugin::new(vec2(0.0, if seed % 3 == 1 { 0.0 } else { 400.0 })))
            .controller::<Brittle>("Brittle")
            .system("Early", Meddler::<0>)
            .system("Late", Meddler::<2000>)
            .prefab("pooled", pooled.pooled(Pool::new()))
            .level("annex", Level::new().place(Prefab::new().with((at(-60.0, 60.0), TileMap::new("room")))));
        let mut world = World::new(&app.build().unwrap(), seed);
        world.on_fault(|fault| assert!(!fault.is_panic(), "{fault}"));
        let (mut verifier, mut rewound) = (Verifier::new(&world), world.clone());
        rewound.on_fault(|_| {});
        let (mut snapshot, mut originals) = (world.snapshot(), Vec::new());
        for tick in 1..=400 {
            world.step(&Inputs::new());
            if let Err(divergence) = verifier.check(&world, &Inputs::new(), &[]) {
                panic!("seed {seed}: {divergence}");
            }
            originals.push(world.clone());
            // This copy keeps its caches through a rollback, after it has gone astray.
            if tick % 7 == 0 {
                rewound.edit(|cx| (0..3).for_each(|_| _ = change(cx)));
                rewound.step(&Inputs::new());
                rewound.restore(&snapshot);
                for original in originals.drain(..) {
                    rewound.step(&Inputs::new());
                    assert!(
                        rewound.checksum() == original.checksum() && solver(&rewound) == solver(&original),
                        "seed {seed}, tick {}:\n{}",
                        rewound.tick(),
                        rewound.diff(&original).unwrap().iter().map(|it| format!("{it}\n")).collect::<String>()
                    );
                }
                snapshot = rewound.snapshot();
            }
            slept += world.actors::<RigidBody>().filter(|&it| world.of::<RigidBody>(it).unwrap().is_asleep()).count();
            walked +=
                world.actors::<Agent>().filter(|&it| world.of::<Agent>(it).unwrap().corners().count() > 0).count();
        }
        assert!(world.is_system_on::<Meddler<0>>() && world.validate().is_ok());
    }
    assert!(slept > 50 && walked > 50, "{slept}, {walked}");
}
