use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// An sRGB colour with straight (not premultiplied) alpha. Files write it as `"#rrggbb"` or `"#rrggbbaa"`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Color {
    /// Red.
    pub r: u8,
    /// Green.
    pub g: u8,
    /// Blue.
    pub b: u8,
    /// Opacity: 0 is invisible.
    pub a: u8,
}

impl Color {
    /// White, which as a tint changes nothing. It is the default.
    pub const WHITE: Self = Self::hex(0xffffff);
    /// Black.
    pub const BLACK: Self = Self::hex(0x000000);
    /// Nothing at all.
    pub const TRANSPARENT: Self = Self::rgba(0, 0, 0, 0);

    /// An opaque colour.
    pub const fn rgb(r: u8, g: u8, b: u8) -> Self {
        Self { r, g, b, a: 255 }
    }

    /// A colour with an opacity.
    pub const fn rgba(r: u8, g: u8, b: u8, a: u8) -> Self {
        Self { r, g, b, a }
    }

    /// An opaque colour from `0xrrggbb`.
    pub const fn hex(rgb: u32) -> Self {
        Self::rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
    }

    /// Reads `#rrggbb` or `#rrggbbaa`.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('#').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
        let number = u32::from_str_radix(digits, 16).ok()?;
        match digits.len() {
            6 => Some(Self::hex(number)),
            8 => Some(Self { a: number as u8, ..Self::hex(number >> 8) }),
            _ => None,
        }
    }

    /// The colour with its opacity multiplied by `opacity`, from 0 to 1.
    #[must_use]
    pub fn faded(self, opacity: f32) -> Self {
        Self { a: (f32::from(self.a) * opacity).round() as u8, ..self }
    }

    /// The colour multiplied by another, channel by channel.
    #[must_use]
    pub fn tinted(self, tint: Self) -> Self {
        self.zip(tint, |a, b| a * b / 255.0)
    }

    /// This colour at 0 and `other` at 1.
    #[must_use]
    pub fn mix(self, other: Self, fraction: f32) -> Self {
        self.zip(other, |a, b| crate::math::lerp(a, b, fraction))
    }

    fn zip(self, other: Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        let channel = |a: u8, b: u8| combine(a.into(), b.into()).round() as u8;
        Self::rgba(
            channel(self.r, other.r),
            channel(self.g, other.g),
            channel(self.b, other.b),
            channel(self.a, other.a),
        )
    }
}

impl Default for Color {
    fn default() -> Self {
        Self::WHITE
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.r, self.g, self.b)?;
        if self.a == 255 { Ok(()) } else { write!(f, "{:02x}", self.a) }
    }
}

impl fmt::Debug for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Color {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Spelled out on the stack, since every checksum passes through here.
        let mut text = [b'#'; 9];
        for (pair, channel) in text[1..].chunks_mut(2).zip([self.r, self.g, self.b, self.a]) {
            pair.copy_from_slice(&[channel >> 4, channel & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
        }
        let text = &text[..if self.a == 255 { 7 } else { 9 }];
        serializer.serialize_str(str::from_utf8(text).map_err(serde::ser::Error::custom)?)
    }
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ColorVisitor;
        impl de::Visitor<'_> for ColorVisitor {
            type Value = Color;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a colour, as \"#rrggbb\" or \"#rrggbbaa\"")
            }
            fn visit_str<E: de::Error>(self, text: &str) -> Result<Color, E> {
                let wrong = || E::custom(format!("{text:?} is not a colour; write \"#rrggbb\" or \"#rrggbbaa\""));
                Color::parse(text).ok_or_else(wrong)
            }
        }
        deserializer.deserialize_str(ColorVisitor)
    }
}
