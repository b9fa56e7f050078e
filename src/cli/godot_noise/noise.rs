//! A `FastNoiseLite`'s settings as nodes. The factors between its noises and ours are measured, and `tests/product/godot_noise.rs`
//! holds them to the makers' own package.

use super::resource::Section;
use crate::{RecipeBuilder, Result};

/// One of our fields that looks like one of theirs: its type, and what their frequency and their amplitude are times ours.
#[derive(Clone, Copy)]
struct Likeness(&'static str, f64, f64);

const NOISES: [Likeness; 6] = [
    Likeness("simplex", 1.225, 1.0),
    Likeness("simplex", 1.02, 0.8),
    Likeness("worley", 1.0, 1.0),
    Likeness("perlin", 1.0, 1.0),
    Likeness("fbm", 1.0, 0.53),
    Likeness("fbm", 1.0, 1.0),
];
/// Their grid has unit vectors, whose parts have √1.5 times the spread of our even values.
const WARPS: [Likeness; 3] =
    [Likeness("simplex", 1.225, 0.27), Likeness("simplex", 0.8, 0.72), Likeness("fbm", 1.0, 1.225)];

/// Their distances, as our metric and an expression of that. The last adds the square of the Euclidean one, which is about this.
const METRICS: [(&str, &str); 4] =
    [("euclidean", "D"), ("euclidean", "D * D"), ("manhattan", "D"), ("manhattan", "(D + 0.62 * D * D)")];
/// Their return types, and whether each is linear in the distances.
const RETURNS: [(&str, bool); 7] = [
    ("2 * N.cell - 1", true),
    ("F1 - 1", true),
    ("F2 - 1", true),
    ("(F1 + F2) / 2 - 1", true),
    ("F2 - F1 - 1", true),
    ("F1 * F2 / 2 - 1", false),
    ("F1 / (F2) - 1", false),
];

#[derive(Clone, Copy, PartialEq)]
enum Fractal {
    None,
    Sum,
    Ridged,
    PingPong,
}

#[derive(Clone, Copy)]
struct Octaves {
    count: f64,
    lacunarity: f64,
    gain: f64,
}

impl Octaves {
    fn read(noise: &Section, prefix: &str, lacunarity: f64) -> Result<Self> {
        let number = |key: &str, default: f64| noise.number(&format!("{prefix}fractal_{key}"), default);
        Ok(Self {
            count: number("octaves", 5.0)?.clamp(1.0, 16.0),
            lacunarity: number("lacunarity", lacunarity)?,
            gain: number("gain", 0.5)?,
        })
    }

    fn total(&self) -> f64 {
        (0..self.count as i32).map(|k| self.gain.abs().powi(k)).sum()
    }

    /// Whether one of our nodes takes them.
    fn fit(&self) -> bool {
        (1.0..=4.0).contains(&self.lacunarity) && (0.0..=1.0).contains(&self.gain)
    }

    fn given_to(&self, node: RecipeBuilder) -> RecipeBuilder {
        if self.count == 1.0 {
            node
        } else {
            node.with("octaves", self.count).with("lacunarity", self.lacunarity).with("gain", self.gain)
        }
    }

    /// Each one's frequency, but for those that are past what a node takes. No picture could show them.
    fn frequencies(&self, first: f64) -> impl Iterator<Item = (i32, f64)> {
        (0..self.count as i32).map(move |k| (k, short(first * self.lacunarity.powi(k)).clamp(1e-4, 1e4)))
    }
}

/// To four digits.
fn short(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number)
}

fn one_octave(recipe: RecipeBuilder, name: &str, field: &str, frequency: f64) -> RecipeBuilder {
    let node = recipe.node(name, field).with("frequency", frequency);
    // The others have one by default.
    if field == "fbm" { node.with("octaves", 1) } else { node }
}

