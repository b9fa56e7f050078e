//! `noisekiln check` and `new`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use noisekiln::{Error, Plan, Recipe, View};

use super::options::open;
use super::{Outcome, say};

#[derive(clap::Args)]
pub struct Check {
    /// The recipes
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct New {
    /// A recipe or a field that `list` shows
    name: String,
    /// The file to write [default: NAME.toml]
    #[arg(short, long, value_name = "FILE")]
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
    let recipe = Recipe::open(name)?;
    let path = output.clone().unwrap_or_else(|| PathBuf::from(recipe.name()).with_extension("toml"));
    if path.symlink_metadata().is_ok() {
        return Err(Error::Invalid(format!("`{}` already exists: name another file with -o", path.display())).into());
    }
    recipe.save(&path)?;
    say(format_args!(
        "wrote {0}; to see it: noisekiln render {0} -o '{1}_{{map}}.png'",
        path.display(),
        path.with_extension("").display()
    ));
    Ok(ExitCode::SUCCESS)
}
