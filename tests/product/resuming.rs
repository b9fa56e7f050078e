//! A batch that carries on after an edit ends as one that starts afresh, and a batch that is too large is refused.

use std::fs;

use fastrand::Rng;

use crate::run::*;

/// For each part of a job or of its recipe, the ways to write it.
const JOB: [&[&str]; 9] = [
    &[
        "output = 'c_0.png'",
        "output = 'c_{frame}.png'",
        "output = 'c_{map}.png'",
        "output = 'c_color.png'",
        "output = '{index}_{map}.png'",
        "output = '{seed}_{n.octaves}.png'",
    ],
    &["", "frames = 4", "frames = 2", "fps = 2\nloop = 1"],
    &["", "range = [0.2, 0.6]", "range = { height = [0, 2] }"],
    &["", "map = 'color'", "map = 'height'"],
    &["sweep.n.octaves = [2]", "sweep.n.octaves = [2, 3]", "sweep.n.octaves = [1, 2, 3]"],
    &["", "seeds = [1]", "seeds = [0, 1]"],
    &["size = 4", "size = '4x4'", "size = 5"],
    &["", "pixel = 'u16'", "for = 'unreal'", "embed_recipe = true", "compression = 'small'"],
    &["source = 'a.toml'", "source = './a.toml'"],
];
const RECIPE: [&[&str]; 3] = [
    &[
        "nodes.n = { type = 'fbm', evolve = 1 }",
        "nodes.n = { type = 'fbm', evolve = 2 }",
        "nodes.n = { type = 'fbm', evolve = 1 } # a",
    ],
    &[
        "maps = { color = 'n * #f80', height = 'n' }",
        "maps = { height = 'n', color = 'n * #f80' }",
        "maps = { color = 'n * #f80', height = 'n * n' }",
    ],
    &["", "view.seed = 1", "view.scale = 2"],
];

/// The batch file and its recipe, for one choice of each part.
fn texts(choices: &[usize]) -> [String; 2] {
    let lines: Vec<_> = JOB.iter().chain(&RECIPE).zip(choices).map(|(ways, &choice)| ways[choice]).collect();
    let (job, recipe) = lines.split_at(JOB.len());
    [format!("version = 2\n[[job]]\n{}\n", job.join("\n")), format!("version = 2\n{}\n", recipe.join("\n"))]
}

/// Runs the batch where an earlier one has run, and checks it against a forced run. It is false if that is refused.
fn resumes(ran: Ran, [batch, recipe]: &[String; 2]) -> (Ran, bool) {
    fs::write(ran.path("b.toml"), batch).unwrap();
    fs::write(ran.path("a.toml"), recipe).unwrap();
    let ran = ran.then("batch b.toml");
    if ran.code == 2 {
        return (ran, false);
    }
    let resumed = tree(ran.folder.path());
    let ran = ran.ok().then("batch b.toml --force").ok();
    let forced = tree(ran.folder.path());
    let differing: Vec<_> = forced.keys().filter(|name| forced.get(*name) != resumed.get(*name)).collect();
    assert!(differing.is_empty(), "{differing:?} after an edit to:\n{batch}\n{recipe}");
    (ran, true)
}

#[test]
fn after_any_edit_a_resumed_batch_equals_a_forced_one() {
    let counts: Vec<_> = JOB.iter().chain(&RECIPE).map(|ways| ways.len()).collect();
    let (mut rng, mut choices, mut ran, mut runs) = (Rng::with_seed(14), vec![0; counts.len()], run("list"), 0);
    for _ in 0..200 * crate::random::soak() {
        let (mut edited, part, is_run);
        (edited, part) = (choices.clone(), rng.usize(..counts.len()));
        edited[part] = rng.usize(..counts[part]);
        (ran, is_run) = resumes(ran, &texts(&edited));
        if is_run {
            (choices, runs) = (edited, runs + 1);
        }
    }
    assert!(runs > 100, "{runs}");
}

#[test]
fn an_edit_that_keeps_a_files_name_and_changes_its_meaning_is_noticed() {
    let with = |changes: &[(usize, usize)]| {
        let mut choices = [0; JOB.len() + RECIPE.len()];
        changes.iter().for_each(|&(part, choice)| choices[part] = choice);
        texts(&choices)
    };
    for steps in [
        // An animation becomes frame 0.
        [with(&[(1, 1)]), with(&[(1, 1), (0, 1)])],
        // The range goes from the colour to the height.
        [with(&[(2, 1), (0, 3)]), with(&[(2, 1), (0, 2)])],
        // A sweep grows at its start, which renumbers it.
        [with(&[(0, 5), (4, 1)]), with(&[(0, 5), (4, 2)])],
    ] {
        steps.iter().fold(run("list"), |ran, texts| {
            let (ran, is_run) = resumes(ran, texts);
            assert!(is_run, "{}", ran.err);
            ran
        });
    }
}

#[test]
fn a_dry_run_says_why_each_file_is_to_do() {
    let batch = "version = 2\n[[job]]\nsource = 'a.toml'\nsize = 4\noutput = '{map}.png'";
    let recipe = "version = 2\nmaps = { kept = 'u', gone = 'u', damaged = 'u', edited = 'u' }";
    let ran = run_among(&[("b.toml", batch), ("a.toml", recipe)], "batch b.toml").ok();
    fs::remove_file(ran.path("gone.png")).unwrap();
    fs::write(ran.path("damaged.png"), "other").unwrap();
    fs::write(ran.path("new.png"), "other").unwrap();
    fs::write(ran.path("a.toml"), recipe.replace("edited = 'u'", "edited = 'v', new = 'u'")).unwrap();
    let ran = ran.then("batch b.toml --dry-run").ok();
    assert_eq!(
        ran.out.lines().map(|line| line.split('\t').nth(3).unwrap_or("")).collect::<Vec<_>>(),
        ["", "missing", "the file was changed", "its recipe or settings changed", "not in the manifest"]
    );
}

#[test]
fn a_parameter_is_set_once_however_it_is_spelt() {
    for other in
        ["random = { worley.jitter = [0.5, 1] }", "random = { Jitter = [0.5, 1] }", "set = { 'Worley.JITTER' = 1 }"]
    {
        let text = format!(
            "version = 2\n[[job]]\nsource = 'worley'\nsweep = {{ jitter = [0, 0.5, 1] }}\n{other}\noutput = '{{index}}.png'"
        );
        assert_eq!(run_among(&[("b.toml", &text)], "batch b.toml").refused("twice").files(), 1);
    }
}

/// Were each render checked before the files were counted, these would take hours.
#[test]
fn too_many_files_are_refused_however_they_multiply() {
    let thousand = (0..1000).map(|n| (f64::from(n) / 1000.0).to_string()).collect::<Vec<_>>().join(", ");
    for more in [
        "output = '{index}_{map}.png'",
        "split = 2\noutput = '{index}_{x}_{y}.png'",
        "sweep.frames = [1, 2]\noutput = '{index}_{frame}.png'",
    ] {
        let text = format!(
            "version = 2\n[[job]]\nsource = 'cobblestone'\nsweep.moss = [{thousand}]\nsweep.relief = [{thousand}]\n{more}"
        );
        run_among(&[("b.toml", &text)], "batch b.toml --dry-run").refused("at most 2000000 files");
    }
    run("render cobblestone --size 1000 --split 1000x1000 -o {map}_{x}_{y}.png").refused("at most 2000000 files");
}
