//! The wrappers that a node of Unity's Shader Graph, or of an Unreal material, can call.

use std::collections::HashSet;
use std::fmt::Write;

use super::Function;
use super::interface::{Argument, unique, vector_type};
use crate::error::Result;
use crate::fields::param::Value;
use crate::recipe::{Kind, Knob};

const FLOATS: [&str; 3] = ["float", "float", ""];

/// An input or an output of a node.
struct Pin {
    name: String,
    channels: usize,
}

impl Pin {
    fn declaration(&self) -> String {
        format!("{} {}", vector_type(self.channels, FLOATS), self.name)
    }
}

fn listed(pins: &[Pin], text: impl Fn(&Pin) -> String) -> String {
    pins.iter().map(text).collect::<Vec<_>>().join(", ")
}

impl Function {
    /// The inputs, and the outputs. Each is named with a capital, as the engines' own are.
    fn pins(&self) -> [Vec<Pin>; 2] {
        // These are types in HLSL, or variables in an Unreal material.
        let mut taken =
            HashSet::from(["buffer", "texture", "parameters", "view", "material", "primitive"].map(String::from));
        let mut pin =
            |name: &str, channels| Pin { name: unique(&(name[..1].to_uppercase() + &name[1..]), &mut taken), channels };
        let mut inputs = vec![pin("UV", self.interface.view.dims), pin("Time", 1)];
        inputs.extend(self.interface.arguments.iter().map(|argument| pin(&argument.name, argument.channels())));
        [inputs, self.interface.results.iter().map(|result| pin(&result.name, result.channels)).collect()]
    }

    /// Statements that set the outputs. Both engines hand a node its colours as linear light.
    fn wrapper_body(&self, [inputs, outputs]: &[Vec<Pin>; 2]) -> Result<String> {
        let (prefix, interface, mut arguments) = (&self.prefix, &self.interface, String::new());
        for (argument, Pin { name, channels }) in interface.arguments.iter().zip(&inputs[2..]) {
            _ = match channels {
                1 if argument.knob.is_none() => write!(arguments, ", int(round({name}))"),
                1 => write!(arguments, ", {name}"),
                3 => write!(arguments, ", {prefix}_to_srgb({name})"),
                _ => write!(arguments, ", float4({prefix}_to_srgb({name}.rgb), {name}.a)"),
            };
        }
        let call = format!("{prefix}_at_cell({}, Time{arguments})", self.position_of_uv("UV", ["int", "float"])?);
        if !interface.is_struct {
            return Ok(format!("    {} = {call};\n", outputs[0].name));
        }
        let copies = interface
            .results
            .iter()
            .zip(outputs)
            .map(|(result, pin)| format!("    {} = maps.{};\n", pin.name, result.member()));
        Ok(format!("    {prefix}_Maps maps = {call};\n{}", copies.collect::<String>()))
    }

    /// A statement for each output of one kind, given its name.
    fn for_outputs(&self, outputs: &[Pin], kind: Kind, statement: impl Fn(&str) -> String) -> String {
        let of_kind = self.interface.results.iter().zip(outputs).filter(|(result, _)| result.kind == kind);
        of_kind.map(|(_, pin)| format!("    {}\n", statement(&pin.name))).collect()
    }

    fn to_srgb(&self) -> String {
        format!(
            "float3 {}_to_srgb(float3 light) {{\n    \
             return lerp(1.055 * pow(max(light, 0.0031308), 1.0 / 2.4) - 0.055, 12.92 * light, step(light, 0.0031308));\n}}\n\n",
            self.prefix
        )
    }

