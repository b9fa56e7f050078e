//! Exported shaders and `examples/web`, in headless Chromium on SwiftShader. That is a second WGSL compiler and a second
//! Vulkan, and the only compiler here which checks that barriers are in uniform control flow.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use noisekiln::{Backend, Function, Kernel, Plan, Recipe, Renderer, Request, Target, View, fields, verify_suite};
use tempfile::TempDir;

use crate::random::soak;
use crate::run::Running;
use crate::run::{BINARY, tool};
use crate::support::has_rasters;

/// Only so that a hung browser fails the test.
const PATIENCE: Duration = Duration::from_secs(600);
const WEBGPU: &[&str] = &["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];

/// What a job gave, or the message that it failed with.
type Outcome = Result<Vec<u8>, String>;

/// Files to serve beside the example's own, and jobs for its `test.js` to do with them.
struct Site {
    folder: TempDir,
    jobs: Vec<(&'static str, String)>,
}

impl Site {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("kernels")).unwrap();
        fs::write(folder.path().join("test.html"), r#"<!doctype html><script type="module" src="test.js"></script>"#)
            .unwrap();
        Self { folder, jobs: Vec::new() }
    }

    /// Adds a job, and says where its shader goes.
    fn add(&mut self, job: &'static str) -> PathBuf {
        let name = self.jobs.len().to_string();
        self.jobs.push((job, name.clone()));
        self.folder.path().join(format!("kernels/{name}.wgsl"))
    }

    /// Adds a job with a kernel from the command.
    fn export(&mut self, job: &'static str, request: &Request, options: &[&str]) -> PathBuf {
        let (path, mut command) = (self.add(job), Command::new(BINARY));
        command.args(["shader", request.recipe.name(), "--kind", "kernel", "-o"]).arg(&path).args(options);
        command.args(request.settings.iter().map(|(name, value)| format!("--set={name}={value}")));
        command.args(request.map.iter().map(|map| format!("--map={map}")));
        command.args(request.view.settings().map(|(name, value)| format!("--{}={value}", name.replace('_', "-"))));
        tool(&mut command);
        path
    }

    /// The outcome of each job, in order.
    fn visit(self, flags: &[&str]) -> Vec<Outcome> {
        let folder = self.folder.path();
        fs::write(folder.join("jobs.json"), serde_json::to_string(&self.jobs).unwrap()).unwrap();
        let (listener, (sender, outcomes)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
        let (address, served) = (listener.local_addr().unwrap(), folder.to_owned());
        thread::spawn(move || {
            // A thread each, since Chromium opens connections that it may never use.
            for stream in listener.incoming().flatten() {
                let (folder, sender) = (served.clone(), sender.clone());
                thread::spawn(move || answer(&stream, &folder, &sender));
            }
        });

        let mut command = Command::new("chromium");
        command.args(["--headless", "--no-first-run", "--disable-gpu-watchdog", "--disable-dev-shm-usage"]);
        command.args(["--disable-background-networking", "--disable-component-update", "--disable-sync"]);
        command.args([
            "--disable-quic",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]);
        // Chromium will not start as root with its sandbox on.
        #[cfg(unix)]
        command.args((std::os::unix::fs::MetadataExt::uid(&folder.metadata().unwrap()) == 0).then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", folder.join("profile").display())).env("TMPDIR", folder);
        command.args(["--enable-logging=stderr", &format!("http://{address}/test.html")]).args(flags);
        let mut browser = Running::start(command.stderr(File::create(folder.join("log")).unwrap()));

        let mut next = || {
            let mut seconds = (0..PATIENCE.as_secs()).take_while(|_| browser.is_running());
            let outcome = seconds.find_map(|_| outcomes.recv_timeout(Duration::from_secs(1)).ok());
            outcome.unwrap_or_else(|| panic!("Chromium stopped:\n{}", fs::read_to_string(folder.join("log")).unwrap()))
        };
        self.jobs.iter().map(|_| next()).collect()
    }
}

/// One HTTP request: for a file, or with a job's outcome.
fn answer(mut stream: &TcpStream, folder: &Path, outcomes: &Sender<Outcome>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let Some(path) = head.first().and_then(|line| line.split([' ', '?']).nth(1)?.strip_prefix('/')) else {
        return Ok(());
    };
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;

    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/web");
    let reply = match path {
        "done" => outcomes.send(Ok(body)).ok().map(|()| Vec::new()),
        "failed" => outcomes.send(Err(String::from_utf8_lossy(&body).into())).ok().map(|()| Vec::new()),
        _ if path.contains("..") || path.starts_with('/') => None,
        _ => fs::read(folder.join(path)).or_else(|_| fs::read(example.join(path))).ok(),
    };
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html",
        Some("js") => "text/javascript",
        _ => "text/plain",
    };
    let (status, reply) = reply.map_or(("404 Not Found", Vec::new()), |reply| ("200 OK", reply));
    let head = format!("HTTP/1.0 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n", reply.len());
    stream.write_all(&[head.as_bytes(), &reply].concat())
}

/// Over more than one tile each way, and not a whole number of them.
fn flat() -> View {
    View::new(70, 40).seed(7).time(0.75)
}

fn solid() -> View {
    flat().size(36, 18).depth(3)
}

fn request(name: &str, map: Option<&str>, view: View) -> Request {
    let mut request = Request::new(Recipe::open(name).unwrap());
    (request.map, request.view) = (map.map(Into::into), view);
    request
}

/// Each field, flat and as a volume, and up to this many maps of each bundled recipe.
fn fields_and_recipes(maps: usize) -> Vec<Request> {
    let mut requests = Vec::new();
    for info in fields() {
        requests.push(request(info.name, None, flat()));
        requests.extend(info.has_3d.then(|| request(info.name, None, solid())));
    }
    for name in Recipe::bundled() {
        let recipe = Recipe::open(name).unwrap();
        let view = if recipe.view().dimensions() == 3 { solid() } else { flat() };
        requests.extend(recipe.maps().iter().take(maps).map(|map| request(name, Some(&map.name), view.clone())));
    }
    requests
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytemuck::pod_collect_to_vec(bytes)
}

fn reference(plan: &Plan) -> Vec<f32> {
    Renderer::new(Backend::Reference).unwrap().render(plan).unwrap().into_values()
}

/// SwiftShader takes seconds over each kernel, so only a soak runs every field and map, and `verify`'s suite.
#[test]
#[ignore = "needs Chromium: tests/run provides one"]
fn fields_and_recipes_match_the_reference() {
    let requests = match soak() {
        1 => ["voronoi", "marble"].map(|name| request(name, None, flat())).into(),
        _ => [fields_and_recipes(usize::MAX), verify_suite()].concat(),
    };
    let mut cases: Vec<(_, &[&str])> = requests.into_iter().map(|request| (request, &[][..])).collect();
    let mut baked = request("eroded-island", Some("height"), flat());
    baked.settings.push(("resolution".into(), "128".into()));
    cases.push((baked, &[]));
    cases.push((request("perlin", None, solid()), &["--target", "buffer"]));
    cases.push((request("perlin", None, solid()), &["--target", "texture2d"]));

    let mut site = Site::new();
    for (request, options) in &cases {
        site.export("kernel", request, options);
    }
    let failures = cases.iter().zip(site.visit(WEBGPU)).filter_map(|((request, options), outcome)| {
        let failure = match outcome.map(|bytes| request.plan().unwrap().verify_linear(&floats(&bytes)).unwrap()) {
            Ok(verdict) if verdict.passed() => return None,
            Ok(verdict) => format!("{} pixels fail, the worst {:?}", verdict.failures, verdict.worst),
            Err(message) => message,
        };
        Some(format!("{request} {}: {failure}\n", options.join(" ")))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
#[ignore = "needs Chromium: tests/run provides one"]
fn every_kernel_and_function_compiles_without_a_warning() {
    let (mut site, mut modules) = (Site::new(), BTreeMap::new());
    for request in [fields_and_recipes(usize::MAX), verify_suite()].concat() {
        modules.insert(Kernel::new(&request.plan().unwrap(), Target::Buffer).unwrap().wgsl(), request);
    }
    for request in fields_and_recipes(1).into_iter().filter(|request| !has_rasters(request.recipe.name())) {
        let plan = request.plan().unwrap();
        let position = if plan.is_volume() { "at.xyz" } else { "at.xy" };
        // A caller may be in any stage, and may branch, so the function must not need uniform control flow.
        let callers = format!(
            "fn call(at: vec4f) -> vec4f {{ if at.x > 1.0 {{ _ = noise_at({position}, at.w); }} return at; }}
            @vertex fn one(@location(0) at: vec4f) -> @builtin(position) vec4f {{ return call(at); }}
            @fragment fn two(@builtin(position) at: vec4f) {{ _ = call(at); }}
            @compute @workgroup_size(2) fn three(@builtin(local_invocation_index) n: u32) {{ _ = call(vec4(f32(n))); }}"
        );
        modules.insert(Function::new(&plan, "noise").unwrap().wgsl() + &callers, request);
    }
    modules.keys().for_each(|module| fs::write(site.add("module"), module).unwrap());
    // This is the check that the kernels are here for: make sure that Chromium still makes it.
    let divergent = "@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) n: u32) {
        if n == 0u { workgroupBarrier(); }
    }";
    fs::write(site.add("module"), divergent).unwrap();

    let mut messages: Vec<_> =
        site.visit(WEBGPU).into_iter().map(|outcome| String::from_utf8(outcome.unwrap()).unwrap()).collect();
    assert!(messages.pop().unwrap().contains("uniform control flow"));
    let failures = modules.values().zip(messages).filter(|(_, messages)| !messages.is_empty());
    let failures: String = failures.map(|(request, messages)| format!("{request}:\n{messages}")).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
#[ignore = "needs Chromium: tests/run provides one"]
fn the_page_shows_the_reference() {
    let cases = [
        (request("voronoi", None, flat()), "rgba32float"),
        (request("voronoi", None, flat()), "rgba16float"),
        (request("worley", None, flat()), "rgba8unorm"),
        (request("perlin", None, solid()), "r32float"),
    ];
    let mut site = Site::new();
    for (request, format) in &cases {
        site.export("page", request, &["--format", format]);
    }
    for ((request, format), outcome) in cases.iter().zip(site.visit(WEBGPU)) {
        let (plan, canvas) = (request.plan().unwrap(), outcome.unwrap());
        let ([width, height, _], [low, high]) = (plan.size(), plan.range());
        assert_eq!(canvas.len(), 4 * (width * height) as usize, "{request}");
        // Half a level is rounding to 8 bits. A half float's last place is an eighth of one.
        let tolerance = if *format == "rgba16float" { 0.63 } else { 0.51 };
        for (shown, values) in canvas.chunks(4).zip(reference(&plan).chunks(plan.channels())) {
            for (&got, &value) in shown[..3].iter().zip(values.iter().cycle()) {
                let want = 255.0 * ((f64::from(value) - low) / (high - low)).clamp(0.0, 1.0);
                assert!((f64::from(got) - want).abs() <= tolerance, "{request} as {format}: {got}, not {want}");
            }
            assert_eq!(shown[3], 255);
        }
    }
}

#[test]
#[ignore = "needs Chromium: tests/run provides one"]
fn the_page_says_what_is_wrong() {
    let mut site = Site::new();
    site.add("page");
    fs::write(site.export("page", &request("worley", None, flat()), &[]), "\nnot WGSL").unwrap();
    let messages: Vec<_> = site.visit(WEBGPU).into_iter().map(Result::unwrap_err).collect();
    assert!(messages[0].contains("Cannot load kernels/0."), "{messages:?}");
    assert!(messages[1].contains("Line 2 of the kernel"), "{messages:?}");

    let mut site = Site::new();
    site.export("page", &request("worley", None, flat()), &[]);
    let message = site.visit(&["--disable-gpu"]).remove(0).unwrap_err();
    assert!(message.contains("WebGPU has no adapter"), "{message}");

    // As in a browser that has never heard of it.
    let mut site = Site::new();
    site.export("page", &request("worley", None, flat()), &[]);
    let page = include_str!("../../examples/web/index.html");
    let page = page.replace("<head>", "<head><script>delete Navigator.prototype.gpu</script>");
    fs::write(site.folder.path().join("index.html"), page).unwrap();
    let message = site.visit(WEBGPU).remove(0).unwrap_err();
    assert!(message.contains("WebGPU is missing"), "{message}");
}
