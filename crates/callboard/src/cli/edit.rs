//! `edit`: the editor, with live reload, imports, replay files and a way to build the game again.

use std::{
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

use callboard_core::{App, Error, Recording, Result, Source, Trace};
use callboard_studio::{Editor, EditorHost, Exit};

use super::interrupt::Interrupt;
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
    /// What Rebuild runs in a shell [default: `cargo build` of this program, in its profile]
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,
    /// Go on from the state that an editor left when it rebuilt the game
    #[arg(long, value_name = "FILE", conflicts_with_all = ["file", "seed"])]
    resume: Option<PathBuf>,
}

impl Edit {
    pub(crate) fn execute(&self, app: &App) -> Result<ExitCode> {
        // Once a build has replaced the program's file, the system no longer gives this path.
        let program = env::current_exe()?;
        let data = callboard_host::Folder::of_game(app);
        let data = data.inspect_err(|_| tracing::warn!("unsaved work cannot be recovered, as there is no home folder"));
        let host = Host {
            recovery: data.ok().map(|folder| folder.as_path().join("recovery")),
            reload: None,
            interrupt: Some(Interrupt::watch()),
            trace: self.trace,
            build: self.build.clone(),
            program: program.clone(),
        };
        let editor = match &self.resume {
            None => Editor::new(app, self.file.as_deref(), host)?.seed(self.seed),
            Some(path) => Editor::resume(app, Source::read(path)?.text(), host)
                .map_err(|error| with_resume_advice(&error, path))?,
        };
        let exit = editor.run()?;
        if let Some(path) = &self.resume {
            _ = fs::remove_file(path);
        }
        match exit {
            Exit::Restart(state) => self.restart(&program, &state),
            _ => Ok(ExitCode::SUCCESS),
        }
    }

    fn restart(&self, program: &Path, state: &str) -> Result<ExitCode> {
        let (mut file, path) =
            tempfile::Builder::new().prefix("callboard-editor-").suffix(".ron").tempfile()?.keep()?;
        file.write_all(state.as_bytes())?;
        let mut command = Command::new(program);
        command.args(["edit", "--resume"]).arg(&path).args(self.trace.then_some("--trace"));
        command.args(self.build.iter().map(|build| format!("--build={build}")));
        replace_process(command).map_err(|error| with_resume_advice(&error.into(), &path))
    }
}

fn with_resume_advice(error: &Error, state: &Path) -> Error {
    Error::msg(format!("{error}\nNothing is lost. To try again, run `edit --resume {}`.", state.display()))
}

#[cfg(unix)]
fn replace_process(mut command: Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn replace_process(mut command: Command) -> io::Result<ExitCode> {
    command.spawn().map(|_| ExitCode::SUCCESS)
}

/// Cargo keeps a program in a folder that is named for its profile, and an example one further down.
fn cargo_arguments(program: &Path) -> Vec<String> {
    let mut folders = program.ancestors().skip(1).filter_map(|folder| folder.file_name()?.to_str()).peekable();
    let kind = if folders.next_if_eq(&"examples").is_some() { "--example" } else { "--bin" };
    let profile = folders.next().filter(|&folder| folder != "debug").unwrap_or("dev");
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    ["build", kind, &name, "--profile", profile].map(String::from).into()
}

struct Host {
    recovery: Option<PathBuf>,
    reload: Option<LiveReload>,
    /// This is `None` once the editor has been told of an interrupt.
    interrupt: Option<Interrupt>,
    trace: bool,
    build: Option<String>,
    program: PathBuf,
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

    fn build_command(&mut self) -> Option<Command> {
        if let Some(line) = &self.build {
            let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
            let mut command = Command::new(shell);
            command.args([flag, line]);
            return Some(command);
        }
        // `cargo run` sets both of these.
        let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        let package = env::var_os("CARGO_MANIFEST_PATH").into_iter().flat_map(|path| ["--manifest-path".into(), path]);
        command.args(cargo_arguments(&self.program)).args(["--color", "never"]).args(package);
        Some(command)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_built_again_as_what_it_was_built_as() {
        let line = |program: &str| cargo_arguments(program.as_ref()).join(" ");
        assert_eq!(line("/game/target/debug/moon"), "build --bin moon --profile dev");
        assert_eq!(line("target/release/examples/bow.exe"), "build --example bow --profile release");
    }
}
