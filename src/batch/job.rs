//! A `[[job]]` table: a source, and the settings of each of its renders.

use std::collections::HashMap;
use std::path::Path;

use super::setting::{Draw, JobSetting, flattened, options};
use crate::disk::Paths;
use crate::document::{Checked, Data, Entry, Fault, Span, fault};
use crate::error::Result;
use crate::export::{Export, Files, MAX_FILES, Name};
use crate::names::{self, normalise, shell_word};
use crate::recipe::{BUILT_IN_PREFIX, Recipe};
use crate::request::Request;

pub(super) const VERSION: u32 = 2;
const KEYS: [&str; 6] = ["source", "output", "set", "seeds", "sweep", "random"];

enum Seeds {
    /// The job's `seed`, or its recipe's.
    Given,
    Run {
        start: i64,
        count: usize,
    },
    List(Vec<i64>),
}

/// One of a job's renders: a combination of the sweep, and a place among the seeds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Render {
    pub combination: usize,
    pub seed: usize,
}

pub(super) struct Job {
    pub source: String,
    pub recipe: Recipe,
    pub output: Name,
    pub output_span: Span,
    fixed: Vec<JobSetting>,
    sweep: Vec<Vec<JobSetting>>,
    pub random: Vec<Draw>,
    seeds: Seeds,
}

type Sources = HashMap<String, Recipe>;

pub(super) fn read_all(root: &Entry, folder: &Path) -> Checked<Vec<Job>> {
    if let Some(nodes) = root.get("nodes") {
        fault!(nodes.key_span, "this is a recipe, not a batch file: render it, or name it as a [[job]]'s source");
    }
    let [_, Some(jobs)] = root.keys("key", ["version", "job"])? else {
        fault!(root.key_span, "a batch file needs a [[job]] table, with a `source` and an `output`");
    };
    let jobs = if let Data::List(jobs) = &jobs.data { jobs } else { std::slice::from_ref(jobs) };
    let sources = &mut Sources::new();
    jobs.iter().map(|job| Job::read(job, folder, sources)).collect()
}

/// A batch that was written on Windows runs on a farm too.
pub(super) fn path_text(entry: &Entry) -> Checked<String> {
    match entry.text()? {
        text if text.contains(char::is_control) => {
            fault!(entry.span, "this path has a control character in it: write / between folders, not \\")
        }
        text if text.starts_with(r"\\") => Ok(text),
        text => Ok(text.replace('\\', "/")),
    }
}

fn whole<T: std::str::FromStr>(entry: &Entry, expected: &str) -> Checked<T> {
    entry.text()?.trim().parse().map_err(|_| entry.mismatch(expected))
}

fn read_seeds(entry: &Entry) -> Checked<Seeds> {
    const SEED: &str = "a whole number that fits 64 bits with a sign";
    match &entry.data {
        Data::List(items) if !items.is_empty() => {
            items.iter().map(|item| whole(item, SEED)).collect::<Checked<_>>().map(Seeds::List)
        }
        Data::Table(_) => {
            let [start, Some(count)] = entry.keys("key", ["start", "count"])? else {
                fault!(entry.span, "seeds needs a `count`")
            };
            let start = start.map_or(Ok(0i64), |start| whole(start, SEED))?;
            let count = whole::<std::num::NonZeroUsize>(count, "a whole number from 1")?.get();
            if start.checked_add_unsigned(count as u64 - 1).is_none() {
                fault!(entry.span, "the last seed does not fit 64 bits with a sign");
            }
            Ok(Seeds::Run { start, count })
        }
        _ => Err(entry.mismatch("a list such as [1, 2, 3], or { start = 0, count = 200 }")),
    }
}

fn read_source(entry: &Entry, folder: &Path, sources: &mut Sources) -> Checked<Recipe> {
    let name = path_text(entry)?;
    if !sources.contains_key(&name) {
        sources.insert(name.clone(), entry.blame(Recipe::open_typed_from(folder, &Paths::typed(&name)))?);
    }
    Ok(sources[&name].clone())
}

