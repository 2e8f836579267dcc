//! `check`: tells whether saves of earlier builds play on in this one.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::{Arc, Mutex, PoisonError},
};

use callboard_core::{App, EndReason, Inspect, LocalRunner, PatchReport, Quit, Result, World, tools::printable};

use super::{drive::Progress, interrupt, setup::Setup};
use crate::files;

/// How long a save is played before its levels are reopened, unless `--ticks` is given, and how long after that.
const SECONDS: [f64; 2] = [5.0, 1.0];
/// A hook that fails once tends to fail in every tick.
const MOST_LISTED_FAULTS: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Check {
    /// The saves
    #[arg(required = true, value_name = "SAVE")]
    saves: Vec<PathBuf>,
    /// How many ticks to play each [default: five seconds' worth]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// The level file that takes the place of the game's first level, if the saves were made with one
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// What came of one save.
#[derive(Default)]
struct Outcome {
    refusal: Option<String>,
    report: PatchReport,
    faults: Vec<String>,
    fault_count: u64,
}

impl Check {
    pub(crate) fn execute(&self, app: &App) -> Result<ExitCode> {
        let (app, progress) = (Setup { seed: None, level: self.level.clone() }.app(app)?, Progress::new(false)?);
        let mut outcomes = Vec::new();
        for path in &self.saves {
            let outcome = self.check(path, &app, &progress)?;
            if progress.interrupt.is_raised() {
                return Ok(interrupt::EXIT_CODE.into());
            }
            outcomes.push((path.as_path(), outcome));
        }
        let is_sound = outcomes.iter().all(|(_, outcome)| outcome.is_sound());
        match self.print(&outcomes, is_sound) {
            // A reader that has stopped listening must not turn a failed check into a success.
            Err(error) if is_sound => Err(error.into()),
            _ => Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE }),
        }
    }

    fn check(&self, path: &Path, app: &App, progress: &Progress) -> Result<Outcome> {
        let (mut world, report) = match files::read(path, |bytes| callboard_host::playable(app, bytes)) {
            Ok(opened) => opened,
            Err(refusal) => return Ok(Outcome { refusal: Some(refusal.to_string()), ..Outcome::default() }),
        };
        let faults = Arc::new(Mutex::new(Vec::new()));
        let sink = faults.clone();
        world.on_fault(move |fault| {
            let mut faults = sink.lock().unwrap_or_else(PoisonError::into_inner);
            if faults.len() < MOST_LISTED_FAULTS {
                faults.push(printable(&fault.to_string()));
            }
        });

        let [before, after] = SECONDS.map(|seconds| (seconds / app.timestep().as_secs_f64()).ceil() as u64);
        let mut runner = LocalRunner::new(world);
        play(&mut runner, self.ticks.unwrap_or(before), progress);
        reopen_levels(runner.world_mut())?;
        play(&mut runner, after, progress);
        runner.world_mut().shut_down(EndReason::Quit);
        let faults = std::mem::take(&mut *faults.lock().unwrap_or_else(PoisonError::into_inner));
        Ok(Outcome { refusal: None, report, faults, fault_count: runner.world().fault_count() })
    }

    fn print(&self, outcomes: &[(&Path, Outcome)], is_sound: bool) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout());
        if self.json {
            let saves: Vec<_> = outcomes.iter().map(|(path, outcome)| outcome.to_json(path)).collect();
            writeln!(out, "{}", serde_json::json!({ "ok": is_sound, "saves": saves }))?;
        } else {
            outcomes.iter().try_for_each(|(path, outcome)| outcome.print(path, &mut out))?;
        }
        out.flush()
    }
}

/// Plays with nothing pressed. It stops early on `Quit`.
fn play(runner: &mut LocalRunner, ticks: u64, progress: &Progress) {
    for () in progress.count(ticks) {
        if runner.tick().iter().any(|effect| effect.get::<Quit>().is_some()) {
            break;
        }
    }
}

/// Places each loaded level afresh, beside the actors that travel on.
fn reopen_levels(world: &mut World) -> Result {
    // The latest goes first, as an earlier one takes away the levels that were loaded under its actors.
    let levels: Vec<_> = world.levels().map(|(id, _)| id).collect();
    for level in levels.into_iter().rev() {
        if world.levels().any(|(id, _)| id == level) {
            world.edit(|cx| cx.restart_level(level))?;
        }
    }
    Ok(())
}

impl Outcome {
    fn is_sound(&self) -> bool {
        self.refusal.is_none() && self.fault_count == 0
    }

    fn to_json(&self, path: &Path) -> serde_json::Value {
        serde_json::json!({
            "file": path.to_string_lossy(),
            "ok": self.is_sound(),
            "refusal": self.refusal,
            "changes": self.report.changes(),
            "doubtful_matches": self.report.doubtful_matches(),
            "unlisted": self.report.unlisted(),
            "faults": self.faults,
            "fault_count": self.fault_count,
        })
    }

    fn print(&self, path: &Path, out: &mut impl Write) -> io::Result<()> {
        if let Some(refusal) = &self.refusal {
            // It begins with the file's name.
            return writeln!(out, "refused: {refusal}");
        }
        let verdict = if self.is_sound() { "ok" } else { "failed" };
        let (changes, doubts, faults) = (self.report.changes(), self.report.doubtful_matches(), self.fault_count);
        let counts = format!("changes {}, doubtful matches {}, faults {faults}", changes.len(), doubts.len());
        writeln!(out, "{verdict}: {}: {counts}", printable(&path.to_string_lossy()))?;
        for (word, lines) in [("changed", changes), ("doubtful", doubts), ("fault", &self.faults)] {
            for line in lines {
                writeln!(out, "    {word}: {line}")?;
            }
        }
        match self.report.unlisted() {
            0 => Ok(()),
            more => writeln!(out, "    and {more} more changes and matches"),
        }
    }
}
