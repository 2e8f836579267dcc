//! Wording for messages about names.

/// The candidate that `name` is most likely a misspelling of, if any is close.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let length = name.chars().count();
    // The distance is quadratic in the length, and nobody misspells a paragraph.
    if length > 200 {
        return None;
    }
    let tolerance = length.div_ceil(3).max(1);
    let similar = candidates.into_iter().filter(|candidate| candidate.chars().count().abs_diff(length) <= tolerance);
    let scored = similar.map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate));
    scored.filter(|&(distance, _)| distance <= tolerance).min().map(|(_, candidate)| candidate)
}

/// Says that there is no `what` of this name, and what there is instead.
#[doc(hidden)]
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 12;
    let known: Vec<&str> = known.into_iter().collect();
    let quoted = |name: &str| format!("`{}`", printable(name));
    let advice = match nearest(name, known.iter().copied()) {
        Some(near) => format!("; did you mean {}?", quoted(near)),
        None if known.is_empty() || known.len() > MOST_LISTED => String::new(),
        None => format!("; expected one of {}", known.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ")),
    };
    format!("unknown {what} {}{advice}", quoted(name))
}

/// The text with its control characters escaped, so that it cannot steer a terminal or break a line.
#[doc(hidden)]
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    text.chars().for_each(|c| if c.is_control() { out.extend(c.escape_default()) } else { out.push(c) });
    out
}

/// A Rust type's name without its module paths.
pub(crate) fn short_name(type_name: &str) -> String {
    let pieces = type_name.split_inclusive(['<', '>', ',', '(', ')', '[', ']', ' ', '&']);
    pieces.map(|piece| piece.rsplit("::").next().unwrap_or(piece)).collect()
}
