//! The preview window.

use crate::{Request, Result};

/// Opens the window.
pub fn preview(request: Request) -> Result<()> {
    request.plan().map(drop)
}
