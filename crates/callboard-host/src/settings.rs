//! What a player has chosen on this machine.

use std::sync::Arc;

use callboard_core::{FromVar, Profile, Var, VarError};

use crate::WindowOptions;

/// A stick that is let go comes to rest within this on nearly every gamepad.
const DEAD_ZONE: f32 = 0.2;
const MAX_DEAD_ZONE: f32 = 0.9;
/// In points. The lower limit keeps the window findable, and no display takes more than the upper.
const WINDOW_SIDES: (f32, f32) = (90.0, 16_384.0);

/// The choices that belong to this machine: volumes, the language, the window, and the game's own. The simulation never
/// sees them. A change is stored by itself, in `settings.ron` beside the profile.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    values: Arc<Profile>,
    defaults: Arc<WindowOptions>,
    pub(crate) system_language: Option<Arc<str>>,
    changes: Vec<(String, Option<Var>)>,
}

impl Settings {
    pub(crate) fn new(defaults: WindowOptions) -> Self {
        Self { defaults: Arc::new(defaults), ..Self::default() }
    }

    /// One of the game's own settings, or `None` if it was never set.
    pub fn get<T: FromVar>(&self, name: &str) -> Result<Option<T>, VarError> {
        self.values.get(&format!("game.{name}"))
    }

    /// Changes one of the game's own settings.
    pub fn set(&mut self, name: &str, value: impl Into<Var>) {
        self.put(&format!("game.{name}"), value.into());
    }

    /// The volume of a group of sounds, such as `master` or `music`, from 0 to 1. It is 1 until it is set.
    pub fn volume(&self, group: &str) -> f32 {
        self.known(&format!("volume.{group}")).unwrap_or(1.0)
    }

    /// Changes a volume, to the nearest value from 0 to 1.
    pub fn set_volume(&mut self, group: &str, volume: f32) {
        self.put(&format!("volume.{group}"), within(volume, (0.0, 1.0)));
    }

    /// The groups whose volume has been set.
    pub fn volumes(&self) -> impl Iterator<Item = (&str, f32)> {
        let groups = self.values.iter().filter_map(|(name, _)| name.strip_prefix("volume."));
        groups.map(|group| (group, self.volume(group)))
    }

    /// The language that the player has chosen, or else the system's, as a tag such as `ko` or `pt-BR`.
    pub fn language(&self) -> Option<String> {
        self.known("language").or_else(|| self.system_language.as_deref().map(Into::into))
    }

    /// Chooses a language.
    pub fn set_language(&mut self, language: &str) {
        self.put("language", language.into());
    }

    /// Whether the window fills the screen.
    pub fn is_fullscreen(&self) -> bool {
        self.known("window.fullscreen").unwrap_or(self.defaults.fullscreen)
    }

    /// Has the window fill the screen, or not.
    pub fn set_fullscreen(&mut self, fullscreen: bool) {
        self.put("window.fullscreen", fullscreen.into());
    }

    /// The window's width and height in points, when it does not fill the screen.
    pub fn window_size(&self) -> [f32; 2] {
        let [width, height] = self.defaults.size;
        [self.known("window.width").unwrap_or(width), self.known("window.height").unwrap_or(height)]
    }

    /// Resizes the window. A side is from 90 to 16,384 points.
    pub fn set_window_size(&mut self, [width, height]: [f32; 2]) {
        self.put("window.width", within(width, WINDOW_SIDES));
        self.put("window.height", within(height, WINDOW_SIDES));
    }

    /// Whether a unit of the game covers a whole number of pixels.
    pub fn has_integer_scaling(&self) -> bool {
        self.known("window.integer_scaling").unwrap_or(self.defaults.integer_scaling)
    }

    /// Switches integer scaling.
    pub fn set_integer_scaling(&mut self, on: bool) {
        self.put("window.integer_scaling", on.into());
    }

    /// How far from its middle a stick counts as at rest. It is 0.2 until it is set.
    pub fn dead_zone(&self) -> f32 {
        self.known("dead_zone").unwrap_or(DEAD_ZONE)
    }

    /// Changes the dead zone, to the nearest value from 0 to 0.9.
    pub fn set_dead_zone(&mut self, dead_zone: f32) {
        self.put("dead_zone", within(dead_zone, (0.0, MAX_DEAD_ZONE)));
    }

    /// One of the host's own settings, whose type was checked when it was read.
    fn known<T: FromVar>(&self, name: &str) -> Option<T> {
        self.values.get(name).ok().flatten()
    }

    fn put(&mut self, name: &str, value: Var) {
        if self.known::<Var>(name).as_ref() != Some(&value) {
            Arc::make_mut(&mut self.values).set(name, value.clone());
            self.changes.push((name.into(), Some(value)));
        }
    }

    /// Takes a stored setting, unless it is one of the host's and cannot be right.
    pub(crate) fn restore(&mut self, name: &str, value: &Var) -> Result<(), String> {
        let number = |(least, most): (f32, f32)| match value {
            Var::Number(number) if (least..=most).contains(&(*number as f32)) => Ok(()),
            _ => Err(format!("it must be a number from {least} to {most}")),
        };
        match name {
            _ if name.starts_with("volume.") => number((0.0, 1.0))?,
            "dead_zone" => number((0.0, MAX_DEAD_ZONE))?,
            "window.width" | "window.height" => number(WINDOW_SIDES)?,
            "language" if !matches!(value, Var::Text(_)) => return Err("it must be text".into()),
            "window.fullscreen" | "window.integer_scaling" if !matches!(value, Var::Bool(_)) => {
                return Err("it must be true or false".into());
            }
            _ => {}
        }
        Arc::make_mut(&mut self.values).set(name, value.clone());
        Ok(())
    }

    pub(crate) fn take_changes(&mut self) -> Vec<(String, Option<Var>)> {
        std::mem::take(&mut self.changes)
    }
}

fn within(value: f32, (least, most): (f32, f32)) -> Var {
    if value.is_nan() { least } else { value.clamp(least, most) }.into()
}
