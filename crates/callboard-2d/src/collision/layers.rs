use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser::SerializeSeq};

use crate::SharedStr;

/// One of 32 collision layers. A game names its own: `const ENEMY: Layer = Layer::new(2);`. Files write the number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Layer(u8);

impl Layer {
    /// The layer with this number.
    ///
    /// # Panics
    /// Above 31, which in a constant is a compile error.
    pub const fn new(number: u8) -> Self {
        assert!(number < 32, "collision layers run from 0 to 31");
        Self(number)
    }

    /// Its number, from 0 to 31.
    pub const fn number(self) -> u8 {
        self.0
    }
}

impl Serialize for Layer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(self.0)
    }
}

impl<'de> Deserialize<'de> for Layer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u8::deserialize(deserializer)? {
            number @ 0..32 => Ok(Self(number)),
            number => Err(de::Error::custom(format!("there is no collision layer {number}; they run from 0 to 31"))),
        }
    }
}

/// The service that holds what the editor calls a game's collision layers. Files still write the numbers.
///
/// ```
/// # use callboard_2d::{Layer, LayerNames};
/// const ENEMIES: Layer = Layer::new(2);
///
/// let mut app = callboard_core::App::builder();
/// app.service_mut::<LayerNames>().set(ENEMIES, "enemies");
/// ```
#[derive(Clone, Debug, Default)]
pub struct LayerNames([Option<SharedStr>; 32]);

impl LayerNames {
    /// Names a layer.
    pub fn set(&mut self, layer: Layer, name: impl Into<SharedStr>) -> &mut Self {
        self.0[usize::from(layer.0)] = Some(name.into());
        self
    }

    /// A layer's name, if it has been given one.
    pub fn get(&self, layer: Layer) -> Option<&str> {
        self.0[usize::from(layer.0)].as_deref()
    }
}

/// A set of layers, by default all. Files write `All`, `Only([0, 2])` or `Except([1])`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "MaskRepr", into = "MaskRepr")]
pub struct Mask(u32);

impl Mask {
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);
    /// No layer.
    pub const NONE: Self = Self(0);

    /// These layers.
    pub const fn only(mut layers: &[Layer]) -> Self {
        let mut bits = 0;
        while let [layer, rest @ ..] = layers {
            bits |= 1 << layer.0;
            layers = rest;
        }
        Self(bits)
    }

    /// Every layer but these.
    pub const fn except(layers: &[Layer]) -> Self {
        Self(!Self::only(layers).0)
    }

    /// Bit `n` stands for layer `n`.
    #[cfg(feature = "physics")]
    pub(crate) const fn bits(self) -> u32 {
        self.0
    }

    /// Whether it has a layer.
    #[inline]
    pub const fn contains(self, layer: Layer) -> bool {
        self.0 >> layer.0 & 1 == 1
    }
}

impl Default for Mask {
    fn default() -> Self {
        Self::ALL
    }
}

impl From<Layer> for Mask {
    fn from(layer: Layer) -> Self {
        Self::only(&[layer])
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Mask")]
enum MaskRepr {
    All,
    Only(LayerList),
    Except(LayerList),
}

impl From<Mask> for MaskRepr {
    fn from(mask: Mask) -> Self {
        match mask.0.count_ones() {
            32 => Self::All,
            17.. => Self::Except(LayerList(Mask(!mask.0))),
            _ => Self::Only(LayerList(mask)),
        }
    }
}

impl From<MaskRepr> for Mask {
    fn from(repr: MaskRepr) -> Self {
        match repr {
            MaskRepr::All => Self::ALL,
            MaskRepr::Only(LayerList(mask)) => mask,
            MaskRepr::Except(LayerList(mask)) => Self(!mask.0),
        }
    }
}

/// A mask as a list, written without building one.
struct LayerList(Mask);

impl Serialize for LayerList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut bits = self.0.0;
        let mut list = serializer.serialize_seq(Some(bits.count_ones() as usize))?;
        while bits != 0 {
            list.serialize_element(&Layer(bits.trailing_zeros() as u8))?;
            bits &= bits - 1;
        }
        list.end()
    }
}

impl<'de> Deserialize<'de> for LayerList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(|layers| Self(Mask::only(&layers)))
    }
}

/// A layer with its mask: all that decides whether two things can meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Class {
    pub layer: Layer,
    pub mask: Mask,
    /// Set in the scene's grid for the solids of dynamic rigid bodies. The solver finds their pairs, so the grid need not.
    #[serde(skip)]
    pub is_solved: bool,
}

impl Class {
    pub const fn new(layer: Layer, mask: Mask) -> Self {
        Self { layer, mask, is_solved: false }
    }

    #[inline]
    pub fn pairs_with(self, other: Self) -> bool {
        self.meets(other) && !(self.is_solved && other.is_solved)
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.mask.contains(other.layer) && other.mask.contains(self.layer)
    }
}

/// What a collider, or a tile's shape, does to a [`Body`](crate::Body). Every kind makes contacts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ColliderKind {
    /// Nothing: bodies pass through.
    #[default]
    Trigger,
    /// Stops bodies from every side.
    Solid,
    /// Stops only bodies that come down on it from above.
    OneWay,
}
