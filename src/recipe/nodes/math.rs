//! `math` and `pack`, which are their expressions and nothing more.

use super::{NodeInfo, input};
use crate::document::Checked;
use crate::recipe::signal::{Kind, Signal};

pub(super) fn math() -> NodeInfo {
    NodeInfo {
        name: "math",
        summary: "an expression over nodes, knobs, the position and time",
        params: vec![input("expr", "the expression")],
        build: |args| args.scope.signal(&*args.entry("expr")?),
    }
}

pub(super) fn pack() -> NodeInfo {
    const CHANNELS: [&str; 4] = ["r", "g", "b", "a"];
    NodeInfo {
        name: "pack",
        summary: "up to four single values as the channels of one map",
        params: vec![
            input("r", "the first channel; any that is skipped is 0"),
            input("g", "the second"),
            input("b", "the third"),
            input("a", "the fourth"),
        ],
        build: |args| {
            let last = CHANNELS.iter().rposition(|name| args.given(name).is_some());
            let last = last.ok_or_else(|| args.needs("at least one of `r`, `g`, `b` and `a`"))?;
            let channel = |name: &&str| {
                if args.given(name).is_some() { args.scalar(name) } else { Ok(args.scope.graph.constant(0.0)) }
            };
            Ok(Signal::new(CHANNELS[..=last].iter().map(channel).collect::<Checked<_>>()?, Kind::Data))
        },
    }
}
