//! A second small game, with a hero, sections that are streamed in, and start hooks that work things out.

use callboard_2d::{Camera, Collider, Shape, Transform};
use serde::{Deserialize, Serialize};

use super::rig::*;

pub const PIECES: &str = r#"(format: 1, prefabs: {
    "hero": (controllers: [Transform(), Walker()]),
    "floor": (controllers: [Transform(), Collider(), Floor(width: 16, depth: 4)], parts: [(name: "edge", controllers: [Transform()])]),
    "pile": (controllers: [Transform()], children: [(prefab: "post")]),
    "post": (controllers: [Transform(), Figure()]),
    "fence": (controllers: [Transform(), Fence(posts: 2, gap: 10)]),
})"#;

pub const SECTION: &str = r#"(format: 1, actors: [
    (prefab: "floor", name: "ledge"), // Mind the gap.
    (prefab: "crate", name: "loot"),
    (prefab: "pile"),
])"#;

const TRACK: &str = r#"(format: 1, actors: [
    (prefab: "crate"),
    (name: "eye", controllers: [Transform(), Camera()]),
    (name: "gate", controllers: [Transform(position: (7, 7)), Gate(friend: Link("mascot"))]),
    (name: "mascot", controllers: [Transform()]),
])"#;

/// Gives each player a hero, and opens its level again when one hops.
#[derive(Clone, Serialize, Deserialize)]
struct Gate {
    friend: Option<Actor>,
}

fn admit(player: Player, cx: &mut Cx) -> Result {
    let hero = cx.spawn(Spawn::prefab("hero").named("hero").with(Transform::at(cx.world_position(cx.me())?)))?;
    Ok(cx.possess(player, hero)?)
}

impl Script for Gate {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, joined: &PlayerJoined, cx| admit(joined.player, cx));
    }

    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        if let Some(friend) = self.friend {
            cx.set_tag(friend, "greeted", true)?;
        }
        cx.players().collect::<Vec<_>>().into_iter().try_for_each(|player| admit(player, cx))
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        if cx.input_of(Player::FIRST).pressed(Button::new("hop")) {
            let level = cx.levels().next().map(|(_, name)| name.to_owned()).unwrap_or_default();
            cx.open_level(&level)?;
        }
        Ok(())
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Floor {
    pub width: f32,
    pub depth: f32,
    pub is_icy: bool,
    /// How much more it bears. `begin_play` works it out, and tests change it as play would.
    pub strength: f32,
}

impl Script for Floor {
    fn construct(&mut self, cx: &mut Cx) -> Result {
        if self.depth < 0.0 {
            return Err(Error::msg("a floor has no negative depth"));
        }
        self.width = self.width.max(8.0);
        let scale = cx.var::<f32>(cx.me(), "scale").unwrap_or(1.0);
        cx.get_mut::<Collider>()?.shape = Shape::Box(vec2(self.width, self.depth) * scale);
        if let Some(edge) = cx.children(cx.me()).next() {
            cx.of_mut::<Transform>(edge)?.position.x = self.width;
        }
        // Nothing here takes these away again, as a `construct` that always gets fresh values need not.
        if self.is_icy {
            cx.set_tag(cx.me(), "slippery", true)?;
            cx.add(cx.me(), Camera::default())?;
        }
        Ok(())
    }

    fn begin_play(&mut self, _: &mut Cx) -> Result {
        self.strength += self.depth * 10.0;
        Ok(())
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Fence {
    posts: u8,
    gap: f32,
    pub made: Vec<Actor>,
}

impl Script for Fence {
    fn construct(&mut self, cx: &mut Cx) -> Result {
        for nth in 0..self.posts {
            let at = Transform::at(vec2(f32::from(nth) * self.gap, 0.0));
            self.made.push(cx.spawn(Spawn::prefab("post").with(at).parent(cx.me()))?);
        }
        Ok(())
    }
}

/// Streams in two copies of the section, and spawns a floor from a prefab and one from values.
#[derive(Clone, Serialize, Deserialize)]
struct Builder;

impl Controller for Builder {
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        for name in ["near", "far"] {
            let anchor = cx.spawn(Spawn::new(Transform::default()).named(name))?;
            cx.add_level_under("section", anchor)?;
        }
        let floor = Floor { width: 30.0, depth: 6.0, ..Floor::default() };
        cx.spawn(Spawn::prefab("floor").named("poured").with(floor.clone()))?;
        cx.spawn(Spawn::new((Transform::default(), Collider::default(), floor)).named("bare"))?;
        Ok(())
    }
}

/// The first game with this one's types and files, which are beside its own.
pub fn app(game: &App, rig_folder: &std::path::Path) -> Result<App> {
    let mut app = game.to_builder();
    app.controller::<Gate>("Gate").controller::<Floor>("Floor").controller::<Fence>("Fence");
    app.controller::<Builder>("Builder").prefab_file(Source::read(rig_folder.join("pieces.ron"))?);
    app.level_file("section", Source::read(rig_folder.join("section.ron"))?);
    Ok(app.level_file("track", Source::new("track.ron", TRACK)).build()?)
}

/// An editor of this game, whose open level has these placements.
pub fn rig(actors: &str) -> Rig {
    let mut rig = Rig::new();
    let level = format!("(format: 1, actors: [{actors}])");
    for (name, text) in [("pieces.ron", PIECES), ("section.ron", SECTION), ("next.ron", &level)] {
        std::fs::write(rig.path(name), text).unwrap();
    }
    reopen(&mut rig, |app, host, file| Editor::new(app, Some(file), host));
    rig
}

/// Starts the editor of this game again. `open` also gets the open level's file.
pub fn reopen(rig: &mut Rig, open: impl FnOnce(&App, Host, &std::path::Path) -> Result<Editor>) -> &mut Rig {
    let (folder, file) = (rig.path(""), rig.path("next.ron"));
    rig.restart(1.0, |game, host| open(&app(game, &folder)?, host, &file))
}

/// The size of a node's collider.
pub fn size(world: &World, node: Actor) -> Vec2 {
    let Shape::Box(size) = world.of::<Collider>(node).unwrap().shape else { panic!("it is no box") };
    size
}
