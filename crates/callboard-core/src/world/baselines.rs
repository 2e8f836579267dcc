//! An app's baselines, each made on first use.

use super::World;
use crate::app::App;
use crate::base::{NameKind, catch, with_saved_names};
use crate::patch::record_baseline;
use crate::state::{Mode, State};
use tracing::subscriber::{NoSubscriber, with_default};

/// The encoded baseline of a level or a prefab; `None` if the app has none of that name, or it cannot be placed.
pub(super) fn baseline<'a>(app: &'a App, kind: NameKind, name: &str) -> Option<&'a [u8]> {
    let record = || {
        let mut scratch = World::around(app, State::new(0, Mode::Edited, &app.0.catalog));
        // What its hooks report or log is not of any game that is being played.
        scratch.records.local.reports.muted = true;
        let record = || app.with_types(|| record_baseline(&mut scratch.dispatcher(), kind, name));
        catch(|| with_default(NoSubscriber::new(), || with_saved_names(None, record))).ok()?
    };
    app.0.baselines.get(&(kind, name.into()))?.get_or_init(record).as_deref()
}
