//! `biomes`: which of some named sites is nearest to a climate, and how much of each there is near their borders.

use super::{Args, NodeInfo, input};
use crate::document::{Checked, fault};
use crate::fields::param::{Param, ParamKind, number};
use crate::graph::{Expr, Id, Math, Number};
use crate::names::brief;
use crate::recipe::outputs::Outputs;
use crate::recipe::signal::{Kind, Signal};
use crate::recipe::syntax::is_name;

/// Each is compared with every other.
const MAX_SITES: usize = 64;

pub(super) fn biomes() -> NodeInfo {
    let params = vec![
        input("inputs", "a list of one to four values, such as heat and damp"),
        Param::new("sites", "", ParamKind::Sites, "each biome's name, and its place among the inputs"),
        Param::new("blend", "0.05", number(0.0, 1e9), "the width of a border, in the inputs' units"),
    ];
    let summary = "the number of the site that is nearest to its inputs, and each site's weight as NAME.SITE";
    NodeInfo { name: "biomes", summary, params, build }
}

fn build(args: &mut Args) -> Checked<Signal> {
    let (inputs, entry) = (args.scope.signal(&*args.entry("inputs")?)?.channels, args.entry("sites")?);
    let sites = entry.table()?;
    if !(2..=MAX_SITES).contains(&sites.len()) {
        fault!(entry.span, "there must be 2 to {MAX_SITES} sites, not {}", sites.len());
    }
    let mut places: Vec<Vec<f64>> = Vec::new();
    for site in sites {
        if !is_name(&site.key) || site.key == "id" {
            fault!(
                site.key_span,
                "`{}` cannot be a biome's name: use letters, digits and `_`, and not `id`",
                brief(&site.key)
            );
        }
        let place = args.scope.constants(site)?;
        if place.len() != inputs.len() {
            fault!(
                site.span,
                "a site needs a number for each of the {} inputs, and this has {}",
                inputs.len(),
                place.len()
            );
        }
        if let Some(other) = places.iter().position(|other| distance(other, &place) < 1e-9) {
            fault!(site.span, "`{}` is at the same place as `{}`: move one", site.key, sites[other].key);
        }
        places.push(place);
    }
    let blend = args.adjustable_number("blend")?;
    let (id, weights) = args.scope.graph.math(|math| nearest(math, &inputs, &places, blend));

    let id = Signal { range: [0.0, (sites.len() - 1) as f64].map(Number::Constant), ..Signal::new(vec![id], Kind::Id) };
    let weights =
        sites.iter().zip(weights).map(|(site, weight)| (site.key.as_str(), Signal::new(vec![weight], Kind::Mask)));
    args.offer(Outputs::listed("biome", [("id", id.clone())].into_iter().chain(weights)));
    Ok(id)
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

/// The id, and each weight. A weight goes by how far the inputs are inside the site's nearest border.
fn nearest(math: Math, inputs: &[Id], places: &[Vec<f64>], blend: Id) -> (Id, Vec<Id>) {
    // It is greatest for the nearest site, and the difference of two is in proportion to the distance from their border.
    let score = |place: &Vec<f64>| {
        let parts = inputs
            .iter()
            .zip(place)
            .map(|(&input, &at)| (math.of(input) - math.constant(at / 2.0)) * math.constant(at));
        parts.reduce(|sum, part| sum + part).expect("there is an input")
    };
    let scores: Vec<_> = places.iter().map(score).collect();
    let (mut id, mut best) = (math.literal(0.0), scores[0]);
    for (n, &score) in scores.iter().enumerate().skip(1) {
        (id, best) = (best.less(score).pick(n as f64, id), best.max(score));
    }

    let mut depths: Vec<Option<Expr>> = vec![None; places.len()];
    for (a, b) in (0..places.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let depth = (scores[a] - scores[b]) * math.constant(1.0 / distance(&places[a], &places[b]));
        for (site, depth) in [(a, depth), (b, -depth)] {
            depths[site] = Some(depths[site].map_or(depth, |least| least.min(depth)));
        }
    }
    // With no width at all, both sides of a border would have nothing on the line itself.
    let width = math.of(blend).max(1e-12);
    let (start, steepness) = (width * -0.5, width.steepness());
    let shares: Vec<_> = depths.into_iter().flatten().map(|depth| depth.smooth_rise(start, steepness)).collect();
    let total = shares.iter().copied().reduce(|sum, share| sum + share).expect("there are two or more");
    (id.id, shares.into_iter().map(|share| (share / total).id).collect())
}
