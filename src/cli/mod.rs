//! Arguments in, messages out. Bad input exits 2, and a failure at run time exits 1.

mod batch;
mod bench;
mod describe;
mod file_options;
mod godot_noise;
mod options;
mod parse;
mod points;
#[cfg(feature = "preview")]
mod preview;
mod progress;
mod recipes;
mod render;
mod sample;
mod schema;
mod shader;
mod table;
mod verify;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use crate::Error;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser};

const EXAMPLES: &str = "\
Examples:
  noisekiln render voronoi -o voronoi.png
  noisekiln render perlin --set octaves=6 --seamless --size 1024 -o height.png
  noisekiln render cobblestone --size 1024 -o 'cobblestone_{map}.png'
  noisekiln render mountains --map height --for unity --size 2049 --split 2x2 -o 'land_{x}_{y}.raw'
  noisekiln sample worley --at 1e9,-2.5
  noisekiln describe worley";

/// Procedural noise that gives the same answer on the GPU and the CPU, anywhere in an endless world.
#[derive(Parser)]
#[command(name = "noisekiln", version, after_help = EXAMPLES, args_override_self = true)]
enum Command {
    /// Render a field or a recipe to a file, to tiles or to frames
    Render(render::Args),
    /// Run the many renders of a batch file, or what is left of them
    Batch(batch::Args),
    /// Find and tune a look in a window
    #[cfg(feature = "preview")]
    Preview(preview::Args),
    /// Print a field's or a recipe's values at points, a line for each
    Sample(sample::Args),
    /// List where a `points` node puts its trees or rocks in a box, with any maps' values there
    Points(points::Args),
    /// Hold the GPU and CPU backends to the reference, for one field or recipe, or for all
    Verify(verify::Args),
    /// Time the rendering of a field or a recipe
    Bench(bench::Args),
    /// Write a field or a recipe as shader code, for your own engine
    Shader(shader::Args),
    /// List the fields, the bundled recipes and the types of node
    List,
    /// Show the parameters of a field or a type of node, or a recipe's knobs and maps
    Describe(describe::Args),
    /// Copy out a bundled recipe, to make it your own; bring an older recipe or batch file up to date; or convert a Godot FastNoiseLite
    New(recipes::New),
    /// Check recipes without rendering them
    Check(recipes::Check),
    /// Print a JSON schema of recipes, for editors
    Schema,
    /// List the GPU adapters, best first
    Adapters,
    /// Print a shell's completion script
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Library(#[from] Error),
    #[error("cannot write to standard output: {0}")]
    Output(#[from] io::Error),
}

type Outcome = Result<ExitCode, Failure>;

/// Writes a line on stderr. Unlike `eprintln!`, it does not panic if that is closed.
fn say(message: impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "{message}");
}

/// Runs the `noisekiln` command, and returns the status to exit with. The first argument is the program's name. Unlike the rest
/// of the library it prints, and for `--help` or a bad argument it exits.
pub fn run_command(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let out = &mut io::stdout().lock();
    let outcome = match Command::try_parse_from(arguments).unwrap_or_else(|error| with_hint(error).exit()) {
        Command::Render(args) => render::run(&args),
        Command::Batch(args) => batch::run(&args, out),
        #[cfg(feature = "preview")]
        Command::Preview(args) => preview::run(args),
        Command::Sample(args) => sample::run(&args, out),
        Command::Points(args) => points::run(&args, out),
        Command::Verify(args) => verify::run(&args, out),
        Command::Bench(args) => bench::run(&args, out),
        Command::Shader(args) => shader::run(&args),
        Command::List => describe::list(out),
        Command::Describe(args) => describe::run(&args, out),
        Command::New(args) => recipes::new(&args),
        Command::Check(args) => recipes::check(&args, out),
        Command::Schema => schema::run(out),
        Command::Adapters => describe::adapters(out),
        Command::Completions { shell } => completions(shell, out),
    };
    _ = out.flush();
    let number = |code: ExitCode| (0..=2).find(|&number| ExitCode::from(number) == code).unwrap_or(1);
    outcome.map(number).unwrap_or_else(|failure| {
        // A reader such as `head` that has seen enough needs no message.
        if !matches!(&failure, Failure::Output(error) if error.kind() == io::ErrorKind::BrokenPipe) {
            say(format_args!("error: {failure}"));
        }
        if matches!(failure, Failure::Library(Error::Invalid(_) | Error::Target(_))) { 2 } else { 1 }
    })
}

/// Replaces clap's guess for the mistakes that people are likeliest to make.
fn with_hint(mut error: clap::Error) -> clap::Error {
    let typed = error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument);
    let typed = typed.map(ToString::to_string).unwrap_or_default();
    let is_parameter = |name: &&str| {
        crate::node_types().iter().flat_map(|info| &info.params).any(|param| param.name == name.replace('-', "_"))
    };
    let hint = match typed.strip_prefix("--").filter(is_parameter) {
        Some(name) => format!("a field's parameter is given as '--set {name}=VALUE'"),
        None if typed.starts_with("--til") => "to make an image tile, use '--seamless'".into(),
        None if crate::View::default().set("seamless", &typed).is_ok() => {
            format!("axes are given as '--seamless={typed}'")
        }
        None => return error,
    };
    error.remove(ContextKind::SuggestedArg);
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![hint.into()]));
    error
}

fn completions(shell: clap_complete::Shell, out: &mut dyn Write) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "noisekiln", &mut script);
    out.write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
