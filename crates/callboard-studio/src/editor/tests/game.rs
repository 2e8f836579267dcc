//! A small game that has one of everything that the editor shows.

use std::path::Path;

use callboard_2d::{AddSpriteSheets, Images, Layer, LayerNames, Plugin2d, Rect, Sounds, SpriteSheet, Transform, Vec2};
use callboard_chart::AddCharts;
use callboard_core::*;
use serde::{Deserialize, Serialize};

pub const PREFABS: &str = r#"// What the yard is made of.
(
    format: 1,
    prefabs: {
        "crate": (controllers: [Transform(), Figure(shape: Box((32, 32)))]),
        "walker": (controllers: [Transform(), Figure(shape: Box((16, 16))), Walker(speed: 1), Gait(Walking)]),
        "cart": (controllers: [Transform(), Figure()], parts: [(name: "wheel", controllers: [Transform()])]),
        "door": (controllers: [Transform(), Statechart(chart: "door")]),
        "slab": (controllers: [Transform(), Slab(width: 16)]),
        "nest": (controllers: [Transform(), Nest]),
    },
)
"#;

pub const LEVEL: &str = r#"// The yard.
(
    format: 1,
    actors: [
        // Our hero.
        (prefab: "walker", name: "ann", controllers: [Transform(position: (0, 0))]),
        (prefab: "crate",   name: "box", controllers: [Transform(position: (96, 64))]), // Heavy.
    ],
)
"#;

const DOOR: &str = r#"<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0">
<state id="whole">
  <state id="shut"><onentry><send event="swing" delay="200ms"/></onentry><transition event="swing" target="open"/></state>
  <state id="open"/>
</state></scxml>"#;

const HEN: &str =
    r#"(format: 1, frame: (1, 1), columns: 1, clips: {"peck": (frames: [0], fps: 1), "strut": (frames: [0], fps: 2)})"#;

const HOP: Button = Button::new("hop");

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Mood {
    #[default]
    Calm,
    Wild {
        anger: u8,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Walker {
    pub speed: f32,
    pub mood: Mood,
    pub friend: Option<Actor>,
    pub stops: Vec<u32>,
    /// The tick in which it fails, and the one in which it ends.
    pub trips_at: u32,
    pub leaves_at: u32,
}

/// Stands for the game's code: another build has another.
struct Stride(f32);

impl Controller for Walker {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let (stride, hops) = (cx.service::<Stride>()?.0, cx.input_of(Player::FIRST).pressed(HOP));
        let position = &mut cx.get_mut::<Transform>()?.position;
        position.x += self.speed * stride;
        position.y -= f32::from(hops);
        if cx.tick() == u64::from(self.leaves_at) {
            cx.destroy(cx.me());
        }
        if cx.tick() == u64::from(self.trips_at) { Err(Error::msg("tripped")) } else { Ok(()) }
    }

    fn end_play(&mut self, _: EndReason, _: &mut Cx) -> Result {
        self.speed = 0.0;
        Ok(())
    }
}

/// Spawns a walker, and stops simulating.
#[derive(Clone, Serialize, Deserialize)]
struct Nest;

impl Controller for Nest {
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        cx.set_culled(cx.me(), Cull::Simulation, true)?;
        Ok(cx.spawn(Spawn::prefab("walker").named("chick")).map(drop)?)
    }
}

/// Its `construct` adjusts one field, and overwrites another and a variable.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Slab {
    pub width: f32,
    pub area: f32,
}

impl Script for Slab {
    fn construct(&mut self, cx: &mut Cx) -> Result {
        self.width = self.width.max(8.0);
        self.area = self.width * 2.0;
        Ok(cx.set_var(cx.me(), "solid", 1.0)?)
    }
}

/// It has no default, and refuses a blank.
#[derive(Clone, Serialize, Deserialize)]
pub struct Lives {
    pub left: std::num::NonZeroU8,
}

impl Controller for Lives {}

