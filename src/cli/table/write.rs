//! Points and the maps' values at them, as text, CSV, JSON or NPY.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::cli::options::{Options, join, paths_reading, say_notes, take_all_maps};
use crate::cli::parse;
use crate::disk::atomically;
use crate::error::refuse;
use crate::export::npy_header;
use crate::names::named_enum;
use crate::{Backend, Error, Kind, Plan, Point, Request, Result, Sampler};

named_enum! {
    enum Format as "table format" {
        Text = "txt",
        Csv = "csv",
        Json = "json",
        Npy = "npy",
    }
}

/// Where a table goes.
#[derive(clap::Args)]
pub struct Output {
    /// The file to write: csv, json or npy [default: standard output]
    #[arg(short, long, value_name = "FILE", value_parser = parse::path())]
    output: Option<PathBuf>,
    /// The format, for standard output or in place of the file's extension
    #[arg(long, value_name = "csv|json|npy|txt")]
    format: Option<String>,
}

impl Output {
    /// Refuses what could not be written, and a file that the command reads.
    pub fn check(&self, request: &Request, input: Option<&Path>) -> Result<()> {
        let mut paths = paths_reading(&request.recipe)?;
        input.into_iter().try_for_each(|path| paths.read(path))?;
        self.output.iter().try_for_each(|path| paths.write(path))?;
        self.format().map(drop)
    }

    fn format(&self) -> Result<Option<Format>> {
        let extension = self.output.as_ref().map(|path| path.extension().unwrap_or_default().to_string_lossy().into());
        self.format.clone().or(extension).map(|name| name.parse()).transpose()
    }
}

/// A row for each point.
pub struct Table {
    ids: Option<Vec<u64>>,
    points: Vec<Point>,
    dims: usize,
    maps: Vec<Column>,
}

struct Column {
    plan: Plan,
    /// With a point's channels together.
    values: Vec<f32>,
}

impl Column {
    fn row(&self, n: usize) -> &[f32] {
        &self.values[n * self.plan.channels()..][..self.plan.channels()]
    }

    /// One for each channel.
    fn names(&self) -> Vec<String> {
        let (name, count) = (&self.plan.map().name, self.plan.channels());
        let letters = if matches!(self.plan.kind(), Kind::Color | Kind::Weights) { "rgba" } else { "xyzw" };
        letters
            .chars()
            .take(count)
            .map(|letter| if count == 1 { name.clone() } else { format!("{name}.{letter}") })
            .collect()
    }
}

impl Table {
    /// The plan of each map that the options name, or with none, of the first.
    pub fn plans(request: &Request, options: &Options) -> Result<Vec<Plan>> {
        let (mut plans, mut request) = (Vec::new(), request.clone());
        for name in options.subject.map.iter().flat_map(|names| names.split(',')) {
            request.map = Some(name.into());
            plans.extend(if take_all_maps(&mut request) { request.plans()? } else { vec![request.plan()?] });
        }
        if plans.is_empty() { Ok(vec![request.plan()?]) } else { Ok(plans) }
    }

    pub fn new(
        ids: Option<Vec<u64>>,
        (points, dims): (Vec<Point>, usize),
        plans: Vec<Plan>,
        options: &Options,
    ) -> Result<Self> {
        // Points are never worth opening a GPU for.
        let (mut renderer, mut maps) = (options.machine.builder().for_work(Default::default()).build()?, Vec::new());
        for plan in plans {
            let mut values = vec![0.0; points.len() * plan.channels()];
            if renderer.backend() == Backend::Cpu {
                renderer.ready(&plan.program)?;
                Sampler::new(&plan).sample_into(&points, &mut values)?;
            } else {
                for (&point, out) in points.iter().zip(values.chunks_mut(plan.channels())) {
                    out.copy_from_slice(renderer.sample(&plan, point)?.values());
                }
            }
            maps.push(Column { plan, values });
        }
        say_notes(maps.iter().map(|map| &map.plan));
        Ok(Self { ids, points, dims, maps })
    }

