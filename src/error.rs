//! The one error type, split by whose fault it is: the request's or the machine's.

use std::path::PathBuf;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request was refused or could not be carried out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request is wrong, and would fail on any machine. The text names the cause and what is allowed.
    #[error("{0}")]
    Invalid(String),
    /// No GPU adapter fits the request, or the one that does cannot be opened.
    #[error("{0}")]
    NoAdapter(String),
    /// The GPU device was lost, or failed.
    #[error("the GPU failed: {0}")]
    Gpu(String),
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

/// Returns [`Error::Invalid`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::Invalid(format!($($message)*)))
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
