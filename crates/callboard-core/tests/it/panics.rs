//! A game's `Clone` and `Drop` may panic at any moment, and the world stays whole.

use crate::support::*;
use std::cell::Cell;

thread_local! {
    /// How many more clones succeed before one panics.
    static CLONES_LEFT: Cell<Option<u32>> = const { Cell::new(None) };
    static DROPS_PANIC: Cell<bool> = const { Cell::new(false) };
}

/// Panics without a message on the terminal.
fn unwind(payload: impl Send + 'static) -> ! {
    std::panic::resume_unwind(Box::new(payload))
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Brittle<const N: u8>(String);

impl<const N: u8> Clone for Brittle<N> {
    fn clone(&self) -> Self {
        if CLONES_LEFT.replace(CLONES_LEFT.get().and_then(|left| left.checked_sub(1))) == Some(0) {
            unwind("brittle");
        }
        Self(self.0.clone())
    }
}

impl<const N: u8> Controller for Brittle<N> {}

fn brittle<const N: u8>() -> Brittle<N> {
    Brittle("glass".into())
}

data! { struct Maker; }

impl Controller for Maker {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        cx.destroy(cx.me());
        for prefab in ["one", "tree", "pooled", "pooled"] {
            cx.spawn(Spawn::prefab(prefab))?;
            cx.spawn(Spawn::prefab(prefab).with(Health { points: 1 }))?;
        }
        Ok(())
    }
}

fn brittle_app() -> App {
    let one = Prefab::new().with(brittle::<0>());
    let tree = Prefab::new().with(B).child(one.clone().with(C)).part(one.clone().with(Ear));
    let pooled = one.clone().with(A).pooled(Pool::new().prewarm(3));
    let room = Level::new().place(Prefab::extending("tree")).place(Prefab::extending("pooled").with(C));
    let mut app = cast();
    app.controller::<Brittle<0>>("Brittle").controller::<Maker>("Maker").optional_event::<Brittle<1>>("Shard");
    app.level_resource("Window", brittle::<2>()).prefab("one", one).prefab("tree", tree).prefab("pooled", pooled);
    app.level("room", room).level("hall", Level::new().place(Prefab::new().persistent(true))).build().unwrap()
}

/// Makes every kind of clone, of which one panics. It says whether that one was reached.
fn play_with_a_panic(world: &mut World, nth: u32) -> bool {
    world.on_fault(|_| {});
    world.edit(|cx| cx.add_level("hall").and(cx.add_level("hall"))).unwrap();
    world.edit(|cx| cx.spawn(Maker).and(cx.every(cx.ticks(1), brittle::<1>()))).unwrap();
    CLONES_LEFT.set(Some(nth));
    (0..3).for_each(|_| world.step(&Inputs::new()));
    world.edit(|cx| cx.open_level("room")).unwrap();
    CLONES_LEFT.take().is_none()
}

#[test]
fn whichever_clone_panics_the_world_its_snapshot_and_its_bytes_agree() {
    let app = brittle_app();
    for nth in 0.. {
        let mut world = World::new(&app, 0);
        let panicked = play_with_a_panic(&mut world, nth);
        world.validate().unwrap();
        let loaded = World::from_bytes(&app, &world.to_bytes().unwrap()).unwrap();
        assert_eq!([world.snapshot().checksum(), loaded.checksum()], [world.checksum(); 2], "clone {nth}");
        assert_eq!(world.fault_count(), u64::from(panicked), "clone {nth}");
        if !panicked {
            return assert!(nth > 10);
        }
    }
}

/// A payload that panics with the next when it is dropped, this many times.
struct Spite(u32);

impl Drop for Spite {
    fn drop(&mut self) {
        if let Some(left) = self.0.checked_sub(1) {
            unwind(Self(left));
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Spiteful<const N: u8>(String);

impl<const N: u8> Drop for Spiteful<N> {
    fn drop(&mut self) {
        if DROPS_PANIC.get() {
            unwind(Spite(3));
        }
    }
}

impl<const N: u8> Controller for Spiteful<N> {}

#[test]
fn a_drop_that_panics_with_a_payload_that_panics_leaves_the_store_whole() {
    type End = fn(&mut WorldCx, Actor);
    let ends: [End; 2] = [|cx, actor| _ = cx.destroy(actor), |cx, actor| _ = cx.remove::<Spiteful<0>>(actor)];
    // An actor with a script leaves its table in another way than one without.
    for (end, prefab) in ends.into_iter().flat_map(|end| [(end, "plain"), (end, "scripted")]) {
        let mut app = cast();
        app.controller::<Spiteful<0>>("Spiteful").controller::<Brittle<0>>("Brittle");
        let plain = Prefab::new().with((Spiteful::<0>("grudge".into()), brittle::<0>()));
        let mut world = Play::new(app.prefab("scripted", plain.clone().with(S)).prefab("plain", plain));
        let [first, second, third] = [(); 3].map(|()| world.make(Spawn::prefab(prefab)));
        DROPS_PANIC.set(true);
        world.allow_faults().edit(|cx| end(cx, first));
        DROPS_PANIC.set(false);
        assert!(world.fault().ends_with("Spiteful.drop panicked: no message"));
        for actor in [second, third] {
            let values = (&*world.of::<Spiteful<0>>(actor).unwrap().0, &*world.of::<Brittle<0>>(actor).unwrap().0);
            assert_eq!(values, ("grudge", "glass"));
        }
        world.run(2);
    }
}

#[test]
fn a_hook_that_panics_with_a_payload_that_panics_is_one_fault() {
    let mut world = play();
    world.make(A);
    world.once("A.simulate", |_| unwind(Spite(3))).allow_faults();
    assert!(world.run(2).fault().ends_with("A.simulate panicked: no message"));
}
