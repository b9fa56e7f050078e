//! Each edit by example. `src/preview/tests/sequences.rs` has them in random order.

use super::{Inlet, Outline, Role, Sketch, merge};

const STONE: &str = r##"# My stone
version = 2

[params]
gap = 0.1 # between stones

# The cells.
[nodes.cells]
type = "worley"

[nodes.height]
type = "math"
expr = 'smoothstep(0, gap,   cells.border) * 0.8'

[nodes.paint]
type = "ramp"
input = "height"
colormap = "fire"

[maps]
color = "paint"
height = { node = "height", kind = "height" }
"##;

fn sketch(text: &str) -> Sketch {
    Sketch::empty().with_text(text.into()).unwrap()
}

fn inlet(node: &str, key: &str, reference: Option<&str>) -> Inlet {
    Inlet { card: Role::Node.named(node), key: key.into(), reference: reference.map(Into::into) }
}

#[test]
fn a_rename_changes_the_name_and_its_uses_and_nothing_else() {
    let outline = Outline::new(STONE).unwrap();
    let renamed = |role: Role, old, new| outline.rename(&role.named(old), new);
    assert_eq!(renamed(Role::Knob, "gap", "joint").unwrap(), STONE.replace("gap", "joint"));
    let expected = STONE.replace("nodes.cells", "nodes.stones").replace("cells.border", "stones.border");
    assert_eq!(renamed(Role::Node, "cells", "stones").unwrap(), expected);
    assert_eq!(renamed(Role::Map, "height", "bump").unwrap(), STONE.replace("\nheight = ", "\nbump = "));
    for bad in ["gap", "x", "2", "a b", "a\"", ""] {
        assert!(renamed(Role::Node, "cells", bad).is_err(), "{bad}");
    }
}

#[test]
fn a_rename_follows_a_name_into_escapes_lists_and_settings_but_not_into_a_word() {
    let text = r#"version = 2
nodes.edge = { type = "worley", output = "edge" }
nodes.a = { type = "perlin", warp = ["edge", "1 -\tedge"] }
nodes.b = { type = "recipe", source = "dirt", set = { amount = "edge * a" } }
"#;
    let renamed = sketch(&Outline::new(text).unwrap().rename(&Role::Node.named("edge"), "rim").unwrap());
    assert_eq!((renamed.text().matches("rim").count(), renamed.text().matches("edge").count()), (4, 1));
    assert_eq!(renamed.problems, []);
}

#[test]
fn a_loop_and_the_wrong_channels_are_refused_with_the_reason() {
    let stone = sketch(STONE);
    let why = |from: &str, to: Inlet| stone.connect(from, &to).unwrap_err().to_string();
    assert!(why("paint", inlet("height", "expr", Some("gap"))).contains("loop"));
    assert!(why("cells", inlet("cells", "warp", None)).contains("loop"));
    assert!(why("cells.to_point", inlet("paint", "input", Some("height"))).contains("one channel"));
    // The expression could take it, but the ramp after it could not.
    assert!(why("cells.to_point", inlet("height", "expr", None)).contains("In `paint`"));
    let rewired = stone.connect("cells.f2", &inlet("height", "expr", Some("cells.border")));
    assert_eq!(rewired.unwrap(), STONE.replace("cells.border", "cells.f2"));
}

#[test]
fn two_wires_make_a_warp_and_cutting_them_takes_it_away() {
    let text = "version = 2\nnodes.a.type = 'perlin'\nnodes.b.type = 'fbm'\n\n[nodes.c]\ntype = 'worley'\n";
    let wire = |text: &str, from| sketch(text).connect(from, &inlet("c", "warp", None)).unwrap();
    let both = wire(&wire(text, "a"), "b");
    assert_eq!(both, format!("{text}warp = [\"a\", \"b\"]\n"));
    let cut = |text: &str, from| Outline::new(text).unwrap().disconnect(&inlet("c", "warp", Some(from))).unwrap();
    assert_eq!(cut(&cut(&both, "a"), "b"), text);
}

#[test]
fn a_half_built_recipe_marks_the_place_and_keeps_what_works() {
    let broken = sketch(&STONE.replace("cells.border", "sells.border"));
    let [problem] = &broken.problems[..] else { panic!("{:?}", broken.problems) };
    assert_eq!(
        (&*problem.card.name, problem.key.as_deref(), problem.within.clone()),
        ("height", Some("expr"), Some(21..26))
    );
    let works = |name| broken.digest(&Role::Node.named(name)).is_some();
    assert_eq!(["cells", "height", "paint"].map(works), [true, false, false]);
    assert!(broken.maps().is_empty() && broken.whole().is_err());
}

#[test]
fn an_edit_changes_the_digests_of_only_the_cards_after_it() {
    let (before, after) = (sketch(STONE), sketch(&STONE.replace("0.1", "0.2")));
    let is_same = |name| before.digest(&Role::Node.named(name)) == after.digest(&Role::Node.named(name));
    assert_eq!(["cells", "height", "paint"].map(is_same), [true, false, false]);
    assert_eq!(after.settings_from(&before), Some(vec![("gap".into(), "0.2".into())]));
    assert_eq!(sketch(&STONE.replace("color = ", "albedo = ")).settings_from(&before), None);
}

