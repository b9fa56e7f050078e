//! `worley`, by definition.

use super::border::border;
use super::cellular::{Site, for_each_owner, sites, slopes_of_nth};
use super::formula::{Formula, Octave, Sensitivity, TOLERANCE, usual_tolerance};
use super::lattice::LatticePosition;
use super::{scalar, unit};
use crate::fields::cell_search::SMOOTH_POINTS;
use crate::fields::checked::CheckedField;
use crate::fields::common::{Fractal, Hash, Metric, Output};
use crate::fields::worley::{CELL_STREAM, OCTAVE_SEED_STEP, Worley, smooth_minimum};
use crate::hash::{mix64, modern};

impl Formula for Worley {
    fn octave(&self, field: &CheckedField, at: &LatticePosition) -> Octave {
        from_sites(field, self, at, &self.sites(field, at))
    }

    fn slopes(&self, field: &CheckedField, at: &LatticePosition) -> Option<Octave> {
        let n = field.output.rank().filter(|_| self.fractal == Fractal::Plain)?;
        Some(slopes_of_nth(at, self.metric, &self.sites(field, at), n))
    }

    fn tolerance(&self, field: &CheckedField, pixel: Sensitivity) -> f64 {
        match field.output {
            // A recipe may magnify it, so there it gets only what this pixel needs.
            Output::Edge if pixel.is_in_recipe => (TOLERANCE + 4e-3 * pixel.weighted).min(2e-3),
            Output::Edge => 2e-3,
            Output::Border => TOLERANCE,
            _ => usual_tolerance(pixel),
        }
    }
}

impl Worley {
    fn sites(&self, field: &CheckedField, at: &LatticePosition) -> Vec<Site> {
        let needs = |sites: &[Site]| match field.output {
            Output::F2 | Output::Edge | Output::Gap => sites[1].distance,
            Output::F3 => sites[2].distance,
            Output::Smooth => sites[0].distance + self.smoothness,
            // Moving by b changes a distance, in any of the metrics, by at most b · √3.
            Output::Border => sites[0].distance + 3.5 * border(self.metric, &sites[0], sites),
            _ => sites[0].distance,
        };
        sites(at, self.search, self.metric, |offset| to_point(field, self, at, offset), needs)
    }
}

fn classic_streams(field: &CheckedField, at: &LatticePosition, offset: [i64; 3]) -> [f64; 3] {
    let [x, y, _] = at.wrapped(offset);
    mix64(x, y, field.seed.wrapping_add(at.k as i64 * OCTAVE_SEED_STEP)).map(unit)
}

fn to_point(field: &CheckedField, worley: &Worley, at: &LatticePosition, offset: [i64; 3]) -> [f64; 3] {
    let random = match field.hash {
        Hash::Classic => classic_streams(field, at, offset),
        Hash::Modern => at.evolved(offset, |key| [0, 1, 2].map(|n| unit(modern::stream(key, n)))),
    };
    let along = |axis: usize| offset[axis] as f64 + 0.5 + worley.jitter * (random[axis] - 0.5) - at.frac()[axis];
    [along(0), along(1), if field.dims == 3 { along(2) } else { 0.0 }]
}

