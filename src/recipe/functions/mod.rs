//! The functions and operators of expressions, in terms of the graph's own.

mod vectors;

use self::vectors::OF_VECTORS;
use super::signal::{Kind, Signal};
use crate::graph::{Expr, Func, Graph, Id, Number};
use crate::names;

type Build = fn(&mut Graph, &[Id]) -> Id;

/// A function of expressions.
struct Function {
    name: &'static str,
    /// The names of the arguments that it needs.
    arguments: &'static [&'static str],
    /// Whether any number more may follow.
    takes_more: bool,
    /// Builds one channel of the result from that channel of each argument.
    build: Build,
}

const fn function(name: &'static str, arguments: &'static [&'static str], build: Build) -> Function {
    Function { name, arguments, takes_more: false, build }
}

impl Function {
    const fn or_more(self) -> Self {
        Self { takes_more: true, ..self }
    }

    fn takes(&self, count: usize) -> bool {
        count == self.arguments.len() || self.takes_more && count > self.arguments.len()
    }
}

/// Those that work channel by channel, but for `hash`. `vectors.rs` has the rest.
const FUNCTIONS: &[Function] = &[
    function("abs", &["x"], |graph, x| graph.call(Func::Abs, x)),
    function("acos", &["x"], |graph, x| formula(graph, x, |[x]| other_side(x).atan2(x.clamp(-1.0, 1.0)))),
    function("asin", &["x"], |graph, x| formula(graph, x, |[x]| x.clamp(-1.0, 1.0).atan2(other_side(x)))),
    function("atan2", &["y", "x"], |graph, x| graph.call(Func::Atan2, x)),
    function("ceil", &["x"], |graph, x| formula(graph, x, |[x]| 0.0 - (-x).floor())),
    function("clamp", &["x", "low", "high"], |graph, x| graph.call(Func::Clamp, x)),
    function("cos", &["radians"], |graph, x| graph.call(Func::Cos, x)),
    function("exp", &["x"], |graph, x| graph.call(Func::Exp, x)),
    function("floor", &["x"], |graph, x| graph.call(Func::Floor, x)),
    function("fract", &["x"], |graph, x| graph.call(Func::Fract, x)),
    function("if", &["condition", "a", "b"], |graph, x| graph.call(Func::If, x)),
    function("log", &["x"], |graph, x| graph.call(Func::Log, x)),
    function("max", &["a", "b"], |graph, x| fold(graph, Func::Max, x)).or_more(),
    function("min", &["a", "b"], |graph, x| fold(graph, Func::Min, x)).or_more(),
    function("mix", &["a", "b", "t"], |graph, x| graph.call(Func::Mix, x)),
    function("mod", &["x", "divisor"], |graph, x| graph.call(Func::Mod, x)),
    function("pow", &["base", "exponent"], |graph, x| graph.call(Func::Pow, x)),
    function("remap", &["x", "from_low", "from_high", "to_low", "to_high"], |graph, x| {
        remap(graph, x[0], [x[1], x[2]], [x[3], x[4]])
    }),
    function("round", &["x"], |graph, x| formula(graph, x, |[x]| x.round())),
    function("select", &["index", "a", "b"], select).or_more(),
    function("sign", &["x"], |graph, x| formula(graph, x, |[x]| (-x).less(0.0) - x.less(0.0))),
    function("sin", &["radians"], |graph, x| graph.call(Func::Sin, x)),
    function("smax", &["a", "b", "width"], |graph, x| formula(graph, x, |[a, b, width]| -smooth_min(-a, -b, width))),
    function("smin", &["a", "b", "width"], |graph, x| formula(graph, x, |[a, b, width]| smooth_min(a, b, width))),
    function("smoothstep", &["low", "high", "x"], |graph, x| rise(graph, Func::SmoothRise, x[2], [x[0], x[1]])),
    function("sqrt", &["x"], |graph, x| graph.call(Func::Sqrt, x)),
    function("step", &["edge", "x"], |graph, x| graph.call(Func::AtMost, x)),
    function("tan", &["radians"], |graph, x| formula(graph, x, |[x]| x.sin() / x.cos())),
    function("tanh", &["x"], |graph, x| {
        formula(graph, x, |[x]| 1.0 - 2.0 / ((x.clamp(-10.0, 10.0) * 2.0).exp() + 1.0))
    }),
    function("triangle", &["x"], |graph, x| formula(graph, x, |[x]| ((x + 0.5).fract() * 2.0 - 1.0).abs())),
];

/// It takes the seed as its first argument.
const HASH: Function = function("hash", &["a"], |graph, x| fold(graph, Func::Hash, x)).or_more();

fn formula<const N: usize>(graph: &mut Graph, x: &[Id], build: for<'m> fn([Expr<'m>; N]) -> Expr<'m>) -> Id {
    graph.math(|math| build(std::array::from_fn(|n| math.of(x[n]))).id)
}

/// Of a right triangle whose longest side is 1.
fn other_side(x: Expr) -> Expr {
    ((1.0 - x) * (1.0 + x)).sqrt()
}

/// The two are joined by a parabola where they differ by less than `width`.
fn smooth_min<'m>(a: Expr<'m>, b: Expr<'m>, width: Expr<'m>) -> Expr<'m> {
    let width = width.max(0.0);
    let share = (b - a).rise(-width, (width * 2.0).steepness());
    b.mix(a, share) - width * share * (1.0 - share)
}

/// The index is rounded, and held to the values that there are.
fn select(graph: &mut Graph, x: &[Id]) -> Id {
    graph.math(|math| {
        let later = (0..).zip(&x[2..]).map(|(n, &id)| (math.of(x[0]).less(f64::from(n) + 0.5), math.of(id)));
        later.fold(math.of(x[1]), |so_far, (is_earlier, value)| is_earlier.pick(so_far, value)).id
    })
}

