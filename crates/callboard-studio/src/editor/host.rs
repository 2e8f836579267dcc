//! What the editor asks of the program that it runs in.

use std::path::{Path, PathBuf};

use callboard_core::{App, Recording, Result, Trace};

use crate::rebuild::Program;

/// Gives the editor what is built above this crate. `callboard::main` has one that does all of it, and `()` does none.
#[allow(unused_variables, reason = "the names of the parameters are documentation")]
pub trait EditorHost {
    /// The app with the file at `path` as its first level, if that is a file of another tool.
    fn import(&mut self, app: &App, path: &Path) -> Option<Result<App>> {
        None
    }

    /// From now on the editor works on this app, whose files are worth watching.
    fn watch(&mut self, app: &App) {}

    /// The watched app as its files now are, if they have changed. It is asked in every frame, and must not wait.
    fn reload(&mut self) -> Option<Result<App>> {
        None
    }

    /// Reads a replay.
    #[doc(hidden)]
    fn read_replay(&mut self, app: &App, path: &Path) -> Result<Recording> {
        Ok(Recording::from_bytes(app, &std::fs::read(path)?)?)
    }

    /// Writes a replay. The editor has asked, if there is such a file already.
    #[doc(hidden)]
    fn write_replay(&mut self, recording: &Recording, path: &Path) -> Result {
        Ok(std::fs::write(path, recording.to_bytes()?)?)
    }

    /// The program that Rebuild builds again. Once a new one is ready, the editor ends with [`Exit::Restart`].
    #[doc(hidden)]
    fn program(&mut self) -> Option<Program> {
        None
    }

    /// A folder of this game's own, in which the editor keeps a copy of unsaved work and finds what a killed editor
    /// has left. It is made when it is first needed. With `None`, nothing can be recovered.
    #[doc(hidden)]
    fn recovery_folder(&mut self) -> Option<PathBuf> {
        None
    }

    /// The file of this game's own in which the editor remembers its layout and the levels that were open.
    #[doc(hidden)]
    fn layout_file(&mut self) -> Option<PathBuf> {
        None
    }

    /// Whether [`trace`](Self::trace) is to be called.
    #[doc(hidden)]
    fn is_tracing(&self) -> bool {
        false
    }

    /// The hooks that the played game has run since the last call.
    fn trace(&mut self, lines: &[Trace]) {}

    /// Whether the program has been asked to end since the last call. The editor then closes as its window would.
    #[doc(hidden)]
    fn is_interrupted(&mut self) -> bool {
        false
    }
}

impl EditorHost for () {}

/// Why the editor has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// It was closed.
    Closed,
    /// The game has been built again. Start the new program, and give this text to [`Editor::resume`](crate::Editor::resume).
    Restart(String),
}