impl Job {
    fn read(table: &Entry, folder: &Path, sources: &mut Sources) -> Checked<Self> {
        let keys = [&KEYS[..], &options()].concat();
        let mut found = vec![None; keys.len()];
        table.sort_into(&mut found, |key| match normalise(key).as_str() {
            "backend" | "adapter" | "threads" => {
                crate::error::refuse!("a batch runs on one backend: give --{key} to the command")
            }
            _ => names::find("job key", key, &keys).map(Some),
        })?;
        let [Some(source), Some(output), set, seeds, sweep, random] = found[..KEYS.len()] else {
            fault!(
                table.span,
                "a job needs a `source`, such as \"worley\", and an `output`, such as \"out/{{seed}}.png\""
            );
        };
        let recipe = read_source(source, folder, sources)?;
        let given = keys.iter().zip(&found).skip(KEYS.len()).filter_map(|(name, entry)| Some((name, (*entry)?)));
        let mut fixed =
            given.map(|(name, entry)| JobSetting::option(name, entry, entry)).collect::<Checked<Vec<_>>>()?;
        for entry in flattened(set)? {
            fixed.push(JobSetting::parameter(&recipe, &entry, &entry)?);
        }
        let axis = |entry: &Entry| match &entry.data {
            Data::List(items) if !items.is_empty() => {
                items.iter().map(|item| JobSetting::either(&recipe, entry, item)).collect()
            }
            _ => Err(entry.mismatch("a list of the values to try")),
        };
        let sweep: Vec<Vec<_>> = flattened(sweep)?.iter().map(axis).collect::<Checked<_>>()?;
        let random: Vec<_> =
            flattened(random)?.iter().map(|entry| Draw::read(&recipe, entry)).collect::<Checked<_>>()?;

        let varied: Vec<_> =
            sweep.iter().map(|axis| axis[0].clone()).chain(random.iter().map(|draw| draw.at(0.0))).collect();
        let all: Vec<_> = fixed.iter().chain(&varied).collect();
        let mut seen = std::collections::HashSet::new();
        seen.extend(seeds.map(|_| (false, "seed", None)));
        if let Some(twice) = all.iter().find(|setting| !seen.insert(setting.identity(&recipe))) {
            fault!(twice.key_span, "this job sets `{}` twice: give it once", twice.name);
        }
        let slots =
            all.iter().map(|setting| setting.name.as_str()).chain(["seed", "index", "source"]).chain(Name::SLOTS);
        let job = Self {
            source: path_text(source)?,
            output: output.blame(Name::parse(&path_text(output)?, &slots.collect::<Vec<_>>()))?,
            output_span: output.span.clone(),
            seeds: seeds.map_or(Ok(Seeds::Given), read_seeds)?,
            recipe,
            fixed,
            sweep,
            random,
        };
        if job.combinations().saturating_mul(job.seed_count()) > MAX_FILES {
            fault!(table.span, "a batch can make at most {MAX_FILES} files, and this job's seeds and sweep make more");
        }
        Ok(job)
    }

    pub fn combinations(&self) -> usize {
        self.sweep.iter().fold(1, |count, axis| count.saturating_mul(axis.len()))
    }

    /// The combinations that differ in how many files they make, and how many combinations each one stands for.
    pub fn combinations_by_count(&self) -> (impl Iterator<Item = usize>, usize) {
        const COUNTING: [&str; 6] = ["map", "split", "frames", "fps", "loop", "sheet"];
        // Each such axis's length, and what one step along it adds to a combination's number.
        let (mut axes, mut stride) = (Vec::new(), 1);
        for axis in self.sweep.iter().rev() {
            axes.extend((!axis[0].is_parameter && COUNTING.contains(&&*axis[0].name)).then_some((axis.len(), stride)));
            stride *= axis.len();
        }
        let count: usize = axes.iter().map(|(len, _)| len).product();
        let nth =
            move |n: usize| axes.iter().fold((0, n), |(sum, n), (len, stride)| (sum + n % len * stride, n / len)).0;
        ((0..count).map(nth), self.combinations() / count)
    }

    pub fn seed_count(&self) -> usize {
        match &self.seeds {
            Seeds::Given => 1,
            Seeds::Run { count, .. } => *count,
            Seeds::List(seeds) => seeds.len(),
        }
    }

    /// What differs from render to render: the sweep's values, the last key changing fastest; the seed; the draws.
    pub fn varied(&self, render: Render) -> Vec<JobSetting> {
        let mut rest = render.combination;
        let pick = |axis: &Vec<JobSetting>| {
            let index = rest % axis.len();
            rest /= axis.len();
            axis[index].clone()
        };
        let mut settings: Vec<_> = self.sweep.iter().rev().map(pick).collect();
        settings.reverse();
        let seed = match &self.seeds {
            Seeds::Given => None,
            Seeds::Run { start, .. } => Some(start.wrapping_add(render.seed as i64)),
            Seeds::List(seeds) => Some(seeds[render.seed]),
        };
        let of_seed = |seed: i64| JobSetting {
            name: "seed".into(),
            is_parameter: false,
            text: seed.to_string(),
            key_span: None,
            span: None,
        };
        settings.extend(seed.map(of_seed));
        let seed = self.seed(self.fixed.iter().chain(&settings));
        settings.extend(self.random.iter().map(|draw| draw.for_seed(seed)));
        settings
    }

