//! A later build of a game opens the saves of an earlier one.
//!
//! The saves are stored in `tests/fixtures`. `.ci/fixtures` writes those of the newest format afresh from the builds
//! below, which is right only while that format has not been released.

use super::state;
use callboard_core::*;

const DUCK: Button = Button::new("duck");
const JUMP: Button = Button::new("jump");

state! {
    struct Place(i32);
    struct Tick;
    struct Calm;
}
impl Controller for Place {}

pub struct Temper;
impl MachineKind for Temper {}
impl State for Calm {
    type Machine = Temper;
}

mod first {
    use super::*;

    state! {
        pub struct Health { pub hp: u32, pub armour: u32, pub wounds: Vec<Wound>, pub friend: Option<Actor> }
        pub struct Wound { pub depth: u8 }
        pub struct Hunger(pub u32);
        pub struct Purse { pub coins: u32 }
        pub struct Growl;
        pub struct Angry { pub level: u32 }
        pub struct Weather;
        pub struct Cook;
    }

    impl Controller for Health {
        fn describe(this: &mut Describe<Self>) {
            this.on(|this, _: &Tick, _| {
                this.hp += 1;
                Ok(())
            });
        }
        fn begin_play(&mut self, cx: &mut Cx) -> Result {
            cx.after(cx.ticks(8), Growl)?;
            Ok(cx.after(cx.ticks(10), Tick).map(drop)?)
        }
    }
    impl Controller for Hunger {
        fn describe(this: &mut Describe<Self>) {
            this.every(4).on(|_, _: &Growl, _| Ok(()));
        }
        fn begin_play(&mut self, cx: &mut Cx) -> Result {
            let me = cx.me();
            cx.subscribe::<Growl>(me)?;
            cx.every(cx.ticks(3), Growl)?;
            Ok(cx.set_ticking::<Self>(me, false)?)
        }
    }
    impl State for Angry {
        type Machine = Temper;
    }
    impl System for Cook {
        fn describe(this: &mut DescribeSystem<Self>) {
            this.group(Group::of::<Hunger>()).setup(|_, cx| Ok(cx.every(secs(1.0), Growl).map(drop)?));
        }
    }

    /// Five ticks in, with `jump` held.
    pub fn world() -> World {
        let mut app = App::builder();
        app.name("Quest").button(JUMP, []).button(DUCK, []);
        app.controller::<Place>("Place").controller::<Health>("Life").controller::<Hunger>("Hunger");
        app.machine::<Temper>("Temper").state::<Calm>("Calm").state::<Angry>("Angry");
        app.event::<Tick>("Pulse").event::<Growl>("Growl").system("Cook", Cook);
        app.resource("Purse", Purse { coins: 250 }).resource("Weather", Weather);
        let mut world = World::new(&app.build().unwrap(), 1);
        let health = |hp, friend| Health { hp, armour: 2, wounds: vec![Wound { depth: 4 }], friend };
        let spawned = world.edit(|cx| {
            let cat = cx.spawn(Spawn::new((Place(1), health(9, None), Machine::new(Calm))).named("cat"))?;
            let hero = (Place(2), Hunger(5), health(30, Some(cat)), Machine::new(Angry { level: 3 }));
            cx.spawn(Spawn::new(hero).named("hero"))?;
            let egg = cx.spawn(Spawn::new(Hunger(0)).named("egg").deferred())?;
            cx.send(egg, Growl);
            Ok::<_, Refusal>(())
        });
        spawned.unwrap();
        let mut inputs = Inputs::new();
        inputs.join(Player::FIRST).hold(Player::FIRST, Controls::new(1, [0; 8]));
        (0..5).for_each(|_| world.step(&inputs));
        world
    }
}

state! {
    struct Health { points: u32, wounds: Vec<Wound>, friend: Option<Actor>, #[serde(default)] poisoned: bool }
    struct Wound { severity: Option<u64> }
    struct Purse { gold: u32, silver: u32 }
    struct Fame(u32);
    struct Shadow;
    struct Lamplighter { lit: u32 }
}

impl Controller for Shadow {}
impl Controller for Health {
    fn describe(this: &mut Describe<Self>) {
        this.on(|this, _: &Tick, _| {
            this.points += 1;
            Ok(())
        });
    }
}
impl System for Lamplighter {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Health>()).setup(|this, _| {
            this.lit += 1;
            Ok(())
        });
    }
}

type Declaration = fn(&mut SaveChanges) -> &mut SaveChanges;

