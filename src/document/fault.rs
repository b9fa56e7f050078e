//! Errors that point into a file.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{Annotation, AnnotationKind, Level, Renderer, Snippet};

use crate::error::{Error, Location, Refusal};

/// The text of a recipe or a batch file, with the name that errors call it by.
pub(crate) struct TextFile {
    pub name: String,
    pub text: String,
    /// For a recipe inside another, where that one names it.
    pub used_at: Span,
}

impl TextFile {
    pub fn new(name: &str, text: String) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text, used_at: None })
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
    /// Another place that has to do with it, and how.
    pub see_also: Option<(FileSpan, &'static str)>,
    /// The outermost recipe's node that was being built.
    #[cfg_attr(not(feature = "preview"), allow(dead_code))]
    pub node: Option<Box<str>>,
}

pub(crate) type Checked<T> = Result<T, Fault>;

impl Fault {
    pub fn new(span: &Span, message: impl ToString) -> Self {
        Self { message: message.to_string(), span: span.clone(), see_also: None, node: None }
    }

    pub fn and(self, span: &Span, how: &'static str) -> Self {
        Self { see_also: span.clone().map(|span| (span, how)), ..self }
    }
}

impl FileSpan {
    /// The file's text and the bytes in it, with no byte-order mark, which would count as a column.
    fn in_text(&self) -> (&str, Range<usize>) {
        let body = self.file.text.trim_start_matches('\u{FEFF}');
        let [start, end] = [self.bytes.start, self.bytes.end]
            .map(|at| at.saturating_sub(self.file.text.len() - body.len()).min(body.len()));
        (body, start..end)
    }

    fn quoted<'a>(&'a self, kind: AnnotationKind, label: Option<&'a str>) -> Snippet<'a, Annotation<'a>> {
        let (body, bytes) = self.in_text();
        Snippet::source(body).path(&self.file.name).annotation(kind.span(bytes).label(label))
    }
}

/// The message, then the file, line and column, with the line quoted. Each recipe that the file is inside follows.
impl From<Fault> for Error {
    fn from(Fault { message, span, see_also, .. }: Fault) -> Self {
        let Some(span) = span else { return Error::invalid(message) };
        let outer = std::iter::successors(span.file.used_at.as_ref(), |span| span.file.used_at.as_ref());
        let others = see_also.iter().map(|(span, how)| (span, *how)).chain(outer.map(|span| (span, "used here")));
        let report = [Level::ERROR
            .no_name()
            .primary_title(&message)
            .element(span.quoted(AnnotationKind::Primary, None))
            .elements(others.map(|(span, how)| span.quoted(AnnotationKind::Context, Some(how))))];
        let (body, bytes) = span.in_text();
        let before = &body[..body.floor_char_boundary(bytes.start)];
        let location = Location {
            file: span.file.name.clone(),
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
