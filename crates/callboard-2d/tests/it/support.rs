//! A small game that the tests share.

pub use callboard_2d::*;
pub use callboard_core::{testing::TestWorld, *};
use serde::{Deserialize, Serialize};

pub const CELL: Rect = Rect::new(0.0, 0.0, 16.0, 16.0);

/// Notes the contact events of its actor in the [`Log`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Ear;

/// The hearer, the event, its own part and the other's.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Log(pub Vec<(Actor, Heard, Actor, Actor)>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Heard {
    Enter,
    Stay,
    Exit,
}

impl Controller for Ear {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, touch: &ContactEnter, cx| note(cx, Heard::Enter, touch.part, touch.other_part))
            .on(|_, touch: &ContactStay, cx| note(cx, Heard::Stay, touch.part, touch.other_part))
            .on(|_, touch: &ContactExit, cx| note(cx, Heard::Exit, touch.part, touch.other_part));
    }
}

fn note(cx: &mut Cx, heard: Heard, part: Actor, other: Actor) -> Result {
    let me = cx.me();
    cx.resource_mut::<Log>()?.0.push((me, heard, part, other));
    Ok(())
}

/// Moves its node by this much in each tick.
#[derive(Clone, Serialize, Deserialize)]
pub struct Drift(pub Vec2);

impl Controller for Drift {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        cx.get_mut::<Transform>()?.position += self.0;
        Ok(())
    }
}

/// Notes each time that its actor is crushed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bruises(pub Vec<BodyCrushed>);

impl Controller for Bruises {
    fn describe(this: &mut Describe<Self>) {
        this.on(|bruises, crushed: &BodyCrushed, _| {
            bruises.0.push(*crushed);
            Ok(())
        });
    }
}

pub fn app() -> AppBuilder {
    let mut app = App::builder();
    app.plugin(Plugin2d).controller::<Ear>("Ear").controller::<Drift>("Drift").resource("Log", Log::default());
    app.controller::<Bruises>("Bruises");
    app.tiles("room", tiles(&["#        #", "#   --   #", "#        #", "##########"]));
    app
}

pub fn start(app: &AppBuilder) -> TestWorld {
    TestWorld::new(&app.build().unwrap())
}

/// Tiles 16 wide: solid `#`, one-way `-`, and the slopes `/` and `\`.
pub fn tiles(rows: &[&str]) -> Tiles {
    let mut tiles = Tiles::new();
    let solid = tiles.define(Tile::image("sheet", CELL).solid(CELL).value(1));
    let ledge = tiles.define(Tile::image("sheet", CELL).one_way(CELL).value(2));
    let [a, b, c, d] = CELL.corners();
    let [up, down] = [Shape::Triangle(b, c, d), Shape::Triangle(a, c, d)]
        .map(|shape| tiles.define(Tile::image("sheet", CELL).shape(ColliderKind::Solid, shape, Vec2::ZERO, 0.0)));
    let mut layer = TileLayer::new("ground", CELL.size());
    for (y, row) in (0..).zip(rows) {
        for (x, symbol) in (0..).zip(row.chars()).filter(|&(_, symbol)| symbol != ' ') {
            let tile = match symbol {
                '#' => solid,
                '/' => up,
                '\\' => down,
                _ => ledge,
            };
            layer.put(ivec2(x, y), tile);
        }
    }
    tiles.add_layer(layer).unwrap();
    tiles
}

pub fn at(x: f32, y: f32) -> Transform {
    Transform::at(vec2(x, y))
}

pub fn square(side: f32) -> Collider {
    Collider::new(Shape::Box(Vec2::splat(side)))
}

pub fn slab(width: f32, height: f32) -> Collider {
    Collider::new(Shape::Box(vec2(width, height)))
}

#[track_caller]
pub fn spawn(world: &mut World, what: impl Spawnable) -> Actor {
    world.edit(|cx| cx.spawn(what)).unwrap()
}

#[track_caller]
pub fn write<T: Controller>(world: &mut World, node: Actor, change: impl FnOnce(&mut T)) {
    world.edit(|cx| cx.of_mut(node).map(change)).unwrap();
}

pub fn put(world: &mut World, node: Actor, x: f32, y: f32) {
    write(world, node, |transform: &mut Transform| transform.position = vec2(x, y));
}

/// Takes the log so far, as the hearer, the event and the other's node.
pub fn heard(world: &mut World) -> Vec<(Actor, Heard, Actor)> {
    let log = world.edit(|cx| std::mem::take(cx.resource_mut::<Log>().unwrap()));
    log.0.into_iter().map(|(me, heard, _, other)| (me, heard, other)).collect()
}

/// A world, and copies of it that must go on exactly as it does.
pub struct Copies {
    clone: World,
    restored: World,
    loaded: World,
    /// It builds its caches afresh in each tick.
    forgetful: World,
}

impl Copies {
    pub fn of(world: &World) -> Self {
        let [clone, mut restored, forgetful] = [(); 3].map(|()| world.clone());
        let snapshot = world.snapshot();
        let loaded = World::from_bytes(world.app(), &world.to_bytes().unwrap()).unwrap();
        restored.on_fault(|_| {});
        (0..2).for_each(|_| restored.step(&Inputs::new()));
        restored.restore(&snapshot);
        let mut copies = Self { clone, restored, loaded, forgetful };
        for copy in copies.all() {
            copy.on_fault(|_| {});
        }
        copies
    }

    pub fn all(&mut self) -> [&mut World; 4] {
        [&mut self.clone, &mut self.restored, &mut self.loaded, &mut self.forgetful]
    }

    /// Runs the tick that the original has just run, and compares each copy with it.
    #[track_caller]
    pub fn follow(&mut self, original: &World) {
        self.forgetful.drop_caches();
        let checksum = original.checksum();
        for (number, copy) in self.all().into_iter().enumerate() {
            copy.step(&Inputs::new());
            assert!(copy.checksum() == checksum, "copy {number}, tick {}: {:?}", copy.tick(), copy.diff(original));
        }
    }
}

#[track_caller]
pub fn assert_near(found: Vec2, x: f32, y: f32) {
    assert!(found.distance(vec2(x, y)) < 0.01, "{found} is not ({x}, {y})");
}
