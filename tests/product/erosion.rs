//! `erode`, by what must hold of it.

use noisekiln::{Backend, Renderer, View};

use crate::run::*;
use crate::support::*;

const SIDE: usize = 160;

/// The input, and the height, flow, sediment and wear, with a pixel for each texel.
fn eroded(input: &str, keys: &str, view: &View) -> [Vec<f32>; 5] {
    let text = format!(
        "nodes.p = {{ type = 'perlin', octaves = 4 }}\nnodes.i = {{ type = 'math', expr = '{input}' }}
        nodes.e = {{ type = 'erode', input = 'i', resolution = {SIDE}, {keys} }}
        maps = {{ a = 'i', b = 'e', c = 'e.flow', d = 'e.sediment', e = 'e.wear' }}"
    );
    let set = noisekiln::PlanSet::of_maps(&recipe(&text), ["a", "b", "c", "d", "e"], view).unwrap();
    let images = Renderer::new(Backend::Cpu).unwrap().render_set(&set).unwrap();
    std::array::from_fn(|n| images[n].values().to_vec())
}

fn view() -> View {
    View::new(SIDE as u32, SIDE as u32).scale(4.0)
}

/// The texels above the sea that have no lower neighbour, leaving out those on a border.
fn pits(heights: &[f32], sea_level: f32, wraps: bool) -> usize {
    let inner = if wraps { 0..SIDE } else { 1..SIDE - 1 };
    let at = |x: usize, y: usize| heights[y % SIDE * SIDE + x % SIDE];
    let is_pit = |&(x, y): &(usize, usize)| {
        at(x, y) > sea_level && (0..9).all(|n| n == 4 || at(x + SIDE - 1 + n % 3, y + SIDE - 1 + n / 3) >= at(x, y))
    };
    inner.clone().flat_map(|y| inner.clone().map(move |x| (x, y))).filter(is_pit).count()
}

#[test]
fn water_reaches_the_sea_or_the_border_from_everywhere() {
    for (keys, sea_level, wraps) in [
        ("seed = 1", 0.0, false),
        ("sea_level = 0.42", 0.42, false),
        ("hardness = 'p'", 0.0, false),
        ("seed = 2", 0.0, true),
    ] {
        let [input, height, flow, ..] = eroded("p", keys, &view().seamless([wraps; 3]));
        assert!(pits(&input, sea_level, wraps) > 20);
        // A tile with no sea drains at one point.
        assert_eq!(pits(&height, sea_level, wraps), usize::from(wraps), "{keys}");
        assert!(input.iter().zip(&height).all(|(&before, &after)| if before <= sea_level {
            after == before
        } else {
            after > sea_level
        }));
        let most = flow.iter().copied().fold(0.0, f32::max);
        assert!(if wraps { (most - 1.0).abs() < 1e-3 } else { most > 0.02 }, "{keys}: {most}");
    }
}

#[test]
fn no_amount_changes_nothing_and_more_wears_more() {
    let worn = |amount: f64| eroded("p", &format!("amount = {amount}"), &view());
    let [input, height, _, sediment, wear] = worn(0.0);
    assert!(height == input && sediment.iter().chain(&wear).all(|&depth| depth == 0.0));
    let wear = [0.01, 0.3, 1.0, 3.0].map(|amount| mean(widen(&worn(amount)[4])));
    assert!(wear[0] < 0.1 * wear[1] && wear.is_sorted(), "{wear:?}");
}

#[test]
fn the_height_is_the_input_less_the_wear_plus_the_sediment_which_lies_in_the_valleys() {
    let [input, height, flow, sediment, wear] = eroded("p", "seed = 3", &view());
    assert!((0..input.len()).all(|n| (input[n] - wear[n] + sediment[n] - height[n]).abs() < 1e-6));
    let depth =
        |is_river: bool| mean((0..flow.len()).filter(|&n| (flow[n] > 0.003) == is_river).map(|n| sediment[n].into()));
    assert!(depth(true) > 3.0 * depth(false), "{} {}", depth(true), depth(false));
}

