//! The cases that qualify a GPU, a driver or a processor.

use crate::fields::fields;
use crate::recipe::Recipe;
use crate::request::Request;
use crate::view::{Point, View};

const BILLION: i64 = 1_000_000_000;

/// What is beyond each field's plain outputs. Compiling a kernel is most of a case's time, so each line tries several
/// things at once. Besides parameters and options, a line can ask for a `3d`, `seamless`, `loop` or `band-limit` view.
const EXTRAS: &[&str] = &[
    "worley output=f2 search=classic hash=classic octaves=16",
    "worley output=cell variant=3 octaves=3.5 lacunarity=2.7 jitter=0.6 hash=classic seamless band-limit",
    "worley output=border metric=manhattan octaves=2 fractal=billow",
    "worley output=gradient metric=chebyshev evolve=0.7 period=5,3 loop",
    "worley output=f3 metric=manhattan 3d seamless",
    "worley output=border metric=chebyshev 3d",
    "worley output=to_point evolve=-2 3d",
    "voronoi search=classic hash=classic palette_c=16,-3,0.5 palette_offset=-15.3 edge_width=0.001 seamless loop",
    "worley-q10 output=f3 search=classic hash=classic seamless band-limit",
    "fbm octaves=16 hurst=0 contrast=32 drift=0.25,0 hash=classic",
    "fbm output=gradient fade=quintic fractal=ridged drift=0.25,0 evolve=1.5 3d loop",
    "perlin octaves=4.5 lacunarity=1.9 gain=0.6 fade=cubic fractal=billow drift=0,-1 evolve=0.3 seamless loop band-limit",
    "perlin output=gradient octaves=2 3d seamless",
    "simplex octaves=5 fractal=ridged evolve=1 seamless band-limit",
    "simplex output=gradient octaves=2 drift=1,2,3 3d loop",
    "hex orientation=flat vary=true noise_scale=7.3 hash=classic seamless loop band-limit",
    "hex output=noise orientation=flat vary=true noise_scale=32 speed=-3",
    "simplex frequency=3,0.7 rotation=200 seed=5 period=4,3 warp=sin(7*v),fract(3*u)",
    "worley output=gap warp=pow(u,v+1)+mod(v,0.3),atan2(u-0.5,v-0.5)*exp(-log(u+1)) warp_strength=0.3",
    // A quotient of whole numbers that a GPU rounded down would move the field by a cell.
    "perlin warp=floor(floor(64*u+1)/floor(64*u+1)),floor(-3*floor(64*v+1)/floor(64*v+1))+mod(floor(999*u),7)",
    // Expressions that stay exact far out.
    "perlin warp=fract(x/3)+sin(2*pi*y+time),mod(floor(x)+floor(y-time),3)/3+cos(x+fract(y))",
    // Slopes: of the other metrics, through a turn and a warp, in a volume, and over a radius.
    "worley output=border metric=manhattan fractal=ridged octaves=2 --normal-map=0.2",
    "worley output=smooth metric=chebyshev evolve=1 3d --normal-map=1",
    "simplex fractal=ridged octaves=2 frequency=2,0.7 rotation=30 warp=sin(x)*fract(y),sqrt(fract(x)+1) --normal-map=0.1",
    "perlin octaves=2 contrast=1.5 3d seamless --normal-map=1",
    "worley output=cell --normal-map=0.1 --normal-radius=1px",
    // What is made of terms: hashes of cells, loops, octaves one by one, a sphere, and a pixel's samples.
    "bricks length_jitter=0.5 shift_jitter=0.3 rotation=20 --normal-map=1",
    "gabor spread=0.4 seamless",
    "perlin octaves=3 weighting=0.8 evolve=0.05 loop --samples=2",
    "simplex --projection=equirect --normal-map=0.1",
    "perlin octaves=2 fractal=pingpong axes=xz rotation=30 3d",
    "points spacing=0.4 density=fract(x/3)",
    // Rasters: nearest and repeating, and then cubic with its slopes.
    "blue-noise resolution=8",
    "eroded-island land.resolution=48 --map=normal",
    "alps --map=height",
    "marble",
    "cobblestone --map=normal",
    "island --map=color",
];

/// Every field and output, their normals, and some whole recipes: near the origin and far from it, with large cells and
/// tiny ones.
pub fn verify_suite() -> Vec<Request> {
    let outputs =
        fields().iter().flat_map(|info| info.outputs().iter().map(|output| format!("{} output={output}", info.name)));
    let normals = fields().iter().flat_map(|info| {
        let outputs = (0..info.outputs().len()).map(|index| info.output(index));
        let heights = outputs.filter(|output| output.channels(2) == 1 && !output.is_stepped());
        heights.map(|output| format!("{} output={output} --normal-map=0.3", info.name))
    });
    let lines = outputs.chain(normals).chain(EXTRAS.iter().map(|&line| line.to_owned()));
    lines.flat_map(|line| cases(&line)).collect()
}

fn cases(line: &str) -> [Request; 4] {
    let words: Vec<_> = line.split(' ').collect();
    let recipe = Recipe::open(words[0]).expect("a test builds the suite");
    let mut request = Request::new(&recipe);
    for (name, value) in words.iter().filter_map(|word| word.split_once('=')) {
        match name.strip_prefix("--") {
            Some(option) => request = request.set_option(option, value).expect("a test builds the suite"),
            None => request.settings.push((name.into(), value.into())),
        }
    }

    let (near, far) = (
        (([-1, 0, 0], [-0.3, -0.6, -0.1]), 0.75, 42),
        (([BILLION, -BILLION, BILLION], [0.3, 0.0, 0.0]), 1e6 + 0.1, -7),
    );
    [(near, 2.75), (far, 0.9), (near, 411.0), (far, 39.3)].map(|(((cell, frac), time, seed), scale)| {
        let mut view = View::new(67, 35)
            .scale(scale)
            .origin(Point::from_cell([cell[0], cell[1]], [frac[0], frac[1]]))
            .time(time)
            .seed(seed);
        if words.contains(&"3d") {
            view = view.size(45, 19).depth(3).origin(Point::from_cell_3d(cell, frac));
        }
        if words.contains(&"loop") {
            view = view.looping(7.5);
        }
        if words.contains(&"seamless") {
            view = view.seamless([true; 3]);
        }
        if words.contains(&"band-limit") {
            view = view.band_limit(true);
        }
        Request { view: view.or(&request.view), ..request.clone() }
    })
}
