//! The functions that take or give a whole vector or colour.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use crate::graph::{Expr, Graph, Id, Math};
use crate::recipe::signal::{Kind, Signal};

type Built = Result<Signal, String>;

pub(super) struct Function {
    pub name: &'static str,
    /// Its arguments, as an error shows them.
    pub written: &'static str,
    counts: RangeInclusive<usize>,
    build: fn(&Call) -> Built,
}

const fn function(
    name: &'static str,
    written: &'static str,
    counts: RangeInclusive<usize>,
    build: fn(&Call) -> Built,
) -> Function {
    Function { name, written, counts, build }
}

pub(super) const OF_VECTORS: &[Function] = &[
    function("box", "v, half_size, rounding", 2..=3, distance_to_box),
    function("dot", "a, b", 2..=2, |call| {
        let width = widest(call.arguments).1;
        Ok(scalar(Expr::dot(&call.widened(0, width)?, &call.widened(1, width)?)))
    }),
    function("hsv", "hue, saturation, value", 3..=3, hsv),
    function("length", "v, ...", 1..=usize::MAX, |call| Ok(scalar(Expr::length(&call.all_channels())))),
    function("linear", "color", 1..=1, |call| Ok(call.recolored(|part| part.linear_light()))),
    function("normalize", "v", 1..=1, |call| Ok(call.like_first(&Expr::normalised(&call.all_channels())))),
    function("polygon", "v, sides, radius", 3..=3, distance_to_polygon),
    function("rotate", "v, degrees", 2..=2, rotate),
    function("segment", "v, a, b", 3..=3, distance_to_segment),
    function("srgb", "color", 1..=1, |call| Ok(call.recolored(|part| part.srgb()))),
    function("vec", "a, b, ...", 1..=4, vec),
];

impl Function {
    /// Whether it takes this many arguments, and one fewer too.
    pub fn takes_both(&self, count: usize) -> bool {
        count > 2 && self.counts.contains(&count) && self.counts.contains(&(count - 1))
    }

    pub fn call(&self, graph: &mut Graph, arguments: &[Signal]) -> Built {
        let Self { name, written, .. } = self;
        if !self.counts.contains(&arguments.len()) {
            return Err(format!("{name} is written {name}({written}), and here it has {}", arguments.len()));
        }
        graph.math(|math| (self.build)(&Call { function: self, math, arguments }))
    }
}

/// The argument with the most channels, and how many the result has. Beside a vector of two, one in space loses its z.
pub(super) fn widest(arguments: &[Signal]) -> (&Signal, usize) {
    let widest = arguments.iter().max_by_key(|signal| signal.channels.len()).expect("each takes an argument");
    let is_flat = widest.is_spatial && arguments.iter().any(|signal| signal.channels.len() == 2);
    (widest, if is_flat { 2 } else { widest.channels.len() })
}

struct Call<'a, 'm> {
    function: &'a Function,
    math: Math<'m>,
    arguments: &'a [Signal],
}

fn ids(parts: &[Expr]) -> Vec<Id> {
    parts.iter().map(|part| part.id).collect()
}

fn scalar(value: Expr) -> Signal {
    Signal::scalar(value.id)
}

impl<'m> Call<'_, 'm> {
    fn channels(&self, n: usize) -> Vec<Expr<'m>> {
        self.arguments[n].channels.iter().map(|&id| self.math.of(id)).collect()
    }

    fn all_channels(&self) -> Vec<Expr<'m>> {
        (0..self.arguments.len()).flat_map(|n| self.channels(n)).collect()
    }

    /// An argument with this many channels. One number stands for all.
    fn widened(&self, n: usize, width: usize) -> Result<Vec<Expr<'m>>, String> {
        let Some(ids) = self.math.with(|graph| self.arguments[n].widened(width, graph)) else {
            return Err(self.mismatch(n, width));
        };
        Ok(ids.into_iter().map(|id| self.math.of(id)).collect())
    }

    fn mismatch(&self, n: usize, width: usize) -> String {
        let (Function { name, written, .. }, count) = (self.function, self.arguments[n].channels.len());
        let (argument, plural) = (written.split(", ").nth(n).unwrap_or_default(), if width > 1 { "s" } else { "" });
        let example = if width == 2 { ", as vec(x, y) has" } else { "" };
        format!("in {name}({written}), {argument} needs {width} channel{plural}{example}, and here it has {count}")
    }

    fn number(&self, n: usize) -> Result<Expr<'m>, String> {
        self.widened(n, 1).map(|only| only[0])
    }

    fn pair(&self, n: usize) -> Result<[Expr<'m>; 2], String> {
        self.widened(n, 2).map(|pair| [pair[0], pair[1]])
    }

    /// The first argument, which one number cannot stand for.
    fn point(&self) -> Result<[Expr<'m>; 2], String> {
        if self.arguments[0].channels.len() == 1 { Err(self.mismatch(0, 2)) } else { self.pair(0) }
    }

    /// A vector with as many channels as the first argument.
    fn like_first(&self, parts: &[Expr]) -> Signal {
        let kind = if self.arguments[0].kind == Kind::Normal { Kind::Normal } else { Kind::Data };
        Signal { is_spatial: self.arguments[0].is_spatial, ..Signal::new(ids(parts), kind) }
    }

    /// The first argument with each channel changed, but for alpha.
    fn recolored(&self, change: impl Fn(Expr<'m>) -> Expr<'m>) -> Signal {
        let mut channels = self.channels(0);
        channels.iter_mut().take(3).for_each(|part| *part = change(*part));
        Signal::new(ids(&channels), if self.arguments[0].kind == Kind::Color { Kind::Color } else { Kind::Data })
    }
}

