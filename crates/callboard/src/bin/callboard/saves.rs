//! `show` and `diff`: saves as text.

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
};

use callboard::{Difference, Result, SavedWorld, files};

#[derive(clap::Args)]
pub(crate) struct Show {
    /// The file, from any game
    save: PathBuf,
}

impl Show {
    pub(crate) fn execute(&self) -> Result<ExitCode> {
        let text = files::read(&self.save, |bytes| SavedWorld::read(bytes)?.to_text())?;
        io::stdout().write_all(text.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(clap::Args)]
pub(crate) struct Diff {
    /// The save whose values come first
    first: PathBuf,
    /// The save to compare it with
    second: PathBuf,
}

impl Diff {
    pub(crate) fn execute(&self) -> Result<ExitCode> {
        let read = |path| files::read(path, |bytes| SavedWorld::read(bytes).map(|_| bytes.to_vec()));
        let (first, second) = (read(&self.first)?, read(&self.second)?);
        let differences = SavedWorld::read(&first)?.diff(&SavedWorld::read(&second)?)?;
        let mut out = BufWriter::new(io::stdout());
        let printed = differences.iter().try_for_each(|difference| writeln!(out, "{difference}"));
        match printed.and_then(|()| out.flush()) {
            // The exit code must still say that they differ.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
            printed => printed?,
        }
        if differences.len() == Difference::MAX_LISTED {
            tracing::warn!("only the first {} differences are listed", Difference::MAX_LISTED);
        }
        Ok(if differences.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
