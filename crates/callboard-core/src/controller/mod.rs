//! Controllers and scripts: the traits, what they declare, and the verbs that name their types.

mod describe;
mod describe_verbs;
mod hooks;
mod membership;
mod verbs;

pub use describe::Describe;
pub(crate) use describe::{Declared, Handler, TypeRef, handler};
pub(crate) use hooks::Hooks;
pub use verbs::Several;

use crate::base::{Data, EndReason, Result};
use crate::cx::Cx;
use crate::hook::Hook;
use crate::input::Input;
use crate::lifecycle::SpawnOrigin;
use crate::view::RenderCx;

/// Declares hooks whose default body notes that the type did not write them, so that they are never called again.
macro_rules! optional_hooks {
    ($($(#[$doc:meta])* $hook:ident $name:ident($($arg:ident: $type:ty),*);)*) => {$(
        $(#[$doc])*
        #[inline]
        fn $name(&mut self, $($arg: $type,)* cx: &mut Cx) -> Result {
            $(_ = $arg;)*
            cx.catalog.note_unwritten::<Self>(Hook::$hook);
            Ok(())
        }
    )*};
}

/// The hooks that controllers and scripts share, in the order in which they run.
macro_rules! shared_hooks {
    () => {
        /// Declares what this type requires, which events it handles, and when it ticks.
        fn describe(this: &mut Describe<Self>) {
            _ = this;
        }

        optional_hooks! {
            /// A pooled actor begins a life. The usual start hooks follow.
            PoolSpawned pool_spawned();
            /// The first hook. Every actor that starts with this one exists, with its data and links.
            Awake awake();
            /// Paired with [`clear`](Self::clear). The script is initialised first, then the controllers in order.
            Init init();
            /// Prepare yourself. All that start with this one are initialised.
            SceneAwake scene_awake();
            /// All that start with this one are prepared.
            SceneStart scene_start();
            /// Play begins. Paired with [`end_play`](Self::end_play). Controllers begin in order, then the script.
            BeginPlay begin_play();
            /// Each tick, if a player possesses this actor, by descending [`priority`](Describe::priority).
            Input input(input: &mut Input);
            /// Each tick, before any actor simulates.
            BeforeSimulate before_simulate();
            /// Each tick, from the one after `begin_play`.
            Simulate simulate();
            /// Each tick, after every actor has simulated and what that set off has settled.
            AfterSimulate after_simulate();
            /// Play ends. It runs exactly if `begin_play` did: for the script, then the controllers in reverse.
            EndPlay end_play(reason: EndReason);
            /// A pooled actor ends a life. It runs exactly if `pool_spawned` did.
            PoolDespawned pool_despawned();
            /// The last hook. It runs exactly if `init` did: for the script, then the controllers in reverse.
            Clear clear();
        }

        /// Each frame. It reads the world, and writes only views and the host's output.
        fn render(&self, cx: &mut RenderCx) -> Result {
            cx.world.catalog.note_unwritten::<Self>(Hook::Render);
            Ok(())
        }

        /// Each frame, after every actor has rendered.
        fn after_render(&self, cx: &mut RenderCx) -> Result {
            cx.world.catalog.note_unwritten::<Self>(Hook::AfterRender);
            Ok(())
        }
    };
}

/// A piece of an actor: its data, and the hooks that it wants. Plain data is a controller with no hooks.
///
/// Most need only `begin_play`, `simulate` and `end_play`. A hook that is not written costs nothing.
///
/// ```
/// # use callboard_core::*;
/// # use serde::{Deserialize, Serialize};
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Height(f32);
/// impl Controller for Height {}
///
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Balloon { lift: f32 }
///
/// impl Controller for Balloon {
///     fn describe(this: &mut Describe<Self>) {
///         this.requires::<Height>();
///     }
///     fn simulate(&mut self, cx: &mut Cx) -> Result {
///         let rise = self.lift * cx.dt();
///         cx.get_mut::<Height>()?.0 += rise;
///         Ok(())
///     }
/// }
///
/// let app = App::builder().controller::<Height>("Height").controller::<Balloon>("Balloon").build()?;
/// let mut world = World::new(&app, 0);
/// let balloon = world.edit(|cx| cx.spawn((Height(0.0), Balloon { lift: 60.0 })))?;
/// world.step(&Inputs::new());
/// assert!((world.of::<Height>(balloon)?.0 - 1.0).abs() < 1e-6);
/// # Ok::<(), Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a controller",
    note = "write `impl Controller for {Self} {{}}`; every hook is optional"
)]
pub trait Controller: Data {
    shared_hooks!();

