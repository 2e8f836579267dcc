//! The `callboard` tool: commands that need no game code.

use std::process::ExitCode;

use callboard::Result;
use clap::Parser;

#[cfg(feature = "chart")]
mod chart;
#[path = "../../cli/http.rs"]
mod http;
#[cfg(feature = "import")]
mod level;
mod new;
mod saves;
// A game's commands end in the same way. This is no part of the library's API, so the file is shared instead.
#[path = "../../cli/terminal.rs"]
mod terminal;
mod web;

/// The end of `--help`. A command that this build lacks names its feature instead of an example.
fn examples() -> String {
    let lacking =
        |command, feature| format!("callboard {command:25} is not in this build, which lacks the feature `{feature}`");
    let level = if cfg!(feature = "import") {
        "callboard level world.ldtk          check a level file".into()
    } else {
        lacking("level", "import")
    };
    let chart = if cfg!(feature = "chart") {
        "callboard chart door.ron knock +2s  send a chart an event, and wait".into()
    } else {
        lacking("chart", "chart")
    };
    format!(
        "\
Examples:
  callboard new moon                  write a game in the folder `moon`
  callboard web --serve               play the game in this folder in a browser
  {level}
  {chart}
  callboard diff a.save b.save        compare two saves

A game has commands of its own, to play, edit, replay and host it: see its --help.
The exit code is 0 for success, 1 for bad input or a failed check, and 2 for a wrong call."
    )
}

/// Starts a callboard game, and works with its files
#[derive(Parser)]
#[command(version, after_help = examples())]
struct Tool {
    #[command(subcommand)]
    command: Command,
}

/// Each command has a module of its own beside this file.
#[derive(clap::Subcommand)]
enum Command {
    /// Write a small playable game, with a test and lint settings
    New(new::New),
    /// Build the game for a browser, as a folder and a zip
    Web(web::Web),
    /// Run a statechart on an actor, or draw it
    #[cfg(feature = "chart")]
    Chart(chart::RunChart),
    /// Load a RON, LDtk or Tiled level file and sum up what is in it
    #[cfg(feature = "import")]
    Level(level::Summary),
    /// Print a save as text
    Show(saves::Show),
    /// Name the fields in which two saves differ; the exit code is 1 if there are any
    Diff(saves::Diff),
}

fn execute() -> Result<ExitCode> {
    match Tool::try_parse().map(|tool| tool.command) {
        Ok(command) => match command {
            Command::New(new) => new.execute(),
            Command::Web(web) => web.execute(),
            #[cfg(feature = "chart")]
            Command::Chart(chart) => chart.execute(),
            #[cfg(feature = "import")]
            Command::Level(level) => level.execute(),
            Command::Show(show) => show.execute(),
            Command::Diff(diff) => diff.execute(),
        },
        Err(wrong_call) => wrong_call.exit(),
    }
}

fn main() -> ExitCode {
    terminal::conclude(execute)
}
