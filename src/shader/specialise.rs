//! Specialises the files in `shaders/` to a set of constants. They are WGSL with three markers:
//!
//! - `@const if` starts an `if` chain whose conditions are all constants, as `A`, `!A`, `A == B` or `A != B`. It is cut
//!   to the branch that is taken.
//! - `@unroll` starts a `for (var i = 0; i < CONSTANT; i++)`, which is written out.
//! - `@repeat` starts a `for (var i = 0u; i < CONSTANT; i++)`, which becomes a loop that tests at the bottom, or no loop
//!   if it runs once. Its count goes through the shader's `laps`.
//!
//! Compilers could do all that, but they leave short loops rolled, so that arrays leave the registers, they inline dead
//! branches before they drop them, and FXC takes twice as long over a kernel with a loop that runs once.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use super::lexer::{self, Token};

#[derive(Default)]
pub(super) struct Constants(BTreeMap<String, String>);

impl Constants {
    pub fn declare(&mut self, name: &str, value: impl Display) {
        self.0.insert(name.to_owned(), value.to_string());
    }

    /// The constants' declarations, and then the text with its markers worked out.
    pub fn specialise(&self, text: &str) -> String {
        let mut out: String = self.0.iter().map(|(name, value)| format!("const {name} = {value};\n")).collect();
        let text = lexer::without_comments(text);
        self.emit(&text, &lexer::tokens(&text), [0, text.len()], &mut out);
        out
    }

    /// Copies the text between two offsets, which has these tokens.
    fn emit(&self, text: &str, mut tokens: &[Token], [mut copied, end]: [usize; 2], out: &mut String) {
        let is_marker = |pair: &[Token]| pair[0].text == "@" && matches!(pair[1].text, "const" | "unroll" | "repeat");
        while let Some(at) = tokens.windows(2).position(is_marker) {
            let (before, statement) = (&text[copied..tokens[at].start], &tokens[at + 2..]);
            *out += before;
            let len = match tokens[at + 1].text {
                "const" => self.emit_branch(text, statement, out),
                "repeat" => self.emit_repeat(text, statement, out),
                _ => self.emit_unrolled(text, statement, &before[before.trim_end().len()..], out),
            };
            (copied, tokens) = (statement[len - 1].end(), &statement[len..]);
        }
        *out += &text[copied..end];
    }

    /// `block` has its braces.
    fn emit_block(&self, text: &str, block: &[Token], first_statement: &str, out: &mut String) {
        let [open, inside @ .., close] = block else { unreachable!("a block has two braces") };
        out.extend(["{", first_statement]);
        self.emit(text, inside, [open.end(), close.end()], out);
    }

    /// Returns the number of tokens in the chain.
    fn emit_branch(&self, text: &str, chain: &[Token], out: &mut String) -> usize {
        let (mut len, mut is_done) = (0, false);
        while len == 0 || chain.get(len).is_some_and(|token| token.text == "else") {
            let [open, close] = lexer::block(&chain[len..]).map(|at| len + at);
            let words = chain[len..open].iter().map(|token| token.text).filter(|word| !matches!(*word, "if" | "else"));
            if self.holds(&words.collect::<Vec<_>>()) && !std::mem::replace(&mut is_done, true) {
                self.emit_block(text, &chain[open..=close], "", out);
            }
            len = close + 1;
        }
        len
    }

    /// A marked loop's variable, how many times it runs, and its block.
    fn parse_loop<'a>(&self, tokens: &'a [Token]) -> (&'a str, u32, RangeInclusive<usize>) {
        let [open, close] = lexer::block(tokens);
        let header: Vec<_> = tokens[..open].iter().map(|token| token.text).collect();
        let ["for", "(", "var", name, "=", "0" | "0u", ";", tested, "<", count, ";", stepped, "+", "+", ")"] =
            header[..]
        else {
            panic!("`{}` is no loop that a marker can take", header.join(" "));
        };
        let jumps = tokens[open..close].iter().any(|token| matches!(token.text, "break" | "continue"));
        assert!([tested, stepped] == [name; 2] && !jumps, "a marked loop has one variable, and no break or continue");
        (name, self.value(count).parse().expect("a loop's count is a whole number"), open..=close)
    }

    /// Returns the number of tokens in the loop. `gap` is the white space to put between its copies.
    fn emit_unrolled(&self, text: &str, tokens: &[Token], gap: &str, out: &mut String) -> usize {
        let (name, count, block) = self.parse_loop(tokens);
        for n in 0..count {
            *out += if n == 0 { "" } else { gap };
            self.emit_block(text, &tokens[block.clone()], &format!(" const {name} = {n};"), out);
        }
        block.end() + 1
    }

    /// Returns the number of tokens in the loop.
    fn emit_repeat(&self, text: &str, tokens: &[Token], out: &mut String) -> usize {
        let (name, count, block) = self.parse_loop(tokens);
        if count == 1 {
            self.emit_block(text, &tokens[block.clone()], &format!(" let {name} = 0u;"), out);
        } else {
            *out += &format!("{{ var {name} = 0u; loop {{ ");
            self.emit_block(text, &tokens[block.clone()], "", out);
            *out += &format!(" {name}++; if {name} >= laps({count}u) {{ break; }} }} }}");
        }
        block.end() + 1
    }

    fn holds(&self, condition: &[&str]) -> bool {
        match *condition {
            // A last `else`.
            [] => true,
            [flag] => self.value(flag).parse().expect("a condition of one word is a flag"),
            ["!", flag] => !self.holds(&[flag]),
            [a, "=", "=", b] => self.value(a) == self.value(b),
            [a, "!", "=", b] => self.value(a) != self.value(b),
            _ => panic!("@const cannot work out `{}`", condition.join(" ")),
        }
    }

    fn value<'a>(&'a self, word: &'a str) -> &'a str {
        let known = self.0.get(word).map(String::as_str).or(word.parse::<u32>().is_ok().then_some(word));
        known.unwrap_or_else(|| panic!("`{word}` is none of this shader's constants"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_marked_statements_are_worked_out() {
        let mut constants = Constants::default();
        constants.declare("N", 2);
        let text = "if N == 2 { a; } @unroll for (var i = 0; i < N; i++) { @const if N == 1 { b; } else if N != 3 { c; } else { d; } }";
        assert_eq!(
            constants.specialise(text),
            "const N = 2;\nif N == 2 { a; } { const i = 0; { c; } } { const i = 1; { c; } }\n"
        );
    }
}
