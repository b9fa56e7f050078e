//! `recipe`: one recipe inside another.

use std::fs;

use noisekiln::{Plan, Recipe, View};

use crate::run::*;
use crate::support::*;

const INNER: &str = "version = 2
[view]
scale = 100
[params]
gain = { default = 1, min = 0, max = 4 }
octaves = 2
[nodes.f]
type = 'perlin'
octaves = 'octaves'
[maps]
first = 'gain * f / 4'
second = { node = 'f', kind = 'mask' }
";

fn outer(keys: &str) -> String {
    format!("version = 2\n[nodes.n]\ntype = 'recipe'\nsource = 'parts/inner.toml'\n{keys}\n")
}

/// A recipe's text, after its version, that carries the inner one.
fn carrying(keys: &str) -> String {
    format!("{}\n[files]\n'parts/inner.toml' = \"\"\"\n{INNER}\"\"\"", outer(keys).trim_start_matches("version = 2"))
}

#[test]
fn it_is_drawn_in_the_outer_view_with_the_outer_names() {
    let view = View::new(16, 16).scale(3.0);
    let same =
        |keys: &str, plain: &str| assert_eq!(values_of(&carrying(keys), &view), values_of(plain, &view), "{keys}");
    same("", "nodes.f = { type = 'perlin', octaves = 2 }\nmaps.m = 'f / 4'");
    same("[maps]\nm = 'n.second'", "nodes.f = { type = 'perlin', octaves = 2 }");
    // The outer recipe's `f` and `gain` are others, and a knob that varies stays within its bounds.
    let own = "[params]\ngain = 9\n[nodes.f]\ntype = 'worley'";
    same(
        &format!(
            "set = {{ gain = 'gain * f', octaves = 'gain / 3', f.frequency = 'gain', 'f.fractal' = 'ridged' }}\n{own}"
        ),
        "nodes.w.type = 'worley'\nnodes.f = { type = 'perlin', octaves = 3, frequency = 9, fractal = 'ridged' }
         maps.m = 'min(9 * w, 4) * f / 4'",
    );
    let [plain, one, two] =
        ["", "seed = 1", "seed = 2"].map(|keys| values_of(&carrying(keys), &View::new(64, 64).scale(30.0)));
    assert!(correlation(&plain, &one).abs() < 0.1 && correlation(&one, &two).abs() < 0.1);
}

#[test]
fn a_bundled_one_keeps_its_picture_and_takes_settings_from_outside() {
    let (inside, view) = (
        recipe("nodes.rock = { type = 'recipe', source = 'marble' }"),
        View::new(12, 12).scale(2.0).seamless([true; 3]),
    );
    let inside = inside.set("rock.veins", 0.9).unwrap().set("rock.web.jitter", 0.5).unwrap();
    let alone = Recipe::open("marble").unwrap().set("veins", 0.9).unwrap().set("web.jitter", 0.5).unwrap();
    let [inside, alone] =
        [inside.to_string().parse().unwrap(), alone].map(|it: Recipe| render(&Plan::new(it, &view).unwrap()));
    assert_eq!(inside.values(), alone.values());
}

#[test]
fn a_version_1_file_keeps_its_defaults() {
    let files = [("parts/inner.toml", "version = 1\nnodes.f.type = 'fbm'"), ("a.toml", &outer(""))];
    let ran = run_among(&files, "render a.toml --size 8 --time 1 -o a.npy").ok();
    let ran = ran.then("render parts/inner.toml --size 8 --time 1 -o b.npy").ok();
    assert_eq!(ran.read("a.npy"), ran.read("b.npy"));
}

#[test]
fn an_error_shows_the_inner_line_and_the_outer() {
    let check = |inner: &str, keys: &str, says: [&str; 3]| {
        let ran = run_among(&[("parts/inner.toml", inner), ("a.toml", &outer(keys))], "check a.toml");
        assert!(ran.code == 2 && says.iter().all(|text| ran.err.replace('\\', "/").contains(text)), "{}", ran.err);
    };
    check(INNER, "set = { gian = 2 }", ["did you mean `gain`", "a.toml:5:9", "inner.toml:4"]);
    check(INNER, "set = { gain = 5 }", ["from 0 to 4", "a.toml:5:16", "inner.toml:5"]);
    check(INNER, "set = { 'g.octaves' = 5 }", ["unknown node `g`", "a.toml:5:9", "inner.toml:7"]);
    check(INNER, "set = { octaves = 'x' }", ["nor a knob that is set to one", "inner.toml:9", "a.toml:4"]);
    check(INNER, "[maps]\nm = 'n.third'", ["unknown map `third`", "first, second", "a.toml:6"]);
    let uses = |source: &str| format!("version = 2\nnodes.n = {{ type = 'recipe', source = '{source}' }}");
    check(&uses("gone.toml"), "", ["there is no file", "inner.toml:2", "a.toml:4"]);
    check(&uses("../a.toml"), "", ["cannot use itself", "inner.toml:2", "a.toml:4"]);
    // This one is found only when the view is known.
    check(
        &INNER.replace("octaves = 'octaves'", "rotation = 5"),
        "[view]\nseamless = true",
        ["`n.f`", "inner.toml:7", "a.toml:4"],
    );
}

