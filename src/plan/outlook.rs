//! The view as it is seen from one of a graph's positions, after the transforms that lead there.

use super::frame::Frame;
use crate::error::{Result, refuse, show};
use crate::fixed::Factor;
use crate::graph::{ExactStep, Graph, PositionId, Transform};
use crate::view::{Grid, Length, MAX_POSITION_CELLS, Scene};

/// The most that transforms inside each other can magnify or shrink by. Fixed point would lose a pixel's width past it.
const MAX_ZOOM: f64 = 1e8;

#[derive(Debug)]
pub(super) struct Outlook {
    pub scene: Scene,
    pub transforms: Vec<Transform>,
    pub frame: Frame,
}

impl Outlook {
    pub fn new(graph: &Graph, position: PositionId, view: &Scene) -> Result<Self> {
        let transforms: Vec<_> = graph.transforms_to(position).map(|index| graph.transforms[index]).collect();
        let (world, mut scene, mut zoom) = (graph.world_of(position), *view, [1.0; 3]);
        if let Some(world) = world {
            scene.dims = world.dims;
            scene.zoom(world.zoom);
            scene.seamless = view.seamless.map(|tiles| tiles && world.tiles);
        }
        let (steps, mut is_turned) = (graph.shaping_steps(position), false);
        for &step in &steps {
            let transform @ Transform { frequency, .. } = match step {
                ExactStep::Transform(index) => graph.transforms[index],
                ExactStep::Flatten(plane) => {
                    if plane.axes(&scene)[1] == 2 && is_turned && world.is_none() {
                        refuse!("a rotation is about z, so it cannot be outside axes = \"xz\": turn this node itself");
                    }
                    (zoom, scene) = (plane.axes(&scene).map(|axis| zoom[axis]), scene.seen_on(plane));
                    continue;
                }
                ExactStep::Shift(_) => continue,
            };
            let [cos, sin] = transform.turn();
            is_turned |= [cos, sin] != [1.0, 0.0];
            if cos == 0.0 {
                scene.seamless.swap(0, 1);
                scene.grid.extent.swap(0, 1);
                zoom.swap(0, 1);
            } else if sin != 0.0 && world.is_some() {
                // Whether the expressions that place it hide that is for the seam check to say.
                scene.seamless[..2].fill(false);
            } else if sin != 0.0 && scene.seamless[..2].contains(&true) {
                refuse!("a rotated field cannot tile: turn it by a multiple of 90 degrees, or turn seamless off");
            }
            for (axis, Length { cells, .. }) in scene.grid.extent.iter_mut().enumerate() {
                zoom[axis] *= frequency[axis];
                if !(1.0 / MAX_ZOOM..=MAX_ZOOM).contains(&zoom[axis]) {
                    refuse!("its frequencies multiply to {}, and must stay from 1e-8 to 1e8", show(zoom[axis]));
                }
                check_cells(cells.to_f64() * frequency[axis])?;
                *cells = cells.scaled(Factor::from_f64(frequency[axis]));
            }
            scene.zoom(frequency[..scene.dims].iter().fold(0.0, |most, &next| next.max(most)));
        }
        let frame = Frame::new((world.is_some(), view.dims), steps, &graph.transforms, |_| 0.0);
        check_cells(frame.farthest(view.grid.reach))?;
        scene.grid =
            Grid { mapping: frame.mapping(&view.grid.mapping), reach: frame.reach(view.grid.reach), ..scene.grid };
        Ok(Self { scene, transforms, frame })
    }
}

pub(super) fn check_cells(cells: f64) -> Result<()> {
    if cells > MAX_POSITION_CELLS {
        refuse!(
            "its position would reach {cells:.1e} cells, and the limit is 2^62 (4.6e18): \
             use a lower frequency, or a place nearer to zero"
        );
    }
    Ok(())
}
