//! `fbm`, `perlin` and `simplex`: octaves of smooth noise. They share their parameters and differ in the basis.

use super::checked::{CheckedField, steepness};
use super::common::{self, Fade, Fractal, Hash, Octaves, Output};
use super::family::{Family, Lowering};
use super::field::{Field, FieldInfo};
use super::layers::{FitContext, SQRT_3, Stack};
use super::param::{Derived, Param, ParamKind, number, vector};
use super::part::Part;
use super::shader_code::{Constant, GridForm, ShaderCode, Uniform, wgsl};
use crate::error::{Result, refuse};

const OUTPUT: Param = common::output!(
    [Value, Sum, Gradient],
    "value: scaled to 0-1, with contrast; sum: the weighted octaves as they are; gradient: slope of sum",
);
const GAIN: Param = common::GAIN.replacing(&["hurst"]).derived(Derived::HalfToThePowerOf("hurst"));
const HURST: Param =
    Param::new("hurst", "1", number(0.0, 1.0), "smoothness: another way to give gain, as 2^-hurst; set only one")
        .replacing(&["gain"])
        .derived(Derived::MinusLog2Of("gain"));
/// No kernel knows of it: a recipe's graph weighs the octaves.
const WEIGHTING: Param = Param::new(
    "weighting",
    "0",
    number(0.0, 1.0),
    "scales each octave by the one before, so that lowlands are smooth and peaks rough",
)
.switched_on_at("0.7")
.off_at_zero();
/// Nor of `pingpong`, whose octaves a kernel draws plain.
const FRACTAL: Param = Param::new(
    "fractal",
    "plain",
    ParamKind::Choice(&["plain", "ridged", "billow", PINGPONG]),
    "folds each octave: ridged makes crests, billow makes creases, and pingpong makes bands by folding again and again",
);
const PINGPONG: &str = "pingpong";
const BOUNCES: Param = Param::new(
    "bounces",
    "2",
    number(0.0, 16.0),
    "for fractal=pingpong: the times that an octave goes up and back down",
);
const CONTRAST: Param = Param::new("contrast", "1", number(0.0, 32.0), "for output=value: stretches values about 0.5")
    .only_for(Output::Value.name());
const FADE: Param = Param::new(
    "fade",
    "quintic",
    ParamKind::Choice(Fade::NAMES),
    "the blend between lattice points; quintic leaves no creases in a normal map",
);
const OFFSET: Param = Param::new("offset", "0,0", vector(2, 1e12), "added to the position, in cells");
const DRIFT: Param = Param::new(
    "drift",
    "0,0",
    vector(2, 1000.0),
    "added to the position each second, so the picture slides the other way",
);

const FBM: FieldInfo = FieldInfo {
    name: "fbm",
    summary: "fractal value noise, for clouds, smoke and terrain",
    default_scale: 4.0,
    has_3d: true,
    derivatives: 2,
    params: &[
        OUTPUT,
        common::OCTAVES.with_default("6"),
        common::LACUNARITY,
        GAIN,
        HURST,
        WEIGHTING,
        FRACTAL,
        BOUNCES,
        CONTRAST,
        FADE.with_default("cubic"),
        OFFSET,
        DRIFT,
        common::EVOLVE,
        common::PERIOD,
        common::HASH,
    ],
};

const PERLIN: FieldInfo = FieldInfo {
    name: "perlin",
    summary: "gradient noise on a square lattice: rolling hills, with octaves for terrain",
    default_scale: 8.0,
    has_3d: true,
    derivatives: 2,
    params: &[
        OUTPUT,
        common::OCTAVES,
        common::LACUNARITY,
        GAIN,
        HURST,
        WEIGHTING,
        FRACTAL,
        BOUNCES,
        CONTRAST,
        FADE,
        OFFSET,
        DRIFT,
        common::EVOLVE,
        common::PERIOD,
    ],
};

