//! Stream levels when a world is too large to simulate whole, and use a [`Link`] for whatever refers into a level that
//! comes and goes.
//!
//! A hero walks from the village to the cave and back, twice. The cave is loaded only while the hero is near. A lever
//! in the village is linked to the cave's gate, and finds it exactly while the cave is in. The cave's dog is
//! persistent: it outlives its level, and is not placed again when that comes back.

use callboard::{Inputs, prelude::*};

const VILLAGE: &str = r#"(
    format: 1,
    actors: [
        (name: "lever", controllers: [Lever(gate: Link("cave", "gate"))]),
        (controllers: [Streamer(level: "cave", hero: Link("hero"), beyond: 25)]),
        (name: "hero", controllers: [Walker(x: 0, speed: 1, turn_at: 50)]),
    ],
)"#;

const CAVE: &str = r#"(
    format: 1,
    actors: [
        (name: "gate", controllers: [Herald, Gate(open: false)]),
        (name: "dog", persistent: true, controllers: [Herald]),
    ],
)"#;

/// An effect: a line for the host to print.
#[derive(Clone, Serialize, Deserialize)]
struct Say(String);

/// Walks to and fro, by `speed` in each tick.
#[derive(Clone, Serialize, Deserialize)]
struct Walker {
    x: i32,
    speed: i32,
    turn_at: i32,
}

impl Controller for Walker {
    fn simulate(&mut self, _: &mut Cx) -> Result {
        self.x += self.speed;
        if self.x <= 0 || self.x >= self.turn_at {
            self.speed = -self.speed;
        }
        Ok(())
    }
}

/// Keeps a level in while the hero is beyond a point.
#[derive(Clone, Serialize, Deserialize)]
struct Streamer {
    level: String,
    /// A plain handle will do for an actor in the same level, since both are placed together.
    hero: Actor,
    beyond: i32,
    #[serde(default)]
    loaded: Option<LevelId>,
}

impl Controller for Streamer {
    fn after_simulate(&mut self, cx: &mut Cx) -> Result {
        let near = cx.of::<Walker>(self.hero)?.x > self.beyond;
        // Either change is made at the end of this tick.
        if near && self.loaded.is_none() {
            self.loaded = Some(cx.add_level(&self.level)?);
        } else if !near && let Some(level) = self.loaded.take() {
            cx.remove_level(level)?;
        }
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Pull;

#[derive(Clone, Serialize, Deserialize)]
struct Lever {
    /// The gate gets a new handle each time that the cave comes in, so the lever keeps its link instead.
    gate: Link,
}

impl Controller for Lever {
    fn describe(this: &mut Describe<Self>) {
        this.on(Self::pull);
    }

    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        cx.every(cx.ticks(45), Pull)?;
        Ok(())
    }
}

impl Lever {
    fn pull(&mut self, _: &Pull, cx: &mut Cx) -> Result {
        let outcome = match cx.follow(&self.gate) {
            Some(gate) => {
                let gate = cx.of_mut::<Gate>(gate)?;
                gate.open = !gate.open;
                if gate.open { "opens the gate" } else { "shuts the gate" }
            }
            None => "finds no gate",
        };
        cx.effect(Say(format!("the lever {outcome}")));
        Ok(())
    }
}

/// It is placed afresh with its level. What should outlast that belongs in a resource.
#[derive(Clone, Serialize, Deserialize)]
struct Gate {
    open: bool,
}

impl Controller for Gate {}

/// Says when its actor comes and goes.
#[derive(Clone, Serialize, Deserialize)]
struct Herald;

impl Controller for Herald {
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        cx.effect(Say(format!("the {} begins play", cx.name(cx.me()).unwrap_or("actor"))));
        Ok(())
    }

    fn end_play(&mut self, reason: EndReason, cx: &mut Cx) -> Result {
        cx.effect(Say(format!("the {} ends: {reason:?}", cx.name(cx.me()).unwrap_or("actor"))));
        Ok(())
    }
}

fn app() -> Result<App, BuildError> {
    App::builder()
        .controller::<Walker>("Walker")
        .controller::<Streamer>("Streamer")
        .controller::<Lever>("Lever")
        .controller::<Gate>("Gate")
        .controller::<Herald>("Herald")
        .event::<Pull>("Pull")
        .effect::<Say>("Say")
        .level_file("village", Source::new("village.ron", VILLAGE))
        .level_file("cave", Source::new("cave.ron", CAVE))
        .first_level("village")
        .build()
}

fn play() -> Result<Vec<String>> {
    let mut world = World::new(&app()?, 0);
    for _ in 0..200 {
        world.step(&Inputs::new());
    }
    world.shut_down(EndReason::Quit);
    let said = |effect: callboard::Effect| Some(format!("tick {}: {}", effect.tick(), effect.get::<Say>()?.0));
    Ok(world.take_effects().filter_map(said).collect())
}

fn main() -> Result {
    println!("{}", play()?.join("\n"));
    Ok(())
}

#[test]
fn the_link_follows_the_cave_in_and_out_and_the_dog_is_placed_once() -> Result {
    let expected = [
        "tick 26: the gate begins play",
        "tick 26: the dog begins play",
        "tick 45: the lever opens the gate",
        "tick 75: the gate ends: RemovedFromWorld",
        "tick 90: the lever finds no gate",
        "tick 126: the gate begins play",
        "tick 135: the lever opens the gate",
        "tick 175: the gate ends: RemovedFromWorld",
        "tick 180: the lever finds no gate",
        "tick 200: the dog ends: Quit",
    ];
    assert_eq!(play()?, expected);
    Ok(())
}
