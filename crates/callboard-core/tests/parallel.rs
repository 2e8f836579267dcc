//! Parallel systems. These are a program of their own, so that they are quick to build again with the feature
//! `parallel`, which adds the runs on several threads.

use callboard_core::testing::TestWorld;
use callboard_core::*;
use serde::{Deserialize, Serialize};
use std::sync::{Arc, Mutex};

macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        $item
    )*};
}

/// Declares a system with no data of its own.
macro_rules! system {
    ($name:ident, |$this:ident| $describe:expr) => {
        data! { struct $name; }
        impl System for $name {
            fn describe($this: &mut DescribeSystem<Self>) {
                $describe;
            }
        }
    };
}

data! {
    struct Energy(u32);
    struct Genes { vigour: u32, rival: Option<Actor> }
    struct Scars(Vec<u32>);
    struct Bite(u32);
    struct Cry(u32);
    /// A sum of floats, which shows any change of order.
    struct Life<const PARALLEL: bool> { total: f32 }
    struct Census(u64);
    /// Whether members fail and panic.
    struct Plague(bool);
}

impl Controller for Energy {}
impl Controller for Genes {}

impl Controller for Scars {
    fn describe(this: &mut Describe<Self>) {
        this.on(|scars, bite: &Bite, _| {
            scars.0.push(bite.0);
            Ok(())
        });
    }
}

impl System for Census {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Energy>()).react_to_data(Trigger::changed::<Energy>(), |census, energy, _| {
            census.0 = census.0.wrapping_mul(31).wrapping_add(energy.0.into());
            Ok(())
        });
    }
}

fn each_tick() -> Trigger {
    Trigger::each_tick(Phase::Simulate)
}

/// A panic that prints nothing.
fn explode() -> ! {
    std::panic::resume_unwind(Box::new("boom"))
}

fn grow(energy: &mut Energy, genes: &Genes, luck: u32, dt: f32, world: &impl Inspect) {
    let rival = genes.rival.and_then(|rival| world.of::<Genes>(rival).ok()).map_or(0, |rival| rival.vigour);
    energy.0 = (energy.0 + genes.vigour + rival + luck + (dt * 600.0) as u32) % 1000;
}

impl<const PARALLEL: bool> Life<PARALLEL> {
    fn live(&mut self, energy: u32, cx: &mut Cx) -> Result {
        self.total = self.total * 0.99 + energy as f32;
        let (me, rival) = (cx.me(), cx.get::<Genes>()?.rival);
        match cx.rng().below(12) {
            0 => _ = cx.destroy(me),
            1 => _ = cx.spawn((Energy(energy), Genes { vigour: energy, rival: Some(me) }))?,
            2 => cx.effect(Cry(energy)),
            3 => cx.set_time_scale(me, 2.0)?,
            4 => cx.set_culled(me, Cull::Simulation, true)?,
            5 if cx.resource::<Plague>()?.0 => return Err(Error::msg("afterwards")),
            _ => rival.into_iter().for_each(|rival| cx.send(rival, Bite(energy))),
        }
        Ok(())
    }
}

impl<const PARALLEL: bool> System for Life<PARALLEL> {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<(Energy, Genes)>());
        if !PARALLEL {
            this.react_to_group(each_tick(), |life, cx| {
                let (mut energy, genes) = (cx.get::<Energy>()?.clone(), cx.get::<Genes>()?.clone());
                grow(&mut energy, &genes, cx.rng().below(9), cx.dt(), cx);
                *cx.get_mut()? = energy.clone();
                if energy.0 % 3 == 0 { life.live(energy.0, cx) } else { Ok(()) }
            });
            return;
        }
        this.react_in_parallel::<(&mut Energy, &Genes)>(each_tick(), |_, (energy, genes), cx| {
            grow(energy, genes, cx.rng().below(9), cx.dt(), cx);
            let energy = energy.0;
            if energy % 3 == 0 {
                cx.afterwards(move |life, cx| life.live(energy, cx));
            }
            match (cx.resource::<Plague>()?.0, energy % 50, cx.tick()) {
                (true, 0, _) => return Err(Error::msg(energy)),
                (true, 1, 10) => explode(),
                (true, 2, 10) => cx.afterwards(|_, _| explode()),
                _ => {}
            }
            Ok(())
        });
    }
}

fn cast() -> AppBuilder {
    let mut app = App::builder();
    app.controller::<Energy>("Energy").controller::<Genes>("Genes").controller::<Scars>("Scars");
    app.event::<Bite>("Bite").effect::<Cry>("Cry");
    app
}

