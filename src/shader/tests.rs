//! Checks on the shaders that need no GPU.

use std::collections::HashSet;
use std::mem::offset_of;

use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::block::{Axis, Header, Octave, Sum};
use super::*;
use crate::fields::Field;
use crate::plan::lower::Keyframes;
use crate::view::View;

fn blueprint(plan: &Plan, kind: AdapterKind) -> Blueprint {
    Blueprint::new(&plan.program, kind, Target::Texture2d(Format::Rgba32Float), MAX_UNIFORM_BYTES).unwrap()
}

fn parse(blueprint: &Blueprint, entry: Entry) -> naga::Module {
    let text = blueprint.source(entry);
    let module = naga::front::wgsl::parse_str(&text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
    let checked = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    assert_portable(&module, &checked.unwrap_or_else(|error| panic!("{blueprint:?}\n{}", error.emit_to_string(&text))));
    module
}

/// Refuses what naga would write as code that Godot or DXC does not take.
fn assert_portable(module: &naga::Module, info: &naga::valid::ModuleInfo) {
    use naga::{BinaryOperator, Expression, MathFunction, ScalarKind, TypeInner};
    // In HLSL, the zeros of a type and of an alias for it are two functions with one name.
    let mut zeroed = Vec::new();
    for (handle, function) in module.functions.iter() {
        let type_of = |expression: naga::Handle<Expression>| info[handle][expression].ty.inner_with(&module.types);
        let is_vector = |expression| matches!(type_of(expression), TypeInner::Vector { .. });
        let is_signed = |expression| type_of(expression).scalar_kind() == Some(ScalarKind::Sint);
        for (own, expression) in function.expressions.iter() {
            let is_refused = match *expression {
                Expression::ZeroValue(ty) => {
                    zeroed.push(ty);
                    zeroed.iter().any(|&other| other != ty && module.types[other].inner == module.types[ty].inner)
                }
                Expression::Select { condition, .. } => is_vector(condition),
                Expression::Math { fun: MathFunction::Abs, arg, .. } => is_vector(arg) && is_signed(arg),
                Expression::Binary { op: BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight, left, .. } => {
                    is_signed(left)
                }
                _ => matches!(type_of(own), TypeInner::Matrix { .. }),
            };
            assert!(!is_refused, "{:?} has {expression:?}: see docs/architecture.md", function.name);
        }
    }
}

fn bytes_in(module: &naga::Module, space: naga::AddressSpace) -> usize {
    let globals = module.global_variables.iter().filter(|(_, global)| global.space == space);
    globals.map(|(_, global)| module.types[global.ty].inner.size(module.to_ctx()) as usize).sum()
}

#[test]
fn every_shader_is_valid_and_within_portable_limits() {
    let mut seen = HashSet::new();
    let long = format!("version = 2\nnodes.a.type = 'perlin'\nmaps.a = 'a{}'", " * 0.9 + a".repeat(600));
    let interpreted = Plan::new(long.parse::<crate::recipe::Recipe>().unwrap(), &View::default()).unwrap();
    for plan in crate::suite::verify_suite().iter().map(|case| case.plan().unwrap()).chain([interpreted]) {
        for blueprint in [AdapterKind::Hardware, AdapterKind::Software].map(|kind| blueprint(&plan, kind)) {
            for entry in
                [Entry::Tile, Entry::ConstantOnly].into_iter().chain(Baseline::of(&plan.program).map(Entry::Baseline))
            {
                if !seen.insert((blueprint.clone(), entry)) {
                    continue;
                }
                let module = parse(&blueprint, entry);
                assert!(bytes_in(&module, naga::AddressSpace::WorkGroup) <= 16384, "{blueprint:?}");
                assert!(module.entry_points[0].workgroup_size.iter().product::<u32>() <= 128);
                let block = blueprint.block(&plan.program, plan.region, &Placement::PLAIN);
                assert_eq!(bytes_in(&module, naga::AddressSpace::Uniform), block.len());
            }
        }
    }
}

#[test]
fn a_block_too_large_for_a_uniform_is_storage() {
    let nodes: String =
        (0..20).map(|n| format!("nodes.n{n} = {{ type = 'perlin', octaves = 16, seed = {n} }}\n")).collect();
    let sum = (0..20).map(|n| format!("n{n}")).collect::<Vec<_>>().join("+");
    let recipe: crate::recipe::Recipe = format!("version = 2\n{nodes}maps.sum = '{sum}'").parse().unwrap();
    let blueprint = blueprint(&Plan::new(recipe, &View::default()).unwrap(), AdapterKind::Hardware);
    assert_eq!(
        (blueprint.uniform_octaves, bytes_in(&parse(&blueprint, Entry::Tile), naga::AddressSpace::Uniform)),
        (None, 0)
    );
}

#[test]
fn the_uniform_structs_are_laid_out_as_naga_expects() {
    let plan = Plan::new(&Field::new("worley").unwrap(), &View::default()).unwrap();
    let module = parse(&blueprint(&plan, AdapterKind::Hardware), Entry::Tile);
    macro_rules! check {
        ($name:ident: $($member:ident),+) => {
            let (_, ty) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(stringify!($name))).unwrap();
            let naga::TypeInner::Struct { members, span } = &ty.inner else { panic!() };
            let theirs: Vec<_> = members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize)).collect();
            assert_eq!(theirs, [$((stringify!($member), offset_of!($name, $member))),+]);
            assert_eq!(*span as usize, size_of::<$name>());
        };
    }
    check!(Header: skip, size, corner, two, pitch, corner_word, stamp, gain, bias);
    check!(Axis: start, stride, period, inverse_period, warp_scale);
    check!(Keyframes: keys, frac, sweep);
    check!(Octave: x, y, z, skew_x, skew_y, keyframes, classic_seed, modern_seed, weight);
    check!(Sum: bias, octaves, first, grid_octaves);
}
