//! The names of content that stand inside a game's saved values, such as a link's level or a tile map's tiles.
//!
//! Serde gives a type no context, so while a save is being read its `Deserialize` asks here what a name has become.
//! That reaches a name wherever the game keeps it. At any other time every name stays as it is.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

/// What a name in a save stands for.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum NameKind {
    Level,
    Prefab,
    /// Within a level.
    Placement,
    Tiles,
    Chart,
    /// Within a chart.
    State,
    Sequence,
    /// Code that a chart or a sequence names.
    Action,
    /// A button or an axis.
    Button,
}

impl NameKind {
    /// The end of the names of its declarations, such as `renamed_level`.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Level => "level",
            Self::Prefab => "prefab",
            Self::Placement => "placement",
            Self::Tiles => "tiles",
            Self::Chart => "chart",
            Self::State => "state",
            Self::Sequence => "sequence",
            Self::Action => "action",
            Self::Button => "button",
        }
    }

    /// The kind of content that such a name is within.
    pub(crate) fn scope(self) -> Option<Self> {
        match self {
            Self::Placement => Some(Self::Level),
            Self::State => Some(Self::Chart),
            _ => None,
        }
    }

    /// What a [`Fingerprint`](crate::Fingerprint) calls the content of this name. A save is checked against those.
    pub fn label(self, name: &str) -> String {
        format!("{} `{name}`", self.word())
    }

    /// The reverse of [`label`](Self::label).
    pub(crate) fn name_in(self, label: &str) -> Option<&str> {
        label.strip_prefix(self.word())?.strip_prefix(" `")?.strip_suffix('`')
    }
}

/// Knows what has become of the names in the save that is being read.
pub(crate) trait SavedNames {
    fn name<'a>(&'a self, kind: NameKind, scope: &str, name: &'a str) -> Option<&'a str>;
    fn name_if_any<'a>(&'a self, kind: NameKind, scope: &str, name: &'a str) -> Option<&'a str>;
    fn type_path(&self, path: &str) -> String;
}

thread_local! {
    static CURRENT: RefCell<Option<Rc<dyn SavedNames>>> = const { RefCell::new(None) };
}

/// Runs `read` with these names in force on this thread.
pub(crate) fn with_saved_names<R>(names: Option<Rc<dyn SavedNames>>, read: impl FnOnce() -> R) -> R {
    let _restore = scopeguard::guard(CURRENT.replace(names), |outer| CURRENT.set(outer));
    read()
}

/// What a saved name is in this build, or `None` if the game has declared it removed. `scope` is the saved name of the
/// level or chart that it is within, if it is of such a kind. A name that is missing refuses the save afterwards.
#[doc(hidden)]
pub fn saved_name<'a>(kind: NameKind, scope: &str, name: &'a str) -> Option<Cow<'a, str>> {
    CURRENT.with_borrow(|names| match names.as_ref().map_or(Some(name), |names| names.name(kind, scope, name))? {
        same if same == name => Some(Cow::Borrowed(name)),
        other => Some(Cow::Owned(other.to_owned())),
    })
}

/// Like [`saved_name`], for a name that the save can do without. One that is missing stays as it is, and refuses nothing.
#[doc(hidden)]
pub fn saved_name_if_any(kind: NameKind, scope: &str, name: &str) -> Option<String> {
    CURRENT.with_borrow(|names| {
        names.as_ref().map_or(Some(name), |names| names.name_if_any(kind, scope, name)).map(str::to_owned)
    })
}

/// Follows the renames of a registered type and its fields, in a saved path such as `Transform.position.x`.
#[doc(hidden)]
pub fn saved_type_path(path: String) -> String {
    CURRENT.with_borrow(|names| names.as_ref().map(|names| names.type_path(&path))).unwrap_or(path)
}
