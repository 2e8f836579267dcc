//! Names for a loaded level and for a placement in one.

use super::saved_names::{NameKind, saved_name};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::fmt;

/// One loaded copy of a level. It stays the same when the level restarts, and is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LevelId(pub(crate) u64);

impl fmt::Display for LevelId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "level #{}", self.0)
    }
}

/// The name of a placement, which [`follow`](crate::Inspect::follow) turns into its current handle.
///
/// Unlike a handle it outlasts its level being streamed out and in. A file writes `Link("door")` for a placement
/// in the same level, and `Link("cave", "door")` for one in another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename = "callboard::Link", from = "StoredLink")]
pub struct Link {
    #[serde(rename = "level")]
    pub(crate) level: String,
    #[serde(rename = "placement")]
    pub(crate) placement: String,
    /// The copy of the level that the link was loaded with, which wins while it is in.
    #[serde(rename = "copy")]
    pub(crate) copy: Option<LevelId>,
}

/// A link as it is read. Saves have these names.
#[derive(Deserialize)]
#[serde(rename = "callboard::Link", expecting = "a link, such as Link(\"name\")")]
struct StoredLink {
    level: String,
    placement: String,
    copy: Option<LevelId>,
}

impl From<StoredLink> for Link {
    fn from(StoredLink { level, placement, copy }: StoredLink) -> Self {
        Self { level, placement, copy }.renamed()
    }
}

impl Link {
    /// The name by which [`Value`](super::Value) recognises a link.
    pub(crate) const MARK: &str = "callboard::Link";

    /// A link to the placement with this id or name in a level.
    pub fn new(level: impl Into<String>, placement: impl Into<String>) -> Self {
        Self { level: level.into(), placement: placement.into(), copy: None }
    }

    /// While a save is read, the link with the names that this build has. One to what was removed leads nowhere.
    pub(crate) fn renamed(mut self) -> Self {
        if let Some(Cow::Owned(placement)) = saved_name(NameKind::Placement, &self.level, &self.placement) {
            self.placement = placement;
        }
        if let Some(Cow::Owned(level)) = saved_name(NameKind::Level, "", &self.level) {
            self.level = level;
        }
        self
    }

    /// The level's name.
    pub fn level(&self) -> &str {
        &self.level
    }

    /// The placement's id or name.
    pub fn placement(&self) -> &str {
        &self.placement
    }
}
