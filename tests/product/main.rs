//! The product as its users meet it: the library's public API, and the command. `docs/testing.md` has the map.

mod agreement;
mod animation;
mod batch;
mod blocks;
mod browser;
mod character;
mod command;
mod defaults;
mod device;
mod display;
mod engine;
mod examples;
mod exposed;
mod far_out;
#[cfg(target_os = "linux")]
mod faults;
mod files;
mod formats;
mod functions;
mod graphs;
mod imports;
mod languages;
mod layers;
mod layouts;
mod library;
mod manual;
mod migration;
mod paths;
mod platforms;
#[cfg(feature = "preview")]
mod preview;
mod random;
mod ranges;
mod recipe_files;
mod recipes;
mod resuming;
mod run;
mod sampler;
mod seams;
mod slopes;
mod support;
mod tiling;
mod typing;
mod values;
mod vectors;
mod verdicts;
