//! Compiles `content` into the game, and makes its build id from `src`.

fn main() {
    callboard_build::package();
}
