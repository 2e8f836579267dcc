//! Prints how the time to load, unload and destroy grows with the number of actors. Each should grow in step.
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

fn game() -> AppBuilder {
    let mut app = App::builder();
    app.controller::<Health>("Health").controller::<Guard>("Guard").controller::<Mayfly>("Mayfly");
    app.prefab("crate", Prefab::new().with(Health(5)).tagged("prop"));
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

/// Prints the fastest of five rounds, at a size and at ten times that.
fn compare<const N: usize>(
    what: &str,
    steps: [&str; N],
    count: usize,
    measure: impl Fn(usize) -> Result<[Duration; N]>,
) -> Result {
    let mut best = [[Duration::MAX; N]; 2];
    for _ in 0..5 {
        for (best, count) in best.iter_mut().zip([count, 10 * count]) {
            best.iter_mut().zip(measure(count)?).for_each(|(best, time)| *best = time.min(*best));
        }
    }
    for (at, step) in steps.into_iter().enumerate() {
        let [small, large] = best.map(|times| times[at].as_secs_f64() * 1e3);
        let (ratio, more) = (large / small, 10 * count);
        println!("{what:17}{step:8}{count:>7}: {small:6.1} ms {more:>8}: {large:6.1} ms {ratio:5.1}x");
    }
    Ok(())
}

fn main() -> Result {
    for (name, around, placement) in LEVELS {
        compare(name, ["read", "load", "unload"], 10_000, |count| level(count, around, placement))?;
    }
    compare("all at once", ["destroy", "collect"], 100_000, mayflies)
}