    pub fn settings(&self, render: Render) -> Vec<JobSetting> {
        self.fixed.iter().cloned().chain(self.varied(render)).collect()
    }

    pub fn seed<'a>(&self, mut settings: impl Iterator<Item = &'a JobSetting>) -> i64 {
        let given =
            settings.find(|setting| !setting.is_parameter && setting.name == "seed").map(|seed| seed.text.clone());
        let of_recipe = || self.recipe.view().settings().find(|(name, _)| *name == "seed").map(|(_, text)| text);
        given.or_else(of_recipe).and_then(|text| text.trim().parse().ok()).unwrap_or(0)
    }

    /// More seeds leave the earlier renders' numbers as they were.
    pub fn index(&self, render: Render) -> usize {
        render.seed * self.combinations() + render.combination
    }

    /// The output's name, with only what an export fills left to fill.
    pub fn name(&self, render: Render, settings: &[JobSetting]) -> Name {
        let has_option = |name: &str| settings.iter().any(|setting| !setting.is_parameter && setting.name == name);
        self.output.fill(|slot| {
            // The view's seed comes before a field's own, and a map is named as its recipe spells it.
            let named =
                settings.iter().filter(|setting| setting.name == slot && (setting.is_parameter || slot != "map"));
            match (slot, named.min_by_key(|setting| setting.is_parameter)) {
                ("x" | "y", _) if has_option("split") => None,
                ("frame", _) if has_option("frames") || has_option("fps") => None,
                ("range", Some(setting)) => setting.text.rsplit('=').next().map(Into::into),
                (_, Some(setting)) => Some(setting.text.clone()),
                ("seed", _) => Some(self.seed(settings.iter()).to_string()),
                ("index", _) => Some(self.index(render).to_string()),
                ("source", _) => Some(
                    Path::new(self.source.trim_start_matches(BUILT_IN_PREFIX)).file_stem()?.to_string_lossy().into(),
                ),
                _ => None,
            }
        })
    }

    pub fn describe(&self, render: Render) -> String {
        let each =
            self.settings(render).into_iter().map(|setting| format!(" {}={}", setting.name, shell_word(&setting.text)));
        shell_word(&self.source) + &each.collect::<String>()
    }

    /// What `render` would be given.
    pub fn request(&self, render: Render, settings: &[JobSetting]) -> Result<(Request, Export)> {
        let mut export = Export::default();
        export.name = self.name(render, settings);
        settings.iter().try_fold((Request::new(&self.recipe), export), |both, setting| setting.apply(both))
    }

    /// Checks a render, and gives each map's name and files. An error is put at the last setting without which it would
    /// be different.
    pub fn files(&self, render: Render, settings: &[JobSetting]) -> Checked<Vec<(String, Files)>> {
        let attempt = |settings: &[JobSetting]| {
            let (request, mut export) = self.request(render, settings)?;
            export.name = self.name(render, &self.settings(render));
            let of_map = |(export, plan): &(_, crate::plan::Plan)| {
                let mut files = Files::new(export, plan)?;
                files.check_frames()?;
                files.notes.extend_from_slice(plan.notes());
                Ok((plan.map().name.clone(), files))
            };
            request.unchecked_exports(&export)?.iter().map(of_map).collect::<Result<Vec<_>>>()
        };
        attempt(settings).map_err(|error| {
            let (message, without) =
                (error.to_string(), |n: usize| attempt(&[&settings[..n], &settings[n + 1..]].concat()));
            let matters = |&n: &usize| without(n).err().is_none_or(|other| other.to_string() != message);
            let suspects = (0..settings.len()).rev().filter(|&n| settings[n].span.is_some());
            // Leaving out a good setting can bring on another error, so one whose absence cures it comes first.
            match suspects.clone().find(|&n| without(n).is_ok()).or_else(|| suspects.clone().find(matters)) {
                Some(n) => settings[n].fault(&self.recipe, message),
                None => Fault::new(&self.output_span, message),
            }
        })
    }
}
