//! The limits past which a chart or a sequence is refused.

/// Levels of states, of `if` blocks, and of brackets in an expression.
pub(crate) const NESTING: usize = callboard_core::Limits::NESTING;
/// States in one chart.
pub(crate) const STATES: usize = 65_536;
/// Steps that a chart or a sequence may take without time passing.
pub(crate) const STEPS: u32 = 1_000;
/// Bytes in a text that an expression builds, which could otherwise double at every step.
pub(crate) const TEXT: usize = 65_536;
/// Levels of `repeat`, `together` and `race`. A playing sequence is saved whole, and must fit a save's own limit.
pub(crate) const SEQUENCE_NESTING: usize = 10;
