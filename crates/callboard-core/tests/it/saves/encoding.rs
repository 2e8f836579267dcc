//! Whatever serde can describe comes back as it was.

use super::{state, zoo};
use callboard_core::*;
use std::collections::BTreeMap;

fn survives<T: Data + PartialEq + std::fmt::Debug>(value: T) {
    let app = zoo::app();
    assert_eq!(app.decode::<T>(&app.encode(&value).unwrap()), Ok(value));
}

state! {
    struct Nothing;
    struct Wrapped((u8,));
    enum Shape { Dot, Round(f32), Pair(i8, Nothing), Boxed { sides: [u16; 1] }, Hollow(()), Bare {} }
    #[serde(untagged)]
    enum Loose { Number(i64), Who(Actor), Many(Vec<Shape>) }
    #[serde(tag = "kind")]
    enum Inner { Plain, Timed { wait: Time, shape: Shape, who: Option<Actor> } }
    #[serde(tag = "kind", content = "with")]
    enum Adjacent { Plain, Held(u8) }
    struct Flat { id: u8, #[serde(flatten)] inner: Inner, #[serde(default, skip_serializing_if = "Vec::is_empty")] rest: Vec<u8> }
}

#[test]
fn numbers_keep_every_bit() {
    survives((0u8, 127u8, 128u8, u64::MAX, -1i8, i64::MIN, i128::MIN, i128::MAX, u128::MAX, 5u128, -5i128));
    let app = zoo::app();
    for bits in [0, 1, 1 << 31, 0x7f80_0000, 0x7fc0_1234, 0x3dcc_cccd] {
        assert_eq!(app.decode::<f32>(&app.encode(&f32::from_bits(bits)).unwrap()).map(f32::to_bits), Ok(bits));
    }
    survives([Time::ZERO, secs(1.0 / 60.0), secs(1e9) + Time::from_millis(1)]);
}

#[test]
fn every_shape_of_data_survives() {
    survives((None::<Option<()>>, Some(None::<()>), Some(Some(())), '狐', String::from("a\0\n"), Wrapped((1,))));
    survives(BTreeMap::from([((1, 2), vec![Nothing]), ((0, 0), vec![])]));
    survives(std::ffi::CString::from(c"bytes"));
    survives([Shape::Dot, Shape::Round(0.1), Shape::Pair(-3, Nothing), Shape::Boxed { sides: [9] }]);
    survives([Shape::Hollow(()), Shape::Bare {}]);
}

#[test]
fn values_that_serde_buffers_survive() {
    let who = Actor::from_bits(3 << 32 | 200).unwrap();
    let shapes = vec![Shape::Dot, Shape::Round(2.0), Shape::Pair(1, Nothing), Shape::Boxed { sides: [4] }];
    survives([Loose::Number(-4), Loose::Who(who), Loose::Many(shapes)]);
    survives([Adjacent::Plain, Adjacent::Held(2)]);
    let inner = Inner::Timed { wait: secs(0.5), shape: Shape::Hollow(()), who: Some(who) };
    survives([Flat { id: 1, inner, rest: vec![] }, Flat { id: 2, inner: Inner::Plain, rest: vec![7] }]);
}

#[test]
fn a_message_survives_under_its_registered_name() {
    let app = zoo::app();
    let bytes = app.encode(&Message::new(zoo::Meal(4))).unwrap();
    assert_eq!(app.decode::<Message>(&bytes).unwrap().get(), Some(&zoo::Meal(4)));
    let error = App::builder().build().unwrap().decode::<Message>(&bytes).unwrap_err();
    assert!(error.to_string().contains("unknown type `Meal`"), "{error}");
}

#[test]
fn a_tuple_that_has_lost_an_item_is_refused() {
    let app = zoo::app();
    let error = app.decode::<(u8, u8)>(&app.encode(&(1, 2, 3)).unwrap()).unwrap_err();
    assert!(error.to_string().ends_with("expected 2 items, found more"), "{error}");
}
