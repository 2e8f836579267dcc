//! Going on under new content.

use super::World;
use super::baselines::baseline;
use crate::app::App;
use crate::base::{Checksum, Refusal, Result};
use crate::cx::WorldCx;
use crate::inspect::{Inspect, ReadsWorld};
use crate::patch::Plan;
use crate::save;
use crate::state::Mode;

impl World {
    /// Goes on under an app with the same types and other content, as a save of this world would if that app loaded it.
    ///
    /// What play has changed is kept, and the rest follows the new content: fields, controllers, parts and placements.
    /// No level restarts. One that is gone is removed, and if it was the main level, the first level opens.
    pub fn reload(&mut self, app: &App) -> Result<(), Refusal> {
        if !self.app.has_same_types(app) {
            return Err(Refusal::Invalid("a running world can take other content, but not other types".into()));
        }
        let before = self.app.clone();
        let world =
            save::capture(&before, (&self.store, &self.records.state), |kind, name| baseline(&before, kind, name));
        // The header is the new app's, as no name in the world has been through a declared rename.
        let plan = Plan::new(app, (&save::header(app, Checksum::of(&())), &world), None, baseline);
        let mut plan = plan.map_err(|error| Refusal::Invalid(error.to_string()))?;

        self.app = app.clone();
        self.records.local.edits += 1;
        self.drop_caches();
        if self.records.state.mode != Mode::ShutDown {
            plan.renumber(&mut self.dispatcher());
            let changes = plan.compare(self.world_ref());
            let is_gone = |level: &str| !app.0.catalog.content.levels.contains_key(level);
            if self.levels().any(|(_, name)| is_gone(name)) {
                self.dispatcher().run_plugin("reload", |cx| leave_levels(cx, is_gone));
            }
            plan.apply(&mut self.dispatcher(), changes);
        }
        Ok(())
    }
}

/// Removes the loaded levels that the game no longer has. If the main one is among them, the first level opens.
pub(super) fn leave_levels(cx: &mut WorldCx, is_gone: impl Fn(&str) -> bool) -> Result {
    let gone: Vec<_> = cx.levels().filter(|(_, name)| is_gone(name)).map(|(id, _)| id).collect();
    let is_main_gone = cx.levels().next().is_some_and(|(main, _)| gone.contains(&main));
    match cx.catalog.content.first_level.as_deref().filter(|_| is_main_gone) {
        Some(first) => _ = cx.open_level(first)?,
        None => gone.into_iter().try_for_each(|level| cx.remove_level(level))?,
    }
    Ok(())
}
