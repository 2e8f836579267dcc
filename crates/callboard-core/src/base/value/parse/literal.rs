//! RON's numbers, strings, characters and bytes.

use super::super::Value;
use super::cursor::{Parsed, Parser};

/// Whether `text` begins with `"`, `r"` or `r#"`.
pub(super) fn starts_string(text: &str) -> bool {
    text.strip_prefix('r').map_or(text, |raw| raw.trim_start_matches('#')).starts_with('"')
}

impl Parser<'_> {
    pub(super) fn number(&mut self) -> Parsed<Value> {
        let start = self.at;
        let word = self.take_while(|c| c.is_ascii_alphanumeric() || "_.+-".contains(c));
        let written = word.split_once("..").map_or(word, |(before_range, _)| before_range);
        self.at = start + written.len();
        number(&written.replace('_', ""))
            .ok_or_else(|| (start, format!("`{written}` is not a number, or is too large")))
    }

    pub(super) fn string(&mut self) -> Parsed<String> {
        let start = self.at;
        let advice = "the `\\x` escapes in this text are not UTF-8; write a character as `\\u{e9}`";
        String::from_utf8(self.string_bytes()?).map_err(|_| (start, advice.into()))
    }

    /// A string's contents. A line break in it is `\n` however the file was saved, so content is the same everywhere.
    pub(super) fn string_bytes(&mut self) -> Parsed<Vec<u8>> {
        if self.rest().starts_with('r') { self.raw_string() } else { self.quoted('"') }
    }

    pub(super) fn character(&mut self) -> Parsed<char> {
        let start = self.at;
        let text = String::from_utf8(self.single_quoted()?).unwrap_or_default();
        text.parse().map_err(|_| (start, "single quotes hold one character; text goes in double quotes".into()))
    }

    /// Reads `b'a'`.
    pub(super) fn byte(&mut self) -> Parsed<u8> {
        let start = self.at;
        self.at += 1;
        match self.single_quoted()?[..] {
            [byte] => Ok(byte),
            _ => Err((start, "a byte is one ASCII character or one `\\x` escape".into())),
        }
    }

    fn single_quoted(&mut self) -> Parsed<Vec<u8>> {
        // The `ron` crate takes an apostrophe without a backslash.
        if self.rest().starts_with("'''") {
            self.at += 3;
            return Ok(vec![b'\'']);
        }
        self.quoted('\'')
    }

    fn quoted(&mut self, quote: char) -> Parsed<Vec<u8>> {
        let (start, mut bytes) = (self.at, Vec::new());
        self.at += 1;
        loop {
            bytes.extend_from_slice(self.take_while(|c| c != quote && c != '\\').replace("\r\n", "\n").as_bytes());
            let (escape, mut rest) = (self.at, self.rest().chars());
            let letter = match (rest.next(), rest.next()) {
                (Some('\\'), Some(letter)) => letter,
                (Some('\\') | None, _) => return Err((start, "this text is never closed".into())),
                (Some(_), _) => {
                    self.at += 1;
                    return Ok(bytes);
                }
            };
            self.at += 1 + letter.len_utf8();
            let advice = || (escape, format!("`\\{letter}` is no escape here; write `\\\\` for a backslash"));
            self.escape(letter, &mut bytes).ok_or_else(advice)?;
        }
    }

    /// Adds to `bytes` what a backslash and this letter stand for, or gives nothing if they are no escape.
    fn escape(&mut self, letter: char, bytes: &mut Vec<u8>) -> Option<()> {
        let hex = |digits: &str| u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
        match letter {
            '\\' | '"' | '\'' => bytes.push(letter as u8),
            'n' => bytes.push(b'\n'),
            'r' => bytes.push(b'\r'),
            't' => bytes.push(b'\t'),
            '0' => bytes.push(0),
            // A backslash at the end of a line joins the next line to it, without the indent.
            '\n' | '\r' => _ = self.take_while(|c| matches!(c, ' ' | '\t' | '\n' | '\r')),
            'x' => {
                bytes.push(hex(self.rest().get(..2)?)? as u8);
                self.at += 2;
            }
            'u' => {
                let (digits, _) = self.rest().strip_prefix('{')?.split_once('}')?;
                bytes.extend_from_slice(char::from_u32(hex(digits)?)?.encode_utf8(&mut [0; 4]).as_bytes());
                self.at += digits.len() + 2;
            }
            _ => return None,
        }
        Some(())
    }

    fn raw_string(&mut self) -> Parsed<Vec<u8>> {
        let start = self.at;
        self.at += 1;
        let close = format!("\"{}", self.take_while(|c| c == '#'));
        let (text, _) = self.rest()[1..].split_once(&close).ok_or((start, "this text is never closed".into()))?;
        self.at += 1 + text.len() + close.len();
        Ok(text.replace("\r\n", "\n").into_bytes())
    }
}

/// A suffix such as `u8` is passed over, since the type that is read decides.
fn number(written: &str) -> Option<Value> {
    const INTEGERS: [&str; 10] = ["i8", "i16", "i32", "i64", "i128", "u8", "u16", "u32", "u64", "u128"];
    let unsigned = written.strip_prefix(['+', '-']).unwrap_or(written);
    let sign = &written[..written.len() - unsigned.len()];
    let without = |suffixes: &[&str]| suffixes.iter().find_map(|end| unsigned.strip_suffix(end)).unwrap_or(unsigned);
    let whole = without(&INTEGERS);
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)].map(|(prefix, radix)| Some((whole.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.into_iter().flatten().next().unwrap_or((whole, 10));
    if digits.chars().all(|digit| digit.is_digit(radix)) {
        if let Ok(int) = i128::from_str_radix(&format!("{sign}{digits}"), radix) {
            return Some(Value::Int(int));
        }
        // A `u128` that no `i128` holds is kept as text, as `Value::of` keeps it. Anything larger can only be a float.
        if let (Ok(huge), "" | "+") = (u128::from_str_radix(digits, radix), sign) {
            return Some(Value::Text(huge.to_string()));
        }
    }
    let real = without(&["f32", "f64"]);
    let fits = |number: &f64| number.is_finite() || matches!(real, "inf" | "NaN");
    format!("{sign}{real}").parse().ok().filter(|_| !real.starts_with(['+', '-'])).filter(fits).map(Value::F64)
}
