//! Parses an expression and resolves its names.

use smol_str::SmolStr;

use super::{
    Binary, Expr, Scalar, System, Unary,
    lex::{self, Token},
};
use crate::{
    diagnostic::{Diagnostic, quoted},
    limits,
};

/// What an expression may refer to. The caller adds the place and the field to any diagnostic.
pub(crate) trait Names {
    fn variable(&mut self, name: &str) -> Result<SmolStr, Diagnostic>;
    fn state(&mut self, name: &str) -> Result<u32, Diagnostic>;
    fn guard(&mut self, name: &str) -> Result<u32, Diagnostic>;
}

pub(crate) fn parse(text: &str, names: &mut dyn Names) -> Result<Expr, Diagnostic> {
    let mut parser = Parser { text, rest: text, token: Token::End, names, depth: 0 };
    parser.advance()?;
    let expr = parser.choice()?;
    parser.eat(";")?;
    if parser.token == Token::End { Ok(expr) } else { Err(parser.unexpected("an operator")) }
}

/// The value of an expression that is a single number or text.
pub(crate) fn literal(mut text: &str) -> Option<Scalar> {
    let value = match lex::next(&mut text).ok()? {
        Token::Number(number) => Scalar::Number(number),
        Token::Text(text) => Scalar::Text(SmolStr::new(&text)),
        _ => return None,
    };
    text.trim().is_empty().then_some(value)
}

/// Whether the language gives this name a meaning of its own.
pub(crate) fn is_reserved(name: &str) -> bool {
    built_in(name).is_some() || matches!(name, "In" | "typeof" | "_event")
}

fn built_in(name: &str) -> Option<Expr> {
    Some(match name {
        "true" => Expr::Literal(Scalar::Bool(true)),
        "false" => Expr::Literal(Scalar::Bool(false)),
        "undefined" | "null" => Expr::Literal(Scalar::Undefined),
        "NaN" => Expr::Literal(Scalar::Number(f64::NAN)),
        "Infinity" => Expr::Literal(Scalar::Number(f64::INFINITY)),
        "_event.name" => Expr::System(System::EventName),
        "_sessionid" => Expr::System(System::SessionId),
        "_name" => Expr::System(System::ChartName),
        _ => return None,
    })
}

