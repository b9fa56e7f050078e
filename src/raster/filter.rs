//! The filters, and what each needs around a texel.

use super::erode::Erosion;
use super::progress::Stretch;
use super::texels::Domain;
use super::{blur, distance, levels, occlusion};
use crate::error::Result;

/// A Gaussian has all but 3 millionths of its weight on one side within so many σ.
const GAUSSIAN_REACH: f64 = 4.5;

/// Lengths are in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Filter {
    Blur {
        radius: [f64; 2],
    },
    Distance {
        threshold: f64,
    },
    Occlusion {
        relief: f64,
        radius: f64,
    },
    Curvature {
        radius: f64,
    },
    /// Its result is two texels: the least value, and the greatest.
    Extremes,
    Equalize,
    Erode(Erosion),
}

impl Filter {
    /// How far along each axis an input can change the result. It is `None` for a filter of the whole image at once,
    /// which has no meaning past the image's edge.
    pub fn reach(&self) -> Option<[f64; 2]> {
        match *self {
            Self::Blur { radius } => Some(radius.map(|radius| GAUSSIAN_REACH * radius)),
            Self::Curvature { radius } => Some([(GAUSSIAN_REACH + 0.5) * radius; 2]),
            Self::Occlusion { radius, .. } => Some([radius; 2]),
            Self::Distance { .. } | Self::Equalize => Some([0.0; 2]),
            Self::Extremes | Self::Erode(_) => None,
        }
    }

    /// Roughly what a texel costs, beside that of a simple filter.
    pub fn effort(&self) -> f64 {
        match self {
            Self::Erode(_) => 40.0,
            Self::Occlusion { .. } => 4.0,
            _ => 1.0,
        }
    }

    /// The result's channels from the inputs'. `margin` is the texels on each side that lie outside the image.
    pub fn apply(
        &self,
        domain: Domain,
        margin: [usize; 2],
        inputs: Vec<Vec<f32>>,
        progress: Stretch,
    ) -> Result<Vec<Vec<f32>>> {
        if let Self::Erode(erosion) = self {
            let inputs = inputs.try_into().expect("erosion has a height, a hardness and rain");
            return erosion.apply(domain, inputs, progress).map(Into::into);
        }
        let count = inputs.len() as f64;
        let filtered = |(n, values): (usize, Vec<f32>)| {
            let progress = progress.part(n as f64 / count, (n + 1) as f64 / count);
            progress.reach(0.0)?;
            Ok(match *self {
                Self::Blur { radius } => blur::blur(domain, values, radius),
                Self::Distance { threshold } => distance::distance(domain, &values, threshold as f32),
                Self::Occlusion { relief, radius } => occlusion::sky(domain, &values, relief, radius, progress)?,
                Self::Curvature { radius } => blur::curvature(domain, values, radius),
                Self::Extremes => super::texels::extremes(&values).into(),
                Self::Equalize => levels::equalize(&values, domain.cropped(&values, margin)),
                Self::Erode(_) => unreachable!("it has returned"),
            })
        };
        inputs.into_iter().enumerate().map(filtered).collect()
    }
}
