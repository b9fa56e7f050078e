//! What the tests share.

use std::sync::{LazyLock, Mutex, PoisonError};

use noisekiln::{Backend, Field, Image, Map, Plan, Recipe, Renderer, Verdict, View, fields};

/// Makes a function of a renderer into a test on each backend named. The GPU's is ignored unless asked for.
macro_rules! on_backends {
    ($body:ident: $($backend:ident),+) => {
        mod $body {
            $(crate::support::on_backends!(@$backend $body);)+
        }
    };
    (@gpu $body:ident) => {
        #[test]
        #[ignore = "needs a GPU adapter: tests/run provides one"]
        fn gpu() {
            crate::support::with_gpu(super::$body);
        }
    };
    (@$backend:ident $body:ident) => {
        #[test]
        fn $backend() {
            super::$body(&mut noisekiln::Renderer::new(stringify!($backend).parse().unwrap()).unwrap());
        }
    };
}
pub(crate) use on_backends;

/// The tests take turns with one device, so that each kernel is compiled once.
pub fn with_gpu(body: fn(&mut Renderer)) {
    static GPU: LazyLock<Mutex<Renderer>> = LazyLock::new(|| Mutex::new(Renderer::new(Backend::Gpu).unwrap()));
    body(&mut GPU.lock().unwrap_or_else(PoisonError::into_inner));
}

/// A field from a line such as `worley output=f2 octaves=3`.
pub fn field(line: &str) -> Field {
    let mut words = line.split_whitespace();
    let field = Field::new(words.next().unwrap()).unwrap();
    words.map(|word| word.split_once('=').unwrap()).fold(field, |field, (name, value)| field.set(name, value).unwrap())
}

/// Each field that has the parameter, with it set. Fields that lack it are left out.
pub fn fields_with(name: &str, value: &str) -> Vec<Field> {
    let found: Vec<_> = each_field().filter_map(|field| field.set(name, value).ok()).collect();
    assert!(!found.is_empty());
    found
}

pub fn each_field() -> impl Iterator<Item = Field> {
    fields().iter().map(Field::from)
}

pub fn each_output() -> impl Iterator<Item = Field> {
    each_field()
        .flat_map(|field| field.info().outputs().iter().map(move |&name| field.clone().set("output", name).unwrap()))
}

/// The view, and if the field has a 3D form the same as a volume.
pub fn each_form(field: &Field, view: &View, depth: u32) -> Vec<View> {
    [view.clone()].into_iter().chain(field.info().has_3d.then(|| view.clone().depth(depth))).collect()
}

pub fn plan(field: &Field, view: &View) -> Plan {
    Plan::new(field, view).unwrap_or_else(|error| panic!("{field} {view}: {error}"))
}

pub fn on_cpu(field: &Field, view: &View) -> Image {
    render(&plan(field, view))
}

/// A recipe from what follows its version line.
pub fn recipe(text: &str) -> Recipe {
    format!("version = 2\n{text}").parse().unwrap_or_else(|error| panic!("{error}"))
}

/// The same from a file, since a recipe from a string reads no others. Their paths must be absolute.
pub fn recipe_reading_files(text: &str) -> Recipe {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("version = 2\n{text}")).unwrap();
    Recipe::load(&file).unwrap_or_else(|error| panic!("{error}"))
}

/// The plan of such a recipe's first map.
pub fn plan_of(text: &str, view: &View) -> Plan {
    Plan::new(recipe(text), view).unwrap_or_else(|error| panic!("{text}\n{view}: {error}"))
}

/// Its values, from the CPU.
pub fn values_of(text: &str, view: &View) -> Vec<f32> {
    render(&plan_of(text, view)).into_values()
}

/// Why such a recipe is refused, as it is read or in this view.
pub fn refusal(text: &str, view: &View) -> String {
    let plan = format!("version = 2\n{text}").parse().and_then(|recipe: Recipe| Plan::new(recipe, view));
    plan.map(drop).expect_err(text).to_string()
}