fn colony<const PARALLEL: bool>(members: u32, plague: bool) -> World {
    let mut app = cast();
    app.resource("Plague", Plague(plague)).system("Life", Life::<PARALLEL>::default()).system("Census", Census(0));
    let mut world = World::new(&app.build().unwrap(), 5);
    world.edit(|cx| {
        (0..members).fold(None, |rival, vigour| {
            let body = (Energy(0), Genes { vigour, rival });
            Some(if vigour % 3 == 0 { cx.spawn(body) } else { cx.spawn((Scars::default(), body)) }.unwrap())
        })
    });
    world
}

/// All that a host can see of some ticks.
#[derive(Debug, PartialEq)]
struct History {
    checksums: Vec<Checksum>,
    cries: Vec<Cry>,
    faults: Vec<String>,
}

fn history(mut world: World) -> History {
    let faults = Arc::<Mutex<Vec<String>>>::default();
    let sink = faults.clone();
    world.on_fault(move |fault| sink.lock().unwrap().push(fault.to_string()));
    let tick = |_| {
        world.step(&Inputs::new());
        world.validate().unwrap();
        world.checksum()
    };
    let checksums = (0..12).map(tick).collect();
    let cries = world.take_effects().filter_map(|effect| effect.get().cloned()).collect();
    History { checksums, cries, faults: faults.lock().unwrap().clone() }
}

#[cfg(feature = "parallel")]
fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// The history of a parallel colony, which must be the same on any number of threads.
fn parallel_history(members: u32, plague: bool) -> History {
    let run = || history(colony::<true>(members, plague));
    let first = run();
    #[cfg(feature = "parallel")]
    for threads in [1, 2, 3, 8] {
        assert_eq!(on_threads(threads, run), first, "{members} members on {threads} threads");
    }
    first
}

#[test]
fn any_number_of_threads_does_what_a_plain_pass_does() {
    for members in [0, 1, 5, 700] {
        let plain = history(colony::<false>(members, false));
        assert_eq!(parallel_history(members, false), plain);
        assert!(plain.faults.is_empty() && (members < 700 || plain.cries.len() > 100));
    }
}

#[test]
fn any_number_of_threads_has_the_same_faults_and_panics() {
    let History { faults, .. } = parallel_history(700, true);
    for fault in ["Life.group failed", "Life.group panicked", "Life.afterwards failed", "Life.afterwards panicked"] {
        assert!(faults.iter().filter(|line| line.contains(fault)).count() > 1, "{fault}: {faults:#?}");
    }
    assert!(faults.last().unwrap().starts_with("tick 10:"), "a panic switches the system off");
}

#[cfg(feature = "parallel")]
#[test]
fn two_members_run_at_the_same_time() {
    use std::sync::Condvar;
    #[derive(Default)]
    struct Meeting(Mutex<u32>, Condvar);
    system!(Meet, |this| this.group(Group::of::<Energy>()).react_in_parallel::<&Energy>(each_tick(), |_, _, cx| {
        let Meeting(arrived, changed) = &**cx.service()?;
        *arrived.lock().unwrap() += 1;
        changed.notify_all();
        let patience = std::time::Duration::from_secs(60);
        let (arrived, _) = changed.wait_timeout_while(arrived.lock().unwrap(), patience, |count| *count < 2).unwrap();
        if *arrived == 2 { Ok(()) } else { Err(Error::msg("the other never came")) }
    }));
    let mut world = TestWorld::new(&cast().service(Meeting::default()).system("Meet", Meet).build().unwrap());
    world.edit(|cx| cx.spawn(Energy(0)).and(cx.spawn(Energy(1)))).unwrap();
    on_threads(2, || _ = world.run(1));
    assert_eq!(*world.service::<Meeting>().unwrap().0.lock().unwrap(), 2);
}

/// A world with a member of each energy.
fn few<const N: usize>(system: impl System, energies: [u32; N]) -> (TestWorld, [Actor; N]) {
    let mut world = TestWorld::new(&cast().system("It", system).build().unwrap());
    let members = world.edit(|cx| energies.map(|energy| cx.spawn((Energy(energy), Genes::default())).unwrap()));
    (world, members)
}

