//! Errors that point into a file.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::error::{Error, Location, Refusal};

/// The text of a recipe or a batch file, with the name that errors call it by.
pub(crate) struct TextFile {
    pub name: String,
    pub text: String,
}

impl TextFile {
    pub fn new(name: &str, text: String) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text })
    }

    pub fn span(self: &Arc<Self>, bytes: Option<Range<usize>>) -> Span {
        bytes.map(|bytes| FileSpan { file: Arc::clone(self), bytes })
    }
}

impl fmt::Debug for TextFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TextFile({})", self.name)
    }
}

/// Some bytes of a file.
#[derive(Clone, Debug)]
pub(crate) struct FileSpan {
    pub file: Arc<TextFile>,
    pub bytes: Range<usize>,
}

/// Where something was written. What was set from code or the command line has no such place.
pub(crate) type Span = Option<FileSpan>;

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
}

/// The message, then the file, line and column, with the line quoted.
impl From<Fault> for Error {
    fn from(Fault { message, span }: Fault) -> Self {
        let Some(FileSpan { file, bytes: span }) = span else { return Error::invalid(message) };
        let TextFile { name, text } = &*file;
        // A byte-order mark would count as a column.
        let body = text.trim_start_matches('\u{FEFF}');
        let [start, end] = [span.start, span.end].map(|at| at.saturating_sub(text.len() - body.len()).min(body.len()));
        let snippet = Snippet::source(body).path(name).annotation(AnnotationKind::Primary.span(start..end));
        let report = [Level::ERROR.no_name().primary_title(&message).element(snippet)];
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