/// Each with its version, and what the error says if it is left out.
const DECLARED: [(u32, Declaration, &str); 12] = [
    (2, |it| it.renamed_type("Pulse", "Tick"), "unknown type `Pulse`"),
    (2, |it| it.removed_type("Growl"), "unknown type `Growl`"),
    (2, |it| it.removed_type("Hunger"), "unknown type `Hunger`"),
    (2, |it| it.removed_type("Weather"), "unknown type `Weather`"),
    (2, |it| it.removed_type("Cook"), "unknown type `Cook`"),
    (2, |it| it.renamed_field("Life", "hp", "points"), "actor #0.1: Life.hp: unknown field"),
    (3, |it| it.renamed_type("Life", "Health"), "unknown type `Life`"),
    (3, |it| it.removed_field("Health", "armour"), "Life.armour: unknown field"),
    (3, |it| it.renamed_field("Health", "wounds.depth", "severity"), "Life.wounds[0].depth: unknown field"),
    (3, |it| it.removed_type("Angry"), ""),
    (3, |it| it.migration("Temper", calm_down), "actor #1.1: Temper: it holds the removed type `Angry`"),
    (3, |it| it.migration("Purse", change_money), "Purse.coins: unknown field"),
];

fn calm_down(temper: &mut Value) -> Result {
    if matches!(temper, Value::Variant(state, _) if state == "Angry") {
        *temper = Value::Variant("Calm".into(), Box::default());
    }
    Ok(())
}

fn change_money(purse: &mut Value) -> Result {
    let coins: u32 = purse.field("coins").ok_or_else(|| Error::msg("no coins"))?.to()?;
    *purse = Value::of(&Purse { gold: coins / 100, silver: coins % 100 })?;
    Ok(())
}

/// Everything is registered in another order than at first.
fn later(left_out: Option<usize>) -> AppBuilder {
    let mut app = App::builder();
    app.name("Quest").button(DUCK, []).button(JUMP, []).event::<Tick>("Tick");
    app.resource("Fame", Fame(7)).resource("Purse", Purse { gold: 0, silver: 0 });
    app.machine::<Temper>("Temper").state::<Calm>("Calm").system("Lamplighter", Lamplighter { lit: 0 });
    app.controller::<Shadow>("Shadow").controller::<Health>("Health").controller::<Place>("Place");
    for version in [2, 3] {
        let kept = DECLARED.iter().enumerate().filter(|(at, entry)| Some(*at) != left_out && entry.0 == version);
        app.save_version(version, |changes| kept.fold(changes, |changes, (_, entry)| entry.1(changes)));
    }
    app
}

const NEWEST_FORMAT: u32 = 2;

