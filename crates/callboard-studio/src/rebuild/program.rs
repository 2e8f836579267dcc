//! The program that is running: how it is built, and how a new one takes its place.

use std::{
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
    time::{SystemTime, UNIX_EPOCH},
};

use super::{
    cargo::{self, CargoPackage},
    sources::{FileStamp, stamp},
};

/// A game's program, as it was when it started.
///
/// A new one is started with its arguments and `--resume=FILE`, which has the old one's state. With `--trial` too, it
/// must only take in that state, show nothing, and exit with 0 if it could go on.
#[derive(Clone, Debug)]
pub struct Program {
    pub(super) path: PathBuf,
    arguments: Vec<OsString>,
    /// A line for the shell, in place of `cargo build`.
    build: Option<String>,
    pub(super) package: CargoPackage,
    running: FileStamp,
    /// Whether the system refuses to remove or replace a program that is running, as Windows does.
    pub(super) is_locked: bool,
}

impl Program {
    /// Make it at the start: once a build has replaced its file, the system no longer gives a program its own path.
    pub fn new(path: PathBuf, arguments: Vec<OsString>, build: Option<String>, package: CargoPackage) -> Self {
        Self { running: stamp(&path), path, arguments, build, package, is_locked: cfg!(windows) }
    }

    /// Whether a build has put another program in its place.
    pub(super) fn is_replaced(&self) -> bool {
        stamp(&self.path) != self.running
    }

    pub(super) fn build_command(&self) -> Result<Command, String> {
        let mut command = match &self.build {
            Some(line) => shell(line),
            None => self.package.build_command(&self.path)?,
        };
        cargo::prepare_environment(&mut command);
        Ok(command)
    }

    pub(super) fn command(&self, state: &Path) -> Command {
        let (mut command, mut resume) = (Command::new(&self.path), OsString::from("--resume="));
        resume.push(state);
        command.args(&self.arguments).arg(resume);
        command
    }

    /// Starts the new program with this state. On Unix it takes over this process, so this returns only an error.
    pub fn restart(&self, state: &[u8]) -> Result<ExitCode, String> {
        let state = super::state_file(state)?.keep().map_err(|error| error.to_string())?;
        replace_process(self.command(&state)).map_err(|error| {
            let (path, state) = (self.path.display(), state.display());
            format!("cannot start {path}: {error}\nNothing is lost. To try again, add `--resume {state}`.")
        })
    }

    /// Frees the program's path for a build, where a running program can be renamed but not replaced.
    pub(super) fn move_aside(&self) -> Result<Option<MovedAside>, String> {
        if !self.is_locked || !self.path.exists() {
            return Ok(None);
        }
        let prefix = format!("{}.old-", self.path.file_name().unwrap_or_default().display());
        // Those of earlier builds can go once they have ended. One that is still running refuses, and waits for next time.
        for entry in self.path.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(&prefix) {
                _ = fs::remove_file(entry.path());
            }
        }
        let unique = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let aside = self.path.with_file_name(format!("{prefix}{unique}"));
        fs::rename(&self.path, &aside).map_err(|error| format!("cannot rename {}: {error}", self.path.display()))?;
        Ok(Some(MovedAside { path: self.path.clone(), aside }))
    }
}

/// A program under another name. Dropping this gives it its own again, unless a build has made a new one.
pub(super) struct MovedAside {
    path: PathBuf,
    aside: PathBuf,
}

impl Drop for MovedAside {
    fn drop(&mut self) {
        if !self.path.exists()
            && let Err(error) = fs::rename(&self.aside, &self.path)
        {
            tracing::warn!("the program is left as {}: {error}", self.aside.display());
        }
    }
}

#[cfg(not(windows))]
fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

/// `arg` would write each quote in the line as `\"`, which `cmd` does not read as one. With `/S` it takes off the outer
/// pair of quotes, and runs what is between them as it was typed.
#[cfg(windows)]
fn shell(line: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd");
    command.args(["/S", "/C"]).raw_arg(format!("\"{line}\""));
    command
}

#[cfg(unix)]
fn replace_process(mut command: Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn replace_process(mut command: Command) -> io::Result<ExitCode> {
    command.spawn().map(|_| ExitCode::SUCCESS)
}