const SIMPLEX: FieldInfo = FieldInfo {
    name: "simplex",
    summary: "gradient noise on a triangular lattice: like perlin, with less of a grain along the axes",
    default_scale: 8.0,
    has_3d: true,
    derivatives: 2,
    params: &[
        OUTPUT,
        common::OCTAVES,
        common::LACUNARITY,
        GAIN,
        HURST,
        WEIGHTING,
        FRACTAL,
        BOUNCES,
        CONTRAST,
        OFFSET,
        DRIFT,
        common::EVOLVE,
        common::PERIOD,
    ],
};

/// The square of the radius within which a simplex lattice point has any say.
pub(crate) const SIMPLEX_RADIUS_SQUARED: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Basis {
    Value,
    Perlin,
    Simplex,
}

impl Basis {
    /// The most that one octave can stray from its middle before it is scaled: where every lattice point conspires.
    pub fn bound(self, dims: usize) -> f64 {
        match (self, dims) {
            (Self::Value, _) => 0.5,
            (Self::Perlin, 2) => std::f64::consts::FRAC_1_SQRT_2,
            (Self::Perlin, _) => SQRT_3 / 2.0,
            (Self::Simplex, 2) => 1.0 / 16.0,
            (Self::Simplex, _) => 1.0 / 11.52,
        }
    }

