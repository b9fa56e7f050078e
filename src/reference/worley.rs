//! `worley`, by definition.

use super::border::border;
use super::cellular::{Site, for_each_owner, sites};
use super::lattice::Spot;
use super::{Channels, Octave, TIE, scalar, unit};
use crate::fields::common::{Fractal, Hash, Metric, Output};
use crate::fields::node::Node;
use crate::fields::worley::{CELL_STREAM, OCTAVE_SEED_STEP, SMOOTH_POINTS, Worley, smooth_minimum};
use crate::hash::{mix64, modern};

pub(super) fn octave(node: &Node, worley: &Worley, spot: &Spot) -> Octave {
    let needs = |sites: &[Site]| match node.output {
        Output::F2 | Output::Edge | Output::Gap => sites[1].distance,
        Output::F3 => sites[2].distance,
        Output::Smooth => sites[0].distance + worley.smoothness,
        // Moving by b changes a distance, in any of the metrics, by at most b · √3.
        Output::Border => sites[0].distance + 3.5 * border(worley.metric, &sites[0], sites),
        _ => sites[0].distance,
    };
    let sites = sites(spot, worley.search, worley.metric, |offset| to_point(node, worley, spot, offset), needs);
    from_sites(node, worley, spot, &sites)
}

fn classic_streams(node: &Node, spot: &Spot, offset: [i64; 3]) -> [f64; 3] {
    let [x, y, _] = spot.wrapped(offset);
    mix64(x, y, node.seed.wrapping_add(spot.k as i64 * OCTAVE_SEED_STEP)).map(unit)
}

fn to_point(node: &Node, worley: &Worley, spot: &Spot, offset: [i64; 3]) -> [f64; 3] {
    let random = match node.hash {
        Hash::Classic => classic_streams(node, spot, offset),
        Hash::Modern => spot.evolved(offset, |key| [0, 1, 2].map(|n| unit(modern::stream(key, n)))),
    };
    let along = |axis: usize| offset[axis] as f64 + 0.5 + worley.jitter * (random[axis] - 0.5) - spot.frac()[axis];
    [along(0), along(1), if node.dims == 3 { along(2) } else { 0.0 }]
}

fn from_sites(node: &Node, worley: &Worley, spot: &Spot, sites: &[Site]) -> Octave {
    let [f1, f2, f3] = [0, 1, 2].map(|n| sites[n].distance);
    let octave = for_each_owner(spot, sites, |owner| {
        let value = match node.output {
            Output::ToPoint => return vec![owner.to],
            Output::Gradient => return slopes(worley.metric, spot, owner),
            Output::F1 => f1,
            Output::F2 => f2,
            Output::F3 => f3,
            Output::Edge => (f2 * f2 - f1 * f1).sqrt(),
            Output::Gap => f2 - f1,
            Output::Border => border(worley.metric, owner, sites),
            Output::Smooth => {
                smooth_minimum(worley.smoothness, &std::array::from_fn::<_, SMOOTH_POINTS, _>(|n| sites[n].distance))
            }
            _ if node.hash == Hash::Classic && worley.variant == 0 => classic_streams(node, spot, owner.offset)[2],
            _ => unit(modern::stream(spot.key(owner.offset), CELL_STREAM + worley.variant)),
        };
        let top = node.classic_range[1];
        let folded = (2.0 * value - top).abs();
        vec![scalar(match worley.fractal {
            Fractal::Plain => value,
            Fractal::Ridged => top - folded,
            Fractal::Billow => folded,
        })]
    });
    // The square root magnifies rounding only near zero.
    let near_zero = (2e-3 / (f2 * f2 - f1 * f1).sqrt()).min(1.0);
    if node.output == Output::Edge { Octave { sensitivity: near_zero, ..octave } } else { octave }
}

/// The gradient of the distance to a site, and on a crease of the metric those of its other sides.
fn slopes(metric: Metric, spot: &Spot, site: &Site) -> Vec<Channels> {
    let away = site.to.map(|to| -to);
    let signs = |axis: usize| {
        let sign = if site.to[axis] < 0.0 { 1.0 } else { -1.0 };
        match axis < spot.dims {
            true if away[axis].abs() <= TIE => vec![sign, -sign],
            true => vec![sign],
            false => vec![0.0],
        }
    };
    let mut slopes = Vec::new();
    match metric {
        Metric::Euclidean => slopes.push(away.map(|d| if site.distance > 0.0 { d / site.distance } else { 0.0 })),
        Metric::Manhattan => {
            for x in signs(0) {
                signs(1).into_iter().for_each(|y| slopes.extend(signs(2).into_iter().map(|z| [x, y, z])));
            }
        }
        Metric::Chebyshev => {
            let mut axes: Vec<_> = (0..spot.dims).filter(|&axis| away[axis].abs() >= site.distance - TIE).collect();
            axes.sort_by(|&a, &b| away[b].abs().total_cmp(&away[a].abs()));
            for axis in axes {
                slopes
                    .extend(signs(axis).into_iter().map(|sign| [0, 1, 2].map(|c| if c == axis { sign } else { 0.0 })));
            }
        }
    }
    slopes.into_iter().map(|slope| [0, 1, 2].map(|axis| slope[axis] * spot.layer.frequency[axis])).collect()
}

#[cfg(test)]
mod tests {
    use super::super::cellular::sites_within;
    use super::*;
    use crate::fields::node::Spec;
    use crate::{Backend, Field, Plan, Renderer, View};

    /// The 3×3 is seldom wrong, so besides ordinary pixels this looks for those where it is.
    #[test]
    fn an_exact_search_equals_brute_force() {
        let mut cpu = Renderer::new(Backend::Cpu).unwrap();
        for view in [View::new(700, 700).scale(350.3), View::new(96, 96).depth(8).scale(70.3)] {
            for metric in Metric::NAMES {
                let mut hard_pixels = 0;
                for (output, jitter) in
                    Field::new("worley").unwrap().info().outputs().iter().flat_map(|o| [(o, "1"), (o, "0.6"), (o, "0")])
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
                    let (node, mapping) = (&plan.circuit.taps[0].fitted.node, &plan.circuit.taps[0].mapping);
                    let Spec::Worley(worley) = &node.spec else { panic!() };
                    for n in pixels {
                        let spot = super::super::field::spot(node, mapping, plan.region.pixel(n), 0);
                        let all = sites_within(&spot, 5, worley.metric, |at| to_point(node, worley, &spot, at));
                        let (got, want) = (octave(node, worley, &spot), from_sites(node, worley, &spot, &all));
                        assert_eq!(got.values[0], want.values[0], "{output} {metric} {jitter} {view}, pixel {n}");
                    }
                }
                assert!(hard_pixels > 0, "{metric} {view}");
            }
        }
    }
}
