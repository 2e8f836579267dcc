//! How far a node has started, and where it came from.

use serde::Serialize;

/// The last start hook that a controller has had, in their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) enum Step {
    #[default]
    NotStarted,
    PoolSpawned,
    Awake,
    Created,
    Constructed,
    Duplicated,
    Init,
    PostInit,
    SceneAwake,
    SceneStart,
    Announced,
    Begun,
    Cleared,
}

impl Step {
    /// The step before this one.
    #[inline]
    pub fn previous(self) -> Self {
        Self::ALL[(self as usize).saturating_sub(1)]
    }

    pub const ALL: [Self; 12] = [
        Self::NotStarted,
        Self::PoolSpawned,
        Self::Awake,
        Self::Created,
        Self::Constructed,
        Self::Duplicated,
        Self::Init,
        Self::PostInit,
        Self::SceneAwake,
        Self::SceneStart,
        Self::Announced,
        Self::Begun,
    ];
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
