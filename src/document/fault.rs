//! Errors that point into a file.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::error::{Error, Location, Refusal};

/// Bytes of a file. What was set from code or the command line has none.
pub(crate) type Span = Option<Range<usize>>;

/// A message, and what it is about.
#[derive(Debug)]
pub(crate) struct Fault {
    pub message: String,
    pub span: Span,
}

pub(crate) type Checked<T> = Result<T, Fault>;

impl Fault {
    pub fn new(span: &Span, message: impl ToString) -> Self {
        Self { message: message.to_string(), span: span.clone() }
    }

    /// The message, then the file, line and column, with the line quoted.
    pub fn in_file(self, name: &str, text: &str) -> Error {
        let Some(span) = self.span else { return Error::invalid(self.message) };
        // A byte-order mark would count as a column.
        let body = text.trim_start_matches('\u{FEFF}');
        let [start, end] = [span.start, span.end].map(|at| at.saturating_sub(text.len() - body.len()).min(body.len()));
        let snippet = Snippet::source(body).path(name).annotation(AnnotationKind::Primary.span(start..end));
        let report = [Level::ERROR.no_name().primary_title(&self.message).element(snippet)];
        let before = &body[..body.floor_char_boundary(start)];
        let location = Location {
            file: name.into(),
            line: 1 + before.matches('\n').count(),
            column: 1 + before.chars().rev().take_while(|&letter| letter != '\n').count(),
        };
        Error::Invalid(Refusal { message: Renderer::plain().render(&report), location: Some(location) })
    }
}

/// Returns a [`Fault`] at a span, with a formatted message.
macro_rules! fault {
    ($span:expr, $($message:tt)*) => {
        return Err($crate::document::Fault::new(&$span, format_args!($($message)*)))
    };
}
pub(crate) use fault;
