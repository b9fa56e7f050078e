//! What users stored with version 1 still gives its picture. The `*-v1.*` files, and the values beside them, were
//! written by that release: never write them again.

use std::fs;
use std::path::PathBuf;

use noisekiln::{Backend, Plan, Recipe, Renderer, View};
use serde_json::Value;

use crate::files::read_png;
use crate::run::*;
use crate::support::*;

fn data(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "data", name].iter().collect()
}

fn text(name: &str) -> String {
    fs::read_to_string(data(name)).unwrap()
}

fn lines(manifest: &[u8]) -> Vec<Value> {
    String::from_utf8_lossy(manifest).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_version_1_recipe_still_gives_its_values() {
    let recipe = Recipe::open(data("recipe-v1.toml")).unwrap();
    for recipe in [recipe.clone(), recipe.to_string().parse().unwrap()] {
        for (map, want) in recipe.maps().iter().zip([0.5875057, 0.3324764, 0.6394067, 0.4052310, 0.5140711, 3.8936127])
        {
            let plan = Plan::of_map(&recipe, &map.name, &View::default()).unwrap();
            let got = mean(widen(Renderer::new(Backend::Reference).unwrap().render(&plan).unwrap().values()));
            assert!((got - want).abs() <= 1e-6 * want.max(1.0), "{}: {got}", map.name);
        }
    }
}

#[test]
fn version_1_images_still_open() {
    for name in ["carried-v1.png", "carried-v1.exr"] {
        let plan = Plan::new(Recipe::open(data(name)).unwrap(), &View::default()).unwrap();
        let want = field("worley output=f2 jitter=0.5 hash=classic");
        assert_eq!(render(&plan), on_cpu(&want, &View::new(6, 4).seed(7).scale(2.0)));
    }
    let ran = run(&format!("render {} -o a.png", data("carried-v1.png").display())).ok();
    assert_eq!(read_png(&ran.path("a.png")).1, read_png(&data("carried-v1.png")).1);
}

/// The second has a job for each changed default, in formats that carry no recipe, so that the bytes can be compared.
#[test]
fn a_version_1_batch_still_makes_the_files_of_its_manifest() {
    let own = text("defaults-recipe-v1.toml");
    for name in ["batch-v1", "defaults-batch-v1"] {
        let (batch, old) = (text(&format!("{name}.toml")), text(&format!("{name}.manifest.jsonl")));
        let files = [("b.toml", &*batch), ("defaults-recipe-v1.toml", &own)];
        let as_it_is = run_among(&files, "batch b.toml --backend cpu").ok();
        let migrated = run_among(&files, "new b.toml -o c.toml").ok().then("batch c.toml --backend cpu").ok();
        let new_text = String::from_utf8(migrated.read("c.toml")).unwrap();
        assert!(
            new_text.contains("version = 2")
                && batch.lines().filter(|line| line.starts_with('#')).all(|line| new_text.contains(line))
        );
        for manifest in [as_it_is.read("b.manifest.jsonl"), migrated.read("c.manifest.jsonl")] {
            let (new, old) = (lines(&manifest), lines(old.as_bytes()));
            assert_eq!(new.len(), old.len());
            for (new, old) in new.iter().zip(&old) {
                // Normals have been corrected, and the next test holds them to that release's.
                let has_a_normal = ["tilt", "normal"].iter().any(|map| old["file"].as_str().unwrap().contains(map));
                assert_eq!(new["file"], old["file"]);
                assert!(has_a_normal || new["sha256"] == old["sha256"], "{}", old["file"]);
            }
        }

        // Some results have been corrected since, so none of that release's files counts as done.
        fs::write(as_it_is.path("b.manifest.jsonl"), &old).unwrap();
        let ran = as_it_is.then("batch b.toml --dry-run").ok();
        assert!(
            ran.out.lines().all(|line| line.contains("\tto do\t") && line.contains("another revision")),
            "{}",
            ran.out
        );
        assert!(ran.then("batch b.toml").ok().err.contains(&format!("{} written", old.lines().count())));
    }
}

#[test]
fn a_version_1_normal_has_moved_only_by_its_old_error() {
    let plan = Plan::of_map(&Recipe::open(data("defaults-recipe-v1.toml")).unwrap(), "tilt", &View::default()).unwrap();
    let old = [-0.3689, 0.4084, 0.1297, 0.229, 0.0298, 0.1896];
    assert!(render(&plan).values().iter().zip(old).all(|(new, old)| (new - old).abs() < 0.003));
}

#[test]
fn new_writes_the_migrated_text_with_its_comments() {
    let old = "# Mine.\nversion = 1 # the format\n\n[nodes]\na = { type = 'fbm' } # ground\n\n[maps]\nheight = '2 * a' # tall\n";
    let ran = run_among(&[("old.toml", old)], "new old.toml -o new.toml").ok();
    assert_eq!(
        String::from_utf8(ran.read("new.toml")).unwrap(),
        "# Mine.\nversion = 2 # the format\n\n[nodes]\n\
         a = { type = 'fbm', hash = \"classic\", drift = [0.25, 0], contrast = 1.1 } # ground\n\n[maps]\n\
         height = { node = '2 * a', range = [0, 1], pixel = \"classic\" } # tall\n"
    );
    assert_eq!(ran.then("new old.toml").refused("already exists").read("old.toml"), old.as_bytes());
}

#[test]
fn a_version_1_recipe_loses_its_wrong_pixels() {
    let old: Recipe = "version = 1\nnodes.a = { type = 'worley-q10', output = 'f3' }".parse().unwrap();
    let got = render(&Plan::new(old, &View::default()).unwrap());
    assert!(got == on_cpu(&field("worley-q10 output=f3 hash=classic"), &View::default()));
    assert!(got != on_cpu(&field("worley-q10 output=f3 hash=classic search=classic"), &View::default()));
}

#[test]
fn a_version_1_node_keeps_its_old_contrast_when_its_output_is_changed() {
    let open =
        |output: &str| format!("version = 1\nnodes.a = {{ type = 'fbm', output = '{output}' }}").parse::<Recipe>();
    let values = |recipe: Recipe| render(&Plan::new(recipe, &View::new(8, 8)).unwrap());
    let sum = open("sum").unwrap();
    assert!(Plan::new(&sum, &View::default()).unwrap().notes().is_empty());
    assert_eq!(values(sum.set("output", "value").unwrap()), values(open("value").unwrap()));
    let both = sum.set_all([("contrast", 2.into()), ("output", "value".into())]).unwrap();
    assert_eq!(values(both), values(open("value").unwrap().set("contrast", 2).unwrap()));
}

#[test]
fn a_bundled_recipe_whose_nodes_were_merged_keeps_its_picture() {
    for name in ["cracked-mud", "caustics"] {
        let [now, before] = [name.into(), format!("builtin:{name}.v1")].map(|name: String| Recipe::open(name).unwrap());
        assert!(now.nodes().count() < before.nodes().count());
        for map in before.maps() {
            let [now, before] = [&now, &before].map(|it| Plan::of_map(it, &map.name, &View::new(120, 120)).unwrap());
            assert!(render(&now) == render(&before) && now.notes().is_empty(), "{name} {}", map.name);
        }
    }
}

#[test]
fn a_version_1_batch_can_still_set_a_node_that_was_merged() {
    for (name, key) in [("cobblestone", "pick.variant"), ("cracked-mud", "pick.seed"), ("caustics", "soft.smoothness")]
    {
        let batch = format!(
            "version = 1\n[[job]]\nsource = '{name}'\nsize = 16\nsweep.{key} = [1]\noutput = '{{source}}_{{{key}}}.png'"
        );
        let ran = run_among(&[("b.toml", &batch)], "new b.toml -o c.toml").ok();
        let file = ran.path(&format!("{name}_1.png"));
        let old = Recipe::open(format!("builtin:{name}.v1")).unwrap();
        let drawn = |recipe: Recipe| render(&Plan::new(recipe, &View::new(16, 16)).unwrap());
        ["batch b.toml", "batch c.toml"].into_iter().fold(ran, |ran, line| {
            let ran = ran.then(line).ok();
            // The image carries all of its recipe, and so needs no bundled one.
            let carried = drawn(Recipe::open(&file).unwrap());
            assert!(carried == drawn(old.set(key, 1).unwrap()) && carried != drawn(old.clone()), "{name}");
            fs::remove_file(&file).unwrap();
            ran
        });
    }
}

#[test]
fn a_version_1_batch_keeps_the_look_of_a_recipe_that_has_a_new_one() {
    for name in ["cobblestone", "island"] {
        let batch = format!("version = 1\n[[job]]\nsource = '{name}'\nsize = 32\noutput = '{{source}}.png'");
        let ran = run_among(&[("b.toml", &batch)], "batch b.toml --backend cpu").ok();
        let [written, old, new] = [ran.path(&format!("{name}.png")), format!("builtin:{name}.v1").into(), name.into()]
            .map(|source| render(&Plan::new(Recipe::open(source).unwrap(), &View::new(32, 32)).unwrap()));
        assert!(written == old && written != new, "{name}");
    }
}
