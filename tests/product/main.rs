//! The product as its users meet it: the library's public API, and the command. `docs/testing.md` has the map.

mod agreement;
mod animation;
mod browser;
mod character;
mod command;
mod examples;
mod files;
mod library;
mod manual;
#[cfg(feature = "preview")]
mod preview;
mod random;
mod support;
mod tiling;
mod vectors;
