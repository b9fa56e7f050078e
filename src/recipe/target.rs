//! What the name in `--set NAME=VALUE` stands for.

use super::NodeInfo;
use super::read::Contents;
use crate::error::{Result, refuse};
use crate::fields::find_param;
use crate::fields::param::{Param, ParamKind};
use crate::names::{find_exact_first, normalise};
use crate::view::View;

/// A knob, or one key of a node, as the recipe and the registry spell it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target<'a> {
    /// The knob's name, or the node's.
    pub owner: &'a str,
    /// For a node, the key.
    pub param: Option<&'static str>,
    #[cfg_attr(not(feature = "export"), allow(dead_code))]
    pub takes_one_number: bool,
}

impl<'a> Target<'a> {
    pub fn find(contents: &'a Contents, name: &str) -> Result<Self> {
        let (node, key) = match (name.split_once('.'), contents.only_field()) {
            (Some(both), _) => both,
            (None, Some(only)) if contents.knobs.is_empty() => (only, name),
            (None, _) => return Self::knob(contents, name),
        };
        let nodes: Vec<_> = contents.nodes.iter().map(|(name, _)| name.as_str()).collect();
        let (owner, info) = &contents.nodes[find_exact_first("node", node, &nodes)?];
        let takes_settings = |param: &&Param| param.kind == ParamKind::Settings;
        let param = match normalise(key).as_str() {
            "type" => return Ok(Self { owner, param: Some("type"), takes_one_number: false }),
            _ => match (find_param(info.name, key.trim(), &info.params), info.params.iter().find(takes_settings)) {
                // It is one of the inner recipe's, which checks it.
                (Err(_), Some(set)) => return Ok(Self { owner, param: Some(set.name), takes_one_number: true }),
                (found, _) => info.params[found?],
            },
        };
        Ok(Self { owner, param: Some(param.name), takes_one_number: param.kind.takes_one_number() })
    }

    fn knob(contents: &'a Contents, name: &str) -> Result<Self> {
        let knobs: Vec<_> = contents.knobs.iter().map(|knob| knob.name.as_str()).collect();
        let error = match find_exact_first("knob", name, &knobs) {
            Ok(index) => return Ok(Self { owner: knobs[index], param: None, takes_one_number: true }),
            Err(error) => error.to_string(),
        };
        if let Ok(setting) = View::setting(name) {
            refuse!(
                "`{setting}` is no knob, but a setting of the view: use --{}, or `{setting}` in [view] or in a job",
                setting.replace('_', "-")
            );
        }
        let has_it = |(_, info): &&(_, &NodeInfo)| info.params.iter().any(|param| param.name == normalise(name));
        let example = contents.nodes.iter().find(has_it).map(|(node, _)| format!("{node}.{}", normalise(name)));
        refuse!(
            "{}. A node's parameter is set as `{}`",
            error.trim_end_matches('.'),
            example.unwrap_or("NODE.NAME".into())
        );
    }
}
