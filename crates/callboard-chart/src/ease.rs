//! Easing curves.

use std::f64::consts::{FRAC_PI_2, TAU};

use serde::{Deserialize, Serialize};

macro_rules! eases {
    ($($curve:ident, $what:literal: $in:ident $out:ident $both:ident;)*) => {
        /// How a tween spreads its change over its time. `In` starts gently, `Out` ends gently, and `InOut` does both.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Ease {
            /// At one speed.
            #[default]
            Linear,
            $(
                #[doc = concat!($what, ", at the start.")]
                $in,
                #[doc = concat!($what, ", at the end.")]
                $out,
                #[doc = concat!($what, ", at both ends.")]
                $both,
            )*
        }

        impl Ease {
            #[cfg(test)]
            const ALL: &[Self] = &[Self::Linear, $(Self::$in, Self::$out, Self::$both,)*];

            fn curve(self, t: f64) -> f64 {
                match self {
                    Self::Linear => t,
                    $(
                        Self::$in => $curve(t),
                        Self::$out => 1.0 - $curve(1.0 - t),
                        Self::$both if t < 0.5 => $curve(2.0 * t) / 2.0,
                        Self::$both => 1.0 - $curve(2.0 - 2.0 * t) / 2.0,
                    )*
                }
            }
        }
    };
}

eases! {
    sine, "A quarter of a wave": SineIn SineOut SineInOut;
    quad, "The second power": QuadIn QuadOut QuadInOut;
    cubic, "The third power": CubicIn CubicOut CubicInOut;
    quart, "The fourth power": QuartIn QuartOut QuartInOut;
    quint, "The fifth power": QuintIn QuintOut QuintInOut;
    expo, "Ten doublings": ExpoIn ExpoOut ExpoInOut;
    circ, "A quarter of a circle": CircIn CircOut CircInOut;
    back, "An overshoot by a tenth": BackIn BackOut BackInOut;
    elastic, "A spring": ElasticIn ElasticOut ElasticInOut;
    bounce, "Three bounces": BounceIn BounceOut BounceInOut;
}

impl Ease {
    /// The share of the change that is made at the share `t` of the time: exactly 0 up to 0, and exactly 1 from 1 on.
    ///
    /// The result is the same on every platform.
    pub fn at(self, t: f64) -> f64 {
        match t {
            1.0.. => 1.0,
            _ if t > 0.0 => self.curve(t),
            _ => 0.0,
        }
    }
}

fn sine(t: f64) -> f64 {
    1.0 - libm::cos(t * FRAC_PI_2)
}

fn quad(t: f64) -> f64 {
    t * t
}

fn cubic(t: f64) -> f64 {
    t * t * t
}

fn quart(t: f64) -> f64 {
    quad(quad(t))
}

fn quint(t: f64) -> f64 {
    t * quart(t)
}

fn expo(t: f64) -> f64 {
    libm::exp2(10.0 * (t - 1.0))
}

fn circ(t: f64) -> f64 {
    1.0 - (1.0 - t * t).sqrt()
}

fn back(t: f64) -> f64 {
    /// Makes the lowest point a tenth below the start.
    const PULL: f64 = 1.70158;
    t * t * (t + PULL * (t - 1.0))
}

fn elastic(t: f64) -> f64 {
    const PERIOD: f64 = 0.3;
    expo(t) * libm::cos((t - 1.0) * TAU / PERIOD)
}

/// A fall and three bounces, played backwards. Each is a parabola half as wide as the one before, in elevenths of the
/// time.
fn bounce(t: f64) -> f64 {
    let x = t * 11.0;
    let (middle, half_width) = match x {
        ..1.0 => (0.5, 0.5),
        ..3.0 => (2.0, 1.0),
        ..7.0 => (5.0, 2.0),
        _ => (11.0, 4.0),
    };
    (quad(half_width) - quad(x - middle)) / 16.0
}

#[cfg(test)]
mod tests {
    use super::Ease;

    #[test]
    fn every_curve_runs_from_zero_to_one_without_a_jump() {
        for ease in Ease::ALL {
            assert_eq!(
                [ease.at(-1.0), ease.at(0.0), ease.at(f64::NAN), ease.at(1.0), ease.at(2.0)],
                [0.0, 0.0, 0.0, 1.0, 1.0]
            );
            for i in 0..10_000 {
                let step = ease.at(f64::from(i + 1) / 1e4) - ease.at(f64::from(i) / 1e4);
                assert!(step.abs() < 0.015, "{ease:?} jumps by {step} at {i}");
            }
        }
    }

    #[test]
    fn the_curves_have_their_usual_values() {
        let cases = [
            (Ease::Linear, 0.3, 0.3),
            (Ease::QuadIn, 0.5, 0.25),
            (Ease::QuadOut, 0.5, 0.75),
            (Ease::CubicInOut, 0.25, 0.0625),
            (Ease::CubicInOut, 0.75, 0.9375),
            (Ease::QuartIn, 0.5, 0.0625),
            (Ease::QuintIn, 0.5, 0.03125),
            (Ease::SineOut, 1.0 / 3.0, 0.5),
            (Ease::ExpoIn, 0.9, 0.5),
            (Ease::CircIn, 0.6, 0.2),
            (Ease::BackOut, 0.58, 1.1),
            (Ease::ElasticOut, 0.15, 1.35355),
            (Ease::BounceOut, 0.5, 0.765625),
        ];
        for (ease, t, expected) in cases {
            assert!((ease.at(t) - expected).abs() < 1e-4, "{ease:?} at {t} is {}", ease.at(t));
        }
    }
}
