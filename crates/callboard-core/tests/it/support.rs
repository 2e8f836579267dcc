//! A cast that writes every hook, and a world in which a test says what each hook does.
//!
//! `S` is a script, `A`, `B` and `C` are controllers, and `Keep` is kept in pools. They do nothing until a test gives
//! them a [cue](Play::on). `Ear` notes the world's own events, and `Health` is plain data.

use callboard_core::testing::TestWorld;
pub use callboard_core::*;
pub use serde::{Deserialize, Serialize};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// Declares types that can be part of a world.
macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        $item
    )*};
}
pub(crate) use data;

data! {
    pub struct S;
    pub struct A;
    pub struct B;
    pub struct C;
    pub struct Keep(pub u32);
    pub struct Ear;
    pub struct Health { pub points: i32 }
    pub struct Ping;
    pub struct Pong;
    pub struct Note(String);
}

pub const JUMP: Button = Button::new("jump");
pub const WALK: Axis = Axis::new("walk");

/// Something that the host does to an actor.
pub type Verb = fn(&mut WorldCx, Actor) -> Result<(), Refusal>;

type Action = Box<dyn Fn(&mut Cx) -> Result + Send + Sync>;

struct Cue {
    call: String,
    action: Action,
    ran: AtomicBool,
}

#[derive(Default)]
struct Cues(Mutex<Vec<Arc<Cue>>>);

/// Does what the test has asked of this call.
pub fn cue(cx: &mut Cx, call: &str) -> Result {
    let named = format!("{} {call}", cx.name(cx.me()).unwrap_or_default());
    let cues = cx.service::<Cues>()?.0.lock().unwrap().clone();
    cues.iter().filter(|cue| cue.call == call || cue.call == named).try_for_each(|cue| {
        cue.ran.store(true, Relaxed);
        (cue.action)(cx)
    })
}

/// Leaves a line for [`Play::notes`].
pub fn note(cx: &mut WorldCx, text: impl ToString) -> Result {
    cx.effect(Note(text.to_string()));
    Ok(())
}

macro_rules! cued {
    ($type:ident: $($hook:ident $(($arg:ty))?)*) => {$(
        fn $hook(&mut self, $(_: $arg,)? cx: &mut Cx) -> Result {
            cue(cx, concat!(stringify!($type), ".", stringify!($hook)))
        }
    )*};
}

macro_rules! every_hook {
    ($type:ident $(, $declaration:ident)?) => {
        fn describe(this: &mut Describe<Self>) {
            this.on(|_, _: &Ping, cx| cue(cx, concat!(stringify!($type), ".on(Ping)")));
            this.on(|_, _: &Pong, cx| cue(cx, concat!(stringify!($type), ".on(Pong)")))$(.$declaration())?;
        }
        cued!($type: pool_spawned awake init scene_awake scene_start begin_play input(&mut Input));
        cued!($type: before_simulate simulate after_simulate end_play(EndReason) pool_despawned clear);
        fn render(&self, _: &mut RenderCx) -> Result {
            Ok(())
        }
        fn after_render(&self, _: &mut RenderCx) -> Result {
            Ok(())
        }
    };
}

impl Script for S {
    every_hook!(S);
    cued!(S: created construct post_duplicate post_init post_clear begin_destroy finish_destroy);
    fn post_load(&mut self, version: u32, cx: &mut Cx) -> Result {
        cx.set_var(cx.me(), "version", version)?;
        cue(cx, "S.post_load")
    }
    fn ready_to_finish_destroy(&mut self, cx: &mut Cx) -> Result<bool> {
        cue(cx, "S.ready_to_finish_destroy").map(|()| true)
    }
}

impl Controller for A {
    every_hook!(A);
}

impl Controller for B {
    every_hook!(B);
}

impl Controller for C {
    every_hook!(C);
}

impl Controller for Keep {
    every_hook!(Keep, kept);
}

impl Controller for Health {}

impl Controller for Ear {
    fn describe(this: &mut Describe<Self>) {
        fn heard(cx: &mut Cx, what: &str, about: Actor, why: Option<EndReason>) -> Result {
            let why = why.map(|why| format!(" {why:?}")).unwrap_or_default();
            let line = format!("{what} {}{why}", cx.name(about).unwrap_or("?"));
            note(cx, line)?;
            cue(cx, &format!("Ear.on({what})"))
        }
        this.on(|_, event: &Spawned, cx| heard(cx, "Spawned", event.actor, None))
            .on(|_, event: &Ended, cx| heard(cx, "Ended", event.actor, event.reason))
            .on(|_, _: &Culled, cx| heard(cx, "Culled", cx.me(), None))
            .on(|_, _: &Resumed, cx| heard(cx, "Resumed", cx.me(), None))
            .on(|_, event: &VarChanged, cx| note(cx, format!("VarChanged {}", event.name)))
            .on(|_, event: &PlayerJoined, cx| note(cx, format!("{} joined", event.player)))
            .on(|_, event: &PlayerLeft, cx| note(cx, format!("{} left", event.player)));
    }
}

