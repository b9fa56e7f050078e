//! Writing files safely: each appears whole or not at all, and none replaces a file that the same command needs.

mod atomic;
mod paths;
mod temporary;

pub(crate) use self::atomic::{Sink, atomically, remove_leftovers, write_file, write_staged};
pub(crate) use self::paths::{Paths, Use, check_writable, real_path};

/// Bytes as text, two digits each.
pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
