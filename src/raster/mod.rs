//! Rasters: grids of values, for whatever needs a pixel's neighbours. This layer has the filters that make them, the
//! reading of image files, and what a raster's value is between its texels. It knows nothing of graphs or views.

mod blue_noise;
mod blur;
mod distance;
mod erode;
mod filter;
mod levels;
mod occlusion;
mod picture;
mod progress;
mod read;
mod store;
mod texels;

pub(crate) use self::blue_noise::blue_noise;
pub(crate) use self::erode::Erosion;
pub(crate) use self::filter::Filter;
pub(crate) use self::picture::Picture;
pub(crate) use self::progress::{Progress, Stretch};
pub(crate) use self::read::{Edge, Interpolation, Reader, Shape};
pub(crate) use self::store::{Channel, Raster, Slot, digest};
pub(crate) use self::texels::Domain;
#[cfg(feature = "cli")]
pub(crate) use self::texels::extremes;
