//! The names of content in a save are checked, and follow the renames that a game declares.

use super::state;
use callboard_core::*;
use std::collections::BTreeSet;

const JUMP: Button = Button::new("jump");
const HOP: Button = Button::new("hop");

state! {
    #[derive(Default)]
    struct Visited(BTreeSet<Link>);
    struct Hero;
    struct Legs;
    struct Arms;
    struct Knock(Link);
}
impl Controller for Hero {}
impl Controller for Legs {}
impl Controller for Arms {}

/// The names that a build gives its content.
#[derive(Clone, Copy)]
struct Names {
    cave: &'static str,
    door: &'static str,
    spark: &'static str,
}

const FIRST: Names = Names { cave: "cave", door: "door", spark: "spark" };

fn build(Names { cave, door, spark }: Names) -> AppBuilder {
    let hero = Prefab::new().with(Hero).named("hero").persistent(true);
    let mut app = App::builder();
    app.controller::<Hero>("Hero").resource("Visited", Visited::default()).optional_event::<Knock>("Knock");
    app.prefab(spark, Prefab::new().pooled(Pool::new().prewarm(3))).level("town", Level::new()).first_level("town");
    app.level(cave, Level::new().place(hero).place(Prefab::new().id(door).named("oak")));
    app
}

/// The cave is open, and links to its door are in a resource, a variable and a timer.
fn save() -> Vec<u8> {
    let mut world = World::new(&build(FIRST).build().unwrap(), 0);
    world.edit(|cx| cx.open_level("cave")).unwrap();
    let stored = world.edit(|cx| -> Result {
        let (hero, door) = (cx.find("hero")?, Link::new("cave", "door"));
        cx.resource_mut::<Visited>()?.0.extend([door.clone(), Link::new("nowhere", "door")]);
        cx.set_var(hero, "home", door.clone())?;
        cx.spawn(Spawn::prefab("spark"))?;
        Ok(cx.after(secs(9.0), Knock(door)).map(drop)?)
    });
    stored.unwrap();
    world.to_bytes().unwrap()
}

fn open(app: &mut AppBuilder) -> Result<World, String> {
    let world = World::from_bytes(&app.build().unwrap(), &save()).map_err(|error| error.to_string())?;
    world.validate().unwrap();
    Ok(world)
}

#[test]
fn a_refusal_names_what_is_missing_and_the_nearest_and_gives_the_declaration() {
    assert_eq!(
        open(&mut build(Names { cave: "grotto", spark: "sparks", ..FIRST })).unwrap_err(),
        "it needs what this build does not have:\n    \
         unknown level `cave`; did you mean `grotto`? Declare `.renamed_level(\"cave\", \"grotto\")`, \
         or `.removed_level(\"cave\")`\n    \
         unknown prefab `spark`; did you mean `sparks`? Declare `.renamed_prefab(\"spark\", \"sparks\")`, \
         or `.removed_prefab(\"spark\")`\n\
         declarations go in `.save_version(2, |changes| changes..)`"
    );
    let error = open(&mut build(Names { door: "doors", ..FIRST })).unwrap_err();
    assert!(error.contains("unknown placement `door` in the level `cave`; did you mean `doors`?"), "{error}");
    assert!(error.contains("`.renamed_placement(\"cave\", \"door\", \"doors\")`"), "{error}");
}

#[test]
fn a_refused_save_leaves_the_world_as_it_was() {
    let mut world = World::new(&build(Names { cave: "grotto", ..FIRST }).build().unwrap(), 3);
    let before = world.checksum();
    assert!(matches!(world.load(&save()), Err(SaveError::Missing(_))));
    assert_eq!(world.checksum(), before);
}

#[test]
fn levels_links_travellers_and_pools_follow_renames_through_several_versions() -> Result {
    let mut app = build(Names { cave: "grotto", door: "gate", spark: "ember" });
    app.save_version(2, |it| it.renamed_level("cave", "cavern").renamed_placement("cavern", "door", "hatch"));
    app.save_version(3, |it| it.renamed_placement("cavern", "hatch", "gate").renamed_level("cavern", "grotto"));
    app.save_version(4, |it| it.renamed_prefab("spark", "ember"));
    let mut world = open(&mut app).unwrap();
    let (hero, gate) = (world.find("hero")?, Link::new("grotto", "gate"));
    assert!(world.levels().map(|(_, name)| name).eq(["grotto"]));
    assert_eq!(world.resource::<Visited>()?.0, [gate.clone(), Link::new("nowhere", "door")].into());
    assert_eq!((world.var(hero, "home")?, world.follow(&gate)), (gate.clone(), Some(world.find("oak")?)));
    assert_eq!((world.link_to(world.find("oak")?), world.idle_count("ember")), (Some(gate), 2));
    assert!(
        SavedWorld::read(&world.to_bytes()?)?.to_text()?.contains("Knock(((level: \"grotto\", placement: \"gate\"")
    );

    world.edit(|cx| cx.open_level("grotto"))?;
    assert_eq!((world.named("hero").as_slice(), world.fault_count()), (&[hero][..], 0));
    Ok(())
}

#[test]
fn a_removed_level_that_is_open_gives_way_to_the_first_and_links_into_it_lead_nowhere() -> Result {
    let mut app = build(FIRST);
    let world = open(app.remove_level("cave").save_version(2, |it| it.removed_level("cave"))).unwrap();
    assert!(world.levels().map(|(_, name)| name).eq(["town"]));
    assert_eq!((world.named("hero").len(), world.follow(&Link::new("cave", "door"))), (1, None));
    Ok(())
}