    /// The steepest that one octave of `sum` can be along an axis, found by maximising over the cell and rounded up.
    fn slope(self, fade: Fade, dims: usize) -> f64 {
        match (self, fade, dims) {
            (Self::Value, Fade::Cubic, _) => 1.5,
            (Self::Value, Fade::Quintic, _) => 1.875,
            (Self::Perlin, Fade::Cubic, _) => 2.6,
            (Self::Perlin, Fade::Quintic, _) => 3.25,
            (Self::Simplex, _, 2) => 6.0,
            (Self::Simplex, _, _) => 4.7,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fbm {
    pub basis: Basis,
    pub fade: Fade,
    pub fractal: Fractal,
    pub contrast: f64,
}

impl Fbm {
    pub fn octaves(field: &Field) -> Octaves {
        let gain = if field.is_set("hurst") { libm::exp2(-field.number("hurst")) } else { field.number("gain") };
        Octaves::new(field.number("octaves"), gain)
    }

    pub fn is_pingpong(field: &Field) -> bool {
        field.settings().any(|(name, value)| name == FRACTAL.name && *value == PINGPONG.into())
    }

    /// What brings one octave to between −½ and ½.
    pub fn amplitude(&self, dims: usize) -> f32 {
        (0.5 / self.basis.bound(dims)) as f32
    }
}

impl Family for Fbm {
    const FIELDS: &[FieldInfo] = &[FBM, PERLIN, SIMPLEX];

    fn check(field: &Field, context: &mut FitContext) -> Result<(Self, CheckedField)> {
        let basis = match field.info().name {
            name if name == PERLIN.name => Basis::Perlin,
            name if name == SIMPLEX.name => Basis::Simplex,
            _ => Basis::Value,
        };
        if field.is_set("gain") && field.is_set("hurst") {
            refuse!("gain and hurst are two ways to give one thing (gain = 2^-hurst): set only one");
        }
        if field.is_set(BOUNCES.name) && !Self::is_pingpong(field) {
            context.notes.push("bounces is not used: it is for fractal=pingpong".into());
        }
        let octaves = Self::octaves(field);
        let (output, evolve, dims) = (field.choice("output"), field.number("evolve"), context.dims());
        let fbm = Self {
            basis,
            fade: if basis == Basis::Simplex { Fade::Cubic } else { field.choice("fade") },
            fractal: if Self::is_pingpong(field) { Fractal::Plain } else { field.choice("fractal") },
            contrast: field.number("contrast"),
        };
        if basis == Basis::Simplex && output == Output::Value && fbm.fractal != Fractal::Plain && fbm.contrast > 16.0 {
            refuse!(
                "with fractal={}, simplex's contrast must be from 0 to 16, not {}: the fold doubles its slope, and f32 \
             would miss the tolerance",
                fbm.fractal,
                fbm.contrast
            );
        }
        // Gradient noise is zero on its lattice points, so even its first octave is kept off whole positions.
        let (stagger, first_stagger) = match basis {
            Basis::Value => ([31.40625, -17.71875, 11.28125], 0),
            _ => ([40503.0, 27146.0, 47976.0].map(|n| n / 65536.0), 1),
        };
        let layers = context.layers(Stack {
            octaves: octaves.count,
            lacunarity: field.number("lacunarity"),
            tall_axis: (basis == Basis::Simplex && dims == 2).then_some(1),
            period: field.vector("period"),
            offset: field.vector("offset"),
            drift: (field.vector("drift"), "drift"),
            evolve,
            stagger,
            first_stagger,
        })?;
        let folded = match fbm.fractal {
            _ if Self::is_pingpong(field) => 2.0 * field.number(BOUNCES.name).max(0.5),
            Fractal::Plain => 1.0,
            Fractal::Ridged | Fractal::Billow => 2.0,
        };
        let slope = folded * basis.slope(fbm.fade, dims) * steepness(octaves, &layers, dims);
        let range = match (output, basis) {
            (Output::Gradient, _) => [-slope, slope],
            (Output::Sum, Basis::Value) => [0.0, octaves.total()],
            (Output::Sum, _) => [-octaves.total(), octaves.total()],
            _ => [0.0, 1.0],
        };
        let checked = CheckedField {
            hash: if basis == Basis::Value { field.hash(dims == 3 || evolve != 0.0) } else { Hash::Modern },
            octaves,
            has_shape: basis != Basis::Value,
            ..CheckedField::new(field, context, layers, range)
        };
        Ok((fbm, checked))
    }

    fn shader_code(&self, field: &CheckedField, part: Part) -> ShaderCode {
        let (is_simplex, has_ramps) = (self.basis == Basis::Simplex, self.basis != Basis::Value);
        let cell_words = if has_ramps { field.dims as u32 } else { 1 };
        // Simplex takes one for each layer of each lattice, and the others one for each derivative along z.
        let sweeps = match field.dims {
            _ if is_simplex => 2 * (field.dims - 1),
            2 => 1,
            _ => 1 + usize::from(part.orders(3)[2]),
        };
        ShaderCode {
            constants: vec![
                ("FRACTAL", Constant::Choice(self.fractal as usize, Fractal::NAMES)),
                ("FADE", Constant::Choice(self.fade as usize, Fade::NAMES)),
                ("HAS_RAMPS", Constant::Flag(has_ramps)),
                ("IS_SIMPLEX", Constant::Flag(is_simplex)),
                ("SWEEPS", Constant::Count(sweeps)),
            ],
            grid: Some(GridForm { cell_words, margin: 1, layers: 1, leaves_pixels: false }),
            ..ShaderCode::new(if is_simplex {
                wgsl!["smooth/lattice", "smooth/simplex", "fields/fbm"]
            } else {
                wgsl!["smooth/lattice", "smooth/blend", "fields/fbm"]
            })
        }
    }

    fn shader_numbers(&self, field: &CheckedField) -> Vec<(&'static str, Uniform)> {
        vec![("amplitude", self.amplitude(field.dims).into())]
    }

    fn lowering(&self, field: &CheckedField) -> Lowering {
        Lowering {
            bias: (field.range[0] + field.range[1]) / 2.0,
            scale: match (field.output, self.basis) {
                (Output::Value, _) => self.contrast / field.octaves.total(),
                (_, Basis::Value) => 1.0,
                _ => 2.0,
            },
            is_clamped: field.output == Output::Value,
            ..Lowering::weighted_mean(field)
        }
    }
}
