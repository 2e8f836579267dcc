//! What `edit` and `play --watch` share: the flags for building the game again, and what they know of their program.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use callboard_core::{App, Error, Result};
use callboard_studio::rebuild::{CargoPackage, Program};

use crate::Package;

#[derive(clap::Args)]
pub(super) struct Rebuilding {
    /// What a shell runs to build the game again [default: `cargo build` of this program, as it was built]
    #[arg(long, value_name = "COMMAND")]
    pub build: Option<String>,
    /// Go on from the state that the program before this build has left
    #[arg(long, value_name = "FILE", overrides_with = "resume")]
    pub resume: Option<PathBuf>,
    /// Only say, by the exit code, whether that state can be gone on from
    #[arg(long, hide = true, requires = "resume")]
    pub trial: bool,
}

impl Rebuilding {
    /// This program. A new one gets the same arguments, but for the state.
    pub fn program(&self, app: &App) -> Result<Program> {
        let arguments = without_resume(env::args_os().skip(1));
        Ok(Program::new(env::current_exe()?, arguments, self.build.clone(), package(app)))
    }

    /// Gives the state that was left, if any was, to `open`.
    pub fn open_state<T>(&self, open: impl FnOnce(&[u8]) -> Result<T>) -> Result<Option<T>> {
        let Some(path) = &self.resume else { return Ok(None) };
        let bytes = fs::read(path).map_err(|error| Error::msg(format!("cannot read {}: {error}", path.display())))?;
        let advice = format!("Nothing is lost. To try again, add `--resume {}`.", path.display());
        let advise = |error| if self.trial { error } else { Error::msg(format!("{error}\n{advice}")) };
        open(&bytes).map(Some).map_err(advise)
    }

    /// Removes that state, once the window has shown it.
    pub fn discard_state(&self) {
        if let Some(path) = &self.resume {
            _ = fs::remove_file(path);
        }
    }
}

fn without_resume(mut arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut kept = Vec::new();
    while let Some(argument) = arguments.next() {
        if argument == "--resume" {
            arguments.next();
        } else if !argument.as_encoded_bytes().starts_with(b"--resume=") {
            kept.push(argument);
        }
    }
    kept
}

/// The package that `cargo run` has started, or else the one that has the game's content.
fn package(app: &App) -> CargoPackage {
    let built = app.service::<Package>().ok();
    let folder = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).or(built.map(|it| it.folder.into()));
    // The content may be in a library, whose features are not the program's.
    let own = built.filter(|it| folder.as_deref() == Some(Path::new(it.folder)));
    let (features, target) = (own.and_then(|it| it.built_with.0), built.and_then(|it| it.built_with.1));
    CargoPackage { folder, features: features.map(Into::into), target: target.map(Into::into) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_program_gets_every_argument_but_the_old_state() {
        let arguments = ["edit", "--resume", "a", "my level.ron", "--resume=b", "--trace"].map(OsString::from);
        assert_eq!(without_resume(arguments.into_iter()), ["edit", "my level.ron", "--trace"]);
    }
}
