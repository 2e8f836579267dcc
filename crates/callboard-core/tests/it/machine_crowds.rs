//! Many machines at once, where those that share a state update and change together.

use crate::support::*;

struct Herd;
impl MachineKind for Herd {}

data! {
    /// What has happened to one actor's machine.
    #[derive(Default)]
    struct Diary { entered: Option<u8>, updated: u64, history: u64 }
    /// Whether updates also meddle with other actors.
    struct Unruly(bool);
    struct Graze;
    struct Flee(u32);
    struct Rest([u64; 8]);
}

impl Controller for Diary {}

fn write(cx: &mut Cx, what: u64) -> Result {
    let time = u64::from(cx.dt().to_bits());
    let diary = cx.get_mut::<Diary>()?;
    diary.history = (diary.history ^ what ^ time << 8).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23);
    Ok(())
}

fn send_somewhere(cx: &mut Cx, node: Actor) {
    _ = match cx.rng().below(4) {
        0 => cx.change_state(node, Graze),
        1 => cx.change_state(node, Flee(0)),
        2 => cx.reenter_state(node, Flee(9)),
        _ => cx.change_state(node, Rest([7; 8])),
    };
}

fn meddle(cx: &mut Cx) -> Result {
    let all = cx.actors::<Diary>();
    let (other, flag) = (*cx.rng().pick(all.as_slice()).unwrap(), cx.rng().chance(0.5));
    match cx.rng().below(10) {
        0 => _ = cx.destroy(other),
        1 => _ = cx.spawn((Diary::default(), Machine::new(Graze)))?,
        2 => cx.set_culled(other, Cull::Simulation, flag)?,
        3 => cx.set_time_scale(other, if flag { 1.0 } else { 2.0 })?,
        4 => cx.set_enabled::<Machine<Herd>>(other, flag)?,
        5 if flag => _ = cx.add(other, Health { points: 1 }),
        5 => _ = cx.remove::<Health>(other),
        6 => _ = cx.of_mut::<Machine<Herd>>(other).map(|machine| *machine = Machine::new(Flee(3))),
        7 => return fail(cx),
        _ => send_somewhere(cx, other),
    }
    Ok(())
}

fn act(cx: &mut Cx, what: u64, chance: f32) -> Result {
    write(cx, what)?;
    if cx.rng().chance(chance) {
        send_somewhere(cx, cx.me());
    }
    if cx.resource::<Unruly>()?.0 && cx.rng().chance(0.03) { meddle(cx) } else { Ok(()) }
}

macro_rules! states {
    ($($type:ident $number:literal |$state:ident| $update:expr;)*) => {$(
        impl State for $type {
            type Machine = Herd;
            fn enter(&mut self, cx: &mut Cx) -> Result {
                let before = cx.get_mut::<Diary>()?.entered.replace($number);
                assert!(before.is_none() || cx.resource::<Unruly>()?.0);
                act(cx, 10 + $number, 0.05)
            }
            fn update(&mut self, cx: &mut Cx) -> Result {
                let ($state, tick) = (self, cx.tick());
                $update;
                let diary = cx.get_mut::<Diary>()?;
                assert!(std::mem::replace(&mut diary.updated, tick) < tick, "a second update in one tick");
                assert!(diary.entered == Some($number) || cx.resource::<Unruly>()?.0);
                act(cx, 20 + $number, 0.3)
            }
            fn can_exit(&self, cx: &Cx) -> bool {
                cx.get::<Diary>().is_ok_and(|diary| diary.history % 8 != 0)
            }
            fn exit(&mut self, cx: &mut Cx) -> Result {
                let before = cx.get_mut::<Diary>()?.entered.take();
                assert!(before == Some($number) || cx.resource::<Unruly>()?.0);
                act(cx, 30 + $number, 0.05)
            }
        }
    )*};
}

states! {
    Graze 0 |graze| *graze = Graze;
    Flee 1 |flee| flee.0 += 1;
    Rest 2 |rest| rest.0[7] += 1;
}

fn herd(seed: u64, unruly: bool) -> World {
    let mut app = cast();
    app.controller::<Diary>("Diary").resource("Unruly", Unruly(unruly)).machine::<Herd>("Herd");
    app.state::<Graze>("Graze").state::<Flee>("Flee").state::<Rest>("Rest");
    let mut world = World::new(&app.build().unwrap(), seed);
    world.on_fault(move |fault| assert!(unruly && !fault.is_panic(), "{fault}"));
    world.edit(|cx| {
        for _ in 0..150 {
            cx.spawn((Diary::default(), Machine::new(Graze))).unwrap();
            cx.spawn((Machine::new(Flee(0)), Diary::default())).unwrap();
        }
    });
    world
}

