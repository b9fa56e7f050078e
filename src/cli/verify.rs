//! `noisekiln verify`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::{Backend, Error, Export, PixelError, Plan, Renderer, Request, Verdict, verify_suite};
use serde_json::json;

use super::options::{Options, Subject, join, paths_reading, say_notes};
use super::{Failure, Outcome, parse, say};

type Verify = fn(&mut Renderer, &Plan) -> Result<Verdict, Error>;

#[derive(clap::Args)]
pub struct Args {
    /// The field or recipe to check, with all its maps [default: a suite of every field and output]
    #[arg(value_name = "FIELD|RECIPE")]
    source: Option<PathBuf>,
    /// Draw the worst case's errors: black for none, white at the tolerance, red beyond it, magenta where undecided
    #[arg(long, value_name = "FILE.png", value_parser = parse::path())]
    diff: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: Options,
}

struct Case {
    request: Request,
    plan: Plan,
}

impl Case {
    fn pixel<'a>(&self, worst: &'a PixelError) -> &'a [i64] {
        &worst.pixel[..if self.plan.is_volume() { 3 } else { 2 }]
    }

    fn line(&self, backend: Backend, verdict: &Verdict) -> String {
        let PixelError { error, tolerance, got, want, .. } = verdict.worst;
        let word = match verdict.failures {
            0 if verdict.passed() => "ok",
            0 => "UNDECIDED",
            _ => "FAIL",
        };
        let (at, undecided) = (join(self.pixel(&verdict.worst), ","), percent(verdict.undecided));
        let mut line = format!(
            "{word:4} {backend:3}  error {error:<7.1e} at {at:8} tolerance {tolerance:<7.1e} undecided {undecided:6} {}",
            self.request
        );
        if verdict.failures > 0 {
            line += &format!("\n     got {got}, not {want}; {} pixels fail", verdict.failures);
        } else if let Some(node) = verdict.undecided_node.as_ref().filter(|_| !verdict.passed()) {
            let [low, high] = self.plan.range();
            line += &format!(
                "\n     in {undecided} of the pixels, a right value could be off by over 2% of the map's range, {low} to {high}.\n     \
                 That starts in `{node}`. If pixels lie exactly on its edges or creases, move --origin by part of a pixel;\n     \
                 if the map's values are far larger than its range, give --range; otherwise the node loses too much in f32"
            );
        }
        line
    }

    fn json(&self, backend: Backend, verdict: &Verdict) -> serde_json::Value {
        json!({
            "field": self.request.recipe.name(),
            "arguments": self.request.to_string(),
            "backend": backend.to_string(),
            "passed": verdict.passed(),
            "max_error": verdict.worst.error,
            "tolerance": verdict.worst.tolerance,
            "at": self.pixel(&verdict.worst),
            "got": verdict.worst.got,
            "want": verdict.worst.want,
            "failures": verdict.failures,
            "undecided": verdict.undecided,
            "undecided_node": verdict.undecided_node,
        })
    }
}

/// With two digits, however small it is.
fn percent(share: f64) -> String {
    let decimals = if share > 0.0 { (-1.0 - share.log10().floor()).max(0.0) as usize } else { 0 };
    format!("{:.decimals$}%", 100.0 * share)
}

fn cases(source: Option<&Path>, subject: &Subject) -> Result<Vec<Case>, Error> {
    if let Some(source) = source {
        let request = subject.request(source)?;
        let requests = if request.recipe.maps().len() > 1 { request.each_map()? } else { vec![request.clone()] };
        return Ok(requests.into_iter().zip(request.plans()?).map(|(request, plan)| Case { request, plan }).collect());
    }
    if !subject.set.is_empty() || !subject.map.is_empty() {
        return Err(Error::Invalid(
            "--set or --map needs a field or a recipe, as in `verify worley --set octaves=4`".into(),
        ));
    }
    let case = |mut request: Request| {
        request.view = subject.view(request.view)?;
        Ok(Case { plan: request.plan()?, request })
    };
    verify_suite().into_iter().map(case).collect()
}

/// `auto` checks both fast backends, and takes a software adapter if there is no other.
fn renderers(options: &Options) -> Result<Vec<Renderer>, Error> {
    if options.machine.backend != Backend::Auto {
        return Ok(vec![options.machine.renderer()?]);
    }
    let cpu = options.machine.builder_on(Backend::Cpu, None).build()?;
    match options.machine.builder_on(Backend::Gpu, options.machine.adapter.as_deref()).build() {
        Err(Error::NoAdapter(why)) if options.machine.adapter.is_none() => {
            say(format_args!("note: the GPU backend was not checked: {why}"));
            Ok(vec![cpu])
        }
        gpu => Ok(vec![gpu?, cpu]),
    }
}

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    report(args, out, Renderer::verify)
}

