//! Functions that give the same bits on every platform, which the standard library's do not.
//!
//! `+ - * /`, `sqrt`, `abs`, `floor`, `round` and `clamp` are portable as they are. So are the methods of [`Vec2`].

use glam::Vec2;

/// The smaller number; `a` if they are equal or either is NaN.
#[inline]
pub fn min(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// The larger number; `a` if they are equal or either is NaN.
#[inline]
pub fn max(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

/// The sine of an angle in radians.
pub fn sin(angle: f32) -> f32 {
    libm::sinf(angle)
}

/// The cosine of an angle in radians.
pub fn cos(angle: f32) -> f32 {
    libm::cosf(angle)
}

/// The tangent of an angle in radians.
pub fn tan(angle: f32) -> f32 {
    libm::tanf(angle)
}

/// The angle whose sine is `x`.
pub fn asin(x: f32) -> f32 {
    libm::asinf(x)
}

/// The angle whose cosine is `x`.
pub fn acos(x: f32) -> f32 {
    libm::acosf(x)
}

/// The angle of the vector `(x, y)`, from -π to π.
pub fn atan2(y: f32, x: f32) -> f32 {
    libm::atan2f(y, x)
}

/// e to the power of `x`.
pub fn exp(x: f32) -> f32 {
    libm::expf(x)
}

/// The natural logarithm.
pub fn ln(x: f32) -> f32 {
    libm::logf(x)
}

/// `base` to the power of `exponent`.
pub fn pow(base: f32, exponent: f32) -> f32 {
    libm::powf(base, exponent)
}

/// The unit vector at an angle: +x at 0, +y at a quarter turn.
#[inline]
pub fn direction(angle: f32) -> Vec2 {
    if angle == 0.0 { Vec2::X } else { Vec2::new(cos(angle), sin(angle)) }
}

/// Turns a vector by an angle.
#[inline]
pub fn rotate(vector: Vec2, angle: f32) -> Vec2 {
    if angle == 0.0 { vector } else { direction(angle).rotate(vector) }
}

/// The same direction as an angle from -π to π.
pub fn wrap_angle(angle: f32) -> f32 {
    libm::remainderf(angle, std::f32::consts::TAU)
}

/// `from` at 0, `to` at 1, and along the same line elsewhere.
#[inline]
pub fn lerp(from: f32, to: f32, fraction: f32) -> f32 {
    from + (to - from) * fraction
}

/// Moves `from` towards `to` by at most `step`, without overshooting.
#[inline]
pub fn approach(from: f32, to: f32, step: f32) -> f32 {
    if from < to { min(from + step, to) } else { max(from - step, to) }
}
