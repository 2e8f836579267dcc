//! Durations as SCXML and the command line write them.

use callboard_core::{ContentError, Time, secs};

use crate::diagnostic::quoted;

/// Reads a duration as SCXML writes it: `250ms`, `1.5s`, `2m` (or `2min`), `1h` or `1d`.
#[doc(hidden)]
pub fn parse_duration(text: &str) -> Result<Time, ContentError> {
    parse(text).map_err(ContentError::new)
}

pub(crate) fn parse(text: &str) -> Result<Time, String> {
    const TEN_YEARS: f64 = 3_650.0 * 86_400.0;
    let refusal = || format!("{} is not a duration; write a number and a unit, as in `250ms` or `1.5s`", quoted(text));
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let number: f64 = number.parse().map_err(|_| refusal())?;
    let seconds = match unit.trim_start().to_ascii_lowercase().as_str() {
        "ms" => number / 1000.0,
        "s" => number,
        "m" | "min" => number * 60.0,
        "h" => number * 3_600.0,
        "d" => number * 86_400.0,
        "" if number == 0.0 => 0.0,
        _ => return Err(refusal()),
    };
    if seconds > TEN_YEARS {
        return Err(format!("{} is longer than the limit of 3650 days", quoted(text)));
    }
    Ok(secs(seconds))
}
