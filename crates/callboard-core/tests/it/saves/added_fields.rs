//! A field that a later build adds takes its default.

use super::state;
use callboard_core::*;
use std::collections::BTreeMap;

/// Opens a save of a resource whose type and first value have changed.
fn reopened<New: Data>(old: impl Data, first: New) -> Result<New> {
    let bytes = World::new(&App::builder().resource("It", old).build()?, 0).to_bytes()?;
    Ok(World::from_bytes(&App::builder().resource("It", first).build()?, &bytes)?.resource::<New>()?.clone())
}

/// Likewise for a value that was spawned with no prefab, so that there is no fresh one to go by.
fn respawned<Old: Data, New: Data>(old: Old) -> Result<New> {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    #[serde(transparent)]
    struct It<T>(T);
    impl<T: Data> Controller for It<T> {}
    let mut world = World::new(&App::builder().controller::<It<Old>>("It").build()?, 0);
    let actor = world.edit(|cx| cx.spawn(It(old)))?;
    let world = World::from_bytes(&App::builder().controller::<It<New>>("It").build()?, &world.to_bytes()?)?;
    Ok(world.of::<It<New>>(actor)?.0.clone())
}

fn nine() -> u8 {
    9
}

#[test]
fn an_added_field_takes_a_fresh_value_or_its_own_default_or_else_that_of_its_type() -> Result {
    state! {
        struct Old { kept: u8 }
        #[derive(Default)]
        struct New {
            count: u32,
            kept: u8,
            #[serde(default = "nine")]
            lives: u8,
            speed: f32,
            open: bool,
            name: String,
            owner: Option<Actor>,
            keys: Vec<Actor>,
            prices: BTreeMap<String, i64>,
            cell: (i32, [u8; 2]),
            pool: Pool,
        }
    }
    let first = New { count: 5, name: "first".into(), ..New::default() };
    assert_eq!(reopened(Old { kept: 3 }, first.clone())?, New { kept: 3, ..first });
    assert_eq!(respawned::<_, New>(Old { kept: 3 })?, New { kept: 3, lives: 9, ..New::default() });
    Ok(())
}

#[test]
fn an_added_field_whose_default_cannot_be_known_gets_advice() {
    state! {
        struct Old;
        struct New<T> { size: T }
        struct Percent(u8);
        struct Span { from: u8 }
        enum Mood { Calm }
    }
    let errors = [
        respawned::<_, New<Percent>>(Old).unwrap_err(),
        respawned::<_, New<Span>>(Old).unwrap_err(),
        respawned::<_, New<Mood>>(Old).unwrap_err(),
        respawned::<_, New<Actor>>(Old).unwrap_err(),
        respawned::<_, New<std::num::NonZeroU8>>(Old).unwrap_err(),
    ];
    for error in errors.map(|error| error.to_string()) {
        assert!(error.contains("missing field `size`\n") && error.contains("`#[serde(default)]`"), "{error}");
    }
    assert_eq!(reopened(Old, New { size: Mood::Calm }).unwrap(), New { size: Mood::Calm });
}

#[test]
fn a_renamed_field_is_not_taken_for_an_added_one() {
    state! { struct Old { hp: u8 } struct New { points: u8 } }
    let error = reopened(Old { hp: 3 }, New { points: 1 }).unwrap_err().to_string();
    assert!(error.contains("hp: unknown field"), "{error}");
    assert!(error.contains(".renamed_field(") && error.contains(".removed_field("), "{error}");
}

/// One build of a game, in which each type has these fields besides its first.
macro_rules! build {
    ($name:ident $(, $added:ident)?) => {
        mod $name {
            use super::*;
            state! {
                pub struct Item { pub id: u8, $(pub $added: u16,)? }
                pub enum Slot { Held { item: Item, $($added: u16,)? } }
                pub struct Bag { pub slots: Vec<Slot>, $(pub $added: u16,)? }
                pub struct Rest { pub naps: u8, $(pub $added: u16,)? }
                pub struct Wake { pub hour: u8, $(pub $added: u16,)? }
            }
            pub struct Day;
            impl MachineKind for Day {}
            impl Controller for Bag {}
            impl State for Rest {
                type Machine = Day;
                fn describe(this: &mut DescribeState<Self>) {
                    this.on(|this, wake: &Wake, _| {
                        this.naps += wake.hour;
                        Ok(())
                    });
                }
            }
            pub fn app() -> AppBuilder {
                let mut app = App::builder();
                app.controller::<Bag>("Bag").machine::<Day>("Day").state::<Rest>("Rest").event::<Wake>("Wake");
                app
            }
        }
    };
}
build!(early);
build!(late, weight);

#[test]
fn fields_are_added_at_any_depth_to_controllers_states_and_timers_events_and_after_a_migration() -> Result {
    let mut world = World::new(&early::app().build()?, 0);
    let bag = early::Bag { slots: vec![early::Slot::Held { item: early::Item { id: 4 } }] };
    let actor = world.edit(|cx| cx.spawn((bag, Machine::new(early::Rest { naps: 1 }))))?;
    world.edit(|cx| cx.as_actor(actor, |cx| cx.after(Time::ZERO, early::Wake { hour: 7 })))??;

    let mut migrating = late::app();
    migrating.save_version(2, |changes| changes.migration("Bag", |_| Ok(())).migration("Day", |_| Ok(())));
    for app in [late::app(), migrating] {
        let mut world = World::from_bytes(&app.build()?, &world.to_bytes()?)?;
        world.step(&Inputs::new());
        let slots = vec![late::Slot::Held { item: late::Item { id: 4, weight: 0 }, weight: 0 }];
        assert_eq!(*world.of::<late::Bag>(actor)?, late::Bag { slots, weight: 0 });
        assert_eq!(*world.state::<late::Rest>(actor)?, late::Rest { naps: 8, weight: 0 });
    }
    Ok(())
}
