//! The verifier passes a sound game, and fails for each place in which state can hide.

use super::{state, zoo};
use callboard_core::*;
use std::sync::atomic::{AtomicU32, Ordering};

fn verify(mut world: World, ticks: u64, inputs: fn(u64) -> Inputs) -> Result<(), Divergence> {
    let mut verifier = Verifier::new(&world);
    (1..=ticks).try_for_each(|tick| {
        world.step(&inputs(tick));
        let effects: Vec<_> = world.take_effects().collect();
        verifier.check(&world, &inputs(tick), &effects)
    })
}

/// The report on a world with one actor, called `culprit`.
fn caught<T: Controller>(app: &mut AppBuilder, culprit: T) -> String {
    let mut world = World::new(&app.controller::<T>("Cheat").build().unwrap(), 0);
    world.edit(|cx| cx.spawn(Spawn::new(culprit).named("culprit"))).unwrap();
    verify(world, 20, |_| Inputs::new()).unwrap_err().to_string()
}

#[track_caller]
fn expect(report: &str, tick: u64, advice: &str, difference: &str) {
    let lines: Vec<_> = report.lines().collect();
    assert!(lines[0].starts_with(&format!("tick {tick} diverged: ")) && lines[0].contains(advice), "{report}");
    assert!(lines[1].trim().starts_with(difference), "{report}");
}

#[test]
fn a_game_whose_state_is_all_in_its_world_passes() {
    verify(World::new(&zoo::app(), 2), 120, zoo::inputs).unwrap();
}

#[test]
fn state_in_a_static_is_found() {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    state! { struct Cheat { ticket: u32 } }
    impl Controller for Cheat {
        fn simulate(&mut self, cx: &mut Cx) -> Result {
            if cx.tick() >= 5 {
                self.ticket = NEXT.fetch_add(1, Ordering::Relaxed);
            }
            Ok(())
        }
    }
    let report = caught(&mut App::builder(), Cheat { ticket: 0 });
    expect(&report, 5, "two results; look for a static", "culprit #0.1 Cheat.ticket: 1 versus 2");
}

#[test]
fn a_static_that_reaches_only_an_effect_is_found() {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    state! { struct Cheat; }
    impl Controller for Cheat {
        fn simulate(&mut self, cx: &mut Cx) -> Result {
            cx.effect(zoo::Roar(NEXT.fetch_add(1, Ordering::Relaxed)));
            Ok(())
        }
    }
    expect(&caught(App::builder().effect::<zoo::Roar>("Roar"), Cheat), 1, "a static", "effects[0].Roar: 1 versus 2");
}

#[test]
fn state_in_a_field_that_serde_skips_is_found() {
    state! { struct Cheat { #[serde(skip)] charge: u32, shots: u32 } }
    impl Controller for Cheat {
        fn simulate(&mut self, _: &mut Cx) -> Result {
            self.charge += 1;
            self.shots = self.charge / 7;
            Ok(())
        }
    }
    let report = caught(&mut App::builder(), Cheat { charge: 0, shots: 0 });
    expect(&report, 7, "a field that serde skips", "culprit #0.1 Cheat.shots: 1 versus 0");
}

#[test]
#[allow(clippy::disallowed_types, reason = "this is the mistake to be found")]
fn the_order_of_a_hash_map_is_found_whether_it_is_stored_or_only_walked() {
    use std::collections::HashMap;
    state! {
        // The app refuses any hash map that it can see, and serde hides this one.
        struct Stored { #[serde(flatten)] loot: HashMap<String, u32> }
        struct Walked { order: String }
    }
    impl Controller for Stored {
        fn simulate(&mut self, cx: &mut Cx) -> Result {
            self.loot.extend((0..50).filter(|_| cx.tick() == 3).map(|key| (key.to_string(), 0)));
            Ok(())
        }
    }
    impl Controller for Walked {
        fn simulate(&mut self, _: &mut Cx) -> Result {
            self.order = ('a'..='z').zip(0..).collect::<HashMap<_, u8>>().into_keys().collect();
            Ok(())
        }
    }
    let report = caught(&mut App::builder(), Stored { loot: HashMap::new() });
    expect(&report, 3, "hash map", "culprit #0.1 Cheat.(order): [");
    let report = caught(&mut App::builder(), Walked { order: String::new() });
    expect(&report, 1, "hash map", "culprit #0.1 Cheat.order: \"");
}

#[test]
fn a_stale_cache_is_found() {
    #[derive(Default)]
    struct Price(u64);
    state! { struct Cheat { paid: u64 } }
    impl Controller for Cheat {
        fn simulate(&mut self, cx: &mut Cx) -> Result {
            self.paid = cx.cache(|price: &mut Price, changes, cx| {
                if changes.is_everything() {
                    price.0 = 10 + cx.tick() / 4;
                }
                price.0
            })?;
            Ok(())
        }
    }
    let report = caught(App::builder().cache::<Price>(|_| {}), Cheat { paid: 0 });
    expect(&report, 4, "a cache", "culprit #0.1 Cheat.paid: 10 versus 11");
}