/// `name` has a `*` where the number of the format goes.
pub fn fixture(name: &str, format: u32, make: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
    let name = name.replace('*', &format.to_string());
    static WRITING: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let (_alone, path) = (WRITING.lock(), format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR")));
    if format == NEWEST_FORMAT && std::env::var_os("CALLBOARD_WRITE_FIXTURES").is_some() {
        std::fs::write(&path, make()).unwrap();
    }
    std::fs::read(path).unwrap()
}

/// The save of each format must come out the same.
fn open(app: &mut AppBuilder) -> Result<World, SaveError> {
    let app = app.build().unwrap();
    let open =
        |format| World::from_bytes(&app, &fixture("quest-*.world", format, || first::world().to_bytes().unwrap()));
    let newest = open(NEWEST_FORMAT);
    let outcome = |opened: &Result<World, SaveError>| opened.as_ref().map(World::checksum).map_err(ToString::to_string);
    (1..NEWEST_FORMAT).for_each(|format| assert_eq!(outcome(&open(format)), outcome(&newest), "format {format}"));
    newest
}

#[test]
fn fields_are_added_removed_and_renamed_and_handles_stay() {
    let (old, world) = (first::world(), open(&mut later(None)).unwrap());
    let [cat, hero] = ["cat", "hero"].map(|name| old.find(name).unwrap());
    let wounds = vec![Wound { severity: Some(4) }];
    assert_eq!(world.of(hero), Ok(&Health { points: 30, wounds, friend: Some(cat), poisoned: false }));
    assert_eq!((world.find("cat"), world.of(cat)), (Ok(cat), Ok(&Place(1))));
}

#[test]
fn a_removed_type_goes_with_its_timers_and_a_renamed_one_keeps_them() {
    let mut world = open(&mut later(None)).unwrap();
    let [hero, egg] = ["hero", "egg"].map(|name| world.find(name).unwrap());
    assert!(world.controllers(hero).eq(["Place", "Health", "Temper"]));
    assert!(world.edit(|cx| cx.init(egg)));
    let points = [6, 7, 8, 9, 10].map(|_| {
        world.step(&Inputs::new());
        world.validate().unwrap();
        world.of::<Health>(hero).unwrap().points
    });
    assert_eq!((points, world.fault_count()), ([30, 30, 30, 30, 31], 0));
}

#[test]
fn added_resources_and_systems_start_afresh_and_buttons_keep_their_names() {
    let world = open(&mut later(None)).unwrap();
    assert_eq!((world.resource(), world.system()), (Ok(&Fame(7)), Ok(&Lamplighter { lit: 2 })));
    assert_eq!([JUMP, DUCK].map(|button| world.input_of(Player::FIRST).held(button)), [true, false]);
}

#[test]
fn migrations_rewrite_values_and_run_once() {
    let mut app = later(None);
    app.save_version(4, |changes| {
        changes.edit(|cx| {
            cx.resource_mut::<Fame>()?.0 += 1;
            Ok(cx.actors::<Health>().try_for_each(|actor| cx.add(actor, Shadow).map(drop))?)
        })
    });
    let world = open(&mut app).unwrap();
    let again = World::from_bytes(world.app(), &world.to_bytes().unwrap()).unwrap();
    assert_eq!((again.resource(), again.resource()), (Ok(&Purse { gold: 2, silver: 50 }), Ok(&Fame(8))));
    assert_eq!((again.actors::<Shadow>().len(), again.checksum()), (2, world.checksum()));
    assert!(again.is_in::<Calm>(again.find("hero").unwrap()));
}

#[test]
fn a_change_that_is_not_declared_is_an_error_that_names_it() {
    for (at, (.., expected)) in DECLARED.iter().enumerate().filter(|(_, entry)| !entry.2.is_empty()) {
        let built = later(Some(at)).build();
        let error =
            built.map_or_else(|error| error.to_string(), |app| open(&mut app.to_builder()).unwrap_err().to_string());
        assert!(error.contains(expected), "without declaration {at}: {error}");
    }
}

#[test]
fn a_migration_or_an_edit_that_fails_refuses_the_save() {
    let failing: [(Declaration, &str); 2] = [
        (|it| it.migration("Purse", change_money), "the migration of `Purse` to version 4 failed: no coins"),
        (
            |it| it.edit(|_| Err(Error::msg("too poor"))),
            "the edit for version 4 failed: tick 5: migration failed: too poor",
        ),
    ];
    for (declaration, expected) in failing {
        let error = open(later(None).save_version(4, declaration)).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_mistaken_declaration_fails_the_build() {
    let error = |version, declaration: Declaration| later(None).save_version(version, declaration).build().unwrap_err();
    assert!(error(3, |it| it).to_string().starts_with("save version 3 cannot follow 3"));
    let misspelt = error(4, |it| it.removed_field("Helth", "points")).to_string();
    assert_eq!(misspelt, "save version 4: unknown type `Helth`; did you mean `Health`?");
}

/// Checksums belong to one build, so the stored replays have none, and are held to what the game shows instead.
#[test]
fn a_save_and_a_replay_of_each_format_with_every_kind_of_record_still_play() {
    use super::zoo;
    let app = zoo::app();
    let start = || zoo::after(&app, 1, 90);
    let recorded = || Recording::of(start().snapshot(), (91..=120).map(zoo::inputs)).to_bytes().unwrap();
    for format in 1..=NEWEST_FORMAT {
        let bytes = fixture("zoo-*.world", format, || start().to_bytes().unwrap());
        let mut saved = World::from_bytes(&app, &bytes).unwrap();
        saved.validate().unwrap();
        let again = saved.to_bytes().unwrap();
        assert_eq!(SavedWorld::read(&bytes).unwrap().diff(&SavedWorld::read(&again).unwrap()), Ok(vec![]));

        let recording = Recording::from_bytes(&app, &fixture("zoo-*.ticks", format, recorded)).unwrap();
        assert!(format > 1 || recording.is_from_other_callboard());
        let mut replay = Replay::new(recording);
        replay.seek(30).unwrap();
        (0..30).for_each(|_| zoo::step(&mut saved));
        saved.validate().unwrap();
        assert_eq!((saved.tick(), saved.fault_count(), saved.checksum()), (120, 0, replay.world().checksum()));
        assert!(saved.actors::<zoo::Animal>().len() > 3);
    }
}
