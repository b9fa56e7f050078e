//! What the canvas is to show: which values, and how they become colours.

use std::sync::OnceLock;

use super::camera::Layout;
use crate::error::{Result, refuse};
use crate::recipe::editing::CardId;
use crate::{Green, Kind, Plan, Point, Request, Sampler, View};

/// The values on the canvas.
#[derive(Debug)]
pub struct CanvasPlan {
    request: Request,
    layout: Layout,
    /// With a pixel for each of the canvas's.
    pub plan: Plan,
    sampler: OnceLock<Sampler>,
}

impl CanvasPlan {
    /// The request's view is already laid out.
    pub fn new(request: Request, layout: Layout) -> Result<Self> {
        Ok(Self { plan: request.plan()?, request, layout, sampler: OnceLock::new() })
    }

    pub fn is_of(&self, request: &Request) -> bool {
        let own = &self.request;
        std::ptr::eq(own.recipe.contents(), request.recipe.contents())
            && (&own.map, own.normal_map, &own.view) == (&request.map, request.normal_map, &request.view)
            && own.normal_radius == request.normal_radius
    }

    pub fn differs_only_in_time(&self, other: &Self) -> bool {
        let view = View { time: self.request.view.time, ..other.request.view.clone() };
        self.is_of(&Request { view, ..other.request.clone() })
    }

    /// A plan with fewer pixels, and the part of it that this one covers: left, top, right and bottom, as shares.
    pub fn coarser(&self, divisor: f64) -> Result<(Plan, [f32; 4])> {
        let (fine, coarse) = (self.layout, self.layout.coarser(divisor));
        let share = |axis: usize, end: u32| {
            let of_image = f64::from(fine.corner_px[axis] + end * fine.shown_px[axis]) / f64::from(fine.size_px[axis]);
            let px = of_image * f64::from(coarse.size_px[axis]) - f64::from(coarse.corner_px[axis]);
            (px / f64::from(coarse.shown_px[axis])) as f32
        };
        let plan = Request { view: coarse.onto(&self.request.view), ..self.request.clone() }.plan()?;
        // Its proportions differ a little, so it may not have the same rasters.
        if !plan.program.is_baked() {
            return Ok((self.plan.clone(), [0.0, 0.0, 1.0, 1.0]));
        }
        Ok((plan, [share(0, 0), share(1, 0), share(0, 1), share(1, 1)]))
    }

    /// It is refused until the plan is baked, so that nothing waits for it.
    pub fn sampler(&self) -> Result<&Sampler> {
        if !self.plan.program.is_baked() {
            refuse!("the picture is still being baked");
        }
        Ok(self.sampler.get_or_init(|| Sampler::new(&self.plan)))
    }

    /// Where one of the plan's pixels is, and its values.
    pub fn read_pixel(&self, [x, y]: [u32; 2]) -> Result<(Point, Vec<f32>)> {
        let point = self.plan.position([x, y, 0]);
        Ok((point, self.sampler()?.sample(point)?[..self.plan.channels()].into()))
    }
}

/// The choices that change what is seen, and not the recipe.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    /// The map or the node on the canvas, if that is not the first map.
    pub shown: Option<CardId>,
    /// These four are the [`Request`]'s.
    pub colormap: Option<String>,
    pub range: Option<[f64; 2]>,
    pub normal_map: Option<f64>,
    pub normal_radius: Option<String>,
    pub green: Option<Green>,
    /// One channel alone.
    pub channel: Option<usize>,
    /// Lights one channel as a height: this many cells for its whole range.
    pub relief: Option<f64>,
    pub repeats: bool,
    pub shows_difference: bool,
    /// Whether the canvas has all the maps together, under light.
    pub is_lit: bool,
}

/// A look, as it applies to one plan.
#[derive(Clone, Debug, PartialEq)]
pub struct Shading {
    pub range: [f64; 2],
    pub channels: usize,
    /// The one that is shown, if only one is.
    pub channel: Option<usize>,
    pub colormap: Option<String>,
    pub relief: Option<f64>,
    pub has_alpha: bool,
    pub flips_green: bool,
}

impl Look {
    /// It is kept while the normal map is switched off, and then has no effect.
    pub fn normal_radius(&self) -> Option<String> {
        self.normal_map.and(self.normal_radius.clone())
    }

    pub fn shading(&self, plan: &Plan) -> Shading {
        let channels = plan.channels();
        let channel = if channels == 1 { Some(0) } else { self.channel.filter(|&channel| channel < channels) };
        Shading {
            range: self.range.unwrap_or(plan.range()),
            channels,
            channel,
            colormap: channel.and(self.colormap.clone()),
            relief: channel.and(self.relief),
            has_alpha: channels == 4 && plan.kind() == Kind::Color,
            flips_green: plan.kind().flips_green(self.green.unwrap_or(Green::Up)),
        }
    }
}

/// A flat plan from one of its rows to another.
pub fn strip(plan: &Plan, start: u32, end: u32) -> Plan {
    let mut strip = plan.clone();
    strip.region.corner[1] += i64::from(start);
    strip.region.size[1] = end - start;
    strip
}
