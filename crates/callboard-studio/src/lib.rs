//! The game window for callboard.
