//! What a plan was made from, for the files that are written from it.

use super::program::BoundEvaluation;
use super::seams::Seams;
use super::{BoundProgram, Plan};
use crate::error::Result;
use crate::graph::Number;
use crate::recipe::{FileChoices, Kind, Recipe};
use crate::view::{Align, Projection, View};

impl Plan {
    pub(crate) fn view(&self) -> &View {
        &self.about.view
    }

    /// The same, sampled on the corners of its pixels.
    pub(crate) fn on_corners(&self) -> Result<Self> {
        self.rebuilt(self.recipe(), &self.view().clone().align(Align::Corner), Seams::All)
    }

    /// The same as a plan of a recipe that adds a map to its own, so that it can join that map's.
    pub(crate) fn in_recipe(&self, recipe: &Recipe) -> Result<Self> {
        self.rebuilt(recipe, self.view(), Seams::None)
    }

    /// Whether a map that tiles now may not at another moment.
    pub(crate) fn may_gain_a_seam(&self) -> bool {
        self.program.view.seamless.contains(&true) && !self.recipe().contents().readers.is_empty()
    }

    /// The same pixels of the map that it colours, if the colour map's range was not chosen.
    pub(crate) fn colored_map(&self) -> Result<Option<Self>> {
        self.colors_source.then(|| self.of_other_map(&self.source, &self.about.maps[0].name)).transpose()
    }

    /// The same pixels of another map, of this recipe or of one that adds to it.
    pub(crate) fn of_other_map(&self, recipe: &Recipe, map: &str) -> Result<Self> {
        Ok(Self { region: self.region, ..Self::of_map(recipe, map, self.view())? })
    }

    pub(crate) fn is_cubemap(&self) -> bool {
        self.program.view.projection == Projection::Cubemap
    }

    pub(crate) fn has_alpha(&self) -> bool {
        self.kind == Kind::Color && self.channels() == 4
    }

    /// How many cells high a value of 1 is, if a `normal` or a `slope` of this map says.
    pub(crate) fn relief(&self) -> Option<f64> {
        let reliefs = &self.recipe().contents().reliefs;
        reliefs.iter().find(|(height, _)| self.map().signal.channels == [*height]).map(|(_, relief)| *relief)
    }

    /// The recipe that the user named.
    pub(crate) fn source(&self) -> &Recipe {
        &self.source
    }

    /// Whether it is an error for a value to lie outside the range.
    pub(crate) fn must_fit_its_range(&self) -> bool {
        matches!(self.kind, Kind::Height | Kind::Data) && !self.has_chosen_range()
    }

    /// Whether the range is the user's choice, so that values outside it may be clipped.
    pub(crate) fn has_chosen_range(&self) -> bool {
        self.range.is_some() || self.map().range.is_some() || self.map().has_classic_range
    }

    /// The text of a recipe that gives these pixels. A chunk outside its view has none.
    pub(crate) fn embedded_text(&self, choices: &FileChoices) -> Option<String> {
        self.recipe().embedded_text(
            &self.about.maps[0].name,
            &self.view().narrowed_to(self.region)?,
            self.range,
            choices,
        )
    }

    /// Everything that decides its values, and nothing else: no names, comments, or nodes that the map does not use.
    pub(crate) fn definition(&self) -> impl std::fmt::Debug {
        let BoundProgram { shape, numbers, evaluations, rasters, view, coordinates, origins: _, late_checks: _ } =
            &*self.program;
        let of_evaluation = |BoundEvaluation { frame, outputs, .. }: &BoundEvaluation| {
            let fields = outputs
                .iter()
                .map(|field| (field.bound.node.field.to_string(), field.bound.node.seed, field.structure));
            (frame.clone(), fields.collect::<Vec<_>>())
        };
        // The other numbers are told by their values: they hold the index of a node, which another node can change.
        let of_number = |&(number, value)| (number == Number::Time, number == Number::Phase, value);
        let numbers: Vec<_> = numbers.iter().map(of_number).collect();
        let rasters: Vec<_> = rasters.iter().map(|raster| (raster.slot.key, raster.shape)).collect();
        (shape, numbers, coordinates, Vec::from_iter(evaluations.iter().map(of_evaluation)), rasters, view, self.region)
    }
}
