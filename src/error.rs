//! The one error type, split by whose fault it is: the request's or the machine's.

use std::fmt;
use std::path::PathBuf;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request was refused or could not be carried out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request is wrong, and would fail on any machine. The text names the cause and what is allowed.
    #[error("{0}")]
    Invalid(Refusal),
    /// No GPU adapter fits the request, or the one that does cannot be opened.
    #[error("{0}")]
    NoAdapter(String),
    /// The GPU device was lost, or failed.
    #[error("the GPU failed: {0}")]
    Gpu(String),
    /// A caller's texture or buffer cannot take the plan. Nothing was recorded.
    #[error(transparent)]
    Target(#[from] TargetError),
    /// A height or data map has values that its file cannot hold, and no range was given. The file was not written.
    #[error("{message}")]
    #[non_exhaustive]
    Clipped {
        /// Which map, and how to keep its values.
        message: String,
        /// A range that holds them.
        range: [f64; 2],
    },
    /// The caller asked for the work to stop.
    #[error("cancelled")]
    Cancelled,
    /// The system would not give the memory or threads that the work needs.
    #[error("{0}")]
    Resources(String),
    /// A file exists, but could not be read.
    #[error("cannot read {}: {source}", path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// A file could not be written. A file already at that path is unharmed.
    #[error("cannot write {}: {source}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
}

impl Error {
    /// Where in a recipe or a batch file the mistake is, if it is in one.
    ///
    /// ```
    /// let error = "version = 2\nnodes.a.type = 'perlen'".parse::<noisekiln::Recipe>().unwrap_err();
    /// assert_eq!(error.location().map(|at| (at.line, at.column)), Some((2, 16)));
    /// ```
    pub fn location(&self) -> Option<&Location> {
        if let Self::Invalid(refusal) = self { refusal.location.as_ref() } else { None }
    }

    pub(crate) fn invalid(message: impl Into<Refusal>) -> Self {
        Self::Invalid(message.into())
    }
}

/// The message of an [`Error::Invalid`], which it derefs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub(crate) message: String,
    pub(crate) location: Option<Location>,
}

impl<T: Into<String>> From<T> for Refusal {
    fn from(message: T) -> Self {
        Self { message: message.into(), location: None }
    }
}

impl std::ops::Deref for Refusal {
    type Target = String;

    fn deref(&self) -> &String {
        &self.message
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

/// A place in a text file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The name or path that the file was opened by.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
}

/// What is wrong with a texture or a buffer, and what is needed instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TargetError {
    /// No portable kernel can write the texture's format.
    #[error(
        "the texture is {found}, and must be R32Float, Rgba32Float, Rgba16Float or Rgba8Unorm; \
         for sRGB, make it Rgba8Unorm and sample an sRGB view or copy of it"
    )]
    #[non_exhaustive]
    Format {
        /// As wgpu names it.
        found: String,
    },
    /// The format would drop some of the plan's channels.
    #[error("the plan has {needed} channels, and R32Float holds one: use Rgba32Float, Rgba16Float or Rgba8Unorm")]
    #[non_exhaustive]
    Channels {
        /// The plan's.
        needed: usize,
    },
    /// It was created without a usage.
    #[error("the target must be created with {needed}")]
    #[non_exhaustive]
    Usage {
        /// As wgpu names it.
        needed: &'static str,
    },
    /// The texture has no such mip level.
    #[error("mip level {level} needs a texture with more levels than {found}")]
    #[non_exhaustive]
    Mip {
        /// The one asked for.
        level: u32,
        /// How many there are.
        found: u32,
    },
    /// The texture, at that mip level, ends before the plan does.
    #[error("the texture must be 2D or 3D, and at least {needed:?} at that mip level; it is {found:?}")]
    #[non_exhaustive]
    Size {
        /// Width, height, and depth or layers.
        needed: [u64; 3],
        /// The same of the texture.
        found: [u64; 3],
    },
    /// The buffer, or as much of one as the device can bind, ends before the plan does.
    #[error("the plan needs {needed} bytes of buffer, and only {found} can be bound: use a larger one, or a crop")]
    #[non_exhaustive]
    Bytes {
        /// From the buffer's start, or from the binding's.
        needed: u64,
        /// From the same place.
        found: u64,
    },
    /// The offset into the buffer is not that of an f32.
    #[error("a buffer's offset must be a multiple of 4 bytes, not {found}")]
    #[non_exhaustive]
    Offset {
        /// In bytes.
        found: u64,
    },
}

/// Returns [`Error::Invalid`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::error::Error::invalid(format!($($message)*)))
    };
}
pub(crate) use refuse;

/// A number for a message: short whether it is 0.5 or 1e300.
pub(crate) fn show(number: f64) -> String {
    if number == 0.0 || (1e-4..1e7).contains(&number.abs()) { format!("{number}") } else { format!("{number:e}") }
}

/// Refuses a number outside `min..=max`, and NaN.
pub(crate) fn check_range(name: &str, value: f64, min: f64, max: f64) -> Result<()> {
    if !(min..=max).contains(&value) {
        refuse!("{name} must be from {} to {}, not {}", show(min), show(max), show(value));
    }
    Ok(())
}

/// Refuses the ends of a range unless they are in order, and values that a recipe can have.
pub(crate) fn check_span([low, high]: [f64; 2]) -> Result<()> {
    if !(-1e18 <= low && low < high && high <= 1e18) {
        refuse!(
            "a range must be two finite numbers within 1e18 of zero, the lower first, not {},{}",
            show(low),
            show(high)
        );
    }
    Ok(())
}
