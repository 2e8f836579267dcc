//! A save, or a running world, follows a patch in all that play has not changed.

mod fields;
mod model;
mod placements;
mod random;
mod types;
mod waits;

use callboard_core::*;

/// Declares plain data. A test adds the traits that it needs.
macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        $item
    )*};
}
use data;

data! {
    #[serde(default)]
    struct Stats { speed: i32, health: i32, gold: i32 }
    #[serde(default)]
    struct Spot { at: (i32, i32) }
    #[serde(default)]
    struct Switch { target: Option<Actor>, exit: Option<Link>, route: Vec<i32> }
    /// It logs its start, and its end with the reason.
    struct Coin;
    struct Shield;
    /// Its start hooks work out its `Reach`, spawn a marker under it, and raise an effect.
    #[serde(default)]
    struct Ground { width: i32, marker: Option<Actor> }
    #[serde(default)]
    struct Reach { constructed: i32, begun: i32 }
    struct Marker;
    struct Thud;
    /// It counts itself in the `Stats::gold` of the actor named `bank`.
    struct Deposit;
    /// Kept from one life to the next.
    #[serde(default)]
    struct Wear { level: i32, limit: i32 }
    struct Log(Vec<String>);
}

impl Controller for Stats {}
impl Controller for Spot {}
impl Controller for Switch {}
impl Controller for Reach {}
impl Controller for Marker {}

fn log(cx: &mut WorldCx, line: impl Into<String>) -> Result {
    cx.resource_mut::<Log>()?.0.push(line.into());
    Ok(())
}

impl Controller for Coin {
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        log(cx, "coin began")
    }
    fn end_play(&mut self, reason: EndReason, cx: &mut Cx) -> Result {
        log(cx, format!("coin {reason:?}"))
    }
}

impl Controller for Shield {
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        log(cx, "shield began")
    }
    fn end_play(&mut self, reason: EndReason, cx: &mut Cx) -> Result {
        log(cx, format!("shield {reason:?}"))
    }
}

impl Script for Ground {
    fn construct(&mut self, cx: &mut Cx) -> Result {
        let me = cx.me();
        cx.get_mut::<Reach>()?.constructed = 2 * self.width;
        self.marker = Some(cx.spawn(Spawn::new(Marker).parent(me))?);
        cx.effect(Thud);
        Ok(())
    }
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        cx.get_mut::<Reach>()?.begun = 3 * self.width;
        Ok(())
    }
}

impl Controller for Deposit {
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        let bank = cx.find("bank")?;
        cx.of_mut::<Stats>(bank)?.gold += 1;
        Ok(())
    }
}

impl Controller for Wear {
    fn describe(this: &mut Describe<Self>) {
        this.kept();
    }
}

const PREFABS: &str = r#"
    "coin": (controllers: [Coin, Spot]),
    "hero": (name: "hero", persistent: true, controllers: [Spot, Stats(speed: 90, health: 10)]),
    "ground": (controllers: [Ground(width: 10), Reach]),
    "torch": (controllers: [Spot, Marker]),"#;

/// A game with these prefabs, which opens the level `a` of these placements. Its level `b` is empty.
fn game(prefabs: &str, placements: &str) -> AppBuilder {
    let mut app = App::builder();
    app.controller::<Stats>("Stats").controller::<Spot>("Spot").controller::<Switch>("Switch");
    app.controller::<Coin>("Coin").controller::<Shield>("Shield").controller::<Ground>("Ground");
    app.controller::<Reach>("Reach").controller::<Marker>("Marker").controller::<Deposit>("Deposit");
    app.controller::<Wear>("Wear").effect::<Thud>("Thud").resource("Log", Log::default());
    app.prefab_file(Source::new("prefabs.ron", format!("(format: 1, prefabs: {{{prefabs}}})")));
    app.level_file("a", Source::new("a.ron", format!("(format: 1, actors: [{placements}])")));
    app.level("b", Level::new()).first_level("a");
    app
}

fn start(app: &AppBuilder) -> World {
    World::builder(&app.build().unwrap()).on_fault(|fault| panic!("{fault}")).start()
}

/// Opens a save of the world in another build.
#[track_caller]
fn loaded(world: &World, app: &AppBuilder) -> (World, PatchReport) {
    let (mut loaded, report) =
        World::from_bytes_with_report(&app.build().unwrap(), &world.to_bytes().unwrap()).unwrap();
    loaded.validate().unwrap();
    loaded.on_fault(|fault| panic!("{fault}"));
    (loaded, report)
}

/// The world under other content, with only what the patch has set off in its log. Loading a save and reloading a
/// running world must come to the very same.
#[track_caller]
fn patched(world: &World, app: &AppBuilder) -> World {
    let mut reloaded = world.clone();
    reloaded.edit(|cx| cx.resource_mut::<Log>().unwrap().0.clear());
    let (loaded, _) = loaded(&reloaded, app);
    reloaded.reload(loaded.app()).unwrap();
    assert_eq!(reloaded.diff(&loaded), Ok(vec![]));
    assert_eq!((reloaded.checksum(), reloaded.fault_count()), (loaded.checksum(), 0));
    loaded
}

fn logged(world: &World) -> &[String] {
    &world.resource::<Log>().unwrap().0
}

/// Placements of a prefab along a line.
fn row(prefab: &str, places: impl IntoIterator<Item = i32>) -> String {
    places.into_iter().map(|x| format!(r#"(prefab: "{prefab}", controllers: [Spot(at: ({x}, 0))]),"#)).collect()
}

/// Where the living coins are, from left to right.
fn coins(world: &World) -> Vec<i32> {
    let mut places: Vec<_> = world.actors::<Coin>().map(|coin| world.of::<Spot>(coin).unwrap().at.0).collect();
    places.sort_unstable();
    places
}

fn at(world: &World, x: i32) -> Actor {
    world.actors::<Spot>().find(|&actor| world.of::<Spot>(actor).unwrap().at.0 == x).unwrap()
}

fn collect(world: &mut World, x: i32) {
    let coin = at(world, x);
    world.edit(|cx| cx.destroy(coin));
}
