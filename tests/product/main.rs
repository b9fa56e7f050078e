//! The product as its users meet it: the library's public API, and the command. `docs/testing.md` has the map.

mod agreement;
mod animation;
mod character;
mod command;
mod files;
mod library;
mod manual;
mod random;
mod support;
mod tiling;
mod vectors;