#[derive(Clone, Serialize, Deserialize)]
pub struct Weather {
    pub wind: u8,
}

/// Has a field for each kind of handle and picker that a game can ask for.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Patrol {
    pub route: Vec<Vec2>,
    pub post: Option<Vec2>,
    pub sight: Option<f32>,
    pub beat: Option<Rect>,
    pub drops: String,
    pub laps: u32,
}

impl Controller for Patrol {
    fn describe(this: &mut Describe<Self>) {
        this.hint("route", FieldHint::Path).hint("post", FieldHint::WorldPoint).hint("sight", FieldHint::Radius);
        this.hint("beat", FieldHint::Area).hint("drops", FieldHint::Prefab).hint("laps", FieldHint::Internal);
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Span {
    pub from: f32,
    pub to: f32,
}

/// The default of its `span` is not that of the span's own type.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Plank {
    pub width: f32,
    pub depth: f32,
    pub span: Span,
}

impl Default for Plank {
    fn default() -> Self {
        Self { width: 32.0, depth: 16.0, span: Span { from: 1.0, to: 2.0 } }
    }
}

impl Controller for Plank {
    fn describe(this: &mut Describe<Self>) {
        this.hint("width", FieldHint::Width).hint("depth", FieldHint::Height);
    }
}

/// It does not load without its link.
#[derive(Clone, Serialize, Deserialize)]
pub struct Lever {
    pub opens: Actor,
}

impl Controller for Lever {}

pub struct Gait;
impl MachineKind for Gait {}

#[derive(Clone, Serialize, Deserialize)]
struct Walking;
impl State for Walking {
    type Machine = Gait;
}

#[derive(Clone, Serialize, Deserialize)]
struct Resting;
impl State for Resting {
    type Machine = Gait;
    fn describe(this: &mut DescribeState<Self>) {
        this.from::<Walking>().after(secs(0.5), |_| Some(Resting));
    }
}

/// The game, with its files in `folder`. A stride other than 1 also comes with another button before the old one.
pub fn app(folder: &Path, stride: f32) -> App {
    let read = |name| Source::read(folder.join(name)).unwrap();
    let mut app = App::builder();
    if stride != 1.0 {
        app.button(Button::new("duck"), ["X"]);
    }
    app.name("Yard").plugin(Plugin2d).button(HOP, ["Space"]).service(Stride(stride));
    app.controller::<Walker>("Walker").controller::<Nest>("Nest").controller::<Lives>("Lives");
    app.controller::<Slab>("Slab")
        .controller::<Patrol>("Patrol")
        .controller::<Plank>("Plank")
        .controller::<Lever>("Lever");
    app.service_mut::<LayerNames>().set(Layer::new(1), "heroes").set(Layer::new(2), "pests");
    app.service_mut::<Sounds>().embed("creak", b"").embed("thud", b"");
    let dot = || crate::decode::tests::png(1, png::ColorType::Grayscale, png::BitDepth::Eight, &[255]);
    app.service_mut::<Images>().embed("moss", dot()).embed("stone", dot()).embed("art/stone.png", dot());
    app.sprite_sheet("hen", SpriteSheet::from_ron("moss", &Source::new("hen.clips.ron", HEN)).unwrap());
    let draw = |_: &_, area: callboard_2d::Rect, _: &_| {
        vec![callboard_2d::Mark::Dot(area.center(), callboard_2d::Color::WHITE)]
    };
    app.bind_many(move |_| Ok(std::sync::Arc::new(callboard_2d::Overlay { name: "Middle", draw })));
    app.machine::<Gait>("Gait").state::<Walking>("Walking").state::<Resting>("Resting");
    app.resource("Weather", Weather { wind: 1 }).chart_file("door", Source::new("door.scxml", DOOR));
    app.prefab_file(read("prefabs.ron")).level_file("yard", read("yard.ron")).first_level("yard");
    app.level("coded", Level::new().place(Prefab::extending("crate").named("fixed"))).build().unwrap()
}
