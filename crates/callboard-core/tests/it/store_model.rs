//! The store against a plain safe model, under random spawns, destroys, nested calls, restores and panics.
//!
//! `CALLBOARD_STORE_STEPS` makes the run longer. Every value is on the heap, so valgrind sees any misuse.

use crate::support::{
    Actor, App, Controller, Cx, Data, Deserialize, Inputs, Inspect, LookupError, Missing, Pool, Prefab, Refusal,
    Result, Rng, Serialize, Spawn, World, WorldCx, run_length,
};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

const ON_PURPOSE: &str = "on purpose";

thread_local! {
    static MODEL: RefCell<Model> = RefCell::default();
    static DICE: RefCell<Rng> = RefCell::new(Rng::new(0, 0));
    /// How many `Tracked` values exist.
    static LIVE: Cell<isize> = const { Cell::new(0) };
    /// How many more clones or drops go well before one panics.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
}

fn roll(sides: usize) -> usize {
    DICE.with_borrow_mut(|dice| dice.below(sides as u32)) as usize
}

fn burn_fuse() {
    let left = FUSE.get();
    FUSE.set(left.and_then(|left| left.checked_sub(1)));
    if left == Some(0) && !std::thread::panicking() {
        resume_unwind(Box::new(ON_PURPOSE));
    }
}

/// Runs `work` with a clone or drop set to panic, and says whether it got through.
fn risky<R>(within: usize, work: impl FnOnce() -> R) -> Option<R> {
    FUSE.set(Some(roll(within) as u32));
    let outcome = catch_unwind(AssertUnwindSafe(work));
    FUSE.set(None);
    outcome.map_err(|panic| assert_eq!(panic.downcast_ref(), Some(&ON_PURPOSE))).ok()
}

#[derive(Serialize, Deserialize)]
#[serde(from = "usize")]
struct Tracked(Box<usize>);

impl From<usize> for Tracked {
    fn from(value: usize) -> Self {
        Self::new(value)
    }
}

impl Tracked {
    fn new(value: usize) -> Self {
        LIVE.set(LIVE.get() + 1);
        Self(Box::new(value))
    }
}

impl Clone for Tracked {
    fn clone(&self) -> Self {
        burn_fuse();
        Self::new(*self.0)
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        LIVE.set(LIVE.get() - 1);
        burn_fuse();
    }
}

/// What gives a controller its own size and alignment, and its number in the model.
trait Padding: Data + Default {
    const KIND: usize;
}

impl Padding for () {
    const KIND: usize = 0;
}

impl Padding for u128 {
    const KIND: usize = 1;
}

impl Padding for [u8; 27] {
    const KIND: usize = 2;
}

#[derive(Clone, Serialize, Deserialize)]
struct Held<P>(Tracked, P);

/// A controller with no size.
#[derive(Clone, Serialize, Deserialize)]
struct Mark;
impl Controller for Mark {}

fn held<P: Padding>(value: usize) -> Held<P> {
    Held(Tracked::new(value), P::default())
}

/// Calls a generic function with a random padding for `_`.
macro_rules! any_kind {
    ($function:ident::<_ $(, $more:ty)?>($($argument:expr),*)) => {
        match roll(3) {
            0 => $function::<() $(, $more)?>($($argument),*),
            1 => $function::<u128 $(, $more)?>($($argument),*),
            _ => $function::<[u8; 27] $(, $more)?>($($argument),*),
        }
    };
}

#[derive(Clone, Default)]
struct Node {
    values: [Option<usize>; 3],
    /// For each controller that was removed, the value that will take its place.
    leaving: BTreeMap<usize, Option<usize>>,
    ending: bool,
}

#[derive(Clone, Default)]
struct Model {
    nodes: BTreeMap<Actor, Node>,
    /// Every handle so far, stale or not.
    issued: Vec<Actor>,
    running: Vec<(Actor, usize)>,
}

impl Model {
    fn pick(&self) -> Option<Actor> {
        match roll(8) {
            0 => self.issued.get(roll(self.issued.len())).copied(),
            1 => self.running.get(roll(self.running.len())).map(|running| running.0),
            2 => self.issued.last().copied(),
            _ => self.nodes.keys().nth(roll(self.nodes.len())).copied(),
        }
    }

    fn value(&mut self, actor: Actor, kind: usize) -> Result<&mut usize, Missing> {
        let node = self.nodes.get_mut(&actor).ok_or(Missing::Gone)?;
        let value = node.values[kind].as_mut().ok_or(Missing::NoController)?;
        if self.running.contains(&(actor, kind)) { Err(Missing::Running) } else { Ok(value) }
    }