#[test]
fn nesting_that_multiplies_is_refused() {
    let nest = |depth: usize, uses: usize| {
        let text = |level: usize| {
            let node = |n| format!("nodes.n{n} = {{ type = 'recipe', source = '{}.toml' }}\n", level + 1);
            let nodes: String = (0..uses).filter(|_| level < depth).map(node).collect();
            format!("{nodes}maps.m = '1'")
        };
        let files: String =
            (1..=depth).map(|level| format!("'{level}.toml' = \"\"\"version = 2\n{}\"\"\"\n", text(level))).collect();
        format!("{}\n[files]\n{files}", text(0))
    };
    recipe(&nest(16, 1));
    assert!(refusal(&nest(17, 1), &View::default()).contains("at most 16 deep"));
    assert!(refusal(&nest(12, 10), &View::default()).contains("at most 1024 times"));
}

#[test]
fn an_image_carries_all_that_it_needs_and_reads_nothing_else() {
    let files = [
        ("parts/inner.toml", INNER),
        ("a.toml", &outer("[nodes.d]\ntype = 'recipe'\nsource = 'dirt'\n[maps]\nm = 'n * d'")),
    ];
    let ran = run_among(&files, "render a.toml --size 8 --embed-recipe -o a.png").ok();
    fs::rename(ran.path("parts/inner.toml"), ran.path("other.toml")).unwrap();
    let ran = ran
        .then("render a.png --embed-recipe -o b.png")
        .ok()
        .then("new a.png -o b.toml")
        .ok()
        .then("check b.toml")
        .ok();
    assert_eq!(ran.read("a.png"), ran.read("b.png"));
    assert!(String::from_utf8(ran.read("b.toml")).unwrap().contains("builtin:dirt"));
    let ran = ran.then("render a.png --set n.source=other.toml -o c.png").refused("reads no others");
    let of_text = outer("").replace("parts/inner.toml", ran.path("other.toml").to_str().unwrap());
    assert!(of_text.parse::<Recipe>().unwrap_err().to_string().contains("reads no others"));
}

#[test]
fn a_bundled_recipe_does_not_give_away_a_file_that_it_is_set_to_use() {
    let mine = "version = 2\nparams = { amount = 1, size = 1, softness = 1 }\nmaps.m = '0.5'";
    let ran = run_among(&[("mine.toml", mine)], "render brick-wall --set soot.source=mine.toml --size 4 -o a.png").ok();
    ran.then("check a.png").refused("carries no recipe");
}

#[test]
fn a_copy_in_another_folder_still_finds_its_parts() {
    let ran = run_among(&[("parts/inner.toml", INNER), ("a.toml", &outer(""))], "new a.toml -o deep/er/b.toml").ok();
    assert!(String::from_utf8(ran.read("deep/er/b.toml")).unwrap().contains("../../parts/inner.toml"));
    ran.then("check deep/er/b.toml").ok();
}

#[test]
fn no_output_replaces_an_inner_file() {
    let files = [("inner.wgsl", INNER), ("a.toml", &outer("").replace("parts/inner.toml", "inner.wgsl"))];
    assert_eq!(
        run_among(&files, "shader a.toml -o inner.wgsl").refused("inner.wgsl").read("inner.wgsl"),
        INNER.as_bytes()
    );
}

#[test]
fn a_batch_notices_when_an_inner_file_has_changed() {
    let batch = "version = 2\n[[job]]\nsource = 'a.toml'\nsize = 8\noutput = 'a.npy'";
    let ran =
        run_among(&[("parts/inner.toml", INNER), ("a.toml", &outer("")), ("all.toml", batch)], "batch all.toml").ok();
    let before = ran.read("a.npy");
    fs::write(ran.path("parts/inner.toml"), INNER.replace("octaves = 2", "octaves = 3")).unwrap();
    assert_ne!(ran.then("batch all.toml").ok().read("a.npy"), before);
}

#[test]
fn what_an_inner_recipe_carries_is_its_own_and_a_source_counts_from_where_it_is_written() {
    let uses = |name: &str, source: &str| format!("nodes.{name} = {{ type = 'recipe', source = '{source}' }}\n");
    let old = format!("version = 2\n{}files.'part.toml' = \"version = 2\\nmaps.m = 0.25\"", uses("n", "part.toml"));
    for nodes in [uses("a", "old.toml") + &uses("b", "part.toml"), uses("b", "part.toml") + &uses("a", "old.toml")] {
        let set = "nodes.c = { type = 'recipe', source = 'sub/mid.toml', set.n.source = 'part.toml' }";
        let both = format!("version = 2\n{nodes}{set}\nmaps.m = ['a', 'b', 'c']");
        let files = [
            ("old.toml", &*old),
            ("sub/mid.toml", &old),
            ("part.toml", "version = 2\nmaps.m = 0.75"),
            ("both.toml", &both),
        ];
        let ran = run_among(&files, "render both.toml --size 1 --embed-recipe -o a.png").ok();
        assert_eq!(ran.then("sample a.png --at 0,0").ok().out.trim(), "0.25 0.75 0.75");
    }
}

#[test]
fn an_output_that_is_read_through_many_transforms_is_refused_before_it_is_copied() {
    let chain = |count: usize| {
        let link = |n: usize| format!("nodes.t{n} = {{ type = 'transform', input = 't{}', frequency = 1 }}\n", n - 1);
        let inner = format!("version = 2\\nmaps.a = 1\\nmaps.b = 'x{}'", " + sin(x) * 2".repeat(9000));
        let links: String = (1..=count).map(link).collect();
        format!(
            "nodes.t0 = {{ type = 'recipe', source = 'i.toml' }}\n{links}maps.m = 't{count}.b'\nfiles.'i.toml' = \"{inner}\""
        )
    };
    assert!(refusal(&chain(60), &View::default()).contains("at most 100000"));
    assert!(refusal(&chain(900), &View::default()).contains("at most 64 deep"));
}
