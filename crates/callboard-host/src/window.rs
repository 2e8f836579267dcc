//! What a game asks of its window.

use std::sync::Arc;

use callboard_core::{AppBuilder, BuildError, Plugin};

/// The plugin that says how a game's window starts. The player's [`Settings`](crate::Settings) come before it.
///
/// ```
/// # use {callboard_core::*, callboard_host::*};
/// App::builder().plugin(WindowOptions::new().size([1280.0, 720.0]).icon("hero").integer_scaling(true)).build()?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct WindowOptions {
    title: Option<Arc<str>>,
    icon: Option<Arc<str>>,
    cursor: Cursor,
    pub(crate) size: [f32; 2],
    pub(crate) fullscreen: bool,
    pub(crate) integer_scaling: bool,
    #[cfg_attr(not(feature = "2d"), allow(dead_code, reason = "nothing is drawn"))]
    pub(crate) notices: Option<bool>,
    touch_buttons: Vec<(Arc<str>, Arc<str>)>,
    has_touch_stick: bool,
}

impl Default for WindowOptions {
    fn default() -> Self {
        let (title, icon, cursor, notices, touch_buttons, has_touch_stick) = Default::default();
        Self {
            title,
            icon,
            cursor,
            size: [960.0, 540.0],
            fullscreen: false,
            integer_scaling: false,
            notices,
            touch_buttons,
            has_touch_stick,
        }
    }
}

impl WindowOptions {
    /// A window of 960 by 540 points, under the game's name.
    pub fn new() -> Self {
        Self::default()
    }

    /// With this title in place of the game's name.
    pub fn title(self, title: &str) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// With the game's image of this name as its icon.
    pub fn icon(self, image: &str) -> Self {
        Self { icon: Some(image.into()), ..self }
    }

    /// With this cursor.
    pub fn cursor(self, cursor: Cursor) -> Self {
        Self { cursor, ..self }
    }

    /// Of this width and height, in points.
    pub fn size(self, size: [f32; 2]) -> Self {
        Self { size, ..self }
    }

    /// Filling the screen.
    pub fn fullscreen(self, fullscreen: bool) -> Self {
        Self { fullscreen, ..self }
    }

    /// With each unit of the camera's view on a whole number of pixels, as pixel art wants.
    pub fn integer_scaling(self, integer_scaling: bool) -> Self {
        Self { integer_scaling, ..self }
    }

    /// Says whether the host draws its [notices](crate::Notice), in English, over the game. By default it does, except in
    /// a player's build.
    pub fn notices(self, drawn: bool) -> Self {
        Self { notices: Some(drawn), ..self }
    }

    /// With a button on a phone's screen that presses this key, such as `PadSouth`. The first is the rightmost.
    pub fn touch_button(mut self, label: &str, key: &str) -> Self {
        self.touch_buttons.push((label.into(), key.into()));
        self
    }

    /// With a stick on a phone's screen, which is a gamepad's left one.
    pub fn touch_stick(self) -> Self {
        Self { has_touch_stick: true, ..self }
    }

    /// The label and the key of each button on a phone's screen.
    pub fn touch_buttons(&self) -> impl Iterator<Item = (&str, &str)> {
        self.touch_buttons.iter().map(|(label, key)| (&**label, &**key))
    }

    /// Whether a phone's screen has a stick.
    pub fn has_touch_stick(&self) -> bool {
        self.has_touch_stick
    }
}

impl Plugin for WindowOptions {
    fn repeated(&self, app: &mut AppBuilder) {
        app.refuse(BuildError::Duplicate("`WindowOptions` is added twice; give all of its settings to one".into()));
    }

    fn starting(&self, app: &mut AppBuilder) {
        app.service(self.clone());
    }
}

/// What the pointer looks like over the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cursor {
    /// The system's arrow.
    #[default]
    Arrow,
    /// A pointing hand.
    Hand,
    /// A cross, for aiming.
    Crosshair,
    /// Nothing, for a game that draws its own or needs none.
    Hidden,
}

/// The window as the game wants it now. Its size and full screen are among the [`Settings`](crate::Settings).
#[derive(Clone, Debug)]
pub struct Window {
    title: Arc<str>,
    icon: Option<Arc<str>>,
    cursor: Cursor,
    confines_pointer: bool,
    pub(crate) is_focused: bool,
    pub(crate) is_closing: bool,
}

impl Window {
    pub(crate) fn new(game: &str, options: &WindowOptions) -> Self {
        let (title, icon) = (options.title.clone().unwrap_or_else(|| game.into()), options.icon.clone());
        Self { title, icon, cursor: options.cursor, confines_pointer: false, is_focused: true, is_closing: false }
    }

    /// Its title.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Changes its title.
    pub fn set_title(&mut self, title: &str) {
        if *self.title != *title {
            self.title = title.into();
        }
    }

    /// The name of the image that is its icon.
    pub fn icon(&self) -> Option<&str> {
        self.icon.as_deref()
    }

    /// What the pointer looks like.
    pub fn cursor(&self) -> Cursor {
        self.cursor
    }

    /// Changes that.
    pub fn set_cursor(&mut self, cursor: Cursor) {
        self.cursor = cursor;
    }

    /// Whether the pointer is kept inside while the window has the keyboard.
    pub fn confines_pointer(&self) -> bool {
        self.confines_pointer
    }

    /// Keeps the pointer inside, or lets it go.
    pub fn set_confines_pointer(&mut self, confines: bool) {
        self.confines_pointer = confines;
    }

    /// Whether it has the keyboard.
    pub fn is_focused(&self) -> bool {
        self.is_focused
    }

    /// Quits on this machine, as the window's own button would. Online, the match goes on unless it is hosted here.
    pub fn close(&mut self) {
        self.is_closing = true;
    }
}
