//! `biomes`, `select`, and maps of ids.

use noisekiln::{Plan, View};

use crate::files::read_png;
use crate::formats::{read_texture, write};
use crate::run::*;
use crate::support::*;

const SITES: [[f32; 2]; 4] = [[0.2, 0.2], [0.9, 0.3], [0.5, 0.6], [0.1, 0.95]];

fn biomes(blend: f64) -> String {
    let sites = ["a", "b", "c", "d"].iter().zip(SITES).map(|(name, at)| format!("{name} = {at:?}"));
    format!(
        "nodes.n = {{ type = 'biomes', inputs = ['u', 'v'], blend = {blend}, sites = {{ {} }} }}\n",
        Vec::from_iter(sites).join(", ")
    )
}

#[test]
fn the_nearest_site_wins_and_the_weights_blend_only_at_its_borders() {
    let view = View::new(200, 200);
    let [ids, weights] =
        ["n", "vec(n.a, n.b, n.c, n.d)"].map(|map| values_of(&format!("{}maps.m = '{map}'", biomes(0.1)), &view));
    for (n, (&id, weights)) in ids.iter().zip(weights.chunks(4)).enumerate() {
        let at = [n % 200, n / 200].map(|pixel| (pixel as f32 + 0.5) / 200.0);
        let distances = SITES.map(|site| (site[0] - at[0]).hypot(site[1] - at[1]));
        assert!(distances.iter().all(|&other| distances[id as usize] <= other + 1e-6));
        assert!(
            (weights.iter().sum::<f32>() - 1.0).abs() < 1e-6
                && weights.iter().all(|&it| it <= weights[id as usize] + 1e-5)
        );
        // Half of the gap in distance is the least way to their border.
        assert!((0..4).all(|site| distances[site] - distances[id as usize] < 0.101 || weights[site] == 0.0));
    }
    let rows = || weights.chunks(800).map(|row| most_apart(&row[4..], &row[..796]));
    assert!(rows().all(|step| step < 0.1), "continuous");
    let hard = values_of(&format!("{}maps.m = 'n.a + n.b + n.c + n.d'", biomes(0.0)), &view);
    assert!(hard.iter().all(|sum| (sum - 1.0).abs() < 1e-6));
}

#[test]
fn a_bad_site_is_named() {
    for (sites, says) in [
        ("a = 1", "2 to 64"),
        ("a = 1, b = [1, 2]", "each of the 1 inputs"),
        ("a = 1, b = 1", "same place"),
        ("a = 1, id = 2", "`id` cannot"),
    ] {
        let message =
            refusal(&format!("nodes.n = {{ type = 'biomes', inputs = 'u', sites = {{ {sites} }} }}"), &View::new(2, 2));
        assert!(message.contains(says), "{message}");
    }
}

#[test]
fn select_counts_from_0_and_holds_its_index() {
    let text = "nodes.n = { type = 'math', expr = 'select(floor(x) - 1, 10, 20, 30)' }";
    assert_eq!(values_of(text, &View::new(5, 1).scale(5.0)), [10.0, 10.0, 20.0, 30.0, 30.0]);
}

/// Each pixel's id is an expression of its column and its row.
fn ids(expr: &str, view: View) -> Plan {
    plan_of(&format!("nodes.n = {{ type = 'math', expr = '{expr}' }}\nmaps.m = {{ node = 'n', kind = 'id' }}"), &view)
}

#[test]
fn a_file_holds_ids_as_they_are_or_is_refused() {
    let ran = run("render world --map biome --size 64 --scale 40 -o a.png").ok();
    let (info, values) = read_png(&ran.path("a.png"));
    assert!(
        info.bit_depth == png::BitDepth::Eight
            && (0..6).all(|id| values.contains(&id))
            && values.iter().all(|&id| id < 6)
    );
    let wide = write(ran.path("b.png"), &ids("300 * floor(x)", View::new(3, 1).scale(3.0)), |export| export);
    assert_eq!(read_png(&wide).1, [0, 300, 600]);
    let ran = ran.then("render world --map biome -o a.jpg").refused("would change ids");
    ran.then("render world --map biome --range 0,5 -o c.png").refused("takes no range");
    let negative = "version = 2\nnodes.n = { type = 'math', expr = 'x - 2' }\nmaps.m = { node = 'n', kind = 'id' }";
    assert!(
        run_among(&[("n.toml", negative)], "render n.toml --size 8 -o n.png").err.contains("an id is stored as it is")
    );
}

#[test]
fn mips_and_samples_take_the_commonest() {
    // In each 2 by 2, the first is the odd one out.
    let expr = "if(mod(floor(x), 2) + mod(floor(y), 2), 2 + 5 * floor(x / 2), 100)";
    let folder = tempfile::tempdir().unwrap();
    let levels = |view| {
        read_texture(&write(folder.path().join("a.ktx2"), &ids(expr, view), |it| {
            it.mips(true).pixel(noisekiln::Pixel::U8)
        }))
        .2
    };
    assert_eq!(levels(View::new(4, 4).scale(4.0))[1..], [vec![2, 7, 2, 7], vec![2]]);
    assert_eq!(levels(View::new(4, 4).depth(5).scale(4.0))[1], [2, 7, 2, 7, 2, 7, 2, 7]);
    assert_eq!(levels(View::new(5, 2).scale(5.0))[1], [2, 7]);
    for side in [2, 4] {
        assert_eq!(render(&ids(expr, View::new(2, 1).scale(4.0).samples(side))).values(), [2.0, 7.0]);
    }
}
