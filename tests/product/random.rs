//! Seeded random fields and views, drawn from the registry, so that a new field or parameter is covered unasked.

use fastrand::Rng;
use noisekiln::{Align, Backend, Bounds, Field, ParamKind, Plan, Renderer, Value, View, fields};

pub struct Case {
    pub field: Field,
    pub view: View,
    pub size: [u32; 3],
    /// The position of the first pixel, and the step. Both are exact in f64 where `exact` is true.
    pub first: Vec<f64>,
    pub step: f64,
    pub exact: bool,
    pub rng: Rng,
}

/// The GPU compiles a kernel for nearly every case, so it gets the first few. `NOISEKILN_SOAK=N` runs N times as many.
pub fn cases(renderer: &Renderer) -> impl Iterator<Item = Case> + use<> {
    let count = if renderer.backend() == Backend::Gpu { 45 } else { 700 };
    // Some combinations, such as gain with hurst, are refused.
    (0..).map(case).filter(|case| Plan::new(&case.field, &case.view).is_ok()).take(count * soak())
}

pub fn soak() -> usize {
    std::env::var("NOISEKILN_SOAK").map_or(1, |times| times.parse().unwrap())
}

fn number(rng: &mut Rng, bounds: Bounds) -> f64 {
    let within = |rng: &mut Rng, limit: f64| {
        let (min, max) = (bounds.min.max(-limit), bounds.max.min(limit));
        min + rng.f64() * (max - min)
    };
    match rng.u8(..10) {
        0 => bounds.min,
        1 => bounds.max,
        2 if bounds.or_zero => 0.0,
        2..5 => within(rng, f64::INFINITY),
        _ => within(rng, 6.0),
    }
}

fn case(seed: u64) -> Case {
    let mut rng = Rng::with_seed(seed);
    let info = &fields()[seed as usize % fields().len()];
    let mut field = Field::from(info);
    for param in info.params {
        let value = match param.kind {
            ParamKind::Number(bounds) => Value::Number(number(&mut rng, bounds)),
            ParamKind::Integer(bounds) => Value::Number(number(&mut rng, bounds).round()),
            ParamKind::Vector { bounds, .. } => [(); 3].map(|()| number(&mut rng, bounds)).into(),
            ParamKind::Choice(names) => names[rng.usize(..names.len())].into(),
            _ => rng.bool().into(),
        };
        if param.name == "output" || rng.u8(..5) < 2 {
            field = field.set(param.name, value).unwrap();
        }
    }

    let solid = info.has_3d && rng.u8(..4) == 0;
    let mut side = |most: u32| if rng.u8(..6) == 0 { 1 } else { rng.u32(1..=most) };
    let size = if solid { [side(40), side(20), side(3)] } else { [side(70), side(70), 1] };
    // Cells from 1/16 of a pixel to over 10⁵ pixels.
    let (exact, power) = (rng.bool(), if rng.bool() { rng.f64() * 21.0 - 17.0 } else { rng.f64() * -7.0 });
    let step = if exact { power.round() } else { power }.exp2();
    let reach = [1.0, 100.0, 1e9, if exact { 1e9 } else { 1e12 }][rng.usize(..4)];
    let [x, y, z] =
        [(); 3].map(|()| (2.0 * rng.f64() - 1.0) * reach).map(|at| if exact { (at * 4.0).round() / 4.0 } else { at });
    let corner = rng.u8(..4) == 0;
    let steps = if corner { (size[0] - 1).max(1) } else { size[0] };

    let mut view = View::new(size[0], size[1]).scale(step * f64::from(steps)).origin([x, y]);
    if solid {
        view = view.depth(size[2]).origin([x, y, z]);
    }
    view = view.align(if corner { Align::Corner } else { Align::Center }).seed(rng.i64(..) >> rng.u8(..64));
    view = view.time((2.0 * rng.f64() - 1.0) * [0.0, 10.0, 1e6, 1e9][rng.usize(..4)]).band_limit(rng.u8(..5) == 0);
    if rng.u8(..4) == 0 {
        view = view.seamless([rng.bool(), rng.bool(), rng.bool()]);
    }
    if rng.u8(..4) == 0 {
        view = view.looping(0.5 + rng.f64() * 60.0);
    }
    let first = [x, y, z][..view.dimensions()].iter().map(|at| at + if corner { 0.0 } else { step / 2.0 }).collect();
    Case { field, view, size, first, step, exact, rng }
}
