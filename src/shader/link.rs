//! Makes one module of many pieces of WGSL, which has no namespaces: gives a piece's names a prefix, and drops what
//! nothing uses. The pieces may not have directives, `override` or `const_assert`.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::lexer::{self, Token};

/// A function, a struct, a constant, an alias or a variable, at the top level of a module.
struct Declaration<'a> {
    name: &'a str,
    tokens: &'a [Token<'a>],
}

fn declarations<'a>(mut tokens: &'a [Token<'a>]) -> Vec<Declaration<'a>> {
    let mut found = Vec::new();
    let find = |tokens: &[Token], wanted: &[&str]| tokens.iter().position(|token| wanted.contains(&token.text));
    while let Some(keyword) = find(tokens, &["fn", "struct", "const", "alias", "var"]) {
        let last = match tokens[keyword].text {
            "fn" | "struct" => lexer::block(tokens)[1],
            _ => find(tokens, &[";"]).expect("a test builds every shader"),
        };
        // `var` may be followed by an address space, in angle brackets.
        let before_name = find(tokens, &[">"]).filter(|_| tokens[keyword + 1].text == "<").unwrap_or(keyword);
        found.push(Declaration { name: tokens[before_name + 1].text, tokens: &tokens[..=last] });
        tokens = &tokens[last + 1..];
    }
    found
}

/// The names that are neither attributes nor members after a dot, each with its index.
fn names<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = (usize, Token<'a>)> {
    let is_qualified = |n: usize| n > 0 && matches!(tokens[n - 1].text, "." | "@");
    tokens.iter().copied().enumerate().filter(move |&(n, token)| token.is_name() && !is_qualified(n))
}

impl<'a> Declaration<'a> {
    /// The names in it that could be those of declarations.
    fn references(&self) -> impl Iterator<Item = Token<'a>> {
        let is_member = |n: usize| self.tokens[0].text == "struct" && self.tokens[n + 1].text == ":";
        names(self.tokens).filter(move |&(n, _)| !is_member(n)).map(|(_, token)| token)
    }

    fn span(&self) -> Range<usize> {
        self.tokens[0].start..self.tokens[self.tokens.len() - 1].end()
    }

    /// A block is followed by a blank line.
    fn ending(&self) -> &'static str {
        if self.tokens[self.tokens.len() - 1].text == "}" { "\n\n" } else { "\n" }
    }
}

/// The text with every name that it declares changed by `rename`.
pub(super) fn renamed(text: &str, rename: impl Fn(&str) -> String) -> String {
    let text = lexer::without_comments(text);
    let tokens = lexer::tokens(&text);
    let declarations = declarations(&tokens);
    let own: HashSet<_> = declarations.iter().map(|declaration| declaration.name).collect();
    let rewrite = |declaration: &Declaration| {
        let changed = declaration.references().filter(|token| own.contains(token.text));
        replaced(&text, declaration.span(), changed, &rename) + declaration.ending()
    };
    declarations.iter().map(rewrite).collect()
}

/// The declarations that the roots need.
pub(super) fn needed_by(text: &str, roots: &[&str]) -> String {
    let text = lexer::without_comments(text);
    let tokens = lexer::tokens(&text);
    let declarations = declarations(&tokens);
    let mut unused: HashMap<_, _> = declarations.iter().map(|declaration| (declaration.name, declaration)).collect();
    let mut wanted = roots.to_vec();
    while let Some(name) = wanted.pop() {
        wanted.extend(unused.remove(name).into_iter().flat_map(Declaration::references).map(|token| token.text));
    }
    let needed = declarations.iter().filter(|declaration| !unused.contains_key(declaration.name));
    needed.flat_map(|declaration| [&text[declaration.span()], declaration.ending()]).collect()
}

/// Text in any language like C, with each name other than a member's replaced.
#[cfg(feature = "translate")]
pub(super) fn with_words(text: &str, replace: impl Fn(&str) -> String) -> String {
    replaced(text, 0..text.len(), names(&lexer::tokens(text)).map(|(_, token)| token), replace)
}

/// Part of a text, with some of the tokens in that part replaced.
fn replaced<'a>(
    text: &str,
    part: Range<usize>,
    tokens: impl Iterator<Item = Token<'a>>,
    replace: impl Fn(&str) -> String,
) -> String {
    let (mut out, mut copied) = (String::new(), part.start);
    for token in tokens {
        out.extend([&text[copied..token.start], &replace(token.text)]);
        copied = token.end();
    }
    out + &text[copied..part.end]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn linking_does_not_depend_on_layout() {
        let text = "  struct A { b: B } alias B = u32; // fn c\nvar<private>\nb: A; fn f() {\n{ g(b.b); }\n} fn g(x: B) {} fn h() {}";
        let linked = renamed(&needed_by(text, &["f"]), |name| format!("p_{name}"));
        assert_eq!(
            linked.split_whitespace().collect::<Vec<_>>().join(" "),
            "struct p_A { b: p_B } alias p_B = u32; var<private> p_b: p_A; fn p_f() { { p_g(p_b.b); } } fn p_g(x: p_B) {}"
        );
    }
}
