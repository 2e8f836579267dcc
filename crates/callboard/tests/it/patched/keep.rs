//! A game that the first release could build too. That release wrote the fixtures `keep-*-1.save` from [`played`].

use callboard::{import::Import, prelude::*};

macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        $item
    )*};
}

data! {
    pub struct Hero { pub speed: u32 }
    pub struct Coin;
    pub struct Exit;
    pub struct Torch;
    pub struct Bat { pub wings: u32 }
    pub struct Wear { pub level: u32 }
    pub struct Asleep;
    pub struct Awake<const HAS_ALARM: bool>;
}

impl Controller for Hero {}
impl Controller for Coin {}
impl Controller for Exit {}
impl Controller for Torch {}
impl Controller for Bat {}

impl Controller for Wear {
    fn describe(this: &mut Describe<Self>) {
        this.kept();
    }
}

pub struct Sleep;
impl MachineKind for Sleep {}

impl State for Asleep {
    type Machine = Sleep;
}

impl<const HAS_ALARM: bool> State for Awake<HAS_ALARM> {
    type Machine = Sleep;
    fn describe(this: &mut DescribeState<Self>) {
        if HAS_ALARM {
            this.from::<Asleep>().after(secs(1.0), |_| Some(Self));
        }
    }
}

const PREFABS: &str = r#"(format: 1, prefabs: {
    "coin": (controllers: [Transform(), Coin]),
    "exit": (controllers: [Transform(), Exit]),
    "torch": (controllers: [Transform(), Torch]),
    "hero": (persistent: true, controllers: [Transform(), Hero(speed: 90)]),
    "bat": (controllers: [Transform(), Bat(wings: 2)]),
    "cart": (pool: (prewarm: 1), parts: [(name: "wheel", controllers: [Wear(level: 1)])]),
    "walker": (extends: "hero", controllers: [StreamLevels()]),
})"#;

const HALL: &str = r#"(format: 1, actors: [
    (prefab: "coin", controllers: [Transform(position: (10, 0))]),
    (prefab: "coin", controllers: [Transform(position: (20, 0))]),
    (prefab: "coin", controllers: [Transform(position: (30, 0))]),
    (prefab: "hero"),
    (prefab: "exit", controllers: [Transform(position: (90, 0))]),
    (prefab: "bat", controllers: [Transform(position: (50, 0))]),
    (name: "king", controllers: [Sleep(Asleep), Statechart(chart: "story")]),
])"#;

const STORY: &str = r#"Chart(format: 1, vars: {"paid": 0}, states: [Parallel(name: "all", states: [
    State(name: "quest", states: [
        State(name: "open", transitions: (after: 2, to: "done")),
        State(name: "done", enter: Set("paid", "paid + 1"))]),
    State(name: "clock", states: [
        State(name: "playing", transitions: [(after: 10, to: "hint"), (after: 600, to: "over")]),
        State(name: "hint"),
        State(name: "over")])])])"#;

const ROOMS: &str = r#"{"jsonVersion": "1.5.3", "worldLayout": "Free", "worlds": [],
"defs": {"layers": [{"uid": 1}], "entities": [{"uid": 2, "width": 8, "height": 8}], "tilesets": []},
"levels": [
    {"identifier": "West", "iid": "west", "worldX": 0, "worldY": 0, "pxWid": 160, "pxHei": 64, "fieldInstances": [],
     "layerInstances": [{"__identifier": "Things", "__type": "Entities", "__cWid": 1, "__cHei": 1, "__gridSize": 16,
        "layerDefUid": 1, "entityInstances": [
            {"__identifier": "Walker", "iid": "walker", "defUid": 2, "px": [8, 16], "fieldInstances": []}]}]},
    {"identifier": "East", "iid": "east", "worldX": 160, "worldY": 0, "pxWid": 96, "pxHei": 64, "fieldInstances": [],
     "layerInstances": [{"__identifier": "Things", "__type": "Entities", "__cWid": 1, "__cHei": 1, "__gridSize": 16,
        "layerDefUid": 1, "entityInstances": [
            {"__identifier": "Exit", "iid": "exit", "defUid": 2, "px": [80, 16], "fieldInstances": []}]}]}]}"#;

/// The game with each of these replacements in its files, and with `B` for its bats.
pub fn app<B: Controller, const HAS_ALARM: bool>(patch: &[(&str, &str)]) -> Result<App> {
    let mut files = [PREFABS, HALL, STORY, ROOMS].map(String::from);
    for (old, new) in patch {
        let file = files.iter_mut().find(|file| file.contains(old)).expect(old);
        *file = file.replace(old, new);
    }
    let [prefabs, hall, story, rooms] = files;

    let mut app = App::builder();
    app.name("Keep").timestep(secs(1.0)).plugin(ImportPlugin::new());
    app.controller::<Hero>("Hero").controller::<Coin>("Coin").controller::<Exit>("Exit");
    app.controller::<Torch>("Torch").controller::<B>("Bat").controller::<Wear>("Wear");
    app.machine::<Sleep>("Sleep").state::<Asleep>("Asleep").state::<Awake<HAS_ALARM>>("Awake");
    app.prefab_file(Source::new("prefabs.ron", prefabs)).chart_file("story", Source::new("story.ron", story));
    app.level_file("hall", Source::new("hall.ron", hall)).level("yard", Level::new()).first_level("hall");
    Ok(Import::embedded(Source::new("rooms.ldtk", rooms), []).add_to(&app.build()?)?.into_app())
}

/// The game after nine seconds, with its hero in the `hall`, the `yard` or the `east` room.
pub fn played(place: &str) -> Result<World> {
    let mut world = World::new(&app::<Bat, false>(&[])?, 1);
    world.edit(|cx| -> Result {
        let (hero, coin) = (cx.actors::<Hero>().as_slice()[0], cx.actors::<Coin>().as_slice()[1]);
        cx.destroy(coin);
        cx.set_world_position(hero, vec2(25.0, 0.0))?;
        cx.spawn(Spawn::prefab("bat"))?;
        let cart = cx.spawn(Spawn::prefab("cart"))?;
        let wheel = cx.children(cart).next().expect("a cart has a wheel");
        cx.of_mut::<Wear>(wheel)?.level = 77;
        cx.set_life_span_of(cart, secs(2.0));
        match place {
            "yard" => _ = cx.open_level("yard")?,
            "east" => {
                cx.destroy(hero);
                cx.open_level("West")?;
            }
            _ => {}
        }
        Ok(())
    })?;
    for tick in 0..9 {
        if (place, tick) == ("east", 4) {
            world.edit(|cx| cx.set_world_position(cx.actors::<Hero>().as_slice()[0], vec2(180.0, 16.0)))?;
        }
        world.step(&Inputs::new());
    }
    assert_eq!(world.fault_count(), 0);
    Ok(world)
}
