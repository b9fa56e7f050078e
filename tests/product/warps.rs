//! The CPU's point form. It hashes a box of cells or each position's own, and counts cells from one origin or from many,
//! by how far apart a tile's positions are. No value may depend on which.

use noisekiln::{Plan, Point, Sampler, View};

use crate::support::*;

/// Each way to hash, wrap and search that the point form has.
const NODES: [&str; 12] = [
    "type = 'fbm', octaves = 2, hash = 'classic', period = 5",
    "type = 'perlin', octaves = 3, lacunarity = 2.3, evolve = 1",
    "type = 'perlin', output = 'gradient', octaves = 1",
    "type = 'simplex', octaves = 2, fractal = 'ridged'",
    "type = 'simplex', output = 'gradient', octaves = 1, period = 7",
    "type = 'worley'",
    "type = 'worley', output = 'gradient', metric = 'manhattan'",
    "type = 'worley', output = 'border'",
    "type = 'worley', output = 'cell', hash = 'classic', variant = 2, search = 'classic'",
    "type = 'voronoi'",
    "type = 'worley-q10'",
    "type = 'hex'",
];

fn has_3d(node: &str) -> bool {
    !["voronoi", "q10", "hex"].iter().any(|name| node.contains(name))
}

#[test]
fn a_pixel_is_right_and_has_the_same_bits_in_any_tile() {
    // From many pixels to a cell, to a tile that is too wide for 32 bits. Each crosses a multiple of 2³² cells.
    let places = [
        (2.0, "warp = ['a', 'b']"),
        (2.0, "warp = ['a', 'b'], warp_strength = 300"),
        (2.0, "warp = [0.75, 0.25], warp_strength = 3"),
        (3.0, "rotation = 30"),
        (900.0, "rotation = -100, warp = ['a', 'b'], warp_strength = 0.1"),
        (1e6, "rotation = 10, frequency = 1000"),
    ];
    for (node, (scale, place)) in NODES.into_iter().flat_map(|node| places.map(|place| (node, place))) {
        let warps = "nodes.a = { type = 'perlin', seed = 1 }\nnodes.b = { type = 'perlin', seed = 2 }";
        let recipe = recipe(&format!("{warps}\nnodes.n = {{ {node}, {place} }}\nmaps.n = 'n'"));
        let flat = View::new(70, 9).scale(scale).origin([4_294_967_295.0, -0.1]).time(0.3);
        for view in [flat.clone()].into_iter().chain(has_3d(node).then(|| flat.origin([-1.0, 4_294_967_295.9, -0.02])))
        {
            let (plan, what) = (Plan::new(&recipe, &view).unwrap(), format!("{node}, {place}, {view:?}"));
            let whole = render(&plan);
            assert_no_pixel_fails(&plan, whole.values(), &what);
            for [x, y, width, height] in [[0, 0, 1, 1], [69, 8, 1, 1], [13, 2, 41, 1], [33, 0, 2, 9]] {
                let crop = render(&Plan::new(&recipe, &view.clone().crop(x, y, width, height)).unwrap());
                let is_same = |at @ [i, j, _]: [u32; 3]| pixel(&crop, at) == pixel(&whole, [x + i, y + j, 0]);
                assert!(pixels(crop.size()).all(is_same), "{what} at {x},{y}");
            }
        }
    }
}

#[test]
fn a_point_is_right_and_has_the_same_bits_among_any_others() {
    let mut rng = fastrand::Rng::with_seed(2);
    for (node, place) in NODES.into_iter().flat_map(|node| [(node, "frequency = 0.3"), (node, "rotation = 200")]) {
        let recipe = recipe(&format!("nodes.n = {{ {node}, {place} }}"));
        let one = |point| Plan::new(&recipe, &View::new(1, 1).origin(point).align(noisekiln::Align::Corner)).unwrap();
        let sampler = Sampler::new(&one(Point::from([0.0; 2])));
        // Close together, far apart, and on each side of a place where points change their anchor. Each is more than a tile.
        for (middle, spread) in [(0, 3.0), (-700_000_000_000, 40.0), (1 << 39, 1e7), (1 << 18, 1.0), (1 << 17, 1.0)] {
            let mut near = || (rng.f64() - 0.5) * spread;
            let points: Vec<_> = (0..17_000).map(|_| Point::from_cell([middle, -middle], [near(), near()])).collect();
            let channels = one(points[0]).channels();
            let mut values = vec![0.0; points.len() * channels];
            sampler.sample_into(&points, &mut values).unwrap();
            for n in (0..points.len()).step_by(997).chain([points.len() - 1]) {
                let (got, what) = (&values[n * channels..][..channels], format!("{node}, {place} at {}", points[n]));
                assert_eq!(got, &sampler.sample(points[n]).unwrap()[..channels], "{what}");
                assert_no_pixel_fails(&one(points[n]), got, what);
            }
        }
    }
}

#[test]
fn a_point_is_the_same_from_floats_as_from_cells() {
    let sampler = Sampler::new(&plan(&field("simplex"), &View::default()));
    for (cell, frac) in [(0, 0.375), (-1, 0.5), (123_456_789_012, 0.25), (-(1 << 45), 0.125)] {
        let (floats, cells) = (Point::from([cell as f64 + frac, 1.5]), Point::from_cell([cell, 1], [frac, 0.5]));
        assert_eq!((floats, floats.to_cell(), floats.to_string()), (cells, cells.to_cell(), cells.to_string()));
        assert_eq!(sampler.sample(floats).unwrap(), sampler.sample(cells).unwrap());
    }
    let cancelling = Point::from_cell([5 - (1 << 62), 0], [2f64.powi(62), 0.25]);
    assert_eq!(sampler.sample(cancelling).unwrap(), sampler.sample([5.0, 0.25]).unwrap());
    let mut points = [[0.5; 2]; 40];
    for bad in [f64::NAN, f64::INFINITY, 1e19] {
        points[21][1] = bad;
        assert!(sampler.sample_into(&points, &mut [0.0; 40]).is_err(), "{bad}");
    }
}
