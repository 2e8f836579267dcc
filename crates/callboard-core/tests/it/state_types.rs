//! Types that derive all that state needs, and still cannot be state.
#![allow(clippy::disallowed_types, reason = "these are the mistakes to be found")]

use crate::support::*;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, RwLock, atomic::AtomicU32};

#[derive(Clone, Serialize, Deserialize)]
struct Holder<T> {
    count: u32,
    field: T,
}

fn refusal<T: Data>() -> String {
    App::builder().event::<Holder<T>>("Holder").build().unwrap_err().to_string()
}

#[test]
fn what_changes_behind_a_shared_reference_is_refused_with_its_field_and_advice() {
    for error in [refusal::<Arc<Mutex<u32>>>(), refusal::<Arc<AtomicU32>>(), refusal::<Option<Arc<RwLock<Vec<u8>>>>>()]
    {
        assert!(error.starts_with("`Holder.field`, of type `") && error.contains("store the plain value"), "{error}");
    }
}

#[test]
fn a_hash_map_or_set_is_refused_with_its_field_and_advice() {
    for error in [refusal::<HashMap<u32, u32>>(), refusal::<HashSet<String>>(), refusal::<Vec<Box<HashSet<u8>>>>()] {
        assert!(error.starts_with("`Holder.field`, of type `") && error.contains("use a `BTreeMap`"), "{error}");
    }
}

#[test]
fn it_is_found_at_any_depth_and_in_any_variant() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Tally(Arc<AtomicU32>);
    #[derive(Clone, Serialize, Deserialize)]
    struct Bag(Time, Actor, Tally);
    #[derive(Clone, Serialize, Deserialize)]
    enum Loot {
        Nothing,
        Nested(Box<Loot>),
        Bags { by_name: BTreeMap<String, Vec<Option<Bag>>> },
    }
    let error = refusal::<Loot>();
    assert!(error.starts_with("`Holder.field.Bags.by_name.2.0`, of type `Arc<Atomic"), "{error}");
}

#[test]
fn a_type_that_holds_itself_or_only_sounds_like_a_lock_is_state() {
    #[derive(Clone, Serialize, Deserialize)]
    struct AtomicBomb {
        mutex: Arc<str>,
        next: Vec<AtomicBomb>,
        fuse: Option<Message>,
    }
    let app = App::builder().event::<Holder<AtomicBomb>>("Holder").build().unwrap();
    assert!(app.schema("Holder").is_ok());
}