    /// With no file and no format, points with ids are CSV, and others are their values alone.
    pub fn write(&self, to: &Output, out: &mut dyn Write) -> Result<io::Result<()>> {
        let format = to.format()?.unwrap_or(if self.ids.is_some() { Format::Csv } else { Format::Text });
        let (names, has_names) =
            (self.names(), format != Format::Text && (format != Format::Npy || self.ids.is_some()));
        if let Some(n) = (0..names.len()).find(|&n| has_names && names[..n].contains(&names[n])) {
            refuse!("two columns would be called `{}`: ask for each map once, or rename that one", names[n]);
        }
        let write = |out: &mut dyn Write| match format {
            Format::Text => self.text(out),
            Format::Csv => self.csv(&names, out),
            Format::Json => self.json(out),
            Format::Npy => self.npy(&names, out),
        };
        match &to.output {
            Some(path) => atomically(path, |mut file| write(&mut file)).map(Ok::<_, io::Error>),
            None => {
                let mut out = BufWriter::new(out);
                Ok::<_, Error>(write(&mut out).and_then(|()| out.flush()))
            }
        }
    }

    fn names(&self) -> Vec<String> {
        let own = self.ids.iter().map(|_| "id").chain(["x", "y", "z"].into_iter().take(self.dims));
        own.map(String::from).chain(self.maps.iter().flat_map(Column::names)).collect()
    }

    fn values(&self, n: usize) -> impl Iterator<Item = f32> {
        self.maps.iter().flat_map(move |map| map.row(n)).copied()
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        (0..self.points.len()).try_for_each(|n| {
            let place = self.ids.iter().map(|ids| format!("{} {}", ids[n], self.points[n]).replace(',', " "));
            writeln!(out, "{}", Vec::from_iter(place.chain(self.values(n).map(|value| value.to_string()))).join(" "))
        })
    }

    /// A map's name has no quote or comma, and starts as no formula does. The quotes are for one that looks like a number.
    fn csv(&self, names: &[String], out: &mut dyn Write) -> io::Result<()> {
        let quoted = |name: &String| if name.parse::<f64>().is_ok() { format!("\"{name}\"") } else { name.clone() };
        writeln!(out, "{}", Vec::from_iter(names.iter().map(quoted)).join(","))?;
        (0..self.points.len()).try_for_each(|n| {
            self.ids.iter().try_for_each(|ids| write!(out, "{},", ids[n]))?;
            write!(out, "{}", self.points[n])?;
            self.values(n).try_for_each(|value| write!(out, ",{value}"))?;
            writeln!(out)
        })
    }

    /// An id is a string, since most readers of JSON would round it.
    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "[")?;
        for (n, point) in self.points.iter().enumerate() {
            let mut members = Vec::from_iter(self.ids.iter().map(|ids| format!("\"id\": \"{}\"", ids[n])));
            members.extend(
                ["x", "y", "z"].iter().zip(point.to_string().split(',')).map(|(axis, at)| format!("\"{axis}\": {at}")),
            );
            for map in &self.maps {
                let (name, values) = (serde_json::to_string(&map.plan.map().name)?, join(map.row(n), ", "));
                members.push(if map.plan.channels() == 1 {
                    format!("{name}: {values}")
                } else {
                    format!("{name}: [{values}]")
                });
            }
            write!(out, "{}\n  {{{}}}", if n > 0 { "," } else { "" }, members.join(", "))?;
        }
        writeln!(out, "\n]")
    }

    /// Points with ids are records. Others, whose places the caller knows, are their values alone.
    fn npy(&self, names: &[String], out: &mut dyn Write) -> io::Result<()> {
        let (rows, channels) = (self.points.len(), self.maps.iter().map(|map| map.plan.channels()).sum::<usize>());
        out.write_all(&if self.ids.is_some() {
            let types = ["<u8", "<f8", "<f8"].into_iter().chain(std::iter::repeat("<f4"));
            let fields = Vec::from_iter(names.iter().zip(types).map(|(name, of)| format!("('{name}', '{of}')")));
            npy_header(&format!("[{}]", fields.join(", ")), &[rows])
        } else {
            npy_header("'<f4'", &[rows, channels][..1 + usize::from(channels > 1)])
        })?;
        for (n, point) in self.points.iter().enumerate() {
            if let (Some(ids), (cell, frac)) = (&self.ids, point.to_cell()) {
                out.write_all(&ids[n].to_le_bytes())?;
                (0..2).try_for_each(|axis| out.write_all(&(cell[axis] as f64 + frac[axis]).to_le_bytes()))?;
            }
            self.values(n).try_for_each(|value| out.write_all(&value.to_le_bytes()))?;
        }
        Ok(())
    }
}
