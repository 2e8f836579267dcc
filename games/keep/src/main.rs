//! The game with callboard's ready host: a window, and a command line.

#![cfg_attr(feature = "player", windows_subsystem = "windows")]

fn main() -> std::process::ExitCode {
    #[cfg(feature = "player")]
    return callboard::main_for_players(keep::app());
    #[cfg(not(feature = "player"))]
    callboard::main(keep::app())
}