    fn living(&mut self, actor: Actor) -> Option<&mut Node> {
        self.nodes.get_mut(&actor).filter(|node| !node.ending)
    }

    fn settle(&mut self) {
        self.nodes.retain(|_, node| !node.ending);
        for node in self.nodes.values_mut() {
            std::mem::take(&mut node.leaving).into_iter().for_each(|(kind, next)| node.values[kind] = next);
        }
    }
}

fn model<R>(work: impl FnOnce(&mut Model) -> R) -> R {
    MODEL.with_borrow_mut(work)
}

/// Checks a look-up against the model, and writes a new value to both.
fn compare<P: Padding>(actor: Actor, found: Result<&mut Held<P>, LookupError>) {
    model(|model| match (found, model.value(actor, P::KIND)) {
        (Ok(found), Ok(expected)) => {
            assert_eq!(*found.0.0, *expected);
            *expected = roll(1000);
            *found.0.0 = *expected;
        }
        (found, expected) => assert_eq!(found.err().map(|error| error.why()), expected.err()),
    });
}

fn read<P: Padding>(actor: Actor, found: Result<&Held<P>, LookupError>) {
    let expected = model(|model| model.value(actor, P::KIND).copied());
    assert_eq!(found.map(|held| *held.0.0).map_err(|error| error.why()), expected);
}

fn sibling<P: Padding>(cx: &mut Cx) {
    read::<P>(cx.me(), cx.get());
    compare::<P>(cx.me(), cx.get_mut());
}

impl<P: Padding> Controller for Held<P> {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        assert!(model(|model| model.living(cx.me()).is_some_and(|node| !node.leaving.contains_key(&P::KIND))));
        // Only the world's own clones and drops are to panic.
        let fuse = FUSE.take();
        run(self, cx);
        FUSE.set(fuse);
        Ok(())
    }
}

/// Holds a controller while all else happens around it.
fn run<P: Padding>(held: &mut Held<P>, cx: &mut Cx) {
    struct Running;
    impl Drop for Running {
        fn drop(&mut self) {
            model(|model| model.running.pop());
        }
    }
    compare(cx.me(), Ok(&mut *held));
    model(|model| model.running.push((cx.me(), P::KIND)));
    let running = Running;
    any_kind!(sibling::<_>(cx));
    (0..roll(3)).for_each(|_| any_kind!(act::<_>(cx)));
    any_kind!(sibling::<_>(cx));
    if roll(100) == 0 {
        resume_unwind(Box::new(ON_PURPOSE));
    }
    drop(running);
    compare(cx.me(), Ok(held));
}

fn spawn(cx: &mut WorldCx) {
    let [a, b, c] = [(); 3].map(|()| roll(1000));
    let (spawned, values) = match roll(6) {
        0 => (Some(cx.spawn(Mark)), [None; 3]),
        1 => (Some(cx.spawn(held::<()>(a))), [Some(a), None, None]),
        2 => (Some(cx.spawn((held::<u128>(b), Mark, held::<()>(a)))), [Some(a), Some(b), None]),
        3 => (Some(cx.spawn((held::<()>(a), held::<[u8; 27]>(c), held::<u128>(b)))), [Some(a), Some(b), Some(c)]),
        4 => (risky(4, || cx.spawn(Spawn::prefab("pooled"))), [Some(1), None, Some(3)]),
        _ => return assert!(risky(3, || cx.spawn(Spawn::prefab("tree"))).is_none()),
    };
    let Some(actor) = spawned.map(Result::unwrap) else { return };
    model(|model| {
        assert!(!model.issued.contains(&actor));
        model.issued.push(actor);
        model.nodes.insert(actor, Node { values, ..Node::default() });
    });
}

fn add<P: Padding>(cx: &mut WorldCx, actor: Actor) {
    let value = roll(1000);
    let expected = model(|model| {
        let node = model.living(actor)?;
        if let Some(next) = node.leaving.get_mut(&P::KIND) {
            return Some(*next.get_or_insert(value));
        }
        node.values[P::KIND].get_or_insert(value);
        model.value(actor, P::KIND).ok().copied()
    });
    assert_eq!(cx.add(actor, held::<P>(value)).ok().map(|held| *held.0.0), expected);
}

fn remove<P: Padding>(cx: &mut WorldCx, actor: Actor) {
    let expected = model(|model| {
        let node = model.living(actor).filter(|node| node.values[P::KIND].is_some());
        node.is_some_and(|node| node.leaving.insert(P::KIND, None) != Some(None))
    });
    assert_eq!(cx.remove::<Held<P>>(actor), Ok(expected));
}

