//! Procedural noise that gives the same answer on the GPU and the CPU, anywhere in an endless world.
//!
//! A [`Field`], or a [`Recipe`] of several, says what to draw, and a [`View`] where and when. A [`Plan`] is the two
//! checked together, and a [`Renderer`] draws it.
//!
//! ```
//! use noisekiln::{Backend, Field, Plan, Renderer, View};
//!
//! let field = Field::new("worley")?.set("output", "border")?;
//! let plan = Plan::new(&field, &View::new(256, 256).seed(7))?;
//! let image = Renderer::new(Backend::Auto)?.render(&plan)?;
//! assert_eq!(image.values().len(), 256 * 256);
//! # Ok::<(), noisekiln::Error>(())
//! ```
//!
//! Positions are fixed point, so a sample a billion cells out is as good as one at the origin:
//!
//! ```
//! # use noisekiln::{Backend, Field, Plan, Point, Renderer, View};
//! let plan = Plan::new(&Field::new("worley")?, &View::default())?;
//! let mut renderer = Renderer::new(Backend::Cpu)?;
//! let sample = renderer.sample(&plan, Point::from_cell([1_000_000_000, 0], [0.25, 0.5]))?;
//! println!("{} from the point of cell {:?}", sample.values()[0], sample.owner());
//! # Ok::<(), noisekiln::Error>(())
//! ```
//!
//! And any render can be held to the f64 reference, pixel by pixel:
//!
//! ```
//! # use noisekiln::{Backend, Field, Plan, Renderer, View};
//! let plan = Plan::new(&Field::new("simplex")?, &View::new(64, 64).origin([1e9, -1e9]))?;
//! assert!(Renderer::new(Backend::Auto)?.verify(&plan)?.passed());
//! # Ok::<(), noisekiln::Error>(())
//! ```
//!
//! # Features
//!
//! All are on by default. With none, the crate has every field and recipe on the CPU, WGSL text, and no wgpu.
//!
//! | feature | adds |
//! |---|---|
//! | `gpu` | the GPU backend, and `Recorder` for your own device |
//! | `export` | `Export` and `Batch`, which write files, and the `image` node, which reads them |
//! | `translate` | shaders in GLSL, HLSL, MSL and SPIR-V |
//! | `preview` | the command's window |
//! | `cli` | the `noisekiln` command |

mod bake;
#[cfg(feature = "export")]
mod batch;
mod bench;
#[cfg(feature = "cli")]
mod cli;
mod cpu;
#[cfg(feature = "export")]
mod disk;
mod document;
#[cfg(any(feature = "export", feature = "translate"))]
mod engine;
mod error;
#[cfg(feature = "export")]
mod export;
mod fields;
mod fixed;
mod formulas;
#[cfg(feature = "gpu")]
mod gpu;
mod graph;
mod hash;
pub mod hex;
mod image;
#[cfg(feature = "cli")]
mod lit;
mod names;
mod plan;
#[cfg(feature = "preview")]
mod preview;
pub mod q10;
mod raster;
mod recipe;
mod reference;
mod render;
mod request;
mod shader;
mod suite;
mod threads;
mod verify;
mod view;

#[cfg(feature = "export")]
pub use batch::{Batch, BatchEvent, BatchFile, BatchSummary};
pub use bench::Speeds;
#[cfg(feature = "cli")]
pub use cli::run_command;
#[cfg(any(feature = "export", feature = "translate"))]
pub use engine::Engine;
pub use error::{Error, Location, Refusal, Result, TargetError};
#[cfg(feature = "export")]
pub use export::{Compression, Export, Exported};
pub use fields::param::{Bounds, Param, ParamKind, Value};
pub use fields::{Field, FieldInfo, fields};
#[cfg(feature = "gpu")]
pub use gpu::{AdapterInfo, Destination, Readback, Recorder, adapters};
pub use image::Image;
pub use plan::{Plan, PlanSet, Site};
pub use recipe::{Green, Kind, Knob, Map, NodeInfo, Pixel, Recipe, RecipeBuilder, node_types};
pub use render::{Backend, Renderer, RendererBuilder, Sample, Sampler};
pub use request::Request;
#[cfg(feature = "translate")]
pub use shader::Language;
pub use shader::{Binding, Dispatch, Format, Function, FunctionBuilder, Kernel, Target};
pub use suite::verify_suite;
pub use verify::{PixelError, Verdict};
pub use view::{Align, Point, Projection, View};
/// The version of wgpu that [`Recorder`] works with.
#[cfg(feature = "gpu")]
pub use wgpu;

/// Runs the README's example as a doctest.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// And those of the manual for engines.
#[cfg(all(doctest, feature = "gpu"))]
#[doc = include_str!("../docs/engines.md")]
struct Engines;

/// And those of the page on worlds.
#[cfg(doctest)]
#[doc = include_str!("../docs/worlds.md")]
struct Worlds;