#[test]
fn hard_rock_and_dry_ground_wear_less() {
    let in_the_east = |keys: &str| {
        let wear = &eroded("p", keys, &view())[4];
        mean(wear.chunks(SIDE).flat_map(|row| widen(&row[SIDE * 3 / 5..])))
    };
    let soft = in_the_east("hardness = 0");
    assert!(in_the_east("hardness = 'step(0.5, u)'") < 0.4 * soft && in_the_east("rain = 'step(u, 0.5)'") < 0.9 * soft);
}

#[test]
fn scree_lies_below_a_hard_cliff_at_about_the_talus_angle() {
    let [_, height, _, sediment, _] = eroded("0.1 + 0.8 * step(0.5, u)", "hardness = 1, talus = 30", &view());
    let column = |values: &[f32], x: usize| mean(values.chunks(SIDE).map(|row| f64::from(row[x])));
    let degrees = ((column(&height, 76) - column(&height, 66)) / (10.0 * 4.0 / SIDE as f64)).atan().to_degrees();
    assert!((22.0..34.0).contains(&degrees) && column(&sediment, 72) > 0.1 && column(&height, 90) > 0.8, "{degrees}");
}

#[test]
fn valleys_run_in_no_direction_of_the_grid_more_than_another() {
    let aspects = (0..4).flat_map(|seed| {
        let [_, height, ..] = eroded("0.9 - 2 * length(u - 0.5, v - 0.5)", &format!("seed = {seed}"), &view());
        let on_land = (SIDE..SIDE * (SIDE - 1)).filter(|&n| height[n] > 0.02);
        let aspect =
            |n: usize| f64::from(height[n + SIDE] - height[n - SIDE]).atan2((height[n + 1] - height[n - 1]).into());
        Vec::from_iter(on_land.map(aspect))
    });
    let aspects = Vec::from_iter(aspects);
    // Slopes that all faced along the axes, or the diagonals too, would give 1.
    for harmonic in [4.0, 8.0] {
        let bias = mean(aspects.iter().map(|angle| (harmonic * angle).cos()));
        assert!(bias.abs() < 0.06, "{harmonic}: {bias}");
    }
}

#[test]
fn any_input_gives_finite_values_within_its_own_range() {
    let inputs = [("0.5", 0.5, 0.5), ("-1", -1.0, -1.0), ("1e18 * p", 0.0, 1e18), ("1e-20 * p", 0.0, 1e-20)];
    for (input, least, most) in inputs.into_iter().chain([("hash(x, y)", 0.0, 1.0), ("1 + step(0.5, p)", 1.0, 2.0)]) {
        for keys in [
            "amount = 10, talus = 1, relief = 1e4",
            "hardness = 9, rain = -1, talus = 89, relief = 1e-6",
            "rain = 1e18",
        ] {
            let [_, height, flow, ..] = eroded(input, keys, &view());
            assert!(height.iter().all(|value| (least..=most).contains(value)), "{input} {keys}");
            assert!(flow.iter().all(|share| (0.0..=1.0).contains(share)), "{input} {keys}");
        }
    }
    for view in [View::new(300, 1), View::new(2, 7).seamless([true; 3])] {
        let values =
            values_of("nodes.p.type = 'perlin'\nnodes.e = { type = 'erode', input = 'p', resolution = 2 }", &view);
        assert!(values.iter().all(|value| (0.0..=1.0).contains(value)));
    }
}

/// Each run is a process of its own, which cannot find the last one's bake.
#[test]
fn the_bytes_are_the_same_on_every_run_and_for_any_threads_and_the_seed_changes_them() {
    let of = |options: &str| {
        run(&format!("render eroded-island --set resolution=200 --size 64 --map color {options} -o a.npy"))
            .ok()
            .read("a.npy")
    };
    let one = of("--threads 1");
    assert!(one == of("--threads 5") && one != of("--set land.seed=1"));
}