fn from_sites(field: &CheckedField, worley: &Worley, at: &LatticePosition, sites: &[Site]) -> Octave {
    let [f1, f2, f3] = [0, 1, 2].map(|n| sites[n].distance);
    let octave = for_each_owner(at, sites, |owner| {
        let value = match field.output {
            Output::ToPoint => return vec![owner.to],
            Output::F1 => f1,
            Output::F2 => f2,
            Output::F3 => f3,
            Output::Edge => (f2 * f2 - f1 * f1).sqrt(),
            Output::Gap => f2 - f1,
            Output::Border => border(worley.metric, owner, sites),
            Output::Smooth => {
                smooth_minimum(worley.smoothness, &std::array::from_fn::<_, SMOOTH_POINTS, _>(|n| sites[n].distance))
            }
            Output::Cell if field.hash == Hash::Classic && worley.variant == 0 => {
                classic_streams(field, at, owner.offset)[2]
            }
            Output::Cell => unit(modern::stream(at.key(owner.offset), CELL_STREAM + worley.variant)),
            other => unreachable!("worley has no output {other}"),
        };
        let top = field.classic_range[1];
        let folded = (2.0 * value - top).abs();
        vec![scalar(match worley.fractal {
            Fractal::Plain => value,
            Fractal::Ridged => top - folded,
            Fractal::Billow => folded,
        })]
    });
    match field.output {
        // The square root magnifies rounding only near zero.
        Output::Edge => {
            let edge = (f2 * f2 - f1 * f1).sqrt().max(1e-9);
            Octave { sensitivity: (2e-3 / edge).min(1.0), slope_sensitivity: 1.0 + 0.1 / edge.powi(3), ..octave }
        }
        // There the slope is the direction of a step that is as short as the border is near.
        Output::Border if worley.metric != Metric::Euclidean => {
            Octave { slope_sensitivity: 1.0 + 0.1 / border(worley.metric, &sites[0], sites).max(1e-9), ..octave }
        }
        _ => octave,
    }
}

#[cfg(test)]
mod tests {
    use super::super::cellular::sites_within;
    use super::*;
    use crate::fields::{Field, Params};
    use crate::plan::Plan;
    use crate::render::{Backend, Renderer};
    use crate::view::View;

    /// The 3×3 is seldom wrong, so besides ordinary pixels this looks for those where it is.
    #[test]
    fn an_exact_search_equals_brute_force() {
        let mut cpu = Renderer::new(Backend::Cpu).unwrap();
        for view in [View::new(700, 700).scale(350.3), View::new(96, 96).depth(8).scale(70.3)] {
            for metric in Metric::NAMES {
                let mut hard_pixels = 0;
                for (output, jitter) in Field::new("worley")
                    .unwrap()
                    .info()
                    .outputs()
                    .iter()
                    .filter(|o| **o != "gradient")
                    .flat_map(|o| [(o, "1"), (o, "0.6"), (o, "0")])
                {
                    let [classic, plan] = ["classic", "exact"]
                        .map(|search| {
                            let settings = [
                                ("output", *output),
                                ("metric", metric),
                                ("jitter", jitter),
                                ("smoothness", "1"),
                                ("search", search),
                            ];
                            let field = settings
                                .iter()
                                .try_fold(Field::new("worley")?, |field, &(name, value)| field.set(name, value))?;
                            Plan::new(&field, &view)
                        })
                        .map(Result::unwrap);
                    let mut pixels: Vec<_> = (0..30).map(|n| n * 2411).collect();
                    if jitter == "1" {
                        let [near, far] = [&classic, &plan].map(|plan| cpu.render(plan).unwrap().into_values());
                        pixels.extend(
                            (0..near.len()).filter(|&n| near[n] != far[n]).take(30).map(|n| n / plan.channels()),
                        );
                        hard_pixels += pixels.len() - 30;
                    }
                    let evaluation = &plan.program.evaluations[0];
                    let (bound, mapping) = (&evaluation.outputs[0].bound, &evaluation.mapping);
                    let (field, Params::Worley(worley)) = (&bound.checked, &bound.params) else { panic!() };
                    for n in pixels {
                        let at = LatticePosition::of_pixel(field, mapping, plan.region.pixel(n), 0);
                        let all = sites_within(&at, 5, worley.metric, |offset| to_point(field, worley, &at, offset));
                        let (got, want) = (worley.octave(field, &at), from_sites(field, worley, &at, &all));
                        assert_eq!(got.values[0], want.values[0], "{output} {metric} {jitter} {view}, pixel {n}");
                    }
                }
                assert!(hard_pixels > 0, "{metric} {view}");
            }
        }
    }
}
