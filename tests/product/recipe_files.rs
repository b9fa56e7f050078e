//! Recipes as files: good ones, bad ones, and the commands that take them.

use noisekiln::{Plan, Recipe, View};

use crate::files::{read_npy, read_png};
use crate::run::*;
use crate::support::*;

const CLEAN: &str = "version = 2

[params]
depth = { default = 0.3, min = 0, max = 1 } # of the cracks

[nodes.ground]
type = \"fbm\"
octaves = 4.0

[nodes.height]
type = \"math\"
expr = \"ground * depth\"
";

fn values(recipe: &Recipe) -> Vec<f32> {
    render(&Plan::new(recipe, &View::new(8, 8)).unwrap()).into_values()
}

#[test]
fn a_file_as_people_save_it_gives_the_same_picture() {
    let tables: Vec<_> = CLEAN.split("\n\n").collect();
    for text in [
        CLEAN.replace('\n', "\r\n"),
        format!("\u{FEFF}{CLEAN}"),
        CLEAN.replace("4.0", "4"),
        CLEAN.replace("fbm", "FBM").replace("octaves", "Octaves"),
        [tables[0], tables[3], tables[1], tables[2]].join("\n"),
        CLEAN.replace("nodes.ground", "nodes.\"ज़मीन_2\"").replace("ground", "ज़मीन_2"),
        // Names that would mean something to a shader.
        CLEAN.replace("ground", "fn").replace("depth", "v0"),
    ] {
        assert_eq!(values(&text.parse().unwrap()), values(&CLEAN.parse().unwrap()), "{text}");
    }
}

#[test]
fn an_error_quotes_its_line_and_suggests_a_cure() {
    for (from, to, place, says) in [
        ("octaves", "octavs", "8:1", "did you mean `octaves`?"),
        ("\"fbm\"", "\"perlen\"", "7:8", "did you mean `perlin`?"),
        ("ground * ", "2 * gruond * ", "12:13", "did you mean `ground`?"),
        ("ground * ", "height * ", "12:9", "height -> height"),
        ("4.0", "\"height\"", "12:9", "ground -> height -> ground"),
        ("4.0", "true", "8:11", "octaves must be a number"),
        ("4.0", "99", "8:11", "from 1 to 16"),
        ("4.0", ".5", "8:11", "write 0.5"),
        ("ground * ", "ffa040 * ", "12:9", "\"#ffa040\""),
        ("0.3", "3", "4:21", "depth must be from 0 to 1"),
        ("version = 2", "version = 3", "1:11", "upgrade noisekiln"),
        ("[params]", "[param]", "3:2", "did you mean `params`?"),
        ("* depth", "^ depth", "12:16", "use pow(a, b)"),
        ("* depth", "* mix(1, 2)", "12:18", "mix(a, b, t)"),
        ("nodes.height", "nodes.\"a; b\"", "10:8", "letters, digits and `_`"),
    ] {
        for text in [CLEAN.replace(from, to), format!("\u{FEFF}{}", CLEAN.replace(from, to).replace('\n', "\r\n"))] {
            let ran = run_among(&[("a.toml", &text)], "check a.toml");
            let line = text.lines().nth(place.split(':').next().unwrap().parse::<usize>().unwrap() - 1).unwrap();
            let parts = [&format!("a.toml:{place}"), says, line.trim_start_matches('\u{FEFF}')];
            assert!(ran.code == 2 && parts.iter().all(|part| ran.err.contains(part)), "{parts:?}\n{}", ran.err);
        }
    }
}

/// Were a node built once for each use, the chain would have 2¹⁰⁰⁰ terms.
#[test]
fn large_graphs_work_up_to_the_limits_and_are_refused_past_them() {
    let chain = |count: usize, link: &str| {
        let node = |n: usize| format!("nodes.n{n} = {{ {} }}\n", link.replace('@', &format!("n{}", n - 1)));
        format!("version = 2\nnodes.n0.type = 'fbm'\n{}", (1..count).map(node).collect::<String>())
    };
    let doubling = "type = 'math', expr = '(@ + @) / 2'";
    assert_eq!(values(&chain(1024, doubling).parse().unwrap()), values(&Recipe::open("fbm").unwrap()));
    let nested =
        |depth: usize| CLEAN.replace("ground * ", &format!("{}ground{} * ", "abs(".repeat(depth), ")".repeat(depth)));
    assert_eq!(values(&nested(99).parse().unwrap()), values(&CLEAN.parse().unwrap()));

    for (text, says) in [
        (chain(1025, doubling), "at most 1024 nodes"),
        (chain(200, "type = 'slope', input = '@'"), "at most 100000"),
        (nested(100_000), "at most 100 deep"),
        (format!("{CLEAN}#{}", " ".repeat(1 << 20)), "1 MiB"),
    ] {
        let message = text.parse::<Recipe>().unwrap_err().to_string();
        assert!(message.contains(says) && message.len() < 2000, "{message}");
    }
}