fn write_two<P: Padding, Q: Padding>(cx: &mut WorldCx, [x, y]: [Actor; 2]) {
    let both = model(|model| model.value(x, P::KIND).is_ok() && model.value(y, Q::KIND).is_ok());
    let found = cx.several_mut::<(Held<P>, Held<Q>)>([x, y]);
    assert_eq!(found.is_ok(), both && (x, P::KIND) != (y, Q::KIND));
    if let Ok((first, second)) = found {
        compare(x, Ok(first));
        compare(y, Ok(second));
    }
}

fn act<P: Padding>(cx: &mut WorldCx) {
    let (Some(actor), Some(other), count) = model(|model| (model.pick(), model.pick(), model.nodes.len())) else {
        return;
    };
    match roll(14) {
        // The crowd swells past one word of gates, and shrinks again.
        0..=2 if count < 20 + cx.tick() as usize % 120 => spawn(cx),
        0..=3 => {
            assert_eq!(cx.destroy(actor), model(|model| model.living(actor).map(|node| node.ending = true).is_some()))
        }
        4 | 5 => add::<P>(cx, actor),
        6 => remove::<P>(cx, actor),
        7 => read::<P>(actor, cx.of(actor)),
        8 => compare::<P>(actor, cx.of_mut(actor)),
        9 => any_kind!(write_two::<_, P>(cx, [actor, other])),
        10 => _ = cx.as_actor(actor, |cx| any_kind!(sibling::<_>(cx))),
        _ => {
            let expected = model(|model| model.value(actor, P::KIND).err());
            let why = |refusal| if let Refusal::Lookup(error) = refusal { error.why() } else { panic!("{refusal}") };
            assert_eq!(cx.call(actor, run::<P>).err().map(why), expected);
        }
    }
}

fn check(world: &World) {
    fn of_kind<P: Padding>(world: &World, nodes: &BTreeMap<Actor, Node>) {
        let mut listed: Vec<_> = world.actors::<Held<P>>().collect();
        listed.sort_unstable();
        let found = listed.into_iter().map(|actor| (actor, *world.of::<Held<P>>(actor).unwrap().0.0));
        assert!(found.eq(nodes.iter().filter_map(|(&actor, node)| Some((actor, node.values[P::KIND]?)))));
    }
    world.validate().unwrap();
    model(|model| {
        model.settle();
        assert_eq!(world.actor_count(), model.nodes.len());
        [of_kind::<()>, of_kind::<u128>, of_kind::<[u8; 27]>].iter().for_each(|check| check(world, &model.nodes));
    });
}

fn app() -> App {
    let pair = Prefab::new().with((held::<[u8; 27]>(3), held::<()>(1)));
    let mut app = App::builder();
    app.controller::<Held<()>>("Small").controller::<Held<u128>>("Aligned").controller::<Held<[u8; 27]>>("Odd");
    app.controller::<Mark>("Mark").prefab("pooled", pair.clone().pooled(Pool::new().idle_limit(3)));
    app.prefab("tree", pair.child(Prefab::extending("pooled"))).build().unwrap()
}

fn episode(seed: u64, steps: u64) {
    DICE.set(Rng::new(seed, 0));
    MODEL.take();
    let mut world = World::new(&app(), seed);
    world.on_fault(|fault| assert!(fault.error().to_string() == ON_PURPOSE, "{fault}"));
    let mut saved = (world.snapshot(), Model::default());
    for _ in 0..steps {
        match roll(20) {
            0 => saved = (world.snapshot(), model(|model| model.clone())),
            1 => {
                if risky(200, || world.snapshot_into(&mut saved.0)).is_none() {
                    world.snapshot_into(&mut saved.0);
                }
                saved.1 = model(|model| model.clone());
            }
            2 => {
                if risky(200, || world.restore(&saved.0)).is_none() {
                    assert_eq!(world.validate().map(|()| world.actor_count()).unwrap(), 0);
                    world.restore(&saved.0);
                }
                MODEL.set(saved.1.clone());
            }
            3 => risky(400, || world.clone()).iter().for_each(check),
            4..=7 => world.edit(|cx| (0..roll(12)).for_each(|_| spawn(cx))),
            _ => risky(12, || world.step(&Inputs::new())).expect("no panic escapes a step"),
        }
        check(&world);
    }
}

#[test]
fn the_store_agrees_with_a_safe_model_and_leaks_nothing() {
    const EPISODE: u64 = 300;
    for seed in 0..run_length("CALLBOARD_STORE_STEPS", 1500).div_ceil(EPISODE) {
        episode(seed, EPISODE);
        assert_eq!(LIVE.get(), 0, "seed {seed}");
    }
}
