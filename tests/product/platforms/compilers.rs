//! Microsoft's HLSL compilers under Wine, and Mesa's compilers for real GPUs with no hardware behind them.

use std::fs;
use std::process::Command;

use noisekiln::{Engine, Format, Function, Kernel, Language, Plan, Target, View};
use rayon::prelude::*;

use super::{PROJECT, tools};
use crate::functions::cases;
use crate::run::tool;
use crate::support::*;

/// Compiles with FXC and with both of DXC's versions of the language. `stage` is `cs` or `ps`.
fn assert_compiles(name: &str, stage: &str, entry: &str, code: impl AsRef<[u8]>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("{}.hlsl", name.replace(|letter: char| !letter.is_alphanumeric(), "-")));
    fs::write(&path, code).unwrap();
    for (compiler, model) in [("2021", "6_0"), ("2018", "6_0"), ("fxc", "5_0")] {
        tool(
            Command::new(tools().join("hlsl/compile")).args([compiler, &format!("{stage}_{model}"), entry]).arg(&path),
        );
    }
}

#[test]
#[ignore = "needs Wine: scripts/check-engines installs it"]
fn dxc_and_fxc_compile_every_kernel_and_function() {
    let large = recipe(&format!("nodes.a.type = 'perlin'\nmaps.a = 'a{}'", " * 0.9 + sin(u)".repeat(600)));
    let large = ("interpreted".to_owned(), Plan::new(large, &View::default()).unwrap());
    let kernel = |plan: &Plan| {
        Kernel::new(plan, Target::Texture2d(Format::Rgba16Float)).unwrap().translate(Language::Hlsl).unwrap()
    };
    assert_compiles(&large.0, "cs", "tile", kernel(&large.1));
    cases(0.0).into_par_iter().for_each(|(name, plan)| {
        assert_compiles(&name, "cs", "tile", kernel(&plan));
        let (dims, channels) = (plan.position([0; 3]).dimensions(), plan.channels());
        let main =
            format!("float{channels} main(float4 p : SV_Position) : SV_Target {{ return a_at((float{dims})p, p.w); }}");
        assert_compiles(
            &name,
            "ps",
            "main",
            Function::new(&plan, "a").unwrap().translate(Language::Hlsl).unwrap() + &main,
        );
    });
}

#[test]
#[ignore = "needs Wine: scripts/check-engines installs it"]
fn dxc_and_fxc_compile_the_wrappers_for_unity_and_unreal() {
    [
        (Engine::Unity, "rock_float(p.xy, p.w, p.x, p.xyz, p.y, p.z, color, height, normal);"),
        (Engine::Unreal, "color = rock_node(p.xy, p.w, p.x, p.xyz, p.y, p.z, height, normal);"),
    ]
    .into_par_iter()
    .for_each(|(engine, call)| {
        let main = format!(
            "float4 main(float4 p : SV_Position) : SV_Target {{
                    float3 color, normal; float height; {call} return float4(color + normal, height); }}"
        );
        assert_compiles(
            &engine.to_string(),
            "ps",
            "main",
            crate::exposed::function().for_engine(engine).unwrap() + &main,
        );
    });
}

#[test]
#[ignore = "needs a new Mesa: scripts/check-engines installs it"]
fn no_bundled_kernel_spills_to_memory() {
    let outputs = each_output().flat_map(|field| {
        each_form(&field, &View::default(), 4)
            .into_iter()
            .map(move |view| (format!("{field} {view}"), plan(&field, &view)))
    });
    let spills = outputs.chain(each_bundled_map(small)).collect::<Vec<_>>().into_par_iter().flat_map(|(name, plan)| {
        let (folder, kernel) =
            (tempfile::tempdir().unwrap(), Kernel::new(&plan, Target::Texture2d(Format::Rgba32Float)).unwrap());
        let path = folder.path().join("a.spv");
        fs::write(&path, kernel.translate(Language::Spirv).unwrap()).unwrap();
        [("amd", "Scratch size=0"), ("nvidia", "Spills to memory=0"), ("apple", "Scratch=0")].map(|(gpu, none)| {
            let statistics = tool(Command::new(format!("{PROJECT}/scripts/gpu-statistics")).arg(gpu).arg(&path));
            statistics
                .lines()
                .all(|line| line != none)
                .then(|| format!("{name} on {gpu}: {}\n", statistics.replace('\n', ", ")))
        })
    });
    let spills: String = spills.flatten().collect();
    assert!(spills.is_empty(), "{spills}");
}
