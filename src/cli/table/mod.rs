//! Tables of points: those that `sample` reads, and those that it and `points` write.

mod read;
mod write;

pub use self::read::read_points;
pub use self::write::{Output, Table};
