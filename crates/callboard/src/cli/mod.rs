//! The ready host: the commands that every game gets from [`main`].

mod check;
mod drive;
#[cfg(feature = "editor")]
mod edit;
#[cfg(feature = "net")]
mod http;
mod input_file;
mod interrupt;
#[cfg(feature = "net")]
mod net;
#[cfg(feature = "window")]
mod play;
#[cfg(feature = "window")]
mod players;
#[cfg(feature = "editor")]
mod rebuild;
mod replay;
mod report;
mod run;
mod setup;
mod terminal;
mod verify;
#[cfg(feature = "editor")]
mod watch;
#[cfg(feature = "window")]
mod window;

use std::process::ExitCode;

use callboard_core::{App, Result, tools::printable};
use clap::{CommandFactory, FromArgMatches, Parser};
#[cfg(feature = "window")]
pub use players::main_for_players;

use crate::IntoApp;

#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[cfg(feature = "window")]
    #[command(flatten)]
    play: play::Play,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Open the game's window (the default)
    #[cfg(feature = "window")]
    Play(play::Play),
    /// Edit a level, play it, and go back in time
    #[cfg(feature = "editor")]
    Edit(edit::Edit),
    /// Run some ticks with no window
    Run(run::Run),
    /// Play a recording back with no window, and check it
    Replay(replay::PlayBack),
    /// Run each tick again in copies of the world, to find state that escapes it
    Verify(verify::Verify),
    /// Open saves of earlier builds, list what this build changes in them, and play them on
    Check(check::Check),
    #[cfg(feature = "net")]
    #[command(flatten)]
    Net(Box<net::Net>),
}

/// Runs a game as the command line asks: `play` in a window, which is the default, or `run` without one.
///
/// Return the result from the game's own `main`. It is 0 for success, 1 for bad input or a failed check, and 2 for a
/// wrong call.
pub fn main(app: impl IntoApp) -> ExitCode {
    let call = app.into_app().map(|app| (parse_arguments(&app), app));
    #[cfg(feature = "net")]
    if let Ok((Arguments { command: Some(Command::Net(net)), .. }, _)) = &call {
        net.set_up_logging();
    }
    terminal::conclude(|| {
        let (arguments, app) = call?;
        // The import's warnings were logged as the app was built, before logging was set up.
        #[cfg(feature = "import")]
        for warning in callboard_import::Import::warnings_of(&app) {
            tracing::warn!("{warning}");
        }
        execute(arguments, &app)
    })
}

fn parse_arguments(app: &App) -> Arguments {
    let parser = Arguments::command().about(printable(app.name())).long_about(None).after_help(help(app));
    let parser = parser.display_name(printable(app.name())).version(&*version(app).leak());
    Arguments::from_arg_matches(&parser.get_matches()).unwrap_or_else(|wrong| wrong.exit())
}

/// What follows the game's name in `--version`. Players who compare it know whether they can play together.
fn version(app: &App) -> String {
    let version = app.service::<crate::Package>().map(|package| format!("{} ", package.version())).unwrap_or_default();
    let build = app.build_id().map(|id| format!("build {}, ", printable(id))).unwrap_or_default();
    format!("{version}({build}callboard {})", env!("CARGO_PKG_VERSION"))
}

/// The end of `--help`: the game's controls, by the names that an input file uses.
fn help(app: &App) -> String {
    let buttons = app.buttons().iter().map(|button| (button.name(), button.keys().join(", ")));
    let axes = app.axes().iter().map(|axis| {
        (axis.name(), format!("{} for -1; {} for 1", axis.negative_keys().join(", "), axis.keys().join(", ")))
    });
    let assists = app.service::<crate::Assists>().map(|assists| **assists).unwrap_or_default();
    let assists = assists.keys().map(|(action, key)| (action.to_string(), key.to_owned()));
    let controls: Vec<_> = buttons.chain(axes).map(|(name, keys)| (name.to_owned(), keys)).chain(assists).collect();
    let width = controls.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let lines: String =
        controls.iter().map(|(name, keys)| printable(&format!("  {name:width$}  {keys}")) + "\n").collect();
    let controls = if lines.is_empty() { lines } else { format!("Controls:\n{lines}\n") };
    format!("{controls}The exit code is 0 for success, 1 for bad input or a failed check, and 2 for a wrong call.")
}

fn execute(arguments: Arguments, app: &App) -> Result<ExitCode> {
    match arguments.command {
        #[cfg(feature = "editor")]
        Some(Command::Edit(edit)) => edit.execute(app),
        Some(Command::Run(run)) => run.execute(app),
        Some(Command::Replay(replay)) => replay.execute(app),
        Some(Command::Check(check)) => check.execute(app),
        Some(Command::Verify(verify)) => verify.execute(app),
        #[cfg(feature = "net")]
        Some(Command::Net(net)) => net.execute(app),
        #[cfg(feature = "window")]
        Some(Command::Play(play)) => play.execute(app),
        #[cfg(feature = "window")]
        None => arguments.play.execute(app),
        #[cfg(not(feature = "window"))]
        None => Err(callboard_core::Error::msg("this build has no window; use `run --ticks N` to play without one")),
    }
}
