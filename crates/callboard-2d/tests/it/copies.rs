//! Random play, in which contacts must be right and must not depend on the history of the cache.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::support::*;

/// Changes the world at random, in two phases.
#[derive(Clone, Serialize, Deserialize)]
struct Gremlin {
    /// Keeps to round triggers that are not swept, whose contacts are easy to work out.
    plain: bool,
}

impl System for Gremlin {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.in_phase(Phase::BeforeSimulate, Self::meddle);
        // What starts after a tick's pass has its contacts in the next, which plain play need not allow for.
        this.in_phase(Phase::Simulate, |gremlin, cx| if gremlin.plain { Ok(()) } else { gremlin.meddle(cx) });
    }
}

fn below(cx: &mut WorldCx, limit: usize) -> usize {
    cx.rng().below(limit as u32) as usize
}

fn point(cx: &mut WorldCx, reach: usize) -> Vec2 {
    Vec2::from([(); 2].map(|()| below(cx, reach * 14) as f32 / 7.0 - reach as f32))
}

impl Gremlin {
    fn collider(&self, cx: &mut WorldCx) -> Collider {
        let round = Collider::new(Shape::Circle(1.0 + below(cx, 25) as f32)).layer(Layer::new(below(cx, 3) as u8));
        match below(cx, if self.plain { 3 } else { 7 }) {
            0 => round.mask(Layer::new(1)),
            1 => round.stay(),
            2 => round,
            3 => Collider::new(Shape::Box(point(cx, 60))).solid(),
            4 => Collider::new(Shape::Box(point(cx, 60))).one_way(),
            _ => round.swept(),
        }
    }

    fn meddle(&mut self, cx: &mut WorldCx) -> Result {
        for _ in 0..3 {
            let (nodes, collider, place) = (cx.actors::<Ear>(), self.collider(cx), point(cx, 70));
            if nodes.len() < 25 {
                let node = cx.spawn(Spawn::prefab(["pooled", "plain"][nodes.len() % 2]).with(Transform::at(place)))?;
                cx.add(node, collider)?;
                continue;
            }
            let [node, other] = [(); 2].map(|()| nodes.as_slice()[below(cx, nodes.len())]);
            // Many of these are refused, as a cycle or for want of a collider, which is as good a move as any.
            match below(cx, if self.plain { 10 } else { 14 }) {
                0 => _ = cx.destroy(node),
                1 => _ = cx.set_parent(node, other),
                2 => _ = cx.attach_in_place(node, None),
                3 => _ = cx.set_enabled::<Collider>(node, place.x > -20.0),
                4 => _ = (cx.remove::<Collider>(node), cx.add(node, collider)),
                5 => _ = cx.of_mut(node).map(|held| *held = collider),
                6 => cx.of_mut::<Transform>(node)?.teleport(place),
                7 => cx.of_mut::<Transform>(node)?.rotation += place.x,
                8 => _ = cx.add(node, Drift(place / 20.0)),
                9 | 10 => cx.set_world_position(node, place)?,
                11 => _ = cx.add(node, Body::default().gravity(900.0).velocity(place * 5.0)),
                12 => _ = cx.add(node, TileMap::new("room")),
                _ => {
                    let hit = cx.cast_shape(collider.shape, place, place.perp() * 4.0, Filter::ALL);
                    hit.map_or(Ok(()), |hit| cx.set_world_position(hit.node, hit.point))?;
                }
            }
        }
        Ok(())
    }
}

fn haunted(seed: u64, plain: bool) -> TestWorld {
    let prefab = Prefab::new().with((at(0.0, 0.0), Ear));
    let mut app = app();
    app.prefab("plain", prefab.clone())
        .prefab("pooled", prefab.pooled(Pool::new()))
        .system("Gremlin", Gremlin { plain });
    TestWorld::with(&app.build().unwrap(), |world| world.seed(seed).tracing(false).start())
}

