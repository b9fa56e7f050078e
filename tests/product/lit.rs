//! `render --lit`.

use std::process::Command;

use crate::run::*;

const SIDE: usize = 48;

/// The picture's pixels, of a recipe that follows its version line.
fn lit(text: &str, options: &str) -> Vec<[u8; 3]> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.toml"), format!("version = 2\n{text}")).unwrap();
    let line = format!("render a.toml --size {SIDE} -o a.png --lit {options}");
    let file = Ran::of(Command::new(BINARY).args(line.split(' ')), folder).ok().read("a.png");
    let mut bytes = vec![0; 3 * SIDE * SIDE];
    png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap().next_frame(&mut bytes).unwrap();
    bytes.as_chunks().0.to_vec()
}

fn at(picture: &[[u8; 3]], x: usize, y: usize) -> [u8; 3] {
    picture[y * SIDE + x]
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn each_map_shows_where_it_should() {
    let quarters = "maps.color = 'if(v < 0.5, if(u < 0.5, #f00, #0f0), #000)'\nmaps.emission = '#00f * (v > 0.5)'";
    for shape in ["plane", "terrain"] {
        let picture = lit(quarters, shape);
        let strongest = |x, y| (0..3).max_by_key(|&channel| at(&picture, x, y)[channel]).unwrap();
        assert_eq!([strongest(20, 18), strongest(32, 20), strongest(22, 30)], [0, 1, 2], "{shape}");
    }
    // The sun is up to the left, and there is nothing in the corners.
    let sphere = lit("maps.color = '#aaa'", "sphere");
    assert!(at(&sphere, 16, 16)[1] > at(&sphere, 36, 34)[1] + 40 && at(&sphere, 0, 0)[1] < 50);
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn a_height_stands_up_casts_a_shadow_and_holds_water() {
    let tower = |knobs: &str| {
        let height =
            "maps.height = 'step(length(u - 0.5, v - 0.5), 0.07)'\nmaps.color = '#aaa'\nmaps.normal = 'vec(0, 0, 1)'";
        lit(&format!("params = {{ {knobs} }}\n{height}"), "terrain")
    };
    let (flat, tall, flooded) = (tower("relief = 0"), tower("relief = 1"), tower("relief = 1, sea_level = 2"));
    // Of the ground to the tower's right, the darkest.
    let darkest =
        |picture: &[[u8; 3]]| (27..33).flat_map(|x| (21..28).map(move |y| at(picture, x, y)[1])).min().unwrap();
    assert!(darkest(&tall) + 25 < darkest(&flat), "{} {}", darkest(&tall), darkest(&flat));
    assert!(darkest(&flooded) > darkest(&tall) + 20);
}

#[test]
#[ignore = "needs a GPU adapter: tests/run provides one"]
fn a_cube_has_the_maps_upright_on_each_side_and_a_cylinder_three_times_round() {
    let quarters = "maps.color = '#000'\nmaps.emission = 'if(v < 0.5, if(u < 0.5, #f00, #0f0), #00f)'";
    let strongest = |shape: &str, places: [[usize; 2]; 4]| {
        let picture = lit(quarters, shape);
        places.map(|[x, y]| (0..3).max_by_key(|&channel| at(&picture, x, y)[channel]).unwrap())
    };
    assert_eq!(strongest("cube", [[11, 20], [23, 22], [33, 21], [17, 34]]), [0, 1, 0, 2]);
    assert_eq!(strongest("cylinder", [[17, 21], [30, 21], [17, 36], [30, 36]]), [0, 1, 2, 2]);
}

#[test]
fn what_cannot_be_lit_is_refused() {
    for (options, says) in [
        ("torus -o a.png", "plane, sphere, terrain"),
        ("plane -o a.exr", ".png, .jpg or .tif"),
        ("plane -o {map}.png", "one plain picture"),
        ("plane --map height -o a.png", "all the maps together"),
        ("plane --size 8x8x8 -o a.png", "no depth"),
        ("plane --repeat 99 -o a.png", "from 1 to 16"),
    ] {
        assert_eq!(run(&format!("render tiles --lit {options}")).refused(says).files(), 0);
    }
    assert!(run("render tiles --lit plane -o a.png").err.contains("needs a GPU adapter"));
}
