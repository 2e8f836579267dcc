//! Groups, triggers, the kinds of system, and the container.

mod computed;
mod container;
mod groups;
mod passes;
mod random;
mod triggers;
mod views;
mod watched;

use crate::support::*;

/// Declares a system with no data of its own.
macro_rules! system {
    ($name:ident, |$this:ident| $describe:expr) => {
        data! { struct $name; }
        impl System for $name {
            fn describe($this: &mut DescribeSystem<Self>) {
                $describe;
            }
        }
    };
}
use system;

/// A world of the cast and one system, which is called `It`.
fn play_with(system: impl System) -> Play {
    Play::new(cast().system("It", system))
}

fn health(points: i32) -> Health {
    Health { points }
}

fn set_health(cx: &mut WorldCx, node: Actor, points: i32) -> Result<(), Refusal> {
    cx.of_mut::<Health>(node)?.points = points;
    Ok(())
}

/// Notes the node's name after a word.
fn say(cx: &mut Cx, word: impl std::fmt::Display) -> Result {
    let line = format!("{word} {}", cx.name(cx.me()).unwrap_or("?"));
    note(cx, line)
}

fn nothing<S>(_: &mut S, _: &mut Cx) -> Result {
    Ok(())
}