#[test]
fn contacts_are_the_overlapping_pairs_and_their_events_alternate() {
    let (mut world, mut told, mut total) = (haunted(1, true), BTreeSet::new(), 0);
    for _ in 0..1000 {
        for (me, event, other) in heard(world.run(1)) {
            total += 1;
            match event {
                Heard::Enter => assert!(told.insert((me, other))),
                Heard::Stay => assert!(told.contains(&(me, other))),
                Heard::Exit => assert!(told.remove(&(me, other))),
            }
        }
        told.retain(|&(me, _)| world.is_alive(me));
        let held = world.actors::<Ear>().flat_map(|me| world.contacts(me).map(move |contact| (me, contact.other)));
        assert_eq!(held.collect::<BTreeSet<_>>(), told);

        let circle = |node| {
            let collider = *world.of::<Collider>(node).ok().filter(|_| world.is_enabled::<Collider>(node))?;
            let Shape::Circle(radius) = collider.shape else { return None };
            Some((node, collider, world.world_position(node).unwrap(), radius))
        };
        let circles: Vec<_> = world.actors::<Collider>().filter_map(circle).collect();
        for (a, b) in circles.iter().flat_map(|a| circles.iter().map(move |b| (a, b))).filter(|(a, b)| a.0 != b.0) {
            let (depth, listed) = (a.3 + b.3 - a.2.distance(b.2), told.contains(&(a.0, b.0)));
            let meet = a.1.mask.contains(b.1.layer) && b.1.mask.contains(a.1.layer);
            assert!(listed == (meet && depth > 0.0) || depth.abs() < 0.01, "{a:?} {b:?}");
        }
    }
    assert!(total > 3_000, "{total}");
}

#[test]
fn a_clone_a_restored_world_and_one_without_caches_go_on_identically() {
    for seed in 0..2 {
        let mut world = haunted(seed, false);
        let (mut clone, mut restored, mut forgetful) = (world.clone(), world.clone(), world.clone());
        for tick in 0..300 {
            if tick % 37 == 0 {
                let snapshot = restored.snapshot();
                (0..5).for_each(|_| restored.step(&Inputs::new()));
                restored.restore(&snapshot);
                clone = world.clone();
            }
            forgetful.drop_caches();
            let checksums = [&mut *world, &mut clone, &mut restored, &mut forgetful].map(|copy| {
                copy.step(&Inputs::new());
                let checksum = copy.checksum();
                (checksum, heard(copy))
            });
            assert!(checksums.iter().all(|copy| *copy == checksums[0]), "seed {seed}, tick {tick}: {checksums:#?}");
        }
    }
}

#[test]
fn a_scan_answers_as_the_world_does() {
    let (mut world, mut hits) = (haunted(3, false), 0);
    for _ in 0..400 {
        world.run(1).edit(|cx| {
            let (shape, from, motion) = (Gremlin { plain: false }.collider(cx).shape, point(cx, 90), point(cx, 200));
            let scan = cx.scan();
            let first = cx.actors::<Ear>().next().unwrap();
            for filter in [Filter::ALL, Filter::ALL.solid(), Filter::ALL.except(first), Layer::new(1).into()] {
                let found = cx.overlaps(shape, from, filter);
                assert_eq!(scan.overlaps(shape, from, filter).unwrap().as_slice(), found.as_slice());
                let hit = cx.cast_shape(shape, from, motion, filter);
                assert_eq!(scan.cast_shape(shape, from, motion, filter).unwrap(), hit);
                hits += usize::from(hit.is_some());
            }
        });
    }
    assert!(hits > 300, "{hits}");
}

#[test]
fn a_restore_brings_contacts_back_without_an_event() {
    let mut world = start(&app());
    let (plate, cargo) = (spawn(&mut world, (square(8.0), Ear)), spawn(&mut world, square(8.0)));
    assert_eq!(heard(world.run(1)).len(), 1);
    let snapshot = world.snapshot();
    world.edit(|cx| cx.destroy(cargo));
    world.run(2).restore(&snapshot);
    assert_eq!(world.contacts(plate).count(), 1);
    assert_eq!(heard(world.run(2)), []);
}

