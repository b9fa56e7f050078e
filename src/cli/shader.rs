//! `noisekiln shader`.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::disk::{Paths, hex, write_file};
use crate::error::refuse;
use crate::names::{ascii_name, brief};
use crate::{Binding, Engine, Error, Format, Function, FunctionBuilder, Kernel, Language, Plan, Target};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::options::{Subject, paths_reading, say_notes};
use super::{Outcome, parse, say};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// A function of position and time, to call from your own shader. With `--map all`, it gives every map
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
    /// The language [default: by the file's extension]
    #[arg(long, value_name = "wgsl|glsl|hlsl|msl|spirv")]
    lang: Option<Language>,
    /// Write the function as an engine takes it: a .gdshaderinc or a whole .gdshader, a .hlsl for Unity, or a .ush for Unreal
    #[arg(long = "for", value_name = "unreal|unity|godot|three")]
    engine: Option<Engine>,
    /// Make these knobs, or `seed`, arguments of the function; in Godot, uniforms
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    expose: Vec<String>,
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

/// What to write a function or a kernel as.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Plain(Language),
    Include(Engine),
    GodotShader,
}

impl Dialect {
    fn of(args: &Args) -> crate::Result<Self> {
        let extension = args.output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let implied = match extension.as_str() {
            "gdshader" => Some(Self::GodotShader),
            "gdshaderinc" => Some(Self::Include(Engine::Godot)),
            "comp" | "frag" | "vert" => Some(Self::Plain(Language::Glsl)),
            "ush" | "usf" | "hlsli" | "cginc" | "compute" | "fx" | "fxh" => Some(Self::Plain(Language::Hlsl)),
            "metal" => Some(Self::Plain(Language::Msl)),
            "spv" => Some(Self::Plain(Language::Spirv)),
            other => other.parse().ok().map(Self::Plain),
        };
        let (name, takes) = match args.engine {
            Some(Engine::Godot) => ("godot", &["gdshaderinc", "gdshader"][..]),
            Some(Engine::Unity) => ("unity", &["hlsl", "cginc"][..]),
            Some(Engine::Unreal) => ("unreal", &["ush", "usf"][..]),
            Some(Engine::Three) => ("three", &["glsl"][..]),
            None => ("", &[][..]),
        };
        Ok(match (args.engine, args.lang, implied) {
            (Some(_), Some(_), _) => refuse!("--for picks the language, so leave out --lang"),
            (Some(_), ..) if !takes.contains(&extension.as_str()) => {
                refuse!("--for {name} writes .{}", takes.join(" or ."))
            }
            (_, None, Some(Self::GodotShader)) => Self::GodotShader,
            (Some(engine), ..) => Self::Include(engine),
            (None, Some(language), _) => Self::Plain(language),
            (None, None, Some(implied)) => implied,
            (None, None, None) => refuse!(
                "`{}` does not say which language to write: end it with .wgsl, .glsl, .hlsl, .metal, .spv, .gdshaderinc or \
                 .gdshader, or give --lang",
                brief(&args.output.file_name().unwrap_or_default().to_string_lossy())
            ),
        })
    }
}

