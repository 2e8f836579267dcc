//! One named error for each rule that a verb can be asked to break.

use super::actor::{Actor, Player};
use super::link::LevelId;
use super::suggest::short_name;
use super::unknown_name::{KnownNames, UnknownName};
use std::sync::Arc;
use std::{error, fmt};

/// Why a verb did nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// A type was used before it was registered, or in another role.
    #[error("`{0}` is not registered as {1} {role}; {2}", short_name(.type_name), article(.role), how_to_register(.type_name, .role))]
    #[non_exhaustive]
    Unregistered {
        /// The Rust type.
        type_name: &'static str,
        /// What it was used as.
        role: &'static str,
    },
    /// No actor, prefab, level, type, button or axis has that name. The message suggests the nearest.
    #[error(transparent)]
    UnknownName(UnknownName),
    /// The actor is ending or gone.
    #[error("actor {0} is no longer alive")]
    NotAlive(Actor),
    /// A controller that the verb needs could not be reached.
    #[error(transparent)]
    Lookup(#[from] LookupError),
    /// A spawn named one controller type twice.
    #[error("an actor has one `{0}` at most; put the second on a part")]
    DuplicateController(&'static str),
    /// A spawn had two scripts.
    #[error("an actor has one script at most, but `{0}` and `{1}` are both scripts")]
    TwoScripts(&'static str, &'static str),
    /// A script was put on a part, or added or removed after the spawn.
    #[error("`{0}` is a script, so an actor has it from its spawn to its end, and a part cannot have it")]
    MisplacedScript(&'static str),
    /// A controller would be left without one that it requires.
    #[error("`{controller}` requires `{required}`")]
    #[non_exhaustive]
    Requires {
        /// The controller that has the requirement.
        controller: &'static str,
        /// What would be missing.
        required: &'static str,
    },
    /// A part would have no actor above it.
    #[error("a part needs an actor above it; give it a parent")]
    PartWithoutActor,
    /// The verb concerns whole actors.
    #[error("{0} is a part, which follows its actor in this; ask its actor instead")]
    IsPart(Actor),
    /// An actor would become its own ancestor.
    #[error("{child} cannot go under {parent}, which is at or below it")]
    #[non_exhaustive]
    Cycle {
        /// The actor that was to move.
        child: Actor,
        /// Where it was to go.
        parent: Actor,
    },
    /// A pool is at its cap, and declares that it refuses.
    #[error("the pool of prefab `{prefab}` is at its cap of {cap}")]
    #[non_exhaustive]
    PoolFull {
        /// The pooled prefab.
        prefab: String,
        /// Its cap.
        cap: u32,
    },
    /// One of the [`Limits`](crate::Limits) was reached.
    #[error("the limit of {limit} {what} was reached")]
    #[non_exhaustive]
    Limit {
        /// What is counted.
        what: &'static str,
        /// How many there may be.
        limit: usize,
    },
    /// The world has been shut down, or is dropping a runaway cascade.
    #[error("that cannot be done while the world {0}")]
    Closed(&'static str),
    /// The player has not joined.
    #[error(
        "{0} is not in this world; a host lets players in with `Inputs::join`, and hooks hear `PlayerJoined` in that tick"
    )]
    NoSuchPlayer(Player),
    /// The level is not loaded.
    #[error("{0} is not loaded")]
    NoSuchLevel(LevelId),
    /// The controller is disabled.
    #[error("the `{1}` of actor {0} is disabled")]
    Disabled(Actor, &'static str),
    /// A number or value is outside what the verb takes.
    #[error("{0}")]
    Invalid(String),
}

impl Refusal {
    /// `what` is the word for the sort of name, such as "prefab".
    #[cold]
    pub(crate) fn unknown(what: &'static str, name: &str, known: &Arc<impl KnownNames + 'static>) -> Self {
        Self::UnknownName(UnknownName::new(what, name, Some(known)))
    }
}

/// The plugin that registers the types of each of callboard's own crates and modules. The first that fits counts.
const PLUGINS: [(&str, &str); 6] = [
    ("callboard_2d::navigation::", "NavigationPlugin"),
    ("callboard_2d::physics::", "PhysicsPlugin"),
    ("callboard_2d::", "Plugin2d"),
    ("callboard_chart::", "ChartPlugin"),
    ("callboard_host::", "Assists"),
    ("callboard_import::", "ImportPlugin"),
];

/// A plugin's types come with systems and resources, so registering one of them alone would not make it work.
pub(super) fn how_to_register(type_name: &str, role: &str) -> String {
    let command =
        type_name.strip_prefix(concat!(env!("CARGO_CRATE_NAME"), "::")).and_then(|it| it.split_once("::Command<"));
    let command = command.filter(|(path, _)| !path.contains('<')).and_then(|(_, rest)| rest.strip_suffix('>'));
    let (type_name, role) = command.map_or((type_name, role), |command| (command, "command"));
    let alone = format!("`.{role}::<{}>(..)`", short_name(type_name));
    match PLUGINS.iter().find(|(path, _)| type_name.starts_with(path)) {
        // A game may also use one of their plain types, such as a colour, in a role of its own.
        Some((_, plugin)) => format!("add the plugin `{plugin}` to the app, or {alone} if it has that already"),
        None => format!("add {alone} to the app"),
    }
}

fn article(word: &str) -> &'static str {
    if word.starts_with('e') { "an" } else { "a" }
}

/// Why a look-up found nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Missing {
    /// The actor has been torn down, or never existed.
    Gone,
    /// The actor has no such controller.
    NoController,
    /// That controller's own hook is running, a parallel pass writes to its type, or one call asked for it twice.
    Running,
    /// The type is not registered as a controller.
    Unregistered,
}

/// A failed look-up of a controller. It costs nothing to make, so it is fine to probe with look-ups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LookupError {
    pub(crate) actor: Actor,
    pub(crate) type_name: &'static str,
    pub(crate) why: Missing,
}

impl LookupError {
    /// The actor that was asked.
    pub fn actor(&self) -> Actor {
        self.actor
    }

    /// Why it failed.
    pub fn why(&self) -> Missing {
        self.why
    }
}

impl fmt::Display for LookupError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (actor, name) = (self.actor, short_name(self.type_name));
        match self.why {
            Missing::Gone => write!(f, "actor {actor} is gone, and its `{name}` with it"),
            Missing::NoController => write!(f, "actor {actor} has no `{name}`"),
            Missing::Running => write!(f, "the `{name}` of actor {actor} is in use; inside its own hook, use `self`"),
            Missing::Unregistered => {
                write!(f, "`{name}` is not registered; {}", how_to_register(self.type_name, "controller"))
            }
        }
    }
}

impl error::Error for LookupError {}
