//! `points`: they keep their distance, any two boxes agree, and the picture shows the same ones.

use std::collections::HashSet;

use noisekiln::{Plan, Point, Renderer, Sampler, Site, View};

use crate::support::*;

const SPACING: f64 = 0.25;

fn plan(density: &str, output: &str, view: &View) -> Plan {
    let keys = format!("spacing = {SPACING}, density = '{density}', output = '{output}', seed = 3");
    plan_of(&format!("nodes.n = {{ type = 'points', {keys} }}"), view)
}

/// Each point in a box that is counted from a cell, with its place from that.
fn points(plan: &Plan, cell: [i64; 2], [left, top, right, bottom]: [f64; 4]) -> Vec<(Site, [f64; 2])> {
    let sites =
        Sampler::new(plan).points("n", Point::from_cell(cell, [left, top]), Point::from_cell(cell, [right, bottom]));
    let place =
        |site: Site| [0, 1].map(|n| (site.position.to_cell().0[n] - cell[n]) as f64 + site.position.to_cell().1[n]);
    sites.unwrap().into_iter().map(|site| (site, place(site))).collect()
}

fn pairs(points: &[(Site, [f64; 2])]) -> impl Iterator<Item = [f64; 2]> {
    (0..points.len()).flat_map(move |a| (0..a).map(move |b| [0, 1].map(|n| points[a].1[n] - points[b].1[n])))
}

#[test]
fn boxes_agree_and_no_two_are_nearer_than_the_spacing() {
    let plan = plan("1", "distance", &View::default());
    // The last lies across the end of the lattice's period.
    for cell in [[-9, -9], [1_000_000_000_000, -1_000_000_000], [370_840, 0]] {
        let whole = points(&plan, cell, [0.0, 0.0, 30.0, 20.0]);
        let parts = [[0.0, 0.0, 7.3, 20.0], [7.3, 0.0, 30.0, 0.01], [7.3, 0.01, 30.0, 20.0]]
            .map(|part| points(&plan, cell, part))
            .concat();
        assert!(parts.len() == whole.len() && parts.iter().all(|point| whole.contains(point)));
        assert_eq!(whole.iter().map(|(site, _)| site.id).collect::<HashSet<_>>().len(), whole.len());
        assert!(pairs(&whole).all(|[x, y]| x.hypot(y) >= SPACING));
        let coverage = whole.len() as f64 * std::f64::consts::PI * (SPACING / 2.0).powi(2) / 600.0;
        assert!(coverage > 0.35, "{coverage}");

        // A grid would show in the directions between neighbours, and in the places within its cells.
        let near: Vec<_> = pairs(&whole).filter(|[x, y]| x.hypot(*y) < 1.5 * SPACING).collect();
        assert!(mean(near.iter().map(|[x, y]| (4.0 * y.atan2(*x)).cos())).abs() < 0.04);
    }
}

#[test]
fn a_lower_density_removes_points_and_moves_none() {
    let [all, some] = ["1", "0.3 * step(10, x)"]
        .map(|density| points(&plan(density, "distance", &View::default()), [0; 2], [0.0, 0.0, 20.0, 20.0]));
    assert!(some.iter().all(|point| all.contains(point) && point.1[0] >= 10.0));
    assert!((some.len() as f64 / all.len() as f64 - 0.15).abs() < 0.02);
}

on_backends!(the_picture_is_of_the_listed_points: cpu, gpu);
fn the_picture_is_of_the_listed_points(renderer: &mut Renderer) {
    let view = View::new(48, 32).scale(3.0);
    for (cell, tiles) in [([-2, -1], false), ([1_000_000_000, -1_000_000_000], false), ([-1, 2], true)] {
        let plan = plan(
            "fract(x / 3)",
            "distance",
            &view.clone().origin(Point::from_cell(cell, [0.0; 2])).seamless([tiles; 3]),
        );
        let (image, sites) = (renderer.render(&plan).unwrap(), points(&plan, cell, [-1.0, -1.0, 4.0, 3.0]));
        assert!(sites.len() > 40 && pairs(&sites).all(|[x, y]| x.hypot(y) >= SPACING));
        for at in pixels(plan.size()) {
            let [x, y] = [0, 1].map(|n| (f64::from(at[n]) + 0.5) / 16.0);
            let want = sites.iter().map(|(_, site)| (site[0] - x).hypot(site[1] - y)).fold(SPACING, f64::min);
            assert!((f64::from(pixel(&image, at)[0]) - want).abs() < 1e-5, "{cell:?} {at:?}");
        }
        assert_right(&plan, image.values(), "points");
    }
    assert_repeats(&plan("1", "cell", &view.seamless([true; 3])), "points");
}

#[test]
fn a_box_that_cannot_be_listed_is_refused() {
    let sampler = Sampler::new(&plan("1", "distance", &View::default()));
    for (node, to, says) in [
        ("m", [1.0; 2], "unknown points node"),
        ("n", [1.0, -1.0], "lesser"),
        ("n", [1e6; 2], "in parts"),
        ("n", [f64::NAN; 2], "a box"),
    ] {
        let message = sampler.points(node, [0.0; 2], to).unwrap_err().to_string();
        assert!(message.contains(says), "{message}");
    }
    assert!(
        refusal("nodes.n = { type = 'points', spacing = 0.001 }", &View::default().seamless([true; 3]))
            .contains("to tile")
    );
}

#[test]
fn nodes_that_differ_only_in_spacing_share_no_id() {
    let text = "version = 2\nnodes = { a = { type = 'points', spacing = 1 }, b = { type = 'points', spacing = 0.5 } }\nmaps.m = 'a + b'";
    let sampler = Sampler::new(&Plan::new(text.parse::<noisekiln::Recipe>().unwrap(), &View::default()).unwrap());
    let [a, b] = ["a", "b"].map(|node| sampler.points(node, [0.0, 0.0], [20.0, 20.0]).unwrap());
    assert!(a.len() > 100 && a.iter().all(|site| b.iter().all(|other| other.id != site.id)));
}
