//! What comes out when nobody sets an option.

use noisekiln::{Plan, Recipe, Renderer, View};

use crate::files::{read_npy, read_png};
use crate::run::*;
use crate::support::*;

on_backends!(the_default_search_is_exact: gpu, cpu);
fn the_default_search_is_exact(renderer: &mut Renderer) {
    let view = View::new(300, 300).scale(151.3);
    let mut wrong_in_classic = 0;
    for field in each_output().filter(|field| field.clone().set("search", "exact").is_ok()) {
        let [exact, classic] = ["exact", "classic"].map(|search| field.clone().set("search", search).unwrap());
        let [plain, exact] = [&field, &exact].map(|field| renderer.render(&plan(field, &view)).unwrap());
        assert!(plain == exact, "{field}");
        wrong_in_classic += usize::from(on_cpu(&classic, &view) != on_cpu(&field, &view));
    }
    assert!(wrong_in_classic >= 5, "{wrong_in_classic}");
}

#[test]
fn the_next_seed_is_not_this_one_moved() {
    for field in each_field().map(|field| field.clone().set("output", "cell").unwrap_or(field)) {
        let view = View::new(128, 128).scale(128.0);
        let (next, moved) = (on_cpu(&field, &view.clone().seed(1)), on_cpu(&field, &view.origin([17.0, 31.0])));
        assert!(correlation(next.values(), moved.values()).abs() < 0.05, "{field}");
    }
}

#[test]
fn smooth_noise_stands_still() {
    for field in fields_with("contrast", "1").iter().map(|field| field.info().name).map(field) {
        let view = View::new(16, 16);
        assert!(on_cpu(&field, &view) == on_cpu(&field, &view.clone().time(3.0).looping(5.0)), "{field}");
    }
}

on_backends!(no_value_is_cut_flat: gpu, cpu);
fn no_value_is_cut_flat(renderer: &mut Renderer) {
    for line in [
        "fbm octaves=1",
        "fbm octaves=1 fractal=ridged",
        "perlin fractal=billow",
        "worley output=edge fractal=ridged",
        "worley output=edge fractal=billow",
        "voronoi output=edge",
    ] {
        let image = renderer.render(&plan(&field(line), &View::new(300, 300).scale(131.7))).unwrap();
        let at_an_end = image.values().iter().filter(|&&value| value == 0.0 || value == 1.0).count();
        assert!(at_an_end < 4, "{line}: {at_an_end}");
    }
}

#[test]
fn a_field_that_tiling_would_leave_flat_is_refused_with_a_cure_that_works() {
    for (line, cure) in [
        ("fbm --set octaves=1 --seamless --scale 1", "--scale 2"),
        ("fbm --set gain=0 --set output=gradient --seamless --scale 0.3", "--scale 2"),
        ("fbm --set octaves=1 --set frequency=0.3 --seamless --normal-map 1", "--scale 6.67"),
        ("fbm --set octaves=1 --seamless --scale 1 --size 16x16x16", "--scale 2"),
        ("worley --set output=cell --seamless --scale 1", "--scale 2"),
        ("voronoi --set output=cell --seamless --scale 1.4", "--scale 2"),
        ("fbm --set octaves=1 --set period=1", "period=2"),
    ] {
        let ran = run(&format!("render --size 16 {line} -o a.npy")).refused(&format!("use {cure} or more"));
        let option = if cure.starts_with("--") { cure.into() } else { format!("--set {cure}") };
        let ran = ran.then(&format!("render --size 16 {line} {option} -o a.npy")).ok();
        assert!(contrast(&read_npy(&ran.path("a.npy")).1) > 0.01, "{line}");
    }
    for line in ["fbm", "perlin", "worley"] {
        run(&format!("render {line} --seamless --scale 1 --size 8 -o a.npy")).ok();
    }
}

#[test]
fn a_height_has_16_bits_wherever_the_format_does() {
    for extension in ["png", "apng", "ktx2", "dds", "tif"] {
        let ran = run(&format!("render fbm --size 8 -o a.{extension}")).ok();
        let ran = ran.then(&format!("render fbm --size 8 --pixel u16 -o b.{extension}")).ok();
        let [plain, asked] = ["a", "b"].map(|name| ran.path(&format!("{name}.{extension}")));
        if extension.ends_with("png") {
            assert_eq!(read_png(&plain).1, read_png(&asked).1);
        } else {
            assert!(std::fs::read(plain).unwrap() == std::fs::read(asked).unwrap(), "{extension}");
        }
    }
    let ran = run("render cobblestone --size 8 -o {map}.png").ok();
    let bits = ["height", "color", "occlusion"].map(|map| read_png(&ran.path(&format!("{map}.png"))).0.bit_depth as u8);
    assert_eq!(bits, [16, 8, 8]);
}

#[test]
fn an_error_gives_its_line_and_column() {
    // The second has keys written into it as it is read, which must move nothing.
    for version in [2, 1] {
        let text = format!("version = {version}\n[nodes.a]\ntype = 'fbm'\n[maps]\n'é' = 'a * u'");
        let at = |error: noisekiln::Error| error.location().map(|at| (at.file.clone(), at.line, at.column));
        assert_eq!(at(text.replace("a * u", "a * b").parse::<Recipe>().unwrap_err()), Some(("recipe".into(), 5, 12)));
        let seam = Plan::new(text.parse::<Recipe>().unwrap(), &View::default().seamless([true; 3]));
        assert_eq!(at(seam.unwrap_err()), Some(("recipe".into(), 5, 12)));
    }
    assert_eq!(Recipe::open("fbm").unwrap().set("octaves", 99).unwrap_err().location(), None);
}
