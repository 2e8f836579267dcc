//! Prefabs and levels as they are written, in code or in RON, and their checking when the app is built.

mod compile;
mod file;
mod resolve;

pub(crate) use compile::compile;
pub(crate) use file::read_prefabs;

use crate::base::{Boxed, ContentError, Field, Source, Time, Value, ValueError, Var};
use crate::spawn::{Bundle, Pool};
use std::path::PathBuf;
use std::sync::Arc;

/// What [`Limits::content`](crate::Limits::content) counts, for its refusal.
const CONTENT_NODES: &str = "actors in all prefabs and levels";

/// A tree of actors and parts with their values. A level's placements are described in the same way.
///
/// ```
/// # use callboard_core::*;
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Health { points: u32, armour: u32 }
/// # impl Controller for Health {}
/// let orc = Prefab::new().with(Health { points: 30, armour: 1 }).tagged("enemy");
/// let chief = Prefab::extending("orc").field("Health", "points", Value::Int(90));
/// let app = App::builder().controller::<Health>("Health").prefab("orc", orc).prefab("chief", chief).build()?;
///
/// let mut world = World::new(&app, 0);
/// let chief = world.edit(|cx| cx.spawn(Spawn::prefab("chief")))?;
/// let health = world.of::<Health>(chief)?;
/// assert_eq!((health.points, health.armour), (90, 1));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Prefab {
    base: Option<String>,
    /// Which of the two words its file gives the base with, for errors.
    says_extends: bool,
    name: Option<String>,
    id: Option<String>,
    tags: Vec<String>,
    vars: Vec<(String, Setting)>,
    controllers: Vec<Entry>,
    without: Vec<String>,
    /// Each with whether it is a part.
    children: Vec<(bool, Prefab)>,
    life_span: Option<Time>,
    persistent: Option<bool>,
    pool: Option<Pool>,
    origin: Origin,
}

#[derive(Clone, Debug)]
enum Entry {
    Whole(Boxed),
    /// A controller's registered name, and the fields to override.
    Patch(String, Value),
}

#[derive(Clone, Debug)]
enum Setting {
    Value(Var),
    /// The handle of the placement with this id or name.
    Handle(String),
}

/// Where a description came from, for errors.
#[derive(Clone, Debug, Default)]
enum Origin {
    #[default]
    Code,
    /// The way to it in a RON file.
    Ron(Source, Arc<[Field]>),
    /// A file in another format, a line, and what to call it.
    Imported(Arc<(PathBuf, Option<usize>, String)>),
}

impl Origin {
    /// Places an error that is in the description's field `within`, and is about `subject`.
    fn error(&self, within: &[Field], subject: &str, error: &ValueError) -> ContentError {
        let inner = error.path_text();
        let dot = if subject.is_empty() || inner.is_empty() || inner.starts_with('[') { "" } else { "." };
        let field = format!("{subject}{dot}{inner}");
        match self {
            Self::Code => ContentError::new(error.message()).in_field(field),
            Self::Ron(source, path) => {
                let path = path.iter().chain(within).chain(error.path()).cloned().collect();
                ValueError { path, message: error.message.clone() }.locate(source).in_field(field)
            }
            Self::Imported(place) => {
                let (file, line, label) = &**place;
                let field = if field.is_empty() { label.clone() } else { format!("{label}: {field}") };
                let error = ContentError::new(error.message()).in_file(file).in_field(field);
                line.iter().fold(error, |error, &line| error.at_line(line))
            }
        }
    }

    /// An error in one of the description's own fields.
    fn complaint(&self, field: &'static str, message: impl std::fmt::Display) -> ContentError {
        self.error(&[Field::Named(field.into())], field, &ValueError::new(message))
    }
}

impl Prefab {
    /// An actor with nothing on it.
    pub fn new() -> Self {
        Self::default()
    }

    /// All that the prefab of this name has, to add to and override. In a level, this places that prefab.
    pub fn extending(prefab: impl Into<String>) -> Self {
        Self { base: Some(prefab.into()), ..Self::default() }
    }

    /// Adds controllers, or replaces those of the same types.
    pub fn with(mut self, controllers: impl Bundle) -> Self {
        controllers.boxed(&mut |value| self.controllers.push(Entry::Whole(value)));
        self
    }

