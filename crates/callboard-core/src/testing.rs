//! Helpers for a game's own tests.

use crate::app::App;
use crate::base::{Data, Player};
use crate::report::{Effect, Fault, Trace};
use crate::runner::LocalRunner;
use crate::world::{Pad, World, WorldBuilder};
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// A world with one player, or as many as [`join`](Self::join), for tests. It derefs to the [`World`].
///
/// It traces every hook, validates the world after each tick, and fails the test on any fault that the test has not
/// asked for with [`allow_faults`](Self::allow_faults).
///
/// ```
/// # use callboard_core::{testing::TestWorld, *};
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Fuse;
/// # impl Controller for Fuse {
/// #     fn begin_play(&mut self, cx: &mut Cx) -> Result { cx.set_life_span(secs(1.0)); Ok(()) }
/// #     fn end_play(&mut self, _: EndReason, _: &mut Cx) -> Result { Ok(()) }
/// # }
/// let mut world = TestWorld::new(&App::builder().controller::<Fuse>("Fuse").build()?);
/// world.edit(|cx| cx.spawn(Spawn::new(Fuse).named("bomb")))?;
/// world.run(60);
/// assert_eq!(world.trace(), ["bomb Fuse.begin_play", "bomb Fuse.end_play(LifeSpanExpired)"]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct TestWorld {
    runner: LocalRunner,
    faults: Arc<Mutex<Vec<Fault>>>,
    faults_allowed: bool,
    /// Whose buttons the test presses.
    player: Player,
    effects: Vec<Effect>,
}

impl TestWorld {
    /// A world with seed 0 that has begun play. Its player joins in the first tick.
    pub fn new(app: &App) -> Self {
        Self::with(app, WorldBuilder::start)
    }

    /// A world that `make` finishes, such as `|world| world.seed(7).start()` or `WorldBuilder::edited`.
    pub fn with(app: &App, make: impl FnOnce(WorldBuilder) -> World) -> Self {
        let faults = Arc::<Mutex<Vec<Fault>>>::default();
        let sink = faults.clone();
        let world = make(World::builder(app).tracing(true).on_fault(move |fault| lock(&sink).push(fault.clone())));
        Self {
            runner: LocalRunner::new(world),
            faults,
            faults_allowed: false,
            player: Player::FIRST,
            effects: Vec::new(),
        }
    }

    /// Lets faults happen. Read them with [`faults`](Self::faults).
    pub fn allow_faults(&mut self) -> &mut Self {
        self.faults_allowed = true;
        self
    }

    /// Takes the faults so far, as text.
    pub fn faults(&mut self) -> Vec<String> {
        lock(&self.faults).drain(..).map(|fault| fault.to_string()).collect()
    }

    /// Runs this many ticks.
    #[track_caller]
    pub fn run(&mut self, ticks: u32) -> &mut Self {
        for _ in 0..ticks {
            self.effects.extend_from_slice(self.runner.tick());
            self.check();
        }
        self
    }

    /// Runs ticks until `done` holds, and returns how many that took. It fails the test after `most`.
    #[track_caller]
    pub fn run_until(&mut self, most: u32, mut done: impl FnMut(&World) -> bool) -> u32 {
        for ticks in 0..most {
            if done(self) {
                return ticks;
            }
            self.run(1);
        }
        assert!(done(self), "it did not happen within {most} ticks");
        most
    }

    /// Runs one frame of this length: the ticks that are due, and the render hooks.
    #[track_caller]
    pub fn frame(&mut self, elapsed: Duration) -> &mut Self {
        self.effects.extend_from_slice(self.runner.frame(elapsed));
        self.check();
        self
    }

    /// Has another player join in the next tick.
    pub fn join(&mut self, player: Player) -> &mut Self {
        self.runner.join(player);
        self
    }

    /// Has a player leave in the next tick.
    pub fn leave(&mut self, player: Player) -> &mut Self {
        self.runner.leave(player);
        self
    }

    /// Makes the presses that follow, and the [`pad`](Self::pad), this player's. It fails the test unless they have joined.
    #[track_caller]
    pub fn play_as(&mut self, player: Player) -> &mut Self {
        assert!(self.runner.players().any(|other| other == player), "{player} has not joined");
        self.player = player;
        self
    }

    /// Holds a button down.
    #[track_caller]
    pub fn press(&mut self, button: impl AsRef<str>) -> &mut Self {
        self.set(button.as_ref(), true)
    }

    /// Lets a button go.
    #[track_caller]
    pub fn release(&mut self, button: impl AsRef<str>) -> &mut Self {
        self.set(button.as_ref(), false)
    }

    /// Presses a button for the next tick, and lets it go for the one after.
    #[track_caller]
    pub fn tap(&mut self, button: impl AsRef<str>) -> &mut Self {
        self.press(&button).release(button)
    }

    #[track_caller]
    fn set(&mut self, button: &str, down: bool) -> &mut Self {
        if let Err(refusal) = self.pad().set(button, down) {
            panic!("{refusal}");
        }
        self
    }

    /// The player's pad, for axes, keys and commands.
    pub fn pad(&mut self) -> &mut Pad {
        self.runner.pad_of(self.player)
    }

    /// The runner, for its pause, speed and autopilot.
    pub fn runner(&mut self) -> &mut LocalRunner {
        &mut self.runner
    }

    /// Takes the effects of this type that have been raised.
    pub fn effects<E: Data>(&mut self) -> Vec<E> {
        self.effects.extend(self.runner.world_mut().take_effects());
        self.effects
            .extract_if(.., |effect| effect.get::<E>().is_some())
            .filter_map(|effect| effect.get().cloned())
            .collect()
    }

    /// Takes the trace so far. A line is the node's name, if it has one, and the call: `door Lock.on(Knock)`.
    #[track_caller]
    pub fn trace(&mut self) -> Vec<String> {
        self.lines(|_| true)
    }

    /// Takes the trace so far, and returns only the calls of these hooks, such as `["begin_play", "on"]`.
    #[track_caller]
    pub fn trace_of(&mut self, hooks: &[&str]) -> Vec<String> {
        self.lines(|hook| hooks.contains(&hook))
    }

    #[track_caller]
    fn lines(&mut self, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        self.check();
        let line = |entry: Trace| {
            entry.actor_name.as_ref().map_or_else(|| entry.call(), |name| format!("{name} {}", entry.call()))
        };
        self.take_trace().into_iter().filter(|entry| wanted(entry.hook)).map(line).collect()
    }

    #[track_caller]
    fn check(&mut self) {
        if !self.faults_allowed {
            let faults = self.faults();
            assert!(faults.is_empty(), "the world had faults:\n{}", faults.join("\n"));
        }
        if let Err(error) = self.validate() {
            panic!("{error}");
        }
    }
}

fn lock(faults: &Mutex<Vec<Fault>>) -> MutexGuard<'_, Vec<Fault>> {
    faults.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Deref for TestWorld {
    type Target = World;
    fn deref(&self) -> &World {
        self.runner.world()
    }
}

impl DerefMut for TestWorld {
    fn deref_mut(&mut self) -> &mut World {
        self.runner.world_mut()
    }
}

/// A fault in a last edit must not go unseen.
impl Drop for TestWorld {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.check();
        }
    }
}
