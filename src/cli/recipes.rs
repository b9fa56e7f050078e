//! `noisekiln check` and `new`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::disk::{Paths, write_file};
use crate::{Batch, Error, Plan, Recipe, View};

use super::options::open;
use super::{Outcome, godot_noise, parse, say};

#[derive(clap::Args)]
pub struct Check {
    /// The recipes
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct New {
    /// A recipe or a field that `list` shows, an image that carries one, a recipe or batch file of any version, or a Godot noise's .tres
    name: String,
    /// The file to write [default: NAME.toml]
    #[arg(short, long, value_name = "FILE", value_parser = parse::path())]
    output: Option<PathBuf>,
}

/// Checks each map against the recipe's own view.
pub fn check(Check { files }: &Check, out: &mut dyn Write) -> Outcome {
    let mut code = ExitCode::SUCCESS;
    for file in files {
        let checked = open(file).and_then(|recipe| {
            let plans = recipe.maps().iter().map(|map| Plan::of_map(&recipe, &map.name, &View::default()));
            Ok((plans.collect::<Result<Vec<_>, _>>()?, recipe))
        });
        match checked {
            Ok((plans, recipe)) => {
                super::options::say_notes(&plans);
                let maps: Vec<_> = recipe.maps().iter().map(|map| format!("{} ({})", map.name, map.kind)).collect();
                writeln!(out, "{}: ok; maps: {}", file.display(), maps.join(", "))?;
            }
            Err(error @ Error::Invalid(_)) => {
                say(format_args!("error: {error}"));
                code = ExitCode::from(2);
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(code)
}

pub fn new(New { name, output }: &New) -> Outcome {
    let is_godots = Path::new(name).extension().is_some_and(|it| it.eq_ignore_ascii_case("tres") || it == "tscn");
    if !is_godots && let Some(text) = Batch::migrated(Paths::typed(name))? {
        let path = write_new(name, output.as_deref(), |_| text)?;
        say(format_args!("wrote {0}; to run it: noisekiln batch {0}", path.display()));
        let folder = |file: &Path| Some(file.canonicalize().ok()?.parent()?.to_owned());
        if folder(&path) != folder(&Paths::typed(name)) {
            say(format_args!("note: its sources and outputs start from its own folder, which is not the old one's"));
        }
        return Ok(ExitCode::SUCCESS);
    }
    let path = match open(name) {
        _ if is_godots => {
            let (recipe, notes) = godot_noise::convert(&Paths::typed(name))?;
            super::options::say_once(&notes);
            write_new(name, output.as_deref(), |_| recipe.to_string())?
        }
        Ok(recipe) => write_new(recipe.name(), output.as_deref(), |path| recipe.text_for(path))?,
        // A recipe in an image may need files, which it can read only once it is in a file of its own.
        Err(error) => {
            let text = Recipe::carried_text(&Paths::typed(name)).ok_or(error)?;
            write_new(name, output.as_deref(), |_| text)?
        }
    };
    say(format_args!(
        "wrote {0}; to see it: noisekiln render {0} -o '{1}_{{map}}.png'",
        path.display(),
        path.with_extension("").display()
    ));
    // What a migration or an image adds can take a text past the limit on a file's length.
    if let Err(error) = Recipe::load(&path) {
        say(format_args!("note: it does not open as it stands: {error}"));
    }
    Ok(ExitCode::SUCCESS)
}

/// Replaces no file. Without a path, it goes by the source's name.
fn write_new(source: &str, path: Option<&Path>, text: impl FnOnce(&Path) -> String) -> Result<PathBuf, Error> {
    let path = path.map_or_else(|| Path::new(source).with_extension("toml"), Into::into);
    Paths::default().write_unless_foreign(&path, "`new` replaces no file", |_| false)?;
    write_file(&path, text(&path)).map(|()| path)
}
