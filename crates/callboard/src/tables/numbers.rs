//! Numbers as spreadsheets write them in each country: `1,234.5`, `1.234,5`, `1 234,5`, `25%`.

use callboard_core::Value;

/// What the other cells say that `1.234` and `1,234` mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DecimalMark {
    Unknown,
    /// No cell shows it, but the file has commas between its cells.
    LikelyPoint,
    Point,
    Comma,
    /// Some cells have one and some the other.
    Mixed,
}

impl DecimalMark {
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, mark) | (mark, Self::Unknown) => mark,
            _ if self == other => self,
            _ => Self::Mixed,
        }
    }
}

/// The mark of those cells that can be read in only one way.
pub(super) fn evidence<'a>(cells: impl Iterator<Item = &'a str>) -> DecimalMark {
    cells.fold(DecimalMark::Unknown, |mark, cell| match (plain(cell, '.'), plain(cell, ',')) {
        (Some(_), None) => mark.and(DecimalMark::Point),
        (None, Some(_)) => mark.and(DecimalMark::Comma),
        _ => mark,
    })
}

pub(super) fn looks_like_one(cell: &str) -> bool {
    plain(cell, '.').or_else(|| plain(cell, ',')).is_some()
}

/// A `Value::Int` if it is whole, and otherwise a `Value::F64`.
pub(super) fn parse(cell: &str, mark: DecimalMark) -> Result<Value, String> {
    let number = match (plain(cell, '.'), plain(cell, ','), mark) {
        (Some(number), None, _) | (None, Some(number), _) => number,
        (Some(point), Some(comma), _) if point == comma => point,
        (Some(point), _, DecimalMark::Point) => point,
        (Some(point), _, DecimalMark::LikelyPoint) if cell.contains('.') => point,
        (_, Some(comma), DecimalMark::Comma) => comma,
        (Some(point), Some(comma), _) => {
            let advice = "write thousands with no separator, or a fraction with a fourth decimal";
            return Err(format!("{cell:?} could be {point} or {comma}; {advice}"));
        }
        (None, None, _) => return Err(format!("expected a number, found {cell:?}")),
    };
    let whole = number.split_once('.').filter(|(_, rest)| rest.bytes().all(|digit| digit == b'0'));
    match (whole.map_or(&*number, |(whole, _)| whole).parse(), number.parse::<f64>()) {
        (Ok(whole), _) => Ok(Value::Int(whole)),
        // Past this, an `f64` no longer holds every whole number.
        (_, Ok(float)) if float.fract() == 0.0 && float.abs() < 9e15 => Ok(Value::Int(float as i128)),
        (_, Ok(float)) if float.is_finite() => Ok(Value::F64(float)),
        _ => Err(format!("{cell:?} is too large")),
    }
}

/// The number as Rust writes it, if the cell is one with this decimal mark.
fn plain(cell: &str, mark: char) -> Option<String> {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (cell, shift) = cell.strip_suffix('%').map_or((cell, 0), |rest| (rest.trim_end(), -2));
    let (sign, cell) = match cell.strip_prefix(['-', '\u{2212}']) {
        Some(rest) => ("-", rest),
        None => ("", cell.strip_prefix('+').unwrap_or(cell)),
    };
    let (cell, exponent) = match cell.split_once(['e', 'E']) {
        Some((rest, exponent)) => (rest, i32::from(exponent.parse::<i16>().ok()?) + shift),
        None => (cell, shift),
    };
    let (whole, fraction) = cell.split_once(mark).unwrap_or((cell, ""));
    let groups: Vec<_> = whole.split([',', '.', '\'', '’', ' ', '\u{a0}', '\u{202f}']).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let whole = groups.concat();
    let is_number = (groups.len() == 1 || is_grouped) && is_digits(&whole) && is_digits(fraction);
    (is_number && whole.len() + fraction.len() > 0).then(|| {
        let fraction = if fraction.is_empty() { String::new() } else { format!(".{fraction}") };
        let exponent = if exponent == 0 { String::new() } else { format!("e{exponent}") };
        format!("{sign}{whole}{fraction}{exponent}")
    })
}
