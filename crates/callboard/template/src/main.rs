//! The game with callboard's ready host: a window, and a command line.

fn main() -> std::process::ExitCode {
    callboard::main(game::app())
}
