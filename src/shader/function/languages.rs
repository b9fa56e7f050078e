//! An exported function in the languages that naga writes, and for each engine.

use std::collections::HashSet;

use naga::ShaderStage;

use super::{Function, comment};
use crate::engine::Engine;
use crate::error::{Result, refuse};
use crate::shader::link;
use crate::shader::translate::{self, Language};

/// Stands for the user's prefix while naga has the code, since naga changes some names.
const STAND_IN: &str = "noisekiln_";

impl Function {
    /// The code in a language, with no version line and no entry point, to include in your own. Including it twice does no
    /// harm, except in WGSL, which has no include guards.
    pub fn translate(&self, language: Language) -> Result<String> {
        match language {
            Language::Wgsl => Ok(self.wgsl()),
            _ => Ok(comment(&self.usage()) + &self.guarded(&self.code(language)?)),
        }
    }

    /// An include file for an engine, whose first lines say how to use it: a `.gdshaderinc` for Godot, a `.hlsl` for a
    /// Custom Function node in Unity, a `.ush` for a Custom node in Unreal, or GLSL for three.js.
    pub fn for_engine(&self, engine: Engine) -> Result<String> {
        let code = match engine {
            Engine::Three => self.code(Language::Glsl)?,
            Engine::Godot => self.godot_include()?,
            Engine::Unity => self.code(Language::Hlsl)? + &self.unity_wrapper()?,
            Engine::Unreal => self.code(Language::Hlsl)? + &self.unreal_wrapper()?,
        };
        Ok(comment(&self.usage_in(engine)) + &self.guarded(&code))
    }

    pub(crate) fn usage_in(&self, engine: Engine) -> String {
        match engine {
            Engine::Three => self.usage(),
            Engine::Godot => self.godot_usage(),
            Engine::Unity => self.unity_usage(),
            Engine::Unreal => self.unreal_usage(),
        }
    }

    fn guarded(&self, code: &str) -> String {
        format!("#ifndef {0}_INCLUDED\n#define {0}_INCLUDED\n\n{1}\n\n#endif\n", self.prefix, code.trim())
    }

    /// The arguments of `at_cell` for the view's image, given a variable that runs from 0 to 1 across it, and the names of
    /// the language's vectors of ints and of floats.
    pub(super) fn position_of_uv(&self, uv: &str, [ints, floats]: [&str; 2]) -> Result<String> {
        let (view, dims) = (&self.interface.view, self.interface.view.dims);
        let mut origin = view.origin;
        if !view.is_volume {
            // A flat image is the one slice at its pixels' own depth.
            origin[2] = view.grid.mapping.axes[2].start;
        }
        if origin.iter().any(|origin| origin.cell().unsigned_abs() >= 1 << 31) {
            refuse!("a function reaches 2^31 cells from zero, and the origin is further out than that");
        }
        let list = |text: &dyn Fn(usize) -> String| (0..dims).map(text).collect::<Vec<_>>().join(", ");
        Ok(format!(
            "{ints}{dims}({}), {floats}{dims}({}) + {uv} * {floats}{dims}({})",
            list(&|axis| origin[axis].cell().to_string()),
            list(&|axis| format!("{:?}", origin[axis].frac_f64() as f32)),
            list(&|axis| format!("{:?}", view.grid.extent[axis].to_f64() as f32)),
        ))
    }

    /// With no comment and no guard.
    pub(super) fn code(&self, language: Language) -> Result<String> {
        let mut wgsl = link::renamed(&self.text, |name| format!("{STAND_IN}{name}"));
        if language == Language::Spirv {
            refuse!("SPIR-V cannot hold a function alone: export a kernel, or GLSL to compile with yours");
        } else if language == Language::Glsl {
            // naga writes only what an entry point calls.
            let zeros = self.interface.each_argument(|argument| match argument.channels() {
                1 => "0".into(),
                channels => format!("vec{channels}(0.0)"),
            });
            wgsl += &format!(
                "@fragment fn main() {{ _ = {STAND_IN}at(vec{}(0.0), 0.0{zeros}); }}",
                self.interface.view.dims
            );
        }
        let text = translate::text(&wgsl, language, (ShaderStage::Fragment, "main"))?;
        let text = text.split("\nvoid main()").next().unwrap_or_default();
        let lines = text.lines().filter(|line| !line.starts_with("#version") && !line.starts_with("//"));
        let text = lines.flat_map(|line| [line, "\n"]).collect::<String>();

        let helpers: HashSet<_> = text.lines().filter_map(declared).collect();
        let rename = |word: &str| match word.strip_prefix(STAND_IN) {
            Some(name) if !word.ends_with("_map") => format!("{}_{name}", self.prefix),
            None if helpers.contains(word) => format!("{}_{}", self.prefix, word.trim_start_matches('_')),
            _ => word.into(),
        };
        Ok(link::with_words(&text, rename))
    }
}

/// The name of the function or type that a line of naga's output starts to declare.
fn declared(line: &str) -> Option<&str> {
    if !line.starts_with(char::is_alphabetic) || line.starts_with("using") || line.starts_with("precision") {
        return None;
    }
    let head = line.split(['(', '=', '{', ';']).next()?.trim_end();
    head.split_whitespace().next_back()?.split('[').next()
}
