//! Prints how long some jobs take at one size and at ten times that.
//!
//! A job that concerns every actor should grow in step with the world, and a small job should not grow. An argument
//! picks the cases that have it in their name.
//!
//! `cargo run --release -p callboard-core --example scaling`

use callboard_core::*;
use serde::{Deserialize, Serialize};
use std::fmt::Write;
use std::time::{Duration, Instant};

#[derive(Clone, Serialize, Deserialize)]
struct Health(u32);
impl Controller for Health {}

/// Listens for the end of the actor that it is linked to.
#[derive(Clone, Serialize, Deserialize)]
struct Guard {
    ward: Actor,
}

impl Controller for Guard {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, _: &Ended, _| Ok(()));
    }
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        cx.set_life_span(secs(60.0));
        Ok(cx.subscribe::<Ended>(self.ward)?)
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Mayfly;

impl Script for Mayfly {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        cx.destroy(cx.me());
        Ok(())
    }
    fn end_play(&mut self, _: EndReason, cx: &mut Cx) -> Result {
        cx.get_mut::<Health>()?.0 = 0;
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Ping;

#[derive(Clone, Serialize, Deserialize)]
struct Ear;

impl Controller for Ear {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, _: &Ping, _| Ok(()));
    }
}

/// Heals the few actors that have a tag.
#[derive(Clone, Serialize, Deserialize)]
struct Medic;