#[test]
fn a_link_to_a_removed_placement_never_refuses_a_later_save() -> Result {
    let mut app = build(Names { door: "arch", ..FIRST });
    let world = open(app.save_version(2, |it| it.removed_placement("cave", "door"))).unwrap();
    let later = app.level("cave", Level::new()).build()?;
    let mut world = World::from_bytes(&later, &world.to_bytes()?)?;
    world.edit(|cx| cx.open_level("cave"))?;
    assert_eq!(world.follow(&Link::new("cave", "door")), None);
    Ok(())
}

#[test]
fn a_removed_prefabs_actors_play_on_without_their_pool() {
    let mut app = build(Names { spark: "ember", ..FIRST });
    let mut world = open(app.save_version(2, |it| it.removed_prefab("spark"))).unwrap();
    assert_eq!((world.actor_count(), world.idle_count("spark")), (3, 0));
    world.shut_down(EndReason::Quit);
    assert_eq!(world.fault_count(), 0);
}

#[test]
fn an_edit_that_takes_out_what_names_the_missing_content_mends_the_save() {
    let mut world = World::new(&build(FIRST).build().unwrap(), 0);
    world.edit(|cx| cx.resource_mut::<Visited>().map(|visited| visited.0.insert(Link::new("cave", "door")))).unwrap();
    let open = |edit| {
        let app = build(FIRST).remove_level("cave").save_version(2, |it| it.edit(edit)).build().unwrap();
        World::from_bytes(&app, &world.to_bytes().unwrap()).map(drop)
    };
    assert!(matches!(open(|_| Ok(())), Err(SaveError::Missing(_))));
    assert_eq!(open(|cx| Ok(cx.resource_mut::<Visited>().map(|visited| visited.0.clear())?)), Ok(()));
}

#[test]
fn a_controller_that_has_come_to_require_others_refuses_the_save_until_an_edit_adds_them() {
    state! { struct Athlete; }
    impl Controller for Athlete {
        fn describe(this: &mut Describe<Self>) {
            this.requires::<Legs>().requires_on_actor::<Arms>();
        }
    }
    let mut first = World::new(&App::builder().controller::<Hero>("Hero").build().unwrap(), 0);
    let body = first.edit(|cx| cx.spawn(Spawn::new(Hero).named("Ann"))).unwrap();
    first.edit(|cx| cx.spawn(Spawn::new(Hero).part_of(body))).unwrap();
    let mut app = App::builder();
    app.controller::<Athlete>("Hero").controller::<Legs>("Legs").controller::<Arms>("Arms");
    let open = |app: &mut AppBuilder| World::from_bytes(&app.build().unwrap(), &first.to_bytes().unwrap());

    let error = open(&mut app).unwrap_err().to_string();
    assert!(error.contains("`Hero` requires `Legs`, which Ann #0.1 lacks. Declare an `.edit(..)`"), "{error}");
    app.save_version(2, |it| it.edit(|cx| Ok(cx.actors::<Athlete>().try_for_each(|it| cx.add(it, Legs).map(drop))?)));
    assert!(open(&mut app).unwrap_err().to_string().contains("`Hero` requires `Arms`"));
    app.save_version(3, |it| it.edit(|cx| Ok(cx.add(cx.find("Ann")?, Arms).map(drop)?)));
    assert_eq!(open(&mut app).unwrap().actors::<(Athlete, Legs)>().len(), 2);
}

#[test]
fn an_unknown_type_gets_its_declaration_too() {
    let mut app = App::builder();
    app.controller::<Hero>("Heroes").resource("Visited", Visited::default()).optional_event::<Knock>("Knock");
    let error = open(&mut app).unwrap_err();
    let advice = "unknown type `Hero`; did you mean `Heroes`? Declare `.renamed_type(\"Hero\", \"Heroes\")`";
    assert!(error.contains(advice), "{error}");
}

#[test]
fn a_recording_finds_its_buttons_by_name() -> Result {
    let mut world = World::new(&App::builder().button(JUMP, []).build()?, 0);
    let recording = Recording::of(
        world.snapshot(),
        [Inputs::new(), Inputs::new()].map(|mut inputs| {
            inputs.join(Player::FIRST).hold(Player::FIRST, Controls::new(1, [0; 8]));
            inputs
        }),
    );
    let held_at_the_end = |app: &mut AppBuilder, button| -> Result<bool> {
        let mut replay = Replay::new(Recording::from_bytes(&app.build()?, &recording.to_bytes()?)?);
        replay.seek(2)?;
        Ok(replay.world().input_of(Player::FIRST).held(button))
    };
    assert!(held_at_the_end(App::builder().button(HOP, []).button(JUMP, []), JUMP)?);
    let error = held_at_the_end(App::builder().button(HOP, []), HOP).unwrap_err().to_string();
    assert!(error.contains("`.renamed_button(\"jump\", \"hop\")`"), "{error}");
    assert!(held_at_the_end(
        App::builder().button(HOP, []).save_version(2, |it| it.renamed_button("jump", "hop")),
        HOP
    )?);

    // A save goes on without a button that was merely held.
    world.step(Inputs::new().join(Player::FIRST).hold(Player::FIRST, Controls::new(1, [0; 8])));
    let loaded = World::from_bytes(&App::builder().button(HOP, []).build()?, &world.to_bytes()?)?;
    assert!(!loaded.input_of(Player::FIRST).held(HOP));
    Ok(())
}
