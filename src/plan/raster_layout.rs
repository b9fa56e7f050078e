//! Where a raster's texels lie in a view.

use crate::error::{Result, refuse, show};
use crate::fixed::{Axis, Fixed};
use crate::graph::{Filtered, RasterNode, RasterSource};
use crate::raster::{Domain, Edge, Filter, Shape};
use crate::view::{Grid, Length, Mapping, Projection, Region, Scene};

/// The texels that one filter may work on, its margins included: 11585².
const MAX_TEXELS: f64 = (1 << 27) as f64;
const MAX_SIDE: f64 = (1 << 20) as f64;
/// A filter keeps this share of the image's width past each edge, for a warp to reach into.
const APRON: f64 = 1.0 / 32.0;
/// The texels past an edge that the spline needs, to have its true slope there.
const RIM: f64 = 2.0;

pub(super) struct Layout {
    pub shape: Shape,
    /// Along each axis, the texels across the image, and the position among them of its first edge.
    pub texels: [f64; 2],
    pub first: [f64; 2],
    pub baking: Option<Baking>,
}

/// Where a filter's inputs are drawn.
#[derive(Clone, Copy)]
pub(super) struct Baking {
    /// It has a pixel for each of the domain's texels.
    pub scene: Scene,
    pub domain: Domain,
    /// The texels on each side that lie outside the image.
    pub margin: [usize; 2],
}

/// How far past the image's edges later filters read a raster, in cells, for an image that is so wide. It is the most that any
/// of the recipe's does, so that one bake serves them all.
fn read_beyond(rasters: &[RasterNode], index: usize, width: f64) -> [f64; 2] {
    let mut beyond = vec![[0.0f64; 2]; rasters.len()];
    for (n, node) in rasters.iter().enumerate().skip(index + 1).rev() {
        let RasterSource::Filtered(Filtered { reads, filter, resolution, .. }) = &node.source else { continue };
        let Some(reach) = filter.reach() else { continue };
        let drawn = [0, 1]
            .map(|axis| beyond[n][axis].max(APRON * width) + reach[axis] + (RIM + 1.0) * width / *resolution as f64);
        reads.iter().for_each(|&read| beyond[read] = [0, 1].map(|axis| beyond[read][axis].max(drawn[axis])));
    }
    beyond[index]
}

impl Layout {
    /// Of one of a graph's rasters.
    pub fn new(rasters: &[RasterNode], index: usize, view: &Scene) -> Result<Self> {
        let plane = rasters[index].plane.filter(|_| view.projection == Projection::Flat);
        let view = &plane.map_or(*view, |plane| view.seen_on(plane));
        match &rasters[index].source {
            RasterSource::Image { picture, edge } => {
                let edges =
                    [0, 1].map(|axis| edge.unwrap_or(if view.seamless[axis] { Edge::Repeat } else { Edge::Clamp }));
                // On a vertex grid, the first and last pixels of a heightmap lie on the image's edges.
                let is_inset = edges.map(|edge| view.on_corners && edge == Edge::Clamp);
                Ok(Self {
                    shape: Shape { size: picture.size, edges },
                    texels: [0, 1].map(|axis| (picture.size[axis] - usize::from(is_inset[axis])) as f64),
                    first: is_inset.map(|is_inset| if is_inset { 0.0 } else { -0.5 }),
                    baking: None,
                })
            }
            &RasterSource::BlueNoise { side, .. } => {
                let step = |axis: usize| view.grid.mapping.axes[axis].step.to_f64();
                let start = |axis: usize| (view.grid.mapping.axes[axis].start - view.origin[axis]).to_f64();
                Ok(Self {
                    shape: Shape { size: [side; 2], edges: [Edge::Repeat; 2] },
                    texels: [0, 1].map(|axis| view.grid.extent[axis].to_f64() / step(axis)),
                    first: [0, 1].map(|axis| -start(axis) / step(axis)),
                    baking: None,
                })
            }
            RasterSource::Filtered(filtered) if filtered.is_in_copy => {
                Self::of_filter(filtered, &copy_in(view), [0.0; 2])
            }
            RasterSource::Filtered(filtered) => {
                let beyond = read_beyond(rasters, index, sides(view)[0].to_f64());
                Self::of_filter(filtered, view, beyond)
            }
        }
    }

