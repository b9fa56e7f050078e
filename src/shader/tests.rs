//! Checks on the shaders that need no GPU.

use std::collections::HashSet;
use std::mem::offset_of;

use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::block::{Axis, Octave};
use super::*;
use crate::tape::{Keyframes, Numbers};
use crate::{Field, Plan, View};

fn parse(structure: &Structure, kind: AdapterKind) -> naga::Module {
    let text = source(structure, &Tiling::new(structure, kind));
    let module = naga::front::wgsl::parse_str(&text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
    let checked = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    checked.unwrap_or_else(|error| panic!("{structure:?}\n{}", error.emit_to_string(&text)));
    module
}

#[test]
fn every_shader_is_valid_and_within_portable_limits() {
    let plans = crate::verify_suite().into_iter().map(|(field, view)| Plan::new(&field, &view).unwrap());
    for structure in plans.map(|plan| plan.tape.structure).collect::<HashSet<_>>() {
        for kind in [AdapterKind::Hardware, AdapterKind::Software] {
            let module = parse(&structure, kind);
            let shared =
                module.global_variables.iter().filter(|(_, global)| global.space == naga::AddressSpace::WorkGroup);
            let bytes: u32 = shared.map(|(_, global)| module.types[global.ty].inner.size(module.to_ctx())).sum();
            assert!((1..=16384).contains(&bytes), "{structure:?} has {bytes} bytes of workgroup memory");
            for entry in [Entry::Tile, Entry::Baseline, Entry::ConstantOnly] {
                let point = module.entry_points.iter().find(|point| point.name == entry.name()).unwrap();
                assert!(point.workgroup_size.iter().product::<u32>() <= 128);
            }
        }
    }
}

#[test]
fn the_uniform_structs_are_laid_out_as_naga_expects() {
    let plan = Plan::new(&Field::new("worley").unwrap(), &View::default()).unwrap();
    let module = parse(&plan.tape.structure, AdapterKind::Hardware);
    macro_rules! check {
        ($name:ident: $($member:ident),+) => {
            let (_, ty) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(stringify!($name))).unwrap();
            let naga::TypeInner::Struct { members, span } = &ty.inner else { panic!() };
            let theirs: Vec<_> = members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize)).collect();
            assert_eq!(theirs, [$((stringify!($member), offset_of!($name, $member))),+]);
            assert_eq!(*span as usize, size_of::<$name>());
        };
    }
    check!(Axis: start, stride, period, inverse_period);
    check!(Keyframes: keys, frac);
    check!(Octave: x, y, z, keyframes, classic_seed, modern_seed, weight);
    check!(Numbers: bias, octaves, palette, turn, jitter, spread, smoothness, top, variant, amplitude, sharpness, half_line_width, vary);
    check!(Block: skip, size, cached, numbers, octaves);
    assert!(size_of::<Block>() <= 16384);
}