#[test]
fn a_collider_that_comes_late_to_a_grandchild_follows_its_restored_ancestor() {
    let mut world = start(&app());
    let (top, plate) =
        (spawn(&mut world, (at(0.0, 0.0), square(2.0))), spawn(&mut world, (at(100.0, 50.0), square(8.0))));
    let middle = spawn(&mut world, Spawn::new(at(0.0, 20.0)).parent(top));
    let bottom = spawn(&mut world, Spawn::new(at(0.0, 30.0)).parent(middle));
    let snapshot = world.run(1).snapshot();
    world.restore(&snapshot);
    world.run(1).edit(|cx| cx.add(bottom, square(2.0)).map(drop)).unwrap();
    put(world.run(1), top, 100.0, 0.0);
    assert!(world.run(1).contacts(plate).map(|contact| contact.other).eq([bottom]));
}

/// Most of this world is never written to, so a restore mends the caches and does not rebuild them.
#[test]
fn a_large_world_goes_on_alike_from_any_snapshot_whatever_its_caches_have_seen() {
    let mut world = World::new(&app().build().unwrap(), 5);
    let sprite = Sprite::new("sheet").region(CELL);
    let nodes: Vec<Actor> = world.edit(|cx| {
        let place = |nth: usize| at((nth / 2) as f32 * 40.0 + (nth % 2) as f32 * 6.0, 0.0);
        (0..700).map(|nth| cx.spawn((place(nth), square(8.0).solid(), sprite.clone())).unwrap()).collect()
    });
    let (mut dice, mut snapshots) = (Rng::new(9, 0), Vec::new());
    for round in 0..250 {
        let [node, other] = [(); 2].map(|()| nodes[dice.below(700) as usize]);
        // The change comes after contacts were found, so the snapshot has not caught up with it.
        world.edit(|cx| match dice.below(9) {
            0 => _ = cx.destroy(node),
            1 => _ = cx.set_enabled::<Collider>(node, dice.chance(0.3)),
            2 => _ = cx.of_mut(node).map(|collider| *collider = square(100.0).stay()),
            3 => _ = cx.set_parent(node, other),
            4 => _ = cx.add(node, Body::default().gravity(900.0)),
            5 => _ = cx.of_mut(node).map(|it: &mut Sprite| it.animation = Some(Animation::new(round, 2, 8.0))),
            6 => _ = cx.remove::<Collider>(node),
            _ => _ = cx.of_mut(node).map(|it: &mut Transform| it.position.x += 37.0),
        });
        snapshots.push(world.snapshot());
        if dice.chance(0.5) {
            (0..dice.below(3)).for_each(|_| world.step(&Inputs::new()));
            let back = 1 + dice.below(snapshots.len().min(6) as u32) as usize;
            world.restore(&snapshots[snapshots.len() - back]);
        }
        let mut fresh = world.clone();
        world.step(&Inputs::new());
        fresh.step(&Inputs::new());
        assert!(world.checksum() == fresh.checksum(), "round {round}: {:?}", world.diff(&fresh));
    }
    assert_eq!(world.fault_count(), 0);
}

#[test]
fn a_history_of_a_body_among_many_solids_holds_the_solids_once() {
    let mut world = World::new(&app().build().unwrap(), 0);
    world.edit(|cx| (0..4_000).for_each(|nth| _ = cx.spawn((at(nth as f32 * 16.0, 16.0), square(16.0).solid()))));
    let hero = spawn(&mut world, (at(0.0, 0.0), square(12.0), Body::default().gravity(900.0)));
    world.step(&Inputs::new());
    let (mut history, whole) = (History::new(120), world.to_bytes().unwrap().len() as i64);
    let held = allocation_counter::measure(|| {
        for _ in 0..120 {
            write(&mut world, hero, |body: &mut Body| body.velocity.x = 300.0);
            world.step(&Inputs::new());
            history.save(&world);
        }
    });
    assert!(world.contacts(hero).count() > 0 && world.world_position(hero).unwrap().x > 500.0);
    assert!(held.bytes_current < 8 * whole, "{} bytes for a world of {whole}", held.bytes_current);
}
