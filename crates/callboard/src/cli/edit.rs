//! `edit`: the editor, with live reload, imports, replay files and a way to build the game again.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use callboard_core::{App, Error, Recording, Result, Trace};
use callboard_studio::{Editor, EditorHost, Exit, rebuild::Program};

use super::{interrupt::Interrupt, rebuild::Rebuilding};
use crate::{LiveReload, files};

#[derive(clap::Args)]
pub(crate) struct Edit {
    /// A RON level, which need not exist yet, or an LDtk or Tiled file [default: the game's first level]
    #[arg(value_name = "FILE")]
    file: Option<PathBuf>,
    /// Seed of all random numbers
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// List every hook and change of state of the game that is played
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    rebuilding: Rebuilding,
}

impl Edit {
    pub(crate) fn execute(&self, app: &App) -> Result<ExitCode> {
        let program = self.rebuilding.program(app)?;
        let data = callboard_host::Folder::of_game(app);
        let data = data.inspect_err(|_| tracing::warn!("unsaved work cannot be recovered, as there is no home folder"));
        let host = || Host {
            recovery: data.as_ref().ok().map(|folder| folder.as_path().join("recovery")),
            reload: None,
            interrupt: Some(Interrupt::watch()),
            trace: self.trace,
            program: program.clone(),
        };
        let editor = match self.rebuilding.open_state(|state| Editor::resume(app, str::from_utf8(state)?, host()))? {
            Some(_) if self.rebuilding.trial => return Ok(ExitCode::SUCCESS),
            Some(editor) => editor,
            None => Editor::new(app, self.file.as_deref(), host())?.seed(self.seed),
        };
        let exit = editor.run()?;
        self.rebuilding.discard_state();
        match exit {
            Exit::Restart(state) => program.restart(state.as_bytes()).map_err(Error::msg),
            _ => Ok(ExitCode::SUCCESS),
        }
    }
}

struct Host {
    recovery: Option<PathBuf>,
    reload: Option<LiveReload>,
    /// This is `None` once the editor has been told of an interrupt.
    interrupt: Option<Interrupt>,
    trace: bool,
    program: Program,
}

impl EditorHost for Host {
    #[cfg(feature = "import")]
    fn import(&mut self, app: &App, path: &Path) -> Option<Result<App>> {
        let setup = super::setup::Setup { seed: None, level: Some(path.into()) };
        callboard_import::Import::handles(path).then(|| setup.app(app))
    }

    fn watch(&mut self, app: &App) {
        self.reload = LiveReload::watch(app).inspect_err(|error| tracing::warn!("no live reload: {error}")).ok();
    }

    fn reload(&mut self) -> Option<Result<App>> {
        Some(self.reload.as_mut()?.take()?.map_err(Error::from))
    }

    fn read_replay(&mut self, app: &App, path: &Path) -> Result<Recording> {
        Ok(files::read(path, |bytes| Recording::from_bytes(app, bytes))?)
    }

    fn write_replay(&mut self, recording: &Recording, path: &Path) -> Result {
        super::drive::write_recording(path, recording)
    }

    fn program(&mut self) -> Option<Program> {
        Some(self.program.clone())
    }

    fn recovery_folder(&mut self) -> Option<PathBuf> {
        self.recovery.clone()
    }

    fn layout_file(&mut self) -> Option<PathBuf> {
        Some(self.recovery.as_ref()?.with_file_name("editor.ron"))
    }

    fn is_tracing(&self) -> bool {
        self.trace
    }

    fn trace(&mut self, lines: &[Trace]) {
        let mut out = io::BufWriter::new(io::stdout());
        self.trace &= lines.iter().try_for_each(|line| writeln!(out, "{line}")).and_then(|()| out.flush()).is_ok();
    }

    fn is_interrupted(&mut self) -> bool {
        self.interrupt.take_if(|interrupt| interrupt.is_raised()).is_some()
    }
}