/// An app with the cast registered.
pub fn cast() -> AppBuilder {
    let mut app = App::builder();
    app.controller::<S>("S").controller::<A>("A").controller::<B>("B").controller::<C>("C");
    app.controller::<Keep>("Keep").controller::<Ear>("Ear").controller::<Health>("Health");
    app.event::<Ping>("Ping").event::<Pong>("Pong").effect::<Note>("Note");
    app.button(JUMP, ["Space"]).axis(WALK, ["Left"], ["Right"]).service(Cues::default());
    app
}

/// A world of the cast alone.
pub fn play() -> Play {
    Play::new(&cast())
}

/// A [`TestWorld`] of the cast, which it derefs to. It fails the test if a cue was never reached.
pub struct Play(pub TestWorld);

impl Play {
    pub fn new(app: &AppBuilder) -> Self {
        Self(TestWorld::new(&app.build().unwrap()))
    }

    /// Has a hook do something from now on. `call` is `"A.init"`, or `"hero A.init"` for the node of that name.
    pub fn on(&mut self, call: &str, action: impl Fn(&mut Cx) -> Result + Send + Sync + 'static) -> &mut Self {
        self.add_cue(call, Box::new(action))
    }

    /// Like [`on`](Self::on), for the next such call alone.
    pub fn once(&mut self, call: &str, action: impl Fn(&mut Cx) -> Result + Send + Sync + 'static) -> &mut Self {
        let done = AtomicBool::new(false);
        self.on(call, move |cx| if done.swap(true, Relaxed) { Ok(()) } else { action(cx) })
    }

    fn add_cue(&mut self, call: &str, action: Action) -> &mut Self {
        let cue = Cue { call: call.into(), action, ran: AtomicBool::new(false) };
        self.service::<Cues>().unwrap().0.lock().unwrap().push(Arc::new(cue));
        self
    }

    /// Spawns a named actor.
    #[track_caller]
    pub fn spawn(&mut self, name: &str, controllers: impl Bundle) -> Actor {
        self.make(Spawn::new(controllers).named(name))
    }

    /// Spawns anything.
    #[track_caller]
    pub fn make(&mut self, what: impl Spawnable) -> Actor {
        self.edit(|cx| cx.spawn(what)).unwrap()
    }

    /// Makes an edit that must not be refused.
    #[track_caller]
    pub fn change<R>(&mut self, change: impl FnOnce(&mut WorldCx) -> Result<R, Refusal>) -> R {
        self.edit(change).unwrap()
    }

    pub fn destroy(&mut self, node: Actor) -> bool {
        self.edit(|cx| cx.destroy(node))
    }

    /// The living node of this name.
    #[track_caller]
    pub fn the(&self, name: &str) -> Actor {
        self.find(name).unwrap()
    }

    /// Forgets the trace and the notes so far.
    #[track_caller]
    pub fn forget(&mut self) -> &mut Self {
        self.trace();
        self.notes();
        self
    }

    /// Takes the notes so far.
    pub fn notes(&mut self) -> Vec<String> {
        self.effects::<Note>().into_iter().map(|note| note.0).collect()
    }

    /// Takes the trace, and compares all its calls of `hooks` with `calls`.
    ///
    /// Hooks are parted by spaces, and `*` is all. Calls are parted by commas or line breaks.
    #[track_caller]
    pub fn expect(&mut self, hooks: &str, calls: &str) -> &mut Self {
        let trace = if hooks == "*" { self.trace() } else { self.trace_of(&hooks.split(' ').collect::<Vec<_>>()) };
        let calls: Vec<_> = calls.split([',', '\n']).map(str::trim).filter(|call| !call.is_empty()).collect();
        assert_eq!(trace, calls);
        self
    }

    /// Runs ticks.
    #[track_caller]
    pub fn run(&mut self, ticks: u32) -> &mut Self {
        self.0.run(ticks);
        self
    }

    /// Takes the one fault that there must have been.
    #[track_caller]
    pub fn fault(&mut self) -> String {
        let mut faults = self.faults();
        assert_eq!(faults.len(), 1, "{faults:#?}");
        faults.remove(0)
    }
}

impl Deref for Play {
    type Target = TestWorld;
    fn deref(&self) -> &TestWorld {
        &self.0
    }
}

impl DerefMut for Play {
    fn deref_mut(&mut self) -> &mut TestWorld {
        &mut self.0
    }
}

impl Drop for Play {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            for cue in self.service::<Cues>().unwrap().0.lock().unwrap().iter() {
                assert!(cue.ran.load(Relaxed), "`{}` was never called", cue.call);
            }
        }
    }
}

/// Ends a cue whose last verb can be refused.
pub fn done<T, E: Into<Error>>(outcome: Result<T, E>) -> Result {
    outcome.map(drop).map_err(Into::into)
}

/// A cue that destroys its own node.
pub fn die(cx: &mut Cx) -> Result {
    cx.destroy(cx.me());
    Ok(())
}

/// A cue that fails.
pub fn fail(_: &mut Cx) -> Result {
    Err(Error::msg("no luck"))
}

/// How long a seeded test runs: `short`, unless this environment variable gives a number.
pub fn run_length(variable: &str, short: u64) -> u64 {
    std::env::var(variable).map_or(short, |length| length.parse().expect("a length is a whole number"))
}
