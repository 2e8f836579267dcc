//! The names of the hooks, and the phases of a tick.

impl Hook {
    /// The bits of the hooks that only scripts have.
    pub const SCRIPT_ONLY: u32 = Self::Created.bit()
        | Self::PostLoad.bit()
        | Self::Construct.bit()
        | Self::PostDuplicate.bit()
        | Self::PostInit.bit()
        | Self::PostClear.bit()
        | Self::BeginDestroy.bit()
        | Self::ReadyToFinishDestroy.bit()
        | Self::FinishDestroy.bit();

    #[inline]
    pub const fn bit(self) -> u32 {
        1 << self as u32
    }
}

/// One of the phases of a fixed step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// With the `before_simulate` hooks.
    BeforeSimulate,
    /// With the `simulate` hooks.
    Simulate,
    /// With the `after_simulate` hooks.
    AfterSimulate,
}

impl Phase {
    pub(crate) const ALL: [Self; 3] = [Self::BeforeSimulate, Self::Simulate, Self::AfterSimulate];

    #[inline]
    pub(crate) const fn hook(self) -> Hook {
        match self {
            Self::BeforeSimulate => Hook::BeforeSimulate,
            Self::Simulate => Hook::Simulate,
            Self::AfterSimulate => Hook::AfterSimulate,
        }
    }
}

macro_rules! hooks {
    ($($hook:ident $name:literal),* $(,)?) => {
        /// The hooks of controllers and scripts. A state's `update` counts as `Simulate`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Hook { $($hook),* }

        impl Hook {
            #[inline]
            pub fn name(self) -> &'static str {
                match self { $(Self::$hook => $name),* }
            }
        }
    };
}

hooks! {
    PoolSpawned "pool_spawned", Awake "awake", Created "created", PostLoad "post_load", Construct "construct",
    PostDuplicate "post_duplicate", Init "init", PostInit "post_init", SceneAwake "scene_awake",
    SceneStart "scene_start", BeginPlay "begin_play", Input "input", BeforeSimulate "before_simulate",
    Simulate "simulate", AfterSimulate "after_simulate", Render "render", AfterRender "after_render",
    EndPlay "end_play", PoolDespawned "pool_despawned", Clear "clear", PostClear "post_clear",
    BeginDestroy "begin_destroy", ReadyToFinishDestroy "ready_to_finish_destroy", FinishDestroy "finish_destroy",
    CanEnter "can_enter",
}
