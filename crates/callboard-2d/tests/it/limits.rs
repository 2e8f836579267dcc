//! Contacts at the limits of the world: of their number, of the event queue, and of floats.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::support::{Heard::*, *};

/// Who has heard an enter and not yet its exit.
#[derive(Default)]
struct Told(BTreeSet<(Actor, Actor)>);

impl Told {
    /// Takes the log, and checks that it alternates and agrees with the world's contacts.
    #[track_caller]
    fn check(&mut self, world: &mut World) -> usize {
        for (me, event, other) in heard(world) {
            match event {
                Enter => assert!(self.0.insert((me, other)), "{me} heard two enters"),
                Stay => assert!(self.0.contains(&(me, other)), "{me} heard a stay with no enter"),
                Exit => assert!(self.0.remove(&(me, other)), "{me} heard an exit with no enter"),
            }
        }
        self.0.retain(|&(me, _)| world.is_alive(me));
        let held = world.actors::<Ear>().flat_map(|me| world.contacts(me).map(move |contact| (me, contact.other)));
        assert_eq!(held.collect::<BTreeSet<_>>(), self.0);
        self.0.len()
    }
}

fn limited(app: &mut AppBuilder, change: impl FnOnce(&mut Limits)) -> TestWorld {
    let mut world = TestWorld::with(&app.limits(change).build().unwrap(), |world| world.tracing(false).start());
    world.allow_faults();
    world
}

#[test]
fn ten_thousand_colliders_on_one_spot_are_refused_in_bounded_memory() {
    let mut world = limited(&mut app(), |_| {});
    let heap = world.edit(|cx| Vec::from_iter((0..10_000).map(|_| cx.spawn((square(8.0).solid(), Ear)).unwrap())));
    let memory = allocation_counter::measure(|| _ = world.run(3));
    assert!(memory.bytes_max < 200 << 20, "{memory:?}");
    let faults = world.faults();
    assert!(!faults.is_empty() && faults.iter().all(|fault| fault.contains("limit of 1000000 contacts")), "{faults:?}");
    assert_eq!(heard(&mut world), []);

    world.edit(|cx| heap[3..].iter().for_each(|&node| _ = cx.destroy(node)));
    assert_eq!((Told::default().check(world.run(1)), world.faults()), (6, vec![]));
}

#[test]
fn past_the_limit_no_contact_begins_and_those_that_there_are_end_as_usual() {
    let mut world = limited(&mut app(), |limits| limits.contacts = 11);
    let (plate, cargo) = (spawn(&mut world, (square(8.0).stay(), Ear)), spawn(&mut world, (at(0.0, 0.0), square(8.0))));
    for _ in 0..5 {
        spawn(&mut world, (at(100.0, 0.0), square(8.0)));
    }
    assert_eq!((heard(world.run(1)), world.faults()), (vec![(plate, Enter, cargo)], vec![]));

    let late = spawn(&mut world, (at(-7.0, 0.0), square(8.0)));
    put(&mut world, cargo, 7.0, 0.0);
    assert_eq!(heard(world.run(2)), [(plate, Stay, cargo); 2]);
    assert!(world.faults()[0].ends_with("the limit of 11 contacts was reached"));

    put(&mut world, cargo, 50.0, 0.0);
    assert_eq!((heard(world.run(1)), world.faults()), (vec![(plate, Exit, cargo), (plate, Enter, late)], vec![]));
}

#[test]
fn every_copy_of_a_world_refuses_the_same_contacts() {
    let mut world = limited(&mut app(), |limits| limits.contacts = 150);
    let (mut dice, mut told, mut refused) = (Rng::new(1, 0), Told::default(), 0);
    let nodes = [(); 40].map(|()| spawn(&mut world, (at(dice.below(5) as f32 * 300.0, 50.0), square(8.0), Ear)));
    for &node in &nodes[..6] {
        world.edit(|cx| cx.add(node, TileMap::new("room")).map(drop)).unwrap();
    }
    told.check(world.run(1));
    let mut copies = Copies::of(&world);
    for tick in 0..300 {
        if tick % 25 == 0 {
            copies = Copies::of(&world);
        }
        let (node, x) = (*dice.pick(&nodes).unwrap(), dice.below(5) as f32 * 300.0);
        for world in copies.all().into_iter().chain([&mut *world]) {
            heard(world);
            put(world, node, x, 50.0);
        }
        copies.follow(world.run(1));
        assert!(told.check(&mut world) <= 300);
        refused += usize::from(!world.faults().is_empty());
    }
    assert!((30..270).contains(&refused), "{refused}");
}

/// Fills the event queue or starts an endless cascade, from a hook or in answer to a contact.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Noise {
    FillsQueue(usize),
    Echoes,
    AnswersContacts,
    /// Destroys an actor with contacts in each round of a cascade, the last included.
    Destroys,
}