#[test]
fn a_fault_names_its_member_and_stops_no_other() {
    system!(Risky, |this| {
        this.group(Group::of::<Energy>()).react_in_parallel::<&mut Energy>(each_tick(), |_, energy, _| {
            energy.0 += 10;
            match energy.0 {
                11 => Err(Error::msg("no luck")),
                12 => explode(),
                _ => Ok(()),
            }
        })
    });
    let (mut world, all) = few(Risky, [1, 2, 3]);
    world.allow_faults().run(2);
    let expected = [(all[0], "failed: no luck"), (all[1], "panicked: boom")];
    assert_eq!(world.faults(), expected.map(|(actor, what)| format!("tick 1: {actor} It.group {what}")));
    assert_eq!(all.map(|actor| world.of::<Energy>(actor).unwrap().0), [11, 12, 13]);
    assert!(!world.is_system_on::<Risky>());
}

#[test]
fn what_a_pass_writes_to_is_in_use_on_every_node_until_afterwards() {
    system!(Spy, |this| {
        this.group(Group::of::<(Energy, Genes)>()).react_in_parallel::<&mut Energy>(each_tick(), |_, energy, cx| {
            for other in cx.actors::<Energy>() {
                assert_eq!(cx.of::<Energy>(other).unwrap_err().why(), Missing::Running);
                assert!(cx.value_of(other, "Energy").is_err());
            }
            energy.0 += 10 + cx.get::<Genes>()?.vigour;
            cx.afterwards(|_, cx| {
                let total = cx.actors::<Energy>().map(|other| cx.of::<Energy>(other).unwrap().0).sum();
                cx.effect(Cry(total));
                Ok(())
            });
            Ok(())
        })
    });
    let (mut world, _) = few(Spy, [1, 2]);
    world.edit(|cx| cx.spawn(Energy(100))).unwrap();
    assert_eq!(world.run(1).effects::<Cry>(), [Cry(123), Cry(123)]);
}

#[test]
fn work_for_afterwards_is_done_even_if_its_member_was_destroyed_meanwhile() {
    system!(Duel, |this| {
        this.group(Group::of::<Energy>()).react_in_parallel::<&Energy>(each_tick(), |_, _, cx| {
            let other = cx.members::<Duel>().find(|&other| other != cx.me()).unwrap();
            cx.afterwards(move |_, cx| Ok(()).map(|()| _ = cx.destroy(other)));
            Ok(())
        })
    });
    assert_eq!(few(Duel, [1, 2]).0.run(1).actor_count(), 0);
}

#[test]
fn any_trigger_sets_a_pass_off_and_a_snapshot_undoes_its_writes() {
    system!(Feed, |this| {
        this.group(Group::of::<Energy>()).react_in_parallel::<&mut Energy>(Trigger::event::<Bite>(), |_, energy, _| {
            energy.0 += 1;
            Ok(())
        })
    });
    let (mut world, all) = few(Feed, [1; 200]);
    let before = world.run(1).snapshot();
    world.edit(|cx| cx.broadcast(Bite(0)));
    assert_eq!(all.map(|actor| world.of::<Energy>(actor).unwrap().0), [2; 200]);
    world.restore(&before);
    assert_eq!(world.checksum(), before.checksum());
}

#[test]
fn columns_that_would_alias_or_may_be_missing_are_refused_when_the_app_is_built() {
    system!(Twice, |this| {
        this.group(Group::of::<Energy>()).react_in_parallel::<(&mut Energy, &Energy)>(each_tick(), |_, _, _| Ok(()))
    });
    system!(Stray, |this| this.group(Group::of::<Energy>()).react_in_parallel::<&Genes>(each_tick(), |_, _, _| Ok(())));
    fn refusal(system: impl System) -> String {
        cast().system("It", system).build().unwrap_err().to_string()
    }
    assert_eq!(refusal(Twice), "the parallel pass of `It` takes `Energy` twice");
    assert_eq!(refusal(Stray), "the parallel pass of `It` takes `Genes`, which its group does not ask for");
}

#[cfg(not(feature = "parallel"))]
#[test]
fn a_steady_pass_allocates_nothing() {
    system!(Sum, |this| {
        this.group(Group::of::<Energy>()).react_in_parallel::<&Energy>(each_tick(), |_, &Energy(energy), cx| {
            cx.afterwards(move |_, cx| Ok(cx.get_mut::<Genes>().map(|genes| genes.vigour += energy)?));
            Ok(())
        })
    });
    let (mut world, all) = few(Sum, [1; 100]);
    world.set_tracing(false);
    world.run(2);
    assert_eq!(allocation_counter::measure(|| world.step(&Inputs::new())).count_total, 0);
    assert_eq!(world.of::<Genes>(all[99]).unwrap().vigour, 3);
}
