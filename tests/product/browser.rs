//! Exported kernels, in a browser.
