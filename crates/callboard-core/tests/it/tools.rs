//! What an editor asks of an app and a world.

use callboard_core::{tools::Schema, *};
use serde::{Deserialize, Serialize};
use std::{cell::Cell, collections::BTreeMap, num::NonZeroU8, time::Duration};

#[derive(Clone, Serialize, Deserialize)]
enum Plan {
    Both(Box<Plan>, Box<Plan>),
    Walk { to: (Actor, f32) },
    Rest,
}

#[derive(Clone, Serialize, Deserialize)]
struct Guard {
    lives: NonZeroU8,
    post: Option<Link>,
    plans: Vec<Plan>,
    moods: BTreeMap<String, bool>,
}

impl Controller for Guard {}

thread_local!(static NOW: Cell<Duration> = const { Cell::new(Duration::ZERO) });

/// Takes 3 ms to simulate and 5 ms to render, by [`NOW`].
#[derive(Clone, Serialize, Deserialize)]
struct Slow;

impl Controller for Slow {
    fn simulate(&mut self, _: &mut Cx) -> Result {
        NOW.set(NOW.get() + Duration::from_millis(3));
        Ok(())
    }

    fn render(&self, _: &mut RenderCx) -> Result {
        NOW.set(NOW.get() + Duration::from_millis(5));
        Ok(())
    }
}

struct Lamp;
impl MachineKind for Lamp {}

#[derive(Clone, Serialize, Deserialize)]
struct Lit;
impl State for Lit {
    type Machine = Lamp;
}

#[derive(Clone, Serialize, Deserialize)]
struct Dark;
impl State for Dark {
    type Machine = Lamp;
    fn describe(this: &mut DescribeState<Self>) {
        this.from::<Lit>().after(secs(0.5), |_| Some(Dark));
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Weather {
    wind: u8,
    rain: bool,
}

fn app() -> App {
    let mut app = App::builder();
    app.controller::<Guard>("Guard").controller::<Slow>("Slow").resource("Weather", Weather { wind: 1, rain: true });
    app.machine::<Lamp>("Lamp").state::<Lit>("Lit").state::<Dark>("Dark");
    app.prefab("post", Prefab::new().with(Machine::new(Lit)).part(Prefab::new().named("bulb")));
    let level = Level::new().place(Prefab::extending("post").child(Prefab::new().named("moth")));
    app.level("street", level).first_level("street").build().unwrap()
}

#[test]
fn a_schema_sees_past_a_field_that_refuses_zero_and_stops_at_a_type_within_itself() {
    let plan = Schema::Enum(vec![
        ("Both", Schema::Tuple(vec![Schema::Any, Schema::Any])),
        ("Walk", Schema::Struct(vec![("to", Schema::Tuple(vec![Schema::Handle, Schema::Float]))])),
        ("Rest", Schema::Unit),
    ]);
    let fields = vec![
        ("lives", Schema::Int(0, 255)),
        ("post", Schema::Option(Box::new(Schema::Link))),
        ("plans", Schema::List(Box::new(plan))),
        ("moods", Schema::Map(Box::new((Schema::Text, Schema::Bool)))),
    ];
    assert_eq!(app().schema("Guard"), Ok(Schema::Struct(fields)));
    assert!(app().schema("Gard").unwrap_err().to_string().contains("Guard"));
}

#[test]
fn a_machine_shows_its_states_transitions_and_time_outs() {
    let (app, world) = (app(), World::new(&app(), 0));
    assert!(app.states("Lamp").eq(["Lit", "Dark"]));
    assert_eq!(app.schema("Lamp").unwrap().blank().to_string(), "Lit(())");
    let [way] = &app.transitions("Lamp")[..] else { panic!("not one transition") };
    assert_eq!((way.from, way.to, &*way.cause), ("Lit", "Dark", "after 0.5 s"));
    let [timer] = &world.timers(world.actors::<Machine<Lamp>>().next().unwrap())[..] else { panic!("not one timer") };
    assert_eq!((timer.owner, &*timer.purpose, timer.left), ("Lamp", "time-out to Dark", secs(0.5)));
}

#[test]
fn a_resource_is_read_and_patched_by_name_and_a_bad_patch_changes_nothing() {
    let mut world = World::new(&app(), 0);
    assert!(world.app().resources().eq(["Weather"]));
    let wind = |speed| Value::Struct(vec![("wind".into(), Value::Int(speed))]);
    world.edit(|cx| cx.patch_resource("Weather", &wind(9))).unwrap();
    assert!(world.edit(|cx| cx.patch_resource("Weather", &wind(300))).unwrap_err().to_string().contains("wind"));
    assert_eq!(world.resource_value("Weather").unwrap().to_string(), "(wind: 9, rain: true)");
}

#[test]
fn a_node_is_traced_back_to_its_placement_or_its_prefab() {
    let mut world = World::builder(&app()).start();
    let nodes: Vec<_> = world.app().prefab_nodes("post").map(|node| (node.name, node.parent)).collect();
    assert_eq!(nodes, [(None, None), (Some("bulb"), Some(0))]);
    let placed = world.placed(world.levels().next().unwrap().0).iter().flatten();
    assert!(placed.map(|&node| world.name(node)).eq([None, Some("bulb"), Some("moth")]));
    let post = world.edit(|cx| cx.spawn(Spawn::prefab("post"))).unwrap();
    assert_eq!(world.spawned_from(post), Some("post"));
    assert_eq!(world.spawned_from(world.children(post).next().unwrap()), None);
}

#[test]
fn the_stopwatch_charges_each_type_in_its_phase_and_never_the_host() {
    let mut world = World::new(&app(), 0);
    world.edit(|cx| cx.spawn(Slow)).unwrap();
    world.set_stopwatch(Some(|| NOW.get()));
    for _ in 0..2 {
        world.step(&Inputs::new());
        NOW.set(NOW.get() + Duration::from_secs(1));
        world.render(Frame::new(0.0, 0.0));
        NOW.set(NOW.get() + Duration::from_secs(1));
    }
    let spent = world.take_timings().into_iter().filter(|timing| !timing.time.is_zero());
    let spent: Vec<_> = spent.map(|timing| (timing.phase, timing.type_name, timing.time.as_millis())).collect();
    assert_eq!(spent, [("simulate", "Slow", 6), ("render", "Slow", 10)]);
    assert_eq!(world.take_timings(), []);
}

#[test]
fn a_value_is_found_in_its_text_from_end_to_end() {
    let source = Source::new("a.ron", "[Red /* or not */ , (a: 1) ,]");
    let (_, whole) = Value::from_ron_with_spans(&source).unwrap();
    assert!(whole.inside().iter().map(|item| &source.text()[item.offset()..item.end()]).eq(["Red", "(a: 1)"]));
}
