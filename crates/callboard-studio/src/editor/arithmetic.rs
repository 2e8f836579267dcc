//! Works out what is typed in a number's field.

/// Brackets may be nested this deep.
const MAX_DEPTH: usize = 64;

/// What typed text asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Typed {
    /// An integer as it was written, which may have more digits than a float holds.
    Whole(i128),
    Number(f64),
    /// `+=`, `-=`, `*=` or `/=`: the operator, and what to apply it with to the value that is there.
    Relative(char, f64),
}

impl Typed {
    pub fn parse(text: &str) -> Result<Self, String> {
        let code = text.replace('−', "-").replace('×', "*").replace('°', "");
        let code = code.trim();
        let wrong = || format!("`{}` is not a number, or arithmetic such as `3 * 16` or `+= 8`", text.trim());
        if let Ok(whole) = code.parse() {
            return Ok(Self::Whole(whole));
        }
        // Infinity and NaN must be asked for by name, and never come of a sum.
        if let Some(named) = code.parse().ok().filter(|_| !code.contains(|c: char| c.is_ascii_digit())) {
            return Ok(Self::Number(named));
        }
        let operator = code.chars().next().filter(|c| "+-*/".contains(*c) && code[1..].starts_with('='));
        let mut parser = Parser { rest: &code[if operator.is_some() { 2 } else { 0 }..], depth: 0 };
        match parser.sum().filter(|_| parser.rest.trim().is_empty()).ok_or_else(wrong)? {
            number if !number.is_finite() => Err(format!("`{}` has no finite result", text.trim())),
            number => Ok(operator.map_or(Self::Number(number), |operator| Self::Relative(operator, number))),
        }
    }

    /// The new value of a field that has `old`.
    pub fn apply(self, old: f64) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Number(number) => number,
            Self::Relative(operator, number) => operate(old, operator, number),
        }
    }
}

fn operate(left: f64, operator: char, right: f64) -> f64 {
    match operator {
        '+' => left + right,
        '-' => left - right,
        '*' => left * right,
        '/' => left / right,
        _ => left.rem_euclid(right),
    }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl Parser<'_> {
    /// Takes the next character if it is one of these.
    fn take(&mut self, any_of: &str) -> Option<char> {
        let rest = self.rest.trim_start();
        let found = rest.chars().next().filter(|&c| any_of.contains(c))?;
        self.rest = &rest[1..];
        Some(found)
    }

    fn sum(&mut self) -> Option<f64> {
        let mut value = self.product()?;
        while let Some(operator) = self.take("+-") {
            value = operate(value, operator, self.product()?);
        }
        Some(value)
    }

    fn product(&mut self) -> Option<f64> {
        let mut value = self.factor()?;
        while let Some(operator) = self.take("*/%") {
            value = operate(value, operator, self.factor()?);
        }
        Some(value)
    }

    fn factor(&mut self) -> Option<f64> {
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
        let value = match self.take("+-(") {
            Some('(') => self.sum().filter(|_| self.take(")").is_some()),
            Some(sign) => self.factor().map(|value| operate(0.0, sign, value)),
            None => self.number(),
        };
        self.depth -= 1;
        value
    }

    fn number(&mut self) -> Option<f64> {
        let (rest, mut previous) = (self.rest.trim_start(), ' ');
        let ends = |c: char| {
            let is_exponents_sign = "+-".contains(c) && "eE".contains(std::mem::replace(&mut previous, c));
            previous = c;
            !(c.is_ascii_alphanumeric() || c == '.' || is_exponents_sign)
        };
        let (word, rest) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
        self.rest = rest;
        if word == "pi" { Some(std::f64::consts::PI) } else { word.parse().ok() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_has_the_usual_precedence() {
        for (text, expected) in [
            ("2 + 3 * 4", 14.0),
            ("(2 + 3) × 4", 20.0),
            ("10 - 4 - 3", 3.0),
            ("-(8/2)/-2", 2.0),
            ("1e-1+1E+1", 10.1),
            ("-7 % 4", 1.0),
            ("pi / pi", 1.0),
            ("−90°", -90.0),
            ("+= 2 * 4", 108.0),
            ("/=4", 25.0),
            ("-8", -8.0),
        ] {
            assert_eq!(Typed::parse(text).map(|typed| typed.apply(100.0)), Ok(expected), "{text}");
        }
    }

    #[test]
    fn what_is_not_arithmetic_is_refused() {
        let deep = "(".repeat(100_000);
        for text in ["", "1 +", "(1", "1)", "1 2", "1,5", "two", "é", "+=", "1/0", "0/0", "1e999", "inf - 1", &deep] {
            assert!(Typed::parse(text).is_err(), "{text}");
        }
    }
}
