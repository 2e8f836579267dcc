//! Builds the game's code again, and goes on in the new program. The editor's Rebuild and `play --watch` both do it so:
//!
//! 1. The build command runs, while the old program goes on.
//! 2. The new program is tried, with no window, on the old one's state. If it cannot take that, the old one stays.
//! 3. The old program closes its window, and [starts the new one](Program::restart) in its place.

mod cargo;
mod handover;
mod process;
mod program;
mod sources;
#[cfg(all(test, unix))]
mod tests;
mod watch;

use std::io::Write;

use tempfile::TempPath;

pub use self::{cargo::CargoPackage, handover::Handover, program::Program, watch::Watch};
use self::{process::Process, program::MovedAside};

/// One attempt to get a new program. Dropping it ends the process that it is waiting for.
pub(crate) struct Rebuild {
    program: Program,
    stage: Stage,
    /// The command, and all that it and the trial have printed.
    pub lines: Vec<String>,
}

enum Stage {
    /// The process ends before the old program is moved back.
    Building {
        process: Process,
        _old: Option<MovedAside>,
    },
    /// The trial's output begins at that one of the lines.
    Trying {
        process: Process,
        _state: TempPath,
        first_line: usize,
    },
    Ended,
}

/// Why there is no new program to go on in.
#[derive(Debug, PartialEq)]
pub(crate) enum Failure {
    /// The build has failed. This is its output from the first error on.
    Build(String),
    /// The new program does not start, or cannot take the state. This is what it has said.
    Trial(String),
}

impl Rebuild {
    pub fn start(program: &Program) -> Result<Self, String> {
        let command = program.build_command()?;
        let words = [command.get_program()].into_iter().chain(command.get_args()).map(|word| word.to_string_lossy());
        let lines = vec![words.collect::<Vec<_>>().join(" ")];
        let old = program.move_aside()?;
        let stage = Stage::Building { process: Process::start(command)?, _old: old };
        Ok(Self { program: program.clone(), stage, lines })
    }

    /// Whether the build command is running. A trial may be given up at any time, as the new code may hang.
    pub fn is_building(&self) -> bool {
        matches!(self.stage, Stage::Building { .. })
    }

    /// Whether it has yet to come to an outcome.
    pub fn is_running(&self) -> bool {
        !matches!(self.stage, Stage::Ended)
    }

    /// Collects output, and goes on to the next step if it can. It returns the outcome once, and never waits for it.
    ///
    /// `state` gives what the new program would be started with now.
    pub fn poll(&mut self, state: impl FnOnce() -> Result<Vec<u8>, String>) -> Option<Result<(), Failure>> {
        let (Stage::Building { process, .. } | Stage::Trying { process, .. }) = &mut self.stage else { return None };
        let has_succeeded = process.poll(&mut self.lines)?;
        match std::mem::replace(&mut self.stage, Stage::Ended) {
            Stage::Building { .. } if !has_succeeded => Some(Err(Failure::Build(from_first_error(&self.lines[1..])))),
            Stage::Trying { first_line, .. } if !has_succeeded => {
                Some(Err(Failure::Trial(from_first_error(&self.lines[first_line..]))))
            }
            building @ Stage::Building { .. } => {
                drop(building);
                state().and_then(|state| self.start_trial(&state)).err().map(|why| Err(Failure::Trial(why)))
            }
            _ => Some(Ok(())),
        }
    }

    fn start_trial(&mut self, state: &[u8]) -> Result<(), String> {
        let state = state_file(state)?;
        let mut command = self.program.command(&state);
        command.arg("--trial");
        self.stage = Stage::Trying { process: Process::start(command)?, _state: state, first_line: self.lines.len() };
        Ok(())
    }
}

fn state_file(state: &[u8]) -> Result<TempPath, String> {
    let file = tempfile::Builder::new().prefix("callboard-state-").tempfile();
    let written = file.and_then(|mut file| file.write_all(state).map(|()| file.into_temp_path()));
    written.map_err(|error| format!("cannot write the state for the new program: {error}"))
}

/// Warnings and progress come before the error, which is what matters. Output with no such line is given whole.
fn from_first_error(lines: &[String]) -> String {
    lines[lines.iter().position(|line| line.starts_with("error")).unwrap_or(0)..].join("\n")
}