/// The binary operators by precedence, lowest first.
const LEVELS: [&[(&str, Binary)]; 6] = [
    &[("||", Binary::Or)],
    &[("&&", Binary::And)],
    &[("==", Binary::Equal), ("!=", Binary::NotEqual), ("===", Binary::Same), ("!==", Binary::NotSame)],
    &[("<", Binary::Less), ("<=", Binary::AtMost), (">", Binary::Greater), (">=", Binary::AtLeast)],
    &[("+", Binary::Add), ("-", Binary::Subtract)],
    &[("*", Binary::Multiply), ("/", Binary::Divide), ("%", Binary::Remainder)],
];

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    token: Token<'a>,
    names: &'a mut dyn Names,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn diagnostic(&self, message: &str) -> Diagnostic {
        Diagnostic::new(None, "", format!("{message}, in {}", quoted(self.text)))
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let (found, instead) = match self.token {
            Token::End => ("the end".to_owned(), None),
            Token::Number(_) => ("a number".to_owned(), None),
            Token::Text(_) => ("a text".to_owned(), None),
            Token::Word(text) | Token::Symbol(text) => (quoted(text), usual_spelling(text)),
        };
        Diagnostic {
            suggestion: instead.map(str::to_owned),
            ..self.diagnostic(&format!("expected {wanted} but found {found}"))
        }
    }

    fn advance(&mut self) -> Result<Token<'a>, Diagnostic> {
        let next = lex::next(&mut self.rest).map_err(|message| self.diagnostic(&message))?;
        Ok(std::mem::replace(&mut self.token, next))
    }

    fn eat(&mut self, symbol: &str) -> Result<bool, Diagnostic> {
        let found = self.token == Token::Symbol(symbol);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    fn expect(&mut self, symbol: &str) -> Result<(), Diagnostic> {
        if self.eat(symbol)? { Ok(()) } else { Err(self.unexpected(&quoted(symbol))) }
    }

    fn nested(&mut self, inner: fn(&mut Self) -> Result<Expr, Diagnostic>) -> Result<Expr, Diagnostic> {
        if self.depth == limits::NESTING {
            return Err(Diagnostic::too_deep(None, "the parts of this expression"));
        }
        self.depth += 1;
        let expr = inner(self);
        self.depth -= 1;
        expr
    }

    fn choice(&mut self) -> Result<Expr, Diagnostic> {
        let condition = self.chain(0)?;
        if !self.eat("?")? {
            return Ok(condition);
        }
        let then = self.nested(Self::choice)?;
        self.expect(":")?;
        Ok(Expr::Choice(Box::new([condition, then, self.nested(Self::choice)?])))
    }

    fn chain(&mut self, level: usize) -> Result<Expr, Diagnostic> {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let first = self.chain(level + 1)?;
        let mut rest = Vec::new();
        while let Some(&(_, operator)) = operators.iter().find(|(symbol, _)| self.token == Token::Symbol(symbol)) {
            self.advance()?;
            rest.push((operator, self.chain(level + 1)?));
        }
        Ok(if rest.is_empty() { first } else { Expr::Chain(Box::new(first), rest) })
    }

    fn unary(&mut self) -> Result<Expr, Diagnostic> {
        let operator = match self.token {
            Token::Symbol("!") => Unary::Not,
            Token::Symbol("-") => Unary::Minus,
            Token::Symbol("+") => Unary::Plus,
            Token::Word("typeof") => Unary::TypeOf,
            _ => return self.primary(),
        };
        self.advance()?;
        Ok(Expr::Unary(operator, Box::new(self.nested(Self::unary)?)))
    }

    fn primary(&mut self) -> Result<Expr, Diagnostic> {
        if self.eat("(")? {
            let inner = self.nested(Self::choice)?;
            self.expect(")")?;
            return Ok(inner);
        }
        let value = match &self.token {
            Token::Number(number) => Scalar::Number(*number),
            Token::Text(text) => Scalar::Text(SmolStr::new(text)),
            &Token::Word(word) => {
                self.advance()?;
                return if self.eat("(")? { self.call(word) } else { self.name(word) };
            }
            _ => return Err(self.unexpected("a value")),
        };
        self.advance()?;
        Ok(Expr::Literal(value))
    }

    fn name(&mut self, word: &str) -> Result<Expr, Diagnostic> {
        match built_in(word) {
            Some(expr) => Ok(expr),
            None if word.contains('.') || word == "_event" => Err(self.diagnostic(&format!(
                "{} is not supported: values are numbers, booleans and text, and of the event only `_event.name` is known",
                quoted(word)
            ))),
            None => self.names.variable(word).map(Expr::Variable),
        }
    }

    fn call(&mut self, function: &str) -> Result<Expr, Diagnostic> {
        if function == "In" {
            let state = match &self.token {
                Token::Text(state) => self.names.state(state)?,
                // SCXML's null data model writes the name bare.
                Token::Word(state) => self.names.state(state)?,
                _ => return Err(self.unexpected("the name of a state")),
            };
            self.advance()?;
            self.expect(")")?;
            return Ok(Expr::In(state));
        }
        if function.contains('.') || !self.eat(")")? {
            let diagnostic = self.diagnostic(&format!(
                "the function {} is not supported: there is no script engine, only `In('state')` and the game's guards, \
                 which take no arguments",
                quoted(function)
            ));
            return Err(Diagnostic {
                suggestion: function.eq_ignore_ascii_case("in").then(|| "In".to_owned()),
                ..diagnostic
            });
        }
        self.names.guard(function).map(Expr::Guard)
    }
}

fn usual_spelling(text: &str) -> Option<&'static str> {
    match text {
        "=" => Some("=="),
        "&" | "and" => Some("&&"),
        "|" | "or" => Some("||"),
        "‘" | "’" | "“" | "”" => Some("'"),
        _ => None,
    }
}
