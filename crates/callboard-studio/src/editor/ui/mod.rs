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
pub(super) mod handles;
mod icons;
pub(super) mod inspector;
mod links;
mod number;
pub(super) mod outliner;
mod overlays;
pub(super) mod palette;
mod picker;
mod picking;
mod profiler;
mod ruler;
pub(super) mod theme;
pub(super) mod viewport;