#[test]
fn each_machine_is_updated_once_a_tick_in_the_state_that_it_last_entered() {
    let mut world = herd(1, false);
    for tick in 1..=20 {
        world.step(&Inputs::new());
        for actor in world.actors::<Diary>() {
            let state = [world.is_in::<Graze>(actor), world.is_in::<Flee>(actor), world.is_in::<Rest>(actor)];
            let diary = world.of::<Diary>(actor).unwrap();
            assert_eq!((diary.updated, diary.entered.map(|number| state[usize::from(number)])), (tick, Some(true)));
        }
    }
    assert_eq!(world.fault_count(), 0);
}

#[test]
fn tracing_copying_and_rolling_back_change_nothing_that_a_crowd_does() {
    for seed in 0..run_length("CALLBOARD_CROWDS", 3) {
        let [mut plain, mut traced, mut rolled] = [(); 3].map(|()| herd(seed, true));
        traced.set_tracing(true);
        let mut snapshot = rolled.snapshot();
        for tick in 0..25 {
            let mut copy = plain.clone();
            copy.on_fault(|_| ());
            rolled.snapshot_into(&mut snapshot);
            (0..tick % 3).for_each(|_| rolled.step(&Inputs::new()));
            rolled.restore(&snapshot);
            let checksums = [&mut plain, &mut traced, &mut rolled, &mut copy].map(|world| {
                world.step(&Inputs::new());
                world.checksum()
            });
            assert_eq!(checksums, [checksums[0]; 4], "seed {seed}, tick {tick}");
        }
        assert!(plain.fault_count() > 0);
    }
}

#[test]
fn a_machine_that_the_host_overwrites_is_updated_in_its_new_state() {
    let mut world = herd(0, true);
    let lone = world.edit(|cx| {
        cx.actors::<Diary>().for_each(|actor| _ = cx.destroy(actor));
        cx.resource_mut::<Unruly>().unwrap().0 = false;
        cx.spawn((Diary::default(), Machine::new(Graze))).unwrap()
    });
    world.step(&Inputs::new());
    world.edit(|cx| {
        *cx.of_mut::<Machine<Herd>>(lone).unwrap() = Machine::new(Rest([0; 8]));
        cx.of_mut::<Diary>(lone).unwrap().entered = Some(2);
    });
    world.set_tracing(true);
    world.step(&Inputs::new());
    assert_eq!(world.take_trace()[0].call(), "Rest.update");
}

#[test]
fn a_machine_that_another_overwrites_in_mid_phase_is_still_updated_once() {
    data! {
        #[derive(Default)]
        struct Updates(u32);
        struct Early;
        struct Usurp { victim: Actor, early: bool }
        struct Late;
    }
    impl Controller for Updates {}
    fn count(cx: &mut Cx) -> Result {
        cx.get_mut::<Updates>()?.0 += 1;
        Ok(())
    }
    fn machine(early: bool) -> Machine<Herd> {
        if early { Machine::new(Early) } else { Machine::new(Late) }
    }
    impl State for Early {
        type Machine = Herd;
        fn update(&mut self, cx: &mut Cx) -> Result {
            count(cx)
        }
    }
    impl State for Late {
        type Machine = Herd;
        fn update(&mut self, cx: &mut Cx) -> Result {
            count(cx)
        }
    }
    impl State for Usurp {
        type Machine = Herd;
        fn update(&mut self, cx: &mut Cx) -> Result {
            *cx.of_mut::<Machine<Herd>>(self.victim)? = machine(self.early);
            Ok(())
        }
    }

    let mut app = App::builder();
    app.controller::<Updates>("Updates").machine::<Herd>("Herd");
    app.state::<Early>("A").state::<Usurp>("B").state::<Late>("C");
    let app = app.build().unwrap();
    for early in [false, true] {
        let mut world = World::new(&app, 0);
        let victim = world.edit(|cx| {
            let victim = cx.spawn((Updates::default(), machine(!early))).unwrap();
            cx.spawn((Updates::default(), Machine::new(Usurp { victim, early }))).unwrap();
            victim
        });
        for tick in 1..=3 {
            world.step(&Inputs::new());
            assert_eq!((world.of::<Updates>(victim).unwrap().0, world.is_in::<Early>(victim)), (tick, early));
        }
    }
}
