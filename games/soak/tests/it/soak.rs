//! Long play with no fault and flat memory. `SOAK_TICKS` says how long; a day is 5,184,000.
//!
//! Two worlds get the same inputs, and must stay the same. One is left alone, as a server's is, so that whatever its
//! caches and views leak adds up. The other guesses wrong and rolls back, and is loaded from its own saves.

use std::collections::VecDeque;

use callboard::{Effect, Frame, History, Inputs, prelude::*};

use crate::support::*;

/// The most memory that is held after a tick is noted for each of this many periods, which in a day are its hours.
const PERIODS: u64 = 24;
/// These are in ticks, and prime, so that they fall on every moment of a game's own cycles.
const BETWEEN_FRAMES: u64 = 7;
const BETWEEN_ROLLBACKS: u64 = 59;
const BETWEEN_SAVES: u64 = 599;
/// The second player is away for every third stretch of this length.
const STRETCH: u64 = 2_003;
const DEEPEST_ROLLBACK: usize = 8;

struct Soak {
    calm: World,
    shaken: World,
    history: History,
    /// The latest inputs, to run again.
    recent: VecDeque<Inputs>,
    effects: Vec<Effect>,
    /// Lists the actors of which each load of a level brings one.
    find_landmarks: fn(&World) -> Vec<Actor>,
    landmarks: Vec<Actor>,
    levels_loaded: u64,
    most_actors: usize,
    most_idle: usize,
    pooled: &'static str,
}

impl Soak {
    fn tick(&mut self) {
        let tick = self.calm.tick() + 1;
        let inputs = flown(&self.calm, &PLAYERS[..if tick / STRETCH % 3 == 2 { 1 } else { 2 }]);
        self.calm.step(&inputs);
        self.effects.extend(self.calm.take_effects());

        // For the last few ticks before a rollback, it has not heard what the players did.
        let depth = tick / BETWEEN_ROLLBACKS % DEEPEST_ROLLBACK as u64 + 1;
        if tick % BETWEEN_ROLLBACKS < BETWEEN_ROLLBACKS - depth {
            self.shaken.step(&inputs);
        } else {
            self.history.save(&self.shaken);
            self.shaken.step(&Inputs::new());
            self.recent.push_back(inputs);
        }
        if self.recent.len() as u64 == depth {
            self.history.restore(tick - depth, &mut self.shaken).unwrap();
            self.recent.drain(..).for_each(|inputs| self.shaken.step(&inputs));
            assert_eq!(self.shaken.checksum(), self.calm.checksum(), "at tick {tick}");
        }
        if tick.is_multiple_of(BETWEEN_SAVES) {
            self.calm.validate().unwrap();
            let bytes = self.shaken.to_bytes().unwrap();
            self.shaken.load(&bytes).unwrap();
        }
        self.shaken.take_effects().for_each(drop);

        if tick.is_multiple_of(BETWEEN_FRAMES) {
            self.frame();
        }
        assert_eq!([self.calm.fault_count(), self.shaken.fault_count()], [0, 0], "faults at tick {tick}");
    }

    fn frame(&mut self) {
        let frame = Frame::new(self.calm.tick() as f64 / 60.0, BETWEEN_FRAMES as f32 / 60.0).effects(&self.effects);
        for world in [&mut self.calm, &mut self.shaken] {
            world.render(frame);
            world.take_commands().for_each(drop);
        }
        self.effects.clear();
        let landmarks = (self.find_landmarks)(&self.calm);
        self.levels_loaded += landmarks.iter().filter(|landmark| !self.landmarks.contains(landmark)).count() as u64;
        self.landmarks = landmarks;
        self.most_actors = self.most_actors.max(self.calm.actor_count());
        self.most_idle = self.most_idle.max(self.calm.idle_count(self.pooled));
    }
}

/// `least` is how long a game needs to have had a busy moment in each half.
fn length(least: u64) -> u64 {
    let Some(text) = std::env::var_os("SOAK_TICKS") else { return least };
    let ticks = text.to_str().and_then(|text| text.parse().ok()).filter(|&ticks| ticks >= least);
    ticks.unwrap_or_else(|| panic!("SOAK_TICKS is a whole number of at least {least}, not {text:?}"))
}

fn soak<Landmark: Controller>(app: &App, pooled: &'static str, least_ticks: u64) {
    let (ticks, mut soak) = (length(least_ticks), None);
    let mut held = allocation_counter::measure(|| {
        soak = Some(Soak {
            calm: start(app),
            shaken: start(app),
            history: History::new(DEEPEST_ROLLBACK),
            recent: VecDeque::new(),
            effects: Vec::new(),
            find_landmarks: |world| world.actors::<Landmark>().collect(),
            landmarks: Vec::new(),
            levels_loaded: 0,
            most_actors: 0,
            most_idle: 0,
            pooled,
        });
    })
    .bytes_current;
    let mut soak = soak.unwrap();
    let mut readings = Vec::new();
    for period in 1..=PERIODS {
        let (mut least, mut most) = (i64::MAX, 0);
        while soak.calm.tick() < ticks * period / PERIODS {
            held += allocation_counter::measure(|| soak.tick()).bytes_current;
            (least, most) = (least.min(held), most.max(held));
        }
        let Soak { calm, levels_loaded, most_actors, .. } = &soak;
        let (name, tick) = (app.name(), calm.tick());
        println!("{name}: tick {tick}, {least} to {most} bytes, {levels_loaded} levels, at most {most_actors} actors");
        readings.push(most);
    }
    assert!(soak.levels_loaded > 1 && soak.most_idle > 0, "the game streamed and pooled");

    // Buffers grow to the busiest moment so far, and a later one may be a little busier.
    let (early, late) = readings.split_at(readings.len() / 2);
    let [early, late] = [early, late].map(|half| *half.iter().max().unwrap());
    assert!(late <= early + early / 20, "memory grew from {early} to {late} bytes");
}

#[test]
fn the_runner_plays_on_with_no_fault_and_flat_memory() {
    soak::<runner::course::Section>(&runner::app().unwrap(), "coin", 21_600);
}

#[test]
fn swarm_plays_on_with_no_fault_and_flat_memory() {
    soak::<swarm::boss::Boss>(&sparse_swarm(), "bullet", 14_400);
}

#[test]
#[cfg_attr(debug_assertions, ignore = "each half needs a whole playthrough, which is slow in a debug build")]
fn the_keep_plays_on_with_no_fault_and_flat_memory() {
    soak::<callboard::CameraRoom>(&keep::app().unwrap(), "bolt", 36_000);
}
