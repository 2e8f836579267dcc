//! Game time, counted in integers.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::time::Duration;
use std::{fmt, ops};

/// Every common tick rate, and a millisecond, is a whole number of these.
const UNITS_PER_SECOND: u64 = 705_600_000;
/// [`secs`] rounds to 1/72,000 s, which absorbs the error in `0.1_f32` and keeps 1/60 and 1/144 exact.
const GRAIN: u64 = UNITS_PER_SECOND / 72_000;

/// A length of game time. Sums are exact, and saturate instead of overflowing.
///
/// Files write it as a number of seconds.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub(crate) u64);

/// A length of time in seconds, to the nearest 1/72,000 s. A negative length, or NaN, is zero.
///
/// For an `f32`, write `secs(seconds.into())`.
pub const fn secs(seconds: f64) -> Time {
    Time(((seconds * 72_000.0 + 0.5) as u64).saturating_mul(GRAIN))
}

impl Time {
    /// No time.
    pub const ZERO: Self = Self(0);

    /// A whole number of milliseconds.
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis.saturating_mul(UNITS_PER_SECOND / 1000))
    }

    /// The length in seconds.
    pub const fn as_secs_f32(self) -> f32 {
        self.as_secs_f64() as f32
    }

    /// The length in seconds, in double precision.
    pub const fn as_secs_f64(self) -> f64 {
        self.0 as f64 / UNITS_PER_SECOND as f64
    }

    /// A wait of this length that no time scale stretches.
    pub const fn unscaled(self) -> Wait {
        Wait { time: self, unscaled: true }
    }

    pub(crate) fn from_secs_exactly(seconds: f64) -> Self {
        Self((seconds * UNITS_PER_SECOND as f64 + 0.5) as u64)
    }
}

/// To the nanosecond, rounded down.
impl From<Time> for Duration {
    fn from(time: Time) -> Self {
        let nanos = time.0 % UNITS_PER_SECOND * 1_000_000_000 / UNITS_PER_SECOND;
        Self::new(time.0 / UNITS_PER_SECOND, nanos as u32)
    }
}

impl ops::Add for Time {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl ops::Sub for Time {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl ops::Mul<u32> for Time {
    type Output = Self;
    fn mul(self, count: u32) -> Self {
        Self(self.0.saturating_mul(count.into()))
    }
}

/// Rounds down, and panics on 0 as an integer does.
impl ops::Div<u32> for Time {
    type Output = Self;
    fn div(self, count: u32) -> Self {
        Self(self.0 / u64::from(count))
    }
}

impl std::iter::Sum for Time {
    fn sum<I: Iterator<Item = Self>>(times: I) -> Self {
        times.fold(Self::ZERO, ops::Add::add)
    }
}

impl ops::AddAssign for Time {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl ops::SubAssign for Time {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}s", self.as_secs_f64())
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let seconds = self.as_secs_f64();
        if Self::from_secs_exactly(seconds) == *self {
            serializer.serialize_f64(seconds)
        } else {
            // Past a few weeks an `f64` no longer holds every unit.
            (self.0 / UNITS_PER_SECOND, self.0 % UNITS_PER_SECOND).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a number of seconds")]
        enum Written {
            Seconds(f64),
            Split(u64, u64),
        }
        match Written::deserialize(deserializer)? {
            Written::Seconds(seconds) if seconds >= 0.0 => Ok(Self::from_secs_exactly(seconds)),
            Written::Seconds(seconds) => Err(de::Error::custom(format_args!("a time cannot be {seconds} seconds"))),
            Written::Split(seconds, units) => Ok(Self(seconds.saturating_mul(UNITS_PER_SECOND)) + Self(units)),
        }
    }
}

/// How long a timer waits: a [`Time`], or [`Time::unscaled`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Wait {
    pub(crate) time: Time,
    pub(crate) unscaled: bool,
}

impl From<Time> for Wait {
    fn from(time: Time) -> Self {
        Self { time, unscaled: false }
    }
}

/// A time scale in 60,000ths, so that a half, a third and a tenth of a step are exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Scale(u32);

impl Scale {
    const UNIT: u32 = 60_000;
    const LARGEST: u32 = 1000;
    pub const ONE: Self = Self(Self::UNIT);
    pub const STOPPED: Self = Self(0);

    pub fn new(factor: f32) -> Option<Self> {
        Self::from_exact(factor.into())
    }

    /// The reverse of [`exact`](Self::exact).
    pub fn from_exact(factor: f64) -> Option<Self> {
        (0.0..=Self::LARGEST.into()).contains(&factor).then(|| Self((factor * f64::from(Self::UNIT) + 0.5) as u32))
    }

    /// The factor, with enough digits to get this scale back.
    pub fn exact(self) -> f64 {
        f64::from(self.0) / f64::from(Self::UNIT)
    }

    pub fn factor(self) -> f32 {
        self.0 as f32 / Self::UNIT as f32
    }

    pub fn times(self, other: Self) -> Self {
        Self(self.of(other.0.into()).min((Self::LARGEST * Self::UNIT).into()) as u32)
    }

    /// The time that passes inside while `outer` passes outside.
    pub fn of(self, outer: u64) -> u64 {
        if self == Self::ONE {
            return outer;
        }
        (u128::from(outer) * u128::from(self.0) / u128::from(Self::UNIT)).try_into().unwrap_or(u64::MAX)
    }

    /// The time that must pass outside for `inner` to pass inside.
    pub fn needed_for(self, inner: u64) -> u64 {
        match self {
            Self::ONE => inner,
            Self::STOPPED => u64::MAX,
            _ => (u128::from(inner) * u128::from(Self::UNIT)).div_ceil(self.0.into()).try_into().unwrap_or(u64::MAX),
        }
    }
}

impl Default for Scale {
    fn default() -> Self {
        Self::ONE
    }
}

/// The time that passes in a hook's turn, with its seconds worked out once.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Delta {
    pub time: Time,
    #[serde(skip)]
    pub seconds: f32,
}

impl From<Time> for Delta {
    #[inline]
    fn from(time: Time) -> Self {
        Self { time, seconds: time.as_secs_f32() }
    }
}
