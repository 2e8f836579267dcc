//! A snapshot copies only the chunks of rows that were written to, so every way of writing must leave its mark.
//!
//! A checksum reads every row, which makes it the judge of whether a copy is whole.

use crate::support::*;
use callboard_core::testing::TestWorld;

data! {
    struct Tile { count: u32 }
    struct Trim { count: u32 }
    struct Ticker(u32);
    struct Calm(u32);
    struct Wild;
    struct Poke;
    struct Sweep(u8);
    struct Sweeper;
    struct Greeter;
    struct Watcher;
}

struct Mood;
impl MachineKind for Mood {}
impl Controller for Trim {}

fn bump(count: &mut u32) -> Result {
    *count += 1;
    Ok(())
}

impl Controller for Tile {
    fn describe(this: &mut Describe<Self>) {
        this.on(|this, _: &Ping, _| bump(&mut this.count));
        this.on(|_, _: &Pong, cx| bump(&mut cx.get_mut::<Trim>()?.count));
    }
    fn input(&mut self, _: &mut Input, _: &mut Cx) -> Result {
        bump(&mut self.count)
    }
}

/// It sleeps until it is woken, since a pass marks all that it visits.
impl Controller for Ticker {
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        Ok(cx.set_ticking::<Self>(cx.me(), false)?)
    }
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.0 += 1;
        bump(&mut cx.get_mut::<Trim>()?.count)
    }
}

impl State for Calm {
    type Machine = Mood;
    fn describe(this: &mut DescribeState<Self>) {
        this.on(|this, _: &Poke, _| bump(&mut this.0));
    }
    fn enter(&mut self, cx: &mut Cx) -> Result {
        Ok(cx.set_ticking::<Machine<Mood>>(cx.me(), false)?)
    }
    fn update(&mut self, _: &mut Cx) -> Result {
        bump(&mut self.0)
    }
}

impl State for Wild {
    type Machine = Mood;
}

impl System for Sweeper {
    fn describe(this: &mut DescribeSystem<Self>) {
        let sweep = |way| Trigger::event::<Sweep>().filter(move |sweep| sweep.0 == way);
        this.group(Group::of::<Tile>().tagged("swept"));
        this.react_to_group(sweep(0), |_, cx| bump(&mut cx.get_mut::<Tile>()?.count));
        this.react_to_actor(sweep(1), |_, cx| bump(&mut cx.get_mut::<Tile>()?.count));
        this.react_to_rows(sweep(2), |_, rows| bump(&mut rows.columns::<&mut Tile>()?[0].count));
        this.react_to_rows(sweep(3), |_, rows| Ok(rows.for_each::<(&Trim, &mut Tile)>(|(_, tile)| tile.count += 1)?));
    }
}

impl System for Greeter {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Tile>().tagged("greeted")).setup(|_, cx| bump(&mut cx.get_mut::<Tile>()?.count));
    }
}

/// Writes to a watched type take other paths.
impl System for Watcher {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Tile>()).react_to_actor(Trigger::changed::<Tile>(), |_, _| Ok(()));
        this.react_to_actor(Trigger::changed::<Trim>(), |_, _| Ok(()));
    }
}

fn tile() -> impl Bundle {
    (Tile { count: 0 }, Trim { count: 0 }, Ticker(0), Machine::new(Calm(0)))
}

/// A world of more than three chunks, in which a tick writes to nothing.
fn floor(watched: bool) -> (World, Vec<Actor>) {
    let mut app = cast();
    app.controller::<Tile>("Tile").controller::<Trim>("Trim").controller::<Ticker>("Ticker");
    app.machine::<Mood>("Mood").state::<Calm>("Calm").state::<Wild>("Wild").event::<Poke>("Poke");
    app.event::<Sweep>("Sweep").system("Sweeper", Sweeper).system("Greeter", Greeter);
    if watched {
        app.system("Watcher", Watcher);
    }
    let mut world = TestWorld::new(&app.build().unwrap());
    let tiles = world.edit(|cx| (0..200).map(|_| cx.spawn(tile()).unwrap()).collect());
    (World::clone(world.run(2)), tiles)
}

fn sweep(cx: &mut WorldCx, actor: Actor, way: u8) -> Result {
    cx.set_tag(actor, "swept", true)?;
    cx.after(Time::ZERO, Sweep(way))?;
    Ok(())
}

fn send(cx: &mut WorldCx, actor: Actor, event: impl Data) -> Result {
    cx.send(actor, event);
    Ok(())
}

