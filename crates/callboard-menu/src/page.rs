//! A menu's rows in one frame, and what is remembered of it until the next.

use callboard_2d::Rect;

pub(crate) struct Row {
    pub text: String,
    pub kind: RowKind,
    pub is_warning: bool,
}

pub(crate) enum RowKind {
    Title,
    Label,
    /// With the text at its right, if it has any.
    Button(Option<String>),
    /// With how far along it stands, from 0 to 1.
    Slider(f32),
    Choice(String),
    Field(String),
}

impl RowKind {
    pub fn takes_focus(&self) -> bool {
        !matches!(self, Self::Title | Self::Label)
    }

    /// Whether something stands at its right, so that its own text is at the left.
    pub fn has_value(&self) -> bool {
        !matches!(self, Self::Title | Self::Label | Self::Button(None))
    }
}

/// Where a row that takes the focus was drawn.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    /// The part of it that is in sight, if any.
    pub area: Option<Rect>,
    /// Its slider, or its choice with the arrows.
    pub control: Rect,
    pub is_field: bool,
}

/// What the pointer's button is holding.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Drag {
    Row,
    ScrollBar,
}

/// One screen of a menu. A row is known by its place among those that take the focus.
#[derive(Default)]
pub(crate) struct Page {
    pub focus: usize,
    /// Whether the list must scroll to the focus, as a key has moved that.
    pub follows_focus: bool,
    /// How far the list is scrolled, and by how much it can be, in the screen's units.
    pub scroll: f32,
    pub scroll_range: f32,
    pub scroll_bar: Option<Rect>,
    pub line_height: f32,
    pub targets: Vec<Target>,
    pub drag: Option<Drag>,
    /// Whether a gamepad is picking the letters of the field that has the focus.
    pub is_spelling: bool,
}

impl Page {
    pub fn is_on_field(&self) -> bool {
        self.targets.get(self.focus).is_some_and(|target| target.is_field)
    }
}
