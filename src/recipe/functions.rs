//! The functions and operators of expressions, in terms of the graph's own.

use super::signal::{Kind, Signal};
use crate::graph::{Func, Graph, Id};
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

/// All but `length`, which alone does not work channel by channel.
const FUNCTIONS: &[Function] = &[
    function("abs", &["x"], |graph, x| graph.call(Func::Abs, x)),
    function("atan2", &["y", "x"], |graph, x| graph.call(Func::Atan2, x)),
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
    function("sin", &["radians"], |graph, x| graph.call(Func::Sin, x)),
    function("smoothstep", &["low", "high", "x"], |graph, x| rise(graph, Func::SmoothRise, x[2], [x[0], x[1]])),
    function("sqrt", &["x"], |graph, x| graph.call(Func::Sqrt, x)),
    function("step", &["edge", "x"], |graph, x| graph.call(Func::AtMost, x)),
];

fn fold(graph: &mut Graph, func: Func, x: &[Id]) -> Id {
    x[1..].iter().fold(x[0], |so_far, &next| graph.call(func, &[so_far, next]))
}

/// Whether the function takes this many arguments, and would take one fewer too. Nobody means `length` of one number.
pub(super) fn takes_one_fewer(name: &str, count: usize) -> bool {
    let takes_both = |function: &Function| function.name == name && function.takes(count) && function.takes(count - 1);
    (name == "length" && count > 2) || FUNCTIONS.iter().any(takes_both)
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

pub(super) fn call(graph: &mut Graph, name: &str, arguments: &[Signal]) -> Result<Signal, String> {
    if name == "length" {
        let parts: Vec<_> = arguments.iter().flat_map(|signal| signal.channels.clone()).collect();
        if parts.is_empty() {
            return Err("length takes a vector, or its parts: length(x, y)".into());
        }
        return Ok(Signal::scalar(length(graph, &parts)));
    }
    let build = operator(name).map_or_else(|| find(name, arguments.len()), Ok)?;
    let widest = arguments.iter().max_by_key(|signal| signal.channels.len()).expect("each takes an argument");
    let width = widest.channels.len();
    let widen = |signal: &Signal| {
        let count = signal.channels.len();
        signal.widened(width, graph).ok_or_else(|| format!("`{name}` cannot combine {count} channels with {width}"))
    };
    let columns = arguments.iter().map(widen).collect::<Result<Vec<_>, _>>()?;
    let channels = (0..width).map(|n| build(graph, &columns.iter().map(|column| column[n]).collect::<Vec<_>>()));
    let is_color = arguments.iter().any(|signal| signal.kind == Kind::Color);
    let result = Signal::new(channels.collect(), if is_color { Kind::Color } else { Kind::Data });
    let is_spatial = |signal: &Signal| signal.is_spatial || signal.channels.len() == 1;
    Ok(Signal { is_spatial: widest.is_spatial && arguments.iter().all(is_spatial), ..result })
}

fn find(name: &str, count: usize) -> Result<Build, String> {
    let Some(function) = FUNCTIONS.iter().find(|function| function.name == name) else {
        return Err(match name {
            "lerp" => "there is no `lerp`: use mix(a, b, t)".into(),
            "saturate" => "there is no `saturate`: use clamp(x, 0, 1)".into(),
            "vec2" | "vec3" | "vec4" => format!("there is no `{name}`: use a pack node, or a colour such as #ff8800"),
            _ => {
                let known: Vec<_> = FUNCTIONS.iter().map(|function| function.name).chain(["length"]).collect();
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

pub(super) fn length(graph: &mut Graph, parts: &[Id]) -> Id {
    let first = graph.call(Func::Mul, &[parts[0], parts[0]]);
    let square = parts[1..].iter().fold(first, |sum, &part| graph.call(Func::MulAdd, &[part, part, sum]));
    graph.call(Func::Sqrt, &[square])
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