    /// Overrides the fields that `fields` names, in the controller of this registered name. If there is none yet it
    /// is added, and `fields` must give all that have no default. A [`Value::link`] in it is resolved at each spawn.
    pub fn patch(mut self, controller: impl Into<String>, fields: Value) -> Self {
        self.controllers.push(Entry::Patch(controller.into(), fields));
        self
    }

    /// A [`patch`](Self::patch) of one field.
    pub fn field(self, controller: impl Into<String>, field: impl Into<String>, value: Value) -> Self {
        self.patch(controller, Value::Struct(vec![(field.into().into(), value)]))
    }

    /// Leaves out a controller that the extended prefab has.
    pub fn without(mut self, controller: impl Into<String>) -> Self {
        self.without.push(controller.into());
        self
    }

    /// Names it. Links find it by this name, unless it has an [`id`](Self::id).
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// What links call it, where its name is not unique.
    pub fn id(mut self, id: impl Into<String>) -> Self {
        self.id = Some(id.into());
        self
    }

    /// Adds a tag.
    pub fn tagged(mut self, tag: impl Into<String>) -> Self {
        self.tags.push(tag.into());
        self
    }

    /// Sets a variable.
    pub fn var(mut self, name: impl Into<String>, value: impl Into<Var>) -> Self {
        self.vars.push((name.into(), Setting::Value(value.into())));
        self
    }

    /// Sets a variable to the handle of the placement with this id or name, in the same prefab or level.
    pub fn handle_var(mut self, name: impl Into<String>, placement: impl Into<String>) -> Self {
        self.vars.push((name.into(), Setting::Handle(placement.into())));
        self
    }

    /// Adds a nested actor. If the extended prefab has one of the same name, this overrides that one instead.
    pub fn child(mut self, child: Self) -> Self {
        self.children.push((false, child));
        self
    }

    /// Adds a part. If the extended prefab has one of the same name, this overrides that one instead.
    pub fn part(mut self, part: Self) -> Self {
        self.children.push((true, part));
        self
    }

    /// Ends it this long after its `begin_play`.
    pub fn life_span(mut self, span: Time) -> Self {
        self.life_span = Some(span);
        self
    }

    /// Lets it travel on when its level ends. A placement is not placed again while it lives.
    pub fn persistent(mut self, persistent: bool) -> Self {
        self.persistent = Some(persistent);
        self
    }

    /// Gives the prefab a pool. One that extends it gets a pool of its own with the same settings.
    pub fn pooled(mut self, pool: Pool) -> Self {
        self.pool = Some(pool);
        self
    }

    /// For an importer: the file and line that errors should name, and what they should call this, such as
    /// `level "Cave", entity "Door"`.
    #[doc(hidden)]
    pub fn origin(mut self, file: impl Into<PathBuf>, line: Option<usize>, label: impl Into<String>) -> Self {
        self.origin = Origin::Imported(Arc::new((file.into(), line, label.into())));
        self
    }
}

/// Placed prefabs, with links between them.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Level {
    version: u32,
    placements: Vec<Prefab>,
}

impl Level {
    /// An empty level.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a placement.
    pub fn place(mut self, placement: Prefab) -> Self {
        self.placements.push(placement);
        self
    }

    /// The game's own version of this level, which scripts get in `post_load`. The default is 0.
    pub fn version(mut self, version: u32) -> Self {
        self.version = version;
        self
    }

    /// Its placements, in order.
    pub fn placements(&self) -> &[Prefab] {
        &self.placements
    }
}

impl Extend<Prefab> for Level {
    fn extend<I: IntoIterator<Item = Prefab>>(&mut self, placements: I) {
        self.placements.extend(placements);
    }
}

impl Prefab {
    /// The prefab that this extends or places.
    pub fn base(&self) -> Option<&str> {
        self.base.as_deref()
    }

    /// The parts and actors that this adds or overrides.
    pub fn nested(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().map(|(_, child)| child)
    }

    /// How many links its own controllers and variables have.
    #[doc(hidden)]
    pub fn link_count(&self) -> usize {
        let in_vars =
            self.vars.iter().filter(|(_, var)| matches!(var, Setting::Handle(_) | Setting::Value(Var::Link(_))));
        let in_patch = |entry: &Entry| if let Entry::Patch(_, value) = entry { value.link_count() } else { 0 };
        in_vars.count() + self.controllers.iter().map(in_patch).sum::<usize>()
    }
}
