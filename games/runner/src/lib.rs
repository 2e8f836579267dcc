//! A side-scrolling runner on callboard.