pub fn run(args: &Args) -> Outcome {
    let (dialect, mut request) = (Dialect::of(args)?, args.subject.request(&args.source)?);
    let has_all_maps = super::options::take_all_maps(&mut request);
    if has_all_maps && (request.colormap.is_some() || request.normal_map.is_some()) {
        return Err(invalid("--colormap and --normal-map are for one map, not for --map all"));
    }
    let plans = if has_all_maps { request.plans()? } else { vec![request.plan()?] };
    let maps_a_range =
        request.colormap.is_some() || args.format == Some(Format::Rgba8Unorm) || dialect == Dialect::GodotShader;
    if !args.subject.range.is_empty() && !maps_a_range {
        return Err(invalid("a shader maps no range: --range is for --colormap, a .gdshader, or --format rgba8unorm"));
    }
    if args.output.to_string_lossy().contains("{map}") {
        return Err(invalid("a shader is one file: take {map} out of the name, and give --map a name, or all"));
    }
    let mut paths = paths_reading(&request.recipe)?;
    paths.write(&args.output)?;
    say_notes(&plans);
    match (args.kind, dialect) {
        (Kind::Kernel, Dialect::Plain(language)) if !has_all_maps && args.expose.is_empty() => {
            return kernel(args, &plans[0], language, paths);
        }
        (Kind::Kernel, _) => {
            return Err(invalid("--for, --expose, --map all and Godot's files are for --kind function"));
        }
        _ if args.target.is_some() || args.format.is_some() => {
            return Err(invalid("--target and --format are for --kind kernel"));
        }
        _ => {}
    }

    let stem = Path::new(request.recipe.name()).file_stem().unwrap_or_default().to_string_lossy();
    let prefix = args.prefix.clone().unwrap_or_else(|| ascii_name(&stem, "noise"));
    let builder = args.expose.iter().fold(Function::builder(&plans[0], &prefix), FunctionBuilder::expose);
    let function = if has_all_maps { builder.all_maps() } else { builder }.build()?;
    let (code, usage) = match dialect {
        Dialect::Plain(language) => (function.translate(language)?, format!("{language}. {}", function.usage())),
        Dialect::Include(engine) => (function.for_engine(engine)?, function.usage_in(engine)),
        Dialect::GodotShader => (function.godot_shader()?, function.godot_shader_usage()),
    };
    write_file(&args.output, code)?;
    say(format_args!("{}: {usage}", args.output.display()));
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
    let (bindings, data) = (kernel.extra_bindings(plan)?, args.output.with_extension("rasters"));
    for Binding { binding, contents } in &bindings {
        let (file, sha256) = (data.file_name().unwrap_or_default().to_string_lossy(), hex(&Sha256::digest(contents)));
        let extra = json!({ "binding": binding, "type": "read-only-storage", "file": file, "sha256": sha256 });
        description["bindings"].as_array_mut().expect("it is written above").push(extra);
        let is_ours = |old: &Path| {
            let stated =
                earlier_description(&sidecar, &description["kernel"]).map(|it| it["bindings"][2]["sha256"].clone());
            stated.is_some_and(|stated| std::fs::read(old).is_ok_and(|bytes| stated == hex(&Sha256::digest(bytes))))
        };
        paths.write_unless_foreign(
            &data,
            "the kernel's rasters would replace it, but it is another program's",
            is_ours,
        )?;
    }
    description["checksum"] = checksum(&description).into();
    let why =
        "the kernel's description would replace it, but it is edited, or is another kernel's or another program's";
    paths.write_unless_foreign(&sidecar, why, |old| earlier_description(old, &description["kernel"]).is_some())?;
    write_file(&args.output, code)?;
    bindings.iter().try_for_each(|binding| write_file(&data, &binding.contents))?;
    write_file(&sidecar, format!("{description}\n"))?;
    say(format_args!("{}: a kernel in {language}; {} says how to run it", args.output.display(), sidecar.display()));
    Ok(ExitCode::SUCCESS)
}

fn checksum(description: &Value) -> String {
    hex(&Sha256::digest(description.to_string())[..8])
}

/// The JSON file, if this command wrote it for a kernel of this name, and nobody has changed it since.
fn earlier_description(path: &Path, kernel: &Value) -> Option<Value> {
    let old = File::open(path)
        .ok()
        .and_then(|file| serde_json::from_reader::<_, Value>(BufReader::new(file).take(1 << 26)).ok());
    old.and_then(|mut old| {
        let stated = old.as_object_mut().and_then(|keys| keys.shift_remove("checksum"));
        (old["kernel"] == *kernel && stated == Some(checksum(&old).into())).then_some(old)
    })
}
