//! How menus look and sound.

use callboard_2d::{Color, Draw, Rect, SharedStr};
use callboard_core::{AppBuilder, BuildError, Plugin};

/// How menus look and sound. Start from the default, and change fields. As a plugin it is the skin of all a game's menus.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Skin {
    /// The name of one of the game's fonts. The empty name is the default font.
    pub font: SharedStr,
    /// The height of a line, in the screen's units. By default it is a twentieth of the screen's height.
    pub text_height: Option<f32>,
    /// The colour of text.
    pub text: Color,
    /// That of the title, and of what has the focus.
    pub accent: Color,
    /// That of text on the accent.
    pub on_accent: Color,
    /// That of a warning.
    pub warning: Color,
    /// That of the panel.
    pub panel: Color,
    /// What is laid over the game behind a menu that has a panel.
    pub shade: Color,
    /// The draw layer.
    pub layer: i32,
    /// Makes the shapes behind a menu's text, in place of rounded boxes. It is given a part's box, measured from the
    /// middle of the screen. The menu puts them on the screen and on its layer.
    pub shapes: Option<fn(Part, Rect) -> Vec<Draw>>,
    /// The sound of the focus moving, or of a value changing.
    pub move_sound: Option<SharedStr>,
    /// The sound of a button.
    pub accept_sound: Option<SharedStr>,
}

/// A part of a menu that has a background.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The whole menu.
    Panel,
    /// A row that can have the focus.
    Row,
    /// The row that has it.
    FocusedRow,
}

impl Default for Skin {
    fn default() -> Self {
        Self {
            font: "".into(),
            text_height: None,
            text: Color::hex(0xe8_e8f0),
            accent: Color::hex(0xff_c933),
            on_accent: Color::hex(0x18_1820),
            warning: Color::hex(0xff_8070),
            panel: Color::hex(0x18_1820).faded(0.94),
            shade: Color::BLACK.faded(0.35),
            layer: 1_000_000,
            shapes: None,
            move_sound: None,
            accept_sound: None,
        }
    }
}

impl Plugin for Skin {
    fn repeated(&self, app: &mut AppBuilder) {
        app.refuse(BuildError::Duplicate("`Skin` is added twice; give all of its settings to one".into()));
    }

    fn starting(&self, app: &mut AppBuilder) {
        app.service(self.clone());
    }
}
