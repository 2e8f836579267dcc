use std::collections::BTreeMap;

use crate::SharedStr;

/// How loud this machine plays each group of sounds, from 0 to 1. It is a local: the host sets it before a frame, from
/// its settings. A group that has not been set is at 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Volumes(BTreeMap<SharedStr, f32>);

impl Volumes {
    /// It multiplies every other group.
    pub const MASTER: &str = "master";
    /// The group of [`Music`](crate::Music).
    pub const MUSIC: &str = "music";
    /// The group of a sound that names no other.
    pub const EFFECTS: &str = "effects";

    /// Sets what a group's samples are multiplied by. It is kept from 0 to 1, and NaN is silent.
    pub fn set(&mut self, group: &str, volume: f32) -> &mut Self {
        self.0.insert(SharedStr::new(group), if volume > 0.0 { volume.clamp(0.0, 1.0) } else { 0.0 });
        self
    }

    /// A group's own volume, without the master's.
    pub fn get(&self, group: &str) -> f32 {
        self.0.get(group).copied().unwrap_or(1.0)
    }
}
