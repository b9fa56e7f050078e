//! `noisekiln shader`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use noisekiln::{Error, Format, Function, Kernel, Language, Plan, Target, write_file};
use serde_json::json;

use super::options::{Subject, say_notes};
use super::{Outcome, say};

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
    #[arg(short, long, value_name = "FILE")]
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
    let (mut plan, language) = (request.plan()?, args.lang.unwrap_or(language_of(&args.output)));
    if let (Some([low, high]), None) = (request.range, &request.colormap) {
        if args.format != Some(Format::Rgba8Unorm) {
            return Err(invalid(
                "a shader gives values as computed: --range is for --colormap, or --format rgba8unorm",
            ));
        }
        plan = plan.with_range(low, high)?;
    }
    if args.output.to_string_lossy().contains("{map}") {
        return Err(invalid("a shader holds one map: pick it with --map, and take {map} out of the name"));
    }
    if args.source.canonicalize().is_ok_and(|source| args.output.canonicalize().is_ok_and(|output| output == source)) {
        return Err(invalid("the shader would replace its recipe: give -o another name"));
    }
    say_notes([&plan]);
    if args.kind == Kind::Kernel {
        return kernel(args, &plan, language);
    } else if args.target.is_some() || args.format.is_some() {
        return Err(invalid("--target and --format are for --kind kernel"));
    }
    let prefix = args.prefix.clone().unwrap_or_else(|| default_prefix(request.recipe.name()));
    write_file(&args.output, Function::new(&plan, &prefix)?.translate(language)?)?;
    say(format_args!("{}: call {prefix}_at(position, time), in {language}", args.output.display()));
    Ok(ExitCode::SUCCESS)
}

fn kernel(args: &Args, plan: &Plan, language: Language) -> Outcome {
    let (format, sidecar) =
        (if plan.channels() == 1 { Format::R32Float } else { Format::Rgba32Float }, args.output.with_extension("json"));
    let format = args.format.unwrap_or(format);
    let (target, binding) = match args.target.unwrap_or(if plan.is_volume() {
        Into::Texture3d
    } else {
        Into::Texture2d
    }) {
        _ if args.prefix.is_some() => return Err(invalid("--prefix is for a function: a kernel is a whole module")),
        _ if sidecar == args.output => {
            return Err(invalid("the JSON file takes that name: give the kernel another extension"));
        }
        _ if std::fs::read_to_string(&sidecar).is_ok_and(|old| !old.contains("\"workgroup_size\"")) => {
            return Err(invalid(&format!("`{}` is not a kernel's JSON file: give -o another name", sidecar.display())));
        }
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
    let description = json!({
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
    write_file(&args.output, code)?;
    write_file(&sidecar, format!("{description}\n"))?;
    say(format_args!("{}: a kernel in {language}; {} says how to run it", args.output.display(), sidecar.display()));
    Ok(ExitCode::SUCCESS)
}
