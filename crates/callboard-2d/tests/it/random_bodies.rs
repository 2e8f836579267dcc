//! Bodies of random shapes and speeds, on random terrain and among moving solids.
//!
//! `CALLBOARD_SEEDS=5000` tries that many seeds in each test, in place of a few.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::support::*;

/// How deep a body may be in a solid, for rounding.
const SKIN: f32 = 0.05;

fn seeds(few: u64) -> Range<u64> {
    0..std::env::var("CALLBOARD_SEEDS").map_or(few, |count| count.parse().expect("CALLBOARD_SEEDS is a number"))
}

/// Swings its node about a point, and turns it.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Swing {
    center: Vec2,
    reach: Vec2,
    rate: f32,
    spin: f32,
}

impl Controller for Swing {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let phase = math::sin(cx.tick() as f32 * self.rate);
        let transform = cx.get_mut::<Transform>()?;
        transform.position = self.center + self.reach * phase;
        transform.rotation += self.spin;
        Ok(())
    }
}

/// Runs and jumps at random, at up to this speed.
#[derive(Clone, Serialize, Deserialize)]
struct Wander(f32);

impl Controller for Wander {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        if cx.rng().chance(0.1) {
            let velocity = point(cx.rng(), self.0) * vec2(1.0, if cx.rng().chance(0.5) { 1.0 } else { 0.0 });
            let drop_through = cx.rng().chance(0.1);
            let body = cx.get_mut::<Body>()?;
            (body.velocity, body.drop_through) = (velocity, drop_through);
        }
        Ok(())
    }
}

fn world_with(terrain: Tiles, seed: u64) -> TestWorld {
    let mut app = app();
    app.controller::<Swing>("Swing").controller::<Wander>("Wander").tiles("terrain", terrain);
    TestWorld::with(&app.build().unwrap(), |world| world.seed(seed).tracing(false).start())
}

fn point(dice: &mut Rng, reach: f32) -> Vec2 {
    vec2(dice.float(-reach..reach), dice.float(-reach..reach))
}

/// Most of these are round numbers, which put corners exactly on corners.
fn number(dice: &mut Rng, range: Range<f32>, round_to: f32) -> f32 {
    let number = dice.float(range);
    if dice.chance(0.75) { (number / round_to).ceil() * round_to } else { number }
}

/// A shape with its origin inside it.
fn shape(dice: &mut Rng, sizes: Range<f32>) -> Shape {
    let size = vec2(number(dice, sizes.clone(), 2.0), number(dice, sizes, 2.0));
    let half = size / 2.0;
    match dice.below(5) {
        0 => Shape::Circle(half.x),
        1 => Shape::Triangle(vec2(0.0, -half.y), half, vec2(-half.x, half.y)),
        _ => Shape::Box(size),
    }
}

fn shrunk(shape: Shape) -> Shape {
    match shape {
        Shape::Box(size) => Shape::Box(size - 2.0 * SKIN),
        Shape::Circle(radius) => Shape::Circle(radius - SKIN),
        Shape::Triangle(a, b, c) => {
            let [bc, ca, ab] = [b.distance(c), c.distance(a), a.distance(b)];
            let (center, radius) =
                ((a * bc + b * ca + c * ab) / (bc + ca + ab), (b - a).perp_dot(c - a).abs() / (bc + ca + ab));
            let [a, b, c] = [a, b, c].map(|corner| corner.lerp(center, SKIN / radius));
            Shape::Triangle(a, b, c)
        }
        _ => unreachable!(),
    }
}

/// Columns 16 wide from x = 0, whose tops form one line of level and sloped pieces, none steeper than 45 degrees.
fn hills(dice: &mut Rng, columns: i32, kind: ColliderKind) -> Tiles {
    let (mut tiles, mut layer, mut left) = (Tiles::new(), TileLayer::new("ground", CELL.size()), 0.0_f32);
    let rock = tiles.define(Tile::blank(CELL.size()).solid(CELL));
    let mut rise = 0.0;
    for column in 0..columns {
        if dice.chance(0.6) {
            rise = *dice.pick(&[-16.0, -16.0, -8.0, -3.0, -0.125, 0.0, 0.0, 0.125, 3.0, 8.0, 16.0, 16.0]).unwrap();
        }
        let right = (left + rise).clamp(-48.0, 48.0);
        let (x, low) = (column as f32 * 16.0, math::max(left, right));
        if left != right {
            let foot = if left < right { vec2(0.0, low) } else { vec2(16.0, low) };
            let slope = Shape::Triangle(vec2(0.0, left), vec2(16.0, right), foot);
            layer.put_at(vec2(x, 0.0), tiles.define(Tile::blank(CELL.size()).shape(kind, slope, Vec2::ZERO, 0.0)));
        }
        layer.put_at(vec2(x, low), rock);
        layer.put_at(vec2(x, low + 16.0), rock);
        left = right;
    }
    tiles.add_layer(layer).unwrap();
    tiles
}

