//! The core's promises, each as a small scenario.

#[allow(dead_code, reason = "a topic uses only some of it")]
mod support;

mod advice;
mod starting;