#[derive(Clone, Serialize, Deserialize)]
struct Ping;

impl Controller for Noise {
    fn describe(this: &mut Describe<Self>) {
        this.on(|noise, _: &Ping, cx| {
            if *noise == Noise::Destroys
                && let Some(victim) = cx.actors::<Drift>().next()
            {
                cx.destroy(victim);
            }
            noise.send(usize::from(matches!(noise, Noise::Echoes | Noise::Destroys)), cx)
        })
        .on(|noise, _: &ContactEnter, cx| noise.send(if *noise == Noise::AnswersContacts { 60 } else { 0 }, cx));
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.send(if let Noise::FillsQueue(count) = *self { count } else { 1 }, cx)
    }
}

impl Noise {
    fn send(self, count: usize, cx: &mut Cx) -> Result {
        (0..count).for_each(|_| cx.send(cx.me(), Ping));
        Ok(())
    }
}

#[test]
fn no_limit_of_events_and_no_dropped_cascade_unpairs_a_contact() {
    let filling = [0, 49, 50, 51].map(Noise::FillsQueue);
    for noise in filling.into_iter().chain([Noise::Echoes, Noise::AnswersContacts, Noise::Destroys]) {
        let mut app = app();
        app.controller::<Noise>("Noise").event::<Ping>("Ping");
        let mut world = limited(&mut app, |limits| (limits.events, limits.settle_rounds) = (50, 3));
        let mut told = Told::default();
        spawn(&mut world, (square(8.0), Ear));
        for number in 0..20 {
            let collider = if number % 8 == 0 { square(8.0).stay() } else { square(8.0) };
            spawn(&mut world, (at(0.0, 0.0), collider, Ear, Drift(math::direction(number as f32) * 2.0)));
        }
        spawn(&mut world, (square(8.0), noise));
        let counts = [(); 30].map(|()| told.check(world.run(1)));
        assert!(counts[0] > 200 && counts[29] < counts[0] / 4, "{noise:?}: {counts:?}");
        assert!(world.faults().iter().all(|fault| fault.contains("the limit of")));
    }
}

#[test]
fn colliders_at_the_ends_of_the_floats_behave_alike_in_every_copy() {
    let numbers = [f32::MAX, f32::MIN, 3e38, 1.8e38, -1e38, 1e37, 1e30, 2e19, 1e9, f32::INFINITY, f32::NAN, 1e-42];
    let mut contacts = 0;
    for seed in 0..12 {
        let (mut world, mut dice) = (limited(&mut app(), |_| {}), Rng::new(seed, 0));
        let favourite = numbers[seed as usize];
        let point = |dice: &mut Rng, odd: f32| {
            Vec2::from([(); 2].map(|()| match (dice.chance(odd), dice.chance(0.8)) {
                (false, _) => dice.float(1.0..30.0),
                (true, true) => favourite,
                (true, false) => *dice.pick(&numbers).unwrap(),
            }))
        };
        // There are enough alike for the grid to sort them, which it does only in a world that has run for a while.
        let nodes = [(); 60].map(|()| {
            let size = point(&mut dice, 0.15);
            let shapes =
                [Shape::Box(size), Shape::Box(size), Shape::Circle(size.x), Shape::Triangle(size, -size, Vec2::X)];
            let collider = Collider::new(*dice.pick(&shapes).unwrap());
            let collider = *dice.pick(&[collider.solid(), collider.solid(), collider.swept(), collider]).unwrap();
            spawn(&mut world, (Transform::at(point(&mut dice, 0.6)), collider))
        });
        world.edit(|cx| {
            cx.add(nodes[0], TileMap::new("room")).unwrap();
            nodes[1..5].iter().for_each(|&node| _ = cx.add(node, Body::default().gravity(900.0)));
        });
        let mut copies = Copies::of(world.run(20));
        for _ in 0..12 {
            let (node, place, what) = (*dice.pick(&nodes).unwrap(), point(&mut dice, 0.6), dice.below(5));
            let found = copies.all().into_iter().chain([&mut *world]).map(|world| {
                write(world, node, |transform: &mut Transform| match what {
                    0 => transform.scale = place,
                    1 => transform.rotation = place.x,
                    _ => transform.position = place,
                });
                world.edit(|cx| Vec::from_iter(cx.overlaps(Shape::Circle(4.0), place, Filter::ALL)))
            });
            assert_eq!(found.collect::<BTreeSet<_>>().len(), 1, "seed {seed}");
            copies.follow(world.run(1));
        }
        contacts += nodes.iter().map(|&node| world.contacts(node).count()).sum::<usize>();
        assert!(world.faults().iter().all(|fault| fault.contains("finite")));
    }
    assert!(contacts > 1000, "{contacts}");
}
