//! Run this when you want to know which hook comes when, or which one a piece of code belongs in.
//!
//! One actor, with a script and two controllers that write every hook, starts along each of the four paths, plays for
//! one tick and one frame, and is destroyed. Each hook prints the path, who it is, and its own name.
//!
//! The `duplicated` path follows the copy that play-in-editor makes. Its original stays in the edited world, where it
//! has had the hooks of the `loaded` path as far as `construct`.

use callboard::{Frame, LocalRunner, prelude::*};
use std::sync::{Mutex, PoisonError};

#[derive(Clone, Serialize, Deserialize)]
struct Hero;

#[derive(Clone, Serialize, Deserialize)]
struct First;

#[derive(Clone, Serialize, Deserialize)]
struct Second;

/// Writes hooks that only say that they ran.
macro_rules! hooks {
    ($who:literal: $($hook:ident($($argument:ty)?)),*) => {$(
        fn $hook(&mut self, $(_: $argument,)? cx: &mut Cx) -> Result {
            say(cx, $who, stringify!($hook))
        }
    )*};
}

/// Every hook that controllers and scripts share.
macro_rules! shared_hooks {
    ($who:literal) => {
        hooks!($who: pool_spawned(), awake(), init(), scene_awake(), scene_start(), begin_play());
        hooks!($who: input(&mut Input), before_simulate(), simulate(), after_simulate());
        hooks!($who: end_play(EndReason), pool_despawned(), clear());

        fn render(&self, cx: &mut RenderCx) -> Result {
            say(cx, $who, "render")
        }

        fn after_render(&self, cx: &mut RenderCx) -> Result {
            say(cx, $who, "after_render")
        }
    };
}

impl Script for Hero {
    fn describe(this: &mut Describe<Self>) {
        // Only a possessed actor gets the `input` hook.
        this.on(|_, joined: &PlayerJoined, cx| Ok(cx.possess(joined.player, cx.me())?));
    }

    shared_hooks!("script");
    hooks!("script": created(), post_load(u32), construct(), post_duplicate(), post_init());
    hooks!("script": post_clear(), begin_destroy(), finish_destroy());

    fn ready_to_finish_destroy(&mut self, cx: &mut Cx) -> Result<bool> {
        say(cx, "script", "ready_to_finish_destroy").map(|()| true)
    }
}

impl Controller for First {
    shared_hooks!("first");
}

impl Controller for Second {
    shared_hooks!("second");
}

/// The path that a world shows, once it shows one.
#[derive(Clone, Serialize, Deserialize)]
struct Path(Option<String>);

/// What has been printed. Gameplay never reads it, so it can be a service.
#[derive(Default)]
struct Printed(Mutex<Vec<String>>);

fn say(cx: &impl Inspect, who: &str, hook: &str) -> Result {
    if let Some(path) = &cx.resource::<Path>()?.0 {
        let line = format!("{path} {who} {hook}");
        println!("{line}");
        cx.service::<Printed>()?.0.lock().unwrap_or_else(PoisonError::into_inner).push(line);
    }
    Ok(())
}

fn app() -> Result<App, BuildError> {
    App::builder()
        .controller::<Hero>("Hero")
        .controller::<First>("First")
        .controller::<Second>("Second")
        .resource("Path", Path(None))
        .service(Printed::default())
        .prefab("hero", Prefab::new().named("hero").with((Hero, First, Second)))
        .prefab("pooled hero", Prefab::extending("hero").pooled(Pool::new()))
        .level("stage", Level::new().place(Prefab::extending("hero")))
        .build()
}

fn show(path: &str, mut world: World) -> Result<World> {
    world.edit(|cx| cx.resource_mut().map(|shown| *shown = Path(Some(path.into()))))?;
    Ok(world)
}

fn play_and_destroy(world: World) -> Result {
    let mut runner = LocalRunner::new(world);
    runner.tick();
    runner.world_mut().render(Frame::new(0.0, 0.0));
    runner.world_mut().edit(|cx| cx.find("hero").map(|hero| cx.destroy(hero)))?;
    // Collection comes at the end of the next tick.
    runner.tick();
    Ok(())
}

fn run(app: &App) -> Result {
    let mut world = show("spawned", World::new(app, 0))?;
    world.edit(|cx| cx.spawn(Spawn::prefab("hero")))?;
    play_and_destroy(world)?;

    let mut world = show("loaded", World::new(app, 0))?;
    world.edit(|cx| cx.open_level("stage"))?;
    play_and_destroy(world)?;

    let mut edited = World::builder(app).edited();
    edited.edit(|cx| cx.open_level("stage"))?;
    play_and_destroy(World::builder(app).play(&show("duplicated", edited)?)?)?;

    let mut world = show("pooled", World::new(app, 0))?;
    world.edit(|cx| cx.spawn(Spawn::prefab("pooled hero")))?;
    play_and_destroy(world)
}

fn main() -> Result {
    run(&app()?)
}

#[test]
fn each_path_has_its_hooks_in_order() -> Result {
    let each = |order: [&str; 3], hooks: &[&str]| -> Vec<String> {
        hooks.iter().flat_map(|hook| order.map(|who| format!("{who} {hook}"))).collect()
    };
    let all = |hooks| each(["script", "first", "second"], hooks);
    let reversed = |hooks| each(["script", "second", "first"], hooks);
    let script = |hooks: &[&str]| hooks.iter().map(|hook| format!("script {hook}")).collect::<Vec<_>>();

    let spawn = [all(&["awake"]), script(&["created", "construct"])].concat();
    let load = [all(&["awake"]), script(&["post_load", "construct"])].concat();
    let life = [
        all(&["init"]),
        script(&["post_init"]),
        all(&["scene_awake", "scene_start"]),
        each(["first", "second", "script"], &["begin_play"]),
        all(&["input", "before_simulate", "simulate", "after_simulate", "render", "after_render"]),
        reversed(&["end_play"]),
    ]
    .concat();
    let clear = [reversed(&["clear"]), script(&["post_clear"])].concat();
    let collect = script(&["begin_destroy", "ready_to_finish_destroy", "finish_destroy"]);
    let paths = [
        ("spawned", vec![spawn.clone(), life.clone(), clear.clone(), collect.clone()]),
        ("loaded", vec![load, life.clone(), clear.clone(), collect.clone()]),
        ("duplicated", vec![script(&["post_duplicate"]), life.clone(), clear.clone(), collect]),
        ("pooled", vec![all(&["pool_spawned"]), spawn, life, reversed(&["pool_despawned"]), clear]),
    ];
    let lines = paths.iter().flat_map(|(path, steps)| steps.iter().flatten().map(move |line| format!("{path} {line}")));

    let app = app()?;
    run(&app)?;
    assert_eq!(*app.service::<Printed>()?.0.lock().unwrap(), lines.collect::<Vec<_>>());
    Ok(())
}