/// Adds nodes whose last is `noise`, from −1 to 1 as `get_noise_2d` is. A cell is one of their units.
pub fn nodes(recipe: RecipeBuilder, noise: &Section, notes: &mut Vec<String>) -> Result<RecipeBuilder> {
    let Likeness(field, finer, amplitude) = noise.choice("noise_type", 1, &NOISES)?;
    let frequency = noise.number("frequency", 0.01)? * finer;
    let fractal =
        noise.choice("fractal_type", 1, &[Fractal::None, Fractal::Sum, Fractal::Ridged, Fractal::PingPong])?;
    let mut octaves = Octaves::read(noise, "", 2.0)?;
    let mut weighting = noise.number("fractal_weighted_strength", 0.0)?;
    if fractal == Fractal::None {
        (octaves, weighting) = (Octaves { count: 1.0, lacunarity: 2.0, gain: 0.5 }, 0.0);
    }
    let bounces = noise.number("fractal_ping_pong_strength", 2.0)?;
    let (metric, distance) = noise.choice("cellular_distance_function", 0, &METRICS)?;
    let (result, is_linear) = noise.choice("cellular_return_type", 1, &RETURNS)?;
    let (jitter, is_cellular) = (noise.number("cellular_jitter", 1.0)?.abs(), field == "worley");
    if is_cellular && jitter > 1.0 {
        notes.push(format!("cellular_jitter is {jitter}, and is carried over as 1: a point stays in its cell"));
    }
    let (recipe, is_warped) = warp(recipe, noise)?;

    let node = |recipe: RecipeBuilder, name: &str, frequency: f64| {
        let mut node = one_octave(recipe, name, field, frequency);
        if is_cellular {
            node = node.with("metric", metric).with("jitter", short(jitter.min(1.0)));
        }
        if is_warped { node.with("warp", "warp") } else { node }
    };
    let signed = |name: &str| match is_cellular {
        true => [("F1", "f1"), ("F2", "f2")].iter().fold(result.replace('N', name), |text, (theirs, ours)| {
            text.replace(theirs, &distance.replace('D', &format!("{name}.{ours}")))
        }),
        false if amplitude == 1.0 => format!("2 * {name} - 1"),
        false => format!("{amplitude} * (2 * {name} - 1)"),
    };
    let is_plain = matches!(fractal, Fractal::None | Fractal::Sum) && weighting == 0.0;
    let is_one_node = match is_cellular {
        true => is_plain && (octaves.count == 1.0 || is_linear && distance == "D"),
        false => is_plain || amplitude == 1.0 && (0.0..=1.0).contains(&weighting) && (0.0..=16.0).contains(&bounces),
    };
    if is_one_node && octaves.fit() {
        let mut recipe = octaves.given_to(node(recipe, "field", short(frequency).clamp(1e-4, 1e4)));
        recipe = match fractal {
            Fractal::Ridged => recipe.with("fractal", "ridged"),
            Fractal::PingPong => recipe.with("fractal", "pingpong").with("bounces", bounces),
            Fractal::None | Fractal::Sum => recipe,
        };
        let recipe = if weighting == 0.0 { recipe } else { recipe.with("weighting", weighting) };
        return Ok(recipe.node("noise", "math").with("expr", signed("field")));
    }

    // Their formula is written out, with a node for each octave.
    let (mut recipe, mut sum) = (recipe, Vec::new());
    for (k, frequency) in octaves.frequencies(frequency) {
        let plain = signed(&format!("field{k}"));
        let folded = match fractal {
            Fractal::Ridged => format!("1 - 2 * abs({plain})"),
            Fractal::PingPong => format!("2 * triangle(({plain} + 1) * {}) - 1", bounces / 2.0),
            Fractal::None | Fractal::Sum => plain,
        };
        recipe = node(recipe, &format!("field{k}"), frequency)
            .with("seed", k)
            .node(&format!("octave{k}"), "math")
            .with("expr", folded);
        let scales =
            (0..k).filter(|_| weighting != 0.0).map(|n| format!(" * mix(1, min(octave{n} + 1, 2) / 2, {weighting})"));
        sum.push(format!(
            "{} * octave{k}{}",
            short(octaves.gain.powi(k) / octaves.total()),
            scales.collect::<String>()
        ));
    }
    Ok(recipe.node("noise", "math").with("expr", sum.join(" + ")))
}

/// Adds the node `warp`, if there is one.
fn warp(mut recipe: RecipeBuilder, noise: &Section) -> Result<(RecipeBuilder, bool)> {
    let Likeness(field, finer, amplitude) = noise.choice("domain_warp_type", 0, &WARPS)?;
    let (reach, frequency) =
        (noise.number("domain_warp_amplitude", 30.0)?, noise.number("domain_warp_frequency", 0.05)?);
    let (is_fractal, is_progressive) =
        noise.choice("domain_warp_fractal_type", 1, &[(false, false), (true, true), (true, false)])?;
    let mut octaves = Octaves::read(noise, "domain_warp_", 6.0)?;
    if !noise.flag("domain_warp_enabled", false)? {
        return Ok((recipe, false));
    }
    // Their amplitude is shared among the octaves, even if only the first is used.
    let strength = 2.0 * reach * amplitude / octaves.total();
    if !is_fractal {
        octaves.count = 1.0;
    }
    let mut moves = ["0.5", "0.5"].map(str::to_owned);
    for (k, frequency) in octaves.frequencies(frequency * finer) {
        let so_far = format!("vec({})", moves.join(", "));
        for (total, (axis, first_seed)) in moves.iter_mut().zip([("x", 100), ("y", 200)]) {
            recipe = one_octave(recipe, &format!("bend_{axis}{k}"), field, frequency).with("seed", first_seed + k);
            if is_progressive && k > 0 {
                recipe = recipe.with("warp", so_far.as_str());
            }
            *total += &format!(" + {} * (bend_{axis}{k} - 0.5)", short(strength * octaves.gain.powi(k)));
        }
    }
    Ok((recipe.node("warp", "math").with("expr", format!("vec({})", moves.join(", "))), true))
}
