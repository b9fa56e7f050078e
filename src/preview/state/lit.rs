//! The lit view: its shape, its camera and sun, and the part of the world that it needs.

use super::Session;
use super::camera::moved;
use crate::lit::{Pose, Shape};
use crate::recipe::editing::Role;
use crate::{Kind, Projection, Recipe, View};

/// In flight the maps are of a patch this many views wide, which moves on by this share of itself at a time.
const PATCH_VIEWS: f64 = 2.0;
const PATCH_STEP: f64 = 0.125;
const VIEWS_A_SECOND: f64 = 0.06;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Studio {
    /// With none, it suits the recipe.
    pub shape: Option<Shape>,
    pub pose: Pose,
    /// While it flies: how far it has come, in views' widths.
    pub flown: Option<[f64; 2]>,
}

/// What decides the maps.
#[derive(Clone, Debug)]
pub struct Scenery {
    pub recipe: Recipe,
    pub view: View,
    pub shape: Shape,
    pub repeat: u32,
}

impl PartialEq for Scenery {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.recipe.contents(), other.recipe.contents())
            && (&self.view, self.shape, self.repeat) == (&other.view, other.shape, other.repeat)
    }
}

/// One picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Shot {
    pub scenery: Scenery,
    pub pose: Pose,
    pub size: [u32; 2],
}

impl Studio {
    /// Turns the camera, or else the sun, by so many degrees round and up.
    pub fn turn(&mut self, is_sun: bool, [round, up]: [f64; 2]) {
        let angles = if is_sun { &mut self.pose.sun } else { &mut self.pose.camera };
        *angles = [angles[0] + round, (angles[1] + up).clamp(-110.0, 75.0)];
    }

    pub fn zoom(&mut self, factor: f64) {
        self.pose.zoom = (self.pose.zoom + factor.log2()).clamp(-3.0, 5.0);
    }

    /// Goes on the way that the camera faces.
    pub fn fly(&mut self, seconds: f64) {
        let ((sin, cos), run) = (self.pose.camera[0].to_radians().sin_cos(), seconds * VIEWS_A_SECOND);
        self.flown = self.flown.map(|[x, y]| [x - sin * run, y - cos * run]);
    }
}

impl Session {
    pub fn lit_shape(&self) -> Shape {
        let view = &self.document.draft().view;
        let has_height = self.sketch().maps().iter().any(|map| map.kind == Kind::Height);
        self.studio.shape.unwrap_or(match view.projection {
            Some(Projection::Equirect | Projection::Cubemap) => Shape::Sphere,
            _ if has_height && view.seamless.is_none_or(|axes| !axes[0]) => Shape::Terrain,
            _ => Shape::Plane,
        })
    }

    /// Whether the world goes on past the view's edges.
    pub fn can_fly(&self) -> bool {
        self.lit_shape() == Shape::Terrain && !self.is_framed(&self.sketch().recipe)
    }

    pub fn is_flying(&self) -> bool {
        self.look.is_lit && self.studio.flown.is_some() && self.can_fly()
    }

    /// `None` while a map does not work.
    pub fn shot(&self) -> Option<Shot> {
        let (sketch, mut pose) = (self.sketch(), self.studio.pose);
        if sketch.outline.cards.iter().any(|card| card.id.role == Role::Map && sketch.digest(&card.id).is_none()) {
            return None;
        }
        let shown = self.subject.card.as_ref().map(|_| &self.subject.recipe);
        let recipe = if sketch.maps().is_empty() { shown? } else { &sketch.recipe }.clone();
        let (mut view, mut repeat) =
            (View { crop: None, slices: None, ..self.view() }, if self.look.repeats { 3 } else { 1 });
        if let (Some(flown), Some(scale), true) = (self.studio.flown, view.scale, self.is_flying()) {
            let middle = flown.map(|views| (views / PATCH_VIEWS / PATCH_STEP).round() * PATCH_STEP * PATCH_VIEWS);
            pose.flight = Some([0, 1].map(|axis| (flown[axis] - middle[axis]) / PATCH_VIEWS));
            let corner = middle.map(|views| (views + 0.5 - PATCH_VIEWS / 2.0) * scale);
            view.origin = view.origin.map(|origin| moved(origin, corner, scale * 1e-6));
            (view.scale, repeat) = (Some(scale * PATCH_VIEWS), 1);
        }
        Some(Shot { scenery: Scenery { recipe, view, shape: self.lit_shape(), repeat }, pose, size: self.canvas_px })
    }
}
