//! Splits WGSL into tokens, which is as much as linking and specialising need to know of it. It knows `//` comments, and
//! not `/* */`.

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// A name, a number, or one character of punctuation.
    pub text: &'a str,
    /// In bytes.
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }
}

/// The text without its comments, and without the lines that then have nothing on them.
pub(super) fn without_comments(text: &str) -> String {
    let code = text.lines().map(|line| line.split("//").next().unwrap_or_default().trim_end());
    code.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}

/// Comments count as code, so take them out first.
pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let is_part = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let (mut found, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let len =
            if is_part(first) { rest.find(|letter| !is_part(letter)).unwrap_or(rest.len()) } else { first.len_utf8() };
        found.push(Token { text: &rest[..len], start: text.len() - rest.len() });
        rest = rest[len..].trim_start();
    }
    found
}

/// The indices of the first `{` and of the `}` that closes it.
pub(super) fn block(tokens: &[Token]) -> [usize; 2] {
    let open = tokens.iter().position(|token| token.text == "{").expect("a test builds every shader");
    let mut depth = 0;
    let len = tokens[open..].iter().position(|token| {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        depth == 0
    });
    [open, open + len.expect("a test builds every shader")]
}
