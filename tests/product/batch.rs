//! Batches: what they make, how they refuse, and how they carry on.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use noisekiln::View;
use serde_json::{Value, json};

use crate::files::{read_npy, read_png};
use crate::run::*;
use crate::support::*;

const CLEAN: &str = "version = 2

[[job]]
source = \"worley\"
size = \"8x6\"
set = { output = \"edge\" }
seeds = { start = 0, count = 3 }
sweep = { octaves = [1, 3] }
random = { jitter = [0.5, 1] }
output = \"out/{seed}_{octaves}.npy\"
";

/// Many small files, and the tiles of one image.
const LONG: &str = "version = 2
[[job]]
source = 'worley'
size = 48
seeds = { count = 120 }
output = 'out/{index:04}.png'
[[job]]
source = 'fbm'
size = 400
split = '4x4'
output = 'out/tiles/{x}_{y}.exr'
";

fn manifest(path: PathBuf) -> Vec<Value> {
    fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn batch(text: &str, options: &str) -> Ran {
    run_among(&[("b.toml", text)], format!("batch b.toml {options}").trim_end())
}

fn start(folder: &Path, options: &[&str]) -> Child {
    Command::new(BINARY)
        .args(["batch", "b.toml", "--backend", "cpu"])
        .args(options)
        .current_dir(folder)
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

#[track_caller]
fn again(ran: Ran, options: &str, says: &str) -> Ran {
    let ran = ran.then(format!("batch b.toml {options}").trim_end());
    assert!(ran.err.contains(says), "{}", ran.err);
    ran
}

#[test]
fn each_file_is_what_its_manifest_line_says() {
    let ran = run_among(&[("sub/b.toml", CLEAN)], "batch sub/b.toml --contact-sheet sheet.png").ok();
    let lines = manifest(ran.path("sub/b.manifest.jsonl"));
    let mut jitters = BTreeMap::new();
    for line in &lines {
        let (seed, set, path) =
            (line["seed"].as_i64().unwrap(), &line["parameters"], ran.path("sub").join(line["file"].as_str().unwrap()));
        assert_eq!(
            (&line["file"], &line["backend"]),
            (&json!(format!("out/{seed}_{}.npy", set["octaves"])), &json!("cpu"))
        );
        let field = field(&format!("worley output=edge octaves={} jitter={}", set["octaves"], set["jitter"]));
        assert_eq!(read_npy(&path).1, on_cpu(&field, &View::new(8, 6).seed(seed)).values());
        #[cfg(unix)]
        assert_eq!(tool(Command::new("sha256sum").arg(&path))[..64], *line["sha256"].as_str().unwrap());
        let jitter = set["jitter"].as_f64().unwrap();
        assert!((0.5..=1.0).contains(&jitter) && *jitters.entry(seed).or_insert(jitter) == jitter);
    }
    assert!(lines.len() == 6 && jitters[&0] != jitters[&1]);
    let (info, levels) = read_png(&ran.path("sheet.png"));
    assert!(
        info.width > 3 * 192
            && info.height > 2 * 192
            && contrast(&levels.into_iter().map(f32::from).collect::<Vec<_>>()) > 20.0
    );
}

#[test]
fn whole_parameters_draw_whole_numbers_and_others_do_not() {
    let text = CLEAN
        .replace("sweep = { octaves = [1, 3] }\n", "")
        .replace("[0.5, 1]", "[0, 1], variant = [1, 3]")
        .replace("{octaves}", "{variant}")
        .replace("count = 3", "count = 40");
    let lines = manifest(batch(&text, "").ok().path("b.manifest.jsonl"));
    let drawn = |name: &str| {
        lines.iter().map(|line| line["parameters"][name].to_string()).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(
        (Vec::from_iter(drawn("variant")), drawn("jitter").len()),
        (vec!["1".into(), "2".into(), "3".into()], 40)
    );
}

#[test]
fn a_second_run_does_only_what_is_missing_or_changed() {
    let own = "version = 2\nnodes.a = { type = 'fbm', octaves = 2 }\nmaps = { one = 'a', two = '1 - a' }\n";
    let text = format!(
        "{CLEAN}[[job]]\nsource = 'own.toml'\nsize = 4\nsweep.a.gain = [0.4]\noutput = '{{map}}_{{a.gain}}.png'\n"
    );
    let ran = run_among(&[("b.toml", &text), ("own.toml", own)], "batch b.toml --dry-run").ok();
    assert!(ran.out.contains("two_0.4.png\tto do") && ran.out.lines().count() == 8 && ran.files() == 2, "{}", ran.out);
    let ran = again(again(ran, "", "8 written"), "", "0 written, 8 up to date");

    fs::remove_file(ran.path("out/0_1.npy")).unwrap();
    let mut damaged = fs::read(ran.path("out/1_1.npy")).unwrap();
    damaged[150] ^= 1;
    fs::write(ran.path("out/1_1.npy"), damaged).unwrap();
    fs::write(ran.path("own.toml"), format!("# a comment\n{own}")).unwrap();
    let ran = again(ran, "", "2 written, 6 up to date");
    fs::write(ran.path("own.toml"), own.replace("octaves = 2", "octaves = 3")).unwrap();
    let ran = again(ran, "", "2 written, 6 up to date");
    fs::write(ran.path("b.toml"), text.replace("count = 3", "count = 4").replace("size = 4", "size = 5")).unwrap();
    let ran = again(again(ran, "", "4 written, 6 up to date"), "--force", "10 written");
    // Of the nine renders, the first shard has five, and among them the one with two maps.
    again(again(ran, "--shard 2/2", "0 written, 4 up to date"), "--shard 1/2", "0 written, 6 up to date");
}

#[test]
fn one_failure_does_not_stop_the_rest() {
    let ran = run_among(&[("b.toml", CLEAN), ("out/1_3.npy/in the way", "")], "batch b.toml");
    assert!(
        ran.code == 1 && ran.err.contains("cannot write out/1_3.npy") && ran.err.contains("5 written"),
        "{}",
        ran.err
    );
    fs::remove_dir_all(ran.path("out/1_3.npy")).unwrap();
    again(ran, "", "1 written, 5 up to date").ok();
}

#[cfg(unix)]
#[test]
fn a_full_disk_keeps_the_old_files_and_a_later_run_finishes() {
    let ran = batch(CLEAN, "").ok();
    let before = tree(&ran.path("out"));
    fs::write(ran.path("b.toml"), CLEAN.replace("8x6", "400")).unwrap();
    let script = "trap '' XFSZ; ulimit -f 64; exec \"$0\" batch b.toml --backend cpu";
    let ran = Ran::of(Command::new("sh").args(["-c", script, BINARY]), ran.folder);
    assert!(ran.code == 1 && ran.err.contains("6 failed") && tree(&ran.path("out")) == before, "{}", ran.err);
    again(ran, "", "6 written").ok();
}

#[test]
fn a_batch_that_is_killed_again_and_again_ends_as_an_undisturbed_one() {
    let want = tree(batch(LONG, "--backend cpu").ok().folder.path());
    let (ran, mut rng, mut kills) = (batch(LONG, "--dry-run").ok(), fastrand::Rng::with_seed(6), 0);
    let size = || fs::metadata(ran.path("b.manifest.jsonl")).map_or(0, |file| file.len());
    loop {
        // A moment is counted in work done, so that the machine's speed does not matter.
        let (mut child, until) = (start(ran.folder.path(), &[]), size() + rng.u64(..3000));
        while size() <= until && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(rng.u64(..400)));
        }
        child.kill().unwrap();
        if child.wait().unwrap().success() {
            break;
        }
        kills += 1;
        assert!(kills < 1000);
        let visible = tree(&ran.path("out"))
            .into_iter()
            .filter(|(name, _)| !name.file_name().unwrap().to_string_lossy().starts_with('.'));
        visible
            .for_each(|(name, bytes)| assert!(want[&Path::new("out").join(&name)] == bytes, "{name:?} is not whole"));
    }
    let got = tree(ran.folder.path());
    assert!(
        kills >= 2 && got == want,
        "{kills} kills; {:?}",
        got.keys().filter(|name| got.get(*name) != want.get(*name)).collect::<Vec<_>>()
    );
}

#[test]
fn a_torn_manifest_line_is_redone_and_a_users_hidden_files_are_kept() {
    let ran = run_among(&[("b.toml", CLEAN), ("out/.0_1.npy.backup", "mine")], "batch b.toml").ok();
    let (want, text) = (tree(ran.folder.path()), fs::read_to_string(ran.path("b.manifest.jsonl")).unwrap());
    fs::write(ran.path("b.manifest.jsonl"), &text[..text.len() - 40]).unwrap();
    let ran = again(ran, "", "1 written, 5 up to date");
    assert!(tree(ran.folder.path()) == want && want.contains_key(Path::new("out/.0_1.npy.backup")));
}

#[test]
fn three_shards_at_once_make_exactly_the_files_of_one_run() {
    let (one, three) = (batch(LONG, "--backend cpu").ok(), batch(LONG, "--dry-run").ok());
    for mut child in ["1/3", "2/3", "3/3"].map(|shard| start(three.folder.path(), &["--shard", shard])) {
        assert!(child.wait().unwrap().success());
    }
    assert!(tree(&three.path("out")) == tree(&one.path("out")));
    let shares = [1, 2, 3].map(|k| manifest(three.path(&format!("b.manifest.{k}-of-3.jsonl"))));
    assert!(
        shares.iter().all(|share| (45..=46).contains(&share.len()) && share.iter().any(|line| line["x"].is_number()))
    );
    let sorted = |lines: Vec<Value>| lines.iter().map(Value::to_string).collect::<std::collections::BTreeSet<_>>();
    assert_eq!(sorted(shares.concat()), sorted(manifest(one.path("b.manifest.jsonl"))));
}

#[test]
fn a_value_in_a_name_stays_in_its_folder() {
    let own = "version = 2\nnodes.a = { type = 'math', expr = '1' }\n";
    let text = "version = 2\n[[job]]\nsource = 'own.toml'\nsize = 1\nsweep.a.expr = ['1/2', 'u /.9']\noutput = 'out/{{x}}/{a.expr}.png'";
    let ran = run_among(&[("b.toml", text), ("own.toml", own)], "batch b.toml").ok();
    assert_eq!(Vec::from_iter(tree(&ran.path("out")).into_keys()), ["{x}/1_2.png", "{x}/u__.9.png"].map(PathBuf::from));
}

#[test]
fn a_batch_file_as_people_save_it_makes_the_same_files() {
    let want = tree(&batch(CLEAN, "").ok().path("out"));
    for text in [
        format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN
            .replace("\"8x6\"", "[8, 6]")
            .replace("[1, 3]", "[1.0, 3.0]")
            .replace("{ start = 0, count = 3 }", "[0, 1, 2]"),
        CLEAN
            .replace("\"out/{seed}_{octaves}.npy\"", r"'out\{seed}_{octaves}.npy'")
            .replace("size", "Size")
            .replace("[[job]]", "[job]"),
    ] {
        assert!(tree(&batch(&text, "").ok().path("out")) == want, "{text}");
    }
}

#[test]
fn a_bad_batch_is_refused_at_its_line_before_anything_is_written() {
    for (from, to, place, says) in [
        ("size", "sise", "5:1", "did you mean `size`?"),
        ("8x6", "8x0", "5:8", "size must be"),
        ("\"worley", "\"worly", "4:10", "did you mean `worley`?"),
        ("\"edge", "\"egde", "6:18", "did you mean `edge`?"),
        ("[1, 3]", "[1, 99]", "8:25", "from 1 to 16"),
        ("{ octaves = [1, 3] }", "{ octaves = [1, 3], gian = [1] }", "8:29", "did you mean `gain`?"),
        ("[0.5, 1]", "[0.5, 7]", "9:21", "jitter must be"),
        ("_{octaves}", "", "10:10", "put {octaves} or {index} in the name"),
        ("{octaves}.", "{octave}.", "10:10", "did you mean `octaves`?"),
        (".npy", ".bmp", "10:10", "unknown file extension"),
        ("count = 3", "count = 1000001", "3:1", "at most 2000000"),
        ("size = \"8x6\"", "mips = true", "5:8", ".ktx2"),
        ("size = \"8x6\"", "seed = 4", "5:1", "twice"),
        ("version = 2", "version = 3", "1:11", "upgrade"),
    ] {
        let ran = batch(&CLEAN.replace(from, to), "");
        assert!(
            ran.code == 2 && ran.err.contains(&format!("b.toml:{place}")) && ran.err.contains(says) && ran.files() == 1,
            "{to}: {}",
            ran.err
        );
    }
    let twice = format!("{CLEAN}[[job]]\nsource = 'fbm'\noutput = './out/../out/2_3.npy'");
    assert!(batch(&twice, "").err.contains("job 1 writes it too"));
    for options in ["--shard 0/3", "--shard 4/3", "--manifest b.toml", "--manifest notes.txt", "--contact-sheet a.r16"]
    {
        let ran = run_among(&[("b.toml", CLEAN), ("notes.txt", "mine")], &format!("batch b.toml {options}"));
        assert!(
            ran.code == 2 && ran.files() == 2 && fs::read(ran.path("notes.txt")).unwrap() == b"mine",
            "{options}: {}",
            ran.err
        );
    }
}

#[test]
fn a_manifest_keeps_options_as_typed_and_is_not_taken_by_another_batch() {
    let job = "version = 2\n[[job]]\nsource = '007.toml'\nsize = 4\norigin = '100000000000.123456789,0'\n\
               set = { x = 2 }\nsplit = '2x1'\noutput = '{source}_{map}_{x}.npy'";
    let recipe = "version = 2\nparams.x = 1\nmaps = { 01 = 'x * u', 1 = 'x' }";
    let ran = run_among(&[("b.toml", job), ("c.toml", CLEAN), ("007.toml", recipe)], "batch b.toml --manifest m").ok();
    let ran = ran.then("batch c.toml --manifest m");
    assert!(ran.code == 2 && ran.err.contains("b.toml"), "{}", ran.err);
    let lines = manifest(ran.path("m"));
    let files: Vec<_> = lines.iter().map(|line| line["file"].as_str().unwrap()).collect();
    assert_eq!(files, ["007_01_0.npy", "007_01_1.npy", "007_1_0.npy", "007_1_1.npy"]);
    assert!(lines[0]["options"]["origin"] == "100000000000.123456789,0" && lines[0]["options"]["size"] == "4");
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through_and_a_file_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let job = "version = 2\n[[job]]\nsource = 'fbm'\nsize = 2\noutput = 'link.npy'";
    for line in ["render fbm --size 2 -o link.npy", "batch b.toml"] {
        let ran = run_among(&[("b.toml", job), ("real/a.npy", "old")], "list");
        symlink("real/a.npy", ran.path("link.npy")).unwrap();
        fs::set_permissions(ran.path("real/a.npy"), PermissionsExt::from_mode(0o600)).unwrap();
        let ran = ran.then(line).ok();
        assert!(ran.path("link.npy").is_symlink() && fs::read(ran.path("real/a.npy")).unwrap()[1..6] == *b"NUMPY");
        assert_eq!(fs::metadata(ran.path("real/a.npy")).unwrap().permissions().mode() & 0o777, 0o600, "{line}");
    }
}