/// Verifies each case on each renderer of a set, and hands over the verdicts in order. Compiling kernels is most of the
/// work and takes one core, so the fields are dealt out in turn to several sets.
fn for_each_verdict<'a>(
    cases: &'a [Case],
    sets: &mut [Vec<Renderer>],
    verify: Verify,
    mut take: impl FnMut(&'a Case, Backend, Verdict) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let groups: Vec<_> = cases
        .chunk_by(|a, b| a.request.settings == b.request.settings && a.request.recipe.name() == b.request.recipe.name())
        .collect();
    let (groups, count, each) = (&groups, sets.len(), sets[0].len());
    std::thread::scope(|scope| {
        let mut queues = Vec::new();
        for (n, renderers) in sets.iter_mut().enumerate() {
            let (send, queue) = std::sync::mpsc::channel();
            queues.push(queue);
            scope.spawn(move || {
                groups.iter().skip(n).step_by(count).copied().flatten().try_for_each(|case| {
                    renderers
                        .iter_mut()
                        .try_for_each(|renderer| send.send((renderer.backend(), verify(renderer, &case.plan))).ok())
                })
            });
        }
        for (group, queue) in groups.iter().zip(queues.iter().cycle()) {
            for case in *group {
                for (backend, verdict) in queue.iter().take(each) {
                    take(case, backend, verdict?)?;
                }
            }
        }
        Ok(())
    })
}

fn report(Args { source, diff, json, options }: &Args, out: &mut dyn Write, verify: Verify) -> Outcome {
    let cases = cases(source.as_deref(), &options.subject)?;
    let diff = diff.as_ref().map(Export::new);
    if let Some(diff) = &diff {
        diff.check_diff()?;
        paths_reading(&cases[0].request.recipe)?.write(diff.path())?;
    }
    let mut sets = vec![renderers(options)?];
    if source.is_some() {
        say_notes(cases.iter().map(|case| &case.plan));
    } else if sets[0][0].adapter().is_some() {
        sets.push(renderers(options)?);
    }

    let (mut reports, mut failed, mut undecided) = (Vec::new(), 0, 0);
    let mut worst: Option<(&Plan, Verdict)> = None;
    for_each_verdict(&cases, &mut sets, verify, |case, backend, verdict| {
        if !json {
            writeln!(out, "{}", case.line(backend, &verdict))?;
        }
        reports.push(case.json(backend, &verdict));
        failed += usize::from(verdict.failures > 0);
        undecided += usize::from(verdict.failures == 0 && !verdict.passed());
        let badness = |verdict: &Verdict| (verdict.failures > 0, !verdict.passed(), verdict.worst.share());
        if worst.as_ref().is_none_or(|(_, worst)| badness(&verdict) > badness(worst)) {
            worst = Some((&case.plan, verdict));
        }
        Ok(())
    })?;
    let renderers = &sets[0];
    let adapter = renderers[0].adapter().map(ToString::to_string);
    if *json {
        writeln!(out, "{:#}", json!({ "passed": failed + undecided == 0, "adapter": adapter, "cases": reports }))?;
    } else {
        let unchecked = if adapter.is_some() { "" } else { "; no GPU adapter was checked" };
        let (passed, more) = (
            reports.len() - failed - undecided,
            if undecided > 0 { format!(", {undecided} undecided") } else { String::new() },
        );
        writeln!(out, "{passed} passed, {failed} failed{more} on {}{unchecked}", join(renderers, " and "))?;
    }
    if let Some((diff, (plan, verdict))) = diff.zip(worst) {
        diff.write_diff(plan, &verdict)?;
    }
    Ok(if failed + undecided == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::cli::Command;

    #[test]
    fn one_wrong_pixel_fails_the_command() {
        let broken = |renderer: &mut Renderer, plan: &Plan| {
            let mut values = renderer.render(plan)?.into_values();
            values[8 + 3] += 2e-5;
            plan.verify(&values)
        };
        for (flag, says) in [("--seed=0", ["FAIL", "at 3,1"]), ("--json", ["\"passed\": false", "\"failures\": 1"])] {
            let words = ["noisekiln", "verify", "fbm", "--size=8", "--backend=cpu", flag];
            let (Command::Verify(args), mut out) = (Command::parse_from(words), Vec::new()) else { panic!() };
            assert_eq!(report(&args, &mut out, broken).unwrap(), ExitCode::FAILURE);
            let out = String::from_utf8(out).unwrap();
            assert!(says.iter().all(|text| out.contains(text)), "{out}");
        }
    }
}
