//! Splits an expression into tokens.

use std::str::Chars;

use super::scalar::read_number;
use crate::diagnostic::quoted;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f64),
    Text(String),
    /// A name, with any dots in it.
    Word(&'a str),
    Symbol(&'a str),
    End,
}

/// The operators and brackets, longest first. `++`, `--` and `**` are here to be refused whole, not read as two
/// symbols.
const SYMBOLS: [&str; 24] = [
    "===", "!==", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "**", "<", ">", "+", "-", "*", "/", "%", "!", "(",
    ")", "?", ":", ";",
];

fn in_word(c: char) -> bool {
    // Any script's letters and marks, without a table of them: outside ASCII only spaces and typographic quotes end a
    // word.
    c.is_ascii_alphanumeric() || c == '_' || c == '$' || !(c.is_ascii() || c.is_whitespace() || "‘’“”".contains(c))
}

/// Whether an expression could refer to something by this name.
pub(crate) fn is_identifier(name: &str) -> bool {
    name.chars().all(in_word) && name.starts_with(|c: char| !c.is_ascii_digit())
}

/// Takes the next token off the front of `rest`.
pub(super) fn next<'a>(rest: &mut &'a str) -> Result<Token<'a>, String> {
    let text = rest.trim_start();
    let Some(first) = text.chars().next() else { return Ok(Token::End) };
    let (token, length) =
        if first.is_ascii_digit() || (first == '.' && text[1..].starts_with(|c: char| c.is_ascii_digit())) {
            let word = &text[..number_length(text)];
            (Token::Number(read_number(word).ok_or_else(|| format!("{} is not a number", quoted(word)))?), word.len())
        } else if in_word(first) {
            let length = text.find(|c| !in_word(c) && c != '.').unwrap_or(text.len());
            (Token::Word(&text[..length]), length)
        } else if first == '\'' || first == '"' {
            let mut chars = text[1..].chars();
            let value = read_text(&mut chars, first)?;
            (Token::Text(value), text.len() - chars.as_str().len())
        } else if let Some(symbol) = SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
            (Token::Symbol(symbol), symbol.len())
        } else {
            (Token::Symbol(&text[..first.len_utf8()]), first.len_utf8())
        };
    *rest = &text[length..];
    Ok(token)
}

fn number_length(text: &str) -> usize {
    let hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    let mut previous = ' ';
    text.find(|c: char| {
        let exponent_sign = !hexadecimal && matches!(previous, 'e' | 'E') && matches!(c, '+' | '-');
        previous = c;
        !(in_word(c) || c == '.' || exponent_sign)
    })
    .unwrap_or(text.len())
}

fn read_text(chars: &mut Chars, quote: char) -> Result<String, String> {
    let unclosed = || format!("a text has no closing {quote}");
    let mut value = String::new();
    loop {
        value.push(match chars.next().ok_or_else(unclosed)? {
            c if c == quote => return Ok(value),
            '\\' => match chars.next().ok_or_else(unclosed)? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'b' => '\u{8}',
                'f' => '\u{c}',
                'v' => '\u{b}',
                '0' => '\0',
                'x' => read_code(chars, 2)?,
                'u' => read_code(chars, 4)?,
                other => other,
            },
            c => c,
        });
    }
}

fn read_code(chars: &mut Chars, digits: usize) -> Result<char, String> {
    (0..digits)
        .try_fold(0, |code, _| Some(code * 16 + chars.next()?.to_digit(16)?))
        .and_then(char::from_u32)
        .ok_or_else(|| format!("an escape needs {digits} hexadecimal digits that name a character"))
}
