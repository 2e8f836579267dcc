//! The panels. Each keeps only how it looks, and makes its changes through the `EditorState`.

mod activity;
pub(super) mod bars;
pub(super) mod command;
mod diagram;
pub(super) mod dialog;
pub(super) mod dock;
mod extents;
mod form;
mod graph;
pub(super) mod inspector;
mod number;
pub(super) mod outliner;
mod overlays;
pub(super) mod palette;
mod profiler;
mod ruler;
pub(super) mod theme;
pub(super) mod viewport;