type Way = (&'static str, fn(&mut WorldCx, Actor) -> Result);

const WAYS: &[Way] = &[
    ("of_mut", |cx, it| bump(&mut cx.of_mut::<Tile>(it)?.count)),
    ("several_mut", |cx, it| {
        let far = cx.actors::<Tile>().nth(100).filter(|&far| far != it).unwrap_or(it);
        let (tile, trim) = cx.several_mut::<(Tile, Trim)>([far, it])?;
        bump(&mut tile.count).and(bump(&mut trim.count))
    }),
    ("add, of what is there", |cx, it| bump(&mut cx.add(it, Tile { count: 0 })?.count)),
    ("call", |cx, it| cx.call(it, |tile: &mut Tile, _| bump(&mut tile.count))?),
    ("get_mut in a call", |cx, it| cx.call(it, |_: &mut Tile, cx| bump(&mut cx.get_mut::<Trim>()?.count))?),
    ("get_mut as the actor", |cx, it| cx.as_actor(it, |cx| bump(&mut cx.get_mut::<Trim>()?.count))?),
    ("patch", |cx, it| Ok(cx.patch(it, "Tile", &Value::Struct(vec![("count".into(), Value::Int(77))]))?)),
    ("a handler", |cx, it| send(cx, it, Ping)),
    ("get_mut in a handler", |cx, it| send(cx, it, Pong)),
    ("a timer", |cx, it| done(cx.as_actor(it, |cx| cx.after(Time::ZERO, Ping))?)),
    ("input", |cx, it| Ok(cx.possess(Player::FIRST, it)?)),
    ("a phase hook", |cx, it| Ok(cx.set_ticking::<Ticker>(it, true)?)),
    ("a phase hook in its own time", |cx, it| {
        Ok(cx.set_time_scale(it, 2.0).and(cx.set_ticking::<Ticker>(it, true))?)
    }),
    ("a state's update", |cx, it| Ok(cx.set_ticking::<Machine<Mood>>(it, true)?)),
    ("a state's handler", |cx, it| send(cx, it, Poke)),
    ("a change of state", |cx, it| done(cx.change_state(it, Wild))),
    ("a setup", |cx, it| Ok(cx.set_tag(it, "greeted", true)?)),
    ("a pass over a group", |cx, it| sweep(cx, it, 0)),
    ("a member's reaction", |cx, it| sweep(cx, it, 1)),
    ("a slice", |cx, it| sweep(cx, it, 2)),
    ("for_each", |cx, it| sweep(cx, it, 3)),
    ("culling", |cx, it| Ok(cx.set_culled(it, Cull::Simulation, true).and(cx.set_ticking::<Ticker>(it, true))?)),
    ("a move to another table", |cx, it| done(cx.add(it, Health { points: 1 }))),
    ("a spawn", |cx, _| done(cx.spawn(tile()))),
    ("a life span", |cx, it| {
        cx.set_life_span_of(it, Time::ZERO);
        Ok(())
    }),
];

fn controllers(world: &World) -> Vec<Value> {
    let values = |node| world.controllers(node).map(move |name| world.value_of(node, name).unwrap());
    world.actors::<()>().flat_map(values).collect()
}

#[test]
fn every_way_of_writing_to_any_row_reaches_a_reused_snapshot_and_is_undone_by_a_restore() {
    for watched in [false, true] {
        let (mut world, tiles) = floor(watched);
        let (start, untouched) = (world.snapshot(), controllers(&world));
        let (mut before, mut after, mut other) = (world.snapshot(), world.snapshot(), world.clone());
        for (&(name, way), row) in WAYS.iter().flat_map(|way| [63, 64, 199].map(|row| (way, row))) {
            world.restore(&start);
            // Some write in the edit and some in the tick. Each is copied by itself, so that neither covers for the other.
            for is_edit in [true, false] {
                let earlier = world.checksum();
                world.snapshot_into(&mut before);
                if is_edit {
                    world.edit(|cx| way(cx, tiles[row])).unwrap()
                } else {
                    world.step(&Inputs::new())
                }
                let later = world.checksum();
                world.snapshot_into(&mut after);
                other.clone_from(&world);
                world.restore(&before);
                assert_eq!(
                    [after.checksum(), other.checksum(), world.checksum()],
                    [later, later, earlier],
                    "{name} at {row}"
                );
                world.validate().unwrap();
                world.restore(&after);
            }
            assert_eq!(
                (controllers(&world) == untouched, world.fault_count()),
                (name == "culling", 0),
                "{name} at {row}"
            );
        }
    }
}

#[test]
fn several_snapshots_are_restored_in_any_order_into_any_world() {
    let ((first, _), mut rng) = (floor(false), Rng::new(5, 0));
    let mut kept: Vec<_> = (0..4).map(|_| (first.snapshot(), first.checksum())).collect();
    let mut worlds =
        [first.clone(), World::from_bytes(first.app(), &first.to_bytes().unwrap()).unwrap(), floor(false).0];
    for _ in 0..run_length("CALLBOARD_ROUNDS", 600) {
        let (world, (snapshot, checksum)) = (&mut worlds[rng.below(3) as usize], &mut kept[rng.below(4) as usize]);
        match rng.below(6) {
            0 => {
                world.snapshot_into(snapshot);
                *checksum = world.checksum();
                assert_eq!(snapshot.checksum(), *checksum);
            }
            1 => {
                world.restore(snapshot);
                assert_eq!(world.checksum(), *checksum);
                // Gates and queues are in no checksum, and show only in what happens next.
                let mut fresh = World::from(&*snapshot);
                [&mut fresh, &mut *world].into_iter().for_each(|world| world.step(&Inputs::new()));
                assert_eq!(world.checksum(), fresh.checksum());
                world.validate().unwrap();
            }
            2 => world.step(&Inputs::new()),
            _ => {
                let tile = *rng.pick(world.actors::<Tile>().as_slice()).unwrap();
                world.edit(|cx| rng.pick(WAYS).unwrap().1(cx, tile)).unwrap();
            }
        }
    }
}
