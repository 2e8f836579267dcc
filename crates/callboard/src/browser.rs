//! The ready host in a browser, which has a page in place of the commands.

use std::process::ExitCode;

use crate::IntoApp;

/// Starts the game on the page that `callboard web` has written, and returns. The page then runs its frames.
pub fn main(app: impl IntoApp) -> ExitCode {
    callboard_web::play(app.into_app(), false)
}

/// Like [`main`], and leaves out what is for developers.
#[cfg(feature = "window")]
pub fn main_for_players(app: impl IntoApp) -> ExitCode {
    callboard_web::play(app.into_app(), true)
}