#[test]
fn a_body_is_never_stuck_on_a_walkable_slope_and_never_leaves_it() -> Result {
    for seed in seeds(30) {
        let dice = &mut Rng::new(seed, 0);
        let kind = if dice.chance(0.2) { ColliderKind::OneWay } else { ColliderKind::Solid };
        let mut world = world_with(hills(dice, 60, kind), seed);
        let origin = *dice.pick(&[Vec2::ZERO, Vec2::ZERO, vec2(-480.3, 0.7), vec2(3000.0, -2000.0)]).unwrap();
        // Some of the ground is itself on the move.
        let drift = if dice.chance(0.25) { point(dice, 3.0) } else { Vec2::ZERO };
        let map = spawn(&mut world, (Transform::at(origin), TileMap::new("terrain"), Drift(Vec2::ZERO)));
        let walkers = [(); 4].map(|()| {
            let place = Transform::at(origin + vec2(number(dice, 420.0..540.0, 1.0), -80.0));
            let body = Body::default().gravity(number(dice, 100.0..4000.0, 900.0)).velocity(vec2(0.0, 20_000.0));
            spawn(&mut world, (place, Collider::new(shape(dice, 4.0..30.0)), body))
        });
        write(world.run(1), map, |moving: &mut Drift| moving.0 = drift);
        let speeds = walkers.map(|walker| {
            let fastest = *dice.pick(&[10.0, 60.0, 60.0, 120.0, 350.0]).unwrap();
            let speed = number(dice, 1.0..fastest, 30.0) * *dice.pick(&[-1.0, 1.0]).unwrap();
            write(&mut world, walker, |body: &mut Body| body.velocity.x = speed);
            speed
        });
        for tick in 0..60 {
            let along = |world: &World| {
                walkers.map(|it| (world.world_position(it).unwrap() - world.world_position(map).unwrap()).x)
            };
            let (before, after) = (along(&world), along(world.run(1)));
            for (nth, walker) in walkers.into_iter().enumerate() {
                let (body, step) = (world.of::<Body>(walker)?, after[nth] - before[nth]);
                let walks = body.on_ground() && !body.on_wall() && (step - speeds[nth] / 60.0).abs() < 0.01;
                assert!(
                    walks,
                    "seed {seed}, tick {tick}: {step} to {}, {body:?} {:?}",
                    after[nth],
                    world.of::<Collider>(walker)?.shape
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_body_is_never_off_a_floor_that_it_rides() -> Result {
    for seed in seeds(30) {
        let dice = &mut Rng::new(seed, 1);
        let mut world = world_with(Tiles::new(), seed);
        let deck = slab(300.0, number(dice, 0.5..20.0, 1.0));
        let tilt = if dice.chance(0.3) { dice.float(-0.7..0.7) } else { 0.0 };
        let deck = (at(0.0, 0.0).rotation(tilt), if dice.chance(0.5) { deck.solid() } else { deck.one_way() });
        let lift = spawn(&mut world, (deck.0, deck.1, Drift(Vec2::ZERO)));
        // The first is a crate, on which the second lands.
        let riders = [(-50.0, -100.0), (-50.0, -200.0), (0.0, -100.0), (50.0, -100.0)].map(|place| {
            let collider =
                if place == (-50.0, -100.0) { slab(36.0, 10.0).solid() } else { Collider::new(shape(dice, 4.0..30.0)) };
            let body = Body::default().gravity(number(dice, 0.0..3000.0, 900.0)).velocity(vec2(0.0, 20_000.0));
            let rider = spawn(&mut world, (at(place.0, place.1), collider, body));
            world.run(1);
            rider
        });
        world.edit(|cx| cx.attach_in_place(riders[3], lift))?;
        let offsets =
            |world: &World| riders.map(|it| world.world_position(it).unwrap() - world.world_position(lift).unwrap());
        let first = offsets(world.run(1));
        for tick in 0..60 {
            if dice.chance(0.2) {
                let fastest = *dice.pick(&[0.01, 1.0, 5.0, 40.0]).unwrap();
                write(&mut world, lift, |drift: &mut Drift| drift.0 = point(dice, fastest));
            }
            for (nth, offset) in offsets(world.run(1)).into_iter().enumerate() {
                let body = world.of::<Body>(riders[nth])?;
                let rides = body.on_ground() && !body.is_crushed() && offset.distance(first[nth]) < SKIN;
                assert!(rides, "seed {seed}, tick {tick}, rider {nth}: from {} to {offset}, {body:?}", first[nth]);
            }
        }
    }
    Ok(())
}

#[test]
fn a_body_with_room_to_give_way_is_pushed_and_never_crushed() -> Result {
    // In these last seeds, the tip of a sharp triangle comes just under the toe of a slope.
    for seed in seeds(30).chain([1229, 1414, 3323]) {
        let dice = &mut Rng::new(seed, 3);
        let mut world = world_with(hills(dice, 60, ColliderKind::Solid), seed);
        let (fastest, way) = (*dice.pick(&[0.1, 2.0, 9.0]).unwrap(), *dice.pick(&[-1.0, 1.0]).unwrap());
        spawn(&mut world, TileMap::new("terrain"));
        let plough = (at(480.0, 0.0), slab(number(dice, 0.5..8.0, 2.0), 2000.0).solid(), Drift(Vec2::ZERO));
        let plough = spawn(&mut world, plough);
        // Far above, one solid swings and turns among bodies that float.
        let (center, blade) = (vec2(0.0, -2000.0), Collider::new(shape(dice, 1.0..120.0)).solid());
        let swing = Swing { center, reach: point(dice, 60.0), rate: dice.float(0.0..0.3), spin: dice.float(-0.3..0.3) };
        spawn(&mut world, (Transform::at(center), blade, swing));
        let bodies = [0, 1, 2, 3, 4, 5].map(|nth| {
            let (place, body) = match nth {
                ..3 => (vec2(480.0 + way * 20.0, -80.0), Body::default().gravity(900.0).velocity(vec2(0.0, 20_000.0))),
                _ => (center + point(dice, 60.0), Body::default()),
            };
            spawn(&mut world, (Transform::at(place), Collider::new(shape(dice, 4.0..30.0)), body, Bruises::default()))
        });
        write(world.run(1), plough, |drift: &mut Drift| drift.0.x = way * number(dice, 0.0..fastest, 0.5));
        for tick in 0..45 {
            let scan = world.run(1).scan();
            for (nth, it) in bodies.into_iter().enumerate() {
                let (place, shape) = (world.world_position(it)?, world.of::<Collider>(it)?.shape);
                let is_ahead = nth >= 3 || (place - world.world_position(plough)?).x * way > 0.0;
                let is_free = scan.overlaps(shrunk(shape), place, Filter::ALL.solid())?.len() == 0;
                let bruises = &world.of::<Bruises>(it)?.0;
                assert!(
                    is_ahead && is_free && bruises.is_empty(),
                    "seed {seed}, tick {tick}: {nth} {shape:?} at {place}, {bruises:?}"
                );
            }
        }
    }
    Ok(())
}

/// A closed room with thin walls and hills for a floor, full of things that move.
struct Room {
    world: TestWorld,
    /// It reaches from the floor to the ceiling, so no body can go round it.
    piston: Actor,
    bodies: Vec<Actor>,
}

impl Room {
    const INSIDE: Rect = Rect::new(0.0, -140.0, 256.0, 188.0);

    fn new(seed: u64) -> Self {
        let dice = &mut Rng::new(seed, 2);
        let mut world = world_with(hills(dice, 16, ColliderKind::Solid), seed);
        spawn(&mut world, TileMap::new("terrain"));
        for (x, y, size) in [(-0.5, 0.0, (1.0, 400.0)), (256.5, 0.0, (1.0, 400.0)), (128.0, -140.5, (400.0, 1.0))] {
            spawn(&mut world, (at(x, y), slab(size.0, size.1).solid()));
        }
        let mut swing = |dice: &mut Rng, center: Vec2, collider: Collider, reach: Vec2, spin: f32| {
            let (fastest, tilt) = (*dice.pick(&[0.02, 0.1, 0.4]).unwrap(), spin * 20.0);
            let swing = Swing { center, reach, rate: dice.float(0.0..fastest), spin };
            spawn(&mut world, (Transform::at(center).rotation(tilt), collider, swing))
        };
        let (width, reach) = (number(dice, 0.5..30.0, 1.0), dice.float(0.0..140.0));
        let piston = swing(dice, vec2(128.0, 0.0), slab(width, 400.0).solid(), vec2(reach, 0.0), 0.0);
        for _ in 0..dice.below(8) {
            let (center, collider) =
                (Self::INSIDE.center() + point(dice, 110.0).round(), Collider::new(shape(dice, 1.0..60.0)));
            let collider = if dice.chance(0.75) { collider.solid() } else { collider.one_way() };
            let axes = *dice.pick(&[Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]).unwrap();
            let (reach, spin) =
                (point(dice, 100.0) * axes, if dice.chance(0.25) { dice.float(-0.05..0.05) } else { 0.0 });
            swing(dice, center, collider, reach, spin);
        }
        let mut bodies = Vec::new();
        for _ in 0..8 {
            let (place, shape) = (vec2(dice.float(20.0..236.0), dice.float(-120.0..-70.0)), shape(dice, 4.0..24.0));
            if world.scan().overlaps(Shape::Circle(20.0), place, Filter::ALL.solid()).unwrap().len() == 0 {
                let body =
                    if dice.chance(0.2) { Body::default().max_slope(0.0) } else { Body::default().gravity(900.0) };
                let wander = Wander(*dice.pick(&[1.0, 60.0, 400.0, 5000.0]).unwrap());
                bodies.push(spawn(
                    &mut world,
                    (Transform::at(place), Collider::new(shape), body, wander, Bruises::default()),
                ));
            }
        }
        Self { world, piston, bodies }
    }

    fn is_left_of_piston(&self, body: Actor) -> bool {
        self.world.world_position(body).unwrap().x < self.world.world_position(self.piston).unwrap().x
    }
}

#[test]
fn a_body_is_never_beyond_a_solid_nor_inside_one_unless_it_is_crushed() -> Result {
    let (mut crushed_ticks, mut ticks) = (0, 0);
    for seed in seeds(20) {
        let mut room = Room::new(seed);
        for tick in 0..120 {
            let state = |room: &Room, it| {
                let (body, bruises) = (room.world.of::<Body>(it).unwrap(), room.world.of::<Bruises>(it).unwrap());
                (room.is_left_of_piston(it), body.is_crushed(), bruises.0.len())
            };
            let before = Vec::from_iter(room.bodies.iter().map(|&it| state(&room, it)));
            let scan = room.world.run(1).scan();
            for (&it, (was_left, was_crushed, bruises)) in room.bodies.iter().zip(before) {
                let (world, (is_left, is_crushed, bruises_now)) = (&room.world, state(&room, it));
                let (place, shape) = (world.world_position(it)?, world.of::<Collider>(it)?.shape);
                let context =
                    || format!("seed {seed}, tick {tick}: {it} {shape:?} at {place}, {:?}", world.of::<Body>(it));
                let has_heard = was_crushed || bruises_now > bruises;
                assert!(Room::INSIDE.contains(place), "it is out of the room; {}", context());
                assert!(is_left == was_left || has_heard, "it is beyond the piston; {}", context());
                assert!(has_heard || !is_crushed, "it has not heard; {}", context());
                for solid in scan.overlaps(shrunk(shape), place, Filter::ALL.solid())? {
                    let moves = world.of::<Swing>(solid).is_ok_and(|it| it.reach != Vec2::ZERO || it.spin != 0.0);
                    assert!(is_crushed && moves, "it is inside {solid} {:?}; {}", world.of::<Swing>(solid), context());
                }
                (crushed_ticks, ticks) = (crushed_ticks + u32::from(is_crushed), ticks + 1);
            }
        }
    }
    assert!(crushed_ticks > ticks / 500 && crushed_ticks < ticks / 5, "{crushed_ticks} of {ticks}");
    Ok(())
}

#[test]
fn every_copy_of_a_world_carries_and_crushes_alike() {
    for seed in seeds(3) {
        let Room { mut world, bodies, piston } = Room::new(seed);
        for (nth, &body) in bodies.iter().enumerate() {
            match nth % 3 {
                0 => write(&mut world, body, |collider: &mut Collider| *collider = collider.solid()),
                1 => world.edit(|cx| cx.attach_in_place(body, piston)).unwrap(),
                _ => {}
            }
        }
        world.run(1);
        for _ in 0..6 {
            // The copies are taken with a move that no tick has seen yet.
            write(&mut world, piston, |piston: &mut Transform| piston.position.x += 3.0);
            let mut copies = Copies::of(&world);
            for _ in 0..12 {
                copies.follow(world.run(1));
            }
        }
    }
}