fn fold(graph: &mut Graph, func: Func, x: &[Id]) -> Id {
    x[1..].iter().fold(x[0], |so_far, &next| graph.call(func, &[so_far, next]))
}

/// Whether the function takes this many arguments, and would take one fewer too. Nobody means a vector of one number.
pub(super) fn takes_one_fewer(name: &str, count: usize) -> bool {
    let takes_both = |function: &Function| function.name == name && function.takes(count) && function.takes(count - 1);
    let of_vectors = || OF_VECTORS.iter().any(|function| function.name == name && function.takes_both(count));
    FUNCTIONS.iter().chain([&HASH]).any(takes_both) || of_vectors()
}

fn operator(name: &str) -> Option<Build> {
    Some(match name {
        "+" => |graph, x| graph.call(Func::Add, x),
        "-" => |graph, x| graph.call(Func::Sub, x),
        "*" => |graph, x| graph.call(Func::Mul, x),
        "/" => |graph, x| graph.call(Func::Div, x),
        "<" => |graph, x| graph.call(Func::Less, x),
        "<=" => |graph, x| graph.call(Func::AtMost, x),
        ">" => |graph, x| graph.call(Func::Less, &[x[1], x[0]]),
        ">=" => |graph, x| graph.call(Func::AtMost, &[x[1], x[0]]),
        "==" => |graph, x| graph.call(Func::Equal, x),
        "!=" => |graph, x| {
            let is_equal = graph.call(Func::Equal, x);
            one_minus(graph, is_equal)
        },
        _ => return None,
    })
}

/// `seed` is that of the recipe that the expression is in.
pub(super) fn call(graph: &mut Graph, name: &str, arguments: &[Signal], seed: i64) -> Result<Signal, String> {
    if let Some(function) = OF_VECTORS.iter().find(|function| function.name == name) {
        return function.call(graph, arguments);
    }
    let build = operator(name).map_or_else(|| find(name, arguments.len()), Ok)?;
    if name == HASH.name {
        let seed = graph.number(Number::Seed(seed));
        let parts: Vec<_> =
            [seed].into_iter().chain(arguments.iter().flat_map(|signal| signal.channels.clone())).collect();
        return Ok(Signal::scalar(build(graph, &parts)));
    }
    let (widest, width) = vectors::widest(arguments);
    let widen = |signal: &Signal| {
        let count = signal.channels.len();
        signal.widened(width, graph).ok_or_else(|| format!("`{name}` cannot combine {count} channels with {width}"))
    };
    let columns = arguments.iter().map(widen).collect::<Result<Vec<_>, _>>()?;
    let channels = (0..width).map(|n| build(graph, &columns.iter().map(|column| column[n]).collect::<Vec<_>>()));
    let is_color = arguments.iter().any(|signal| signal.kind == Kind::Color);
    let result = Signal::new(channels.collect(), if is_color { Kind::Color } else { Kind::Data });
    let is_spatial = |signal: &Signal| signal.is_spatial || signal.channels.len() == 1;
    Ok(Signal { is_spatial: widest.is_spatial && width == 3 && arguments.iter().all(is_spatial), ..result })
}

fn find(name: &str, count: usize) -> Result<Build, String> {
    let Some(function) = FUNCTIONS.iter().chain([&HASH]).find(|function| function.name == name) else {
        return Err(match name {
            "lerp" => "there is no `lerp`: use mix(a, b, t)".into(),
            "normal" | "slope" | "gradient" => {
                format!("`{name}` is a type of node: add one with type = \"{name}\" and an input")
            }
            "saturate" => "there is no `saturate`: use clamp(x, 0, 1)".into(),
            "vec2" | "vec3" | "vec4" => {
                format!("there is no `{name}`: use vec(a, b, ...), or a colour such as #ff8800")
            }
            _ => {
                let known = FUNCTIONS.iter().chain([&HASH]).map(|function| function.name);
                let known: Vec<_> = known.chain(OF_VECTORS.iter().map(|function| function.name)).collect();
                names::unknown("function", name, &known).to_string()
            }
        });
    };
    if !function.takes(count) {
        let (arguments, more) = (function.arguments.join(", "), if function.takes_more { ", ..." } else { "" });
        return Err(format!("{name} is written {name}({arguments}{more}), and here it has {count}"));
    }
    Ok(function.build)
}

pub(super) fn one_minus(graph: &mut Graph, x: Id) -> Id {
    let one = graph.constant(1.0);
    graph.call(Func::Sub, &[one, x])
}

/// 0 up to `from`, 1 from `to` on, and between them as `shape` has it.
pub(super) fn rise(graph: &mut Graph, shape: Func, x: Id, [from, to]: [Id; 2]) -> Id {
    let width = graph.call(Func::Sub, &[to, from]);
    let steepness = graph.call(Func::Steepness, &[width]);
    graph.call(shape, &[x, from, steepness])
}

pub(super) fn remap(graph: &mut Graph, x: Id, from: [Id; 2], to: [Id; 2]) -> Id {
    let widths = [to, from].map(|[low, high]| graph.call(Func::Sub, &[high, low]));
    let (along, stretch) = (graph.call(Func::Sub, &[x, from[0]]), graph.call(Func::Div, &widths));
    graph.call(Func::MulAdd, &[along, stretch, to[0]])
}

/// Each function's name, and those of its arguments.
#[cfg(feature = "preview")]
pub(super) fn signatures() -> impl Iterator<Item = (&'static str, String)> {
    let of_vectors = OF_VECTORS.iter().map(|function| (function.name, function.written.into()));
    FUNCTIONS.iter().map(|function| (function.name, function.arguments.join(", "))).chain(of_vectors)
}
