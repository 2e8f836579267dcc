//! Tweens whose easing goes past what their target's type can hold.

use std::{fmt::Debug, num::NonZeroU8};

use callboard_chart::{Ease, Play, Sequence};
use callboard_core::{Controller, Data, Inputs, Inspect, Time, World, secs};
use serde::{Deserialize, Serialize};

use crate::support::{Rig, app, assert_has, ron};

const OVERSHOOTING: [Ease; 6] =
    [Ease::BackIn, Ease::BackOut, Ease::BackInOut, Ease::ElasticIn, Ease::ElasticOut, Ease::ElasticInOut];

#[derive(Clone, Serialize, Deserialize)]
struct Gauge<T> {
    level: T,
}

impl<T: Data> Controller for Gauge<T> {}

fn playing<T: Data>(level: T, sequence: Sequence) -> Rig {
    let mut rig = Rig::new(app(ron(r#"states: State(name: "a")"#)).controller::<Gauge<T>>("Gauge"));
    let actor = rig.actor;
    rig.world.edit(|cx| cx.add(actor, Gauge { level }).map(drop)).unwrap();
    rig.world.edit(|cx| cx.as_actor(actor, |cx| cx.play(sequence))).unwrap().unwrap();
    rig
}

/// The value after each tick of a tween of 30 ticks. A fault fails the test.
fn course<T: Data>(from: T, to: T, ease: Ease) -> Vec<T> {
    let mut rig = playing(from, Sequence::new().tween("Gauge.level", to, secs(3.0), ease));
    (0..30).map(|_| rig.world.run(1).of::<Gauge<T>>(rig.actor).unwrap().level.clone()).collect()
}

#[test]
fn an_overshoot_stops_at_the_edge_of_the_type_and_nowhere_sooner() {
    for ease in OVERSHOOTING {
        for (from, to) in [(200, 0), (0, 255), (250, 5), (100, 150)] {
            let free = course(i32::from(from), i32::from(to), ease);
            let clamped = |low| free.iter().map(move |&level| level.clamp(low, 255) as u8);
            assert!(course::<u8>(from, to, ease).into_iter().eq(clamped(0)), "{ease:?} from {from}");
            let unsigned = free.iter().map(|&level| level.max(0) as u32);
            assert!(course::<u32>(from.into(), to.into(), ease).into_iter().eq(unsigned), "{ease:?} from {from}");
            if let (Some(from), Some(to)) = (NonZeroU8::new(from), NonZeroU8::new(to)) {
                assert!(course(from, to, ease).into_iter().map(u8::from).eq(clamped(1)), "{ease:?} from {from}");
            }
        }
    }
    assert_eq!(course(200, 0, Ease::BackOut).into_iter().min(), Some(-20));
}

#[test]
fn each_number_of_a_vector_has_its_own_range() {
    let parts = course(200_u8, 0, Ease::BackOut).into_iter().zip(course(200_i16, 0, Ease::BackOut));
    assert!(course((200_u8, 200_i16), (0, 0), Ease::BackOut).into_iter().eq(parts));
}

#[test]
fn a_tween_ends_exactly_on_its_target_in_every_integer_type() {
    fn check<T: Data + Copy + Debug + PartialEq>(low: T, high: T) {
        for ease in OVERSHOOTING {
            assert_eq!([course(low, high, ease)[29], course(high, low, ease)[29]], [high, low], "{ease:?}");
        }
    }
    check(i8::MIN, i8::MAX);
    check(u16::MIN, u16::MAX);
    check(i32::MIN, i32::MAX);
    check(i64::MIN, i64::MAX);
    check(u64::MIN, u64::MAX);
    check(u64::MAX - 2, u64::MAX - 1);
    check(i128::MIN, i128::MAX);
    check(Time::ZERO, secs(2.0));
}

#[test]
fn a_relative_tween_of_a_large_integer_is_exact_across_a_save() {
    let mut rig = playing(u64::MAX - 10, Sequence::new().tween_by("Gauge.level", 7, secs(1.0), Ease::BackOut));
    let bytes = rig.world.run(3).to_bytes().unwrap();
    let mut loaded = World::from_bytes(rig.world.app(), &bytes).unwrap();
    for _ in 0..7 {
        loaded.step(&Inputs::new());
    }
    assert_eq!(loaded.of::<Gauge<u64>>(rig.actor).unwrap().level, u64::MAX - 3);
}

#[test]
fn a_target_that_the_type_cannot_hold_is_a_fault() {
    let mut rig = playing(200_u8, Sequence::new().tween("Gauge.level", 300, secs(1.0), Ease::BackOut));
    rig.world.allow_faults();
    rig.world.run(10);
    assert_has(&rig.world.faults()[0], &["Gauge.level", "expected u8"]);
}