    /// Only the implementation for scripts can name the argument's type, and so override this.
    #[doc(hidden)]
    fn script_hooks() -> Option<ScriptCall<Self>> {
        None
    }
}

/// The controller that stands for an actor as a whole, as a subclass would in Unity or Unreal.
///
/// An actor has one at most, from its spawn to its end. Implement this *instead of* [`Controller`]: it has the
/// same hooks and more, and is registered, spawned and looked up in the same way.
pub trait Script: Data {
    shared_hooks!();

    optional_hooks! {
        /// After `awake`, if the actor was spawned. A deferred spawn stops here.
        Created created();
        /// After `awake`, if the actor came from a level or the editor. `version` is the one that its file gives.
        PostLoad post_load(version: u32);
        /// After `created` or `post_load`. It runs in the edited world too.
        Construct construct();
        /// The first hook of the copy that play-in-editor makes.
        PostDuplicate post_duplicate();
        /// After the `init` of all the actor's controllers.
        PostInit post_init();
        /// After the `clear` of all the actor's controllers, which are gone. Its ancestors can still be reached.
        PostClear post_clear();
        /// At the end of the tick after the teardown. A pooled actor that goes idle is not collected.
        BeginDestroy begin_destroy();
        /// The slot is free once this returns.
        FinishDestroy finish_destroy();
    }

    /// Asked after `begin_destroy`, and then each tick until it says yes or fails.
    fn ready_to_finish_destroy(&mut self, cx: &mut Cx) -> Result<bool> {
        cx.catalog.note_unwritten::<Self>(Hook::ReadyToFinishDestroy);
        Ok(true)
    }
}

macro_rules! forward {
    ($($name:ident($($arg:ident: $type:ty),*)),*) => {$(
        #[inline(always)]
        fn $name(&mut self, $($arg: $type,)* cx: &mut Cx) -> Result {
            Script::$name(self, $($arg,)* cx)
        }
    )*};
}

#[diagnostic::do_not_recommend]
impl<S: Script> Controller for S {
    fn describe(this: &mut Describe<Self>) {
        <S as Script>::describe(this);
    }

    forward!(pool_spawned(), awake(), init(), scene_awake(), scene_start(), begin_play(), input(input: &mut Input));
    forward!(before_simulate(), simulate(), after_simulate(), end_play(reason: EndReason), pool_despawned(), clear());

    fn render(&self, cx: &mut RenderCx) -> Result {
        Script::render(self, cx)
    }

    fn after_render(&self, cx: &mut RenderCx) -> Result {
        Script::after_render(self, cx)
    }

    fn script_hooks() -> Option<ScriptCall<Self>> {
        Some(call_script::<S>)
    }
}

/// Names a hook that only scripts have. It is public so that the trait can mention it, but cannot be reached.
#[derive(Debug)]
pub struct ScriptHook(Hook);

pub type ScriptCall<S> = fn(&mut S, ScriptHook, &mut Cx) -> Result<bool>;

pub(super) fn call_script<S: Script>(script: &mut S, hook: ScriptHook, cx: &mut Cx) -> Result<bool> {
    match hook.0 {
        Hook::Created => script.created(cx),
        Hook::PostLoad => {
            let version =
                if let SpawnOrigin::Loaded(version) = cx.read().nodes().details(cx.me()).origin { version } else { 0 };
            script.post_load(version, cx)
        }
        Hook::Construct => script.construct(cx),
        Hook::PostDuplicate => script.post_duplicate(cx),
        Hook::PostInit => script.post_init(cx),
        Hook::PostClear => script.post_clear(cx),
        Hook::BeginDestroy => script.begin_destroy(cx),
        Hook::ReadyToFinishDestroy => return script.ready_to_finish_destroy(cx),
        Hook::FinishDestroy => script.finish_destroy(cx),
        _ => Ok(()),
    }
    .map(|()| true)
}
