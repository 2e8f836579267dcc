use callboard_core::{ContentCheck, Controller, Describe, FieldHint, Inspect, RenderCx, Result, Var};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Anchor, Argument, Color, Draw, Fonts, Render2d, SharedStr, Translations};

/// Text, drawn at its node in one of the game's fonts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Text {
    /// What it says.
    pub text: SharedStr,
    /// Whether `text` is the id of a message to translate. Its actor's variables are then the message's arguments.
    pub translated: bool,
    /// Its font's name in [`Fonts`]; empty for the default font.
    pub font: SharedStr,
    /// If set, it is broken into lines of at most this width.
    pub wrap: Option<f32>,
    /// If set, only this many of its letters are shown. Raise it over time to type the text out.
    pub reveal: Option<f32>,
    /// The height of a line; 16 unless set.
    pub height: f32,
    /// Its colour.
    pub color: Color,
    /// The width and colour of an edge around the letters.
    pub halo: Option<(f32, Color)>,
    /// Which point of it lies on the node.
    pub align: Anchor,
    /// Moves it off the node's origin.
    pub offset: Vec2,
    /// If set, its node's position is measured from this point of the screen.
    pub screen: Option<Anchor>,
    /// Its layer in the draw list.
    pub layer: i32,
}

impl Default for Text {
    fn default() -> Self {
        Self::new("", 16.0)
    }
}

impl Text {
    /// White text, centred on its node.
    pub fn new(text: impl Into<SharedStr>, height: f32) -> Self {
        let (color, align, offset) = (Color::WHITE, Anchor::Center, Vec2::ZERO);
        let (text, font) = (text.into(), SharedStr::default());
        Self {
            text,
            translated: false,
            font,
            wrap: None,
            reveal: None,
            height,
            color,
            halo: None,
            align,
            offset,
            screen: None,
            layer: 0,
        }
    }

    /// A message of the game's [`Translations`], in the language of whoever is watching.
    pub fn message(id: impl Into<SharedStr>, height: f32) -> Self {
        Self { translated: true, ..Self::new(id, height) }
    }

    /// The same, in one of the game's fonts.
    #[must_use]
    pub fn font(self, name: impl Into<SharedStr>) -> Self {
        Self { font: name.into(), ..self }
    }

    /// The same, in lines of at most this width.
    #[must_use]
    pub fn wrap(self, width: f32) -> Self {
        Self { wrap: Some(width), ..self }
    }

    /// The same, in a colour.
    #[must_use]
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// The same, with an edge around the letters.
    #[must_use]
    pub fn halo(self, width: f32, color: Color) -> Self {
        Self { halo: Some((width, color)), ..self }
    }

    /// The same, with another of its points on the node.
    #[must_use]
    pub fn align(self, align: Anchor) -> Self {
        Self { align, ..self }
    }

    /// The same, moved off the node's origin.
    #[must_use]
    pub fn offset(self, offset: Vec2) -> Self {
        Self { offset, ..self }
    }

    /// The same, with its node's position measured from a point of the screen.
    #[must_use]
    pub fn screen(self, anchor: Anchor) -> Self {
        Self { screen: Some(anchor), ..self }
    }

    /// The same, on a draw layer.
    #[must_use]
    pub fn layer(self, layer: i32) -> Self {
        Self { layer, ..self }
    }
}

impl Text {
    fn check(&self, content: &mut ContentCheck) {
        if let Some(fonts) = content.service::<Fonts>() {
            content.field("font", fonts.check_name(&self.font));
        }
        if let Some(translations) = content.service::<Translations>().filter(|_| self.translated) {
            content.field("text", translations.check_id(&self.text));
        }
    }

    fn translate(&self, cx: &mut RenderCx) -> String {
        let variables: Vec<_> = cx.vars(cx.me()).map(|(name, value)| (name.to_owned(), value.clone())).collect();
        let arguments = variables.iter().filter_map(|(name, value)| match value {
            Var::Number(number) => Some((&**name, Argument::from(*number))),
            Var::Text(text) => Some((&**name, Argument::from(&**text))),
            Var::Bool(flag) => Some((&**name, Argument::from(flag.to_string()))),
            _ => None,
        });
        cx.translate(&self.text, &arguments.collect::<Vec<_>>())
    }
}

impl Controller for Text {
    fn describe(this: &mut Describe<Self>) {
        this.hint("font", FieldHint::Font);
        this.check(Self::check);
    }

    fn render(&self, cx: &mut RenderCx) -> Result {
        let text = if self.translated { self.translate(cx).into() } else { self.text.clone() };
        let mut item = Draw::text(text, self.height).font(&self.font).color(self.color).align(self.align);
        if let Some(width) = self.wrap {
            item = item.wrap(width);
        }
        if let Some(letters) = self.reveal {
            item = item.reveal(letters as usize);
        }
        if let Some((width, color)) = self.halo {
            item = item.halo(width, color);
        }
        super::draw_on_node(cx, item.layer(self.layer), self.offset, self.screen)
    }
}
