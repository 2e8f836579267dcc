//! How far a node has started, and where it came from.

use serde::Serialize;

macro_rules! steps {
    ($($step:ident)*) => {
        /// How far a controller has come in its life. A start goes through these in order, up to `Begun`.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
        pub(crate) enum Step {
            #[default]
            $($step),*
        }

        impl Step {
            pub const ALL: &[Self] = &[$(Self::$step),*];
        }
    };
}

steps! {
    NotStarted PoolSpawned Awake Created Constructed Duplicated Init PostInit SceneAwake SceneStart Announced Begun
    Cleared
}

/// How an actor came to be, which decides its script's second hook.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub(crate) enum SpawnOrigin {
    #[default]
    Spawned,
    /// With the version that its file gives.
    Loaded(u32),
    Duplicated,
}
