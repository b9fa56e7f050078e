//! Parses an expression into postfix order. It knows no names: `scope.rs` gives those their meaning.

use std::ops::Range;

use crate::names::brief;

/// Brackets, calls and signs inside each other.
const MAX_DEPTH: usize = 100;
/// From the loosest binding to the tightest. A longer operator comes before one that it starts with.
const OPERATORS: [&[&str]; 3] = [&["<=", ">=", "==", "!=", "<", ">"], &["+", "-"], &["*", "/"]];
/// What other languages have, and what to write instead.
const FOREIGN: [(&str, &str); 10] = [
    ("**", "pow(a, b)"),
    ("^", "pow(a, b)"),
    ("%", "mod(a, b)"),
    ("&", "min(a, b) for `and`"),
    ("|", "max(a, b) for `or`"),
    ("?", "if(condition, a, b)"),
    ("=", "== to compare"),
    ("−", "a plain -"),
    ("–", "a plain -"),
    ("×", "*"),
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Op<'a> {
    Number(f64),
    /// 3 or 4 channels.
    Color(Vec<f64>),
    Name(&'a str),
    /// A function or an operator, and how many values it takes.
    Call(&'a str, usize),
    /// The word after a dot: some channels, or an output.
    Member(&'a str),
}

pub(super) type Spanned<T> = (T, Range<usize>);
type Parsed<T> = Result<T, Spanned<String>>;

/// The steps that leave a value on a stack for each of the text's comma-separated expressions.
pub(super) fn parse(text: &str) -> Parsed<Vec<Spanned<Op<'_>>>> {
    let mut parser = Parser { text, at: 0, depth: 0, ops: Vec::new() };
    parser.list()?;
    if parser.rest().is_empty() { Ok(parser.ops) } else { Err(parser.unexpected("an operator")) }
}

pub(super) fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || unicode_ident::is_xid_continue(letter)
}

/// Whether an expression would read this as one name.
pub(super) fn is_name(text: &str) -> bool {
    matches!(parse(text).as_deref(), Ok([(Op::Name(name), _)]) if *name == text)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    ops: Vec<Spanned<Op<'a>>>,
}

impl<'a> Parser<'a> {
    /// What is left, after any white space.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn take(&mut self, token: &str) -> Option<Range<usize>> {
        self.rest().starts_with(token).then(|| self.advance(token.len()))
    }

    fn advance(&mut self, len: usize) -> Range<usize> {
        self.at += len;
        self.at - len..self.at
    }

    fn word(&mut self) -> Spanned<&'a str> {
        let rest = &self.text[self.at..];
        let word = &rest[..rest.find(|letter| !is_name_letter(letter)).unwrap_or(rest.len())];
        (word, self.advance(word.len()))
    }

    fn unexpected(&mut self, expected: &str) -> Spanned<String> {
        let rest = self.rest();
        if let Some((token, instead)) = FOREIGN.iter().find(|(token, _)| rest.starts_with(token)) {
            return (format!("there is no `{token}` here: use {instead}"), self.advance(token.len()));
        }
        let Some(letter) = rest.chars().next() else {
            return (format!("expected {expected}, but the expression ends"), self.advance(0));
        };
        let span = if is_name_letter(letter) { self.word().1 } else { self.advance(letter.len_utf8()) };
        (format!("expected {expected}, not `{}`", brief(&self.text[span.clone()])), span)
    }

    fn list(&mut self) -> Parsed<usize> {
        let mut count = 0;
        while count == 0 || self.take(",").is_some() {
            self.chain(0)?;
            count += 1;
        }
        Ok(count)
    }

    /// Operands joined by the operators of one level.
    fn chain(&mut self, level: usize) -> Parsed<()> {
        let Some(operators) = OPERATORS.get(level) else { return self.signed() };
        self.chain(level + 1)?;
        for count in 0.. {
            let rest = self.rest();
            let Some(operator) =
                operators.iter().find(|operator| rest.starts_with(*operator) && !rest.starts_with("**"))
            else {
                break;
            };
            let span = self.advance(operator.len());
            if level == 0 && count > 0 {
                return Err(("comparisons do not chain: write (a < b) * (b < c)".into(), span));
            }
            self.chain(level + 1)?;
            self.ops.push((Op::Call(operator, 2), span));
        }
        Ok(())
    }

    fn signed(&mut self) -> Parsed<()> {
        if self.depth > MAX_DEPTH {
            return Err((
                format!("an expression can be at most {MAX_DEPTH} deep: move part of it to a node"),
                self.advance(0),
            ));
        }
        self.depth += 1;
        if let Some(span) = self.take("-") {
            self.ops.push((Op::Number(0.0), span.clone()));
            self.signed()?;
            self.ops.push((Op::Call("-", 2), span));
        } else {
            self.take("+");
            self.operand()?;
            while self.take(".").is_some() {
                match self.word() {
                    ("", _) => return Err(self.unexpected("channels or an output, as in .r, .xy or .border")),
                    (word, span) => self.ops.push((Op::Member(word), span)),
                }
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Parsed<()> {
        if self.take("(").is_some() {
            self.chain(0)?;
            return self.close("an operator or `)`");
        }
        let op = if let Some(mark) = self.take("#") {
            let (digits, span) = self.word();
            let span = mark.start..span.end;
            (
                Op::Color(color(digits).ok_or(("a colour is #rgb, #rgba, #rrggbb or #rrggbbaa".into(), span.clone()))?),
                span,
            )
        } else if let Some((number, len)) = number(self.rest()) {
            (Op::Number(number), self.advance(len))
        } else {
            match self.word() {
                ("", _) => return Err(self.unexpected("a number, a name or `(`")),
                (name, span) if self.take("(").is_some() => {
                    let count = if self.rest().starts_with(')') { 0 } else { self.list()? };
                    self.close("`,` or `)`")?;
                    (Op::Call(name, count), span)
                }
                (name, span) => (Op::Name(name), span),
            }
        };
        self.ops.push(op);
        Ok(())
    }

    fn close(&mut self, expected: &str) -> Parsed<()> {
        if self.take(")").is_some() { Ok(()) } else { Err(self.unexpected(expected)) }
    }
}

/// The number that a text starts with, and its length. Digits that run on into letters are a name.
fn number(text: &str) -> Option<(f64, usize)> {
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut len = digits(0);
    let has_point = text[len..].starts_with('.');
    if has_point {
        len = digits(len + 1);
    }
    if text[len..].starts_with(['e', 'E']) {
        let start = len + 1 + usize::from(text[len + 1..].starts_with(['+', '-']));
        len = if digits(start) > start { digits(start) } else { len };
    }
    let is_name = !has_point && text[len..].starts_with(is_name_letter);
    Some((text[..len].parse().ok().filter(|_| !is_name)?, len))
}

fn color(digits: &str) -> Option<Vec<f64>> {
    let digits: Vec<_> = digits.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let each = if digits.len() > 4 { 2 } else { 1 };
    let channel = |digits: &[u32]| f64::from(16 * digits[0] + digits[each - 1]) / 255.0;
    [3, 4, 6, 8].contains(&digits.len()).then(|| digits.chunks(each).map(channel).collect())
}