    /// A line with the values that the function was written with, if it has any arguments.
    fn starting_values(&self) -> String {
        let value = |(argument, pin): (&Argument, &Pin)| match &argument.knob {
            None => format!("{} = {}", pin.name, self.interface.view.seed),
            Some(Knob { value: Value::Vector(channels), .. }) => {
                let digits: String =
                    channels.iter().map(|channel| format!("{:02x}", (channel * 255.0).round() as u8)).collect();
                format!("{} = #{digits}", pin.name)
            }
            Some(knob) => {
                let range =
                    knob.min.zip(knob.max).map_or(String::new(), |(min, max)| format!(" (from {min} to {max})"));
                format!("{} = {}{range}", pin.name, Value::from(knob.number().unwrap_or_default()))
            }
        };
        let values: Vec<_> = self.interface.arguments.iter().zip(&self.pins()[0][2..]).map(value).collect();
        if values.is_empty() { String::new() } else { format!("\nStart with {}.", values.join(", ")) }
    }

    pub(super) fn unity_usage(&self) -> String {
        let [inputs, outputs] = self.pins().map(|pins| listed(&pins, Pin::declaration));
        format!(
            "In Shader Graph, add a Custom Function node with the Type File, this file as its Source, and the Name {}.\n\
             Inputs: {inputs}\nOutputs: {outputs}\n\
             UV runs from 0 to 1 across the image that `render` would write. A normal is in tangent space.{}",
            self.prefix,
            self.starting_values()
        )
    }

    pub(super) fn unity_wrapper(&self) -> Result<String> {
        let (pins, prefix) = (self.pins(), &self.prefix);
        let [inputs, outputs] = &pins;
        let parameters = format!(
            "{}, {}",
            listed(inputs, Pin::declaration),
            listed(outputs, |pin| format!("out {}", pin.declaration()))
        );
        let names = [inputs, outputs].map(|pins| listed(pins, |pin| pin.name.clone())).join(", ");
        let body = self.wrapper_body(&pins)?;
        // A project in gamma space has every colour sRGB-encoded.
        let in_gamma_space = body.replace(&format!("{prefix}_to_srgb("), "(")
            + &self.for_outputs(outputs, Kind::Color, |name| format!("{name}.rgb = {prefix}_to_srgb({name}.rgb);"));
        Ok(format!(
            "{}void {prefix}_float({parameters}) {{\n    // Unity's v runs up the image.\n    UV.y = 1.0 - UV.y;\n\
             #ifdef UNITY_COLORSPACE_GAMMA\n{in_gamma_space}#else\n{body}#endif\n}}\n\n\
             void {prefix}_half({parameters}) {{\n    {prefix}_float({names});\n}}\n",
            self.to_srgb()
        ))
    }

    pub(super) fn unreal_usage(&self) -> String {
        let [inputs, outputs] = self.pins();
        let more = match &outputs[1..] {
            [] => String::new(),
            more => format!("Additional Outputs: {}\n", listed(more, Pin::declaration)),
        };
        format!(
            "In a material, add a Custom node, and give this file's path under Include File Paths.\n\
             Code: return {}_node({});\nOutput Type: {}\nInputs: {}\n{more}\
             UV runs from 0 to 1 across the image that `render` would write. A normal is in tangent space, with green down.{}",
            self.prefix,
            inputs.iter().chain(&outputs[1..]).map(|pin| pin.name.as_str()).collect::<Vec<_>>().join(", "),
            vector_type(outputs[0].channels, FLOATS),
            listed(&inputs, Pin::declaration),
            self.starting_values()
        )
    }

    pub(super) fn unreal_wrapper(&self) -> Result<String> {
        let pins = self.pins();
        let [inputs, outputs] = &pins;
        let more: String = outputs[1..].iter().map(|pin| format!(", out {}", pin.declaration())).collect();
        Ok(format!(
            "{}{} {}_node({}{more}) {{\n    {};\n{}{}    return {};\n}}\n",
            self.to_srgb(),
            vector_type(outputs[0].channels, FLOATS),
            self.prefix,
            listed(inputs, Pin::declaration),
            outputs[0].declaration(),
            self.wrapper_body(&pins)?,
            self.for_outputs(outputs, Kind::Normal, |name| format!("{name}.y = -{name}.y;")),
            outputs[0].name
        ))
    }
}
