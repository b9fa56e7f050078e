//! Files as people type them: each mistake gets a message that names its cause.

use crate::files::read_npy;
use crate::run::*;

fn node(version: u32, line: &str) -> String {
    format!("version = {version}\n[nodes.ground]\ntype = 'fbm'\n{line}\n")
}

#[test]
fn a_decimal_comma_is_ambiguous() {
    for line in [
        "frequency = \"2,5\"",
        "period = '12,5'",
        "gain = '0,45'",
        "[nodes.h]\ntype = 'math'\nexpr = 'ground * 0,5'",
        "[maps]\na = 'max(ground, 0,5)'",
        "[maps]\na = 'min(ground,0,5)'",
        "[maps]\na = ['ground', '0,5']",
        "[params]\ndepth = '0,3'",
    ] {
        run_among(&[("a.toml", &node(2, line))], "check a.toml").refused("is ambiguous: write").refused("a.toml:");
    }
    run_among(&[("a.toml", &node(1, "[maps]\na = 'ground * 0,5'"))], "check a.toml")
        .refused("write 0.5 for one number");
    let batch = "version = 2\n[[job]]\nsource = 'fbm'\nset = { frequency = '2,5' }\noutput = 'a.png'";
    run_among(&[("b.toml", batch)], "batch b.toml").refused("write 2.5 for one number");
}

#[test]
fn commas_that_can_mean_only_one_thing_are_taken() {
    for line in [
        "frequency = '2, 5'",
        "frequency = '2.5,5'",
        "frequency = '1,2,3'",
        "drift = '0,1'",
        "[maps]\na = { node = 'clamp(ground, 0,1)', range = '0,1' }",
        "[maps]\na = 'ground,0,1'",
        "[maps]\na = 'max(0,1-ground) + min(ground*2,1) + length(3,4)'",
    ] {
        assert_eq!(run_among(&[("a.toml", &node(2, line))], "check a.toml").ok().err, "", "{line}");
    }
    let built = noisekiln::Recipe::builder().node("a", "fbm").with("frequency", "2,5").build().unwrap();
    built.to_string().parse::<noisekiln::Recipe>().unwrap();
}

#[test]
fn a_stored_recipe_keeps_its_two_numbers_and_is_told_so() {
    let files = [("a.toml", &*node(1, "frequency = '2,5'")), ("b.toml", &node(1, "frequency = [2, 5]"))];
    let ran = run_among(&files, "render b.toml --size 4 -o b.npy").ok().then("render a.toml --size 4 -o a.npy").ok();
    assert!(
        ran.err.contains("`2,5` is ambiguous") && read_npy(&ran.path("a.npy")) == read_npy(&ran.path("b.npy")),
        "{}",
        ran.err
    );
}

#[test]
fn what_toml_refuses_is_explained() {
    for (line, says) in [
        ("output = “sum”", "curly quote"),
        ("output = \"sum”", "curly quote"),
        ("output = ‘sum’", "curly quote"),
        ("gain\u{A0}= 0.5", "no-break"),
        ("gain =\u{A0}0.5", "no-break"),
        ("gain = 0.5\u{A0}# “so”", "no-break"),
        ("gain = 0,45", "write 0.45, not 0,45"),
        ("origin = 10,20", "[10, 20] for two"),
        ("origin = 1.5, 2", "write [1.5, 2]"),
        ("size = 64x64", "write \"64x64\""),
        ("tint = #ff0000", "write \"#ff0000\""),
        ("time: 5", "not by a colon"),
        ("x = { gain = -0,45, y = 1 }", "write -0.45"),
        ("drift = [−1, 0]", "plain minus"),
        ("output = sum", "write \"sum\""),
        ("type = fbm", "write \"fbm\""),
        ("fractal = ridged # sharp", "write \"ridged\""),
        ("warp = [a, b]", "write \"a\""),
        ("vary = True", "write true"),
        (r#"output = "out\{seed}.png""#, "backslash"),
        (r#"output = "C:\Users\a.png""#, "backslash"),
    ] {
        let text = format!("version = 2\n[nodes.ground]\n{line}\n");
        let ran = run_among(&[("a.toml", &text)], "check a.toml").refused(says).refused("a.toml:3:");
        ran.then("batch a.toml").refused(says);
    }
}
