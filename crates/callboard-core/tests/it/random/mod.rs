//! Random programs: every kind of hook spawns, destroys, reparents, registers, pools, streams, culls, pauses, fails
//! and panics. After each tick the hooks must pair up, the structure must validate, and a copy must be the same.
//!
//! `CALLBOARD_RANDOM_TICKS` makes the run longer, and `CALLBOARD_RANDOM_SEED` gives its first episode.

mod cast;
mod ledger;
mod moves;

use crate::support::{App, EndReason, Fault, Inputs, Inspect, Player, Rng, World, WorldBuilder, run_length};
use cast::{Call, Fuel};
use ledger::Ledger;
use moves::ON_PURPOSE;
use std::sync::{Arc, Mutex};

const EPISODE: u64 = 200;

/// A world, and the faults that its program did not ask for.
struct Watched(World, Arc<Mutex<Vec<String>>>);

impl Watched {
    fn new(app: &App, make: impl FnOnce(WorldBuilder) -> World) -> Self {
        let faults = Arc::<Mutex<Vec<String>>>::default();
        let sink = faults.clone();
        let watch = move |fault: &Fault| {
            let limited = !fault.is_panic() && ["level change", "settle"].contains(&fault.place().hook);
            if !limited && fault.error().to_string() != ON_PURPOSE {
                sink.lock().unwrap().push(fault.to_string());
            }
        };
        Self(make(World::builder(app).on_fault(watch)), faults)
    }

    /// Checks the world, and takes the calls since the last time.
    fn calls(&mut self) -> Vec<Call> {
        assert_eq!(*self.1.lock().unwrap(), [""; 0]);
        self.0.validate().unwrap();
        self.0.take_trace();
        self.0.take_effects().filter_map(|effect| effect.get().copied()).collect()
    }

    fn tick(&mut self, inputs: &Inputs, fuel: u32) -> Vec<Call> {
        self.0.edit(|cx| {
            cx.resource_mut::<Fuel>().unwrap().0 = fuel;
            moves::make_one(cx);
        });
        self.0.step(inputs);
        self.calls()
    }
}

/// Names the episode that a failure is in.
struct Episode(u64);

impl Drop for Episode {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("in the episode with seed {}", self.0);
        }
    }
}

fn play(app: &App, Episode(seed): &Episode, ledger: &mut Ledger) {
    let mut dice = Rng::new(*seed, 1);
    let mut world = if dice.chance(0.2) {
        let mut edited = Watched::new(app, |world| world.seed(*seed).edited());
        (0..10).for_each(|_| edited.0.edit(moves::make_one));
        ledger.enter(&edited.calls());
        Watched::new(app, |world| world.play(&edited.0).unwrap())
    } else {
        Watched::new(app, |world| world.seed(*seed).start())
    };
    ledger.enter(&world.calls());
    // Only the copy is traced, so each tick also shows that tracing changes nothing.
    let mut copy = Watched::new(app, |world| world.tracing(true).edited());
    copy.calls();
    for tick in 0..EPISODE {
        match (tick % 10, tick / 10 % 3) {
            (0, 0) => copy.0.clone_from(&world.0),
            (0, 1) => copy.0.restore(&world.0.snapshot()),
            (0, _) => copy.0.load(&world.0.to_bytes().unwrap()).unwrap(),
            _ => {}
        }
        let (mut inputs, player, fuel) = (Inputs::new(), Player::new(dice.below(2) as u8), 1 << dice.below(7));
        if dice.chance(0.05) {
            inputs.leave(player)
        } else {
            inputs.join(player)
        };
        let calls = world.tick(&inputs, fuel);
        ledger.enter(&calls);
        ledger.balance(&world.0);
        let copied = copy.tick(&inputs, fuel);
        assert_eq!(copied.iter().zip(&calls).find(|(copied, call)| copied != call), None, "in round {tick}");
        assert!(copied.len() == calls.len() && copy.0.checksum() == world.0.checksum(), "{:?}", copy.0.diff(&world.0));
    }
    world.0.shut_down(EndReason::Quit);
    ledger.enter(&world.calls());
    ledger.balance(&world.0);
    assert!(ledger.is_settled() && world.0.actor_count() == 0);
}

#[test]
fn random_programs_keep_every_rule() {
    let (apps, mut ledger) = ([cast::app(false), cast::app(true)], Ledger::default());
    let episodes = run_length("CALLBOARD_RANDOM_TICKS", 1200).div_ceil(EPISODE);
    let first = run_length("CALLBOARD_RANDOM_SEED", 0);
    (first..first + episodes).for_each(|seed| play(&apps[seed as usize % 2], &Episode(seed), &mut ledger));
    println!("{} ticks, with these calls: {:?}", episodes * EPISODE, ledger.counts);
    assert!(first > 0 || ledger.counts.len() == cast::Hook::COUNT, "the usual episodes reach every hook");
}
