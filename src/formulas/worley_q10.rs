//! `worley-q10`, by definition. Whole numbers this small are exact in f64, so it can use the shared search.

use super::cellular::{Site, sites, slopes_of_nth};
use super::formula::{Formula, Octave, Sensitivity, sampled_mean};
use super::lattice::LatticePosition;
use super::{Channels, dot, scalar};
use crate::fields::checked::CheckedField;
use crate::fields::common::{Hash, Metric, Output};
use crate::fields::worley_q10::{WorleyQ10, quantise};
use crate::hash::{modern, park_miller};
use crate::q10::Band;

impl Formula for WorleyQ10 {
    fn octave(&self, field: &CheckedField, at: &LatticePosition) -> Octave {
        let sites = self.sites(field, at);
        let distance = |n: usize| ((dot(sites[n].to, sites[n].to) * 1024.0 * 1024.0) as u32).isqrt();
        let value = match field.output {
            Output::F1 => f64::from(distance(0)) / 1024.0,
            Output::F2 => f64::from(distance(1)) / 1024.0,
            Output::F3 => f64::from(distance(2)) / 1024.0,
            Output::Band => f64::from(Band::of(distance(0)) as u8),
            other => unreachable!("worley-q10 has no output {other}"),
        };
        Octave { owner: Some(at.cell(sites[0].offset)), ..Octave::new(vec![scalar(value)]) }
    }

    /// Those of the distance before it is rounded to a step.
    fn slopes(&self, field: &CheckedField, at: &LatticePosition) -> Option<Octave> {
        Some(slopes_of_nth(at, Metric::Euclidean, &self.sites(field, at), field.output.rank()?))
    }

    fn tolerance(&self, _: &CheckedField, _: Sensitivity) -> f64 {
        0.0
    }

    fn mean(&self, field: &CheckedField) -> Channels {
        sampled_mean(self, field).map(quantise)
    }
}

impl WorleyQ10 {
    fn sites(&self, field: &CheckedField, at: &LatticePosition) -> Vec<Site> {
        let to_point = |offset: [i64; 3]| {
            let [x, y, _] = at.wrapped(offset);
            let h = i64::from(match field.hash {
                Hash::Classic => park_miller(x, y, field.seed),
                Hash::Modern => modern::stream(at.key(offset), 0),
            });
            let along =
                |axis: usize, point: i64| offset[axis] * 1024 + point % 1024 - (at.position[axis].frac() >> 54) as i64;
            [along(0, h), along(1, h >> 10), 0].map(|q10| q10 as f64 / 1024.0)
        };
        sites(at, self.search, Metric::Euclidean, to_point, |sites| sites[2].distance)
    }
}