    fn of_filter(&Filtered { filter, resolution, .. }: &Filtered, view: &Scene, beyond: [f64; 2]) -> Result<Self> {
        if view.dims == 3 || view.projection != Projection::Flat {
            refuse!(
                "filters are 2D, and this view is {}",
                match view.projection {
                    Projection::Flat => "3D: put the filter in a transform with axes = \"xy\" or \"xz\"",
                    _ => "of a sphere: render the filter flat, and bring that file in as an `image`",
                }
            );
        }
        let sides = sides(view);
        let (wraps, across) = ([view.seamless[0], view.seamless[1]], resolution as f64);
        let rows = across * sides[1].to_f64() / sides[0].to_f64();
        let rows = if wraps[1] || (rows - rows.round()).abs() < 1e-6 { rows.round().max(1.0) } else { rows };
        let texels = [across, rows];
        let spacing = [0, 1].map(|axis| sides[axis].to_f64() / texels[axis]);

        let outside = |cells: &dyn Fn(usize) -> f64| {
            [0, 1].map(|axis| match filter.reach() {
                _ if wraps[axis] || filter == Filter::Extremes => 0.0,
                None => RIM,
                Some(_) => (cells(axis) / spacing[axis] - 1e-6).ceil() + RIM,
            })
        };
        let kept = |axis: usize| beyond[axis].max(APRON * sides[0].to_f64());
        let (apron, margin) = (outside(&kept), outside(&|axis| kept(axis) + filter.reach().unwrap_or_default()[axis]));
        let with = |border: [f64; 2]| [0, 1].map(|axis| texels[axis].ceil() + 2.0 * border[axis]);
        let [width, height] = with(margin);
        if width * height > MAX_TEXELS || width.max(height) > MAX_SIDE {
            refuse!(
                "with the margin that its radius needs, it would bake {}x{} texels, and the limit is 2^27 (11585x11585): \
                 use a lower resolution or a smaller radius",
                show(width),
                show(height)
            );
        }

        let half_step = |axis: usize| Fixed(sides[axis].0 / (2 * texels[axis] as i128));
        let half_steps = [half_step(0), half_step(usize::from(wraps[1]))];
        if half_steps[0].to_f64() < 2f64.powi(-40) {
            refuse!("its texels would be under 2^-39 of a cell wide: use a lower resolution or a larger scale");
        }
        let axes = [0, 1, 2].map(|axis| match half_steps.get(axis) {
            Some(half) => {
                Axis { start: view.origin[axis] + half.times(1 - 2 * margin[axis] as i64), step: half.times(2) }
            }
            None => Axis::default(),
        });
        let size = [width as u32, height as u32, 1];
        let reach = [0, 1, 2].map(|n| axes[n].start.to_f64().abs().max(axes[n].at(size[n].into()).to_f64().abs()));
        let extent = [0, 1, 0].map(|axis| Length { cells: sides[axis], parts: 1 });
        let grid = Grid { mapping: Mapping { axes, ..Mapping::default() }, extent, step_cells: spacing[0], reach };
        let scene = Scene { grid, size, region: Region { corner: [0; 3], size }, samples: 1, ..*view };

        let spacing = half_steps.map(|half| 2.0 * half.to_f64());
        let domain = Domain { size: [width, height].map(|side| side as usize), wraps, spacing };
        let shape = match filter {
            Filter::Extremes => Shape { size: [2, 1], edges: [Edge::Clamp; 2] },
            _ => Shape {
                size: with(apron).map(|side| side as usize),
                edges: wraps.map(|wraps| if wraps { Edge::Repeat } else { Edge::Mirror }),
            },
        };
        let baking = Baking { scene, domain, margin: margin.map(|texels| texels as usize) };
        Ok(Self { shape, texels, first: apron.map(|texels| texels - 0.5), baking: Some(baking) })
    }
}

/// The image's width and height in cells. They do not depend on how many pixels it has, so nor does a raster.
fn sides(view: &Scene) -> [Fixed; 2] {
    [0, 1].map(|axis| Fixed(view.grid.extent[axis].cells.0 / i128::from(view.grid.extent[axis].parts)))
}

/// The view of a scattered copy: from −½ to ½ each way.
fn copy_in(view: &Scene) -> Scene {
    let (half, grid) = (Fixed::from_f64(-0.5), Grid { extent: [Length::from_f64(1.0); 3], ..view.grid });
    let (origin, projection) = ([half, half, Fixed::ZERO], Projection::Flat);
    Scene { grid, origin, dims: 2, is_volume: false, seamless: [false; 3], projection, ..*view }
}
