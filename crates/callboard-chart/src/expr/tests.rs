use callboard_core::Rng;
use smol_str::SmolStr;

use super::{Names, Scalar, Scope, System, parse};
use crate::diagnostic::Diagnostic;

/// `x` is 3, `体力` is 2, `name` is text and `unset` has no value; the state `on` is active; `broken()` fails.
struct Fixture;

impl Names for Fixture {
    fn variable(&mut self, name: &str) -> Result<SmolStr, Diagnostic> {
        let known = ["x", "体力", "name", "unset"].contains(&name);
        known.then(|| SmolStr::new(name)).ok_or_else(|| Diagnostic::new(None, "", "no such variable"))
    }
    fn state(&mut self, name: &str) -> Result<u32, Diagnostic> {
        Ok((name == "on").into())
    }
    fn guard(&mut self, name: &str) -> Result<u32, Diagnostic> {
        Ok((name == "broken").into())
    }
}

impl Scope for Fixture {
    fn variable(&self, name: &str) -> Scalar {
        match name {
            "x" => Scalar::Number(3.0),
            "体力" => Scalar::Number(2.0),
            "name" => Scalar::Text(SmolStr::new("bat")),
            _ => Scalar::Undefined,
        }
    }
    fn system(&self, _: System) -> Scalar {
        Scalar::Text(SmolStr::new("hit"))
    }
    fn is_in(&self, state: u32) -> bool {
        state == 1
    }
    fn guard(&self, guard: u32) -> Result<bool, Box<str>> {
        if guard == 1 { Err("broken".into()) } else { Ok(true) }
    }
}

fn evaluate(text: &str) -> Result<Scalar, String> {
    Ok(parse(text, &mut Fixture).map_err(|diagnostic| diagnostic.message)?.value(&Fixture)?)
}

#[test]
fn expressions_mean_what_they_do_in_ecmascript() {
    let cases = [
        ("1 + 2 * 3 - 4 / 8", "6.5"),
        ("10 - 3 - 2", "5"),
        ("(1 + 2) * -x", "-9"),
        ("-7 % 3", "-1"),
        ("1 / 0", "Infinity"),
        ("0 / 0 == 0 / 0", "false"),
        ("-0", "0"),
        (".5 + 1e1 + 2E-1 + 0x1e+1", "41.7"),
        ("1e21", "1e+21"),
        ("1e-7", "1e-7"),
        ("1 + 2 + 'a' + 1 + 2", "3a12"),
        ("'5' * '2'", "10"),
        ("'1' == 1", "true"),
        ("'1' === 1", "false"),
        ("true == 1 && true !== 1", "true"),
        ("'' == 0", "true"),
        ("unset == 0", "false"),
        ("unset === undefined && typeof unset == 'undefined'", "true"),
        ("'10' < '9'", "true"),
        ("'10' < 9", "false"),
        ("3 > 2 > 1", "false"),
        ("1 < 2 == true", "true"),
        ("x >= 3 && x <= 3", "true"),
        ("true || false && false", "true"),
        ("0 || name", "bat"),
        ("0 && broken()", "0"),
        ("ready() || broken()", "true"),
        ("!x === false", "true"),
        ("x > 5 ? 'a' : x > 2 ? 'b' : 'c'", "b"),
        ("In('on') && In(\"on\") && In(on) && !In('off')", "true"),
        (r"'it\'s \x41\u00e9'", "it's Aé"),
        ("体力 * 2;", "4"),
        ("_event.name", "hit"),
    ];
    for (text, expected) in cases {
        assert_eq!(evaluate(text).map(|value| value.to_string()).as_deref(), Ok(expected), "{text}");
    }
}

#[test]
fn what_is_not_in_the_language_is_refused_by_name() {
    let cases = [
        ("Math.floor(x)", "`Math.floor`"),
        ("parseInt('3')", "`parseInt`"),
        ("_event.data.x", "`_event.data.x`"),
        ("x = 1", "`=`"),
        ("x++", "`++`"),
        ("--x", "`--`"),
        ("x ** 2", "`**`"),
        ("[1, 2]", "`[`"),
        ("1 +", "the end"),
        ("(1", "`)`"),
        ("'open", "no closing"),
        ("3x", "`3x` is not a number"),
        ("1; 2", "a number"),
        ("", "expected a value"),
    ];
    for (text, expected) in cases {
        let message = evaluate(text).unwrap_err();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn depth_is_limited_and_length_is_not() {
    assert_eq!(evaluate(&format!("{}1{}", "(".repeat(64), ")".repeat(64))), Ok(Scalar::Number(1.0)));
    for opening in ["(", "!", "- ", "1 ? 1 : ", "typeof "] {
        assert!(evaluate(&format!("{}1", opening.repeat(100_000))).unwrap_err().contains("limit of 64"));
    }
    assert_eq!(evaluate(&format!("{}1", "1 + ".repeat(50_000))), Ok(Scalar::Number(50_001.0)));
}

struct Dice(Rng);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0.below(count as u32) as usize
    }

    /// A random sum or product with no more brackets than it needs, its value, and how tightly it binds.
    fn arithmetic(&mut self, depth: u32) -> (String, f64, u8) {
        if depth == 0 || self.below(4) == 0 {
            let number = self.below(40) as f64 / 4.0;
            return (number.to_string(), number, 2);
        }
        let ((left, a, left_binds), (right, b, right_binds)) = (self.arithmetic(depth - 1), self.arithmetic(depth - 1));
        let (symbol, value, binds) =
            [("+", a + b, 0), ("-", a - b, 0), ("*", a * b, 1), ("/", a / b, 1), ("%", a % b, 1)][self.below(5)];
        let wrap = |text: String, needed| if needed { format!("({text})") } else { text };
        (format!("{}{symbol}{}", wrap(left, left_binds < binds), wrap(right, right_binds <= binds)), value, binds)
    }
}

#[test]
fn random_arithmetic_has_the_value_of_the_tree_that_it_was_printed_from() {
    let mut dice = Dice(Rng::new(1, 0));
    for _ in 0..5_000 {
        let (text, value, _) = dice.arithmetic(5);
        let found = evaluate(&text).unwrap().to_number();
        assert!(found == value || (found.is_nan() && value.is_nan()), "{text} is {value}, not {found}");
    }
}

/// `CALLBOARD_ROUNDS` makes it longer.
#[test]
fn any_text_gives_a_value_or_an_error() {
    let pieces: Vec<&str> =
        "x 体力 name unset 1 0x . e 1e 9e999 ' \" \\ \\u \\x ud800 ( ) ( ) ? : ; + - * / % ! < = == && || & \
                             In In( typeof true _event .name ready() broken() \0 \u{feff} ’ 😀 \u{301} 'a'"
            .split(' ')
            .chain([" ", " ", "\u{a0}", "\n"])
            .collect();
    let (mut dice, mut values) = (Dice(Rng::new(2, 0)), 0);
    let rounds = std::env::var("CALLBOARD_ROUNDS").map_or(1000, |rounds| rounds.parse().unwrap());
    for _ in 0..rounds * 100_u64 {
        let text: String = (0..=dice.below(7)).map(|_| pieces[dice.below(pieces.len())]).collect();
        match evaluate(&text) {
            Ok(_) => values += 1,
            Err(message) => assert!(!message.is_empty()),
        }
    }
    assert!(values > rounds * 2, "only {values} of the texts were expressions");
}