pub fn most_apart(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

/// Asserts that a seamless view's picture is the same one whole image to the right, and one below.
#[track_caller]
pub fn assert_repeats(plan: &Plan, what: impl std::fmt::Display) {
    let ([width, height, _], here) = (plan.size().map(i64::from), render(plan).into_values());
    assert!(contrast(&here) > 1e-3, "{what} is flat");
    for offset in [[width, 0, 0], [0, -height, 0]] {
        let apart = most_apart(&here, render(&plan.chunk(offset).unwrap()).values());
        assert!(apart < 1e-4, "{what} differs by {apart} at {offset:?}");
    }
}

/// A bundled recipe, with any filters at a resolution that is quick to bake.
pub fn bundled(name: &str) -> Recipe {
    let recipe = Recipe::open(name).unwrap();
    if has_rasters(name) { recipe.set("resolution", 128).unwrap() } else { recipe }
}

/// Whether it is a bundled recipe that cannot be a function.
pub fn has_rasters(name: &str) -> bool {
    matches!(name, "eroded-island" | "canyons")
}

/// Every map of every bundled recipe, with a name for messages.
pub fn each_bundled_map(view: impl Fn(&Recipe) -> View) -> Vec<(String, Plan)> {
    let of_recipe = |recipe: Recipe| {
        let plan = |map: &Map| Plan::of_map(&recipe, &map.name, &view(&recipe)).unwrap();
        recipe.maps().iter().map(|map| (format!("{} {}", recipe.name(), map.name), plan(map))).collect::<Vec<_>>()
    };
    Recipe::bundled().flat_map(|name| of_recipe(bundled(name))).collect()
}

/// A few pixels, in as many dimensions as the recipe has.
pub fn small(recipe: &Recipe) -> View {
    if recipe.view().dimensions() == 3 { View::new(12, 12).depth(12) } else { View::new(40, 40) }
}

pub fn render(plan: &Plan) -> Image {
    Renderer::new(Backend::Cpu).unwrap().render(plan).unwrap()
}

#[track_caller]
pub fn assert_right(plan: &Plan, values: &[f32], what: impl std::fmt::Display) {
    let verdict = plan.verify(values).unwrap();
    assert!(verdict.passed(), "{what}: {}", summary(&verdict));
}

/// For a recipe that is so ill-conditioned that it may be undecided.
#[track_caller]
pub fn assert_no_pixel_fails(plan: &Plan, values: &[f32], what: impl std::fmt::Display) {
    let verdict = plan.verify(values).unwrap();
    assert!(verdict.failures == 0, "{what}: {}", summary(&verdict));
}

pub fn summary(verdict: &Verdict) -> String {
    let Verdict { failures, worst, undecided, undecided_node, .. } = verdict;
    format!("{failures} pixels fail, the worst {worst:?}; {undecided} are undecided, from {undecided_node:?}")
}

/// The same as `assert_right` for values from a float texture or a function.
#[track_caller]
pub fn assert_right_in_linear_light(plan: &Plan, values: &[f32], what: impl std::fmt::Display) {
    let verdict = plan.verify_linear(values).unwrap();
    assert!(verdict.passed(), "{what}: {}", summary(&verdict));
}

pub fn pixel(image: &Image, [x, y, z]: [u32; 3]) -> &[f32] {
    let [width, height, _] = image.size();
    &image.values()[((z * height + y) * width + x) as usize * image.channels()..][..image.channels()]
}

pub fn pixels([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

/// Pixels that lie on an outline or a crease may be undecided.
pub fn assert_verifies(renderer: &mut Renderer, field: &Field, view: &View) {
    let verdict = renderer.verify(&plan(field, view)).unwrap();
    assert!(verdict.failures == 0, "{field} {view}: {}", summary(&verdict));
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub fn widen(values: &[f32]) -> impl Iterator<Item = f64> {
    values.iter().map(|&value| value.into())
}

/// The standard deviation.
pub fn contrast(values: &[f32]) -> f64 {
    let middle = mean(widen(values));
    mean(widen(values).map(|value| (value - middle).powi(2))).sqrt()
}

pub fn rms_difference(a: &[f32], b: &[f32]) -> f64 {
    assert_eq!(a.len(), b.len());
    mean(widen(a).zip(widen(b)).map(|(a, b)| (a - b).powi(2))).sqrt()
}

pub fn correlation(a: &[f32], b: &[f32]) -> f64 {
    let (middle_a, middle_b) = (mean(widen(a)), mean(widen(b)));
    mean(widen(a).zip(widen(b)).map(|(a, b)| (a - middle_a) * (b - middle_b))) / (contrast(a) * contrast(b))
}