fn vec(call: &Call) -> Built {
    let (parts, first) = (call.all_channels(), &call.arguments[0]);
    if parts.len() > 4 {
        return Err(format!("a vector has at most 4 channels, and this would have {}", parts.len()));
    }
    Ok(Signal::new(ids(&parts), if first.kind == Kind::Color { Kind::Color } else { Kind::Data }))
}

/// Anticlockwise as seen, about z.
fn rotate(call: &Call) -> Built {
    let (mut parts, angle) = (call.channels(0), call.number(1)?.radians());
    let [x, y, ..] = parts[..] else { return Err(call.mismatch(0, 2)) };
    // A normal's y is up, and every other vector's is down.
    let sin = if call.arguments[0].kind == Kind::Normal { angle.sin() } else { -angle.sin() };
    parts[..2].copy_from_slice(&Expr::turned([x, y], [angle.cos(), sin]));
    Ok(call.like_first(&parts))
}

/// The hue is in turns, from red.
fn hsv(call: &Call) -> Built {
    let (hue, saturation, value) = (call.number(0)?, call.number(1)?, call.number(2)?);
    let channel = |brightest_at: f64| {
        let away = ((hue + (0.5 - brightest_at)).fract() - 0.5).abs();
        value * (1.0 - saturation * (away * 6.0 - 1.0).clamp(0.0, 1.0))
    };
    Ok(Signal::new(ids(&[0.0, 1.0 / 3.0, 2.0 / 3.0].map(channel)), Kind::Color))
}

fn distance_to_box(call: &Call) -> Built {
    let (point, half) = (call.point()?, call.pair(1)?);
    let rounding = if call.arguments.len() > 2 { call.number(2)? } else { call.math.literal(0.0) };
    let rounding = rounding.clamp(0.0, half[0].min(half[1]));
    let [x, y] = [0, 1].map(|axis| point[axis].abs() - half[axis] + rounding);
    Ok(scalar(Expr::length(&[x.max(0.0), y.max(0.0)]) + x.max(y).min(0.0) - rounding))
}

/// A corner points up, `radius` from the middle.
fn distance_to_polygon(call: &Call) -> Built {
    let ([x, y], sides, radius) = (call.point()?, call.number(1)?.max(3.0), call.number(2)?);
    let half_side = PI / sides;
    // From the middle of the nearest side.
    let angle = x.atan2(-y).modulo(half_side * 2.0) - half_side;
    let from_middle = Expr::length(&[x, y]);
    let out = from_middle * angle.cos() - radius * half_side.cos();
    let beyond = from_middle * angle.sin().abs() - radius * half_side.sin();
    Ok(scalar(beyond.at_most(0.0).hidden_step().pick(out, Expr::length(&[out, beyond]))))
}

fn distance_to_segment(call: &Call) -> Built {
    let width = widest(call.arguments).1.max(2);
    if call.arguments[0].channels.len() == 1 {
        return Err(call.mismatch(0, 2));
    }
    let (point, start, end) = (call.widened(0, width)?, call.widened(1, width)?, call.widened(2, width)?);
    let [to_point, to_end] =
        [point, end].map(|to| Vec::from_iter(to.into_iter().zip(&start).map(|(to, &from)| to - from)));
    let share = (Expr::dot(&to_point, &to_end) / Expr::dot(&to_end, &to_end)).clamp(0.0, 1.0);
    let away: Vec<_> = to_point.into_iter().zip(to_end).map(|(point, end)| point - end * share).collect();
    Ok(scalar(Expr::length(&away)))
}
