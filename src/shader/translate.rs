//! WGSL into other shading languages, through naga.

use naga::back::{glsl, hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ResourceBinding, ShaderStage};

use super::Kernel;
use crate::error::{Error, Result};
use crate::names::named_enum;

named_enum! {
    /// A shading language.
    #[non_exhaustive]
    pub enum Language as "language" {
        /// WebGPU's, in which the kernels are written.
        Wgsl = "wgsl",
        /// A function suits GLSL 3.30 and GLSL ES 3.00; a kernel is GLSL 4.30.
        Glsl = "glsl",
        /// Shader Model 5.0.
        Hlsl = "hlsl",
        /// Metal 2.0.
        Msl = "msl",
        /// SPIR-V 1.0 for Vulkan, for kernels only.
        Spirv = "spirv",
    }
}

impl Kernel {
    /// The module in a language: UTF-8 text, or SPIR-V's little-endian words. GLSL's entry point is `main`.
    ///
    /// The bindings keep their numbers. In HLSL they are `b0` (or `t0`), `u1` and any `t2`. In MSL they are buffer 0,
    /// texture 1 or buffer 1, and any buffer 3; buffer 2 holds the bytes in each storage buffer, and the host sets aside
    /// 16 KiB of threadgroup memory at index 0.
    pub fn translate(&self, language: Language) -> Result<Vec<u8>> {
        let entry = (ShaderStage::Compute, self.entry_point());
        Ok(match language {
            Language::Wgsl => self.wgsl().into(),
            Language::Spirv => {
                let (module, info) = parse(&self.wgsl())?;
                let options = spv::Options {
                    flags: spv::WriterFlags::empty(),
                    zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
                    force_loop_bounding: false,
                    ..Default::default()
                };
                let words = spv::write_vec(&module, &info, &options, None).map_err(failed)?;
                words.into_iter().flat_map(u32::to_le_bytes).collect()
            }
            _ => text(&self.wgsl(), language, entry)?.into(),
        })
    }
}

/// naga zeroes an HLSL array with a cast such as `(float[2][3])0`, which glslang refuses. This lists the zeros instead.
fn without_array_cast(line: &str) -> Option<String> {
    let (start, array) = line.strip_suffix("])0;")?.rsplit_once('(')?;
    let (element, lengths) = array.split_once('[')?;
    let zeros = lengths.rsplit("][").try_fold(format!("({element})0"), |zero, length| {
        Some(format!("{{ {} }}", vec![zero; length.parse().ok()?].join(", ")))
    })?;
    Some(match start.strip_suffix("return ") {
        Some(indent) => format!("{indent}{element} zeros[{lengths}] = {zeros};\n{start}zeros;"),
        None => format!("{start}{zeros};"),
    })
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::invalid(format!("naga cannot translate this shader: {error}"))
}

fn parse(wgsl: &str) -> Result<(Module, ModuleInfo)> {
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| failed(error.emit_to_string(wgsl)))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).map_err(failed)?;
    Ok((module, info))
}

pub(super) fn text(wgsl: &str, language: Language, (stage, entry_point): (ShaderStage, &str)) -> Result<String> {
    let ((module, info), mut out) = (parse(wgsl)?, String::new());
    let bindings = [0, 1, 2].map(|slot: u8| (ResourceBinding { group: 0, binding: slot.into() }, slot));
    match language {
        Language::Glsl => {
            let options = glsl::Options {
                version: glsl::Version::Desktop(if stage == ShaderStage::Compute { 430 } else { 330 }),
                writer_flags: glsl::WriterFlags::empty(),
                binding_map: bindings.into(),
                zero_initialize_workgroup_memory: false,
            };
            let pipeline =
                glsl::PipelineOptions { shader_stage: stage, entry_point: entry_point.into(), multiview: None };
            let writer = glsl::Writer::new(&mut out, &module, &info, &options, &pipeline, Default::default());
            writer.and_then(|mut writer| writer.write()).map_err(failed)?;
        }
        Language::Hlsl => {
            let target = |slot: u8| hlsl::BindTarget { register: slot.into(), ..Default::default() };
            let options = hlsl::Options {
                shader_model: hlsl::ShaderModel::V5_0,
                binding_map: bindings.map(|(binding, slot)| (binding, target(slot))).into(),
                zero_initialize_workgroup_memory: false,
                restrict_indexing: false,
                force_loop_bounding: false,
                ..Default::default()
            };
            hlsl::Writer::new(&mut out, &options, &Default::default()).write(&module, &info, None).map_err(failed)?;
            out = out.lines().map(|line| without_array_cast(line).unwrap_or_else(|| line.into()) + "\n").collect();
        }
        _ => {
            // naga takes a binding for a buffer whenever it is offered a buffer's slot.
            let has_texture = module.types.iter().any(|(_, ty)| matches!(ty.inner, naga::TypeInner::Image { .. }));
            let target = |slot: u8| match slot {
                1 if has_texture => msl::BindTarget { texture: Some(1), mutable: true, ..Default::default() },
                2 => msl::BindTarget { buffer: Some(3), ..Default::default() },
                _ => msl::BindTarget { buffer: Some(slot), mutable: slot == 1, ..Default::default() },
            };
            let resources = msl::EntryPointResources {
                resources: bindings.map(|(binding, slot)| (binding, target(slot))).into(),
                sizes_buffer: Some(2),
                ..Default::default()
            };
            let options = msl::Options {
                lang_version: (2, 0),
                per_entry_point_map: [(entry_point.into(), resources)].into(),
                zero_initialize_workgroup_memory: false,
                force_loop_bounding: false,
                ..Default::default()
            };
            out = msl::write_string(&module, &info, &options, &Default::default()).map_err(failed)?.0;
        }
    }
    Ok(out)
}