impl System for Medic {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.starts_off().group(Group::of::<Health>().tagged("wounded"));
        this.react_to_group(Trigger::each_tick(Phase::Simulate), |_, cx| {
            cx.get_mut::<Health>()?.0 += 1;
            Ok(())
        });
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Alarm;

impl System for Alarm {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.starts_off().manual(|_, cx| Ok(cx.after(secs(1.0), Ping).map(drop)?), |_, _| Ok(()));
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Terrain(Vec<u64>);

fn game() -> AppBuilder {
    let mut app = App::builder();
    app.controller::<Health>("Health").controller::<Guard>("Guard").controller::<Mayfly>("Mayfly");
    app.controller::<Ear>("Ear").event::<Ping>("Ping").system("Medic", Medic).system("Alarm", Alarm);
    app.resource("Terrain", Terrain(Vec::new())).prefab("crate", Prefab::new().with(Health(5)).tagged("prop"));
    app.level("room", (0..10).fold(Level::new(), |level, _| level.place(Prefab::extending("crate"))));
    app
}

/// The text of the `nth` of `count` placements.
type Placement = fn(nth: usize, count: usize) -> String;

/// Each level's name, the text before and after its placements, and a placement.
const LEVELS: [(&str, [&str; 2], Placement); 4] = [
    ("plain", ["", ""], |nth, _| format!("(prefab: \"crate\", controllers: [Health({nth})])")),
    ("named and linked", ["", ""], |nth, count| {
        format!("(name: \"{nth}\", controllers: [Guard(ward: Link(\"{}\"))])", (nth + 1) % count)
    }),
    ("children of one", ["(children: [", "])"], |_, _| "(prefab: \"crate\")".into()),
    ("parts of one", ["(parts: [", "])"], |_, _| "(prefab: \"crate\")".into()),
];

fn timed<R>(work: impl FnOnce() -> R) -> (R, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

/// Reading the file, loading the level, and unloading it up to the collection of its actors.
fn level(count: usize, [before, after]: [&str; 2], placement: Placement) -> Result<[Duration; 3]> {
    let mut text = format!("(format: 1, actors: [{before}");
    (0..count).try_for_each(|nth| writeln!(text, "{},", placement(nth, count)))?;
    let source = Source::new("level.ron", format!("{text}{after}])"));
    let (app, read) = timed(|| game().level_file("level", source).build());
    let mut world = World::new(&app?, 0);
    let (level, load) = timed(|| world.edit(|cx| cx.add_level("level")));
    let level = level?;
    assert!(world.actors::<()>().len() >= count);
    let (removed, unload) = timed(|| world.edit(|cx| cx.remove_level(level)).map(|()| world.step(&Inputs::new())));
    assert_eq!((removed, world.actor_count(), world.fault_count()), (Ok(()), 0, 0));
    Ok([read, load, unload])
}

/// The tick in which all destroy themselves, and the next, which collects them.
fn mayflies(count: usize) -> Result<[Duration; 2]> {
    let mut world = World::new(&game().build()?, 0);
    world.edit(|cx| (0..count).try_for_each(|_| cx.spawn((Mayfly, Health(1))).map(drop)))?;
    let times = [(); 2].map(|()| timed(|| world.step(&Inputs::new())).1);
    assert_eq!((world.actor_count(), world.fault_count()), (0, 0));
    Ok(times)
}

/// Does something to a world, given its first actor and a number that differs with each call.
type Action = fn(&mut WorldCx, Actor, usize) -> Result;

/// What is timed of a small job.
#[derive(Clone, Copy)]
enum Timed {
    /// The edit that does it.
    Edit,
    /// That edit, when it is the first after a snapshot.
    FirstEdit,
    /// That edit and the next tick.
    Tick,
    /// That edit and the next snapshot.
    Snapshot,
}

const CHILD: Action = |cx, first, _| Ok(cx.spawn(Spawn::new(Ear).parent(first)).map(drop)?);
const NAMED: Action = |cx, _, nth| Ok(cx.spawn(Spawn::new(Health(1)).named(&format!("{nth}"))).map(drop)?);
const TAGGED: Action = |cx, _, _| Ok(cx.spawn(Spawn::prefab("crate")).map(drop)?);
const VARIABLE: Action = |cx, first, nth| Ok(cx.set_var(first, &format!("{nth}"), true)?);
const TIMER: Action = |cx, first, _| Ok(cx.as_actor(first, |cx| cx.after(secs(1000.0), Ping))?.map(drop)?);

const SUBSCRIBER: Action = |cx, first, _| {
    let listener = cx.spawn(Ear)?;
    Ok(cx.as_actor(listener, |cx| cx.subscribe::<Ping>(first))??)
};

const TERRAIN: Action = |cx, _, _| {
    cx.resource_mut::<Terrain>()?.0.extend([0; 8]);
    Ok(())
};

const SEND: Action = |cx, first, _| {
    cx.send(first, Ping);
    Ok(())
};

/// A world of `Health`s, in which the first few are the members of `Medic`.
const PATIENT: Action = |cx, _, nth| {
    let actor = cx.spawn(Health(1))?;
    cx.set_system_on::<Medic>(true)?;
    Ok(cx.set_tag(actor, "wounded", nth < 10)?)
};

const STREAM: Action = |cx, _, _| {
    let room = cx.levels().find(|(_, name)| *name == "room").map(|(id, _)| id);
    match room {
        Some(room) => Ok(cx.remove_level(room)?),
        None => Ok(cx.add_level("room").map(drop)?),
    }
};

fn expect(holds: bool) -> Result {
    if holds { Ok(()) } else { Err(Error::msg("a job gave the wrong answer")) }
}

/// Each case's name, what is done once for each item of the world, the job, and what is timed.
const SMALL_JOBS: [(&str, Action, Action, Timed); 18] = [
    ("an event to an actor with many children", CHILD, SEND, Timed::Edit),
    ("a switch that such an actor has already", CHILD, |cx, first, _| Ok(cx.set_time_scale(first, 1.0)?), Timed::Edit),
    ("streaming a small level in and out", TAGGED, STREAM, Timed::Tick),
    ("a missing variable", VARIABLE, |cx, first, _| expect(cx.var::<bool>(first, "1234x").is_err()), Timed::Edit),
    ("a missing name", NAMED, |cx, _, _| expect(cx.find("1234x").is_err()), Timed::Edit),
    ("a tick of a small group", PATIENT, |_, _, _| Ok(()), Timed::Tick),
    ("listing a small group", PATIENT, |cx, _, _| expect(cx.members::<Medic>().len() == 10), Timed::Edit),
    ("switching a system among timers", TIMER, |cx, _, nth| Ok(cx.set_system_on::<Alarm>(nth % 2 == 0)?), Timed::Edit),
    ("one more name", NAMED, NAMED, Timed::FirstEdit),
    ("one more tagged actor", TAGGED, TAGGED, Timed::FirstEdit),
    ("one more subscription", SUBSCRIBER, SUBSCRIBER, Timed::FirstEdit),
    ("one more variable", VARIABLE, VARIABLE, Timed::FirstEdit),
    ("a snapshot after one more name", NAMED, NAMED, Timed::Snapshot),
    ("a snapshot after one more tagged actor", TAGGED, TAGGED, Timed::Snapshot),
    ("a snapshot after one more subscription", SUBSCRIBER, SUBSCRIBER, Timed::Snapshot),
    ("a snapshot after one more variable", VARIABLE, VARIABLE, Timed::Snapshot),
    ("a snapshot after one more timer", TIMER, TIMER, Timed::Snapshot),
    ("a snapshot with a large unwritten resource", TERRAIN, |_, _, _| Ok(()), Timed::Snapshot),
];

/// The fastest of many rounds of a small job, in a world of `count` items.
fn small_job(count: usize, populate: Action, job: Action, what: Timed) -> Result<Duration> {
    let mut world = World::new(&game().level("main", Level::new()).first_level("main").build()?, 0);
    let first = world.edit(|cx| cx.spawn(Ear))?;
    world.edit(|cx| (0..count).try_for_each(|nth| populate(cx, first, nth)))?;
    world.edit(|cx| cx.spawn(Spawn::new(Ear).part_of(first)))?;
    let (mut snapshot, mut times) = (world.snapshot(), Vec::new());
    for nth in count..count + 40 {
        if matches!(what, Timed::FirstEdit) {
            world.snapshot_into(&mut snapshot);
        }
        let (done, time) = timed(|| {
            let done = world.edit(|cx| job(cx, first, nth));
            match what {
                Timed::Edit | Timed::FirstEdit => {}
                Timed::Tick => world.step(&Inputs::new()),
                Timed::Snapshot => world.snapshot_into(&mut snapshot),
            }
            done
        });
        done?;
        times.push(time);
    }
    assert_eq!(world.fault_count(), 0);
    // Some jobs undo in one round what they did in the last, so rounds are taken in pairs.
    Ok(times.chunks(2).map(|pair| pair.iter().sum::<Duration>() / 2).min().unwrap_or_default())
}

/// Prints the fastest of some rounds, at a size and at ten times that.
fn compare<const N: usize>(
    what: &str,
    steps: [&str; N],
    (count, rounds): (usize, usize),
    measure: impl Fn(usize) -> Result<[Duration; N]>,
) -> Result {
    if std::env::args().nth(1).is_some_and(|wanted| !what.contains(&wanted)) {
        return Ok(());
    }
    let mut best = [[Duration::MAX; N]; 2];
    for _ in 0..rounds {
        for (best, count) in best.iter_mut().zip([count, 10 * count]) {
            best.iter_mut().zip(measure(count)?).for_each(|(best, time)| *best = time.min(*best));
        }
    }
    for (at, step) in steps.into_iter().enumerate() {
        let [small, large] = best.map(|times| times[at]);
        let (name, ratio, more) = (format!("{what}{step}"), large.div_duration_f64(small), 10 * count);
        println!("{name:55}{count:>7}: {small:>9.1?} {more:>8}: {large:>9.1?} {ratio:5.1}x");
    }
    Ok(())
}

fn main() -> Result {
    for (name, around, placement) in LEVELS {
        let steps = [": read", ": load", ": unload"];
        compare(&format!("a large level, {name}"), steps, (10_000, 5), |count| level(count, around, placement))?;
    }
    compare("all at once", [": destroy", ": collect"], (100_000, 5), mayflies)?;
    for (name, populate, job, what) in SMALL_JOBS {
        compare(&format!("small job: {name}"), [""], (10_000, 1), |count| {
            Ok([small_job(count, populate, job, what)?])
        })?;
    }
    Ok(())
}