#[test]
fn a_recipe_built_in_code_saves_and_loads_and_edits_keep_comments() {
    let built = Recipe::builder().knob("depth", 0.3).node("ground", "fbm").with("octaves", 4);
    let built = built.node("height", "math").with("expr", "ground * depth").build().unwrap();
    let (folder, clean) = (tempfile::tempdir().unwrap(), CLEAN.parse::<Recipe>().unwrap());
    built.save(folder.path().join("a.toml")).unwrap();
    assert_eq!(values(&Recipe::load(folder.path().join("a.toml")).unwrap()), values(&clean));

    let edited = clean.set("depth", 0.5).unwrap().set("ground.octaves", "2").unwrap();
    assert_eq!(edited.to_string(), CLEAN.replace("0.3", "0.5").replace("4.0", "2"));
    assert_eq!((edited.get("ground", "octaves"), edited.get("ground", "gain")), (Some(&2.into()), None));
    assert!(
        clean.set("depth", 2).is_err() && clean.set("octaves", 2).unwrap_err().to_string().contains("ground.octaves")
    );
}

#[test]
fn a_copied_recipe_checks_renders_every_map_and_is_never_overwritten() {
    let ran = run("new cobblestone").ok().then("check cobblestone.toml").ok();
    let ran = ran.then("render cobblestone.toml --size 9 --set gap=0.1 --set grain.octaves=2 -o r/{map}.npy").ok();
    let recipe = Recipe::open("cobblestone").unwrap().set("gap", 0.1).unwrap().set("grain.octaves", 2).unwrap();
    for map in recipe.maps() {
        let plan = Plan::of_map(&recipe, &map.name, &View::new(9, 9)).unwrap();
        assert_eq!(read_npy(&ran.path(&format!("r/{}.npy", map.name))).1, render(&plan).values());
    }
    assert_eq!(ran.then("new cobblestone").code, 2);
    assert!(Recipe::bundled().all(|name| run("list").out.contains(name)));
}

#[test]
fn a_bare_field_takes_a_colormap_or_becomes_a_normal_map() {
    let levels = |options: &str| {
        let ran = run(&format!("render perlin --size 16 {options}-o a.png")).ok();
        let (info, levels) = read_png(&ran.path("a.png"));
        (info.srgb.is_some(), levels)
    };
    assert_eq!(
        levels("--colormap grey "),
        (true, levels("--pixel u8 ").1.into_iter().flat_map(|level| [level; 3]).collect())
    );
    let ((is_tagged, up), (_, down)) = (levels("--normal-map 1 "), levels("--normal-map 1 --green down "));
    assert!(!is_tagged && up != down);
    assert!(up.chunks(3).zip(down.chunks(3)).all(|(up, down)| [up[0], 255 - up[1], up[2]] == down && up[2] > 127));
    assert_eq!(levels("--normal-map 0 ").1[..3], [128, 128, 255]);
}

#[test]
fn the_schema_takes_good_recipes_and_refuses_bad_ones() {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("recipe.json", run("schema").json()).unwrap();
    let schema = compiler.compile("recipe.json", &mut schemas).unwrap();
    let check =
        |text: &str| schemas.validate(&toml::from_str(text).unwrap(), schema).map_err(|error| format!("{error:#}"));
    Recipe::bundled().for_each(|name| check(&Recipe::open(name).unwrap().to_string()).unwrap());
    check(include_str!("../data/recipe-v1.toml")).unwrap();
    for (from, to) in [("octaves", "octavs"), ("4.0", "99"), ("\"math\"", "\"maths\""), ("version = 2", "")] {
        assert!(check(&CLEAN.replace(from, to)).is_err(), "{to}");
    }
}
