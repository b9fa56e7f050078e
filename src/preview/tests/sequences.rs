//! Edits in random order, on files in several styles.

use std::fs;

use fastrand::Rng;

use crate::preview::state::Document;
use crate::recipe::editing::{Inlet, Outline, Role, Sketch};
use crate::{Recipe, Result, node_types};

const STYLES: [&str; 4] = [
    "version = 2\n",
    "\u{FEFF}# Mine\r\nversion = 2 # the newest\r\nparams.k = 0.5\r\nnodes.a.type = 'perlin'\r\nnodes.b = { type = 'math', expr = \"\"\"\r\na\r\n * k\"\"\" }\r\n",
    "version = 2\nParams = { k = { default = true } }\nNODES = { a = { Type = 'worley' }, b = { type = 'ramp', input = \"a\\t+ k\", colormap = 'ice' } }\nmaps = { m = 'b' }",
    "version = 2\n[maps.m]\nnode = 'r'\n\n[nodes]\n# First\na = { type = 'fbm' } # noise\n\n[nodes.r]\ntype = 'recipe'\nsource = 'dirt'\n[nodes.r.set]\namount = 'a'\n\n# The end\n",
];
const VALUES: [&str; 10] = ["2", "0.25", "-", "a", "a.border", "1 +", "[1, 2]", "#ff8800", "\"]\n[x", "k * a + 3"];
const NAMES: [&str; 7] = ["a", "k", "größe", "new", "height", "u", "two words"];

fn edit(sketch: &Sketch, rng: &mut Rng) -> Result<String> {
    let (outline, place) = (&sketch.outline, [rng.f32() * 900.0, rng.f32() * -900.0]);
    let info = rng.choice(node_types()).unwrap();
    let (Some(card), Some(other)) = (rng.choice(&outline.cards), rng.choice(&outline.cards)) else {
        return Ok(outline.add_node(info, info.name, &[], None).0);
    };
    let own = rng.choice(&card.keys);
    let key = rng
        .choice(card.keys_for(Role::Knob))
        .filter(|_| rng.bool())
        .or(own.map(|key| key.name.as_str()))
        .unwrap_or("seed");
    let reference = card.key(key).and_then(|key| rng.choice(&key.uses)).map(|used| used.reference.text().into());
    let inlet = Inlet { card: card.id.clone(), key: key.into(), reference };
    match rng.u8(..14) {
        0 | 1 => Ok(outline.add_node(info, info.name, &[], Some(place)).0),
        2 => Ok(outline.add_knob(None).0),
        3 => outline.set(&card.id, &[(key.into(), rng.choice(VALUES).unwrap().into())]),
        4..=6 => sketch.connect(&other.id.name, &inlet),
        7 => outline.disconnect(&inlet),
        8 => outline.rename(&card.id, rng.choice(NAMES).unwrap()),
        9 => outline.delete(std::slice::from_ref(&card.id)),
        10 => outline
            .paste(&outline.copy(&[(card.id.clone(), Some(place)), (other.id.clone(), None)]), place)
            .map(|it| it.0),
        11 => Ok(outline.make_map(rng.choice(NAMES).unwrap(), &card.id.name).0),
        12 => outline.make_knob(&card.id, key, rng.bool().then_some(0)).map(|it| it.0),
        _ => Ok(if rng.u8(..4) == 0 { outline.tidy() } else { outline.place(&[(card.id.clone(), place)]) }),
    }
}

#[test]
fn any_edits_leave_a_file_that_opens_and_undoing_them_restores_its_bytes() {
    let (folder, mut counts) = (tempfile::tempdir().unwrap(), [0; 2]);
    let bundled = ["marble", "brick-wall"].map(|name| Recipe::open(name).unwrap().to_string());
    for (seed, original) in (0..48).zip(STYLES.into_iter().chain(bundled.iter().map(String::as_str)).cycle()) {
        let (path, rng) = (folder.path().join(format!("{seed}.toml")), &mut Rng::with_seed(seed));
        fs::write(&path, original).unwrap();
        let mut document = Document::open(&path).unwrap();
        let save = |document: &mut Document| document.save(&path, &document.draft().view.clone(), false).unwrap();
        for step in 0..24 {
            let Ok(text) = edit(&document.draft().sketch, rng) else { continue };
            document.change(
                document.draft().with_text(text.clone()).unwrap_or_else(|error| panic!("{seed}: {error}\n{text}")),
            );
            document.end_gesture();
            let is_whole = document.draft().sketch.whole().is_ok();
            assert_eq!(is_whole, text.parse::<Recipe>().is_ok(), "{seed}: {text}");
            counts[usize::from(is_whole)] += 1;
            if step % 12 == 11 {
                save(&mut document);
                assert_eq!(Document::open(&path).unwrap().draft().text(), document.draft().text(), "{seed}");
            }
        }
        while document.can_undo() {
            document.undo().unwrap();
        }
        save(&mut document);
        assert_eq!(fs::read_to_string(&path).unwrap(), original, "{seed}");
    }
    assert!(counts.iter().all(|&count| count > 100), "{counts:?} were half built, and whole");
}

#[test]
fn renaming_every_knob_and_node_of_a_bundled_recipe_changes_no_term() {
    for name in Recipe::bundled() {
        let recipe = Recipe::open(name).unwrap();
        let first = Outline::new(&recipe.to_string()).unwrap();
        let cards = first.cards.iter().filter(|card| card.id.role != Role::Map).enumerate();
        let renamed = cards.fold(recipe.to_string(), |text, (n, card)| {
            Outline::new(&text).unwrap().rename(&card.id, &format!("n{n}")).unwrap()
        });
        let terms = |recipe: &Recipe| format!("{:?}", Vec::from_iter(recipe.contents().graph.terms.iter()));
        assert!(terms(&renamed.parse().unwrap()) == terms(&recipe), "{name}");
    }
}
