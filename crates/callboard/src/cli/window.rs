//! What the commands that open a window share: where a game's files go, and how the window ends.

use std::path::Path;

use callboard_core::{App, Error, Result};
use callboard_host::{Folder, Host, HostBuilder, MemoryStorage};
use callboard_studio::{Session, WindowError};

/// A host that keeps its files beside the given profile, or else in the user's data folder.
pub(super) fn host_builder(app: &App, profile: Option<&Path>) -> Result<HostBuilder> {
    let Some(profile) = profile else {
        return Ok(match Folder::of_game(app) {
            Ok(folder) => Host::builder(app, folder),
            Err(error) => {
                tracing::warn!("nothing will be stored, as {error}");
                Host::builder(app, MemoryStorage::new())
            }
        });
    };
    let path = std::path::absolute(profile)?;
    let parts = path.parent().zip(path.file_name().and_then(|name| name.to_str()));
    let (folder, name) =
        parts.ok_or_else(|| Error::msg(format!("{profile:?} is not the path of a file with a Unicode name")))?;
    Ok(Host::builder(app, Folder::new(folder)).profile(Some(name)))
}

/// Shows a session. If there is no window, the error goes on to say how to do without one.
pub(super) fn show(session: &mut dyn Session, instead: &str) -> Result {
    callboard_studio::play(session).map_err(|error| advise(error, instead))
}

pub(super) fn advise(error: WindowError, instead: &str) -> Error {
    Error::msg(format!("{error}\nTo play without a window, {instead}."))
}