#[test]
fn a_number_becomes_a_knob_and_deleting_that_brings_it_back() {
    let outline = Outline::new(STONE).unwrap();
    let (text, knob) = outline.make_knob(&Role::Node.named("height"), "expr", Some(1)).unwrap();
    assert!(text.contains("height_amount = { default = 0.8 }\n") && text.contains("* height_amount'"), "{text}");
    assert_eq!(Outline::new(&text).unwrap().delete(&[knob]).unwrap(), STONE);
    let (text, _) = outline.make_knob(&Role::Node.named("cells"), "octaves", None).unwrap();
    assert!(text.contains("octaves = { default = 1, min = 1, max = 16 }"), "{text}");
    assert_eq!(sketch(&text).problems, []);
    let (text, _) = outline.make_knob(&Role::Node.named("cells"), "warp_strength", None).unwrap();
    assert!(text.contains("warp_strength = { default = 1 }"), "{text}");
}

#[test]
fn a_copy_is_wired_among_itself_and_shares_the_knobs() {
    let outline = Outline::new(STONE).unwrap();
    let copy = outline.copy(&["cells", "height"].map(|name| (Role::Node.named(name), Some([10.0, 20.0]))));
    let (text, added) = outline.paste(&copy, [300.0, 0.0]).unwrap();
    assert_eq!(added, ["cells2", "height2"].map(|name| Role::Node.named(name)));
    assert!(text.contains("\n# The cells.\n[nodes.cells2]") && text.contains("gap,   cells2.border"), "{text}");
    assert!(text.ends_with("\n[layout]\ncells2 = [300, 0]\nheight2 = [300, 0]\n"), "{text}");
    assert_eq!(Outline::new(&text).unwrap().delete(&added).unwrap(), STONE);
    assert!(sketch(&Sketch::empty().outline.paste(&copy, [0.0; 2]).unwrap().0).whole().is_ok());
    assert!(outline.paste("rm -rf", [0.0; 2]).is_err());
}

#[test]
fn a_merge_keeps_both_sides_and_names_what_it_could_not() {
    let mine =
        STONE.replace("0.1", "0.2").replace("fire", "ice").replace("[maps]", "[nodes.more]\ntype = \"hex\"\n\n[maps]");
    let theirs = STONE.replace("0.1", "0.3").replace("The cells", "Stones");
    let (merged, lost) = merge(STONE, &mine, &theirs);
    assert_eq!((merged, lost), (mine.replace("0.2", "0.3").replace("The cells", "Stones"), vec!["gap".into()]));
}

#[test]
fn completion_offers_names_functions_and_outputs_but_no_loop() {
    let stone = sketch(STONE);
    let offered =
        |typed| Vec::from_iter(stone.completions(&Role::Node.named("height"), typed).into_iter().map(|it| it.text));
    assert_eq!(offered("1 + ce"), ["cells", "ceil("]);
    assert_eq!(offered("cells.bo"), ["border"]);
    assert!(offered("pai").is_empty() && offered("#ce").is_empty() && offered("gap").is_empty());
}

#[test]
fn a_merge_keeps_a_renamed_map_first() {
    let (mine, edit) = (STONE.replace("color = ", "albedo = "), |text: &str| text.replace("fire", "ice"));
    assert_eq!(merge(STONE, &mine, &edit(STONE)).0, edit(&mine));
}

#[test]
fn a_deleted_node_is_replaced_by_one_that_takes_its_name() {
    let cells = Role::Node.named("cells");
    let broken = Outline::new(&Outline::new(STONE).unwrap().delete(&[cells]).unwrap()).unwrap();
    let (text, new) = broken.add_node(crate::recipe::NodeInfo::named("worley"), "new", &[], None);
    assert!(sketch(&text).whole().is_err());
    assert!(sketch(&Outline::new(&text).unwrap().rename(&new, "cells").unwrap()).whole().is_ok());
}

#[test]
fn a_deleted_knob_leaves_its_value_or_is_refused_and_a_new_wire_keeps_an_expression() {
    let text = "version = 2\nparams = { on = true, tint = '#ff8800', list = [1, 0, 0] }\nmaps = { a = 'tint.r', b = 'on * list.r' }\n";
    let deleted = |knob| Outline::new(text).unwrap().delete(&[Role::Knob.named(knob)]);
    assert!(deleted("tint").unwrap().contains("'#ff8800.r'") && deleted("on").unwrap().contains("'1 * list.r'"));
    assert!(deleted("list").is_err());
    let map = Inlet { card: Role::Map.named("b"), key: "node".into(), reference: None };
    assert!(sketch(text).connect("tint", &map).unwrap().contains("on * list.r + tint"));
}

#[test]
fn a_copy_names_the_same_file_in_another_folder() {
    let folder = tempfile::tempdir().unwrap();
    let [here, there] = ["a.toml", "deep/b.toml"].map(|name| Sketch::empty_at(&folder.path().join(name)));
    let here = here.with_text("version = 2\nnodes.m = { type = 'image', file = 'mask.png' }".into()).unwrap();
    let copy = here.copy(&[(Role::Node.named("m"), None)]);
    assert!(there.paste(&copy, [0.0; 2]).unwrap().0.contains("\"../mask.png\""));
}
