//! Declaring what a patch must leave alone, and what a plugin does after one.

use super::App;
use super::builder::AppBuilder;
use super::error::BuildError;
use crate::base::{Result, Schema, unknown};
use crate::cx::WorldCx;
use crate::patch::Merge;

impl AppBuilder {
    /// Declares that the controller of this registered name holds a player's progress. Where an actor has one, no
    /// patch to its prefab or placement changes it or takes it away, even if play has not touched it yet.
    ///
    /// ```
    /// # use callboard_core::*;
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Purse { gold: u32 }
    /// # impl Controller for Purse {}
    /// let build = |gold| {
    ///     let mut app = App::builder();
    ///     app.controller::<Purse>("Purse").progress("Purse").prefab("hero", Prefab::new().with(Purse { gold })).build()
    /// };
    /// let mut world = World::new(&build(0)?, 0);
    /// let hero = world.edit(|cx| cx.spawn(Spawn::prefab("hero")))?;
    /// world.reload(&build(50)?)?;
    /// assert_eq!(world.of::<Purse>(hero)?.gold, 0);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn progress(&mut self, controller: &'static str) -> &mut Self {
        self.progress_field(controller, "")
    }

    /// Like [`progress`](Self::progress), for one field. One further inside is given as a path, such as `"stats.level"`.
    pub fn progress_field(&mut self, controller: &'static str, field: &'static str) -> &mut Self {
        self.progress.push((Some(controller), field));
        self
    }

    /// Like [`progress`](Self::progress), for every actor's variable of this name.
    pub fn progress_var(&mut self, name: &'static str) -> &mut Self {
        self.progress.push((None, name));
        self
    }

    /// For a plugin whose state follows from content: runs in each live reload, and as a save of another build is
    /// loaded. The actors have their new values by then, and those that the patch adds exist but have not started.
    #[doc(hidden)]
    pub fn on_merge(&mut self, follow: fn(&mut WorldCx, &mut Merge) -> Result) -> &mut Self {
        self.on_merge.push(follow);
        self
    }

    /// For a plugin that holds values of other plugins' points: gets the arguments of each [`Merge::shift`].
    #[doc(hidden)]
    pub fn on_shift(&mut self, follow: fn(&mut WorldCx, crate::Actor, &str, [f32; 2])) -> &mut Self {
        self.on_shift.push(follow);
        self
    }
}

impl App {
    /// A misspelt name would otherwise show only when a patch overwrites what a player has earned.
    pub(super) fn check_progress(&self) -> Result<(), BuildError> {
        for &(of, path) in &self.0.recipe.progress {
            let Some(of) = of else { continue };
            let schema = self.schema(of).map_err(|refusal| refusal.to_string());
            schema.and_then(|schema| check_path(&schema, path)).map_err(|why| {
                BuildError::Missing(format!("what is declared as progress in `{of}` is not there: {why}"))
            })?;
        }
        Ok(())
    }
}

/// A path passes through options, collections and variants, as it does in a save's declarations.
fn check_path(schema: &Schema, path: &str) -> Result<(), String> {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    let in_any = |inner: &mut dyn Iterator<Item = &Schema>| {
        inner
            .map(|schema| check_path(schema, path))
            .reduce(Result::or)
            .unwrap_or_else(|| Err(unknown("field", first, [])))
    };
    match schema {
        _ if path.is_empty() => Ok(()),
        Schema::Any => Ok(()),
        Schema::Struct(fields) => match fields.iter().find(|field| field.0 == first) {
            Some((_, field)) => check_path(field, rest),
            None => Err(unknown("field", first, fields.iter().map(|field| field.0))),
        },
        Schema::Option(inner) | Schema::List(inner) => check_path(inner, path),
        Schema::Map(entry) => check_path(&entry.1, path),
        Schema::Tuple(items) => in_any(&mut items.iter()),
        Schema::Enum(variants) => in_any(&mut variants.iter().map(|variant| &variant.1)),
        _ => Err(unknown("field", first, [])),
    }
}
