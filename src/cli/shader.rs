//! `noisekiln shader`.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::disk::{Paths, write_file};
use crate::{Error, Format, Function, Kernel, Language, Plan, Target};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::options::{Subject, paths_reading, say_notes};
use super::{Outcome, parse, say};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// A function of position and time, to call from your own shader
    Function,
    /// The compute kernel, with its block and dispatch size in a JSON file beside it
    Kernel,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Into {
    Texture2d,
    Texture3d,
    Buffer,
}

#[derive(clap::Args)]
pub struct Args {
    /// A field or a recipe that `list` shows, or a recipe's file
    #[arg(value_name = "FIELD|RECIPE")]
    source: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE", value_parser = parse::path())]
    output: PathBuf,
    /// What to write
    #[arg(long, default_value = "function", ignore_case = true)]
    kind: Kind,
    /// The language [default: by the file's extension, or else wgsl]
    #[arg(long, value_name = "wgsl|glsl|hlsl|msl|spirv")]
    lang: Option<Language>,
    /// What a function's names start with [default: the field's or recipe's name]
    #[arg(long, value_name = "NAME")]
    prefix: Option<String>,
    /// What a kernel writes to [default: texture2d, or texture3d for a volume]
    #[arg(long, ignore_case = true)]
    target: Option<Into>,
    /// The format of a kernel's texture [default: r32float for one channel, or else rgba32float]
    #[arg(long, value_name = "r32float|rgba32float|rgba16float|rgba8unorm")]
    format: Option<Format>,
    #[command(flatten)]
    subject: Subject,
}

fn invalid(message: &str) -> super::Failure {
    Error::Invalid(message.into()).into()
}

fn language_of(path: &Path) -> Language {
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "comp" | "frag" | "vert" | "gdshaderinc" => Language::Glsl,
        "ush" | "usf" | "hlsli" | "cginc" | "compute" => Language::Hlsl,
        "metal" => Language::Msl,
        "spv" => Language::Spirv,
        other => other.parse().unwrap_or(Language::Wgsl),
    }
}

/// The words of a file's name that a shader's names can hold.
fn default_prefix(name: &str) -> String {
    let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy();
    let words: Vec<_> =
        stem.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    Some(words.join("_")).filter(|prefix| prefix.starts_with(char::is_alphabetic)).unwrap_or("noise".into())
}

pub fn run(args: &Args) -> Outcome {
    let request = args.subject.request(&args.source)?;
    let (plan, language) = (request.plan()?, args.lang.unwrap_or(language_of(&args.output)));
    if !args.subject.range.is_empty() && request.colormap.is_none() && args.format != Some(Format::Rgba8Unorm) {
        return Err(invalid("a shader maps no range: --range is for --colormap, or --format rgba8unorm"));
    }
    if args.output.to_string_lossy().contains("{map}") {
        return Err(invalid("a shader holds one map: pick it with --map, and take {map} out of the name"));
    }
    let mut paths = paths_reading(&request.recipe)?;
    paths.write(&args.output)?;
    say_notes([&plan]);
    if args.kind == Kind::Kernel {
        return kernel(args, &plan, language, paths);
    } else if args.target.is_some() || args.format.is_some() {
        return Err(invalid("--target and --format are for --kind kernel"));
    }
    let prefix = args.prefix.clone().unwrap_or_else(|| default_prefix(request.recipe.name()));
    write_file(&args.output, Function::new(&plan, &prefix)?.translate(language)?)?;
    say(format_args!("{}: call {prefix}_at(position, time), in {language}", args.output.display()));
    Ok(ExitCode::SUCCESS)
}

fn kernel(args: &Args, plan: &Plan, language: Language, mut paths: Paths) -> Outcome {
    let (format, sidecar) =
        (if plan.channels() == 1 { Format::R32Float } else { Format::Rgba32Float }, args.output.with_extension("json"));
    let format = args.format.unwrap_or(format);
    let (target, binding) = match args.target.unwrap_or(if plan.is_volume() {
        Into::Texture3d
    } else {
        Into::Texture2d
    }) {
        _ if args.prefix.is_some() => return Err(invalid("--prefix is for a function: a kernel is a whole module")),
        Into::Buffer if args.format.is_some() => return Err(invalid("--format is for a texture: a buffer holds f32s")),
        Into::Buffer => (Target::Buffer, json!({ "binding": 1, "type": "buffer" })),
        Into::Texture2d => {
            (Target::Texture2d(format), json!({ "binding": 1, "type": "texture2d", "format": format.to_string() }))
        }
        Into::Texture3d => {
            (Target::Texture3d(format), json!({ "binding": 1, "type": "texture3d", "format": format.to_string() }))
        }
    };
    let kernel = Kernel::new(plan, target)?;
    let (dispatch, code) = (kernel.dispatch(plan, [0; 3])?, kernel.translate(language)?);
    let mut description = json!({
        "kernel": args.output.file_name().unwrap_or_default().to_string_lossy(),
        "language": language.to_string(),
        "entry_point": if language == Language::Glsl { "main" } else { kernel.entry_point() },
        "size": plan.size(),
        "channels": plan.channels(),
        "kind": plan.kind().to_string(),
        "range": plan.range(),
        "workgroup_size": kernel.workgroup_size(),
        "workgroups": dispatch.workgroups,
        "bindings": [{ "binding": 0, "type": if kernel.block_is_uniform() { "uniform" } else { "read-only-storage" } }, binding],
        "block": bytemuck::pod_collect_to_vec::<u8, u32>(&dispatch.block),
    });
    description["checksum"] = checksum(&description).into();
    let why =
        "the kernel's description would replace it, but it is edited, or is another kernel's or another program's";
    paths.write_unless_foreign(&sidecar, why, |old| is_description_of(old, &description["kernel"]))?;
    write_file(&args.output, code)?;
    write_file(&sidecar, format!("{description}\n"))?;
    say(format_args!("{}: a kernel in {language}; {} says how to run it", args.output.display(), sidecar.display()));
    Ok(ExitCode::SUCCESS)
}

fn checksum(description: &Value) -> String {
    crate::disk::hex(&Sha256::digest(description.to_string())[..8])
}

/// Whether this command wrote the JSON file for a kernel of this name, and nobody has changed it since.
fn is_description_of(path: &Path, kernel: &Value) -> bool {
    let old = File::open(path)
        .ok()
        .and_then(|file| serde_json::from_reader::<_, Value>(BufReader::new(file).take(1 << 26)).ok());
    old.is_some_and(|mut old| {
        let stated = old.as_object_mut().and_then(|keys| keys.shift_remove("checksum"));
        old["kernel"] == *kernel && stated == Some(checksum(&old).into())
    })
}
