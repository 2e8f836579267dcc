//! Finds the comments and the punctuation in RON that the reader has accepted.

/// Splits RON into whole comments, whole string and character literals, and single characters, each with its offset.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (rest, start) = (&text[at..], at);
        let first = rest.chars().next()?;
        let hashes = rest.strip_prefix('r').map(|raw| &raw[..raw.len() - raw.trim_start_matches('#').len()]);
        let length = if rest.starts_with("//") {
            rest.find(['\n', '\r'])
        } else if rest.starts_with("/*") {
            block_comment(rest.as_bytes())
        } else if let Some(hashes) = hashes.filter(|hashes| rest[1 + hashes.len()..].starts_with('"')) {
            rest[hashes.len() + 2..].find(&format!("\"{hashes}")).map(|end| end + 2 * hashes.len() + 3)
        } else if rest.starts_with("'''") {
            // RON lets a quote stand between quotes with no backslash.
            Some(3)
        } else if matches!(first, '"' | '\'') {
            quoted(rest, first)
        } else {
            Some(first.len_utf8())
        };
        at += length.unwrap_or(rest.len());
        Some((start, &text[start..at]))
    })
}

/// The length of the literal that `text` starts with.
fn quoted(text: &str, quote: char) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if character == quote {
            return Some(at + 1);
        } else if character == '\\' {
            characters.next();
        }
    }
    None
}

/// The length of the comment that `text` starts with. Such comments nest.
fn block_comment(text: &[u8]) -> Option<usize> {
    let (mut at, mut open) = (2, 1);
    while open > 0 {
        (at, open) = match text.get(at..at + 2)? {
            b"/*" => (at + 2, open + 1),
            b"*/" => (at + 2, open - 1),
            _ => (at + 1, open),
        };
    }
    Some(at)
}

pub(super) fn is_comment(token: &str) -> bool {
    token.starts_with("//") || token.starts_with("/*")
}

/// The tokens that are neither white space nor comments.
pub(super) fn code(text: &str) -> impl Iterator<Item = (usize, &str)> {
    tokens(text).filter(|(_, token)| !is_comment(token) && !token.trim().is_empty())
}

pub(super) fn comments(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).map(|(_, token)| token).filter(|token| is_comment(token))
}

/// The length of the comments that `text` starts with, if nothing but a closing bracket follows them on their line.
pub(super) fn trailing_comments(text: &str) -> usize {
    let mut end = 0;
    for (at, token) in tokens(text) {
        match token {
            " " | "\t" => {}
            "\n" | "\r" | ")" | "]" | "}" => break,
            _ if is_comment(token) => end = at + token.len(),
            _ => return 0,
        }
    }
    end
}

/// The indentation of the line that `text` ends on. `first` is that of the line that it starts on.
pub(super) fn last_indent<'a>(text: &'a str, first: &'a str) -> &'a str {
    match text.rsplit_once('\n') {
        Some((_, line)) => &line[..line.len() - line.trim_start_matches([' ', '\t']).len()],
        None => first,
    }
}

/// Moves every line after the first from one indentation to another. Lines within a literal or a comment stay.
pub(super) fn reindent(text: &str, from: &str, to: &str) -> String {
    let (mut moved, mut done) = (String::new(), 0);
    for (at, _) in tokens(text).filter(|(_, token)| *token == "\n") {
        let line = &text[at + 1..];
        if line.starts_with(from) && !line.starts_with(['\n', '\r']) {
            moved.extend([&text[done..=at], to]);
            done = at + 1 + from.len();
        }
    }
    moved + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_within_a_literal_is_taken_for_a_comment_or_a_bracket() {
        let literals =
            [r#""\xc3\xa9 // ]""#, r#""\\""#, r##"br#"" /* "#"##, "'''", r"'\''", "'\"'", "b'/'", "r#None", "1..=5"];
        for literal in literals {
            let text = format!("[{literal} /* a /* b */ */] // c");
            assert_eq!(comments(&text).collect::<Vec<_>>(), ["/* a /* b */ */", "// c"], "{literal}");
            assert_eq!(code(&text).filter(|(_, token)| *token == "]").count(), 1, "{literal}");
        }
    }
}
